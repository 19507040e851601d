//! The merge of server-side apply, as edits to the object.

use std::collections::HashMap;

use json_patch::jsonptr::PointerBuf;
use serde_json::Value;
use stile_engine::model::{describe, items, same_value};
use stile_engine::object::patch::{Action, Edit, STRICT};
use stile_engine::step::{StepContext, Stop};
use stile_lang::{charge_json, nearest};

use super::order::{Slot, merged_order};
use super::shape::Shape;

/// Each insertion shifts the rest of a list, so past this many the list is written once.
const MAX_INSERTIONS: usize = 16;

/// A walk through a patch and the object together.
pub(super) struct Merge<'m, 'c, 'o> {
    pub(super) context: &'m mut StepContext<'c, 'o>,
    /// The field of the policy that has the patch.
    pub(super) field: &'m str,
    /// Where the walk stands.
    pub(super) path: PointerBuf,
}

impl Merge<'_, '_, '_> {
    /// Refuses a patch that server-side apply could not merge without loss, whatever the object holds.
    pub(super) fn check(&mut self, patch: &Value, shape: Shape<'_>) -> Result<(), Stop> {
        self.context.call.budget.step()?;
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

    /// Merges a patch that has been checked.
    pub(super) fn merge(&mut self, patch: &Value, shape: Shape<'_>) -> Result<(), Stop> {
        self.context.call.budget.scan(self.path.len())?;
        let is_empty =
            patch.as_array().is_some_and(Vec::is_empty) || patch.as_object().is_some_and(|it| it.is_empty());
        match (self.current(), patch, shape.list_keys()) {
            _ if is_empty && shape.drops_empty() => Ok(()),
            (Value::Object(_), Value::Object(members), _) => members.iter().try_for_each(|(key, value)| {
                shape.member(key).map_or(Ok(()), |shape| self.at(key, |merge| merge.merge(value, shape)))
            }),
            (Value::Array(_), Value::Array(patch), Some(keys)) => self.merge_list(patch, &keys, shape),
            (current, ..) if same_value(current, patch) => Ok(()),
            (Value::Null, ..) => self.write(Action::Add(patch.clone())),
            _ => self.write(Action::Replace(patch.clone())),
        }
    }

    fn merge_list(&mut self, patch: &[Value], keys: &[&str], shape: Shape<'_>) -> Result<(), Stop> {
        let length = items(self.current()).len();
        let slots = self.find_items(patch, keys, shape)?;
        for (item, slot) in patch.iter().zip(&slots) {
            if let Slot::Existing(position) = slot {
                self.at(&position.to_string(), |merge| merge.merge(item, shape.items()))?;
            }
        }
        let order = merged_order(length, &slots);
        let existing =
            order.iter().filter_map(|slot| if let Slot::Existing(at) = slot { Some(at) } else { None });
        let before_the_end =
            order.iter().rposition(|slot| matches!(slot, Slot::Existing(_))).map_or(0, |at| at + 1);
        if !existing.is_sorted() || before_the_end > length + MAX_INSERTIONS {
            let current = self.current();
            charge_json(current, self.context.call.budget)?;
            let list = order.iter().filter_map(|slot| match slot {
                Slot::Existing(position) => current.get(position),
                Slot::New(position) => patch.get(*position),
            });
            return self.write(Action::Replace(list.cloned().collect()));
        }
        for (position, slot) in order.into_iter().enumerate() {
            if let Slot::New(new) = slot
                && let Some(item) = patch.get(new)
            {
                self.at(&position.to_string(), |merge| merge.write(Action::Add(item.clone())))?;
            }
        }
        Ok(())
    }

    /// Where the object's list has each item of the patch.
    fn find_items(&self, patch: &[Value], keys: &[&str], shape: Shape<'_>) -> Result<Vec<Slot>, Stop> {
        // A key that the list repeats has no one position.
        let mut positions = HashMap::new();
        for (position, item) in items(self.current()).iter().enumerate() {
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
            charge_json(part, self.context.call.budget)?;
            // The double 80.0 names the port 80.
            identity += &part
                .as_f64()
                .filter(|_| part.is_f64())
                .map_or_else(|| part.to_string(), |it| it.to_string());
            identity.push(',');
        }
        Ok(identity)
    }

    fn current(&self) -> &Value {
        self.path.resolve(self.context.object()).unwrap_or(&Value::Null)
    }

    fn at(&mut self, step: &str, visit: impl FnOnce(&mut Self) -> Result<(), Stop>) -> Result<(), Stop> {
        self.path.push_back(step);
        let visited = visit(self);
        self.path.pop_back();
        visited
    }

    fn write(&mut self, action: Action) -> Result<(), Stop> {
        let edit = Edit { path: self.path.to_string(), action };
        self.context.apply(edit, STRICT).map_err(|error| Stop::failed(self.field, error))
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
