//! Validates kinitiras's policies, and renders them.

mod http;
mod origin;
mod override_templates;
mod overriders;
mod paths;
mod references;
mod selectors;
mod validators;
mod values;

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;
use stile_api::kinds::{PolicyKind, WORKLOADS};
use stile_api::kinitiras::{ClusterValidatePolicySpec, OverridePolicySpec, ResourceSelector};
use stile_dialect::{Findings, Header, Settings, suggestion};
use stile_engine::model::{Code, Operation, Source, Tenancy};
use stile_engine::policy::{Action, Policy, Rule, Semantics};
use stile_templates::Builtin;

use crate::lints::differences;
use crate::normalized::References;

/// What holds for a policy whatever its spec says.
pub(crate) fn outline(header: &Header, settings: &Settings) -> Policy {
    let mut policy = header.outline(&Semantics::PLAIN);
    if header.kind == PolicyKind::CLUSTER_VALIDATE_POLICY {
        // After the overrides of the platform and of tenants.
        policy.order.phase = 2;
    }
    policy.scope.object_labels.clone_from(&settings.kinitiras_object_selector);
    policy
}

/// What the parts of one rule are rendered with.
struct RuleContext<'a> {
    /// The policy so far.
    policy: &'a Policy,
    settings: &'a Settings,
    findings: &'a mut Findings,
    /// The references of the rule's template, until its step takes them.
    references: References,
}

impl RuleContext<'_> {
    fn render<T: DeserializeOwned>(
        &mut self,
        template: Builtin,
        parameters: &Value,
        field: &str,
    ) -> Option<T> {
        self.findings.accept(field, template.render(parameters))
    }

    fn check_url(&mut self, url: &str, field: String) {
        self.settings.check_url(&self.policy.tenancy, url, field, self.findings);
    }

    /// Warns if the policy selects a workload in which kinitiras did not find the pod spec.
    fn warn_of_missed_workloads(&mut self, field: &str, was_missed: fn(&str) -> bool) {
        let is_selected = |kind: &str| {
            self.policy.scope.resources.iter().flatten().any(|it| !it.is_exact() || it.kind() == kind)
        };
        if let Some(kind) =
            WORKLOADS.iter().map(|workload| workload.kind).find(|kind| was_missed(kind) && is_selected(kind))
        {
            self.findings.flag(
                Code::Difference,
                field,
                format!("changes the pod template of a {kind} in Stile, which kinitiras never did"),
            );
        }
    }
}

/// Renders an OverridePolicy or a ClusterOverridePolicy.
pub(crate) fn render_override(
    header: &Header,
    spec: OverridePolicySpec,
    settings: &Settings,
    findings: &mut Findings,
) -> Policy {
    let mut policy = selecting(header, &spec.resource_selectors, settings, findings);
    for (position, rule) in spec.override_rules.into_iter().enumerate() {
        let field = format!("spec.overrideRules[{position}]");
        let operations = operations(&rule.target_operations, &field, findings);
        if !operations.is_empty() && !operations.iter().any(|operation| operation.can_be_patched()) {
            findings.flag(
                Code::NoEffect,
                format!("{field}.targetOperations"),
                "an override has an effect only on CREATE and UPDATE",
            );
        }
        let mut context = RuleContext { policy: &policy, settings, findings, references: BTreeMap::new() };
        let action =
            Action::Mutate(overriders::render(rule.overriders, &format!("{field}.overriders"), &mut context));
        policy.rules.push(Rule::new(field, operations, action));
    }
    differences::warn_of(&policy, findings);
    // kinitiras is never called twice, so its policies may rely on that.
    policy.may_run_twice = overriders::is_idempotent(&policy);
    policy
}

pub(crate) fn render_validate(
    header: &Header,
    spec: ClusterValidatePolicySpec,
    settings: &Settings,
    findings: &mut Findings,
) -> Policy {
    let mut policy = selecting(header, &spec.resource_selectors, settings, findings);
    for (position, rule) in spec.validate_rules.into_iter().enumerate() {
        let field = format!("spec.validateRules[{position}]");
        let operations = operations(&rule.target_operations, &field, findings);
        let mut context = RuleContext { policy: &policy, settings, findings, references: BTreeMap::new() };
        let action = Action::Check(validators::render(rule, &field, &mut context));
        policy.rules.push(Rule::new(field, operations, action));
    }
    differences::warn_of(&policy, findings);
    policy
}

fn selecting(
    header: &Header,
    selectors: &[ResourceSelector],
    settings: &Settings,
    findings: &mut Findings,
) -> Policy {
    let mut policy = outline(header, settings);
    let is_open =
        selectors.is_empty() || selectors.iter().any(|each| selectors::given(&each.namespace).is_none());
    if is_open && policy.tenancy != Tenancy::Cluster {
        let warning = "applies only to its own namespace, but in kinitiras to all; if that is meant, set `namespace` in the selector";
        findings.flag(Code::Difference, "spec.resourceSelectors", warning);
    }
    if !selectors.is_empty() {
        selectors::narrow(&mut policy, selectors, findings);
    }
    policy
}

fn operations(words: &[String], rule: &str, findings: &mut Findings) -> Vec<Operation> {
    const WRITES: [Operation; 3] = [Operation::Create, Operation::Update, Operation::Delete];
    let mut operations = if words.is_empty() { WRITES.to_vec() } else { Vec::new() };
    for (position, word) in words.iter().enumerate() {
        let field = || format!("{rule}.targetOperations[{position}]");
        match Operation::ALL.into_iter().find(|operation| operation.name() == word) {
            Some(operation) => operations.push(operation),
            None if word == "*" => {
                findings.flag(
                    Code::Difference,
                    field(),
                    "`*` means CREATE, UPDATE and DELETE in Stile, but in kinitiras it never matched",
                );
                operations.extend(WRITES);
            }
            None => {
                let hint = suggestion(word, Operation::ALL.map(Operation::name));
                findings.flag(
                    Code::NeverMatches,
                    field(),
                    format!("is no operation, so it never matches{hint}"),
                );
            }
        }
    }
    operations.sort_unstable();
    operations.dedup();
    operations
}

/// The program in a rule's `cue` field, unless that is empty.
fn cue_source(text: Option<String>, parent: &str) -> Option<Source> {
    text.filter(|text| !text.is_empty()).map(|text| Source::new(format!("{parent}.cue"), text))
}
