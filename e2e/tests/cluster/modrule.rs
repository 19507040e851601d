//! ModRules on the writes that users make.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    patches_and_rejects,
    a_policy_takes_effect_when_created_changed_and_deleted,
    an_invalid_policy_is_refused_with_its_place,
    a_broken_rule_affects_only_itself,
    tiers_see_the_tiers_before_them,
    client_side_apply_keeps_the_last_applied_copy_in_step,
    server_side_apply_is_patched,
    a_dry_run_is_patched_and_not_stored,
    a_generated_name_is_seen_only_by_checks,
    deletions_can_be_rejected,
    cluster_rules_reach_other_namespaces_but_not_ignored_ones,
    the_ignore_label_does_not_exempt_the_write_that_adds_it,
    a_dead_stile_blocks_only_what_reject_rules_cover,
];

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn patches_and_rejects(world: &mut World) {
    world.run("apply -f examples/policies");
    world.run("wait --for condition=Ready -f examples/policies");

    let deployment = world.json("create -f examples/resources/deployment.yaml", "");
    assert_eq!(
        deployment["spec"]["template"]["spec"]["containers"][0]["image"],
        "mirror.example.com/library/nginx:1.27"
    );
    assert_eq!(deployment["spec"]["revisionHistoryLimit"], 3);
    assert_has(
        &world.refusal("create -f examples/resources/service.yaml", ""),
        r#"ModRule(s): kubemod-system/no-external-ips: "externalIPs are not allowed, and web has 203.0.113.7""#,
    );

    let applied = world.logged("rule applied");
    let line = applied
        .iter()
        .find(|line| line["policy"] == format!("ModRule {}/registry-mirror", world.namespace()))
        .unwrap();
    assert_eq!((&line["kind"], &line["name"]), (&json!("Deployment"), &json!("web")));
    assert_eq!(line["paths"], r#"["/spec/template/spec/containers/0/image"]"#);
    assert!(!world.stile.log().contains("nginx") && !world.stile.log().contains("203.0.113.7"));
}

fn a_policy_takes_effect_when_created_changed_and_deleted(world: &mut World) {
    let colour = || world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"].clone();
    assert_eq!(colour(), Value::Null);
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    assert_eq!(colour(), "red");
    world.enforce(&labelling("paint", "ConfigMap", "colour", "blue"));
    assert_eq!(colour(), "blue");

    assert_eq!(world.get("modrule paint")["status"]["observedGeneration"], 2);
    let table: Vec<_> = world.run("get modrules").split_whitespace().take(11).map(str::to_owned).collect();
    assert_eq!(
        table,
        ["NAME", "TYPE", "TIER", "MODE", "READY", "AGE", "paint", "Patch", "0", "enforce", "True"]
    );
    assert_has(&world.run("explain modrule.spec.match.select"), "A JSONPath expression on the object");

    world.run("delete modrule paint");
    world.eventually("the rule to be gone", || colour().is_null());
}

fn an_invalid_policy_is_refused_with_its_place(world: &mut World) {
    let rule = mod_rule(
        "name: bad",
        "type: Reject, rejectMessage: '{{ lowr .Namespace }}', match: [{select: $.kind}, {select: '$.a === 1'}]",
    );
    let refusal = world.refusal("apply -f -", &rule);
    assert_has(&refusal, "spec.match[1].select: 1:5: ");
    assert_has(&refusal, "\n    $.a === 1\n        ^");
    assert_has(&refusal, "spec.rejectMessage: 1:4: ");
    assert_has(&world.refusal("get modrule bad", ""), "NotFound");

    let doubtful = world.enforce(&mod_rule("name: odd", "type: Reject, match: [{select: '$.spec.a ?? 0'}]"));
    assert_has(&doubtful, "Warning: spec.match[0].select: 1:1: ");
    assert_has(&world.wait_for_warnings("modrule odd"), "does not replace a missing key");
}

fn a_broken_rule_affects_only_itself(world: &mut World) {
    let errors = || world.stile.metric(r#"stile_rule_errors_total{policy_kind="ModRule"}"#).unwrap();
    let patch =
        "[{op: add, path: /metadata/labels/half, value: done}, {op: replace, path: /data/missing, value: x}]";
    let broken = mod_rule(
        "name: broken",
        &format!("type: Patch, match: [{{select: '$.metadata.name == \"a\"'}}], patch: {patch}"),
    );
    world.enforce(&(broken + &labelling("sound", "ConfigMap", "sound", "x")));

    let before = errors();
    let output = world.attempt("create -f -", &yaml(&config_map("name: a")));
    let warning = format!(
        "ModRule {}/broken was skipped: spec.patch[1]: replace /data/missing: /data does not exist",
        world.namespace()
    );
    assert_has(&output.stderr, &warning);
    assert_eq!(world.get("configmap a")["metadata"]["labels"], json!({"sound": "x"}));
    assert_eq!(errors(), before + 1.0);

    world.run("annotate modrule broken stile.dev/failure-policy=Fail");
    let strictly = || world.attempt("replace --dry-run=server -f -", &yaml(&config_map("name: a")));
    world.eventually("the rule to fail closed", || !strictly().succeeded);
    assert_has(&strictly().stderr, "/broken could not be evaluated: spec.patch[1]");
}

fn tiers_see_the_tiers_before_them(world: &mut World) {
    let follower = |name: &str, tier: i32| {
        let patch = format!("[{{op: add, path: /metadata/labels/{name}, value: x}}]");
        mod_rule(
            &format!("name: {name}"),
            &format!(
                "type: Patch, executionTier: {tier}, match: [{{select: $.metadata.labels.lead}}], patch: {patch}"
            ),
        )
    };
    world.enforce(
        &[
            labelling("lead", "ConfigMap", "lead", "x"),
            follower("earlier", -1),
            follower("same", 0),
            follower("above", 1),
        ]
        .concat(),
    );
    assert_eq!(
        world.create(&config_map("name: a"))["metadata"]["labels"],
        json!({"lead": "x", "above": "x"})
    );
}

fn client_side_apply_keeps_the_last_applied_copy_in_step(world: &mut World) {
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    let apply = || world.json("apply -f -", &config_map("name: a, labels: {own: x}"));
    let stored = apply();
    let copy: Value =
        serde_json::from_str(stored["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap()).unwrap();
    assert_eq!(stored["metadata"]["labels"], json!({"own": "x", "colour": "red"}));
    assert_eq!(copy["metadata"]["labels"], stored["metadata"]["labels"]);
    assert_eq!(apply()["metadata"]["labels"], stored["metadata"]["labels"]);

    // The point of the copy: kubectl drops what the rule added, once the rule has gone.
    world.run("delete modrule paint");
    world.eventually("the label to go", || apply()["metadata"]["labels"] == json!({"own": "x"}));
}

fn server_side_apply_is_patched(world: &mut World) {
    world.enforce(&labelling("copy", "ConfigMap", "copy", "{{ .Target.metadata.labels.own }}"));
    for own in ["created", "updated"] {
        let stored = world.json(
            "apply --server-side --show-managed-fields -f -",
            &config_map(&format!("name: a, labels: {{own: {own}}}")),
        );
        assert_eq!(stored["metadata"]["labels"], json!({"own": own, "copy": own}));
        assert_eq!(
            stored["metadata"]["managedFields"][0]["fieldsV1"],
            json!({"f:metadata": {"f:labels": {"f:own": {}}}})
        );
    }
}

fn a_dry_run_is_patched_and_not_stored(world: &mut World) {
    let reject = mod_rule("name: refuse", "type: Reject, match: [{select: $.metadata.name, matchValue: b}]");
    world.enforce(&(labelling("paint", "ConfigMap", "colour", "red") + &reject));
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"], "red");
    assert_has(&world.refusal("get configmap a", ""), "NotFound");
    assert_has(&world.refusal("create --dry-run=server -f -", &config_map("name: b")), "/refuse");
}

fn a_generated_name_is_seen_only_by_checks(world: &mut World) {
    let reject = mod_rule(
        "name: refuse",
        "type: Reject, match: [{select: $.metadata.name, matchRegex: '^bad-.{5}$'}]",
    );
    world.enforce(
        &(labelling("seen", "ConfigMap", "seen", "{{ .Target.metadata.name | default \"nothing\" }}")
            + &reject),
    );
    let stored = world.create(&config_map("generateName: good-"));
    assert!(stored["metadata"]["name"].as_str().unwrap().starts_with("good-"));
    assert_eq!(stored["metadata"]["labels"]["seen"], "nothing");
    assert!(world.logged("rule applied").iter().any(|line| line["generate_name"] == "good-"));
    assert_has(&world.refusal("create -f -", &config_map("generateName: bad-")), "/refuse");
}

fn deletions_can_be_rejected(world: &mut World) {
    let spec = "admissionOperations: [DELETE], match: [{select: $.metadata.labels.keep}]";
    let reject = mod_rule(
        "name: keep",
        &format!("type: Reject, rejectMessage: 'keep {{{{ .Target.metadata.name }}}}', {spec}"),
    );
    // A patch in the reply to a DELETE would make the API server fail it.
    let patch = mod_rule(
        "name: patch",
        "type: Patch, admissionOperations: [UPDATE, DELETE], match: [{select: $.kind}], patch: [{op: add, path: /data/a, value: b}]",
    );
    world.enforce(&(reject + &patch));
    world.create(&config_map("name: kept, labels: {keep: x}"));
    world.create(&config_map("name: loose"));

    assert_has(&world.refusal("delete configmap kept", ""), "keep kept");
    let collection =
        format!("delete --raw /api/v1/namespaces/{}/configmaps?labelSelector=keep", world.namespace());
    assert_has(&world.refusal(&collection, ""), "keep kept");
    assert_eq!(world.logged("request denied").last().unwrap()["name"], "kept");
    world.run("delete configmap loose");
}

fn cluster_rules_reach_other_namespaces_but_not_ignored_ones(world: &mut World) {
    let other = world.new_namespace();
    let spec = "type: Patch, targetNamespaceRegex: '.*', match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/platform, value: x}]";
    world.enforce(
        &(mod_rule("name: everywhere, namespace: kubemod-system", spec)
            + &labelling("here", "ConfigMap", "tenant", "x")),
    );
    let labels = |namespace: &str| {
        world.dry_run(&config_map(&format!("name: a, namespace: {namespace}")))["metadata"]["labels"].clone()
    };

    assert_eq!(labels(&world.namespace()), json!({"platform": "x", "tenant": "x"}));
    assert_eq!(labels(&other), json!({"platform": "x"}));
    assert_eq!(labels("kube-system"), Value::Null);
    let role =
        world.dry_run("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}");
    assert_eq!(role["metadata"]["labels"], json!({"platform": "x"}));

    world.run(&format!("label namespace {other} admission.kubemod.io/ignore=true"));
    world.eventually("the namespace to be ignored", || labels(&other).is_null());
}

const IGNORE: &str = "admission.kubemod.io/ignore";

fn the_ignore_label_does_not_exempt_the_write_that_adds_it(world: &mut World) {
    let (plain, ignored) = (world.new_namespace(), world.new_namespace());
    world.run(&format!("label namespace {ignored} {IGNORE}=true"));
    let criteria =
        format!("{{select: $.kind, matchValue: Namespace}}, {{select: '$.metadata.labels[\"{IGNORE}\"]'}}");
    world.enforce(&mod_rule(
        "name: no-opt-out, namespace: kubemod-system",
        &format!("type: Reject, match: [{criteria}]"),
    ));

    assert_has(&world.refusal(&format!("label namespace {plain} {IGNORE}=true"), ""), "/no-opt-out");
    let new =
        format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: new, labels: {{{IGNORE}: 'true'}}}}}}");
    assert_has(&world.refusal("create -f -", &new), "/no-opt-out");
    world.run(&format!("label namespace {ignored} a=b"));
}

fn a_dead_stile_blocks_only_what_reject_rules_cover(world: &mut World) {
    let [covered, ignored, other] = [(); 3].map(|()| world.new_namespace());
    world.run(&format!("label namespace {ignored} {IGNORE}=true"));
    let write = |namespace: &str| config_map(&format!("name: a, namespace: {namespace}, labels: {{bad: x}}"));
    let platform =
        |name: &str, spec: &str| mod_rule(&format!("name: {name}, namespace: kubemod-system"), spec);
    let bad = "match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.labels.bad}]";
    let guard = "type: Reject, admissionOperations: [DELETE], match: [{select: $.kind, matchValue: ModRule}, {select: $.a}]";
    let advice = "{name: a, match: {resources: {kinds: [ConfigMap]}}, validate: {failureAction: Enforce, message: advice, \
        pattern: {metadata: {labels: {bad: other}}}}}";
    world.enforce(
        &(platform("some", &format!("type: Reject, targetNamespaceRegex: '^({covered}|{ignored})$', {bad}"))
            + &platform("guard", guard)
            + &kyverno("ClusterPolicy", "open", advice).replacen(
                "spec: {",
                "spec: {failurePolicy: Ignore, ",
                1,
            )),
    );
    // A policy that fails open is still called for, wherever the Reject rule is not.
    for namespace in [&covered, &ignored, &other] {
        let refusal = world.refusal("create -f -", &write(namespace));
        assert_eq!(
            (refusal.contains("advice"), refusal.contains("/some")),
            (true, *namespace == covered),
            "{refusal}"
        );
    }
    world.stile.stop().unwrap();

    assert_has(&world.refusal("create -f -", &write(&covered)), "failed calling webhook");
    for object in [write(&ignored), write(&other), pod(&format!("name: a, namespace: {covered}"))] {
        assert_eq!(world.dry_run(&object)["metadata"]["name"], "a");
    }
    world.run("delete modrule some guard --namespace kubemod-system");
    world.start_stile(&[]);
}
