//! The second half of a strategic merge: merges a patch that has no anchors, as kustomize does.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Map, Value};
use stile_api::schema::Schema;
use stile_lang::{Budget, LimitError, charge_json};

use crate::patch::{describe, same_value};
use crate::values::scalar_text;

pub(crate) const DIRECTIVE: &str = "$patch";
/// For more, an index of the list costs less.
const MOST_ITEMS_TO_SEARCH_FOR: usize = 8;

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
        shape: &Schema,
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
    shape: &Schema,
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
    shape: &Schema,
    budget: &Budget,
) -> Result<(), MergeError> {
    budget.steps(list.len() / 4)?;
    // An item that has gone or moved leaves its slot empty, so that positions hold to the end.
    let mut slots: Vec<_> = std::mem::take(list).into_iter().map(Some).collect();
    let merge = |patch: &Patch<'_>, slot: &mut Option<Value>| {
        if !patch
            .merge_into(slot.get_or_insert_default(), shape.items(), budget)
            .map_err(|error| error.under("*"))?
        {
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
    let Some(keys) = shape.merge_keys() else {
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
    let mut index = match keys {
        [key] if keyed.len() > MOST_ITEMS_TO_SEARCH_FOR => Some(Index::new(key, &slots, budget)?),
        _ => None,
    };
    for patch in keyed {
        let identity = Identity::of(patch, keys)?;
        let moved = front.len();
        let candidates = match index.as_mut().and_then(|index| index.take(patch)) {
            Some(among_slots) => moved + among_slots.start..moved + among_slots.end,
            None => 0..moved + slots.len(),
        };
        budget.steps(candidates.len() / 4)?;
        let mut is_found = false;
        for position in candidates {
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

/// For each text of a merge key, the span of a list that holds its items, or none once a patch has moved them.
struct Index<'k> {
    key: &'k str,
    spans: HashMap<String, Option<Range<usize>>>,
}

impl<'k> Index<'k> {
    fn new(key: &'k str, slots: &[Option<Value>], budget: &Budget) -> Result<Self, LimitError> {
        budget.steps(slots.len())?;
        let mut spans = HashMap::<_, Option<Range<usize>>>::new();
        for (position, slot) in slots.iter().enumerate() {
            if let Some(text) = slot.as_ref().and_then(|item| scalar_text(item.get(key)?)) {
                budget.allocate(text.len())?;
                let span = spans.entry(text.into_owned()).or_default();
                span.get_or_insert(position..position).end = position + 1;
            }
        }
        Ok(Self { key, spans })
    }

    /// None if the whole list has to be searched, as it has for a number, which has several texts.
    fn take(&mut self, patch: &Patch<'_>) -> Option<Range<usize>> {
        let wanted = patch.member(self.key)?;
        let span = self.spans.insert(scalar_text(wanted)?.into_owned(), None).unwrap_or(Some(0..0));
        span.filter(|_| wanted.is_string())
    }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_patch_finds_repeated_new_and_numbered_items() {
        let names = ["c", "a", "new", "7", "c", "new", "d", "e", "f"].map(|name| json!(name));
        let scalar = |value: Value| Patch::Scalar(Cow::Owned(value));
        let item = |(turn, name): (usize, &Value)| {
            Item::Keyed(Patch::Map(vec![("name", scalar(name.clone())), ("turn", scalar(turn.into()))]))
        };
        let items: Vec<_> = names.iter().enumerate().map(item).collect();
        assert!(items.len() > MOST_ITEMS_TO_SEARCH_FOR);
        let mut list = [json!("a"), json!("b"), json!("a"), json!(7), json!("c")]
            .map(|name| json!({"name": name}))
            .to_vec();

        let shape = Schema::pod_spec().member("containers");
        merge_list(&items, &mut list, shape, &Budget::default()).unwrap();
        let found: Vec<_> = list.iter().map(|item| json!([item["name"], item["turn"]])).collect();
        let want = json!([
            ["c", 4],
            ["a", 1],
            ["a", 1],
            ["new", 5],
            ["7", 3],
            ["d", 6],
            ["e", 7],
            ["f", 8],
            ["b", null]
        ]);
        assert_eq!(json!(found), want);
    }
}
