//! What Stile knows of the cluster is put right after a dead connection, and after a restore of etcd.

use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use stile_e2e::{ControlPlane, Link, wait_for};

use crate::Fleet;
use crate::balancer::Balancer;

/// This policy copies a value of a ConfigMap, which is then cached, to each Secret.
const LOOK_UP: &str = "---
{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: size}, spec: {background: false, rules: [{
  name: a, match: {resources: {kinds: [Secret]}}, context: [{name: sizes, configMap: {name: sizes, namespace: default}}],
  mutate: {patchStrategicMerge: {metadata: {labels: {size: '{{ sizes.data.size }}'}}}}}]}}";

fn mod_rule(label: &str, kind: &str, value: &str) -> String {
    format!(
        "---\n{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{name: {label}}}, spec: {{type: Patch,
        match: [{{select: $.kind, matchValue: {kind}}}], patch: [{{op: add, path: /metadata/labels/{label}, value: {value}}}]}}}}"
    )
}

fn override_policy(label: &str, kind: &str, value: &str) -> String {
    format!(
        "---\n{{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: ClusterOverridePolicy, metadata: {{name: {label}}}, spec: {{
        resourceSelectors: [{{apiVersion: v1, kind: {kind}}}],
        overrideRules: [{{overriders: {{plaintext: [{{op: add, path: /metadata/labels/{label}, value: {value}}}]}}}}]}}}}"
    )
}

impl Fleet {
    /// The labels that a new object would get, or None if it is refused.
    fn labels(&self, kind: &str) -> Option<Value> {
        let object = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "a"}});
        let created =
            self.control_plane.kubectl().run("create --dry-run=server -o json -f -", &object.to_string());
        Some(serde_json::from_str::<Value>(&created.ok()?).unwrap()["metadata"]["labels"].take())
    }

    fn wait_for_labels(&self, kind: &str, labels: Value) {
        let what = format!("a {kind} to get {labels}");
        wait_for(&what, || Ok((self.labels(kind).as_ref() == Some(&labels)).then_some(()))).unwrap();
    }

    fn set_size(&self, size: &str) {
        self.run(&format!(r#"patch configmap sizes --patch {{"data":{{"size":"{size}"}}}}"#));
    }
}

#[test]
fn what_changes_behind_a_dead_connection_is_taken_up() {
    let turn = crate::take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    // The second replica is never called. It shows that one recovers if only its old connections die.
    let links = [(); 2].map(|()| Link::to(fleet.control_plane.address()).unwrap());
    for link in &links {
        let replica = fleet.replica_behind(link);
        fleet.replicas.push(replica);
        fleet.leader();
    }
    fleet.balancer.add(&fleet.replicas[0]);
    fleet.run("create configmap sizes --from-literal size=small");
    fleet.enforce(LOOK_UP);
    fleet.enforce(&mod_rule("old", "Secret", "set"));
    for _ in 0..3 {
        assert_eq!(fleet.labels("Secret"), Some(json!({"old": "set", "size": "small"})));
    }
    let down = |resource: &str| fleet.metric(&format!(r#"stile_watches_down{{resource="{resource}"}}"#));
    assert_eq!((down("configmaps"), down("modrules.api.kubemod.io")), (vec![0.0; 2], vec![0.0; 2]));

    links[0].go_down();
    links[1].silence();
    let (died, died_at) = (Instant::now(), SystemTime::now().duration_since(UNIX_EPOCH).unwrap());
    fleet.set_size("large");
    fleet.run("delete crd modrules.api.kubemod.io");
    fleet
        .control_plane
        .kubectl()
        .run("apply -f -", &override_policy("new", "ServiceAccount", "set"))
        .unwrap();

    let is_dropped = || fleet.replicas[0].log().contains("look-ups are not cached for now");
    let is_noticed = || is_dropped() && down("modrules.api.kubemod.io")[0] == 1.0;
    wait_for("the silence to be noticed", || Ok(is_noticed().then_some(()))).unwrap();
    let contact = fleet.metric(r#"stile_watch_last_contact_timestamp_seconds{policy_kind="ModRule"}"#)[0];
    assert!(contact <= died_at.as_secs_f64() + 1.0);

    links[0].come_up();
    fleet.wait_for_labels("ServiceAccount", json!({"new": "set"}));
    fleet.wait_for_labels("Secret", json!({"size": "large"}));
    fleet.enforce(&override_policy("new", "ServiceAccount", "set"));
    assert!(died.elapsed() < Duration::from_secs(60), "{:?}", died.elapsed());
    assert_eq!(down("modrules.api.kubemod.io"), [0.0; 2]);
    for replica in &fleet.replicas {
        assert_eq!(replica.log().matches("policy loaded").count(), 3, "a list compiles nothing again");
    }
}

#[test]
fn a_restore_of_etcd_brings_back_the_policies_that_it_holds() {
    let turn = crate::take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    fleet.add_replicas(2);
    fleet.run("create configmap sizes --from-literal size=small");
    for policy in
        [LOOK_UP, &mod_rule("edited", "Secret", "first"), &mod_rule("back", "ServiceAccount", "set")]
    {
        fleet.enforce(policy);
    }
    fleet.control_plane.back_up_etcd().unwrap();

    fleet.set_size("large");
    fleet.run("delete modrule back");
    fleet.enforce(&mod_rule("edited", "Secret", "second"));
    fleet.enforce(&override_policy("later", "Secret", "set"));
    let (authorities, path) = (fleet.authorities(), fleet.path());
    let remove_key = r#"patch secret stile-tls -n stile-system --type json --patch [{"op":"remove","path":"/data/ca.key"}]"#;
    fleet.run(remove_key);
    wait_for("a new authority", || Ok((fleet.authorities() != authorities).then_some(()))).unwrap();
    fleet.wait_for_labels("Secret", json!({"edited": "second", "later": "set", "size": "large"}));

    fleet.control_plane.restore_etcd().unwrap();
    fleet.wait_for_labels("Secret", json!({"edited": "first", "size": "small"}));
    fleet.wait_for_labels("ServiceAccount", json!({"back": "set"}));
    // This is its second generation once more.
    fleet.enforce(&mod_rule("edited", "Secret", "third"));
    assert_eq!(fleet.labels("Secret"), Some(json!({"edited": "third", "size": "small"})));
    assert_eq!(fleet.metric("stile_leader").iter().sum::<f64>(), 1.0);
    assert_ne!(fleet.path(), path);
    assert_eq!(fleet.statuses(&fleet.path()), [200, 200]);
    let is_published =
        || fleet.authorities() == fleet.get("secret stile-tls -n stile-system")["data"]["ca.crt"];
    wait_for("the Secret to be published", || Ok(is_published().then_some(()))).unwrap();
}
