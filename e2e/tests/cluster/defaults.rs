//! On files, a rule sees an object as the API server would send it to the webhook.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stile_e2e::{local_command, stile_binary};

use crate::world::*;

crate::tests![a_rule_sees_the_same_defaults_on_files_as_in_a_cluster];

/// No webhook is called for this group, so its objects are compared as they would be stored.
const UNSEEN_GROUP: &str = "admissionregistration.k8s.io/";

/// What comes from the cluster's state or from its admission plugins, which run before any webhook.
const NOT_STATIC: [&str; 7] = [
    "/metadata/creationTimestamp",
    "/metadata/finalizers",
    "/metadata/generation",
    "/metadata/managedFields",
    "/metadata/namespace",
    "/metadata/uid",
    "/spec/tolerations",
];

fn objects() -> Vec<Value> {
    let text =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cluster/defaults.yaml")).unwrap();
    let mut list = stile_yaml::documents(&text).unwrap().remove(0).value;
    for (position, object) in list.as_array_mut().unwrap().iter_mut().enumerate() {
        if object.get("metadata").is_none() {
            object["metadata"] = json!({"name": format!("defaults-{position}")});
        }
        if object["kind"] == "Pod" {
            object["spec"]["automountServiceAccountToken"] = false.into();
        }
    }
    list.as_array().unwrap().clone()
}

/// This policy writes the object that it sees into an annotation.
fn witness(objects: &[Value]) -> String {
    let kind =
        |it: &Value| format!("{}/{}", it["apiVersion"].as_str().unwrap(), it["kind"].as_str().unwrap());
    let kinds: BTreeSet<_> = objects.iter().map(kind).collect();
    let names: Vec<_> = objects.iter().map(|object| &object["metadata"]["name"]).collect();
    let rule = json!({
        "name": "see",
        "match": {"resources": {"kinds": kinds, "names": names, "operations": ["CREATE"]}},
        "mutate": {"patchStrategicMerge": {"metadata": {"annotations": {"seen": "as {{ request.object }}"}}}},
    });
    kyverno("ClusterPolicy", "witness", &rule.to_string())
}

fn seen(admitted: &Value) -> Value {
    let text = admitted["metadata"]["annotations"]["seen"].as_str().unwrap_or_else(|| panic!("{admitted}"));
    serde_json::from_str(text.strip_prefix("as ").unwrap()).unwrap()
}

fn comparable(mut object: Value) -> Value {
    let of_a_pod = ["/spec/preemptionPolicy", "/spec/priority"];
    let bookkeeping = match object["kind"].as_str().unwrap() {
        "CustomResourceDefinition" => Some("/status"),
        // The API server counts the generations of its template there.
        "DaemonSet" => Some("/metadata/annotations"),
        _ => None,
    };
    for (parent, key) in
        NOT_STATIC.into_iter().chain(of_a_pod).chain(bookkeeping).filter_map(|it| it.rsplit_once('/'))
    {
        object.pointer_mut(parent).and_then(Value::as_object_mut).map(|parent| parent.remove(key));
    }
    without_nulls(&mut object);
    object
}

/// Go writes null for some of what is absent, and which depends on the version of Kubernetes.
fn without_nulls(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(without_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(without_nulls),
        _ => {}
    }
}

fn a_rule_sees_the_same_defaults_on_files_as_in_a_cluster(world: &mut World) {
    let (mut objects, folder) = (objects(), tempfile::tempdir().unwrap());
    objects.retain(|object| world.has(object["kind"].as_str().unwrap()));
    if !world.has("/spec/resources") {
        for pod in objects.iter_mut().filter(|object| object["kind"] == "Pod") {
            pod["spec"].as_object_mut().unwrap().remove("resources");
        }
    }
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    std::fs::write(folder.path().join("objects.json"), &list).unwrap();
    std::fs::write(folder.path().join("policy.yaml"), witness(&objects)).unwrap();
    let mut apply = local_command(&stile_binary().unwrap());
    let output =
        apply.current_dir(&folder).args(["apply", "objects.json", "-p", "policy.yaml", "-o", "json"]);
    let output = output.output().unwrap();
    let offline: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));

    let is_unseen = |object: &Value| object["apiVersion"].as_str().unwrap().starts_with(UNSEEN_GROUP);
    world.enforce(&witness(&Vec::from_iter(objects.iter().filter(|it| !is_unseen(it)).cloned())));
    // kubectl's own validation asks for some fields that have a default.
    let online = world.kubectl.run("create --dry-run=server --validate=false -o json -f -", &list).unwrap();
    let online: Vec<Value> =
        serde_json::Deserializer::from_str(&online).into_iter().map(Result::unwrap).collect();

    assert_eq!([online.len(), offline["items"].as_array().unwrap().len()], [objects.len(); 2]);
    let differences =
        online.iter().zip(offline["items"].as_array().unwrap()).filter_map(|(online, offline)| {
            let real = comparable(if is_unseen(online) { online.clone() } else { seen(online) });
            let lack = json_patch::diff(&comparable(seen(offline)), &real);
            (!lack.is_empty()).then(|| format!("{} {}: {lack}", real["kind"], real["metadata"]["name"]))
        });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "a cluster differs by these patches:\n{}", differences.join("\n"));
}
