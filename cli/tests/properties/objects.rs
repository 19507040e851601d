//! Objects that are awkward to patch, and requests for them.

use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::HOME;

pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Few, so that rules and objects often name the same one.
pub(crate) fn key() -> impl Strategy<Value = &'static str> {
    prop_oneof![3 => select(&["a", "b"][..]), 4 => select(&["x.y/z", "a~b", "~1", "", "0", "-", "é"][..])]
}

pub(crate) fn text() -> impl Strategy<Value = Value> {
    select(&["one", "two", "", "a/b", "\"<é>\"\n"][..]).prop_map(Value::from)
}

pub(crate) fn map_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    vec((key(), values), 0..4).prop_map(Value::from_iter)
}

pub(crate) fn any_json() -> BoxedStrategy<Value> {
    let scalar = prop_oneof![text(), select(vec![json!(null), json!(true), json!(0), json!(7), json!(1.5)])];
    let nested = |inner: BoxedStrategy<Value>| {
        prop_oneof![vec(inner.clone(), 0..4).prop_map(Value::from), map_of(inner)]
    };
    scalar.prop_recursive(3, 12, 3, nested).boxed()
}

fn present<const N: usize>(members: [(&str, Option<Value>); N]) -> Value {
    members.into_iter().filter_map(|(key, member)| Some((key, member?))).collect()
}

fn metadata() -> impl Strategy<Value = Value> {
    let texts = || weighted(0.7, prop_oneof![5 => map_of(text()), 1 => Just(Value::Null)]);
    let namespace = weighted(0.7, select(&[HOME, HOME, ""][..]));
    (namespace, texts(), texts(), any::<[bool; 2]>()).prop_map(|(namespace, labels, annotations, flags)| {
        let [is_managed, is_applied] = flags;
        let managed = json!([{"manager": "kubectl", "fieldsV1": {"f:spec": {"k:{\"name\":\"]\"}": {}}}}]);
        let mut metadata = present([
            ("name", Some("web".into())),
            ("managedFields", is_managed.then_some(managed)),
            ("namespace", namespace.map(Value::from)),
            ("labels", labels),
            ("annotations", annotations),
        ]);
        if is_applied {
            metadata["annotations"][LAST_APPLIED] =
                r#"{"metadata":{"name":"web"},"spec":{"extra":[1]}}"#.into();
        }
        metadata
    })
}

fn spec() -> impl Strategy<Value = Value> {
    let containers = proptest::sample::subsequence(&["app", "proxy", "logs"][..], 0..=3).prop_map(|names| {
        names.into_iter().map(|name| json!({"name": name, "image": format!("{name}:1")})).collect()
    });
    (weighted(0.9, containers), weighted(0.8, any_json()))
        .prop_map(|(containers, extra)| present([("containers", containers), ("extra", extra)]))
}

/// A CREATE or an UPDATE of a Pod or a Widget in [`HOME`].
pub(crate) fn any_request() -> impl Strategy<Value = Value> {
    let kind = select(&[("v1", "Pod"), ("example.com/v1", "Widget")][..]);
    // A ModRule sees other objects under this key, which must not disturb an object's own.
    let parts = (weighted(0.93, metadata()), weighted(0.9, spec()), weighted(0.1, any_json()));
    (kind, parts, prop::bool::weighted(0.3)).prop_map(
        |((api_version, kind), (metadata, spec, own), is_update)| {
            let object = present([
                ("apiVersion", Some(api_version.into())),
                ("kind", Some(kind.into())),
                ("syntheticRefs", own),
                ("metadata", metadata),
                ("spec", spec),
            ]);
            request(if is_update { "UPDATE" } else { "CREATE" }, HOME, &object)
        },
    )
}

/// Builds a request as an API server would send it. The old object of an UPDATE is the same.
pub(crate) fn request(operation: &str, namespace: &str, object: &Value) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = object["kind"].as_str().unwrap();
    json!({
        "uid": "1",
        "kind": {"group": group, "version": version, "kind": kind},
        "resource": {"group": group, "version": version, "resource": kind.to_lowercase() + "s"},
        "name": object["metadata"]["name"],
        "namespace": namespace,
        "operation": operation,
        "userInfo": {"username": "alice"},
        "object": (operation != "DELETE").then_some(object),
        "oldObject": (operation != "CREATE").then_some(object),
    })
}

pub(crate) fn review(request: &Value) -> Value {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}

pub(crate) fn namespace(name: &str, team: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": {"team": team}}})
}
