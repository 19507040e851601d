//! `mutate` and `validate`.

use serde::de::DeserializeOwned;
use serde_json::Value;
use stile_api::kyverno::{
    self, Deny, FailureAction, FailureActionOverride, ForEachMutation, ForEachValidation,
};
use stile_dialect::schema;
use stile_engine::model::{Class, Code, Source};
use stile_engine::step::{Attribute, Condition};

use super::context::entries;
use super::pod_template::Mirror;
use super::{RuleContext, conditions, matching};
use crate::normalized::{
    Assertion, Block, Body, Conditions, ContextEntry, Data, Loop, Mutation, Patch, Validation,
};

/// The one step of a rule. A rule that is invalid may have none.
pub(super) enum Step {
    Mutation(Option<Mutation>),
    Check(Option<Validation>),
}

pub(super) fn step(rule: &kyverno::Rule, field: &str, context: &mut RuleContext<'_>) -> Step {
    let is_refused = context.refuse(format!("{field}.generate"), &rule.generate)
        | context.refuse(format!("{field}.verifyImages"), &rule.verify_images)
        | context.refuse(format!("{field}.celPreconditions"), &rule.cel_preconditions);
    if super::is_given(&rule.image_extractors) && !is_refused {
        context.findings.flag(
            Code::NoEffect,
            format!("{field}.imageExtractors"),
            "has no effect: it is only for verifyImages",
        );
    }
    let entries = entries(&rule.context, field, context);
    let preconditions = conditions::untyped(&rule.preconditions, &format!("{field}.preconditions"), context);
    let mutate = rule.mutate.as_ref().filter(|mutate| **mutate != kyverno::Mutation::default());
    match (mutate, rule.validate.as_ref().filter(|validate| **validate != kyverno::Validation::default())) {
        (Some(mutate), None) => {
            let field = format!("{field}.mutate");
            if context.refuse(format!("{field}.targets"), &mutate.targets) {
                return Step::Mutation(None);
            }
            let body = mutation(
                &mutate.patch_strategic_merge,
                &mutate.patches_json6902,
                &mutate.foreach,
                &field,
                context,
            );
            let optional_path = context.controllers.map(|controllers| controllers.template.name_path());
            Step::Mutation(Some(Mutation { block: Block { entries, preconditions, body }, optional_path }))
        }
        (None, Some(validate)) => {
            Step::Check(validation(validate, entries, preconditions, &format!("{field}.validate"), context))
        }
        _ => {
            if !is_refused {
                context.findings.error_of(
                    Class::Incomplete,
                    field,
                    "needs exactly one of mutate and validate",
                );
            }
            Step::Check(None)
        }
    }
}

fn mutation(
    merge: &Option<Value>,
    json_patch: &Option<String>,
    loops: &[ForEachMutation],
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Patch> {
    match (merge, json_patch.as_ref().filter(|text| !text.is_empty()), loops) {
        (Some(merge), None, []) => {
            let field = format!("{field}.patchStrategicMerge");
            if !merge.is_object() && !merge.is_string() {
                context.findings.error(&field, "must be a map");
            }
            Body::Step(Patch::Merge(Data { field, value: nested(merge, Mirror::Merge, context) }))
        }
        (None, Some(text), []) => {
            Body::Step(Patch::JsonPatch(Source::new(format!("{field}.patchesJson6902"), text)))
        }
        (None, None, [_, ..]) => each_loop(loops, field, context, mutation_loop),
        _ => {
            context.findings.error_of(
                Class::Incomplete,
                field,
                "needs exactly one of patchStrategicMerge, patchesJson6902 and foreach",
            );
            Body::Loops(Vec::new())
        }
    }
}

fn mutation_loop(each: &ForEachMutation, field: &str, context: &mut RuleContext<'_>) -> Option<Loop<Patch>> {
    let inner = inner_loops(&each.foreach, "mutate", field, context)?;
    // A merge puts a new item first, so going backwards adds the items in the order of the list.
    let is_backwards =
        each.order.map_or(each.patch_strategic_merge.is_some(), |order| order == kyverno::Order::Descending);
    let block = Block {
        entries: entries(&each.context, field, context),
        preconditions: conditions::typed(&each.preconditions, &format!("{field}.preconditions"), context),
        body: mutation(&each.patch_strategic_merge, &each.patches_json6902, &inner, field, context),
    };
    // The paths of a JSON patch are those of a Pod.
    if context.controllers.is_some() && each.patches_json6902.is_some() {
        return None;
    }
    Some(Loop { list: list(&each.list, field, context)?, is_backwards, is_focused: None, block })
}

fn validation(
    validate: &kyverno::Validation,
    entries: Vec<ContextEntry>,
    preconditions: Conditions,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Validation> {
    let kyverno::Validation {
        cel, pod_security, manifests, assert, pattern, any_pattern, deny, foreach, ..
    } = validate;
    let refused = [("cel", cel), ("podSecurity", pod_security), ("manifests", manifests), ("assert", assert)];
    if refused.map(|(name, value)| context.refuse(format!("{field}.{name}"), value)).contains(&true) {
        return None;
    }
    let pattern = pattern.as_ref().map(|pattern| nested(pattern, Mirror::Pattern, context));
    let any_pattern = any_pattern.as_ref().map(|list| match list {
        Value::Array(patterns) => {
            patterns.iter().map(|pattern| nested(pattern, Mirror::Pattern, context)).collect()
        }
        other => other.clone(),
    });
    let body = assertion(pattern, any_pattern, deny, foreach, field, context);

    let spec = context.spec;
    let by_default = validate.failure_action.or(spec.validation_failure_action).is_some_and(enforces);
    let mut lists = vec![(&validate.failure_action_overrides, format!("{field}.failureActionOverrides"))];
    if validate.failure_action.is_none() {
        lists.push((
            &spec.validation_failure_action_overrides,
            "spec.validationFailureActionOverrides".into(),
        ));
    }
    let listed = lists.iter().flat_map(|(list, field)| {
        list.iter().enumerate().map(move |(position, each)| (each, format!("{field}[{position}]")))
    });
    let enforces_where = overrides(&listed.collect::<Vec<_>>(), by_default, context);
    Some(Validation {
        message: validate
            .message
            .iter()
            .find(|text| !text.is_empty())
            .map(|text| Source::new(format!("{field}.message"), text)),
        // Kyverno tolerates none under preconditions, and policies that guard updates rely on that.
        tolerates_old_failures: validate.allow_existing_violations != Some(false)
            && preconditions == Conditions::default(),
        block: Block { entries, preconditions, body },
        enforces_where,
        enforces: by_default,
        warns: spec.emit_warning == Some(true),
        field_for_updates: None,
    })
}

fn assertion(
    pattern: Option<Value>,
    any_pattern: Option<Value>,
    deny: &Option<Deny>,
    loops: &[ForEachValidation],
    field: &str,
    context: &mut RuleContext<'_>,
) -> Body<Assertion> {
    let data = |name: &str, value| Data { field: format!("{field}.{name}"), value };
    match (pattern, any_pattern, deny, loops) {
        (Some(pattern), None, None, []) => Body::Step(Assertion::Pattern(data("pattern", pattern))),
        (None, Some(list), None, []) => {
            if list.as_array().is_none_or(Vec::is_empty) && !list.is_string() {
                context
                    .findings
                    .error(format!("{field}.anyPattern"), "must be a list of at least one pattern");
            }
            Body::Step(Assertion::AnyPattern(data("anyPattern", list)))
        }
        (None, None, Some(deny), []) => Body::Step(Assertion::Unless(conditions::untyped(
            &deny.conditions,
            &format!("{field}.deny.conditions"),
            context,
        ))),
        (None, None, None, [_, ..]) => each_loop(loops, field, context, validation_loop),
        _ => {
            context.findings.error_of(
                Class::Incomplete,
                field,
                "needs exactly one of pattern, anyPattern, deny and foreach",
            );
            Body::Loops(Vec::new())
        }
    }
}

fn validation_loop(
    each: &ForEachValidation,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Option<Loop<Assertion>> {
    let inner = inner_loops(&each.foreach, "validate", field, context)?;
    let block = Block {
        entries: entries(&each.context, field, context),
        preconditions: conditions::typed(&each.preconditions, &format!("{field}.preconditions"), context),
        body: assertion(each.pattern.clone(), each.any_pattern.clone(), &each.deny, &inner, field, context),
    };
    Some(Loop {
        list: list(&each.list, field, context)?,
        is_backwards: false,
        is_focused: each.element_scope,
        block,
    })
}

fn each_loop<Written, Step>(
    loops: &[Written],
    parent: &str,
    context: &mut RuleContext<'_>,
    render: fn(&Written, &str, &mut RuleContext<'_>) -> Option<Loop<Step>>,
) -> Body<Step> {
    let numbered = loops.iter().enumerate();
    Body::Loops(
        numbered
            .filter_map(|(position, each)| render(each, &format!("{parent}.foreach[{position}]"), context))
            .collect(),
    )
}

/// Reads the loops inside a loop. A CRD cannot describe a type inside itself, so they are held to the schema of the
/// outermost loops.
fn inner_loops<Written: DeserializeOwned>(
    loops: &Option<Value>,
    body: &str,
    parent: &str,
    context: &mut RuleContext<'_>,
) -> Option<Vec<Written>> {
    let Some(loops) = loops.clone() else { return Some(Vec::new()) };
    schema::read_part(
        &crate::POLICY,
        &["rules", body, "foreach"],
        loops,
        &format!("{parent}.foreach"),
        context.findings,
    )
}

fn list(text: &Option<String>, parent: &str, context: &mut RuleContext<'_>) -> Option<Source> {
    let field = format!("{parent}.list");
    let text = match text.as_deref().map(str::trim) {
        None | Some("") => Err("is required"),
        Some(text) if text.starts_with("{{") => Err("is an expression already, so it takes no `{{ }}`"),
        Some(text) => Ok(text),
    };
    context.findings.accept(&field, text).map(|text| Source::new(field, text))
}

fn nested(value: &Value, mirror: Mirror, context: &RuleContext<'_>) -> Value {
    context
        .controllers
        .map_or_else(|| value.clone(), |controllers| controllers.template.nest(value.clone(), mirror))
}

fn enforces(action: FailureAction) -> bool {
    matches!(action, FailureAction::Enforce | FailureAction::OldEnforce)
}

/// Where each override applies, and whether it enforces. One that names no namespace covers them all.
fn overrides(
    list: &[(&FailureActionOverride, String)],
    by_default: bool,
    context: &mut RuleContext<'_>,
) -> Vec<(Condition, bool)> {
    let one = |(position, (each, field)): (usize, &(&FailureActionOverride, String))| {
        let labels = each.namespace_selector.as_ref().map(|selector| {
            matching::labels(selector, format!("{field}.namespaceSelector"), context.findings)
        });
        let names = matching::like(Attribute::Namespace, each.namespaces.clone());
        let conditions: Vec<_> =
            names.into_iter().chain(labels.map(|labels| Condition::OfNamespace(labels.into()))).collect();
        let own = enforces(each.action?);
        let later = list.iter().skip(position + 1).filter_map(|(each, _)| each.action.map(enforces));
        if conditions.is_empty() && later.chain([by_default]).any(|other| other != own) {
            let warning = "names no namespace, so it covers all of them here, but Kyverno ignored it";
            context.findings.flag_once(Code::Difference, field, warning);
        }
        Some((Condition::All(conditions), own))
    };
    list.iter().enumerate().filter_map(one).collect()
}
