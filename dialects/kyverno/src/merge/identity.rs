//! What tells an item of a list from the others.

use std::borrow::Cow;

use serde_json::Value;
use stile_engine::model::scalar_text;

pub(super) const NAME: &str = "name";

/// The merge keys of a list. They are empty for a set of scalars.
pub(super) type Keys = &'static [&'static str];

pub(super) struct Identity<'p> {
    /// The text of the item's first key, or of the item itself in a set.
    pub(super) text: Cow<'p, str>,
    keys: Keys,
    /// The further keys, such as a port's protocol. One that is left out and has no default matches any item.
    others: Vec<(&'static str, Cow<'p, str>)>,
}

impl<'p> Identity<'p> {
    /// The identity of a map with these members. There is none if its first key is missing or null.
    pub(super) fn of_map(keys: Keys, member: impl Fn(&str) -> Option<&'p Value>) -> Option<Self> {
        let (first, rest) = keys.split_first()?;
        let others = rest.iter().filter_map(|key| Some((*key, or_default(key, member(key))?)));
        Some(Self { text: text(member(first)?)?, keys, others: others.collect() })
    }

    pub(super) fn of_scalar(value: &'p Value) -> Option<Self> {
        Some(Self { text: text(value)?, keys: &[], others: Vec::new() })
    }

    pub(super) fn is_of(&self, item: &Value) -> bool {
        first_text(self.keys, item).is_some_and(|text| text == self.text)
            && self.others.iter().all(|(key, own)| or_default(key, item.get(key)).is_none_or(|it| it == *own))
    }
}

/// What [`Identity::text`] is for an item.
pub(super) fn first_text(keys: Keys, item: &Value) -> Option<Cow<'_, str>> {
    text(keys.first().map_or(Some(item), |key| item.get(key))?)
}

/// The text of a further key. A file may leave out a port's protocol, which the API server fills in.
fn or_default<'v>(key: &str, value: Option<&'v Value>) -> Option<Cow<'v, str>> {
    value.and_then(text).filter(|text| !text.is_empty()).or((key == "protocol").then_some("TCP".into()))
}

/// The text of a key. Keys are compared as text, so that `80`, `80.0` and `"80"` are alike.
fn text(value: &Value) -> Option<Cow<'_, str>> {
    match value.as_f64() {
        Some(number) if value.is_f64() => Some(number.to_string().into()),
        _ => scalar_text(value),
    }
}
