//! Parses JSON from outside, within a limit on what it may grow to. Unlike `Value`'s own parser, this gives no key
//! a special meaning.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// How many scalars, lists and maps one object may have. Each takes up to 200 bytes, however short its text.
pub const MAX_JSON_VALUES: usize = 250_000;

/// Parses JSON. The error is one of data if there are more than `max_values`, and otherwise one of syntax.
pub fn parse_json(text: &[u8], max_values: usize) -> serde_json::Result<Value> {
    parse(serde_json::Deserializer::from_slice(text), max_values)
}

pub(crate) fn parse_text(text: &str) -> serde_json::Result<Value> {
    parse(serde_json::Deserializer::from_str(text), MAX_JSON_VALUES)
}

fn parse<'de>(
    mut text: serde_json::Deserializer<impl serde_json::de::Read<'de>>,
    max_values: usize,
) -> serde_json::Result<Value> {
    let mut parser =
        Parser { members: Vec::with_capacity(64), items: Vec::with_capacity(16), values: 0, max_values };
    let value = parser.deserialize(&mut text)?;
    text.end().map(|()| value)
}

struct Parser {
    /// The members and the items of the maps and lists that are still open. Each map or list is built at its end, so
    /// that it has no room to spare.
    members: Vec<(String, Value)>,
    items: Vec<Value>,
    values: usize,
    max_values: usize,
}

impl<'de> DeserializeSeed<'de> for &mut Parser {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.values += 1;
        if self.values > self.max_values {
            return Err(Error::custom(format_args!("the limit of {} values was exceeded", self.max_values)));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Parser {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let start = self.items.len();
        while let Some(item) = access.next_element_seed(&mut *self)? {
            self.items.push(item);
        }
        Ok(self.items.drain(start..).collect())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let start = self.members.len();
        while let Some(key) = access.next_key::<String>()? {
            let value = access.next_value_seed(&mut *self)?;
            self.members.push((key, value));
        }
        let mut map = Map::with_capacity(self.members.len() - start);
        for (key, value) in self.members.drain(start..) {
            map.insert(key, value);
        }
        Ok(map.into())
    }
}
