//! Powers, roots and logarithms, worked out in fixed point and rounded to CUE's precision.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};

use super::{Decimal, MAX_EXPONENT, PRECISION, Rounding, power_of_ten};

/// The decimal places of intermediate results.
const PLACES: i64 = 90;
/// The steps that one function of this module costs.
pub(crate) const COST: usize = 1_000;

fn one() -> BigInt {
    power_of_ten(PLACES as u64)
}

fn finish(fixed: BigInt, exponent: i64) -> Decimal {
    Decimal::float(fixed, exponent - PLACES).rounded_to(PRECISION)
}

/// The logarithm of a fixed-point number from 0.1 to 10.
fn ln_near_one(mut x: BigInt) -> BigInt {
    const ROOTS: u32 = 6;
    let one = one();
    for _ in 0..ROOTS {
        x = (x * &one).sqrt();
    }
    // ln x = 2 atanh((x - 1) / (x + 1))
    let mut power = (&x - &one) * &one / (&x + &one);
    let square = &power * &power / &one;
    let (mut sum, mut odd) = (BigInt::zero(), 1_u32);
    while !power.is_zero() {
        sum += &power / odd;
        power = power * &square / &one;
        odd += 2;
    }
    sum << (ROOTS + 1)
}

fn ln_ten() -> BigInt {
    ln_near_one(one() * 10)
}

fn ln_fixed(x: &Decimal) -> Option<BigInt> {
    let magnitude = x.digits() as i64 + x.exponent - 1;
    let mantissa = Some(x.scaled(magnitude - PLACES, Rounding::Floor)).filter(Signed::is_positive)?;
    Some(ln_near_one(mantissa) + ln_ten() * magnitude)
}

/// The exponential of a fixed-point number. `None` if the result is beyond the limit on exponents.
fn exp_fixed(x: &BigInt) -> Option<Decimal> {
    let (one, ln_ten) = (one(), ln_ten());
    let magnitude =
        (x / &ln_ten).to_i64().filter(|magnitude| magnitude.unsigned_abs() < MAX_EXPONENT as u64)?;
    let rest = x % ln_ten;
    let (mut sum, mut term, mut n) = (BigInt::zero(), one.clone(), 1_u32);
    while !term.is_zero() {
        sum += &term;
        term = term * &rest / &one / n;
        n += 1;
    }
    Some(finish(sum, magnitude))
}

pub(crate) fn exp(x: &Decimal) -> Option<Decimal> {
    exp_fixed(&x.scaled(-PLACES, Rounding::Floor))
}

/// The natural logarithm. `None` unless `x` is positive.
pub(crate) fn ln(x: &Decimal) -> Option<Decimal> {
    Some(finish(ln_fixed(x)?, 0))
}

/// The logarithm to base 10. `None` unless `x` is positive.
pub(crate) fn log10(x: &Decimal) -> Option<Decimal> {
    Some(finish(ln_fixed(x)? * one() / ln_ten(), 0))
}

pub(crate) fn cbrt(x: &Decimal) -> Decimal {
    let exponent = x.exponent.div_euclid(3) - PLACES;
    Decimal::float(x.scaled(exponent * 3, Rounding::Floor).cbrt(), exponent)
        .rounded_to(PRECISION)
        .signed_if_zero(x.minus_zero)
}

/// Raises `base` to `exponent`. `None` if the power is not a real number, or is beyond the limit on exponents.
pub(crate) fn pow(base: &Decimal, exponent: &Decimal) -> Option<Decimal> {
    if base.is_zero() {
        let is_odd = exponent.is_whole() && exponent.whole(Rounding::Floor).bit(0);
        return exponent
            .coefficient
            .is_positive()
            .then(|| Decimal::int(0).signed_if_zero(base.minus_zero && is_odd));
    }
    if !exponent.is_whole() {
        return exp_fixed(&(ln_fixed(base)? * exponent.scaled(-PLACES, Rounding::Floor) / one()));
    }
    let count = exponent.whole(Rounding::Floor).to_i64()?.unsigned_abs();
    let mut power = Decimal::int(1);
    for bit in (0..u64::BITS - count.leading_zeros()).rev() {
        power = power.exactly_times(&power);
        if count >> bit & 1 == 1 {
            power = power.exactly_times(base);
        }
        power = Some(power.rounded_to(PLACES as usize)).filter(Decimal::is_within_limits)?;
    }
    if exponent.is_negative() {
        Decimal::int(1).quotient(&power, PRECISION)
    } else {
        Some(power.rounded_to(PRECISION))
    }
}
