//! The first half of a strategic merge: settles the anchors against the object, which leaves a plain patch.

use std::borrow::Cow;

use serde_json::Value;
use stile_api::schema::Schema;
use stile_lang::wildcard::has_wildcard;
use stile_lang::{Budget, LimitError};

use super::patch::{Item, Patch};
use crate::pattern::{Anchor, Outcome, Pattern};
use crate::trace::Notes;
use crate::values::scalar_text;

const NAME: &str = "name";

/// A part of an object to merge into it.
pub(crate) enum Overlay {
    Scalar(Value),
    Map { conditions: Vec<Condition>, members: Vec<Member> },
    List(Vec<Entry>),
}

pub(crate) struct Condition {
    pub(super) key: String,
    is_global: bool,
    /// None if the key need only be there.
    pattern: Option<Pattern>,
}

pub(crate) struct Member {
    pub(super) key: String,
    is_default: bool,
    pub(super) overlay: Overlay,
}

pub(crate) struct Entry {
    role: Role,
    overlay: Overlay,
}

#[derive(PartialEq)]
enum Role {
    /// It has no anchor, and goes into the patch as it is.
    Item,
    /// It is for each item that meets its conditions, and has this name if it gives one.
    EachMatch(Option<Value>),
    /// It writes nothing, and some item must meet its conditions.
    Requirement,
}

/// Why a part of an overlay does not apply.
pub(super) enum Miss {
    /// In a list, this passes over one item.
    Local,
    Global,
    Limit(LimitError),
}

impl From<LimitError> for Miss {
    fn from(limit: LimitError) -> Self {
        Self::Limit(limit)
    }
}

/// Where in the object an overlay has come to.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    pub(super) value: Option<&'p Value>,
    pub(super) shape: &'p Schema,
    /// Whether it is inside an item that has no name, where nothing is replaced or moved.
    pub(super) is_in_place: bool,
    pub(super) budget: &'p Budget,
    pub(super) notes: Option<&'p Notes>,
}

impl Overlay {
    pub(crate) fn new(value: &Value) -> Self {
        let map = match value {
            Value::Object(map) => map,
            Value::Array(items) => return Self::List(items.iter().map(Entry::new).collect()),
            scalar => return Self::Scalar(scalar.clone()),
        };
        let (mut conditions, mut members) = (Vec::new(), Vec::new());
        for (written, value) in map {
            let member =
                |key: &str, is_default| Member { key: key.to_owned(), is_default, overlay: Self::new(value) };
            match Anchor::split(written) {
                (anchor @ (Anchor::If | Anchor::Global), key) => {
                    let mut inner = value.as_object().into_iter().flat_map(|inner| inner.keys());
                    let writes = inner.any(|key| Anchor::split(key).0 == Anchor::Default);
                    let pattern = (!writes).then(|| Pattern::new(&as_text(value)));
                    conditions.push(Condition {
                        key: key.to_owned(),
                        is_global: anchor == Anchor::Global,
                        pattern,
                    });
                    members.extend(writes.then(|| member(key, false)));
                }
                (Anchor::Default, key) => members.push(member(key, true)),
                _ => members.push(member(written, false)),
            }
        }
        conditions.sort_by_key(|condition| !condition.is_global);
        Self::Map { conditions, members }
    }

    /// None if there is nothing to write, as for an empty map.
    pub(super) fn settle(&self, place: Place<'_>) -> Result<Option<Patch<'_>>, Miss> {
        place.budget.steps(2)?;
        let _depth = place.budget.descend()?;
        match self {
            Self::Scalar(value) => Ok(Some(Patch::Scalar(Cow::Borrowed(value)))),
            Self::List(entries) => settle_list(entries, place),
            Self::Map { conditions, members } => {
                conditions.iter().try_for_each(|condition| condition.check(place))?;
                let mut settled = Vec::new();
                for Member { key, is_default, overlay } in members {
                    let value = place.value.and_then(|map| map.get(key));
                    if !(*is_default && value.is_some()) {
                        let patch =
                            overlay.settle(Place { value, shape: place.shape.member(key), ..place })?;
                        settled.extend(patch.map(|patch| (key.as_str(), patch)));
                    }
                }
                Ok((!settled.is_empty()).then_some(Patch::Map(settled)))
            }
        }
    }
}

/// A condition on a scalar compares text, so that `3` and `"3"`, or `true` and `"true"`, are alike.
fn as_text(value: &Value) -> Cow<'_, Value> {
    match value {
        Value::Null => Cow::Owned("null".into()),
        Value::Bool(_) | Value::Number(_) => Cow::Owned(scalar_text(value).into()),
        value => Cow::Borrowed(value),
    }
}

impl Condition {
    fn check(&self, place: Place<'_>) -> Result<(), Miss> {
        let found = place.value.and_then(|map| map.get(&self.key));
        let holds = match (found, &self.pattern) {
            (Some(value), Some(pattern)) => {
                pattern.outcome(&as_text(value), place.budget, None)? == Outcome::Pass
            }
            (value, _) => value.is_some(),
        };
        if let Some(notes) = place.notes.filter(|_| !holds) {
            notes.miss(Pattern::mismatch(&self.key, self.pattern.as_ref(), found));
        }
        match (holds, self.is_global) {
            (true, _) => Ok(()),
            (false, true) => Err(Miss::Global),
            (false, false) => Err(Miss::Local),
        }
    }
}

impl Entry {
    fn new(value: &Value) -> Self {
        let mut overlay = Overlay::new(value);
        let role = match (value.get(NAME), &mut overlay) {
            _ if Anchor::occurs_in(value, |anchor| anchor == Anchor::Global) => Role::Requirement,
            _ if !Anchor::occurs_in(value, |anchor| matches!(anchor, Anchor::If | Anchor::Default)) => {
                Role::Item
            }
            // No item can have such a name, so it is a condition whose brackets were left out.
            (Some(name), Overlay::Map { conditions, members }) if name.as_str().is_some_and(has_wildcard) => {
                members.retain(|member| member.key != NAME);
                let pattern = Some(Pattern::new(name));
                conditions.push(Condition { key: NAME.to_owned(), is_global: false, pattern });
                Role::EachMatch(None)
            }
            (name, _) => Role::EachMatch(name.cloned()),
        };
        Self { role, overlay }
    }
}

fn settle_list<'o>(entries: &'o [Entry], place: Place<'_>) -> Result<Option<Patch<'o>>, Miss> {
    let items = place.value.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let (mut given, mut matched) = (Vec::new(), Vec::new());
    for Entry { role, overlay } in entries {
        let name = match role {
            Role::Requirement => {
                require(overlay, items, place)?;
                continue;
            }
            Role::EachMatch(name) => name.as_ref(),
            Role::Item => {
                given.extend(
                    overlay
                        .settle(Place { value: None, shape: place.shape.items(), ..place })?
                        .map(Item::Keyed),
                );
                continue;
            }
        };
        place.budget.steps(items.len() / 4)?;
        let mut patches = Vec::new();
        for (position, item) in
            items.iter().enumerate().filter(|(_, item)| name.is_none() || item.get(NAME) == name)
        {
            match for_item(overlay, position, item, place) {
                Ok(patch) => patches.push((item, patch)),
                Err(Miss::Local) => {}
                Err(miss) => return Err(miss),
            }
        }
        // Those that need no change move along with the others, so that all keep their order.
        let are_moving = place.shape.merge_keys() == Some(&[NAME])
            && patches.iter().any(|(_, patch)| matches!(patch, Some(Item::Keyed(_))));
        let unchanged = |item: &Value| {
            let name = item.get(NAME).filter(|_| are_moving)?;
            Some(Item::Keyed(Patch::Map(vec![(NAME, Patch::Scalar(Cow::Owned(name.clone())))])))
        };
        matched.extend(patches.into_iter().filter_map(|(item, patch)| patch.or_else(|| unchanged(item))));
    }
    given.append(&mut matched);
    Ok((entries.is_empty() || !given.is_empty()).then_some(Patch::List(given)))
}

/// The patch finds its item by name where it can, as one that the author had written out would.
fn for_item<'o>(
    overlay: &'o Overlay,
    position: usize,
    item: &Value,
    list: Place<'_>,
) -> Result<Option<Item<'o>>, Miss> {
    let name = item.get(NAME).filter(|name| !name.is_null() && !list.is_in_place);
    let patch = overlay.settle(Place {
        value: Some(item),
        shape: list.shape.items(),
        is_in_place: name.is_none(),
        ..list
    })?;
    let merge_key = list.shape.merge_keys().and_then(|keys| keys.first());
    Ok(patch.map(|patch| match (patch, name) {
        (Patch::Map(mut members), Some(name))
            if merge_key.is_none_or(|key| *key == NAME || members.iter().any(|(own, _)| own == key)) =>
        {
            members.retain(|(key, _)| *key != NAME);
            members.insert(0, (NAME, Patch::Scalar(Cow::Owned(name.clone()))));
            Item::Keyed(Patch::Map(members))
        }
        (patch, _) => Item::At(position, patch),
    }))
}

/// An empty list fails no requirement, but an absent one does.
fn require(overlay: &Overlay, items: &[Value], list: Place<'_>) -> Result<(), Miss> {
    let mut result = Ok(());
    for value in items.iter().map(Some).chain(list.value.is_none().then_some(None)) {
        match overlay.settle(Place { value, shape: list.shape.items(), ..list }) {
            Ok(_) => return Ok(()),
            Err(Miss::Local) => {}
            Err(Miss::Global) => result = Err(Miss::Global),
            Err(limit) => return Err(limit),
        }
    }
    result
}
