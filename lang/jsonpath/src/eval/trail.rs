//! The keys that led to a path's result, and the placeholders that read them.

use std::borrow::Cow;

use stile_lang::Span;

use super::Scope;
use crate::ast::{Path, Selector};
use crate::error::{Cause, Outcome};
use crate::quoting;
use crate::value::Value;

/// A place in a list or a map. Keys sort in document order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key<'a> {
    Index(usize),
    Name(Cow<'a, str>),
}

impl<'a> Key<'a> {
    pub(crate) fn into_text(self) -> Cow<'a, str> {
        match self {
            Self::Index(index) => index.to_string().into(),
            Self::Name(name) => name,
        }
    }

    /// The bytes that the key holds outside itself.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Index(_) => 0,
            Self::Name(name) => name.len(),
        }
    }
}

/// One key on the way to a result.
#[derive(Clone, Debug)]
pub(crate) struct Mark<'a> {
    pub(crate) key: Key<'a>,
    /// The position of the branch that captured the key. A plain step captures nothing.
    pub(crate) branch: Option<usize>,
}

pub(super) struct Captures<'s, 'a> {
    pub(super) path: &'a Path,
    pub(super) trail: &'s [Mark<'a>],
}

impl<'a> Scope<'_, 'a> {
    pub(super) fn placeholder(&self, position: Option<usize>, span: Span) -> Outcome<Value<'a>> {
        let absent = || Cause::Fixed("the path captures no key with this number").at(span);
        let Captures { path, trail } = self.captures.ok_or_else(absent)?;
        self.budget.steps(trail.len())?;
        let mut keys = trail
            .iter()
            .filter(|mark| mark.branch.is_some() && (position.is_none() || position == mark.branch))
            .map(|mark| mark.key.clone().into_text());

        let Some(position) = position else {
            let mut text = String::from("$");
            for key in keys {
                self.budget.allocate(6 * key.len())?;
                text.push('[');
                quoting::quote(&key, &mut text);
                text.push(']');
            }
            return Ok(Value::joined(&[&text], self.budget)?);
        };
        if matches!(path.branches.get(position).ok_or_else(absent)?.selector, Selector::Descent) {
            self.budget.allocate(trail.len() * size_of::<Value<'_>>())?;
            let levels = keys.map(|key| Value::joined(&[&key], self.budget));
            return Ok(Value::list(levels.collect::<Result<_, _>>()?, self.budget)?);
        }
        Ok(Value::joined(&[&keys.next().ok_or_else(absent)?], self.budget)?)
    }
}
