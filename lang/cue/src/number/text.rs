//! Numbers to and from text and binary floats.

use std::fmt;

use num_bigint::BigInt;

use super::{Decimal, MAX_DIGITS, Rounding, TOO_LARGE};

const MALFORMED: &str = "this is not a number that CUE can read";

impl Decimal {
    /// Reads an unsigned CUE literal, such as `0x1F`, `1_000`, `2.5e3` or `1.5Gi`.
    pub(crate) fn literal(text: &str) -> Result<Self, &'static str> {
        if text.len() > MAX_DIGITS {
            return Err(TOO_LARGE);
        }
        if text.contains("__")
            || text.ends_with('_')
            || text.starts_with('_')
            || text.contains(['+', '-']) && !text.contains(['e', 'E'])
        {
            return Err(MALFORMED);
        }
        let text = text.replace('_', "");
        for (prefix, radix) in [("0x", 16), ("0X", 16), ("0o", 8), ("0b", 2)] {
            if let Some(digits) = text.strip_prefix(prefix) {
                let digits = Some(digits).filter(|digits| !digits.contains(['+', '-'])).ok_or(MALFORMED)?;
                return BigInt::parse_bytes(digits.as_bytes(), radix).map(Self::int).ok_or(MALFORMED);
            }
        }
        let (rest, base) = text.strip_suffix('i').map_or((text.as_str(), 1000), |rest| (rest, 1024));
        let unit = "KMGTP".chars().zip(1..).find_map(|(unit, power)| Some((rest.strip_suffix(unit)?, power)));
        let digits = unit.map_or(text.as_str(), |(digits, _)| digits);
        let number = Self::plain(digits)?;
        if digits.starts_with(['+', '-']) || (unit.is_some() && digits.contains(['e', 'E'])) {
            return Err(MALFORMED);
        }
        if number.is_int && digits.len() > 1 && digits.starts_with('0') {
            return Err("an integer cannot start with 0; an octal one is written 0o644");
        }
        let Some((_, power)) = unit else { return Ok(number) };
        let scaled = number.exactly_times(&Self::int(BigInt::from(base).pow(power)));
        if scaled.is_whole() {
            Ok(Self::int(scaled.whole(Rounding::Floor)))
        } else {
            Err("a number with a multiplier must come to a whole number")
        }
    }

    /// Reads a sign, digits, a fraction and an exponent. With neither of the last two, it is an int.
    pub(crate) fn plain(text: &str) -> Result<Self, &'static str> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        let all_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        if !all_digits(&digits) || !all_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent)) {
            return Err(MALFORMED);
        }
        let exponent =
            exponent.parse::<i32>().ok().filter(|_| digits.len() <= MAX_DIGITS).ok_or(TOO_LARGE)?;
        let magnitude = BigInt::parse_bytes(digits.as_bytes(), 10).ok_or(MALFORMED)?;
        let number = Self {
            coefficient: if text.starts_with('-') { -magnitude } else { magnitude },
            exponent: i64::from(exponent) - fraction.len() as i64,
            is_int: !text.contains(['.', 'e', 'E']),
            minus_zero: false,
        };
        if number.is_within_limits() { Ok(number) } else { Err(TOO_LARGE) }
    }

    /// The shortest decimal that reads back as `value`. `None` unless it is finite.
    pub(crate) fn from_f64(value: f64) -> Option<Self> {
        Some(Self::plain(&format!("{value:e}")).ok()?.signed_if_zero(value.is_sign_negative()))
    }

    /// The nearest binary float, which may be infinite.
    pub(crate) fn to_f64(&self) -> f64 {
        let float = format!("{}e{}", self.coefficient, self.exponent).parse().unwrap_or(f64::NAN);
        if self.minus_zero { -float } else { float }
    }
}

/// The "scientific string" of the General Decimal Arithmetic specification.
impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = self.coefficient.magnitude().to_string();
        let sign = if self.has_minus() { "-" } else { "" };
        let point = digits.len() as i64 + self.exponent;
        let is_plain = self.exponent <= 0 && (point > -6 || (self.is_zero() && point > -2000));
        if is_plain && point <= 0 {
            return write!(f, "{sign}0.{}{digits}", "0".repeat(point.unsigned_abs() as usize));
        }
        let split = digits.split_at_checked(if is_plain { point as usize } else { 1 });
        let (whole, fraction) = split.unwrap_or_default();
        write!(f, "{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })?;
        if is_plain { Ok(()) } else { write!(f, "E{:+}", point - 1) }
    }
}
