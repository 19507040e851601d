//! What the text of a program says of its fields and reads of its inputs, in every branch and without evaluating it.
//!
//! `parts` follows the declarations of each field through references, and `reads` follows each selector back to an
//! input. Both look names up in `scopes`.

mod parts;
mod reads;
mod scopes;

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::Value as Json;
use stile_lang::{Budget, LimitError, Span};

use crate::kinds::Kinds;
use crate::syntax::ast::{Expr, Presence};
use scopes::Scope;

type Outcome<T = ()> = Result<T, LimitError>;

/// All that the text of a program tells.
#[derive(Debug)]
pub struct Outline<'p> {
    /// What is said of the top level.
    pub parts: Vec<Part<'p>>,
    /// Every selection from an input.
    pub reads: Vec<Read<'p>>,
    /// The names of the fields that something refers to, at any depth.
    pub referenced: HashSet<&'p str>,
}

/// One thing that is said of a value, perhaps only under a condition.
#[derive(Debug)]
pub enum Part<'p> {
    /// The value is written out, or its type is plain to see. A struct's fields and a list's items are further parts.
    Value(Written, Sort, Span),
    /// The value has a field.
    Field(Declared<'p>),
    /// The value is a list.
    Items {
        /// What is said of each item that is written out.
        items: Vec<Vec<Part<'p>>>,
        /// What follows its `...`.
        rest: Vec<Part<'p>>,
        /// Whether a `for` or an `if` gives any of the items.
        is_generated: bool,
    },
    /// The value is one of several.
    Either {
        /// What is said of each. A call of `error` is not among them.
        alternatives: Vec<Vec<Part<'p>>>,
        /// Whether a reference leads to them.
        is_named: bool,
    },
    /// The value is a part of an input.
    Read(Read<'p>, Span),
    /// The value is computed, and may be anything.
    Computed,
}

/// The declarations of the field of this name, among the parts of a struct.
pub fn declared<'o, 'p>(parts: &'o [Part<'p>], name: &'static str) -> impl Iterator<Item = &'o Declared<'p>> {
    parts.iter().filter_map(move |part| match part {
        Part::Field(field) if field.key == Key::Name(name) => Some(field),
        _ => None,
    })
}

/// How much the text says of a value.
#[derive(Debug, PartialEq)]
pub enum Written {
    /// The value is this scalar.
    Constant(Json),
    /// The value is a struct, a list, or a scalar that has to be worked out.
    Concrete,
    /// The value is only given a type.
    Type,
    /// The value must pass a comparison with `<`, `<=`, `>` or `>=`.
    Range,
    /// The value must pass another bound, or a validator.
    Test,
}

/// The type of a value, as JSON tells types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// The value is true or false.
    Bool,
    /// The value is a number, which may be whole.
    Number,
    /// The value is a number with a decimal point.
    Float,
    /// The value is a string, or bytes.
    Text,
    /// The value is a list.
    List,
    /// The value is a struct.
    Struct,
    /// The value is null, or may be of several types.
    Any,
}

/// One declaration of a field.
#[derive(Debug)]
pub struct Declared<'p> {
    /// Which fields it is for.
    pub key: Key<'p>,
    /// Where the label stands.
    pub span: Span,
    /// Whether the field is regular, required or optional.
    pub presence: Presence,
    /// What it says of the field's value.
    pub value: Vec<Part<'p>>,
    /// Whether the value, or a condition that it is under, refers to a field of this very name.
    pub is_circular: bool,
}

/// The label of a declaration.
#[derive(Debug, PartialEq, Eq)]
pub enum Key<'p> {
    /// The label is written out.
    Name(&'p str),
    /// The label is that of a hidden field or a definition, which is no data.
    Hidden(&'p str),
    /// The label is an expression in parentheses, or an interpolation.
    Computed,
    /// The label is a pattern. It has the names that fit, if it lists them all.
    Pattern(Vec<String>),
}

/// A selection from an input.
#[derive(Clone, Debug)]
pub struct Read<'p> {
    /// The top-level field that holds the input.
    pub input: &'p str,
    /// The steps into the input, each with its place.
    pub steps: Vec<(Selector<'p>, Span)>,
}

/// One step of a selection.
#[derive(Clone, Debug)]
pub enum Selector<'p> {
    /// The step is written as `.name`.
    Field(&'p str),
    /// The step is written as `["name"]`.
    Index(&'p str),
    /// The step is a call of the function of this name, such as `strings.ToLower`.
    Call(String),
    /// The step leads to any item or member.
    Any,
}

impl From<Kinds> for Sort {
    fn from(kinds: Kinds) -> Self {
        match kinds {
            Kinds::BOOL => Self::Bool,
            Kinds::INT | Kinds::NUMBER => Self::Number,
            Kinds::FLOAT => Self::Float,
            Kinds::STRING | Kinds::BYTES | Kinds::TEXT => Self::Text,
            Kinds::LIST => Self::List,
            Kinds::STRUCT => Self::Struct,
            _ => Self::Any,
        }
    }
}

/// One reading of a program's text.
struct Reader<'r, 'p> {
    source: &'p str,
    inputs: &'r [&'r str],
    budget: &'r Budget,
    /// The expressions that references have led into, so that a recursive definition is entered once.
    trail: Vec<&'p Expr>,
    reads: Vec<Read<'p>>,
    /// Where each reference to a field starts, by the field's name.
    references: HashMap<&'p str, BTreeSet<usize>>,
}

impl<'p> Outline<'p> {
    pub(crate) fn of(root: &'p Expr, source: &'p str, inputs: &[&str], budget: &Budget) -> Outcome<Self> {
        let (trail, reads, references) = Default::default();
        let (mut reader, scope) =
            (Reader { source, inputs, budget, trail, reads, references }, Scope::default());
        reader.visit(root, &scope)?;
        let parts = reader.parts(root, &scope)?;
        Ok(Self { parts, reads: reader.reads, referenced: reader.references.into_keys().collect() })
    }
}
