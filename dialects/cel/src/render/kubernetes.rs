//! Kubernetes' ValidatingAdmissionPolicy and MutatingAdmissionPolicy. Each is rendered once alone, for its errors, and
//! then once for each of its bindings.

use stile_api::cel::{
    self, MatchCondition, MatchResources, MutatingAdmissionPolicyBindingSpec, MutatingAdmissionPolicySpec,
    ParamKind, ParamRef, ReinvocationPolicy, ValidatingAdmissionPolicyBindingSpec,
    ValidatingAdmissionPolicySpec, ValidationAction, Variable,
};
use stile_dialect::{Findings, LoadContext, policy_id};
use stile_engine::model::Class;
use stile_engine::policy::{OnError, Policy, Rule};

use super::expressions::{self, conditions, params, preamble, variables};
use super::matching::Selection;
use super::{mutating_rule, outline, validating_rule};
use crate::normalized::{Environment, Mutations, Preamble, Validations};

/// The fields that both kinds of policy have, with those that both kinds of binding have.
struct Shared<'a> {
    mutates: bool,
    constraints: Option<&'a MatchResources>,
    conditions: &'a [MatchCondition],
    variables: &'a [Variable],
    param_kind: Option<&'a ParamKind>,
    match_resources: Option<&'a MatchResources>,
    param_ref: Option<&'a ParamRef>,
}

impl Shared<'_> {
    fn render(&self, policy: &mut Policy, findings: &mut Findings) -> (Selection, Preamble) {
        let mut selection = Selection::of(self.constraints, policy, findings);
        if let Some(narrower) = self.match_resources {
            selection.bind(narrower, findings);
        }
        if self.param_ref.is_some_and(|it| it.parameter_not_found_action.is_none()) {
            findings.error_of(Class::Incomplete, "spec.paramRef", "needs a parameterNotFoundAction");
        }
        let environment = Environment {
            params: params(self.param_kind, self.param_ref, "spec", findings),
            mutates: self.mutates,
            variables: variables(self.variables, "spec", findings),
            ..Environment::default()
        };
        let conditions = conditions(self.conditions, "spec.matchConditions", findings);
        let (preamble, when) = preamble(environment, conditions, policy.on_error == OnError::Skip);
        selection.conditions.extend(when);
        (selection, preamble)
    }
}

pub(crate) fn validating(
    spec: ValidatingAdmissionPolicySpec,
    binding: Option<ValidatingAdmissionPolicyBindingSpec>,
    context: &mut LoadContext<'_>,
) -> Policy {
    let (mut policy, findings) = (outline(context.header, spec.failure_policy), &mut *context.findings);
    let shared = Shared {
        mutates: false,
        constraints: spec.match_constraints.as_ref(),
        conditions: &spec.match_conditions,
        variables: &spec.variables,
        param_kind: spec.param_kind.as_ref(),
        match_resources: binding.as_ref().and_then(|it| it.match_resources.as_ref()),
        param_ref: binding.as_ref().and_then(|it| it.param_ref.as_ref()),
    };
    let (selection, preamble) = shared.render(&mut policy, findings);
    if spec.validations.is_empty() && spec.audit_annotations.is_empty() {
        findings.error_of(Class::Incomplete, "spec", "needs at least one of validations or auditAnnotations");
    }
    let actions = binding.map_or(vec![ValidationAction::Deny], |it| it.validation_actions);
    if actions.is_empty() {
        findings.error("spec.validationActions", "needs at least one of Deny, Warn and Audit");
    } else if actions.contains(&ValidationAction::Deny) && actions.contains(&ValidationAction::Warn) {
        findings.error("spec.validationActions", "cannot have both Deny and Warn");
    }
    let validations = Validations {
        preamble,
        validations: expressions::validations(&spec.validations, "spec.validations", None),
        audit_annotations: expressions::audit_annotations(&spec.audit_annotations, "spec"),
    };
    policy.rules.push(named_after_the_binding(validating_rule(selection, validations, &actions), context));
    policy
}

pub(crate) fn mutating(
    spec: MutatingAdmissionPolicySpec,
    binding: Option<MutatingAdmissionPolicyBindingSpec>,
    context: &mut LoadContext<'_>,
) -> Policy {
    let (mut policy, findings) = (outline(context.header, spec.failure_policy), &mut *context.findings);
    policy.may_run_twice = spec.reinvocation_policy == Some(ReinvocationPolicy::IfNeeded);
    let shared = Shared {
        mutates: true,
        constraints: spec.match_constraints.as_ref(),
        conditions: &spec.match_conditions,
        variables: &spec.variables,
        param_kind: spec.param_kind.as_ref(),
        match_resources: binding.as_ref().and_then(|it| it.match_resources.as_ref()),
        param_ref: binding.as_ref().and_then(|it| it.param_ref.as_ref()),
    };
    for (field, given) in
        [("matchConstraints", shared.constraints), ("matchResources", shared.match_resources)]
    {
        let rules = given.into_iter().flat_map(|it| &it.resource_rules).enumerate();
        for (position, _) in rules.filter(|(_, rule)| rule.operations.contains(&cel::Operation::Delete)) {
            findings.error(
                format!("spec.{field}.resourceRules[{position}].operations"),
                "a mutation cannot be for DELETE",
            );
        }
    }
    let (selection, preamble) = shared.render(&mut policy, findings);
    let mutations = Mutations { preamble, patches: expressions::patches(&spec.mutations, findings) };
    policy.rules.push(named_after_the_binding(mutating_rule(selection, mutations), context));
    policy
}

/// Results name the policy, so the rule's name is what tells its bindings apart.
fn named_after_the_binding(rule: Rule, context: &LoadContext<'_>) -> Rule {
    Rule { name: Some(policy_id(context.header.kind, context.object).name), ..rule }
}
