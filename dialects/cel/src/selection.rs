//! Cuts a policy down to what it selects and how it fails.

use serde_json::{Map, Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::only_members;

/// What a spec selects, with a body that does nothing. Variables are left out, since they may hold credentials. A
/// match condition that reads one then has an error, so the placeholder only warns.
pub(crate) fn of(kind: PolicyKind, spec: &Value) -> Map<String, Value> {
    let mut kept = only_members(
        spec,
        &["autogen", "evaluation", "failurePolicy", "matchConditions", "matchConstraints"],
    );
    if crate::mutates(kind) {
        let nothing = json!({"patchType": "JSONPatch", "jsonPatch": {"expression": "[]"}});
        // A policy with targets does not run at admission, so it gets no placeholder.
        if spec.get("targetMatchConstraints").and_then(Value::as_object).is_some_and(|it| !it.is_empty()) {
            kept.insert("targetMatchConstraints".to_owned(), json!({"expression": "[]"}));
        }
        kept.insert("mutations".to_owned(), json!([nothing]));
    } else {
        kept.extend(only_members(spec, &["validationActions"]));
        kept.insert("validations".to_owned(), json!([{"expression": "true"}]));
    }
    if crate::verifies_images(kind) {
        kept.insert("validationConfigurations".to_owned(), json!({"mutateDigest": false}));
    }
    kept
}
