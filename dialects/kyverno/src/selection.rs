//! Cuts a policy down to what it selects and how it fails, and makes the placeholders of its rules.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use stile_dialect::{item_at_fault, only_members};
use stile_engine::model::{Diagnostic, items, member};
use stile_engine::policy::{Action, Rule};

use crate::normalized::{Assertion, Block, Body, Conditions, Mutation, Validation};

/// What a spec selects, without the bodies of its rules.
pub(crate) fn of(spec: &Value) -> Map<String, Value> {
    let mut kept = only_members(
        spec,
        &[
            "admission",
            "background",
            "failurePolicy",
            "validationFailureAction",
            "validationFailureActionOverrides",
            "webhookConfiguration",
        ],
    );
    kept.insert("rules".to_owned(), items(member(spec, "rules")).iter().map(of_rule).collect());
    kept
}

fn of_rule(rule: &Value) -> Map<String, Value> {
    let mut kept = only_members(rule, &["name", "match", "exclude", "celPreconditions"]);
    let calls_a_service =
        items(member(rule, "context")).iter().any(|entry| entry.pointer("/apiCall/service").is_some());
    if has(rule, "preconditions") && !calls_a_service {
        kept.extend(only_members(rule, &["preconditions", "context"]));
    }
    let (mutate, validate) = (member(rule, "mutate"), member(rule, "validate"));
    let is_given = |body: &Value| body.as_object().is_some_and(|members| !members.is_empty());
    // A background rule gets no placeholder. It is kept because it may stop the copies of the others for controllers.
    if is_given(member(rule, "generate")) && !is_given(mutate) && !is_given(validate) {
        kept.insert("generate".to_owned(), json!({"synchronize": false}));
        return kept;
    }
    if is_given(mutate) {
        // A policy with a JSON patch is not copied for controllers.
        let mut bodies = items(member(mutate, "foreach")).iter().chain([mutate]);
        let has_json_patch = bodies.any(|body| has(body, "patchesJson6902"));
        let mut body = if has_json_patch {
            json!({"patchesJson6902": "[]"})
        } else {
            json!({"patchStrategicMerge": {}})
        };
        if let Some(body) = body.as_object_mut().filter(|_| !items(member(mutate, "targets")).is_empty()) {
            body.insert("targets".to_owned(), json!([{}]));
        }
        kept.insert("mutate".to_owned(), body);
        return kept;
    }
    // Any other rule counts as a check, which only audits unless the policy says otherwise.
    let image_checks: Vec<_> = items(member(rule, "verifyImages")).iter().collect();
    let strictness = |check: &Value| match member(check, "failureAction").as_str() {
        Some("Enforce") => 2,
        Some("Audit") => 0,
        _ => 1,
    };
    let strictest = image_checks.iter().copied().max_by_key(|check| strictness(check));
    let mut body = only_members(strictest.unwrap_or(validate), &["failureAction", "failureActionOverrides"]);
    if let Some(strictest) = strictest {
        let alike = image_checks.into_iter().filter(|check| strictness(check) == strictness(strictest));
        confine_to_images(&mut kept, &Vec::from_iter(alike));
    }
    let is_pattern = ["pattern", "anyPattern", "podSecurity"].iter().any(|key| has(validate, key));
    let sees_deletions = has(validate, "deny") || !is_pattern && lists_deletions(member(rule, "match"));
    body.insert(if sees_deletions { "deny" } else { "pattern" }.to_owned(), json!({}));
    kept.insert("validate".to_owned(), body.into());
    kept
}

/// Adds the precondition that the object has an image which one of these checks is for.
fn confine_to_images(rule: &mut Map<String, Value>, checks: &[&Value]) {
    if checks.iter().any(|check| items(member(check, "skipImageReferences")).iter().next().is_some()) {
        // No precondition says that. The error for this field leaves the selection in doubt, so the rule only warns.
        rule.insert("verifyImages".to_owned(), json!([{}]));
    }
    let references = checks
        .iter()
        .flat_map(|check| items(member(check, "imageReferences")).iter().chain(check.get("image")));
    let (key, value) = ("{{ images.*.*.reference[] || `[]` }}", Vec::from_iter(references));
    let mut preconditions = match rule.remove("preconditions") {
        Some(Value::Object(groups)) => groups,
        list => Map::from_iter(list.map(|list| ("all".to_owned(), list))),
    };
    let earlier = preconditions.remove("all").unwrap_or_default();
    let all =
        items(&earlier).iter().cloned().chain([json!({"key": key, "operator": "AnyIn", "value": value})]);
    preconditions.insert("all".to_owned(), all.collect());
    rule.insert("preconditions".to_owned(), preconditions.into());
}

fn lists_deletions(block: &Value) -> bool {
    let filters = items(member(block, "any")).iter().chain(items(member(block, "all")).iter()).chain([block]);
    filters
        .flat_map(|filter| items(member(member(filter, "resources"), "operations")).iter())
        .any(|each| each == "DELETE")
}

fn has(map: &Value, key: &str) -> bool {
    !member(map, key).is_null()
}

/// Takes the preconditions and the context out of each rule that has an error in them.
pub(crate) fn drop_broken_preconditions(spec: &mut Value, errors: &[Diagnostic]) {
    for error in errors {
        let Some((position, "preconditions" | "context")) = item_at_fault(error, "rules") else { continue };
        if let Some(Value::Object(rule)) = spec.pointer_mut(&format!("/rules/{position}")) {
            rule.retain(|key, _| key != "preconditions" && key != "context");
        }
    }
}

/// Gives a placeholder a step that passes every object. It is there for the rule's preconditions, and to say where the
/// rule enforces.
pub(crate) fn narrow_placeholder(rule: &Rule, placeholder: &mut Rule, with_preconditions: bool) {
    let check = rule.steps_of::<Validation>().next();
    let of_check = check.map(|own| (&own.block.entries, &own.block.preconditions));
    let of_mutation =
        rule.steps_of::<Mutation>().next().map(|own| (&own.block.entries, &own.block.preconditions));
    let kept = of_check.or(of_mutation).filter(|_| with_preconditions);
    let (entries, preconditions) =
        kept.map(|(entries, preconditions)| (entries.clone(), preconditions.clone())).unwrap_or_default();
    let is_sure = !placeholder.only_audits;
    let never = Assertion::Unless(Conditions { any: Some(Vec::new()), all: Vec::new() });
    let gate = Validation {
        block: Block { entries, preconditions, body: Body::Step(never) },
        message: None,
        tolerates_old_failures: false,
        enforces_where: check.filter(|_| is_sure).map(|own| own.enforces_where.clone()).unwrap_or_default(),
        enforces: is_sure && check.is_none_or(|own| own.enforces),
        warns: false,
        field_for_updates: None,
    };
    placeholder.only_audits = gate.only_audits();
    placeholder.action = Action::Check(vec![Arc::new(gate)]);
}
