//! The returned patch, applied by another implementation to the object as it was received, gives the object that the
//! rules left behind. The engine makes the patch from its journal, and the trace from the object itself.

use proptest::collection::vec;
use serde_json::{Value, json};
use stile_engine::model::{Detail, RuleOutcome};

use crate::objects::{LAST_APPLIED, any_request, namespace};
use crate::policies::{Dialect, Draft, manifests};
use crate::{HOME, check, decide, load, patched, show};

/// This policy always changes something, so the trace ends with the final object.
fn last_word() -> Draft {
    let parts = vec![json!({"plaintext": [{"op": "add", "path": "/last", "value": true}]})];
    Draft { dialect: Dialect::Kinitiras, is_tenants: false, tier: 9, parts }
}

/// Leaves out what rules see otherwise than it is sent, or what is settled only after the last of them.
fn comparable(mut object: Value, request: &Value) -> Value {
    let is_update = request["operation"] == "UPDATE";
    if let Some(metadata) = object["metadata"].as_object_mut() {
        metadata.remove("managedFields");
        metadata.retain(|key, _| !(is_update && matches!(key.as_str(), "name" | "namespace" | "uid")));
        metadata
            .retain(|key, value| key != "namespace" || ![HOME, ""].contains(&value.as_str().unwrap_or("?")));
        metadata.get_mut("annotations").and_then(Value::as_object_mut).map(|all| all.remove(LAST_APPLIED));
    }
    if object["metadata"] == json!({}) {
        object["metadata"] = Value::Null;
    }
    if is_update && request["object"]["kind"] == "Pod" {
        object["spec"] = Value::Null;
    }
    object
}

#[test]
fn the_patch_turns_the_received_object_into_the_engines() {
    check((vec(Draft::any(), 1..6), any_request()), 1, 8, |(mut drafts, request), tally| {
        drafts.push(last_word());
        let (policies, cluster) = (manifests(&drafts), [namespace(HOME, "a")]);
        let (set, case, received) = (load(&policies), show(&policies, &request), &request["object"]);
        let patch = decide(&set, &request, &cluster, Detail::Verdict).decision.patch;
        let traced = decide(&set, &request, &cluster, Detail::Full).decision;
        assert_eq!(patch, traced.patch, "recording a trace changes the patch{case}");

        let (_, engines) = traced.trace.iter().rev().find_map(|rule| rule.change.clone()).unwrap();
        let result = patched(received, &patch);
        if result["metadata"].is_object() {
            assert_eq!(result["metadata"]["managedFields"], received["metadata"]["managedFields"], "{case}");
        }
        if request["operation"] == "UPDATE" {
            assert_eq!(result["metadata"]["name"], received["metadata"]["name"], "{case}");
        }
        assert_eq!(comparable(result, &request), comparable(engines, &request), "{case}");

        let changed_by = |kind: &str| {
            let mut others = traced.applied.iter().rev().skip(1);
            others.any(|rule| rule.policy.kind.name() == kind && !rule.paths.is_empty())
        };
        let text = json!(patch).to_string();
        tally.note("a ModRule's change", changed_by("ModRule"));
        tally.note(
            "a change by kinitiras",
            changed_by("OverridePolicy") || changed_by("ClusterOverridePolicy"),
        );
        tally.note("a change by Kyverno", changed_by("Policy") || changed_by("ClusterPolicy"));
        tally.note("five operations or more", patch.len() >= 5);
        tally.note("a removal", text.contains("\"remove\""));
        tally.note("an escaped tilde", text.contains("~0"));
        tally.note("an escaped slash", text.contains("x.y~1z"));
        tally.note("an item of a list", text.contains("/spec/containers/"));
        tally.note("a followed copy", text.contains("/metadata/annotations/kubectl"));
        tally.note("managed fields", received["metadata"]["managedFields"].is_array());
        tally.note("no metadata", received["metadata"].is_null());
        tally.note(
            "a failed rule",
            traced.trace.iter().any(|rule| matches!(rule.outcome, RuleOutcome::Failed(_))),
        );
    });
}
