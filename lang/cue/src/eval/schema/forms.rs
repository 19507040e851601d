//! Takes a term apart one level at a time, with the patterns and the `...` that an export would drop.

use serde_json::Value as Json;
use stile_lang::SourceDiagnostic;

use super::{Evaluation, Term};
use crate::eval::error::Outcome;
use crate::eval::node::{Body, Name, Node, Source};
use crate::eval::solve::Shape;
use crate::eval::value::Value;
use crate::eval::{Evaluator, FieldOrder};
use crate::kinds::Kinds;
use crate::syntax::ast::{Expr, Kind, Label, Presence};

/// The top level of a term.
pub enum Form<'a> {
    /// The term is null, a bool, a number or text.
    Scalar(Json),
    /// The term is a struct.
    Struct(Struct<'a>),
    /// The term is a list.
    List(List<'a>),
    /// The term is `_` or a bare type, and so has no value of its own.
    Type,
}

/// A struct, whose fields have yet to be computed.
pub struct Struct<'a> {
    /// Each label with its term, and whether the field is optional.
    pub fields: Vec<(&'a str, Term<'a>, bool)>,
    /// Whether the struct is written as `{}`, rather than being empty because no condition in it holds.
    pub is_written_empty: bool,
    /// The body, if it has patterns.
    patterned: Option<&'a Body<'a>>,
}

/// A list, whose items have yet to be computed.
pub struct List<'a> {
    /// The items that are written out.
    pub items: Vec<Term<'a>>,
    /// The body, if the list ends in `...`.
    open: Option<&'a Body<'a>>,
}

impl Struct<'_> {
    /// Whether the struct may say something of fields that it does not name.
    pub fn has_patterns(&self) -> bool {
        self.patterned.is_some()
    }
}

impl List<'_> {
    /// Whether the list ends in `...`.
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}

impl<'a> Evaluation<'a> {
    /// Computes the top level of a term. Defaults are taken.
    pub fn form(&self, term: Term<'a>) -> Result<Form<'a>, SourceDiagnostic> {
        self.report(self.evaluator.form(term.0).map_err(|fault| match term.0 {
            Value::Node(node) => fault.at(node.span(), node),
            _ => fault,
        }))
    }

    /// What the patterns of a struct say of a field that it does not name, if any matches.
    pub fn by_pattern(&self, of: &Struct<'a>, key: &'a str) -> Result<Option<Term<'a>>, SourceDiagnostic> {
        let (evaluator, label) = (&self.evaluator, Label::regular(key));
        let is_named =
            |body| evaluator.field(body, label).is_some_and(|it| it.presence.get() != Presence::Absent);
        let Some(body) = of.patterned.filter(|body| !is_named(body)) else { return Ok(None) };
        let node =
            evaluator.alloc(Node { owner: Some(body), ..Node::new(Some(body.node), Name::Field(label)) });
        self.report(evaluator.apply_filters(node))?;
        Ok((!node.conjuncts.is_empty()).then_some(Term(Value::Node(node))))
    }

    /// What a list says after its `...` of an item that it does not write out, if it says anything.
    pub fn rest(&self, of: &List<'a>, index: usize) -> Option<Term<'a>> {
        let is_top = |source| matches!(source, Source::Expr(expr, _) if Expr::is_top(expr));
        let body = of.open.filter(|body| !body.rests.iter().all(|rest| is_top(rest.source)))?;
        let node = self.evaluator.alloc(Node::new(Some(body.node), Name::Index(index)));
        for rest in body.rests.iter() {
            node.conjuncts.push(&self.evaluator, *rest);
        }
        Some(Term(Value::Node(node)))
    }

    /// The term, in which each field that is only given a type has the document's value, so that other fields can
    /// refer to that. None if the document has no such field. Lists and patterns are not entered.
    pub fn reading(
        &self,
        mut term: Term<'a>,
        document: &'a Json,
    ) -> Result<Option<Term<'a>>, SourceDiagnostic> {
        let mut has_read = false;
        // A condition on one such field may declare another.
        while let Some(read) = self.report(self.evaluator.read_by(term.0, document))? {
            (term, has_read) = (Term(Value::Node(self.evaluator.with_data(term, Source::Value(read)))), true);
        }
        Ok(has_read.then_some(term))
    }
}

impl<'a> Evaluator<'a> {
    fn form(&self, value: Value<'a>) -> Outcome<'a, Form<'a>> {
        let body = match self.by_default(self.shape(value)?)? {
            Shape::Body(body) => Some(self.sound(body)?),
            Shape::Plain(Value::Type(_)) => return Ok(Form::Type),
            Shape::Plain(_) | Shape::Choice(_) => None,
        };
        if body.is_some_and(|body| body.scalar().is_none() && !body.is_composite() && body.checks.is_empty())
        {
            return Ok(Form::Type);
        }
        let value = self.force(value)?;
        if value.kinds() == Kinds::STRUCT {
            return self.struct_form(value, body).map(Form::Struct);
        }
        let Some(items) = self.items(value)? else {
            return self.export(value, FieldOrder::Any).map(Form::Scalar);
        };
        self.budget.steps(items.len())?;
        let open = body.filter(|body| !body.fixed_length.get());
        Ok(Form::List(List { items: items.iter(self).map(Term).collect(), open }))
    }

    fn struct_form(&self, value: Value<'a>, body: Option<&'a Body<'a>>) -> Outcome<'a, Struct<'a>> {
        let Some(body) = body else {
            let fields =
                self.plain_members(value)?.into_iter().map(|(key, member)| (key, Term(member), false));
            let fields: Vec<_> = fields.collect();
            return Ok(Struct { is_written_empty: fields.is_empty(), fields, patterned: None });
        };
        self.budget.steps(body.fields.len())?;
        let fields = body.fields.iter().filter_map(|field| {
            let (label, presence) = (field.label().filter(|label| !label.hidden)?, field.presence.get());
            let is_optional = presence == Presence::Optional;
            (presence != Presence::Absent).then_some((label.text, Term(Value::Node(field)), is_optional))
        });
        Ok(Struct {
            fields: fields.collect(),
            is_written_empty: body.is_written_empty(),
            patterned: Some(body).filter(|body| !body.filters.is_empty()),
        })
    }

    /// The parts of a document for which a struct has fields with only a type, if there are any.
    fn read_by(&self, value: Value<'a>, document: &'a Json) -> Outcome<'a, Option<Value<'a>>> {
        let _depth = self.descend()?;
        let Json::Object(members) = document else { return Ok(None) };
        // A fault may be for want of these very values. If it is not, it is met again later.
        let Ok(Shape::Body(body)) = self.shape(value).and_then(|shape| self.by_default(shape)) else {
            return Ok(None);
        };
        let mut read = Vec::new();
        for field in body.fields.iter().filter(|field| field.presence.get() != Presence::Absent) {
            self.step()?;
            let Some(label) = field.label().filter(|label| !label.hidden) else { continue };
            let Some(member) = members.get(label.text).filter(|member| !member.is_null()) else { continue };
            let is_type = |source| matches!(source, Source::Expr(Expr { kind: Kind::Type(_), .. }, _));
            if field.conjuncts.iter().all(|conjunct| is_type(conjunct.source)) {
                read.push((label.text, self.borrow(member)));
            } else if let Some(inner) = self.read_by(Value::Node(field), member)? {
                read.push((label.text, inner));
            }
        }
        Ok(if read.is_empty() { None } else { Some(Value::Record(self.slice(&read)?)) })
    }
}
