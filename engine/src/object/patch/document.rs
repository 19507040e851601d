//! A JSON document that remembers its changes, so that they can be undone or sent as a patch.
//! That spares a copy of the object before each rule and a comparison after the last.

use json_patch::PatchOperation;
use json_patch::jsonptr::{Pointer, Token};
use serde_json::Value;
use stile_lang::{Budget, charge_json};

use super::{Action, Edit, EditError, PatchError, STRICT};

/// What one change costs, beside its path and its value.
const CHANGE_BYTES: usize = size_of::<Entry>();
/// Moving an item up or down takes as long as scanning this much text.
const BYTES_PER_SHIFT: usize = 8;

/// A JSON value, with the journal of its changes.
#[derive(Debug, Default)]
pub struct Document {
    root: Value,
    journal: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    change: PatchOperation,
    /// What a `replace` or `remove` displaced, and its position in its parent.
    displaced: Option<(Value, usize)>,
    /// The memory that the change was charged for.
    bytes: u64,
}

/// A moment in a document's history.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark(usize);

impl Document {
    pub(crate) fn new(root: Value) -> Self {
        Self { root, journal: Vec::new() }
    }

    pub(crate) fn root(&self) -> &Value {
        &self.root
    }

    /// The value, for changes that are to be no part of the history.
    pub(crate) fn unrecorded(&mut self) -> &mut Value {
        &mut self.root
    }

    /// The present moment.
    pub fn mark(&self) -> Mark {
        Mark(self.journal.len())
    }

    /// The changes since a moment, as strict RFC 6902.
    pub fn changes_since(&self, mark: Mark) -> impl Iterator<Item = &PatchOperation> {
        self.journal.iter().skip(mark.0).map(|entry| &entry.change)
    }

    /// Each change, with the value that it replaced or removed.
    pub(crate) fn changes_and_displaced_since(
        &self,
        mark: Mark,
    ) -> impl Iterator<Item = (&PatchOperation, Option<&Value>)> {
        let entries = self.journal.iter().skip(mark.0);
        entries.map(|entry| (&entry.change, entry.displaced.as_ref().map(|(value, _)| value)))
    }

    /// A copy of what was at `path` at `mark`, unless that has been written whole since. No index may lead to it.
    pub(crate) fn value_before(&self, mark: Mark, path: &Pointer) -> Option<Value> {
        if self.changes_since(mark).any(|change| path.starts_with(change.path())) {
            return None;
        }
        let mut value = path.resolve(&self.root).ok()?.clone();
        for Entry { change, displaced, .. } in self.journal.iter().skip(mark.0).rev() {
            if change.path().starts_with(path) {
                undo(&mut value, change.path().strip_prefix(path)?, change, displaced.clone());
            }
        }
        Some(value)
    }

    pub(crate) fn bytes_since(&self, mark: Mark) -> u64 {
        self.journal.iter().skip(mark.0).map(|entry| entry.bytes).sum()
    }

    /// Keeps the changes made since `mark` but forgets those that `is_private` picks.
    pub(crate) fn forget_since(&mut self, mark: Mark, is_private: impl Fn(&Pointer) -> bool) {
        self.journal.extract_if(mark.0.., |entry| is_private(entry.change.path())).for_each(drop);
    }

    pub(crate) fn into_parts(self) -> (Value, Vec<PatchOperation>) {
        (self.root, self.journal.into_iter().map(|entry| entry.change).collect())
    }

    /// Makes a strict `add` of something new, a `replace` or a `remove`.
    pub(super) fn commit(&mut self, change: PatchOperation, budget: &Budget) -> Result<(), PatchError> {
        let path = change.path();
        let bytes_before = budget.remaining().bytes;
        budget.allocate(CHANGE_BYTES + path.len())?;
        let value = match &change {
            PatchOperation::Add(add) => Some(&add.value),
            PatchOperation::Replace(replace) => Some(&replace.value),
            _ => None,
        };
        if let Some(value) = value {
            charge_json(value, budget)?;
            if path.count() + stile_lang::json_height(value) > stile_lang::MAX_JSON_DEPTH {
                return Err(PatchError::TooDeep);
            }
        }
        let missing = || PatchError::Missing(path.to_string());
        let displaced = match (&change, value.cloned()) {
            (PatchOperation::Replace(_), Some(value)) => {
                let target = path.resolve_mut(&mut self.root).map_err(|_| missing())?;
                Some((std::mem::replace(target, value), 0))
            }
            (_, value) => {
                let (parent, last) = parent_of(&mut self.root, path).ok_or_else(missing)?;
                budget.scan(shifted(parent, &last, value.is_some()) * BYTES_PER_SHIFT)?;
                match value {
                    Some(value) => insert(parent, &last, None, value).map(|()| None).ok_or_else(missing)?,
                    None => Some(take(parent, &last).ok_or_else(missing)?),
                }
            }
        };
        self.journal.push(Entry { change, displaced, bytes: bytes_before - budget.remaining().bytes });
        Ok(())
    }

    /// Makes the changes that turn the value at `path` into `wanted`.
    pub(crate) fn turn_into(&mut self, path: &str, wanted: &Value, budget: &Budget) -> Result<(), EditError> {
        for change in json_patch::diff(self.root.pointer(path).unwrap_or(&Value::Null), wanted).0 {
            let path = format!("{path}{}", change.path());
            let action = match change {
                PatchOperation::Add(add) => Action::Add(add.value),
                PatchOperation::Replace(replace) => Action::Replace(replace.value),
                _ => Action::Remove,
            };
            Edit { path, action }.apply(self, STRICT, budget)?;
        }
        Ok(())
    }

    /// Whether an item has been taken out of a list since `mark`.
    pub(crate) fn has_lost_an_item(&self, mark: Mark) -> bool {
        let removals = self.changes_since(mark).filter(|change| matches!(change, PatchOperation::Remove(_)));
        removals.filter_map(|change| change.path().last()).any(|last| last.to_index().is_ok())
    }

    /// Takes back every change made since `mark`, key order included.
    pub(crate) fn undo_to(&mut self, mark: Mark) {
        for Entry { change, displaced, .. } in self.journal.drain(mark.0..).rev() {
            undo(&mut self.root, change.path(), &change, displaced);
        }
    }

    /// Takes back only the changes at and under `path`, and none if a parent of it was written after one of them.
    /// No index may lead to it.
    pub(crate) fn undo_within(&mut self, mark: Mark, path: &Pointer) {
        let is_within = |change: &PatchOperation| change.path().starts_with(path);
        let is_above = |change: &PatchOperation| !is_within(change) && path.starts_with(change.path());
        if self.changes_since(mark).skip_while(|change| !is_within(change)).any(is_above) {
            return;
        }
        let entries: Vec<_> = self.journal.extract_if(mark.0.., |entry| is_within(&entry.change)).collect();
        for Entry { change, displaced, .. } in entries.into_iter().rev() {
            undo(&mut self.root, change.path(), &change, displaced);
        }
    }
}

/// Takes back the latest change, which was made at `path` from `root`.
fn undo(root: &mut Value, path: &Pointer, change: &PatchOperation, displaced: Option<(Value, usize)>) {
    if let (PatchOperation::Replace(_), Ok(target)) = (change, path.resolve_mut(root)) {
        *target = displaced.unwrap_or_default().0;
    } else if let Some((parent, last)) = parent_of(root, path) {
        match displaced {
            Some((value, position)) => drop(insert(parent, &last, Some(position), value)),
            None => drop(take(parent, &last)),
        }
    }
}

fn parent_of<'v, 'p>(root: &'v mut Value, path: &'p Pointer) -> Option<(&'v mut Value, Token<'p>)> {
    let (parent, last) = path.split_back()?;
    Some((parent.resolve_mut(root).ok()?, last))
}

/// How many items or members, at most, must move for one to be inserted or removed.
fn shifted(parent: &Value, last: &Token<'_>, is_insertion: bool) -> usize {
    match parent {
        Value::Array(items) => items.len().saturating_sub(last.encoded().parse().unwrap_or(0)),
        Value::Object(members) if !is_insertion => members.len(),
        _ => 0,
    }
}

fn insert(parent: &mut Value, last: &Token<'_>, position: Option<usize>, value: Value) -> Option<()> {
    match parent {
        Value::Object(map) => {
            map.shift_insert(
                position.unwrap_or(map.len()).min(map.len()),
                last.decoded().into_owned(),
                value,
            );
        }
        Value::Array(items) => {
            let position = last.encoded().parse().ok().filter(|position| *position <= items.len())?;
            items.insert(position, value);
        }
        _ => return None,
    }
    Some(())
}

fn take(parent: &mut Value, last: &Token<'_>) -> Option<(Value, usize)> {
    match parent {
        Value::Object(map) => {
            let key = last.decoded();
            // From the back, since an undo takes out the member that was added last.
            let position = map.keys().rposition(|other| *other == key)?;
            Some((map.shift_remove(&*key)?, position))
        }
        Value::Array(items) => {
            let position = last.encoded().parse().ok().filter(|position| *position < items.len())?;
            Some((items.remove(position), position))
        }
        _ => None,
    }
}
