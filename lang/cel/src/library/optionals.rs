//! The functions on optionals. Those that are lazy, such as `orValue`, are the evaluator's.

use stile_lang::go_time::Time;

use super::arguments::one_list;
use crate::function::Context;
use crate::{Error, Function, ListBuilder, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("optional.none", (0, 0), |_, _| Ok(Value::Optional(None))),
    Function::global("optional.of", (1, 1), |a, c| Value::optional(a.first().cloned(), c.budget)),
    Function::global("optional.ofNonZeroValue", (1, 1), |a, c| {
        Value::optional(a.first().filter(|value| !is_zero(value)).cloned(), c.budget)
    }),
    Function::global("optional.unwrap", (1, 1), present_items),
    Function::method("unwrapOpt", (0, 0), present_items),
    Function::method("hasValue", (0, 0), |arguments, _| match arguments {
        [Value::Optional(held)] => Ok(held.is_some().into()),
        _ => Err(Error::Unfit),
    }),
    Function::method("value", (0, 0), |arguments, _| match arguments {
        [Value::Optional(Some(present))] => Ok(present.value.clone()),
        [Value::Optional(None)] => Err(Error::failed("the optional has no value")),
        _ => Err(Error::Unfit),
    }),
    Function::method("first", (0, 0), |a, c| Value::optional(one_list(a)?.get(0), c.budget)),
    Function::method("last", (0, 0), |a, c| Value::optional(one_list(a)?.iter().next_back(), c.budget)),
];

fn is_zero(value: &Value<'_>) -> bool {
    match value {
        Value::Null | Value::Bool(false) | Value::Duration(0) => true,
        Value::String(text) => text.is_empty(),
        Value::Bytes(bytes) => bytes.is_empty(),
        Value::List(list) => list.is_empty(),
        Value::Map(map) => map.is_empty(),
        Value::Timestamp(time) => time.unix_nanos() == Time::ZERO.unix_nanos(),
        other => other.as_double() == Some(0.0),
    }
}

fn present_items<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let mut values = ListBuilder::default();
    for item in one_list(arguments)?.iter() {
        match item {
            Value::Optional(Some(present)) => values.push(present.value.clone(), context.budget)?,
            Value::Optional(None) => context.budget.step()?,
            other => return Err(super::lists::unfit_item("an optional", &other)),
        }
    }
    Ok(values.finish())
}
