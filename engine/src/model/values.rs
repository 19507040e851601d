//! Reads parts of JSON values.

use std::borrow::Cow;

use serde_json::{Map, Value};

pub(crate) const MANAGED_FIELDS: &str = "managedFields";

/// What lies at a path through maps, unless it is null.
pub fn field<'v>(object: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(object, |value, key| value.as_object()?.get(key)).filter(|value| !value.is_null())
}

/// A string as it is, and a number or a boolean as JSON spells it.
pub fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// The strings of a list.
pub(crate) fn texts(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The string at `keys` under an object's `metadata`.
pub(crate) fn metadata_text<'v>(object: &'v Value, keys: &[&str]) -> Option<&'v str> {
    keys.iter().try_fold(object.get("metadata")?, |value, key| value.get(key))?.as_str()
}

pub(crate) fn metadata_mut(object: &mut Value) -> Option<&mut Map<String, Value>> {
    object.get_mut("metadata")?.as_object_mut()
}

/// Takes the managed fields out of an object, if it has any.
pub fn drop_managed_fields(object: &mut Value) {
    if let Some(metadata) = metadata_mut(object) {
        metadata.shift_remove(MANAGED_FIELDS);
    }
}

/// The member of a map, or null if there is none.
pub fn member<'v>(map: &'v Value, key: &str) -> &'v Value {
    map.get(key).unwrap_or(&Value::Null)
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Equality as JSON means it: 3 is 3.0.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same_value(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same_value(a, b)))
        }
        _ => a == b,
    }
}

/// The type of a value, with its article.
pub fn describe(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
