//! Splits JSON text into tokens and checks its grammar. serde_json would lose how numbers are spelt,
//! which CUE keeps, and repeated keys, which it unifies.

use stile_lang::{Budget, LimitError};

pub(super) struct Token<'t>(pub &'t str);

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Value,
    Key,
    Colon,
    Comma,
}

/// The tokens of any number of values, and that number. `None` if the text is not JSON.
pub(super) fn tokens<'t>(
    mut text: &'t str,
    budget: &Budget,
) -> Result<Option<(Vec<Token<'t>>, usize)>, LimitError> {
    let (mut tokens, mut closers, mut values) = (Vec::<Token<'t>>::new(), Vec::new(), 0);
    let mut expected = Expected::Value;
    loop {
        text = text.trim_start_matches([' ', '\t', '\r', '\n']);
        if text.is_empty() {
            return Ok(closers.is_empty().then_some((tokens, values)));
        }
        budget.step()?;
        budget.allocate(size_of::<Token<'t>>())?;
        let Some((token, rest)) = length(text.as_bytes()).and_then(|length| text.split_at_checked(length))
        else {
            return Ok(None);
        };
        let just_opened = tokens.last().is_some_and(|last| matches!(last.0, "[" | "{"));
        expected = match (expected, token) {
            (_, "]" | "}")
                if (just_opened || expected == Expected::Comma) && closers.pop() == Some(token) =>
            {
                Expected::Comma
            }
            (Expected::Colon, ":") => Expected::Value,
            (Expected::Comma, ",") if closers.last() == Some(&"}") => Expected::Key,
            (Expected::Comma, ",") => Expected::Value,
            (Expected::Key, _) if token.starts_with('"') => Expected::Colon,
            (Expected::Value, "[") => {
                closers.push("]");
                Expected::Value
            }
            (Expected::Value, "{") => {
                closers.push("}");
                Expected::Key
            }
            (Expected::Value, _) if !matches!(token, "]" | "}" | "," | ":") => Expected::Comma,
            _ => return Ok(None),
        };
        if closers.is_empty() {
            (expected, values) = (Expected::Value, values + 1);
        }
        tokens.push(Token(token));
        text = rest;
    }
}

/// The length of the token that `text` starts with.
fn length(text: &[u8]) -> Option<usize> {
    match text.first()? {
        b'[' | b']' | b'{' | b'}' | b',' | b':' => Some(1),
        b'"' => string_length(text),
        b'-' | b'0'..=b'9' => number_length(text),
        _ => {
            ["null", "true", "false"].into_iter().find(|word| text.starts_with(word.as_bytes())).map(str::len)
        }
    }
}

fn string_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match (text.get(at)?, text.get(at + 1)) {
            (b'"', _) => return Some(at + 1),
            (b'\\', Some(b'u')) if text.get(at + 2..at + 6)?.iter().all(u8::is_ascii_hexdigit) => 6,
            (b'\\', Some(letter)) if br#""\/bfnrt"#.contains(letter) => 2,
            (b'\\' | ..b' ', _) => return None,
            _ => 1,
        };
    }
}

fn number_length(text: &[u8]) -> Option<usize> {
    let digits = |at: usize| {
        Some(at + text.get(at..)?.iter().take_while(|byte| byte.is_ascii_digit()).count())
            .filter(|end| *end > at)
    };
    let mut at = usize::from(text.starts_with(b"-"));
    at = if text.get(at) == Some(&b'0') { at + 1 } else { digits(at)? };
    if text.get(at) == Some(&b'.') {
        at = digits(at + 1)?;
    }
    if matches!(text.get(at), Some(b'e' | b'E')) {
        at = digits(at + 1 + usize::from(matches!(text.get(at + 1), Some(b'+' | b'-'))))?;
    }
    Some(at)
}
