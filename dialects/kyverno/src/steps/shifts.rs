//! Follows the items of lists while a loop inserts and removes some, so that an index can mean the item that the
//! loop was given.

use std::collections::HashMap;

use json_patch::PatchOperation;
use json_patch::jsonptr::Token;
use serde_json::Value;
use stile_engine::object::patch::{Action, Edit};
use stile_lang::{Budget, LimitError};

use super::patch_operations::LoopEdit;

/// What has shifted at and under one place of the object.
#[derive(Default)]
pub(super) struct Shifts {
    /// What is at each position of this list now, as far as any change has reached. It is sorted.
    seats: Vec<Seat>,
    /// The first position of the list as it was that `seats` does not cover.
    untouched: usize,
    /// The position of the last removal, and what was there. An insertion there takes the place of that item.
    vacated: Option<(usize, Seat)>,
    /// The shifts below this place, by key, or by an item's position in the list as it was.
    children: HashMap<String, Shifts>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Seat {
    /// The position that the item had. For a new item it is that of the old one after it.
    was: usize,
    is_old: bool,
}

impl Shifts {
    /// The edit for the object as it is now. There is none if its item has been removed.
    pub(super) fn translate(&self, operation: LoopEdit) -> Option<Edit> {
        let LoopEdit { mut edit, given_in_path, given_in_from } = operation;
        let inserts = matches!(edit.action, Action::Add(_) | Action::Copy { .. } | Action::Move { .. });
        if let Action::Copy { from } | Action::Move { from } = &mut edit.action {
            self.translate_path(from, &given_in_from, false)?;
        }
        self.translate_path(&mut edit.path, &given_in_path, inserts)?;
        Some(edit)
    }

    fn translate_path(&self, path: &mut String, given: &[usize], inserts: bool) -> Option<()> {
        if given.is_empty() || self.children.is_empty() {
            return Some(());
        }
        let (mut shifts, mut translated) = (Some(self), String::new());
        let mut segments = path.split('/').skip(1).enumerate().peekable();
        while let Some((depth, segment)) = segments.next() {
            translated.push('/');
            match (shifts, segment.parse()) {
                (Some(list), Ok(was)) if given.contains(&depth) => {
                    let (position, is_there) = list.position(was);
                    // An insertion needs only the place where the item was.
                    (is_there || inserts && segments.peek().is_none()).then_some(())?;
                    translated.push_str(&position.to_string());
                    shifts = list.children.get(segment);
                }
                _ => {
                    translated.push_str(segment);
                    shifts = shifts.and_then(|parent| parent.children.get(&parent.key(segment)?));
                }
            }
        }
        *path = translated;
        Some(())
    }

    /// Where the item that was at a position is now, and whether it is still there.
    fn position(&self, was: usize) -> (usize, bool) {
        if let Some(beyond) = was.checked_sub(self.untouched) {
            return (self.seats.len().saturating_add(beyond), true);
        }
        match self.seats.binary_search(&Seat { was, is_old: true }) {
            Ok(position) => (position, true),
            Err(position) => (position, false),
        }
    }

    /// The key in `children` of what a segment names now. A new item has none.
    fn key(&self, segment: &str) -> Option<String> {
        let Some(position) = segment.parse().ok().filter(|_| self.untouched > 0) else {
            return Some(segment.to_owned());
        };
        let seat = self.seat(position);
        seat.is_old.then(|| seat.was.to_string())
    }

    fn seat(&self, position: usize) -> Seat {
        let beyond = || self.untouched.saturating_add(position - self.seats.len());
        self.seats.get(position).copied().unwrap_or_else(|| Seat { was: beyond(), is_old: true })
    }

    /// Takes note of a change that has been made to `object`.
    pub(super) fn follow(
        &mut self,
        change: &PatchOperation,
        object: &Value,
        budget: &Budget,
    ) -> Result<(), LimitError> {
        let Some((parent, last)) = change.path().split_back() else { return Ok(()) };
        let length = parent.resolve(object).ok().and_then(Value::as_array).map(Vec::len);
        let position =
            last.encoded().parse::<usize>().ok().filter(|position| length.is_some_and(|it| *position <= it));
        let is_shift = position.is_some() && !matches!(change, PatchOperation::Replace(_));
        let Some(shifts) = parent.tokens().try_fold(self, |shifts, token| shifts.child(&token, is_shift))
        else {
            return Ok(());
        };
        let Some(position) = position.filter(|_| is_shift) else {
            // What is written whole has none of the old items.
            shifts.key(last.encoded()).and_then(|key| shifts.children.remove(&key));
            return Ok(());
        };
        let added = (position + 1).saturating_sub(shifts.seats.len());
        budget.allocate(added * size_of::<Seat>() + change.path().count() * size_of::<Self>())?;
        shifts.seats.extend((shifts.untouched..).take(added).map(|was| Seat { was, is_old: true }));
        shifts.untouched += added;
        if let PatchOperation::Remove(_) = change {
            let seat = shifts.seats.remove(position);
            shifts.vacated = Some((position, seat));
            if seat.is_old {
                shifts.children.remove(&seat.was.to_string());
            }
        } else {
            let taken_over = shifts.vacated.take().filter(|(vacated, _)| *vacated == position);
            let new = Seat { was: shifts.seat(position).was, is_old: false };
            shifts.seats.insert(position, taken_over.map_or(new, |(_, seat)| seat));
        }
        Ok(())
    }

    fn child(&mut self, token: &Token<'_>, creates: bool) -> Option<&mut Self> {
        let key = self.key(token.encoded())?;
        if creates { Some(self.children.entry(key).or_default()) } else { self.children.get_mut(&key) }
    }
}
