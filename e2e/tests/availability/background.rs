//! Background rules with several replicas, of which only one leads.

use stile_e2e::wait_for;

use crate::balancer::Balancer;
use crate::{ControlPlane, Fleet, take_turn};

const ROLE: &str = "---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
  metadata: {name: writer, labels: {stile.dev/aggregate-to-background: 'true'}},
  rules: [{apiGroups: [''], resources: [configmaps], verbs: [create, update, delete]}]}";

const POLICY: &str = "---
{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: who}, spec: {background: false, rules: [{name: who,
  match: {resources: {kinds: [ConfigMap], names: [trigger]}},
  generate: {apiVersion: v1, kind: ConfigMap, namespace: default, name: made, synchronize: true,
    data: {data: {user: '{{request.userInfo.username}}'}}}}]}}";

#[test]
fn a_follower_runs_a_rule_for_its_request_and_the_leader_cleans_up() {
    let turn = take_turn();
    let mut fleet = Fleet::empty(ControlPlane::start().unwrap(), Balancer::start(), &[], turn);
    let kubectl = fleet.control_plane.kubectl().clone();
    kubectl.run("apply -f -", ROLE).unwrap();
    // The first replica takes the Lease, and gets no calls.
    let url = &fleet.balancer.url;
    fleet.replicas.push(stile_e2e::Stile::replica(&fleet.binary, &fleet.control_plane, url, &[]).unwrap());
    fleet.replicas[0].wait_for("/readyz").unwrap();
    assert_eq!(fleet.leader(), 0);
    fleet.add_replicas(1);
    fleet.enforce(POLICY);

    fleet.run("create configmap trigger");
    let made = || kubectl.run("get configmap made --ignore-not-found -o jsonpath={.data.user}", "");
    wait_for("the object", || Ok((made()? == "admin").then_some(()))).unwrap();
    fleet.run("delete configmap trigger");
    wait_for("its deletion", || Ok(made()?.is_empty().then_some(()))).unwrap();
    let done =
        |verb| fleet.metric(&format!(r#"stile_background_writes_total{{verb="{verb}",result="done"}}"#));
    assert_eq!([done("create"), done("delete")], [[0.0, 1.0], [1.0, 0.0]]);
}
