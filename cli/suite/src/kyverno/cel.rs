//! Policies in CEL. They have no named rules, so a suite's result is about a whole policy.

use serde_json::{Value, json};
use stile_api::kinds::{PolicyKind, Role, split_api_version};
use stile_engine::model::RuleOutcome;
use stile_files::Manifest;

/// The fields by which a result says that its policy is in CEL, each with what the name of the kind ends in.
pub(super) const KIND_FLAGS: [(&str, &str); 7] = [
    ("isValidatingAdmissionPolicy", "ValidatingAdmissionPolicy"),
    ("isMutatingAdmissionPolicy", "MutatingAdmissionPolicy"),
    ("isValidatingPolicy", "ValidatingPolicy"),
    ("isMutatingPolicy", "MutatingPolicy"),
    ("isGeneratingPolicy", "GeneratingPolicy"),
    ("isDeletingPolicy", "DeletingPolicy"),
    ("isImageValidatingPolicy", "ImageValidatingPolicy"),
];

pub(super) fn kind_of(manifest: &Manifest) -> Option<PolicyKind> {
    PolicyKind::find_with_built_in(split_api_version(manifest.api_version()).0, manifest.kind())
}

/// The bindings of a policy among some objects. Kyverno runs a policy that has none, so that gets one for everything.
pub(super) fn bindings_of(policy: &Manifest, bindings: &[Manifest]) -> Vec<(PolicyKind, Manifest)> {
    let own = kind_of(policy).filter(|kind| kind.0.role == Role::Bindable);
    let Some(kind) = PolicyKind::BUILT_IN.into_iter().find(|it| own.is_some() && it.bound_kind() == own)
    else {
        return Vec::new();
    };
    let names_it = |binding: &&Manifest| {
        kind_of(binding) == Some(kind)
            && binding.value.pointer("/spec/policyName").and_then(Value::as_str) == Some(policy.name())
    };
    let mut found: Vec<_> = bindings.iter().filter(names_it).map(|binding| (kind, binding.clone())).collect();
    if found.is_empty() {
        let spec = if kind == PolicyKind::VALIDATING_ADMISSION_POLICY_BINDING {
            json!({"policyName": policy.name(), "validationActions": ["Deny"]})
        } else {
            json!({"policyName": policy.name()})
        };
        let metadata = json!({"name": policy.name()});
        let value = json!({"apiVersion": policy.api_version(), "kind": kind.name(), "metadata": metadata, "spec": spec});
        found.push((kind, Manifest { value, place: policy.place.clone() }));
    }
    found
}

/// How much an outcome says. A policy comes to a rule for each binding and each controller, and the highest counts.
pub(super) fn weight(outcome: &RuleOutcome<'_>) -> u8 {
    match outcome {
        RuleOutcome::Failed(_) => 5,
        RuleOutcome::Denied(_) | RuleOutcome::Audited(_) => 4,
        RuleOutcome::Changed | RuleOutcome::Undone | RuleOutcome::Passed | RuleOutcome::Unchanged => 3,
        RuleOutcome::Waived(_) => 2,
        RuleOutcome::Unmatched(_) => 1,
        RuleOutcome::NotRun => 0,
    }
}
