//! Builds the value of a term for a place that has none.

use serde_json::{Map, Value};
use stile_api::schema::{Schema, Type};
use stile_cue::{Form, List, Term};
use stile_engine::model::{items, member};
use stile_engine::object::guards::{has_same_keys, list_keys};

use super::{Outcome, Overlay};
use crate::kubernetes;

impl<'a> Overlay<'_, 'a> {
    /// The value of a term for a place that has none, or none if the term has nothing to write there.
    pub(super) fn build(&mut self, term: Term<'a>, schema: &Schema) -> Outcome<Option<Value>> {
        let _depth = self.budget.descend()?;
        self.build_form(self.cue.form(term)?, schema)
    }

    pub(super) fn build_form(&mut self, form: Form<'a>, schema: &Schema) -> Outcome<Option<Value>> {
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
                    if !self.overwrites && !self.takes_default(schema, &Value::Null, key) {
                        continue;
                    }
                    let value = self.build(term, schema.member(key));
                    // The entries of a map stand alone, but half of a struct may be one that Kubernetes refuses.
                    let value =
                        if schema.type_() == Type::Map { self.tolerate(value)?.flatten() } else { value? };
                    members.extend(value.map(|value| (key.to_owned(), value)));
                }
                if self.defaults_resources(schema) {
                    let defaults = members.iter_mut().flat_map(|(key, it)| kubernetes::amounts_of(key, it));
                    kubernetes::fit_amounts(&Value::Null, defaults.collect());
                }
                let is_wanted_empty = of.is_written_empty && schema.type_() != Type::Map;
                (is_wanted_empty || !members.is_empty()).then(|| members.into())
            }
        })
    }

    pub(super) fn build_items(&mut self, list: &List<'a>, schema: &Schema) -> Outcome<Vec<Value>> {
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
    pub(super) fn build_item(&mut self, term: Term<'a>, list: &Schema) -> Outcome<Option<Value>> {
        let mut item = self.build(term, list.items())?;
        let name = self.path.last();
        if let (Some(item), Some(name), Some("core.v1.Container")) =
            (&mut item, name, list.items().struct_name())
        {
            self.budget.scan(
                self.pod_spec.as_object().map_or(0, |spec| spec.values().map(|it| items(it).len()).sum()),
            )?;
            // It is in another list, as a sidecar among the init containers is.
            if kubernetes::has_container(self.pod_spec, member(item, "name")) {
                return Ok(None);
            }
            let kind = Value::from_iter([("restartPolicy", member(item, "restartPolicy").clone())]);
            if let Value::Object(members) = item {
                members.retain(|key, _| kubernetes::may_have(name.encoded(), &kind, key));
            }
        }
        Ok(item)
    }
}
