//! `syntheticRefs`, and the hook on `pods/binding` behind the one for Nodes.

use k8s_openapi::api::core::v1::Pod;
use kube::api::{Api, Patch, PatchParams};
use serde_json::{Value, json};

use crate::client::Operator;
use crate::world::*;

crate::tests![
    rules_read_the_namespace_as_it_changes,
    a_bound_pod_that_asked_for_it_gets_its_node,
    a_pod_that_another_controller_keeps_writing_gets_its_node
];

const ASKS: &str = "annotations: {ref.kubemod.io/inject-node-ref: 'true'}";
const NODE_NAME: &str = "ref.kubemod.io/nodename";

fn rules_read_the_namespace_as_it_changes(world: &mut World) {
    world.enforce(&labelling(
        "cost",
        "ConfigMap",
        "cost",
        "{{ .Target.syntheticRefs.namespace.metadata.labels.cost }}",
    ));
    for cost in ["sales", "research"] {
        world.run(&format!("label --overwrite namespace {} cost={cost}", world.namespace()));
        world.eventually("the namespace's label", || {
            world.dry_run(&config_map("name: a"))["metadata"]["labels"]["cost"] == cost
        });
    }
    assert!(!world.entries().iter().any(|entry| entry["name"] == "node-ref.stile.dev"));
}

fn binding(pod: &str, node: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": pod}, "target": {"kind": "Node", "name": node}})
}

fn a_bound_pod_that_asked_for_it_gets_its_node(world: &mut World) {
    world.create("{apiVersion: v1, kind: Node, metadata: {name: node-1, labels: {zone: east}}}");
    let patch = "[{op: add, path: /metadata/labels/zone, value: '{{ .Target.syntheticRefs.node.metadata.labels.zone }}'}]";
    let spec = format!(
        "type: Patch, match: [{{select: $.kind, matchValue: Pod}}, {{select: $.syntheticRefs.node}}], patch: {patch}"
    );
    world.enforce(&mod_rule("name: zone", &spec));
    let hook = world.entries().into_iter().find(|entry| entry["name"] == "node-ref.stile.dev").unwrap();
    assert_eq!((&hook["failurePolicy"], &hook["sideEffects"]), (&json!("Ignore"), &json!("NoneOnDryRun")));

    let namespace = world.namespace();
    let bind = |world: &World, pod: &str, node: &str, query: &str| {
        let url = format!("/api/v1/namespaces/{namespace}/pods/{pod}/binding{query}");
        world.attempt(&format!("create --raw {url} -f -"), &binding(pod, node).to_string()).succeeded
    };
    let told = |world: &World, pod: &str| {
        world.get(&format!("pod {pod}"))["metadata"]["annotations"][NODE_NAME].clone()
    };
    for metadata in [format!("name: asks, {ASKS}"), format!("name: late, {ASKS}"), "name: silent".to_owned()]
    {
        assert_eq!(world.create(&pod(&metadata))["metadata"]["labels"], Value::Null);
    }

    assert!(bind(world, "asks", "node-1", "?dryRun=All"));
    assert_eq!(told(world, "asks"), Value::Null);

    assert!(bind(world, "asks", "node-1", ""));
    let bound = world.get("pod asks");
    assert_eq!(
        (&bound["spec"]["nodeName"], &bound["metadata"]["labels"]),
        (&json!("node-1"), &json!({"zone": "east"}))
    );

    // The API server calls the hook before it finds that the Pod is bound already.
    assert!(!bind(world, "asks", "node-2", ""));
    assert_eq!(told(world, "asks"), "node-1");

    // Older schedulers create a Binding of its own.
    world.create(&pod(&format!("name: older, {ASKS}")));
    let url = format!("/api/v1/namespaces/{namespace}/bindings");
    world.kubectl.run(&format!("create --raw {url} -f -"), &binding("older", "node-1").to_string()).unwrap();
    assert_eq!(told(world, "older"), "node-1");

    assert!(bind(world, "silent", "node-1", ""));
    assert_eq!(told(world, "silent"), Value::Null);

    world.stile.stop().unwrap();
    assert!(bind(world, "late", "node-1", ""));
    world.start_stile(&[]);

    world.run("delete modrule zone");
    world.wait_for_entries(&["policies.stile.dev"]);
}

fn a_pod_that_another_controller_keeps_writing_gets_its_node(world: &mut World) {
    let criteria = "match: [{select: $.kind, matchValue: Pod}, {select: $.syntheticRefs.node}]";
    let patch = "patch: [{op: add, path: /metadata/labels/placed, value: here}]";
    world.enforce(&mod_rule("name: placed", &format!("type: Patch, {criteria}, {patch}")));
    let operator = Operator::new(world);
    for name in ["a", "b", "c", "d", "e", "f"] {
        world.create(
            &pod(&format!("name: {name}, {ASKS}")).replace("spec: {", "spec: {schedulerName: none, "),
        );
        let pods = Api::<Pod>::default_namespaced(operator.reader());
        let writer = operator.runtime.spawn(async move {
            for count in 0..2000 {
                let patch = Patch::Merge(json!({"metadata": {"annotations": {"count": count.to_string()}}}));
                pods.patch(name, &PatchParams::default(), &patch).await.unwrap();
            }
        });
        let url = format!("/api/v1/namespaces/{}/pods/{name}/binding", world.namespace());
        world.kubectl.run(&format!("create --raw {url} -f -"), &binding(name, "absent").to_string()).unwrap();
        assert!(!writer.is_finished());
        writer.abort();
        assert_eq!(world.get(&format!("pod {name}"))["metadata"]["annotations"][NODE_NAME], "absent");
    }
}
