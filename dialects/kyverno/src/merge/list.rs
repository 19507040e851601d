//! Merges the entries of a patch into a list. No item that is there moves, and a new one follows the entry before it.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;
use stile_engine::model::same_value;
use stile_lang::{Budget, LimitError};

use super::identity::{Identity, Keys, NAME, first_text};
use super::plain_patch::{DIRECTIVE, MergeError, PlainPatch};

/// The most entries that each search the list for their item. For more, an index of the list costs less.
const MOST_ITEMS_TO_SEARCH_FOR: usize = 8;

pub(super) struct List<'o> {
    pub(super) items: Vec<Item<'o>>,
    /// The list's merge keys. Without them the patch replaces the list, unless it is anchored.
    pub(super) keys: Option<Keys>,
    /// Whether one of the entries was for the items that meet its anchors.
    pub(super) is_anchored: bool,
}

pub(super) enum Item<'o> {
    /// An entry that finds its item by the list's merge keys, or else is a new one.
    Keyed(PlainPatch<'o>),
    /// An entry for the item at this position, which may need no change.
    At(usize, Option<PlainPatch<'o>>),
}

impl Item<'_> {
    /// The list's `$patch`, which stands in an item that has nothing else.
    pub(super) fn directive(&self) -> Option<&Value> {
        match self {
            Self::Keyed(patch @ PlainPatch::Map(members)) if members.len() == 1 => patch.member(DIRECTIVE),
            _ => None,
        }
    }

    pub(super) fn into_owned(self) -> Item<'static> {
        match self {
            Self::Keyed(patch) => Item::Keyed(patch.into_owned()),
            Self::At(position, patch) => Item::At(position, patch.map(PlainPatch::into_owned)),
        }
    }
}

impl List<'_> {
    /// Merges the entries into a list. Under `$patch: replace`, only the items that an anchored entry has picked stay.
    pub(super) fn merge_into(
        &self,
        list: &mut Vec<Value>,
        is_replaced: bool,
        budget: &Budget,
    ) -> Result<(), MergeError> {
        budget.steps(list.len() / 4)?;
        let mut chain = Chain::new(std::mem::take(list), budget);
        if is_replaced || self.keys.is_none() && !self.is_anchored {
            let picked =
                |item: &Item<'_>| if let Item::At(position, _) = item { Some(*position) } else { None };
            chain.keep_only(&self.items.iter().filter_map(picked).collect());
        }
        let sought = self.items.iter().filter(|item| matches!(item, Item::Keyed(_))).count();
        if let Some(keys) = self.keys.filter(|_| sought > MOST_ITEMS_TO_SEARCH_FOR) {
            chain.index_by(keys)?;
        }
        for item in self.items.iter().filter(|item| item.directive().is_none()) {
            match item {
                Item::At(position, patch) => {
                    let key = self.keys.and_then(<[_]>::first);
                    let erases =
                        |key: &&&str| patch.iter().any(|it| it.member(key).is_some_and(Value::is_null));
                    if let Some(key) = key.filter(erases) {
                        return Err(needs_key(key));
                    }
                    chain.change(*position, patch.as_ref())?;
                }
                Item::Keyed(patch) => {
                    let found = self.find(patch, &chain)?;
                    if found.is_empty() {
                        chain.add(patch)?;
                    }
                    found.into_iter().try_for_each(|slot| chain.change(slot, Some(patch)))?;
                }
            }
        }
        *list = chain.into_items();
        Ok(())
    }

    /// The slots of the items that an entry with no anchor stands for.
    fn find(&self, patch: &PlainPatch<'_>, chain: &Chain<'_>) -> Result<Vec<usize>, MergeError> {
        let identity = match (self.keys, patch) {
            (Some([]), PlainPatch::Scalar(value)) => Identity::of_scalar(value),
            (Some([]), _) => return Err(MergeError::new("takes only scalars".to_owned())),
            (Some(keys @ [first, ..]), _) => {
                Some(Identity::of_map(keys, |key| patch.member(key)).ok_or_else(|| needs_key(first))?)
            }
            (None, _) if self.is_anchored => match Identity::of_map(&[NAME], |key| patch.member(key)) {
                // The list keeps its items, so the entry must not be added again at each update.
                None => return chain.find_equal(patch),
                named => named,
            },
            (None, _) => None,
        };
        Ok(identity.map(|identity| chain.find(&identity)).transpose()?.unwrap_or_default())
    }
}

fn needs_key(key: &str) -> MergeError {
    MergeError::new(format!("is merged by `{key}`, so each item of the patch needs one that is not null"))
}

/// A list in which each item keeps its slot, however many are added before it or deleted.
struct Chain<'b> {
    /// The items that were there come first, so their slots are their positions.
    slots: Vec<Slot>,
    first: Option<usize>,
    /// The slot that the last entry was for.
    cursor: Option<usize>,
    /// The slots that have had each text as their first merge key.
    index: Option<(Keys, HashMap<String, BTreeSet<usize>>)>,
    budget: &'b Budget,
}

struct Slot {
    item: Option<Value>,
    next: Option<usize>,
}

impl<'b> Chain<'b> {
    fn new(items: Vec<Value>, budget: &'b Budget) -> Self {
        let length = items.len();
        let link = |slot: usize| (slot < length).then_some(slot);
        let slots =
            items.into_iter().zip(1..).map(|(item, next)| Slot { item: Some(item), next: link(next) });
        Self { slots: slots.collect(), first: link(0), cursor: None, index: None, budget }
    }

    fn keep_only(&mut self, kept: &BTreeSet<usize>) {
        let others = self.slots.iter_mut().enumerate().filter(|(slot, _)| !kept.contains(slot));
        for (_, slot) in others {
            slot.item = None;
        }
    }

    fn item(&self, slot: usize) -> Option<&Value> {
        self.slots.get(slot)?.item.as_ref()
    }

    fn index_by(&mut self, keys: Keys) -> Result<(), LimitError> {
        self.index = Some((keys, HashMap::new()));
        (0..self.slots.len()).try_for_each(|slot| self.note_key(slot))
    }

    fn note_key(&mut self, slot: usize) -> Result<(), LimitError> {
        let item = self.slots.get(slot).and_then(|slot| slot.item.as_ref());
        if let (Some((keys, index)), Some(item)) = (&mut self.index, item)
            && let Some(text) = first_text(keys, item)
        {
            self.budget.allocate(text.len() + size_of::<Value>())?;
            index.entry(text.into_owned()).or_default().insert(slot);
        }
        Ok(())
    }

    fn find(&self, identity: &Identity<'_>) -> Result<Vec<usize>, LimitError> {
        let is_its = |slot: &usize| self.item(*slot).is_some_and(|item| identity.is_of(item));
        let Some((_, index)) = &self.index else {
            self.budget.steps(self.slots.len() / 4)?;
            return Ok((0..self.slots.len()).filter(is_its).collect());
        };
        let Some(slots) = index.get(&*identity.text) else { return Ok(Vec::new()) };
        self.budget.steps(slots.len())?;
        Ok(slots.iter().copied().filter(is_its).collect())
    }

    fn find_equal(&self, patch: &PlainPatch<'_>) -> Result<Vec<usize>, MergeError> {
        let Some(written) = self.merged(patch, Value::Null)? else { return Ok(Vec::new()) };
        self.budget.steps(self.slots.len())?;
        let is_equal = |slot: &usize| self.item(*slot).is_some_and(|item| same_value(item, &written));
        Ok((0..self.slots.len()).filter(is_equal).collect())
    }

    /// The item with the patch merged in. None if the patch deletes it.
    fn merged(&self, patch: &PlainPatch<'_>, mut item: Value) -> Result<Option<Value>, MergeError> {
        let stays = patch.merge_into(&mut item, self.budget).map_err(|error| error.under("*"))?;
        Ok(stays.then_some(item))
    }

    fn change(&mut self, slot: usize, patch: Option<&PlainPatch<'_>>) -> Result<(), MergeError> {
        let Some(item) = self.slots.get_mut(slot).and_then(|slot| slot.item.take()) else { return Ok(()) };
        let item = match patch {
            Some(patch) => self.merged(patch, item)?,
            None => Some(item),
        };
        if let Some(slot) = self.slots.get_mut(slot) {
            slot.item = item;
        }
        self.cursor = Some(slot);
        Ok(self.note_key(slot)?)
    }

    fn add(&mut self, patch: &PlainPatch<'_>) -> Result<(), MergeError> {
        let (item, slot) = (self.merged(patch, Value::Null)?, self.slots.len());
        let before = self.cursor.and_then(|cursor| self.slots.get_mut(cursor));
        let next = before.map_or(&mut self.first, |before| &mut before.next).replace(slot);
        self.slots.push(Slot { item, next });
        self.cursor = Some(slot);
        Ok(self.note_key(slot)?)
    }

    fn into_items(mut self) -> Vec<Value> {
        let (mut items, mut next) = (Vec::with_capacity(self.slots.len()), self.first);
        while let Some(slot) = next.and_then(|next| self.slots.get_mut(next)) {
            items.extend(slot.item.take());
            next = slot.next;
        }
        items
    }
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use serde_json::json;

    use super::*;

    /// Merges entries with these names, each of which notes its turn, and gives the names and turns that result.
    fn merge(names: &[Value], existing: &[Value], budget: &Budget) -> Value {
        let scalar = |value: Value| PlainPatch::Scalar(Cow::Owned(value));
        let item = |(turn, name): (usize, &Value)| {
            let members = [("name".into(), scalar(name.clone())), ("turn".into(), scalar(turn.into()))];
            Item::Keyed(PlainPatch::Map(members.into()))
        };
        let items = names.iter().enumerate().map(item).collect();
        let mut list = existing.iter().map(|name| json!({"name": name})).collect();
        List { items, keys: Some(&[NAME]), is_anchored: false }.merge_into(&mut list, false, budget).unwrap();
        list.iter().map(|item| json!([item["name"], item["turn"]])).collect()
    }

    #[test]
    fn a_long_patch_finds_repeated_new_and_numbered_items() {
        let names = ["c", "a", "new", "7", "c", "new", "d", "e", "f"].map(|name| json!(name));
        assert!(names.len() > MOST_ITEMS_TO_SEARCH_FOR);
        let existing = [json!("a"), json!("b"), json!("a"), json!(7), json!("c")];
        let want = json!([
            ["a", 1],
            ["b", null],
            ["a", 1],
            ["new", 5],
            ["d", 6],
            ["e", 7],
            ["f", 8],
            ["7", 3],
            ["c", 4]
        ]);
        assert_eq!(merge(&names, &existing, &Budget::default()), want);
    }

    #[test]
    fn twice_the_entries_and_items_cost_twice_the_steps() {
        let steps = |count: u64| {
            let budget = Budget::default();
            let before = budget.remaining().steps;
            let names: Vec<_> = (0..count).map(Value::from).collect();
            let existing: Vec<_> = names.iter().rev().step_by(2).cloned().collect();
            assert_eq!(merge(&names, &existing, &budget).as_array().unwrap().len(), names.len());
            before - budget.remaining().steps
        };
        assert!(steps(4000) < steps(2000) * 21 / 10);
    }
}
