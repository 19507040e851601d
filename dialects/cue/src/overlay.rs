//! Works out the edits that write `set` or `defaults` into an object, by walking the two side by side.

use jsonptr::PointerBuf;
use serde_json::{Map, Value};
use stile_api::schema::{Schema, Type};
use stile_cue::{Evaluation, Form, List, Struct, Term};
use stile_engine::model::{Amount, member, same_value};
use stile_engine::object::guards::{has_same_keys, is_same_item, list_keys};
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
        let first = self.plan.edits.len();
        for &(key, term, is_optional) in &of.fields {
            match member(found, key) {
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
        if !self.overwrites && schema.struct_name() == Some("core.v1.ResourceRequirements") {
            self.fit_amounts(first, found);
        }
        Ok(())
    }

    /// Adds a field that a struct lacks, unless Kubernetes would refuse it beside the others.
    fn add_member(&mut self, key: &str, term: Term<'a>, found: &Value, schema: &Schema) -> Outcome {
        let members = found.as_object().filter(|_| schema.type_() == Type::Struct).into_iter().flatten();
        let rivals = members
            .filter(|(other, there)| !there.is_null() && kubernetes::are_exclusive(schema, key, other));
        let rivals: Vec<_> = rivals.map(|(other, _)| other).collect();
        let fits = self.overwrites || rivals.is_empty() && kubernetes::suits_the_type(schema, found, key);
        if !fits || !self.may_have(found, schema, key) {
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

    /// Whether the struct at the current path, if it is a container, may have a field.
    fn may_have(&self, found: &Value, schema: &Schema, key: &str) -> bool {
        let list = || self.path.parent().and_then(|list| list.last());
        !matches!(schema.struct_name(), Some("core.v1.Container" | "core.v1.EphemeralContainer"))
            || list().is_none_or(|list| kubernetes::may_have(list.encoded(), found, key))
    }

    /// Fits the amounts that the edits from `first` on add to the `resources` at the current path.
    fn fit_amounts(&mut self, first: usize, resources: &Value) {
        for Edit { path, action } in self.plan.edits.iter_mut().skip(first) {
            let Some(below) = path.strip_prefix(self.path.as_str()).and_then(|it| it.strip_prefix('/'))
            else {
                continue;
            };
            match (below.split_once('/'), action) {
                (Some((section, name)), Action::Add(amount)) => {
                    kubernetes::fit_amounts(resources, section, &unescape(name), amount);
                }
                (None, Action::Add(Value::Object(amounts))) => {
                    for (name, amount) in amounts {
                        kubernetes::fit_amounts(resources, below, name, amount);
                    }
                }
                _ => {}
            }
        }
    }

    fn change_list(
        &mut self,
        list: &List<'a>,
        found: &Value,
        items: &'a [Value],
        schema: &Schema,
    ) -> Outcome {
        let keys = self.keys(list, schema)?;
        let is_set = keys.is_empty() && schema.merge_keys().or(schema.list_keys()).is_some();
        if keys.is_empty() && !is_set && !list.is_open() {
            return self.replace_list(list, found, items, schema);
        }
        let (mut is_named, mut gained) = (vec![false; items.len()], Vec::new());
        for &term in &list.items {
            self.budget.steps(items.len() + gained.len())?;
            let outcome = if keys.is_empty() {
                self.offer_item(term, items, &mut gained, schema)
            } else {
                self.merge_item(term, keys, (items, &mut is_named), &mut gained, schema)
            };
            self.tolerate(outcome)?;
        }
        for (index, (item, _)) in
            items.iter().zip(is_named).enumerate().filter(|(_, (_, is_named))| !is_named)
        {
            let Some(rest) = self.cue.rest(list, index) else { break };
            self.at(&index.to_string(), |it| it.enter(rest, item, schema.items()))?;
        }
        self.plan.is_provisional |= !gained.is_empty();
        gained.into_iter().try_for_each(|item| self.at("-", |it| it.edit(Action::Add(item))))
    }

    /// Writes a closed list that has no keys, which is one value.
    fn replace_list(&mut self, list: &List<'a>, found: &Value, items: &[Value], schema: &Schema) -> Outcome {
        // The API server does not tell an empty list from none.
        if !self.overwrites && (!items.is_empty() || schema.type_() != Type::List) {
            return Ok(());
        }
        let wanted = self.build_items(list, schema)?;
        let mut is_there = wanted.len() == items.len();
        for (wanted, there) in wanted.iter().zip(items).filter(|_| schema.type_() == Type::List) {
            is_there &= is_same_item(wanted, there, schema, self.budget)?;
        }
        let wanted = Value::from(wanted);
        if is_there && (schema.type_() == Type::List || same_value(&wanted, found)) {
            return Ok(());
        }
        self.edit(Action::Replace(wanted))
    }

    /// Gains an item for a list that has no keys, unless the list has it.
    fn offer_item(
        &mut self,
        term: Term<'a>,
        items: &[Value],
        gained: &mut Vec<Value>,
        schema: &Schema,
    ) -> Outcome {
        let Some(item) = self.build(term, schema.items())? else { return Ok(()) };
        for there in items.iter().chain(&*gained) {
            if is_same_item(&item, there, schema, self.budget)? {
                return Ok(());
            }
        }
        gained.push(item);
        Ok(())
    }

    /// Writes an item into those that have its keys, or else gains it.
    fn merge_item(
        &mut self,
        term: Term<'a>,
        keys: &[&str],
        (items, is_named): (&'a [Value], &mut [bool]),
        gained: &mut Vec<Value>,
        schema: &Schema,
    ) -> Outcome {
        let wanted = self.key_of(term, keys)?;
        let mut is_there = gained.iter().any(|item| has_same_keys(&wanted, item, keys));
        for (index, (item, is_named)) in items.iter().zip(is_named).enumerate() {
            if has_same_keys(&wanted, item, keys) {
                (is_there, *is_named) = (true, true);
                self.at(&index.to_string(), |it| it.enter(term, item, schema.items()))?;
            }
        }
        if !is_there {
            gained.extend(self.build_item(term, schema)?);
        }
        Ok(())
    }

    /// The keys by which the items of a list are found. In a custom resource that is `name`, if the items have one.
    fn keys<'s>(&self, list: &List<'a>, schema: &'s Schema) -> Outcome<&'s [&'static str]> {
        let (Type::Any, Some(first)) = (schema.type_(), list.items.first()) else {
            return Ok(list_keys(schema));
        };
        let is_named = |of: Struct<'_>| of.fields.iter().any(|(key, ..)| *key == "name");
        Ok(match self.cue.form(*first)? {
            Form::Struct(of) => {
                if is_named(of) {
                    &["name"]
                } else {
                    &[]
                }
            }
            _ => &[],
        })
    }

    /// The members of an item that are among the keys of its list.
    fn key_of(&self, term: Term<'a>, keys: &[&str]) -> Outcome<Value> {
        let fields = if let Form::Struct(of) = self.cue.form(term)? { of.fields } else { Vec::new() };
        let mut members = Map::new();
        for (key, term, _) in
            fields.into_iter().filter(|(key, _, is_optional)| !is_optional && keys.contains(key))
        {
            members.insert(key.to_owned(), self.cue.export(term)?);
        }
        if keys.iter().any(|key| *key != "protocol" && !members.contains_key(*key)) {
            return Err(self
                .cue
                .error(term, "the item lacks the key of its list; for every item, write `[...{}]`"));
        }
        Ok(members.into())
    }

    /// The value of a term for a place that has none, or none if the term has nothing to write there.
    fn build(&mut self, term: Term<'a>, schema: &Schema) -> Outcome<Option<Value>> {
        let _depth = self.budget.descend()?;
        self.build_form(self.cue.form(term)?, schema)
    }

    fn build_form(&mut self, form: Form<'a>, schema: &Schema) -> Outcome<Option<Value>> {
        Ok(match form {
            Form::Type | Form::Scalar(Value::Null) => None,
            Form::Scalar(value) => Some(value),
            Form::List(list) => {
                Some(self.build_items(&list, schema)?).filter(|it| !it.is_empty()).map(Value::from)
            }
            Form::Struct(of) => {
                let mut members = Map::new();
                for &(key, term, _) in of.fields.iter().filter(|(.., is_optional)| !is_optional) {
                    self.budget.allocate(size_of::<String>() + key.len())?;
                    let value = self.build(term, schema.member(key));
                    // The entries of a map stand alone, but half of a struct may be one that Kubernetes refuses.
                    let value =
                        if schema.type_() == Type::Map { self.tolerate(value)?.flatten() } else { value? };
                    members.extend(value.map(|value| (key.to_owned(), value)));
                }
                let is_wanted_empty = of.is_written_empty && schema.type_() != Type::Map;
                (is_wanted_empty || !members.is_empty()).then(|| members.into())
            }
        })
    }

    fn build_items(&mut self, list: &List<'a>, schema: &Schema) -> Outcome<Vec<Value>> {
        let (keys, mut built) = (list_keys(schema), Vec::new());
        for &term in &list.items {
            if !keys.is_empty() {
                let wanted = self.key_of(term, keys)?;
                self.budget.steps(built.len())?;
                // The next pass merges it into the earlier one.
                if built.iter().any(|item| has_same_keys(&wanted, item, keys)) {
                    self.plan.is_provisional = true;
                    continue;
                }
            }
            built.extend(self.build_item(term, schema)?);
        }
        Ok(built)
    }

    /// A new item for the list at the current path.
    fn build_item(&mut self, term: Term<'a>, list: &Schema) -> Outcome<Option<Value>> {
        let mut item = self.build(term, list.items())?;
        let name = self.path.last();
        if let (Some(item), Some(name), Some("core.v1.Container")) =
            (&mut item, name, list.items().struct_name())
        {
            let kind = Value::from_iter([("restartPolicy", member(item, "restartPolicy").clone())]);
            if let Value::Object(members) = item {
                members.retain(|key, _| kubernetes::may_have(name.encoded(), &kind, key));
            }
        }
        Ok(item)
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
fn is_same(wanted: &Value, found: &Value, schema: &Schema) -> bool {
    same_value(wanted, found)
        || schema.type_() == Type::Quantity
            && Amount::from_json(wanted).is_some_and(|it| Some(it) == Amount::from_json(found))
}
