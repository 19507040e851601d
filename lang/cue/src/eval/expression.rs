//! Evaluates expressions to values, which may be nodes that have not been evaluated themselves.

use std::io::Write;

use stile_lang::Span;

use super::Evaluator;
use super::error::{BOTTOM, EvalError, Outcome, Severity};
use super::insert::constant;
use super::node::{Names, Site, Source};
use super::solve::Shape;
use super::value::{Check, Value};
use crate::kinds::Kinds;
use crate::stdlib::Function;
use crate::syntax::ast::{Binary, Expr, FieldName, Kind, Reference, Step, StepKind, Target};

impl<'a> Evaluator<'a> {
    pub(crate) fn expression(&self, expr: &'a Expr, site: &Site<'a>) -> Outcome<'a> {
        if let Some(value) = constant(&expr.kind) {
            return Ok(value);
        }
        let _depth = self.descend()?;
        let outcome = match &expr.kind {
            Kind::Reference(reference) => self.reference(reference, &[], site),
            Kind::Path(base, steps) => self.path(base, steps, site),
            Kind::Interpolation { bytes, parts } => self.interpolate(parts, *bytes, site),
            Kind::Function(function) => Ok(Value::Check(self.alloc(Check::Call(function, &[], *site)))),
            Kind::Call(callee, arguments) => self.call(callee, arguments, site),
            Kind::Unary(operator, operand) => {
                self.operand(operand, site).and_then(|value| self.unary(*operator, value))
            }
            Kind::Bound(comparison, limit) => {
                self.operand(limit, site).and_then(|limit| self.bound(*comparison, limit))
            }
            Kind::Chain(first, rest) => self.chain(first, rest, site),
            Kind::IsBottom(operand, wanted) => {
                self.is_bottom(operand, site).map(|found| (found == *wanted).into())
            }
            Kind::Bottom => self.refuse(BOTTOM, &[]),
            Kind::And(_) => self.unification(site, [Source::Expr(expr, site.scope)]),
            _ => Ok(Value::Node(self.anonymous(site, [Source::Expr(expr, site.scope)]))),
        };
        outcome.map_err(|fault| fault.at(Some(expr.span), site.node))
    }

    /// Evaluates `a & b` as an operand.
    pub(crate) fn unification(
        &self,
        site: &Site<'a>,
        sources: impl IntoIterator<Item = Source<'a>>,
    ) -> Outcome<'a> {
        let unified = Value::Node(self.anonymous(site, sources));
        if site.is_strict() {
            self.probe(unified)?;
        }
        Ok(unified)
    }

    /// The forced value of an expression.
    pub(super) fn operand(&self, expr: &'a Expr, site: &Site<'a>) -> Outcome<'a> {
        self.force(self.expression(expr, site)?).map_err(|fault| fault.at(Some(expr.span), site.node))
    }

    fn reference(&self, reference: &'a Reference, steps: &'a [Step], site: &Site<'a>) -> Outcome<'a> {
        let scope = std::iter::successors(Some(site.scope), |scope| scope.parent).nth(reference.up);
        let lost = || self.beyond("a name has lost its scope, which is a fault in Stile");
        match (scope.map(|scope| &scope.names), &reference.target) {
            (
                Some(Names::Struct(body, _)),
                Target::Field(FieldName { hidden: false, .. }) | Target::DynamicField(_),
            ) if self.may_gain_data(body.node) => Err(self.awaited()),
            (Some(Names::Struct(body, _)), Target::Field(name)) => self.own_field(body, name.label(), steps),
            (Some(Names::Struct(_, lets)), Target::Let(index)) => {
                lets.get(*index).copied().map(Value::Node).ok_or_else(lost)
            }
            (Some(Names::Struct(body, lets)), Target::DynamicField(index)) => {
                self.own_field(body, self.label(Value::Node(lets.get(*index).ok_or_else(lost)?))?, steps)
            }
            (Some(Names::Variables { key, .. }), Target::Key) => Ok(*key),
            (Some(Names::Variables { value, .. }), Target::Value) => Ok(*value),
            _ => Err(lost()),
        }
    }

    fn path(&self, base: &'a Expr, mut steps: &'a [Step], site: &Site<'a>) -> Outcome<'a> {
        let mut value = match &base.kind {
            Kind::Reference(reference) => self
                .reference(reference, steps, site)
                .map_err(|fault| fault.at(Some(base.span), site.node))?,
            _ => self.expression(base, site)?,
        };
        while let Some((step, rest)) = steps.split_first() {
            let selected = match (step.label(), &step.kind) {
                (Some(label), _) => self.select(value, label, rest),
                (_, StepKind::Slice(low, high)) => self.slice_of(value, [low, high], site),
                (_, StepKind::Index(index)) => {
                    self.operand(index, site).and_then(|index| self.index(value, index))
                }
                (_, StepKind::Field(name)) => self.select(value, name.label(), rest),
            };
            value =
                selected.map_err(|fault| fault.at(Some(Span::new(base.span.start, step.end)), site.node))?;
            steps = rest;
        }
        Ok(value)
    }

    fn slice_of(&self, value: Value<'a>, ends: [&'a Option<Box<Expr>>; 2], site: &Site<'a>) -> Outcome<'a> {
        let [low, high] =
            ends.map(|end| match end.as_ref().map(|end| self.operand(end, site)).transpose()? {
                None => Ok(None),
                Some(Value::Int(position @ 0..)) => Ok(usize::try_from(position).ok()),
                Some(other) => self.refuse("the end of a slice must be an int from 0, not {}", &[other]),
            });
        let (value, low, high) = (self.force(value)?, low?.unwrap_or(0), high?);
        if let Value::Bytes(bytes) = value {
            let high = high.unwrap_or(bytes.len());
            return bytes
                .get(low..high)
                .map(Value::Bytes)
                .ok_or_else(|| self.bad_slice(low, high, bytes.len()));
        }
        let Some(items) = self.items(value)? else { return self.refuse("cannot slice {}", &[value]) };
        self.sublist(items, low, high.unwrap_or(items.len()))
    }

    fn chain(&self, first: &'a Expr, rest: &'a [(Binary, Expr)], site: &Site<'a>) -> Outcome<'a> {
        let mut left = self.operand(first, site);
        for (operator, right) in rest {
            self.step()?;
            left = match (left, self.operand(right, site)) {
                (Ok(left), Ok(right)) => self.binary(*operator, left, right),
                (left, Err(fault)) => Err(fault.worse(left.err())),
                (fault, Ok(_)) => fault,
            };
        }
        left
    }

    fn interpolate(&self, parts: &'a [Expr], bytes: bool, site: &Site<'a>) -> Outcome<'a> {
        let (mut out, mut worst) = (Vec::with_capacity(64), None);
        for part in parts {
            let appended = self.operand(part, site).and_then(|value| self.append(value, &mut out));
            worst = appended.err().map(|fault| fault.at(Some(part.span), site.node).worse(worst)).or(worst);
        }
        match worst {
            Some(fault) => Err(fault),
            None if bytes => self.slice(&out).map(Value::Bytes),
            None => self.string(&readable(out)),
        }
    }

    fn append(&self, value: Value<'a>, out: &mut Vec<u8>) -> Outcome<'a, ()> {
        let written = match value {
            Value::Bool(flag) => write!(out, "{flag}"),
            Value::Int(small) => write!(out, "{small}"),
            Value::Decimal(number) => {
                self.budget.steps(number.cost())?;
                write!(out, "{number}")
            }
            _ => {
                let unfit =
                    || self.fatal("cannot interpolate {}; json.Marshal turns any value into text", &[value]);
                let text = value.as_bytes().ok_or_else(unfit)?;
                self.budget.allocate(text.len())?;
                out.write_all(text)
            }
        };
        written.map_err(|_| self.beyond("the memory limit was exceeded"))
    }

    /// The text of null, a bool or a number.
    pub(crate) fn spelling(&self, value: Value<'a>) -> Outcome<'a, String> {
        let mut out = Vec::new();
        self.append(if matches!(value, Value::Null) { "null".into() } else { value }, &mut out)?;
        Ok(String::from_utf8(out).unwrap_or_default())
    }

    /// The function that a field or a `let` holds.
    pub(crate) fn as_function(&self, callee: Value<'a>) -> Outcome<'a, &'static Function> {
        let check = match self.shape(callee)? {
            Shape::Plain(Value::Check(check)) => Some(check),
            Shape::Body(body) if body.checks.len() == 1 => body.checks.iter().next().map(|(check, _)| *check),
            _ => None,
        };
        match check {
            Some(Check::Call(function, [], _)) => Ok(function),
            _ => self.refuse("cannot call {}", &[self.force(callee)?]),
        }
    }

    fn is_bottom(&self, operand: &'a Expr, site: &Site<'a>) -> Outcome<'a, bool> {
        let fails = |fault: &'a EvalError<'a>| match fault.severity {
            Severity::Cycle | Severity::Unknown | Severity::Limit => Err(fault),
            _ => Ok(true),
        };
        self.expression(operand, &site.made_strict())
            .and_then(|value| self.is_open_ended(value))
            .or_else(fails)
    }

    /// Whether a value is a bare type or bound. A conflict anywhere in it is an error.
    fn is_open_ended(&self, value: Value<'a>) -> Outcome<'a, bool> {
        match self.by_default(self.shape(value)?)? {
            Shape::Plain(Value::List(_)) => self.probe(value).map(|()| false),
            Shape::Plain(plain) => Ok(matches!(plain, Value::Type(_) | Value::Check(_))),
            Shape::Choice(_) => Ok(false),
            Shape::Body(body) if !body.is_finished() => self.force(value).map(|_| false),
            Shape::Body(body) => {
                let is_top = self.sound(body)?.kinds.get() == Kinds::ANY && body.checks.is_empty();
                self.probe(value)?;
                Ok(!is_top && body.scalar().is_none() && !body.is_composite())
            }
        }
    }
}

/// Decodes bytes as UTF-8. Each invalid run becomes one replacement character.
fn readable(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            let continues_run = chunk.valid().is_empty() && !text.is_empty();
            text.push_str(chunk.valid());
            text.extend(
                (!chunk.invalid().is_empty() && !continues_run).then_some(char::REPLACEMENT_CHARACTER),
            );
        }
        text
    })
}
