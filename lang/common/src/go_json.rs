//! Strings as Go's `encoding/json` writes them.

use std::fmt::Write;

/// The ways in which the encoders behind the policy languages differ.
#[derive(Clone, Copy, Debug)]
pub struct Escapes {
    /// Whether `<`, `>` and `&` are escaped.
    pub html: bool,
    /// Whether a backspace and a form feed are written as `\b` and `\f`. Before Go 1.22 they had `\u` escapes.
    pub short_controls: bool,
}

/// A part of a quoted string.
#[derive(Clone, Copy, Debug)]
pub enum Piece<'t> {
    /// A quotation mark around the string, or a run of characters that need no escape.
    Plain(&'t str),
    /// The escape for one character, or for one byte that is not UTF-8.
    Escape(&'t str),
}

impl<'t> Piece<'t> {
    /// The text to write.
    pub fn text(self) -> &'t str {
        let (Self::Plain(text) | Self::Escape(text)) = self;
        text
    }
}

/// Passes the quoted form of `text` to `write` piece by piece, so that the caller can charge for each and stop early.
pub fn write_string<E>(
    text: &[u8],
    escapes: Escapes,
    mut write: impl FnMut(Piece<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let needs_escape = |character| match character {
        '<' | '>' | '&' => escapes.html,
        _ => matches!(character, ..' ' | '"' | '\\' | '\u{2028}' | '\u{2029}'),
    };
    let mut numbered = String::new();
    write(Piece::Plain("\""))?;
    for chunk in text.utf8_chunks() {
        for run in chunk.valid().split_inclusive(needs_escape) {
            let mut plain = run.chars();
            let Some(special) = plain.next_back().filter(|last| needs_escape(*last)) else {
                write(Piece::Plain(run))?;
                continue;
            };
            write(Piece::Plain(plain.as_str()))?;
            write(Piece::Escape(match special {
                '"' => "\\\"",
                '\\' => "\\\\",
                '\n' => "\\n",
                '\r' => "\\r",
                '\t' => "\\t",
                '\u{8}' if escapes.short_controls => "\\b",
                '\u{c}' if escapes.short_controls => "\\f",
                _ => {
                    numbered.clear();
                    let _ = write!(numbered, "\\u{:04x}", u32::from(special));
                    &numbered
                }
            }))?;
        }
        for _ in chunk.invalid() {
            write(Piece::Escape("\\ufffd"))?;
        }
    }
    write(Piece::Plain("\""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_html_and_two_controls_differ_between_encoders() {
        let quoted = |html, short_controls| {
            let mut out = String::new();
            let text = ["a\"\\\n\0\u{8}\u{c}<ż\u{2028}".as_bytes(), b"\xe2\x82z"].concat();
            let written =
                write_string(&text, Escapes { html, short_controls }, |piece| out.write_str(piece.text()));
            written.map(|()| out).unwrap()
        };
        assert_eq!(quoted(true, false), r#""a\"\\\n\u0000\u0008\u000c\u003cż\u2028\ufffd\ufffdz""#);
        assert_eq!(quoted(false, true), r#""a\"\\\n\u0000\b\f<ż\u2028\ufffd\ufffdz""#);
    }
}
