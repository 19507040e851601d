//! `stile lint` checks policies without running them.

mod report;
mod rollout;
mod text;

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use stile_dialect::Settings;
use stile_engine::model::Code;
use stile_files::examine::{Examination, examine};

use crate::annotations::{github, sarif};
use crate::options::{self, PolicyOptions};
use crate::{Outcome, output};
use report::Report;

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0 no errors, 1 errors (or warnings, with --strict), 2 an input could not be read.

Examples:
  stile lint policies/
  stile lint --kubeconfig ~/.kube/config"
)]
pub(crate) struct Args {
    /// The policies: files, folders, or - for standard input
    #[arg(value_name = "POLICIES", required_unless_present_any = ["policies", "kubeconfig"])]
    paths: Vec<PathBuf>,

    /// The same, as `stile apply` takes them
    #[arg(short, long, value_name = "POLICIES")]
    policies: Vec<PathBuf>,

    /// Check the policies that this cluster holds. Nothing is written to it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["paths", "policies"])]
    kubeconfig: Option<PathBuf>,

    /// What to print
    #[arg(short, long, default_value = "text")]
    output: Format,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// Leave out the warnings with this code (repeatable)
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = code())]
    ignore: Vec<Code>,

    /// Check for a `stile serve` with this argument, and fail only for a policy that would make it refuse requests
    /// because the policy is invalid (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "kubeconfig")]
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
    if let Some(kubeconfig) = args.kubeconfig.as_ref().filter(|_| !args.serve_arg.is_empty()) {
        let examination = rollout::examine_blocking(kubeconfig, &args.serve_arg)?;
        return print(args, &examination);
    }
    let (paths, settings) = ([args.paths.as_slice(), &args.policies].concat(), args.options.settings());
    options::ensure_stdin_is_read_once(&paths)?;
    let examination = match &args.kubeconfig {
        Some(path) => examine_cluster(path, &settings)?,
        None => args.options.files(&paths).examine(&settings),
    };
    print(args, &examination)
}

fn print(args: &Args, examination: &Examination) -> anyhow::Result<Outcome> {
    let report = Report::new(examination, &args.ignore);
    let is_whole = examination.unusable.is_empty();
    let lists_policies =
        args.kubeconfig.is_some() || examination.verdicts.iter().any(|verdict| verdict.is_of_another_kind);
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
async fn examine_cluster(kubeconfig: &Path, settings: &Settings) -> anyhow::Result<Examination> {
    let (client, _) = options::connect_to(kubeconfig).await?;
    let stored = stile_controller::stored::read(&client).await?;
    let stored: Vec<_> = stored.iter().map(|(kind, object)| (*kind, object)).collect();
    let mut verdicts = examine(&stored, settings);
    verdicts.extend(stile_controller::unsupported::examine(&client).await?);
    Ok(Examination { verdicts, ..Examination::default() })
}
