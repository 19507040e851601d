//! Tells the changes between two states of an object apart, so that some can be kept and the rest taken back.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;

use super::places::{Hash, Place, digest, hash, identity, is_named, items_at};
use crate::model::{items, member};
use crate::object::guards::keys;

pub(super) struct Change<'v> {
    pub(super) kind: Kind<'v>,
    pub(super) place: Place<'v>,
    /// What was there before. This and `value` are null for nothing.
    pub(super) old: &'v Value,
    pub(super) value: &'v Value,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'v> {
    Set,
    Insert { list: Place<'v>, among: &'v [Value] },
    Remove { list: Place<'v> },
}

impl Change<'_> {
    /// A hash that is the same for changes that do the same thing in two runs of a rule.
    pub(super) fn key(&self) -> Hash {
        match self.kind {
            Kind::Insert { list, .. } => hash((list.hash, identity(self.value, list.schema))),
            Kind::Set | Kind::Remove { .. } => self.place.hash,
        }
    }
}

type Keep<'k> = &'k mut dyn FnMut(Change<'_>) -> bool;

/// `old` with those of the changes towards `made` that `keep` picks. In a list, it is asked about removals last.
pub(super) fn sift(old: &Value, made: &Value, place: Place<'_>, keep: Keep<'_>) -> Value {
    let has_members = |value: &Value| value.as_object().is_some_and(|members| !members.is_empty());
    let is_filled = |value: &Value| has_members(value) || !items(value).is_empty();
    let is_whole = !is_filled(old) && !is_filled(made);
    let sifted = match (old, made) {
        _ if old == made => return old.clone(),
        (Value::Object(_) | Value::Null, Value::Object(_) | Value::Null) if !is_whole => {
            sift_members(old, made, place, keep)
        }
        (Value::Array(_) | Value::Null, Value::Array(_) | Value::Null) if !is_whole => {
            sift_items(items(old), items(made), place, keep).into()
        }
        _ if keep(Change { kind: Kind::Set, place, old, value: made }) => return made.clone(),
        _ => return old.clone(),
    };
    if !is_filled(&sifted) && (old.is_null() || made.is_null()) { Value::Null } else { sifted }
}

fn sift_members(old: &Value, made: &Value, place: Place<'_>, keep: Keep<'_>) -> Value {
    let members = keys(old, made).filter_map(|key| {
        let sifted = sift(member(old, key), member(made, key), place.member(key), keep);
        (!sifted.is_null() || old.get(key) == Some(&Value::Null)).then(|| (key.clone(), sifted))
    });
    Value::Object(members.collect())
}

/// The old items stay in their order.
fn sift_items(old: &[Value], made: &[Value], list: Place<'_>, keep: Keep<'_>) -> Vec<Value> {
    let origins = origins(old, made, list);
    let last_old = origins.iter().rposition(Option::is_some);
    let mut twins = HashMap::<Hash, usize>::new();
    for item in old {
        *twins.entry(identity(item, list.schema)).or_default() += 1;
    }

    // What each old item has become, and what is inserted before the old item at each position.
    let (mut successors, mut inserted, mut next) = (HashMap::new(), HashMap::<usize, Vec<Value>>::new(), 0);
    for (position, (value, origin)) in made.iter().zip(origins).enumerate() {
        if let Some(origin) = origin {
            successors.insert(origin, value);
            next = origin + 1;
            continue;
        }
        let identity = identity(value, list.schema);
        let twins = twins.entry(identity).or_default();
        let place = list.item(identity, *twins);
        *twins += 1;
        if keep(Change { kind: Kind::Insert { list, among: old }, place, old: &Value::Null, value }) {
            let gap = if old.len() == made.len() {
                position
            } else if last_old.is_none_or(|last| last < position) {
                old.len()
            } else {
                next
            };
            inserted.entry(gap).or_default().push(value.clone());
        }
    }

    let mut sifted = Vec::new();
    for (position, (item, place)) in old.iter().zip(items_at(old, list)).enumerate() {
        sifted.extend(inserted.remove(&position).unwrap_or_default());
        match successors.get(&position) {
            Some(successor) => sifted.push(sift(item, successor, place, keep)),
            None if keep(Change { kind: Kind::Remove { list }, place, old: item, value: &Value::Null }) => {}
            None => sifted.push(item.clone()),
        }
    }
    sifted.extend(inserted.remove(&old.len()).unwrap_or_default());
    sifted
}

/// For each item of `made`, the position of the old one that it comes from.
fn origins(old: &[Value], made: &[Value], list: Place<'_>) -> Vec<Option<usize>> {
    let (mut origins, mut is_taken) = (vec![None; made.len()], vec![false; old.len()]);
    let mut pair_by = |key: &dyn Fn(usize, &Value) -> Option<Hash>| {
        let mut free = HashMap::<Hash, VecDeque<_>>::new();
        for (position, (item, is_taken)) in old.iter().zip(&mut is_taken).enumerate() {
            if let Some(key) = key(position, item).filter(|_| !*is_taken) {
                free.entry(key).or_default().push_back((position, is_taken));
            }
        }
        for (position, (item, origin)) in made.iter().zip(&mut origins).enumerate() {
            let key = key(position, item).filter(|_| origin.is_none());
            if let Some((position, is_taken)) = key.and_then(|key| free.get_mut(&key)?.pop_front()) {
                (*origin, *is_taken) = (Some(position), true);
            }
        }
    };
    // An item that is as it was goes first, or a twin that was inserted above it would pass for it.
    pair_by(&|_, item| Some(digest(item, list.schema.items())));
    pair_by(&|position, item| {
        if is_named(item, list.schema) {
            Some(identity(item, list.schema))
        } else {
            (item.is_object() && old.len() == made.len()).then(|| hash(position))
        }
    });
    origins
}
