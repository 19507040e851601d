//! Cuts a policy down to what it selects and how it fails, without the bodies of its rules.
//!
//! The result is still a policy of its dialect. So it is read by the same code, under the same confinement, and an
//! instance's status can hold it from one release to the next. It has none of the fields that carry credentials.

use serde_json::{Map, Value, json};
use stile_api::kinds::{Dialect, PolicyKind};
use stile_lang::is_slip_for;

use crate::header::Header;
use crate::kyverno::AUTOGEN_ANNOTATION;

/// What a policy selects. `header` gives its namespace, its mode and its failure policy.
pub(crate) fn of(header: &Header, object: &Value) -> Value {
    let spec = member(object, "spec");
    let spec = match header.kind.dialect() {
        Some(Dialect::KubeMod) => {
            only(spec, &["type", "match", "admissionOperations", "targetNamespaceRegex"])
        }
        Some(Dialect::Kinitiras) => kinitiras(header.kind, spec),
        Some(Dialect::Kyverno) => kyverno(spec),
        None => Map::new(),
    };
    let mut annotations = header.enforcement_annotations();
    let written = member(member(object, "metadata"), "annotations").get(AUTOGEN_ANNOTATION);
    annotations.extend(written.map(|controllers| (AUTOGEN_ANNOTATION.to_owned(), controllers.clone())));
    let metadata = json!({"namespace": header.home, "annotations": annotations});
    json!({"kind": header.kind.name(), "metadata": metadata, "spec": spec})
}

fn kinitiras(kind: PolicyKind, spec: &Value) -> Map<String, Value> {
    let is_override = kind != PolicyKind::ClusterValidatePolicy;
    let key = if is_override { "overrideRules" } else { "validateRules" };
    let rules = items(member(spec, key)).map(|rule| {
        let mut kept = only(rule, &["targetOperations"]);
        kept.extend(is_override.then(|| ("overriders".to_owned(), json!({}))));
        kept
    });
    let mut kept = only(spec, &["resourceSelectors"]);
    kept.insert(key.to_owned(), rules.collect());
    kept
}

fn kyverno(spec: &Value) -> Map<String, Value> {
    let mut kept = only(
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
    kept.insert("rules".to_owned(), items(member(spec, "rules")).map(kyverno_rule).collect());
    kept
}

fn kyverno_rule(rule: &Value) -> Map<String, Value> {
    // Stile cannot run CEL, and the error that says so keeps the rule from refusing what its conditions may leave out.
    let mut kept = only(rule, &["name", "match", "exclude", "celPreconditions"]);
    let calls_a_service =
        items(member(rule, "context")).any(|entry| entry.pointer("/apiCall/service").is_some());
    if has(rule, "preconditions") && !calls_a_service {
        kept.extend(only(rule, &["preconditions", "context"]));
    }
    let (mutate, validate) = (member(rule, "mutate"), member(rule, "validate"));
    if mutate.as_object().is_some_and(|members| !members.is_empty()) && !has(mutate, "targets") {
        // A policy with a JSON patch is not copied for controllers.
        let mut bodies = items(member(mutate, "foreach")).chain([mutate]);
        let has_json_patch = bodies.any(|body| has(body, "patchesJson6902"));
        let body = if has_json_patch {
            json!({"patchesJson6902": "[]"})
        } else {
            json!({"patchStrategicMerge": {}})
        };
        kept.insert("mutate".to_owned(), body);
        return kept;
    }
    // Any other rule counts as a check, which only audits unless the policy says otherwise.
    let image_checks: Vec<_> = items(member(rule, "verifyImages")).collect();
    let strictness = |check: &Value| match member(check, "failureAction").as_str() {
        Some("Enforce") => 2,
        Some("Audit") => 0,
        _ => 1,
    };
    let strictest = image_checks.iter().copied().max_by_key(|check| strictness(check));
    let mut body = only(strictest.unwrap_or(validate), &["failureAction", "failureActionOverrides"]);
    if let Some(strictest) = strictest {
        let alike = image_checks.into_iter().filter(|check| strictness(check) == strictness(strictest));
        confine_to_images(&mut kept, &Vec::from_iter(alike));
    }
    let is_pattern = has(validate, "pattern") || has(validate, "anyPattern");
    let sees_deletions = has(validate, "deny") || !is_pattern && lists_deletions(member(rule, "match"));
    body.insert(if sees_deletions { "deny" } else { "pattern" }.to_owned(), json!({}));
    kept.insert("validate".to_owned(), body.into());
    kept
}

/// Adds the precondition that the object has an image which one of these checks is for.
fn confine_to_images(rule: &mut Map<String, Value>, checks: &[&Value]) {
    if checks.iter().any(|check| items(member(check, "skipImageReferences")).next().is_some()) {
        // No precondition says that. The error for this field leaves the selection in doubt, so the rule only warns.
        rule.insert("verifyImages".to_owned(), json!([{}]));
    }
    let references =
        checks.iter().flat_map(|check| items(member(check, "imageReferences")).chain(check.get("image")));
    let (key, value) = ("{{ images.*.*.reference[] || `[]` }}", Vec::from_iter(references));
    let mut preconditions = match rule.remove("preconditions") {
        Some(Value::Object(groups)) => groups,
        list => Map::from_iter(list.map(|list| ("all".to_owned(), list))),
    };
    let earlier = preconditions.remove("all").unwrap_or_default();
    let all = items(&earlier).cloned().chain([json!({"key": key, "operator": "AnyIn", "value": value})]);
    preconditions.insert("all".to_owned(), all.collect());
    rule.insert("preconditions".to_owned(), preconditions.into());
}

fn lists_deletions(block: &Value) -> bool {
    let filters = items(member(block, "any")).chain(items(member(block, "all"))).chain([block]);
    filters
        .flat_map(|filter| items(member(member(filter, "resources"), "operations")))
        .any(|each| each == "DELETE")
}

/// The members with these keys. A misspelt one stays too, so that the selection does not pass for a whole one.
fn only(map: &Value, keys: &[&str]) -> Map<String, Value> {
    let members = map.as_object().into_iter().flatten();
    // `patch` is no slip for `match`.
    let is_kept =
        |key: &str| key != "patch" && keys.iter().any(|known| is_slip_for(key, &known.to_lowercase()));
    let kept = members.filter(|(key, _)| is_kept(key));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn member<'v>(map: &'v Value, key: &str) -> &'v Value {
    map.get(key).unwrap_or(&Value::Null)
}

fn has(map: &Value, key: &str) -> bool {
    !member(map, key).is_null()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
