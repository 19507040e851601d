//! Arithmetic on numbers, quantities and durations.

use std::convert::identity;
use std::ops::{Add, Div, Mul, Sub};

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};
use stile_lang::go_time::{format_duration, parse_duration};
use stile_lang::quantity::Quantity;

use super::arguments::refusal;
use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::value::{Value, View};

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", 1, |a| adjust(a, i128::abs, f64::abs)),
    function("ceil", 1, |a| adjust(a, identity, f64::ceil)),
    function("floor", 1, |a| adjust(a, identity, f64::floor)),
    function("round", 2, round),
    function("avg", 1, average),
    function("sum", 1, sum),
    function("add", 2, |a| calculate(a, add, a.any(0), a.any(1))),
    function("subtract", 2, |a| calculate(a, subtract, a.any(0), a.any(1))),
    function("multiply", 2, |a| calculate(a, multiply, a.any(0), a.any(1))),
    function("divide", 2, |a| calculate(a, divide, a.any(0), a.any(1))),
    function("modulo", 2, |a| calculate(a, modulo, a.any(0), a.any(1))),
];

/// The steps for reading, working on and printing an exact decimal.
const STEPS_PER_QUANTITY: usize = 20;

/// No float has more decimal places than this.
const MAX_PLACES: i64 = 400;

enum Operand {
    Number(Number),
    Quantity(Quantity),
    /// A duration in nanoseconds.
    Duration(i64),
}

/// A number, with its exact value if it is whole.
#[derive(Clone, Copy)]
struct Number {
    float: f64,
    integer: Option<i128>,
}

enum ArithmeticError {
    Kinds,
    Zero,
    Fraction,
    Range,
}

type Calculated = Result<Operand, ArithmeticError>;

/// Applies `exact` to an integer, and `rough` to any other number.
fn adjust<'a>(a: &Arguments<'_, 'a>, exact: fn(i128) -> i128, rough: fn(f64) -> f64) -> Outcome<'a> {
    let float = a.number(0)?;
    Ok(a.any(0).as_integer().map_or_else(|| rough(float).into(), |integer| Value::integer(exact(integer))))
}

/// Rounds a number by its decimal digits, since the float nearest to 1.005 lies below that.
fn round<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (number, places) = (a.number(0)?, a.integer(1)?);
    if places < 0 {
        return Err(a.fault_in(1, "the number of places cannot be negative"));
    }
    a.budget.steps(STEPS_PER_QUANTITY)?;
    Ok(match Number::from(number).decimal() {
        Ok(exact) if !exact.is_integer() => {
            nearest_float(&exact.with_scale_round(places.min(MAX_PLACES), RoundingMode::HalfUp)).into()
        }
        _ => a.any(0).clone(),
    })
}

fn average<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let items = a.items(0)?;
    if items.len() == 0 {
        return Err(a.fault_in(0, "the array is empty"));
    }
    let total = items.iter().try_fold(0.0, |total, item| Some(total + item.as_number()?));
    Ok((total.ok_or_else(|| a.fault_in(0, "every item must be a number"))? / items.len() as f64).into())
}

fn sum<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let mut items = a.items(0)?.iter();
    let first = items.next().ok_or_else(|| a.fault_in(0, "the array is empty"))?;
    operand(a, &first)?;
    items.try_fold(first, |total, item| calculate(a, add, &total, &item))
}

fn calculate<'a>(
    a: &Arguments<'_, 'a>,
    operation: fn(&Operand, &Operand) -> Calculated,
    left: &Value<'a>,
    right: &Value<'a>,
) -> Outcome<'a> {
    let (left, right) = (operand(a, left)?, operand(a, right)?);
    match operation(&left, &right) {
        Ok(Operand::Number(Number { integer: Some(integer), .. })) => Ok(Value::integer(integer)),
        Ok(Operand::Number(Number { float, .. })) if float.is_finite() => Ok(float.into()),
        Ok(Operand::Quantity(quantity)) => a.text(quantity.to_string()),
        Ok(Operand::Duration(nanoseconds)) => a.text(format_duration(nanoseconds)),
        Err(ArithmeticError::Kinds) => {
            Err(a.fault(format_args!("cannot work on {} and {}", left.kind(), right.kind())))
        }
        Err(ArithmeticError::Zero) => Err(a.fault("the divisor is 0")),
        Err(ArithmeticError::Fraction) => Err(a.fault("both sides must be whole, and fit 64 bits")),
        Ok(Operand::Number(_)) | Err(ArithmeticError::Range) => Err(a.fault("the result is out of range")),
    }
}

fn operand<'a>(a: &Arguments<'_, 'a>, value: &Value<'a>) -> Outcome<'a, Operand> {
    match value.view() {
        View::Number(float) => {
            // The last digits of a larger float are an accident of its rounding.
            let integer = value.as_integer().filter(|integer| integer.unsigned_abs() <= u64::MAX.into());
            Ok(Operand::Number(Number { float, integer }))
        }
        View::String(text) => {
            a.budget.steps(STEPS_PER_QUANTITY + text.len())?;
            let quantity = Quantity::parse(text).map(Operand::Quantity);
            let operand = quantity.or_else(|| parse_duration(text).ok().map(Operand::Duration));
            operand.ok_or_else(|| a.fault("a string must be a quantity or a duration"))
        }
        _ => Err(refusal(
            value,
            a.fault(format_args!("expected a number, a quantity or a duration, found {}", value.described())),
        )),
    }
}

impl Operand {
    fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) => "a number",
            Self::Quantity(_) => "a quantity",
            Self::Duration(_) => "a duration",
        }
    }
}

impl Number {
    /// The result of `exact` if both are integers and it has one, and otherwise that of `rough`.
    fn combine(
        self,
        other: Self,
        exact: fn(i128, i128) -> Option<i128>,
        rough: fn(f64, f64) -> f64,
    ) -> Operand {
        let integer = self.integer.zip(other.integer).and_then(|(left, right)| exact(left, right));
        Operand::Number(Self { float: rough(self.float, other.float), integer })
    }

    /// The number as it is written: 0.1 is one tenth, which its float is not.
    fn decimal(self) -> Result<BigDecimal, ArithmeticError> {
        let written = || format!("{:e}", self.float).parse().map_err(|_| ArithmeticError::Range);
        self.integer.map_or_else(written, |integer| Ok(integer.into()))
    }
}

impl From<f64> for Number {
    fn from(float: f64) -> Self {
        Self { float, integer: None }
    }
}

fn add(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(left.combine(*right, i128::checked_add, f64::add)),
        (Quantity(left), Quantity(right)) => Ok(Quantity(left + right)),
        (Duration(left), Duration(right)) => {
            left.checked_add(*right).map(Duration).ok_or(ArithmeticError::Range)
        }
        _ => Err(ArithmeticError::Kinds),
    }
}

fn subtract(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(left.combine(*right, i128::checked_sub, f64::sub)),
        (Quantity(left), Quantity(right)) => Ok(Quantity(left - right)),
        (Duration(left), Duration(right)) => {
            left.checked_sub(*right).map(Duration).ok_or(ArithmeticError::Range)
        }
        _ => Err(ArithmeticError::Kinds),
    }
}

fn multiply(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(left.combine(*right, i128::checked_mul, f64::mul)),
        (Quantity(quantity), Number(factor)) | (Number(factor), Quantity(quantity)) => {
            Ok(Quantity(quantity.times(&factor.decimal()?)))
        }
        (Duration(span), Number(factor)) | (Number(factor), Duration(span)) => {
            duration(&(factor.decimal()? * span).round(0))
        }
        _ => Err(ArithmeticError::Kinds),
    }
}

fn divide(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    let ratio = |left: &BigDecimal, right: &BigDecimal| {
        (!right.is_zero()).then(|| left / right).ok_or(ArithmeticError::Zero)
    };
    let number = |exact: BigDecimal| Number(nearest_float(&exact).into());
    let evenly =
        |left: i128, right: i128| left.checked_div(right).filter(|quotient| quotient * right == left);
    match (left, right) {
        (Number(_), Number(right)) if right.float == 0.0 => Err(ArithmeticError::Zero),
        (Number(left), Number(right)) => Ok(left.combine(*right, evenly, f64::div)),
        (Quantity(left), Quantity(right)) => ratio(left.amount(), right.amount()).map(number),
        (Duration(left), Duration(right)) => ratio(&left.into(), &right.into()).map(number),
        (Quantity(left), Number(right)) => {
            left.divided_by(&right.decimal()?).map(Quantity).ok_or(ArithmeticError::Zero)
        }
        (Duration(left), Number(right)) => duration(&ratio(&left.into(), &right.decimal()?)?),
        _ => Err(ArithmeticError::Kinds),
    }
}

fn modulo(left: &Operand, right: &Operand) -> Calculated {
    let remainder = |left: Option<i128>, right: Option<i128>| {
        let (left, right) = left.zip(right).ok_or(ArithmeticError::Fraction)?;
        left.checked_rem(right).ok_or(ArithmeticError::Zero)
    };
    let whole = |quantity: &Quantity| {
        quantity.amount().to_i64().filter(|_| quantity.amount().is_integer()).map(i128::from)
    };
    match (left, right) {
        (Operand::Number(left), Operand::Number(right)) => {
            let rest = remainder(left.integer, right.integer)?;
            Ok(Operand::Number(Number { float: rest as f64, integer: Some(rest) }))
        }
        (Operand::Duration(left), Operand::Duration(right)) => {
            duration(&remainder(Some((*left).into()), Some((*right).into()))?.into())
        }
        (Operand::Quantity(left), Operand::Quantity(right)) => {
            Ok(Operand::Quantity(Quantity::new(remainder(whole(left), whole(right))?.into(), left.format())))
        }
        _ => Err(ArithmeticError::Kinds),
    }
}

/// Makes a duration. A fraction of a nanosecond is dropped.
fn duration(nanoseconds: &BigDecimal) -> Calculated {
    nanoseconds.to_i64().map(Operand::Duration).ok_or(ArithmeticError::Range)
}

/// The float that is nearest to a decimal. The conversion goes through text, since `to_f64` is not always the nearest.
fn nearest_float(exact: &BigDecimal) -> f64 {
    exact.to_scientific_notation().parse().unwrap_or(f64::NAN)
}
