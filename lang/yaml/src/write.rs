//! Writes JSON values in kubectl's layout, with the keys in their order.
//!
//! Whether a string needs quotes is decided by the reader's own rules, so output always reads back
//! as the same value.

use std::fmt::Write;

use serde_json::Value;

use crate::scalar;

/// Parsers look this far ahead for the colon after a key; a longer key needs the `?` form.
const LONGEST_SIMPLE_KEY: usize = 128;

/// Writes a value as one YAML document that ends in a line break.
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    node(value, 0, &mut out);
    out
}

/// Writes a value that starts where the cursor is, at column `indent`.
fn node(value: &Value, indent: usize, out: &mut String) {
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (position, (key, value)) in map.iter().enumerate() {
                pad(if position == 0 { 0 } else { indent }, out);
                entry(key, value, indent, out);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                pad(if position == 0 { 0 } else { indent }, out);
                out.push_str("- ");
                node(item, indent + 2, out);
            }
        }
        Value::String(text) if indent > 0 && fits_a_block(text) => block(text, indent, out),
        Value::String(text) => {
            inline(text, out);
            out.push('\n');
        }
        _ => {
            let _ = writeln!(out, "{value}");
        }
    }
}

fn entry(key: &str, value: &Value, indent: usize, out: &mut String) {
    let is_long = key.len() > LONGEST_SIMPLE_KEY;
    out.push_str(if is_long { "? " } else { "" });
    inline(key, out);
    if is_long {
        out.push('\n');
        pad(indent, out);
    }
    let below = match value {
        Value::Object(map) if !map.is_empty() => Some(indent + 2),
        Value::Array(items) if !items.is_empty() => Some(indent),
        _ => None,
    };
    out.push_str(if below.is_some() { ":\n" } else { ": " });
    pad(below.unwrap_or(0), out);
    node(value, below.unwrap_or(indent + 2), out);
}

fn pad(width: usize, out: &mut String) {
    // Indents come in pairs, and a whole string is quicker to add than its characters.
    for _ in 0..width / 2 {
        out.push_str("  ");
    }
}

fn fits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.ends_with("\n\n")
        && !text.split('\n').any(|line| line.ends_with([' ', '\t']))
        && text.chars().all(|c| matches!(c, '\n' | '\t') || is_printable(c))
}

fn block(text: &str, indent: usize, out: &mut String) {
    out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
    for line in text.lines() {
        pad(if line.is_empty() { 0 } else { indent }, out);
        out.push_str(line);
        out.push('\n');
    }
}

fn inline(text: &str, out: &mut String) {
    if is_plain(text) {
        out.push_str(text);
        return;
    }
    out.push('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            '\n' => out.write_str("\\n"),
            '\t' => out.write_str("\\t"),
            _ if is_printable(c) => out.write_char(c),
            _ => write!(out, "\\u{:04X}", u32::from(c)),
        };
    }
    out.push('"');
}

fn is_plain(text: &str) -> bool {
    let body = text.trim_start_matches('-');
    // Other YAML 1.1 readers take `12:30` and `2024-01-02` for a number and a date.
    let looks_numeric = body.starts_with(|c: char| c.is_ascii_digit())
        && body.chars().all(|c| c.is_ascii_digit() || "-+:._ TZtzeE".contains(c))
        && !body.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_one_word = text.bytes().all(|byte| byte.is_ascii_graphic());
    // Without quotes, a no-break space could pass for a plain one.
    let is_evident = |c: char| is_printable(c) && (c == ' ' || !c.is_whitespace());
    body.starts_with(|c: char| c.is_alphanumeric() || "/_$(".contains(c))
        && !looks_numeric
        && !text.starts_with("---")
        && !text.ends_with([' ', ':'])
        && (is_one_word || !text.contains(": ") && !text.contains(" #") && text.chars().all(is_evident))
        && scalar::typed(text) == Ok(None)
}

/// YAML would allow the characters that reorder text, but they could mislead whoever reads it.
fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}
