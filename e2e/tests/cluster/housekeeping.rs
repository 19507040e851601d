//! Kubernetes must be able to replace and remove what policies find fault with.

use serde_json::json;

use crate::world::*;

crate::tests![
    a_deployment_that_breaks_the_rules_rolls_out_its_fix,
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
        mod_rule("name: no-bad", "type: Reject, match: [{select: $.spec..image, matchValue: bad}]"),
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
    let binding =
        json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": "a"}, "target": {"name": "none"}});
    let url = format!("/api/v1/namespaces/{}/pods/a/binding", world.namespace());
    world.kubectl.run(&format!("create --raw {url} -f -"), &binding.to_string()).unwrap();
}
