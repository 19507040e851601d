//! How a step ends.

use stile_lang::LimitError;

use crate::model::{Diagnostic, Lookup};

/// What came of a step that ran to its end.
#[derive(Debug)]
pub enum Outcome {
    /// The mutation has been made, or the object passes the check.
    Done,
    /// The rule is not for this object after all. What the step has changed is undone.
    Skip,
    /// The object fails a check that denies the request, with this message.
    Deny(Option<String>),
    /// The object fails a check that denies the request, whose message could not be rendered.
    DenyUnexplained(Diagnostic),
    /// The object fails a check that only records that.
    Audit {
        /// Why the object fails.
        message: String,
        /// Whether the client is warned too.
        warns: bool,
    },
}

/// Why a step has no outcome.
#[derive(Debug)]
pub enum Stop {
    /// The step needs these look-ups, the first for certain, and will then be run again from its start.
    Need(Vec<Lookup>),
    /// The rule or the object is at fault. Some steps pass over that.
    Failed(Diagnostic),
    /// A key is missing that the rule can do without, by doing nothing. Unless the step sees to that, it is an error.
    Excused(Diagnostic),
    /// A look-up failed. Passing over that would switch a rule off during an outage.
    Unanswered(Diagnostic),
    /// The rule has spent its budget.
    Limit(LimitError),
}

impl Stop {
    /// An error in this field of the policy.
    pub fn failed(field: &str, message: impl ToString) -> Self {
        Self::Failed(Diagnostic::new(field, message))
    }
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Failed(diagnostic)
    }
}

impl From<LimitError> for Stop {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}
