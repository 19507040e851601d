//! What is wrong with a policy, and where.

use std::fmt;

use stile_api::normalized::Source;
use stile_lang::Diagnostic;

/// A fault or a doubt about one field of a policy, found at load or while it runs.
///
/// It displays on one line. The alternate form (`{:#}`) adds the excerpt, which is the policy's own text
/// and so is shown only to someone who holds the policy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Such as `spec.match[0].select`.
    pub field: String,
    /// The cause. For a program it starts with the line and the column.
    pub message: String,
    /// The program's line at fault, and a line of carets.
    pub excerpt: Option<String>,
}

impl Problem {
    /// A problem with `field` as a whole.
    pub fn new(field: impl Into<String>, message: impl ToString) -> Self {
        Self { field: field.into(), message: message.to_string(), excerpt: None }
    }

    /// A problem at a place in a program.
    pub fn in_source(source: &Source, diagnostic: &Diagnostic) -> Self {
        Self {
            field: source.field.clone(),
            message: diagnostic.summary(&source.text),
            excerpt: diagnostic.excerpt(&source.text),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.message)?;
        match &self.excerpt {
            Some(excerpt) if f.alternate() => excerpt.lines().try_for_each(|line| write!(f, "\n    {line}")),
            _ => Ok(()),
        }
    }
}
