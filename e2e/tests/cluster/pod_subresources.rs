//! `kubectl debug`, a resize and an eviction, none of which writes to `pods`.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    checks_of_every_dialect_follow_a_pod,
    a_protected_pod_is_not_evicted,
    a_pod_that_is_older_than_a_mutation_can_be_debugged_again,
];

fn sized(name: &str, memory: &str, may_escalate: bool) -> String {
    let container = json!({"name": "app", "image": "app", "securityContext": {"allowPrivilegeEscalation": may_escalate},
        "resources": {"requests": {"cpu": "100m", "memory": "64Mi"}, "limits": {"memory": memory}}});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": {"containers": [container]}})
        .to_string()
}

fn patch(pod: &str, subresource: &str, spec: Value) -> String {
    format!("patch pod {pod} --subresource {subresource} -p {}", json!({"spec": spec}))
}

fn debug(pod: &str, may_escalate: bool) -> String {
    let container = json!({"name": "debug", "image": "shell", "securityContext": {"allowPrivilegeEscalation": may_escalate}});
    patch(pod, "ephemeralcontainers", json!({"ephemeralContainers": [container]})) + " --dry-run=server"
}

fn resize(pod: &str, resources: Value) -> String {
    patch(pod, "resize", json!({"containers": [{"name": "app", "resources": resources}]}))
        + " --dry-run=server"
}

fn checks_of_every_dialect_follow_a_pod(world: &mut World) {
    world.create(&sized("old", "32Gi", true));
    world.create(&sized("sound", "1Gi", false));
    let reject = |name: &str, criterion: &str| {
        let spec = format!("type: Reject, match: [{{select: $.kind, matchValue: Pod}}, {criterion}]");
        mod_rule(&format!("name: {name}"), &spec)
    };
    let mod_rules = reject("privileges", "{select: $.spec..allowPrivilegeEscalation, matchValue: 'true'}")
        + &reject(
            "size",
            "{select: '$.spec.containers[*].resources.limits.memory', matchRegex: '^[1-4]Gi$', matchFor: All, negate: true}",
        );
    let namespace = world.namespace();
    let validate = |name: &str, rule: &str| {
        let selectors = format!("resourceSelectors: [{{apiVersion: v1, kind: Pod, namespace: {namespace}}}]");
        kinitiras(
            "ClusterValidatePolicy",
            name,
            &format!("{selectors}, validateRules: [{{targetOperations: [CREATE], {rule}}}]"),
        )
    };
    let kinitiras_policies = validate(
        "privileges",
        r#"cue: "object: _ @tag(object)\nall: [for key, list in object.spec if key =~ \"ontainers$\" for each in list {each}]\nvalidate: valid: len([for each in all if each.securityContext.allowPrivilegeEscalation {each}]) == 0""#,
    ) + &validate(
        "size",
        "template: {type: condition, condition: {cond: Gt, value: {string: 4Gi},
            dataRef: {from: current, path: /spec/containers/0/resources/limits/memory}}}",
    );
    let kyverno_policies = kyverno(
        "Policy",
        "privileges",
        "{name: a, match: {resources: {kinds: [Pod], operations: [CREATE]}}, validate: {pattern: {spec: {
            containers: &plain [{securityContext: {allowPrivilegeEscalation: false}}], =(ephemeralContainers): *plain}}}}",
    ) + &kyverno(
        "Policy",
        "size",
        "{name: a, match: {resources: {kinds: [Pod]}},
            validate: {pattern: {spec: {containers: [{resources: {limits: {memory: <=4Gi}}}]}}}}",
    );
    let can_resize = world.has("pods/resize");

    for policies in [mod_rules, kinitiras_policies, kyverno_policies] {
        world.enforce(&policies);
        for pod in ["old", "sound"] {
            assert_has(&world.refusal(&debug(pod, true), ""), "privileges");
            world.run(&debug(pod, false));
            if can_resize {
                assert_has(&world.refusal(&resize(pod, json!({"limits": {"memory": "64Gi"}})), ""), "size");
                world.run(&resize(pod, json!({"requests": {"cpu": "200m", "memory": "128Mi"}})));
            }
        }
        if can_resize {
            world.run(&resize("old", json!({"limits": {"memory": "16Gi"}})));
        }
        world.kubectl.run("delete -f -", &yaml(&policies)).unwrap();
        world.eventually("the rules to go", || !json!(world.entries()).to_string().contains("pods/"));
    }
}

fn a_protected_pod_is_not_evicted(world: &mut World) {
    for name in ["protected", "plain"] {
        world.create(&pod(&format!("name: {name}")));
    }
    let only_admins = "{name: a, match: {resources: {kinds: [Pod], operations: [DELETE]}},
        exclude: {subjects: [{kind: Group, name: admins}]}, validate: {deny: {}}}";
    world.enforce(
        &(own("TemplatePolicy", "name: keep", "template: deletion-protection, parameters: {kinds: [Pod]}")
            + &kyverno("Policy", "only-admins", only_admins)),
    );
    let evict = |name: &str, query: &str| {
        let url = format!("/api/v1/namespaces/{}/pods/{name}/eviction{query}", world.namespace());
        let eviction = json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}});
        world.attempt(&format!("create --raw {url} -f -"), &eviction.to_string())
    };
    assert!(evict("protected", "?dryRun=All").succeeded);
    world.run("label pod protected stile.dev/protected=true");
    let refusal = evict("protected", "").stderr;
    assert_has(&refusal, "Pod protected is protected from deletion");
    assert_eq!(world.get("pod protected")["metadata"]["deletionTimestamp"], Value::Null);

    assert_has(&world.refusal("delete pod plain", ""), "only-admins");
    let evicted = evict("plain", "");
    assert!(evicted.succeeded, "{}", evicted.stderr);
    assert_has(&evict("absent", "").stderr, "not found");
}

fn a_pod_that_is_older_than_a_mutation_can_be_debugged_again(world: &mut World) {
    world.create(&pod("name: a"));
    world.run("debug a --profile general --image shell --container first");
    let before = world.get("pod a")["spec"]["ephemeralContainers"][0].take();
    world.enforce(&kyverno(
        "Policy",
        "certificates",
        "{name: a, match: {resources: {kinds: [Pod]}}, mutate: {patchStrategicMerge: {spec: {
            volumes: [{name: certificates, emptyDir: {}}],
            ephemeralContainers: [{(name): '*', workingDir: /tmp, volumeMounts: [{name: certificates, mountPath: /tls}]}]}}}}",
    ));
    world.run("debug a --profile general --image shell --container second");
    let after = world.get("pod a")["spec"]["ephemeralContainers"].take();
    assert_eq!((&after[0], &after[1]["workingDir"]), (&before, &json!("/tmp")));
}
