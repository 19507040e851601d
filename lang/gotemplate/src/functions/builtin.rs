//! Go's own functions but for comparisons, and Sprig's for defaults and types.

use stile_lang::go_text::is_printable;
use stile_lang::printed::Origin;

use super::Param::{Any, Bool, Text, Until};
use super::call::{Call, Function, fault, fixed, variadic};
use crate::origins::{LINE_BREAK, SPACE};
use crate::text::{Buffer, units};
use crate::value::{Dict, IntType, Value};
use crate::{Outcome, format};

pub(super) const FUNCTIONS: &[Function] = &[
    variadic("and", &[Until(false), Until(false)], |c| Ok(c.any(c.arguments.len() - 1))),
    variadic("or", &[Until(true), Until(true)], |c| Ok(c.any(c.arguments.len() - 1))),
    fixed("not empty", &[Any], |c| Ok(Value::Bool(!c.any(0).is_true(c)))),
    fixed("len", &[Any], length),
    variadic("index", &[Any, Any], index),
    variadic("call", &[Any, Any], |c| fault(format!("{} is not a function", c.any(0).describe()))),
    variadic("print", &[Any], |c| c.write(|out| print(c, out, c.rest(0)))),
    variadic("println", &[Any], |c| {
        c.write(|out| {
            out.join(SPACE.as_slice(), c.rest(0), |out, value| format::plain(c, out, value))
                .and(out.push(LINE_BREAK.as_slice()))
        })
    }),
    variadic("printf", &[Text, Any], |c| {
        c.write(|out| format::printf(c, out, c.bytes_at(0), c.arguments.get(1..).unwrap_or_default()))
    }),
    variadic("html", &[Any], |c| escaped(c, html)),
    variadic("js", &[Any], |c| {
        escaped(c, |out, text| js(out, text).and_then(|()| out.restart_as(0, Origin::Escaped)))
    }),
    variadic("urlquery", &[Any], |c| escaped(c, super::url::escape_query)),
    variadic("default", &[Any, Any], |c| Ok(c.any(usize::from(c.any(1).is_true(c))))),
    variadic("coalesce", &[Any], |c| Ok(c.rest(0).find(|value| value.is_true(c)).unwrap_or(Value::Nil))),
    variadic("all", &[Any], |c| Ok(Value::Bool(c.rest(0).all(|value| value.is_true(c))))),
    variadic("any", &[Any], |c| Ok(Value::Bool(c.rest(0).any(|value| value.is_true(c))))),
    fixed("ternary", &[Any, Any, Bool], |c| Ok(c.any(usize::from(!c.any(2).is_true(c))))),
    fixed("fail", &[Text], |c| {
        if c.all_literal {
            fault(c.str_at(0)?.replace(char::is_control, " "))
        } else {
            fault("its message is computed, so it may hold input and is not shown")
        }
    }),
    fixed("typeOf", &[Any], |c| Ok(Value::str(c.any(0).type_name()))),
    fixed("kindOf", &[Any], |c| Ok(Value::str(c.any(0).kind()))),
    fixed("typeIs", &[Text, Any], |c| Ok(Value::Bool(c.str_at(0)? == c.any(1).type_name()))),
    fixed("kindIs", &[Text, Any], |c| Ok(Value::Bool(c.str_at(0)? == c.any(1).kind()))),
    fixed("typeIsLike", &[Text, Any], |c| {
        let name = c.any(1).type_name();
        Ok(Value::Bool([name, name.trim_start_matches('*')].contains(&c.str_at(0)?)))
    }),
];

pub(super) static STRING_METHOD: Function =
    fixed("String", &[], |c| format::to_bytes(c, c.receiver).map(Value::Text));

fn length<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let length = match c.any(0) {
        Value::Text(text) => text.len(),
        Value::List(list) => list.len(),
        Value::Dict(dict) => c.size(dict),
        other => return fault(format!("{} has no length", other.describe())),
    };
    Ok(Value::int(length as i64))
}

fn index<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let unindexable = |subject: Value<'_>| fault(format!("cannot look into {}", subject.describe()));
    if c.any(0).is_nil() {
        return unindexable(c.any(0));
    }
    c.rest(1).try_fold(c.any(0), |subject, key| {
        let position = key.integer().and_then(|position| usize::try_from(position).ok());
        let item = match (subject, key) {
            (Value::Dict(dict), Value::Text(key)) => c
                .get(dict, key)
                .or(Some(if let Dict::OfText(_) = dict { Value::str("") } else { Value::Nil })),
            (Value::Dict(_), _) => return fault(format!("a key must be a string, not {}", key.describe())),
            (Value::List(list), Value::Int(..)) => position.and_then(|position| list.get(position)),
            (Value::Text(text), Value::Int(..)) => position
                .and_then(|position| text.get(position))
                .map(|byte| Value::Int((*byte).into(), IntType::Byte)),
            (Value::List(_) | Value::Text(_), _) => {
                return fault(format!("an index must be an integer, not {}", key.describe()));
            }
            _ => return unindexable(subject),
        };
        item.map_or_else(|| fault("the index is out of range"), Ok)
    })
}

/// Prints values as Go's `Sprint` does. A space goes between two values only if neither is a string.
fn print<'a>(c: &Call<'a, '_>, out: &mut Buffer<'a>, values: impl Iterator<Item = Value<'a>>) -> Outcome<()> {
    let mut after_text = true;
    for value in values {
        let is_text = matches!(value, Value::Text(_));
        out.push(if is_text || after_text { &[] } else { SPACE.as_slice() })?;
        format::plain(c, out, value)?;
        after_text = is_text;
    }
    Ok(())
}

fn escaped<'a>(c: &Call<'a, '_>, escape: fn(&mut Buffer<'_>, &[u8]) -> Outcome<()>) -> Outcome<Value<'a>> {
    let values = c.rest(0).map(|value| if value.is_nil() { Value::str("<no value>") } else { value });
    let text = c.write_bytes(|out| print(c, out, values))?;
    c.write(|out| escape(out, text))
}

fn html(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    text.iter().try_for_each(|byte| match byte {
        0 => out.push("\u{fffd}"),
        b'"' => out.push("&#34;"),
        b'\'' => out.push("&#39;"),
        b'&' => out.push("&amp;"),
        b'<' => out.push("&lt;"),
        b'>' => out.push("&gt;"),
        _ => out.push([*byte]),
    })
}

fn js(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    units(text).try_for_each(|(character, bytes)| match character {
        Some(mark @ ('\\' | '\'' | '"')) => out.push([b'\\', mark as u8]),
        Some(other) if "<>&=".contains(other) || !is_printable(other) && other != '\x7f' => {
            out.push(format!("\\u{:04X}", u32::from(other)))
        }
        _ => out.push(bytes),
    })
}
