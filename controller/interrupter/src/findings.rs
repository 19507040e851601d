//! What an interrupter has to say about a policy. It goes on after an error, to report them all.

use stile_engine::{Code, Problem};
use stile_lang::nearest;

use crate::schema::UNKNOWN_FIELD;

#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) errors: Vec<Problem>,
    pub(crate) warnings: Vec<Problem>,
}

impl Findings {
    pub(crate) fn error(&mut self, field: impl Into<String>, message: impl ToString) {
        self.errors.push(Problem::new(field, message));
    }

    /// The value, or none with the error recorded.
    pub(crate) fn accept<T>(
        &mut self,
        field: impl Into<String>,
        result: Result<T, impl ToString>,
    ) -> Option<T> {
        result.map_err(|message| self.error(field, message)).ok()
    }

    /// A warning of no particular sort.
    pub(crate) fn warn(&mut self, field: impl Into<String>, message: impl ToString) {
        self.flag(Code::Doubtful, field, message);
    }

    pub(crate) fn flag(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        self.warnings.push(Problem::new(field, message).coded(code));
    }

    /// Flags something that several rules or copies may come upon, if none has yet.
    pub(crate) fn flag_once(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        Problem::new(field, message).coded(code).add_once_to(&mut self.warnings);
    }
}

/// The end of a message about an unknown `name`: a suggestion, if one of the `known` is near.
pub(crate) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// A misspelt field is one mistake, though whatever holds it then seems to lack something too.
pub(crate) fn drop_consequences(errors: &mut Vec<Problem>) {
    let is_misspelt =
        |error: &&Problem| error.message.starts_with(UNKNOWN_FIELD) && error.message.ends_with('?');
    let misspelt: Vec<_> = errors.iter().filter(is_misspelt).map(|error| error.field.clone()).collect();
    let holds_one = |field: &str| {
        misspelt.iter().any(|own| own.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
    };
    errors.retain(|error| !(error.message.starts_with("needs ") && holds_one(&error.field)));
}
