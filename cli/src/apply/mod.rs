//! `stile apply`.

mod print;
mod requests;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use stile_engine::{Context, PolicySet, admit};
use stile_lookup::{Cluster, Objects, Resolver};

use crate::options::{self, ClusterFiles, PolicyOptions};
use crate::{Outcome, output};
use print::{Format, Printer};
pub(crate) use requests::RequestFlags;

/// As long as the API server waits for a webhook.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The policies: a file or a folder (repeatable)
    #[arg(short, long, value_name = "POLICIES", required = true)]
    policies: Vec<PathBuf>,

    /// What to print [default: diff on a terminal, otherwise yaml]
    #[arg(short, long)]
    output: Option<Format>,

    #[command(flatten)]
    requests: RequestFlags,

    /// Look other objects up in this cluster. Nothing is written to it
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFiles,

    #[command(flatten)]
    options: PolicyOptions,
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let inputs = [&args.policies, &args.cluster.paths];
    options::ensure_stdin_is_read_once(inputs.into_iter().flatten().chain(args.requests.paths()))?;
    let loaded = args.options.files(&args.policies).load(&args.options.settings())?;
    loaded.warnings.iter().for_each(|warning| output::note("warning", warning));
    let set = PolicySet::new(loaded.policies);
    let objects = match &args.kubeconfig {
        Some(path) => {
            let client = kube::Client::try_from(options::read_kubeconfig(path).await?)?;
            Objects::Cluster(Cluster::new(client, tokio::runtime::Handle::current()))
        }
        None => Objects::Fixtures(args.cluster.read(&args.options)?),
    };
    let resolver = Resolver::new(args.options.gate(), objects);

    // Every input is read before any is decided, so that a fault prints no half result into a pipe.
    let inputs = args.requests.read(&args.options.namespace)?;
    let default_format = if std::io::stdout().is_terminal() { Format::Diff } else { Format::Yaml };
    let mut printer = Printer::new(args.output.unwrap_or(default_format), inputs.len());
    let mut outcome = Outcome::Passed;
    for input in &inputs {
        let request = input.request()?;
        let lookups = resolver.within(TIME_FOR_LOOK_UPS);
        let context = Context { lookups: &lookups, now: SystemTime::now(), pace: None };
        let admission =
            admit(&set, &request, context).await.map_err(|error| anyhow!("{}: {error}", input.place))?;
        if admission.decision.denial.is_some() {
            outcome = Outcome::Denied;
        }
        printer.print(&request, admission)?;
    }
    printer.finish()?;
    Ok(outcome)
}
