//! Takes back, once all rules have run, the changes that the API server would refuse or that would backfire.

use std::collections::HashSet;

use serde_json::Value;
use stile_api::schema::Schema;
use stile_lang::Budget;

use crate::model::{Operation, metadata_text};
use crate::object::guards::{
    Correction, EPHEMERAL_CONTAINERS, Extras, MIRROR_POD, TEMPLATE_LABELS, Update, at, finalizers,
    has_fixed_selector, immutable_fields, is_of_a_deployment, is_stored_as, is_within, labels_for_selector,
    overlap, refused_changes_to_ephemeral_containers, refused_changes_to_fields, refused_changes_to_pod,
    stores_alike,
};
use crate::run::{Decision, Session};

const FINALIZERS_PATH: &str = "/metadata/finalizers";
/// A selector goes with its template, whose labels it must match.
const REPLICA_SET_PARTS: [&str; 2] = ["/spec/template", "/spec/selector"];

/// Leaves out what must be left out, and warns of that and of changes that have no effect.
pub(crate) fn guard_changes(session: &mut Session<'_>, decision: &mut Decision<'_>) {
    if !has_changed(decision, "") {
        return;
    }
    let request = session.request;
    let (group, kind, is_pod) =
        (request.kind.group.as_str(), request.kind.kind.as_str(), request.is_core("Pod"));
    let is_any_stiles =
        decision.applied.iter().any(|it| !it.paths.is_empty() && !it.policy.kind.is_built_in());
    if is_any_stiles
        && (group, kind) == ("apps", "ReplicaSet")
        && REPLICA_SET_PARTS.iter().any(|it| has_changed(decision, it))
    {
        let reason = "the Deployment would create ReplicaSets forever if its ReplicaSet had another template";
        leave_out(session, decision, reason, runaway_changes);
    }
    if request.operation == Operation::Update {
        let reason = format!("that field of an existing {kind} is immutable");
        match request.sub_resource.as_str() {
            "" => guard_update(session, decision, &reason),
            "ephemeralcontainers" if is_pod && has_changed(decision, EPHEMERAL_CONTAINERS) => {
                leave_out(session, decision, &reason, refused_changes_to_ephemeral_containers);
            }
            _ => {}
        }
    }
    if is_pod
        && metadata_text(session.admitted.root(), &["annotations", MIRROR_POD]).is_some()
        && has_changed(decision, "/spec")
    {
        decision.warnings.push("changing a mirror Pod changes nothing that runs on its Node".to_owned());
    }
}

fn guard_update(session: &mut Session<'_>, decision: &mut Decision<'_>, reason: &str) {
    let kind = &session.request.kind;
    if session.request.is_core("Pod") && has_changed(decision, "/spec") {
        leave_out(session, decision, reason, refused_changes_to_pod);
    }
    let fields = immutable_fields(&kind.group, &kind.kind);
    let fields: Vec<_> = fields.filter(|field| has_changed(decision, field.path)).collect();
    if !fields.is_empty() {
        leave_out(session, decision, reason, |update| refused_changes_to_fields(&fields, update));
    }
    if has_fixed_selector(&kind.group, &kind.kind) && has_changed(decision, TEMPLATE_LABELS) {
        leave_out(session, decision, reason, labels_for_selector);
    }
    let is_terminating = metadata_text(session.admitted.root(), &["deletionTimestamp"]).is_some();
    if is_terminating && has_changed(decision, FINALIZERS_PATH) {
        leave_out(
            session,
            decision,
            "a finalizer cannot be added to an object that is being deleted",
            new_finalizers,
        );
    }
}

pub(super) fn has_changed(decision: &Decision<'_>, part: &str) -> bool {
    decision.applied.iter().flat_map(|applied| &applied.paths).any(|path| overlap(path, part))
}

pub(super) fn leave_out(
    session: &mut Session<'_>,
    decision: &mut Decision<'_>,
    reason: &str,
    judge: impl FnOnce(Update<'_>) -> Vec<Correction>,
) {
    let (Ok(old), Some(sent)) = (session.old_object(), session.admitted.as_arrived()) else { return };
    let (old, schema) = (old.as_deref().unwrap_or(&Value::Null), session.request.schema());
    // One for all the comparisons, which only decide whether to warn.
    let budget = Budget::default();
    for Correction { path, value } in judge(Update { old, sent: &sent, made: session.admitted.root() }) {
        let (sent, made) = (at(&sent, &path), at(session.admitted.root(), &path));
        if value == *made {
            continue;
        }
        for applied in &mut decision.applied {
            let (mut is_a_loss, mut seen) = (false, HashSet::new());
            applied.paths.retain(|own| {
                if !overlap(own, &path) {
                    return true;
                }
                let rest = own.strip_prefix(&path).unwrap_or_default();
                if !is_a_loss && seen.insert(rest.to_owned()) {
                    is_a_loss =
                        !comes_to(at(made, rest), at(&value, rest), schema.at(&path).at(rest), &budget);
                }
                !is_within(own, &path) || at(&value, rest) != at(sent, rest)
            });
            // Nothing guards the API server's own policies.
            if is_a_loss && applied.policy.kind.is_built_in() {
                let refusal = || {
                    format!(
                        "the API server would refuse this: {} changes {path}, but {reason}",
                        applied.policy
                    )
                };
                decision.denial.get_or_insert_with(refusal);
                continue;
            }
            let warning = || format!("{}: a change to {path} was left out: {reason}", applied.policy);
            decision.warnings.extend(is_a_loss.then(warning).filter(|it| !decision.warnings.contains(it)));
        }
        let is_undone = value == *sent;
        session.correct(&path, value, is_undone);
    }
}

/// Whether the API server would have stored `kept` for `made` anyway.
fn comes_to(made: &Value, kept: &Value, schema: &Schema, budget: &Budget) -> bool {
    stores_alike(made, kept) || is_stored_as(made, kept, schema, Extras::Defaults, budget) == Ok(true)
}

/// A Deployment finds its ReplicaSet by the template, which it has just copied from its own. So that stays as it was
/// sent, unless the rules have put back the stored one, as when the client has dropped what they gave the Deployment.
fn runaway_changes(update: Update<'_>) -> Vec<Correction> {
    if !is_of_a_deployment(update.sent) {
        return Vec::new();
    }
    let corrections = REPLICA_SET_PARTS.into_iter().filter_map(|path| {
        let Update { old, sent, made } = update.at(path);
        let schema = Schema::of_kind("apps", "v1", "ReplicaSet").at(path);
        let is_put_back = sent != old && !old.is_null() && comes_to(made, old, schema, &Budget::default());
        (!is_put_back).then(|| Correction { path: path.to_owned(), value: sent.clone() })
    });
    corrections.collect()
}

fn new_finalizers(Update { old, sent, made }: Update<'_>) -> Vec<Correction> {
    let own: HashSet<_> = finalizers(old).iter().chain(finalizers(sent)).collect();
    let kept: Vec<_> = finalizers(made).iter().filter(|finalizer| own.contains(finalizer)).cloned().collect();
    let is_needed = kept.len() < finalizers(made).len();
    let value = if kept.is_empty() { Value::Null } else { kept.into() };
    Vec::from_iter(is_needed.then(|| Correction { path: FINALIZERS_PATH.to_owned(), value }))
}
