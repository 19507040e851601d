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
    Order(Ordering),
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

    /// Null past the end.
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

    /// In the order of their keys, so that no result depends on how the input was written.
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
            Self::Json(Json::Number(number)) => View::Number(number.as_f64().unwrap_or(f64::NAN)),
            Self::Order(order) => View::Order(*order),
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
            View::Order(_) => "the result of `compare`",
            View::String(_) => "a string",
            View::List(_) => "an array",
            View::Object(_) => "an object",
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        match self.view() {
            View::Null => false,
            View::Bool(flag) => flag,
            View::Number(_) | View::Order(_) => true,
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
            (View::Number(left), View::Number(right)) => left == right,
            (View::Order(left), View::Order(right)) => left == right,
            (View::String(left), View::String(right)) if left.len() == right.len() => {
                budget.scan(left.len())?;
                left == right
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
