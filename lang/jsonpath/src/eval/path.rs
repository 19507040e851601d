//! Following a path.

use stile_lang::Budget;
use stile_lang::go_number::truncate;

use super::Scope;
use super::trail::{Key, Mark};
use crate::ast::{Expr, Path, Selector, Step};
use crate::error::{Cause, Outcome, forgive};
use crate::value::{Kind, Value};

pub(super) const NEEDS_CONTAINER: &str = "this key needs a map or a list before it";

/// Receives each result of a path, after the keys that led to it.
type Visitor<'v, 'a> = &'v mut dyn FnMut(&[Mark<'a>], Value<'a>) -> Outcome<()>;

impl<'a> Scope<'_, 'a> {
    /// The one result of a plain path, or the list of results of one that branches.
    pub(super) fn path(&self, path: &'a Path) -> Outcome<Value<'a>> {
        if path.branches.is_empty() {
            return self.follow(&path.steps, self.origin(path), None);
        }
        let mut results = Vec::new();
        self.walk(path, None, &mut |_, value| {
            self.budget.allocate(2 * size_of::<Value<'_>>())?;
            results.push(value);
            Ok(())
        })?;
        Ok(Value::list(results, self.budget)?)
    }

    /// Visits the results of `path` with their trails. Steps that fail or find nothing give no result.
    pub(crate) fn trace(&self, path: &'a Path, visit: Visitor<'_, 'a>) -> Outcome<()> {
        self.walk(path, Some(Vec::new()), visit)
    }

    fn walk(&self, path: &'a Path, trail: Option<Vec<Mark<'a>>>, visit: Visitor<'_, 'a>) -> Outcome<()> {
        Walk { scope: *self, path, trail, visit }.advance(&path.steps, self.origin(path), 0)
    }

    fn origin(&self, path: &Path) -> Value<'a> {
        if path.from_root { Value::json(self.root) } else { self.current.cloned().unwrap_or(Value::NULL) }
    }

    fn follow(
        &self,
        steps: &'a [Step],
        mut value: Value<'a>,
        mut trail: Option<&mut Vec<Mark<'a>>>,
    ) -> Outcome<Value<'a>> {
        for step in steps {
            value = match step {
                Step::Script(script) => self.at(&value).evaluate(script)?,
                Step::Key(key) => {
                    let (key, child) = self.child(&value, key)?;
                    if let Some(trail) = &mut trail {
                        trail.push(Mark { key, branch: None });
                    }
                    child
                }
            };
        }
        Ok(value)
    }

    fn child(&self, parent: &Value<'a>, key: &'a Expr) -> Outcome<(Key<'a>, Value<'a>)> {
        match parent.kind() {
            Kind::Map | Kind::Null | Kind::Undefined => {
                // Nearly every key is a plain name, which needs no evaluation.
                let name = match key.as_literal_text() {
                    Some(name) => name.into(),
                    None => self.at(parent).text(key)?,
                };
                let member = parent.member(&name, self.budget)?;
                Ok((Key::Name(name), member.unwrap_or(Value::UNDEFINED)))
            }
            Kind::List => usize::try_from(self.at(parent).integer(key)?)
                .ok()
                .and_then(|index| Some((Key::Index(index), parent.item(index)?)))
                .ok_or_else(|| Cause::Fixed("the list has no item at this index").at(key.span)),
            other => {
                self.budget.step()?;
                Err(Cause::Expected(NEEDS_CONTAINER, other).at(key.span))
            }
        }
    }

    fn integer(&self, expr: &'a Expr) -> Outcome<i64> {
        let value = self.evaluate(expr)?;
        let number = value.to_number(self.budget)?.map(truncate);
        number.ok_or_else(|| Cause::Expected("a list's index must be a number", value.kind()).at(expr.span))
    }

    /// Whether a filter keeps `@`. Undefined counts as NaN, which is not zero, so it does.
    fn keeps(&self, condition: &'a Expr) -> Outcome<bool> {
        let Some(value) = forgive(self.evaluate(condition))? else { return Ok(false) };
        Ok(value.as_bool() == Some(true)
            || matches!(value.as_str(), Some("true" | "TRUE"))
            || value.to_number(self.budget)?.is_some_and(|number| number != 0.0))
    }

    /// The indexes that a slice takes from `@`, a list of `length` items.
    fn slice(&self, parts: &'a [Expr], length: usize) -> Outcome<impl Iterator<Item = usize> + use<>> {
        let mut numbers = [0, i64::MAX, 1];
        for (number, part) in numbers.iter_mut().zip(parts) {
            *number = self.integer(part)?;
        }
        let [start, end, stride] = numbers;
        let magnitude = |number: i64| usize::try_from(number.unsigned_abs()).unwrap_or(usize::MAX);
        let [start, end] = [start, end].map(|bound| {
            if bound < 0 { length.saturating_sub(magnitude(bound)) } else { length.min(magnitude(bound)) }
        });
        let offsets = (0..end.saturating_sub(start)).step_by(magnitude(stride).max(1));
        Ok(offsets.map(move |offset| if stride < 0 { end - 1 - offset } else { start + offset }))
    }
}

/// A depth-first visit of the results of one path.
struct Walk<'s, 'v, 'a> {
    scope: Scope<'s, 'a>,
    path: &'a Path,
    /// The keys that led here, which are kept only when the visitor reads them.
    trail: Option<Vec<Mark<'a>>>,
    visit: Visitor<'v, 'a>,
}

impl<'a> Walk<'_, '_, 'a> {
    /// Takes `steps` from `value`, then goes on with the branch at `position`.
    fn advance(&mut self, steps: &'a [Step], value: Value<'a>, position: usize) -> Outcome<()> {
        self.scope.budget.step()?;
        let length = self.trail.as_ref().map_or(0, Vec::len);
        let reached = forgive(self.scope.follow(steps, value, self.trail.as_mut()))?;
        if let Some(value) = reached.filter(|value| !value.is_undefined()) {
            self.branch(value, position)?;
        }
        if let Some(trail) = &mut self.trail {
            trail.truncate(length);
        }
        Ok(())
    }

    fn branch(&mut self, value: Value<'a>, position: usize) -> Outcome<()> {
        let Some(branch) = self.path.branches.get(position) else {
            return (self.visit)(self.trail.as_deref().unwrap_or_default(), value);
        };
        let scope = self.scope;
        let _level = scope.budget.descend()?;
        if matches!(branch.selector, Selector::Descent) {
            self.advance(&branch.steps, value.clone(), position + 1)?;
        }
        fan_out(&branch.selector, &value, scope, &mut |key, child| {
            if let Some(trail) = &mut self.trail {
                trail.push(Mark { key, branch: Some(position) });
            }
            match branch.selector {
                Selector::Descent => self.branch(child, position)?,
                _ => self.advance(&branch.steps, child, position + 1)?,
            }
            self.trail.as_mut().map(Vec::pop);
            Ok(())
        })
    }
}

type Receiver<'r, 'a> = &'r mut dyn FnMut(Key<'a>, Value<'a>) -> Outcome<()>;

/// Hands over the children of `parent` that `selector` picks.
fn fan_out<'a>(
    selector: &'a Selector,
    parent: &Value<'a>,
    scope: Scope<'_, 'a>,
    receive: Receiver<'_, 'a>,
) -> Outcome<()> {
    match selector {
        Selector::Wildcard | Selector::Descent => each_child(parent, scope.budget, receive),
        Selector::Filter(condition) => each_child(parent, scope.budget, &mut |key, child| {
            // An item is visited whether or not it is kept.
            scope.budget.step()?;
            if scope.at(&child).keeps(condition)? { receive(key, child) } else { Ok(()) }
        }),
        Selector::Union(keys) => keys.iter().try_for_each(|key| match forgive(scope.child(parent, key))? {
            Some((key, child)) if !child.is_undefined() => receive(key, child),
            _ => Ok(()),
        }),
        Selector::Slice(parts) => {
            let (Kind::List, Some(length)) = (parent.kind(), parent.size()) else { return Ok(()) };
            let mut indexes = forgive(scope.at(parent).slice(parts, length))?.into_iter().flatten();
            indexes.try_for_each(|index| {
                receive(Key::Index(index), parent.item(index).unwrap_or(Value::UNDEFINED))
            })
        }
    }
}

/// The items of a list, or the members of a map in the order of their names.
fn each_child<'a>(parent: &Value<'a>, budget: &Budget, receive: Receiver<'_, 'a>) -> Outcome<()> {
    for (index, item) in parent.items().into_iter().flatten().enumerate() {
        receive(Key::Index(index), item)?;
    }
    let mut members = Vec::new();
    for (name, member) in parent.members() {
        budget.scan(name.len())?;
        budget.allocate(size_of::<(Key<'_>, Value<'_>)>() + name.len())?;
        members.push((Key::Name(name), member));
    }
    members.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
    for (key, member) in members {
        receive(key, member)?;
    }
    Ok(())
}
