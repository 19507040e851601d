//! The defaults that depend on other fields of the same struct.

use serde_json::{Value, json};
use stile_api::kinds::NAMESPACE_NAME_LABEL;
use stile_engine::object::encode_string_data;

use super::{Members, child, drop_zeros, fill_child, has, items, or_insert, pod, text};

/// Runs before the table, so it sees what the user has left out.
pub(super) fn fill(name: &str, members: &mut Members) {
    match name {
        "core.v1.Container" | "core.v1.EphemeralContainer" => {
            or_insert(members, "imagePullPolicy", pod::pull_policy(text(members, "image")));
        }
        "core.v1.PodSpec" => pod::name_service_account(members),
        "core.v1.Volume" if members.iter().all(|(key, source)| key == "name" || source.is_null()) => {
            or_insert(members, "emptyDir", json!({}))
        }
        "core.v1.ServiceSpec" => service(members),
        "core.v1.Probe" => {
            drop_zeros(members, &["failureThreshold", "periodSeconds", "successThreshold", "timeoutSeconds"]);
        }
        "core.v1.ServicePort" => {
            drop_zeros(members, &["targetPort"]);
            if let Some(port) = members.get("port").cloned() {
                or_insert(members, "targetPort", port);
            }
        }
        "core.v1.Secret" => encode_string_data(members),
        "core.v1.LimitRangeItem" if text(members, "type") == "Container" => {
            for (key, source) in
                [("default", "max"), ("defaultRequest", "default"), ("defaultRequest", "min")]
            {
                fill_child(members, key, members.get(source).cloned());
            }
        }
        "apps.v1.DaemonSetUpdateStrategy" | "apps.v1.DeploymentStrategy" => {
            if matches!(text(members, "type"), "" | "RollingUpdate") {
                or_insert(members, "rollingUpdate", json!({}));
            }
        }
        "apps.v1.StatefulSetUpdateStrategy" if !has(members, "type") => {
            or_insert(members, "rollingUpdate", json!({}));
        }
        "apps.v1.StatefulSetSpec" => {
            for claim in items(members, "volumeClaimTemplates") {
                or_insert(claim, "apiVersion", "v1");
                or_insert(claim, "kind", "PersistentVolumeClaim");
            }
        }
        "autoscaling.v2.HorizontalPodAutoscalerBehavior" => scaling_behavior(members),
        "networking.v1.NetworkPolicySpec" => {
            let types = ["Ingress"].into_iter().chain(has(members, "egress").then_some("Egress"));
            or_insert(members, "policyTypes", types.collect::<Value>());
        }
        "rbac.v1.Subject" if matches!(text(members, "kind"), "User" | "Group") => {
            or_insert(members, "apiGroup", "rbac.authorization.k8s.io");
        }
        "apiextensions.v1.CustomResourceDefinitionNames" if has(members, "kind") => {
            or_insert(members, "singular", text(members, "kind").to_lowercase());
            or_insert(members, "listKind", format!("{}List", text(members, "kind")));
        }
        "resource.v1.DeviceSubRequest" | "resource.v1.ExactDeviceRequest"
            if text(members, "allocationMode") != "All" =>
        {
            or_insert(members, "count", 1);
        }
        _ => {}
    }
}

/// Runs on a whole object, once its parts have their defaults. Templates of these kinds get none of this.
pub(super) fn finish(name: &str, object: &mut Members) {
    let spec = object.get_mut("spec").and_then(Value::as_object_mut);
    match (name, spec) {
        ("core.v1.Pod", Some(spec)) => pod::fill(spec),
        ("batch.v1.Job", Some(spec)) => {
            job(spec);
            inherit_labels(object);
        }
        ("core.v1.ReplicationController", Some(spec)) => {
            if let Some(labels) = template_labels(spec) {
                or_insert(spec, "selector", labels);
            }
            inherit_labels(object);
        }
        ("core.v1.Namespace", _) => {
            if let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut)
                && let Some(name) = metadata.get("name").cloned()
                && let Some(labels) = child(metadata, "labels")
            {
                labels.insert(NAMESPACE_NAME_LABEL.to_owned(), name);
            }
        }
        _ => {}
    }
}

fn service(spec: &mut Members) {
    if text(spec, "sessionAffinity") == "ClientIP" {
        fill_child(spec, "sessionAffinityConfig", Some(json!({"clientIP": {}})));
    } else {
        spec.shift_remove("sessionAffinityConfig");
    }
    let type_ = text(spec, "type").to_owned();
    if type_ == "ExternalName" {
        return;
    }
    if matches!(&*type_, "NodePort" | "LoadBalancer") || has(spec, "externalIPs") {
        or_insert(spec, "externalTrafficPolicy", "Cluster");
    }
    if type_ == "LoadBalancer" {
        or_insert(spec, "allocateLoadBalancerNodePorts", true);
    }
    or_insert(spec, "internalTrafficPolicy", "Cluster");
}

fn scaling_behavior(behavior: &mut Members) {
    let policy = |type_: &str, value: u32| json!({"type": type_, "value": value, "periodSeconds": 15});
    let up = [policy("Pods", 4), policy("Percent", 100)];
    let up = json!({"stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": up});
    fill_child(behavior, "scaleUp", Some(up));
    fill_child(
        behavior,
        "scaleDown",
        Some(json!({"selectPolicy": "Max", "policies": [policy("Percent", 100)]})),
    );
}

fn job(spec: &mut Members) {
    if !has(spec, "parallelism") {
        or_insert(spec, "completions", 1);
    }
    or_insert(spec, "parallelism", 1);
    or_insert(spec, "backoffLimit", if has(spec, "backoffLimitPerIndex") { i32::MAX } else { 6 });
    or_insert(spec, "manualSelector", false);
    or_insert(spec, "completionMode", "NonIndexed");
    or_insert(spec, "suspend", false);
    let replacement = if spec.get("podFailurePolicy").is_some_and(Value::is_object) {
        "Failed"
    } else {
        "TerminatingOrFailed"
    };
    or_insert(spec, "podReplacementPolicy", replacement);
    let failure_policy = spec.get_mut("podFailurePolicy").and_then(Value::as_object_mut);
    for rule in failure_policy.into_iter().flat_map(|policy| items(policy, "rules")) {
        for pattern in items(rule, "onPodConditions") {
            or_insert(pattern, "status", "True");
        }
    }
}

fn template_labels(spec: &Members) -> Option<Value> {
    let metadata = spec.get("template")?.get("metadata")?.as_object()?;
    metadata.get("labels").filter(|_| has(metadata, "labels")).cloned()
}

/// An object with no labels gets those of its pod template.
fn inherit_labels(object: &mut Members) {
    if let Some(labels) = object.get("spec").and_then(Value::as_object).and_then(template_labels) {
        fill_child(object, "metadata", Some(json!({"labels": labels})));
    }
}
