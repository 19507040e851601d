//! What the templates, the CUE and the plaintext of a rule write.

use stile_api::kinitiras::OverrideOperation;
use stile_cue::{Options, Output, Program};
use stile_dialect::lints::{ANY_ITEM, Effect, Write};
use stile_engine::model::Source;
use stile_engine::policy::Rule;
use stile_lang::Budget;

use crate::normalized::{Base, Change, Cue, Edits, FieldEdit, Plaintext, PlaintextOperation};

pub(super) fn writes(rule: &Rule) -> Vec<Write> {
    let edits = rule
        .steps_of::<Edits>()
        .flat_map(|step| step.edits.iter().filter_map(|edit| of_edit(edit, &step.field)));
    let cue = rule.steps_of::<Cue>().flat_map(|step| of_cue(&step.program));
    let plaintext = rule.steps_of::<Plaintext>().flat_map(|step| &step.operations).filter_map(of_operation);
    edits.chain(cue).chain(plaintext).collect()
}

pub(super) fn of_operation(operation: &PlaintextOperation) -> Option<Write> {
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
    let program =
        Program::compile(&source.text, Options { allow_unused_imports: true, ..Options::default() }).ok();
    let output = Output { path: &["patches"], members: None };
    let patches =
        program.filter(|it| !takes_input(it)).and_then(|it| it.read(&[], output, &Budget::default()).ok()?);
    patches.map(|patches| Write::of_operations(&patches, source)).unwrap_or_default()
}

fn of_edit(edit: &FieldEdit, field: &str) -> Option<Write> {
    let start: &[&str] = match edit.at {
        Base::Object => &[],
        Base::PodSpec | Base::PodSpecOrSpec => &["spec"],
        Base::Container(_) | Base::Containers(_) => &["spec", "containers", ANY_ITEM],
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
