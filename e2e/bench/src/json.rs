//! Reading and editing JSON, with errors that name the place.

use anyhow::{Context, Result};
use serde_json::Value;

/// The documents of a YAML text.
pub fn documents(text: &str) -> Result<Vec<Value>> {
    Ok(stile_yaml::documents(text)?.into_iter().map(|document| document.value).collect())
}

/// What a pointer names.
pub fn at<'v>(value: &'v Value, pointer: &str) -> Result<&'v Value> {
    value.pointer(pointer).with_context(|| format!("there is nothing at {pointer}"))
}

/// The string that a pointer names, or an empty one.
pub fn text_at<'v>(value: &'v Value, pointer: &str) -> &'v str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The list that a pointer names.
pub fn list_at<'v>(value: &'v mut Value, pointer: &str) -> Result<&'v mut Vec<Value>> {
    let list = value.pointer_mut(pointer).and_then(Value::as_array_mut);
    list.with_context(|| format!("there is no list at {pointer}"))
}

/// Sets a member of a map that exists.
pub fn put(value: &mut Value, pointer: &str, member: impl Into<Value>) -> Result<()> {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
    let map = value.pointer_mut(parent).and_then(Value::as_object_mut);
    map.with_context(|| format!("there is no map at {parent}"))?.insert(key.to_owned(), member.into());
    Ok(())
}

/// A copy with these replacements, in keys and strings alike.
pub fn reworded(value: &Value, replacements: &[(&str, &str)]) -> Result<Value> {
    let text = replacements.iter().fold(value.to_string(), |text, (old, new)| text.replace(old, new));
    Ok(serde_json::from_str(&text)?)
}
