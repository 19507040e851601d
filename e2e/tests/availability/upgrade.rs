//! Upgrades from the previous release to this one, and back, under steady writes.

use std::time::{Duration, SystemTime};

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use stile_e2e::{ControlPlane, previous_release, secret_in, wait_for};

use crate::balancer::Balancer;
use crate::writer::Writer;
use crate::{Fleet, POLICY};

/// Together with [`POLICY`], these make a mutation in each dialect, and two checks.
const POLICIES: &str = "---
{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: paint}, spec: {type: Patch,
  match: [{select: $.kind, matchValue: ConfigMap}], patch: [{op: add, path: /metadata/labels/kubemod, value: ran}]}}
---
{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: named-team}, spec: {validationFailureAction: Enforce, rules: [
  {name: paint, match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {metadata: {labels: {kyverno: ran}}}}},
  {name: check, match: {resources: {kinds: [ConfigMap], namespaces: [default]}}, validate: {pattern: {metadata: {labels: {team: '?*'}}}}}]}}
---
{apiVersion: stile.dev/v1alpha1, kind: TemplatePolicy, metadata: {name: labelled}, spec: {template: required-labels,
  parameters: {kinds: [ConfigMap], labels: [{key: team}]}}}";

fn ran_in_every_dialect(object: &Value) -> bool {
    object["metadata"]["labels"] == json!({"team": "a", "kubemod": "ran", "kyverno": "ran"})
        && object["metadata"]["finalizers"] == json!(["example.com/own", "example.com/marked"])
}

impl Fleet {
    /// One step of a rolling update: a new replica becomes ready, and then this one is stopped.
    fn replace(&mut self, position: usize) {
        self.add_replicas(1);
        assert!(self.replicas.remove(position).stop().unwrap().success());
    }

    fn wait_for_path(&self, is_secret: bool) {
        let what = format!("the path to be {}", if is_secret { "secret" } else { "plain" });
        wait_for(&what, || Ok((secret_in(&self.path()).is_some() == is_secret).then_some(()))).unwrap();
    }
}

#[test]
fn no_write_is_missed_or_fails_through_an_upgrade_and_a_rollback() {
    let (turn, previous) = (crate::take_turn(), previous_release().unwrap());
    let mut fleet = Fleet::empty(ControlPlane::start_from(&previous).unwrap(), Balancer::start(), &[], turn);
    let current = std::mem::replace(&mut fleet.binary, previous.join("stile"));
    fleet.add_replicas(2);
    let policies = format!("{POLICY}\n{POLICIES}");
    fleet.enforce(&policies);
    let kubectl = fleet.control_plane.kubectl().clone();
    let specs =
        || kubectl.run("get -o jsonpath={.items[*].metadata.uid}{.items[*].spec} -f -", &policies).unwrap();
    let (specs_before, secret_before) = (specs(), fleet.get("secret stile-tls -n stile-system"));
    assert_eq!(fleet.statuses("/mutate"), [200, 200]);

    // A new install would only shadow this engine's dialect, but an upgrade must go on enforcing it.
    let kyverno = "---\n{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
        metadata: {name: kyverno-resource-validating-webhook-cfg}}";
    kubectl.run("create -f -", kyverno).unwrap();

    let good = Writer::with(&fleet.control_plane, json!({"team": "a"}), ran_in_every_dialect);
    let bad = Writer::with(&fleet.control_plane, json!({}), |_| false);
    good.wait_for_more(50);

    kubectl.run("apply --server-side --filename crds", "").unwrap();
    kubectl
        .run("apply --filename config/stile.yaml --selector app.kubernetes.io/component=rbac", "")
        .unwrap();
    fleet.binary = current;
    // The old leader goes first, and the rollout stalls. The other old replica must take over.
    fleet.replace(fleet.leader());
    assert_eq!(fleet.leader(), 0);
    wait_for("it to register", || Ok((fleet.metric("stile_registered") == [1.0, 0.0]).then_some(())))
        .unwrap();
    assert_eq!((fleet.path().as_str(), fleet.statuses("/mutate")), ("/mutate", vec![200, 200]));
    fleet.replace(0);
    fleet.wait_for_path(true);
    wait_for("the plain routes to go", || Ok((fleet.statuses("/mutate") == [404, 404]).then_some(())))
        .unwrap();
    fleet.enforce(&policies);
    assert_eq!((specs(), fleet.get("secret stile-tls -n stile-system")), (specs_before, secret_before));

    let until = Timestamp::try_from(SystemTime::now() + Duration::from_secs(900)).unwrap();
    let step =
        format!("annotate validatingwebhookconfiguration stile stile.dev/plain-paths-until={until:.0}");
    kubectl.run(&step, "").unwrap();
    fleet.wait_for_path(false);
    fleet.binary = previous.join("stile");
    fleet.replace(0);
    fleet.replace(0);
    good.wait_for_more(50);

    assert_eq!(good.refusals(), Vec::<String>::new());
    let refusals = bad.refusals();
    assert_eq!((bad.admitted(), refusals.len() > 100), (0, true));
    for refusal in refusals {
        assert!(refusal.contains("named-team") && refusal.contains("labelled"), "{refusal}");
    }

    // The old leader can remove the entries that the new one wrote.
    drop((good, bad));
    kubectl.run("delete -f -", &policies).unwrap();
    wait_for("the entries to go", || {
        let entries = kubectl.run("get mutatingwebhookconfigurations,validatingwebhookconfigurations -o jsonpath={..webhooks[*].name}", "")?;
        Ok((entries == "policies.stile.dev").then_some(()))
    })
    .unwrap();
}
