//! The PolicyException of `policies.kyverno.io`.

use serde_json::json;
use stile_api::cel::{PolicyExceptionSpec, PolicyRef, ReportResult};
use stile_api::kinds::PolicyKind;
use stile_dialect::kyverno::honours_exception;
use stile_dialect::{Findings, LoadContext, suggestion};
use stile_engine::model::{Class, Code, is_dns_subdomain};
use stile_engine::policy::{Waived, Waiver};
use stile_engine::step::Condition;

use super::expressions::{conditions, test};
use crate::normalized::Environment;

const KINDS: [PolicyKind; 10] = [
    PolicyKind::IMAGE_VALIDATING_POLICY,
    PolicyKind::NAMESPACED_IMAGE_VALIDATING_POLICY,
    PolicyKind::DELETING_POLICY,
    PolicyKind::GENERATING_POLICY,
    PolicyKind::NAMESPACED_DELETING_POLICY,
    PolicyKind::NAMESPACED_GENERATING_POLICY,
    PolicyKind::VALIDATING_POLICY,
    PolicyKind::NAMESPACED_VALIDATING_POLICY,
    PolicyKind::MUTATING_POLICY,
    PolicyKind::NAMESPACED_MUTATING_POLICY,
];

pub(crate) fn render(spec: PolicyExceptionSpec, context: &mut LoadContext<'_>) -> Waiver {
    let LoadContext { header, settings, findings, .. } = context;
    if spec.policy_refs.is_empty() {
        findings.error_of(Class::Incomplete, "spec", "needs at least one of policyRefs");
    }
    if spec.report_result == Some(ReportResult::Pass) {
        findings.flag(
            Code::NoEffect,
            "spec.reportResult",
            "has no effect: reports say that the policy was skipped",
        );
    }
    let references = spec.policy_refs.iter().enumerate();
    let mut waives: Vec<_> = references.filter_map(|(position, it)| waived(it, position, findings)).collect();
    if !honours_exception(header, settings, findings) {
        waives.clear();
    }
    let conditions = conditions(&spec.match_conditions, "spec.matchConditions", findings);
    let environment = Environment { has_kyverno_libraries: true, ..Environment::default() };
    let grants = !(spec.images.is_empty() && spec.allowed_values.is_empty());
    Waiver {
        id: header.id.clone(),
        waives,
        when: Condition::All(Vec::from_iter(test(conditions, environment))),
        controllers: Vec::new(),
        grant: grants.then(|| json!({"allowedImages": spec.images, "allowedValues": spec.allowed_values})),
        expires: None,
    }
}

/// The policies of a reference. One to a namespaced kind is to the policies of that name in every namespace.
fn waived(reference: &PolicyRef, position: usize, findings: &mut Findings) -> Option<Waived> {
    let field = format!("spec.policyRefs[{position}]");
    if !is_dns_subdomain(&reference.name) {
        findings.error(format!("{field}.name"), "must be the name of a policy");
    }
    let Some(kind) = KINDS.into_iter().find(|kind| kind.name() == reference.kind) else {
        let hint = suggestion(&reference.kind, KINDS.map(PolicyKind::name));
        findings.flag(
            Code::NoEffect,
            format!("{field}.kind"),
            format!("has no effect: this exception cannot be for such a policy in Stile{hint}"),
        );
        return None;
    };
    let namespace = if kind.is_namespaced() { "*" } else { "" }.to_owned();
    Some(Waived { kind, namespace, name: reference.name.clone(), rules: None })
}
