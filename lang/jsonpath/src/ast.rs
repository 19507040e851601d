//! The tree of a program.

use serde_json::Value as Json;
use stile_lang::Span;
use stile_lang::go_regex::Pattern;

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Box<Json>),
    List(Vec<Expr>),
    Map(Vec<Entry>),
    Path(Box<Path>),
    /// A bare name and the keys after it, such as `spec.ports[0]`.
    Name(Vec<Expr>),
    /// `#N`, or `#` for all the captured keys.
    Placeholder(Option<usize>),
    Call(Function, Box<Expr>),
    Prefix(Prefix, Box<Expr>),
    /// Operators applied from left to right. It is flat, so that a long `a || b || ...` is not deep.
    Chain(Box<Expr>, Vec<Link>),
    /// The condition and the two branches of `?:`.
    Choice(Box<[Expr; 3]>),
    /// Something that KubeMod loads and cannot evaluate, with the reason.
    Invalid(String),
}

impl Expr {
    pub(crate) fn literal(value: impl Into<Json>, span: Span) -> Self {
        Self { kind: ExprKind::Literal(Box::new(value.into())), span }
    }

    pub(crate) fn as_literal(&self) -> Option<&Json> {
        match &self.kind {
            ExprKind::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn as_literal_text(&self) -> Option<&str> {
        self.as_literal()?.as_str()
    }

    pub(crate) fn as_path(&self) -> Option<&Path> {
        match &self.kind {
            ExprKind::Path(path) => Some(path),
            _ => None,
        }
    }

    /// The expressions directly under this one.
    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Literal(_) | ExprKind::Placeholder(_) | ExprKind::Invalid(_) => Vec::new(),
            ExprKind::List(parts) | ExprKind::Name(parts) => parts.iter().collect(),
            ExprKind::Choice(parts) => parts.iter().collect(),
            ExprKind::Call(_, operand) | ExprKind::Prefix(_, operand) => vec![operand],
            ExprKind::Chain(first, links) => {
                [&**first].into_iter().chain(links.iter().map(|it| &it.right)).collect()
            }
            ExprKind::Path(path) => path.children(),
            ExprKind::Map(entries) => entries
                .iter()
                .flat_map(|entry| match entry {
                    Entry::Single(key, value) => vec![key, value],
                    Entry::Each(key, path) => [vec![key], path.children()].concat(),
                })
                .collect(),
        }
    }
}

impl Path {
    /// The expressions in the path's steps and selectors.
    pub(crate) fn children(&self) -> Vec<&Expr> {
        let steps = self.steps.iter().chain(self.branches.iter().flat_map(|branch| &branch.steps));
        let selectors = self.branches.iter().flat_map(|branch| match &branch.selector {
            Selector::Wildcard | Selector::Descent => &[],
            Selector::Filter(condition) => std::slice::from_ref(condition),
            Selector::Union(parts) | Selector::Slice(parts) => parts.as_slice(),
        });
        steps.map(|(Step::Key(expr) | Step::Script(expr))| expr).chain(selectors).collect()
    }
}

/// One entry of a map literal.
#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Single(Expr, Expr),
    /// A key with a placeholder makes a member for each result of the path.
    Each(Expr, Path),
}

/// An operator and its right operand.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) operator: Infix,
    pub(crate) span: Span,
    pub(crate) right: Expr,
    /// The right operand of `=~` or `!~`, compiled, if it is constant.
    pub(crate) pattern: Option<Pattern>,
}

#[derive(Clone, Debug)]
pub(crate) struct Path {
    /// Whether the path starts at `$`, not `@`.
    pub(crate) from_root: bool,
    /// The steps before the first branch.
    pub(crate) steps: Vec<Step>,
    pub(crate) branches: Vec<Branch>,
}

/// A part of a path that has one result.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// `.name` or `[key]`.
    Key(Expr),
    /// A script, written `(expression)`.
    Script(Expr),
}

/// A part of a path that has any number of results, and the steps that follow it.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub(crate) selector: Selector,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) enum Selector {
    Wildcard,
    /// `..`: the value, and everything under it.
    Descent,
    Union(Vec<Expr>),
    Filter(Expr),
    /// A slice's start, end and stride. Those left out at the end are absent.
    Slice(Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Date,
    IsDefined,
    IsEmpty,
    IsNotEmpty,
    IsUndefined,
    Length,
}

pub(crate) const FUNCTIONS: [(&str, Function); 6] = [
    ("date", Function::Date),
    ("isDefined", Function::IsDefined),
    ("isEmpty", Function::IsEmpty),
    ("isNotEmpty", Function::IsNotEmpty),
    ("isUndefined", Function::IsUndefined),
    ("length", Function::Length),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Not,
    Negate,
    Complement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Fallback,
    Or,
    And,
    Equal,
    NotEqual,
    Order(Order),
    Matches,
    NotMatches,
    In,
    Add,
    Numeric(Numeric),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// The operators that take nothing but numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Numeric {
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Infix {
    /// The operator that is spelt `text`, and how tightly it binds.
    pub(crate) fn spelt(text: &str) -> Option<(Self, u8)> {
        Some(match text {
            "??" => (Self::Fallback, 0),
            "||" => (Self::Or, 1),
            "&&" => (Self::And, 2),
            "==" => (Self::Equal, 3),
            "!=" => (Self::NotEqual, 3),
            "<" => (Self::Order(Order::Less), 3),
            "<=" => (Self::Order(Order::AtMost), 3),
            ">" => (Self::Order(Order::Greater), 3),
            ">=" => (Self::Order(Order::AtLeast), 3),
            "=~" => (Self::Matches, 3),
            "!~" => (Self::NotMatches, 3),
            "in" => (Self::In, 3),
            "&" => (Self::Numeric(Numeric::BitAnd), 4),
            "|" => (Self::Numeric(Numeric::BitOr), 4),
            "^" => (Self::Numeric(Numeric::BitXor), 4),
            "<<" => (Self::Numeric(Numeric::ShiftLeft), 5),
            ">>" => (Self::Numeric(Numeric::ShiftRight), 5),
            "+" => (Self::Add, 6),
            "-" => (Self::Numeric(Numeric::Subtract), 6),
            "*" => (Self::Numeric(Numeric::Multiply), 7),
            "/" => (Self::Numeric(Numeric::Divide), 7),
            "%" => (Self::Numeric(Numeric::Remainder), 7),
            "**" => (Self::Numeric(Numeric::Power), 8),
            _ => return None,
        })
    }
}
