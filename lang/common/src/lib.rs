//! What several of Stile's policy languages need: the budget, errors that point into a program, and
//! Go's regex dialect and formats. It must not know any one language, nor Kubernetes.
//!
//! Internal to Stile: this API changes without notice.

mod budget;
mod diagnostic;
pub mod go_format;
pub mod go_regex;
pub mod go_time;
mod json_cost;
mod suggest;

pub use budget::{Budget, Depth, LimitError, Limits};
pub use diagnostic::{Diagnostic, Position, Span};
pub use json_cost::charge_json;
pub use suggest::nearest;
