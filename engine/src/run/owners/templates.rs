//! Tells whether an object holds what a pod template does, apart from what Kubernetes itself adds.

use serde_json::Value;

use crate::model::{items, member};
use crate::object::guards::{agree_but_for, keys};

/// The labels that the template of a ReplicaSet or a Job has beyond that of its owner.
const GENERATED_LABELS: [&str; 5] = [
    "pod-template-hash",
    "controller-uid",
    "job-name",
    "batch.kubernetes.io/controller-uid",
    "batch.kubernetes.io/job-name",
];
/// The fields of a Pod that admission, the scheduler or a controller fills in if the template leaves them out.
const FILLED_IN: [&str; 10] = [
    "enableServiceLinks",
    "hostname",
    "imagePullSecrets",
    "nodeName",
    "overhead",
    "preemptionPolicy",
    "priority",
    "serviceAccount",
    "serviceAccountName",
    "subdomain",
];
const TOKEN_VOLUME_PREFIX: &str = "kube-api-access-";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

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

/// Whether the spec of a Pod is that of the template of a controller of this kind.
pub(super) fn is_made_from(pod: &Value, template: &Value, kind: &str) -> bool {
    keys(pod, template).all(|key| {
        let (own, given) = (member(pod, key), member(template, key));
        match key.as_str() {
            _ if own == given => true,
            "containers" | "initContainers" => {
                items(own).len() == items(given).len()
                    && items(own).iter().zip(items(given)).all(|(own, given)| is_container_of(own, given))
            }
            "volumes" => only_adds(own, given, |volume| {
                is_token(volume) && volume.get("projected").is_some()
                    || kind == "StatefulSet" && volume.get("persistentVolumeClaim").is_some()
            }),
            "tolerations" => only_adds(own, given, |it| starts_with(it, "key", "node.kubernetes.io/")),
            // Each Pod of a DaemonSet is tied to its Node.
            "affinity" if kind == "DaemonSet" => agree_but_for(own, given, &["nodeAffinity"]),
            "serviceAccount" | "serviceAccountName" if own != "default" => false,
            key => given.is_null() && FILLED_IN.contains(&key),
        }
    })
}

fn is_container_of(own: &Value, given: &Value) -> bool {
    let [mounts, env, ports] =
        ["volumeMounts", "env", "ports"].map(|key| (member(own, key), member(given, key)));
    // A request defaults to its limit, and a LimitRange adds both.
    let keeps_amounts = ["limits", "requests"].into_iter().all(|map| {
        let [own, given] = [own, given].map(|container| member(member(container, "resources"), map));
        given.as_object().into_iter().flatten().all(|(name, amount)| member(own, name) == amount)
    });
    // On the host's network, a port is also the host's.
    let keeps_port = |(own, given): (&Value, &Value)| {
        own == given
            || agree_but_for(own, given, &["hostPort"])
                && member(own, "hostPort") == member(own, "containerPort")
    };
    agree_but_for(own, given, &["volumeMounts", "env", "ports", "resources"])
        && only_adds(mounts.0, mounts.1, |mount| is_token(mount) && member(mount, "mountPath") == TOKEN_PATH)
        && only_adds(env.0, env.1, |it| member(it, "name") == "JOB_COMPLETION_INDEX")
        && items(ports.0).len() == items(ports.1).len()
        && items(ports.0).iter().zip(items(ports.1)).all(keeps_port)
        && keeps_amounts
}

/// Whether a list has the given items in their order, and beside those only items that `may_be_added`.
fn only_adds(own: &Value, given: &Value, may_be_added: impl Fn(&Value) -> bool) -> bool {
    let mut given = items(given).iter().peekable();
    items(own).iter().all(|item| given.next_if_eq(&item).is_some() || may_be_added(item))
        && given.peek().is_none()
}

fn is_token(volume_or_mount: &Value) -> bool {
    starts_with(volume_or_mount, "name", TOKEN_VOLUME_PREFIX)
}

fn starts_with(item: &Value, key: &str, prefix: &str) -> bool {
    member(item, key).as_str().is_some_and(|text| text.starts_with(prefix))
}
