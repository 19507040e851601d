//! Works out the edits that write `set` or `defaults` into an object, by walking the two side by side.

mod building;
mod lists;

use jsonptr::PointerBuf;
use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_cue::{Evaluation, Form, Struct, Term};
use stile_engine::model::{Amount, member, same_value};

use stile_engine::object::patch::{Action, Edit, unescape};
use stile_lang::{Budget, SourceDiagnostic};

use crate::kubernetes;

type Outcome<T = ()> = Result<T, SourceDiagnostic>;

/// What one output comes to.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) edits: Vec<Edit>,
    /// Why each default that was left out could not be computed.
    pub(crate) left_out: Vec<SourceDiagnostic>,
    /// Whether the output may have more to write in its own result.
    pub(crate) is_provisional: bool,
}

/// One walk through an output.
pub(crate) struct Overlay<'e, 'a> {
    pub(crate) cue: &'e Evaluation<'a>,
    pub(crate) budget: &'e Budget,
    /// Whether the output is `set`, and not `defaults`.
    pub(crate) overwrites: bool,
    /// Where the walk is in the object.
    pub(crate) path: PointerBuf,
    /// The pod spec that the walk is in, or else null.
    pub(crate) pod_spec: &'a Value,
    pub(crate) plan: &'e mut Plan,
}

impl<'a> Overlay<'_, 'a> {
    /// Writes a term into what is there, with the term's fields that only have a type standing for that.
    pub(crate) fn enter(&mut self, term: Term<'a>, found: &'a Value, schema: &Schema) -> Outcome {
        let reading = self.cue.reading(term, found)?;
        self.plan.is_provisional |= reading.is_some();
        self.change(reading.unwrap_or(term), found, schema)
    }

    fn change(&mut self, term: Term<'a>, found: &'a Value, schema: &Schema) -> Outcome {
        if !self.overwrites && !found.is_object() && !found.is_array() {
            return Ok(());
        }
        let _depth = self.budget.descend()?;
        match (self.cue.form(term)?, found) {
            (Form::Struct(fields), Value::Object(_)) => self.change_struct(&fields, found, schema),
            (Form::List(list), Value::Array(items)) => self.change_list(&list, found, items, schema),
            _ if !self.overwrites => Ok(()),
            (Form::Scalar(Value::Null), _) => self.edit(Action::Remove),
            (form, _) => match self.build_form(form, schema)? {
                Some(value) if !is_same(&value, found, schema) => self.edit(Action::Replace(value)),
                _ => Ok(()),
            },
        }
    }

    fn change_struct(&mut self, of: &Struct<'a>, found: &'a Value, schema: &Schema) -> Outcome {
        let (first, outer) = (self.plan.edits.len(), self.pod_spec);
        if schema.struct_name() == Some("core.v1.PodSpec") {
            self.pod_spec = found;
        }
        for &(key, term, is_optional) in &of.fields {
            match member(found, key) {
                // The API server sends an empty `resources` even for a container that may have none.
                _ if !self.may_have(found, schema, key) => {}
                Value::Null if is_optional => {}
                Value::Null => self.add_member(key, term, found, schema)?,
                there => self.at(key, |it| it.change(term, there, schema.member(key)))?,
            }
        }
        let members = found.as_object().filter(|_| of.has_patterns()).into_iter().flatten();
        for (key, there) in members.filter(|(_, there)| !there.is_null()) {
            if let Some(term) = self.cue.by_pattern(of, key)? {
                self.at(key, |it| it.enter(term, there, schema.member(key)))?;
            }
        }
        if self.defaults_resources(schema) {
            self.fit_amounts(first, found);
        }
        self.pod_spec = outer;
        Ok(())
    }

    /// Adds a field that a struct lacks, unless Kubernetes would refuse it beside the others.
    fn add_member(&mut self, key: &str, term: Term<'a>, found: &Value, schema: &Schema) -> Outcome {
        let members = found.as_object().filter(|_| schema.type_() == Type::Struct).into_iter().flatten();
        let rivals = members
            .filter(|(other, there)| !there.is_null() && kubernetes::are_exclusive(schema, key, other));
        let rivals: Vec<_> = rivals.map(|(other, _)| other).collect();
        if !self.overwrites && (!rivals.is_empty() || !self.takes_default(schema, found, key)) {
            return Ok(());
        }
        let before = self.plan.edits.len();
        self.at(key, |it| {
            it.build(term, schema.member(key))?.map_or(Ok(()), |value| it.edit(Action::Add(value)))
        })?;
        if self.plan.edits.len() > before {
            rivals.into_iter().try_for_each(|rival| self.at(rival, |it| it.edit(Action::Remove)))?;
        }
        Ok(())
    }

    /// Whether a default may be given for a member of a struct or a map, which is null if it is new.
    fn takes_default(&self, schema: &Schema, found: &Value, key: &str) -> bool {
        let is_of_a_container =
            || self.path.tokens().any(|step| matches!(step.encoded(), "containers" | "initContainers"));
        if schema.type_() == Type::Map && schema.member(key).type_() == Type::Quantity {
            return !(kubernetes::is_sized_whole(self.pod_spec, key) && is_of_a_container());
        }
        kubernetes::takes_default(schema, found, key, self.pod_spec)
    }

    /// Whether the struct at the current path, if it is a container, may have a field.
    fn may_have(&self, found: &Value, schema: &Schema, key: &str) -> bool {
        let list = || self.path.parent().and_then(|list| list.last());
        !matches!(schema.struct_name(), Some("core.v1.Container" | "core.v1.EphemeralContainer"))
            || list().is_none_or(|list| kubernetes::may_have(list.encoded(), found, key))
    }

    /// Whether the walk gives defaults to a struct of requests and limits.
    fn defaults_resources(&self, schema: &Schema) -> bool {
        !self.overwrites && schema.struct_name() == Some("core.v1.ResourceRequirements")
    }

    /// Fits the amounts that the edits from `first` on add to the `resources` at the current path.
    fn fit_amounts(&mut self, first: usize, resources: &Value) {
        let mut defaults = Vec::new();
        for Edit { path, action } in self.plan.edits.iter_mut().skip(first) {
            let Some(below) = path.strip_prefix(self.path.as_str()).and_then(|it| it.strip_prefix('/'))
            else {
                continue;
            };
            match (below.split_once('/'), action) {
                (Some((section, name)), Action::Add(amount)) => {
                    defaults.push((section, unescape(name).into(), amount))
                }
                (None, Action::Add(amounts)) => defaults.extend(kubernetes::amounts_of(below, amounts)),
                _ => {}
            }
        }
        kubernetes::fit_amounts(resources, defaults);
    }

    /// Does some work one step further down.
    fn at(&mut self, step: &str, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.path.push_back(step);
        let outcome = work(self);
        self.path.pop_back();
        self.tolerate(outcome).map(drop)
    }

    /// Leaves out a default that cannot be computed, since a default must not deny a request. A limit still does, or
    /// padding an object would switch its defaults off.
    pub(crate) fn tolerate<T>(&mut self, outcome: Outcome<T>) -> Outcome<Option<T>> {
        match outcome {
            Err(error) if !self.overwrites && self.budget.breach().is_none() => {
                self.budget.allocate(error.message.len())?;
                self.plan.left_out.push(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    fn edit(&mut self, action: Action) -> Outcome {
        self.budget.allocate(size_of::<Edit>() + self.path.len())?;
        self.plan.edits.push(Edit { path: self.path.to_string(), action });
        Ok(())
    }
}

/// Whether a value is there already. The API server spells a quantity in its own way.
pub(crate) fn is_same(wanted: &Value, found: &Value, schema: &Schema) -> bool {
    same_value(wanted, found)
        || schema.type_() == Type::Quantity
            && Amount::from_json(wanted).is_some_and(|it| Some(it) == Amount::from_json(found))
}
