//! One way to read a value, whether it is borrowed or built.

use std::cmp::Ordering;

use serde_json::{Map, Value as Json};
use stile_lang::{Budget, LimitError};

use super::{Text, Value, charge_sort};

#[derive(Clone, Copy)]
pub(crate) enum View<'v, 'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(&'v str),
    List(Items<'v, 'a>),
    Object(Members<'v, 'a>),
}

#[derive(Clone, Copy)]
pub(crate) enum Items<'v, 'a> {
    Borrowed(&'a [Json]),
    Built(&'v [Value<'a>]),
}

impl<'a> Items<'_, 'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Borrowed(items) => items.len(),
            Self::Built(items) => items.len(),
        }
    }

    /// The item at `index`, or null past the end.
    pub(crate) fn at(self, index: usize) -> Value<'a> {
        match self {
            Self::Borrowed(items) => items.get(index).map(Value::Json),
            Self::Built(items) => items.get(index).cloned(),
        }
        .unwrap_or_default()
    }

    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> {
        (0..self.len()).map(move |index| self.at(index))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Members<'v, 'a> {
    Borrowed(&'a Map<String, Json>),
    Built(&'v [(Text<'a>, Value<'a>)]),
}

impl<'a> Members<'_, 'a> {
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Borrowed(members) => members.len(),
            Self::Built(members) => members.len(),
        }
    }

    pub(crate) fn get(self, key: &str) -> Option<Value<'a>> {
        match self {
            Self::Borrowed(members) => members.get(key).map(Value::Json),
            Self::Built(members) => {
                let index = members.binary_search_by(|(known, _)| str::cmp(known, key)).ok()?;
                members.get(index).map(|(_, value)| value.clone())
            }
        }
    }

    /// The members in the order of their keys, so that no result depends on how the input was written.
    pub(crate) fn sorted(self, budget: &Budget) -> Result<Vec<(Text<'a>, Value<'a>)>, LimitError> {
        match self {
            Self::Borrowed(members) => {
                charge_sort(members.keys().map(String::len), budget)?;
                let mut sorted: Vec<_> =
                    members.iter().map(|(key, value)| (Text::Borrowed(key), value.into())).collect();
                sorted.sort_unstable_by(|(left, _), (right, _)| str::cmp(left, right));
                Ok(sorted)
            }
            Self::Built(members) => budget.steps(members.len()).map(|()| members.to_vec()),
        }
    }

    /// Whether every member is in `other` too, with an equal value.
    pub(crate) fn is_within(self, other: Members<'_, 'a>, budget: &Budget) -> Result<bool, LimitError> {
        for (key, value) in self.sorted(budget)? {
            budget.scan(key.len())?;
            if !other.get(&key).map_or(Ok(false), |found| value.equals(&found, budget))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl<'a> Value<'a> {
    pub(crate) fn view(&self) -> View<'_, 'a> {
        match self {
            Self::Null | Self::Json(Json::Null) => View::Null,
            Self::Bool(flag) | Self::Json(Json::Bool(flag)) => View::Bool(*flag),
            Self::Number(number) => View::Number(*number),
            Self::Integer(number) | Self::Json(Json::Number(number)) => {
                View::Number(number.as_f64().unwrap_or(f64::NAN))
            }
            Self::Binary(binary) => View::String(&binary.text),
            Self::String(text) => View::String(text),
            Self::Json(Json::String(text)) => View::String(text),
            Self::List(built) => View::List(Items::Built(&built.parts)),
            Self::Json(Json::Array(items)) => View::List(Items::Borrowed(items)),
            Self::Object(built) => View::Object(Members::Built(&built.parts)),
            Self::Json(Json::Object(members)) => View::Object(Members::Borrowed(members)),
        }
    }

    pub(crate) fn as_number(&self) -> Option<f64> {
        match self.view() {
            View::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The exact value of a whole number.
    pub(crate) fn as_integer(&self) -> Option<i128> {
        let written = match self {
            Self::Integer(number) | Self::Json(Json::Number(number)) => number.as_i128(),
            _ => None,
        };
        let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() < i128::MAX as f64;
        written.or_else(|| self.as_number().filter(is_whole).map(|float| float as i128))
    }

    /// The order of two numbers. Large integers that round to the same float still differ.
    pub(crate) fn numeric_order(&self, other: &Self) -> Option<Ordering> {
        let rough = self.as_number()?.partial_cmp(&other.as_number()?)?;
        Some(rough.then_with(|| self.as_integer().cmp(&other.as_integer())))
    }

    /// A number in plain digits, with none lost.
    pub(crate) fn digits(&self) -> Option<String> {
        match self {
            Self::Integer(number) | Self::Json(Json::Number(number)) if !number.is_f64() => {
                Some(number.to_string())
            }
            _ => self.as_number().map(|float| float.to_string()),
        }
    }

    /// The bytes of a string, or of binary data.
    pub(crate) fn as_bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Binary(binary) => Some(&binary.bytes),
            _ => self.as_str().map(str::as_bytes),
        }
    }

    pub(crate) fn as_items(&self) -> Option<Items<'_, 'a>> {
        match self.view() {
            View::List(items) => Some(items),
            _ => None,
        }
    }

    pub(crate) fn as_members(&self) -> Option<Members<'_, 'a>> {
        match self.view() {
            View::Object(members) => Some(members),
            _ => None,
        }
    }

    /// The type, as an error names it.
    pub(crate) fn described(&self) -> &'static str {
        match self.view() {
            View::Null => "null",
            View::Bool(_) => "a boolean",
            View::Number(_) => "a number",
            View::String(_) if self.is_binary() => "binary data",
            View::String(_) => "a string",
            View::List(_) => "an array",
            View::Object(_) => "an object",
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        match self.view() {
            View::Null => false,
            View::Bool(flag) => flag,
            View::Number(_) => true,
            View::String(text) => !text.is_empty(),
            View::List(items) => items.len() > 0,
            View::Object(members) => members.len() > 0,
        }
    }

    pub(crate) fn equals(&self, other: &Self, budget: &Budget) -> Result<bool, LimitError> {
        let _depth = budget.descend()?;
        Ok(match (self.view(), other.view()) {
            (View::Null, View::Null) => true,
            (View::Bool(left), View::Bool(right)) => left == right,
            (View::Number(_), View::Number(_)) => self.numeric_order(other) == Some(Ordering::Equal),
            (View::String(left), View::String(right)) if left.len() == right.len() => {
                budget.scan(left.len())?;
                self.as_bytes() == other.as_bytes()
            }
            (View::List(left), View::List(right)) if left.len() == right.len() => {
                for (left, right) in left.iter().zip(right.iter()) {
                    if !left.equals(&right, budget)? {
                        return Ok(false);
                    }
                }
                true
            }
            (View::Object(left), View::Object(right)) if left.len() == right.len() => {
                left.is_within(right, budget)?
            }
            _ => false,
        })
    }
}
