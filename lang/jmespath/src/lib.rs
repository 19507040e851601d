//! Kyverno's dialect of JMESPath, with its functions. An expression is compiled once, then
//! evaluated on borrowed JSON under a budget. This crate must not know policies, nor the `{{ }}` around
//! an expression, and it has no clock or network. `docs/jmespath.md` describes the language.
//!
//! Internal to Stile: this API changes without notice.

mod analysis;
mod ast;
mod differences;
mod error;
mod eval;
mod functions;
mod lexer;
mod marshal;
mod operands;
mod outline;
mod parser;
mod shapes;
mod sources;
mod value;
mod variables;
mod wants;

use std::time::SystemTime;

use stile_lang::{Budget, SourceDiagnostic, tally};

pub use error::Error;
pub use marshal::marshal;
pub use sources::{Member, Sources};
pub use value::{Binary, Built, Text, Value};
pub use variables::Variables;

/// What an evaluation may know besides its input.
#[derive(Clone, Copy, Debug)]
pub struct Environment {
    /// The time for `time_now`, `time_now_utc` and `time_since`.
    pub now: SystemTime,
    /// Decides what `random` gives. Evaluations with the same seed draw the same numbers.
    pub seed: u64,
}

/// A compiled expression.
#[derive(Clone, Debug)]
pub struct Expression {
    source: String,
    tree: ast::Node,
    reads: Vec<Vec<String>>,
}

impl Expression {
    /// Parses `source`, finds its functions and compiles its constant regular expressions.
    pub fn compile(source: &str) -> Result<Self, SourceDiagnostic> {
        Self::of_tree(source, parser::parse(source, false)?)
    }

    fn of_tree(source: &str, tree: ast::Node) -> Result<Self, SourceDiagnostic> {
        if let Some(defect) = analysis::certain_defect(&tree) {
            return Err(defect.clone());
        }
        tally::add(source.len() + tree.bytes());
        Ok(Self { source: source.into(), reads: analysis::reads(&tree), tree })
    }

    /// The text that the spans of errors point into.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The chains of plain keys through which the root is read, each once. The result depends only on what
    /// lies along and under them. An empty chain is the whole root.
    pub fn reads(&self) -> &[Vec<String>] {
        &self.reads
    }

    /// Every key that the expression selects by name, at any depth.
    pub fn keys(&self) -> Vec<&str> {
        let mut keys = Vec::new();
        analysis::gather_keys(&self.tree, &mut keys);
        keys
    }

    /// The places where the expression's text shows that Kyverno gives another result.
    pub fn differences(&self) -> Vec<SourceDiagnostic> {
        differences::find(&self.tree)
    }

    /// Evaluates the expression with `root` as `@`.
    pub fn evaluate<'a>(
        &'a self,
        root: Value<'a>,
        environment: &Environment,
        budget: &Budget,
    ) -> Result<Value<'a>, Error> {
        Ok(eval::Evaluator::new(environment, budget).evaluate(&self.tree, &root)?)
    }
}
