//! Compares two values.

use std::cmp::Ordering;
use std::mem::discriminant;

use serde_json::Value;
use stile_api::normalized::{Arithmetic, Comparison, Operand, Operator, Policy, Reference};

use super::{Verdict, reference};
use crate::compiler::Compiler;
use crate::facts::{Facts, Stop};
use crate::patch::{describe, same_value};
use crate::session::Session;
use crate::{Amount, Problem};

pub(crate) struct ComparisonStep {
    comparison: Comparison,
    left: Side,
    right: Side,
    adjust: Option<(Operate, Amount)>,
}

type Operate = fn(Amount, &Amount) -> Amount;

enum Side {
    Constant(Option<Value>),
    Reference(Box<Reference>),
}

impl ComparisonStep {
    pub(super) fn compile(comparison: &Comparison, compiler: &mut Compiler<'_>) -> Option<Self> {
        let field = &comparison.field;
        let mut side = |operand: Option<&Operand>| match operand {
            Some(Operand::Reference(name)) => {
                compiler.reference(name, field).map(Box::new).map(Side::Reference)
            }
            Some(Operand::Constant(value)) => Some(Side::Constant(Some(value.clone()))),
            None => Some(Side::Constant(None)),
        };
        let (left, right) = (side(Some(&comparison.left))?, side(comparison.right.as_ref())?);
        let adjust = match &comparison.adjust {
            None => None,
            Some(arithmetic) => {
                let (operate, operand): (Operate, _) = match arithmetic {
                    Arithmetic::Plus(operand) => (|a, b| Amount(a.0 + &b.0), operand),
                    Arithmetic::Minus(operand) => (|a, b| Amount(a.0 - &b.0), operand),
                    Arithmetic::Times(operand) => (|a, b| Amount(a.0 * &b.0), operand),
                    Arithmetic::DividedBy(operand) => (|a, b| Amount(a.0 / &b.0), operand),
                };
                let operand = compiler.decimal(operand, field)?;
                if matches!(arithmetic, Arithmetic::DividedBy(_)) && operand.is_zero() {
                    compiler.errors.push(Problem::new(field, "divides by zero"));
                    return None;
                }
                Some((operate, operand))
            }
        };
        Some(Self { comparison: comparison.clone(), left, right, adjust })
    }

    pub(super) async fn run(&self, session: &mut Session<'_>, policy: &Policy) -> Result<Verdict, Problem> {
        let field = &self.comparison.field;
        session
            .run_asking(policy, field, |subject, setting| self.check(&Facts::new(setting, subject.root())))
            .await
    }

    fn check(&self, facts: &Facts<'_>) -> Result<Verdict, Stop> {
        let Comparison { field, operator, denies_when, message, .. } = &self.comparison;
        let (left, right) = (self.left.value(facts)?, self.right.value(facts)?);
        let holds = match (operator, left, right) {
            (Operator::Exist, left, _) => left.is_some(),
            (Operator::NotExist, left, _) => left.is_none(),
            (_, Some(left), Some(right)) => {
                self.holds(left, right).map_err(|cause| Problem::new(field, cause))?
            }
            _ => false,
        };
        Ok(match holds == *denies_when {
            true => Verdict::Deny(Some(message.clone()).filter(|message| !message.is_empty())),
            false => Verdict::Pass,
        })
    }

    fn holds(&self, left: &Value, right: &Value) -> Result<bool, String> {
        let operator = self.comparison.operator;
        if let Operator::In | Operator::NotIn = operator {
            let items = right
                .as_array()
                .ok_or_else(|| format!("the right side is {}, not a list", describe(right)))?;
            return Ok(items.iter().any(|item| same_value(item, left)) == (operator == Operator::In));
        }
        let is_equality = matches!(operator, Operator::Equal | Operator::NotEqual);
        let number =
            |value: &Value| Some(value).filter(|value| value.is_number()).and_then(Amount::from_json);
        let order = match (number(left), number(right), &self.adjust) {
            (_, None, Some(_)) => return Err(format!("the right side is {}, not a number", describe(right))),
            (Some(left), Some(right), Some((operate, operand))) => left.cmp(&operate(right, operand)),
            (Some(left), Some(right), None) => left.cmp(&right),
            _ if left.is_string() && right.is_string() => left.as_str().cmp(&right.as_str()),
            _ if is_equality
                && (discriminant(left) == discriminant(right) || left.is_null() || right.is_null()) =>
            {
                if same_value(left, right) {
                    Ordering::Equal
                } else {
                    Ordering::Less
                }
            }
            _ => {
                return Err(format!(
                    "{operator:?} cannot compare {} with {}",
                    describe(left),
                    describe(right)
                ));
            }
        };
        Ok(match operator {
            Operator::Gt => order.is_gt(),
            Operator::Gte => order.is_ge(),
            Operator::Lt => order.is_lt(),
            Operator::Lte => order.is_le(),
            _ => order.is_eq() == (operator == Operator::Equal),
        })
    }
}

impl Side {
    fn value<'v>(&'v self, facts: &Facts<'v>) -> Result<Option<&'v Value>, Stop> {
        match self {
            Self::Constant(value) => Ok(value.as_ref()),
            Self::Reference(reference) => reference::resolve(reference, facts),
        }
    }
}
