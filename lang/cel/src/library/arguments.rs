//! Takes apart the arguments that many functions have.

use std::cmp::Ordering;

use stile_lang::Budget;

use super::buffer::charge_reading;
use crate::{Error, List, Opaque, Result, Text, Value};

/// The only argument, which is a string that is about to be parsed. Reading it is paid for.
pub(super) fn parsed_string<'v>(arguments: &'v [Value<'_>], budget: &Budget) -> Result<&'v str> {
    match arguments {
        [Value::String(text)] => charge_reading(text.len(), budget).map(|()| &**text),
        _ => Err(Error::Unfit),
    }
}

pub(super) fn one_string<'v, 'a>(arguments: &'v [Value<'a>]) -> Result<&'v Text<'a>> {
    match arguments {
        [Value::String(text)] => Ok(text),
        _ => Err(Error::Unfit),
    }
}

pub(super) fn two_strings<'v, 'a>(arguments: &'v [Value<'a>]) -> Result<(&'v Text<'a>, &'v Text<'a>)> {
    match arguments {
        [Value::String(first), Value::String(second)] => Ok((first, second)),
        _ => Err(Error::Unfit),
    }
}

pub(super) fn one_list<'v, 'a>(arguments: &'v [Value<'a>]) -> Result<&'v List<'a>> {
    match arguments {
        [Value::List(list)] => Ok(list),
        _ => Err(Error::Unfit),
    }
}

/// The argument at this position, as one of a library's own types.
pub(super) fn opaque<'v, T: Opaque>(arguments: &'v [Value<'_>], position: usize) -> Result<&'v T> {
    arguments.get(position).and_then(Value::downcast).ok_or(Error::Unfit)
}

/// An `int` that may be left out at the end.
pub(super) fn optional_int(rest: &[Value<'_>]) -> Result<Option<i64>> {
    match rest {
        [] => Ok(None),
        [Value::Int(number)] => Ok(Some(*number)),
        _ => Err(Error::Unfit),
    }
}

/// A last argument that says "at most so many". There is no bound if it is negative or left out.
pub(super) fn at_most(rest: &[Value<'_>]) -> Result<usize> {
    Ok(optional_int(rest)?.and_then(|most| most.try_into().ok()).unwrap_or(usize::MAX))
}

/// The order of two arguments of one of a library's own types.
pub(super) fn order_of<T: Opaque + Ord>(arguments: &[Value<'_>], budget: &Budget) -> Result<Ordering> {
    let (first, second) = (opaque::<T>(arguments, 0)?, opaque(arguments, 1)?);
    budget.steps(first.steps_to_compare())?;
    Ok(first.cmp(second))
}
