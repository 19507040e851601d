//! Kubernetes must be able to replace and remove what policies find fault with.

use serde_json::json;

use crate::world::*;

crate::tests![
    a_deployment_that_breaks_the_rules_rolls_out_its_fix,
    what_breaks_the_rules_can_be_orphaned,
    a_pod_that_breaks_the_rules_is_told_its_node,
    the_kubelet_removes_a_terminating_pod,
    a_wildcard_does_not_stop_scheduling,
];

fn deployment(replicas: u32, image: &str) -> String {
    format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{replicas: {replicas},
        strategy: {{rollingUpdate: {{maxUnavailable: 100%}}}}, selector: {{matchLabels: {{app: web}}}},
        template: {{metadata: {{labels: {{app: web}}}}, spec: {{containers: [{{name: app, image: {image}}}]}}}}}}}}"
    )
}

fn a_deployment_that_breaks_the_rules_rolls_out_its_fix(world: &mut World) {
    let wait_for_images = |wanted: &str| {
        world.eventually(&format!("the images {wanted}"), || {
            world.run("get pods -o jsonpath={.items[*].spec.containers[0].image}") == wanted
        });
    };
    world.json("apply -f -", &deployment(1, "bad"));
    wait_for_images("bad");
    let validate = format!(
        "resourceSelectors: [{{apiVersion: apps/v1, kind: ReplicaSet, namespace: {}}}],
        validateRules: [{{targetOperations: [CREATE, UPDATE], template: {{type: condition, condition: {{cond: Equal,
            value: {{string: bad}}, dataRef: {{from: current, path: /spec/template/spec/containers/0/image}}}}}}}}]",
        world.namespace()
    );
    let policies = [
        mod_rule("name: no-bad", NO_BAD_IMAGE),
        kinitiras("ClusterValidatePolicy", "no-bad", &validate),
        kyverno(
            "Policy",
            "no-bad",
            "{name: a, match: {resources: {kinds: [Pod]}},
                preconditions: {all: [{key: '{{ request.operation }}', operator: NotEquals, value: DELETE}]},
                validate: {pattern: {spec: {containers: [{image: '!bad'}]}}}}",
        ),
    ];
    world.enforce(&policies.concat());

    // With more replicas, the controller first scales the old ReplicaSet up.
    world.json("apply -f -", &deployment(2, "good"));
    wait_for_images("good good");

    let mut forged = world.get("replicasets")["items"][0].take();
    forged["metadata"] = json!({"name": "forged", "ownerReferences": forged["metadata"]["ownerReferences"]});
    forged["spec"]["template"]["spec"]["containers"][0]["image"] = "bad".into();
    assert_has(&world.refusal("create -f -", &forged.to_string()), "autogen-a");
}

const NO_BAD_IMAGE: &str = "type: Reject, match: [{select: $.spec..image, matchValue: bad}]";

fn what_breaks_the_rules_can_be_orphaned(world: &mut World) {
    world.json("apply -f -", &deployment(1, "bad"));
    world.eventually("a Pod", || !world.run("get pods -o name").is_empty());
    world.enforce(&mod_rule("name: no-bad", NO_BAD_IMAGE));
    for (owners, dependents) in [("deployments", "replicasets"), ("replicasets", "pods")] {
        world.run(&format!("delete {owners} --all --cascade=orphan --wait=false"));
        world.eventually("the owner to go", || world.run(&format!("get {owners} -o name")).is_empty());
        let orphan = world.get(dependents)["items"][0]["metadata"].take();
        assert!(orphan["name"].is_string() && orphan["ownerReferences"].is_null(), "{orphan}");
    }

    let annotate = "annotate pods --all seen=yes";
    assert_has(&world.refusal(annotate, ""), "no-bad");
    world.run(&format!("{annotate} --as system:serviceaccount:kube-system:replicaset-controller"));
}

fn a_pod_that_breaks_the_rules_is_told_its_node(world: &mut World) {
    world.create("{apiVersion: v1, kind: Node, metadata: {name: told, labels: {zone: east}}}");
    world.create(
        "{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {ref.kubemod.io/inject-node-ref: 'true'}},
        spec: {schedulerName: none, containers: [{name: app, image: bad}]}}",
    );
    let zone = "type: Patch, match: [{select: $.kind, matchValue: Pod}, {select: $.syntheticRefs.node}],
        patch: [{op: add, path: /metadata/labels/zone, value: '{{ .Target.syntheticRefs.node.metadata.labels.zone }}'}]";
    world.enforce(&(mod_rule("name: no-bad", NO_BAD_IMAGE) + &mod_rule("name: zone", zone)));
    bind(world, "told");
    let metadata = world.get("pod a")["metadata"].take();
    assert_eq!(metadata["annotations"]["ref.kubemod.io/nodename"], "told");
    assert_eq!(metadata["labels"]["zone"], "east");
    world.run("delete pod a --force --grace-period 0");
    world.run("delete node told");
}

fn the_kubelet_removes_a_terminating_pod(world: &mut World) {
    // No kubelet runs there, so the Pod stays Terminating until the test plays one.
    world.create("{apiVersion: v1, kind: Node, metadata: {name: played}}");
    world.create(&pod("name: a").replace("spec: {", "spec: {nodeName: played, "));
    world.run("create role deleter --verb get,delete --resource pods");
    world.run("create rolebinding deleter --role deleter --group system:nodes --user mallory");
    world.run("delete pod a --wait=false");
    let selectors =
        format!("resourceSelectors: [{{apiVersion: v1, kind: Pod, namespace: {}}}]", world.namespace());
    let policies = [
        mod_rule(
            "name: a",
            "type: Reject, admissionOperations: [DELETE], match: [{select: $.kind, matchValue: Pod}]",
        ),
        kinitiras(
            "ClusterValidatePolicy",
            "a",
            &format!(
                "{selectors}, validateRules: [{{targetOperations: [DELETE], cue: 'validate: valid: false'}}]"
            ),
        ),
        kyverno(
            "Policy",
            "only-admins",
            "{name: a, match: {resources: {kinds: [Pod], operations: [DELETE]}},
                exclude: {subjects: [{kind: Group, name: admins}]}, validate: {deny: {}}}",
        ),
        own(
            "TemplatePolicy",
            "name: a",
            "template: deletion-protection, parameters: {kinds: [Pod], selector: {}}",
        ),
    ];
    world.enforce(&policies.concat());

    let remove = "delete pod a --force --grace-period 0 --wait=false";
    assert_has(&world.refusal(&format!("{remove} --as mallory"), ""), "only-admins");
    world.run(&format!("{remove} --as system:node:played --as-group system:nodes"));
    assert_eq!(world.run("get pods -o name"), "");
    world.run("delete node played");
}

fn a_wildcard_does_not_stop_scheduling(world: &mut World) {
    world.create(&pod("name: a").replace("spec: {", "spec: {schedulerName: none, "));
    world.enforce(&kyverno(
        "Policy",
        "frozen",
        "{name: a, match: {resources: {kinds: [Pod/*], operations: [CREATE]}}, validate: {deny: {}}}",
    ));
    assert_has(&world.refusal("create -f -", &pod("name: b")), "frozen");
    bind(world, "none");
}

fn bind(world: &World, node: &str) {
    let binding =
        json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "a"}, "target": {"name": node}});
    let url = format!("/api/v1/namespaces/{}/pods/a/binding", world.namespace());
    world.kubectl.run(&format!("create --raw {url} -f -"), &binding.to_string()).unwrap();
}
