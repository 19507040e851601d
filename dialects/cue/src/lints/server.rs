//! What the API server has done to an object by the time that a policy sees it, and what it takes an absent field for.

use serde_json::Value;
use stile_api::schema::{Schema, Type};
use stile_dialect::server_defaults;

/// Whether the API server gives a scalar field a value whenever its struct lacks one.
pub(super) fn has_a_default(schema: &Schema, field: &str) -> bool {
    // The values of these depend on other fields.
    let is_computed = matches!(
        (schema.struct_name().unwrap_or_default(), field),
        ("core.v1.Container" | "core.v1.EphemeralContainer", "imagePullPolicy")
            | ("core.v1.ServicePort", "targetPort")
    );
    let default = server_defaults(schema).and_then(|defaults| defaults.get(field));
    is_computed || default.is_some_and(|value| !value.is_object() && !value.is_array())
}

/// Whether a struct has a field by the time it is checked, because the API server demands it or gives it a default.
pub(super) fn always_has(schema: &Schema, field: &str) -> bool {
    let fields: &[_] = match schema.struct_name().unwrap_or_default() {
        "apps.v1.DaemonSetSpec" | "apps.v1.StatefulSetSpec" => &["template", "updateStrategy"],
        "apps.v1.DeploymentSpec" => &["strategy", "template"],
        "apps.v1.ReplicaSetSpec" | "batch.v1.JobSpec" => &["template"],
        "batch.v1.CronJobSpec" => &["jobTemplate"],
        "core.v1.Container" | "core.v1.EphemeralContainer" => &["image", "name"],
        "core.v1.ContainerPort" | "core.v1.ServicePort" => &["containerPort", "port"],
        "core.v1.PodSpec" => &["containers"],
        _ => &["metadata", "spec"],
    };
    has_a_default(schema, field) || fields.contains(&field) && schema.member(field).type_() != Type::Any
}

/// Whether Kubernetes takes a struct without a field as one that has this value. Of a map or a custom resource, nobody
/// can tell.
pub(super) fn takes_absent_as(schema: &Schema, field: &str, value: &Value) -> bool {
    let Some(name) = schema.struct_name().filter(|_| schema.member(field).type_() != Type::Any) else {
        return false;
    };
    match value {
        // These are true unless they are given, or are then those of the Pod.
        Value::Bool(false) => !matches!(
            (name, field),
            (_, "allocateLoadBalancerNodePorts" | "allowPrivilegeEscalation" | "attachRequired")
                | (_, "automountServiceAccountToken" | "enableServiceLinks" | "hostProcess" | "hostUsers")
                | ("core.v1.SecurityContext", "runAsNonRoot")
                | ("discovery.v1.EndpointConditions", "ready" | "serving")
        ),
        Value::String(text) => text.is_empty() && !matches!(field, "ingressClassName" | "storageClassName"),
        _ => {
            *value == 0
                && matches!(
                    field,
                    "hostPort" | "initialDelaySeconds" | "minReadySeconds" | "nodePort" | "priority"
                )
        }
    }
}
