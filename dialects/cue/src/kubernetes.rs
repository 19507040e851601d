//! What the API server refuses and its schema does not say. A policy that is written for every container, or that only
//! gives defaults, must not bring that about.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;
use stile_api::schema::Schema;
use stile_engine::model::{Amount, items, member};
use stile_engine::object::CONTAINER_LISTS;
use stile_engine::object::patch::{Action, Edit};

const PROBES_AND_HOOKS: [&str; 4] = ["lifecycle", "livenessProbe", "readinessProbe", "startupProbe"];
const HANDLERS: &[&str] = &["exec", "grpc", "httpGet", "sleep", "tcpSocket"];

/// Whether a container in this list of a Pod's spec may have a field.
pub(crate) fn may_have(list: &str, container: &Value, field: &str) -> bool {
    match list {
        "ephemeralContainers" => {
            !PROBES_AND_HOOKS.contains(&field)
                && !matches!(field, "ports" | "resizePolicy" | "resources" | "restartPolicy")
        }
        "initContainers" => {
            !PROBES_AND_HOOKS.contains(&field) || member(container, "restartPolicy") == "Always"
        }
        _ => true,
    }
}

/// Whether a struct may have only one of two different fields.
pub(crate) fn are_exclusive(schema: &Schema, a: &str, b: &str) -> bool {
    let among = |union: &[&str]| union.contains(&a) && union.contains(&b);
    a != b
        && match schema.struct_name().unwrap_or_default() {
            "core.v1.EnvVar" => among(&["value", "valueFrom"]),
            "core.v1.EnvFromSource" => among(&["configMapRef", "secretRef"]),
            "core.v1.EnvVarSource" | "core.v1.VolumeProjection" | "networking.v1.IngressBackend" => true,
            "core.v1.LifecycleHandler" | "core.v1.Probe" => among(HANDLERS),
            "core.v1.Volume" => a != "name" && b != "name",
            "core.v1.VolumeMount" => among(&["subPath", "subPathExpr"]),
            "policy.v1.PodDisruptionBudgetSpec" => among(&["maxUnavailable", "minAvailable"]),
            _ => false,
        }
}

/// Whether the API server takes a default for `field` beside what a struct has, and without losing any of that.
/// `pod_spec` is the one that the struct lies in, or null.
pub(crate) fn takes_default(schema: &Schema, found: &Value, field: &str, pod_spec: &Value) -> bool {
    let is_of_type = |needed| member(found, "type").as_str().is_none_or(|own| own == needed);
    let os = member(member(pod_spec, "os"), "name");
    match (schema.struct_name().unwrap_or_default(), field) {
        ("", _) => true,
        (_, "localhostProfile") => is_of_type("Localhost"),
        (_, "rollingUpdate") => is_of_type("RollingUpdate"),
        (_, "windowsOptions") => os != "linux",
        ("core.v1.PodSecurityContext" | "core.v1.SecurityContext", _) if os == "windows" => {
            field == "runAsNonRoot"
        }
        ("core.v1.PodSpec", "hostUsers" | "shareProcessNamespace") => os != "windows",
        ("core.v1.SecurityContext", "allowPrivilegeEscalation") => {
            let added = items(member(member(found, "capabilities"), "add"));
            member(found, "privileged") != true && added.iter().all(|it| it != "CAP_SYS_ADMIN")
        }
        ("core.v1.ServiceSpec", "externalTrafficPolicy") => {
            is_of_type("LoadBalancer")
                || is_of_type("NodePort")
                || !items(member(found, "externalIPs")).is_empty()
        }
        (
            "core.v1.ServiceSpec",
            "allocateLoadBalancerNodePorts" | "loadBalancerClass" | "loadBalancerSourceRanges",
        ) => is_of_type("LoadBalancer"),
        _ => true,
    }
}

/// Whether a Pod as a whole has a request or a limit for a resource. Those of its containers must then stay within it.
pub(crate) fn is_sized_whole(pod_spec: &Value, resource: &str) -> bool {
    ["limits", "requests"]
        .iter()
        .any(|it| !member(member(member(pod_spec, "resources"), it), resource).is_null())
}

/// Whether any container of a Pod has this name, which must be unique across their lists.
pub(crate) fn has_container(pod_spec: &Value, name: &Value) -> bool {
    CONTAINER_LISTS.iter().flat_map(|list| items(member(pod_spec, list))).any(|it| member(it, "name") == name)
}

/// Removes what the API server has worked out from the class that a new Pod came with, if the edits give it another.
/// The API server then works that out again.
pub(crate) fn reset_priority(edits: &mut Vec<Edit>, pod: &Value) {
    if edits.iter().all(|edit| edit.path != "/spec/priorityClassName") {
        return;
    }
    for path in ["/spec/priority", "/spec/preemptionPolicy"] {
        if pod.pointer(path).is_some() && edits.iter().all(|edit| edit.path != path) {
            edits.push(Edit { path: path.to_owned(), action: Action::Remove });
        }
    }
}

/// Drops the defaults for a Secret's `stringData` whose keys its `data` has, since the API server writes them over that.
pub(crate) fn spare_secret_data(edits: &mut Vec<Edit>, secret: &Value) {
    let is_absent = |key: &str| member(member(secret, "data"), key).is_null();
    edits.retain_mut(|edit| match (edit.path.strip_prefix("/stringData"), &mut edit.action) {
        (Some(""), Action::Add(Value::Object(members))) => {
            members.retain(|key, _| is_absent(key));
            !members.is_empty()
        }
        (key, _) => key.and_then(|key| key.strip_prefix('/')).is_none_or(is_absent),
    });
}

/// An amount that is to be added to `resources`: its section, the name of its resource, and its value.
type DefaultAmount<'v> = (&'v str, Cow<'v, str>, &'v mut Value);

/// The amounts of one section of `resources`.
pub(crate) fn amounts_of<'v>(
    section: &'v str,
    amounts: &'v mut Value,
) -> impl Iterator<Item = DefaultAmount<'v>> {
    amounts.as_object_mut().into_iter().flatten().map(move |(name, amount)| (section, name.into(), amount))
}

/// Keeps the defaults for a container's `resources` from putting a request above a limit. A request gives way to the
/// limit that is there, and a limit to the request, whether that is there or is a default too.
pub(crate) fn fit_amounts(resources: &Value, defaults: Vec<DefaultAmount<'_>>) {
    let is_above =
        |a: &Value, b: &Value| Amount::from_json(a).zip(Amount::from_json(b)).is_some_and(|(a, b)| a > b);
    let (requests, others): (Vec<_>, Vec<_>) =
        defaults.into_iter().partition(|(section, ..)| *section == "requests");
    let mut added = HashMap::new();
    for (_, name, request) in requests {
        let limit = member(member(resources, "limits"), &name);
        if is_above(request, limit) {
            request.clone_from(limit);
        }
        added.insert(name, &*request);
    }
    for (_, name, limit) in others.into_iter().filter(|(section, ..)| *section == "limits") {
        let request =
            added.get(&name).copied().unwrap_or_else(|| member(member(resources, "requests"), &name));
        if is_above(request, limit) {
            limit.clone_from(request);
        }
    }
}
