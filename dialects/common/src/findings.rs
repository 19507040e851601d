//! What an interrupter has to say about a policy. It goes on after an error, to report them all.

use stile_engine::model::{Code, Diagnostic};
use stile_lang::nearest;

use crate::schema::UNKNOWN_FIELD;

/// The errors and the warnings about one policy.
#[derive(Default)]
pub struct Findings {
    /// What keeps the policy from loading.
    pub errors: Vec<Diagnostic>,
    /// What loads, but is unlikely to do what its author meant.
    pub warnings: Vec<Diagnostic>,
}

impl Findings {
    /// Records an error.
    pub fn error(&mut self, field: impl Into<String>, message: impl ToString) {
        self.errors.push(Diagnostic::new(field, message));
    }

    /// The value, or none with the error recorded.
    pub fn accept<T>(&mut self, field: impl Into<String>, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|message| self.error(field, message)).ok()
    }

    /// A warning of no particular sort.
    pub fn warn(&mut self, field: impl Into<String>, message: impl ToString) {
        self.flag(Code::Doubtful, field, message);
    }

    /// Records a warning of this sort.
    pub fn flag(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        self.warnings.push(Diagnostic::new(field, message).coded(code));
    }

    /// Flags something that several rules or copies may come upon, if none has yet.
    pub fn flag_once(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        Diagnostic::new(field, message).coded(code).add_once_to(&mut self.warnings);
    }
}

/// The end of a message about an unknown `name`: a suggestion, if one of the `known` is near.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// A misspelt field is one mistake, though whatever holds it then seems to lack something too.
pub fn drop_consequences(errors: &mut Vec<Diagnostic>) {
    let is_misspelt =
        |error: &&Diagnostic| error.message.starts_with(UNKNOWN_FIELD) && error.message.ends_with('?');
    let misspelt: Vec<_> = errors.iter().filter(is_misspelt).map(|error| error.field.clone()).collect();
    let holds_one = |field: &str| {
        misspelt.iter().any(|own| own.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
    };
    errors.retain(|error| !(error.message.starts_with("needs ") && holds_one(&error.field)));
}
