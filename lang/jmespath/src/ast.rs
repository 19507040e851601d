//! The tree of a compiled expression.

use serde_json::Value as Json;
use stile_lang::go_regex::Pattern;
use stile_lang::{SourceDiagnostic, Span};

use crate::functions::Function;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) kind: Kind,
    pub(crate) span: Span,
    /// The levels of the tree from here down. The parser caps it, so any walk may recurse.
    pub(crate) height: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Current,
    Field(String),
    /// A variable, written `$name`.
    Variable(String),
    Index(i64),
    Slice(Slice),
    String(String),
    Literal(Box<Json>),
    /// Two or more operands. They are a list, so that a long chain does not make the tree tall.
    Series(SeriesOperator, Vec<Node>),
    Not(Box<Node>),
    Compare(Comparator, Box<[Node; 2]>),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
    Projection(Box<Projection>),
    Call(Box<Call>),
    /// A reference to an expression, written `&expression`.
    Reference(Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SeriesOperator {
    /// A path, such as `a.b` or `a[0]`.
    Path,
    Pipe,
    Or,
    And,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Slice {
    pub(crate) start: Option<i64>,
    pub(crate) stop: Option<i64>,
    pub(crate) step: i64,
}

/// Evaluates `each` on the elements of `source`, and keeps the results that are not null.
#[derive(Clone, Debug)]
pub(crate) struct Projection {
    pub(crate) source: Node,
    pub(crate) elements: Elements,
    pub(crate) each: Node,
}

#[derive(Clone, Debug)]
pub(crate) enum Elements {
    /// The items of a list, from `[*]` or a slice.
    Items,
    /// The items of a list that `[]` has flattened.
    Flattened,
    /// The items that pass a filter, written `[?condition]`.
    Filtered(Node),
    /// The values of an object, from `*`.
    Values,
}

impl Elements {
    /// Whether a function that refuses null in the source, and not only a missing key, makes the projection null.
    pub(crate) fn hides_faults(&self) -> bool {
        !matches!(self, Self::Items)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) function: &'static Function,
    pub(crate) arguments: Vec<Node>,
    /// The first argument, if it is a constant regular expression.
    pub(crate) regex: Option<Pattern>,
    /// Why the call fails on any input.
    pub(crate) defect: Option<SourceDiagnostic>,
}

impl Node {
    /// About how much memory the tree takes, with the room that lists have to spare and the copies of its keys.
    pub(crate) fn bytes(&self) -> usize {
        let own = match &self.kind {
            Kind::Field(text) | Kind::Variable(text) | Kind::String(text) => 2 * text.len(),
            Kind::Literal(json) => 2 * stile_lang::footprint(json),
            _ => 0,
        };
        2 * size_of::<Self>() + own + self.children().into_iter().map(Self::bytes).sum::<usize>()
    }

    /// The nodes directly under this node, in the order of the source.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            Kind::Current
            | Kind::Field(_)
            | Kind::Variable(_)
            | Kind::Index(_)
            | Kind::Slice(_)
            | Kind::String(_)
            | Kind::Literal(_) => Vec::new(),
            Kind::Series(_, nodes) | Kind::List(nodes) => nodes.iter().collect(),
            Kind::Not(node) | Kind::Reference(node) => vec![node],
            Kind::Compare(_, sides) => sides.iter().collect(),
            Kind::Object(members) => members.iter().map(|(_, node)| node).collect(),
            Kind::Call(call) => call.arguments.iter().collect(),
            Kind::Projection(projection) => match &projection.elements {
                Elements::Filtered(condition) => vec![&projection.source, condition, &projection.each],
                _ => vec![&projection.source, &projection.each],
            },
        }
    }
}

impl Kind {
    pub(crate) fn tallest_child(&self) -> usize {
        let heights = |nodes: &[Node]| nodes.iter().map(|node| node.height).max().unwrap_or(0);
        match self {
            Self::Current
            | Self::Field(_)
            | Self::Variable(_)
            | Self::Index(_)
            | Self::Slice(_)
            | Self::String(_)
            | Self::Literal(_) => 0,
            Self::Series(_, nodes) | Self::List(nodes) => heights(nodes),
            Self::Not(node) | Self::Reference(node) => node.height,
            Self::Compare(_, sides) => heights(sides.as_slice()),
            Self::Object(members) => members.iter().map(|(_, node)| node.height).max().unwrap_or(0),
            Self::Call(call) => heights(&call.arguments),
            Self::Projection(projection) => {
                let condition =
                    if let Elements::Filtered(node) = &projection.elements { node.height } else { 0 };
                condition.max(projection.source.height).max(projection.each.height)
            }
        }
    }

    pub(crate) fn constant_text(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            Self::Literal(json) => json.as_str(),
            _ => None,
        }
    }
}
