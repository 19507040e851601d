//! The merge of server-side apply, as edits to the object.

use std::collections::HashMap;

use json_patch::jsonptr::PointerBuf;
use serde_json::Value;
use stile_engine::model::{describe, items, member, same_value};
use stile_engine::object::patch::{Action, Edit};
use stile_engine::step::Stop;
use stile_lang::{Budget, charge_json, nearest};

use super::order::{Slot, merged_order};
use super::shape::Shape;

/// Each insertion shifts the rest of a list, so past this many the list is written once.
const MAX_INSERTIONS: usize = 16;

/// A walk through a patch and the object together.
pub(super) struct Merge<'m> {
    pub(super) budget: &'m Budget,
    /// The field of the policy that has the patch.
    pub(super) field: &'m str,
    /// Where the walk stands.
    pub(super) path: PointerBuf,
    /// The edits that the merge comes to, in order.
    pub(super) edits: Vec<Edit>,
}

impl Merge<'_> {
    /// Refuses a patch that server-side apply could not merge without loss, whatever the object holds.
    pub(super) fn check(&mut self, patch: &Value, shape: Shape<'_>) -> Result<(), Stop> {
        self.budget.step()?;
        if patch.is_null() {
            return Err(self.fault("is null, but an ApplyConfiguration removes nothing; use a JSONPatch"));
        }
        if let Some(wanted) = shape.wanted_instead_of(patch) {
            return Err(self.fault(&format!("would be {}, but must be {wanted}", describe(patch))));
        }
        if shape.is_atomic(patch) {
            return Err(self.fault(ATOMIC));
        }
        for (key, value) in patch.as_object().into_iter().flatten() {
            self.at(key, |merge| match shape.member(key) {
                Some(shape) => merge.check(value, shape),
                None => Err(merge.fault(&unknown_field(key, shape))),
            })?;
        }
        let (keys, mut seen) = (shape.list_keys(), HashMap::new());
        for (position, item) in items(patch).iter().enumerate() {
            self.at(&position.to_string(), |merge| {
                merge.check(item, shape.items())?;
                let Some(keys) = &keys else { return Ok(()) };
                if let Some(key) = keys.iter().find(|key| shape.key_of(item, key).is_null()) {
                    return Err(
                        merge.fault(&format!("needs `{key}`, by which the items of the list are merged"))
                    );
                }
                match seen.insert(merge.identity(item, keys, shape)?, position) {
                    Some(earlier) => Err(merge.fault(&format!("repeats item {earlier} of the patch"))),
                    None => Ok(()),
                }
            })?;
        }
        Ok(())
    }

    /// Merges a patch that has been checked into what the object has there.
    pub(super) fn merge(&mut self, current: &Value, patch: &Value, shape: Shape<'_>) -> Result<(), Stop> {
        self.budget.scan(self.path.len())?;
        let is_empty =
            patch.as_array().is_some_and(Vec::is_empty) || patch.as_object().is_some_and(|it| it.is_empty());
        match (current, patch) {
            _ if is_empty && shape.drops_empty() => {}
            (Value::Object(_), Value::Object(members)) => {
                for (key, value) in members {
                    if let Some(shape) = shape.member(key) {
                        self.at(key, |merge| merge.merge(member(current, key), value, shape))?;
                    }
                }
            }
            (Value::Array(list), Value::Array(patch)) if let Some(keys) = shape.list_keys() => {
                self.merge_list(list, patch, &keys, shape)?;
            }
            _ if same_value(current, patch) => {}
            (Value::Null, _) => self.write(Action::Add(patch.clone()))?,
            _ => self.write(Action::Replace(patch.clone()))?,
        }
        Ok(())
    }

    /// Puts the items in their places, and then merges those that the list had.
    fn merge_list(
        &mut self,
        list: &[Value],
        patch: &[Value],
        keys: &[&str],
        shape: Shape<'_>,
    ) -> Result<(), Stop> {
        let slots = self.find_items(list, patch, keys, shape)?;
        let order = merged_order(list.len(), &slots);
        let value = |slot: &Slot| match *slot {
            Slot::Existing(position) => list.get(position),
            Slot::New(position) => patch.get(position),
        };
        let old_position = |slot: &Slot| if let Slot::Existing(at) = *slot { Some(at) } else { None };
        let before_the_end =
            order.iter().rposition(|slot| old_position(slot).is_some()).map_or(0, |at| at + 1);
        if !order.iter().filter_map(old_position).is_sorted() || before_the_end > list.len() + MAX_INSERTIONS
        {
            list.iter().try_for_each(|item| charge_json(item, self.budget))?;
            self.write(Action::Replace(order.iter().filter_map(value).cloned().collect()))?;
        } else {
            for (position, slot) in order.iter().enumerate() {
                if let (Slot::New(_), Some(item)) = (slot, value(slot)) {
                    self.at(&position.to_string(), |merge| merge.write(Action::Add(item.clone())))?;
                }
            }
        }
        let patches: HashMap<_, _> = slots.iter().map(old_position).zip(patch).collect();
        for (position, slot) in order.iter().enumerate() {
            if let (old @ Some(_), Some(item)) = (old_position(slot), value(slot))
                && let Some(patch) = patches.get(&old)
            {
                self.at(&position.to_string(), |merge| merge.merge(item, patch, shape.items()))?;
            }
        }
        Ok(())
    }

    /// Where the object's list has each item of the patch.
    fn find_items(
        &self,
        list: &[Value],
        patch: &[Value],
        keys: &[&str],
        shape: Shape<'_>,
    ) -> Result<Vec<Slot>, Stop> {
        // A key that the list repeats has no one position.
        let mut positions = HashMap::new();
        for (position, item) in list.iter().enumerate() {
            let entry = positions.entry(self.identity(item, keys, shape)?);
            entry.and_modify(|known| *known = None).or_insert(Some(position));
        }
        let slots = patch.iter().enumerate().map(|(new, item)| {
            match positions.get(&self.identity(item, keys, shape)?) {
                None => Ok(Slot::New(new)),
                Some(Some(position)) => Ok(Slot::Existing(*position)),
                Some(None) => {
                    Err(self.fault(&format!("has several items with the key of item {new} of the patch")))
                }
            }
        });
        slots.collect()
    }

    /// What tells an item from the others of its list: its keys or, in a set, its value.
    fn identity(&self, item: &Value, keys: &[&str], list: Shape<'_>) -> Result<String, Stop> {
        let parts = keys.iter().map(|key| list.key_of(item, key)).chain(keys.is_empty().then_some(item));
        let mut identity = String::new();
        for part in parts {
            charge_json(part, self.budget)?;
            // The double 80.0 names the port 80.
            identity += &part
                .as_f64()
                .filter(|_| part.is_f64())
                .map_or_else(|| part.to_string(), |it| it.to_string());
            identity.push(',');
        }
        Ok(identity)
    }

    fn at(&mut self, step: &str, visit: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        self.path.push_back(step);
        let visited = visit(self);
        self.path.pop_back();
        visited
    }

    fn write(&mut self, action: Action) -> Result<(), Stop> {
        self.budget.allocate(size_of::<Edit>() + self.path.len())?;
        self.edits.push(Edit { path: self.path.as_str().to_owned(), action });
        Ok(())
    }

    fn fault(&self, cause: &str) -> Stop {
        Stop::failed(self.field, format!("{:.256} {cause}", self.path.as_str()))
    }
}

/// What follows the name of an atomic field in a message.
pub(crate) const ATOMIC: &str = "is atomic, so an ApplyConfiguration may not write it; use a JSONPatch";

/// What follows the name of an unknown field in a message.
pub(super) fn unknown_field(key: &str, parent: Shape<'_>) -> String {
    let advice = nearest(key, parent.member_names()).map(|near| format!("; try `{near}`"));
    format!("is not a field of the schema{}", advice.unwrap_or_default())
}
