//! What keeps rules from breaking writes, and the flags that narrow what Stile is called for.

use serde_json::{Value, json};
use stile_e2e::CANARY;

use crate::world::*;

crate::tests![
    a_pod_update_keeps_only_the_changes_that_kubernetes_allows,
    an_update_that_only_removes_finalizers_passes,
    a_label_that_is_not_text_fails_its_rule_and_not_the_write,
    selectors_and_dialects_narrow_the_entries,
    the_values_of_a_secret_are_recorded_nowhere,
];

fn a_pod_update_keeps_only_the_changes_that_kubernetes_allows(world: &mut World) {
    world.create(&pod("name: a"));
    let patch = "[{op: add, path: /spec/containers/0/tty, value: 'true'}, {op: replace, path: /spec/containers/0/image, value: mirror/app},
        {op: add, path: /spec/containers/-1, value: '{name: sidecar, image: sidecar}'}, {op: add, path: /spec/hostPID, value: 'true'},
        {op: add, path: /spec/tolerations/-1, value: '{key: spot, operator: Exists}'}, {op: add, path: /metadata/labels/seen, value: x}]";
    world.enforce(&mod_rule(
        "name: late",
        &format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], patch: {patch}"),
    ));

    let update = world.attempt("annotate pod a a=b", "");
    assert!(update.succeeded, "{update:?}");
    for path in ["/spec/containers", "/spec/hostPID"] {
        assert_has(&update.stderr, &format!("/late: a change to {path} was left out"));
    }
    let stored = world.get("pod a");
    let containers = stored["spec"]["containers"].as_array().unwrap();
    assert_eq!(
        (containers.len(), &containers[0]["image"], &containers[0]["tty"]),
        (1, &json!("mirror/app"), &Value::Null)
    );
    assert_eq!(stored["spec"]["tolerations"].as_array().unwrap().last().unwrap()["key"], "spot");
    assert_eq!(stored["metadata"]["labels"]["seen"], "x");
}

fn an_update_that_only_removes_finalizers_passes(world: &mut World) {
    world.create(&config_map("name: a, finalizers: [example.com/one, example.com/two, example.com/three]"));
    world.run("delete configmap a --wait=false");
    let rejecting = |name: &str, select: &str| {
        mod_rule(&format!("name: {name}"), &format!("type: Reject, match: [{{select: '{select}'}}]"))
    };
    world.enforce(&(rejecting("all", "$.kind") + &labelling("paint", "ConfigMap", "colour", "red")));
    let remove = |more: &str| {
        format!(
            r#"patch configmap a --type json --patch [{{"op":"remove","path":"/metadata/finalizers/0"}}{more}]"#
        )
    };

    assert_has(&world.refusal(&remove(r#",{"op":"add","path":"/data","value":{"a":"b"}}"#), ""), "/all");
    assert_eq!(world.json(&remove(""), "")["metadata"]["labels"], Value::Null);

    world.enforce(&rejecting("guard", "length($.metadata.finalizers) < 2"));
    let refusal = world.refusal(&remove(""), "");
    assert!(refusal.contains("/guard") && !refusal.contains("/all"), "{refusal}");
}

fn a_label_that_is_not_text_fails_its_rule_and_not_the_write(world: &mut World) {
    world.enforce(&labelling("flag", "ConfigMap", "enabled", "true"));
    let write = world.attempt("create -f -", &yaml(&config_map("name: a")));
    assert!(write.succeeded);
    assert_has(
        &write.stderr,
        "/flag was skipped: spec: /metadata/labels/enabled would be a boolean, but must be a string",
    );
}

fn selectors_and_dialects_narrow_the_entries(world: &mut World) {
    world.restart(&[
        "--dialects=kubemod",
        "--namespace-selector=stile=on",
        "--object-selector=!skip",
        "--webhook-timeout=4",
    ]);
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    let colour = |world: &World, labels: &str| {
        world.dry_run(&config_map(&format!("name: a, labels: {labels}")))["metadata"]["labels"]["colour"]
            .take()
    };
    assert_eq!(colour(world, "{a: b}"), Value::Null);
    world.run(&format!("label namespace {} stile=on", world.namespace()));
    world.eventually("the namespace to be selected", || colour(world, "{a: b}") == "red");
    assert_eq!(colour(world, "{skip: x}"), Value::Null);
    let policies =
        world.entries().into_iter().find(|it| it["name"] == "policies-namespaced.stile.dev").unwrap();
    let rules = policies["rules"].as_array().unwrap();
    let groups: std::collections::BTreeSet<_> =
        rules.iter().map(|rule| rule["apiGroups"][0].as_str()).collect();
    assert_eq!(json!([policies["timeoutSeconds"], groups]), json!([4, ["api.kubemod.io", "stile.dev"]]));

    // A selector that was Stile's own is not taken for another's, and kept.
    world.run(&format!("label namespace {} stile-", world.namespace()));
    world.restart(&[]);
    world.eventually("the selectors to go", || colour(world, "{skip: x}") == "red");
}

fn the_values_of_a_secret_are_recorded_nowhere(world: &mut World) {
    world.restart(&["--log-level=trace"]);
    let secrets = "match: [{select: $.kind, matchValue: Secret}]";
    let patching = |name: &str, value: &str| {
        let patch = format!("[{{op: add, path: /metadata/annotations/{name}, value: '{value}'}}]");
        mod_rule(&format!("name: {name}"), &format!("type: Patch, {secrets}, patch: {patch}"))
    };
    let failing_open = |kind: &str, name: &str, rules: &str| {
        let policy =
            kinitiras(kind, name, &format!("resourceSelectors: [{{apiVersion: v1, kind: Secret}}], {rules}"));
        policy.replacen("metadata: {", "metadata: {annotations: {stile.dev/failure-policy: Ignore}, ", 1)
    };
    let kyverno_failing_open = |name: &str, value: &str| {
        let rule = format!(
            "{{name: a, match: {{resources: {{kinds: [Secret]}}}}, validate: {{pattern: {{type: {value}}}}}}}"
        );
        kyverno("Policy", name, &rule).replacen("spec: {", "spec: {failurePolicy: Ignore, ", 1)
    };
    let secret = "(b64dec .Target.data.key)";
    let named = "k8s: {apiVersion: v1, kind: ConfigMap, name: '{{data.key}}'}";
    let comparison = "{cond: Gt, dataRef: {from: current, path: data.key}, value: {integer: 1}}";
    let policies = [
        patching("copies", &format!("{{{{ {secret} }}}}")),
        patching("fails", &format!("{{{{ fail {secret} }}}}")),
        patching("parses", &format!("{{{{ mustFromJson {secret} }}}}")),
        patching("no-yaml", &format!("[{{{{ {secret} }}}}")),
        failing_open(
            "ClusterOverridePolicy",
            "looks-up",
            &format!(
                "overrideRules: [{{overriders: {{template: {{type: labels, path: a, valueRef: {{from: k8s, path: data.a, {named}}}}}}}}}]"
            ),
        ),
        failing_open(
            "ClusterValidatePolicy",
            "conflicts",
            r#"validateRules: [{cue: 'object: data: key: "other", validate: valid: true'}]"#,
        ),
        failing_open(
            "ClusterValidatePolicy",
            "compares",
            &format!("validateRules: [{{template: {{type: condition, condition: {comparison}}}}}]"),
        ),
        kyverno_failing_open(
            "misses",
            r#"'{{ request.object."{{ base64_decode(request.object.data.key) }}" }}'"#,
        ),
        kyverno_failing_open("adds", "'{{ add(base64_decode(request.object.data.key), `1`) }}'"),
        mod_rule("name: quotes", &format!("type: Reject, {secrets}, rejectMessage: '{{{{ {secret} }}}}'")),
    ];
    world.enforce(&policies.concat());
    let object =
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, stringData: {{key: {CANARY}}}}}");
    world.eventually("every replica to refuse the Secret", || {
        world.attempt("apply --dry-run=server -f -", &yaml(&object)).stderr.contains(CANARY)
    });
    assert_has(&world.refusal("apply -f -", &object), CANARY);

    let failed: std::collections::BTreeSet<_> =
        world.logged("rule failed").iter().map(|line| line["policy"].to_string()).collect();
    assert_eq!(failed.len(), 8, "{failed:?}");
    let stored = world.run("get modrules,cop,cvp,pol,events --all-namespaces -o json");
    for text in [stored, world.stile.log(), world.stile.metrics().unwrap()] {
        let encoded = openssl::base64::encode_block(CANARY.as_bytes());
        assert!(!text.contains(CANARY) && !text.contains(&encoded), "{text}");
    }
}
