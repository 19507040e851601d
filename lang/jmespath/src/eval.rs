//! Walks the tree.

use std::cell::RefCell;
use std::time::SystemTime;

use fastrand::Rng;
use stile_lang::{Budget, SourceDiagnostic, Span};

use crate::ast::{Comparator, Elements, Kind, Node, Projection, SeriesOperator, Slice};
use crate::error::{EvalError, Outcome};
use crate::value::{Items, Text, Value, View};
use crate::{Environment, Variables, functions};

pub(crate) struct Evaluator<'b> {
    pub(crate) budget: &'b Budget,
    pub(crate) now: SystemTime,
    pub(crate) chance: RefCell<Rng>,
    /// Set for an expression of an assertion tree.
    pub(crate) variables: Option<&'b Variables<'b>>,
}

impl<'b> Evaluator<'b> {
    pub(crate) fn new(environment: &Environment, budget: &'b Budget) -> Self {
        Self {
            budget,
            now: environment.now,
            chance: Rng::with_seed(environment.seed).into(),
            variables: None,
        }
    }

    pub(crate) fn evaluate<'a>(&self, node: &'a Node, current: &Value<'a>) -> Outcome<'a> {
        let _depth = self.budget.descend()?;
        match &node.kind {
            Kind::Current => Ok(current.clone()),
            Kind::Field(key) => self.field(key, &node.span, current),
            Kind::Variable(name) => Ok(self.variables.and_then(|all| all.get(name)).unwrap_or_default()),
            Kind::Index(index) => {
                Ok(current.as_items().and_then(|items| item(items, *index)).unwrap_or_default())
            }
            Kind::Slice(slice) => self.slice(*slice, node.span, current),
            Kind::String(text) => Ok(text.as_str().into()),
            Kind::Literal(json) => Ok(Value::Json(json)),
            Kind::Series(operator, operands) => self.series(*operator, operands, current),
            Kind::Not(operand) => self.lenient(operand, current).map(|value| (!value.is_true()).into()),
            Kind::Compare(comparator, sides) => self.compare(*comparator, sides, current),
            Kind::List(_) | Kind::Object(_) if current.is_null() => Ok(Value::Null),
            Kind::List(items) => {
                Value::try_list(items.iter().map(|item| self.part(item, current)), self.budget)
            }
            Kind::Object(members) => Value::try_object(
                members.iter().map(|(key, member)| Ok((Text::Borrowed(key), self.part(member, current)?))),
                self.budget,
            ),
            Kind::Projection(projection) => self.project(projection, current),
            Kind::Call(call) => functions::run(self, call, node.span, current),
            Kind::Reference(_) => Err(SourceDiagnostic::at(
                node.span,
                "only `map`, `sort_by`, `min_by` and `max_by` take an expression after `&`",
            )
            .into()),
        }
    }

    /// Evaluates with a missing key as null.
    pub(crate) fn lenient<'a>(&self, node: &'a Node, current: &Value<'a>) -> Outcome<'a> {
        match self.evaluate(node, current) {
            Err(EvalError::MissingKey(..)) => Ok(Value::Null),
            outcome => outcome,
        }
    }

    /// Evaluates one of the elements or members of a result.
    pub(crate) fn part<'a>(&self, node: &'a Node, current: &Value<'a>) -> Outcome<'a> {
        self.lenient(node, current).map_err(EvalError::of_a_part)
    }

    fn field<'a>(&self, key: &'a str, span: &'a Span, current: &Value<'a>) -> Outcome<'a> {
        let Some(members) = current.as_members() else { return Ok(Value::Null) };
        self.budget.scan(key.len())?;
        match members.get(key) {
            None if self.variables.is_none() => Err(EvalError::MissingKey(key, span)),
            member => Ok(member.unwrap_or_default()),
        }
    }

    fn series<'a>(&self, operator: SeriesOperator, operands: &'a [Node], current: &Value<'a>) -> Outcome<'a> {
        let mut value = current.clone();
        for (index, operand) in operands.iter().enumerate() {
            value = match operator {
                SeriesOperator::Path => self.evaluate(operand, &value)?,
                SeriesOperator::Pipe => self.lenient(operand, &value)?,
                SeriesOperator::And if index + 1 == operands.len() => self.evaluate(operand, current)?,
                SeriesOperator::And | SeriesOperator::Or => self.lenient(operand, current)?,
            };
            if matches!(
                (operator, value.is_true()),
                (SeriesOperator::Or, true) | (SeriesOperator::And, false)
            ) {
                break;
            }
        }
        Ok(value)
    }

    fn compare<'a>(
        &self,
        comparator: Comparator,
        [left, right]: &'a [Node; 2],
        current: &Value<'a>,
    ) -> Outcome<'a> {
        let (left, right) = (self.lenient(left, current)?, self.lenient(right, current)?);
        Ok(Value::Bool(match (comparator, left.numeric_order(&right)) {
            (Comparator::Equal, _) => left.equals(&right, self.budget)?,
            (Comparator::NotEqual, _) => !left.equals(&right, self.budget)?,
            (_, None) => return Ok(Value::Null),
            (Comparator::Less, Some(order)) => order.is_lt(),
            (Comparator::LessOrEqual, Some(order)) => order.is_le(),
            (Comparator::Greater, Some(order)) => order.is_gt(),
            (Comparator::GreaterOrEqual, Some(order)) => order.is_ge(),
        }))
    }

    fn slice<'a>(&self, slice: Slice, span: Span, current: &Value<'a>) -> Outcome<'a> {
        let Some(items) = current.as_items() else { return Ok(Value::Null) };
        let length = items.len() as i64;
        let bound = |given: i64, lowest: i64| {
            if given < 0 { given + length } else { given }.clamp(lowest, lowest + length)
        };
        let stride = usize::try_from(slice.step.unsigned_abs()).unwrap_or(usize::MAX);
        let at = |index: i64| items.at(index as usize);
        Ok(match slice.step {
            0 => return Err(SourceDiagnostic::at(span, "the step of a slice cannot be 0").into()),
            1.. => {
                let (start, stop) =
                    (slice.start.map_or(0, |n| bound(n, 0)), slice.stop.map_or(length, |n| bound(n, 0)));
                Value::list((start..stop).step_by(stride).map(at), self.budget)?
            }
            _ => {
                let (start, stop) = (
                    slice.start.map_or(length - 1, |n| bound(n, -1)),
                    slice.stop.map_or(-1, |n| bound(n, -1)),
                );
                Value::list((stop + 1..start + 1).rev().step_by(stride).map(at), self.budget)?
            }
        })
    }

    fn project<'a>(&self, projection: &'a Projection, current: &Value<'a>) -> Outcome<'a> {
        let Projection { source, elements, each } = projection;
        let source = match self.lenient(source, current) {
            Err(EvalError::NullArgument(_)) if elements.hides_faults() => Value::Null,
            outcome => outcome?,
        };
        match (elements, source.view()) {
            (Elements::Items, View::List(items)) => self.gather(items.iter(), None, each),
            (Elements::Filtered(condition), View::List(items)) => {
                self.gather(items.iter(), Some(condition), each)
            }
            (Elements::Flattened, View::List(items)) => {
                self.budget.steps(items.len())?;
                self.gather(items.iter().flat_map(spread), None, each)
            }
            (Elements::Values, View::Object(members)) => {
                let values = members.sorted(self.budget)?.into_iter().map(|(_, value)| value);
                self.gather(values, None, each)
            }
            _ => Ok(Value::Null),
        }
    }

    fn gather<'a>(
        &self,
        elements: impl Iterator<Item = Value<'a>>,
        condition: Option<&'a Node>,
        each: &'a Node,
    ) -> Outcome<'a> {
        let results = elements.map(|element| match condition {
            Some(condition) if !self.part(condition, &element)?.is_true() => Ok(Value::Null),
            _ => self.part(each, &element),
        });
        Value::try_list(results.filter(|result| !result.as_ref().is_ok_and(Value::is_null)), self.budget)
    }
}

fn item<'a>(items: Items<'_, 'a>, index: i64) -> Option<Value<'a>> {
    let from_start = if index < 0 { index + items.len() as i64 } else { index };
    Some(items.at(from_start.try_into().ok()?))
}

/// The items of a list, or else the value itself.
fn spread(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let count = value.as_items().map_or(1, Items::len);
    (0..count).map(move |index| value.as_items().map_or_else(|| value.clone(), |items| items.at(index)))
}
