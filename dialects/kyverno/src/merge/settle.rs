//! The first half of a strategic merge: settles the anchors against the object, which leaves a plain patch.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_engine::step::{Notes, Stop};
use stile_lang::{Budget, LimitError};

use super::anchored_patch::{ConditionalAnchor, Entry, EntryRole, Member, as_text};
use super::identity::{Identity, Keys, NAME};
use super::list::{Item, List};
use super::plain_patch::PlainPatch;
use super::{AnchoredPatch, DIRECTIVE, Shape};
use crate::pattern::{Match, Pattern};
use crate::variables::Fill;

/// The fields that the API server sends as `{}` when their author left them out.
const SENT_EMPTY: [&str; 2] = ["resources", "securityContext"];

/// The fields that tell items apart in a list with no merge key, since nobody means to give every item the same one.
const TELLING_FIELDS: [Keys; 3] = [&["key"], &["host"], &["port"]];

/// Why a part of an anchored patch does not apply.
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

/// The part of the object that a part of a merge is for, and what it is settled with.
#[derive(Clone, Copy)]
pub(super) struct Target<'p> {
    pub(super) value: Option<&'p Value>,
    pub(super) shape: Shape,
    pub(super) fill: Fill<'p>,
    pub(super) budget: &'p Budget,
    pub(super) notes: Option<&'p Notes>,
}

impl<'p> Target<'p> {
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

impl AnchoredPatch {
    /// Settles the anchors against the object. None if they leave nothing to write.
    pub(super) fn settle(&self, target: Target<'_>) -> Result<Option<PlainPatch<'_>>, Miss> {
        target.budget.steps(2)?;
        let _depth = target.budget.descend()?;
        match self {
            Self::Scalar(value) => Ok(Some(PlainPatch::Scalar(Cow::Borrowed(value)))),
            Self::Deferred(deferred) => {
                let filled = Self::new(&(target.fill)(*deferred, target.value)?);
                Ok(filled.settle(target)?.map(PlainPatch::into_owned))
            }
            Self::List(entries) => settle_list(entries, target),
            Self::Map { conditions, members } => {
                conditions.iter().try_for_each(|condition| condition.check(target))?;
                let mut settled = Vec::new();
                for Member { key, is_default, anchored } in members {
                    let target = target.member(key);
                    if !(*is_default && is_set(key, target.value)) {
                        settled.extend(anchored.settle(target)?.map(|patch| (key.into(), patch)));
                    }
                }
                let is_written_empty = conditions.is_empty() && members.is_empty();
                Ok((is_written_empty || !settled.is_empty()).then_some(PlainPatch::Map(settled)))
            }
        }
    }
}

fn is_set(key: &str, value: Option<&Value>) -> bool {
    let is_empty = |value: &Value| value.is_null() || value.as_object().is_some_and(Map::is_empty);
    value.is_some_and(|value| !(SENT_EMPTY.contains(&key) && is_empty(value)))
}

impl ConditionalAnchor {
    fn check(&self, target: Target<'_>) -> Result<(), Miss> {
        let found = target.value.and_then(|map| map.get(&self.key));
        let holds = match (found, &self.pattern) {
            (Some(value), Some(pattern)) => {
                pattern.outcome(&as_text(value), target.fill, target.budget, None)? == Match::Pass
            }
            (value, _) => value.is_some(),
        };
        if let Some(notes) = target.notes.filter(|_| !holds) {
            notes.miss(Pattern::mismatch(&self.key, self.pattern.as_ref(), found));
        }
        match (holds, self.is_global) {
            (true, _) => Ok(()),
            (false, true) => Err(Miss::Global),
            (false, false) => Err(Miss::Local),
        }
    }
}

fn settle_list<'o>(entries: &'o [Entry], list: Target<'_>) -> Result<Option<PlainPatch<'o>>, Miss> {
    let mut items = Vec::new();
    for (position, Entry { role, anchored }) in entries.iter().enumerate() {
        match role {
            EntryRole::Requirement => require(anchored, list)?,
            EntryRole::Item => items.extend(anchored.settle(list.item(None))?.map(Item::Keyed)),
            EntryRole::ReadingItem => settle_reading_item(anchored, position, list, &mut items)?,
            EntryRole::EachMatch => settle_each_match(anchored, list, &mut items)?,
        }
    }
    let writes = entries.is_empty() || items.iter().any(|item| !matches!(item, Item::At(_, None)));
    let is_anchored = entries.iter().any(|entry| entry.role == EntryRole::EachMatch);
    Ok(writes.then(|| PlainPatch::List(List { items, keys: list.merge_keys(), is_anchored })))
}

/// Settles an entry that reads `{{ @ }}`. It reads the item that has its key or its name or, if it gives neither, the
/// one at its own position.
fn settle_reading_item<'o>(
    anchored: &'o AnchoredPatch,
    position: usize,
    list: Target<'_>,
    items: &mut Vec<Item<'o>>,
) -> Result<(), Miss> {
    let identity = Identity::of_map(list.merge_keys().unwrap_or(&[NAME]), |key| anchored.scalar(key));
    let found: Vec<_> = match identity {
        Some(identity) => {
            list.budget.steps(list.items().len() / 4)?;
            list.items().iter().enumerate().filter(|(_, item)| identity.is_of(item)).collect()
        }
        None => list.items().get(position).map(|item| (position, item)).into_iter().collect(),
    };
    if found.len() > 1 && list.merge_keys().is_some() {
        for (position, item) in found {
            items.push(Item::At(position, anchored.settle(list.item(Some(item)))?));
        }
    } else {
        items.extend(anchored.settle(list.item(found.first().map(|(_, item)| *item)))?.map(Item::Keyed));
    }
    Ok(())
}

fn settle_each_match<'o>(
    anchored: &'o AnchoredPatch,
    list: Target<'_>,
    items: &mut Vec<Item<'o>>,
) -> Result<(), Miss> {
    let identity = confinement(anchored, list);
    list.budget.steps(list.items().len() / 4)?;
    for (position, item) in list.items().iter().enumerate() {
        if identity.as_ref().is_some_and(|identity| !identity.is_of(item)) {
            continue;
        }
        match anchored.settle(list.item(Some(item))) {
            Ok(patch) => items.push(Item::At(position, patch.map(|patch| keep_keys(patch, item, list)))),
            Err(Miss::Local) => {}
            Err(miss) => return Err(miss),
        }
    }
    Ok(())
}

/// Which items an anchored entry is confined to: those of its merge key, or else of its name. Another merge key than
/// `name` is written instead, if a condition on some other field picks the items.
fn confinement<'o>(anchored: &'o AnchoredPatch, list: Target<'_>) -> Option<Identity<'o>> {
    let AnchoredPatch::Map { conditions, .. } = anchored else { return None };
    let is_further_key = |keys: Keys, key: &str| keys.iter().skip(1).any(|own| *own == key);
    let tests = |keys: Keys| conditions.iter().filter(move |condition| is_further_key(keys, &condition.key));
    let keys = list.merge_keys().filter(|keys| tests(keys).count() == conditions.len());
    // A condition on a further key, such as `(protocol)`, takes the place of that key's default.
    let keys = keys.and_then(|keys| if conditions.is_empty() { Some(keys) } else { keys.get(..1) });
    let telling = TELLING_FIELDS.into_iter().filter(|_| conditions.is_empty() && list.merge_keys().is_none());
    let mut candidates = keys.into_iter().chain([&[NAME][..]]).chain(telling);
    candidates.find_map(|keys| Identity::of_map(keys, |key| anchored.scalar(key)))
}

/// Adds an item's merge keys to a patch that replaces it, so that it stays the same item.
fn keep_keys<'o>(mut patch: PlainPatch<'o>, item: &Value, list: Target<'_>) -> PlainPatch<'o> {
    let is_replaced = patch.member(DIRECTIVE).is_some_and(|word| word == "replace");
    if let (PlainPatch::Map(members), true) = (&mut patch, is_replaced) {
        for key in list.merge_keys().unwrap_or(&[NAME]).iter().rev() {
            if let Some(value) = item.get(key).filter(|_| members.iter().all(|(own, _)| own != key)) {
                members.insert(0, (Cow::Borrowed(*key), PlainPatch::Scalar(Cow::Owned(value.clone()))));
            }
        }
    }
    patch
}

/// Checks that some item meets an entry's global anchors. An empty list fails no requirement, but an absent one does.
fn require(anchored: &AnchoredPatch, list: Target<'_>) -> Result<(), Miss> {
    let mut result = Ok(());
    for value in list.items().iter().map(Some).chain(list.value.is_none().then_some(None)) {
        match anchored.settle(list.item(value)) {
            Ok(_) => return Ok(()),
            Err(Miss::Local) => {}
            Err(Miss::Global) => result = Err(Miss::Global),
            Err(stop) => return Err(stop),
        }
    }
    result
}
