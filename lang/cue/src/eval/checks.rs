//! Bounds and validators.

use std::cmp::Ordering;

use super::Evaluator;
use super::error::{Outcome, UNSATISFIED};
use super::node::Body;
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::number::Rounding;
use crate::syntax::ast::Comparison;

impl<'a> Evaluator<'a> {
    pub(super) fn bound(&self, comparison: Comparison, limit: Value<'a>) -> Outcome<'a> {
        let allowed = match comparison {
            Comparison::Equal | Comparison::NotEqual => Kinds::ANY,
            Comparison::Matches | Comparison::NotMatches => Kinds::STRING,
            _ => Kinds::NUMBER.or(Kinds::TEXT),
        };
        if !limit.kinds().meets(allowed) {
            return self.refuse("the bound `{text}` cannot take {}", &[comparison.symbol().into(), limit]);
        }
        if let (true, Value::String(pattern)) = (comparison.takes_regex(), limit) {
            self.regex(pattern, "")?;
        }
        Ok(Value::Check(self.alloc(Check::Bound(comparison, limit))))
    }

    /// Tests a concrete body against its checks, or else its bounds against each other.
    pub(super) fn run_checks(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        if body.checks.is_empty() {
            return Ok(());
        }
        let subject = match body.scalar() {
            Some(scalar) => scalar,
            None if !body.is_composite() => return self.compare_bounds(body),
            // Members may be missing, and the fault says so.
            None if body.fault.get().is_some() => return Ok(()),
            None => Value::Node(body.node),
        };
        for (check, span) in body.checks.iter() {
            if let Err(fault) = self.apply_check(check, subject) {
                // With a document, the struct or the list has other members.
                let may_pass =
                    !subject.is_scalar() && fault.is_recoverable() && self.may_gain_data(body.node);
                let fault = if may_pass { self.awaited() } else { fault };
                body.fail(fault.at(*span, body.node));
            }
        }
        Ok(())
    }

    pub(super) fn apply_check(&self, check: &'a Check<'a>, subject: Value<'a>) -> Outcome<'a, ()> {
        let holds = match check {
            Check::Bound(Comparison::NotEqual, Value::Null) => !matches!(subject, Value::Null),
            Check::Bound(comparison, limit) => self.compare(*comparison, subject, *limit)? == Some(true),
            Check::Call(function, arguments, site) => {
                self.validate_with(function, subject, arguments, site)?
            }
        };
        if holds { Ok(()) } else { self.refuse(UNSATISFIED, &[subject, Value::Check(check)]) }
    }

    fn compare_bounds(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        let bounds = |strict: Comparison, loose: Comparison| {
            body.checks.iter().filter_map(move |(check, _)| match check {
                Check::Bound(comparison, limit) if *comparison == strict || *comparison == loose => {
                    Some((*check, *limit, *comparison == strict))
                }
                _ => None,
            })
        };
        self.budget.scan(body.checks.len().saturating_mul(body.checks.len()))?;
        for (lower, low, above) in bounds(Comparison::Greater, Comparison::GreaterOrEqual) {
            for (upper, high, below) in bounds(Comparison::Less, Comparison::LessOrEqual) {
                let order = self.order(low, high)?;
                let empty = match (low.as_decimal(), high.as_decimal()) {
                    (Some(low), Some(high)) if body.kinds.get() == Kinds::INT => {
                        let least =
                            if above { low.whole(Rounding::Floor) + 1 } else { low.whole(Rounding::Ceiling) };
                        let most = if below {
                            high.whole(Rounding::Ceiling) - 1
                        } else {
                            high.whole(Rounding::Floor)
                        };
                        least > most
                    }
                    _ => {
                        order == Some(Ordering::Greater)
                            || (order == Some(Ordering::Equal) && (above || below))
                    }
                };
                if empty {
                    return self
                        .refuse("conflicting bounds {} and {}", &[Value::Check(lower), Value::Check(upper)]);
                }
            }
        }
        Ok(())
    }
}
