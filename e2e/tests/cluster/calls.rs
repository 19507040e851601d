//! The API server does not call Stile for a write that no rule selects.

use serde_json::json;

use crate::second_call::{MESH, start_later_webhook};
use crate::world::*;

crate::tests![
    a_write_that_no_rule_selects_causes_no_call: Only::Local("on kind, controllers cause calls too"),
    a_label_that_a_later_webhook_sets_is_still_seen: Only::Local("the other webhook is on loopback"),
    a_platforms_expression_stays_when_a_rule_selects_by_its_label,
];

/// How many mutating and validating calls the API server makes to Stile for a command, by its own metrics.
fn calls(world: &World, arguments: &str, input: &str) -> [u64; 2] {
    let counts = || {
        let metrics = world.run("get --raw /metrics");
        ["mutate", "validate"].map(|stage| {
            let series =
                format!("apiserver_admission_webhook_admission_duration_seconds_count{{name=\"{stage}-");
            let lines = metrics.lines().filter(|line| line.starts_with(&series));
            lines.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum::<u64>()
        })
    };
    let before = counts();
    world.kubectl.run(arguments, &yaml(input)).unwrap();
    let after = counts();
    [after[0] - before[0], after[1] - before[1]]
}

fn marking(name: &str, matching: &str) -> String {
    let patch = format!("{{patchStrategicMerge: {{metadata: {{labels: {{{name}: done}}}}}}}}");
    kyverno("ClusterPolicy", name, &format!("{{name: a, match: {{{matching}}}, mutate: {patch}}}"))
}

fn a_write_that_no_rule_selects_causes_no_call(world: &mut World) {
    const CREATE: &str = "create --dry-run=server -f -";
    let check =
        "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {app: web}}}],
        validateRules: [{cue: 'validate: valid: true'}]";
    let second = "type: Patch, targetNamespaceRegex: '.*', executionTier: 1,
        match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.labels.app, matchValue: db}],
        patch: [{op: add, path: /metadata/labels/second, value: done}]";
    let first = marking("app", "resources: {kinds: [ConfigMap], selector: {matchLabels: {app: web}}}");
    world.enforce(
        &(first.replace("app: done", "app: db")
            + &mod_rule("name: second, namespace: kubemod-system", second)
            + &kinitiras("ClusterValidatePolicy", "check", check)),
    );
    let web = config_map("name: a, labels: {app: web}");
    assert_eq!(calls(world, CREATE, &config_map("name: a, labels: {app: other}")), [0, 0]);
    assert_eq!(calls(world, CREATE, &web), [1, 0]);
    assert_eq!(world.create(&web)["metadata"]["labels"], json!({"app": "db", "second": "done"}));

    // No selector can say "or", so these make a match condition.
    world.enforce(
        &(marking("named", "resources: {kinds: [ConfigMap], names: ['b-*']}")
            + &marking("asked", "resources: {kinds: [ConfigMap]}, subjects: [{kind: Group, name: 'ci:*'}]")
            + &marking("tiered", "resources: {kinds: [ConfigMap], selector: {matchLabels: {tier: '*'}}}")),
    );
    assert_eq!(calls(world, CREATE, &config_map("name: c")), [0, 0]);
    let as_ci = format!("{CREATE} --as ci --as-group ci:a --as-group system:masters");
    for (command, metadata, label) in [
        (CREATE, "generateName: b-", "named"),
        (&as_ci, "name: c", "asked"),
        (CREATE, "name: c, labels: {tier: ''}", "tiered"),
        (CREATE, "name: c, labels: {app: db}", "second"),
    ] {
        assert_eq!(world.json(command, &config_map(metadata))["metadata"]["labels"][label], "done");
    }
    world.run("label configmap a app- tier=x");
    assert_eq!(world.get("configmap a")["metadata"]["labels"]["tiered"], "done");
}

fn a_label_that_a_later_webhook_sets_is_still_seen(world: &mut World) {
    world.enforce(&marking("seen", "resources: {kinds: [Pod], selector: {matchLabels: {mesh: proxy}}}"));
    let has_a_selector = || world.entries()[0]["objectSelector"] != json!({});
    assert!(has_a_selector());

    let folder = tempfile::tempdir().unwrap();
    let mesh = MESH.replace(
        "replace, path: /spec/containers/1/image, value: pinned",
        "add, path: /metadata/labels/mesh, value: proxy",
    );
    let later = start_later_webhook(world, folder.path(), &mesh);
    world.eventually("the reinvocation", || {
        world.dry_run(&pod("name: a"))["metadata"]["labels"]["seen"] == "done"
    });

    world.run("delete mutatingwebhookconfiguration zz-mesh");
    world.eventually("the selector to be back", has_a_selector);
    drop(later);
}

fn a_platforms_expression_stays_when_a_rule_selects_by_its_label(world: &mut World) {
    let expression = json!({"key": "control-plane", "operator": "DoesNotExist"});
    let selector = json!({"matchExpressions": [expression]});
    let policy = marking("seen", &format!("resources: {{kinds: [Secret], namespaceSelector: {selector}}}"));
    world.enforce(&policy);
    let patch_the_last = |value| {
        let patch = json!([{"op": "add", "path": "/webhooks/1/namespaceSelector", "value": value}]);
        world.run(&format!("patch mutatingwebhookconfiguration stile --type json --patch {patch}"));
    };
    patch_the_last(&selector);
    world.enforce(&policy.replace("[Secret]", "[Secret, ConfigMap]"));
    assert_eq!(world.get("mutatingwebhookconfiguration stile")["webhooks"][1]["namespaceSelector"], selector);
    patch_the_last(&json!({}));
}
