//! `stile post-render` is a post-renderer for Helm.

use stile_files::objects_of;

use super::{filter, read_stdin};
use crate::apply::Setup;
use crate::{Outcome, output};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm template web my-chart -n shop | stile post-render -p policies/ -n shop",
    // Most charts name no namespace, so a default would have the policies judge them in the wrong one.
    mut_arg("namespace", |flag| flag.default_value(None).required(true).help(
        "The namespace of the release, which Helm does not pass on"
    ))
)]
pub(crate) struct Args {
    #[command(flatten)]
    setup: Setup,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let manifests = objects_of(&[read_stdin()?]).collect::<Result<_, _>>()?;
    let (results, outcome) =
        filter(&args.setup, manifests, |key| key.starts_with("postrenderer.helm.sh/")).await?;
    // An upgrade deletes what the output lacks, so it is all the objects or none.
    if outcome == Outcome::Passed {
        let documents =
            results.iter().map(|result| format!("---\n{}", stile_yaml::to_string(&result.object)));
        output::print(documents.collect::<String>())?;
    }
    Ok(outcome)
}
