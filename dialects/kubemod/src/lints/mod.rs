//! Warnings about a ModRule.

mod criteria;
mod differences;
mod operations;

use serde_json::Value;
use stile_api::kinds::split_api_version;
use stile_api::kubemod::{ModRuleSpec, PatchOp};
use stile_dialect::Findings;
use stile_dialect::lints::{
    Fields, Write, warn_of_deletion, warn_of_program, warn_of_replicas, warn_of_writes, written_checks,
};
use stile_engine::model::Source;
use stile_engine::policy::{CompiledPolicy, Policy};
use stile_gotemplate::{Options, Template};
use stile_jsonpath::{Expression, Selection};
use stile_lang::Budget;

use crate::normalized::{Patch, PatchOperation, Reject, Select, TextTest};
use crate::steps::{KEY_PARTS, SELECTED_ITEM, TARGET};

/// Warns of what a spec shows while it is rendered. `policy` has its scope, and no rules yet.
pub(crate) fn warn_of_spec(spec: &ModRuleSpec, policy: &Policy, findings: &mut Findings) {
    criteria::warn_of_kinds(&spec.match_, policy, findings);
    for (position, item) in spec.match_.iter().enumerate() {
        let field = format!("spec.match[{position}]");
        criteria::warn_of_criterion(item, &field, policy, findings);
    }
    differences::warn(spec, policy, findings);
}

/// Warns of what the rendered rule shows.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    let policy = compiled.normalized();
    let object = object_of(policy);
    for (Select { expression: source, .. }, _) in Select::all_of(policy) {
        if let Ok(expression) = Expression::compile(&source.text) {
            warn_of_program(source, findings, |slips| expression.follow(&object, slips));
        }
    }
    for rule in &policy.rules {
        for operation in rule.steps_of::<Patch>().flat_map(|patch| &patch.operations) {
            warn_of_operation(operation, &object, findings);
        }
        for message in rule.steps_of::<Reject>().filter_map(|reject| reject.message.as_ref()) {
            follow_template(message, &Fields::default().with(TARGET, object.clone()), findings);
        }
    }
    warn_of_writes(policy, findings, |rule| {
        rule.steps_of::<Patch>().flat_map(|patch| &patch.operations).filter_map(write_of).collect()
    });
    for rule in written_checks(compiled) {
        warn_of_deletion(compiled, rule, findings);
        warn_of_replicas(compiled, rule, findings);
    }
}

/// The fields of the objects that a rule is for. Its resources say nothing of a criterion on `apiVersion`, which may
/// pick a custom kind that has the name of a built-in one.
fn object_of(policy: &Policy) -> Fields {
    let mut resources = policy.scope.resources.clone().unwrap_or_default();
    let api_version = Select::all_of(policy).find_map(|(select, is_negated)| {
        let expression = Expression::compile(&select.expression.text).ok().filter(|_| !is_negated)?;
        let values = match &select.test {
            TextTest::OneOf(values) if expression.is_member(&["apiVersion"]) => values.clone(),
            _ => expression.required_values(&["apiVersion"])?,
        };
        <[String; 1]>::try_from(values).ok()
    });
    if let Some([api_version]) = api_version {
        for resource in &mut resources {
            split_api_version(&api_version).0.clone_into(&mut resource.group);
        }
    }
    Fields::of_resources(&resources)
}

fn warn_of_operation(operation: &PatchOperation, object: &Fields, findings: &mut Findings) {
    let select = operation.for_each.as_ref().and_then(|it| Some((it, Selection::compile(&it.text).ok()?)));
    let mut context = Fields::default().with(TARGET, object.clone());
    if let Some((source, selection)) = &select {
        differences::warn_of_select(source, &selection.differences(), findings);
        let item = warn_of_program(source, findings, |slips| selection.follow(object, slips));
        context = context.with(SELECTED_ITEM, item);
    }
    operations::warn_of_path(operation, select.as_ref().map(|(_, selection)| selection), findings);
    if let Some(write) = write_of(operation) {
        write.warn_of_path(object, operation.value.as_ref().map(|value| value.field.as_str()), findings);
    }
    if let Some(source) = &operation.value
        && let Some(template) = follow_template(source, &context, findings)
    {
        operations::warn_of_value(source, &template, findings);
    }
}

/// Warns of the misspelt fields in a template, and gives it compiled.
fn follow_template(source: &Source, context: &Fields, findings: &mut Findings) -> Option<Template> {
    let template = Template::compile(&source.text, Options { index_shorthand: Some(KEY_PARTS) }).ok()?;
    warn_of_program(source, findings, |slips| template.follow(context, slips));
    Some(template)
}

fn write_of(operation: &PatchOperation) -> Option<Write> {
    let value = match &operation.value {
        None => Some(Value::Null),
        Some(source) if source.text.contains("{{") => None,
        Some(source) => stile_yaml::first_value(&source.text, &Budget::default()).ok(),
    };
    let verb = match operation.verb {
        PatchOp::Add => "add",
        PatchOp::Replace => "replace",
        PatchOp::Remove => "remove",
    };
    let mut write = Write::of_patch(&format!("{}.path", operation.field), verb, &operation.path, value)?;
    write.is_read_as_yaml = true;
    Some(write)
}
