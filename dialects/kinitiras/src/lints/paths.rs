//! Misspelt paths in field selectors, references, plaintext and CUE.

use stile_api::kinds::split_api_version;
use stile_cue::outline::{Part, Read, Selector, Written, declared};
use stile_cue::{Options, Program};
use stile_dialect::Findings;
use stile_dialect::lints::{Fields, warn_of_path, warn_of_program};
use stile_engine::model::{Diagnostic, Source};
use stile_engine::object::patch::unescape;
use stile_engine::policy::Policy;
use stile_engine::step::Condition;
use stile_lang::{Shape, SourceDiagnostic, tally};

use super::writes::of_operation;
use crate::normalized::{
    Comparison, Cue, Edits, Plaintext, Reference, ReferenceSource, References, Segment, TextPart,
};

pub(super) fn warn(policy: &Policy, findings: &mut Findings) {
    let object = Fields::of_resources(policy.scope.resources.as_deref().unwrap_or_default());
    for condition in &policy.select {
        warn_of_selectors(condition, &object, findings);
    }
    for rule in &policy.rules {
        let of_edits = rule.steps_of::<Edits>().map(|step| &step.references);
        let of_checks = rule.steps_of::<Comparison>().map(|step| &step.references);
        for reference in of_edits.chain(of_checks).flat_map(References::values) {
            warn_of_reference(reference, &object, findings);
        }
        for operation in rule.steps_of::<Plaintext>().flat_map(|step| &step.operations) {
            if let Some(write) = of_operation(operation) {
                write.warn_of_path(&object, Some(&format!("{}.value", operation.field)), findings);
            }
        }
        for step in rule.steps_of::<Cue>() {
            warn_of_cue(&step.program, &object, findings);
        }
    }
}

fn warn_of_selectors(condition: &Condition, object: &Fields, findings: &mut Findings) {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => {
            for part in parts {
                warn_of_selectors(part, object, findings);
            }
        }
        Condition::Not(inner) => warn_of_selectors(inner, object, findings),
        Condition::Field { path, .. } => {
            if let Err(message) = object.at(path) {
                warn_of_path(Diagnostic::new("spec.resourceSelectors", message), findings);
            }
        }
        _ => {}
    }
}

fn warn_of_reference(Reference { field, from, path }: &Reference, object: &Fields, findings: &mut Findings) {
    let of_kind = |api_version: &str, kind: &str| {
        let (group, version) = split_api_version(api_version);
        Fields::of_kind(group, version, kind)
    };
    let (document, texts) = match from {
        ReferenceSource::Current | ReferenceSource::Old => (object.clone(), Vec::new()),
        ReferenceSource::Owner => (Fields::of_kind("", "", ""), Vec::new()),
        ReferenceSource::Named { api_version, kind, namespace, name } => {
            (of_kind(api_version, kind), vec![namespace, name])
        }
        ReferenceSource::Labelled { api_version, kind, namespace, .. } => {
            (of_kind(api_version, kind), vec![namespace])
        }
        ReferenceSource::Nothing | ReferenceSource::Http(_) => return,
    };
    if let Err(message) = follow(document, path) {
        warn_of_path(Diagnostic::new(format!("{field}.path"), message), findings);
    }
    for part in texts.into_iter().flat_map(|text| &text.0) {
        if let TextPart::Field(keys) = part
            && let Err(message) = object.at(keys)
        {
            warn_of_path(Diagnostic::new(field, message), findings);
        }
    }
}

fn follow(start: Fields, path: &[Segment]) -> Result<Fields, String> {
    path.iter().try_fold(start, |fields, segment| match segment {
        Segment::Key(key) => fields.member(key),
        Segment::Index(_) => Ok(fields.item()),
        Segment::Loose(key, _) if fields.is_list() => fields.at([key]),
        Segment::Loose(_, steps) => follow(fields, steps),
    })
}

fn warn_of_cue(source: &Source, object: &Fields, findings: &mut Findings) {
    let options = Options { allow_unused_imports: true, ..Options::default() };
    let Ok(program) = Program::compile(&source.text, options) else { return };
    let Ok(outline) = tally::evaluating(|budget| program.outline(&["object", "oldObject"], budget)) else {
        return;
    };
    warn_of_program(source, findings, |slips| {
        for Read { steps, .. } in &outline.reads {
            steps.iter().fold(object.clone(), |fields, (selector, span)| match selector {
                Selector::Field(key) | Selector::Index(key) => fields.select(key, *span, slips),
                Selector::Any => fields.item(),
                Selector::Call(_) => Fields::default(),
            });
        }
        for part in declared(&outline.parts, "patches").flat_map(|it| &it.value) {
            let Part::Items { items, .. } = part else { continue };
            for part in items.iter().flat_map(|patch| declared(patch, "path")).flat_map(|it| &it.value) {
                if let Part::Value(Written::Constant(pointer), _, span) = part
                    && let Some(pointer) = pointer.as_str().and_then(|it| it.strip_prefix('/'))
                    && let Err(message) = object.at(pointer.split('/').map(unescape))
                {
                    slips.push(SourceDiagnostic::at(*span, message));
                }
            }
        }
    });
}
