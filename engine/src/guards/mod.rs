//! Keeps rules from doing what Kubernetes would refuse, or could not recover from. The API server fails a
//! write whose patch it cannot accept, even when the webhook fails open.

mod finalizer_removal;
mod labels;
mod pod_update;

use serde_json::{Map, Value};
use stile_api::normalized::{Operation, Reach};

use crate::patch::Mark;
use crate::session::Session;
use crate::subject::Subject;
use crate::values::metadata_text;
use crate::{Decision, Problem};
pub(crate) use finalizer_removal::{Exemption, FinalizerRemoval};
pub(crate) use labels::check_metadata_types;
pub(crate) use pod_update::stores_alike;

const FINALIZERS: &str = "finalizers";

/// Why a policy should leave alone the template of a ReplicaSet that a Deployment owns.
pub const RUNAWAY_REPLICA_SETS: &str = "if a ReplicaSet's template comes to differ from its Deployment's, the Deployment makes ReplicaSets without end";

/// Whether one JSON pointer is at or under another.
fn is_within(path: &str, parent: &str) -> bool {
    path.strip_prefix(parent).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn overlap(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
}

/// Refuses a tenant's rule that has moved the object. A file that is applied afterwards would really go there.
pub(crate) fn check_namespace(
    subject: &Subject<'_>,
    since: Mark,
    rule: &str,
    reach: &Reach,
) -> Result<(), Problem> {
    let Reach::Namespace(own) = reach else { return Ok(()) };
    let is_elsewhere = |namespace: &Value| !(namespace == own || namespace.is_null() || namespace == "");
    if subject.metadata_changed_since(since, &["namespace"])
        && is_elsewhere(member(member(subject.root(), "metadata"), "namespace"))
    {
        return Err(Problem::new(rule, "a namespaced policy may not move an object to another namespace"));
    }
    Ok(())
}

fn finalizers(object: &Value) -> &[Value] {
    items(member(member(object, "metadata"), FINALIZERS))
}

/// Takes back the changes that the API server would refuse, and warns of them and of those that backfire.
pub(crate) fn review_changes(session: &mut Session<'_>, decision: &mut Decision<'_>) {
    let has_changed = |decision: &Decision<'_>, part: &str| {
        decision.applied.iter().flat_map(|applied| &applied.paths).any(|path| overlap(path, part))
    };
    let is_pod = session.request.is_core("Pod");
    if session.request.operation == Operation::Update && session.request.sub_resource.is_empty() {
        if is_pod && has_changed(decision, "/spec") {
            leave_out(session, decision, "an existing Pod cannot change there", pod_update::refused_changes);
        }
        let is_terminating = metadata_text(session.subject.root(), &["deletionTimestamp"]).is_some();
        if is_terminating && has_changed(decision, "/metadata/finalizers") {
            leave_out(
                session,
                decision,
                "an object that is being deleted can gain no finalizer",
                new_finalizers,
            );
        }
    }
    let object = session.subject.root();
    let is_rolled_out =
        || object.pointer("/metadata/ownerReferences/0/kind").is_some_and(|kind| kind == "Deployment");
    if session.request.kind.kind == "ReplicaSet" && is_rolled_out() && has_changed(decision, "/spec/template")
    {
        decision.warnings.push(RUNAWAY_REPLICA_SETS.to_owned());
    }
    if is_pod
        && metadata_text(object, &["annotations", "kubernetes.io/config.mirror"]).is_some()
        && has_changed(decision, "/spec")
    {
        decision.warnings.push("changing a mirror Pod changes nothing that runs on its Node".to_owned());
    }
}

/// A member of `spec` or `metadata`, and what it must be instead of what the rules made it.
struct Correction {
    parent: &'static str,
    key: String,
    value: Value,
    /// False if the API server would have stored the same either way.
    is_a_loss: bool,
}

/// Takes the old object, the one that arrived, and the result of the rules.
type Judge = fn(&Value, &Value, &Value) -> Vec<Correction>;

fn leave_out(session: &mut Session<'_>, decision: &mut Decision<'_>, reason: &str, judge: Judge) {
    let (Ok(Some(old)), Some(arrived)) = (session.old_object(), session.subject.as_arrived()) else { return };
    for Correction { parent, key, value, is_a_loss } in judge(&old, &arrived, session.subject.root()) {
        let path = format!("/{parent}/{}", json_patch::jsonptr::Token::new(key.as_str()).encoded());
        let is_undone = value == *member(member(&arrived, parent), &key);
        for applied in &mut decision.applied {
            if is_a_loss && applied.paths.iter().any(|own| overlap(own, &path)) {
                decision
                    .warnings
                    .push(format!("{}: a change to {path} was left out: {reason}", applied.policy));
            }
            applied.paths.retain(|own| !(is_undone && is_within(own, &path)));
        }
        session.subject.correct(parent, &key, Some(value).filter(|value| !value.is_null()));
    }
}

fn new_finalizers(old: &Value, arrived: &Value, result: &Value) -> Vec<Correction> {
    let own: std::collections::HashSet<_> = finalizers(old).iter().chain(finalizers(arrived)).collect();
    let kept: Vec<_> =
        finalizers(result).iter().filter(|finalizer| own.contains(finalizer)).cloned().collect();
    let is_needed = kept.len() < finalizers(result).len();
    let value = if kept.is_empty() { Value::Null } else { kept.into() };
    Vec::from_iter(is_needed.then(|| Correction {
        parent: "metadata",
        key: FINALIZERS.to_owned(),
        value,
        is_a_loss: true,
    }))
}

/// Null if there is none.
fn member<'v>(map: &'v Value, key: &str) -> &'v Value {
    map.get(key).unwrap_or(&Value::Null)
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn keys<'v>(a: &'v Value, b: &'v Value) -> impl Iterator<Item = &'v String> {
    let of = |map: &'v Value| map.as_object().into_iter().flat_map(Map::keys);
    of(a).chain(of(b).filter(|key| a.get(key).is_none()))
}

fn agree_but_for(a: &Value, b: &Value, ignored: &[&str]) -> bool {
    keys(a, b).all(|key| ignored.contains(&key.as_str()) || member(a, key) == member(b, key))
}
