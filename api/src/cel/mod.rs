//! The policies that are written in CEL: those of `policies.kyverno.io`, and Kubernetes' own.

mod admission_policies;
mod deleting;
mod exceptions;
mod expressions;
mod generating;
mod images;
mod matching;
mod policies;

pub use admission_policies::*;
pub use deleting::*;
pub use exceptions::*;
pub use expressions::*;
pub use generating::*;
pub use images::*;
pub use matching::*;
pub use policies::*;

pub use crate::kyverno::FailurePolicy;
