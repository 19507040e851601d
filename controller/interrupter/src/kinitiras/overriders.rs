//! The steps of an override rule.

use stile_api::kinitiras::{OverrideOperation, Overriders, PlaintextOverrider};
use stile_api::normalized::*;
use stile_engine::Code;

use super::{RuleContext, origin, override_templates};

const PATCH_OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: true,
    replace_root: true,
    remove_ignores_missing: false,
};

pub(super) fn render(overriders: Overriders, field: &str, context: &mut RuleContext<'_>) -> Vec<Mutation> {
    let mut steps = Vec::new();
    if let Some(template) = overriders.template {
        let field = format!("{field}.template");
        steps.push(Mutation::Edits { edits: override_templates::render(template, &field, context), field });
    }
    let program = super::cue_source(overriders.cue, field);
    steps.extend(program.map(|program| Mutation::CuePatch { program, options: PATCH_OPTIONS }));
    if !overriders.plaintext.is_empty() {
        if !overriders.origin.is_empty() {
            context.findings.flag(
                Code::Difference,
                format!("{field}.plaintext"),
                "runs here, but beside `origin` kinitiras skipped it",
            );
        }
        let operations = overriders.plaintext.into_iter().enumerate();
        let operations =
            operations.map(|(position, each)| plaintext(each, format!("{field}.plaintext[{position}]")));
        steps.push(Mutation::Patch { operations: operations.collect(), options: PATCH_OPTIONS });
    }
    steps.extend(origin::render(overriders.origin, &format!("{field}.origin"), context));
    if steps.is_empty() {
        context.findings.flag(Code::NoEffect, field, "changes nothing");
    }
    steps
}

fn plaintext(overrider: PlaintextOverrider, field: String) -> PatchOperation {
    let verb = match overrider.op {
        OverrideOperation::Add => PatchVerb::Add,
        OverrideOperation::Replace => PatchVerb::Replace,
        OverrideOperation::Remove => PatchVerb::Remove,
    };
    let value = PatchValue::Json(overrider.value.unwrap_or_default());
    PatchOperation { field, verb, for_each: None, path: overrider.path, value }
}
