//! Tests `require` and `deny`, and lets an update keep the violations of the stored object.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use serde_json::Value;
use stile_cue::{Arena, Evaluation, Segment, Term, Violation};
use stile_engine::model::FieldPath;
use stile_engine::step::{Outcome, StepContext, Stop, Tolerance, View};
use stile_lang::SourceDiagnostic;

use crate::inputs::Inputs;
use crate::subjects::Subject;
use crate::wording::{Finding, denial};
use crate::{DENY, Instance, REQUIRE, kubernetes, omitted};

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
        for fault in kept.iter().flat_map(|finding| &finding.faults) {
            *counts.entry(fault.as_str()).or_default() += 1;
        }
        let mut is_old = |fault: &String| {
            let count = counts.get_mut(fault.as_str()).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        added.retain(|finding| !finding.faults.iter().all(&mut is_old));
    }
    if let Some(notes) = view.call.notes {
        notes.blame(added.iter_mut().filter_map(|finding| finding.field.take()));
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
        let (arena, completed) = (Arena::default(), OnceCell::new());
        let Some(cue) = findings.accept(inputs.evaluate(&arena, budget)) else { continue };
        if let Some(require) = findings.accept(cue.field(REQUIRE)).flatten() {
            let is_secret = view.call.request.is_core("Secret");
            let inspect = |document| cue.inspect(require, document, !is_secret);
            let (mut document, mut inspection) =
                (&*inputs.object, findings.accept(inspect(&inputs.object)).unwrap_or_default());
            let names = omitted_fields(&inspection.violations);
            if !names.is_empty() {
                let mut whole = Cow::Borrowed(document);
                omitted::restore(&mut whole, subject.schema, &names, budget)?;
                document = completed.get_or_init(|| whole.into_owned());
                inspection = findings.accept(inspect(document)).unwrap_or_default();
            }
            findings.error = findings.error.or(inspection.error);
            for violation in inspection.violations.iter().filter(|it| can_be_mended(it, document)) {
                let mut finding = Finding::of_violation(violation, subject, document, is_secret, budget)?;
                finding.field = view.call.notes.map(|_| field_of(violation, subject, view.object));
                findings.all.push(finding);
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

fn field_of(violation: &Violation<'_>, subject: Subject, object: &Value) -> FieldPath {
    let inside = violation.path.iter().map(|segment| match segment {
        Segment::Key(key) => (*key).to_owned(),
        Segment::Index(index) => index.to_string(),
    });
    FieldPath::new(object, subject.path.iter().map(|key| (*key).to_owned()).chain(inside))
}

impl Findings {
    fn accept<T>(&mut self, result: Result<T, SourceDiagnostic>) -> Option<T> {
        result.map_err(|error| self.error.get_or_insert(error)).ok()
    }
}

/// The messages of one declaration of `deny`.
pub(crate) fn messages<'a>(cue: &Evaluation<'a>, list: Term<'a>) -> Result<Vec<String>, SourceDiagnostic> {
    let unfit = || cue.error(list, "must be a list of strings");
    let Value::Array(items) = cue.export(list)? else { return Err(unfit()) };
    items
        .into_iter()
        .map(|item| if let Value::String(text) = item { Ok(text) } else { Err(unfit()) })
        .collect()
}

/// The fields that are missing only because the API server leaves them out when they are false.
fn omitted_fields(violations: &[Violation<'_>]) -> Vec<&'static str> {
    omitted::among(violations.iter().filter(|it| it.found.is_none()).filter_map(|it| match it.path.last()? {
        Segment::Key(field) => Some(*field),
        Segment::Index(_) => None,
    }))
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
