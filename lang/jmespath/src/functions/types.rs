//! Types, and conversions between them.

use stile_lang::go_format::json_float;
use stile_lang::go_number::parse_float;
use stile_lang::go_text::lower;

use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::marshal::marshal;
use crate::value::{Value, View};

pub(super) const FUNCTIONS: &[Function] = &[
    function("type", 1, type_name).with_binary(),
    function("not_null", 1, |a| {
        Ok(a.values.iter().find(|value| !value.is_null()).cloned().unwrap_or_default())
    })
    .or_more()
    .with_binary(),
    function("to_array", 1, |a| match a.any(0) {
        list if list.as_items().is_some() => Ok(list.clone()),
        other => Ok(Value::list([other.clone()], a.budget)?),
    })
    .with_binary(),
    function("to_boolean", 1, to_boolean),
    function("to_number", 1, |a| match a.any(0).view() {
        View::Number(_) => Ok(a.any(0).clone()),
        View::String(_) => Ok(to_number(a.characters(0)?).unwrap_or_default()),
        _ => Ok(Value::Null),
    }),
    function("to_string", 1, to_string).with_binary(),
];

fn type_name<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    Ok(Value::from(match a.any(0).view() {
        View::Null => "null",
        View::Bool(_) => "boolean",
        View::Number(_) => "number",
        View::String(_) => "string",
        View::List(_) => "array",
        View::Object(_) => "object",
    }))
}

fn to_number(text: &str) -> Option<Value<'static>> {
    let float = || parse_float(text).filter(|float| !float.is_nan()).map(Value::Number);
    text.parse().ok().map(Value::integer).or_else(float)
}

fn to_boolean<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let text = a.string(0)?;
    let spells = |flag: &bool| text.chars().map(lower).eq(flag.to_string().chars());
    [true, false]
        .into_iter()
        .find(spells)
        .map(Value::Bool)
        .ok_or_else(|| a.fault_in(0, "the string is neither true nor false"))
}

fn to_string<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    match a.any(0) {
        string if string.as_str().is_some() => Ok(string.clone()),
        // A JSON integer would lose the sign of -0.
        Value::Number(number) if number.is_finite() => a.text(json_float(*number)),
        Value::Json(json) => Ok(marshal(json, a.budget)?.into()),
        built => {
            Ok(marshal(&built.to_json(a.budget).map_err(|error| a.fault_in(0, error))?, a.budget)?.into())
        }
    }
}
