//! The anchors that can stand around a key of a pattern or a merge.

use serde_json::Value;

/// An anchor, under the name that Kyverno gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Anchor {
    /// The key has no anchor.
    None,
    /// `(key)`: the rest applies only if this matches.
    Conditional,
    /// `<(key)`: the same, but an absent key matches.
    Global,
    /// `=(key)`: it must match if it is there.
    Equality,
    /// `X(key)`: it must not be there.
    Negation,
    /// `^(key)`: each of its patterns must match some item of the list.
    Existence,
    /// `+(key)`: a merge writes it only if it is not there.
    AddIfAbsent,
}

impl Anchor {
    /// The anchor of a key, and the key without it.
    pub(crate) fn split(key: &str) -> (Self, &str) {
        let parts = key.trim().strip_suffix(')').and_then(|rest| rest.split_once('('));
        match parts.filter(|(_, name)| !name.is_empty()) {
            Some(("", name)) => (Self::Conditional, name),
            Some(("<", name)) => (Self::Global, name),
            Some(("=", name)) => (Self::Equality, name),
            Some(("X", name)) => (Self::Negation, name),
            Some(("^", name)) => (Self::Existence, name),
            Some(("+", name)) => (Self::AddIfAbsent, name),
            _ => (Self::None, key),
        }
    }

    /// Whether any key in a value has an anchor that passes the test.
    pub(crate) fn occurs_in(value: &Value, test: fn(Self) -> bool) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|item| Self::occurs_in(item, test)),
            Value::Object(members) => {
                members.iter().any(|(key, member)| test(Self::split(key).0) || Self::occurs_in(member, test))
            }
            _ => false,
        }
    }
}

/// The key of the object that a key of a pattern or a merge is about.
pub(crate) fn without_anchor(key: &str) -> &str {
    Anchor::split(key).1
}
