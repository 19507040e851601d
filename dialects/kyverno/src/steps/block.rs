//! The context entries, conditions and loops around a step that has variables.

use std::ops::ControlFlow;

use stile_engine::step::{Stop, each_gathering};
use stile_jmespath::Expression;

use super::conditions::Conditions;
use crate::normalized;
use crate::pattern::is_limit;
use crate::pattern::literal::Signs;
use crate::variables::{ContextEntry, Element, Names, Provenance, Query, Scope};

/// A compiled [`normalized::Block`]. `T` is the compiled patch or assertion.
pub(crate) struct Block<T> {
    pub(super) entries: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
    pub(crate) body: Body<T>,
}

pub(crate) enum Body<T> {
    Step(T),
    Loops(Vec<ForEach<T>>),
}

pub(crate) struct ForEach<T> {
    pub(crate) list: Query,
    is_backwards: bool,
    pub(super) is_focused: Option<bool>,
    pub(crate) block: Block<T>,
}

impl<T> Block<T> {
    pub(super) fn compile<Written>(
        block: &normalized::Block<Written>,
        names: &mut Names<'_>,
        compile_step: &mut impl FnMut(&Written, &mut Names<'_>) -> Option<T>,
    ) -> Option<Self> {
        let outer = names.in_scope.clone();
        let entries = names.each(&block.entries, ContextEntry::compile);
        let preconditions = Conditions::compile(&block.preconditions, names);
        let body = match &block.body {
            normalized::Body::Step(step) => compile_step(step, names).map(Body::Step),
            normalized::Body::Loops(loops) => {
                names.each(loops, |each, names| ForEach::compile(each, names, compile_step)).map(Body::Loops)
            }
        };
        names.in_scope = outer;
        Some(Self { entries: entries?, preconditions: preconditions?, body: body? })
    }

    /// Whether the block's patch or assertion, or that of some loop in it, passes the test.
    pub(super) fn has_step(&self, test: &impl Fn(&T) -> bool) -> bool {
        match &self.body {
            Body::Step(step) => test(step),
            Body::Loops(loops) => loops.iter().any(|each| each.block.has_step(test)),
        }
    }
}

impl<T> ForEach<T> {
    fn compile<Written>(
        written: &normalized::ForEach<Written>,
        names: &mut Names<'_>,
        compile_step: &mut impl FnMut(&Written, &mut Names<'_>) -> Option<T>,
    ) -> Option<Self> {
        let list = Query::bare(&written.list, true, names);
        let was_in_loop = std::mem::replace(&mut names.is_in_loop, true);
        let keys = list.as_ref().and_then(Query::fixed).map(Expression::keys).unwrap_or_default();
        let looped_over_limits = names.loops_over_limits;
        names.loops_over_limits = keys.last().is_some_and(|key| is_limit(key))
            || looped_over_limits && keys.first() == Some(&"element");
        let block = Block::compile(&written.block, names, compile_step);
        (names.is_in_loop, names.loops_over_limits) = (was_in_loop, looped_over_limits);
        Some(Self {
            list: list?,
            is_backwards: written.is_backwards,
            is_focused: written.is_focused,
            block: block?,
        })
    }

    /// Runs `work` for each item, in the scope of the block. A list that is missing or null has no items, and any
    /// other failure of its expression is an error.
    pub(super) fn each_item<Break>(
        &self,
        scope: &Scope<'_>,
        mut work: impl FnMut(&Scope<'_>) -> Result<ControlFlow<Break>, Stop>,
    ) -> Result<ControlFlow<Break>, Stop> {
        let _depth = scope.view.call.budget.descend()?;
        self.list.with_optional(scope, |list| {
            let items = list.to_items().unwrap_or_else(|| vec![list.clone()]);
            scope.view.call.budget.steps(items.len())?;
            let depth = scope.element.map_or(0, |outer| outer.depth + 1);
            let provenance = if list.is_null() {
                Provenance::Request
            } else {
                self.list.provenance(scope, None, Signs::Operators)?
            };
            each_gathering(0..items.len(), |count| {
                let index = if self.is_backwards { items.len() - 1 - count } else { count };
                let Some(value) = items.get(index).filter(|item| !item.is_null()) else {
                    return Ok(ControlFlow::Continue(()));
                };
                let element = Element { value, provenance: provenance.item(index), index, depth };
                scope.enter(&self.block.entries, Some(element), &mut work)
            })
        })
    }
}
