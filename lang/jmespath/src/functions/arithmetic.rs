//! Arithmetic on numbers, quantities and durations.

use stile_lang::go_format;
use stile_lang::go_time::{SECOND, format_duration, parse_duration};
use stile_lang::quantity::Quantity;

use super::arguments::whole;
use super::{Arguments, Function, function};
use crate::error::Outcome;
use crate::value::{Value, View};

pub(super) const FUNCTIONS: &[Function] = &[
    function("abs", 1, |a| Ok(a.number(0)?.abs().into())),
    function("ceil", 1, |a| Ok(a.number(0)?.ceil().into())),
    function("floor", 1, |a| Ok(a.number(0)?.floor().into())),
    function("round", 2, round),
    function("avg", 1, average),
    function("sum", 1, sum),
    function("add", 2, |a| calculate(a, add, a.any(0), a.any(1))),
    function("subtract", 2, |a| calculate(a, subtract, a.any(0), a.any(1))),
    function("multiply", 2, |a| calculate(a, multiply, a.any(0), a.any(1))),
    function("divide", 2, |a| calculate(a, divide, a.any(0), a.any(1))),
    function("modulo", 2, |a| calculate(a, modulo, a.any(0), a.any(1))),
];

/// Reading, working on and printing an exact decimal.
const STEPS_PER_QUANTITY: usize = 20;

enum Operand {
    Number(f64),
    Quantity(Quantity),
    /// In nanoseconds.
    Duration(i64),
}

enum Refusal {
    Kinds,
    Zero,
    Fraction,
    Range,
}

type Calculated = Result<Operand, Refusal>;

fn round<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let (number, places) = (a.number(0)?, a.integer(1)?);
    if places < 0 {
        return Err(a.fault_in(1, "the number of places cannot be negative"));
    }
    let shift = 10f64.powf(places as f64);
    Ok(((number * shift).round() / shift).into())
}

fn average<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let items = a.items(0)?;
    let total = items.iter().try_fold(0.0, |total, item| Some(total + item.as_number()?));
    Ok((total.ok_or_else(|| a.fault_in(0, "every item must be a number"))? / items.len() as f64).into())
}

fn sum<'a>(a: &Arguments<'_, 'a>) -> Outcome<'a> {
    let mut items = a.items(0)?.iter();
    let first = items.next().ok_or_else(|| a.fault_in(0, "the array is empty"))?;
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
        Ok(Operand::Number(number)) => Ok(number.into()),
        Ok(Operand::Quantity(quantity)) => a.text(quantity.to_string()),
        Ok(Operand::Duration(nanoseconds)) => a.text(format_duration(nanoseconds)),
        Err(Refusal::Kinds) => {
            Err(a.fault(format_args!("cannot work on {} and {}", left.kind(), right.kind())))
        }
        Err(Refusal::Zero) => Err(a.fault("the divisor is 0")),
        Err(Refusal::Fraction) => Err(a.fault("both sides must be whole, and fit 64 bits")),
        Err(Refusal::Range) => Err(a.fault("the result is out of range")),
    }
}

fn operand<'a>(a: &Arguments<'_, 'a>, value: &Value<'a>) -> Outcome<'a, Operand> {
    match value.view() {
        View::Number(number) => Ok(Operand::Number(number)),
        View::String(text) => {
            a.budget.steps(STEPS_PER_QUANTITY + text.len())?;
            let quantity = Quantity::parse(text).map(Operand::Quantity);
            let operand = quantity.or_else(|| parse_duration(text).ok().map(Operand::Duration));
            operand.ok_or_else(|| a.fault("a string must be a quantity or a duration"))
        }
        _ => Err(
            a.fault(format_args!("expected a number, a quantity or a duration, found {}", value.described()))
        ),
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

fn add(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(Number(left + right)),
        (Quantity(left), Quantity(right)) => Ok(Quantity(left + right)),
        (Duration(left), Duration(right)) => left.checked_add(*right).map(Duration).ok_or(Refusal::Range),
        _ => Err(Refusal::Kinds),
    }
}

fn subtract(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(Number(left - right)),
        (Quantity(left), Quantity(right)) => Ok(Quantity(left - right)),
        (Duration(left), Duration(right)) => left.checked_sub(*right).map(Duration).ok_or(Refusal::Range),
        _ => Err(Refusal::Kinds),
    }
}

fn multiply(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    match (left, right) {
        (Number(left), Number(right)) => Ok(Number(left * right)),
        (Quantity(quantity), Number(factor)) | (Number(factor), Quantity(quantity)) => {
            Ok(Quantity(quantity.times(&as_quantity(*factor)?)))
        }
        (Duration(span), Number(factor)) | (Number(factor), Duration(span)) => {
            from_seconds(seconds(*span) * factor)
        }
        _ => Err(Refusal::Kinds),
    }
}

fn divide(left: &Operand, right: &Operand) -> Calculated {
    use Operand::{Duration, Number, Quantity};
    let ratio = |left: f64, right: f64| if right == 0.0 { Err(Refusal::Zero) } else { Ok(left / right) };
    match (left, right) {
        (Number(left), Number(right)) => ratio(*left, *right).map(Number),
        (Quantity(left), Quantity(right)) => ratio(left.approximate(), right.approximate()).map(Number),
        (Duration(left), Duration(right)) => ratio(seconds(*left), seconds(*right)).map(Number),
        (Quantity(left), Number(right)) => {
            left.divided_by(&as_quantity(*right)?).map(Quantity).ok_or(Refusal::Zero)
        }
        (Duration(left), Number(right)) => from_seconds(ratio(seconds(*left), *right)?),
        _ => Err(Refusal::Kinds),
    }
}

fn modulo(left: &Operand, right: &Operand) -> Calculated {
    let remainder =
        |left: i64, right: i64| if right == 0 { Err(Refusal::Zero) } else { Ok(left.wrapping_rem(right)) };
    let whole = |number: f64| whole(number).ok_or(Refusal::Fraction);
    Ok(match (left, right) {
        (Operand::Number(left), Operand::Number(right)) => {
            Operand::Number(remainder(whole(*left)?, whole(*right)?)? as f64)
        }
        (Operand::Duration(left), Operand::Duration(right)) => Operand::Duration(remainder(*left, *right)?),
        (Operand::Quantity(left), Operand::Quantity(right)) => {
            let rest = remainder(whole(left.approximate())?, whole(right.approximate())?)?;
            Operand::Quantity(Quantity::new(rest.into(), left.format()))
        }
        _ => return Err(Refusal::Kinds),
    })
}

/// The number goes through its text, which rounds it to nine places and sets the places of a quotient.
fn as_quantity(number: f64) -> Result<Quantity, Refusal> {
    Quantity::parse(&go_format::float(number)).ok_or(Refusal::Range)
}

fn seconds(nanoseconds: i64) -> f64 {
    (nanoseconds / SECOND) as f64 + (nanoseconds % SECOND) as f64 / SECOND as f64
}

fn from_seconds(seconds: f64) -> Calculated {
    whole((seconds * SECOND as f64).trunc()).map(Operand::Duration).ok_or(Refusal::Range)
}
