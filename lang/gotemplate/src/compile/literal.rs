//! Reads strings, characters and numbers. Go's strings are bytes, which the parser's tree cannot hold.

use std::str::Chars;

use crate::number::{parse_float, parse_int};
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
        match unit(first, &mut rest, '"').ok_or(BAD_ESCAPE)? {
            Unit::Byte(byte) => bytes.push(byte),
            Unit::Character(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    Ok(bytes)
}

fn character(inside: &str) -> Result<i64, &'static str> {
    let mut rest = inside.chars();
    match (rest.next().and_then(|first| unit(first, &mut rest, '\'')), rest.next()) {
        (Some(Unit::Byte(byte)), None) => Ok(byte.into()),
        (Some(Unit::Character(character)), None) => Ok(u32::from(character).into()),
        _ => Err("single quotes hold one character; put text in double quotes"),
    }
}

enum Unit {
    Byte(u8),
    Character(char),
}

fn unit(first: char, rest: &mut Chars<'_>, quote: char) -> Option<Unit> {
    if first != '\\' {
        return Some(Unit::Character(first));
    }
    let kind = rest.next()?;
    let mut digits = |start: u32, count: usize, radix: u32| {
        (0..count).try_fold(start, |sum, _| Some(sum * radix + rest.next()?.to_digit(radix)?))
    };
    Some(match kind {
        'x' => Unit::Byte(digits(0, 2, 16)?.try_into().ok()?),
        '0'..='7' => Unit::Byte(digits(kind.to_digit(8)?, 2, 8)?.try_into().ok()?),
        'u' => Unit::Character(char::from_u32(digits(0, 4, 16)?)?),
        'U' => Unit::Character(char::from_u32(digits(0, 8, 16)?)?),
        _ if kind == quote || kind == '\\' => Unit::Character(kind),
        // The bytes 7 to 13, in order.
        _ => Unit::Byte(7 + "abtnvfr".find(kind)? as u8),
    })
}
