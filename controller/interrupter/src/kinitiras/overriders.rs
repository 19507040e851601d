//! The steps of an override rule.

use stile_api::kinitiras::{OverrideOperation, Overriders, PlaintextOverrider};
use stile_api::normalized::*;

use crate::findings::Findings;

const PATCH_OPTIONS: PatchOptions = PatchOptions {
    create_parents: CreateParents::LabelsAndAnnotations,
    replace_adds: true,
    replace_root: true,
    remove_ignores_missing: false,
};

pub(super) fn render(overriders: Overriders, field: &str, findings: &mut Findings) -> Vec<Mutation> {
    let mut steps = Vec::new();
    if overriders.template.is_some() {
        findings.error(format!("{field}.template"), "is not supported; use plaintext or cue");
    }
    let program = super::cue_source(overriders.cue, field);
    steps.extend(program.map(|program| Mutation::CuePatch { program, options: PATCH_OPTIONS }));
    if !overriders.plaintext.is_empty() {
        let operations = overriders.plaintext.into_iter().enumerate();
        let operations =
            operations.map(|(position, each)| plaintext(each, format!("{field}.plaintext[{position}]")));
        steps.push(Mutation::Patch { operations: operations.collect(), options: PATCH_OPTIONS });
    }
    if !overriders.origin.is_empty() {
        findings.error(format!("{field}.origin"), "is not supported; use plaintext or cue");
    }
    if steps.is_empty() {
        findings.warn(field, "changes nothing");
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
