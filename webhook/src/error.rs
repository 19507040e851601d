//! The ways in which a call can end without a decision.

use std::time::Duration;

/// Why the policies do not decide a call.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error("malformed AdmissionReview: {0}")]
    Malformed(String),
    #[error("the review is larger than {0} bytes (--max-review-bytes)")]
    TooLarge(usize),
    #[error("the review did not arrive within the call's timeout of {0:?}")]
    Late(Duration),
    #[error("the caller hung up")]
    HungUp,
    #[error("{0} together, and one namespace half of what the others leave; try again")]
    Busy(String),
    #[error("the writes in progress left this one too little of the call's timeout; try again")]
    Overdue,
    #[error("Stile has not loaded every policy yet")]
    NotReady,
    #[error("Stile cannot read its webhook configurations")]
    PathUnknown,
    #[error("internal error: {0}")]
    Internal(String),
}

pub(crate) fn internal(error: impl ToString) -> CallError {
    CallError::Internal(error.to_string())
}
