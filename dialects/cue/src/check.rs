//! Tests `require` and `deny`, and lets an update keep the violations of the stored object.

use std::collections::HashMap;

use serde_json::Value;
use stile_cue::{Arena, Evaluation, Segment, Term, Violation};
use stile_engine::step::{Outcome, StepContext, Stop, Tolerance, View};
use stile_lang::SourceDiagnostic;

use crate::inputs::Inputs;
use crate::subjects::Subject;
use crate::wording::{Finding, denial};
use crate::{DENY, Instance, REQUIRE, kubernetes};

/// What is wrong with one object.
#[derive(Default)]
struct Findings {
    all: Vec<Finding>,
    /// The first part of the program that could not be evaluated.
    error: Option<SourceDiagnostic>,
}

pub(crate) fn run(instance: &Instance, context: &StepContext<'_, '_>) -> Result<Outcome, Stop> {
    let view = context.view();
    let Findings { all: mut added, error } = examine(instance, &view)?;
    if !added.is_empty()
        && context.tolerance != Tolerance::Never
        && let Some(stored) = view.stored_object()?
    {
        let kept = examine(instance, &View { object: stored, is_rehearsal: true, ..view })?.all;
        // One old violation excuses one new one, so a second of the same is refused.
        let mut counts = HashMap::<_, usize>::new();
        for finding in &kept {
            *counts.entry(finding.identity.as_str()).or_default() += 1;
        }
        added.retain(|finding| match counts.get_mut(finding.identity.as_str()) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => true,
        });
    }
    match error {
        // A violation stands even if another part fails, or an object could get past a policy that fails open.
        _ if !added.is_empty() => Ok(Outcome::Deny(Some(denial(&added)))),
        Some(error) => Err(instance.failure(&error)),
        None => Ok(Outcome::Done),
    }
}

fn examine(instance: &Instance, view: &View<'_>) -> Result<Findings, Stop> {
    let (mut findings, budget) = (Findings::default(), view.call.budget);
    for subject in Subject::all(&instance.template.kinds, view.call.request) {
        let Some(inputs) = Inputs::gather(instance, subject, view)? else { continue };
        let arena = Arena::default();
        let Some(cue) = findings.accept(inputs.evaluate(&arena, budget)) else { continue };
        if let Some(require) = findings.accept(cue.field(REQUIRE)).flatten() {
            let is_secret = view.call.request.is_core("Secret");
            let inspection =
                findings.accept(cue.inspect(require, &inputs.object, !is_secret)).unwrap_or_default();
            findings.error = findings.error.or(inspection.error);
            for violation in inspection.violations.iter().filter(|it| can_be_mended(it, &inputs.object)) {
                findings.all.push(Finding::of_violation(
                    violation,
                    subject,
                    &inputs.object,
                    is_secret,
                    budget,
                )?);
            }
        }
        let deny = findings.accept(cue.field(DENY)).flatten();
        for list in deny.into_iter().flat_map(|deny| cue.declarations(deny)) {
            let messages = findings.accept(messages(&cue, list)).unwrap_or_default();
            findings.all.extend(messages.into_iter().map(|message| Finding::of_message(message, subject)));
        }
    }
    budget.breach().map_or(Ok(findings), |limit| Err(limit.into()))
}

impl Findings {
    fn accept<T>(&mut self, result: Result<T, SourceDiagnostic>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

/// The messages of one declaration of `deny`.
fn messages<'a>(cue: &Evaluation<'a>, list: Term<'a>) -> Result<Vec<String>, SourceDiagnostic> {
    let unfit = || cue.error(list, "must be a list of strings");
    let Value::Array(items) = cue.export(list)? else { return Err(unfit()) };
    items
        .into_iter()
        .map(|item| if let Value::String(text) = item { Ok(text) } else { Err(unfit()) })
        .collect()
}

/// Whether Kubernetes would let the object have what a violation asks for.
fn can_be_mended(violation: &Violation<'_>, pod: &Value) -> bool {
    let [Segment::Key("spec"), Segment::Key(list), Segment::Index(index), Segment::Key(field), ..] =
        *violation.path
    else {
        return true;
    };
    let container = pod.get("spec").and_then(|spec| spec.get(list)?.get(index));
    violation.found.is_some()
        || container.is_none_or(|container| kubernetes::may_have(list, container, field))
}
