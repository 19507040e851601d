//! Go's string literals.

use stile_lang::go_text::{Unit, escape, is_printable};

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
            character if character == mark => break,
            first => Unit::read(first, &mut rest, mark).ok_or(BAD_ESCAPE)?.write(&mut bytes),
        }
        count += 1;
    }
    if mark == '\'' && count > 1 {
        return Err("single quotes hold one character only; use double quotes");
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Appends `text` as a literal in double quotes, which takes at most six bytes for each of its own.
pub(crate) fn quote(text: &str, out: &mut String) {
    out.push('"');
    for character in text.chars() {
        match escape(character, '"', is_printable) {
            Some(escaped) => out.push_str(&escaped),
            None => out.push(character),
        }
    }
    out.push('"');
}
