//! The package `encoding/json`.

use std::collections::HashSet;
use std::fmt::Write;

use stile_lang::go_base64;
use stile_lang::go_json::{self, Escapes};

use super::json_text::{self, Token};
use super::{Call, Package, function, test};
use crate::eval::Requirement;
use crate::eval::error::{Outcome, recover};
use crate::eval::node::Source;
use crate::eval::value::Value;
use crate::number::Decimal;

pub(super) static PACKAGE: Package = Package {
    path: "encoding/json",
    constants: &[],
    functions: &[
        function("Compact", "y", |c| c.string(&single(c)?.iter().map(|token| token.0).collect::<String>())),
        function("HTMLEscape", "y", html_escape),
        function("Indent", "yss", indent),
        function("Marshal", "v", |c| marshal(c, &[c.value(0)], "")),
        function("MarshalStream", "v", |c| marshal(c, &c.elements(0)?, "\n")),
        function("Unmarshal", "y", unmarshal),
        function("UnmarshalStream", "y", |c| {
            let mut tokens = tokens(c)?.0.into_iter().peekable();
            c.list(std::iter::from_fn(|| tokens.peek().is_some().then(|| build(c, &mut tokens))))
        }),
        test("Valid", "y", |c| Ok(recover(single(c))?.is_some().into())),
        test("Validate", "yx", |c| {
            c.require(c.against(unmarshal(c)?, c.value(1)), Requirement::Final).map(|()| true.into())
        }),
    ],
};

/// The tokens of the first argument, and how many values they make.
fn tokens<'a>(c: &Call<'_, 'a>) -> Outcome<'a, (Vec<Token<'a>>, usize)> {
    c.expanding(c.bytes(0).len(), 0)?;
    json_text::tokens(c.utf8(0)?, c.budget)?.ok_or_else(|| c.unfit(c.value(0), "JSON"))
}

fn single<'a>(c: &Call<'_, 'a>) -> Outcome<'a, Vec<Token<'a>>> {
    let (tokens, count) = tokens(c)?;
    if count == 1 { Ok(tokens) } else { Err(c.unfit(c.value(0), "one JSON value")) }
}

fn unmarshal<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    build(c, &mut single(c)?.into_iter().peekable())
}

/// Takes one value from tokens that are known to be well formed.
fn build<'a>(
    c: &Call<'_, 'a>,
    tokens: &mut std::iter::Peekable<std::vec::IntoIter<Token<'a>>>,
) -> Outcome<'a> {
    let _depth = c.descend()?;
    let Token(first) = tokens.next().unwrap_or(Token("null"));
    let closing = match first {
        "[" => "]",
        "{" => "}",
        _ => return scalar(c, first),
    };
    let mut values = Vec::new();
    while tokens.next_if(|token| token.0 == closing).is_none() && tokens.peek().is_some() {
        values.push(build(c, tokens)?);
        tokens.next_if(|token| matches!(token.0, "," | ":"));
    }
    if first == "[" {
        return c.slice(&values).map(Value::List);
    }
    let member =
        |pair: &[Value<'a>]| if let [Value::String(key), value] = pair { Some((*key, *value)) } else { None };
    structure(c, &values.chunks(2).filter_map(member).collect::<Vec<_>>())
}

fn scalar<'a>(c: &Call<'_, 'a>, text: &'a str) -> Outcome<'a> {
    match (text, text.strip_prefix('"').and_then(|text| text.strip_suffix('"'))) {
        ("null", _) => Ok(Value::Null),
        ("true" | "false", _) => Ok((text == "true").into()),
        (_, Some(inner)) if !inner.contains('\\') => Ok(inner.into()),
        (_, Some(_)) => {
            c.string(&serde_json::from_str::<String>(text).map_err(|_| c.error("a string is not Unicode"))?)
        }
        _ => c.parsed(Decimal::plain(text)),
    }
}

/// A struct of decoded members. Those with the same key are unified.
pub(super) fn structure<'a>(c: &Call<'_, 'a>, members: &[(&'a str, Value<'a>)]) -> Outcome<'a> {
    let (record, mut keys) = (c.record(members)?, HashSet::new());
    if members.iter().all(|(key, _)| keys.insert(*key)) {
        return Ok(record);
    }
    Ok(Value::Node(c.anonymous(c.site, [Source::Value(record), Source::Value(Value::TOP)])))
}

fn marshal<'a>(c: &Call<'_, 'a>, values: &[Value<'a>], terminator: &str) -> Outcome<'a> {
    let mut out = String::new();
    for value in values {
        c.probe(*value)?;
        write_value(c, *value, &mut out)?;
        out.push_str(terminator);
    }
    c.string(&out)
}

fn write_value<'a>(c: &Call<'_, 'a>, value: Value<'a>, out: &mut String) -> Outcome<'a, ()> {
    let _depth = c.descend()?;
    let value = c.force(value)?;
    c.expanding(value.as_bytes().map_or(8, <[u8]>::len), 2)?;
    match value {
        Value::String(text) => write_string(text, out),
        Value::Bytes(bytes) => write_string(&go_base64::encode(bytes), out),
        _ if value.is_scalar() => out.push_str(&c.spelling(value)?),
        _ => return write_composite(c, value, out),
    }
    Ok(())
}

fn write_composite<'a>(c: &Call<'_, 'a>, value: Value<'a>, out: &mut String) -> Outcome<'a, ()> {
    if let Some(items) = c.items(value)? {
        out.push('[');
        for (index, item) in items.iter(c).enumerate() {
            out.push_str(if index > 0 { "," } else { "" });
            write_value(c, item, out)?;
        }
        out.push(']');
        return Ok(());
    }
    out.push('{');
    for (index, (key, member)) in c.ordered_members(value)?.into_iter().enumerate() {
        out.push_str(if index > 0 { "," } else { "" });
        write_value(c, key.into(), out)?;
        out.push(':');
        write_value(c, member, out)?;
    }
    out.push('}');
    Ok(())
}

fn write_string(text: &str, out: &mut String) {
    let escapes = Escapes { html: false, short_controls: true };
    let _ = go_json::write_string(text.as_bytes(), escapes, |piece| out.write_str(piece.text()));
}

/// The argument is JSON already, so its quotation marks and backslashes stay as they are.
fn html_escape<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    c.expanding(c.bytes(0).len(), 6)?;
    let mut out = String::new();
    for character in c.utf8(0)?.chars() {
        if matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') {
            let _ = write!(out, "\\u{:04x}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    c.string(&out)
}

fn indent<'a>(c: &Call<'_, 'a>) -> Outcome<'a> {
    let (mut out, mut depth, mut previous) = (String::new(), 0_usize, "");
    for Token(text) in single(c)? {
        let (opened, closes) = (matches!(previous, "[" | "{"), matches!(text, "]" | "}"));
        depth = depth.saturating_sub(closes.into());
        if opened != closes || previous == "," {
            c.expanding(c.str(1).len() + c.str(2).len().saturating_mul(depth) + depth, 1)?;
            out.extend(["\n", c.str(1)].into_iter().chain(std::iter::repeat_n(c.str(2), depth)));
        }
        out.push_str(if text == ":" { ": " } else { text });
        depth += usize::from(matches!(text, "[" | "{"));
        previous = text;
    }
    let source = c.utf8(0)?;
    c.string(&(out + source.get(source.trim_end().len()..).unwrap_or_default()))
}
