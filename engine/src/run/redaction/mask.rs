//! Finds the Secrets in a value, and puts a placeholder for what they hold.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;

use crate::object::LAST_APPLIED;

pub(super) const HIDDEN: &str = "(hidden)";
/// [`HIDDEN`] in base64, so that a rule can decode it.
const HIDDEN_DATA: &str = "KGhpZGRlbik=";

/// A shorter value, such as `true`, is in other text by chance.
const SHORTEST_TELLING_VALUE: usize = 6;
/// Several tools keep a copy of an object in an annotation, some of them compressed.
const LONGEST_PLAIN_ANNOTATION: usize = 63;

/// The values of some Secrets, both encoded and decoded.
#[derive(Default)]
pub(super) struct SecretValues {
    values: BTreeSet<String>,
    /// Whether there has been a Secret at all.
    pub(super) has_any: bool,
}

impl SecretValues {
    /// Learns the values of every Secret at any depth, since lists and templates hold objects too.
    pub(super) fn learn(&mut self, value: &Value) {
        for secret in secrets_at(value) {
            self.has_any = true;
            self.values.extend(values_of(secret).filter(|form| form.len() >= SHORTEST_TELLING_VALUE));
        }
        match value {
            Value::Object(members) => {
                for member in members.values() {
                    self.learn(member);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.learn(item);
                }
            }
            _ => {}
        }
    }

    /// The value without what its Secrets hold, and without the copies of known values that are in it already.
    pub(super) fn mask(&self, value: &Value) -> Value {
        let mut masked = value.clone();
        // In this order, since a known value may be the very word by which a Secret is found.
        hide_secrets(&mut masked, HIDDEN_DATA);
        self.hide_copies(&mut masked);
        masked
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.values.iter().any(|known| text.contains(known))
    }

    fn hide_copies(&self, value: &mut Value) {
        let is_copy = |text: &str| self.is_in(text);
        match value {
            Value::Object(members) => {
                members.retain(|key, _| !is_copy(key));
                for member in members.values_mut() {
                    self.hide_copies(member);
                }
            }
            Value::Array(items) => {
                for item in items {
                    self.hide_copies(item);
                }
            }
            Value::String(text) if is_copy(text) => *value = HIDDEN.into(),
            Value::Number(number) if is_copy(&number.to_string()) => *value = HIDDEN.into(),
            _ => {}
        }
    }
}

/// What a Secret holds, both encoded and decoded.
fn values_of(secret: &Value) -> impl Iterator<Item = String> {
    let entries = ["data", "stringData"].into_iter().filter_map(|key| secret.get(key)?.as_object());
    let forms = entries.flat_map(|entries| entries.values()).flat_map(|entry| {
        let text = entry.as_str().map_or_else(|| entry.to_string(), str::to_owned);
        let decoded = BASE64_STANDARD.decode(&text).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        decoded.into_iter().chain([BASE64_STANDARD.encode(&text), text])
    });
    forms.map(|form| form.trim().to_owned()).filter(|form| !form.is_empty())
}

/// The value if it is a Secret, or its items if it is a list of them, which do not say their kind.
pub(super) fn secrets_at(value: &Value) -> &[Value] {
    match value.get("kind").and_then(Value::as_str) {
        Some("Secret") if ["metadata", "data", "stringData"].iter().any(|key| value.get(key).is_some()) => {
            std::slice::from_ref(value)
        }
        Some("SecretList") => value.get("items").and_then(Value::as_array).map_or(&[], Vec::as_slice),
        _ => &[],
    }
}

/// Overwrites what the Secrets at any depth hold, with `data` for each entry of that map.
pub(super) fn hide_secrets(value: &mut Value, data: &str) {
    if !secrets_at(value).is_empty() {
        hide_entries(value, data);
        let items = value.get_mut("items").and_then(Value::as_array_mut);
        for item in items.into_iter().flatten() {
            hide_entries(item, data);
        }
    }
    match value {
        Value::Object(members) => {
            for member in members.values_mut() {
                hide_secrets(member, data);
            }
        }
        Value::Array(items) => {
            for item in items {
                hide_secrets(item, data);
            }
        }
        _ => {}
    }
}

fn hide_entries(secret: &mut Value, data: &str) {
    let values: Vec<_> = values_of(secret).collect();
    // In the Secret itself even a short match is no chance, and the annotation may be a part, as of a URL.
    let is_telling = |text: &str| {
        let is_part = |value: &String| text.len() >= SHORTEST_TELLING_VALUE && value.contains(text);
        values.iter().any(|value| text.contains(value) || is_part(value))
    };
    for (key, placeholder) in [("data", data), ("stringData", HIDDEN)] {
        match secret.get_mut(key) {
            Some(Value::Object(entries)) => {
                for entry in entries.values_mut() {
                    *entry = placeholder.into();
                }
            }
            None | Some(Value::Null) => {}
            Some(malformed) => *malformed = HIDDEN.into(),
        }
    }
    let annotations = secret.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut);
    for (key, annotation) in annotations.into_iter().flatten() {
        let is_plain =
            |text: &str| text.len() <= LONGEST_PLAIN_ANNOTATION && !text.contains('{') && !is_telling(text);
        if key == LAST_APPLIED || !annotation.as_str().is_some_and(is_plain) {
            *annotation = HIDDEN.into();
        }
    }
}
