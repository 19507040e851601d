//! Exact decimal numbers. Like CUE's, they keep trailing zeros, and arithmetic rounds to 34 digits.

mod text;
pub(crate) mod transcendental;

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::syntax::ast::Division;

pub(crate) const PRECISION: usize = 34;
/// The largest exponent. With the limit on digits, it bounds the time of one operation.
pub(crate) const MAX_EXPONENT: i64 = 10_000;
const MAX_DIGITS: usize = 1_000;

pub(crate) const TOO_LARGE: &str =
    "the limit on numbers was exceeded: at most 1000 digits, and an exponent within 10000 of zero";

/// `coefficient` times ten to the `exponent`.
#[derive(Clone, Debug)]
pub(crate) struct Decimal {
    pub coefficient: BigInt,
    pub exponent: i64,
    /// Whether the number's type is `int`. A `float` may have a whole value too.
    pub is_int: bool,
    /// Whether the number is `-0`, which equals 0 but is written with its sign.
    pub minus_zero: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Rounding {
    Floor,
    Ceiling,
    TowardZero,
    HalfAway,
    HalfEven,
}

pub(crate) fn power_of_ten(exponent: u64) -> BigInt {
    BigInt::from(10).pow(u32::try_from(exponent).unwrap_or_default())
}

fn divide(dividend: &BigInt, divisor: &BigInt, rounding: Rounding) -> BigInt {
    let (quotient, remainder) = dividend.div_rem(divisor);
    let sign = remainder.signum() * divisor.signum();
    let half = (remainder.magnitude() * 2_u8).cmp(divisor.magnitude());
    let away = match rounding {
        Rounding::Floor => sign.is_negative(),
        Rounding::Ceiling => sign.is_positive(),
        Rounding::TowardZero => false,
        Rounding::HalfAway => half.is_ge(),
        Rounding::HalfEven => half.is_gt() || (half.is_eq() && quotient.is_odd()),
    };
    if away { quotient + sign } else { quotient }
}

impl Decimal {
    pub(crate) fn int(value: impl Into<BigInt>) -> Self {
        Self { coefficient: value.into(), exponent: 0, is_int: true, minus_zero: false }
    }

    pub(crate) fn float(coefficient: impl Into<BigInt>, exponent: i64) -> Self {
        Self { coefficient: coefficient.into(), exponent, is_int: false, minus_zero: false }
    }

    /// The value, if it is an `int` that a machine word holds.
    pub(crate) fn small(&self) -> Option<i64> {
        self.coefficient.to_i64().filter(|_| self.is_int && self.exponent == 0 && !self.minus_zero)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.coefficient.is_zero()
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.coefficient.is_negative()
    }

    /// Whether the number is written with a minus sign.
    pub(crate) fn has_minus(&self) -> bool {
        self.minus_zero || self.is_negative()
    }

    /// Gives a zero its sign. Any other number has one already.
    pub(crate) fn signed_if_zero(self, minus: bool) -> Self {
        Self { minus_zero: minus && self.is_zero(), ..self }
    }

    pub(crate) fn is_within_limits(&self) -> bool {
        self.exponent.abs() <= MAX_EXPONENT && self.least_digits() <= MAX_DIGITS
    }

    /// The steps that one operation on the number costs.
    pub(crate) fn cost(&self) -> usize {
        4 + (self.least_digits() + self.exponent.unsigned_abs() as usize) / 4
    }

    /// The number of digits, or one less.
    fn least_digits(&self) -> usize {
        (self.coefficient.bits().saturating_sub(1) as f64 * std::f64::consts::LOG10_2) as usize + 1
    }

    pub(crate) fn digits(&self) -> usize {
        let least = self.least_digits();
        least + usize::from(self.coefficient.magnitude() >= power_of_ten(least as u64).magnitude())
    }

    /// The coefficient that goes with another exponent.
    pub(crate) fn scaled(&self, exponent: i64, rounding: Rounding) -> BigInt {
        let scale = power_of_ten(self.exponent.abs_diff(exponent));
        if exponent <= self.exponent {
            &self.coefficient * scale
        } else {
            divide(&self.coefficient, &scale, rounding)
        }
    }

    pub(crate) fn whole(&self, rounding: Rounding) -> BigInt {
        self.scaled(0, rounding)
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.exponent >= 0 || self.coefficient.is_multiple_of(&power_of_ten(self.exponent.unsigned_abs()))
    }

    pub(crate) fn rounded_to(mut self, precision: usize) -> Self {
        // A carry, as from 999 to 1000, takes a second pass.
        while let Some(excess @ 1..) = self.digits().checked_sub(precision) {
            let exponent = self.exponent + excess as i64;
            self = Self { coefficient: self.scaled(exponent, Rounding::HalfAway), exponent, ..self };
        }
        self
    }

    fn aligned(&self, other: &Self) -> (BigInt, BigInt, i64) {
        let exponent = self.exponent.min(other.exponent);
        (self.scaled(exponent, Rounding::Floor), other.scaled(exponent, Rounding::Floor), exponent)
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let (left, right, _) = self.aligned(other);
        left.cmp(&right)
    }

    pub(crate) fn negated(&self) -> Self {
        Self { coefficient: -&self.coefficient, ..*self }.signed_if_zero(!self.minus_zero)
    }

    pub(crate) fn abs(&self) -> Self {
        Self { coefficient: self.coefficient.abs(), minus_zero: false, ..*self }
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let (left, right, exponent) = self.aligned(other);
        let (is_int, minus_zero) = (self.is_int && other.is_int, self.minus_zero && other.minus_zero);
        Self { coefficient: left + right, exponent, is_int, minus_zero }.rounded_to(PRECISION)
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        self.exactly_times(other).rounded_to(PRECISION)
    }

    fn exactly_times(&self, other: &Self) -> Self {
        Self {
            coefficient: &self.coefficient * &other.coefficient,
            exponent: self.exponent + other.exponent,
            is_int: self.is_int && other.is_int,
            minus_zero: (self.is_zero() || other.is_zero()) && self.has_minus() != other.has_minus(),
        }
    }

    /// The quotient to `precision` digits, zeros included. `None` for a zero divisor.
    fn quotient(&self, divisor: &Self, precision: usize) -> Option<Self> {
        if divisor.is_zero() {
            return None;
        }
        let exponent = self.exponent - divisor.exponent;
        if self.is_zero() {
            return Some(Self::float(0, exponent));
        }
        let shift = (precision + 1 + divisor.digits()).saturating_sub(self.digits());
        let coefficient = &self.coefficient * power_of_ten(shift as u64) / &divisor.coefficient;
        Some(Self::float(coefficient, exponent - shift as i64).rounded_to(precision))
    }

    /// The result of `/`, which is always a float, with no trailing zeros but the one of `2.0`.
    pub(crate) fn over(&self, divisor: &Self) -> Option<Self> {
        let quotient = self.quotient(divisor, PRECISION)?;
        let had_fraction = quotient.exponent < 0;
        let reduced = quotient.reduced();
        if had_fraction && reduced.exponent >= 0 {
            return Some(Self::float(reduced.coefficient * 10, reduced.exponent - 1));
        }
        Some(reduced)
    }

    fn reduced(mut self) -> Self {
        if self.is_zero() {
            self.exponent = 0;
        }
        while !self.is_zero() && (&self.coefficient % 10_u8).is_zero() {
            self.coefficient /= 10_u8;
            self.exponent += 1;
        }
        self
    }

    /// `div`, `mod`, `quo` or `rem` of two integers. `None` for a zero divisor.
    pub(crate) fn integer_division(&self, division: Division, divisor: &Self) -> Option<Self> {
        let minus = match division {
            Division::Div | Division::Mod => false,
            Division::Quo => self.has_minus() != divisor.has_minus(),
            Division::Rem => self.has_minus(),
        };
        let divisor = Some(divisor.whole(Rounding::Floor)).filter(|divisor| !divisor.is_zero())?;
        let dividend = self.whole(Rounding::Floor);
        Some(
            Self::int(match division {
                Division::Div => dividend.div_floor(&divisor.abs()) * divisor.signum(),
                Division::Mod => dividend.mod_floor(&divisor.abs()),
                Division::Quo => dividend / divisor,
                Division::Rem => dividend % divisor,
            })
            .signed_if_zero(minus),
        )
    }
}
