//! Merges one conjunct into a body.

use serde_json::Value as Json;
use stile_lang::Span;

use super::Evaluator;
use super::closedness::Role;
use super::disjunction::Alternatives;
use super::error::{CONFLICT, LENGTHS, Outcome, Severity};
use super::node::{Body, Conjunct, Context, Flag, Name, Node, Scope, Source};
use super::schedule::Work;
use super::solve::Shape;
use super::value::{Items, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::{Element, Expr, Kind, List};

impl<'a> Evaluator<'a> {
    /// Does at once what needs no other value, and leaves the rest as tasks. An error is fatal.
    pub(super) fn insert(&self, body: &'a Body<'a>, conjunct: Conjunct<'a>) -> Outcome<'a, ()> {
        let _depth = self.descend()?;
        let context = conjunct.context;
        match conjunct.source {
            Source::Expr(expr, scope) => self.insert_expression(body, expr, scope, context),
            Source::Value(Value::Node(target)) => {
                self.defer(body, Work::Copy(target), context);
                Ok(())
            }
            Source::Value(value) => self.insert_value(body, value, context, None),
            Source::Closed(value) => {
                self.insert(body, self.enclose(context, Role::Close, body).with(Source::Value(*value)))
            }
            Source::Places(yielded) => {
                self.reserve_fields(body, yielded)?;
                if !body.fields.is_empty() {
                    body.set(Flag::StructByDefault);
                }
                Ok(())
            }
            Source::AnyOf(values) => self.choose(body, Alternatives::Values(values), context),
            Source::Data(node) => self.insert_data(body, node, context),
            Source::Document(json) => self.insert_document(body, json, context),
        }
    }

    fn insert_expression(
        &self,
        body: &'a Body<'a>,
        expr: &'a Expr,
        scope: &'a Scope<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let span = Some(expr.span);
        match &expr.kind {
            Kind::Struct(literal) => return self.insert_struct(body, literal, expr.span, scope, context),
            Kind::List(list) => {
                self.ground(body, Value::List(&[]), context, span)?;
                if list.elements.iter().any(|element| matches!(element, Element::Comprehension(_))) {
                    self.defer(body, Work::List(list, scope), context);
                } else {
                    let elements = self.elements(list, body.node, scope, context)?;
                    self.insert_list(body, list, &elements, scope, context)?;
                }
            }
            Kind::And(terms) => {
                return terms
                    .iter()
                    .try_for_each(|term| self.insert(body, context.with(Source::Expr(term, scope))));
            }
            Kind::Or(terms) => return self.choose(body, Alternatives::Written(terms, scope), context),
            Kind::Alias(_, value) => {
                let own = if self.may_gain_data(body.node) {
                    Value::Bottom(self.awaited())
                } else {
                    Value::Node(body.node)
                };
                let scope = self.variables(Some(scope), Value::Null, own);
                return self.insert(body, context.with(Source::Expr(value, scope)));
            }
            Kind::Constant(_, value) => return self.insert(body, context.with(Source::Expr(value, scope))),
            kind => match constant(kind) {
                Some(value) => return self.insert_value(body, value, context, span),
                None => self.defer(body, Work::Compute(expr, scope), context),
            },
        }
        Ok(())
    }

    pub(super) fn insert_value(
        &self,
        body: &'a Body<'a>,
        value: Value<'a>,
        context: Context<'a>,
        span: Option<Span>,
    ) -> Outcome<'a, ()> {
        match value {
            Value::Node(target) => self.copy(body, target, None, context),
            Value::Bottom(fault) if fault.is_fatal() => Err(fault),
            Value::Bottom(fault) => {
                if fault.severity == Severity::Unknown {
                    body.set(Flag::AwaitsInput);
                }
                body.fail(fault);
                Ok(())
            }
            Value::Object(_) | Value::Record(_) => {
                self.ground(body, Value::Record(&[]), context, span)?;
                let members = self.plain_members(value)?;
                self.insert_members(
                    body,
                    members.into_iter().map(|(key, value)| (key, Source::Value(value))),
                    context,
                )
            }
            Value::Array(items) => self.insert_items(body, Items::Json(items), Source::Value, context),
            Value::List(items) => self.insert_items(body, Items::Values(items), Source::Value, context),
            Value::Check(check) => {
                self.ground(body, value, context, span)?;
                body.checks.push(self, (check, span));
                self.admit_for_validator(body, check, context);
                Ok(())
            }
            _ => self.ground(body, value, context, span),
        }
    }

    fn insert_data(&self, body: &'a Body<'a>, node: &'a Node<'a>, context: Context<'a>) -> Outcome<'a, ()> {
        let data =
            |value| if let Value::Node(node) = value { Source::Data(node) } else { Source::Value(value) };
        match self.shape(Value::Node(node)).and_then(|shape| self.by_default(shape)) {
            Ok(Shape::Body(source)) if source.is_composite() => {
                let value = Value::Node(source.node);
                if source.kinds.get() == Kinds::LIST {
                    return self.insert_items(body, Items::Nodes(source.items.get()), data, context);
                }
                self.ground(body, Value::Record(&[]), context, None)?;
                let members = self.regular_fields(value)?;
                self.insert_members(body, members.into_iter().map(|(key, value)| (key, data(value))), context)
            }
            Ok(Shape::Plain(value)) => self.insert_value(body, value, context, None),
            _ => self.insert(body, context.with(Source::Value(Value::Node(node)))),
        }
    }

    fn insert_document(&self, body: &'a Body<'a>, json: &'a Json, context: Context<'a>) -> Outcome<'a, ()> {
        match json {
            Json::Object(members) => {
                self.ground(body, Value::Record(&[]), context, None)?;
                self.budget.steps(members.len())?;
                let given = members.iter().filter(|(_, member)| !member.is_null());
                self.insert_members(
                    body,
                    given.map(|(key, it)| (key.as_str(), Source::Document(it))),
                    context,
                )
            }
            Json::Array(items) => {
                self.ground(body, Value::List(&[]), context, None)?;
                self.budget.steps(items.len())?;
                self.extend_list(body, &items.iter().map(Source::Document).collect::<Vec<_>>(), None, context)
            }
            scalar => self.insert_value(body, self.borrow(scalar), context, None),
        }
    }

    /// Narrows the body, and notes if that shows it to be more than a cycle.
    pub(super) fn ground(
        &self,
        body: &'a Body<'a>,
        value: Value<'a>,
        context: Context<'a>,
        span: Option<Span>,
    ) -> Outcome<'a, ()> {
        if !context.cyclic && !matches!(value, Value::Type(Kinds::ANY)) {
            body.set(Flag::Grounded);
        }
        self.narrow(body, value, span)
    }

    /// Meets the body's type and scalar with those of `value`. An empty record or list stands for any.
    pub(super) fn narrow(&self, body: &'a Body<'a>, value: Value<'a>, span: Option<Span>) -> Outcome<'a, ()> {
        let (known, kinds) = (body.witness.get(), body.kinds.get().and(value.kinds()));
        let both_scalars = known.is_scalar() && value.is_scalar();
        if kinds == Kinds::NONE || (both_scalars && !self.same_scalar(known, value)?) {
            let shown = if known.kinds().meets(value.kinds()) && !both_scalars {
                Value::Type(body.kinds.get())
            } else {
                known
            };
            // The caret goes to whichever side is in the program.
            let earlier = body.witness_span.get();
            let from = earlier.filter(|_| span.is_some()).map_or(Value::Null, |earlier| earlier.start.into());
            let fault = self.fatal(CONFLICT, &[shown, from, value]);
            return Err(fault.at(span.or(earlier), body.node));
        }
        let concrete = value.is_scalar() || matches!(value, Value::Record(_) | Value::List(_));
        // Of `1.5` and `1.50`, the first one stands.
        if body.kinds.replace(kinds) != kinds || (concrete && !both_scalars) {
            body.witness.set(value);
            body.witness_span.set(span.filter(|span| span.end > 0));
        }
        Ok(())
    }

    pub(super) fn insert_list(
        &self,
        body: &'a Body<'a>,
        list: &'a List,
        elements: &[Source<'a>],
        scope: &'a Scope<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let rest = list.rest.as_ref().map(|rest| Source::Expr(rest, scope));
        self.extend_list(body, elements, rest, context)
    }

    fn insert_items(
        &self,
        body: &'a Body<'a>,
        items: Items<'a>,
        source: impl Fn(Value<'a>) -> Source<'a>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        self.ground(body, Value::List(&[]), context, None)?;
        self.budget.steps(items.len())?;
        self.extend_list(body, &items.iter(self).map(source).collect::<Vec<_>>(), None, context)
    }

    fn extend_list(
        &self,
        body: &'a Body<'a>,
        elements: &[Source<'a>],
        rest: Option<Source<'a>>,
        context: Context<'a>,
    ) -> Outcome<'a, ()> {
        let (known, context) = (body.items.get(), context.inherited());
        if (elements.len() > known.len() && body.fixed_length.get())
            || (elements.len() < known.len() && rest.is_none())
        {
            return self.refuse(LENGTHS, &[known.len().into(), elements.len().into()]);
        }
        if elements.len() > known.len() {
            let mut items = known.to_vec();
            for index in known.len()..elements.len() {
                self.step()?;
                let item =
                    self.alloc(Node { owner: Some(body), ..Node::new(Some(body.node), Name::Index(index)) });
                body.rests.iter().try_for_each(|rest| self.add_conjunct(body, item, *rest))?;
                items.push(item);
            }
            body.items.set(self.slice(&items)?);
            if body.is(Flag::Listed) {
                body.set(Flag::Changed);
            }
        }
        let rest = rest.map(|rest| *body.rests.push(self, context.with(rest)));
        body.fixed_length.set(body.fixed_length.get() || rest.is_none());
        let conjuncts = elements.iter().map(|element| context.with(*element)).chain(rest.into_iter().cycle());
        body.items
            .get()
            .iter()
            .zip(conjuncts)
            .try_for_each(|(item, conjunct)| self.add_conjunct(body, item, conjunct))
    }
}

/// The value of a literal scalar or a basic type.
pub(super) fn constant(kind: &Kind) -> Option<Value<'_>> {
    Some(match kind {
        Kind::Null => Value::Null,
        Kind::Bool(flag) => Value::Bool(*flag),
        Kind::Int(small) => Value::Int(*small),
        Kind::Decimal(number) => Value::Decimal(number),
        Kind::String(text) => Value::String(text),
        Kind::Bytes(bytes) => Value::Bytes(bytes),
        Kind::Type(kinds) => Value::Type(*kinds),
        _ => return None,
    })
}
