//! `stile explain` shows what each rule does to an object.

mod json;
mod text;

use stile_engine::model::Detail;
use stile_files::{Admitted, Secrecy};

use crate::Outcome;
use crate::apply::{RequestFlags, Setup};
use crate::output::{self, Paint};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stile explain pod.yaml -p policies/\n  stile explain pod.yaml --kubeconfig ~/.kube/config"
)]
pub(crate) struct Args {
    /// What to print
    #[arg(short, long, default_value = "text")]
    output: Format,

    #[command(flatten)]
    requests: RequestFlags,

    #[command(flatten)]
    setup: Setup,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// One JSON object a line, for each resource
    Json,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let (prepared, mut separator) =
        (args.setup.prepare(args.requests.paths(), |namespace| args.requests.read(namespace)).await?, "");
    let explained = prepared.admit_each(Detail::Full, Secrecy::All, |_, request, admitted| {
        let Admitted { mut admission, redacted_change, .. } = admitted;
        admission.object = redacted_change.map_or(admission.object, |(_, shown)| shown);
        match args.output {
            Format::Json => output::print(format_args!("{}\n", json::explanation(request, &admission))),
            Format::Text => {
                let text = text::explanation(request, &admission, Paint::for_stdout());
                output::print(format_args!("{}{text}", std::mem::replace(&mut separator, "\n")))
            }
        }
    });
    explained.await
}
