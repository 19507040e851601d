//! Rules that generate and change other objects, and what their tests share.

pub(crate) mod access;
pub(crate) mod generation;
pub(crate) mod in_cel;
pub(crate) mod known_failures;
pub(crate) mod occasions;
pub(crate) mod rights;

use serde_json::Value;

use crate::world::*;

const SYNCHRONIZED: &str = "synchronize: true, data: {data: {a: b}}";

/// Stile's right to write a resource, for as long as this lives.
struct Grant {
    kubectl: stile_e2e::Kubectl,
    role: String,
    resource: &'static str,
}

impl Grant {
    fn new(world: &World, resource: &'static str, label: &str) -> Self {
        let name = format!("{}-{resource}", world.namespace());
        world.create(&format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {{name: {name}, labels: {{{label}: 'true'}}}},
              rules: [{{apiGroups: ['*'], resources: [{resource}], verbs: [get, list, watch, create, update, delete]}}]}}"
        ));
        let question = format!("auth can-i update {resource} --all-namespaces --as {}", world.stile.user());
        world.eventually("the role to be aggregated", || world.attempt(&question, "").succeeded);
        Self { kubectl: world.kubectl.clone(), role: name, resource }
    }

    fn config_maps(world: &World) -> Self {
        Self::new(world, "configmaps", "stile.dev/aggregate-to-background")
    }
}

impl Drop for Grant {
    fn drop(&mut self) {
        // Stile would otherwise go on trying to delete what the test's policies have generated.
        let Self { kubectl, role, resource } = self;
        kubectl.attempt("delete clusterpolicies,generatingpolicies --all", "").unwrap();
        let generated = "--all-namespaces --selector generate.kyverno.io/policy-name";
        kubectl.attempt(&format!("delete {resource} {generated}"), "").unwrap();
        kubectl.attempt(&format!("delete clusterrole {role}"), "").unwrap();
    }
}

fn policy(metadata: &str, rules: &[String]) -> String {
    let kind = if metadata.contains("namespace:") { "Policy" } else { "ClusterPolicy" };
    let spec = format!("background: false, rules: [{}]", rules.join(", "));
    format!("{{apiVersion: kyverno.io/v1, kind: {kind}, metadata: {{{metadata}}}, spec: {{{spec}}}}}\n---\n")
}

/// Matches the ConfigMaps of the test's namespace that have the label `trigger`.
fn triggers(world: &World, more: &str) -> String {
    let selector = "{matchExpressions: [{key: trigger, operator: Exists}]}";
    format!(
        "match: {{resources: {{kinds: [ConfigMap], namespaces: [{}], selector: {selector}, {more}}}}}",
        world.namespace()
    )
}

/// A rule that gives each trigger a ConfigMap with the trigger's name and its own.
fn making(world: &World, name: &str, fields: &str) -> String {
    format!(
        "{{name: {name}, {}, generate: {{apiVersion: v1, kind: ConfigMap, namespace: {},
          name: '{{{{request.object.metadata.name}}}}-{name}', {fields}}}}}",
        triggers(world, ""),
        world.namespace()
    )
}

fn trigger(world: &World, name: &str) -> Value {
    world.create(&config_map(&format!("name: {name}, labels: {{trigger: 'yes'}}")))
}

fn find(world: &World, name: &str) -> Option<Value> {
    serde_json::from_str(&world.run(&format!("get configmap {name} --ignore-not-found -o json"))).ok()
}

/// A ConfigMap, once it is there and passes a test.
fn wait_until(world: &World, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
    stile_e2e::wait_for(&format!("the ConfigMap {name}"), || Ok(find(world, name).filter(&holds))).unwrap()
}

fn wait_for(world: &World, name: &str) -> Value {
    wait_until(world, name, |_| true)
}

fn wait_until_gone(world: &World, name: &str) {
    world.eventually(&format!("{name} to go"), || find(world, name).is_none());
}

/// The sum of the series that start like this, over all replicas.
fn total(world: &World, series: &str) -> f64 {
    let metrics = world.stile.metrics().unwrap();
    let lines = metrics.lines().filter(|line| line.starts_with(series));
    lines.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
}

fn writes(world: &World, verb: &str, result: &str) -> f64 {
    total(world, &format!(r#"stile_background_writes_total{{verb="{verb}",result="{result}"}}"#))
}

/// Waits until the leader has no job left, not even one that waits out a grace period.
fn wait_for_rest(world: &World) {
    world.eventually("Stile to come to rest", || total(world, "stile_background_jobs") == 0.0);
}

/// Waits until a policy's status shows that a restart has nothing to repeat.
fn wait_for_record(world: &World, policy: &str) {
    world.eventually("the policy's progress to be recorded", || {
        let policy = world.get(policy);
        policy["status"]["background"]["coveredGeneration"] == policy["metadata"]["generation"]
    });
}
