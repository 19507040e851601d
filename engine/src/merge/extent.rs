//! How much of an object some overlays can read or write, so that a merge copies and compares only that.

use serde_json::{Map, Value};
use stile_lang::{Budget, LimitError, charge_json};

use super::{DIRECTIVE, Overlay};

pub(super) enum Extent<'o> {
    Whole,
    /// Of a map, only these members.
    Members(Vec<(&'o str, Extent<'o>)>),
}

impl<'o> Extent<'o> {
    /// Widens it by the members that an overlay names.
    pub(super) fn add_members(&mut self, overlay: &'o Overlay, budget: &Budget) -> Result<(), LimitError> {
        let Overlay::Map { conditions, members } = overlay else { return Ok(()) };
        for condition in conditions {
            self.member(&condition.key, budget)?.into_iter().for_each(|extent| *extent = Self::Whole);
        }
        for member in members {
            match (self.member(&member.key, budget)?, &member.overlay) {
                (None, _) => {}
                // A directive is about the members that are not named too.
                (Some(extent), inner @ Overlay::Map { members, .. })
                    if members.iter().all(|each| each.key != DIRECTIVE) =>
                {
                    extent.add_members(inner, budget)?;
                }
                (Some(extent), _) => *extent = Self::Whole,
            }
        }
        Ok(())
    }

    /// None if all of it is in already.
    fn member(&mut self, key: &'o str, budget: &Budget) -> Result<Option<&mut Self>, LimitError> {
        let Self::Members(members) = self else { return Ok(None) };
        budget.steps(1 + members.len() / 16)?;
        let position = members.iter().position(|(own, _)| *own == key).unwrap_or_else(|| {
            members.push((key, Self::Members(Vec::new())));
            members.len() - 1
        });
        Ok(members.get_mut(position).map(|(_, extent)| extent))
    }

    /// That much of a value.
    pub(super) fn copy(&self, value: &Value, budget: &Budget) -> Result<Value, LimitError> {
        let (Self::Members(members), Value::Object(map)) = (self, value) else {
            charge_json(value, budget)?;
            return Ok(value.clone());
        };
        let mut copy = Map::new();
        for (key, extent) in members {
            if let Some(member) = map.get(*key) {
                budget.allocate(key.len() + size_of::<Value>())?;
                copy.insert((*key).to_owned(), extent.copy(member, budget)?);
            }
        }
        Ok(copy.into())
    }
}
