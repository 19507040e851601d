//! Lists as sets. Items are found by their hashes, so the work grows with the sum of the lengths.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use stile_lang::Budget;

use super::arguments::one_list;
use super::buffer::charge_reading;
use crate::function::Context;
use crate::{Error, Function, List, ListBuilder, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("sets.contains", (2, 2), |arguments, context| {
        let (whole, part) = two_lists(arguments)?;
        Ok(covers(whole, part, context.budget)?.into())
    }),
    Function::global("sets.equivalent", (2, 2), |arguments, context| {
        let (first, second) = two_lists(arguments)?;
        Ok((covers(first, second, context.budget)? && covers(second, first, context.budget)?).into())
    }),
    Function::global("sets.intersects", (2, 2), |arguments, context| {
        let (first, second) = two_lists(arguments)?;
        Ok(has_an_item(first, true, second, context.budget)?.into())
    }),
    Function::method("distinct", (0, 0), distinct),
];

/// If either list has no more items than this, comparing each pair is faster than hashing.
const FEW: usize = 8;
const STEPS_PER_HASH: usize = 4;

#[derive(Default)]
struct Set<'a> {
    keys: RandomState,
    items: HashMap<u64, Vec<Value<'a>>>,
}

impl<'a> Set<'a> {
    /// Adds an item, and says whether it is new.
    fn insert(&mut self, item: &Value<'a>, budget: &Budget) -> Result<bool> {
        let hash = self.hash(item, budget)?;
        let is_new = !self.has(hash, item, budget)?;
        if is_new {
            budget.allocate(4 * size_of::<Value<'_>>())?;
            self.items.entry(hash).or_insert_with(|| Vec::with_capacity(1)).push(item.clone());
        }
        Ok(is_new)
    }

    fn has(&self, hash: u64, item: &Value<'a>, budget: &Budget) -> Result<bool> {
        for candidate in self.items.get(&hash).into_iter().flatten() {
            if candidate.equals(item, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Equal values have one hash: numbers of all types are hashed as doubles, and a map in no order.
    fn hash(&self, value: &Value<'_>, budget: &Budget) -> Result<u64> {
        budget.steps(STEPS_PER_HASH)?;
        let keys = &self.keys;
        let of_bytes = |bytes: &[u8]| charge_reading(bytes.len(), budget).map(|()| keys.hash_one(bytes));
        match value {
            Value::String(text) => of_bytes(text.as_bytes()),
            Value::Bytes(bytes) => of_bytes(bytes),
            Value::List(list) => {
                list.iter().try_fold(0, |so_far, item| Ok(keys.hash_one((so_far, self.hash(&item, budget)?))))
            }
            Value::Map(map) => map.iter().try_fold(1u64, |sum, (key, member)| {
                Ok(sum.wrapping_add(keys.hash_one((self.hash(&key, budget)?, self.hash(&member, budget)?))))
            }),
            Value::Optional(Some(present)) => self.hash(&present.value, budget),
            Value::Bool(truth) => Ok(keys.hash_one(truth)),
            Value::Timestamp(time) => Ok(keys.hash_one(time.unix_nanos())),
            Value::Duration(nanoseconds) => Ok(keys.hash_one(nanoseconds)),
            // Adding zero takes the sign from a negative zero.
            other => Ok(keys.hash_one(other.as_double().map(|number| (number + 0.0).to_bits()))),
        }
    }
}

fn two_lists<'v, 'a>(arguments: &'v [Value<'a>]) -> Result<(&'v List<'a>, &'v List<'a>)> {
    match arguments {
        [Value::List(first), Value::List(second)] => Ok((first, second)),
        _ => Err(Error::Unfit),
    }
}

fn covers<'a>(whole: &List<'a>, part: &List<'a>, budget: &Budget) -> Result<bool> {
    Ok(!has_an_item(part, false, whole, budget)?)
}

/// Whether `list` has an item that is inside `other`, or else one that is outside it.
fn has_an_item<'a>(list: &List<'a>, is_inside: bool, other: &List<'a>, budget: &Budget) -> Result<bool> {
    let mut index = (list.len().min(other.len()) > FEW).then(Set::default);
    if let Some(set) = &mut index {
        other.iter().try_for_each(|item| set.insert(&item, budget).map(drop))?;
    }
    for item in list.iter() {
        budget.step()?;
        let is_found = match &index {
            Some(set) => set.has(set.hash(&item, budget)?, &item, budget)?,
            None => other.contains(&item, budget)?,
        };
        if is_found == is_inside {
            return Ok(true);
        }
    }
    Ok(false)
}

fn distinct<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (mut seen, mut firsts) = (Set::default(), ListBuilder::default());
    for item in one_list(arguments)?.iter() {
        if seen.insert(&item, context.budget)? {
            firsts.push(item, context.budget)?;
        }
    }
    Ok(firsts.finish())
}
