//! What Stile is not called for: the cluster's own namespaces, and what the administrator's selectors leave out.

use serde_json::{Value, json};
use stile_e2e::{Output, local_command, stile_binary};

use crate::world::*;

crate::tests![
    only_rules_that_name_kube_system_run_there_and_they_fail_open,
    an_object_selector_does_not_switch_off_rules_for_subresources,
    apply_explain_and_scan_exempt_what_the_server_does,
];

fn only_rules_that_name_kube_system_run_there_and_they_fail_open(world: &mut World) {
    let rule = |label: &str, filters: &str| {
        format!(
            "{{name: {label}, match: {{any: [{filters}]}}, mutate: {{patchStrategicMerge: {{metadata: {{labels: {{{label}: x}}}}}}}}}}"
        )
    };
    let of = |more: &str| format!("{{resources: {{kinds: [ConfigMap], {more}}}}}");
    let rules = [
        rule("listed", &of("namespaces: [kube-system, kube-node-lease, stile-system]")),
        rule("selected", &of("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}")),
        rule("anywhere", &of("")),
        rule("required", &of("")).replace(
            "mutate:",
            "preconditions: [{key: '{{ request.namespace }}', operator: Equals, value: kube-system}], mutate:",
        ),
        rule("wildcard", &of("namespaces: ['kube-*']")),
        rule("alternative", &(of("") + ", {resources: {kinds: [Secret], namespaces: [kube-system]}}")),
    ];
    let patching = |metadata: &str, label: &str, more: &str| {
        let patch = format!("[{{op: add, path: /metadata/labels/{label}, value: x}}]");
        mod_rule(
            metadata,
            &format!(
                "type: Patch, {more} match: [{{select: $.kind, matchValue: ConfigMap}}], patch: {patch}"
            ),
        )
    };
    let selector = "{apiVersion: v1, kind: ConfigMap, namespace: kube-system, name: NAME}";
    let overriding = |name: &str, edit: &str| {
        let selector = selector.replace("NAME", name);
        let spec = format!(
            "resourceSelectors: [{selector}], overrideRules: [{{overriders: {{plaintext: [{edit}]}}}}]"
        );
        kinitiras("ClusterOverridePolicy", name, &spec)
    };
    let deny = "{name: a, match: {resources: {kinds: [ConfigMap], names: [bad], namespaces: [kube-system, default]}}, validate: {deny: {}}}";
    let guard = "{name: a, match: {resources: {kinds: [Namespace], selector: {matchLabels: {bad: x}}, names: [kube-system]}}, validate: {deny: {}}}";
    world.enforce(
        &[
            kyverno("ClusterPolicy", "labels", &rules.join(",")),
            kyverno("ClusterPolicy", "no-bad", deny),
            kyverno("ClusterPolicy", "guard", guard),
            patching("name: a, namespace: kube-system", "resident", ""),
            patching(
                "name: a, namespace: kubemod-system",
                "regex",
                "targetNamespaceRegex: '^(kube-system|b)$',",
            ),
            patching("name: b, namespace: kubemod-system", "everywhere", "targetNamespaceRegex: '.*',"),
            overriding("a", "{op: add, path: /metadata/labels/overridden, value: x}"),
            overriding("broken", "{op: replace, path: /no/such/field, value: x}"),
        ]
        .concat(),
    );
    let in_namespace =
        |name: &str, namespace: &str| config_map(&format!("name: {name}, namespace: {namespace}"));
    let labels = |namespace: &str| world.dry_run(&in_namespace("a", namespace))["metadata"]["labels"].take();
    assert_eq!(
        labels("kube-system"),
        json!({"listed": "x", "selected": "x", "required": "x", "resident": "x", "regex": "x", "overridden": "x"})
    );
    assert_eq!(labels("default"), json!({"anywhere": "x", "alternative": "x", "everywhere": "x"}));
    assert_eq!([labels("kube-node-lease"), labels("stile-system")], [Value::Null, Value::Null]);
    assert_has(&world.refusal("create -f -", &in_namespace("bad", "kube-system")), "no-bad");
    assert_has(&world.refusal("label namespace kube-system bad=x", ""), "guard");
    let failing =
        world.attempt("create --dry-run=server -f -", &yaml(&in_namespace("broken", "kube-system")));
    assert!(failing.succeeded);
    assert_has(&failing.stderr, "ClusterOverridePolicy broken was skipped");

    world.stile.stop().unwrap();
    assert_eq!(world.dry_run(&in_namespace("bad", "kube-system"))["metadata"]["name"], "bad");
    assert_has(&world.refusal("create -f -", &in_namespace("bad", "default")), "failed calling webhook");
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
}

fn an_object_selector_does_not_switch_off_rules_for_subresources(world: &mut World) {
    world.create(
        "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {managed: x}},
        spec: {nodeName: nowhere, containers: [{name: app, image: app}]}}",
    );
    world.create(
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a, labels: {managed: x}}, spec: {replicas: 0,
        selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}",
    );
    for selector in ["!skip", "managed"] {
        world.restart(&[&format!("--object-selector={selector}")]);
        let rule = "{name: a, match: {resources: {kinds: [Pod/exec, Deployment/scale, ConfigMap]}}, validate: {deny: {}}}";
        world.enforce(&kyverno("Policy", "hands-off", rule));
        let is_refused = |arguments: &str| world.attempt(arguments, "").stderr.contains("hands-off");
        world.eventually("exec to be refused", || is_refused("exec a -- true"));
        world.eventually("scaling to be refused", || {
            is_refused("scale deployment a --replicas 1 --dry-run=server")
        });
        assert_eq!(world.dry_run(&config_map("name: a, labels: {skip: x}"))["metadata"]["name"], "a");
        world.run("delete policy hands-off");
    }
    world.run("delete pod a --force");
}

fn apply_explain_and_scan_exempt_what_the_server_does(world: &mut World) {
    let (selected, left_out) = (world.namespace(), world.new_namespace());
    world.run(&format!("label namespace {left_out} ignored=true"));
    world.create(&config_map("name: named, namespace: kube-system"));
    world.restart(&["--namespace-selector=!ignored", "--object-selector=!skip"]);
    let refusing = |name: &str, more: &str| {
        let rule = format!(
            "{{name: a, match: {{resources: {{kinds: [ConfigMap], {more}}}}}, validate: {{deny: {{}}}}}}"
        );
        kyverno("ClusterPolicy", name, &rule).replace("background: false", "background: true")
    };
    world.enforce(
        &(refusing("anywhere", "names: [a, named]")
            + &refusing("named", "names: [named], namespaces: [kube-system]")),
    );
    let stile = |arguments: &[&str]| -> Output {
        let mut command = local_command(&stile_binary().unwrap());
        command.args(arguments).arg("--kubeconfig").arg(world.kubectl.kubeconfig()).output().unwrap().into()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    for (metadata, is_admitted) in [
        (format!("name: a, namespace: {selected}"), false),
        (format!("name: a, namespace: {selected}, labels: {{skip: x}}"), true),
        (format!("name: a, namespace: {left_out}"), true),
        ("name: a, namespace: stile-system".to_owned(), true),
        ("name: a, namespace: kube-node-lease".to_owned(), true),
        ("name: named, namespace: kube-system".to_owned(), false),
        ("name: a, namespace: kube-system".to_owned(), true),
    ] {
        let object = yaml(&config_map(&metadata));
        std::fs::write(path, &object).unwrap();
        let in_cluster = world.attempt("create --dry-run=server -f -", &object);
        assert_eq!(!in_cluster.stderr.contains("denied the request"), is_admitted, "{metadata}");
        for command in ["apply", "explain"] {
            let output = stile(&[command, path]);
            assert_eq!(output.succeeded, is_admitted, "{command} {metadata}: {}", output.stderr);
        }
    }
    assert_has(&stile(&["explain", path]).stdout, "one that is not exempt");

    let report: Value = serde_json::from_str(&stile(&["scan", "-ojson"]).stdout).unwrap();
    let found =
        report["objects"].as_array().unwrap().iter().find(|it| it["namespace"] == "kube-system").unwrap();
    let policies: Vec<_> =
        found["findings"].as_array().unwrap().iter().map(|it| &it["policy"]["name"]).collect();
    assert_eq!(policies, ["named"], "{found}");
    world.run("delete clusterpolicy --all");
    world.eventually("the ConfigMap to go", || {
        world.attempt("delete configmap named -n kube-system", "").succeeded
    });
}
