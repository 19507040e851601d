//! Operators, and how each converts its operands.

use std::borrow::Cow;
use std::cmp::Ordering;

use stile_lang::go_number::truncate;
use stile_lang::{Budget, go_regex};

use super::Scope;
use crate::ast::{Expr, Infix, Link, Numeric, Order, Prefix};
use crate::error::{Cause, EvalError, Outcome};
use crate::value::Value;

impl<'a> Scope<'_, 'a> {
    pub(super) fn prefix(&self, operator: Prefix, operand: &'a Expr) -> Outcome<Value<'a>> {
        let value = if operator == Prefix::Not { self.condition(operand) } else { self.evaluate(operand) }?;
        let (result, wanted) = match operator {
            Prefix::Not => (value.as_bool().map(|flag| Value::boolean(!flag)), "`!` needs a boolean"),
            Prefix::Negate => {
                (value.to_number(self.budget)?.map(|number| Value::number(-number)), "`-` needs a number")
            }
            Prefix::Complement => {
                let complement = |number| Value::number(!truncate(number) as f64);
                (value.to_number(self.budget)?.map(complement), "`~` needs a number")
            }
        };
        result.ok_or_else(|| Cause::Expected(wanted, value.kind()).at(operand.span))
    }
}

/// The test of `?:` and `??`, which undefined, zero and empty text all pass.
pub(super) fn is_set(value: &Value<'_>) -> bool {
    !value.is_null() && value.as_bool() != Some(false)
}

/// Applies an operator whose left operand did not decide it.
pub(super) fn apply<'a>(
    link: &Link,
    left: &Value<'a>,
    right: Value<'a>,
    budget: &Budget,
) -> Outcome<Value<'a>> {
    let pair = Pair { link, left, right: &right, budget };
    let verdict = match link.operator {
        Infix::Fallback | Infix::And | Infix::Or => return Ok(right),
        Infix::Add => return pair.add(),
        Infix::Numeric(operator) => {
            let (left, right) =
                pair.numbers()?.ok_or_else(|| pair.refuse("this operator needs two numbers"))?;
            return Ok(Value::number(calculate(operator, left, right)));
        }
        Infix::Equal => pair.equal()?,
        Infix::NotEqual => !pair.equal()?,
        Infix::Matches => pair.matches()?,
        Infix::NotMatches => !pair.matches()?,
        Infix::In => pair.is_in()?,
        Infix::Order(order) => pair.compare()?.is_some_and(match order {
            Order::Less => Ordering::is_lt,
            Order::AtMost => Ordering::is_le,
            Order::Greater => Ordering::is_gt,
            Order::AtLeast => Ordering::is_ge,
        }),
    };
    Ok(Value::boolean(verdict))
}

struct Pair<'p, 'a> {
    link: &'p Link,
    left: &'p Value<'a>,
    right: &'p Value<'a>,
    budget: &'p Budget,
}

/// The operands of an operator that works on both numbers and text.
enum Converted<'p> {
    Numbers(f64, f64),
    Texts(Cow<'p, str>, Cow<'p, str>),
}

impl<'p, 'a> Pair<'p, 'a> {
    fn refuse(&self, wanted: &'static str) -> EvalError {
        Cause::Operands(wanted, self.left.kind(), self.right.kind()).at(self.link.span)
    }

    fn numbers(&self) -> Outcome<Option<(f64, f64)>> {
        let Some(left) = self.left.to_number(self.budget)? else { return Ok(None) };
        Ok(self.right.to_number(self.budget)?.map(|right| (left, right)))
    }

    fn converted(&self) -> Outcome<Converted<'p>> {
        if let (Some(left), Some(right)) = (self.left.as_str(), self.right.as_str()) {
            Ok(Converted::Texts(left.into(), right.into()))
        } else if let Some((left, right)) = self.numbers()? {
            Ok(Converted::Numbers(left, right))
        } else if self.left.is_null() || self.right.is_null() {
            Err(self.refuse("this operator needs two values other than null"))
        } else {
            Ok(Converted::Texts(self.left.to_text(self.budget)?, self.right.to_text(self.budget)?))
        }
    }

    fn add(&self) -> Outcome<Value<'a>> {
        Ok(match self.converted()? {
            Converted::Numbers(left, right) => Value::number(left + right),
            Converted::Texts(left, right) => Value::joined(&[&left, &right], self.budget)?,
        })
    }

    fn compare(&self) -> Outcome<Option<Ordering>> {
        Ok(match self.converted()? {
            Converted::Numbers(left, right) => left.partial_cmp(&right),
            Converted::Texts(left, right) => {
                self.budget.scan(left.len().min(right.len()))?;
                Some(left.cmp(&right))
            }
        })
    }

    fn equal(&self) -> Outcome<bool> {
        Ok(match self.numbers()? {
            Some((left, right)) => left == right,
            None => self.left.same(self.right, self.budget)?,
        })
    }

    fn is_in(&self) -> Outcome<bool> {
        if self.right.is_undefined() {
            return Err(Cause::NoList.at(self.link.right.span));
        }
        let not_a_list = || Cause::Expected("`in` needs a list", self.right.kind()).at(self.link.right.span);
        for item in self.right.items().ok_or_else(not_a_list)? {
            if self.left.same(&item, self.budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn matches(&self) -> Outcome<bool> {
        let compiled;
        let pattern = match &self.link.pattern {
            Some(constant) => constant,
            None => {
                let source = self.right.to_text(self.budget)?;
                compiled = go_regex::compile_metered(&source, self.budget).map_err(|error| {
                    let invalid = || Cause::Worded(error.message).at(self.link.right.span);
                    self.budget.breach().map_or_else(invalid, EvalError::Limit)
                })?;
                &compiled
            }
        };
        for text in self.left.spellings(self.budget)? {
            if pattern.is_match(&text, self.budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn calculate(operator: Numeric, left: f64, right: f64) -> f64 {
    // Go reads the count as unsigned, so a negative one shifts everything out too.
    let count = || u32::try_from(truncate(right)).unwrap_or(u32::MAX);
    match operator {
        Numeric::Subtract => left - right,
        Numeric::Multiply => left * right,
        Numeric::Divide => left / right,
        Numeric::Remainder => left % right,
        Numeric::Power => left.powf(right),
        Numeric::BitAnd => (truncate(left) & truncate(right)) as f64,
        Numeric::BitOr => (truncate(left) | truncate(right)) as f64,
        Numeric::BitXor => (truncate(left) ^ truncate(right)) as f64,
        Numeric::ShiftLeft => truncate(left).unbounded_shl(count()) as f64,
        Numeric::ShiftRight => truncate(left).unbounded_shr(count()) as f64,
    }
}
