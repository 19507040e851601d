//! `stile explain` shows what each rule does to an object.

mod json;
mod live;
mod text;

use anyhow::ensure;
use clap::builder::Resettable;
use stile_engine::model::Detail;
use stile_files::{Admitted, Secrecy};

use crate::Outcome;
use crate::apply::{RequestFlags, Setup};
use crate::output::{self, Paint};
use live::LiveObject;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stile explain pod.yaml -p policies/\n  stile explain deploy/web -n shop\n  stile explain pod.yaml --context staging",
    mut_arg("resources", |flag| flag.help(
        "Objects of the cluster, as TYPE/NAME or TYPE NAME. Or manifests and AdmissionReviews: files, folders, or - for standard input"
    )),
    mut_arg("policies", |flag| flag.required_unless_present(Resettable::<clap::Id>::Reset).help(
        "The policies: a file or a folder (repeatable) [default: those of the cluster]"
    ))
)]
pub(crate) struct Args {
    /// What to print
    #[arg(short, long, default_value = "text")]
    output: Format,

    /// Also list the rules for other kinds, which the text otherwise only counts
    #[arg(long)]
    all_rules: bool,

    #[command(flatten)]
    requests: RequestFlags,

    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each rule with its outcome, for a terminal
    Text,
    /// One JSON object a line, for each resource
    Json,
}

#[tokio::main(worker_threads = 1)]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (setup, requests, mut separator) = (&args.setup, &args.requests, "");
    let prepared = match LiveObject::all_of(&requests.resources, setup.uses_a_cluster()) {
        Some(objects) => {
            ensure!(
                requests.old.is_none(),
                "--old is for files, and an object of a cluster is its own old version"
            );
            setup
                .prepare_live(async |client, namespace| {
                    live::requests(&objects, client, namespace, requests).await
                })
                .await?
        }
        None => {
            LiveObject::refuse_other_forms(&requests.resources)?;
            setup.prepare(requests.paths(), |namespace| requests.read(namespace)).await?
        }
    };
    prepared.admit_each(Detail::Full, Secrecy::All, |_, request, admitted| {
        let Admitted { mut admission, redacted_change, previews, .. } = admitted;
        admission.object = redacted_change.map_or(admission.object, |(_, shown)| shown);
        match args.output {
            Format::Json => {
                output::print(format_args!("{}\n", json::explanation(request, &admission, &previews)))
            }
            Format::Text => {
                let text =
                    text::explanation(request, &admission, &previews, args.all_rules, Paint::for_stdout());
                output::print(format_args!("{}{text}", std::mem::replace(&mut separator, "\n")))
            }
        }
    })
}
