//! Writes `set` and `defaults`, again and again until they change nothing, so that their result is final.

use jsonptr::PointerBuf;
use serde_json::Value;
use stile_cue::{Arena, Evaluation};
use stile_engine::model::{Operation, items, member};
use stile_engine::object::guards::MIRROR_POD;
use stile_engine::object::patch::{Edit, STRICT};
use stile_engine::step::{Outcome, StepContext, Stop, View};
use stile_lang::{Budget, SourceDiagnostic};

use crate::inputs::{Inputs, OBJECT, OWNER};
use crate::overlay::{Overlay, Plan};
use crate::subjects::Subject;
use crate::{DEFAULTS, Instance, SET, kubernetes};

/// Each pass can fill in one more level of what the one before has added.
pub(crate) const MAX_PASSES: usize = 6;

pub(crate) fn run(instance: &Instance, context: &mut StepContext<'_, '_>) -> Result<Outcome, Stop> {
    let template = &instance.template;
    let mut writes = Vec::new();
    for subject in Subject::all(&template.kinds, context.call.request) {
        if may_change(subject, &context.view())? {
            writes.extend(
                [SET, DEFAULTS].into_iter().filter(|it| template.has(it)).map(|output| (subject, output)),
            );
        }
    }
    let reads_its_result = writes.len() > 1 || template.reads(OBJECT) || template.reads(OWNER);
    for _ in 0..MAX_PASSES {
        let (mut is_settled, mut left_out) = (true, Vec::new());
        for &(subject, output) in &writes {
            let mut plan = plan(instance, subject, output, &context.view())?;
            is_settled &= plan.edits.is_empty() || !(reads_its_result || plan.is_provisional);
            left_out.append(&mut plan.left_out);
            for edit in plan.edits {
                context
                    .apply(edit, STRICT)
                    .map_err(|error| Stop::failed(&template.compiled.source.field, error))?;
            }
        }
        if is_settled {
            // Many containers may lack the same default, and the first says what the author must mend.
            if let Some(error) = left_out.first() {
                let cause = template.compiled.diagnostic(error);
                context.warn(format!("{} left out a default: {cause}", context.call.policy));
            }
            return Ok(Outcome::Done);
        }
    }
    let cause =
        "the program keeps changing its own result; give what it computes from the object a condition";
    Err(Stop::failed(&template.compiled.source.field, cause))
}

/// The edits for one output on one subject.
fn plan(instance: &Instance, subject: Subject, output: &'static str, view: &View<'_>) -> Result<Plan, Stop> {
    let budget = view.call.budget;
    let (Some(inputs), Some(found)) = (Inputs::gather(instance, subject, view)?, subject.within(view.object))
    else {
        return Ok(Plan::default());
    };
    let arena = Arena::default();
    let cue = inputs.evaluate(&arena, budget).map_err(|error| instance.failure(&error))?;
    let mut plan = overlay(&cue, output, subject, found, budget).map_err(|error| instance.failure(&error))?;

    fit_to_the_request(&mut plan.edits, subject, output, view)?;
    Ok(plan)
}

/// The edits that write an output into a subject, which is `found` in its object.
pub(crate) fn overlay<'a>(
    cue: &Evaluation<'a>,
    output: &'static str,
    subject: Subject,
    found: &'a Value,
    budget: &Budget,
) -> Result<Plan, SourceDiagnostic> {
    let mut plan = Plan::default();
    let path = PointerBuf::from_tokens(subject.path.iter().copied());
    let mut overlay =
        Overlay { cue, budget, overwrites: output == SET, path, pod_spec: &Value::Null, plan: &mut plan };
    let outcome =
        cue.field(output).and_then(|term| term.map_or(Ok(()), |it| overlay.enter(it, found, subject.schema)));
    overlay.tolerate(outcome)?;
    Ok(plan)
}

/// Drops the edits that this request must not have, and adds those that the others call for.
fn fit_to_the_request(
    edits: &mut Vec<Edit>,
    subject: Subject,
    output: &str,
    view: &View<'_>,
) -> Result<(), Stop> {
    let request = view.call.request;
    if request.is_core("Pod") {
        if let Some(stored) = view.stored_object()? {
            let is_debugging = request.sub_resource == "ephemeralcontainers";
            edits.retain(|edit| suits_an_existing_pod(edit, view.object, stored, is_debugging));
        } else {
            kubernetes::reset_priority(edits, view.object);
        }
    } else if request.is_core("Secret") && output == DEFAULTS {
        kubernetes::spare_secret_data(edits, view.object);
    } else if let Some(template) = Subject::pod_template_of(request).filter(|_| !subject.is_pod_template())
        && !may_change(template, view)?
    {
        let is_within = |edit: &Edit| {
            edit.path.split('/').skip(1).take(template.path.len()).eq(template.path.iter().copied())
        };
        edits.retain(|edit| !is_within(edit));
    }
    Ok(())
}

/// Whether a request may change a subject at all.
fn may_change(subject: Subject, view: &View<'_>) -> Result<bool, Stop> {
    let (request, metadata) = (view.call.request, member(view.object, "metadata"));
    if !subject.is_pod_template() {
        // A mirror Pod only reports what a Node runs.
        return Ok(!request.is_core("Pod") || member(member(metadata, "annotations"), MIRROR_POD).is_null());
    }
    // The owner of a ReplicaSet that differs from its own template makes new ones without end.
    if request.kind.kind == "ReplicaSet" && !items(member(metadata, "ownerReferences")).is_empty() {
        return Ok(false);
    }
    if request.operation != Operation::Update {
        return Ok(true);
    }
    // A Job's template is fixed, and an update that leaves another's alone must start no rollout.
    let stored = view.stored_object()?.and_then(|stored| subject.within(stored));
    Ok(request.kind.kind != "Job" && stored != subject.within(view.object))
}

/// Whether an update of a Pod may take an edit. Nearly all of its spec is fixed, and another image restarts a container.
fn suits_an_existing_pod(edit: &Edit, pod: &Value, stored: &Value, is_debugging: bool) -> bool {
    let steps: Vec<_> = edit.path.split('/').skip(1).take(4).collect();
    match *steps {
        ["spec", "ephemeralContainers", index, _] => {
            let list = |pod| items(member(member(pod, "spec"), "ephemeralContainers"));
            let container = index.parse().ok().and_then(|index: usize| list(pod).get(index));
            let is_new = |new| list(stored).iter().all(|old| member(old, "name") != member(new, "name"));
            container.is_some_and(is_new)
        }
        _ if is_debugging => false,
        ["spec", "containers" | "initContainers", _, "image"] => {
            pod.pointer(&edit.path) != stored.pointer(&edit.path)
        }
        _ => steps.first() != Some(&"spec"),
    }
}
