//! Walks a whole value, looking for what is wrong with it. The input itself never needs a walk.

use super::Evaluator;
use super::error::{EvalError, Outcome, STRUCTURAL_CYCLE, Severity, recover};
use super::node::{Body, Flag, SETTLED};
use super::solve::Shape;
use super::value::Value;
use crate::kinds::Kinds;

/// What a value must be, beyond free of conflicts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Requirement {
    /// The top level of the value can be computed.
    Consistent,
    /// The value's required fields are given. What cannot be computed yet is passed over.
    Given,
    /// The value's required fields are given and its expressions can be computed. Types may remain.
    Final,
    Concrete,
}

impl<'a> Evaluator<'a> {
    pub(super) fn structural_cycle(&self) -> &'a EvalError<'a> {
        self.fatal(STRUCTURAL_CYCLE, &[])
    }

    /// Fails with a fatal fault anywhere in `value`, or else with one that waits for the input.
    pub(crate) fn find_conflict(&self, value: Value<'a>) -> Outcome<'a, ()> {
        let grave = |fault: &&'a EvalError<'a>| fault.severity >= Severity::Unknown;
        match self.shape(value) {
            Err(fault) => Some(fault).filter(grave).map_or(Ok(()), Err),
            Ok(Shape::Plain(Value::List(items))) => self.find_conflict_among(items.iter().copied(), None),
            Ok(Shape::Plain(Value::Record(members))) => {
                self.find_conflict_among(members.iter().map(|(_, member)| *member), None)
            }
            Ok(Shape::Body(body)) if !body.is(Flag::Validated) => {
                self.find_conflict_in(body, body.fault.get().filter(grave))
            }
            // The options of a choice were validated when they were tried.
            Ok(_) => Ok(()),
        }
    }

    fn find_conflict_in(&self, body: &'a Body<'a>, own: Option<&'a EvalError<'a>>) -> Outcome<'a, ()> {
        if body.pass.get() == self.pass.get() {
            return Err(self.structural_cycle().at(body.node.span(), body.node));
        }
        // Whoever is at work on it will find its conflicts.
        if body.pass.get() != 0 || !body.is_finished() {
            self.rely_on(body.level.get());
            return Ok(());
        }
        body.pass.set(self.pass.get());
        let (outcome, reliance) =
            self.watching(|| self.find_conflict_among(body.members().map(Value::Node), own));
        body.pass.set(0);
        if outcome.is_ok() && reliance == SETTLED {
            body.set(Flag::Validated);
        }
        outcome
    }

    fn find_conflict_among(
        &self,
        members: impl Iterator<Item = Value<'a>>,
        mut worst: Option<&'a EvalError<'a>>,
    ) -> Outcome<'a, ()> {
        let _depth = self.descend()?;
        for member in members {
            if worst.is_some_and(EvalError::is_fatal) {
                break;
            }
            self.budget.step()?;
            worst = self.find_conflict(member).err().map(|fault| fault.worse(worst)).or(worst);
        }
        worst.map_or(Ok(()), Err)
    }

    /// Runs [`Self::find_conflict`] from inside an expression, where meeting an outer walk is not a cycle.
    pub(crate) fn probe(&self, value: Value<'a>) -> Outcome<'a, ()> {
        let outer = self.pass.replace(self.pass.get() + 1);
        let outcome = self.find_conflict(value);
        self.pass.set(outer);
        outcome
    }

    pub(crate) fn require(&self, value: Value<'a>, requirement: Requirement) -> Outcome<'a, ()> {
        if value.is_scalar() {
            return Ok(());
        }
        self.probe(value)?;
        self.meet(value, requirement)
    }

    fn meet(&self, value: Value<'a>, requirement: Requirement) -> Outcome<'a, ()> {
        let _depth = self.descend()?;
        if requirement == Requirement::Given && recover(self.force(value))?.is_none() {
            return Ok(());
        }
        if requirement != Requirement::Concrete {
            let is_deep = requirement != Requirement::Consistent;
            match self.by_default(self.shape(value)?)? {
                Shape::Body(body) if self.sound(body)?.is_composite() && is_deep => {}
                Shape::Plain(Value::List(_) | Value::Record(_)) if is_deep => {}
                _ => return Ok(()),
            }
        }
        let value = self.force(value)?;
        if value.is_scalar() || matches!(value, Value::Object(_) | Value::Array(_)) {
            return Ok(());
        }
        if value.kinds() == Kinds::STRUCT {
            return self
                .members(value)?
                .into_iter()
                .try_for_each(|(_, member)| self.meet(member, requirement));
        }
        self.items(value)?
            .iter()
            .flat_map(|items| items.iter(self))
            .try_for_each(|item| self.meet(item, requirement))
    }
}
