//! Tries the alternatives of a node's disjunctions.
//!
//! A *trial* is a node with the same conjuncts and a list of choices: the nth disjunction that it meets
//! takes the nth choice. One that runs out of choices is undecided, and branches on the next disjunction.

use std::ptr;

use super::Evaluator;
use super::defaults::{DefaultMode, standings};
use super::error::{AUTHORED, EvalError, Outcome, Severity};
use super::insert::constant;
use super::node::{Body, Context, Flag, Node, Scope, Source, State};
use super::solve::Shape;
use super::value::Value;
use crate::syntax::ast::Alternative;

#[derive(Clone, Copy)]
pub(crate) enum Alternatives<'a> {
    Written(&'a [Alternative], &'a Scope<'a>),
    Values(&'a [Value<'a>]),
}

/// A disjunction that a body met.
pub(crate) struct Decision<'a> {
    pub alternatives: Alternatives<'a>,
    pub chosen: Option<usize>,
    /// The decision whose alternative this disjunction is part of.
    pub within: Option<&'a Decision<'a>>,
    /// The decision's position among those of its body.
    pub index: usize,
}

/// Several values that a node may still have.
pub(crate) struct Choice<'a> {
    pub options: &'a [&'a Node<'a>],
    pub defaults: &'a [&'a Node<'a>],
}

impl<'a> Alternatives<'a> {
    fn len(self) -> usize {
        match self {
            Self::Written(terms, _) => terms.len(),
            Self::Values(values) => values.len(),
        }
    }

    fn get(self, index: usize) -> Option<Source<'a>> {
        match self {
            Self::Written(terms, scope) => terms.get(index).map(|term| Source::Expr(&term.value, scope)),
            Self::Values(values) => values.get(index).copied().map(Source::Value),
        }
    }

    /// A number that is the same for one disjunction in every trial.
    pub(super) fn identity(self) -> usize {
        match self {
            Self::Written(terms, _) => terms.as_ptr().addr(),
            Self::Values(values) => values.len(),
        }
    }
}

impl Decision<'_> {
    /// Whether the chosen alternative has a `*`. `None` if no alternative has.
    pub(super) fn is_marked(&self) -> Option<bool> {
        let Alternatives::Written(terms, _) = self.alternatives else { return None };
        let marked = self.chosen.and_then(|chosen| terms.get(chosen)).is_some_and(|term| term.marked);
        (marked || terms.iter().any(|term| term.marked)).then_some(marked)
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn choose(
        &self,
        body: &'a Body<'a>,
        alternatives: Alternatives<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        if let Some(source) = self.pinned(body, alternatives, context) {
            return self.insert(body, context.with(source));
        }
        let index = body.decisions.len();
        let chosen = body.node.trial.and_then(|(_, choices)| choices.get(index).copied());
        let decision =
            body.decisions.push(self, Decision { alternatives, chosen, within: context.within, index });
        match chosen.map(|chosen| alternatives.get(chosen)) {
            Some(Some(source)) => {
                self.insert(body, Context { within: Some(decision), ..context }.with(source))
            }
            Some(None) => {
                Err(self.beyond("Stile cannot evaluate disjunctions that depend on each other in a cycle"))
            }
            None => {
                body.set(Flag::Undecided);
                Ok(())
            }
        }
    }

    /// The alternative that was taken, if this disjunction is being copied from a finished trial.
    fn pinned(
        &self,
        body: &'a Body<'a>,
        alternatives: Alternatives<'a>,
        context: Context<'a>,
    ) -> Option<Source<'a>> {
        let copies = context.references().take_while(|trail| ptr::eq(trail.into, body.node));
        let trials =
            copies.filter(|trail| trail.target.trial.is_some()).filter_map(|trail| trail.target.body());
        let mut decisions = trials.flat_map(|trial| trial.decisions.iter());
        alternatives
            .get(decisions.find(|known| known.alternatives.identity() == alternatives.identity())?.chosen?)
    }

    /// Finds the values of a node, given its body before any choice.
    pub(super) fn decide(&self, start: &'a Body<'a>, level: u32) -> Outcome<'a, State<'a>> {
        let (mut open, mut survivors, mut faults) = (vec![start], Vec::new(), Vec::new());
        while !open.is_empty() {
            for partial in std::mem::take(&mut open) {
                let next = partial.decisions.iter().find(|decision| decision.chosen.is_none());
                for choice in 0..next.map_or(0, |decision| decision.alternatives.len()) {
                    let source = next.and_then(|decision| decision.alternatives.get(choice));
                    if self.is_hopeless(partial, source)? {
                        continue;
                    }
                    let (outcome, reliance) = self.watching(|| self.attempt(partial, choice, level));
                    match outcome {
                        // It may well succeed once the unfinished node that it needs has a value.
                        Err(fault) if fault.severity == Severity::Cycle && reliance < level => {
                            return Err(fault);
                        }
                        Ok(body) if !body.is(Flag::Undecided) => survivors.push(body),
                        Ok(body) if self.is_redundant(body, &open)? => {}
                        Ok(body) => open.push(body),
                        Err(fault) if fault.is_recoverable() => faults.push(fault),
                        Err(fault) => return Err(fault),
                    }
                }
            }
        }
        if survivors.is_empty() {
            return Err(self.no_alternative(start, &faults));
        }
        self.gather(start, &survivors)
    }

    /// Spares the trial of a literal that differs from the known scalar, as most of an enumeration does.
    fn is_hopeless(&self, partial: &'a Body<'a>, alternative: Option<Source<'a>>) -> Outcome<'a, bool> {
        self.budget.step()?;
        match (partial.scalar(), alternative.and_then(literal_scalar)) {
            (Some(known), Some(literal)) => Ok(!self.same_scalar(known, literal)?),
            _ => Ok(false),
        }
    }

    fn attempt(&self, partial: &'a Body<'a>, choice: usize, level: u32) -> Outcome<'a, &'a Body<'a>> {
        let original = partial.node.original();
        let earlier = partial.node.trial.map_or(&[][..], |(_, choices)| choices);
        let choices = self.slice(&[earlier, &[choice]].concat())?;
        let trial = self
            .alloc(Node { trial: Some((original, choices)), ..Node::new(original.parent, original.name) });
        let mark = self.provisional_count();
        original.state.set(State::Trying(level, trial));
        let outcome = self.shape(Value::Node(trial)).and_then(|shape| match shape {
            Shape::Body(body) => self.viable(body).map(|()| body),
            _ => Err(self.cycle()),
        });
        // What was computed from this trial does not hold for the next one. The trial itself stays.
        let state = trial.state.get();
        self.forget(mark);
        trial.state.set(state);
        outcome
    }

    fn viable(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        if body.is(Flag::Undecided) {
            return match body.fault.get().filter(|fault| fault.is_fatal()) {
                Some(fault) => Err(fault),
                None => body.members().try_for_each(|member| self.compare_literals(member)),
            };
        }
        self.sound(body)?;
        self.find_conflict(Value::Node(body.node))?;
        // CUE also drops an alternative whose own members cannot be computed, but looks no deeper.
        for member in body.members() {
            if let Shape::Body(inner) = self.shape(Value::Node(member))? {
                inner.fault.get().map_or(Ok(()), Err)?;
            }
        }
        Ok(())
    }

    /// Finds a conflict between the literals of a member, such as the `kind` that tells alternatives apart.
    fn compare_literals(&self, member: &'a Node<'a>) -> Outcome<'a, ()> {
        self.budget.steps(member.conjuncts.len())?;
        let mut literals = member.conjuncts.iter().filter_map(|conjunct| literal_scalar(conjunct.source));
        let Some(first) = literals.next() else { return Ok(()) };
        for other in literals {
            if !self.same_scalar(first, other)? {
                return Err(self
                    .fatal("conflicting values {} and {}", &[first, other])
                    .at(member.span(), member));
            }
        }
        Ok(())
    }

    /// Whether another open trial is the same scalar, with the same choices ahead and no fewer defaults.
    fn is_redundant(&self, body: &'a Body<'a>, others: &[&'a Body<'a>]) -> Outcome<'a, bool> {
        let is_flat = |body: &Body<'a>| {
            body.fields.is_empty()
                && !body.is_composite()
                && body.decisions.iter().all(|d| d.within.is_none())
        };
        if !is_flat(body) {
            return Ok(false);
        }
        for other in others {
            self.budget.scan(body.decisions.len() * size_of::<usize>())?;
            let mut pairs = body.decisions.iter().zip(other.decisions.iter());
            if body.kinds.get() == other.kinds.get()
                && (body.tasks.len(), body.decisions.len()) == (other.tasks.len(), other.decisions.len())
                && pairs.all(|(own, theirs)| own.is_marked() <= theirs.is_marked())
                && is_flat(other)
                && self.same_body(body, other)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn gather(&self, start: &'a Body<'a>, survivors: &[&'a Body<'a>]) -> Outcome<'a, State<'a>> {
        if let [only] = survivors {
            return Ok(State::Shared(Value::Node(only.node)));
        }
        let mut distinct: Vec<(&'a Body<'a>, bool)> = Vec::new();
        'survivors: for (body, standing) in survivors.iter().zip(standings(survivors, self.budget)?) {
            let is_default = standing == DefaultMode::Default;
            for (known, known_default) in &mut distinct {
                if self.same_body(known, body)? {
                    *known_default |= is_default;
                    continue 'survivors;
                }
            }
            distinct.push((body, is_default));
        }
        if let [(only, _)] = distinct.as_slice() {
            return Ok(State::Shared(Value::Node(only.node)));
        }

        // A default must not stand in for the equation that would tell the alternatives apart.
        if start.is(Flag::Unchecked) || distinct.iter().any(|(body, _)| body.is(Flag::Unchecked)) {
            return Err(self.cycle());
        }
        let nodes = |all: bool| -> Vec<_> {
            distinct.iter().filter(|(_, is_default)| all || *is_default).map(|(body, _)| body.node).collect()
        };
        Ok(State::Undecided(
            self.alloc(Choice { options: self.slice(&nodes(true))?, defaults: self.slice(&nodes(false))? }),
        ))
    }

    fn no_alternative(&self, start: &'a Body<'a>, faults: &[&'a EvalError<'a>]) -> &'a EvalError<'a> {
        // One that is only incomplete might still succeed, and the author's own words say most.
        let authored = || faults.iter().find(|fault| fault.template == AUTHORED);
        // Before there is a document, those words would hide a bad regex or a missing parameter.
        let failure = || faults.iter().find(|fault| self.awaits_document && fault.is_a_failure());
        if let Some(fault) = faults.iter().find(|fault| !fault.is_fatal()).or_else(failure).or_else(authored)
        {
            return fault;
        }
        let written = start.decisions.iter().find_map(|decision| match decision.alternatives {
            Alternatives::Written([first, .., last], _) => Some(first.value.span.to(last.value.span)),
            _ => None,
        });
        let mut reasons: Vec<_> = faults.iter().take(3).map(|fault| Value::Bottom(fault)).collect();
        let template = if let Some(scalar) = start.scalar() {
            reasons.insert(0, scalar);
            "{} fits none of the alternatives {source}{reasons}"
        } else {
            "none of the alternatives {source} fits{reasons}"
        };
        self.fault(Severity::Fatal, template, &reasons).at(written.or(start.node.span()), start.node)
    }
}

fn literal_scalar(source: Source<'_>) -> Option<Value<'_>> {
    let value = match source {
        Source::Expr(expr, _) => constant(&expr.kind)?,
        Source::Value(value) => value,
        Source::Document(serde_json::Value::String(text)) => Value::String(text),
        _ => return None,
    };
    value.is_scalar().then_some(value)
}
