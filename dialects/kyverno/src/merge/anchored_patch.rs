//! A strategic merge as it is written, with its anchors read.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_engine::model::scalar_text;
use stile_lang::wildcard::has_wildcard;

use super::identity::NAME;
use crate::pattern::literal::{unmask, unmask_value};
use crate::pattern::{Anchor, Pattern};
use crate::variables::Deferred;

/// A `patchStrategicMerge`, or a part of one, with its anchors.
pub(crate) enum AnchoredPatch {
    Scalar(Value),
    Deferred(Deferred),
    Map { conditions: Vec<ConditionalAnchor>, members: Vec<Member> },
    List(Vec<Entry>),
}

pub(crate) struct ConditionalAnchor {
    pub(super) key: String,
    pub(super) is_global: bool,
    /// The pattern that the key's value must match. None if the key need only be there.
    pub(super) pattern: Option<Pattern>,
}

pub(crate) struct Member {
    pub(super) key: String,
    pub(super) is_default: bool,
    pub(super) anchored: AnchoredPatch,
}

pub(crate) struct Entry {
    pub(super) role: EntryRole,
    pub(super) anchored: AnchoredPatch,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryRole {
    /// The entry has no anchor, and goes into the patch as it is.
    Item,
    /// The entry has no anchor, but reads `{{ @ }}`, so it needs the item that it stands for.
    ReadingItem,
    /// The entry is for each item that meets its conditions.
    EachMatch,
    /// The entry writes nothing, and some item must meet its conditions.
    Requirement,
}

impl AnchoredPatch {
    /// Reads the anchors of a merge. Text from the request comes masked, for the sake of the conditions. What is
    /// written is unmasked.
    pub(crate) fn new(value: &Value) -> Self {
        match value {
            _ if let Some(deferred) = Deferred::of(value) => Self::Deferred(deferred),
            Value::Object(map) => Self::map(map),
            Value::Array(items) => Self::List(items.iter().map(Entry::new).collect()),
            scalar => Self::Scalar(unmask_value(scalar)),
        }
    }

    fn map(map: &Map<String, Value>) -> Self {
        let (mut conditions, mut members) = (Vec::new(), Vec::new());
        for (written, value) in map {
            let member = |key: &str, is_default| Member {
                key: unmask(key).into_owned(),
                is_default,
                anchored: Self::new(value),
            };
            match Anchor::split(written) {
                (anchor @ (Anchor::Conditional | Anchor::Global), key) => {
                    let mut inner = value.as_object().into_iter().flat_map(|inner| inner.keys());
                    let writes = inner.any(|key| Anchor::split(key).0 == Anchor::AddIfAbsent);
                    let pattern = (!writes).then(|| Pattern::new(&as_text(value)));
                    conditions.push(ConditionalAnchor {
                        key: unmask(key).into_owned(),
                        is_global: anchor == Anchor::Global,
                        pattern,
                    });
                    members.extend(writes.then(|| member(key, false)));
                }
                (Anchor::AddIfAbsent, key) => members.push(member(key, true)),
                _ => members.push(member(written, false)),
            }
        }
        conditions.sort_by_key(|condition| !condition.is_global);
        Self::Map { conditions, members }
    }

    /// The scalar that a map gives under a key with no anchor.
    pub(super) fn scalar(&self, key: &str) -> Option<&Value> {
        let Self::Map { members, .. } = self else { return None };
        match &members.iter().find(|member| member.key == key && !member.is_default)?.anchored {
            Self::Scalar(value) => Some(value),
            _ => None,
        }
    }
}

/// A scalar as text. Conditions compare text, so that `3` and `"3"`, or `true` and `"true"`, are alike.
pub(super) fn as_text(value: &Value) -> Cow<'_, Value> {
    match value {
        Value::Null => Cow::Owned("null".into()),
        Value::Bool(_) | Value::Number(_) => Cow::Owned(scalar_text(value).into()),
        value => Cow::Borrowed(value),
    }
}

impl Entry {
    fn new(value: &Value) -> Self {
        let mut anchored = AnchoredPatch::new(value);
        let role = match (value.get(NAME), &mut anchored) {
            _ if Anchor::occurs_in(value, |anchor| anchor == Anchor::Global) => EntryRole::Requirement,
            _ if !Anchor::occurs_in(value, |anchor| {
                matches!(anchor, Anchor::Conditional | Anchor::AddIfAbsent)
            }) =>
            {
                if Deferred::occurs_in(value) {
                    EntryRole::ReadingItem
                } else {
                    EntryRole::Item
                }
            }
            // No item can have such a name, so it is a condition whose brackets were left out.
            (Some(name), AnchoredPatch::Map { conditions, members })
                if name.as_str().is_some_and(has_wildcard) =>
            {
                members.retain(|member| member.key != NAME);
                let pattern = Some(Pattern::new(name));
                conditions.push(ConditionalAnchor { key: NAME.to_owned(), is_global: false, pattern });
                EntryRole::EachMatch
            }
            _ => EntryRole::EachMatch,
        };
        Self { role, anchored }
    }
}
