//! The second half of a strategic merge: merges a patch that has no anchors, as kustomize does.

use std::borrow::Cow;

use serde_json::{Map, Value};
use stile_lang::{Budget, LimitError, charge_json};

use super::Shape;
use crate::patch::{describe, same_value};
use crate::steps::scalar_text;

pub(crate) const DIRECTIVE: &str = "$patch";

pub(super) enum Patch<'o> {
    Scalar(Cow<'o, Value>),
    Map(Vec<(&'o str, Patch<'o>)>),
    List(Vec<Item<'o>>),
}

pub(super) enum Item<'o> {
    /// It finds its item by the list's merge keys. If the list has none, such items replace it.
    Keyed(Patch<'o>),
    /// It is for the item at this position.
    At(usize, Patch<'o>),
}

/// Why a patch does not fit the object. It names paths and types, never values.
#[derive(Debug, thiserror::Error)]
pub(crate) enum MergeError {
    #[error("{path} {cause}")]
    Misfit { path: String, cause: String },
    #[error(transparent)]
    Limit(#[from] LimitError),
}

impl MergeError {
    fn new(cause: String) -> Self {
        Self::Misfit { path: String::new(), cause }
    }

    fn under(mut self, key: &str) -> Self {
        if let Self::Misfit { path, .. } = &mut self {
            *path = format!("/{key}{path}");
        }
        self
    }
}

#[derive(PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Patch<'_> {
    /// Merges into a value, where null stands for none. Says whether the value is to stay.
    pub(super) fn merge_into(
        &self,
        target: &mut Value,
        shape: &Shape,
        budget: &Budget,
    ) -> Result<bool, MergeError> {
        budget.steps(2)?;
        let misfit = |target: &Value, own: &str| {
            Err(MergeError::new(format!("is {}, so {own} cannot be merged into it", describe(target))))
        };
        match self.directive()? {
            Directive::Delete => return Ok(false),
            Directive::Replace => *target = Value::Null,
            Directive::Merge => {}
        }
        match (self, &mut *target) {
            (Self::Scalar(value), _) if value.is_null() => return Ok(false),
            (Self::Scalar(value), Value::Array(_) | Value::Object(_)) => {
                return misfit(target, describe(value));
            }
            (Self::Scalar(value), target) => {
                charge_json(value, budget)?;
                *target =
                    if target.is_string() { scalar_text(value).into() } else { value.clone().into_owned() };
            }
            (Self::Map(members), Value::Object(map)) => merge_map(members, map, shape, budget)?,
            (Self::List(items), Value::Array(list)) => merge_list(items, list, shape, budget)?,
            (Self::Map(members), Value::Null) => {
                let mut map = Map::new();
                merge_map(members, &mut map, shape, budget)?;
                *target = map.into();
            }
            (Self::List(items), Value::Null) => {
                let mut list = Vec::new();
                merge_list(items, &mut list, shape, budget)?;
                *target = list.into();
            }
            (Self::Map(_), _) => return misfit(target, "a map"),
            (Self::List(_), _) => return misfit(target, "a list"),
        }
        Ok(true)
    }

    /// That of a list stands in an item that has nothing else.
    fn directive(&self) -> Result<Directive, MergeError> {
        let word = match self {
            Self::List(items) => items.iter().find_map(Item::directive),
            patch => patch.member(DIRECTIVE),
        };
        match word.map(Value::as_str) {
            None | Some(Some("merge")) => Ok(Directive::Merge),
            Some(Some("replace")) => Ok(Directive::Replace),
            Some(Some("delete")) => Ok(Directive::Delete),
            _ => {
                Err(MergeError::new(format!("is given a `{DIRECTIVE}` that is not merge, replace or delete")))
            }
        }
    }

    fn member(&self, key: &str) -> Option<&Value> {
        let Self::Map(members) = self else { return None };
        members.iter().find(|(own, _)| *own == key).and_then(|(_, member)| member.scalar())
    }

    fn scalar(&self) -> Option<&Value> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }
}

impl Item<'_> {
    fn directive(&self) -> Option<&Value> {
        match self {
            Self::Keyed(patch @ Patch::Map(members)) if members.len() == 1 => patch.member(DIRECTIVE),
            _ => None,
        }
    }
}

fn merge_map(
    members: &[(&str, Patch<'_>)],
    map: &mut Map<String, Value>,
    shape: &Shape,
    budget: &Budget,
) -> Result<(), MergeError> {
    for (key, patch) in members.iter().filter(|(key, _)| *key != DIRECTIVE) {
        budget.allocate(key.len() + size_of::<Value>())?;
        let target = map.entry(*key).or_insert(Value::Null);
        if !patch.merge_into(target, shape.member(key), budget).map_err(|error| error.under(key))? {
            budget.steps(map.len() / 8)?;
            map.shift_remove(*key);
        }
    }
    Ok(())
}

fn merge_list(
    items: &[Item<'_>],
    list: &mut Vec<Value>,
    shape: &Shape,
    budget: &Budget,
) -> Result<(), MergeError> {
    budget.steps(list.len() / 4)?;
    // An item that has gone or moved leaves its slot empty, so that positions hold to the end.
    let mut slots: Vec<_> = std::mem::take(list).into_iter().map(Some).collect();
    let merge = |patch: &Patch<'_>, slot: &mut Option<Value>| {
        if !patch.merge_into(slot.get_or_insert_default(), shape, budget).map_err(|error| error.under("*"))? {
            *slot = None;
        }
        Ok::<_, MergeError>(())
    };
    let mut keyed = Vec::new();
    for item in items.iter().filter(|item| item.directive().is_none()) {
        match item {
            Item::Keyed(patch) => keyed.push(patch),
            Item::At(position, patch) => {
                slots
                    .get_mut(*position)
                    .filter(|slot| slot.is_some())
                    .map_or(Ok(()), |slot| merge(patch, slot))?;
            }
        }
    }
    let mut front = Vec::new();
    let Some(keys) = &shape.keys else {
        if keyed.len() == items.len() || !keyed.is_empty() {
            slots.clear();
        }
        for patch in keyed {
            slots.push(None);
            slots.last_mut().map_or(Ok(()), |slot| merge(patch, slot))?;
        }
        list.extend(slots.into_iter().flatten());
        return Ok(());
    };
    let has_second_key = keys.get(1).is_some_and(|key| {
        slots.iter().flatten().any(|item| item.get(key).is_some())
            || keyed.iter().any(|patch| patch.member(key).is_some())
    });
    for patch in keyed {
        let identity = Identity::of(patch, keys)?;
        budget.steps((front.len() + slots.len()) / 4)?;
        let mut is_found = false;
        let moved = front.len();
        for position in 0..moved + slots.len() {
            let slot =
                if position < moved { front.get_mut(position) } else { slots.get_mut(position - moved) };
            let Some((likeness, slot)) =
                slot.and_then(|slot| Some((identity.likeness(slot.as_ref()?)?, slot)))
            else {
                continue;
            };
            is_found = true;
            if likeness == Likeness::Same {
                merge(patch, slot)?;
                let item = slot.take_if(|_| position >= moved && !has_second_key);
                front.extend(item.map(Some));
            }
        }
        if !is_found {
            let mut slot = None;
            merge(patch, &mut slot)?;
            front.push(slot);
        }
    }
    list.extend(front.into_iter().chain(slots).flatten());
    Ok(())
}

/// What tells an item of a list from the others.
enum Identity<'p> {
    Whole(&'p Value),
    Keys(Vec<(&'p str, Option<&'p Value>)>),
}

#[derive(PartialEq)]
enum Likeness {
    Same,
    /// Only one of the two has a second key, such as a port's protocol. The patch then has no effect.
    Unsure,
}

impl<'p> Identity<'p> {
    fn of(patch: &'p Patch<'_>, keys: &[&'p str]) -> Result<Self, MergeError> {
        match (keys.first(), patch.scalar()) {
            (None, Some(value)) => Ok(Self::Whole(value)),
            (None, None) => Err(MergeError::new("takes only scalars".to_owned())),
            (Some(key), _) if patch.member(key).is_none() => {
                Err(MergeError::new(format!("is merged by `{key}`, so each item of the patch needs one")))
            }
            _ => Ok(Self::Keys(keys.iter().map(|key| (*key, patch.member(key))).collect())),
        }
    }

    fn likeness(&self, item: &Value) -> Option<Likeness> {
        let is_same = |a, b| same_value(a, b) || scalar_text(a) == scalar_text(b);
        let keys = match self {
            Self::Whole(value) => return is_same(value, item).then_some(Likeness::Same),
            Self::Keys(keys) => keys,
        };
        keys.iter().enumerate().try_fold(Likeness::Same, |likeness, (position, (key, own))| {
            match (own, item.get(key)) {
                (Some(own), Some(other)) => is_same(own, other).then_some(likeness),
                (None, None) => Some(likeness),
                _ => (position > 0).then_some(Likeness::Unsure),
            }
        })
    }
}
