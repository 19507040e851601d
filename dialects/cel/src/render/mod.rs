//! Validates the policies that are written in CEL, and renders them. Each rule has one step.

mod autogen;
pub(crate) mod deleting;
pub(crate) mod exception;
pub(crate) mod expressions;
pub(crate) mod generating;
pub(crate) mod images;
pub(crate) mod kubernetes;
pub(crate) mod kyverno;
mod matching;
mod targets;

use std::sync::Arc;

use stile_api::cel::{FailurePolicy, ValidationAction};
use stile_dialect::Header;
use stile_engine::policy::{Action, OnError, Policy, Rule};

use crate::normalized::{Check, Mutations, Validations};
use matching::Selection;

/// A policy with no rules. Stile's own annotation counts for more than the spec's `failurePolicy`.
pub(crate) fn outline(header: &Header, failure_policy: Option<FailurePolicy>) -> Policy {
    let is_built_in = header.kind.is_built_in();
    let mut policy = header.outline(if is_built_in { &crate::OF_KUBERNETES } else { &crate::OF_KYVERNO });
    if header.on_error.is_none() && failure_policy == Some(FailurePolicy::Ignore) {
        policy.on_error = OnError::Skip;
    }
    // The API server runs its own policies before it calls any webhook.
    if is_built_in {
        policy.order.tier = i16::MIN;
    }
    policy.scope.resources = None;
    policy
}

fn validating_rule(selection: Selection, validations: Validations, actions: &[ValidationAction]) -> Rule {
    let (denies, warns) =
        (actions.contains(&ValidationAction::Deny), actions.contains(&ValidationAction::Warn));
    // Parameters that are missing deny whatever the actions are, so then the step decides.
    let only_audits = !denies && validations.preamble.environment.params.is_none();
    let action = Action::Check(vec![Arc::new(Check { validations, denies, warns })]);
    Rule { only_audits, ..selection.into_rule("validations", action) }
}

fn mutating_rule(mut selection: Selection, mutations: Mutations) -> Rule {
    selection.operations.retain(|operation| operation.can_be_patched());
    selection.into_rule("mutations", Action::Mutate(vec![Arc::new(mutations)]))
}
