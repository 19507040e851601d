//! Unifies a term with a document, and lists all that is wrong with the document rather than the first conflict.

use std::collections::HashSet;
use std::ptr;

use serde_json::Value as Json;
use stile_lang::SourceDiagnostic;

use super::{Evaluation, Term};
use crate::eval::disjunction::{Alternatives, Choice};
use crate::eval::error::{
    AUTHORED, BOTTOM, COMPLAINT, CONFLICT, EvalError, LENGTHS, NOT_GIVEN, Outcome, STRANGER, Severity,
    UNSATISFIED,
};
use crate::eval::node::{Body, Context, Name, Node, Site, Source};
use crate::eval::solve::Shape;
use crate::eval::value::{Check, Value};
use crate::eval::{Evaluator, MessageWriter};
use crate::kinds::Kinds;
use crate::syntax::ast::{Expr, Kind, Presence};

/// One step of a path into a document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Segment<'a> {
    /// The member of a map.
    Key(&'a str),
    /// The item of a list.
    Index(usize),
}

/// One thing that is wrong with a document.
#[derive(Debug)]
pub struct Violation<'a> {
    /// Where the document is at fault.
    pub path: Vec<Segment<'a>>,
    /// What the document has there, if anything.
    pub found: Option<&'a Json>,
    /// What is wrong with that.
    pub cause: Cause,
}

/// Why a part of a document does not fit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The part must be this value, or of this type, or within these bounds.
    MustBe(String),
    /// The part must pass this regular expression or validator.
    MustSatisfy(String),
    /// The part must be there, and may be anything of its shape.
    Required,
    /// The part must not be there.
    NotAllowed,
    /// The author's `error(...)`, or else CUE's own words for the conflict.
    Message(String),
    /// A struct or a list as a whole fails a disjunction or a validator, in the author's words or in Stile's.
    Unfit(String),
}

/// What came of holding a document to a term.
#[derive(Debug, Default)]
pub struct Inspection<'a> {
    /// The violations, in the order of the document.
    pub violations: Vec<Violation<'a>>,
    /// The first part of the term that could not be computed, and so was not tested.
    pub error: Option<SourceDiagnostic>,
}

impl<'a> Evaluation<'a> {
    /// Holds a document to a term. Unless `may_quote`, no cause quotes the text of the document or of an input. Only a
    /// limit ends the inspection early.
    pub fn inspect(
        &self,
        term: Term<'a>,
        document: &'a Json,
        may_quote: bool,
    ) -> Result<Inspection<'a>, SourceDiagnostic> {
        let mut private = if may_quote { Vec::new() } else { self.inputs.clone() };
        private.extend((!may_quote).then_some(("", Some(document))));
        let writer = MessageWriter { source: self.source, inputs: &private };
        let mut walk = Walk::new(&self.evaluator, &writer);
        let node = self.evaluator.with_data(term, Source::Document(document));
        self.report(walk.visit(Part { node, found: Some(document), authored: None }))?;
        let (violations, error) = walk.finish();
        Ok(Inspection { violations, error: error.map(|fault| self.writer().diagnostic(fault)) })
    }
}

/// A node of the unification, with the part of the document that went into it.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: &'a Node<'a>,
    found: Option<&'a Json>,
    /// The nearest call of `error` that is an alternative to this part, or to one around it.
    authored: Option<(&'a Expr, Site<'a>)>,
}

struct Walk<'w, 'a> {
    evaluator: &'w Evaluator<'a>,
    writer: &'w MessageWriter<'w>,
    path: Vec<Segment<'a>>,
    violations: Vec<Violation<'a>>,
    error: Option<&'a EvalError<'a>>,
    /// The faults that have been reported where they arose.
    reported: HashSet<*const EvalError<'a>>,
    /// The faults that a part has only by referring to another, each with the part's path and value.
    inherited: Vec<(&'a EvalError<'a>, Vec<Segment<'a>>, Part<'a>)>,
}

impl<'w, 'a> Walk<'w, 'a> {
    fn new(evaluator: &'w Evaluator<'a>, writer: &'w MessageWriter<'w>) -> Self {
        let (path, violations, reported, inherited) = Default::default();
        Self { evaluator, writer, path, violations, error: None, reported, inherited }
    }

    /// The violations and the first error. A fault that arose outside the term has not been reported yet.
    fn finish(mut self) -> (Vec<Violation<'a>>, Option<&'a EvalError<'a>>) {
        for (fault, path, Part { node, found, .. }) in std::mem::take(&mut self.inherited) {
            if self.reported.contains(&ptr::from_ref(fault)) {
                continue;
            }
            if fault.template == AUTHORED {
                self.violations.push(Violation { path, found, cause: self.in_words(fault, node, false) });
            } else {
                self.error.get_or_insert(fault);
            }
        }
        (self.violations, self.error)
    }

    fn visit(&mut self, mut part: Part<'a>) -> Outcome<'a, ()> {
        let evaluator = self.evaluator;
        let _depth = evaluator.descend()?;
        let shape = match evaluator.shape(Value::Node(part.node)) {
            Ok(shape) => shape,
            Err(fault) => return self.fail(part, fault),
        };
        part.authored = authored_alternative(shape).or(part.authored);
        let is_required = part.node.presence.get() == Presence::Required;
        match shape {
            Shape::Body(body) if is_required && body.fault.get().is_none() => self.miss(part),
            Shape::Body(body) => self.visit_body(part, body),
            _ if is_required => self.miss(part),
            Shape::Plain(Value::Type(_) | Value::Check(_)) => self.miss(part),
            Shape::Plain(_) => Ok(()),
            Shape::Choice(choice) => self.visit_choice(part, choice),
        }
    }

    fn visit_body(&mut self, part: Part<'a>, body: &'a Body<'a>) -> Outcome<'a, ()> {
        if body.is_composite() {
            self.visit_members(part, body)?;
        }
        match body.fault.get() {
            Some(fault) => self.fail(part, fault),
            None if body.scalar().is_none() && !body.is_composite() => self.miss(part),
            None => Ok(()),
        }
    }

    fn visit_members(&mut self, part: Part<'a>, body: &'a Body<'a>) -> Outcome<'a, ()> {
        for node in body.members() {
            self.evaluator.apply_filters(node)?;
            // Most of a document is nothing that the term speaks of.
            if node.conjuncts.iter().all(|conjunct| matches!(conjunct.source, Source::Document(_))) {
                continue;
            }
            let (segment, found) = match node.name {
                Name::Field(label) if !label.hidden => {
                    let found = part.found.and_then(|found| found.get(label.text));
                    (Segment::Key(label.text), found.filter(|found| !found.is_null()))
                }
                Name::Index(index) => (Segment::Index(index), part.found.and_then(|found| found.get(index))),
                // A hidden field need not be concrete, but must have no conflict.
                _ => {
                    if let Err(fault) = self.evaluator.find_conflict(Value::Node(node)) {
                        self.fail(part, fault)?;
                    }
                    continue;
                }
            };
            self.path.push(segment);
            self.visit(Part { node, found, ..part })?;
            self.path.pop();
        }
        Ok(())
    }

    /// A document fits a disjunction if it fits any alternative, even where CUE could not say which one is meant.
    fn visit_choice(&mut self, part: Part<'a>, choice: &'a Choice<'a>) -> Outcome<'a, ()> {
        let is_candidate = |option: &&&'a Node<'a>| {
            part.found.is_some()
                || choice.defaults.iter().any(|default| ptr::eq(*default, **option))
                || option.body().is_some_and(Body::is_composite)
        };
        let mut reasons = Vec::new();
        for node in choice.options.iter().filter(is_candidate) {
            let mut trial = Walk::new(self.evaluator, self.writer);
            trial.visit(Part { node, authored: None, ..part })?;
            match trial.finish() {
                (_, Some(fault)) => return self.give_up(fault),
                (violations, None) if violations.is_empty() => return Ok(()),
                (violations, None) => reasons.extend(violations.first().map(|first| spell(&first.path))),
            }
        }
        if part.found.is_none() && reasons.iter().all(String::is_empty) {
            return self.miss(part);
        }
        reasons.retain(|reason| !reason.is_empty());
        self.add(part, Cause::Unfit(format!("it fits no alternative; fix {}", reasons.join(", or "))))
    }

    /// Reports that the document lacks a part.
    fn miss(&mut self, part: Part<'a>) -> Outcome<'a, ()> {
        let cause = self.wanted(Value::Node(part.node))?.unwrap_or(Cause::Required);
        self.add(part, cause)
    }

    /// Reports a fault of a part, as a violation if the document is to blame for it.
    fn fail(&mut self, part: Part<'a>, fault: &'a EvalError<'a>) -> Outcome<'a, ()> {
        if !fault.is_recoverable() {
            return self.give_up(fault);
        }
        if self.reported.contains(&ptr::from_ref(fault)) && fault.template != AUTHORED {
            return Ok(());
        }
        let place = fault.place.and_then(|place| place.get().node);
        if !place.is_none_or(|place| place.is(part.node) || place.ancestors().any(|it| it.is(part.node))) {
            self.evaluator.budget.allocate(size_of::<Part<'_>>() + size_of_val(self.path.as_slice()))?;
            self.inherited.push((fault, self.path.clone(), part));
            return Ok(());
        }
        if !self.reported.insert(fault) {
            return Ok(());
        }
        let is_scalar = part.found.is_none_or(|found| !found.is_object() && !found.is_array());
        let cause = match (fault.template, fault.arguments) {
            (AUTHORED, _) => {
                // A disjunction that fails leaves no body, and a field that is only `error(...)` has one.
                let is_whole = !is_scalar && part.node.body().is_none();
                return self.add(Part { authored: None, ..part }, self.in_words(fault, part.node, is_whole));
            }
            (LENGTHS, [Value::Int(a), Value::Int(b)]) if part.found.is_some() => {
                let own = part.found.and_then(Json::as_array).map_or(0, Vec::len);
                let listed = if usize::try_from(*a) == Ok(own) { b } else { a };
                Cause::Unfit(format!("its length is {own}, and the schema has {listed} by position"))
            }
            (BOTTOM | STRANGER, _) => Cause::NotAllowed,
            (UNSATISFIED, [_, check]) => self.wanted(*check)?.unwrap_or(Cause::Required),
            // A validator that more data might satisfy is only incomplete.
            (COMPLAINT | NOT_GIVEN, _) if !fault.is_fatal() => self.in_words(fault, part.node, !is_scalar),
            _ if !fault.is_fatal() => return self.give_up(fault),
            (template, _) if is_scalar || template == CONFLICT => {
                let own = part.node.original().conjuncts.iter().copied();
                let schema = own.filter(|conjunct| !matches!(conjunct.source, Source::Document(_)));
                match self.wanted(Value::Node(self.evaluator.beside(Value::Node(part.node), schema))) {
                    Ok(wanted) => wanted.unwrap_or_else(|| self.in_words(fault, part.node, !is_scalar)),
                    // It fails whatever the document has here.
                    Err(fault) => return self.give_up(fault),
                }
            }
            _ => self.in_words(fault, part.node, !is_scalar),
        };
        self.add(part, cause)
    }

    /// Notes that a part cannot be tested. Only a limit ends the walk.
    fn give_up(&mut self, fault: &'a EvalError<'a>) -> Outcome<'a, ()> {
        self.error.get_or_insert(fault);
        if fault.severity == Severity::Limit { Err(fault) } else { Ok(()) }
    }

    /// The message of a fault. `is_whole` says that it is about a struct or a list as a whole.
    fn in_words(&self, fault: &'a EvalError<'a>, node: &'a Node<'a>, is_whole: bool) -> Cause {
        let message = match fault.arguments {
            // The author has chosen what the message shows.
            [Value::String(text)] if fault.template == AUTHORED => (*text).to_owned(),
            _ => self.writer.cause(fault, node),
        };
        if is_whole { Cause::Unfit(message) } else { Cause::Message(message) }
    }

    /// What a constraint asks for, unless that is anything at all, or has too many parts to say.
    fn wanted(&self, constraint: Value<'a>) -> Outcome<'a, Option<Cause>> {
        let is_test = |check: &Check<'_>| !matches!(check, Check::Bound(it, _) if !it.takes_regex());
        let is_tested = match self.evaluator.shape(constraint)? {
            Shape::Plain(Value::Check(check)) => is_test(check),
            Shape::Plain(Value::Type(Kinds::ANY)) => return Ok(None),
            Shape::Body(body) => {
                let body = self.evaluator.sound(body)?;
                if body.kinds.get() == Kinds::ANY && body.checks.is_empty() {
                    return Ok(None);
                }
                body.scalar().is_none()
                    && !body.is_composite()
                    && body.checks.iter().any(|(it, _)| is_test(it))
            }
            Shape::Plain(_) | Shape::Choice(_) => false,
        };
        let text = self.writer.value(constraint);
        Ok(Some(if is_tested { Cause::MustSatisfy(text) } else { Cause::MustBe(text) }))
    }

    /// Adds a violation, in the author's words if there are any.
    fn add(&mut self, part: Part<'a>, mut cause: Cause) -> Outcome<'a, ()> {
        if let Some((call, site)) = part.authored
            && let Err(fault) = self.evaluator.expression(call, &site)
            && fault.template == AUTHORED
        {
            let is_whole = matches!(cause, Cause::Unfit(_) | Cause::MustSatisfy(_))
                && part.found.is_some_and(|found| found.is_object() || found.is_array());
            cause = self.in_words(fault, part.node, is_whole);
        }
        let text = match &cause {
            Cause::MustBe(text) | Cause::MustSatisfy(text) | Cause::Message(text) | Cause::Unfit(text) => {
                text.len()
            }
            Cause::Required | Cause::NotAllowed => 0,
        };
        self.evaluator
            .budget
            .allocate(size_of::<Violation<'_>>() + size_of_val(self.path.as_slice()) + text)?;
        self.violations.push(Violation { path: self.path.clone(), found: part.found, cause });
        Ok(())
    }
}

/// The `error(...)` among the alternatives that a value was chosen from. CUE drops it once another alternative has no
/// conflict, though a required field may still be missing.
fn authored_alternative<'a>(shape: Shape<'a>) -> Option<(&'a Expr, Site<'a>)> {
    let body = match shape {
        Shape::Body(body) => body,
        Shape::Choice(choice) => choice.options.first()?.body()?,
        Shape::Plain(_) => return None,
    };
    body.decisions.iter().find_map(|decision| {
        let Alternatives::Written(terms, scope) = decision.alternatives else { return None };
        let call = terms.iter().map(|term| &term.value).find(|term| is_call_of_error(term))?;
        Some((call, Site { scope, node: body.node, context: Context::default() }))
    })
}

fn is_call_of_error(expr: &Expr) -> bool {
    let Kind::Call(callee, _) = &expr.kind else { return false };
    matches!(callee.kind, Kind::Function(it) if it.is_builtin("error"))
}

fn spell(path: &[Segment<'_>]) -> String {
    let steps = path.iter().map(|segment| match segment {
        Segment::Key(key) => format!(".{key}"),
        Segment::Index(index) => format!("[{index}]"),
    });
    steps.collect::<String>().trim_start_matches('.').to_owned()
}
