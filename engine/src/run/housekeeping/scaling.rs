//! Tells an update that changes how many Pods a workload has, and not what they run.

use serde_json::Value;

use super::Housekeeping;
use crate::model::member;
use crate::object::LAST_APPLIED;
use crate::object::guards::{METADATA_BOOKKEEPING, agree_but_for, is_of_a_deployment, keys};
use crate::run::Session;

/// The API group and the kind of each workload, and the field of its spec that says how many Pods run.
const SCALABLE_KINDS: [(&str, &str, &str); 6] = [
    ("", "ReplicationController", "replicas"),
    ("apps", "Deployment", "replicas"),
    ("apps", "ReplicaSet", "replicas"),
    ("apps", "StatefulSet", "replicas"),
    ("batch", "CronJob", SUSPEND),
    ("batch", "Job", "parallelism"),
];
const SUSPEND: &str = "suspend";
const ANNOTATIONS: &str = "annotations";

pub(crate) struct Scaling {
    /// What the update changes, each as a section of the object and a key in that.
    pub(super) fields: Vec<[&'static str; 2]>,
}

impl Scaling {
    /// The housekeeping that a change of scale is, or none for any other update.
    pub(super) fn of(session: &Session<'_>) -> Option<Housekeeping> {
        let (request, new) = (session.request, session.admitted.root());
        let (_, kind, count) = SCALABLE_KINDS.into_iter().find(|(group, kind, _)| {
            request.kind.group == *group && request.kind.kind == *kind && request.sub_resource.is_empty()
        })?;
        let old = session.old_object().ok()??;
        let [before, after] = [&old, new].map(|object| member(object, "spec"));
        let [old_metadata, metadata] = [&old, new].map(|object| member(object, "metadata"));
        let free = [count, SUSPEND, "minReadySeconds"];
        let leaves_the_rest = agree_but_for(before, after, &free)
            && agree_but_for(&old, new, &["metadata", "spec", "status"])
            && agree_but_for(old_metadata, metadata, &[&METADATA_BOOKKEEPING[..], &[ANNOTATIONS]].concat());
        if !leaves_the_rest {
            return None;
        }
        let changed = free.into_iter().filter(|key| member(before, key) != member(after, key));
        let mut fields: Vec<_> = changed.map(|key| ["spec", key]).collect();
        fields.dedup();
        if has_other_annotations(member(old_metadata, ANNOTATIONS), member(metadata, ANNOTATIONS)) {
            fields.push(["metadata", ANNOTATIONS]);
        }
        let winds_down = |field: &[&str; 2]| match *field {
            [_, SUSPEND] => member(after, SUSPEND) == true,
            [_, key] => {
                let counts = member(before, key).as_u64().zip(member(after, key).as_u64());
                key == count && counts.is_some_and(|(before, after)| after < before)
            }
        };
        let only_winds_down = !fields.is_empty() && fields.iter().all(winds_down);
        match kind {
            "ReplicaSet" if only_winds_down => Some(Housekeeping::ReplicaSetScaleDown),
            // A Deployment may scale its old ReplicaSet up, or give it its annotations, before it can replace it.
            "ReplicaSet" => is_of_a_deployment(&old).then_some(Housekeeping::Scaling(Self { fields })),
            _ => only_winds_down.then_some(Housekeeping::Scaling(Self { fields })),
        }
    }
}

/// Whether annotations differ, other than those that the Deployment controller and kubectl keep for themselves.
fn has_other_annotations(before: &Value, after: &Value) -> bool {
    let is_bookkeeping = |key: &str| key.starts_with("deployment.kubernetes.io/") || key == LAST_APPLIED;
    keys(before, after).any(|key| !is_bookkeeping(key) && member(before, key) != member(after, key))
}
