//! Parses an object, leaving its `metadata.managedFields` as text: they are often half of it, and rules
//! hardly ever read them.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::MANAGED_FIELDS;
use crate::JsonText;
use crate::values::metadata_mut;

/// The object without its managed fields, and those.
pub(crate) fn without_managed_fields(
    text: JsonText<'_>,
) -> serde_json::Result<(Value, Option<JsonText<'_>>)> {
    let mut rest = String::new();
    let [managed_fields] = JsonText::take_apart(text.get(), "metadata", [MANAGED_FIELDS], &mut rest);
    let mut object = parse(if managed_fields.is_some() { &rest } else { text.get() })?;
    metadata_mut(&mut object).and_then(|metadata| metadata.shift_remove(MANAGED_FIELDS));
    Ok((object, managed_fields))
}

/// The whole of a value. Unlike `Value`'s own parser, this gives no key a special meaning.
pub(crate) fn whole(text: JsonText<'_>) -> serde_json::Result<Value> {
    parse(text.get())
}

fn parse(text: &str) -> serde_json::Result<Value> {
    Node { members: &mut Vec::with_capacity(64) }.deserialize(&mut serde_json::Deserializer::from_str(text))
}

struct Node<'a> {
    /// Those of the maps that are still open. A map is built at its end, so that it never has to grow.
    members: &'a mut Vec<(String, Value)>,
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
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
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(Node { members: self.members })? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let start = self.members.len();
        while let Some(key) = access.next_key::<String>()? {
            let value = access.next_value_seed(Node { members: self.members })?;
            self.members.push((key, value));
        }
        let mut map = Map::with_capacity(self.members.len() - start);
        self.members.drain(start..).for_each(|(key, value)| drop(map.insert(key, value)));
        Ok(map.into())
    }
}
