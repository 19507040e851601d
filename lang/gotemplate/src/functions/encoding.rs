//! Base64 and base32.
//!
//! On bad data Sprig's decoders give the text of Go's error as their result, with a position in it. That
//! is why the data is checked here, before it is decoded.

use std::sync::LazyLock;

use data_encoding::{BASE32, BASE32_NOPAD, BASE64, BASE64_NOPAD, Encoding};

use super::Param::Text;
use super::call::{Call, Function, fixed};
use crate::Outcome;
use crate::value::Value;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("b64enc", &[Text], |c| c.text(BASE64.encode(c.bytes_at(0)))),
    fixed("b32enc", &[Text], |c| c.text(BASE32.encode(c.bytes_at(0)))),
    fixed("b64dec", &[Text], |c| data_or_complaint(c, "base64", decode_base64(c.bytes_at(0)))),
    fixed("b32dec", &[Text], |c| data_or_complaint(c, "base32", decode_base32(c.bytes_at(0)))),
];

static LAX_BASE64: LazyLock<Encoding> = LazyLock::new(|| lax(&BASE64_NOPAD));
static LAX_BASE32: LazyLock<Encoding> = LazyLock::new(|| lax(&BASE32_NOPAD));

/// The encoding as Go reads it, which skips line ends and does not mind spare bits that are not zero.
fn lax(strict: &Encoding) -> Encoding {
    let mut specification = strict.specification();
    specification.check_trailing_bits = false;
    specification.ignore.push_str("\r\n");
    specification.encoding().unwrap_or_else(|_| strict.clone())
}

fn data_or_complaint<'a>(
    c: &Call<'a, '_>,
    name: &str,
    decoded: Result<Vec<u8>, usize>,
) -> Outcome<Value<'a>> {
    c.text(decoded.unwrap_or_else(|at| format!("illegal {name} data at input byte {at}").into_bytes()))
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The data, or the position of the fault.
pub(super) fn decode_base64(text: &[u8]) -> Result<Vec<u8>, usize> {
    let in_data = |byte: u8| byte.is_ascii_alphanumeric() || b"+/".contains(&byte) || is_line_end(byte);
    let end = text.iter().position(|byte| !in_data(*byte)).unwrap_or(text.len());
    let data = text.get(..end).unwrap_or_default();
    let spare = data.iter().filter(|byte| !is_line_end(**byte)).count() % 4;
    let mut after = text.iter().copied().enumerate().skip(end).filter(|(_, byte)| !is_line_end(*byte));
    match (spare, after.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (_, None) => return Err(text.len() - spare),
        (2, Some((_, b'='))) => match after.next() {
            Some((_, b'=')) => {}
            other => return Err(other.map_or(text.len(), |(at, _)| at - 1)),
        },
        _ => return Err(end),
    }
    after.next().map_or_else(|| LAX_BASE64.decode(data).map_err(|error| error.position), |(at, _)| Err(at))
}

/// The data, or the position of the error. Positions do not count line ends.
fn decode_base32(text: &[u8]) -> Result<Vec<u8>, usize> {
    let text: Vec<u8> = text.iter().copied().filter(|byte| !is_line_end(*byte)).collect();
    let end = text.iter().position(|byte| !matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).unwrap_or(text.len());
    let (data, after) = text.split_at(end);
    let spare = end % 8;
    match after {
        [] if spare == 0 => {}
        [] => return Err(end - spare),
        [b'=', ..] if spare >= 2 && after.len() <= 8 => {
            let padding = after.get(..8 - spare).ok_or(text.len())?;
            if let Some(wrong) = padding.iter().position(|byte| *byte != b'=') {
                return Err(end + wrong - 1);
            }
        }
        _ => return Err(end),
    }
    LAX_BASE32.decode(data).map_err(|_| end)
}
