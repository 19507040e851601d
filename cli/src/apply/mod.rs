//! `stile apply`.

mod print;
mod requests;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{anyhow, ensure};
use stile_api::normalized::Operation;
use stile_engine::{Context, PolicySet, admit};
use stile_lookup::{Cluster, Objects, Resolver};

use crate::options::{self, ClusterFiles, PolicyOptions};
use crate::{Outcome, output};
use print::{Format, Printer};

/// As long as the API server waits for a webhook.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Objects or AdmissionReviews: files, folders, or - for standard input
    #[arg(value_name = "RESOURCE", required = true)]
    resources: Vec<PathBuf>,

    /// The policies: a file or a folder (repeatable)
    #[arg(short, long, value_name = "POLICIES", required = true)]
    policies: Vec<PathBuf>,

    /// What to print [default: diff on a terminal, otherwise yaml]
    #[arg(short, long)]
    output: Option<Format>,

    /// CREATE, UPDATE, DELETE or CONNECT [default: UPDATE with --old, otherwise CREATE]
    #[arg(long, value_name = "OP", value_parser = operation)]
    operation: Option<Operation>,

    /// The stored objects that an UPDATE replaces [default: the resources themselves]
    #[arg(long, value_name = "FILE")]
    old: Option<PathBuf>,

    /// The user who makes the request
    #[arg(long = "as", value_name = "USER")]
    user: Option<String>,

    /// A group of that user (repeatable)
    #[arg(long = "as-group", value_name = "GROUP")]
    groups: Vec<String>,

    /// Look other objects up in this cluster. Nothing is written to it
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFiles,

    #[command(flatten)]
    options: PolicyOptions,
}

fn operation(text: &str) -> Result<Operation, &'static str> {
    let known = Operation::ALL.into_iter().find(|operation| operation.name().eq_ignore_ascii_case(text));
    known.ok_or("must be CREATE, UPDATE, DELETE or CONNECT")
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let inputs = [&args.resources, &args.policies, &args.cluster.paths];
    options::ensure_stdin_is_read_once(inputs.into_iter().flatten().chain(&args.old))?;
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
    let inputs = requests::read(args)?;
    ensure!(!inputs.is_empty(), "there are no objects to apply the policies to");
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
