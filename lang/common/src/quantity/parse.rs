//! Reads decimals and quantities.

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};

use super::{BINARY_SUFFIXES, DECIMAL_SUFFIXES, Format, NANO, Quantity};

const MAX_DIGITS: usize = 100;
const MAX_EXPONENT: u64 = 400;

/// A number such as `-1.5` or `2e3`, exactly.
pub fn parse_decimal(text: &str) -> Option<BigDecimal> {
    let written = Written::read(text).filter(Written::has_digits)?;
    (written.suffix.is_empty() || written.format == Format::Exponent).then(|| written.amount())?
}

/// A quantity such as `500m` or `1.5Gi`, exactly: neither rounded nor capped. It must have a digit.
pub fn parse_exact(text: &str) -> Option<BigDecimal> {
    Written::read(text).filter(Written::has_digits)?.amount()
}

impl Quantity {
    /// Kubernetes' `ParseQuantity`. It rounds away from zero to a whole `n`, caps an amount with a binary
    /// suffix at 2^63 - 1, and reads a bare sign, point or suffix as 0.
    pub fn parse(text: &str) -> Option<Self> {
        let written = Written::read(text)?;
        let (amount, format) = (written.amount()?, written.format);
        if written.is_short() {
            return Some(Self::new(amount, format));
        }
        if !written.has_digits() {
            return None;
        }
        if amount.is_zero() {
            return Some(Self::new(amount, format));
        }
        let amount = amount.with_scale_round(NANO, RoundingMode::Up);
        Some(match format {
            Format::Binary if amount > i64::MAX => Self::new(i64::MAX.into(), format),
            Format::Binary if amount < -i64::MAX => Self::new((-i64::MAX).into(), format),
            Format::Binary if amount.abs() < 1 => Self::new(amount, Format::Decimal),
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
    /// Of 2 in the binary format, and otherwise of 10.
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
        let is_small = whole.len() + fraction.len() <= MAX_DIGITS && power.unsigned_abs() <= MAX_EXPONENT;
        let is_negative = text.starts_with('-');
        (is_small && !text.is_empty()).then_some(Self { is_negative, whole, fraction, suffix, format, power })
    }

    fn has_digits(&self) -> bool {
        !self.whole.is_empty() || !self.fraction.is_empty()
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

    /// Whether Kubernetes is sure that it fits 64 bits. It then keeps the decimal places as written,
    /// and otherwise holds nine.
    fn is_short(&self) -> bool {
        let whole = self.whole.trim_start_matches('0').len().max(1) as i64;
        let places = self.fraction.len() as i64;
        match self.format {
            Format::Binary => places == 0 && whole + self.power * 3 / 10 <= 14,
            Format::Decimal | Format::Exponent => whole + places <= 18 && places - self.power <= NANO,
        }
    }
}

/// The digits at the start, and the rest.
fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
