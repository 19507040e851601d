//! The evaluator: a walk of the tree.

mod functions;
mod logic;
mod operators;
mod path;
mod trail;

use std::borrow::Cow;

use serde_json::Value as Json;
use stile_lang::Budget;

use crate::ast::{Entry, Expr, ExprKind, Infix, Link};
use crate::error::{Cause, Outcome};
use crate::value::{Kind, Members, Value};
use trail::Captures;
pub(crate) use trail::Mark;

/// What an expression can see. Values borrow the input and the program for `'a`.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s, 'a> {
    root: &'a Json,
    budget: &'s Budget,
    /// The value of `@` inside a path.
    current: Option<&'s Value<'a>>,
    /// What `#` stands for, inside a map's key.
    captures: Option<&'s Captures<'s, 'a>>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub(crate) fn new(root: &'a Json, budget: &'s Budget) -> Self {
        Self { root, budget, current: None, captures: None }
    }

    fn at(self, current: &'s Value<'a>) -> Self {
        Self { current: Some(current), ..self }
    }

    pub(crate) fn evaluate(&self, expr: &'a Expr) -> Outcome<Value<'a>> {
        let _level = self.budget.descend()?;
        match &expr.kind {
            ExprKind::Literal(json) => Ok(Value::json(json)),
            ExprKind::List(items) => self.list(items),
            ExprKind::Map(entries) => self.map(entries),
            ExprKind::Path(path) => self.path(path),
            ExprKind::Name(keys) => self.name(keys, false),
            ExprKind::Placeholder(position) => self.placeholder(*position, expr.span),
            ExprKind::Call(function, argument) => self.call(*function, argument),
            ExprKind::Prefix(operator, operand) => self.prefix(*operator, operand),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::Choice(parts) => {
                let [condition, then, otherwise] = &**parts;
                let condition = logic::as_operand(self.evaluate(condition))?;
                self.evaluate(if operators::is_set(&condition) { then } else { otherwise })
            }
            ExprKind::Invalid(message) => Err(Cause::Worded(message.clone()).at(expr.span)),
        }
    }

    pub(crate) fn text(&self, expr: &'a Expr) -> Outcome<Cow<'a, str>> {
        Ok(self.evaluate(expr)?.to_text(self.budget)?)
    }

    fn chain(&self, first: &'a Expr, links: &'a [Link]) -> Outcome<Value<'a>> {
        let is_logical = |link: &Link| matches!(link.operator, Infix::And | Infix::Or);
        let mut left =
            if links.first().is_some_and(is_logical) { self.condition(first) } else { self.evaluate(first) };
        for link in links {
            self.budget.step()?;
            left = if is_logical(link) { self.connect(left, link) } else { self.combine(left, link) };
        }
        left
    }

    fn combine(&self, left: Outcome<Value<'a>>, link: &'a Link) -> Outcome<Value<'a>> {
        let left = logic::as_operand(left)?;
        if link.operator == Infix::Fallback && operators::is_set(&left) {
            return Ok(left);
        }
        operators::apply(link, &left, logic::as_operand(self.evaluate(&link.right))?, self.budget)
    }

    fn list(&self, items: &'a [Expr]) -> Outcome<Value<'a>> {
        self.budget.allocate((items.len() + 1) * size_of::<Value<'_>>())?;
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            values.push(self.evaluate(item)?);
        }
        Ok(Value::list(values, self.budget)?)
    }

    fn map(&self, entries: &'a [Entry]) -> Outcome<Value<'a>> {
        const MEMBER_BYTES: usize = size_of::<(Cow<'_, str>, Value<'_>)>();
        // A tree's first node has room for about a dozen members.
        self.budget.allocate(12 * MEMBER_BYTES)?;
        let mut members = Members::new();
        let mut insert = |name: Cow<'a, str>, value| {
            self.budget.scan(name.len())?;
            self.budget.allocate(2 * MEMBER_BYTES)?;
            members.insert(name, value);
            Ok(())
        };
        for entry in entries {
            match entry {
                Entry::Single(key, value) => insert(self.text(key)?, self.evaluate(value)?)?,
                Entry::Each(key, path) => self.trace(path, &mut |trail, value| {
                    insert(Scope { captures: Some(&Captures { path, trail }), ..*self }.text(key)?, value)
                })?,
            }
        }
        Ok(Value::map(members, self.budget)?)
    }

    /// A bare name follows gval's rules, not a path's: a missing key is null, a step from null is an
    /// error unless it `passes_null`, and a key that a list does not have is skipped.
    fn name(&self, keys: &'a [Expr], passes_null: bool) -> Outcome<Value<'a>> {
        let mut value = Value::json(self.root);
        for key in keys {
            let name = self.text(key)?;
            let member = value.member(&name, self.budget)?;
            value = match value.kind() {
                Kind::Map => member.unwrap_or(Value::NULL),
                Kind::List => name.parse().ok().and_then(|index| value.item(index)).unwrap_or(value),
                Kind::Null if passes_null => value,
                other => return Err(Cause::Expected(path::NEEDS_CONTAINER, other).at(key.span)),
            };
        }
        Ok(value)
    }
}
