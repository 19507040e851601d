//! Tells whether a ReplicaSet or a Job has the pod template of its owner.

use serde_json::Value;

use crate::model::member;
use crate::object::guards::agree_but_for;

/// The labels that the template of a ReplicaSet or a Job has beyond that of its owner.
const GENERATED_LABELS: [&str; 5] = [
    "pod-template-hash",
    "controller-uid",
    "job-name",
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-name",
];
/// Whether the template of a ReplicaSet or a Job is a copy of its owner's.
pub(super) fn has_template_of(own: &Value, owners: &Value) -> bool {
    let agree = |map, ignored: &[&str]| {
        let [a, b] = [own, owners].map(|template| member(member(template, "metadata"), map));
        agree_but_for(a, b, ignored)
    };
    member(own, "spec") == member(owners, "spec")
        && agree("labels", &GENERATED_LABELS)
        && agree("annotations", &[])
}
