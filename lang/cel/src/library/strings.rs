//! The string functions of cel-go, and Kubernetes' `find`, `findAll` and `jsonpatch.escapeKey`. Positions count
//! code points.

use std::ops::Range;

use stile_lang::{Budget, go_text};

use super::arguments::{at_most, one_string, optional_int, two_strings};
use super::buffer::{Buffer, charge_reading};
use super::lists::unfit_item;
use crate::function::Context;
use crate::{Error, Function, ListBuilder, Result, Text, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::method("charAt", (1, 1), char_at),
    Function::method("indexOf", (1, 2), index_of),
    Function::method("lastIndexOf", (1, 2), last_index_of),
    Function::method("lowerAscii", (0, 0), |a, c| in_case(a, c, str::to_ascii_lowercase)),
    Function::method("upperAscii", (0, 0), |a, c| in_case(a, c, str::to_ascii_uppercase)),
    Function::method("replace", (2, 3), replace),
    Function::method("split", (1, 2), split),
    Function::method("substring", (1, 2), substring),
    Function::method("trim", (0, 0), |arguments, context| {
        let text = one_string(arguments)?;
        charge_reading(text.len(), context.budget)?;
        text.part(str::trim, context.budget)
    }),
    Function::method("join", (0, 1), join),
    Function::global("strings.quote", (1, 1), |arguments, context| {
        let mut out = Buffer::new(context.budget);
        push_quoted(&mut out, one_string(arguments)?, |character| !('\x07'..='\r').contains(&character))?;
        out.finish()
    }),
    Function::method("find", (1, 1), find).with_regex(),
    Function::method("findAll", (1, 2), find_all).with_regex(),
    Function::global("jsonpatch.escapeKey", (1, 1), |arguments, context| {
        let mut out = Buffer::new(context.budget);
        out.push_escaped(one_string(arguments)?, |character| match character {
            '~' => Some("~0".into()),
            '/' => Some("~1".into()),
            _ => None,
        })?;
        out.finish()
    }),
];

/// Writes a text in double quotes, with escapes for the characters that are not to be shown.
pub(super) fn push_quoted(out: &mut Buffer<'_>, text: &str, is_shown: fn(char) -> bool) -> Result<()> {
    out.push("\"")?;
    out.push_escaped(text, |character| go_text::escape(character, '"', is_shown))?;
    out.push("\"")
}

fn out_of_range() -> Error {
    Error::failed("the position is outside the string")
}

/// The byte at which the code point at this position starts, or the end for the position after the last.
fn byte_at(text: &str, position: i64, budget: &Budget) -> Result<Option<usize>> {
    let position = usize::try_from(position).map_err(|_| out_of_range())?;
    charge_reading(position.min(text.len()), budget)?;
    Ok(text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(position))
}

/// The position of the code point that starts at this byte, or -1 for none.
fn position_of<'a>(text: &str, byte: Option<usize>) -> Value<'a> {
    byte.and_then(|byte| text.get(..byte)).map_or(Value::Int(-1), |before| before.chars().count().into())
}

fn piece<'a>(text: &Text<'a>, bytes: Range<usize>, budget: &Budget) -> Result<Value<'a>> {
    text.part(|whole| whole.get(bytes).unwrap_or_default(), budget)
}

fn char_at<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::Int(position)] = arguments else { return Err(Error::Unfit) };
    let start = byte_at(text, *position, context.budget)?.ok_or_else(out_of_range)?;
    piece(text, start..text.ceil_char_boundary(start + 1), context.budget)
}

fn index_of<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::String(part), rest @ ..] = arguments else { return Err(Error::Unfit) };
    let from = optional_int(rest)?.unwrap_or(0);
    if part.is_empty() {
        return Ok(Value::Int(from));
    }
    let start = byte_at(text, from, context.budget)?;
    charge_reading(text.len() + part.len(), context.budget)?;
    Ok(position_of(text, start.and_then(|start| Some(start + text.get(start..)?.find(&**part)?))))
}

fn last_index_of<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::String(part), rest @ ..] = arguments else { return Err(Error::Unfit) };
    let searched = match optional_int(rest)? {
        None => Some(&**text),
        Some(latest) if part.is_empty() => return Ok(Value::Int(latest)),
        Some(latest) => byte_at(text, latest, context.budget)?
            .filter(|latest| *latest < text.len())
            .map(|latest| stile_lang::text::cut(text, latest + part.len())),
    };
    charge_reading(text.len() + part.len(), context.budget)?;
    Ok(position_of(text, searched.and_then(|searched| searched.rfind(&**part))))
}

fn in_case<'a>(
    arguments: &[Value<'a>],
    context: &Context<'a, '_>,
    convert: fn(&str) -> String,
) -> Result<Value<'a>> {
    let text = one_string(arguments)?;
    charge_reading(text.len(), context.budget)?;
    Value::string(&convert(text), context.budget)
}

fn replace<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::String(old), Value::String(new), rest @ ..] = arguments else {
        return Err(Error::Unfit);
    };
    let (mut out, mut start) = (Buffer::new(context.budget), 0);
    charge_reading(text.len() + old.len(), context.budget)?;
    for (at, _) in text.match_indices(&**old).take(at_most(rest)?) {
        out.push(text.get(start..at).unwrap_or_default())?;
        out.push(new)?;
        start = at + old.len();
    }
    out.push(text.get(start..).unwrap_or_default())?;
    out.finish()
}

fn split<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::String(separator), rest @ ..] = arguments else {
        return Err(Error::Unfit);
    };
    let (budget, mut pieces, mut start) = (context.budget, ListBuilder::default(), 0);
    let Some(cuts) = at_most(rest)?.checked_sub(1).filter(|_| !text.is_empty() || !separator.is_empty())
    else {
        return Ok(pieces.finish());
    };
    charge_reading(text.len() + separator.len(), budget)?;
    // An empty separator stands between the characters, and not at the ends.
    let is_cut = |at: &usize| !separator.is_empty() || (1..text.len()).contains(at);
    for at in text.match_indices(&**separator).map(|(at, _)| at).filter(is_cut).take(cuts) {
        pieces.push(piece(text, start..at, budget)?, budget)?;
        start = at + separator.len();
    }
    pieces.push(piece(text, start..text.len(), budget)?, budget)?;
    Ok(pieces.finish())
}

fn substring<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::Int(start), rest @ ..] = arguments else { return Err(Error::Unfit) };
    let byte = |position| byte_at(text, position, context.budget)?.ok_or_else(out_of_range);
    let bytes = byte(*start)?..optional_int(rest)?.map_or(Ok(text.len()), byte)?;
    if bytes.start > bytes.end {
        return Err(Error::failed("the start is after the end"));
    }
    piece(text, bytes, context.budget)
}

fn join<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (list, separator) = match arguments {
        [Value::List(list)] => (list, ""),
        [Value::List(list), Value::String(separator)] => (list, &**separator),
        _ => return Err(Error::Unfit),
    };
    let mut out = Buffer::new(context.budget);
    for (position, item) in list.iter().enumerate() {
        out.push(if position > 0 { separator } else { "" })?;
        out.push(item.as_str().ok_or_else(|| unfit_item("a string", &item))?)?;
    }
    out.finish()
}

fn find<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let (text, pattern) = two_strings(arguments)?;
    let found = context.regex(pattern)?.search(text, context.budget)?.matches().next();
    piece(text, found.map_or(0..0, |found| found.range), context.budget)
}

fn find_all<'a>(arguments: &[Value<'a>], context: &Context<'a, '_>) -> Result<Value<'a>> {
    let [Value::String(text), Value::String(pattern), rest @ ..] = arguments else {
        return Err(Error::Unfit);
    };
    let (most, budget) = (at_most(rest)?, context.budget);
    let search = context.regex(pattern)?.search(text, budget)?;
    let matches = search.matches().take(most).map(|found| {
        // Each search may have looked as far as the end of the text.
        budget.scan(text.len() - found.range.end)?;
        piece(text, found.range, budget)
    });
    Value::list(matches, budget)
}
