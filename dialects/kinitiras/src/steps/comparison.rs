//! Compares two values.

use std::cmp::Ordering;
use std::mem::discriminant;

use serde_json::{Value, json};
use stile_api::schema::{Schema, Type};
use stile_engine::model::{Amount, Diagnostic, describe, same_value};
use stile_engine::step::{Compiler, NormalizedStep, Outcome, Step, StepContext, Stop, View};

use super::{decimal, reference};
use crate::normalized::{Arithmetic, Comparison, Operand, Operator, Reference, ReferenceSource, Segment};

struct ComparisonStep {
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

impl NormalizedStep for Comparison {
    fn compile(&self, compiler: &mut Compiler) -> Option<Box<dyn Step>> {
        Some(Box::new(ComparisonStep::compile(self, compiler)?))
    }

    fn to_json(&self) -> Value {
        json!({"compare": self})
    }

    fn is_from_a_template(&self) -> bool {
        true
    }
}

impl Step for ComparisonStep {
    fn run(&self, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
        self.check(&context.view())
    }

    fn field(&self) -> Option<&str> {
        Some(&self.comparison.field)
    }
}

impl ComparisonStep {
    fn compile(comparison: &Comparison, compiler: &mut Compiler) -> Option<Self> {
        let field = &comparison.field;
        let mut side = |operand: Option<&Operand>| match operand {
            Some(Operand::Reference(name)) => {
                reference::compile(&comparison.references, name, field, compiler)
                    .map(Box::new)
                    .map(Side::Reference)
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
                // Rendering has refused a divisor of zero.
                Some((operate, decimal(operand, field, compiler)?))
            }
        };
        Some(Self { comparison: comparison.clone(), left, right, adjust })
    }

    fn check(&self, view: &View<'_>) -> Result<Outcome, Stop> {
        let Comparison { field, operator, denies_when, message, .. } = &self.comparison;
        let (left, right) = (self.left.value(view)?, self.right.value(view)?);
        let holds = match (operator, left, right) {
            (Operator::Exist, left, _) => left.is_some(),
            (Operator::NotExist, left, _) => left.is_none(),
            (_, Some(left), Some(right)) => {
                let are_quantities = [&self.left, &self.right].iter().any(|side| side.is_quantity(view));
                self.holds(left, right, are_quantities).map_err(|cause| Diagnostic::new(field, cause))?
            }
            (Operator::NotEqual, None, Some(_)) => self.left.is_current() && self.right.is_old(),
            (Operator::NotEqual, Some(_), None) => self.left.is_old() && self.right.is_current(),
            _ => false,
        };
        if holds != *denies_when {
            return Ok(Outcome::Done);
        }
        Ok(Outcome::Deny(Some(message.clone()).filter(|message| !message.is_empty())))
    }

    /// Compares two sides that are present. Unless they `are_quantities` by Kubernetes' schema, texts are equal only if
    /// they are spelt alike, so that the version `1.10` is not `1.1`.
    fn holds(&self, left: &Value, right: &Value, are_quantities: bool) -> Result<bool, String> {
        let operator = self.comparison.operator;
        let is_equality = !matches!(operator, Operator::Gt | Operator::Gte | Operator::Lt | Operator::Lte);
        let takes_text = are_quantities || !is_equality && left.is_string() && right.is_string();
        let amount = |value: &Value| {
            Some(value).filter(|value| value.is_number() || takes_text).and_then(Amount::from_json)
        };
        if let Operator::In | Operator::NotIn = operator {
            let items = right
                .as_array()
                .ok_or_else(|| format!("the right side is {}, not a list", describe(right)))?;
            let own = amount(left);
            let is_same = |item: &Value| same_value(item, left) || own.is_some() && own == amount(item);
            return Ok(items.iter().any(is_same) == (operator == Operator::In));
        }
        let order = match (amount(left), amount(right), &self.adjust) {
            (_, None, Some(_)) => return Err(format!("the right side is {}, not a number", describe(right))),
            (None, _, Some(_)) if left.is_string() => {
                return Err("the left side is a string, not a number".to_owned());
            }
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
    fn is_current(&self) -> bool {
        matches!(self, Self::Reference(reference) if reference.from == ReferenceSource::Current)
    }

    fn is_old(&self) -> bool {
        matches!(self, Self::Reference(reference) if reference.from == ReferenceSource::Old)
    }

    /// Whether the side is a field of the object that Kubernetes reads as a quantity.
    fn is_quantity(&self, view: &View<'_>) -> bool {
        let (Self::Reference(reference), true) = (self, self.is_current() || self.is_old()) else {
            return false;
        };
        let schema = view.call.request.schema();
        reference.path.iter().fold(schema, child_schema).type_() == Type::Quantity
    }

    fn value<'v>(&'v self, view: &View<'v>) -> Result<Option<&'v Value>, Stop> {
        match self {
            Self::Constant(value) => Ok(value.as_ref()),
            Self::Reference(reference) => reference::resolve(reference, view),
        }
    }
}

fn child_schema<'s>(schema: &'s Schema, segment: &Segment) -> &'s Schema {
    match segment {
        Segment::Key(key) | Segment::Loose(key, _) => schema.child(key),
        Segment::Index(_) => schema.items(),
    }
}
