//! A rule meets its own result on every UPDATE. If the items that it inserts into a list are all there already, the
//! insertions are taken back.

use std::collections::{BTreeMap, BTreeSet};

use json_patch::PatchOperation;
use json_patch::jsonptr::{Pointer, PointerBuf};
use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_lang::{Budget, LimitError, charge_json};

use super::alike::{Extras, has_same_keys, is_stored_as, list_keys};
use super::is_within;
use crate::model::items;
use crate::object::patch::{Document, EditError, Mark};

/// The API server refuses a list in which two of these have the same keys.
const UNIQUE_ITEMS: [&str; 4] =
    ["core.v1.Container", "core.v1.ServicePort", "core.v1.Volume", "core.v1.VolumeMount"];

/// Which items of a document may be a rule's earlier work.
#[derive(Clone, Copy)]
pub(crate) enum Earlier<'v> {
    /// Only the items that this old object has.
    Stored(&'v Value),
    Anything,
}

/// The lists that would hold repeated items, each with what it is to be instead.
#[derive(Default)]
pub(crate) struct Repeats {
    lists: Vec<(PointerBuf, Value)>,
    /// The lists that were spared an item because a stored one has its name, though the two differ.
    pub(crate) clashes: BTreeSet<String>,
}

/// Whether the changes since `mark` may have inserted into a list.
pub(crate) fn has_insertions(document: &Document, mark: Mark) -> bool {
    document.changes_since(mark).any(is_insertion)
}

fn is_insertion(change: &PatchOperation) -> bool {
    matches!(change, PatchOperation::Add(_))
        && change.path().last().is_some_and(|last| last.to_index().is_ok())
}

impl Repeats {
    /// Finds the repeated items among the changes since `mark`.
    pub(crate) fn find(
        document: &Document,
        mark: Mark,
        schema: &Schema,
        earlier: Earlier<'_>,
        budget: &Budget,
    ) -> Result<Self, LimitError> {
        let insertions = document.changes_since(mark).filter(|change| is_insertion(change));
        let lists: BTreeSet<_> =
            insertions.filter_map(|it| outermost_list(document.root(), it.path())).collect();
        let mut search = Search { earlier, budget, clashes: BTreeSet::new() };
        let mut found = Vec::new();
        for list in lists {
            budget.steps(document.changes_since(mark).count() / 4)?;
            let Ok(made) = list.resolve(document.root()) else { continue };
            charge_json(made, budget)?;
            let Some(before) = document.value_before(mark, list) else { continue };
            let changes =
                document.changes_since(mark).filter(|it| is_within(it.path().as_str(), list.as_str()));
            let changes = changes.filter_map(|it| Some((it.path().strip_prefix(list)?, it))).collect();
            let mut wanted = made.clone();
            search.thin_out(&before, &mut wanted, changes, schema.at(list.as_str()), list)?;
            found.extend((wanted != *made).then(|| (list.to_buf(), wanted)));
        }
        Ok(Self { lists: found, clashes: search.clashes })
    }

    /// Takes the repeated items back, so that the history since `mark` has no trace of them.
    pub(crate) fn take_back(
        self,
        document: &mut Document,
        mark: Mark,
        budget: &Budget,
    ) -> Result<(), EditError> {
        for (list, wanted) in self.lists {
            document.undo_within(mark, &list);
            document.turn_into(list.as_str(), &wanted, budget)?;
        }
        Ok(())
    }
}

/// The first list on a path. No index leads to it, so no insertion or removal can have moved it.
fn outermost_list<'p>(root: &Value, path: &'p Pointer) -> Option<&'p Pointer> {
    let mut value = root;
    for (depth, step) in path.tokens().enumerate() {
        if value.is_array() {
            return path.get(..depth);
        }
        value = value.get(&*step.decoded())?;
    }
    None
}

/// Changes in the order in which they were made, each with its path from the value at hand.
type Changes<'c> = Vec<(&'c Pointer, &'c PatchOperation)>;

/// An item of a list as the rule has left it.
struct Slot<'c> {
    /// The position of the item before the rule. An item that the rule inserted has none.
    origin: Option<usize>,
    changes: Changes<'c>,
}

struct Search<'s> {
    earlier: Earlier<'s>,
    budget: &'s Budget,
    clashes: BTreeSet<String>,
}

impl Search<'_> {
    /// Takes the repeated items out of every list in `made`, which the changes made of `before`.
    fn thin_out(
        &mut self,
        before: &Value,
        made: &mut Value,
        changes: Changes<'_>,
        schema: &Schema,
        path: &Pointer,
    ) -> Result<(), LimitError> {
        self.budget.steps(changes.len())?;
        // What the rule wrote whole holds nothing of an earlier run.
        if changes.iter().any(|(own, _)| own.is_root()) || !changes.iter().any(|(_, it)| is_insertion(it)) {
            return Ok(());
        }
        self.budget.scan(path.len())?;
        if let (Value::Array(before), Value::Array(made)) = (before, &mut *made) {
            return self.thin_out_list(before, made, changes, list_schema(schema, path), path);
        }
        let mut members = BTreeMap::<_, Changes<'_>>::new();
        for (own, change) in changes {
            if let Some((key, rest)) = own.split_front() {
                members.entry(key.decoded().into_owned()).or_default().push((rest, change));
            }
        }
        for (key, changes) in members {
            if let (Some(before), Some(made)) = (before.get(&key), made.get_mut(&key)) {
                self.thin_out(before, made, changes, schema.member(&key), &path.with_trailing_token(&key))?;
            }
        }
        Ok(())
    }

    fn thin_out_list(
        &mut self,
        before: &[Value],
        made: &mut Vec<Value>,
        changes: Changes<'_>,
        schema: &Schema,
        path: &Pointer,
    ) -> Result<(), LimitError> {
        let slots = self.follow(before.len(), changes)?;
        let mut is_kept = vec![false; before.len()];
        for slot in &slots {
            set(&mut is_kept, slot.origin);
        }
        let mut twins = self.twins(before, made, &slots, schema, path)?;
        // An item whose twin the rule has removed takes the place of that, and repeats nothing.
        twins.retain(|_, twin| is_kept.get(*twin) == Some(&true));
        if twins.is_empty() {
            self.clashes.remove(path.as_str());
        }

        // After an insertion further up, an index meant another item than it did the first time.
        let is_shifted = !twins.is_empty() && !slots.is_sorted_by_key(|slot| slot.origin.is_none());
        if is_shifted && twins.len() == slots.iter().filter(|slot| slot.origin.is_none()).count() {
            *made = before.to_vec();
            return Ok(());
        }
        let earlier_work: BTreeSet<_> = twins.values().copied().collect();
        for (position, (slot, mut item)) in slots.into_iter().zip(std::mem::take(made)).enumerate() {
            match slot.origin.and_then(|origin| Some((origin, before.get(origin)?))) {
                None if twins.contains_key(&position) => continue,
                None => {}
                Some((origin, old)) if is_shifted || earlier_work.contains(&origin) => item = old.clone(),
                Some(_) if slot.changes.is_empty() => {}
                Some((origin, old)) => {
                    self.thin_out(
                        old,
                        &mut item,
                        slot.changes,
                        schema.items(),
                        &path.with_trailing_token(origin),
                    )?;
                }
            }
            made.push(item);
        }
        Ok(())
    }

    /// Where each item of a list came from, and what was done inside it.
    fn follow<'c>(&self, length: usize, changes: Changes<'c>) -> Result<Vec<Slot<'c>>, LimitError> {
        let mut slots: Vec<_> =
            (0..length).map(|at| Slot { origin: Some(at), changes: Vec::new() }).collect();
        for (own, change) in changes {
            let Some((index, rest)) = own.split_front() else { continue };
            let Ok(position) = index.encoded().parse::<usize>() else { continue };
            match change {
                PatchOperation::Add(_) if rest.is_root() && position <= slots.len() => {
                    self.budget.steps((slots.len() - position) / 8)?;
                    slots.insert(position, Slot { origin: None, changes: Vec::new() });
                }
                PatchOperation::Remove(_) if rest.is_root() && position < slots.len() => {
                    self.budget.steps((slots.len() - position) / 8)?;
                    slots.remove(position);
                }
                _ => {
                    if let Some(slot) = slots.get_mut(position) {
                        slot.changes.push((rest, change));
                    }
                }
            }
        }
        Ok(slots)
    }

    /// For the position of each inserted item, that of its twin: the item that was there already. It is all of
    /// them or none, but for a list that cannot hold an item twice.
    fn twins(
        &mut self,
        before: &[Value],
        made: &[Value],
        slots: &[Slot<'_>],
        schema: &Schema,
        path: &Pointer,
    ) -> Result<BTreeMap<usize, usize>, LimitError> {
        let is_unique = schema.items().struct_name().is_some_and(|name| UNIQUE_ITEMS.contains(&name));
        let is_command = path.last().is_some_and(|key| matches!(key.encoded(), "args" | "command"));
        let inserted = slots.iter().zip(made).enumerate().filter(|(_, (slot, _))| slot.origin.is_none());
        let inserted: Vec<_> = inserted.map(|(position, (_, item))| (position, item)).collect();
        // The value of a flag counts only behind that flag.
        let phrases = inserted.chunk_by(|(first, _), (second, word)| {
            is_command && first + 1 == *second && word.as_str().is_some_and(|word| !word.starts_with('-'))
        });
        let (mut twins, mut is_taken, mut next) = (BTreeMap::new(), vec![false; before.len()], 0);
        'phrases: for phrase in phrases {
            // Items that were inserted together are usually still in order.
            'starts: for start in (next..before.len()).chain(0..next) {
                for (at, (_, item)) in (start..).zip(phrase) {
                    self.budget.step()?;
                    match before.get(at).filter(|_| is_taken.get(at) == Some(&false)) {
                        Some(there) if self.is_twin(item, there, schema, is_unique, path)? => {}
                        _ => continue 'starts,
                    }
                }
                for (at, (position, _)) in (start..).zip(phrase) {
                    twins.insert(*position, at);
                    set(&mut is_taken, Some(at));
                }
                next = start + phrase.len();
                continue 'phrases;
            }
            if !is_unique {
                return Ok(BTreeMap::new());
            }
        }
        Ok(twins)
    }

    fn is_twin(
        &mut self,
        item: &Value,
        there: &Value,
        list: &Schema,
        is_unique: bool,
        path: &Pointer,
    ) -> Result<bool, LimitError> {
        if !has_same_keys(item, there, list_keys(list)) {
            return Ok(false);
        }
        if is_stored_as(item, there, list.items(), Extras::in_items_of(list), self.budget)? {
            return Ok(true);
        }
        // Another rule may have changed it since, as one does that points every image at a mirror. A second item
        // of that name would have the API server refuse every update. One that the client has just written
        // is no earlier work, and must not pass for the rule's.
        let stored = match self.earlier {
            Earlier::Stored(old) => Some(items(path.resolve(old).unwrap_or(&Value::Null))),
            Earlier::Anything => None,
        };
        self.budget.steps(stored.filter(|_| is_unique).map_or(0, <[_]>::len))?;
        let is_stored = |stored: &[Value]| {
            stored.iter().any(|old| has_same_keys(old, there, list_keys(list)) && old == there)
        };
        let is_clash = is_unique && stored.is_none_or(is_stored);
        self.clashes.extend(is_clash.then(|| path.to_string()));
        Ok(is_clash)
    }
}

/// A custom resource's list that is named like one of a pod spec's, such as `tolerations`, is taken for that.
fn list_schema<'s>(schema: &'s Schema, path: &Pointer) -> &'s Schema {
    match (schema.type_(), path.last()) {
        (Type::Any, Some(key)) => Schema::pod_spec().member(key.encoded()),
        _ => schema,
    }
}

fn set(flags: &mut [bool], position: Option<usize>) {
    if let Some(flag) = position.and_then(|position| flags.get_mut(position)) {
        *flag = true;
    }
}
