//! Kyverno's PolicyException.

use stile_api::kinds::PolicyKind;
use stile_api::kyverno::{Exception, PolicyExceptionSpec, Spec};
use stile_dialect::kyverno::honours_exception;
use stile_dialect::{Findings, Header, Settings};
use stile_engine::model::Class;
use stile_engine::policy::{Waived, Waiver};
use stile_engine::step::Condition;

use super::{RuleContext, conditions, is_given, matching};

pub(crate) fn render(
    header: &Header,
    spec: PolicyExceptionSpec,
    settings: &Settings,
    findings: &mut Findings,
) -> Waiver {
    if is_given(&spec.pod_security) {
        findings.error_of(Class::Unsupported, "spec.podSecurity", "Stile cannot run this");
    }
    let is_honoured = honours_exception(header, settings, findings);
    let context = &mut RuleContext { header, spec: &Spec::default(), name: "", controllers: None, findings };
    // As an `exclude`, so that a request that names no user is not exempt.
    let requests = matching::block(&spec.match_, "spec.match", false, context);
    let conditions = conditions::typed(&spec.conditions, "spec.conditions", context);
    Waiver {
        id: header.id.clone(),
        waives: spec.exceptions.into_iter().filter(|_| is_honoured).map(waived).collect(),
        when: Condition::All(vec![requests, Condition::custom(conditions)]),
        controllers: Vec::new(),
        grant: None,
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
