//! Arrays and objects.

use super::{Arguments, Function, function};
use crate::error::{EvalError, Outcome};
use crate::value::{Text, Value, View};

pub(super) const FUNCTIONS: &[Function] = &[
    function("length", 1, length).with_binary(),
    function("contains", 2, contains).with_binary(),
    function("reverse", 1, reverse),
    function("keys", 1, |a| {
        let members = a.members(0)?.sorted(a.budget)?;
        Ok(Value::list(members.into_iter().map(|(key, _)| Value::String(key)), a.budget)?)
    }),
    function("values", 1, |a| {
        let members = a.members(0)?.sorted(a.budget)?;
        Ok(Value::list(members.into_iter().map(|(_, value)| value), a.budget)?)
    }),
    function("map", 2, map).with_reference(0),
    function("merge", 1, merge).or_more(),
    function("items", 3, items),
    function("lookup", 2, lookup),
    function("object_from_lists", 2, object_from_lists),
    function("label_match", 2, |a| Ok(a.members(0)?.is_within(a.members(1)?, a.budget)?.into())),
];

fn length<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    Ok(Value::from(match a.any(0).view() {
        View::String(_) => a.string(0)?.chars().count(),
        View::List(items) => items.len(),
        View::Object(members) => members.len(),
        _ => return Err(a.mismatch(0, "a string, an array or an object")),
    }))
}

fn contains<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let sought = a.any(1);
    match a.any(0).view() {
        View::String(_) if sought.as_str().is_none() => Ok(false.into()),
        View::String(_) => Ok(a.string(0)?.contains(a.string(1)?).into()),
        View::List(items) => {
            for item in items.iter() {
                if item.equals(sought, a.budget)? {
                    return Ok(true.into());
                }
            }
            Ok(false.into())
        }
        _ => Err(a.mismatch(0, "a string or an array")),
    }
}

fn reverse<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    match a.any(0).view() {
        View::String(_) => a.text(a.characters(0)?.chars().rev().collect::<String>()),
        View::List(items) => Ok(Value::list(items.iter().rev(), a.budget)?),
        _ => Err(a.mismatch(0, "a string or an array")),
    }
}

fn map<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let each = a.reference(0)?;
    Value::try_list(a.items(1)?.iter().map(|item| a.evaluator.part(each, &item)), a.budget)
}

fn merge<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let mut members = Vec::new();
    for position in 0..a.values.len() {
        let more = a.members(position)?.sorted(a.budget)?;
        a.budget.allocate(size_of_val(more.as_slice()))?;
        members.extend(more);
    }
    Value::try_object(members.into_iter().map(Ok), a.budget)
}

fn items<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let name = |position| a.any(position).as_text().ok_or_else(|| a.mismatch(position, "a string"));
    let (key_name, value_name) = (name(1)?, name(2)?);
    let entry = |key, value| -> Outcome<'a> {
        Value::try_object([Ok((key_name.clone(), key)), Ok((value_name.clone(), value))], a.budget)
    };
    match a.any(0).view() {
        View::List(items) => {
            Value::try_list(items.iter().enumerate().map(|(index, item)| entry(index.into(), item)), a.budget)
        }
        View::Object(members) => {
            let members = members.sorted(a.budget)?.into_iter();
            Value::try_list(members.map(|(key, value)| entry(Value::String(key), value)), a.budget)
        }
        _ => Err(a.mismatch(0, "an object or an array")),
    }
}

fn lookup<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    match a.any(0).view() {
        View::Object(members) => Ok(members.get(a.string(1)?).unwrap_or_default()),
        View::List(items) => Ok(usize::try_from(a.integer(1)?).map_or(Value::Null, |index| items.at(index))),
        _ => Err(a.mismatch(0, "an object or an array")),
    }
}

fn object_from_lists<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (keys, values) = (a.items(0)?, a.items(1)?);
    let spell = |key: Value<'a>| -> Result<Text<'a>, EvalError<'a>> {
        let spelt = match key.view() {
            View::Bool(flag) => a.text(flag.to_string())?,
            _ => key.digits().map_or_else(|| Ok(key.clone()), |digits| a.text(digits))?,
        };
        spelt.as_text().ok_or_else(|| a.fault_in(0, format_args!("a key cannot be {}", key.described())))
    };
    Value::try_object(
        keys.iter().enumerate().map(|(index, key)| Ok((spell(key)?, values.at(index)))),
        a.budget,
    )
}
