//! A rule's `validate.cel` and `celPreconditions`.

use stile_api::kyverno::{AdmissionOperation, Rule};
use stile_cel_policy::embedded::{Surroundings, Validations};
use stile_engine::policy::OnError;
use stile_engine::step::Condition;

use super::matching::filters;
use super::{RuleContext, on_error};

/// The rule's validations in CEL, and the condition that its `celPreconditions` come to.
pub(super) fn render(
    rule: &Rule,
    field: &str,
    context: &mut RuleContext<'_>,
) -> (Option<Validations>, Option<Condition>) {
    let mut operations =
        filters(&rule.match_).flat_map(|filter| &filter.resources).flat_map(|it| &it.operations);
    let surroundings = Surroundings {
        is_for_controllers: context.controllers.is_some(),
        spares_deletions: !operations.any(|operation| *operation == AdmissionOperation::Delete),
        ignores_errors: on_error(context.header, context.spec) == OnError::Skip,
    };
    let check = rule.validate.as_ref().and_then(|validate| {
        let cel = validate.cel.as_ref().filter(|cel| **cel != Default::default())?;
        Some((cel, validate.message.as_deref()))
    });
    let (preconditions, findings) = (&rule.cel_preconditions, &mut *context.findings);
    match check {
        Some(check) => {
            let (validations, when) = surroundings.validations(check, preconditions, field, findings);
            (Some(validations), when)
        }
        None => {
            (None, surroundings.conditions(preconditions, &format!("{field}.celPreconditions"), findings))
        }
    }
}
