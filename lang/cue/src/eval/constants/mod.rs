//! What the fields of a program say whatever document they will be held against, as data that outlives the evaluation.
//!
//! Unification only ever adds constraints. So what is left out for depending on the document or on an unknown input
//! takes nothing back from the rest.

mod constraint;

use std::ptr;

use stile_lang::SourceDiagnostic;

use super::error::{AUTHORED, BOTTOM, COMPLAINT, EvalError, MISSING, Outcome, STRUCTURAL_CYCLE, Severity};
use super::node::{Body, Conjunct, Name, Node, Source};
use super::solve::Shape;
use super::value::{Check, Value};
use super::{Evaluator, MessageWriter};
use crate::kinds::Kinds;
use crate::syntax::ast::{Label, Presence};

pub use constraint::Constraint;

/// What is known of one value.
#[derive(Debug, Default)]
pub enum Known {
    /// Nothing is known.
    #[default]
    Nothing,
    /// No value fits.
    Bottom,
    /// The value is a scalar, or has only a type, bounds or validators.
    Leaf(Constraint),
    /// The value is a struct.
    Struct(KnownStruct),
    /// The value is a list.
    List(KnownList),
    /// The value fits one of several, of which this one may be the default.
    Either(Vec<Known>, Option<usize>),
}

/// What is known of a struct.
#[derive(Debug)]
pub struct KnownStruct {
    /// The fields that are named, in the order of their labels. The patterns have been applied to them.
    pub fields: Vec<(String, Presence, Known)>,
    /// Each pattern: what a label must fit, and what then holds for the field.
    pub patterns: Vec<(Known, Known)>,
    /// Whether no field is allowed that is neither named nor fits a pattern.
    pub is_closed: bool,
    /// Whether all its fields are known.
    pub is_whole: bool,
    /// Whether it is written as `{}`, rather than being empty because no condition in it holds.
    pub is_written_empty: bool,
}

/// What is known of a list.
#[derive(Debug)]
pub struct KnownList {
    /// The items that are written out.
    pub items: Vec<Known>,
    /// What holds for further items, if the list may have any.
    pub rest: Option<Box<Known>>,
    /// The validators of the list as a whole.
    pub constraint: Constraint,
    /// Whether all its items are known.
    pub is_whole: bool,
}

/// What some fields of a program come to without a document.
#[derive(Debug, Default)]
pub struct Constants {
    /// What is known of each field that was asked for.
    pub fields: Vec<Known>,
    /// What cannot be computed, and the contradictions that no document can avoid.
    pub errors: Vec<SourceDiagnostic>,
    /// The contradictions in parts that a document may lack.
    pub contradictions: Vec<SourceDiagnostic>,
}

/// How the walk came to a node.
#[derive(Clone, Copy)]
struct Way {
    /// Whether every document must have the node.
    is_certain: bool,
    /// Whether something that is not known may add to the node.
    is_partial: bool,
    /// How many values lie around the node.
    depth: usize,
}

struct Walk<'w, 'a> {
    evaluator: &'w Evaluator<'a>,
    writer: MessageWriter<'w>,
    constants: Constants,
    /// The faults that have been reported, since each reference to a part that fails has its fault too.
    reported: Vec<&'a EvalError<'a>>,
}

/// Nothing is known below this depth, so that walks over what is known can recurse.
const MAX_DEPTH: usize = 32;
/// How many faults are put into words.
const MAX_REPORTED: usize = 20;

impl<'a> Evaluator<'a> {
    /// An evaluator that reads its inputs as one with a document does, and concludes nothing that a document could change.
    pub(crate) fn before_a_document(self) -> Self {
        Self { awaits_document: true, hides_nulls: true, ..self }
    }

    /// Whether a document that is yet to come may add to a node. None adds to the top level, or to an input.
    pub(super) fn may_gain_data(&self, node: &'a Node<'a>) -> bool {
        let is_input = |field: &Node<'a>| {
            let mut conjuncts = field.conjuncts.iter();
            matches!(conjuncts.next().map(|it| it.source), Some(Source::Value(Value::Object(_))))
        };
        let top_level =
            || std::iter::once(node).chain(node.ancestors()).filter(|it| it.parent.is_some()).last();
        self.awaits_document && top_level().is_some_and(|field| !is_input(field.original()))
    }

    /// What is known of these fields of the root. Each declaration of one among `summed` is taken by itself, and only
    /// its faults count. Only a limit fails the whole.
    pub(crate) fn constants(
        &self,
        root: Value<'a>,
        (names, summed): (&[&'a str], &[&'a str]),
        source: &str,
    ) -> Outcome<'a, Constants> {
        let writer = MessageWriter { source, inputs: &[] };
        let mut walk =
            Walk { evaluator: self, writer, constants: Constants::default(), reported: Vec::new() };
        let way = Way { is_certain: true, is_partial: false, depth: 0 };
        let body = match self.shape(root) {
            Ok(Shape::Body(body)) => body.fault.get().filter(|it| it.is_fatal()).map_or(Ok(Some(body)), Err),
            other => other.map(|_| None),
        };
        let body = body.or_else(|fault| walk.fail(fault, way).map(|_| None))?;
        let field = |name| {
            self.field(body?, Label::regular(name)).filter(|field| field.presence.get() == Presence::Regular)
        };
        for name in names {
            let known = field(name).map(|field| walk.member(field, way)).transpose()?;
            walk.constants.fields.push(known.unwrap_or_default());
        }
        for field in summed.iter().filter_map(|name| field(name)) {
            for conjunct in field.conjuncts.iter() {
                walk.value(Value::Node(self.beside(Value::Node(field), [*conjunct])), way)?;
            }
        }
        Ok(walk.constants)
    }
}

impl<'a> Walk<'_, 'a> {
    /// What is known of a field or an item, apart from what an unknown input may add to it.
    fn member(&mut self, node: &'a Node<'a>, mut way: Way) -> Outcome<'a, Known> {
        self.evaluator.apply_filters(node)?;
        let is_unknown = |conjunct: &Conjunct<'a>| matches!(conjunct.source, Source::Value(Value::Bottom(fault)) if fault.severity == Severity::Unknown);
        if !node.conjuncts.iter().any(is_unknown) {
            return self.value(Value::Node(node), way);
        }
        way.is_partial = true;
        let known = node.conjuncts.iter().filter(|conjunct| !is_unknown(conjunct)).copied();
        self.value(Value::Node(self.evaluator.beside(Value::Node(node), known)), way)
    }

    fn value(&mut self, value: Value<'a>, mut way: Way) -> Outcome<'a, Known> {
        let evaluator = self.evaluator;
        way.depth += 1;
        if way.depth > MAX_DEPTH {
            return Ok(Known::Nothing);
        }
        let _depth = evaluator.descend()?;
        evaluator.budget.allocate(size_of::<Known>())?;
        match evaluator.shape(value) {
            Err(fault) => self.fail(fault, way),
            Ok(Shape::Body(body)) => self.body(body, way),
            Ok(Shape::Plain(plain)) => self.plain(plain, way),
            Ok(Shape::Choice(choice)) => {
                let each = Way { is_certain: false, ..way };
                let options = choice.options.iter().map(|option| self.value(Value::Node(option), each));
                let options = options.collect::<Outcome<'a, _>>()?;
                let default = match choice.defaults {
                    [only] if !way.is_partial => choice.options.iter().position(|it| ptr::eq(*it, *only)),
                    _ => None,
                };
                Ok(Known::Either(options, default))
            }
        }
    }

    /// What is known of a value that an input or a function has given.
    fn plain(&mut self, value: Value<'a>, way: Way) -> Outcome<'a, Known> {
        let evaluator = self.evaluator;
        if matches!(value, Value::Object(_) | Value::Record(_)) {
            let mut fields = Vec::new();
            for (key, member) in evaluator.plain_members(value)? {
                evaluator.budget.allocate(key.len())?;
                fields.push((key.to_owned(), Presence::Regular, self.value(member, way)?));
            }
            let (is_whole, is_written_empty) = (!way.is_partial, fields.is_empty());
            return Ok(KnownStruct {
                fields,
                patterns: Vec::new(),
                is_closed: false,
                is_whole,
                is_written_empty,
            }
            .sorted());
        }
        let check = if let Value::Check(check) = value { Some(check) } else { None };
        let constraint = Constraint::of(evaluator, value, check, self.writer.value(value))?;
        let Some(items) = evaluator.items(value)? else { return Ok(Known::Leaf(constraint)) };
        let items = items.iter(evaluator).map(|item| self.value(item, way)).collect::<Outcome<'a, _>>()?;
        Ok(Known::List(KnownList { items, rest: None, constraint, is_whole: !way.is_partial }))
    }

    fn body(&mut self, body: &'a Body<'a>, way: Way) -> Outcome<'a, Known> {
        if let Some(fault) = body.fault.get().filter(|fault| fault.is_fatal()) {
            return self.fail(fault, way);
        }
        let (evaluator, kinds) = (self.evaluator, body.kinds.get());
        // A struct that only has conditions has no type until one of them holds.
        if kinds == Kinds::STRUCT && body.is_composite() || kinds == Kinds::ANY && !body.filters.is_empty() {
            return self.structure(body, way);
        }
        let checks: Vec<_> = body.checks.iter().map(|(check, _)| *check).collect();
        let shown: Vec<_> = checks.iter().map(|check| self.writer.value(Value::Check(check))).collect();
        let is_list = kinds == Kinds::LIST && body.is_composite();
        let text = if is_list { shown.join(" & ") } else { self.writer.value(Value::Node(body.node)) };
        let is_whole = !way.is_partial && body.fault.get().is_none();
        if let Some(fault) = checks.iter().find_map(|check| self.misuse(check)) {
            return self.fail(fault.at(body.node.span(), body.node), Way { is_certain: true, ..way });
        }
        let mut constraint =
            Constraint::of(evaluator, body.scalar().unwrap_or(Value::Type(kinds)), checks, text)?;
        constraint.is_whole &= is_whole;
        if constraint.rules_out(&constraint, evaluator.budget) {
            let fault =
                evaluator.fatal("no value satisfies {text}", &[evaluator.string(&shown.join(" & "))?]);
            return self.fail(fault.at(body.node.span(), body.node), way);
        }
        if !is_list {
            return Ok(Known::Leaf(constraint));
        }
        let items =
            body.items.get().iter().map(|item| self.member(item, way)).collect::<Outcome<'a, Vec<_>>>()?;
        let mut rest = None;
        if !body.fixed_length.get() {
            let node = self.child(body, Name::Index(items.len()), body.rests.iter().copied());
            rest = Some(self.value(node, Way { is_certain: false, ..way })?.into());
        }
        Ok(Known::List(KnownList { items, rest, constraint, is_whole }))
    }

    /// Why a validator of quantities can test no value, if its own argument is no quantity.
    fn misuse(&self, check: &Check<'a>) -> Option<&'a EvalError<'a>> {
        let Check::Call(function, arguments @ [limit], site) = check else { return None };
        let is_of_quantities = matches!(function.full_name().as_str(), "k8s.AtLeast" | "k8s.AtMost");
        is_of_quantities.then(|| self.evaluator.validate_with(function, *limit, arguments, site).err())?
    }

    fn structure(&mut self, body: &'a Body<'a>, way: Way) -> Outcome<'a, Known> {
        let (evaluator, mut fields, mut patterns) = (self.evaluator, Vec::new(), Vec::new());
        for field in body.fields.iter().filter(|field| field.presence.get() != Presence::Absent) {
            let Some(label) = field.label().filter(|label| !label.hidden) else { continue };
            let presence = field.presence.get();
            let way = Way { is_certain: way.is_certain && presence != Presence::Optional, ..way };
            evaluator.budget.allocate(label.text.len())?;
            fields.push((label.text.to_owned(), presence, self.member(field, way)?));
        }
        let each = Way { is_certain: false, ..way };
        for filter in body.filters.iter() {
            let unknown = Value::Bottom(evaluator.awaited());
            let node = self.child(body, Name::Anonymous, [evaluator.pattern_value(filter, unknown)]);
            patterns.push((
                self.value(filter.labels, Way { is_partial: false, ..each })?,
                self.value(node, each)?,
            ));
        }
        let is_whole = !way.is_partial && body.fault.get().is_none();
        let (is_closed, is_written_empty) = (is_whole && evaluator.is_closed(body)?, body.is_written_empty());
        Ok(KnownStruct { fields, patterns, is_closed, is_whole, is_written_empty }.sorted())
    }

    fn child(
        &self,
        body: &'a Body<'a>,
        name: Name<'a>,
        conjuncts: impl IntoIterator<Item = Conjunct<'a>>,
    ) -> Value<'a> {
        let node = self.evaluator.alloc(Node::new(Some(body.node), name));
        for conjunct in conjuncts {
            node.conjuncts.push(self.evaluator, conjunct);
        }
        Value::Node(node)
    }

    /// Reports a fault, unless a document could mend it or the author means it to forbid a field.
    fn fail(&mut self, fault: &'a EvalError<'a>, way: Way) -> Outcome<'a, Known> {
        if fault.severity == Severity::Limit {
            return Err(fault);
        }
        // A recursive definition ends where the document does.
        if !fault.is_fatal() || fault.template == STRUCTURAL_CYCLE && !way.is_certain {
            return Ok(Known::Nothing);
        }
        let is_meant = !way.is_certain && matches!(fault.template, AUTHORED | BOTTOM);
        let is_new =
            self.reported.len() < MAX_REPORTED && !self.reported.iter().any(|it| ptr::eq(*it, fault));
        if is_new && !is_meant {
            self.reported.push(fault);
            let Constants { errors, contradictions, .. } = &mut self.constants;
            let list = if way.is_certain || fault.is_a_failure() { errors } else { contradictions };
            list.push(self.writer.diagnostic(fault));
        }
        Ok(Known::Bottom)
    }
}

impl EvalError<'_> {
    /// Whether something could not be computed, rather than two values being at odds.
    pub(super) fn is_a_failure(&self) -> bool {
        self.is_fatal() && matches!(self.template, MISSING | COMPLAINT)
    }
}

impl KnownStruct {
    fn sorted(mut self) -> Known {
        self.fields.sort_by(|a, b| a.0.cmp(&b.0));
        Known::Struct(self)
    }

    /// The field of this name.
    pub fn field(&self, name: &str) -> Option<(Presence, &Known)> {
        let position = self.fields.binary_search_by(|(own, ..)| own.as_str().cmp(name)).ok()?;
        self.fields.get(position).map(|(_, presence, known)| (*presence, known))
    }
}
