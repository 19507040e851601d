//! Look-ups over connections that die, beside an aggregated API that is down, with a webhook on IPv6.

use std::time::Instant;

use stile_e2e::{Link, Process, free_port, local_command};

use super::*;

const POLICIES: &str = "---
{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: a-down}, spec: {background: false, rules: [{
  name: a, match: {resources: {kinds: [ConfigMap], names: [beside]}},
  context: [{name: got, apiCall: {urlPath: /apis/down.example/v1/things, default: spare}}],
  mutate: {patchStrategicMerge: {data: {down: '{{ got }}'}}}}]}}
---
{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: b-well}, spec: {background: false, rules: [{
  name: a, match: {resources: {kinds: [ConfigMap], namespaces: [default]}},
  context: [{name: got, apiCall: {urlPath: /api/v1/namespaces/default, jmesPath: metadata.name}}],
  mutate: {patchStrategicMerge: {data: {well: '{{ got }}'}}}}]}}";

const AGGREGATED_API: &str = "---
{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example}, spec: {group: down.example,
  version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {namespace: default, name: absent}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: things},
  rules: [{apiGroups: [down.example], resources: [things], verbs: [list]}]}";

#[test]
fn look_ups_outlive_dead_connections_and_a_dead_api() {
    let _turn = take_turn();
    let control_plane = ControlPlane::start().unwrap();
    let (link, kubectl) = (Link::to(control_plane.address()).unwrap(), control_plane.kubectl());
    let (port, folder) = (free_port().unwrap(), tempfile::tempdir().unwrap());
    let mut command = local_command(&stile_binary().unwrap());
    command.args(["serve", "--bind-address=::1", "--metrics-bind-address=0", "--kubeconfig"]);
    command.arg(control_plane.kubeconfig_through(&link).unwrap());
    command.args([format!("--secure-port={port}"), format!("--webhook-url=https://[::1]:{port}")]);
    let mut stile = Process::start(&mut command, folder.path().join("log")).unwrap();

    kubectl.run("apply -f -", POLICIES).unwrap();
    let data = |name: &str| {
        let created = kubectl.run(&format!("create configmap {name} --dry-run=server -o json"), "")?;
        anyhow::Ok(serde_json::from_str::<Value>(&created)?["data"].to_string())
    };
    let well = r#"{"well":"default"}"#;
    stile.wait_until("the policies run", || data("a").is_ok_and(|data| data == well)).unwrap();

    // Writes at the same time leave idle connections behind.
    let write_at_once = || {
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(data("a").unwrap(), well));
            }
        });
    };
    write_at_once();
    link.silence();
    for _ in 0..4 {
        assert_eq!(data("a").unwrap(), well);
    }
    write_at_once();
    link.cut();
    write_at_once();

    kubectl.run("apply -f -", AGGREGATED_API).unwrap();
    kubectl.run("create clusterrolebinding things --clusterrole things --user stile", "").unwrap();
    let refusal = || kubectl.run("get --raw /apis/down.example/v1/things --as stile", "").err();
    let is_down = || refusal().is_some_and(|error| error.to_string().contains("ServiceUnavailable"));
    stile.wait_until("the API is down", is_down).unwrap();
    let started = Instant::now();
    assert_eq!(data("beside").unwrap(), r#"{"down":"spare","well":"default"}"#);
    assert!(started.elapsed() < Duration::from_secs(5));
}
