//! Numbers as Go spells them, in a template's text and in the strings that Sprig converts.

/// An integer with an optional sign, a `0x`, `0o`, `0b` or `0` prefix, and `_` between digits.
pub(crate) fn parse_int(text: &str) -> Option<i64> {
    let (negative, unsigned) = split_sign(text);
    let prefix = unsigned.get(..2).unwrap_or_default().to_ascii_lowercase();
    let (radix, skipped) = match prefix.as_str() {
        "0x" => (16, 2),
        "0o" => (8, 2),
        "0b" => (2, 2),
        _ if prefix.starts_with('0') => (8, 0),
        _ => (10, 0),
    };
    let digits = unsigned.get(skipped..)?;
    let digits =
        without_separators(digits.strip_prefix('_').filter(|_| skipped > 0).unwrap_or(digits), radix)?;
    let size = i128::from(u64::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    i64::try_from(if negative { -size } else { size }).ok()
}

/// A decimal or hexadecimal float, `Inf` or `NaN`. A number too large to hold is not one.
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let (negative, unsigned) = split_sign(&text);
    let size = match unsigned {
        "inf" | "infinity" => f64::INFINITY,
        "nan" if text == "nan" => f64::NAN,
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        _ => match unsigned.strip_prefix("0x") {
            Some(digits) => hexadecimal(&without_separators(digits, 16)?),
            None => without_separators(unsigned, 10)?.parse().ok(),
        }
        .filter(|size| size.is_finite())?,
    };
    Some(if negative { -size } else { size })
}

/// Go's conversion on amd64, where a float out of range becomes the lowest integer.
pub(crate) fn truncate(number: f64) -> i64 {
    if number.abs() < 2f64.powi(63) { number as i64 } else { i64::MIN }
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits =
        u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok().filter(|_| !whole.starts_with('+'))?;
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(i32::try_from(fraction.len() * 4).ok()?)?;
    // In two steps, since the power alone may be out of range when the product is not.
    Some(digits as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn without_separators(text: &str, radix: u32) -> Option<String> {
    let digit = |c: char| c.is_digit(radix);
    let between_digits = |at: usize| {
        text.get(..at).is_some_and(|before| before.ends_with(digit))
            && text.get(at + 1..).is_some_and(|after| after.starts_with(digit))
    };
    text.match_indices('_').all(|(at, _)| between_digits(at)).then(|| text.replace('_', ""))
}
