//! Arithmetic and conversions. What is not a number counts as 0, and integers wrap around.

use std::iter;

use bigdecimal::{BigDecimal, RoundingMode, Zero};
use stile_lang::go_number::{parse_float, parse_int, truncate};

use super::Param::{Any, Float, Int, Text};
use super::call::{Call, Function, fault, fixed, variadic};
use crate::value::{IntType, ItemType, Value};
use crate::{Outcome, format};

/// The places after the point that `divf` keeps.
const QUOTIENT_PLACES: i64 = 16;

pub(super) const FUNCTIONS: &[Function] = &[
    fixed("int", &[Any], |c| Ok(Value::int(to_int(c.any(0))))),
    fixed("int64", &[Any], |c| Ok(Value::int64(to_int(c.any(0))))),
    fixed("float64", &[Any], |c| Ok(Value::Float(to_float(c.any(0))))),
    fixed("atoi", &[Text], |c| Ok(Value::int(saturating_decimal(c.str_at(0)?)))),
    fixed("toDecimal", &[Any], |c| {
        Ok(Value::int64(i64::from_str_radix(c.lossy(format::to_bytes(c, c.any(0))?)?, 8).unwrap_or(0)))
    }),
    fixed("add1", &[Any], |c| Ok(Value::int64(to_int(c.any(0)).wrapping_add(1)))),
    variadic("add", &[Any], |c| integers(c, i64::wrapping_add)),
    fixed("sub", &[Any, Any], |c| integers(c, i64::wrapping_sub)),
    variadic("mul", &[Any, Any], |c| integers(c, i64::wrapping_mul)),
    fixed("div", &[Any, Any], |c| divide(c, i64::wrapping_div)),
    fixed("mod", &[Any, Any], |c| divide(c, i64::wrapping_rem)),
    variadic("max biggest", &[Any, Any], |c| integers(c, i64::max)),
    variadic("min", &[Any, Any], |c| integers(c, i64::min)),
    variadic("maxf", &[Any, Any], |c| floats(c, f64::max)),
    variadic("minf", &[Any, Any], |c| floats(c, f64::min)),
    fixed("add1f", &[Any], |c| decimals(c, c.rest(0).chain([Value::int(1)]), |a, b| Ok(a + b))),
    variadic("addf", &[Any], |c| decimals(c, c.rest(0), |a, b| Ok(a + b))),
    variadic("subf", &[Any, Any], |c| decimals(c, c.rest(0), |a, b| Ok(a - b))),
    variadic("mulf", &[Any, Any], |c| decimals(c, c.rest(0), |a, b| Ok(a * b))),
    variadic("divf", &[Any, Any], |c| decimals(c, c.rest(0), quotient)),
    fixed("floor", &[Any], |c| Ok(Value::Float(to_float(c.any(0)).floor()))),
    fixed("ceil", &[Any], |c| Ok(Value::Float(to_float(c.any(0)).ceil()))),
    variadic("round", &[Any, Int, Float], |c| {
        let threshold = if let Value::Float(threshold) = c.any(2) { threshold } else { 0.5 };
        let scale = 10f64.powi(c.int_at(1).clamp(-400, 400) as i32);
        let scaled = to_float(c.any(0)) * scale;
        Ok(Value::Float(if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale))
    }),
    fixed("until", &[Int], |c| c.list(ItemType::Int, count(0, c.int_at(0), c.int_at(0).signum()))),
    fixed("untilStep", &[Int, Int, Int], |c| {
        c.list(ItemType::Int, count(c.int_at(0), c.int_at(1), c.int_at(2)))
    }),
    variadic("seq", &[Int], sequence),
];

pub(super) fn to_int(value: Value<'_>) -> i64 {
    match value {
        Value::Int(_, IntType::Duration | IntType::Month | IntType::Weekday) => 0,
        Value::Int(number, _) => number,
        Value::Float(number) => truncate(number),
        Value::Bool(flag) => flag.into(),
        Value::Text(text) => str::from_utf8(text).ok().and_then(parse_int).unwrap_or(0),
        _ => 0,
    }
}

fn to_float(value: Value<'_>) -> f64 {
    match value {
        Value::Float(number) => number,
        Value::Text(text) => str::from_utf8(text).ok().and_then(parse_float).unwrap_or(0.0),
        Value::Int(bits, IntType::Uint64) => bits.cast_unsigned() as f64,
        _ => to_int(value) as f64,
    }
}

/// Parses a decimal integer. One that is too large gives the nearest that fits, and any other text gives 0.
pub(super) fn saturating_decimal(text: &str) -> i64 {
    text.parse().unwrap_or_else(|error: std::num::ParseIntError| match error.kind() {
        std::num::IntErrorKind::PosOverflow => i64::MAX,
        std::num::IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    })
}

fn integers<'a>(c: &Call<'a, '_>, combine: fn(i64, i64) -> i64) -> Outcome<Value<'a>> {
    Ok(Value::int64(c.rest(0).map(to_int).reduce(combine).unwrap_or(0)))
}

fn divide<'a>(c: &Call<'a, '_>, combine: fn(i64, i64) -> i64) -> Outcome<Value<'a>> {
    if to_int(c.any(1)) == 0 { fault("division by zero") } else { integers(c, combine) }
}

fn floats<'a>(c: &Call<'a, '_>, choose: fn(f64, f64) -> f64) -> Outcome<Value<'a>> {
    let combine = |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { choose(a, b) };
    Ok(Value::Float(c.rest(0).map(to_float).reduce(combine).unwrap_or(0.0)))
}

/// Computes on the numbers as they are printed, so that 0.1 and 0.2 make 0.3.
fn decimals<'a>(
    c: &Call<'a, '_>,
    mut operands: impl Iterator<Item = Value<'a>>,
    combine: fn(BigDecimal, BigDecimal) -> Outcome<BigDecimal>,
) -> Outcome<Value<'a>> {
    let decimal = |value| {
        format!("{:e}", to_float(value)).parse::<BigDecimal>().or_else(|_| fault("a number is not finite"))
    };
    let mut result = operands.next().map_or(Ok(BigDecimal::zero()), decimal)?;
    for operand in operands {
        result = combine(result, decimal(operand)?)?;
        let digits = (result.digits() + result.fractional_digit_count().unsigned_abs()) as usize;
        c.budget.steps(16 + digits)?;
    }
    let (digits, scale) = result.into_bigint_and_scale();
    Ok(Value::Float(format!("{digits}e{}", -scale).parse().unwrap_or(f64::NAN)))
}

fn quotient(dividend: BigDecimal, divisor: BigDecimal) -> Outcome<BigDecimal> {
    if divisor.is_zero() {
        return fault("division by zero");
    }
    // One more place than is kept, cut off, is enough to round a half away from zero.
    let (divisor, scale) = divisor.into_bigint_and_scale();
    let (dividend, _) = dividend.with_scale(scale + QUOTIENT_PLACES + 1).into_bigint_and_scale();
    Ok(BigDecimal::new(dividend / divisor, QUOTIENT_PLACES + 1)
        .with_scale_round(QUOTIENT_PLACES, RoundingMode::HalfUp))
}

/// Counts from `start` up or down to `stop`, which is left out. There are no numbers if `step` leads away from `stop`.
fn count<'a>(start: i64, stop: i64, step: i64) -> impl Iterator<Item = Value<'a>> {
    iter::successors(Some(start), move |number| number.checked_add(step))
        .take_while(move |number| step != 0 && stop.cmp(number) == step.cmp(&0))
        .map(Value::int)
}

fn sequence<'a>(c: &Call<'a, '_>) -> Outcome<Value<'a>> {
    let (start, step, end) = match c.arguments.len() {
        1 => (1, None, c.int_at(0)),
        2 => (c.int_at(0), None, c.int_at(1)),
        3 => (c.int_at(0), Some(c.int_at(1)), c.int_at(2)),
        _ => return Ok(Value::str("")),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = count(start, end.saturating_add(direction), step.unwrap_or(direction));
    c.write(|out| out.join(" ", numbers, |out, number| format::plain(c, out, number)))
}
