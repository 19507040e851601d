//! The package `list`.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::builtins::{allows_count, at_least};
use super::{Call, Package, function, test};
use crate::eval::Requirement;
use crate::eval::error::{Outcome, Severity, recover};
use crate::eval::node::Source;
use crate::eval::value::Value;
use crate::kinds::Kinds;
use crate::number::Decimal;
use crate::syntax::ast::{Binary, Comparison, Kind, Label};

pub(super) static PACKAGE: Package = Package {
    path: "list",
    constants: &[
        ("Comparer", "{T: _, x: T, y: T, less: bool}"),
        ("Ascending", "{T: number | string, x: T, y: T, less: bool & x < y}"),
        ("Descending", "{T: number | string, x: T, y: T, less: bool & x > y}"),
    ],
    functions: &[
        function("Avg", "l", |c| {
            let mean = fold(c, 0, Decimal::plus)?.over(&Decimal::int(c.elements(0)?.len()));
            c.computed(mean.ok_or_else(|| c.error(EMPTY))?)
        }),
        function("Concat", "l", |c| {
            let lists =
                c.elements(0)?.into_iter().map(|list| c.as_items(list)).collect::<Outcome<'_, Vec<_>>>()?;
            c.list(lists.into_iter().flat_map(|items| items.iter(c)).map(Ok))
        }),
        test("Contains", "lv", contains),
        function("Drop", "li", |c| part(c, c.count(1)?, usize::MAX)),
        function("FlattenN", "vi", |c| {
            let mut flat = Vec::new();
            flatten(c, c.value(0), c.limit(1)?, &mut flat)?;
            c.slice(&flat).map(Value::List)
        }),
        test("IsSorted", "lv", |c| is_sorted(&c.elements(0)?, |x, y| less(c, x, y))),
        test("IsSortedStrings", "l", |c| Ok(c.strs(0)?.is_sorted().into())),
        test("MatchN", "lxx", match_n),
        function("Max", "l", |c| extreme(c, Ordering::Greater)),
        test("MaxItems", "li", |c| Ok((c.as_items(c.value(0))?.len() as i64 <= c.int(1)?).into())),
        function("Min", "l", |c| extreme(c, Ordering::Less)),
        test("MinItems", "li", |c| at_least(c, c.as_items(c.value(0))?.len(), c.is_open_list(c.value(0))?)),
        function("Product", "l", |c| c.computed(fold(c, 1, Decimal::times)?)),
        function("Range", "nnn", range),
        function("Repeat", "li", |c| Ok(c.repeat(c.value(0), c.int(1)?)?.unwrap_or(Value::Null))),
        function("Reverse", "l", |c| c.list(c.elements(0)?.into_iter().rev().map(Ok))),
        function("Slice", "lii", |c| c.sublist(c.as_items(c.value(0))?, c.count(1)?, c.count(2)?)),
        function("Sort", "lv", sort),
        function("SortStable", "lv", sort),
        function("SortStrings", "l", |c| {
            let mut texts = c.strs(0)?;
            c.budget.steps(texts.len() * 4)?;
            texts.sort_unstable();
            c.strings(texts)
        }),
        function("Sum", "l", |c| c.computed(fold(c, 0, Decimal::plus)?)),
        function("Take", "li", |c| part(c, 0, c.count(1)?)),
        test("UniqueItems", "l", unique_items),
    ],
};

const EMPTY: &str = "the list is empty";

fn part<'a>(c: &Call<'_, 'a>, low: usize, high: usize) -> Outcome<'a> {
    let items = c.as_items(c.value(0))?;
    c.sublist(items, low.min(items.len()), high.min(items.len()))
}

fn fold<'a>(
    c: &Call<'_, 'a>,
    start: i64,
    combine: fn(&Decimal, &Decimal) -> Decimal,
) -> Outcome<'a, Decimal> {
    c.elements(0)?.into_iter().try_fold(Decimal::int(start), |total, element| {
        c.budget.steps(total.cost())?;
        Ok(combine(&total, &*c.as_number(element)?))
    })
}

fn extreme<'a>(c: &Call<'_, 'a>, wanted: Ordering) -> Outcome<'a> {
    let mut best: Option<Decimal> = None;
    for element in c.elements(0)? {
        let number = c.as_number(element)?;
        c.budget.steps(best.as_ref().map_or(0, Decimal::cost))?;
        if best.as_ref().is_none_or(|best| number.compare(best) == wanted) {
            best = Some(number.into_owned());
        }
    }
    c.computed(best.ok_or_else(|| c.error(EMPTY))?)
}

fn range<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (start, end, step) = (c.value(0), c.value(1), c.value(2));
    let onward = c
        .order(Value::Int(0), step)?
        .filter(|order| order.is_ne())
        .ok_or_else(|| c.error("the step is 0"))?;
    if c.order(start, end)? == Some(onward.reverse()) {
        return Err(c.error("the step leads away from the end"));
    }
    let (mut values, mut next) = (Vec::new(), start);
    while c.order(next, end)? == Some(onward) {
        c.step()?;
        c.budget.allocate(size_of::<Value<'a>>())?;
        values.push(if let Value::Decimal(number) = next { c.computed(number.clone())? } else { next });
        next = c.binary(Binary::Add, next, step)?;
    }
    c.slice(&values).map(Value::List)
}

fn flatten<'a>(
    c: &Call<'_, 'a>,
    list: Value<'a>,
    depth: usize,
    flat: &mut Vec<Value<'a>>,
) -> Outcome<'a, ()> {
    let _depth = c.descend()?;
    for item in c.as_items(list)?.iter(c) {
        c.step()?;
        c.budget.allocate(size_of::<Value<'a>>())?;
        let forced = recover(c.force(item))?;
        match forced.filter(|value| depth > 0 && value.kinds() == Kinds::LIST) {
            Some(inner) => flatten(c, inner, depth - 1, flat)?,
            None => flat.push(forced.unwrap_or(item)),
        }
    }
    Ok(())
}

fn contains<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    for item in c.as_items(c.value(0))?.iter(c) {
        if c.same_in_full(item, c.value(1))? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn unique_items<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    // Only items with the same text can be equal, which makes the usual list of names linear.
    let mut seen: HashMap<Option<&[u8]>, Vec<Value<'a>>> = HashMap::new();
    for item in c.elements(0)? {
        let forced = recover(c.force(item))?;
        let text = forced.and_then(Value::as_bytes);
        c.budget.scan(text.map_or(0, <[u8]>::len))?;
        let rivals = seen.entry(text).or_default();
        for rival in rivals.iter() {
            if !c.same_item(*rival, item)? {
                continue;
            }
            if forced.is_none() && c.is_validator() {
                return Err(c.complaint(Severity::Incomplete, "two items are not concrete, and may be equal"));
            }
            return Ok(false.into());
        }
        rivals.push(item);
    }
    Ok(true.into())
}

fn match_n<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let mut matched = 0;
    for item in c.elements(0)? {
        matched +=
            usize::from(recover(c.require(c.against(item, c.value(2)), Requirement::Given))?.is_some());
    }
    allows_count(c, matched).map(Value::Bool)
}

/// Asks the comparer, which is the second argument.
fn less<'a>(c: &Call<'_, 'a>, x: Value<'a>, y: Value<'a>) -> Outcome<'a, bool> {
    c.step()?;
    let verdict = match c.written.get(1).map(|comparer| &comparer.kind) {
        Some(Kind::Constant(order @ ("Ascending" | "Descending"), _)) => {
            let comparison = if *order == "Ascending" { Comparison::Less } else { Comparison::Greater };
            c.binary(Binary::Compare(comparison), c.force(x)?, c.force(y)?)?
        }
        _ => {
            let pair = c.record(&[("x", x), ("y", y)])?;
            let comparer = c.anonymous(c.site, [Source::Value(c.value(1)), Source::Value(pair)]);
            c.force(c.select(Value::Node(comparer), Label::regular("less"), &[])?)?
        }
    };
    if let Value::Bool(less) = verdict {
        Ok(less)
    } else {
        Err(c.unfit(verdict, "a bool, as `less` must be"))
    }
}

fn is_sorted<'a>(
    items: &[Value<'a>],
    less: impl Fn(Value<'a>, Value<'a>) -> Outcome<'a, bool>,
) -> Outcome<'a> {
    for (earlier, later) in items.iter().zip(items.iter().skip(1)) {
        if less(*later, *earlier)? {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}

/// A stable merge sort. The standard library's sort may panic on a comparer that is not an order.
fn sort<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (mut items, mut width) = (c.elements(0)?, 1);
    while width < items.len() {
        let mut merged = Vec::with_capacity(items.len());
        for pair in items.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(first), Some(second)) = (left.first(), right.first()) {
                let side = if less(c, *second, *first)? { &mut right } else { &mut left };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        (items, width) = (merged, 2 * width);
    }
    c.slice(&items).map(Value::List)
}
