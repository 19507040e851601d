//! The package `encoding/yaml`. It reads YAML 1.2, in which `yes` is a string, but takes `0644` as octal.

use std::collections::HashMap;

use granit_parser::{Event, Parser, ScalarStyle, StrInput};

use stile_lang::go_base64;

use super::json::structure;
use super::strconv::{signed_literal, split_sign};
use super::yaml_write::marshal;
use super::{Call, Package, function, test};
use crate::eval::Requirement;
use crate::eval::error::Outcome;
use crate::eval::value::Value;
use crate::kinds::Kinds;

pub(super) static PACKAGE: Package = Package {
    path: "encoding/yaml",
    constants: &[],
    functions: &[
        function("Marshal", "v", |c| marshal(c, &[c.value(0)])),
        function("MarshalStream", "v", |c| marshal(c, &c.elements(0)?)),
        function("Unmarshal", "y", |c| match documents(c)? {
            [only] => Ok(*only),
            _ => Err(c.error("there are several documents; use yaml.UnmarshalStream")),
        }),
        function("UnmarshalStream", "y", |c| documents(c).map(Value::List)),
        test("Validate", "yx", |c| validate(c, Requirement::Concrete)),
        test("ValidatePartial", "yx", |c| validate(c, Requirement::Consistent)),
    ],
};

fn validate<'a>(c: &Call<'_, 'a>, demand: Requirement) -> Outcome<'a> {
    documents(c)?.iter().try_for_each(|document| c.require(c.against(*document, c.value(1)), demand))?;
    Ok(true.into())
}

/// Reads the documents of a YAML text. An empty text is one null.
fn documents<'a>(c: &Call<'_, 'a>) -> Outcome<'a, &'a [Value<'a>]> {
    let text = c.utf8(0)?;
    c.budget.steps(text.len() / 4)?;
    let options = granit_parser::options! { block_scalar_eof_without_line_feed: true, emit_comments: false };
    let mut reader =
        Reader { c, parser: Parser::new_from_str_with_options(text, options), anchors: HashMap::new() };
    let mut documents = Vec::new();
    loop {
        match reader.next()? {
            Event::StreamEnd if documents.is_empty() => return Ok(&[Value::Null]),
            Event::StreamEnd => return c.slice(&documents),
            event if event.is_node() => documents.push(reader.node(event)?),
            _ => {}
        }
    }
}

struct Reader<'r, 'c, 'a> {
    c: &'r Call<'c, 'a>,
    parser: Parser<'a, StrInput<'a>>,
    /// An alias shares its anchor's value, so it costs nothing until something walks it.
    anchors: HashMap<usize, Value<'a>>,
}

impl<'a> Reader<'_, '_, 'a> {
    fn next(&mut self) -> Outcome<'a, Event<'a>> {
        match self.parser.next_event() {
            Some(Ok((event, _))) => Ok(event),
            Some(Err(error)) => {
                Err(self.c.error(&format!("the text is not YAML, at its line {}", error.marker().line())))
            }
            None => Ok(Event::StreamEnd),
        }
    }

    fn node(&mut self, event: Event<'a>) -> Outcome<'a> {
        let c = self.c;
        let _depth = c.descend()?;
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let tag = tag
                    .as_deref()
                    .map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default());
                (scalar(c, &text, style == ScalarStyle::Plain, tag.as_deref())?, anchor)
            }
            Event::SequenceStart(_, anchor, _) => (self.sequence()?, anchor),
            Event::MappingStart(_, anchor, _) => (self.mapping()?, anchor),
            Event::Alias(anchor) => {
                return self
                    .anchors
                    .get(&anchor)
                    .copied()
                    .ok_or_else(|| c.error("an alias is inside its own anchor"));
            }
            _ => return Err(c.error("a value is missing")),
        };
        self.anchors.insert(anchor, value);
        Ok(value)
    }

    fn sequence(&mut self) -> Outcome<'a> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return self.c.slice(&items).map(Value::List),
                event => items.push(self.node(event)?),
            }
        }
    }

    /// Reads a map. After a merge (`<<`), a key replaces an earlier one instead of being unified with it.
    fn mapping(&mut self) -> Outcome<'a> {
        let c = self.c;
        let (mut members, mut merged) = (Vec::new(), false);
        loop {
            let event = self.next()?;
            if event == Event::MappingEnd {
                return structure(c, &members);
            }
            let is_merge = event.scalar() == Some(("<<", ScalarStyle::Plain));
            let key = self.key(event)?;
            let value = self.next().and_then(|event| self.node(event))?;
            merged |= is_merge;
            for (key, value) in if is_merge { merged_members(c, value)? } else { vec![(key, value)] } {
                c.budget.scan(if merged { members.len() * (8 + key.len()) } else { 0 })?;
                match members.iter_mut().take_while(|_| merged).find(|(known, _)| *known == key) {
                    Some(member) => *member = (key, value),
                    None => members.push((key, value)),
                }
            }
        }
    }

    fn key(&mut self, event: Event<'a>) -> Outcome<'a, &'a str> {
        let spelt = event.scalar().map(|(text, _)| self.c.text(text)).transpose()?;
        match (self.node(event)?, spelt) {
            (Value::String(key), _) => Ok(key),
            (key @ (Value::Null | Value::Bool(_)), _) => self.c.text(&self.c.spelling(key)?),
            (Value::Int(0..) | Value::Decimal(_), Some(spelt))
                if !is_octal(spelt) && !spelt.starts_with('-') =>
            {
                Ok(spelt)
            }
            _ => Err(self.c.error("a key must be a string, a bool or a plain number")),
        }
    }
}

/// The members that a merge key brings in. In a list of maps, the first has the last word.
fn merged_members<'a>(c: &Call<'_, 'a>, source: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
    let mut members = Vec::new();
    for map in if let Value::List(maps) = &source { maps } else { std::slice::from_ref(&source) }.iter().rev()
    {
        let map = c.force(*map)?;
        if map.kinds() != Kinds::STRUCT {
            return Err(c.error("`<<` takes a map or a list of maps"));
        }
        members.extend(c.regular_fields(map)?);
    }
    Ok(members)
}

fn is_octal(text: &str) -> bool {
    text.len() > 1 && text.starts_with('0') && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')
}

/// What a plain scalar is if it is not a string.
pub(super) enum Plain {
    Null,
    Bool(bool),
    Number,
}

pub(super) fn classify(text: &str) -> Option<Plain> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Plain::Null),
        "true" | "True" | "TRUE" => Some(Plain::Bool(true)),
        "false" | "False" | "FALSE" => Some(Plain::Bool(false)),
        ".nan" | ".NaN" | ".NAN" => Some(Plain::Number),
        _ if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => None,
        _ => {
            let bare = split_sign(text).1.replace('_', "");
            let is_radix = |(prefix, radix): (&str, u32)| {
                bare.to_ascii_lowercase()
                    .strip_prefix(prefix)
                    .is_some_and(|digits| u64::from_str_radix(digits, radix).is_ok())
            };
            let is_decimal = !bare.starts_with(['+', '-']) && bare.parse().is_ok_and(f64::is_finite);
            let is_infinite = matches!(bare.as_str(), ".inf" | ".Inf" | ".INF");
            (is_decimal || is_infinite || [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(is_radix))
                .then_some(Plain::Number)
        }
    }
}

fn scalar<'a>(c: &Call<'_, 'a>, text: &str, is_plain: bool, tag: Option<&str>) -> Outcome<'a> {
    match (tag, classify(text).filter(|_| is_plain || tag.is_some())) {
        (Some("binary"), _) => c
            .slice(&go_base64::decode(text).ok_or_else(|| c.error("a !!binary value is not base64"))?)
            .map(Value::Bytes),
        (Some("str" | "timestamp"), _) | (None, None) => c.string(text),
        (Some("null"), _) | (None, Some(Plain::Null)) => Ok(Value::Null),
        (Some("bool") | None, Some(Plain::Bool(flag))) => Ok(flag.into()),
        (Some("float"), _) if !text.contains(['.', 'e', 'E']) => {
            Err(c.error("a !!float needs a point or an exponent"))
        }
        (Some("int" | "float") | None, Some(Plain::Number)) => number(c, text),
        _ => Err(c.error("a tag is unknown, or does not fit its value")),
    }
}

fn number<'a>(c: &Call<'_, 'a>, text: &str) -> Outcome<'a> {
    if is_octal(split_sign(text).1) && text.contains(['8', '9']) {
        return c.string(text);
    }
    let (negative, digits) = split_sign(text);
    let octal = is_octal(digits).then(|| format!("{}0o{digits}", if negative { "-" } else { "" }));
    match c
        .parsed(signed_literal(octal.as_deref().unwrap_or(text)).map(|number| number.signed_if_zero(false)))?
    {
        Value::Decimal(number) if number.is_int && number.coefficient.bits() > 64 => {
            Err(c.error("an integer has more than 64 bits"))
        }
        number => Ok(number),
    }
}
