//! Validates Kyverno's Policy and ClusterPolicy, and renders them.

mod attestors;
pub(crate) mod autogen;
mod background;
mod bodies;
mod cel;
pub(crate) mod cleanup;
mod conditions;
mod context;
mod default_filters;
pub(crate) mod exception;
mod foreach;
mod generate;
mod images;
mod locations;
mod matching;
mod mutate;
mod pod_security;
mod pod_template;
mod references;
mod refusals;
pub(crate) mod status;
mod targets;
mod validate;

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;
use stile_api::json::FromJson;
use stile_api::kyverno::{self, ApplyRules, FailurePolicy, RegistryCredentials, Spec};
use stile_cel_policy::embedded::Surroundings;
use stile_dialect::components::is_a_replica_set_of_a_deployment;
use stile_dialect::images::registry_access;
use stile_dialect::kyverno::{keep_to_where_it_runs, rating, warn_of_timeout};
use stile_dialect::{Findings, Header, Settings};
use stile_engine::model::{Class, Operation, RegistryAccess, Tenancy};
use stile_engine::policy::{Action, BackgroundRule, Namespaces, OnError, Policy, Rule, Task};
use stile_engine::step::Condition;

use crate::lints::differences::may_match_an_unknown_creator;
use autogen::Controllers;
use bodies::RuleBody;
use pod_template::Purpose;

/// What the parts of one rule are rendered with.
struct RuleContext<'a> {
    header: &'a Header,
    spec: &'a Spec,
    settings: &'a Settings,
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

    /// Renders the `imageRegistryCredentials` of the map at `parent`.
    fn registry_access(&mut self, credentials: Option<&RegistryCredentials>, parent: &str) -> RegistryAccess {
        let field = format!("{parent}.imageRegistryCredentials");
        registry_access(credentials, &field, (self.header, self.settings), self.findings)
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
    let mut policy = Policy {
        rating: rating(object),
        on_error: on_error(header, &spec),
        ..header.outline(&crate::SEMANTICS)
    };
    let webhook = spec.webhook_configuration.clone().unwrap_or_default();
    let field = "spec.webhookConfiguration.matchConditions";
    let surroundings = Surroundings { spares_deletions: true, ..Surroundings::default() };
    policy.select.extend(surroundings.conditions(&webhook.match_conditions, field, findings));
    warn_of_timeout("spec.webhookTimeoutSeconds", spec.webhook_timeout_seconds, settings, findings);
    warn_of_timeout("spec.webhookConfiguration.timeoutSeconds", webhook.timeout_seconds, settings, findings);
    policy.ends_at_first_result = spec.apply_rules == Some(ApplyRules::One);
    policy.warns_of_changes = spec.emit_warning == Some(true);
    policy.scope.resources = None;
    // What a template renders was never meant for Kyverno, and the author of an instance could not mend it.
    if !header.id.kind.is_instance() {
        refusals::refuse_when_written(&spec, findings);
    }

    let controllers = Controllers::of(object, &spec);
    let (mut names, mut copies) = (HashSet::new(), Vec::new());
    for (position, rule) in spec.rules.iter().enumerate() {
        let field = format!("spec.rules[{position}]");
        if rule.name.is_empty() || !names.insert(&rule.name) {
            findings
                .error(format!("{field}.name"), "must be given, and differ from those of the other rules");
        }
        let mut text = rule.to_json();
        references::resolve(&mut text, &field, findings);
        if spec.background != Some(false) {
            // Kyverno lets the variables of a policy with targets read the requester.
            let variables = if spec.rules.iter().any(has_targets) { &Value::Null } else { &text };
            background::refuse_what_needs_a_request(rule, variables, &field, findings);
        }
        if targets::covers_existing(rule, &spec) && !has_targets(rule) {
            findings.latent(format!("{field}.mutate"), "needs targets, for mutateExistingOnPolicyUpdate");
        }
        match render_rule((header, &spec, settings), text.clone(), &field, None, findings) {
            Some((rule, Some(task))) => {
                policy.background.push(BackgroundRule { rule, task });
                continue;
            }
            // Old releases of Kyverno wrote their copies into the spec.
            Some(_) if !controllers.is_empty() && rule.name.starts_with(autogen::PREFIX) => {}
            rendered => policy.rules.extend(rendered.map(|(rule, _)| rule)),
        }
        for controllers in &controllers {
            let copy = controllers.copy(rule, &text);
            // Whatever is wrong with it is wrong with the original.
            let findings = &mut Findings::default();
            let copy = copy.and_then(|copy| {
                render_rule((header, &spec, settings), copy, &field, Some(controllers), findings)
            });
            copies.extend(copy.map(|(rule, _)| rule));
        }
    }
    policy.rules.append(&mut copies);
    if spec.rules.iter().any(|rule| !rule.verify_images.is_empty()) {
        policy.denies_over_limit = true;
        // A stored object gets no digest, so a scan has only the check.
        let pinnings = policy.rules.iter().filter(|_| !settings.is_for_a_scan).filter_map(images::pinning);
        policy.rules.extend(Vec::from_iter(pinnings));
    }
    if spec.generate_existing_on_policy_update.is_some() {
        findings.latent("spec.generateExistingOnPolicyUpdate", "is obsolete; use generateExisting");
    }
    if spec.admission == Some(false) && !policy.background.is_empty() {
        findings.error("spec.admission", "may not be false in a policy with generate or mutate.targets");
    }
    let listed: Option<Vec<_>> = spec.rules.iter().map(|rule| matching::namespaces(&rule.match_)).collect();
    if let (Some(listed), Tenancy::Cluster) = (listed, &policy.tenancy) {
        policy.scope.namespaces = Namespaces::Listed(listed.concat());
    }
    keep_to_where_it_runs(
        &mut policy,
        (spec.admission, spec.background),
        "spec.admission",
        settings,
        findings,
    );
    policy
}

fn has_targets(rule: &kyverno::Rule) -> bool {
    rule.mutate.as_ref().is_some_and(|mutate| !mutate.targets.is_empty())
}

/// Whether a rule writes other objects than the one that it matches.
fn is_background(rule: &kyverno::Rule) -> bool {
    has_targets(rule) || generate::given(rule).is_some()
}

/// What an error in a rule means. Stile's own annotation counts for more than the spec.
fn on_error(header: &Header, spec: &Spec) -> OnError {
    let of_the_webhook = spec.webhook_configuration.as_ref().and_then(|webhook| webhook.failure_policy);
    let ignores = of_the_webhook.or(spec.failure_policy) == Some(FailurePolicy::Ignore);
    header.on_error.unwrap_or(if ignores { OnError::Skip } else { OnError::Deny })
}

/// Renders a rule, with its task if it is a background rule.
fn render_rule(
    (header, spec, settings): (&Header, &Spec, &Settings),
    text: Value,
    field: &str,
    controllers: Option<&Controllers>,
    findings: &mut Findings,
) -> Option<(Rule, Option<Task>)> {
    let rule = findings.accept(field, kyverno::Rule::from_json(&text))?;
    let context = &mut RuleContext { header, spec, settings, name: &rule.name, controllers, findings };
    let (cel, cel_preconditions) = cel::render(&rule, field, context);
    let body = bodies::render(&rule, cel, field, context);
    let mut when =
        vec![default_filters::condition(&rule, context), matching::condition(&rule, field, context)];
    if controllers.is_some() && rule.mutate.is_some() {
        when.push(is_a_replica_set_of_a_deployment().negated());
    }
    when.extend(cel_preconditions);
    let (when, operations) = (Condition::All(when), matching::operations(&rule));
    let only_audits = match &body {
        RuleBody::Validation(Some(check)) => check.only_audits(),
        RuleBody::Images(images) => images.only_audits(),
        _ => false,
    };
    let mut task = None;
    let action = match body {
        RuleBody::Mutation(mutation) => Action::Mutate(vec![Arc::new(mutation)]),
        RuleBody::Background(step, own) => {
            task = Some(own);
            Action::Want(vec![step])
        }
        RuleBody::Validation(Some(mut check)) => {
            let can_deny_updates = !only_audits
                && spec.admission != Some(false)
                && operations.contains(&Operation::Update)
                && may_match_an_unknown_creator(&when);
            check.field_for_updates = can_deny_updates.then(|| format!("{field}.validate"));
            Action::Check(vec![Arc::new(check)])
        }
        RuleBody::Validation(None) => Action::Check(Vec::new()),
        RuleBody::Images(images) => Action::Check(vec![Arc::new(images)]),
    };
    let rule = Rule {
        name: Some(rule.name.clone()),
        resources: Some(matching::kinds_of_rule(&rule)),
        when: Some(when),
        only_audits,
        ..Rule::new(field, operations, action)
    };
    Some((rule, task))
}
