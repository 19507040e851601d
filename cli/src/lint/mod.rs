//! `stile lint` checks policies without running them.

mod report;
mod rollout;
mod text;

use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stile_engine::model::Code;
use stile_files::examine::{Examination, examine};

use crate::annotations::{github, sarif};
use crate::cluster::{Access, ClusterFlags, FlagSet, ServerFlags};
use crate::options::{self, PolicyOptions};
use crate::{Outcome, output};
use report::Report;

const FOR_A_CLUSTER: [&str; 3] = ["kubeconfig", "context", "serve_arg"];

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no errors, 1 errors (or warnings, with --strict), 2 an input could not be read.

Examples:
  stile lint policies/
  stile lint --context production"
)]
pub(crate) struct Args {
    /// The policies: files, folders, or - for standard input [default: those of the cluster]
    #[arg(value_name = "POLICIES", conflicts_with_all = FOR_A_CLUSTER)]
    paths: Vec<PathBuf>,

    /// More policies, as a flag (repeatable)
    #[arg(short, long, value_name = "POLICIES", conflicts_with_all = FOR_A_CLUSTER)]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFlags,

    /// What to print
    #[arg(short, long, default_value = "text")]
    output: Format,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Leave out the warnings with this code (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code())]
    ignore: Vec<Code>,

    /// An argument of a `stile serve` that you are about to deploy. Only the invalid policies that would make it deny
    /// requests are reported (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["strict", "PolicyOptions"])]
    serve_arg: Vec<String>,

    #[command(flatten)]
    options: PolicyOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Each problem under its line of the file
    Text,
    /// One object, with the problems, the policies and a summary
    Json,
    /// SARIF, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

fn code() -> impl TypedValueParser<Value = Code> {
    PossibleValuesParser::new(Code::ALL.map(Code::name))
        .try_map(|name| Code::ALL.into_iter().find(|code| code.name() == name).ok_or("is no code"))
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let paths = [args.paths.as_slice(), &args.policies].concat();
    options::ensure_stdin_is_read_once(&paths)?;
    let examination = if paths.is_empty() {
        examine_cluster(args)?
    } else {
        args.options.files(&paths).examine(&args.options.settings())
    };
    print(args, &examination)
}

fn print(args: &Args, examination: &Examination) -> anyhow::Result<Outcome> {
    let report = Report::new(examination, &args.ignore);
    let is_whole = examination.unusable.is_empty();
    let lists_policies = args.paths.is_empty() && args.policies.is_empty()
        || examination.verdicts.iter().any(|verdict| verdict.is_of_another_kind);
    if is_whole || !report.is_empty() {
        output::print(match args.output {
            Format::Text => text::render(&report, lists_policies, output::takes_colour(&std::io::stdout())),
            Format::Json => format!("{:#}\n", serde_json::to_value(&report)?),
            Format::Sarif => sarif::log(&report.annotations(), &examination.unusable),
            Format::Github => report.annotations().iter().map(github::command).collect(),
        })?;
    }
    ensure!(is_whole, "{}", examination.unusable.join("\nerror: "));
    let has_failed = report.summary.errors > 0 || args.strict && report.summary.warnings > 0;
    Ok(if has_failed { Outcome::Denied } else { Outcome::Passed })
}

#[tokio::main(flavor = "current_thread")]
async fn examine_cluster(args: &Args) -> anyhow::Result<Examination> {
    let client = args.cluster.connect(Access::Read, "the files of the policies").await?.client;
    if !args.serve_arg.is_empty() {
        return rollout::examine_blocking(&client, &args.serve_arg).await;
    }
    let flags =
        ServerFlags::read(Some(&client), FlagSet::Loading, &args.cluster.given, &args.options).await?;
    let stored = crate::policies::read_stored(&client, &stile_api::kinds::PolicyKind::ALL).await?;
    let stored: Vec<_> = stored.iter().map(|(kind, object)| (*kind, object)).collect();
    let mut verdicts = examine(&stored, &flags.serve.options.settings());
    verdicts.extend(stile_controller::unsupported::examine(&client).await?);
    Ok(Examination { verdicts, ..Examination::default() })
}
