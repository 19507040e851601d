//! Why an evaluation has no value.

use stile_lang::{LimitError, SourceDiagnostic, Span};

/// How many bytes of a name or a token a message quotes.
pub(crate) const MAX_QUOTED: usize = 320;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// An error in CEL's own sense. It is the only kind that `||`, `&&`, `all` and `exists` can absorb.
    Failed(Box<Failure>),
    /// The budget ran out.
    Limit(LimitError),
    /// The host has stopped the evaluation, and knows why.
    Halted,
    /// A function does not take arguments of these types. The evaluator then tries the next one of that name.
    Unfit,
}

/// An error that an expression can absorb.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The cause, and its place.
    pub diagnostic: SourceDiagnostic,
    /// The position of the variable whose expression has that place. None for the expression that was asked for.
    pub variable: Option<usize>,
    /// Whether a look-up has failed, so that the fault is neither the object's nor the policy's.
    pub is_unanswered: bool,
}

/// A result of evaluation.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The same error, as that of this variable unless it comes from another.
    pub(crate) fn in_variable(mut self, position: usize) -> Self {
        if let Self::Failed(failure) = &mut self {
            failure.variable.get_or_insert(position);
        }
        self
    }

    /// A failure with this message. It reaches logs, so it names types and never the values of the input.
    pub fn failed(message: impl Into<String>) -> Self {
        SourceDiagnostic::new(message).into()
    }

    /// A look-up that has failed for this cause.
    pub fn unanswered(cause: impl Into<String>) -> Self {
        let diagnostic = SourceDiagnostic::new(cause);
        Self::Failed(Box::new(Failure { diagnostic, variable: None, is_unanswered: true }))
    }

    pub(crate) fn overflow() -> Self {
        Self::failed("integer overflow")
    }

    /// Gives the error this place, unless it has one.
    pub(crate) fn at(mut self, span: Span) -> Self {
        if let Self::Failed(failure) = &mut self {
            failure.diagnostic.span.get_or_insert(span);
        }
        self
    }
}

impl From<LimitError> for Error {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}

impl From<SourceDiagnostic> for Error {
    fn from(diagnostic: SourceDiagnostic) -> Self {
        Self::Failed(Box::new(Failure { diagnostic, variable: None, is_unanswered: false }))
    }
}

impl From<Error> for SourceDiagnostic {
    fn from(error: Error) -> Self {
        match error {
            Error::Failed(failure) => failure.diagnostic,
            Error::Limit(limit) => limit.into(),
            Error::Halted => Self::new("the evaluation was stopped"),
            Error::Unfit => Self::new("no such overload"),
        }
    }
}
