//! Go's string literals.

use std::fmt::Write;
use std::str::Chars;

const NAMED_ESCAPES: [(char, char); 8] = [
    ('a', '\x07'),
    ('b', '\x08'),
    ('t', '\t'),
    ('n', '\n'),
    ('v', '\x0b'),
    ('f', '\x0c'),
    ('r', '\r'),
    ('\\', '\\'),
];

const UNCLOSED: &str = "this string is never closed";
const BAD_ESCAPE: &str = r"unknown escape in this string; write a backslash as `\\`, or use backticks";

/// The text that a literal stands for. `token` starts with its quote mark.
pub(crate) fn unquote(token: &str) -> Result<String, &'static str> {
    let mut rest = token.chars();
    let mark = rest.next().ok_or(UNCLOSED)?;
    if mark == '`' {
        return Ok(rest.as_str().strip_suffix('`').ok_or(UNCLOSED)?.replace('\r', ""));
    }
    let mut bytes = Vec::new();
    let mut count = 0;
    loop {
        match rest.next().ok_or(UNCLOSED)? {
            '\\' => unescape(&mut rest, mark, &mut bytes).ok_or(BAD_ESCAPE)?,
            character if character == mark => break,
            character => push(character, &mut bytes),
        }
        count += 1;
    }
    if mark == '\'' && count > 1 {
        return Err("single quotes hold one character only; use double quotes");
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn unescape(rest: &mut Chars<'_>, mark: char, bytes: &mut Vec<u8>) -> Option<()> {
    let letter = rest.next()?;
    let mut digits = |start: u32, count, radix| {
        (0..count).try_fold(start, |code, _| Some(code * radix + rest.next()?.to_digit(radix)?))
    };
    match letter {
        'x' => bytes.push(digits(0, 2, 16)?.try_into().ok()?),
        '0'..='7' => bytes.push(digits(letter.to_digit(8)?, 2, 8)?.try_into().ok()?),
        'u' => push(char::from_u32(digits(0, 4, 16)?)?, bytes),
        'U' => push(char::from_u32(digits(0, 8, 16)?)?, bytes),
        _ if letter == mark => push(mark, bytes),
        _ => push(NAMED_ESCAPES.iter().find(|(name, _)| *name == letter)?.1, bytes),
    }
    Some(())
}

fn push(character: char, bytes: &mut Vec<u8>) {
    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
}

/// Appends `text` as a literal in double quotes, which takes at most four bytes for each of its own.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        let code = u32::from(character);
        let _ = match NAMED_ESCAPES.iter().find(|(_, escaped)| *escaped == character) {
            Some((name, _)) => write!(out, "\\{name}"),
            None if character == '"' => out.write_str("\\\""),
            None if code < 0x20 => write!(out, "\\x{code:02x}"),
            None if character.is_control() || character.is_whitespace() && character != ' ' => {
                write!(out, "\\u{code:04x}")
            }
            None => out.write_char(character),
        };
    }
    out.push('"');
}
