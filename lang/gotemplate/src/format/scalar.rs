//! Strings and integers under a verb, and padding.

use data_encoding::{HEXLOWER, HEXUPPER};
use stile_lang::go_text::{self, characters, is_printable};

use super::Spec;
use crate::Outcome;
use crate::text::{Buffer, units};

/// Quotes text as Go's `strconv.Quote` does.
pub(crate) fn quote(out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
    escape(text, '"', false, |piece| out.push(piece))
}

fn escape(text: &[u8], mark: char, ascii: bool, mut put: impl FnMut(&[u8]) -> Outcome<()>) -> Outcome<()> {
    put(&[mark as u8])?;
    let is_shown = |character: char| is_printable(character) && (character.is_ascii() || !ascii);
    for (character, bytes) in units(text) {
        let escaped = match character {
            Some(character) => go_text::escape(character, mark, is_shown),
            None => Some(format!("\\x{}", HEXLOWER.encode(bytes))),
        };
        put(escaped.as_ref().map_or(bytes, String::as_bytes))?;
    }
    put(&[mark as u8])
}

impl Spec {
    pub(super) fn pad(&self, out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
        let room = self.width - characters(text).take(self.width).count();
        let (before, after) = if self.minus { (0, room) } else { (room, 0) };
        out.push_repeated(if self.zero { b"0" } else { b" " }, before)?;
        out.push(text)?;
        out.push_repeated(b" ", after)
    }

    pub(super) fn pad_with_spaces(&self, out: &mut Buffer<'_>, text: &str) -> Outcome<()> {
        Self { zero: false, ..*self }.pad(out, text.as_bytes())
    }

    pub(super) fn sign(&self, negative: bool) -> &'static str {
        match self {
            _ if negative => "-",
            Self { plus: true, .. } => "+",
            Self { space: true, .. } => " ",
            _ => "",
        }
    }

    /// Writes text as `%s` does.
    pub(super) fn text(&self, out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
        self.pad(out, self.cut(text))
    }

    pub(super) fn string(&self, out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
        match self.verb {
            'x' | 'X' => self.hex(out, text.get(..self.precision.unwrap_or(usize::MAX)).unwrap_or(text)),
            'q' if self.sharp && fits_backticks(self.cut(text)) => {
                self.pad(out, &[b"`", self.cut(text), b"`"].concat())
            }
            _ if self.verb == 'q' || self.go_syntax => self.quoted(out, self.cut(text), '"'),
            _ => self.text(out, text),
        }
    }

    fn cut<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let length = self.precision.map(|most| units(text).take(most).map(|(_, bytes)| bytes.len()).sum());
        length.and_then(|length| text.get(..length)).unwrap_or(text)
    }

    fn quoted(&self, out: &mut Buffer<'_>, text: &[u8], mark: char) -> Outcome<()> {
        let mut quoted = out.scratch();
        escape(text, mark, self.plus, |piece| quoted.push(piece))?;
        if mark == '"' {
            out.encode(|out| self.pad(out, quoted.bytes()))
        } else {
            self.pad(out, quoted.bytes())
        }
    }

    fn hex(&self, out: &mut Buffer<'_>, text: &[u8]) -> Outcome<()> {
        let (digits, prefix) = if self.verb == 'x' { (&HEXLOWER, "0x") } else { (&HEXUPPER, "0X") };
        let mut hex = out.scratch();
        hex.join(" ", text.chunks(if self.space { 1 } else { usize::MAX }), |hex, bytes| {
            hex.push(if self.sharp { prefix } else { "" })?;
            hex.push(digits.encode(bytes))
        })?;
        self.pad(out, hex.bytes())
    }

    pub(super) fn integer(&self, out: &mut Buffer<'_>, number: i128) -> Outcome<()> {
        let character = u32::try_from(number).ok().and_then(char::from_u32);
        let shown = || character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        let size = number.unsigned_abs();
        let digits = match self.verb {
            'c' => return self.pad(out, shown().as_bytes()),
            'q' => return self.quoted(out, shown().as_bytes(), '\''),
            'U' => {
                let code = with_zeros(format!("{:04X}", number as u64), self.precision.unwrap_or(0));
                let sample = character.filter(|c| self.sharp && is_printable(*c)).map(|c| format!(" '{c}'"));
                return self.pad_with_spaces(out, &format!("U+{code}{}", sample.unwrap_or_default()));
            }
            _ if size == 0 && self.precision == Some(0) => return self.pad_with_spaces(out, ""),
            'b' => format!("{size:b}"),
            'o' | 'O' => format!("{size:o}"),
            'x' => format!("{size:x}"),
            'X' => format!("{size:X}"),
            _ => size.to_string(),
        };
        let sign = self.sign(number < 0);
        let filled = if self.zero { self.width.saturating_sub(sign.len()) } else { 0 };
        let digits = with_zeros(digits, self.precision.unwrap_or(filled));
        let base = if self.verb == 'O' { "0o" } else { "" };
        let prefix = match self.verb {
            _ if !self.sharp => "",
            'b' => "0b",
            'o' | 'O' if !digits.starts_with('0') => "0",
            'x' => "0x",
            'X' => "0X",
            _ => "",
        };
        self.pad_with_spaces(out, &format!("{sign}{base}{prefix}{digits}"))
    }
}

/// Pads digits with zeros. Widths are at most a few million, so this allocates little before the buffer charges for it.
pub(super) fn with_zeros(digits: String, least: usize) -> String {
    if digits.len() >= least { digits } else { "0".repeat(least - digits.len()) + &digits }
}

fn fits_backticks(text: &[u8]) -> bool {
    let fits = |c: char| c == '\t' || !(c.is_ascii_control() || c == '`' || c == '\u{feff}');
    str::from_utf8(text).is_ok_and(|text| text.chars().all(fits))
}
