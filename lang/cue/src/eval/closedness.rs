//! Decides which fields a struct allows.
//!
//! Each conjunct carries the definitions and embeddings that it came through, as a path in a tree of
//! [`Closer`]s. A definition that gives a node a struct demands that each field is declared by something
//! under that definition, or beside it in a struct that embeds it.

use std::cell::Cell;
use std::ptr;

use super::Evaluator;
use super::chain::Chain;
use super::error::{Outcome, STRANGER};
use super::fields::Literal;
use super::node::{Body, Context, Node, Source};
use super::solve::reset;
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::{Label, Presence};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A reference to a definition, which closes all the way down.
    Definition,
    /// A call of `close()`, which closes one level.
    Close,
    /// A struct literal with embeddings or comprehensions, here called a host.
    Host,
    /// One embedding of a host.
    Embedded,
    /// One result of a comprehension of a host.
    Yielded,
}

pub(crate) struct Closer<'a> {
    parent: Option<&'a Closer<'a>>,
    role: Role,
    /// The body that the closer was made in. `None` once the closer has been copied elsewhere.
    origin: Option<&'a Body<'a>>,
    /// Whether this closer or an ancestor is a definition or a `close()`.
    closing: bool,
    /// Whether this closer or an ancestor is part of a host.
    embedded: bool,
    depth: usize,
    /// Whether this is a host that embeds a definition, and so closes its own fields too.
    sealed: Cell<bool>,
}

fn lineage<'a>(closer: Option<&'a Closer<'a>>) -> impl Iterator<Item = &'a Closer<'a>> {
    std::iter::successors(closer, |closer| closer.parent)
}

impl<'a> Closer<'a> {
    fn new(parent: Option<&'a Self>, role: Role, origin: Option<&'a Body<'a>>) -> Self {
        Self {
            parent,
            role,
            origin,
            closing: matches!(role, Role::Definition | Role::Close)
                || parent.is_some_and(|parent| parent.closing),
            embedded: matches!(role, Role::Embedded | Role::Yielded)
                || parent.is_some_and(|parent| parent.embedded),
            depth: parent.map_or(1, |parent| parent.depth + 1),
            sealed: Cell::new(false),
        }
    }

    fn is_from(&self, body: &Body<'a>) -> bool {
        self.origin.is_some_and(|origin| ptr::eq(origin, body))
    }

    fn covers(&self, other: Option<&'a Self>) -> bool {
        lineage(other).any(|closer| ptr::eq(closer, self))
    }

    fn closes(&self, body: &Body<'a>) -> bool {
        match self.role {
            Role::Definition => true,
            Role::Close => self.is_from(body),
            _ => self.sealed.get() && !self.is_from(body),
        }
    }

    /// Whether a declaration that came through `evidence` satisfies this closer.
    fn accepts(&'a self, evidence: Option<&'a Self>) -> bool {
        let is_beside = |part: &'a Self| {
            matches!(part.role, Role::Embedded | Role::Yielded)
                && (self.role != Role::Close || self.origin.is_some_and(|body| part.is_from(body)))
                && part.parent.is_some_and(|host| host.covers(evidence))
                && !part.covers(evidence)
        };
        self.covers(evidence) || lineage(Some(self)).any(is_beside)
    }
}

impl<'a> Context<'a> {
    pub(super) fn is_closing(self) -> bool {
        self.closer
            .is_some_and(|closer| closer.closing || lineage(Some(closer)).any(|closer| closer.sealed.get()))
    }

    pub(super) fn is_embedded(self) -> bool {
        self.closer.is_some_and(|closer| closer.embedded)
    }

    pub(super) fn is_yielded_in(self, body: &Body<'a>) -> bool {
        self.closer.is_some_and(|closer| closer.role == Role::Yielded && closer.is_from(body))
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn enclose(&self, context: Context<'a>, role: Role, body: &'a Body<'a>) -> Context<'a> {
        Context { closer: Some(self.alloc(Closer::new(context.closer, role, Some(body)))), ..context }
    }

    /// Copies the embeddings of `closer` to under `base`. Its definitions stay behind: in CUE, only a
    /// reference that names a definition closes. `grafts` keeps shared ancestors shared.
    pub(super) fn graft(
        &self,
        closer: Option<&'a Closer<'a>>,
        base: Option<&'a Closer<'a>>,
        grafts: &mut Vec<(&'a Closer<'a>, &'a Closer<'a>)>,
    ) -> Outcome<'a, Option<&'a Closer<'a>>> {
        let kept = |closer: &&Closer<'a>| !matches!(closer.role, Role::Definition | Role::Close);
        let mut tip = base;
        for old in lineage(closer).filter(kept).collect::<Vec<_>>().into_iter().rev() {
            self.budget.scan(grafts.len() * size_of::<usize>())?;
            let known = grafts.iter().find(|(from, _)| ptr::eq(*from, old)).map(|(_, to)| *to);
            tip = Some(known.unwrap_or_else(|| {
                let new = self.alloc(Closer::new(tip, old.role, None));
                grafts.push((old, new));
                new
            }));
        }
        Ok(tip)
    }

    /// A validator of structs, such as `matchN`, does its own checking of fields.
    pub(super) fn admit_for_validator(&self, body: &'a Body<'a>, check: &Check<'a>, context: Context<'a>) {
        if matches!(check, Check::Call(function, ..) if function.subject().meets(Kinds::STRUCT)) {
            body.literals
                .push(self, Literal { syntax: None, context, open: true, computed: Chain::default() });
        }
    }

    /// The closers that have a say in the body's fields, and that no `...` satisfies.
    fn demands(&self, body: &'a Body<'a>) -> Outcome<'a, Vec<&'a Closer<'a>>> {
        let mut demands: Vec<&'a Closer<'a>> = Vec::new();
        for literal in body.literals.iter() {
            for closer in lineage(literal.context.closer) {
                self.budget.scan(demands.len() * size_of::<usize>())?;
                if closer.closes(body) && !demands.iter().any(|known| ptr::eq(*known, closer)) {
                    demands.push(closer);
                }
            }
        }
        for literal in body.literals.iter().filter(|literal| literal.open) {
            self.charge_for(&demands)?;
            demands.retain(|demand| !demand.accepts(literal.context.closer));
        }
        Ok(demands)
    }

    fn charge_for(&self, demands: &[&Closer<'a>]) -> Outcome<'a, ()> {
        Ok(self.budget.scan(demands.iter().map(|demand| demand.depth * demand.depth * 4).sum())?)
    }

    /// Makes each field that the body does not allow an error.
    pub(super) fn refuse_strangers(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        let demands = self.demands(body)?;
        if demands.is_empty() {
            return Ok(());
        }
        for demand in demands.iter().filter(|demand| demand.role == Role::Definition && demand.is_from(body))
        {
            let hosts = lineage(demand.parent).filter(|host| host.role == Role::Host && host.is_from(body));
            for host in hosts {
                host.sealed.set(true);
            }
        }
        for field in body.fields.iter().filter(|field| field.presence.get() <= Presence::Required) {
            let Some(label) = field.label().filter(|label| !label.hidden) else { continue };
            if !self.allows(body, &demands, label, Some(field))? {
                let arguments = [label.text.into(), Value::Node(body.node)];
                let fault = self.fatal(STRANGER, &arguments);
                let span =
                    field.conjuncts.iter().find_map(|conjunct| conjunct.source.span()).or(body.node.span());
                field
                    .conjuncts
                    .push(self, Context::default().with(Source::Value(Value::Bottom(fault.at(span, field)))));
                reset(field);
            }
        }
        Ok(())
    }

    fn allows(
        &self,
        body: &'a Body<'a>,
        demands: &[&'a Closer<'a>],
        label: Label<'a>,
        field: Option<&'a Node<'a>>,
    ) -> Outcome<'a, bool> {
        let mut unmet = demands.to_vec();
        for conjunct in field.iter().flat_map(|field| field.conjuncts.iter()) {
            self.charge_for(&unmet)?;
            unmet.retain(|demand| !demand.accepts(conjunct.context.closer));
        }
        for filter in body.filters.iter() {
            self.charge_for(&unmet)?;
            // A pattern that fails passes its fault on to the field.
            if !unmet.is_empty() && self.admits(filter, label).unwrap_or(true) {
                unmet.retain(|demand| !demand.accepts(filter.context().closer));
            }
        }
        Ok(unmet.is_empty())
    }

    /// Whether no unification could give the body this field, which it lacks.
    pub(super) fn excludes(&self, body: &'a Body<'a>, label: Label<'a>) -> Outcome<'a, bool> {
        if label.hidden || !body.is_finished() || self.field(body, label).is_some() {
            return Ok(false);
        }
        let mut demands = self.demands(body)?;
        demands.retain(|demand| demand.role != Role::Close);
        if !self.allows(body, &demands, label, None)? {
            return Ok(true);
        }
        let is_definition = |node: &Node<'a>| node.label().is_some_and(Label::is_definition);
        let mut outward = std::iter::successors(Some(body), |body| body.node.original().owner);
        let is_open = !body.filters.is_empty() || body.literals.iter().any(|literal| literal.open);
        Ok(!is_open && outward.any(|body| is_definition(body.node)))
    }

    pub(super) fn is_closed(&self, body: &'a Body<'a>) -> Outcome<'a, bool> {
        Ok(!self.demands(body)?.is_empty())
    }
}
