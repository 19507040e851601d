//! The results of `stile test` as JUnit's cases.

use std::time::Duration;

use stile_suite::{CaseReport, Status, SuiteReport};

use super::coverage::Coverage;
use super::text;
use crate::junit::{self, Case, Fault, Suite};
use crate::output::Paint;

/// `unmatched` says what a rule that no case has matched counts as.
pub(super) fn report(
    suites: &[SuiteReport],
    coverage: &Coverage<'_>,
    unmatched: Fault,
) -> anyhow::Result<String> {
    let suite = |suite: &SuiteReport| Suite {
        name: suite.name.clone(),
        cases: suite.cases.iter().map(|each| case(suite, each)).collect(),
    };
    let rules = coverage.rules().map(|(name, has_matched)| Case {
        name,
        place: None,
        time: Duration::ZERO,
        fault: (!has_matched).then(|| (unmatched, "no case matches this rule".to_owned())),
    });
    let rules =
        Some(Suite { name: "coverage".to_owned(), cases: rules.collect() }).filter(|it| !it.cases.is_empty());
    junit::report(&suites.iter().map(suite).chain(rules).collect::<Vec<_>>())
}

fn case(suite: &SuiteReport, case: &CaseReport) -> Case {
    let fault = match &case.status {
        Status::Passed | Status::Updated(_) => None,
        Status::Failed(faults) => Some((Fault::Failure, text::details(faults, Paint::PLAIN))),
        Status::Skipped(reason) => Some((Fault::Skipped, reason.clone())),
        Status::Broken(error) => Some((Fault::Error, error.to_string())),
    };
    let place = Some((suite.file.display().to_string(), case.line));
    Case { name: case.name.clone(), place, time: case.time, fault }
}
