//! An expression with its names resolved and its macros recognized.

use serde_json::Value as Json;
use stile_lang::Span;
use stile_lang::go_regex::Pattern;

use crate::Function;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    /// All of the node's text, without any brackets around it.
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// A literal that JSON can hold, which may be a whole list.
    Json(Box<Json>),
    Uint(u64),
    Double(f64),
    Bytes(Vec<u8>),
    Type(&'static str),
    Global(String),
    /// The variable of a macro. The innermost is 0.
    Local(usize),
    /// A member of `variables`, by its position.
    Variable(usize),
    Path(Box<Node>, Vec<Step>),
    /// A path whose last step is only tested.
    Has(Box<Node>, Vec<Step>),
    Not(Box<Node>),
    Negate(Box<Node>),
    /// `||` for true, and `&&` for false: the value of an operand that decides the result.
    Logic(bool, Vec<Node>),
    Binary(Operator, Box<[Node; 2]>),
    Conditional(Box<[Node; 3]>),
    List(Vec<Element>),
    /// A map, or a struct with the name of its type.
    Map(Option<String>, Vec<(Node, Element)>),
    Call(Box<Call>),
    Loop(Box<Loop>),
    /// A value, and a body that has it as a local.
    Bind(Binding, Box<[Node; 2]>),
    /// `a.or(b)`.
    Or(Box<[Node; 2]>),
    /// `a.orValue(b)`.
    OrValue(Box<[Node; 2]>),
}

/// A field or an index.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) key: Key,
    /// Whether it is written with a `?`.
    pub(crate) is_optional: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Key {
    /// `.name`, or `['name']`.
    Name(String),
    Index(Node),
}

/// An item of a list, or a value of a map.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) value: Node,
    /// Whether the value is an optional, which adds nothing if it is empty.
    pub(crate) is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) name: &'static str,
    /// The functions of that name that take this many arguments, in the order in which they are tried.
    pub(crate) overloads: Vec<Function>,
    /// The receiver of a method comes first.
    pub(crate) arguments: Vec<Node>,
    pub(crate) regex: Option<Pattern>,
    pub(crate) name_span: Span,
}

/// A macro that visits a list or a map.
#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub(crate) purpose: Purpose,
    pub(crate) range: Node,
    /// With one name, it is an item of a list or a key of a map. With two, they are a position or a key, and its value.
    pub(crate) names: Vec<String>,
    pub(crate) filter: Option<Node>,
    pub(crate) body: Node,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// `exists` for true, and `all` for false: the value of the body that decides the result.
    Find(bool),
    ExistsOne,
    Filter,
    ToList,
    ToMap,
    ToEntries,
    SortBy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Plain,
    OptMap,
    OptFlatMap,
}

impl Operator {
    /// Each operator with its spelling.
    pub(crate) const ALL: [(Self, &'static str); 12] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::Less, "<"),
        (Self::LessOrEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterOrEqual, ">="),
        (Self::In, "in"),
    ];

    pub(crate) fn symbol(self) -> &'static str {
        Self::ALL.into_iter().find(|(operator, _)| *operator == self).map_or("", |(_, symbol)| symbol)
    }
}

impl Node {
    /// The text of a string literal.
    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Json(literal) => literal.as_str(),
            _ => None,
        }
    }

    /// The nodes right under this one, in the order of their text.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Json(_) | Kind::Uint(_) | Kind::Double(_) | Kind::Bytes(_) | Kind::Type(_) => Vec::new(),
            Kind::Global(_) | Kind::Local(_) | Kind::Variable(_) => Vec::new(),
            Kind::Path(root, steps) | Kind::Has(root, steps) => {
                [&**root].into_iter().chain(indexes(steps)).collect()
            }
            Kind::Not(operand) | Kind::Negate(operand) => vec![operand],
            Kind::Logic(_, operands) => operands.iter().collect(),
            Kind::Binary(_, pair) | Kind::Bind(_, pair) | Kind::Or(pair) | Kind::OrValue(pair) => {
                pair.iter().collect()
            }
            Kind::Conditional(parts) => parts.iter().collect(),
            Kind::List(items) => items.iter().map(|item| &item.value).collect(),
            Kind::Map(_, members) => members.iter().flat_map(|(key, member)| [key, &member.value]).collect(),
            Kind::Call(call) => call.arguments.iter().collect(),
            Kind::Loop(each) => [&each.range].into_iter().chain(&each.filter).chain([&each.body]).collect(),
        }
    }
}

/// The indexes of a path that are not names.
pub(crate) fn indexes(steps: &[Step]) -> impl Iterator<Item = &Node> {
    steps.iter().filter_map(|step| match &step.key {
        Key::Index(index) => Some(index),
        Key::Name(_) => None,
    })
}
