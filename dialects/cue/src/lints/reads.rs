//! Checks what a program selects from its inputs.

use std::sync::LazyLock;

use serde_json::{Value, json};
use stile_api::schema::Schema;
use stile_cue::outline::{Read, Selector, Sort};
use stile_dialect::suggestion;
use stile_engine::model::member;
use stile_lang::Span;

use super::fields::Schemas;
use super::{Linter, Path};
use crate::inputs::{NAMESPACE, OWNER, PARAMETERS, REQUEST};

/// The members of the input `request`, in the form of a schema of parameters.
static OF_REQUEST: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let user =
        json!({"username": text, "uid": text, "groups": {"type": "array"}, "extra": {"type": "object"}});
    json!({"properties": {
        "operation": text,
        "kind": {"type": "object", "properties": {"group": text, "version": text, "kind": text}},
        "subResource": text,
        "namespace": text,
        "name": text,
        "userInfo": {"type": "object", "properties": user},
        "dryRun": {"type": "boolean"},
    }})
});

impl Linter<'_> {
    /// Checks each step of a selection, and gives the sort of a parameter or of a member of `request`.
    pub(super) fn check_read(&mut self, Read { input, steps }: &Read<'_>) -> Sort {
        if self.budget.steps(1 + steps.len() * self.objects.0.len()).is_err() {
            return Sort::Any;
        }
        let path = Path::Member(&Path::Root, input);
        let schemas = match *input {
            PARAMETERS | REQUEST => return self.check_properties(input, steps),
            NAMESPACE => Schemas::of([Schema::of_kind("", "v1", "Namespace")]),
            OWNER => Schemas::of([Schema::of_kind("", "", "")]),
            _ => self.objects.clone(),
        };
        self.check_steps(&schemas, path, steps);
        Sort::Any
    }

    fn check_steps(&mut self, schemas: &Schemas, path: Path<'_>, steps: &[(Selector<'_>, Span)]) {
        // No field of a kind lies this deep, apart from the schema in a CRD, which has no end.
        const MAX_STEPS: usize = 32;
        let Some(((selector, span), rest)) = steps.get(..MAX_STEPS).unwrap_or(steps).split_first() else {
            return;
        };
        match selector {
            Selector::Call(function) if function == "k8s.AllContainers" => {
                let lists = ["containers", "ephemeralContainers"].map(|list| Schema::pod_spec().member(list));
                self.check_steps(
                    &Schemas::of(lists),
                    Path::Member(&Path::Member(&path, "spec"), "containers"),
                    rest,
                );
            }
            Selector::Call(_) => {}
            Selector::Any => self.check_steps(&schemas.elements(), Path::Item(&path, "*"), rest),
            Selector::Field(name) | Selector::Index(name) => match schemas.member(name) {
                Some(member) => {
                    self.check_name(schemas, path, name, *span, true);
                    self.check_steps(&member, Path::Member(&path, name), rest);
                }
                None if matches!(selector, Selector::Index(_)) => {}
                None => self.unknown_field(schemas, path, name, *span, &format!("[{name:?}]")),
            },
        }
    }

    fn check_properties(&mut self, input: &str, steps: &[(Selector<'_>, Span)]) -> Sort {
        let mut schema = if input == PARAMETERS { self.parameters } else { &OF_REQUEST };
        let (program, mut names) = (&self.template.compiled.program, vec![input]);
        for (selector, span) in steps {
            let others = member(schema, "additionalProperties");
            let name = match selector {
                Selector::Field(name) | Selector::Index(name) => *name,
                Selector::Call(_) => return Sort::Any,
                Selector::Any => {
                    schema = schema.get("items").unwrap_or(others);
                    names.push("*");
                    continue;
                }
            };
            let properties = member(schema, "properties").as_object();
            let is_open = match member(schema, "type").as_str() {
                Some("object") | None => {
                    properties.is_none() && others.is_null()
                        || others.is_object()
                        || others == true
                        || member(schema, "x-kubernetes-preserve-unknown-fields") == true
                }
                Some(_) => false,
            };
            let known = properties.and_then(|properties| properties.get(name));
            names.push(name);
            // The program may give its input further fields.
            let is_own = || self.budget.scan(program.source().len()).is_err() || program.may_define(&names);
            if known.is_none() && !is_open && !is_own() {
                names.pop();
                let hint = suggestion(name, properties.into_iter().flatten().map(|(own, _)| own.as_str()));
                let advice = if hint.is_empty() && input == PARAMETERS {
                    "; add it to spec.parameters"
                } else {
                    &hint
                };
                self.error(*span, format!("{} has no field `{name}`{advice}", names.join(".")));
                return Sort::Any;
            }
            schema = known.unwrap_or(others);
        }
        match member(schema, "type").as_str() {
            Some("array") => Sort::List,
            Some("boolean") => Sort::Bool,
            Some("integer" | "number") => Sort::Number,
            Some("object") => Sort::Struct,
            Some("string") => Sort::Text,
            _ => Sort::Any,
        }
    }
}
