//! A tenant floods its own slow rule through an API server, which would give up on calls and admit their writes.

use reqwest::Method;
use serde_json::json;

use super::*;
use crate::api::Api;

const WRITERS: usize = 220;
/// Both of these policies fail open.
const POLICIES: &str = "---
{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: platform, namespace: kubemod-system}, spec: {
  type: Patch, targetNamespaceRegex: '.*', match: [{select: $.kind, matchValue: ConfigMap}],
  patch: [{op: add, path: /metadata/labels/platform, value: was-here}]}}
---
{apiVersion: api.kubemod.io/v1beta1, kind: ModRule,
 metadata: {name: slow, namespace: noisy, annotations: {stile.dev/failure-policy: Ignore}}, spec: {
  type: Patch, match: [{select: $.kind, matchValue: ConfigMap}],
  patch: [{op: add, path: /metadata/labels/a, value: '{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}'}]}}";

#[test]
fn a_flood_gets_no_write_past_a_policy_that_fails_open() {
    let turn = take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    fleet.add_replicas(1);
    for namespace in ["noisy", "kubemod-system"] {
        let namespace = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}});
        fleet.control_plane.kubectl().run("apply -f -", &namespace.to_string()).unwrap();
    }
    fleet.enforce(POLICIES);
    let api = Api::new(&fleet.control_plane);
    let write = |namespace: &str, bytes: usize| {
        let object = json!({"metadata": {"generateName": "a-"}, "data": {"a": "a".repeat(bytes)}});
        let path = format!("/api/v1/namespaces/{namespace}/configmaps?dryRun=All");
        api.call(Method::POST, &path, Some(&object))
            .map(|object| object["metadata"]["labels"]["platform"] == "was-here")
    };
    wait_for("the policy to be called", || Ok((write("default", 1) == Ok(true)).then_some(()))).unwrap();

    let answers = std::thread::scope(|scope| {
        let writers = [(); WRITERS].map(|()| scope.spawn(|| write("noisy", 1)));
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert_eq!(write("default", 100 << 10), Ok(true));
            std::thread::sleep(Duration::from_millis(500));
        }
        writers.map(|writer| writer.join().unwrap())
    });
    assert_eq!(
        answers.iter().filter(|answer| **answer == Ok(false)).count(),
        0,
        "these were admitted unpatched"
    );
    assert!(answers.iter().any(|answer| answer.as_ref().is_err_and(|cause| cause.contains("Stile is busy"))));
}
