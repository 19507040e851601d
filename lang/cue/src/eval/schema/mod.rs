//! Holds the fields of a program against documents. `violations` finds all that is wrong with a document, and `forms`
//! takes a field apart for a caller that writes it into one.

mod forms;
mod violations;

use serde_json::Value as Json;
use stile_lang::SourceDiagnostic;

use super::error::{Outcome, Severity};
use super::node::{Conjunct, Context, Name, Node, Source};
use super::value::Value;
use super::{Evaluator, FieldOrder, MessageWriter};
use crate::syntax::ast::Expr;

pub use forms::{Form, List, Struct};
pub use violations::{Cause, Inspection, Segment, Violation};

/// What a top-level field of a program is given.
#[derive(Clone, Copy, Debug)]
pub enum Binding<'a> {
    /// The field has this value.
    Value(&'a Json),
    /// The field has no value, which a program can test for.
    Absent,
    /// The value is not known, so nothing that depends on it can be computed, and no test for bottom either.
    Unknown,
}

impl<'a> From<Option<&'a Json>> for Binding<'a> {
    fn from(value: Option<&'a Json>) -> Self {
        value.map_or(Self::Absent, Self::Value)
    }
}

/// A program with its inputs.
pub struct Evaluation<'a> {
    evaluator: Evaluator<'a>,
    source: &'a str,
    root: &'a Node<'a>,
    /// The documents whose text no error may quote.
    inputs: Vec<(&'a str, Option<&'a Json>)>,
}

/// A field or an item of a program, which may not have been computed yet.
#[derive(Clone, Copy)]
pub struct Term<'a>(Value<'a>);

impl<'a> Evaluator<'a> {
    /// The value of the input `name`.
    pub(crate) fn input(&self, name: &'a str, binding: Binding<'a>) -> Value<'a> {
        let absent = "`{text}` has no value in this request; guard with `if {text} != _|_`";
        match binding {
            Binding::Value(json) => self.borrow(json),
            Binding::Absent => Value::Bottom(self.fault(Severity::Unbound, absent, &[name.into(); 2])),
            Binding::Unknown => Value::Bottom(self.awaited()),
        }
    }

    /// A node of these conjuncts that stands where `like` does, so that its errors have the same path.
    pub(super) fn beside(
        &self,
        like: Value<'a>,
        conjuncts: impl IntoIterator<Item = Conjunct<'a>>,
    ) -> &'a Node<'a> {
        let node = self.alloc(match like {
            Value::Node(like) => Node::new(like.parent, like.name),
            _ => Node::new(None, Name::Anonymous),
        });
        for conjunct in conjuncts {
            node.conjuncts.push(self, conjunct);
        }
        node
    }

    /// The unification of a term with data. The references within the term then lead to the data.
    fn with_data(&self, term: Term<'a>, data: Source<'a>) -> &'a Node<'a> {
        self.beside(term.0, [data, Source::Value(term.0)].map(|source| Context::default().with(source)))
    }
}

impl<'a> Evaluation<'a> {
    pub(crate) fn new(
        evaluator: Evaluator<'a>,
        source: &'a str,
        program: &'a Expr,
        bindings: &[(&'a str, Binding<'a>)],
    ) -> Result<Self, SourceDiagnostic> {
        let evaluator = Evaluator { hides_nulls: true, ..evaluator };
        let values = bindings.iter().map(|(name, binding)| (*name, evaluator.input(name, *binding)));
        let root =
            evaluator.root(program, Some(Value::Record(evaluator.arena.bump.alloc_slice_fill_iter(values))));
        let inputs = bindings.iter().filter_map(|(name, binding)| match binding {
            Binding::Value(json) => Some((*name, Some(*json))),
            Binding::Absent | Binding::Unknown => None,
        });
        let evaluation = Self { evaluator, source, root, inputs: inputs.collect() };
        // A constraint on an input holds even if no output reads that.
        for (name, _) in &evaluation.inputs {
            if let Some(Term(input)) = evaluation.field(name)? {
                let conflict =
                    evaluation.evaluator.find_conflict(input).err().filter(|fault| fault.is_fatal());
                evaluation.report(conflict.map_or(Ok(()), Err))?;
            }
        }
        Ok(evaluation)
    }

    /// A top-level field, if the program gives it for these inputs.
    pub fn field(&self, name: &'a str) -> Result<Option<Term<'a>>, SourceDiagnostic> {
        self.report(self.evaluator.find(Value::Node(self.root), &[name])).map(|field| field.map(Term))
    }

    /// Each declaration of a field by itself, for a caller that adds them up rather than unifying them.
    pub fn declarations(&self, term: Term<'a>) -> Vec<Term<'a>> {
        let Value::Node(node) = term.0 else { return vec![term] };
        let written = node.conjuncts.iter().filter(|conjunct| !matches!(conjunct.source, Source::Places(_)));
        written.map(|conjunct| Term(Value::Node(self.evaluator.beside(term.0, [*conjunct])))).collect()
    }

    /// A term as JSON. All of it must be concrete.
    pub fn export(&self, term: Term<'a>) -> Result<Json, SourceDiagnostic> {
        let evaluator = &self.evaluator;
        self.report(evaluator.find_conflict(term.0).and_then(|()| evaluator.export(term.0, FieldOrder::Any)))
    }

    /// An error about a term, with the place where the program first speaks of that.
    pub fn error(&self, term: Term<'a>, message: &'static str) -> SourceDiagnostic {
        let fault = self.evaluator.fatal(message, &[]);
        self.writer().diagnostic(if let Value::Node(node) = term.0 {
            fault.at(node.span(), node)
        } else {
            fault
        })
    }

    fn writer(&self) -> MessageWriter<'_> {
        MessageWriter { source: self.source, inputs: &self.inputs }
    }

    fn report<T>(&self, outcome: Outcome<'a, T>) -> Result<T, SourceDiagnostic> {
        match self.evaluator.budget.breach() {
            Some(limit) => Err(limit.into()),
            None => outcome.map_err(|fault| self.writer().diagnostic(fault)),
        }
    }
}
