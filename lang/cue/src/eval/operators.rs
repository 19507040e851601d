//! Unary and binary operators on forced values.

use std::cmp::Ordering;

use super::Evaluator;
use super::error::Outcome;
use super::validate::Requirement;
use super::value::{Items, Value};
use crate::kinds::Kinds;
use crate::number::Decimal;
use crate::syntax::ast::{Binary, Comparison, Division, Unary};

impl<'a> Evaluator<'a> {
    pub(super) fn unary(&self, operator: Unary, value: Value<'a>) -> Outcome<'a> {
        match (operator, value, value.as_decimal()) {
            (Unary::Not, Value::Bool(flag), _) => Ok(Value::Bool(!flag)),
            (Unary::Not, ..) => self.refuse("`!` needs a bool, not {}", &[value]),
            (Unary::Plus, _, Some(_)) => Ok(value),
            (Unary::Minus, _, Some(number)) => self.number(number.negated().signed_if_zero(false)),
            _ => self.refuse("a sign needs a number, not {}", &[value]),
        }
    }

    pub(crate) fn binary(&self, operator: Binary, left: Value<'a>, right: Value<'a>) -> Outcome<'a> {
        let result = match (operator, left, right) {
            (Binary::Compare(comparison), ..) => self.compare(comparison, left, right)?.map(Value::Bool),
            (Binary::And, Value::Bool(left), Value::Bool(right)) => Some(Value::Bool(left && right)),
            (Binary::Or, Value::Bool(left), Value::Bool(right)) => Some(Value::Bool(left || right)),
            (_, Value::Int(_) | Value::Decimal(_), Value::Int(_) | Value::Decimal(_)) => {
                self.arithmetic(operator, left, right)?
            }
            (Binary::Add, ..) => self.concatenate(left, right)?,
            (Binary::Multiply, Value::Int(count), repeated)
            | (Binary::Multiply, repeated, Value::Int(count)) => self.repeat(repeated, count)?,
            _ => None,
        };
        result.ok_or_else(|| {
            self.fatal("`{text}` cannot take {} and {}", &[operator.symbol().into(), left, right])
        })
    }

    /// Compares two values. `None` if the comparison does not apply to their types.
    pub(super) fn compare(
        &self,
        comparison: Comparison,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Outcome<'a, Option<bool>> {
        let holds: fn(Ordering) -> bool = match (comparison, left, right) {
            (Comparison::Equal | Comparison::NotEqual, ..) => {
                return Ok(Some(self.equals(left, right)? == (comparison == Comparison::Equal)));
            }
            (Comparison::Matches | Comparison::NotMatches, Value::String(text), Value::String(pattern)) => {
                return Ok(Some(
                    self.regex(pattern, text)?.is_match() == (comparison == Comparison::Matches),
                ));
            }
            (Comparison::Matches | Comparison::NotMatches, ..) => return Ok(None),
            (Comparison::Less, ..) => Ordering::is_lt,
            (Comparison::LessOrEqual, ..) => Ordering::is_le,
            (Comparison::Greater, ..) => Ordering::is_gt,
            (Comparison::GreaterOrEqual, ..) => Ordering::is_ge,
        };
        Ok(self.order(left, right)?.map(holds))
    }

    /// The order of two numbers, two strings or two byte sequences.
    pub(crate) fn order(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Option<Ordering>> {
        if let (Value::Int(left), Value::Int(right)) = (left, right) {
            return Ok(Some(left.cmp(&right)));
        }
        if let (Some(one), Some(other)) = (left.as_bytes(), right.as_bytes()) {
            self.budget.scan(one.len().min(other.len()))?;
            return Ok((left.kinds() == right.kinds()).then(|| one.cmp(other)));
        }
        let (Some(left), Some(right)) = (left.as_decimal(), right.as_decimal()) else { return Ok(None) };
        self.budget.steps(left.cost() + right.cost())?;
        Ok(Some(left.compare(&right)))
    }

    fn equals(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        if left.kinds().meets(Kinds::NUMBER) && right.kinds().meets(Kinds::NUMBER) {
            return Ok(self.order(left, right)? == Some(Ordering::Equal));
        }
        self.require(left, Requirement::Concrete)?;
        self.require(right, Requirement::Concrete)?;
        self.same_data(left, right)
    }

    fn arithmetic(
        &self,
        operator: Binary,
        left: Value<'a>,
        right: Value<'a>,
    ) -> Outcome<'a, Option<Value<'a>>> {
        // A zero from a negative operand may be `-0`, which only a decimal can hold.
        if let (Value::Int(left), Value::Int(right)) = (left, right)
            && let Some(small) = small_arithmetic(operator, left, right)
            && (small != 0 || left.min(right) >= 0)
        {
            return Ok(Some(Value::Int(small)));
        }
        let (Some(left), Some(right)) = (left.as_decimal(), right.as_decimal()) else { return Ok(None) };
        self.budget.steps(2 * (left.cost() + right.cost()))?;
        let result: Option<Decimal> = match operator {
            Binary::Add => Some(left.plus(&right)),
            Binary::Subtract => Some(left.plus(&right.negated())),
            Binary::Multiply => Some(left.times(&right)),
            Binary::Divide => left.over(&right),
            Binary::Integer(division) if left.is_int && right.is_int => {
                left.integer_division(division, &right)
            }
            _ => return Ok(None),
        };
        self.number(result.ok_or_else(|| self.fatal("division by zero", &[]))?).map(Some)
    }

    fn concatenate(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, Option<Value<'a>>> {
        let size = [left, right].iter().filter_map(|text| text.as_bytes()).map(<[u8]>::len).sum();
        self.budget.allocate(size)?;
        let joined = match (left, right) {
            (Value::String(left), Value::String(right)) => self.string(&[left, right].concat()),
            (Value::Bytes(left), Value::Bytes(right)) => {
                self.slice(&[left, right].concat()).map(Value::Bytes)
            }
            _ => {
                let (Some(left), Some(right)) = (self.items(left)?, self.items(right)?) else {
                    return Ok(None);
                };
                self.list(left.iter(self).chain(right.iter(self)).map(Ok))
            }
        };
        joined.map(Some)
    }

    /// Repeats `value` `count` times. `None` unless `value` is a string, bytes or a list.
    pub(crate) fn repeat(&self, value: Value<'a>, count: i64) -> Outcome<'a, Option<Value<'a>>> {
        let count = usize::try_from(count)
            .or_else(|_| self.refuse("cannot repeat {} times", &[Value::Int(count)]))?;
        self.budget.allocate(value.as_bytes().map_or(0, <[u8]>::len).saturating_mul(count))?;
        let repeated = match value {
            Value::String(text) => self.string(&text.repeat(count)),
            Value::Bytes(bytes) => self.slice(&bytes.repeat(count)).map(Value::Bytes),
            _ => {
                let Some(items): Option<Items<'a>> = self.items(value)? else { return Ok(None) };
                let rounds = if items.len() == 0 { 0 } else { count };
                self.list((0..rounds).flat_map(|_| items.iter(self)).map(Ok))
            }
        };
        repeated.map(Some)
    }
}

/// Computes with machine integers. `None` if the answer needs decimals, or there is no answer.
fn small_arithmetic(operator: Binary, left: i64, right: i64) -> Option<i64> {
    match operator {
        Binary::Add => left.checked_add(right),
        Binary::Subtract => left.checked_sub(right),
        Binary::Multiply => left.checked_mul(right),
        Binary::Integer(Division::Div) => left.checked_div_euclid(right),
        Binary::Integer(Division::Mod) => left.checked_rem_euclid(right),
        Binary::Integer(Division::Quo) => left.checked_div(right),
        Binary::Integer(Division::Rem) => left.checked_rem(right),
        _ => None,
    }
}
