//! A text of a template's policy, before any instance has given it parameters.

use stile_engine::model::{Diagnostic, Source};
use stile_engine::step::Compiler;

/// A key or a value in the spec of a policy, as a template writes it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct WrittenText {
    /// The keys that lead to it from the spec, leaving out the positions in lists.
    pub keys: Vec<String>,
    /// The text, with a mark in place of each parameter.
    pub text: String,
    /// Whether it is a key of the map that `keys` lead to.
    pub is_key: bool,
    /// Whether it has neither a parameter nor the edge of a block in it.
    pub is_constant: bool,
}

impl WrittenText {
    /// The keys, in the form that patterns can match.
    pub fn keys(&self) -> Vec<&str> {
        self.keys.iter().map(String::as_str).collect()
    }

    /// The errors that come of compiling the text.
    pub fn errors(&self, compile: impl FnOnce(&Source, &mut Compiler)) -> Vec<Diagnostic> {
        let mut compiler = Compiler::default();
        compile(&Source::new(self.keys.join("."), &self.text), &mut compiler);
        compiler.errors
    }
}
