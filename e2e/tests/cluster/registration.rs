//! The webhook configurations that Stile keeps.

use serde_json::json;

use crate::backend;
use crate::world::*;

crate::tests![
    a_kind_that_is_installed_later_is_picked_up,
    a_dead_stile_blocks_only_what_fail_closed_policies_cover,
    edits_are_repaired_but_a_deletion_is_respected,
];

pub(crate) const WIDGETS: &str = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
    spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
           versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}";

fn a_kind_that_is_installed_later_is_picked_up(world: &mut World) {
    world.enforce(&labelling("paint", "Widget", "colour", "red"));
    assert_eq!(world.wait_for_warnings("modrule paint"), "the cluster has no kind Widget yet");
    world.create(WIDGETS);
    world.wait_for_no_warnings("modrule paint");
    let widget = world.create("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}");
    assert_eq!(widget["metadata"]["labels"]["colour"], "red");
    world.run("delete crd widgets.example.com");
}

fn a_dead_stile_blocks_only_what_fail_closed_policies_cover(world: &mut World) {
    let rules =
        "overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/seen, value: x}]}}]";
    world.enforce(&kinitiras("ClusterOverridePolicy", "everything", rules));
    assert_eq!(world.dry_run(WIDGETS)["metadata"]["labels"]["seen"], "x");
    world.stile.stop().unwrap();

    for blocked in [&config_map("name: a"), WIDGETS] {
        assert_has(&world.refusal("create -f -", blocked), "failed calling webhook");
    }
    for object in [
        &config_map("name: a, namespace: kube-system"),
        &config_map("name: a, namespace: stile-system"),
        "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}}",
        "{apiVersion: v1, kind: Node, metadata: {name: a}}",
    ] {
        assert_eq!(world.dry_run(object)["metadata"]["name"], "a");
    }
    world.run("annotate --dry-run=server crd modrules.api.kubemod.io a=b");
    world.run("annotate clusteroverridepolicy everything a=b");
    world.run("delete clusteroverridepolicy everything");
    world.start_stile(&[]);
}

fn edits_are_repaired_but_a_deletion_is_respected(world: &mut World) {
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    let before = world.entries().remove(0);
    let foreign = json!({"key": "control-plane", "operator": "DoesNotExist"});
    let edit = json!([
        {"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"},
        {"op": "add", "path": "/webhooks/0/namespaceSelector/matchExpressions/-", "value": foreign},
    ]);
    world.run(&format!("patch mutatingwebhookconfiguration stile --type json --patch {edit}"));
    world.eventually("the CA to be back", || {
        world.entries()[0]["clientConfig"]["caBundle"] == before["clientConfig"]["caBundle"]
    });
    assert_eq!(world.entries()[0]["namespaceSelector"]["matchExpressions"][1], foreign);

    world.run("delete mutatingwebhookconfiguration stile");
    let ready = world.wait_for_reason("modrule paint", "NotRegistered");
    assert_eq!(ready["status"], "False");
    assert_has(&world.refusal("get mutatingwebhookconfiguration stile", ""), "NotFound");

    // Only with --webhook-url does a restart bring it back. Otherwise that takes the chart.
    world.restart(&[]);
    if backend::is_kind() {
        assert_has(&world.refusal("get mutatingwebhookconfiguration stile", ""), "NotFound");
        backend::deploy(&world.kubectl, "").unwrap();
    }
    world.wait_for_no_warnings("modrule paint");
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"], "red");
}
