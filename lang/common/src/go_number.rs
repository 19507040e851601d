//! Numbers as Go reads and converts them.

use std::borrow::Cow;

/// Go's `int64(value)` on amd64, where whatever does not fit becomes the lowest integer.
pub fn truncate(value: f64) -> i64 {
    if value.abs() < 2f64.powi(63) { value as i64 } else { i64::MIN }
}

/// Go's `ParseInt` in base 0: an optional sign, a `0x`, `0o`, `0b` or `0` prefix, and `_` between digits.
pub fn parse_int(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, skipped) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, 2),
        [b'0', b'o' | b'O', ..] => (8, 2),
        [b'0', b'b' | b'B', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let digits = without_separators(unsigned.get(skipped..)?, radix, skipped > 0)?;
    let size = i128::from(u64::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    i64::try_from(if text.starts_with('-') { -size } else { size }).ok()
}

/// Go's `ParseFloat`: decimal or hexadecimal, `_` between digits, `inf` and `nan`. Overflow is refused.
pub fn parse_float(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let magnitude = if unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        finite(unsigned)?
    } else if unsigned.eq_ignore_ascii_case("inf") || unsigned.eq_ignore_ascii_case("infinity") {
        f64::INFINITY
    } else {
        return text.eq_ignore_ascii_case("nan").then_some(f64::NAN);
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn finite(text: &str) -> Option<f64> {
    let value = match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(digits) => from_hexadecimal(&without_separators(digits, 16, true)?)?,
        None => without_separators(text, 10, false)?.parse().ok()?,
    };
    value.is_finite().then_some(value)
}

/// The digits without their `_` separators. `None` unless each `_` stands before a digit, and after a digit or the
/// prefix.
fn without_separators(text: &str, radix: u32, follows_prefix: bool) -> Option<Cow<'_, str>> {
    let is_digit = |character: char| character.is_digit(radix);
    let separates_digits = text.match_indices('_').all(|(offset, _)| {
        let (before, after) = text.split_at(offset);
        (before.ends_with(is_digit) || follows_prefix && offset == 0)
            && after.chars().nth(1).is_some_and(is_digit)
    });
    separates_digits.then(|| if text.contains('_') { text.replace('_', "").into() } else { text.into() })
}

fn from_hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * i64::try_from(fraction.len()).ok()?;
    let mut bits = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if bits >> 60 == 0 {
            bits = bits << 4 | digit;
        } else {
            // Digits past the precision matter only to rounding.
            bits |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // In two halves, since the whole power of two may be out of range when the result is not.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(bits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_go_by_their_prefix() {
        for (text, want) in
            [("0", 0), ("-010", -8), ("0X_fF", 255), ("+0b1_1", 3), ("-9223372036854775808", i64::MIN)]
        {
            assert_eq!(parse_int(text), Some(want), "{text}");
        }
        for text in ["", "08", "_1", "1_", "0x", "0x+1", "++1", "9223372036854775808"] {
            assert_eq!(parse_int(text), None, "{text}");
        }
    }

    #[test]
    fn reads_what_go_reads() {
        for (text, want) in [("+.5", 0.5), ("1_0", 10.0), ("0x1.4p3", 10.0), ("-Inf", f64::NEG_INFINITY)] {
            assert_eq!(parse_float(text), Some(want), "{text}");
        }
        for text in ["", " 1", "1__0", "0x10", "1e999", "+nan", "--1"] {
            assert_eq!(parse_float(text), None, "{text}");
        }
    }
}
