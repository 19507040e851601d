//! `format`, as in `'%s has %d'.format([name, count])`.

use stile_lang::{go_format, go_text};

use super::buffer::{Buffer, charge_reading};
use super::conversions::{string, utf8};
use super::strings::push_quoted;
use crate::function::Context;
use crate::{Error, Function, Map, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[Function::method("format", (1, 1), format)];

const DEFAULT_PLACES: usize = 6;
/// What working out the exact digits of a double costs at worst.
const STEPS_PER_DOUBLE: usize = 200;

fn format<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(template), Value::List(values)] = arguments else { return Err(Error::Unfit) };
    charge_reading(template.len(), context.budget)?;
    let (mut out, mut values, mut rest) = (Buffer::new(context.budget), values.iter(), &**template);
    while let Some((plain, clause)) = rest.split_once('%') {
        out.push(plain)?;
        if let Some(after) = clause.strip_prefix('%') {
            out.push("%")?;
            rest = after;
            continue;
        }
        let (places, verb, after) = read_clause(clause).ok_or_else(|| {
            Error::failed("`%` must be followed by one of `%sdfebxXo`, or by a precision as in `%.2f`")
        })?;
        let value = values.next().ok_or_else(|| Error::failed("the format has more clauses than values"))?;
        push_clause(&mut out, verb, places, &value).map_err(|error| match error {
            Error::Unfit => Error::failed(format!("`%{verb}` cannot format this {}", value.type_name())),
            error => error,
        })?;
        rest = after;
    }
    out.push(rest)?;
    out.finish()
}

/// The precision and the letter that follow a `%`, and the rest of the text.
fn read_clause(text: &str) -> Option<(usize, char, &str)> {
    let (places, rest) = match text.strip_prefix('.') {
        Some(rest) => {
            let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            (digits.parse().ok()?, rest)
        }
        None => (DEFAULT_PLACES, text),
    };
    let mut rest = rest.chars();
    Some((places, rest.next().filter(|verb| "sdfebxXo".contains(*verb))?, rest.as_str()))
}

fn push_clause(out: &mut Buffer<'_>, verb: char, places: usize, value: &Value<'_>) -> Result<()> {
    match (verb, value) {
        ('s', _) => push_plain(out, value),
        ('X', _) => out.in_upper_case(|out| push_clause(out, 'x', places, value)),
        ('x', Value::String(text)) => out.push_hexadecimal(text.as_bytes()),
        ('x', Value::Bytes(bytes)) => out.push_hexadecimal(bytes),
        ('b', Value::Bool(truth)) => out.push(if *truth { "1" } else { "0" }),
        ('f' | 'e', Value::String(name)) if matches!(&**name, "NaN" | "Infinity" | "-Infinity") => {
            out.push(name)
        }
        ('f' | 'e', Value::Double(number)) => push_double(out, verb, places, *number),
        ('d' | 'b' | 'o' | 'x', Value::Int(_) | Value::Uint(_)) => {
            let number = value.whole_number().ok_or(Error::Unfit)?;
            let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
            out.push(&match verb {
                'b' => format!("{sign}{size:b}"),
                'o' => format!("{sign}{size:o}"),
                'x' => format!("{sign}{size:x}"),
                _ => format!("{sign}{size}"),
            })
        }
        _ => Err(Error::Unfit),
    }
}

fn push_double(out: &mut Buffer<'_>, verb: char, places: usize, number: f64) -> Result<()> {
    if !number.is_finite() {
        let infinity = if number < 0.0 { "-Infinity" } else { "Infinity" };
        return out.push(if number.is_nan() { "NaN" } else { infinity });
    }
    out.budget.steps(STEPS_PER_DOUBLE)?;
    out.budget.allocate(places)?;
    if verb == 'e' {
        return out.push(&go_format::scientific(number, Some(places)));
    }
    // The API server writes American English, with a comma between thousands.
    let digits = go_format::fixed(number.abs(), places);
    let mut whole = digits.find('.').unwrap_or(digits.len());
    let mut rest = digits.as_str();
    out.push(if number < 0.0 { "-" } else { "" })?;
    while whole > 3 {
        let (group, after) = rest.split_at((whole - 1) % 3 + 1);
        out.push(group)?;
        out.push(",")?;
        (whole, rest) = (whole - group.len(), after);
    }
    out.push(rest)
}

/// What `%s` writes.
fn push_plain(out: &mut Buffer<'_>, value: &Value<'_>) -> Result<()> {
    match value {
        Value::Null => out.push("null"),
        Value::Type(name) => out.push(name),
        Value::List(list) => {
            out.push("[")?;
            for (position, item) in list.iter().enumerate() {
                out.push(if position > 0 { ", " } else { "" })?;
                push_literal(out, &item)?;
            }
            out.push("]")
        }
        Value::Map(map) => push_map(out, map),
        _ => out.push(string(value, out.budget)?.as_str().unwrap_or_default()),
    }
}

/// Members are in the order of their keys as those are written.
fn push_map(out: &mut Buffer<'_>, map: &Map<'_>) -> Result<()> {
    let budget = out.budget;
    budget.steps(map.len().saturating_mul(map.len().max(1).ilog2() as usize))?;
    budget.allocate(map.len().saturating_mul(size_of::<(String, Value<'_>)>()))?;
    let member = |(key, value)| {
        let mut written = Buffer::new(budget);
        push_literal(&mut written, &key).map(|()| (written.into_string(), value))
    };
    let mut members = map.iter().map(member).collect::<Result<Vec<_>>>()?;
    members.sort_by(|(first, _), (second, _)| first.cmp(second));
    out.push("{")?;
    for (position, (key, value)) in members.iter().enumerate() {
        [if position > 0 { ", " } else { "" }, key, ":"].into_iter().try_for_each(|piece| out.push(piece))?;
        push_literal(out, value)?;
    }
    out.push("}")
}

/// Inside a list or a map, a value is written as it would be in an expression.
fn push_literal(out: &mut Buffer<'_>, value: &Value<'_>) -> Result<()> {
    match value {
        Value::String(text) => push_quoted(out, text, go_text::is_printable),
        Value::Bytes(bytes) => {
            out.push("b")?;
            push_quoted(out, utf8(bytes, out.budget)?, go_text::is_printable)
        }
        Value::Double(number) if number.is_finite() => {
            out.budget.steps(STEPS_PER_DOUBLE)?;
            out.push(&go_format::fixed(*number, DEFAULT_PLACES))
        }
        Value::Double(_) => push_between(out, "\"", value, "\""),
        Value::Timestamp(_) => push_between(out, "timestamp(\"", value, "\")"),
        Value::Duration(_) => push_between(out, "duration(\"", value, "\")"),
        _ => push_plain(out, value),
    }
}

fn push_between(out: &mut Buffer<'_>, before: &str, value: &Value<'_>, after: &str) -> Result<()> {
    out.push(before)?;
    push_plain(out, value)?;
    out.push(after)
}
