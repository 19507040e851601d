//! The normalized policy: what every dialect is rendered to, and all that the engine knows.
//!
//! It is plain data, organised by what rules do. Where dialects differ, a field says how. Programs are
//! kept as text, with the field that they came from so that errors can point back at it.

mod comparison;
mod condition;
mod edit;
mod http;
mod labels;
mod policy;
mod procedure;
mod reference;
mod rule;
mod waiver;

pub use comparison::*;
pub use condition::*;
pub use edit::*;
pub use http::*;
pub use labels::*;
pub use policy::*;
pub use procedure::*;
pub use reference::*;
pub use rule::*;
pub use waiver::*;

use serde::Serialize;

/// A program or a pattern, as its author wrote it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Source {
    /// Where it stands in the policy, such as `spec.match[0].select`.
    pub field: String,
    /// The text.
    pub text: String,
}

impl Source {
    /// The `text` found at `field`.
    pub fn new(field: impl Into<String>, text: impl Into<String>) -> Self {
        Self { field: field.into(), text: text.into() }
    }
}
