//! What is known of a value before there is one, so that a language can follow its paths through a schema.

use crate::{SourceDiagnostic, Span};

/// What is known of a value. The default knows nothing, and has every member.
pub trait Shape: Clone + Default {
    /// The member of this name, or else a message that says which name was meant.
    fn member(&self, key: &str) -> Result<Self, String>;

    /// Some advice, if the value is known to have no member of this name.
    fn lacks(&self, key: &str) -> Option<String> {
        self.member(key).err()
    }

    /// Any item of a list, or any value of a map.
    fn item(&self) -> Self;

    /// A list whose items have this shape.
    fn list(&self) -> Self;

    /// Whether the value is known to be a list.
    fn is_list(&self) -> bool;

    /// A value that has this shape or the other.
    fn either(&self, other: &Self) -> Self;

    /// The member that a program selects at `span`. A misspelt name is added to `slips`, and nothing is known under it.
    fn select(&self, key: &str, span: Span, slips: &mut Vec<SourceDiagnostic>) -> Self {
        self.member(key).unwrap_or_else(|message| {
            slips.push(SourceDiagnostic::at(span, message));
            Self::default()
        })
    }
}
