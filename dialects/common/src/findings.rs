//! What an interrupter has to say about a policy. It goes on after an error, to report them all.

use stile_engine::model::{Class, Code, Diagnostic};
use stile_lang::nearest;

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

    /// Records an error with the class that tells what sort of mistake it is.
    pub fn error_of(&mut self, class: Class, field: impl Into<String>, message: impl ToString) {
        self.errors.push(Diagnostic::new(field, message).classed(class));
    }

    /// Records what is an error where the policy is written, and a warning where it is stored already.
    pub fn latent(&mut self, field: impl Into<String>, message: impl ToString) {
        self.warnings.push(Diagnostic::new(field, message).classed(Class::Latent).coded(Code::Doubtful));
    }

    /// Records that a field has a name which is not among the `known`. `noun` says what sort of name it is.
    pub(crate) fn unknown_key<'a>(
        &mut self,
        field: impl Into<String>,
        noun: &str,
        key: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        let hint = suggestion(key, known);
        self.error_of(
            Class::UnknownKey { is_misspelt: !hint.is_empty() },
            field,
            format!("unknown {noun}{hint}"),
        );
    }

    /// Gives the value of a result, or records its error at `field`.
    pub fn accept<T>(&mut self, field: impl Into<String>, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|message| self.error(field, message)).ok()
    }

    /// Records a warning with the general code.
    pub fn warn(&mut self, field: impl Into<String>, message: impl ToString) {
        self.flag(Code::Doubtful, field, message);
    }

    /// Records a warning with this code.
    pub fn flag(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        self.warnings.push(Diagnostic::new(field, message).coded(code));
    }

    /// Records a warning unless it is there already, for what several rules or copies may come upon.
    pub fn flag_once(&mut self, code: Code, field: impl Into<String>, message: impl ToString) {
        Diagnostic::new(field, message).coded(code).add_once_to(&mut self.warnings);
    }
}

/// The end of a message about an unknown `name`: a suggestion, if one of the `known` is near.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}

/// Drops the errors that only follow from a misspelt field: whatever holds that field seems to lack something too.
pub fn drop_consequences(errors: &mut Vec<Diagnostic>) {
    let is_misspelt = |error: &&Diagnostic| error.class == Some(Class::UnknownKey { is_misspelt: true });
    let misspelt: Vec<_> = errors.iter().filter(is_misspelt).map(|error| error.field.clone()).collect();
    let holds_one = |field: &str| {
        misspelt.iter().any(|own| own.strip_prefix(field).is_some_and(|rest| rest.starts_with('.')))
    };
    errors.retain(|error| !(error.class == Some(Class::Incomplete) && holds_one(&error.field)));
}
