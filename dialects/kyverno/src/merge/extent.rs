//! How much of an object some anchored patches can read or write, so that a merge copies and compares only that.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use stile_lang::{Budget, LimitError, charge_json};

use super::{AnchoredPatch, DIRECTIVE, Shape};

pub(super) enum Extent {
    Whole,
    /// Only these members of a map.
    Members(BTreeMap<String, Extent>),
}

impl Default for Extent {
    fn default() -> Self {
        Self::Members(BTreeMap::new())
    }
}

impl Extent {
    /// Widens the extent by the members that an anchored patch names, and brings those from `original` into `copy`.
    pub(super) fn widen(
        &mut self,
        anchored: &AnchoredPatch,
        original: &Value,
        copy: &mut Value,
        shape: Shape,
        budget: &Budget,
    ) -> Result<(), LimitError> {
        let (Self::Members(extents), AnchoredPatch::Map { conditions, members }, Value::Object(copy)) =
            (self, anchored, copy)
        else {
            return Ok(());
        };
        let tested = conditions.iter().map(|condition| (&condition.key, None));
        for (key, inner) in tested.chain(members.iter().map(|member| (&member.key, Some(member)))) {
            budget.step()?;
            let Some(original) = original.get(key) else { continue };
            if !extents.contains_key(key) {
                budget.allocate(2 * key.len() + size_of::<Value>())?;
                extents.insert(key.clone(), Self::default());
                copy.insert(key.clone(), Map::new().into());
            }
            let (Some(extent), Some(copy)) = (extents.get_mut(key), copy.get_mut(key)) else { continue };
            // A default asks whether a map is empty, and a custom field's shape depends on all that is in it.
            let shape = shape.child(key, None);
            let is_partial = original.is_object() && matches!(shape, Shape::Known(_));
            match inner.filter(|member| is_partial && !member.is_default).map(|member| &member.anchored) {
                // A directive is about the members that are not named too.
                Some(inner @ AnchoredPatch::Map { members, .. })
                    if members.iter().all(|each| each.key != DIRECTIVE) =>
                {
                    extent.widen(inner, original, copy, shape, budget)?;
                }
                _ => extent.complete(original, copy, budget)?,
            }
        }
        Ok(())
    }

    /// Brings in all that `copy` still lacks.
    fn complete(&mut self, original: &Value, copy: &mut Value, budget: &Budget) -> Result<(), LimitError> {
        let Self::Members(mut extents) = std::mem::replace(self, Self::Whole) else { return Ok(()) };
        let (Value::Object(original), Value::Object(copy)) = (original, &mut *copy) else {
            charge_json(original, budget)?;
            *copy = original.clone();
            return Ok(());
        };
        for (key, original) in original {
            match (extents.get_mut(key), copy.get_mut(key)) {
                (Some(extent), Some(copy)) => extent.complete(original, copy, budget)?,
                // An earlier merge has removed it.
                (Some(_), None) => {}
                (None, _) => {
                    budget.allocate(key.len())?;
                    charge_json(original, budget)?;
                    copy.insert(key.clone(), original.clone());
                }
            }
        }
        Ok(())
    }
}
