//! Takes a node from its conjuncts to its value.
//!
//! Evaluation may come back to a node that is not finished. It then gets what is known so far, and
//! everything that was computed from that is *provisional*: it is forgotten, and computed again when
//! next needed, if the node turns out to have changed.

use super::Evaluator;
use super::disjunction::Choice;
use super::error::{EvalError, Outcome, Severity};
use super::node::{Body, Conjunct, Flag, Node, SETTLED, Site, Source, State};
use super::value::Value;
use crate::kinds::Kinds;
use crate::syntax::ast::Kind;

/// A value with the sharing seen through.
#[derive(Clone, Copy)]
pub(crate) enum Shape<'a> {
    /// A value that is neither a node nor an error.
    Plain(Value<'a>),
    Body(&'a Body<'a>),
    Choice(&'a Choice<'a>),
}

impl<'a> Evaluator<'a> {
    /// Evaluates the top of `value`. A body is returned even if it has a fault, or is unfinished.
    pub(crate) fn shape(&self, mut value: Value<'a>) -> Outcome<'a, Shape<'a>> {
        loop {
            let node = match value {
                Value::Node(node) => node,
                Value::Bottom(fault) => return Err(self.met(fault)),
                _ => return Ok(Shape::Plain(value)),
            };
            self.budget.step()?;
            self.rely_on(node.reliance.get());
            match node.state.get() {
                State::Fresh => self.evaluate(node)?,
                State::Shared(shared) => value = shared,
                State::Merged(body) => return Ok(Shape::Body(body)),
                State::Undecided(choice) => return Ok(Shape::Choice(choice)),
                State::Trying(level, trial) => {
                    self.rely_on(level);
                    value = Value::Node(trial);
                }
                State::Computing(level) => {
                    self.rely_on(level);
                    return Err(self.cycle());
                }
            }
        }
    }

    pub(super) fn cycle(&self) -> &'a EvalError<'a> {
        self.fault(Severity::Cycle, "a cycle: the value is needed to compute itself", &[])
    }

    pub(super) fn rely_on(&self, level: u32) {
        self.reliance.set(self.reliance.get().min(level));
    }

    /// Runs `work`, and also tells the outermost unfinished node that it looked into.
    pub(super) fn watching<T>(&self, work: impl FnOnce() -> T) -> (T, u32) {
        let outside = self.reliance.replace(SETTLED);
        let result = work();
        let reliance = self.reliance.get();
        self.rely_on(outside);
        (result, reliance)
    }

    pub(super) fn provisional_count(&self) -> usize {
        self.provisional.borrow().len()
    }

    /// Forgets the provisional results but the first `kept`.
    pub(super) fn forget(&self, kept: usize) {
        let mut provisional = self.provisional.borrow_mut();
        let kept = kept.min(provisional.len());
        for node in provisional.drain(kept..) {
            reset(node);
        }
    }

    fn evaluate(&self, node: &'a Node<'a>) -> Outcome<'a, ()> {
        let _depth = self.descend()?;
        let (level, mark) = (self.level.get(), self.provisional_count());
        let outside = self.reliance.replace(SETTLED);
        self.level.set(level + 1);
        let state = self.settle(node, level).unwrap_or_else(|fault| State::Shared(Value::Bottom(fault)));
        self.level.set(level);
        node.state.set(state);
        let reliance = Some(self.reliance.replace(outside)).filter(|outer| *outer < level).unwrap_or(SETTLED);
        match state {
            State::Merged(body) if !body.is(Flag::Peeked) => self.confirm(mark, level, reliance)?,
            _ => self.forget(mark),
        }
        node.reliance.set(reliance);
        if reliance != SETTLED {
            self.provisional.borrow_mut().push(node);
        }
        Ok(())
    }

    /// The node at `level` is finished and as it was seen, so its dependants now rely on what it does.
    fn confirm(&self, mark: usize, level: u32, reliance: u32) -> Outcome<'a, ()> {
        let mut provisional = self.provisional.borrow_mut();
        if mark < provisional.len() {
            self.budget.scan(provisional.len() - mark)?;
            let settled = |node: &mut &'a Node<'a>| {
                let own = Some(node.reliance.get()).filter(|own| *own < level).unwrap_or(SETTLED);
                node.reliance.set(own.min(reliance));

                node.reliance.get() == SETTLED
            };
            provisional.extract_if(mark.., settled).for_each(drop);
        }
        Ok(())
    }

    fn settle(&self, node: &'a Node<'a>, level: u32) -> Outcome<'a, State<'a>> {
        let mark = self.provisional_count();
        node.state.set(State::Computing(level));
        self.apply_filters(node)?;
        loop {
            let count = node.conjuncts.len();
            let state = match self.share(node) {
                Some(value) => State::Shared(value),
                None => self.merge(node, level)?,
            };
            // The parent may have been made to finish, and have added to this node.
            if node.conjuncts.len() == count {
                return Ok(state);
            }
            self.step()?;
            self.forget(mark);
            node.state.set(State::Computing(level));
        }
    }

    /// The value of a node that only one conjunct says anything about, if there is nothing to merge.
    fn share(&self, node: &'a Node<'a>) -> Option<Value<'a>> {
        let is_top = |conjunct: &&Conjunct<'a>| match conjunct.source {
            Source::Expr(expr, _) => expr.is_top(),
            source => matches!(source, Source::Places(_)),
        };
        let mut telling = node.conjuncts.iter().filter(|conjunct| !is_top(conjunct));
        let (Some(only), None, None) = (telling.next(), telling.next(), node.trial) else { return None };
        let value = match only.source {
            Source::Value(value) => value,
            Source::Document(json) => self.borrow(json),
            Source::Expr(expr, scope) if !is_merged(&expr.kind) => self
                .expression(expr, &Site { scope, node, context: only.context })
                .unwrap_or_else(Value::Bottom),
            _ => return None,
        };
        match value {
            Value::Node(target) => self.may_share(node, target, only).then_some(value),
            Value::Type(_) | Value::Check(_) => None,
            Value::Object(_) | Value::Record(_) | Value::Array(_) | Value::List(_)
                if only.context.is_closing() =>
            {
                None
            }
            Value::Bottom(fault) => Some(Value::Bottom(fault.at(node.span(), node))),
            _ => Some(value),
        }
    }

    fn may_share(&self, node: &'a Node<'a>, target: &'a Node<'a>, conjunct: &Conjunct<'a>) -> bool {
        if self.leads_back(node, target, conjunct.context) {
            return false;
        }
        let closes = conjunct.context.is_closing()
            || matches!(conjunct.source, Source::Expr(expr, _) if expr.names_definition());
        // A target that is caught in a cycle may come out differently here.
        let outside = self.reliance.get();
        let (shape, reliance) = self.watching(|| self.shape(Value::Node(target)));
        let shares = match shape {
            Ok(Shape::Body(body)) => body.is_finished() && (!closes || body.scalar().is_some()),
            Ok(Shape::Plain(value)) => !closes || value.is_scalar(),
            Ok(Shape::Choice(_)) => !closes,
            Err(fault) => fault.severity != Severity::Cycle,
        };
        let shares = shares && reliance != self.level.get() - 1;
        if !shares {
            self.reliance.set(outside);
        }
        shares
    }

    fn merge(&self, node: &'a Node<'a>, level: u32) -> Outcome<'a, State<'a>> {
        let body = self.alloc(Body::new(node, level, self.provisional_count()));
        node.state.set(State::Merged(body));
        let gathered = node.original().conjuncts.iter().try_for_each(|conjunct| self.insert(body, *conjunct));
        let merged = gathered.and_then(|()| self.run_tasks(body)).and_then(|()| self.conclude(body));
        body.level.set(SETTLED);
        if let Err(fault) = merged {
            body.fail(fault);
        }
        if body.is(Flag::Undecided)
            && node.trial.is_none()
            && !body.fault.get().is_some_and(EvalError::is_fatal)
        {
            self.forget(body.mark);
            return self.decide(body, level);
        }
        Ok(State::Merged(body))
    }

    /// Does what can only be done once every conjunct is in.
    fn conclude(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        if body.is(Flag::Undecided) {
            return if body.scalar().is_some() { self.run_checks(body) } else { Ok(()) };
        }
        let bare = body.kinds.get() == Kinds::ANY && body.checks.is_empty();
        if !bare && body.fault.get().is_some_and(|fault| fault.severity == Severity::Unbound) {
            body.fault.set(None);
        }
        let constrains_struct =
            matches!(body.witness.get(), Value::Check(_)) && body.kinds.get().meets(Kinds::STRUCT);
        if (body.is(Flag::StructByDefault) && body.kinds.get() == Kinds::ANY)
            || (constrains_struct && (body.is(Flag::StructByDefault) || body.is(Flag::Embeds)))
        {
            self.narrow(body, Value::Record(&[]), None)?;
        }
        self.check_filters(body)?;
        if body.fault.get().is_none() {
            self.refuse_strangers(body)?;
        }
        self.run_checks(body)
    }
}

/// Whether an expression adds to a body piece by piece, rather than yielding one value.
pub(super) fn is_merged(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Struct(_) | Kind::List(_) | Kind::And(_) | Kind::Or(_) | Kind::Alias(..) | Kind::Constant(..)
    )
}

/// Makes a finished node be evaluated again when it is next needed.
pub(super) fn reset<'a>(node: &'a Node<'a>) {
    let unfinished = match node.state.get() {
        State::Computing(_) | State::Trying(..) => true,
        State::Merged(body) => !body.is_finished(),
        _ => false,
    };
    if !unfinished {
        node.state.set(State::Fresh);
        node.reliance.set(SETTLED);
    }
}
