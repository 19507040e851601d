//! Reads values: their defaults, fields and elements.

use super::Evaluator;
use super::error::{EvalError, MISSING, NOT_GIVEN, Outcome, Severity};
use super::node::{Body, Flag, Node};
use super::solve::Shape;
use super::value::{Items, Value};
use crate::kinds::Kinds;
use crate::syntax::ast::{Label, Presence, Step};

/// The rounds of tasks that give a node its scalar, and those that give it its members.
const SCALAR_ROUNDS: u8 = 2;
const MEMBER_ROUNDS: u8 = 3;

impl<'a> Evaluator<'a> {
    /// The body, or the error that it holds.
    pub(super) fn sound(&self, body: &'a Body<'a>) -> Outcome<'a, &'a Body<'a>> {
        body.fault.get().map_or(Ok(body), |fault| Err(self.met(fault)))
    }

    /// The default of a choice, if the choice has exactly one.
    pub(super) fn by_default(&self, shape: Shape<'a>) -> Outcome<'a, Shape<'a>> {
        match shape {
            Shape::Choice(choice) if choice.defaults.len() == 1 => {
                choice.defaults.first().map_or(Ok(shape), |default| self.shape(Value::Node(default)))
            }
            _ => Ok(shape),
        }
    }

    /// Evaluates a value to a scalar, a list or a struct, without looking at its members. Defaults are taken.
    pub(crate) fn force(&self, value: Value<'a>) -> Outcome<'a> {
        if value.is_scalar() {
            return Ok(value);
        }
        match self.by_default(self.shape(value)?)? {
            Shape::Plain(Value::Type(_) | Value::Check(_)) | Shape::Choice(_) => {
                Err(self.not_concrete(value))
            }
            Shape::Plain(plain) => Ok(plain),
            Shape::Body(body) => {
                if !body.is_finished() {
                    self.peek(body)?;
                }
                match self.sound(body)?.scalar() {
                    Some(scalar) => Ok(scalar),
                    None if body.is_composite() => Ok(Value::Node(body.node)),
                    None if body.is_finished() => Err(self.not_concrete(value)),
                    None => Err(self.cycle()),
                }
            }
        }
    }

    /// Gets as much of an unfinished body's value as can be had.
    fn peek(&self, body: &'a Body<'a>) -> Outcome<'a, ()> {
        self.rely_on(body.level.get());
        body.set(Flag::Peeked);
        if body.scalar().is_none() && !body.is_composite() {
            self.drain(body, SCALAR_ROUNDS)?;
        }
        if body.is(Flag::StructByDefault) && body.kinds.get() == Kinds::ANY {
            self.drain(body, MEMBER_ROUNDS)?;
        }
        Ok(())
    }

    pub(super) fn not_concrete(&self, value: Value<'a>) -> &'a EvalError<'a> {
        self.incomplete("the value is not concrete: it is only known to be {}", &[value])
    }

    /// The body of a forced struct or list, with all the members that it can be known to have.
    fn listed(&self, value: Value<'a>) -> Outcome<'a, Option<&'a Body<'a>>> {
        let Shape::Body(body) = self.by_default(self.shape(value)?)? else { return Ok(None) };
        if !body.is_finished() {
            self.peek(body)?;
            self.drain(body, MEMBER_ROUNDS)?;
            self.await_input(body, None)?;
            body.set(Flag::Listed);
        }
        self.sound(body).map(Some)
    }

    /// The elements of a forced value, if it is a list.
    pub(crate) fn items(&self, value: Value<'a>) -> Outcome<'a, Option<Items<'a>>> {
        Ok(match value {
            Value::Array(items) => Some(Items::Json(items)),
            Value::List(items) => Some(Items::Values(items)),
            _ => self
                .listed(value)?
                .filter(|body| body.kinds.get() == Kinds::LIST)
                .map(|body| Items::Nodes(body.items.get())),
        })
    }

    /// Whether a forced list ends in `...`.
    pub(crate) fn is_open_list(&self, list: Value<'a>) -> Outcome<'a, bool> {
        Ok(self.listed(list)?.is_some_and(|body| !body.fixed_length.get()))
    }

    fn is_present(&self, member: &serde_json::Value) -> bool {
        !(self.hides_nulls && member.is_null())
    }

    pub(super) fn plain_members(&self, value: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
        Ok(match value {
            Value::Object(members) => {
                self.budget.steps(members.len())?;
                let present = members.iter().filter(|(_, member)| self.is_present(member));
                present.map(|(key, member)| (key.as_str(), self.borrow(member))).collect()
            }
            Value::Record(members) => self.budget.steps(members.len()).map(|()| members.to_vec())?,
            _ => Vec::new(),
        })
    }

    /// The data of a forced struct, in the order that `for` gives.
    pub(crate) fn regular_fields(&self, value: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
        let Some(body) = self.listed(value)? else { return self.plain_members(value) };
        let regular = self
            .fields_by_arrival(body)?
            .into_iter()
            .filter(|field| field.presence.get() == Presence::Regular);
        let labelled = regular.filter_map(|field| {
            Some((field.label().filter(|label| !label.hidden)?.text, Value::Node(field)))
        });
        Ok(labelled.collect())
    }

    /// The data of a forced struct, in the order that `for` gives. A required field that was not given is an error.
    pub(crate) fn members(&self, value: Value<'a>) -> Outcome<'a, Vec<(&'a str, Value<'a>)>> {
        let is_unmet = |field: &&Node<'a>| {
            field.presence.get() == Presence::Required && field.label().is_some_and(|label| !label.hidden)
        };
        match self.listed(value)?.and_then(|body| body.members().find(is_unmet)) {
            Some(field) => Err(self.not_given(field)),
            None => self.regular_fields(value),
        }
    }

    fn not_given(&self, field: &'a Node<'a>) -> &'a EvalError<'a> {
        self.incomplete(NOT_GIVEN, &[]).at(field.span(), field)
    }

    /// `len` of a forced struct.
    pub(crate) fn field_count(&self, value: Value<'a>) -> Outcome<'a, usize> {
        match value {
            Value::Object(members) if !self.hides_nulls => Ok(members.len()),
            _ => Ok(self.regular_fields(value)?.len()),
        }
    }

    /// The value of a dynamic field's label.
    pub(super) fn label(&self, value: Value<'a>) -> Outcome<'a, Label<'a>> {
        match self.force(value)? {
            Value::String(text) => Ok(Label::regular(text)),
            other => self.refuse("a label must be a string, not {}", &[other]),
        }
    }

    /// Finds a field that is present, as seen from inside the struct. `steps` are what will be selected from it.
    pub(super) fn look_up(
        &self,
        body: &'a Body<'a>,
        label: Label<'a>,
        steps: &'a [Step],
    ) -> Outcome<'a, Option<&'a Node<'a>>> {
        if !body.is_finished() {
            self.prepare(body, label, steps)?;
            self.await_input(body, Some((label, steps)))?;
        }
        self.doubt(body, label, steps)?;
        let field = self.field(body, label).filter(|field| field.presence.get() == Presence::Regular);
        if field.is_none() && !body.is_finished() {
            self.rely_on(body.level.get());
            body.missed.push(self, label);
        }
        Ok(field)
    }

    pub(super) fn own_field(&self, body: &'a Body<'a>, label: Label<'a>, steps: &'a [Step]) -> Outcome<'a> {
        if let Some(field) = self.look_up(body, label, steps)? {
            return Ok(Value::Node(field));
        }
        let arguments = [label.text.into(), Value::Node(body.node)];
        if self.excludes(body, label)? {
            return self.refuse("the struct is closed, and has no field {label}{meant}", &arguments);
        }
        Err(self.missing(&arguments, body.is_finished()))
    }

    fn missing(&self, label_and_struct: &[Value<'a>], is_finished: bool) -> &'a EvalError<'a> {
        // All that a document could add to is unknown then, so this field stays missing.
        let is_final = is_finished && self.awaits_document;
        self.fault(if is_final { Severity::Fatal } else { Severity::Incomplete }, MISSING, label_and_struct)
    }

    pub(crate) fn select(&self, value: Value<'a>, label: Label<'a>, steps: &'a [Step]) -> Outcome<'a> {
        self.budget.scan(label.text.len())?;
        let plain = match self.by_default(self.shape(value)?)? {
            Shape::Plain(plain) => plain,
            Shape::Choice(_) => return Err(self.not_concrete(value)),
            Shape::Body(body) => {
                let kinds = self.sound(body)?.kinds.get();
                if !body.is_finished() || kinds == Kinds::STRUCT || self.field(body, label).is_some() {
                    return self.own_field(body, label, steps);
                }
                body.scalar().unwrap_or(Value::Type(kinds))
            }
        };
        let found = match plain {
            Value::Object(members) => members
                .get(label.text)
                .filter(|member| self.is_present(member))
                .map(|member| self.borrow(member)),
            Value::Record(members) => {
                self.budget.scan(members.len() * size_of::<&str>())?;
                members.iter().find(|(key, _)| *key == label.text).map(|(_, member)| *member)
            }
            _ if plain.kinds().meets(Kinds::STRUCT) => return Err(self.not_concrete(value)),
            _ => {
                let template = "cannot select the field {label} from {}; \
                                if it may be that, guard with `if {source} != _|_`";
                return self.refuse(template, &[label.text.into(), plain]);
            }
        };
        found.filter(|_| !label.hidden).ok_or_else(|| self.missing(&[label.text.into(), plain], true))
    }

    /// The field at `path` below the root, if there is one. Faults elsewhere in the structs on the way
    /// do not count.
    pub(crate) fn find(&self, mut value: Value<'a>, path: &[&'a str]) -> Outcome<'a, Option<Value<'a>>> {
        for (depth, name) in path.iter().enumerate() {
            let label = Label::regular(name);
            let found = match self.by_default(self.shape(value)?)? {
                Shape::Body(body) if depth == 0 || body.fault.get().is_none() => {
                    let required =
                        self.field(body, label).filter(|field| field.presence.get() == Presence::Required);
                    required.map_or(Ok(()), |field| Err(self.not_given(field)))?;
                    self.look_up(body, label, &[])?.map(Value::Node)
                }
                _ => self
                    .members(self.force(value)?)?
                    .into_iter()
                    .find(|(key, _)| key == name)
                    .map(|(_, member)| member),
            };
            let Some(found) = found else { return Ok(None) };
            value = found;
        }
        Ok(Some(value))
    }

    pub(super) fn index(&self, value: Value<'a>, index: Value<'a>) -> Outcome<'a> {
        let position = match index {
            Value::String(key) => return self.select(value, Label::regular(key), &[]),
            Value::Int(position) => usize::try_from(position).ok(),
            Value::Decimal(number) if number.is_int && number.is_zero() => Some(0),
            _ => return self.refuse("an index must be an int or a string, not {}", &[index]),
        };
        let list = self.force(value)?;
        let Some(items) = self.items(list)? else {
            return self.refuse("cannot take element {} of {}", &[index, list]);
        };
        if let Some(item) = position.and_then(|position| items.get(position, self)) {
            return Ok(item);
        }
        let (template, arguments) =
            ("the index {} is out of range: the list has {} elements", [index, items.len().into()]);
        let may_grow = position.is_some() && self.is_open_list(list)?;
        Err(if may_grow { self.incomplete(template, &arguments) } else { self.fatal(template, &arguments) })
    }

    pub(crate) fn sublist(&self, items: Items<'a>, low: usize, high: usize) -> Outcome<'a> {
        let part = match items {
            Items::Json(items) => items.get(low..high).map(Value::Array),
            Items::Values(items) => items.get(low..high).map(Value::List),
            Items::Nodes(items) => {
                let copy = |nodes: &[&'a Node<'a>]| self.list(nodes.iter().map(|node| Ok(Value::Node(node))));
                items.get(low..high).map(copy).transpose()?
            }
        };
        part.ok_or_else(|| self.bad_slice(low, high, items.len()))
    }

    pub(crate) fn bad_slice(&self, low: usize, high: usize, length: usize) -> &'a EvalError<'a> {
        self.fatal(
            "the slice {}:{} is out of range: the length is {}",
            &[low.into(), high.into(), length.into()],
        )
    }
}
