//! The list functions of cel-go and of Kubernetes.

use std::cmp::Ordering;

use stile_lang::Budget;

use super::arguments::{one_list, optional_int};
use crate::ast::Operator;
use crate::eval::arithmetic;
use crate::function::Context;
use crate::{Error, Function, List, ListBuilder, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::method("flatten", (0, 1), flatten),
    Function::method("reverse", (0, 0), |a, c| Value::list(one_list(a)?.iter().rev().map(Ok), c.budget)),
    Function::method("slice", (2, 2), slice),
    Function::method("sort", (0, 0), sort),
    Function::global("lists.range", (1, 1), |arguments, context| match *arguments {
        [Value::Int(end)] => Value::list((0..end).map(Value::Int).map(Ok), context.budget),
        _ => Err(Error::Unfit),
    }),
    Function::method("isSorted", (0, 0), is_sorted),
    Function::method("min", (0, 0), |a, c| extreme(one_list(a)?.iter(), Ordering::Less, c.budget)),
    Function::method("max", (0, 0), |a, c| extreme(one_list(a)?.iter(), Ordering::Greater, c.budget)),
    Function::method("sum", (0, 0), sum),
    Function::method("indexOf", (1, 1), |arguments, context| match arguments {
        [Value::List(list), item] => position(list.iter().enumerate(), item, context.budget),
        _ => Err(Error::Unfit),
    }),
    Function::method("lastIndexOf", (1, 1), |arguments, context| match arguments {
        [Value::List(list), item] => position(list.iter().enumerate().rev(), item, context.budget),
        _ => Err(Error::Unfit),
    }),
];

pub(super) fn unfit_item(wanted: &str, item: &Value<'_>) -> Error {
    Error::failed(format!("each item must be {wanted}, but one has the type {}", item.type_name()))
}

fn flatten<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::List(list), rest @ ..] = arguments else { return Err(Error::Unfit) };
    let levels = optional_int(rest)?.unwrap_or(1);
    if levels < 0 {
        return Err(Error::failed("the depth must not be negative"));
    }
    let mut flat = ListBuilder::default();
    push_flattened(list, levels, &mut flat, context.budget)?;
    Ok(flat.finish())
}

fn push_flattened<'a>(
    list: &List<'a>,
    levels: i64,
    flat: &mut ListBuilder<'a>,
    budget: &Budget,
) -> Result<()> {
    budget.step()?;
    list.iter().try_for_each(|item| match &item {
        Value::List(inner) if levels > 0 => push_flattened(inner, levels - 1, flat, budget),
        _ => flat.push(item, budget),
    })
}

fn slice<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::List(list), Value::Int(start), Value::Int(end)] = arguments else { return Err(Error::Unfit) };
    match (usize::try_from(*start), usize::try_from(*end)) {
        (Ok(start), Ok(end)) if start <= end && end <= list.len() => {
            Value::list((start..end).filter_map(|position| list.get(position)).map(Ok), context.budget)
        }
        _ => Err(Error::failed("a slice needs 0 <= start <= end <= the size of the list")),
    }
}

fn sort<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let list = one_list(arguments)?;
    context.budget.steps(list.len())?;
    context.budget.allocate(2 * list.len() * size_of::<Value<'_>>())?;
    let mut items: Vec<_> = list.iter().collect();
    crate::value::sort(&mut items, |item| item, context.budget)?;
    Value::list(items.into_iter().map(Ok), context.budget)
}

fn sum<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let list = one_list(arguments)?;
    let zero = match list.get(0) {
        None | Some(Value::Int(_)) => Value::Int(0),
        Some(Value::Uint(_)) => Value::Uint(0),
        Some(Value::Double(_)) => Value::Double(0.0),
        Some(Value::Duration(_)) => Value::Duration(0),
        Some(other) => return Err(unfit_item("a number or a duration", &other)),
    };
    context.budget.steps(list.len())?;
    list.iter().try_fold(zero, |total, item| match total.type_name() == item.type_name() {
        true => arithmetic(Operator::Add, &total, &item, context.budget),
        false => Err(unfit_item("of the type of the first", &item)),
    })
}

fn order<'a>(first: &Value<'a>, second: &Value<'a>, budget: &Budget) -> Result<Ordering> {
    first.compare(second, budget).map_err(|error| match error {
        Error::Unfit => {
            Error::failed(format!("{} and {} have no order", first.type_name(), second.type_name()))
        }
        error => error,
    })
}

fn is_sorted<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let mut previous = None;
    for item in one_list(arguments)?.iter() {
        if order(previous.as_ref().unwrap_or(&item), &item, context.budget)?.is_gt() {
            return Ok(false.into());
        }
        previous = Some(item);
    }
    Ok(true.into())
}

/// The first of the least or of the greatest items.
pub(super) fn extreme<'a>(
    items: impl Iterator<Item = Value<'a>>,
    wanted: Ordering,
    budget: &Budget,
) -> Result<Value<'a>> {
    let mut best = None;
    for item in items {
        if order(&item, best.as_ref().unwrap_or(&item), budget)? == wanted || best.is_none() {
            best = Some(item);
        }
    }
    best.ok_or_else(|| Error::failed("the list is empty"))
}

fn position<'a>(
    items: impl Iterator<Item = (usize, Value<'a>)>,
    wanted: &Value<'a>,
    budget: &Budget,
) -> Result<Value<'a>> {
    for (position, item) in items {
        if item.equals(wanted, budget)? {
            return Ok(position.into());
        }
    }
    Ok(Value::Int(-1))
}
