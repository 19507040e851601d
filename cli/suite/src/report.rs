//! What came of a run.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use crate::update::Target;
use crate::{Coverage, Error};

/// The cases of one suite that the filter chose.
#[derive(Debug)]
pub struct SuiteReport {
    /// The name of the suite, or else that of its file.
    pub name: String,
    /// The file that holds the suite.
    pub file: PathBuf,
    /// The results of the cases, in the suite's order.
    pub cases: Vec<CaseReport>,
    /// The rules that the cases were run with, if the options ask for that.
    pub coverage: Coverage,
}

/// What came of one case.
#[derive(Debug)]
pub struct CaseReport {
    /// The name of the case.
    pub name: String,
    /// Where it starts in the suite's file.
    pub line: usize,
    /// How the case ended.
    pub status: Status,
    /// How long it took.
    pub time: Duration,
    /// The expected object and what should stand there, if nothing else is wrong with the case.
    pub(crate) stale: Option<(Target, Value)>,
}

/// How a case ended.
#[derive(Debug)]
pub enum Status {
    /// All was as expected.
    Passed,
    /// The expected object was rewritten, and all else was as expected. The text says what else changed in the file.
    Updated(Option<String>),
    /// Something was not as expected. Never empty.
    Failed(Vec<Fault>),
    /// The case asks for something that Stile cannot do, which the text names.
    Skipped(String),
    /// The case could not run.
    Broken(Error),
}

/// One thing that was not as expected.
#[derive(Debug)]
pub struct Fault {
    /// The text that says what differs.
    pub message: String,
    /// The two objects, if it is about objects.
    pub difference: Option<Difference>,
}

/// Two objects that should be equal, each with a label for it and its keys sorted.
#[derive(Debug)]
pub struct Difference {
    /// The one that was wanted.
    pub wanted: (&'static str, Value),
    /// The one that came.
    pub found: (&'static str, Value),
}

impl SuiteReport {
    pub(crate) fn unreadable(file: PathBuf, error: Error) -> Self {
        let case = CaseReport::new("the suite", 1, Status::Broken(error), Duration::ZERO);
        Self { name: file.display().to_string(), file, cases: vec![case], coverage: Coverage::default() }
    }
}

impl CaseReport {
    pub(crate) fn new(name: &str, line: usize, status: Status, time: Duration) -> Self {
        Self { name: name.to_owned(), line, status, time, stale: None }
    }
}

impl Status {
    pub(crate) fn of(faults: Vec<Fault>) -> Self {
        if faults.is_empty() { Self::Passed } else { Self::Failed(faults) }
    }
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), difference: None }
    }

    /// A fault, if the two differ.
    pub(crate) fn between(
        message: &str,
        wanted: (&'static str, &Value),
        found: (&'static str, &Value),
    ) -> Option<Self> {
        let sorted = |(label, object): (&'static str, &Value)| {
            let mut object = object.clone();
            object.sort_all_objects();
            (label, object)
        };
        (wanted.1 != found.1).then(|| Self {
            message: message.to_owned(),
            difference: Some(Difference { wanted: sorted(wanted), found: sorted(found) }),
        })
    }
}
