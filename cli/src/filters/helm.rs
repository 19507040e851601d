//! `stile post-render` is a post-renderer for Helm.

use stile_files::{objects_of, replace_objects};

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

#[tokio::main(worker_threads = 1)]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let file = read_stdin()?;
    let manifests = objects_of(std::slice::from_ref(&file)).collect::<Result<_, _>>()?;
    let (results, outcome) =
        filter(&args.setup, manifests, |key| key.starts_with("postrenderer.helm.sh/")).await?;
    // An upgrade deletes what the output lacks, so it is all the objects or none.
    if outcome == Outcome::Passed {
        let documents = file.documents()?;
        let mut values: Vec<_> = documents.iter().map(|document| document.value.clone()).collect();
        let mut objects = results.into_iter().map(|result| result.object);
        values.iter_mut().for_each(|value| replace_objects(value, &mut objects));
        // Helm 3 knows a document's template only by the comment above it.
        output::print(file.rewritten(&documents, &values))?;
    }
    Ok(outcome)
}
