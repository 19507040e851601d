//! `!`, `&&` and `||`, under which what is absent counts as false.

use super::Scope;
use crate::ast::{Expr, ExprKind, Infix, Link};
use crate::error::{Cause, EvalError, Outcome};
use crate::value::Value;

impl<'a> Scope<'_, 'a> {
    /// Evaluates an operand of a logical operator.
    pub(super) fn condition(&self, expr: &'a Expr) -> Outcome<Value<'a>> {
        let value = match &expr.kind {
            // A bare name has no undefined: what it does not find is null.
            ExprKind::Name(keys) if keys.len() > 1 => {
                self.name(keys, true).map(|value| if value.is_null() { Value::UNDEFINED } else { value })
            }
            _ => self.evaluate(expr),
        };
        as_condition(value)
    }

    /// Applies `&&` or `||`. An operand that decides the result does so even if the other one fails.
    pub(super) fn connect(&self, left: Outcome<Value<'a>>, link: &'a Link) -> Outcome<Value<'a>> {
        let decisive = link.operator == Infix::Or;
        let left = as_condition(left);
        match &left {
            Err(EvalError::Limit(_)) => return left,
            Ok(value) if value.as_bool() == Some(decisive) => return left,
            _ => {}
        }
        let (left, right) = match (left, self.condition(&link.right)) {
            (Err(_), Ok(right)) if right.as_bool() == Some(decisive) => return Ok(right),
            (_, Err(limit @ EvalError::Limit(_))) => return Err(limit),
            (left, right) => (left?, right?),
        };
        let refusal = Cause::Operands("this operator needs two booleans", left.kind(), right.kind());
        left.as_bool().and(right.as_bool()).map(Value::boolean).ok_or(refusal.at(link.span))
    }
}

fn as_condition(outcome: Outcome<Value<'_>>) -> Outcome<Value<'_>> {
    as_operand(outcome).map(|value| if value.is_undefined() { Value::boolean(false) } else { value })
}

/// Nothing is `in` a list that is absent. Alone, that test is an error, which does not match either.
pub(super) fn as_operand(outcome: Outcome<Value<'_>>) -> Outcome<Value<'_>> {
    match outcome {
        Err(EvalError::Program(_, Cause::NoList)) => Ok(Value::boolean(false)),
        other => other,
    }
}
