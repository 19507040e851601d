//! The `select` language of ModRules: gval expressions with KubeMod's JSONPath. A program is compiled
//! once, then evaluated on borrowed JSON under a budget. This crate must not know Kubernetes, nor how
//! a rule uses a result. `docs/select.md` describes the language.
//!
//! Internal to Stile: this API changes without notice.

mod analysis;
mod ast;
mod differences;
mod error;
mod eval;
mod lexer;
mod number;
mod parser;
mod quoting;
mod reads;
mod selection;
mod shapes;
mod value;

use stile_lang::{Budget, Shape, SourceDiagnostic};

pub use reads::Reads;
pub use selection::{Selected, Selection};
pub use value::Value;

/// A compiled `select` of a match.
#[derive(Clone, Debug)]
pub struct Expression {
    source: String,
    tree: ast::Expr,
    diagnostics: parser::Diagnostics,
}

impl Expression {
    /// Parses `source` and compiles its constant regular expressions.
    pub fn compile(source: &str) -> Result<Self, SourceDiagnostic> {
        let (tree, diagnostics) = parser::parse_expression(source)?;
        Ok(Self { source: source.into(), tree, diagnostics })
    }

    /// The text that the spans of errors and warnings point into.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The parts of the expression that can work on no object.
    pub fn defects(&self) -> &[SourceDiagnostic] {
        &self.diagnostics.defects
    }

    /// The parts of the expression that are unlikely to mean what their author meant.
    pub fn warnings(&self) -> &[SourceDiagnostic] {
        &self.diagnostics.warnings
    }

    /// The places where the expression's syntax shows that KubeMod gives another result.
    pub fn differences(&self) -> Vec<SourceDiagnostic> {
        self.tree.differences()
    }

    /// Follows each path through a document of this shape, and adds the misspelt keys to `slips`.
    pub fn follow<S: Shape>(&self, root: &S, slips: &mut Vec<SourceDiagnostic>) {
        shapes::Walk { root, slips }.expression(&self.tree, &S::default());
    }

    /// The name that a path ends in, if the expression is one path.
    pub fn last_key(&self) -> Option<&str> {
        self.tree.as_path()?.last_key()
    }

    /// Evaluates the expression with `root` as `$`.
    pub fn evaluate<'a>(
        &'a self,
        root: &'a serde_json::Value,
        budget: &Budget,
    ) -> Result<Value<'a>, SourceDiagnostic> {
        Ok(eval::Scope::new(root, budget).evaluate(&self.tree)?)
    }

    /// False only if the result cannot depend on what lies at or under `keys`, which name members of
    /// nested maps from the root down.
    pub fn may_read(&self, keys: &[&str]) -> bool {
        self.reads().reach(keys)
    }

    /// What the expression reads of the document.
    pub fn reads(&self) -> Reads<'_> {
        let mut reads = Reads::default();
        reads.expression(&self.tree);
        reads
    }

    /// Whether the expression is exactly the member of the root at these keys, as `$.a["b"]` is.
    pub fn is_member(&self, keys: &[&str]) -> bool {
        self.tree.is_member(keys)
    }

    /// If the expression can be true only when the string at these keys is one of some literal strings, those strings,
    /// sorted. With any other string there, or with none, the expression is false or an error.
    pub fn required_values(&self, keys: &[&str]) -> Option<Vec<String>> {
        Some(self.tree.required_values(keys)?.into_iter().map(String::from).collect())
    }
}
