//! What is left of an invalid policy to say what it is for.

use serde_json::{Map, Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::only_members;
use stile_engine::model::{items, member};

/// What a spec selects, without the bodies of its rules.
pub(crate) fn of(kind: PolicyKind, spec: &Value) -> Map<String, Value> {
    let is_override = kind != PolicyKind::CLUSTER_VALIDATE_POLICY;
    let key = if is_override { "overrideRules" } else { "validateRules" };
    let rules = items(member(spec, key)).iter().map(|rule| {
        let mut kept = only_members(rule, &["targetOperations"]);
        kept.extend(is_override.then(|| ("overriders".to_owned(), json!({}))));
        kept
    });
    let mut kept = only_members(spec, &["resourceSelectors"]);
    kept.insert(key.to_owned(), rules.collect());
    kept
}
