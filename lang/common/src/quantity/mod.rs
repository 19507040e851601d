//! Kubernetes' resource quantities, such as `500m` and `1.5Gi`.
//!
//! [`Quantity`] reads, rounds and prints as Kubernetes does. [`parse_exact`] and [`parse_decimal`] give
//! the number as written. All three refuse more than 100 digits or an exponent past 400, which keeps the
//! time that arithmetic takes small.

mod parse;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Sub};

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, Zero};

pub use parse::{parse_decimal, parse_exact};

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
/// The decimal places of `n`, the smallest unit.
const NANO: i64 = 9;

/// The family of suffixes in which a quantity prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `12M`
    Decimal,
    /// `12Mi`
    Binary,
    /// `12e6`
    Exponent,
}

/// An amount, and the format that it prints in. Comparisons look at the amount alone.
#[derive(Clone, Debug)]
pub struct Quantity {
    /// Its scale is the one that Kubernetes holds it in, which shows in a division.
    amount: BigDecimal,
    format: Format,
}

impl Quantity {
    /// This amount, not rounded.
    pub fn new(amount: BigDecimal, format: Format) -> Self {
        Self { amount, format }
    }

    /// The amount, in base units.
    pub fn amount(&self) -> &BigDecimal {
        &self.amount
    }

    /// The format that it was written in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The product, in this quantity's format.
    pub fn times(&self, factor: &Self) -> Self {
        Self::new(&self.amount * &factor.amount, self.format)
    }

    /// The quotient, cut to the decimal places of the finer of the two. None if the divisor is 0.
    pub fn divided_by(&self, divisor: &Self) -> Option<Self> {
        let places = self.amount.fractional_digit_count().max(divisor.amount.fractional_digit_count());
        let (digits, scale) = divisor.amount.as_bigint_and_exponent();
        let (dividend, _) = self.amount.with_scale(places + scale).into_bigint_and_scale();
        Some(Self::new(BigDecimal::new(dividend.checked_div(&digits)?, places), self.format))
    }

    /// The float that Kubernetes' `AsApproximateFloat64` gives, which is not always the nearest one.
    pub fn approximate(&self) -> f64 {
        let float = |text: String| text.parse().unwrap_or(f64::NAN);
        let (digits, scale) = self.amount.as_bigint_and_exponent();
        let power = float(format!("1e{}", scale.unsigned_abs()));
        float(digits.to_string()) * if scale > 0 { power.recip() } else { power }
    }

    fn format_beside(&self, other: &Self) -> Format {
        if self.amount.is_zero() { other.format } else { self.format }
    }
}

impl Add for &Quantity {
    type Output = Quantity;

    /// The sum is in the format of the left side, unless that is 0.
    fn add(self, other: Self) -> Quantity {
        Quantity::new(&self.amount + &other.amount, self.format_beside(other))
    }
}

impl Sub for &Quantity {
    type Output = Quantity;

    /// The difference is in the format of the left side, unless that is 0.
    fn sub(self, other: Self) -> Quantity {
        Quantity::new(&self.amount - &other.amount, self.format_beside(other))
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.amount == other.amount
    }
}

impl Eq for Quantity {}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.amount.cmp(&other.amount)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The canonical form: a whole number with the largest suffix that loses nothing. Kubernetes drops the
/// suffix of an amount finer than `n` or larger than its suffixes reach; here it is rounded up to `n`,
/// or keeps the largest suffix.
impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at_scale =
            |scale| self.amount.with_scale_round(scale, RoundingMode::Up).into_bigint_and_scale().0;
        match self.format {
            _ if self.amount.is_zero() => f.write_str("0"),
            Format::Binary if self.amount.is_integer() && self.amount.abs() >= 1024 => {
                write_with_suffix(f, at_scale(0), 1024, &BINARY_SUFFIXES)
            }
            Format::Binary | Format::Decimal => write_with_suffix(f, at_scale(NANO), 1000, &DECIMAL_SUFFIXES),
            Format::Exponent => {
                match (-self.amount.normalized().fractional_digit_count()).div_euclid(3) * 3 {
                    0 => write!(f, "{}", at_scale(0)),
                    exponent => write!(f, "{}e{exponent}", at_scale(-exponent)),
                }
            }
        }
    }
}

/// Each suffix stands for `base` times the one before.
fn write_with_suffix(
    f: &mut fmt::Formatter<'_>,
    mut number: BigInt,
    base: u32,
    suffixes: &[&str],
) -> fmt::Result {
    let mut suffixes = suffixes.iter();
    let mut suffix = suffixes.next();
    while let Some(larger) = suffixes.next().filter(|_| (&number % base).is_zero()) {
        (number, suffix) = (number / base, Some(larger));
    }
    write!(f, "{number}{}", suffix.unwrap_or(&""))
}
