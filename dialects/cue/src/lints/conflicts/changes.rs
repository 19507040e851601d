//! Lists the values that have been written to a sample, and takes one of them back.

use jsonptr::PointerBuf;
use serde_json::Value;
use stile_api::schema::Schema;
use stile_engine::model::{items, member, scalar_text};
use stile_engine::object::guards::{has_same_keys, list_keys};
use stile_lang::{Budget, charge_json};

use super::clash::Output;
use super::samples::{Sample, image};
use crate::lints::{Path, server};
use crate::overlay::is_same;

/// A scalar, an empty struct or a list with no keys, which has been written.
pub(super) struct Change {
    pub(super) pointer: PointerBuf,
    /// The place as a warning spells it, in which the sample's container stands for any.
    pub(super) path: String,
    pub(super) value: Value,
    pub(super) output: Output,
    /// Whether a real object would have come with a value, which the API server gives it.
    pub(super) is_filled_in_first: bool,
    schema: &'static Schema,
    /// What the place has without the change, which is null for nothing. A key of an item cannot be taken back.
    former: Option<Value>,
}

/// The changes from one state of a sample to the next, as if they were all defaults.
pub(super) fn changes(sample: &Sample, before: &Value, after: &Value, budget: &Budget) -> Vec<Change> {
    let mut walk = Walk { word: sample.word, budget, pointer: PointerBuf::new(), changes: Vec::new() };
    walk.members([before, after], sample.schema, &[], Path::Root);
    walk.changes
}

struct Walk<'w> {
    word: &'w str,
    budget: &'w Budget,
    pointer: PointerBuf,
    changes: Vec<Change>,
}

impl Walk<'_> {
    /// Goes through a struct or a map. `keys` are those of the list whose item it is.
    fn members(
        &mut self,
        [before, after]: [&Value; 2],
        parent: &'static Schema,
        keys: &[&str],
        path: Path<'_>,
    ) {
        let Ok(_depth) = self.budget.descend() else { return };
        for (name, value) in after.as_object().into_iter().flatten() {
            let (former, schema, path) =
                (member(before, name), parent.member(name), Path::Member(&path, name));
            if self.budget.step().is_err() || former == value {
                continue;
            }
            self.pointer.push_back(name.as_str());
            match value {
                Value::Object(members) if !members.is_empty() => {
                    self.members([former, value], schema, &[], path)
                }
                Value::Array(_) if !list_keys(schema).is_empty() => self.items([former, value], schema, path),
                _ if charge_json(value, self.budget).is_err() => {}
                _ => self.changes.push(Change {
                    pointer: self.pointer.clone(),
                    path: path.to_string(),
                    value: value.clone(),
                    output: Output::Defaults,
                    is_filled_in_first: !before.is_null() && server::has_a_default(parent, name),
                    schema,
                    former: match name.as_str() {
                        name if keys.contains(&name) => None,
                        // No container is without one.
                        "image" if keys == ["name"] => Some(image(self.word).into()),
                        _ => Some(former.clone()),
                    },
                }),
            }
            self.pointer.pop_back();
        }
    }

    fn items(&mut self, lists: [&Value; 2], list: &'static Schema, path: Path<'_>) {
        let ([before, after], keys) = (lists.map(items), list_keys(list));
        for (index, item) in after.iter().enumerate() {
            if self.budget.steps(1 + before.len()).is_err() {
                return;
            }
            let former = before.iter().find(|it| has_same_keys(it, item, keys)).unwrap_or(&Value::Null);
            let key =
                keys.first().and_then(|key| scalar_text(member(item, key))).filter(|key| key != self.word);
            self.pointer.push_back(index);
            self.members(
                [former, item],
                list.items(),
                keys,
                Path::Item(&path, key.as_deref().unwrap_or("*")),
            );
            self.pointer.pop_back();
        }
    }
}

impl Change {
    /// Whether a value is the one that was written. The order in which items were appended does not count.
    pub(super) fn gives(&self, other: &Value, budget: &Budget) -> bool {
        match (&self.value, other) {
            (Value::Array(own), Value::Array(other)) if own.len() == other.len() => {
                budget.steps(own.len() * other.len()).is_err() || own.iter().all(|item| other.contains(item))
            }
            (own, other) => is_same(own, other, self.schema),
        }
    }

    /// The changed object without this change, and without the structs that only it has brought to the sample.
    pub(super) fn undone(&self, changed: &Value, sample: &Sample, budget: &Budget) -> Option<Value> {
        let former = self.former.as_ref()?;
        charge_json(changed, budget).ok()?;
        let (mut object, mut pointer) = (changed.clone(), self.pointer.as_ptr());
        if !former.is_null() {
            pointer.assign(&mut object, former.clone()).ok()?;
            return Some(object);
        }
        loop {
            pointer.delete(&mut object)?;
            pointer = pointer.parent()?;
            let is_empty = object.pointer(pointer.as_str())?.as_object().is_some_and(|it| it.is_empty());
            if !is_empty || sample.object.pointer(pointer.as_str()).is_some_and(Value::is_object) {
                return Some(object);
            }
        }
    }
}
