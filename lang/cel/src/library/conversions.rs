//! The functions that have the names of types.

use std::rc::Rc;

use stile_lang::go_time::{RFC3339, RFC3339_NANO, SECOND, Time, parse_duration};
use stile_lang::{Budget, go_format, go_number};

use super::arguments::parsed_string;
use crate::function::Context;
use crate::{Error, Function, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("bool", (1, 1), bool),
    Function::global("bytes", (1, 1), |arguments, context| match arguments {
        [Value::Bytes(bytes)] => Ok(Value::Bytes(Rc::clone(bytes))),
        [Value::String(text)] => Value::bytes(text.as_bytes(), context.budget),
        _ => Err(Error::Unfit),
    }),
    Function::global("double", (1, 1), double),
    Function::global("duration", (1, 1), duration),
    Function::global("dyn", (1, 1), |arguments, _| arguments.first().cloned().ok_or(Error::Unfit)),
    Function::global("int", (1, 1), int),
    Function::global("string", (1, 1), |arguments, context| {
        string(arguments.first().ok_or(Error::Unfit)?, context.budget)
    }),
    Function::global("timestamp", (1, 1), timestamp),
    Function::global("type", (1, 1), |arguments, _| {
        arguments.first().map(|value| Value::Type(value.type_name())).ok_or(Error::Unfit)
    }),
    Function::global("uint", (1, 1), uint),
];

/// What reading or writing a time by its layout costs.
pub(super) const STEPS_PER_TIME: usize = 16;
const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;

fn unreadable(type_name: &str) -> Error {
    Error::failed(format!("the string cannot be converted to {type_name}"))
}

fn out_of_range(type_name: &str) -> Error {
    Error::failed(format!("the number is outside the range of {type_name}"))
}

fn bool<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    if let [Value::Bool(truth)] = arguments {
        return Ok((*truth).into());
    }
    match parsed_string(arguments, context.budget)? {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true.into()),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false.into()),
        _ => Err(unreadable("bool")),
    }
}

fn double<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let number = match arguments.first().and_then(Value::as_double) {
        None => go_number::parse_float(parsed_string(arguments, context.budget)?),
        number => number,
    };
    number.map(Value::Double).ok_or_else(|| unreadable("double"))
}

fn int<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    Ok(Value::Int(match *arguments {
        [Value::Int(number) | Value::Duration(number)] => number,
        [Value::Uint(number)] => number.try_into().map_err(|_| out_of_range("int"))?,
        [Value::Double(number)] if number.abs() < TWO_TO_THE_63 => number as i64,
        [Value::Double(_)] => return Err(out_of_range("int")),
        [Value::Timestamp(time)] => time.unix(),
        _ => parsed_string(arguments, context.budget)?.parse().map_err(|_| unreadable("int"))?,
    }))
}

fn uint<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    Ok(Value::Uint(match *arguments {
        [Value::Uint(number)] => number,
        [Value::Int(number)] => number.try_into().map_err(|_| out_of_range("uint"))?,
        [Value::Double(number)] if (0.0..2.0 * TWO_TO_THE_63).contains(&number) => number as u64,
        [Value::Double(_)] => return Err(out_of_range("uint")),
        _ => {
            let text = parsed_string(arguments, context.budget)?;
            text.parse().ok().filter(|_| !text.starts_with('+')).ok_or_else(|| unreadable("uint"))?
        }
    }))
}

/// `string()` of a value of CEL's own types.
pub(super) fn string<'a>(value: &Value<'a>, budget: &Budget) -> Result<Value<'a>> {
    let text = match value {
        Value::String(_) => return Ok(value.clone()),
        Value::Bool(truth) => return Ok(if *truth { "true" } else { "false" }.into()),
        Value::Bytes(bytes) => return Value::string(utf8(bytes, budget)?, budget),
        Value::Int(number) => number.to_string(),
        Value::Uint(number) => number.to_string(),
        Value::Double(number) => go_format::float(*number),
        Value::Timestamp(time) => budget.steps(STEPS_PER_TIME).map(|()| time.format(RFC3339_NANO))?,
        Value::Duration(nanoseconds) => duration_text(*nanoseconds),
        _ => return Err(Error::Unfit),
    };
    Value::string(&text, budget)
}

pub(super) fn utf8<'b>(bytes: &'b [u8], budget: &Budget) -> Result<&'b str> {
    budget.scan(bytes.len())?;
    str::from_utf8(bytes).map_err(|_| Error::failed("the bytes are not UTF-8"))
}

/// A duration as seconds, such as `1.5s`.
pub(crate) fn duration_text(nanoseconds: i64) -> String {
    format!("{}s", (nanoseconds / SECOND) as f64 + (nanoseconds % SECOND) as f64 / SECOND as f64)
}

fn duration<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    match arguments {
        [Value::Duration(nanoseconds)] => Ok(Value::Duration(*nanoseconds)),
        [Value::String(text)] => {
            context.budget.steps(text.len())?;
            parse_duration(text).map(Value::Duration).map_err(|error| Error::failed(error.to_string()))
        }
        _ => Err(Error::Unfit),
    }
}

fn timestamp<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    Value::timestamp(match *arguments {
        [Value::Timestamp(time)] => time,
        [Value::Int(seconds)] => Time::from_unix(seconds),
        _ => {
            let text = parsed_string(arguments, context.budget)?;
            context.budget.steps(STEPS_PER_TIME)?;
            Time::parse(RFC3339, text).map_err(|error| {
                Error::failed(format!("a timestamp is written as 2006-01-02T15:04:05Z: {error}"))
            })?
        }
    })
}
