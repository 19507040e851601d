//! Writes a list into one that is there: item by item where the items have keys, and else as a whole.

use serde_json::{Map, Value};
use stile_api::schema::{Schema, Type};
use stile_cue::{Form, List, Struct, Term};
use stile_engine::model::{member, same_value};
use stile_engine::object::guards::{has_same_keys, is_same_item, list_keys};
use stile_engine::object::patch::Action;

use super::{Outcome, Overlay};

impl<'a> Overlay<'_, 'a> {
    pub(super) fn change_list(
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
        let is_command_line = self.path.last().is_some_and(|it| matches!(it.encoded(), "args" | "command"));
        if is_command_line && keys.is_empty() {
            // A value must follow its flag, so the words are there only if they stand together.
            gained = self.build_items(list, schema)?;
            self.budget.steps(items.len().saturating_mul(gained.len()))?;
            if items.windows(gained.len().max(1)).any(|words| words == gained) {
                gained.clear();
            }
        }
        for &term in list.items.iter().filter(|_| !is_command_line || !keys.is_empty()) {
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
            // Removing an item would move those that later edits count.
            if matches!(self.cue.form(rest), Ok(Form::Scalar(Value::Null))) {
                return Err(self.cue.error(rest, "null cannot remove an item, but only the whole list"));
            }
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
        let is_toleration = schema.items().struct_name() == Some("core.v1.Toleration");
        for there in items.iter().chain(&*gained) {
            // A taint is tolerated once, for however long.
            let is_for_the_same_taint = || {
                ["key", "value", "effect"].iter().all(|key| is_same_text(&item, there, key))
                    && (member(&item, "operator") == "Exists") == (member(there, "operator") == "Exists")
            };
            if is_toleration && !self.overwrites && is_for_the_same_taint()
                || is_same_item(&item, there, schema, self.budget)?
            {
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
    pub(super) fn key_of(&self, term: Term<'a>, keys: &[&str]) -> Outcome<Value> {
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
}

/// Whether two items have the same text in a member, which is empty if it is absent.
fn is_same_text(a: &Value, b: &Value, key: &str) -> bool {
    member(a, key).as_str().unwrap_or_default() == member(b, key).as_str().unwrap_or_default()
}
