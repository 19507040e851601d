//! Finds what a Pod has beyond its controller's template and what Kubernetes itself adds.
//!
//! Kubernetes' additions are known by their whole shape, since anybody can give a volume a name like theirs.

use serde_json::{Value, json};

use crate::model::{Input, Usage, items, member};
use crate::object::guards::{agree_but_for, keys};

/// The labels and annotations that a controller gives each of its Pods.
const GENERATED_KEYS: [&str; 5] = [
    "apps.kubernetes.io/pod-index",
    "batch.kubernetes.io/job-completion-index",
    "controller-revision-hash",
    "pod-template-generation",
    "statefulset.kubernetes.io/pod-name",
];
/// The taints under `node.kubernetes.io/` that every Pod tolerates for a while.
const DEFAULT_TAINTS: [&str; 2] = ["not-ready", "unreachable"];
/// The other taints there that the Pods of a DaemonSet tolerate.
const DAEMON_TAINTS: [&str; 5] =
    ["disk-pressure", "memory-pressure", "network-unavailable", "pid-pressure", "unschedulable"];
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// A part of a Pod that comes neither from its template nor from Kubernetes.
pub(super) enum Addition {
    /// A field of the spec.
    Field(String),
    /// A request or a limit of a container, such as a LimitRange adds.
    Resources,
    /// A label or an annotation, as its map and its key.
    Metadata(&'static str, String),
}

impl Addition {
    /// Whether the addition may bear on the outcome of a rule that reads this.
    pub(super) fn is_read_by(&self, usage: &Usage) -> bool {
        match self {
            Self::Field(field) => {
                usage.depends_on(Input::Object, &["spec", field])
                    || field.ends_with("ontainers") && usage.depends_on(Input::Images, &[])
            }
            Self::Resources => ["resources", "limits", "requests"].iter().any(|key| usage.has_key(key)),
            Self::Metadata(map, key) => {
                usage.names(Input::Object, &["metadata", map])
                    && usage.depends_on(Input::Object, &["metadata", map, key])
            }
        }
    }
}

/// A Pod, with the controller that is said to have made it.
pub(super) struct Made<'a> {
    pub(super) pod: &'a Value,
    pub(super) owner: &'a Value,
    pub(super) owner_kind: &'a str,
    pub(super) template: &'a Value,
    /// Whether the Pod is a stored one, which may have been scheduled since.
    pub(super) is_stored: bool,
}

impl Made<'_> {
    pub(super) fn additions(&self) -> Vec<Addition> {
        let [own, given] = [self.pod, self.template].map(|it| member(it, "spec"));
        let mut additions: Vec<_> = keys(own, given)
            .filter(|key| !self.is_field_of(key, member(own, key), member(given, key)))
            .map(|key| Addition::Field(key.clone()))
            .collect();
        let mut containers = ["containers", "initContainers"]
            .into_iter()
            .flat_map(|list| items(member(own, list)).iter().zip(items(member(given, list))));
        additions.extend(containers.any(adds_resources).then_some(Addition::Resources));
        for map in ["annotations", "labels"] {
            let [own, given] = [self.pod, self.template].map(|it| member(member(it, "metadata"), map));
            let added = keys(own, given)
                .filter(|key| own.get(key) != given.get(key) && !GENERATED_KEYS.contains(&key.as_str()));
            additions.extend(added.map(|key| Addition::Metadata(map, key.clone())));
        }
        additions
    }

    fn is_field_of(&self, key: &str, own: &Value, given: &Value) -> bool {
        match key {
            _ if own == given => true,
            "containers" | "initContainers" => {
                items(own).len() == items(given).len()
                    && items(own).iter().zip(items(given)).all(|(own, given)| is_container_of(own, given))
            }
            "volumes" => only_adds(own, given, |volume| is_token_volume(volume) || self.is_claim(volume)),
            "tolerations" => only_adds(own, given, |toleration| {
                let key = member(toleration, "key").as_str().unwrap_or_default();
                key.strip_prefix("node.kubernetes.io/").is_some_and(|taint| {
                    DEFAULT_TAINTS.contains(&taint)
                        || self.owner_kind == "DaemonSet" && DAEMON_TAINTS.contains(&taint)
                })
            }),
            // Each Pod of a DaemonSet is tied to its Node.
            "affinity" if self.owner_kind == "DaemonSet" => agree_but_for(own, given, &["nodeAffinity"]),
            _ if !given.is_null() => false,
            "serviceAccount" | "serviceAccountName" => own == "default",
            "hostname" | "subdomain" => matches!(self.owner_kind, "Job" | "StatefulSet"),
            "imagePullSecrets" | "nodeName" => self.is_stored,
            // The API server refuses any other than those of the Pod's PriorityClass and RuntimeClass.
            "overhead" | "preemptionPolicy" | "priority" => true,
            "enableServiceLinks" => own == true,
            _ => false,
        }
    }

    /// Whether a volume is the one that a StatefulSet gives this Pod for one of its claims.
    fn is_claim(&self, volume: &Value) -> bool {
        let name = |object| member(member(object, "metadata"), "name").as_str().unwrap_or_default();
        items(member(member(self.owner, "spec"), "volumeClaimTemplates")).iter().any(|claim| {
            let claim_name = format!("{}-{}", name(claim), name(self.pod));
            *volume == json!({"name": name(claim), "persistentVolumeClaim": {"claimName": claim_name}})
        })
    }
}

fn is_container_of(own: &Value, given: &Value) -> bool {
    let [mounts, env, ports] =
        ["volumeMounts", "env", "ports"].map(|key| (member(own, key), member(given, key)));
    // On the host's network, a port is also the host's.
    let keeps_port = |(own, given): (&Value, &Value)| {
        own == given
            || agree_but_for(own, given, &["hostPort"])
                && member(own, "hostPort") == member(own, "containerPort")
    };
    let is_token = |mount: &Value| has_a_tokens_name(mount) && member(mount, "mountPath") == TOKEN_PATH;
    let is_index = |variable: &Value| {
        member(variable, "name") == "JOB_COMPLETION_INDEX"
            && variable.pointer("/valueFrom/fieldRef").is_some()
    };
    agree_but_for(own, given, &["volumeMounts", "env", "ports", "resources"])
        && only_adds(mounts.0, mounts.1, is_token)
        && only_adds(env.0, env.1, is_index)
        && items(ports.0).len() == items(ports.1).len()
        && items(ports.0).iter().zip(items(ports.1)).all(keeps_port)
}

/// Whether a container has other resources than its template gives it. A request defaults to its limit.
fn adds_resources((own, given): (&Value, &Value)) -> bool {
    let [own, given] = [own, given].map(|container| member(container, "resources"));
    let (requests, requested) = (member(own, "requests"), member(given, "requests"));
    let is_given =
        |name: &String| requests.get(name) == requested.get(name).or(member(given, "limits").get(name));
    !agree_but_for(own, given, &["requests"]) || !keys(requests, requested).all(is_given)
}

/// Whether a list has the given items in their order, and beside those only items that `may_be_added`.
fn only_adds(own: &Value, given: &Value, may_be_added: impl Fn(&Value) -> bool) -> bool {
    let mut given = items(given).iter().peekable();
    items(own).iter().all(|item| given.next_if_eq(&item).is_some() || may_be_added(item))
        && given.peek().is_none()
}

/// Whether a volume holds the Pod's own token, the cluster's certificate and the namespace, and nothing else.
fn is_token_volume(volume: &Value) -> bool {
    let [token, certificate, namespace] = items(member(member(volume, "projected"), "sources")) else {
        return false;
    };
    let is_only = |source: &Value, key| source.as_object().is_some_and(|it| it.keys().eq([key]));
    has_a_tokens_name(volume)
        && is_only(token, "serviceAccountToken")
        && token.pointer("/serviceAccountToken/audience").is_none()
        && is_only(certificate, "configMap")
        && member(member(certificate, "configMap"), "name") == "kube-root-ca.crt"
        && is_only(namespace, "downwardAPI")
}

fn has_a_tokens_name(volume_or_mount: &Value) -> bool {
    member(volume_or_mount, "name").as_str().is_some_and(|name| name.starts_with("kube-api-access-"))
}
