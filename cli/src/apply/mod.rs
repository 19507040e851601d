//! `stile apply` runs policies on objects and prints the result.

mod annotate;
pub(crate) mod background;
mod print;
mod requests;
mod setup;

use std::io::IsTerminal;

use stile_engine::model::Detail;
use stile_files::Secrecy;

use crate::Outcome;
use print::{Format, Printer};

pub(crate) use annotate::annotate;
pub(crate) use print::title;
pub(crate) use requests::RequestFlags;
pub(crate) use setup::Setup;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  helm template my-chart | stile apply - -p policies/ | kubectl apply -f -"
)]
pub(crate) struct Args {
    /// What to print [default: diff on a terminal, otherwise yaml]
    #[arg(short, long)]
    output: Option<Format>,

    /// In yaml and json, print the admitted objects even if others are denied. Never pipe that to `kubectl apply --prune`
    #[arg(long)]
    partial: bool,

    #[command(flatten)]
    requests: RequestFlags,

    #[command(flatten)]
    setup: Setup,
}

#[tokio::main(worker_threads = 1)]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let prepared =
        args.setup.prepare(args.requests.paths(), |namespace| args.requests.read(namespace)).await?;
    let default_format = if std::io::stdout().is_terminal() { Format::Diff } else { Format::Yaml };
    let format = args.output.unwrap_or(default_format);
    let (detail, secrecy) = match format {
        Format::Yaml | Format::Json | Format::Report => (Detail::Verdict, Secrecy::LookedUp),
        Format::Diff => (Detail::Verdict, Secrecy::All),
        Format::Sarif | Format::Github => (Detail::Full, Secrecy::All),
    };
    let mut printer = Printer::new(format, prepared.len(), prepared.written.clone());
    let outcome = prepared
        .admit_each(detail, secrecy, |place, request, admitted| printer.print(place, request, admitted))?;
    printer.finish(args.partial)?;
    Ok(outcome)
}
