//! Errors of evaluation. Wildcards and filters drop many of them, so they are worded only on the way out.

use stile_lang::{LimitError, SourceDiagnostic, Span};

use crate::value::Kind;

pub(crate) type Outcome<T> = Result<T, EvalError>;

#[derive(Debug)]
pub(crate) enum EvalError {
    /// A breach of a limit, which no wildcard or filter may drop.
    Limit(LimitError),
    Program(Span, Cause),
}

#[derive(Debug)]
pub(crate) enum Cause {
    /// What was wanted, and what was found.
    Expected(&'static str, Kind),
    /// What was wanted, and the two operands that were found.
    Operands(&'static str, Kind, Kind),
    /// The right operand of `in` is undefined.
    NoList,
    Fixed(&'static str),
    Worded(String),
}

impl Cause {
    pub(crate) fn at(self, span: Span) -> EvalError {
        EvalError::Program(span, self)
    }
}

/// Turns an error into `None`, unless it is a breach of a limit.
pub(crate) fn forgive<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(EvalError::Program(..)) => Ok(None),
        other => other.map(Some),
    }
}

impl From<LimitError> for EvalError {
    fn from(error: LimitError) -> Self {
        Self::Limit(error)
    }
}

impl From<EvalError> for SourceDiagnostic {
    fn from(fault: EvalError) -> Self {
        let (span, cause) = match fault {
            EvalError::Limit(error) => return error.into(),
            EvalError::Program(span, cause) => (span, cause),
        };
        let message = match cause {
            Cause::Expected(wanted, found) => format!("{wanted}, not {found}"),
            Cause::Operands(wanted, left, right) => format!("{wanted}, not {left} and {right}"),
            Cause::NoList => "`in` needs a list, not undefined".into(),
            Cause::Fixed(message) => message.into(),
            Cause::Worded(message) => message,
        };
        Self::at(span, message)
    }
}
