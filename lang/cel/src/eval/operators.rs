//! Arithmetic, comparisons and `in`.

use std::cmp::Ordering;

use stile_lang::Budget;

use super::{Evaluator, Locals, mistyped};
use crate::ast::{Node, Operator};
use crate::{Error, Result, Value};

impl<'a> Evaluator<'a, '_> {
    pub(super) fn binary(
        &self,
        operator: Operator,
        [left, right]: &'a [Node; 2],
        locals: Locals<'a, '_>,
    ) -> Result<Value<'a>> {
        let (left, right) = (self.value(left, locals)?, self.value(right, locals)?);
        apply(operator, &left, &right, self.budget).map_err(|error| match error {
            Error::Unfit => {
                let (left, symbol, right) = (left.type_name(), operator.symbol(), right.type_name());
                Error::failed(format!("no such overload: {left} {symbol} {right}"))
            }
            error => error,
        })
    }
}

pub(super) fn negate(value: Value<'_>) -> Result<Value<'_>> {
    match value {
        Value::Int(number) => number.checked_neg().map(Value::Int).ok_or_else(Error::overflow),
        Value::Duration(length) => length.checked_neg().map(Value::Duration).ok_or_else(Error::overflow),
        Value::Double(number) => Ok(Value::Double(-number)),
        other => Err(mistyped("an int or a double", &other)),
    }
}

fn apply<'a>(operator: Operator, left: &Value<'a>, right: &Value<'a>, budget: &Budget) -> Result<Value<'a>> {
    let is_ordered = |test: fn(Ordering) -> bool| left.compare(right, budget).map(test);
    Ok(Value::Bool(match (operator, right) {
        (Operator::Equal, _) => left.equals(right, budget)?,
        (Operator::NotEqual, _) => !left.equals(right, budget)?,
        (Operator::Less, _) => is_ordered(Ordering::is_lt)?,
        (Operator::LessOrEqual, _) => is_ordered(Ordering::is_le)?,
        (Operator::Greater, _) => is_ordered(Ordering::is_gt)?,
        (Operator::GreaterOrEqual, _) => is_ordered(Ordering::is_ge)?,
        (Operator::In, Value::List(list)) => list.contains(left, budget)?,
        (Operator::In, Value::Map(map)) => map.get(left, budget)?.is_some(),
        (Operator::In, _) => return Err(Error::Unfit),
        _ => return arithmetic(operator, left, right, budget),
    }))
}

pub(crate) fn arithmetic<'a>(
    operator: Operator,
    left: &Value<'a>,
    right: &Value<'a>,
    budget: &Budget,
) -> Result<Value<'a>> {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    use Value::{Bytes, Double, Duration, Int, List, String, Timestamp, Uint};
    match (left, operator, right) {
        (Int(i64::MIN), Remainder, Int(-1)) => Err(Error::overflow()),
        (Int(a), _, Int(b)) => whole(operator, (*a).into(), (*b).into()).map(Int),
        (Uint(a), _, Uint(b)) => whole(operator, (*a).into(), (*b).into()).map(Uint),
        (Double(a), Add, Double(b)) => Ok(Double(a + b)),
        (Double(a), Subtract, Double(b)) => Ok(Double(a - b)),
        (Double(a), Multiply, Double(b)) => Ok(Double(a * b)),
        (Double(a), Divide, Double(b)) => Ok(Double(a / b)),
        (String(a), Add, String(b)) => {
            budget.allocate(a.len() + b.len())?;
            Value::string(&[&**a, &**b].concat(), budget)
        }
        (Bytes(a), Add, Bytes(b)) => {
            budget.allocate(a.len() + b.len())?;
            Value::bytes(&[&**a, &**b].concat(), budget)
        }
        (List(a), Add, List(b)) if b.is_empty() => Ok(List(a.clone())),
        (List(a), Add, List(b)) => Value::list(a.iter().chain(b.iter()).map(Ok), budget),
        (Duration(a), Add | Subtract, Duration(b)) => whole(operator, (*a).into(), (*b).into()).map(Duration),
        (Timestamp(a), Subtract, Timestamp(b)) => {
            whole(operator, a.unix_nanos(), b.unix_nanos()).map(Duration)
        }
        (Timestamp(time), Add | Subtract, Duration(length)) | (Duration(length), Add, Timestamp(time)) => {
            Value::timestamp(time.plus(whole(operator, 0, (*length).into())?))
        }
        _ => Err(Error::Unfit),
    }
}

fn whole<T: TryFrom<i128>>(operator: Operator, a: i128, b: i128) -> Result<T> {
    let result = match operator {
        Operator::Divide | Operator::Remainder if b == 0 => return Err(Error::failed("division by zero")),
        Operator::Divide => a.checked_div(b),
        Operator::Remainder => a.checked_rem(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::Subtract => a.checked_sub(b),
        _ => a.checked_add(b),
    };
    result.and_then(|result| result.try_into().ok()).ok_or_else(Error::overflow)
}
