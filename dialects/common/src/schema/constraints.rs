//! What a schema requires of one value, beyond its type.

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, Mutex, PoisonError};

use serde_json::Value;
use stile_engine::model::Amount;
use stile_lang::go_regex::{self, Pattern};

use super::Schema;
use crate::findings::suggestion;

/// The name of a format, and whether a value has it.
type Format = (&'static str, fn(&Value) -> bool);

/// The formats that are checked. Each is for one type, and passes values of any other.
pub const FORMATS: [Format; 5] = [
    ("date-time", |value| {
        value.as_str().is_none_or(|text| text.parse::<k8s_openapi::jiff::Timestamp>().is_ok())
    }),
    ("duration", |value| value.as_str().is_none_or(|text| stile_lang::go_time::parse_duration(text).is_ok())),
    ("int32", |value| !value.is_number() || fits_32_bits(value)),
    ("int64", |value| !value.is_number() || value.is_i64()),
    ("quantity", |value| Amount::from_json(value).is_some()),
];

/// Whether a value is a whole number of 32 bits.
pub fn fits_32_bits(value: &Value) -> bool {
    value.as_i64().is_some_and(|number| i32::try_from(number).is_ok())
}

pub(super) fn check(value: &Value, schema: &Schema) -> Result<(), String> {
    if let Some(choices) = schema.enum_.as_ref().filter(|choices| !choices.contains(value)) {
        let spell = |choice: &Value| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned);
        let names: Vec<_> = choices.iter().map(spell).collect();
        let hint = suggestion(value.as_str().unwrap_or_default(), names.iter().map(String::as_str));
        return Err(format!("must be one of {}{hint}", names.join(", ")));
    }
    match FORMATS.iter().find(|(name, has_it)| schema.format.as_deref() == Some(name) && !has_it(value)) {
        Some(("date-time", _)) => return Err("must be a time, such as 2030-01-31T00:00:00Z".to_owned()),
        Some((name, _)) => return Err(format!("must have the format {name}")),
        None => {}
    }
    match value {
        Value::Number(number) => check_range(number.as_f64().unwrap_or_default(), schema),
        Value::String(text) => match &schema.pattern {
            Some(pattern) if !matches_pattern(pattern, text) => Err(format!("must match {pattern}")),
            _ => check_size(text.chars().count(), schema.min_length, schema.max_length, "characters"),
        },
        Value::Array(items)
            if schema.unique_items && HashSet::<&Value>::from_iter(items).len() < items.len() =>
        {
            Err("may not hold an item twice".to_owned())
        }
        Value::Array(items) => check_size(items.len(), schema.min_items, schema.max_items, "items"),
        Value::Object(members) => {
            check_size(members.len(), schema.min_properties, schema.max_properties, "keys")
        }
        Value::Null | Value::Bool(_) => Ok(()),
    }
}

fn check_range(number: f64, schema: &Schema) -> Result<(), String> {
    match (schema.minimum, schema.maximum) {
        (Some(least), _) if schema.exclusive_minimum && number <= least => {
            Err(format!("must be more than {least}"))
        }
        (_, Some(most)) if schema.exclusive_maximum && number >= most => {
            Err(format!("must be less than {most}"))
        }
        (Some(least), _) if number < least => Err(format!("must be at least {least}")),
        (_, Some(most)) if number > most => Err(format!("must be at most {most}")),
        _ => Ok(()),
    }
}

fn check_size(size: usize, least: Option<i64>, most: Option<i64>, unit: &str) -> Result<(), String> {
    let size = i64::try_from(size).unwrap_or(i64::MAX);
    match (least, most) {
        (Some(1..), _) if size == 0 => Err("must not be empty".to_owned()),
        (Some(least), _) if size < least => Err(format!("must have at least {least} {unit}")),
        (_, Some(most)) if size > most => Err(format!("must have at most {most} {unit}")),
        _ => Ok(()),
    }
}

/// Whether a text matches the `pattern` of a schema. Each pattern is compiled once while there are few, as there are
/// unless templates keep changing.
fn matches_pattern(pattern: &str, text: &str) -> bool {
    const MAX_KEPT: usize = 64;
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Pattern>>>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if compiled.len() > MAX_KEPT {
        compiled.clear();
    }
    // It outlives the policy that is being loaded, so it must not depend on what that has left.
    let compile = || go_regex::with_allowance(|| go_regex::compile(pattern).ok());
    let regex = compiled
        .entry(pattern.to_owned())
        .or_insert_with(|| stile_lang::tally::within(usize::MAX, compile).0);
    regex.as_ref().is_some_and(|regex| regex.is_match_unmetered(text))
}
