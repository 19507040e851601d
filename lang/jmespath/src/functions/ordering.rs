//! Sorting, and the least and greatest of an array.

use std::cmp::Ordering;

use super::{Arguments, Function, function};
use crate::ast::Node;
use crate::error::Outcome;
use crate::value::{Value, View, charge_sort};

pub(super) const FUNCTIONS: &[Function] = &[
    function("sort", 1, |a| sort(a, None)),
    function("min", 1, |a| extreme(a, None, Ordering::Less)),
    function("max", 1, |a| extreme(a, None, Ordering::Greater)),
    function("sort_by", 2, |a| sort(a, Some(a.reference(1)?))).with_reference(1),
    function("min_by", 2, |a| extreme(a, Some(a.reference(1)?), Ordering::Less)).with_reference(1),
    function("max_by", 2, |a| extreme(a, Some(a.reference(1)?), Ordering::Greater)).with_reference(1),
];

struct Keyed<'a> {
    key: Value<'a>,
    item: Value<'a>,
}

impl Keyed<'_> {
    fn key_length(&self) -> usize {
        self.key.as_str().map_or(0, str::len)
    }

    /// A total order, which sorting needs: NaN comes first, as in Go.
    fn order(&self, other: &Self) -> Ordering {
        match (self.key.view(), other.key.view()) {
            (View::Number(left), View::Number(right)) => {
                self.key.numeric_order(&other.key).unwrap_or_else(|| right.is_nan().cmp(&left.is_nan()))
            }
            _ => self.key.as_bytes().cmp(&other.key.as_bytes()),
        }
    }
}

fn sort<'a>(a: &Arguments<'_, 'a>, by: Option<&'a Node>) -> Outcome<'a> {
    let mut keyed = keyed(a, by)?;
    charge_sort(keyed.iter().map(Keyed::key_length), a.budget)?;
    keyed.sort_by(Keyed::order);
    Ok(Value::list(keyed.into_iter().map(|keyed| keyed.item), a.budget)?)
}

/// The least or the greatest item. Of several that tie, the first wins.
fn extreme<'a>(a: &Arguments<'_, 'a>, by: Option<&'a Node>, better: Ordering) -> Outcome<'a> {
    let keyed = keyed(a, by)?;
    keyed.iter().try_for_each(|keyed| a.budget.scan(keyed.key_length()))?;
    let best = keyed.into_iter().reduce(|best, next| if next.order(&best) == better { next } else { best });
    Ok(best.map(|best| best.item).unwrap_or_default())
}

fn keyed<'a>(a: &Arguments<'_, 'a>, by: Option<&'a Node>) -> Outcome<'a, Vec<Keyed<'a>>> {
    let items = a.items(0)?;
    // Kyverno does not evaluate the key of a lone item, so that key may be anything.
    if by.is_some() && items.len() == 1 {
        return Ok(vec![Keyed { key: Value::Null, item: items.at(0) }]);
    }
    a.budget.allocate(items.len().saturating_mul(size_of::<Keyed<'_>>()))?;
    let mut keyed = Vec::with_capacity(items.len());
    for item in items.iter() {
        let key = by.map_or_else(|| Ok(item.clone()), |by| a.evaluator.part(by, &item))?;
        keyed.push(Keyed { key, item });
    }
    let all = |test: fn(&Value<'a>) -> bool| keyed.iter().all(|keyed| test(&keyed.key));
    if all(|key| key.as_number().is_some()) || all(|key| key.as_str().is_some()) {
        return Ok(keyed);
    }
    Err(a.fault_in(usize::from(by.is_some()), "can order only numbers alone, or strings alone"))
}
