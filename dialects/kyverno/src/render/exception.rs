//! Kyverno's PolicyException.

use serde_json::json;
use stile_api::kinds::PolicyKind;
use stile_api::kyverno::{Exception, PolicyExceptionSpec, Spec};
use stile_dialect::kyverno::honours_exception;
use stile_dialect::{Findings, Header, Settings};
use stile_engine::policy::{Waived, Waiver};
use stile_engine::step::Condition;

use super::{RuleContext, conditions, matching, pod_security};

pub(crate) fn render(
    header: &Header,
    spec: PolicyExceptionSpec,
    settings: &Settings,
    findings: &mut Findings,
) -> Waiver {
    pod_security::check_exclusions(&spec.pod_security, None, "spec.podSecurity", findings);
    if spec.background == Some(true) && matching::filters(&spec.match_).any(matching::is_about_users) {
        findings
            .latent("spec.match", "matches users, whom no scan knows, so it needs `spec.background: false`");
    }
    let is_honoured = honours_exception(header, settings, findings);
    let context =
        &mut RuleContext { header, spec: &Spec::default(), settings, name: "", controllers: None, findings };
    // As an `exclude`, so that a request that names no user is not exempt.
    let requests = matching::block(&spec.match_, "spec.match", false, context);
    let conditions = conditions::typed(&spec.conditions, "spec.conditions", context);
    Waiver {
        id: header.id.clone(),
        waives: spec.exceptions.into_iter().filter(|_| is_honoured).map(waived).collect(),
        when: Condition::All(vec![requests, Condition::custom(conditions)]),
        controllers: Vec::new(),
        grant: (!spec.pod_security.is_empty()).then(|| json!(spec.pod_security)),
        expires: None,
    }
}

fn waived(exception: Exception) -> Waived {
    let (kind, (namespace, name)) = match exception.policy_name.split_once('/') {
        Some(parts) => (PolicyKind::POLICY, parts),
        None => (PolicyKind::CLUSTER_POLICY, ("", exception.policy_name.as_str())),
    };
    Waived { kind, namespace: namespace.to_owned(), name: name.to_owned(), rules: Some(exception.rule_names) }
}
