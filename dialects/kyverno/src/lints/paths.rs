//! Misspelt paths in patterns, merges, patches and variables, also by way of context entries and loops.

use serde_json::Value;
use stile_dialect::Findings;
use stile_dialect::lints::{Fields, warn_of_program};
use stile_engine::model::Source;
use stile_engine::policy::{Policy, Rule};
use stile_jmespath::Expression;
use stile_lang::Shape;

use super::writes::of_patch_text;
use crate::normalized::{
    Assertion, Block, Body, Conditions, ContextEntry, ContextSource, Data, Mutation, Patch, Validation,
    one_or_many,
};
use crate::pattern::without_anchor;
use crate::variables::replace_variables;

/// What is known at one place in a rule.
#[derive(Clone)]
struct Scope {
    object: Fields,
    variables: Fields,
    /// What a pattern is held against: the object, or the item of a loop.
    focus: Fields,
    /// How many loops lie around the place.
    depth: usize,
}

pub(super) fn warn(policy: &Policy, rule: &Rule, findings: &mut Findings) {
    let object = Fields::of_resources(policy.resources_of(rule));
    let request = Fields::default().with("object", object.clone()).with("oldObject", object.clone());
    let scope = Scope {
        variables: Fields::default().with("request", request),
        focus: object.clone(),
        object,
        depth: 0,
    };
    for step in rule.steps_of::<Mutation>() {
        scope.clone().block(&step.block, Scope::patch, findings);
    }
    for step in rule.steps_of::<Validation>() {
        let scope = scope.clone().block(&step.block, Scope::assertion, findings);
        if let Some(message) = &step.message {
            scope.text(&message.text, &message.field, findings);
        }
    }
}

impl Scope {
    /// Walks a block, and gives the scope with the block's context entries.
    fn block<T>(
        mut self,
        block: &Block<T>,
        step: fn(&Self, &T, &mut Findings),
        findings: &mut Findings,
    ) -> Self {
        for entry in &block.entries {
            let value = self.entry(entry, findings);
            self.variables = self.variables.with(&entry.name, value);
        }
        self.conditions(&block.preconditions, findings);
        match &block.body {
            Body::Step(body) => step(&self, body, findings),
            Body::Loops(loops) => {
                for each in loops {
                    let list = self.expression(&each.list.text, &each.list.field, findings);
                    let item = if list.is_list() { list.item() } else { list };
                    let variables = self.variables.clone().with("element", item.clone());
                    let inner = Self {
                        object: self.object.clone(),
                        variables: variables.with(&format!("element{}", self.depth), item.clone()),
                        focus: if each.is_focused == Some(false) { self.focus.clone() } else { item },
                        depth: self.depth + 1,
                    };
                    inner.block(&each.block, step, findings);
                }
            }
        }
        self
    }

    /// Walks a context entry, and gives what is known of its value.
    fn entry(&self, entry: &ContextEntry, findings: &mut Findings) -> Fields {
        match (&entry.origin, &entry.query) {
            (ContextSource::Variables, Some(query)) => {
                return self.expression(&query.text, &query.field, findings);
            }
            (ContextSource::Value(data), _) => self.data(data, findings),
            (
                ContextSource::ConfigMap { name: text, .. }
                | ContextSource::Cluster { path: text, .. }
                | ContextSource::Global(text),
                _,
            ) => {
                self.text(&text.text, &text.field, findings);
            }
            _ => {}
        }
        if let Some(query) = &entry.query {
            self.text(&query.text, &query.field, findings);
        }
        Fields::default()
    }

    fn patch(&self, patch: &Patch, findings: &mut Findings) {
        match patch {
            Patch::Merge(data) => {
                self.object.warn_of_keys(&data.value, &data.field, without_anchor, findings);
                self.data(data, findings);
            }
            Patch::JsonPatch(source) => {
                for write in of_patch_text(source) {
                    write.warn_of_path(&self.object, None, findings);
                }
                self.text(&source.text, &source.field, findings);
            }
        }
    }

    fn assertion(&self, assertion: &Assertion, findings: &mut Findings) {
        match assertion {
            Assertion::Pattern(data) => {
                self.focus.warn_of_keys(&data.value, &data.field, without_anchor, findings);
                self.data(data, findings);
            }
            Assertion::AnyPattern(data) => {
                for (position, pattern) in one_or_many(&data.value).iter().enumerate() {
                    self.focus.warn_of_keys(
                        pattern,
                        &format!("{}[{position}]", data.field),
                        without_anchor,
                        findings,
                    );
                }
                self.data(data, findings);
            }
            Assertion::Unless(conditions) => self.conditions(conditions, findings),
            Assertion::Cel(_) | Assertion::PodSecurity(_) => {}
        }
    }

    fn conditions(&self, conditions: &Conditions, findings: &mut Findings) {
        for comparison in conditions.any.iter().flatten().chain(&conditions.all) {
            self.data(&comparison.left, findings);
            self.data(&comparison.right, findings);
        }
    }

    fn data(&self, data: &Data, findings: &mut Findings) {
        self.value(&data.value, &data.field, findings);
    }

    fn value(&self, value: &Value, field: &str, findings: &mut Findings) {
        match value {
            Value::String(text) => self.text(text, field, findings),
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    self.value(item, &format!("{field}[{position}]"), findings);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.value(member, &format!("{field}.{key}"), findings);
                }
            }
            _ => {}
        }
    }

    fn text(&self, text: &str, field: &str, findings: &mut Findings) {
        replace_variables(text, |variable| {
            self.expression(variable.trim(), field, findings);
            String::new()
        });
    }

    /// Walks an expression, and gives what is known of its result. Of one with variables inside, only those are walked.
    fn expression(&self, text: &str, field: &str, findings: &mut Findings) -> Fields {
        let Ok(expression) = Expression::compile(text) else {
            self.text(text, field, findings);
            return Fields::default();
        };
        warn_of_program(&Source::new(field, text), findings, |slips| {
            expression.follow(&self.variables, slips)
        })
    }
}
