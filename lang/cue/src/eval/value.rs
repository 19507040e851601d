//! What expressions evaluate to.

use std::borrow::Cow;

use serde_json::Value as Json;

use super::Evaluator;
use super::error::{EvalError, Outcome};
use super::node::{Node, Site};
use crate::kinds::Kinds;
use crate::number::Decimal;
use crate::stdlib::Function;
use crate::syntax::ast::Comparison;

#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Int(i64),
    /// A float, or an integer too large for [`Value::Int`].
    Decimal(&'a Decimal),
    String(&'a str),
    Bytes(&'a [u8]),
    /// An object of the input.
    Object(&'a serde_json::Map<String, Json>),
    /// An array of the input.
    Array(&'a [Json]),
    /// A closed list that a function made.
    List(&'a [Value<'a>]),
    /// A struct that a function made.
    Record(&'a [(&'a str, Value<'a>)]),
    /// A node, which may be anything until it is forced, and after that is a struct or a list.
    Node(&'a Node<'a>),
    Type(Kinds),
    Check(&'a Check<'a>),
    Bottom(&'a EvalError<'a>),
}

/// A constraint that only a concrete value can be held against.
pub(crate) enum Check<'a> {
    Bound(Comparison, Value<'a>),
    /// A function that lacks its first argument.
    Call(&'static Function, &'a [Value<'a>], Site<'a>),
}

impl<'a> Value<'a> {
    pub(crate) const TOP: Self = Self::Type(Kinds::ANY);

    /// The types that the value may have. A node has to be forced to tell more than "any".
    pub(crate) fn kinds(self) -> Kinds {
        match self {
            Self::Null => Kinds::NULL,
            Self::Bool(_) => Kinds::BOOL,
            Self::Int(_) => Kinds::INT,
            Self::Decimal(number) if number.is_int => Kinds::INT,
            Self::Decimal(_) => Kinds::FLOAT,
            Self::String(_) => Kinds::STRING,
            Self::Bytes(_) => Kinds::BYTES,
            Self::Object(_) | Self::Record(_) => Kinds::STRUCT,
            Self::Array(_) | Self::List(_) => Kinds::LIST,
            Self::Node(node) => node.body().map_or(Kinds::ANY, |body| body.kinds.get()),
            Self::Type(kinds) => kinds,
            Self::Check(Check::Call(function, ..)) => function.subject(),
            Self::Check(Check::Bound(Comparison::NotEqual, Self::Null)) => Kinds::ANY.without(Kinds::NULL),
            Self::Check(Check::Bound(_, limit)) if limit.kinds().meets(Kinds::NUMBER) => Kinds::NUMBER,
            Self::Check(Check::Bound(_, limit)) => limit.kinds(),
            Self::Bottom(_) => Kinds::NONE,
        }
    }

    pub(crate) fn is_scalar(self) -> bool {
        matches!(
            self,
            Self::Null | Self::Bool(_) | Self::Int(_) | Self::Decimal(_) | Self::String(_) | Self::Bytes(_)
        )
    }

    pub(crate) fn as_decimal(self) -> Option<Cow<'a, Decimal>> {
        match self {
            Self::Int(small) => Some(Cow::Owned(Decimal::int(small))),
            Self::Decimal(number) => Some(Cow::Borrowed(number)),
            _ => None,
        }
    }

    /// The content of a string or of bytes.
    pub(crate) fn as_bytes(self) -> Option<&'a [u8]> {
        match self {
            Self::String(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text)
    }
}

/// The elements of a list, however it is held.
#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Json(&'a [Json]),
    Values(&'a [Value<'a>]),
    Nodes(&'a [&'a Node<'a>]),
}

impl<'a> Items<'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Json(items) => items.len(),
            Self::Values(items) => items.len(),
            Self::Nodes(items) => items.len(),
        }
    }

    pub(crate) fn get(self, index: usize, evaluator: &Evaluator<'a>) -> Option<Value<'a>> {
        match self {
            Self::Json(items) => items.get(index).map(|item| evaluator.borrow(item)),
            Self::Values(items) => items.get(index).copied(),
            Self::Nodes(items) => items.get(index).copied().map(Value::Node),
        }
    }

    pub(crate) fn iter(self, evaluator: &Evaluator<'a>) -> impl DoubleEndedIterator<Item = Value<'a>> {
        (0..self.len()).filter_map(move |index| self.get(index, evaluator))
    }
}

impl<'a> Evaluator<'a> {
    /// A part of the input, as a value.
    pub(crate) fn borrow(&self, json: &'a Json) -> Value<'a> {
        match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(*flag),
            Json::Number(number) => match number.as_i64() {
                Some(small) => Value::Int(small),
                None => self.parsed(Decimal::plain(&number.to_string())).unwrap_or_else(Value::Bottom),
            },
            Json::String(text) => Value::String(text),
            Json::Array(items) => Value::Array(items),
            Json::Object(members) => Value::Object(members),
        }
    }

    /// The result of reading a number from text.
    pub(crate) fn parsed(&self, number: Result<Decimal, &'static str>) -> Outcome<'a> {
        self.budget.steps(number.as_ref().map_or(1, Decimal::cost))?;
        match number {
            Ok(number) => self.number(number),
            Err(crate::number::TOO_LARGE) => Err(self.beyond(crate::number::TOO_LARGE)),
            Err(why) => self.refuse(why, &[]),
        }
    }
}
