//! CEL, with the libraries of Kubernetes and Kyverno. A program is compiled once, and then evaluated on borrowed JSON
//! under a budget. This crate must not know policies, and it has no clock or network: a [`Host`] gives it those.
//! `docs/cel.md` describes the language.
//!
//! Internal to Stile: this API changes without notice.

mod analysis;
mod ast;
mod compile;
mod error;
mod eval;
mod function;
mod library;
mod origins;
mod shapes;
mod value;

use std::time::SystemTime;

use stile_lang::SourceDiagnostic;

pub use analysis::{HostCall, Reads};
pub use error::{Error, Failure, Result};
pub use eval::{Evaluator, Reason, Seen};
pub use function::Function;
pub use library::Libraries;
pub use origins::Origin;
pub use shapes::StructField;
pub use value::{List, ListBuilder, Map, MapBuilder, Opaque, Present, Text, Value};

/// The names that a program may use. Any other is refused when it is compiled.
#[derive(Clone, Copy, Default)]
pub struct Declarations<'d> {
    /// Whose functions it has.
    pub libraries: Libraries,
    /// The names whose values [`Host::global`] gives.
    pub globals: &'d [&'d str],
    /// The members of `variables`, in the order of the evaluator's. Without them that name is not special.
    pub variables: Option<&'d [&'d str]>,
    /// The functions that [`Host::call`] runs.
    pub host_functions: &'d [Function],
    /// Names of functions and globals that exist elsewhere, each with the reason why they cannot be used here.
    pub refused: &'d [(&'d str, &'d str)],
    /// Whether there are the types `Object`, those under it such as `Object.spec`, and `JSONPatch`.
    pub has_patch_types: bool,
}

/// All that an evaluation can know.
pub trait Host<'a> {
    /// The value of a global that was declared.
    fn global(&self, name: &str) -> Result<Value<'a>>;

    /// Runs a function that was declared as the host's. The receiver of a method is its first argument.
    fn call(&self, _name: &str, _arguments: &[Value<'a>]) -> Result<Value<'a>> {
        Err(Error::Unfit)
    }

    /// The time for `time.now()`.
    fn now(&self) -> SystemTime;

    /// A seed for `random()`, which is another at each call.
    fn seed(&self) -> u64;
}

/// A compiled expression.
#[derive(Clone, Debug)]
pub struct Program {
    source: String,
    tree: ast::Node,
}

impl Program {
    /// Parses `source`, resolves its names and compiles its literal regexes.
    pub fn compile(
        source: &str,
        declarations: &Declarations<'_>,
    ) -> std::result::Result<Self, SourceDiagnostic> {
        Ok(Self { tree: compile::compile(source, declarations)?, source: source.to_owned() })
    }

    /// The text that the spans of errors point into.
    pub fn source(&self) -> &str {
        &self.source
    }
}
