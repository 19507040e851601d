//! Maps, and structs, which are maps with the name of a type. Members keep the order in which they were written.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value as Json;
use stile_lang::Budget;

use super::Value;
use crate::{Error, Result};

/// Up to this many members, comparing the keys is faster than hashing one.
const FEW: usize = 12;

/// A map of the input, or one that was built.
#[derive(Clone, Debug)]
pub enum Map<'a> {
    /// A piece of the input, or a literal of the expression.
    Json(&'a serde_json::Map<String, Json>),
    /// A map or a struct that was put together.
    Built(Rc<MapBuilder<'a>>),
}

/// Puts a map together, and pays for each member.
#[derive(Debug, Default)]
pub struct MapBuilder<'a> {
    members: IndexMap<Key<'a>, Value<'a>>,
    struct_name: Option<&'a str>,
    height: usize,
}

#[derive(Debug)]
struct Key<'a>(Value<'a>);

/// What tells keys apart. Equal numbers are one key, whatever their types.
#[derive(PartialEq, Eq, Hash)]
enum Identity<'k> {
    Bool(bool),
    Number(i128),
    String(&'k str),
}

impl<'k> Identity<'k> {
    fn of(value: &'k Value<'_>) -> Option<Self> {
        match value {
            Value::Bool(truth) => Some(Self::Bool(*truth)),
            Value::String(text) => Some(Self::String(text)),
            number => number.whole_number().map(Self::Number),
        }
    }
}

impl PartialEq for Key<'_> {
    fn eq(&self, other: &Self) -> bool {
        Identity::of(&self.0) == Identity::of(&other.0)
    }
}

impl Eq for Key<'_> {}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Identity::of(&self.0).hash(state);
    }
}

impl<'a> Map<'a> {
    /// The number of members.
    pub fn len(&self) -> usize {
        match self {
            Self::Json(members) => members.len(),
            Self::Built(built) => built.members.len(),
        }
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of a struct's type, such as `Object.spec`. A map has none.
    pub fn struct_name(&self) -> Option<&'a str> {
        match self {
            Self::Json(_) => None,
            Self::Built(built) => built.struct_name,
        }
    }

    /// The member of this name.
    pub fn field(&self, name: &str) -> Option<Value<'a>> {
        match self {
            Self::Json(members) if members.len() <= FEW => {
                members.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into())
            }
            Self::Json(members) => members.get(name).map(Value::from),
            Self::Built(built) => built.get(name.into()),
        }
    }

    /// The member that has this key.
    pub fn get(&self, key: &Value<'_>, budget: &Budget) -> Result<Option<Value<'a>>> {
        budget.scan(key.as_str().map_or(0, str::len))?;
        Ok(match (self, key) {
            (_, Value::String(name)) => self.field(name),
            (Self::Json(_), _) => None,
            (Self::Built(built), _) => built.get(key.clone()),
        })
    }

    /// The keys with their values. The caller pays for those that it takes.
    pub fn iter(&self) -> impl Iterator<Item = (Value<'a>, Value<'a>)> {
        let (json, built) = match self {
            Self::Json(members) => (Some(*members), None),
            Self::Built(built) => (None, Some(&built.members)),
        };
        let json = json.into_iter().flatten().map(|(key, value)| (key.as_str().into(), value.into()));
        json.chain(built.into_iter().flatten().map(|(key, value)| (key.0.clone(), value.clone())))
    }

    pub(super) fn height(&self) -> usize {
        match self {
            Self::Json(_) => 0,
            Self::Built(built) => built.height,
        }
    }
}

impl<'a> MapBuilder<'a> {
    /// Sets a member, and says whether its key is new.
    pub fn insert(&mut self, key: Value<'a>, value: Value<'a>, budget: &Budget) -> Result<bool> {
        if !matches!(key, Value::Bool(_) | Value::Int(_) | Value::Uint(_) | Value::String(_)) {
            return Err(Error::failed(format!("a map cannot have a key of the type {}", key.type_name())));
        }
        budget.scan(key.as_str().map_or(0, str::len))?;
        key.hold(budget)?;
        self.height = self.height.max(value.hold(budget)?);
        Ok(self.members.insert(Key(key), value).is_none())
    }

    /// The map, or with a name the struct of that type.
    pub fn finish(self, struct_name: Option<&'a str>) -> Value<'a> {
        Value::Map(Map::Built(Rc::new(Self { struct_name, ..self })))
    }

    fn get(&self, key: Value<'_>) -> Option<Value<'a>> {
        self.members.get_index(self.members.get_index_of(&Key(key))?).map(|(_, value)| value.clone())
    }
}
