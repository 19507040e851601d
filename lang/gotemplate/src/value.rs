//! Values, with the Go types that a template can tell apart.
//!
//! A value owns nothing: it points into the input, the program or the [`Heap`]. So it copies freely, and
//! no value, however deep or circular, has to be taken apart when a rendering ends.

use serde_json::Value as Json;
use stile_lang::go_time::Time;

use crate::functions::Version;
use crate::heap::Heap;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Value<'a> {
    /// What a missing key gives. A field of it is missing too.
    Missing,
    /// A null that is really there. A field of it is an error.
    Nil,
    Bool(bool),
    Int(i64, IntType),
    Float(f64),
    /// A string of bytes, which need not be UTF-8.
    Text(&'a [u8]),
    List(List<'a>),
    Dict(Dict<'a>),
    Record(&'a Record<'a>),
    Time(&'a Time),
    Version(&'a Version<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntType {
    Int,
    Int64,
    Byte,
    /// A `uint64`, which is held as the `i64` with the same bits.
    Uint64,
    Duration,
    Month,
    Weekday,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum List<'a> {
    Input(&'a [Json]),
    Made(ItemType, &'a [Value<'a>]),
    /// A nil list, which is empty, but is `null` in JSON.
    Nil(ItemType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ItemType {
    Any,
    Text,
    Int,
    List,
}

/// A handle to a dictionary, whose entries the [`Heap`] gives.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Dict<'a> {
    Input(&'a serde_json::Map<String, Json>),
    Made(usize),
    /// What `split` makes. Its Go type is one that the dictionary functions refuse.
    OfText(usize),
    /// What a missing argument becomes: empty, and not to be written to.
    Nil,
}

/// A Go struct.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<'a> {
    pub(crate) type_name: &'static str,
    pub(crate) fields: &'a [(&'a str, Value<'a>)],
}

impl<'a> Value<'a> {
    pub(crate) fn int(number: i64) -> Self {
        Self::Int(number, IntType::Int)
    }

    pub(crate) fn int64(number: i64) -> Self {
        Self::Int(number, IntType::Int64)
    }

    pub(crate) fn str(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }

    pub(crate) fn is_nil(self) -> bool {
        matches!(self, Self::Missing | Self::Nil)
    }

    pub(crate) fn is_null_in_json(self) -> bool {
        matches!(self, Self::Missing | Self::Nil | Self::List(List::Nil(_)) | Self::Dict(Dict::Nil))
    }

    /// The number in an integer of any type.
    pub(crate) fn integer(self) -> Option<i128> {
        match self {
            Self::Int(bits, IntType::Uint64) => Some(bits.cast_unsigned().into()),
            Self::Int(number, _) => Some(number.into()),
            _ => None,
        }
    }

    /// Whether `if` takes the value for true. Sprig's `empty` is the opposite.
    pub(crate) fn is_true(self, heap: &Heap<'a>) -> bool {
        match self {
            Self::Missing | Self::Nil => false,
            Self::Bool(flag) => flag,
            Self::Int(number, _) => number != 0,
            Self::Float(number) => number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(list) => list.len() > 0,
            Self::Dict(dict) => heap.size(dict) > 0,
            Self::Record(_) | Self::Time(_) | Self::Version(_) => true,
        }
    }

    /// The name of the value's type, as Go's `%T` gives it.
    pub(crate) fn type_name(self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "<nil>",
            Self::Int(_, IntType::Duration) => "time.Duration",
            Self::Int(_, IntType::Month) => "time.Month",
            Self::Int(_, IntType::Weekday) => "time.Weekday",
            Self::List(list) => match list.item_type() {
                ItemType::Any => "[]interface {}",
                ItemType::Text => "[]string",
                ItemType::Int => "[]int",
                ItemType::List => "[][]interface {}",
            },
            Self::Dict(Dict::OfText(_)) => "map[string]string",
            Self::Dict(_) => "map[string]interface {}",
            Self::Record(record) => record.type_name,
            Self::Time(_) => "time.Time",
            Self::Version(version) if version.is_pointer => "*semver.Version",
            Self::Version(_) => "semver.Version",
            _ => self.kind(),
        }
    }

    /// The name of the value's `reflect.Kind` in Go.
    pub(crate) fn kind(self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, IntType::Int | IntType::Month | IntType::Weekday) => "int",
            Self::Int(_, IntType::Int64 | IntType::Duration) => "int64",
            Self::Int(_, IntType::Byte) => "uint8",
            Self::Int(_, IntType::Uint64) => "uint64",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
            Self::List(_) => "slice",
            Self::Dict(_) => "map",
            Self::Version(version) if version.is_pointer => "ptr",
            Self::Record(_) | Self::Time(_) | Self::Version(_) => "struct",
        }
    }

    /// The value's type, in words for an error.
    pub(crate) fn describe(self) -> String {
        match self {
            Self::Missing | Self::Nil => "a missing or null value".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Dict(Dict::OfText(_)) => "the map[string]string of `split`".to_owned(),
            Self::Dict(_) => "a dictionary".to_owned(),
            Self::Int(_, IntType::Int | IntType::Int64) => format!("an {}", self.type_name()),
            _ => format!("a {}", self.type_name()),
        }
    }
}

impl<'a> From<&'a Json> for Value<'a> {
    fn from(json: &'a Json) -> Self {
        match json {
            Json::Null => Self::Nil,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => Self::Float(number.as_f64().unwrap_or(f64::NAN)),
            Json::String(text) => Self::str(text),
            Json::Array(items) => Self::List(List::Input(items)),
            Json::Object(members) => Self::Dict(Dict::Input(members)),
        }
    }
}

impl<'a> List<'a> {
    pub(crate) fn item_type(self) -> ItemType {
        match self {
            Self::Input(_) => ItemType::Any,
            Self::Made(item_type, _) | Self::Nil(item_type) => item_type,
        }
    }

    pub(crate) fn len(self) -> usize {
        match self {
            Self::Input(items) => items.len(),
            Self::Made(_, items) => items.len(),
            Self::Nil(_) => 0,
        }
    }

    pub(crate) fn get(self, index: usize) -> Option<Value<'a>> {
        match self {
            Self::Input(items) => items.get(index).map(Value::from),
            Self::Made(_, items) => items.get(index).copied(),
            Self::Nil(_) => None,
        }
    }

    pub(crate) fn iter(self) -> impl DoubleEndedIterator<Item = Value<'a>> + ExactSizeIterator {
        (0..self.len()).map(move |index| self.get(index).unwrap_or(Value::Nil))
    }

    pub(crate) fn slice(self, start: usize, end: usize) -> Option<Self> {
        match self {
            Self::Input(items) => items.get(start..end).map(Self::Input),
            Self::Made(item_type, items) => items.get(start..end).map(|items| Self::Made(item_type, items)),
            Self::Nil(_) => None,
        }
    }
}
