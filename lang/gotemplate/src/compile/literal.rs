//! Reads strings, characters and numbers. Go's strings are bytes, which the parser's tree cannot hold.

use stile_lang::go_number::{parse_float, parse_int};
use stile_lang::go_text::Unit;

use crate::program::Literal;

const BAD_ESCAPE: &str = "unknown escape; double the `\\`, or put the text in backticks";

/// The value of a literal whose quotes, if it has any, are known to match.
pub(super) fn read(text: &str) -> Result<Literal, &'static str> {
    let inside = || text.get(1..text.len() - 1).unwrap_or_default();
    match text.chars().next() {
        Some('`') => Ok(Literal::Text(inside().replace('\r', "").into_bytes())),
        Some('"') => string(inside()).map(Literal::Text),
        Some('\'') => character(inside()).map(Literal::Int),
        _ => number(text),
    }
}

fn number(text: &str) -> Result<Literal, &'static str> {
    if let Some(whole) = parse_int(text) {
        return Ok(Literal::Int(whole));
    }
    match parse_float(text) {
        Some(number) if text.contains(['.', 'e', 'E', 'p', 'P']) => Ok(Literal::Float(number)),
        _ if text.ends_with('i') => Err("complex numbers are not supported"),
        _ if matches!(text, "+" | "-") => Err("there are no operators; use `add A B` or `sub A B`"),
        _ => Err("this is not a number, or does not fit in 64 bits"),
    }
}

fn string(inside: &str) -> Result<Vec<u8>, &'static str> {
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside.chars();
    while let Some(first) = rest.next() {
        Unit::read(first, &mut rest, '"').ok_or(BAD_ESCAPE)?.write(&mut bytes);
    }
    Ok(bytes)
}

fn character(inside: &str) -> Result<i64, &'static str> {
    let mut rest = inside.chars();
    match (rest.next().and_then(|first| Unit::read(first, &mut rest, '\'')), rest.next()) {
        (Some(Unit::Byte(byte)), None) => Ok(byte.into()),
        (Some(Unit::Character(character)), None) => Ok(u32::from(character).into()),
        _ => Err("single quotes hold one character; put text in double quotes"),
    }
}
