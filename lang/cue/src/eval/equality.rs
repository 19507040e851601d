//! Equality: of data, for `==`, and of constraints, for merging alternatives that are the same.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ptr;

use super::Evaluator;
use super::error::{Outcome, recover};
use super::node::{Body, Node};
use super::solve::Shape;
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::Presence;

type Comparer<'a> = fn(&Evaluator<'a>, Value<'a>, Value<'a>) -> Outcome<'a, bool>;

impl<'a> Evaluator<'a> {
    /// Whether two values are the same scalar. `1` and `1.0` are not.
    pub(super) fn same_scalar(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        Ok(match (left, right) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(left), Value::Bool(right)) => left == right,
            _ => left.kinds() == right.kinds() && self.order(left, right)? == Some(Ordering::Equal),
        })
    }

    /// Compares regular fields and elements, taking defaults.
    pub(crate) fn same_data(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        self.same_members(self.force(left)?, self.force(right)?, Self::same_data)
    }

    /// The equality of `list.UniqueItems`: defaults are taken, and types may remain.
    pub(crate) fn same_item(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        self.same_where_concrete(left, right, Self::same_item)
    }

    /// The equality of `list.Contains`, for which hidden and required fields count too.
    pub(crate) fn same_in_full(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        if !self.same_where_concrete(left, right, Self::same_in_full)? {
            return Ok(false);
        }
        let extras = |value| {
            let body = if let Ok(Value::Node(node)) = self.force(value) { node.body() } else { None };
            let is_extra = |field: &&Node<'a>| {
                field.presence.get() == Presence::Required || field.label().is_some_and(|label| label.hidden)
            };
            body.into_iter()
                .flat_map(Body::members)
                .filter(is_extra)
                .map(|field| (field.label(), field))
                .collect::<HashMap<_, _>>()
        };
        let (left, right) = (extras(left), extras(right));
        let is_matched = |(label, own)| {
            right.get(&label).map_or(Ok(false), |other| self.same_value(Value::Node(own), Value::Node(other)))
        };
        Ok(left.len() == right.len() && all(left.into_iter(), is_matched)?)
    }

    fn same_where_concrete(
        &self,
        left: Value<'a>,
        right: Value<'a>,
        same: Comparer<'a>,
    ) -> Outcome<'a, bool> {
        match (recover(self.force(left))?, recover(self.force(right))?) {
            (Some(left), Some(right)) => self.same_members(left, right, same),
            _ => self.same_value(left, right),
        }
    }

    fn same_members(&self, left: Value<'a>, right: Value<'a>, same: Comparer<'a>) -> Outcome<'a, bool> {
        if left.kinds() != right.kinds() || left.is_scalar() {
            self.budget.step()?;
            return self.same_scalar(left, right);
        }
        let _depth = self.descend()?;
        if let (Some(left), Some(right)) = (self.items(left)?, self.items(right)?) {
            let pairs = left.iter(self).zip(right.iter(self));
            return Ok(left.len() == right.len() && all(pairs, |(left, right)| same(self, left, right))?);
        }
        let (left, right) = (self.regular_fields(left)?, self.regular_fields(right)?);
        self.budget.scan(left.iter().chain(&right).map(|(key, _)| key.len()).sum())?;
        let right: HashMap<_, _> = right.into_iter().collect();
        let is_matched = |(key, left)| right.get(key).map_or(Ok(false), |right| same(self, left, *right));
        Ok(left.len() == right.len() && all(left.into_iter(), is_matched)?)
    }

    /// Whether two values, concrete or not, are interchangeable. In doubt they are not.
    pub(crate) fn same_value(&self, left: Value<'a>, right: Value<'a>) -> Outcome<'a, bool> {
        let _depth = self.descend()?;
        match (recover(self.shape(left))?, recover(self.shape(right))?) {
            (None, None) => Ok(true),
            (None, _) | (_, None) => Ok(false),
            (Some(Shape::Body(left)), Some(Shape::Body(right))) => self.same_body(left, right),
            (Some(Shape::Choice(left)), Some(Shape::Choice(right))) => Ok(self
                .same_set(left.options, right.options)?
                && self.same_set(left.defaults, right.defaults)?),
            (Some(Shape::Choice(_)), _) | (_, Some(Shape::Choice(_))) => Ok(false),
            (Some(Shape::Plain(Value::Type(left))), Some(Shape::Plain(Value::Type(right)))) => {
                Ok(left == right)
            }
            _ => match (recover(self.force(left))?, recover(self.force(right))?) {
                (Some(left), Some(right)) => self.same_members(left, right, Self::same_value),
                _ => Ok(false),
            },
        }
    }

    fn same_set(&self, left: &[&'a Node<'a>], right: &[&'a Node<'a>]) -> Outcome<'a, bool> {
        let differs = |one, other| Ok(!self.same_value(Value::Node(one), Value::Node(other))?);
        let is_matched = |one| Ok(!all(right.iter(), |other| differs(one, *other))?);
        Ok(left.len() == right.len() && all(left.iter().copied(), is_matched)?)
    }

    pub(super) fn same_body(&self, left: &'a Body<'a>, right: &'a Body<'a>) -> Outcome<'a, bool> {
        self.budget.step()?;
        if ptr::eq(left, right) {
            return Ok(true);
        }
        let same_top = match (left.scalar(), right.scalar()) {
            (Some(left), Some(right)) => self.same_scalar(left, right)?,
            (None, None) => {
                left.kinds.get() == right.kinds.get()
                    && left.is_composite() == right.is_composite()
                    && self.has_checks_of(left, right)?
                    && self.has_checks_of(right, left)?
            }
            _ => false,
        };
        let declared =
            |body: &'a Body<'a>| body.fields.iter().filter(|field| field.presence.get() != Presence::Absent);
        let (items, other_items) = (left.items.get(), right.items.get());
        if !(same_top && left.is_finished() && right.is_finished())
            || left.fault.get().is_some() != right.fault.get().is_some()
            || (items.len(), left.fixed_length.get()) != (other_items.len(), right.fixed_length.get())
            || declared(left).count() != declared(right).count()
            || (left.kinds.get() == Kinds::STRUCT && self.is_closed(left)? != self.is_closed(right)?)
        {
            return Ok(false);
        }
        let same_field = |field: &&'a Node<'a>| match field.label().and_then(|label| self.field(right, label))
        {
            Some(other) if other.presence.get() == field.presence.get() => {
                self.same_value(Value::Node(field), Value::Node(other))
            }
            _ => Ok(false),
        };
        Ok(all(declared(left), same_field)?
            && all(items.iter().zip(other_items), |(one, other)| {
                self.same_value(Value::Node(one), Value::Node(other))
            })?)
    }

    fn has_checks_of(&self, body: &'a Body<'a>, other: &'a Body<'a>) -> Outcome<'a, bool> {
        all(other.checks.iter(), |(wanted, _)| {
            Ok(!all(body.checks.iter(), |(own, _)| Ok(!self.same_check(own, wanted)?))?)
        })
    }

    fn same_check(&self, left: &Check<'a>, right: &Check<'a>) -> Outcome<'a, bool> {
        self.budget.step()?;
        match (left, right) {
            (Check::Bound(one, left), Check::Bound(other, right)) if one == other => {
                self.same_value(*left, *right)
            }
            (Check::Call(one, left, _), Check::Call(other, right, _)) if ptr::eq(*one, *other) => {
                all(left.iter().zip(*right), |(left, right)| self.same_value(*left, *right))
            }
            _ => Ok(false),
        }
    }
}

/// [`Iterator::all`] for a test that may fail.
pub(crate) fn all<'a, T>(
    items: impl Iterator<Item = T>,
    mut test: impl FnMut(T) -> Outcome<'a, bool>,
) -> Outcome<'a, bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}
