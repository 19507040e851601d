//! Goes over the tokens before the parser does. The parser takes some kilobytes and microseconds for each one, cannot
//! be stopped, and goes on after a fault in a token. So they are counted here, and such a fault is refused here.

use stile_lang::{SourceDiagnostic, Span};

use super::Result;

/// So many take the parser about a third of a second and 50 MiB at worst.
const MAX_TOKENS: usize = 20_000;
/// The grammar is ambiguous at a negative number, which makes the parser this much slower there.
const TOKENS_PER_MINUS: usize = 32;

/// An expression whose tokens are sound, and not too many.
pub(super) struct Scanned {
    /// The expression with spaces for its comments and its byte order mark, so that all else keeps its place.
    pub(super) text: String,
    /// The number of tokens.
    pub(super) count: usize,
}

pub(super) fn scan(source: &str) -> Result<Scanned> {
    let mut scanned = Scanned { text: String::with_capacity(source.len()), count: 0 };
    loop {
        let start = scanned.text.len();
        let rest = source.get(start..).unwrap_or_default();
        let blank = match rest.chars().next() {
            None => return Ok(scanned),
            Some('\u{feff}') if start == 0 => '\u{feff}'.len_utf8(),
            Some(space) if space.is_ascii_whitespace() => 1,
            _ if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            _ => 0,
        };
        if blank > 0 {
            scanned.text.extend(std::iter::repeat_n(' ', blank));
            continue;
        }
        let token = first(rest).map_err(|(offset, cause)| syntax_error(start + offset, cause))?;
        scanned.text.push_str(token);
        scanned.count += if token == "-" { TOKENS_PER_MINUS } else { 1 };
        if scanned.count > MAX_TOKENS {
            return Err(SourceDiagnostic::new(format!("the expression has more than {MAX_TOKENS} tokens")));
        }
    }
}

pub(super) fn syntax_error(offset: usize, cause: &str) -> SourceDiagnostic {
    SourceDiagnostic::at(Span::new(offset, offset + 1), format!("syntax error: {cause}"))
}

/// Where a token is unsound, and why.
type Fault = (usize, &'static str);

/// The token that a text starts with. A number with a point or a signed exponent counts as several.
pub(super) fn first(text: &str) -> std::result::Result<&str, Fault> {
    let bytes = text.as_bytes();
    let word = bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count();
    let (prefix, rest) = bytes.split_at(word);
    let length = match (prefix, rest) {
        (b"in", _) => word,
        (b"" | b"b" | b"B", [b'"' | b'\'', ..]) => string_end(bytes, word, false)?,
        ([b'r' | b'R'] | [b'b' | b'B', b'r' | b'R'], [b'"' | b'\'', ..]) => string_end(bytes, word, true)?,
        (_, [b'"' | b'\'', ..]) => {
            return Err((word, "only `r`, `b` or `br` may come right before a string"));
        }
        ([_, ..], _) => word,
        (_, [b'`', name @ ..]) => {
            let is_allowed = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(byte);
            match name.iter().take_while(is_allowed).count() {
                inside @ 1.. if name.get(inside) == Some(&b'`') => inside + 2,
                _ => return Err((0, "backticks enclose a name of letters, digits, spaces and `_.-/`")),
            }
        }
        (_, [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..]) => 2,
        (_, [b'=' | b'&' | b'|', ..]) => {
            return Err((0, "this operator is written twice: `==`, `&&` or `||`"));
        }
        (_, [mark, ..]) if b"<>[]{}().,-!?:+*/%".contains(mark) => 1,
        _ => return Err((0, "this character can only be in a string")),
    };
    Ok(text.get(..length).unwrap_or(text))
}

/// The end of the string whose first quote is at `start`.
fn string_end(bytes: &[u8], start: usize, is_raw: bool) -> std::result::Result<usize, Fault> {
    let from = |offset: usize| bytes.get(offset..).unwrap_or_default();
    let quotes = [b"'''".as_slice(), b"\"\"\"", b"'", b"\""];
    let quote = quotes.into_iter().find(|quote| from(start).starts_with(quote)).unwrap_or_default();
    let mut offset = start + quote.len();
    loop {
        offset += match from(offset) {
            rest if rest.starts_with(quote) => return Ok(offset + quote.len()),
            [] => return Err((start, "the string is not closed")),
            [b'\r' | b'\n', ..] if quote.len() == 1 => {
                return Err((start, "the string is not closed on its line"));
            }
            [b'\\', escape @ ..] if !is_raw => {
                let fault =
                    (offset, "unknown escape; write `\\\\` for a backslash, or put `r` before the string");
                1 + escape_length(escape).ok_or(fault)?
            }
            _ => 1,
        };
    }
}

/// How much of the text after a backslash belongs to it.
fn escape_length(text: &[u8]) -> Option<usize> {
    let (digits, radix) = match text.first()? {
        b'x' | b'X' => (2, 16),
        b'u' => (4, 16),
        b'U' => (8, 16),
        b'0'..=b'3' => (2, 8),
        single => return b"abfnrtv\"'\\?`".contains(single).then_some(1),
    };
    text.get(1..=digits)?.iter().all(|digit| char::from(*digit).is_digit(radix)).then_some(1 + digits)
}
