//! Finds, reads and runs suites of policy tests. It must not know how results are printed, and it opens no socket.
//!
//! Internal to Stile: this API changes without notice.

mod coverage;
mod discover;
mod field;
mod kyverno;
mod native;
mod report;
mod source;
mod update;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use coverage::{Coverage, CoveredRule};
use discover::Format;
pub use report::{CaseReport, Difference, Fault, Status, SuiteReport};
use update::Updates;

/// The JSON Schema of a PolicyTest, written in YAML.
pub const SCHEMA: &str = include_str!("native/schema.yaml");

/// No look-up here waits for anything, so this only has to outlast a slow machine.
const TIME_FOR_LOOK_UPS: Duration = Duration::from_secs(3600);

/// What to run, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Only the cases with this text in `SUITE/CASE` are run.
    pub filter: Option<String>,
    /// Whether an expected object that differs is rewritten, rather than failing its case.
    pub updates: bool,
    /// Whether to record which rules the cases match.
    pub records_coverage: bool,
}

impl Options {
    fn selects(&self, suite: &str, case: &str) -> bool {
        self.filter.as_ref().is_none_or(|wanted| format!("{suite}/{case}").contains(wanted))
    }
}

/// Why a suite or a case cannot run. It names the file, and the line and the field if there are any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<stile_files::Error> for Error {
    fn from(error: stile_files::Error) -> Self {
        Self(error.to_string())
    }
}

/// Runs the suites in a file, or anywhere under a folder. It needs a Tokio runtime with a clock.
///
/// A suite that cannot be read is reported as one broken case, and stops no other.
pub async fn run(paths: &[PathBuf], options: &Options) -> Vec<SuiteReport> {
    let (mut reports, mut updates) = (Vec::new(), Updates::default());
    for found in discover::suites(paths) {
        let report = match found.document {
            Ok((Format::Native, document)) => native::run(&document, options, &mut updates).await,
            Ok((Format::Kyverno, document)) => {
                updates.protect_all_named(&document.value, document.file.parent().unwrap_or(Path::new("")));
                kyverno::run(&document.loosened(), options).await
            }
            Err(error) => Err(error),
        };
        updates.has_unreadable_suite |= report.is_err();
        reports.push(report.unwrap_or_else(|error| SuiteReport::unreadable(found.file, error)));
    }
    if options.updates {
        updates.write(&mut reports);
    }
    reports
}
