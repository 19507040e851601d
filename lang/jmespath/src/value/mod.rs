//! Values: pieces of the input by reference, and what an expression builds around them.

mod json;
mod view;

use std::ops::Deref;
use std::sync::Arc;

use serde_json::{Number, Value as Json};
use stile_lang::{Budget, LimitError};

pub(crate) use json::normalize_numbers;
pub(crate) use view::{Items, Members, View};

/// How deeply built lists and objects may nest. Dropping one recurses, and no budget can stop that.
const MAX_HEIGHT: usize = 128;

/// The root or the result of an evaluation. A clone copies no contents.
///
/// A string, say, may be a `String` or a `Json`, so read a value through its methods.
#[derive(Clone, Debug, Default)]
pub enum Value<'a> {
    /// JSON's `null`.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A computed number.
    Number(f64),
    /// A computed or decoded integer, which may have more digits than a float holds.
    Integer(Number),
    /// A string that is not a JSON value of the input.
    String(Text<'a>),
    /// Decoded bytes that are not UTF-8. They can be tested, hashed and encoded, but not changed or printed.
    Binary(Arc<Binary>),
    /// A list that was put together.
    List(Arc<Built<Value<'a>>>),
    /// An object that was put together.
    Object(Arc<Built<(Text<'a>, Value<'a>)>>),
    /// A piece of the input, or a literal of the expression.
    Json(&'a Json),
}

/// A string that is cheap to clone.
#[derive(Clone, Debug)]
pub enum Text<'a> {
    /// A string from the input or the expression.
    Borrowed(&'a str),
    /// A string that was computed.
    Shared(Arc<str>),
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

/// Bytes that are not UTF-8.
#[derive(Debug)]
pub struct Binary {
    pub(crate) bytes: Vec<u8>,
    /// What tests such as `contains` see: U+FFFD stands for the bytes that are no character.
    pub(crate) text: String,
}

/// Why a [`Binary`] cannot be used as text.
pub(crate) const NOT_TEXT: &str =
    "the decoded bytes are not UTF-8, so they can only be tested, hashed or encoded again";

/// The items of a list, or the members of an object in the order of their keys.
#[derive(Debug)]
pub struct Built<T> {
    parts: Vec<T>,
    height: usize,
}

impl<'a> Value<'a> {
    /// An object of these members. Of two with the same key, the later one counts.
    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::from_members(members.into_iter().map(|(key, value)| (Text::Borrowed(key), value)).collect())
    }

    /// The JSON that this value borrows, if it is a piece of the input or a literal in backticks.
    pub fn as_json(&self) -> Option<&'a Json> {
        match self {
            Self::Json(json) => Some(json),
            _ => None,
        }
    }

    /// The JSON that this value borrows. For a list or an object that was put together, it is the JSON of the first
    /// part that borrows any.
    pub fn borrowed_part(&self) -> Option<&'a Json> {
        match self {
            Self::List(items) => items.parts.iter().find_map(Self::borrowed_part),
            Self::Object(members) => members.parts.iter().find_map(|(_, member)| member.borrowed_part()),
            other => other.as_json(),
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self.view() {
            View::String(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn to_items(&self) -> Option<Vec<Self>> {
        match self.view() {
            View::List(items) => Some(items.iter().collect()),
            _ => None,
        }
    }

    /// The member of this name, if this is an object that has one.
    pub fn member(&self, key: &str) -> Option<Self> {
        self.as_members()?.get(key)
    }

    /// Whether this is null.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null | Self::Json(Json::Null))
    }

    pub(crate) fn is_binary(&self) -> bool {
        matches!(self, Self::Binary(_))
    }

    /// The integer exactly if it fits 64 bits, and otherwise the nearest float.
    pub(crate) fn integer(integer: i128) -> Self {
        Number::from_i128(integer).map_or(Self::Number(integer as f64), Self::Integer)
    }

    pub(crate) fn as_text(&self) -> Option<Text<'a>> {
        match self {
            Self::String(text) => Some(text.clone()),
            Self::Json(Json::String(text)) => Some(Text::Borrowed(text)),
            _ => None,
        }
    }

    /// Gathers a list, charging for each item as it comes.
    pub(crate) fn try_list<E: From<LimitError>>(
        items: impl IntoIterator<Item = Result<Self, E>>,
        budget: &Budget,
    ) -> Result<Self, E> {
        budget.allocate(size_of::<Built<Self>>())?;
        let mut parts = Vec::new();
        for item in items {
            budget.step()?;
            budget.allocate(size_of::<Self>())?;
            parts.push(item?);
        }
        let height = height_around(parts.iter());
        Ok(Self::List(Arc::new(Built { parts, height })).within_height(budget)?)
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Self>, budget: &Budget) -> Result<Self, LimitError> {
        Self::try_list(items.into_iter().map(Ok), budget)
    }

    /// Gathers an object, charging for each member as it comes.
    pub(crate) fn try_object<E: From<LimitError>>(
        members: impl IntoIterator<Item = Result<(Text<'a>, Self), E>>,
        budget: &Budget,
    ) -> Result<Self, E> {
        budget.allocate(size_of::<Built<Self>>())?;
        let mut parts = Vec::new();
        for member in members {
            let member = member?;
            budget.allocate(size_of_val(&member))?;
            parts.push(member);
        }
        charge_sort(parts.iter().map(|(key, _)| key.len()), budget)?;
        Ok(Self::from_members(parts).within_height(budget)?)
    }

    fn from_members(mut parts: Vec<(Text<'a>, Self)>) -> Self {
        parts.reverse();
        parts.sort_by(|(left, _), (right, _)| str::cmp(left, right));
        parts.dedup_by(|(left, _), (right, _)| **left == **right);
        let height = height_around(parts.iter().map(|(_, value)| value));
        Self::Object(Arc::new(Built { parts, height }))
    }

    fn height(&self) -> usize {
        match self {
            Self::List(built) => built.height,
            Self::Object(built) => built.height,
            _ => 0,
        }
    }

    fn within_height(self, budget: &Budget) -> Result<Self, LimitError> {
        if self.height() > MAX_HEIGHT { Err(budget.exceed(LimitError::Depth)) } else { Ok(self) }
    }
}

fn height_around<'v, 'a: 'v>(parts: impl Iterator<Item = &'v Value<'a>>) -> usize {
    1 + parts.map(Value::height).max().unwrap_or(0)
}

/// Charges for sorting keys of these lengths. Eight short comparisons count as a step.
pub(crate) fn charge_sort(
    lengths: impl ExactSizeIterator<Item = usize>,
    budget: &Budget,
) -> Result<(), LimitError> {
    let rounds = lengths.len().max(1).ilog2() as usize + 1;
    lengths.into_iter().try_for_each(|length| budget.scan(length.saturating_add(8).saturating_mul(rounds)))
}

impl<'a> From<&'a Json> for Value<'a> {
    fn from(json: &'a Json) -> Self {
        Self::Json(json)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::String(Text::Shared(text.into()))
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}
