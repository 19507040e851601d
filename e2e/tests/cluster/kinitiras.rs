//! kinitiras's policies on the writes that users make.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    overrides_run_after_mod_rules_and_fail_closed,
    the_example_templates_shape_a_deployment_and_its_pod,
    a_namespace_is_protected_from_deletion,
    cue_rules_see_the_old_object_and_the_user,
    an_object_selector_confines_only_these_policies,
];

const CONFIG_MAPS: &str =
    "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {managed: x}}}]";

fn plaintext(kind: &str, name: &str, operation: &str) -> String {
    kinitiras(
        kind,
        name,
        &format!("{CONFIG_MAPS}, overrideRules: [{{overriders: {{plaintext: [{operation}]}}}}]"),
    )
}

fn overrides_run_after_mod_rules_and_fail_closed(world: &mut World) {
    let other = world.new_namespace();
    let append = |word: &str| format!("{{op: add, path: /metadata/finalizers/-, value: example.com/{word}}}");
    let mod_rule = mod_rule(
        "name: z",
        &format!(
            "type: Patch, match: [{{select: $.metadata.labels.managed}}], patch: [{}]",
            append("modrule")
        ),
    );
    world.enforce(
        &[
            plaintext("OverridePolicy", "a", &append("op")),
            plaintext("ClusterOverridePolicy", "m", &append("cop")),
            mod_rule,
        ]
        .concat(),
    );

    // Appends are not idempotent, so this also shows that one call runs them all.
    let managed = |namespace: &str| {
        config_map(&format!(
            "name: a, namespace: {namespace}, labels: {{managed: x}}, finalizers: [example.com/own]"
        ))
    };
    let finalizers = |object: &str| world.dry_run(object)["metadata"]["finalizers"].clone();
    assert_eq!(
        finalizers(&managed(&world.namespace())),
        json!(["example.com/own", "example.com/modrule", "example.com/cop", "example.com/op"])
    );
    assert_eq!(finalizers(&managed(&other)), json!(["example.com/own", "example.com/cop"]));
    assert_eq!(finalizers(&config_map("name: a")), Value::Null);

    assert_has(
        &world.refusal(
            "create -f -",
            &config_map(&format!("name: a, namespace: {other}, labels: {{managed: x}}")),
        ),
        "ClusterOverridePolicy m could not be evaluated: spec.overrideRules[0].overriders.plaintext[0]: \
         add /metadata/finalizers/-: /metadata/finalizers does not exist",
    );
}

fn the_example_templates_shape_a_deployment_and_its_pod(world: &mut World) {
    world.run(&format!("label namespace {} cost-centre=sales", world.namespace()));
    let applied = world.attempt("apply -f examples/kinitiras", "");
    assert!(applied.succeeded && applied.stderr.is_empty(), "{applied:?}");
    world.run("wait --for condition=Ready -f examples/kinitiras");
    world.run("create -f examples/resources/deployment.yaml");
    world.eventually("the Pod", || !world.run("get pods -o name").is_empty());

    let pod = world.get("pods")["items"][0].take();
    let (spec, container) = (&pod["spec"], &pod["spec"]["containers"][0]);
    assert_eq!(pod["metadata"]["annotations"]["example.com/revision"], "1");
    assert_eq!(pod["metadata"]["labels"]["cost-centre"], "sales");
    assert_eq!(
        container["resources"],
        json!({"limits": {"cpu": "1500m", "memory": "1073741824"}, "requests": {"cpu": "300m", "memory": "536870912"}})
    );
    assert_eq!(container["securityContext"], json!({"capabilities": {"drop": ["ALL"]}}));
    assert_eq!(spec["tolerations"][0]["key"], "example.com/spot");
    assert_eq!(
        spec["affinity"]["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"][0]["weight"],
        50
    );
    assert_eq!(spec["nodeSelector"], json!({"kubernetes.io/os": "linux"}));

    // Running again on an UPDATE changes nothing, so it starts no rollout.
    assert_eq!(world.json("label deployment web touched=x", "")["metadata"]["generation"], 1);

    let policy = world.get("clusteroverridepolicy spot-nodes");
    assert_has(policy["status"]["renderedRules"].as_str().unwrap(), "prependMissing");
    assert_eq!(policy["metadata"]["generation"], 1);
    assert_eq!(world.get("clusteroverridepolicy drop-capabilities")["status"]["renderedRules"], Value::Null);
}

fn a_namespace_is_protected_from_deletion(world: &mut World) {
    let namespace = world.new_namespace();
    world.run("apply -f examples/kinitiras/condition.yaml");
    world.wait_for_no_warnings("clustervalidatepolicy protect-namespaces");
    world.run(&format!("annotate namespace {namespace} example.com/protected=yes"));
    assert_has(
        &world.refusal(&format!("delete namespace {namespace}"), ""),
        "denied by ClusterValidatePolicy protect-namespaces: remove the annotation example.com/protected first",
    );
    world.run(&format!("annotate namespace {namespace} example.com/protected-"));
    world.run(&format!("delete namespace {namespace} --wait=false"));
}

fn cue_rules_see_the_old_object_and_the_user(world: &mut World) {
    world.run("apply -f examples/kinitiras/cue-validate.yaml");
    world.wait_for_no_warnings("clustervalidatepolicy gentle-scale-down");
    world.run("create deployment web --image app --replicas 4");
    world.run("create rolebinding developer --clusterrole cluster-admin --user developer");
    let scale =
        |replicas: u32| format!(r#"patch deployment web --patch {{"spec":{{"replicas":{replicas}}}}}"#);
    assert_has(
        &world.refusal(&(scale(1) + " --as developer"), ""),
        "developer may not go from 4 to 1 replicas at once",
    );
    assert_has(
        &world.refusal("scale deployment web --replicas 0 --as developer", ""),
        "developer may not go from 4 to 0 replicas at once",
    );
    world.run(&(scale(2) + " --as developer"));
    world.run(&(scale(0) + " --as root --as-group system:masters"));

    let conflict = kinitiras(
        "ClusterValidatePolicy",
        "conflict",
        r#"validateRules: [{cue: "validate: valid: true\nvalidate: valid: false"}]"#,
    );
    let refusal = world.refusal("apply -f -", &conflict);
    for part in ["spec.validateRules[0].cue: ", "validate.valid", "true", "false", "^"] {
        assert_has(&refusal, part);
    }
}

fn an_object_selector_confines_only_these_policies(world: &mut World) {
    world.restart(&["--kinitiras-object-selector=opt=in"]);
    world.enforce(&plaintext("OverridePolicy", "a", "{op: add, path: /metadata/labels/kinitiras, value: x}"));
    assert_eq!(
        world.entries()[0]["objectSelector"]["matchExpressions"],
        json!([{"key": "opt", "operator": "In", "values": ["in"]}])
    );

    world.enforce(&labelling("paint", "ConfigMap", "kubemod", "x"));
    let labels = |verb: &str, labels: &str| {
        world
            .json(&format!("{verb} -f -"), &config_map(&format!("name: a, labels: {{managed: x, {labels}}}")))
            ["metadata"]["labels"]
            .take()
    };
    assert_eq!(labels("create", ""), json!({"managed": "x", "kubemod": "x"}));
    assert_eq!(labels("replace", "opt: in")["kinitiras"], "x");
    // The update that takes the label away is still seen, as it would be under an objectSelector.
    assert_eq!(labels("replace", "")["kinitiras"], "x");
    assert_eq!(labels("replace", "")["kinitiras"], Value::Null);
}
