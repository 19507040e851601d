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
/// An amount above any count of CPUs. Kubernetes warns of a fraction of a byte.
const LARGE: i32 = 10_000;

/// The family of suffixes in which a quantity prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Suffixes that are powers of 1000, as in `12M`.
    Decimal,
    /// Suffixes that are powers of 1024, as in `12Mi`.
    Binary,
    /// A decimal exponent, as in `12e6`.
    Exponent,
}

/// An amount, and the format that it prints in. Comparisons look at the amount alone.
#[derive(Clone, Debug)]
pub struct Quantity {
    amount: BigDecimal,
    format: Format,
}

impl Quantity {
    /// A quantity of exactly this amount, without rounding.
    pub fn new(amount: BigDecimal, format: Format) -> Self {
        Self { amount, format }
    }

    /// The amount, in base units.
    pub fn amount(&self) -> &BigDecimal {
        &self.amount
    }

    /// The format that the quantity was written in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The product, to the nearest `n`. It is 0 only if a factor is.
    pub fn times(&self, factor: &BigDecimal) -> Self {
        let exact = &self.amount * factor;
        let nearest = exact.with_scale_round(NANO, RoundingMode::HalfEven);
        let amount = if nearest.is_zero() { exact.with_scale_round(NANO, RoundingMode::Up) } else { nearest };
        Self::new(amount, self.format)
    }

    /// The quotient, or none if the divisor is 0. A large one counts bytes, and is cut to a whole number.
    /// Any other is exact if `n` can express it, and is otherwise cut to the first of `m`, `u` and `n`
    /// that leaves it two digits. It is 0 only if the dividend is.
    pub fn divided_by(&self, divisor: &BigDecimal) -> Option<Self> {
        let exact = (!divisor.is_zero()).then(|| &self.amount / divisor)?;
        let cut = |places| exact.with_scale_round(places, RoundingMode::Down);
        let amount = if exact.abs() >= LARGE {
            cut(0)
        } else if cut(NANO) == exact {
            exact
        } else {
            let coarsest = [3, 6, NANO].into_iter().map(cut).find(|amount| amount.digits() >= 2);
            coarsest.unwrap_or_else(|| exact.with_scale_round(NANO, RoundingMode::Up))
        };
        Some(Self::new(amount, self.format))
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
