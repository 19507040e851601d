//! The steps of an override rule, and whether they are safe to run twice.

use std::sync::Arc;

use stile_api::kinitiras::{OverrideOperation, Overriders, PlaintextOverrider};
use stile_engine::model::Code;
use stile_engine::policy::Policy;
use stile_engine::step::NormalizedStep;

use super::{RuleContext, origin, override_templates};
use crate::normalized::{Cue, Edits, FieldEdit, Plaintext, PlaintextOperation};

pub(super) fn render(
    overriders: Overriders,
    field: &str,
    context: &mut RuleContext<'_>,
) -> Vec<Arc<dyn NormalizedStep>> {
    let mut steps: Vec<Arc<dyn NormalizedStep>> = Vec::new();
    if let Some(template) = overriders.template {
        let field = format!("{field}.template");
        let edits = override_templates::render(template, &field, context);
        steps.push(Arc::new(Edits { field, edits, references: std::mem::take(&mut context.references) }));
    }
    if let Some(program) = super::cue_source(overriders.cue, field) {
        steps.push(Arc::new(Cue { program, is_check: false }));
    }
    if !overriders.plaintext.is_empty() {
        if !overriders.origin.is_empty() {
            context.findings.flag(
                Code::Difference,
                format!("{field}.plaintext"),
                "runs in Stile, but beside `origin` kinitiras skipped it",
            );
        }
        let operations = overriders.plaintext.into_iter().enumerate();
        let operations =
            operations.map(|(position, each)| plaintext(each, format!("{field}.plaintext[{position}]")));
        steps.push(Arc::new(Plaintext { operations: operations.collect() }));
    }
    for edits in origin::render(overriders.origin, &format!("{field}.origin"), context) {
        steps.push(Arc::new(edits));
    }
    if steps.is_empty() {
        context.findings.flag(Code::NoEffect, field, "changes nothing");
    }
    steps
}

fn plaintext(overrider: PlaintextOverrider, field: String) -> PlaintextOperation {
    PlaintextOperation {
        field,
        verb: overrider.op,
        path: overrider.path,
        value: overrider.value.unwrap_or_default(),
    }
}

/// Whether running a policy on its own result is sure to change nothing and to raise no error.
pub(super) fn is_idempotent(policy: &Policy) -> bool {
    let repeats = |operation: &PlaintextOperation| {
        let last = operation.path.rsplit('/').next().unwrap_or_default();
        operation.verb == OverrideOperation::Remove
            || operation.verb == OverrideOperation::Add && (last == "-" || last.parse::<i64>().is_ok())
    };
    policy.rules.iter().all(|rule| {
        rule.steps_of::<Cue>().next().is_none()
            && !rule.steps_of::<Plaintext>().flat_map(|step| &step.operations).any(repeats)
            && !rule.steps_of::<Edits>().flat_map(|step| &step.edits).any(FieldEdit::multiplies_in_place)
    })
}
