//! The defaults of Pods and their containers.

use serde_json::Value;
use stile_api::kinds::CONTAINER_LISTS;
use stile_lang::quantity::Quantity;

use super::{Members, child, drop_zeros, fill_child, has, items, or_insert, quantity};

/// An image with neither a tag nor a digest has the tag `latest`.
pub(super) fn pull_policy(image: &str) -> &'static str {
    let (name, digest) = image.split_once('@').unzip();
    let tag = name.unwrap_or(image).rsplit('/').next().and_then(|last| last.split_once(':'));
    let is_latest = tag.map_or(digest.is_none() && !image.is_empty(), |(_, tag)| tag == "latest");
    if is_latest { "Always" } else { "IfNotPresent" }
}

/// `serviceAccount` is an older name of `serviceAccountName`, and the API server keeps the two alike.
pub(super) fn name_service_account(spec: &mut Members) {
    let keys = ["serviceAccountName", "serviceAccount"];
    if let Some(name) = keys.iter().find(|key| has(spec, key)).and_then(|key| spec.get(*key)).cloned() {
        spec.extend(keys.map(|key| (key.to_owned(), name.clone())));
    }
}

/// What a Pod gets, and a pod template does not.
pub(super) fn fill(spec: &mut Members) {
    or_insert(spec, "enableServiceLinks", true);
    let has_host_network = spec.get("hostNetwork").is_some_and(|flag| *flag == true);
    for list in CONTAINER_LISTS {
        for container in items(spec, list) {
            if let Some(resources) = child(container, "resources") {
                fill_child(resources, "requests", resources.get("limits").cloned());
            }
            for port in items(container, "ports").filter(|_| has_host_network) {
                drop_zeros(port, &["hostPort"]);
                if let Some(own) = port.get("containerPort").cloned() {
                    or_insert(port, "hostPort", own);
                }
            }
        }
    }
    fill_pod_requests(spec);
}

/// A Pod with limits of its own requests what its containers do, and otherwise its limits.
fn fill_pod_requests(spec: &mut Members) {
    let limits = spec.get("resources").and_then(|own| own.get("limits")?.as_object());
    let Some(mut requests) = limits.filter(|limits| !limits.is_empty()).cloned() else { return };
    for resource in ["cpu", "memory"] {
        requests.extend(
            total_request(spec, resource).map(|total| (resource.to_owned(), total.to_string().into())),
        );
    }
    if let Some(resources) = child(spec, "resources") {
        fill_child(resources, "requests", Some(requests.into()));
    }
}

/// The most that the containers request at one time. Init containers run one by one, beside the earlier sidecars.
fn total_request(spec: &Members, resource: &str) -> Option<Quantity> {
    let list = |key: &str| spec.get(key).and_then(Value::as_array).into_iter().flatten();
    let plus = |total: &Option<Quantity>, container: &Value| {
        let own =
            container.pointer("/resources/requests").and_then(|requests| quantity(requests.get(resource)?));
        total.iter().cloned().chain(own).reduce(|total, own| &total + &own)
    };
    let (mut sidecars, mut peak) = (None, None);
    for container in list("initContainers") {
        let running = plus(&sidecars, container);
        if container.get("restartPolicy").is_some_and(|policy| policy == "Always") {
            sidecars.clone_from(&running);
        }
        peak = peak.max(running);
    }
    peak.max(list("containers").fold(sidecars, |total, container| plus(&total, container)))
}
