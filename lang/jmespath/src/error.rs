//! Why an evaluation failed.

use stile_lang::{LimitError, SourceDiagnostic, Span};

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A path named a key that its object lacks, and nothing around the path turned that into null.
    #[error("unknown key {key:?} in path")]
    MissingKey {
        /// The key, as the expression spells it.
        key: String,
        /// The key's place in the expression.
        span: Span,
    },
    /// The budget ran out.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// Any other fault, such as an argument of the wrong type.
    #[error(transparent)]
    Failed(SourceDiagnostic),
}

impl From<Error> for SourceDiagnostic {
    fn from(error: Error) -> Self {
        match error {
            Error::MissingKey { span, .. } => Self::at(span, error.to_string()),
            Error::Limit(limit) => limit.into(),
            Error::Failed(diagnostic) => diagnostic,
        }
    }
}

/// An [`Error`] on its way up. Most missing keys become null, so they cost no allocation.
#[derive(Debug)]
pub(crate) enum EvalError<'a> {
    MissingKey(&'a str, &'a Span),
    Limit(LimitError),
    /// A function refused null. Like a missing key, that makes a projection of its result null.
    NullArgument(Box<SourceDiagnostic>),
    Failed(Box<SourceDiagnostic>),
}

impl EvalError<'_> {
    /// Marks the error as that of one element or member. Nothing may hide such an error, since the others would be lost
    /// with it.
    pub(crate) fn of_a_part(self) -> Self {
        match self {
            Self::NullArgument(diagnostic) => Self::Failed(diagnostic),
            other => other,
        }
    }
}

pub(crate) type Outcome<'a, T = crate::Value<'a>> = Result<T, EvalError<'a>>;

impl From<LimitError> for EvalError<'_> {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}

impl From<SourceDiagnostic> for EvalError<'_> {
    fn from(diagnostic: SourceDiagnostic) -> Self {
        Self::Failed(Box::new(diagnostic))
    }
}

impl From<EvalError<'_>> for Error {
    fn from(fault: EvalError<'_>) -> Self {
        match fault {
            EvalError::MissingKey(key, span) => Self::MissingKey { key: key.into(), span: *span },
            EvalError::Limit(limit) => Self::Limit(limit),
            EvalError::NullArgument(diagnostic) | EvalError::Failed(diagnostic) => Self::Failed(*diagnostic),
        }
    }
}
