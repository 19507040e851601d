//! What several of Stile's policy languages need: the budget, errors that point into a program, and
//! Go's regex dialect and formats. It must not know any one language, nor Kubernetes.
//!
//! Internal to Stile: this API changes without notice.

mod budget;
mod diagnostic;
mod suggest;

pub use budget::{Budget, Depth, LimitError, Limits};
pub use diagnostic::{Diagnostic, Position, Span};
pub use suggest::nearest;
