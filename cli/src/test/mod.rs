//! `stile test` runs suites of policy tests.

mod coverage;
mod junit;
mod text;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::bail;
use stile_suite::{Options, Status, SuiteReport};

use crate::junit::Fault;
use crate::{Outcome, output};
use coverage::Coverage;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  stile test policies/ --filter mirror")]
pub(crate) struct Args {
    /// Suites: files, or folders to search
    #[arg(value_name = "DIR", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Run only the cases that have this text in SUITE/CASE
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    /// Rewrite each expected object that differs from the admitted one
    #[arg(long)]
    update: bool,

    /// List the rules that no case matches
    #[arg(long)]
    coverage: bool,

    /// List the rules that no case matches, and fail if there are any
    #[arg(long, conflicts_with = "filter")]
    require_coverage: bool,

    /// What to print
    #[arg(short, long, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A line for each case, and a diff for each failure
    Text,
    /// JUnit's XML, for a CI system
    Junit,
}

/// How many cases ended in each way.
#[derive(Default)]
struct Tally {
    passed: usize,
    updated: usize,
    failed: usize,
    skipped: usize,
    broken: usize,
}

impl Tally {
    fn of(suites: &[SuiteReport]) -> Self {
        let mut tally = Self::default();
        for case in suites.iter().flat_map(|suite| &suite.cases) {
            *match case.status {
                Status::Passed => &mut tally.passed,
                Status::Updated(_) => &mut tally.updated,
                Status::Failed(_) => &mut tally.failed,
                Status::Skipped(_) => &mut tally.skipped,
                Status::Broken(_) => &mut tally.broken,
            } += 1;
        }
        tally
    }
}

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    let records_coverage = args.coverage || args.require_coverage;
    let options = Options { filter: args.filter.clone(), updates: args.update, records_coverage };
    let mut suites = stile_suite::run(&args.paths, &options).await;
    let mut gaps: Vec<_> = without_suites(&args.paths, &suites)
        .map(|path| format!("no tests found in {}", stile_files::display_name(path)))
        .collect();
    suites.retain(|suite| !suite.cases.is_empty());
    let (coverage, paint) = (Coverage::of(&suites), output::Paint::for_stdout());
    output::print(match args.output {
        Format::Text if records_coverage => text::report(&suites, paint) + &coverage.text(paint),
        Format::Text => text::report(&suites, paint),
        Format::Junit if args.require_coverage => junit::report(&suites, &coverage, Fault::Failure)?,
        Format::Junit => junit::report(&suites, &coverage, Fault::Skipped)?,
    })?;

    let tally = Tally::of(&suites);
    if gaps.is_empty() && tally.passed + tally.updated + tally.failed + tally.broken == 0 {
        gaps.push(match &args.filter {
            Some(filter) if suites.is_empty() => format!("no test has `{filter}` in its name"),
            _ => "no test ran, since each was skipped".to_owned(),
        });
    }
    if args.require_coverage && coverage.unmatched().next().is_some() {
        gaps.push("--require-coverage needs a case that matches each rule".to_owned());
    }
    for gap in &gaps {
        output::note("error", gap);
    }
    let mut errors: Vec<_> = suites
        .iter()
        .flat_map(|suite| &suite.cases)
        .filter_map(
            |case| if let Status::Broken(error) = &case.status { Some(error.to_string()) } else { None },
        )
        .collect();
    errors.dedup();
    if !errors.is_empty() {
        bail!("{}", errors.join("\nerror: "));
    }
    Ok(if tally.failed == 0 && gaps.is_empty() { Outcome::Passed } else { Outcome::Denied })
}

fn without_suites<'p>(paths: &'p [PathBuf], suites: &[SuiteReport]) -> impl Iterator<Item = &'p PathBuf> {
    // A suite that two of the paths lead to is reported under the first.
    let spellings = |path: &PathBuf| path.canonicalize().into_iter().chain([path.clone()]);
    let files = suites.iter().flat_map(|suite| spellings(&suite.file));
    let holders: HashSet<_> =
        files.flat_map(|file| Vec::from_iter(file.ancestors().map(Path::to_owned))).collect();
    paths.iter().filter(move |path| !spellings(path).any(|path| holders.contains(&path)))
}
