//! Validates Kyverno's Policy and ClusterPolicy, and renders them.

pub(crate) mod autogen;
mod background;
mod bodies;
mod conditions;
mod context;
mod default_filters;
pub(crate) mod exception;
mod foreach;
mod matching;
mod mutate;
mod pod_template;
mod references;
mod validate;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use stile_api::kyverno::{self, ApplyRules, FailurePolicy, Spec};
use stile_dialect::{Findings, Header, Settings};
use stile_engine::model::{Class, Code, Operation, Tenancy};
use stile_engine::policy::{Action, Namespaces, OnError, Policy, Rating, Rule};
use stile_engine::step::Condition;

use crate::lints::differences::may_match_an_unknown_creator;
use autogen::Controllers;
use bodies::RuleBody;
use pod_template::Purpose;

/// What the parts of one rule are rendered with.
struct RuleContext<'a> {
    header: &'a Header,
    spec: &'a Spec,
    name: &'a str,
    /// Set for the copy of a rule about Pods that is for their controllers.
    controllers: Option<&'a Controllers>,
    findings: &'a mut Findings,
}

impl RuleContext<'_> {
    /// Refuses a field that Stile cannot run, if it is given.
    fn refuse(&mut self, field: String, value: &Option<Value>) -> bool {
        let is_given = is_given(value);
        if is_given {
            let message =
                format!("Stile cannot run this, so it refuses the whole policy for its rule `{}`", self.name);
            self.findings.error_of(Class::Unsupported, field, message);
        }
        is_given
    }

    /// A pattern or a merge for a Pod. In the copy of a rule for controllers, it is moved to the pod template.
    fn nested(&self, value: &Value, purpose: Purpose) -> Value {
        self.controllers
            .map_or_else(|| value.clone(), |controllers| controllers.template.nest(value.clone(), purpose))
    }
}

/// Whether a field is set. Go writes some fields as empty when they are not.
fn is_given(value: &Option<Value>) -> bool {
    match value {
        Some(Value::Array(items)) => !items.is_empty(),
        Some(Value::Object(members)) => !members.is_empty(),
        value => value.is_some(),
    }
}

pub(crate) fn render(
    header: &Header,
    object: &Value,
    spec: Spec,
    settings: &Settings,
    findings: &mut Findings,
) -> Policy {
    let mut policy = Policy { rating: rating(object), ..header.outline(&crate::SEMANTICS) };
    let webhook = spec.webhook_configuration.clone().unwrap_or_default();
    if header.on_error.is_none()
        && webhook.failure_policy.or(spec.failure_policy) == Some(FailurePolicy::Ignore)
    {
        policy.on_error = OnError::Skip;
    }
    if is_given(&webhook.match_conditions) {
        findings.error_of(
            Class::Unsupported,
            "spec.webhookConfiguration.matchConditions",
            "Stile cannot run CEL; use preconditions",
        );
    }
    for (field, seconds) in [
        ("spec.webhookTimeoutSeconds", spec.webhook_timeout_seconds),
        ("spec.webhookConfiguration.timeoutSeconds", webhook.timeout_seconds),
    ] {
        if seconds.is_some() {
            findings.flag(Code::NoEffect, field, "has no effect: --webhook-timeout holds for all policies");
        }
    }
    policy.ends_at_first_result = spec.apply_rules == Some(ApplyRules::One);
    policy.scope.resources = None;

    let controllers = Controllers::of(object, &spec);
    let (mut names, mut copies) = (HashSet::new(), Vec::new());
    for (position, rule) in spec.rules.iter().enumerate() {
        let field = format!("spec.rules[{position}]");
        if rule.name.is_empty() || !names.insert(&rule.name) {
            findings
                .error(format!("{field}.name"), "must be given, and differ from those of the other rules");
        }
        let mut text = serde_json::to_value(rule).unwrap_or_default();
        references::resolve(&mut text, &field, findings);
        if spec.background != Some(false) {
            background::refuse_what_needs_a_request(rule, &text, &field, findings);
        }
        let rendered = render_rule(header, &spec, text.clone(), &field, None, findings);
        // Old releases of Kyverno wrote their copies into the spec.
        policy
            .rules
            .extend(rendered.filter(|_| controllers.is_empty() || !rule.name.starts_with(autogen::PREFIX)));
        for controllers in &controllers {
            let copy = controllers.copy(rule, &text);
            // Whatever is wrong with it is wrong with the original.
            let findings = &mut Findings::default();
            copies.extend(
                copy.and_then(|copy| render_rule(header, &spec, copy, &field, Some(controllers), findings)),
            );
        }
    }
    policy.rules.append(&mut copies);
    let listed: Option<Vec<_>> = spec.rules.iter().map(|rule| matching::namespaces(&rule.match_)).collect();
    if let (Some(listed), Tenancy::Cluster) = (listed, &policy.tenancy) {
        policy.scope.namespaces = Namespaces::Listed(listed.concat());
    }
    if spec.admission == Some(false) && !settings.is_for_a_scan {
        findings.flag(Code::NoEffect, "spec.admission", "is false, so the policy runs only in `stile scan`");
    }
    let runs_here = if settings.is_for_a_scan { spec.background } else { spec.admission };
    if runs_here == Some(false) {
        for rule in &mut policy.rules {
            rule.operations.clear();
        }
    }
    policy
}

/// The severity and the category in a policy's annotations. A report's schema may refuse an unknown severity, so that
/// is dropped.
fn rating(object: &Value) -> Rating {
    let annotation = |name: &str| {
        object.pointer("/metadata/annotations")?.get(format!("policies.kyverno.io/{name}"))?.as_str()
    };
    let given = annotation("severity").unwrap_or_default();
    Rating {
        severity: Rating::SEVERITIES.into_iter().find(|known| known.eq_ignore_ascii_case(given)),
        category: annotation("category").map(str::to_owned),
        mode: None,
    }
}

fn render_rule(
    header: &Header,
    spec: &Spec,
    text: Value,
    field: &str,
    controllers: Option<&Controllers>,
    findings: &mut Findings,
) -> Option<Rule> {
    let rule: kyverno::Rule = findings.accept(field, serde_json::from_value(text))?;
    let context = &mut RuleContext { header, spec, name: &rule.name, controllers, findings };
    let body = bodies::render(&rule, field, context);
    let mut when =
        vec![default_filters::condition(&rule, context), matching::condition(&rule, field, context)];
    if controllers.is_some() && rule.mutate.is_some() {
        when.push(autogen::spare_rolled_out_replica_sets());
    }
    let (when, operations) = (Condition::All(when), matching::operations(&rule));
    let only_audits = matches!(&body, RuleBody::Validation(Some(check)) if check.only_audits());
    let action = match body {
        RuleBody::Mutation(Some(mutation)) => Action::Mutate(vec![Arc::new(mutation)]),
        RuleBody::Mutation(None) => Action::Mutate(Vec::new()),
        RuleBody::Validation(Some(mut check)) => {
            let can_deny_updates = !only_audits
                && spec.admission != Some(false)
                && operations.contains(&Operation::Update)
                && may_match_an_unknown_creator(&when);
            check.field_for_updates = can_deny_updates.then(|| format!("{field}.validate"));
            Action::Check(vec![Arc::new(check)])
        }
        RuleBody::Validation(None) => Action::Check(Vec::new()),
    };
    Some(Rule {
        name: Some(rule.name.clone()),
        resources: Some(matching::kinds_of_rule(&rule)),
        when: Some(when),
        only_audits,
        ..Rule::new(field, operations, action)
    })
}
