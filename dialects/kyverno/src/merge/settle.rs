//! The first half of a strategic merge: settles the anchors against the object, which leaves a plain patch.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_engine::step::{Notes, Stop};
use stile_lang::{Budget, LimitError};

use super::anchored_patch::{Condition, Entry, Member, Role, as_text};
use super::identity::{Identity, Keys, NAME};
use super::list::{Item, List};
use super::plain_patch::Patch;
use super::{DIRECTIVE, Overlay, Shape};
use crate::pattern::{Match, Pattern};
use crate::variables::Fill;

/// The fields that the API server sends as `{}` when their author left them out.
const SENT_EMPTY: [&str; 2] = ["resources", "securityContext"];

/// The fields that tell items apart in a list with no merge key, since nobody means to give every item the same one.
const TELLING_FIELDS: [Keys; 3] = [&["key"], &["host"], &["port"]];

/// Why a part of an overlay does not apply.
pub(super) enum Miss {
    /// A conditional anchor did not hold. In a list, this passes over one item.
    Local,
    Global,
    Stop(Stop),
}

impl From<Stop> for Miss {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

impl From<LimitError> for Miss {
    fn from(limit: LimitError) -> Self {
        Self::Stop(limit.into())
    }
}

/// Where in the object an overlay has come to.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    pub(super) value: Option<&'p Value>,
    pub(super) shape: Shape,
    pub(super) fill: Fill<'p>,
    pub(super) budget: &'p Budget,
    pub(super) notes: Option<&'p Notes>,
}

impl<'p> Place<'p> {
    fn member(self, key: &str) -> Self {
        let value = self.value.and_then(|map| map.get(key));
        Self { value, shape: self.shape.child(key, value), ..self }
    }

    fn item(self, value: Option<&'p Value>) -> Self {
        Self { value, shape: self.shape.item(value), ..self }
    }

    fn items(self) -> &'p [Value] {
        self.value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    fn merge_keys(self) -> Option<Keys> {
        self.shape.schema().merge_keys()
    }
}

impl Overlay {
    /// Settles the anchors against the object. None if they leave nothing to write.
    pub(super) fn settle(&self, place: Place<'_>) -> Result<Option<Patch<'_>>, Miss> {
        place.budget.steps(2)?;
        let _depth = place.budget.descend()?;
        match self {
            Self::Scalar(value) => Ok(Some(Patch::Scalar(Cow::Borrowed(value)))),
            Self::Deferred(deferred) => {
                let filled = Self::new(&(place.fill)(*deferred, place.value)?);
                Ok(filled.settle(place)?.map(Patch::into_owned))
            }
            Self::List(entries) => settle_list(entries, place),
            Self::Map { conditions, members } => {
                conditions.iter().try_for_each(|condition| condition.check(place))?;
                let mut settled = Vec::new();
                for Member { key, is_default, overlay } in members {
                    let place = place.member(key);
                    if !(*is_default && is_set(key, place.value)) {
                        settled.extend(overlay.settle(place)?.map(|patch| (key.into(), patch)));
                    }
                }
                let is_written_empty = conditions.is_empty() && members.is_empty();
                Ok((is_written_empty || !settled.is_empty()).then_some(Patch::Map(settled)))
            }
        }
    }
}

fn is_set(key: &str, value: Option<&Value>) -> bool {
    let is_empty = |value: &Value| value.is_null() || value.as_object().is_some_and(Map::is_empty);
    value.is_some_and(|value| !(SENT_EMPTY.contains(&key) && is_empty(value)))
}

impl Condition {
    fn check(&self, place: Place<'_>) -> Result<(), Miss> {
        let found = place.value.and_then(|map| map.get(&self.key));
        let holds = match (found, &self.pattern) {
            (Some(value), Some(pattern)) => {
                pattern.outcome(&as_text(value), place.fill, place.budget, None)? == Match::Pass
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

fn settle_list<'o>(entries: &'o [Entry], list: Place<'_>) -> Result<Option<Patch<'o>>, Miss> {
    let mut items = Vec::new();
    for (position, Entry { role, overlay }) in entries.iter().enumerate() {
        match role {
            Role::Requirement => require(overlay, list)?,
            Role::Item => items.extend(overlay.settle(list.item(None))?.map(Item::Keyed)),
            Role::ReadingItem => settle_reading_item(overlay, position, list, &mut items)?,
            Role::EachMatch => settle_each_match(overlay, list, &mut items)?,
        }
    }
    let writes = entries.is_empty() || items.iter().any(|item| !matches!(item, Item::At(_, None)));
    let is_anchored = entries.iter().any(|entry| entry.role == Role::EachMatch);
    Ok(writes.then(|| Patch::List(List { items, keys: list.merge_keys(), is_anchored })))
}

/// Settles an entry that reads `{{ @ }}`. It reads the item that has its key or its name or, if it gives neither, the
/// one at its own position.
fn settle_reading_item<'o>(
    overlay: &'o Overlay,
    position: usize,
    list: Place<'_>,
    items: &mut Vec<Item<'o>>,
) -> Result<(), Miss> {
    let identity = Identity::of_map(list.merge_keys().unwrap_or(&[NAME]), |key| overlay.scalar(key));
    let found: Vec<_> = match identity {
        Some(identity) => {
            list.budget.steps(list.items().len() / 4)?;
            list.items().iter().enumerate().filter(|(_, item)| identity.is_of(item)).collect()
        }
        None => list.items().get(position).map(|item| (position, item)).into_iter().collect(),
    };
    if found.len() > 1 && list.merge_keys().is_some() {
        for (position, item) in found {
            items.push(Item::At(position, overlay.settle(list.item(Some(item)))?));
        }
    } else {
        items.extend(overlay.settle(list.item(found.first().map(|(_, item)| *item)))?.map(Item::Keyed));
    }
    Ok(())
}

fn settle_each_match<'o>(
    overlay: &'o Overlay,
    list: Place<'_>,
    items: &mut Vec<Item<'o>>,
) -> Result<(), Miss> {
    let identity = confinement(overlay, list);
    list.budget.steps(list.items().len() / 4)?;
    for (position, item) in list.items().iter().enumerate() {
        if identity.as_ref().is_some_and(|identity| !identity.is_of(item)) {
            continue;
        }
        match overlay.settle(list.item(Some(item))) {
            Ok(patch) => items.push(Item::At(position, patch.map(|patch| keep_keys(patch, item, list)))),
            Err(Miss::Local) => {}
            Err(miss) => return Err(miss),
        }
    }
    Ok(())
}

/// Which items an anchored entry is confined to: those of its merge key, or else of its name. Another merge key than
/// `name` is written instead, if a condition on some other field picks the items.
fn confinement<'o>(overlay: &'o Overlay, list: Place<'_>) -> Option<Identity<'o>> {
    let Overlay::Map { conditions, .. } = overlay else { return None };
    let is_further_key = |keys: Keys, key: &str| keys.iter().skip(1).any(|own| *own == key);
    let tests = |keys: Keys| conditions.iter().filter(move |condition| is_further_key(keys, &condition.key));
    let keys = list.merge_keys().filter(|keys| tests(keys).count() == conditions.len());
    // A condition on a further key, such as `(protocol)`, takes the place of that key's default.
    let keys = keys.and_then(|keys| if conditions.is_empty() { Some(keys) } else { keys.get(..1) });
    let telling = TELLING_FIELDS.into_iter().filter(|_| conditions.is_empty() && list.merge_keys().is_none());
    let mut candidates = keys.into_iter().chain([&[NAME][..]]).chain(telling);
    candidates.find_map(|keys| Identity::of_map(keys, |key| overlay.scalar(key)))
}

/// Adds an item's merge keys to a patch that replaces it, so that it stays the same item.
fn keep_keys<'o>(mut patch: Patch<'o>, item: &Value, list: Place<'_>) -> Patch<'o> {
    let is_replaced = patch.member(DIRECTIVE).is_some_and(|word| word == "replace");
    if let (Patch::Map(members), true) = (&mut patch, is_replaced) {
        for key in list.merge_keys().unwrap_or(&[NAME]).iter().rev() {
            if let Some(value) = item.get(key).filter(|_| members.iter().all(|(own, _)| own != key)) {
                members.insert(0, (Cow::Borrowed(*key), Patch::Scalar(Cow::Owned(value.clone()))));
            }
        }
    }
    patch
}

/// Checks that some item meets an entry's global anchors. An empty list fails no requirement, but an absent one does.
fn require(overlay: &Overlay, list: Place<'_>) -> Result<(), Miss> {
    let mut result = Ok(());
    for value in list.items().iter().map(Some).chain(list.value.is_none().then_some(None)) {
        match overlay.settle(list.item(value)) {
            Ok(_) => return Ok(()),
            Err(Miss::Local) => {}
            Err(Miss::Global) => result = Err(Miss::Global),
            Err(stop) => return Err(stop),
        }
    }
    result
}
