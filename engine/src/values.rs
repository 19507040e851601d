//! Reads parts of JSON values.

use std::borrow::Cow;

use serde_json::{Map, Value};

/// What lies at a path through maps, unless it is null.
pub(crate) fn field<'v>(object: &'v Value, path: &[String]) -> Option<&'v Value> {
    path.iter().try_fold(object, |value, key| value.as_object()?.get(key)).filter(|value| !value.is_null())
}

/// A string as it is, and a number or a boolean as JSON spells it.
pub(crate) fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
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
