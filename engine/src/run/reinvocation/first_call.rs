//! The note that the first call for a write leaves for the second, and what the second call does with it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::Value;
use stile_api::schema::Schema;
use stile_lang::Budget;

use super::can_carry_a_note;
use super::changes::{Change, Kind, sift};
use super::places::{Hash, Place, digest, hash, is_named, items_at};
use crate::model::{PolicyId, Request, member, metadata_mut, metadata_text};
use crate::object::AdmittedObject;
use crate::object::guards::{Extras, is_stored_as};
use crate::policy::CompiledRule;

const PREFIX: &str = "stile-";
/// The most rules, items and values that a note has, of each.
const MAX_ENTRIES: usize = 1024;
/// Where the ServiceAccount plugin mounts its token in a container that a rule has added.
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// What a second call must know of the first. It is all hashes, of what the same reply shows anyway.
#[derive(Clone, Debug, Default)]
pub(crate) struct FirstCall {
    /// The rules that must not simply run again. If they are too many, that goes for all.
    rules: BTreeSet<Hash>,
    /// The places of the list items that the first call left, and the lengths of lists whose items have no names.
    items: BTreeSet<Hash>,
    /// How many lists deep the items are unknown, because they are too many. Zero if all are known.
    unknown_depth: u32,
    /// What the first call left at each place that it wrote.
    values: BTreeMap<Hash, Written>,
}

#[derive(Clone, Copy, Debug)]
struct Written {
    digest: Hash,
    /// The length of a text, or zero for any other value.
    length: u32,
}

impl FirstCall {
    /// Takes the note of an earlier call out of the object, so that no rule sees it. It is empty if there was no such
    /// call.
    pub(crate) fn take_from(admitted: &mut AdmittedObject<'_>, request: &Request<'_>) -> Self {
        let text = metadata_text(admitted.root(), &["uid"]).and_then(|uid| uid.strip_prefix(PREFIX));
        let Some(note) = text.filter(|_| can_carry_a_note(request)).and_then(Self::read) else {
            return Self::default();
        };
        if let Some(metadata) = metadata_mut(admitted.document.unrecorded()) {
            metadata.shift_remove("uid");
        }
        note
    }

    fn read(text: &str) -> Option<Self> {
        let bytes = STANDARD_NO_PAD.decode(text).ok()?;
        let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (&[unknown_depth, rules, items], rest) = words.split_first_chunk()?;
        let (rules, rest) = rest.split_at_checked(rules as usize)?;
        let (items, values) = rest.split_at_checked(items as usize)?;
        let value = |&[place, digest, length]: &[u32; 3]| (place, Written { digest, length });
        Some(Self {
            rules: rules.iter().copied().collect(),
            items: items.iter().copied().collect(),
            unknown_depth,
            values: values.as_chunks().0.iter().map(value).collect(),
        })
    }

    pub(super) fn text(&self) -> String {
        let head = [self.unknown_depth, self.rules.len() as u32, self.items.len() as u32];
        let values = self.values.iter().flat_map(|(place, it)| [*place, it.digest, it.length]);
        let words = head.into_iter().chain(self.rules.iter().chain(&self.items).copied()).chain(values);
        let bytes: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
        format!("{PREFIX}{}", STANDARD_NO_PAD.encode(bytes))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    pub(crate) fn add(&mut self, policy: &PolicyId, rule: &CompiledRule) {
        if self.rules.len() < MAX_ENTRIES {
            self.rules.insert(key(policy, rule));
        }
    }

    pub(crate) fn has(&self, policy: &PolicyId, rule: &CompiledRule) -> bool {
        !self.is_empty() && (self.rules.len() >= MAX_ENTRIES || self.rules.contains(&key(policy, rule)))
    }

    /// Notes what the rules have made of the object.
    pub(crate) fn describe(&mut self, arrived: &Value, made: &Value, schema: &Schema) {
        self.add_values(arrived, made, Place::root(schema));
        let mut level = vec![(Place::root(schema), made)];
        for depth in 1.. {
            let (mut found, mut next) = (Vec::new(), Vec::new());
            for (place, value) in level {
                find_items(value, place, &mut found, &mut next);
            }
            if self.items.len() + found.len() > MAX_ENTRIES {
                self.unknown_depth = depth;
                return;
            }
            self.items.extend(found);
            if next.is_empty() {
                return;
            }
            level = next;
        }
    }

    fn add_values(&mut self, before: &Value, made: &Value, place: Place<'_>) {
        sift(before, made, place, &mut |change| {
            match change.kind {
                Kind::Set if self.values.len() < MAX_ENTRIES => {
                    let length = change.value.as_str().map_or(0, str::len) as u32;
                    let digest = digest(change.value, change.place.schema);
                    self.values.insert(change.place.hash, Written { digest, length });
                }
                Kind::Insert { .. } if change.value.is_object() => {
                    self.add_values(&Value::Null, change.value, change.place);
                }
                _ => {}
            }
            false
        });
    }

    /// The object without the list items that have come since the first call, if there are any.
    pub(crate) fn without_new_items(&self, object: &Value, schema: &Schema) -> Option<Value> {
        let mut rest = object.clone();
        self.drop_new_items(&mut rest, Place::root(schema), 1);
        (rest != *object).then_some(rest)
    }

    fn drop_new_items(&self, value: &mut Value, place: Place<'_>, depth: u32) {
        match value {
            Value::Object(members) => {
                for (key, it) in members {
                    self.drop_new_items(it, place.member(key), depth);
                }
            }
            Value::Array(items) if depth != self.unknown_depth => {
                // With no name to go by, an item that has got the defaults of a CRD looks like another.
                let has_same_length = self.items.contains(&place.with_length(items.len()));
                let mut places = items_at(items, place).into_iter();
                items.retain_mut(|item| match places.next() {
                    Some(own) if self.items.contains(&own.hash) => {
                        self.drop_new_items(item, own, depth + 1);
                        true
                    }
                    _ if member(item, "mountPath") == TOKEN_PATH => true,
                    _ => has_same_length && item.is_object() && !is_named(item, place.schema),
                });
            }
            _ => {}
        }
    }

    /// What is to stand of a noted rule's second run: what it does again because somebody has undone it, and what it
    /// does for the sake of new items. That is whatever it does not also do in `control`, a run without those.
    pub(crate) fn sift(&self, run: Trial<'_>, control: Option<Trial<'_>>, schema: &Schema) -> Value {
        let root = Place::root(schema);
        let mut repeated = HashMap::<Hash, usize>::new();
        if let Some(Trial { before, made }) = control {
            sift(before, made, root, &mut |change| {
                *repeated.entry(change.key()).or_default() += 1;
                false
            });
        }
        let mut restored_lists = BTreeSet::new();
        sift(run.before, run.made, root, &mut |change| {
            let is_repeated =
                repeated.get_mut(&change.key()).filter(|left| **left > 0).map(|left| *left -= 1);
            let is_restored = match change.kind {
                Kind::Set => self.is_overwritten(&change),
                Kind::Insert { list, among } => {
                    let is_gone = self.is_gone(&change, list, among);
                    restored_lists.extend(is_gone.then_some(list.hash));
                    is_gone
                }
                // A rule that sets a whole list again also drops what was put there instead.
                Kind::Remove { list } => {
                    restored_lists.contains(&list.hash) && !self.items.contains(&change.place.hash)
                }
            };
            is_restored || control.is_some() && is_repeated.is_none()
        })
    }

    fn is_overwritten(&self, change: &Change<'_>) -> bool {
        let Some(written) = self.values.get(&change.place.hash) else { return false };
        let is_written = |value: &Value| digest(value, change.place.schema) == written.digest;
        // An image that was pinned to a digest since still has its prefix.
        let is_extended = change.old.as_str().filter(|_| written.length > 0).is_some_and(|text| {
            let length = written.length as usize;
            let ends = [text.get(..length), text.get(text.len().saturating_sub(length)..)];
            ends.into_iter().flatten().any(|end| is_written(&end.into()))
        });
        is_written(change.value) || !is_written(change.old) && !is_extended
    }

    /// Whether the first call left an item that the list no longer has.
    fn is_gone(&self, change: &Change<'_>, list: Place<'_>, among: &[Value]) -> bool {
        let (extras, budget) = (Extras::in_items_of(list.schema), Budget::default());
        let is_there =
            |it| is_stored_as(change.value, it, change.place.schema, extras, &budget).unwrap_or(true);
        self.items.contains(&change.place.hash) && !among.iter().any(is_there)
    }
}

/// An object before and after a rule.
#[derive(Clone, Copy)]
pub(crate) struct Trial<'v> {
    pub(crate) before: &'v Value,
    pub(crate) made: &'v Value,
}

/// Finds the items of the outermost lists in a value.
fn find_items<'v>(
    value: &'v Value,
    place: Place<'v>,
    found: &mut Vec<Hash>,
    next: &mut Vec<(Place<'v>, &'v Value)>,
) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                find_items(member, place.member(key), found, next);
            }
        }
        Value::Array(items) => {
            let places = items_at(items, place);
            found.extend(places.iter().map(|own| own.hash));
            if items.iter().any(|item| item.is_object() && !is_named(item, place.schema)) {
                found.push(place.with_length(items.len()));
            }
            next.extend(places.into_iter().zip(items));
        }
        _ => {}
    }
}

fn key(policy: &PolicyId, rule: &CompiledRule) -> Hash {
    hash((policy, &rule.field, rule.given_name()))
}
