//! Misspelt paths in patterns, merges, patches, generated objects and variables, also by way of context entries and loops.

use serde_json::Value;
use stile_dialect::Findings;
use stile_dialect::lints::{Fields, warn_of_program};
use stile_engine::model::{GroupVersionKind, ResourceRule, Source};
use stile_engine::policy::{Policy, Rule};
use stile_jmespath::Expression;
use stile_lang::Shape;

use super::writes::of_patch_text;
use crate::normalized::{
    Assertion, Block, Body, Conditions, Content, ContextEntry, ContextSource, Data, Generation, Location,
    Mutation, Patch, Product, TargetMutation, Validation, one_or_many,
};
use crate::pattern::without_anchor;
use crate::variables::{TARGET, replace_variables};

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
    for step in rule.steps_of::<Generation>() {
        scope.clone().block(&step.block, Scope::product, findings);
    }
    for step in rule.steps_of::<TargetMutation>() {
        scope.clone().targets(step, findings);
    }
    for step in rule.steps_of::<Validation>() {
        let scope = scope.clone().block(&step.block, Scope::assertion, findings);
        if let Some(message) = &step.message {
            scope.text(&message.text, &message.field, findings);
        }
    }
}

/// The objects of a location's kind, unless a variable gives that.
fn resource(at: &Location) -> Option<ResourceRule> {
    let GroupVersionKind { group, version, kind } =
        at.object_kind("").map(|_| at.written().group_version_kind())?;
    Some(ResourceRule::glob(&group, &version, &kind, ""))
}

impl Scope {
    /// Walks a block, and gives the scope with the block's context entries.
    fn block<T>(
        mut self,
        block: &Block<T>,
        step: fn(&Self, &T, &mut Findings),
        findings: &mut Findings,
    ) -> Self {
        self = self.enter(&block.entries, &block.preconditions, findings);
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

    /// Walks context entries and the preconditions after them, and gives the scope with the entries.
    fn enter(
        mut self,
        entries: &[ContextEntry],
        preconditions: &Conditions,
        findings: &mut Findings,
    ) -> Self {
        for entry in entries {
            let value = self.entry(entry, findings);
            self.variables = self.variables.with(&entry.name, value);
        }
        self.conditions(preconditions, findings);
        self
    }

    fn product(&self, product: &Product, findings: &mut Findings) {
        self.location(&product.at, findings);
        match &product.content {
            Content::Data(data) => {
                Fields::of_resources(&Vec::from_iter(resource(&product.at))).warn_of_keys(
                    &data.value,
                    &data.field,
                    |key| key,
                    findings,
                );
                self.data(data, findings);
            }
            Content::Clone(source) => self.location(source, findings),
            Content::CloneList(lists) => lists.iter().for_each(|it| self.location(&it.at, findings)),
        }
    }

    /// The patch is for all the targets, so a path in it passes if any of their kinds has it.
    fn targets(self, step: &TargetMutation, findings: &mut Findings) {
        let kinds: Option<Vec<_>> = step.targets.iter().map(|it| resource(&it.objects.at)).collect();
        let object = Fields::of_resources(&kinds.unwrap_or_default());
        let of_rule = self.enter(&step.entries, &step.preconditions, findings);
        let variables = of_rule.variables.clone().with(TARGET, object.clone());
        let of_patch = Self { variables, focus: object.clone(), object, depth: 0 };
        for target in &step.targets {
            of_rule.location(&target.objects.at, findings);
            of_rule.data(&target.objects.selector, findings);
            of_patch.clone().enter(&target.entries, &target.preconditions, findings);
        }
        of_patch.block(&step.mutation.block, Self::patch, findings);
    }

    fn location(&self, at: &Location, findings: &mut Findings) {
        self.data(&at.namespace, findings);
        self.data(&at.name, findings);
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
                | ContextSource::Image { reference: text, .. }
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
            Assertion::Cel(_) | Assertion::PodSecurity(_) | Assertion::Tree(_) => {}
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
