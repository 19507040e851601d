//! Writes YAML as `yaml.Marshal` does.

use std::fmt::Write;

use stile_lang::go_base64;

use super::Call;
use super::yaml::classify;
use crate::eval::error::Outcome;
use crate::eval::value::Value;

/// A key that is longer than this is written in the form `? key`.
const LONGEST_KEY: usize = 128;

pub(super) fn marshal<'a>(c: &Call<'_, 'a>, documents: &[Value<'a>]) -> Outcome<'a> {
    let mut writer = Writer { c, out: String::new() };
    for (index, document) in documents.iter().enumerate() {
        c.probe(*document)?;
        writer.out.push_str(if index > 0 { "---\n" } else { "" });
        writer.value(*document, 0, false)?;
    }
    c.string(&writer.out)
}

struct Writer<'w, 'c, 'a> {
    c: &'w Call<'c, 'a>,
    out: String,
}

impl<'a> Writer<'_, '_, 'a> {
    /// Writes a value to the end of its last line. Its own lines are indented by `indent`.
    fn value(&mut self, value: Value<'a>, indent: usize, after_key: bool) -> Outcome<'a, ()> {
        let c = self.c;
        let _depth = c.descend()?;
        let value = c.force(value)?;
        let (entries, empty): (Vec<_>, _) = match c.items(value)? {
            Some(items) => (items.iter(c).map(|item| (None, item)).collect(), "[]\n"),
            None => (
                c.ordered_members(value)?.into_iter().map(|(key, member)| (Some(key), member)).collect(),
                "{}\n",
            ),
        };
        if entries.is_empty() {
            self.out.push_str(if after_key { " " } else { "" });
            if value.is_scalar() {
                return self.scalar(value, indent.max(2));
            }
            self.out.push_str(empty);
            return Ok(());
        }
        self.out.push_str(if after_key { "\n" } else { "" });
        for (index, (key, member)) in entries.into_iter().enumerate() {
            c.expanding(indent + key.map_or(0, str::len) + 8, 2)?;
            self.out.push_str(&" ".repeat(if index > 0 || after_key { indent } else { 0 }));
            match key {
                Some(key) if key.len() > LONGEST_KEY || key.contains(is_break) => {
                    return Err(c.beyond(
                        "yaml.Marshal: Stile does not write keys of several lines or over 128 bytes",
                    ));
                }
                Some(key) => self.out.extend([&inline(key), ":"]),
                None => self.out.push_str("- "),
            }
            self.value(member, indent + 2, key.is_some())?;
        }
        Ok(())
    }

    fn scalar(&mut self, value: Value<'a>, indent: usize) -> Outcome<'a, ()> {
        self.c.expanding(value.as_bytes().map_or(8, <[u8]>::len) * 4, 1)?;
        let text = match value {
            Value::String(text) if text.contains(['\u{2028}', '\u{2029}']) => {
                return Err(self.c.beyond("yaml.Marshal: Stile does not write U+2028 or U+2029"));
            }
            Value::Bytes([]) => "!!binary".into(),
            Value::String(text) if text.contains('\n') && fits_block(text) => {
                return self.block(text, indent);
            }
            Value::String(text) => inline(text),
            Value::Bytes(bytes) => format!("!!binary {}", go_base64::encode(bytes)),
            _ => self.c.spelling(value)?.replace('E', "e"),
        };
        self.out.extend([&text, "\n"]);
        Ok(())
    }

    fn block(&mut self, text: &str, indent: usize) -> Outcome<'a, ()> {
        let ending = match text.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        };
        self.out.extend(["|", if text.starts_with([' ', '\n']) { "2" } else { "" }, ending, "\n"]);
        for line in text.split_terminator('\n') {
            self.c.expanding(indent + 16, 1)?;
            self.out.extend([&" ".repeat(if line.is_empty() { 0 } else { indent }), line, "\n"]);
        }
        Ok(())
    }
}

fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn needs_escape(character: char) -> bool {
    is_break(character) || character == '\u{feff}' || !matches!(character, ' '..='~' | '\u{a0}'..='\u{fffd}')
}

fn fits_block(text: &str) -> bool {
    !text.ends_with(' ')
        && !text.contains(" \n")
        && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

/// Whether YAML 1.1 might read the text as a bool, a date or a number.
fn is_ambiguous(text: &str) -> bool {
    let word = text.to_ascii_lowercase();
    let usual_case = text == word || text == text.to_ascii_uppercase() || text.get(1..) == word.get(1..);
    let is_word = usual_case && ["y", "yes", "n", "no", "t", "f", "on", "off"].contains(&word.as_str());
    let date = text.strip_suffix(['z', 'Z']).unwrap_or(text);
    let middle = date.get(1..date.len().saturating_sub(1)).unwrap_or_default();
    let letters = date.matches(|c: char| !c.is_ascii_digit() && !"-+:. \t".contains(c)).count();
    let is_date = match middle.matches(['t', 'T']).count() {
        0 => letters == 0 && middle.contains(['-', ':']),
        separators => letters == 1 && separators == 1,
    };
    let is_hex = text
        .strip_prefix("0x")
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|b| b.is_ascii_hexdigit()));
    is_word || is_date || is_hex || text == ".Nan" || classify(text).is_some()
}

fn has_indicator(text: &str) -> bool {
    text.starts_with(|c| "#,[]{}&*!|>'\"%@` ".contains(c))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([':', ' '])
        || text.contains(": ")
        || text.contains(" #")
}

fn inline(text: &str) -> String {
    if !is_ambiguous(text) && !text.contains(needs_escape) {
        return if has_indicator(text) { format!("'{}'", text.replace('\'', "''")) } else { text.into() };
    }
    let mut out = String::from('"');
    for character in text.chars() {
        let mut named =
            "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
        let _ = match (named.find(|(own, _)| *own == character), u32::from(character)) {
            (Some((_, letter)), _) => write!(out, "\\{letter}"),
            _ if !needs_escape(character) => write!(out, "{character}"),
            (_, code @ ..0x100) => write!(out, "\\x{code:02X}"),
            (_, code @ ..0x10000) => write!(out, "\\u{code:04X}"),
            (_, code) => write!(out, "\\U{code:08X}"),
        };
    }
    out + "\""
}
