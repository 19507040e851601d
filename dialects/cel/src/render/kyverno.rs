//! Kyverno's ValidatingPolicy and MutatingPolicy, and their Namespaced forms.

use stile_api::cel::{
    Autogen, Evaluation, MatchResources, MutatingSpec, ReinvocationPolicy, Switch, ValidatingSpec,
    ValidationAction, WebhookConfiguration,
};
use stile_dialect::components::{is_a_mirror_pod, is_by_a_kubelet, is_kind};
use stile_dialect::kyverno::{keep_to_where_it_runs, rating, warn_of_timeout};
use stile_dialect::{Findings, LoadContext};
use stile_engine::model::{Class, Code, Operation};
use stile_engine::policy::{OnError, Policy};
use stile_engine::step::Condition;

use super::autogen::Controllers;
use super::expressions::{self, conditions, preamble, variables};
use super::matching::Selection;
use super::{mutating_rule, outline, targets, validating_rule};
use crate::normalized::{Environment, ImageSetup, Mutations, Preamble, Validations};

const CONDITIONS: &str = "spec.matchConditions";

/// Renders a ValidatingPolicy or, with `images`, what an ImageValidatingPolicy shares with one.
pub(crate) fn validating(
    spec: ValidatingSpec,
    images: Option<ImageSetup>,
    context: &mut LoadContext<'_>,
) -> Policy {
    let mut policy = outline(context.header, spec.failure_policy);
    let (mut selection, environment) =
        select(spec.match_constraints.as_ref(), spec.autogen.as_ref(), &mut policy, context);
    let findings = &mut *context.findings;
    if spec.validations.is_empty() {
        findings.error_of(Class::Incomplete, "spec", "needs at least one of validations");
    }
    let conditions = conditions(&spec.match_conditions, CONDITIONS, findings);
    let variables = variables(&spec.variables, "spec", findings);
    let ignores_errors = policy.on_error == OnError::Skip;
    let environment = Environment { variables, looks_past_digests: images.is_some(), ..environment };
    let (mut preamble, when) = preamble(environment, conditions, ignores_errors);
    preamble.environment.has_exceptions = images.is_none();
    preamble.environment.images = images.map(Box::new);
    selection.conditions.extend(when);
    expressions::warn_of_audit_annotations(&spec.audit_annotations, "spec", findings);
    let validations = Validations {
        preamble,
        validations: expressions::validations(&spec.validations, "spec.validations", None),
        audit_annotations: Vec::new(),
    };
    let actions = if spec.validation_actions.is_empty() {
        &[ValidationAction::Deny][..]
    } else {
        &spec.validation_actions
    };
    policy.rules.push(validating_rule(selection, validations, actions));
    finish(policy, spec.evaluation.unwrap_or_default(), spec.webhook_configuration, context)
}

pub(crate) fn mutating(spec: MutatingSpec, context: &mut LoadContext<'_>) -> Policy {
    let mut policy = outline(context.header, spec.failure_policy);
    policy.may_run_twice = spec.reinvocation_policy == Some(ReinvocationPolicy::IfNeeded);
    let others = spec.target_match_constraints.filter(|it| *it != Default::default());
    let mut autogen = spec.autogen;
    // A Pod that is a trigger for other objects does not make its controller one.
    if others.is_some() {
        autogen.get_or_insert_default().pod_controllers.get_or_insert_default().controllers =
            Some(Vec::new());
    }
    let (mut selection, environment) =
        select(spec.match_constraints.as_ref(), autogen.as_ref(), &mut policy, context);
    let findings = &mut *context.findings;
    let evaluation = spec.evaluation.unwrap_or_default();
    let changes_existing = is_enabled(&evaluation.mutate_existing) == Some(true);
    if others.is_some() && !changes_existing {
        findings.error(targets::FIELD, "needs spec.evaluation.mutateExisting.enabled");
    }
    // Unlike any other match conditions, these can read the variables.
    let environment = Environment { variables: variables(&spec.variables, "spec", findings), ..environment };
    let conditions = conditions(&spec.match_conditions, CONDITIONS, findings);
    selection.conditions.extend(expressions::test(conditions.clone(), environment.clone()));
    let preamble =
        Preamble { environment, conditions: Vec::new(), ignores_errors: policy.on_error == OnError::Skip };
    let patches = expressions::patches(&spec.mutations, findings);
    if let Some(others) = &others {
        // As in Kyverno, the match conditions must hold for each target too.
        let mutations =
            Mutations { preamble: Preamble { conditions, ignores_errors: false, ..preamble }, patches };
        policy.background.push(targets::of_others(selection, others, mutations, findings));
        return finish(policy, evaluation, spec.webhook_configuration, context);
    }
    if changes_existing {
        let preamble = Preamble { ignores_errors: false, ..preamble.clone() };
        let (mutations, is_at_admission) = (
            Mutations { preamble, patches: patches.clone() },
            is_enabled(&evaluation.admission) != Some(false),
        );
        policy.background.push(targets::of_triggers(selection.clone(), mutations, is_at_admission));
    }
    if selection.operations == [Operation::Delete] {
        findings.flag(Code::NoEffect, "spec.matchConstraints", "has no effect: a DELETE cannot be mutated");
    }
    policy.rules.push(mutating_rule(selection, Mutations { preamble, patches }));
    finish(policy, evaluation, spec.webhook_configuration, context)
}

/// The requests that a policy is for, with the controllers of its Pods, and how its expressions see those.
fn select(
    constraints: Option<&MatchResources>,
    autogen: Option<&Autogen>,
    policy: &mut Policy,
    context: &mut LoadContext<'_>,
) -> (Selection, Environment) {
    let (kind, findings) = (context.header.kind, &mut *context.findings);
    let controllers = Controllers::of(constraints, autogen, findings);
    let mut selection = Selection::of(constraints, policy, findings);
    if !controllers.is_empty() {
        // The one resource rule can say no more than its scope and its matchPolicy, which hold for controllers too.
        selection.conditions.clear();
        selection.resources.extend(controllers.resources());
    }
    let mut spared = Vec::from_iter(controllers.spared(crate::mutates(kind)));
    // A mirror Pod only reports what a kubelet runs already.
    if selection.resources.iter().any(|it| it.may_name("", "Pod")) {
        spared.push(Condition::All(vec![is_kind("v1", "Pod"), is_a_mirror_pod(), is_by_a_kubelet()]));
    }
    selection
        .conditions
        .extend((!spared.is_empty()).then(|| Condition::Unless(Condition::Any(spared).into())));

    let switches = autogen.into_iter().flat_map(|it| {
        [
            ("validatingAdmissionPolicy", &it.validating_admission_policy),
            ("mutatingAdmissionPolicy", &it.mutating_admission_policy),
        ]
    });
    for (name, _) in switches.filter(|(_, switch)| is_enabled(switch) == Some(true)) {
        findings.flag(
            Code::NoEffect,
            format!("spec.autogen.{name}"),
            "has no effect: Stile runs the policy itself",
        );
    }
    let environment = Environment {
        has_kyverno_libraries: true,
        mutates: crate::mutates(kind),
        is_namespaced: kind.is_namespaced(),
        has_autogen: !controllers.is_empty(),
        ..Environment::default()
    };
    (selection, environment)
}

/// Adds what does not bear on the rule.
fn finish(
    mut policy: Policy,
    evaluation: Evaluation,
    webhook: Option<WebhookConfiguration>,
    context: &mut LoadContext<'_>,
) -> Policy {
    match evaluation.mode.as_deref() {
        None | Some("" | "Kubernetes") => {}
        Some(_) => refuse("spec.evaluation.mode", context.findings),
    }
    warn_of_timeout(
        "spec.webhookConfiguration.timeoutSeconds",
        webhook.and_then(|it| it.timeout_seconds),
        context.settings,
        context.findings,
    );
    let switches = (is_enabled(&evaluation.admission), is_enabled(&evaluation.background));
    keep_to_where_it_runs(
        &mut policy,
        switches,
        "spec.evaluation.admission.enabled",
        context.settings,
        context.findings,
    );
    Policy { rating: rating(context.object), ..policy }
}

pub(super) fn is_enabled(switch: &Option<Switch>) -> Option<bool> {
    switch.as_ref()?.enabled
}

pub(super) fn refuse(field: &str, findings: &mut Findings) {
    findings.error_of(Class::Unsupported, field, "Stile cannot run this, so it refuses the whole policy");
}
