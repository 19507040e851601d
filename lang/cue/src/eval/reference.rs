//! Unifies with a reference by copying its target's conjuncts, and finds structural cycles.
//!
//! A reference is *cyclic* if its target is an ancestor, or is one that the conjunct already came
//! through. It is followed only if the node has something else to say, as when data meets a
//! recursive schema; otherwise the node would be infinite, and fails.

use std::cell::Cell;
use std::ptr;

use super::Evaluator;
use super::closedness::{Closer, Role};
use super::error::Outcome;
use super::node::{Body, Context, Flag, Node, SETTLED, State};
use super::schedule::Work;
use super::value::Value;
use crate::syntax::ast::Expr;

/// The references that a conjunct came through, the last one first.
pub(crate) struct Trail<'a> {
    pub target: &'a Node<'a>,
    /// The node that the target was copied into.
    pub into: &'a Node<'a>,
    pub reference: Option<&'a Expr>,
    pub previous: Option<&'a Trail<'a>>,
    /// Whether meeting the target again does not count as a cycle.
    excused: bool,
}

/// A target that a body has taken so many conjuncts from.
pub(crate) struct Copied<'a> {
    target: &'a Node<'a>,
    closer: Option<&'a Closer<'a>>,
    closes: bool,
    context: Context<'a>,
    count: Cell<usize>,
}

impl<'a> Copied<'a> {
    /// The reference that the conjunct was copied by, if the conjunct is a copy of `target`.
    pub(super) fn trail_to(&self, target: &Node<'a>) -> Option<&'a Trail<'a>> {
        self.context.trail.filter(|_| ptr::eq(self.target, target))
    }
}

impl<'a> Context<'a> {
    pub(super) fn references(self) -> impl Iterator<Item = &'a Trail<'a>> {
        std::iter::successors(self.trail, |trail| trail.previous)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn leads_back(&self, node: &'a Node<'a>, target: &'a Node<'a>, context: Context<'a>) -> bool {
        let targets = context.references().filter(|trail| !trail.excused).map(|trail| trail.target);
        let mut behind = node.ancestors().chain(targets).enumerate();
        // A breach is sticky, so the next step reports it.
        behind.any(|(count, passed)| passed.is(target) || (count % 8 == 7 && self.budget.step().is_err()))
    }

    pub(super) fn copy(
        &self,
        body: &'a Body<'a>,
        target: &'a Node<'a>,
        reference: Option<&'a Expr>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let returns = |trail: &Trail<'a>| trail.target.is(target) && trail.into.is(body.node);
        if target.is(body.node) || context.references().any(returns) {
            return Ok(());
        }
        if let Some(scalar) = settled_scalar(target) {
            return self.insert_value(body, scalar, context, reference.map(|expr| expr.span));
        }
        if self.leads_back(body.node, target, context) {
            self.defer(body, Work::Recurse(target, reference), Context { cyclic: true, ..context });
            return Ok(());
        }
        self.take_conjuncts(body, target, reference, context)
    }

    pub(super) fn recurse(
        &self,
        body: &'a Body<'a>,
        target: &'a Node<'a>,
        reference: Option<&'a Expr>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        if body.is(Flag::Grounded) {
            return self.take_conjuncts(body, target, reference, context);
        }
        Err(self.structural_cycle().at(reference.map(|expr| expr.span), body.node))
    }

    fn take_conjuncts(
        &self,
        body: &'a Body<'a>,
        target: &'a Node<'a>,
        reference: Option<&'a Expr>,
        outer: Context<'a>,
    ) -> Outcome<'a, ()> {
        self.apply_filters(target.original())?;
        self.budget.scan(body.copied.len() * size_of::<Copied<'a>>() / 4)?;
        let closes = reference.is_some_and(Expr::names_definition);
        let is_repeat = |copied: &&Copied<'a>| {
            ptr::eq(copied.target, target)
                && copied.closes == closes
                && copied.closer.map(ptr::from_ref) == outer.closer.map(ptr::from_ref)
        };
        let copied = body.copied.iter().find(is_repeat).unwrap_or_else(|| {
            let trail = Some(self.alloc(Trail {
                target,
                into: body.node,
                reference,
                previous: outer.trail,
                excused: false,
            }));
            let context = if closes { self.enclose(outer, Role::Definition, body) } else { outer };
            let context = Context { trail, ..context };
            body.copied
                .push(self, Copied { target, closer: outer.closer, closes, context, count: Cell::new(0) })
        });
        let conjuncts = &target.original().conjuncts;
        let keeps_hosts = conjuncts.iter().any(|conjunct| conjunct.context.is_embedded());
        let mut grafts = Vec::new();
        for conjunct in conjuncts.iter().take(conjuncts.len()).skip(copied.count.replace(conjuncts.len())) {
            let mut context = self.excuse(copied.context, target, conjunct.context)?;
            if keeps_hosts {
                context.closer = self.graft(conjunct.context.closer, context.closer, &mut grafts)?;
            }
            self.insert(body, context.with(conjunct.source))?;
        }
        Ok(())
    }

    /// A template that reads its own argument does not recurse if the argument uses that template too.
    /// So the references that made `target`'s parents are forgotten, unless the conjunct is one of theirs.
    fn excuse(
        &self,
        context: Context<'a>,
        target: &'a Node<'a>,
        own: Context<'a>,
    ) -> Outcome<'a, Context<'a>> {
        let is_excused = |trail: &Trail<'a>| {
            self.budget.step().is_ok()
                && !trail.excused
                && target.ancestors().any(|parent| parent.is(trail.into))
                && !own.references().any(|passed| passed.target.is(trail.target))
        };
        if !context.references().skip(1).any(is_excused) {
            return Ok(context);
        }
        let mut trail = None;
        for (index, old) in context.references().enumerate().collect::<Vec<_>>().into_iter().rev() {
            self.step()?;
            let excused = old.excused || (index > 0 && is_excused(old));
            trail = Some(self.alloc(Trail { previous: trail, excused, ..*old }));
        }
        Ok(Context { trail, cyclic: own.cyclic, ..context })
    }
}

/// The node's value, if that is known for good to be a scalar and nothing else.
fn settled_scalar<'a>(node: &'a Node<'a>) -> Option<Value<'a>> {
    match node.state.get() {
        _ if node.reliance.get() != SETTLED => None,
        State::Shared(value) => Some(value).filter(|value| value.is_scalar()),
        State::Merged(body) if body.is_finished() && body.fault.get().is_none() && body.fields.is_empty() => {
            body.scalar()
        }
        _ => None,
    }
}
