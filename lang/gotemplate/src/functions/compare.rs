//! Comparisons: Go's, which refuse unlike types, and deep equality, for which they are unequal.

use std::cmp::Ordering;
use std::mem::discriminant;

use super::Param::Any;
use super::call::{Call, Function, fault, fixed, variadic};
use crate::Outcome;
use crate::heap::Heap;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    variadic("eq", &[Any, Any], |c| equals_any(c).map(Value::Bool)),
    fixed("ne", &[Any, Any], |c| Ok(Value::Bool(!equals_any(c)?))),
    // Go defines `gt` and `ge` by negation, so they are true of NaN.
    fixed("lt", &[Any, Any], |c| Ok(Value::Bool(order(c)?.is_some_and(Ordering::is_lt)))),
    fixed("le", &[Any, Any], |c| Ok(Value::Bool(order(c)?.is_some_and(Ordering::is_le)))),
    fixed("gt", &[Any, Any], |c| Ok(Value::Bool(order(c)?.is_none_or(Ordering::is_gt)))),
    fixed("ge", &[Any, Any], |c| Ok(Value::Bool(order(c)?.is_none_or(Ordering::is_ge)))),
    fixed("deepEqual", &[Any, Any], |c| deep_equal(c, c.any(0), c.any(1)).map(Value::Bool)),
];

fn equals_any(c: &Call<'_, '_>) -> Outcome<bool> {
    if c.arguments.len() < 2 {
        return fault("there is nothing to compare with");
    }
    for other in c.rest(1) {
        if equal(c, c.any(0), other)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn equal<'a>(heap: &Heap<'a>, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    let is_struct = |value| matches!(value, Value::Time(_) | Value::Version(_) | Value::Record(_));
    match (left, right) {
        (Value::List(_) | Value::Dict(_), _) => {
            fault(format!("cannot compare {}; use `deepEqual`", left.describe()))
        }
        _ if left.is_nil() || right.is_nil() => Ok(left.is_nil() && right.is_nil()),
        (Value::Int(..), Value::Int(..)) => Ok(left.integer() == right.integer()),
        (Value::Version(left), Value::Version(right)) if left.is_pointer => Ok(std::ptr::eq(left, right)),
        _ if discriminant(&left) == discriminant(&right) || is_struct(left) && is_struct(right) => {
            deep_equal(heap, left, right)
        }
        _ => incomparable(left, right),
    }
}

fn order(c: &Call<'_, '_>) -> Outcome<Option<Ordering>> {
    match (c.any(0), c.any(1)) {
        (left @ Value::Int(..), right @ Value::Int(..)) => Ok(left.integer().partial_cmp(&right.integer())),
        (Value::Float(left), Value::Float(right)) => Ok(left.partial_cmp(&right)),
        (Value::Text(left), Value::Text(right)) => Ok(left.partial_cmp(right)),
        (left, right) => incomparable(left, right),
    }
}

fn incomparable<T>(left: Value<'_>, right: Value<'_>) -> Outcome<T> {
    let hint = match (left, right) {
        (Value::Float(_), Value::Int(..)) | (Value::Int(..), Value::Float(_)) => {
            "; numbers of the input are float64, so write 5.0 for 5, or convert with `int`"
        }
        _ => "",
    };
    fault(format!("cannot compare {} with {}{hint}", left.describe(), right.describe()))
}

/// Compares two values as Go's `reflect.DeepEqual` does.
pub(super) fn deep_equal<'a>(heap: &Heap<'a>, left: Value<'a>, right: Value<'a>) -> Outcome<bool> {
    let _depth = heap.budget.descend()?;
    if left.type_name() != right.type_name() || left.is_null_in_json() != right.is_null_in_json() {
        return Ok(false);
    }
    Ok(match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => left == right,
        (Value::Int(left, _), Value::Int(right, _)) => left == right,
        (Value::Float(left), Value::Float(right)) => left == right,
        (Value::Text(left), Value::Text(right)) => same_bytes(heap, left, right)?,
        (Value::Time(left), Value::Time(right)) => left == right,
        (Value::Version(left), Value::Version(right)) => {
            same_bytes(heap, left.original.as_bytes(), right.original.as_bytes())?
        }
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && all_equal(heap, left.iter().zip(right.iter()))?
        }
        (Value::Dict(left), Value::Dict(right)) if heap.size(left) == heap.size(right) => {
            let pairs =
                heap.entries(left)?.into_iter().map(|(key, item)| Some((item, heap.get(right, key)?)));
            pairs.collect::<Option<Vec<_>>>().map_or(Ok(false), |pairs| all_equal(heap, pairs.into_iter()))?
        }
        (Value::Record(left), Value::Record(right)) => {
            all_equal(heap, left.fields.iter().zip(right.fields).map(|(left, right)| (left.1, right.1)))?
        }
        _ => left.is_nil(),
    })
}

fn same_bytes(heap: &Heap<'_>, left: &[u8], right: &[u8]) -> Outcome<bool> {
    heap.budget.steps(if left.len() == right.len() { left.len() / 64 } else { 0 })?;
    Ok(left == right)
}

fn all_equal<'a>(heap: &Heap<'a>, pairs: impl Iterator<Item = (Value<'a>, Value<'a>)>) -> Outcome<bool> {
    for (left, right) in pairs {
        if !deep_equal(heap, left, right)? {
            return Ok(false);
        }
    }
    Ok(true)
}
