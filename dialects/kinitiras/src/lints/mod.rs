//! Warnings about kinitiras's policies, and whether one is safe to run twice.

pub(crate) mod differences;

use stile_api::kinitiras::OverrideOperation;
use stile_cue::{Options, Output, Program};
use stile_dialect::Findings;
use stile_dialect::lints::{ANY_ITEM, Effect, Effects, Write, warn_of_writes};
use stile_engine::model::{Code, Source};
use stile_engine::policy::{CompiledPolicy, Policy, Rule};
use stile_lang::Budget;

use crate::normalized::{
    Anchor, Change, Comparison, Cue, Document, Edits, FieldEdit, Plaintext, PlaintextOperation, Reference,
    References,
};

/// Warns of the traps in what a policy writes, and of credentials that nothing uses.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    warn_of_writes(compiled, "kinitiras", findings, |rule, _| {
        let is_in_pod_spec = |step: &&Edits| step.edits.iter().any(|edit| edit.at != Anchor::Object);
        let pod_spec_field = rule.steps_of().find(is_in_pod_spec).map(|step| step.field.clone());
        Effects { writes: writes(rule), pod_spec_field, ..Effects::default() }
    });
    warn_of_unused_credentials(compiled.normalized(), findings);
}

/// Whether running a policy on its own result is sure to change nothing and to raise no error.
pub(crate) fn is_idempotent(policy: &Policy) -> bool {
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

/// Warns of a Secret that no reference sends. A service may answer a call that has no token with 404, which looks like
/// a missing value.
fn warn_of_unused_credentials(policy: &Policy, findings: &mut Findings) {
    let has_auth =
        |reference: &Reference| matches!(&reference.from, Document::Http(request) if request.auth.is_some());
    let is_used = policy.rules.iter().any(|rule| {
        let of_checks = rule.steps_of::<Comparison>().map(|step| &step.references);
        rule.steps_of::<Edits>()
            .map(|step| &step.references)
            .chain(of_checks)
            .flat_map(References::values)
            .any(has_auth)
    });
    if policy.http.credentials_secret.is_some() && !is_used {
        let warning = "has no effect: it goes only into a reference that has `http.auth`, which may be `{}`";
        findings.flag(Code::NoEffect, "metadata.annotations[stile.dev/http-credentials-secret]", warning);
    }
}

fn writes(rule: &Rule) -> Vec<Write> {
    let edits = rule
        .steps_of::<Edits>()
        .flat_map(|step| step.edits.iter().filter_map(|edit| of_edit(edit, &step.field)));
    let cue = rule.steps_of::<Cue>().flat_map(|step| of_cue(&step.program));
    let plaintext = rule.steps_of::<Plaintext>().flat_map(|step| &step.operations).filter_map(of_operation);
    edits.chain(cue).chain(plaintext).collect()
}

fn of_operation(operation: &PlaintextOperation) -> Option<Write> {
    let verb = match operation.verb {
        OverrideOperation::Add => "add",
        OverrideOperation::Replace => "replace",
        OverrideOperation::Remove => "remove",
    };
    Write::of_patch(
        &format!("{}.path", operation.field),
        verb,
        &operation.path,
        Some(operation.value.clone()),
    )
}

/// The writes of a CUE program that takes no input. Only those are the same for every object.
fn of_cue(source: &Source) -> Vec<Write> {
    let takes_input = |program: &Program| {
        ["object", "oldObject", "request", "processing"].iter().any(|name| program.mentions(name))
    };
    let program = Program::compile(&source.text, Options { allow_unused_imports: true }).ok();
    let output = Output { path: &["patches"], members: None };
    let patches =
        program.filter(|it| !takes_input(it)).and_then(|it| it.read(&[], output, &Budget::default()).ok()?);
    patches.map(|patches| Write::of_operations(&patches, source)).unwrap_or_default()
}

fn of_edit(edit: &FieldEdit, field: &str) -> Option<Write> {
    let start: &[&str] = match edit.at {
        Anchor::Object => &[],
        Anchor::PodSpec | Anchor::PodSpecOrSpec => &["spec"],
        Anchor::Container(_) | Anchor::Containers(_) => &["spec", "containers", ANY_ITEM],
    };
    let effect = match &edit.change {
        Change::EnsureMap | Change::RemoveIfEmpty => return None,
        Change::RemoveKeys(keys) if keys.is_empty() => return None,
        Change::SetKeys(entries) => Effect::Set(Some(entries.clone().into())),
        Change::Remove | Change::RemoveKeys(_) | Change::DropItems(_) => Effect::Remove,
        _ => Effect::Set(None),
    };
    let path = start.iter().map(|key| (*key).to_owned()).chain(edit.path.iter().cloned()).collect();
    Some(Write::new(field, path, effect))
}
