//! Values: pieces of the input by reference, and what an expression builds around them.

mod compare;
mod json;
mod list;
mod map;

use std::any::Any;
use std::fmt::Debug;
use std::ops::Deref;
use std::rc::Rc;

use stile_lang::go_time::Time;
use stile_lang::{Budget, LimitError};

use crate::{Error, Result};

pub(crate) use compare::sort;
pub use list::{List, ListBuilder};
pub use map::{Map, MapBuilder};

/// How deeply built values may nest. Dropping one recurses, and no budget can stop that.
const MAX_HEIGHT: usize = 128;

/// A value of CEL. A clone copies no contents.
#[derive(Clone, Debug, Default)]
pub enum Value<'a> {
    /// `null`.
    #[default]
    Null,
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `uint`.
    Uint(u64),
    /// A `double`.
    Double(f64),
    /// A `string`.
    String(Text<'a>),
    /// `bytes`.
    Bytes(Rc<[u8]>),
    /// A `list`.
    List(List<'a>),
    /// A `map`, or a struct such as `Object{}`.
    Map(Map<'a>),
    /// An optional value, or `optional.none()`.
    Optional(Option<Rc<Present<'a>>>),
    /// A timestamp in the years 1 to 9999.
    Timestamp(Time),
    /// A duration, in nanoseconds.
    Duration(i64),
    /// A type, by its name.
    Type(&'a str),
    /// A value that only the functions of one library look into.
    Opaque(Rc<dyn Opaque>),
}

/// A string that is cheap to clone.
#[derive(Clone, Debug)]
pub enum Text<'a> {
    /// A string from the input or the expression.
    Borrowed(&'a str),
    /// A string that was computed.
    Shared(Rc<str>),
}

/// What an optional holds.
#[derive(Debug)]
pub struct Present<'a> {
    /// The value.
    pub value: Value<'a>,
    height: usize,
}

/// A value of a library's own type, such as a quantity.
pub trait Opaque: Any + Debug {
    /// What `type()` calls it.
    fn type_name(&self) -> &'static str;

    /// Whether it is equal to another value, which may be of any library.
    fn equals(&self, other: &dyn Any) -> bool;

    /// The steps that one comparison with it takes, if it can be of any size.
    fn steps_to_compare(&self) -> usize {
        0
    }

    /// Its text, if it has one, for `stile explain` and as JSON.
    fn text(&self) -> Option<String>;

    /// The field of this name, if it has fields.
    fn field(&self, _name: &str) -> Option<Value<'static>> {
        None
    }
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

impl<'a> Text<'a> {
    /// The part of the text that `cut` picks. It is copied only if the text was computed.
    pub fn part(&self, cut: impl FnOnce(&str) -> &str, budget: &Budget) -> Result<Value<'a>> {
        match self {
            Self::Borrowed(text) => Ok(cut(text).into()),
            Self::Shared(text) => Value::string(cut(text), budget),
        }
    }
}

impl<'a> Value<'a> {
    /// A copy of this text.
    pub fn string(text: &str, budget: &Budget) -> Result<Self> {
        budget.scan(text.len())?;
        budget.allocate(size_of::<Self>() + text.len())?;
        Ok(Self::String(Text::Shared(text.into())))
    }

    /// A copy of these bytes.
    pub fn bytes(bytes: &[u8], budget: &Budget) -> Result<Self> {
        budget.scan(bytes.len())?;
        budget.allocate(size_of::<Self>() + bytes.len())?;
        Ok(Self::Bytes(bytes.into()))
    }

    /// A list of these items.
    pub fn list(items: impl IntoIterator<Item = Result<Self>>, budget: &Budget) -> Result<Self> {
        let mut list = ListBuilder::default();
        for item in items {
            list.push(item?, budget)?;
        }
        Ok(list.finish())
    }

    /// A map with these members.
    pub fn map(members: impl IntoIterator<Item = (&'a str, Self)>, budget: &Budget) -> Result<Self> {
        let mut map = MapBuilder::default();
        for (key, value) in members {
            map.insert(key.into(), value, budget)?;
        }
        Ok(map.finish(None))
    }

    /// An optional that holds this value, or none.
    pub fn optional(value: Option<Self>, budget: &Budget) -> Result<Self> {
        let Some(value) = value else { return Ok(Self::Optional(None)) };
        let height = value.hold(budget)?;
        Ok(Self::Optional(Some(Rc::new(Present { value, height }))))
    }

    /// A value of a library's own type, which takes this much memory besides its own size.
    pub fn opaque(value: impl Opaque, bytes: usize, budget: &Budget) -> Result<Self> {
        budget.allocate(size_of_val(&value) + bytes)?;
        Ok(Self::Opaque(Rc::new(value)))
    }

    /// A timestamp, if it is in the years that CEL has.
    pub fn timestamp(time: Time) -> Result<Self> {
        const LAST_SECOND: i64 = 253_402_300_799;
        match (Time::ZERO.unix()..=LAST_SECOND).contains(&time.unix()) {
            true => Ok(Self::Timestamp(time)),
            false => Err(Error::failed("the timestamp is outside the years 1 to 9999")),
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The value as one of a library's own types.
    pub fn downcast<T: Opaque>(&self) -> Option<&T> {
        match self {
            Self::Opaque(value) => (&**value as &dyn Any).downcast_ref(),
            _ => None,
        }
    }

    /// What `type()` calls the value.
    pub fn type_name(&self) -> &'a str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(_) => "list",
            Self::Map(map) => map.struct_name().unwrap_or("map"),
            Self::Optional(_) => "optional_type",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Type(_) => "type",
            Self::Opaque(value) => value.type_name(),
        }
    }

    /// Pays for a place in a container, and gives the height that the container has at least.
    fn hold(&self, budget: &Budget) -> Result<usize> {
        budget.step()?;
        budget.allocate(2 * size_of::<Self>())?;
        let height = match self {
            Self::List(list) => list.height(),
            Self::Map(map) => map.height(),
            Self::Optional(Some(present)) => present.height,
            _ => 0,
        };
        if height < MAX_HEIGHT { Ok(height + 1) } else { Err(budget.exceed(LimitError::Depth).into()) }
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<bool> for Value<'_> {
    fn from(truth: bool) -> Self {
        Self::Bool(truth)
    }
}

impl From<usize> for Value<'_> {
    fn from(count: usize) -> Self {
        Self::Int(i64::try_from(count).unwrap_or(i64::MAX))
    }
}
