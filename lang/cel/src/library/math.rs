//! The `math` functions of cel-go, and Kyverno's rounding to a number of digits.

use std::cmp::Ordering;

use super::lists::{extreme, unfit_item};
use crate::function::Context;
use crate::{Error, Function, Result, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::global("math.least", (1, usize::MAX), |a, c| extreme_number(a, Ordering::Less, c)),
    Function::global("math.greatest", (1, usize::MAX), |a, c| extreme_number(a, Ordering::Greater, c)),
    Function::global("math.ceil", (1, 1), |a, _| Ok(Value::Double(double(a)?.ceil()))),
    Function::global("math.floor", (1, 1), |a, _| Ok(Value::Double(double(a)?.floor()))),
    Function::global("math.round", (1, 1), |a, _| Ok(Value::Double(double(a)?.round()))),
    Function::global("math.round", (2, 2), |arguments, _| match *arguments {
        [Value::Double(number), Value::Int(digits)] => Ok(Value::Double(rounded(number, digits))),
        _ => Err(Error::Unfit),
    }),
    Function::global("math.trunc", (1, 1), |a, _| Ok(Value::Double(double(a)?.trunc()))),
    Function::global("math.isInf", (1, 1), |a, _| Ok(double(a)?.is_infinite().into())),
    Function::global("math.isNaN", (1, 1), |a, _| Ok(double(a)?.is_nan().into())),
    Function::global("math.isFinite", (1, 1), |a, _| Ok(double(a)?.is_finite().into())),
    Function::global("math.abs", (1, 1), |arguments, _| match *arguments {
        [Value::Int(number)] => number.checked_abs().map(Value::Int).ok_or_else(Error::overflow),
        [Value::Uint(number)] => Ok(Value::Uint(number)),
        _ => Ok(Value::Double(double(arguments)?.abs())),
    }),
    Function::global("math.sign", (1, 1), |arguments, _| match *arguments {
        [Value::Int(number)] => Ok(Value::Int(number.signum())),
        [Value::Uint(number)] => Ok(Value::Uint(number.min(1))),
        [Value::Double(0.0)] => Ok(Value::Double(0.0)),
        _ => Ok(Value::Double(double(arguments)?.signum())),
    }),
    Function::global("math.sqrt", (1, 1), |arguments, _| {
        Ok(Value::Double(arguments.first().and_then(Value::as_double).ok_or(Error::Unfit)?.sqrt()))
    }),
    Function::global("math.bitAnd", (2, 2), |a, _| bitwise(a, |left, right| left & right)),
    Function::global("math.bitOr", (2, 2), |a, _| bitwise(a, |left, right| left | right)),
    Function::global("math.bitXor", (2, 2), |a, _| bitwise(a, |left, right| left ^ right)),
    Function::global("math.bitNot", (1, 1), |a, _| with_bits(a, |bits| !bits)),
    Function::global("math.bitShiftLeft", (2, 2), |a, _| shifted(a, u64::unbounded_shl)),
    Function::global("math.bitShiftRight", (2, 2), |a, _| shifted(a, u64::unbounded_shr)),
];

fn double(arguments: &[Value<'_>]) -> Result<f64> {
    match *arguments {
        [Value::Double(number)] => Ok(number),
        _ => Err(Error::Unfit),
    }
}

/// The numbers are the arguments, or the items of the only one.
fn extreme_number<'a>(
    arguments: &[Value<'a>],
    wanted: Ordering,
    context: &Context<'a, '_>,
) -> Result<Value<'a>> {
    let found = match arguments {
        [Value::List(list)] => extreme(list.iter(), wanted, context.budget),
        _ => extreme(arguments.iter().cloned(), wanted, context.budget),
    }?;
    if found.as_double().is_some() { Ok(found) } else { Err(unfit_item("a number", &found)) }
}

fn rounded(number: f64, digits: i64) -> f64 {
    let scale = 10f64.powf(digits.clamp(f64::MIN_10_EXP.into(), f64::MAX_10_EXP.into()) as f64);
    // A number that cannot be scaled up so far has no digits there to lose.
    if (number * scale).is_finite() { (number * scale).round() / scale } else { number }
}

/// Changes the bits of the first argument, which keeps its type.
fn with_bits<'a>(arguments: &[Value<'a>], change: impl Fn(u64) -> u64) -> Result<Value<'a>> {
    match *arguments {
        [Value::Int(number), ..] => Ok(Value::Int(change(number.cast_unsigned()).cast_signed())),
        [Value::Uint(number), ..] => Ok(Value::Uint(change(number))),
        _ => Err(Error::Unfit),
    }
}

fn bitwise<'a>(arguments: &[Value<'a>], operate: fn(u64, u64) -> u64) -> Result<Value<'a>> {
    let right = match *arguments {
        [Value::Int(_), Value::Int(right)] => right.cast_unsigned(),
        [Value::Uint(_), Value::Uint(right)] => right,
        _ => return Err(Error::Unfit),
    };
    with_bits(arguments, |left| operate(left, right))
}

/// A shift to the right fills in zeros, even for a negative number.
fn shifted<'a>(arguments: &[Value<'a>], shift: fn(u64, u32) -> u64) -> Result<Value<'a>> {
    match *arguments {
        [_, Value::Int(..0)] => Err(Error::failed("a shift must not be negative")),
        [_, Value::Int(places)] => with_bits(arguments, |bits| shift(bits, places.min(64) as u32)),
        _ => Err(Error::Unfit),
    }
}
