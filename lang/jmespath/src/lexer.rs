//! Splits an expression into tokens.

use serde_json::Value as Json;
use stile_lang::{SourceDiagnostic, Span};

use crate::value::normalize_numbers;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Name(String),
    QuotedName(String),
    Variable(String),
    String(String),
    Literal(Box<Json>),
    Number(i64),
    Symbol(&'static str),
    End,
}

/// The symbols. Each comes before any shorter symbol that it starts with.
const SYMBOLS: [&str; 24] = [
    "[?", "[]", "||", "&&", "==", "!=", "<=", ">=", "[", "]", "{", "}", "(", ")", ".", "*", ",", ":", "@",
    "|", "&", "!", "<", ">",
];

pub(crate) fn tokens(source: &str, has_variables: bool) -> Result<Vec<(Token, Span)>, SourceDiagnostic> {
    let mut tokens = Vec::new();
    let mut rest = source.strip_prefix('\u{feff}').unwrap_or(source);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\n', '\r']);
        let start = source.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(tokens) };
        let (token, after) = token(first, rest, has_variables)
            .map_err(|message| SourceDiagnostic::at(Span::new(start, start + first.len_utf8()), message))?;
        rest = after;
        tokens.push((token, Span::new(start, source.len() - rest.len())));
    }
}

/// The token at the start of `text`, and what follows it.
fn token(first: char, text: &str, has_variables: bool) -> Result<(Token, &str), String> {
    let (_, tail) = text.split_at(first.len_utf8());
    let run = |allowed: fn(&u8) -> bool| text.split_at(1 + tail.bytes().take_while(allowed).count());
    Ok(match first {
        'a'..='z' | 'A'..='Z' | '_' => {
            let (name, rest) = run(is_in_a_name);
            (Token::Name(name.into()), rest)
        }
        '$' if has_variables && tail.bytes().next().as_ref().is_some_and(is_in_a_name) => {
            let (name, rest) = run(is_in_a_name);
            (Token::Variable(name.trim_start_matches('$').into()), rest)
        }
        '-' | '0'..='9' => match run(u8::is_ascii_digit) {
            ("-", _) => return Err("unexpected `-`; put a key that holds one in double quotes".into()),
            (digits, rest) => (Token::Number(digits.parse().map_err(|_| "this index is too large")?), rest),
        },
        '"' => {
            let (body, rest) = enclosed(tail, '"').ok_or("this quoted key is never closed")?;
            let name = serde_json::from_str(&format!("\"{body}\""));
            (Token::QuotedName(name.map_err(|_| "a quoted key must be a valid JSON string")?), rest)
        }
        '`' => {
            let (body, rest) = enclosed(tail, '`').ok_or("this literal is never closed")?;
            let mut json = serde_json::from_str(&body.replace("\\`", "`"))
                .map_err(|error| format!("a literal in backticks must be JSON: {error}"))?;
            normalize_numbers(&mut json);
            (Token::Literal(Box::new(json)), rest)
        }
        // A backslash is special only before a quote, so it cannot escape another backslash.
        '\'' => {
            let mut parts = tail.match_indices('\'').map(|(offset, _)| tail.split_at(offset));
            let (body, rest) =
                parts.find(|(body, _)| !body.ends_with('\\')).ok_or("this string is never closed")?;
            (Token::String(body.replace("\\'", "'")), rest.split_at(1).1)
        }
        '=' if !tail.starts_with('=') => return Err("unexpected `=`; compare with `==`".into()),
        _ => SYMBOLS
            .iter()
            .find_map(|symbol| Some((Token::Symbol(symbol), text.strip_prefix(symbol)?)))
            .ok_or_else(|| format!("unexpected character {first:?}"))?,
    })
}

fn is_in_a_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// The text before the first `close` that no backslash escapes, and the text after it.
fn enclosed(text: &str, close: char) -> Option<(&str, &str)> {
    let mut characters = text.char_indices();
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (offset, found) if found == close => return Some((text.get(..offset)?, characters.as_str())),
            _ => {}
        }
    }
}
