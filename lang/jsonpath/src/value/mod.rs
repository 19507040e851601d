//! Values: parts of the input, which are borrowed, and what a program computes.

mod output;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;
use stile_lang::go_number::parse_float;
use stile_lang::go_time::Time;
use stile_lang::{Budget, LimitError};

/// How deeply computed lists and maps may nest. Dropping one recurses, and no budget can stop that.
const MAX_NESTING: u8 = 128;

/// The result of an [`Expression`](crate::Expression). It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Value<'a>(Repr<'a>);

#[derive(Clone, Debug)]
enum Repr<'a> {
    Undefined,
    Json(&'a Json),
    Bool(bool),
    Number(f64),
    /// A length. Unlike other numbers, it never prints with an exponent.
    Count(usize),
    Text(Arc<str>),
    List {
        items: Arc<Vec<Value<'a>>>,
        nesting: u8,
    },
    Map {
        members: Arc<Members<'a>>,
        nesting: u8,
    },
    Date(Date),
}

pub(crate) type Members<'a> = BTreeMap<Cow<'a, str>, Value<'a>>;

/// A result of `date`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Date {
    pub(crate) time: Time,
    /// Go tells UTC from a local zone that happens to be UTC, and `==` shows it.
    pub(crate) names_utc: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Undefined,
    Null,
    Bool,
    Number,
    Text,
    List,
    Map,
    Date,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Undefined => "undefined",
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::Text => "a string",
            Self::List => "a list",
            Self::Map => "a map",
            Self::Date => "a date",
        })
    }
}

impl<'a> Value<'a> {
    /// Whether a path found nothing.
    pub fn is_undefined(&self) -> bool {
        self.kind() == Kind::Undefined
    }

    /// Whether the value is null. Undefined is not null.
    pub fn is_null(&self) -> bool {
        self.kind() == Kind::Null
    }

    /// The boolean, if the value is one. Nothing is converted.
    pub fn as_bool(&self) -> Option<bool> {
        match self.0 {
            Repr::Bool(flag) | Repr::Json(&Json::Bool(flag)) => Some(flag),
            _ => None,
        }
    }

    /// The items, if the value is a list. Those of a list literal may be undefined.
    pub fn items(&self) -> Option<impl Iterator<Item = Value<'a>>> {
        (self.kind() == Kind::List).then(|| (0..).map_while(|index| self.item(index)))
    }
}

impl<'a> Value<'a> {
    pub(crate) const UNDEFINED: Self = Self(Repr::Undefined);
    pub(crate) const NULL: Self = Self(Repr::Json(&Json::Null));

    pub(crate) fn json(json: &'a Json) -> Self {
        Self(Repr::Json(json))
    }

    pub(crate) fn boolean(flag: bool) -> Self {
        Self(Repr::Bool(flag))
    }

    pub(crate) fn number(number: f64) -> Self {
        Self(Repr::Number(number))
    }

    pub(crate) fn count(count: usize) -> Self {
        Self(Repr::Count(count))
    }

    pub(crate) fn date(date: Date) -> Self {
        Self(Repr::Date(date))
    }

    /// The text that `parts` make when joined.
    pub(crate) fn joined(parts: &[&str], budget: &Budget) -> Result<Self, LimitError> {
        for part in parts {
            budget.scan(part.len())?;
            budget.allocate(part.len())?;
        }
        Ok(Self(Repr::Text(parts.concat().into())))
    }

    pub(crate) fn list(items: Vec<Self>, budget: &Budget) -> Result<Self, LimitError> {
        Ok(Self(Repr::List { nesting: nesting_around(items.iter(), budget)?, items: Arc::new(items) }))
    }

    pub(crate) fn map(members: Members<'a>, budget: &Budget) -> Result<Self, LimitError> {
        Ok(Self(Repr::Map { nesting: nesting_around(members.values(), budget)?, members: Arc::new(members) }))
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.0 {
            Repr::Undefined => Kind::Undefined,
            Repr::Json(Json::Null) => Kind::Null,
            Repr::Json(Json::Bool(_)) | Repr::Bool(_) => Kind::Bool,
            Repr::Json(Json::Number(_)) | Repr::Number(_) | Repr::Count(_) => Kind::Number,
            Repr::Json(Json::String(_)) | Repr::Text(_) => Kind::Text,
            Repr::Json(Json::Array(_)) | Repr::List { .. } => Kind::List,
            Repr::Json(Json::Object(_)) | Repr::Map { .. } => Kind::Map,
            Repr::Date(_) => Kind::Date,
        }
    }

    pub(crate) fn as_json(&self) -> Option<&'a Json> {
        match self.0 {
            Repr::Json(json) => Some(json),
            _ => None,
        }
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match &self.0 {
            Repr::Text(text) => Some(text),
            _ => self.as_json()?.as_str(),
        }
    }

    fn as_number(&self) -> Option<f64> {
        match self.0 {
            Repr::Number(number) => Some(number),
            Repr::Count(count) => Some(count as f64),
            _ => self.as_json()?.as_f64(),
        }
    }

    /// The number that this converts to: text is parsed, and undefined is NaN.
    pub(crate) fn to_number(&self, budget: &Budget) -> Result<Option<f64>, LimitError> {
        if let Some(text) = self.as_str() {
            budget.scan(text.len())?;
            return Ok(parse_float(text));
        }
        Ok(if self.is_undefined() { Some(f64::NAN) } else { self.as_number() })
    }

    /// How many items, members or bytes the value has.
    pub(crate) fn size(&self) -> Option<usize> {
        match &self.0 {
            Repr::Json(Json::Array(items)) => Some(items.len()),
            Repr::Json(Json::Object(members)) => Some(members.len()),
            Repr::List { items, .. } => Some(items.len()),
            Repr::Map { members, .. } => Some(members.len()),
            _ => self.as_str().map(str::len),
        }
    }

    pub(crate) fn item(&self, index: usize) -> Option<Self> {
        match &self.0 {
            Repr::List { items, .. } => items.get(index).cloned(),
            _ => self.as_json()?.get(index).map(Self::json),
        }
    }

    pub(crate) fn member(&self, name: &str, budget: &Budget) -> Result<Option<Self>, LimitError> {
        budget.scan(name.len())?;
        Ok(match &self.0 {
            Repr::Map { members, .. } => members.get(name).cloned(),
            _ => self.as_json().and_then(|json| json.get(name)).map(Self::json),
        })
    }

    /// The members in no particular order; there are none unless the value is a map.
    pub(crate) fn members(&self) -> impl Iterator<Item = (Cow<'a, str>, Self)> {
        let borrowed = self.as_json().and_then(Json::as_object).into_iter().flatten();
        let computed = if let Repr::Map { members, .. } = &self.0 { Some(members.iter()) } else { None };
        let computed = computed.into_iter().flatten().map(|(name, member)| (name.clone(), member.clone()));
        borrowed.map(|(name, member)| (Cow::from(name), Self::json(member))).chain(computed)
    }

    /// Deep equality, with no conversion. Undefined equals nothing, not even itself.
    pub(crate) fn same(&self, other: &Self, budget: &Budget) -> Result<bool, LimitError> {
        budget.step()?;
        if self.kind() != other.kind() || self.size() != other.size() {
            return Ok(false);
        }
        Ok(match self.kind() {
            Kind::Undefined => false,
            Kind::Null => true,
            Kind::Bool => self.as_bool() == other.as_bool(),
            Kind::Number => self.as_number() == other.as_number(),
            Kind::Date => {
                matches!((&self.0, &other.0), (Repr::Date(left), Repr::Date(right)) if left == right)
            }
            Kind::Text => {
                budget.scan(self.size().unwrap_or_default())?;
                self.as_str() == other.as_str()
            }
            Kind::List | Kind::Map => self.same_contents(other, budget)?,
        })
    }

    fn same_contents(&self, other: &Self, budget: &Budget) -> Result<bool, LimitError> {
        let _level = budget.descend()?;
        for (left, right) in self.items().into_iter().flatten().zip(other.items().into_iter().flatten()) {
            if !left.same(&right, budget)? {
                return Ok(false);
            }
        }
        for (name, left) in self.members() {
            if !left.same(&other.member(&name, budget)?.unwrap_or(Self::UNDEFINED), budget)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn nesting_around<'v, 'a: 'v>(
    parts: impl Iterator<Item = &'v Value<'a>>,
    budget: &Budget,
) -> Result<u8, LimitError> {
    let deepest = parts.fold(0, |deepest, part| match part.0 {
        Repr::List { nesting, .. } | Repr::Map { nesting, .. } => deepest.max(nesting),
        _ => deepest,
    });
    if deepest < MAX_NESTING { Ok(deepest + 1) } else { Err(budget.exceed(LimitError::Depth)) }
}
