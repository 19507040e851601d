//! Reads decimals and quantities.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};

use super::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, Format, NANO, Quantity};

const MAX_DIGITS: usize = 100;
const MAX_EXPONENT: u64 = 400;

/// Parses a number such as `-1.5` or `2e3` exactly.
pub fn parse_decimal(text: &str) -> Option<BigDecimal> {
    let written = Written::read(text)?;
    (written.suffix.is_empty() || written.format == Format::Exponent).then(|| written.amount())?
}

/// Parses a quantity such as `500m` or `1.5Gi`, exactly: neither rounded nor capped.
pub fn parse_exact(text: &str) -> Option<BigDecimal> {
    Written::read(text)?.amount()
}

impl Quantity {
    /// Kubernetes' `ParseQuantity`. It rounds away from zero to a whole `n`, and caps an amount with a
    /// binary suffix at 2^63 - 1. Kubernetes reads a bare sign, point or suffix as 0; here that is no quantity.
    pub fn parse(text: &str) -> Option<Self> {
        let written = Written::read(text)?;
        let (mut amount, format) = (written.amount()?, written.format);
        if amount.fractional_digit_count() > NANO {
            amount = amount.with_scale_round(NANO, RoundingMode::Up);
        }
        Some(match format {
            Format::Binary if amount > i64::MAX => Self::new(i64::MAX.into(), format),
            Format::Binary if amount < -i64::MAX => Self::new((-i64::MAX).into(), format),
            Format::Binary if !amount.is_zero() && amount.abs() < 1 => Self::new(amount, Format::Decimal),
            _ => Self::new(amount, format),
        })
    }
}

struct Written<'a> {
    is_negative: bool,
    whole: &'a str,
    fraction: &'a str,
    suffix: &'a str,
    format: Format,
    /// The suffix's exponent: of 2 in the binary format, and otherwise of 10.
    power: i64,
}

impl<'a> Written<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let (whole, rest) = digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), digits);
        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (format, power) = match (position(&DECIMAL_SUFFIXES), position(&BINARY_SUFFIXES)) {
            (Some(position), _) => (Format::Decimal, 3 * position as i64 - NANO),
            (_, Some(position)) => (Format::Binary, 10 * position as i64),
            _ => (Format::Exponent, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        };
        let fits = (1..=MAX_DIGITS).contains(&(whole.len() + fraction.len()))
            && power.unsigned_abs() <= MAX_EXPONENT;
        let is_negative = text.starts_with('-');
        fits.then_some(Self { is_negative, whole, fraction, suffix, format, power })
    }

    fn amount(&self) -> Option<BigDecimal> {
        let magnitude: BigInt = format!("0{}{}", self.whole, self.fraction).parse().ok()?;
        let digits = if self.is_negative { -magnitude } else { magnitude };
        let places = self.fraction.len() as i64;
        Some(match self.format {
            Format::Binary => BigDecimal::new(digits << self.power, places),
            Format::Decimal | Format::Exponent => BigDecimal::new(digits, places - self.power),
        })
    }
}

/// The digits at the start, and the rest.
fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
