//! Numbers as Go reads them.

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
    let hexadecimal = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let value = if text.contains('_') {
        let radix = if hexadecimal.is_some() { 16 } else { 10 };
        let is_digit = |character: char| character.is_digit(radix);
        let separates_digits = text.match_indices('_').all(|(offset, _)| {
            let (before, after) = text.split_at(offset);
            (before.ends_with(is_digit) || hexadecimal.is_some() && offset == 2)
                && after.chars().nth(1).is_some_and(is_digit)
        });
        finite(&separates_digits.then(|| text.replace('_', ""))?)?
    } else if let Some(digits) = hexadecimal {
        from_hexadecimal(digits)?
    } else {
        text.parse().ok()?
    };
    value.is_finite().then_some(value)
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
    use super::parse_float;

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
