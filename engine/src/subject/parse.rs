//! Parses an object, leaving its `metadata.managedFields` as text: they are often half of it, and rules
//! hardly ever read them.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

/// The object without its managed fields, and those.
pub(crate) fn without_managed_fields(raw: &RawValue) -> serde_json::Result<(Value, Option<&RawValue>)> {
    let mut managed_fields = None;
    let node = Node { place: Place::Root, managed_fields: &mut managed_fields };
    let value = node.deserialize(&mut serde_json::Deserializer::from_str(raw.get()))?;
    Ok((value, managed_fields))
}

/// The whole of a value. Unlike `Value`'s own parser, this gives no key a special meaning.
pub(crate) fn whole(raw: &RawValue) -> serde_json::Result<Value> {
    Node { place: Place::Elsewhere, managed_fields: &mut None }
        .deserialize(&mut serde_json::Deserializer::from_str(raw.get()))
}

#[derive(Clone, Copy)]
enum Place {
    Root,
    Metadata,
    Elsewhere,
}

struct Node<'a, 'de> {
    place: Place,
    managed_fields: &'a mut Option<&'de RawValue>,
}

impl<'de> Node<'_, 'de> {
    fn child(&mut self, place: Place) -> Node<'_, 'de> {
        Node { place, managed_fields: self.managed_fields }
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_, 'de> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_, 'de> {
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

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self.child(Place::Elsewhere))? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut access: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = access.next_key::<String>()? {
            let place = match (self.place, key.as_str()) {
                (Place::Metadata, "managedFields") => {
                    *self.managed_fields = Some(access.next_value()?);
                    continue;
                }
                (Place::Root, "metadata") => Place::Metadata,
                _ => Place::Elsewhere,
            };
            let value = access.next_value_seed(self.child(place))?;
            map.insert(key, value);
        }
        Ok(map.into())
    }
}
