//! What the commands show of background rules.

use serde_json::{Value, json};

use super::*;

const SHOP: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: sales}}}";
/// `hunter2-hunter2`, in base64.
const TOKEN: &str = "aHVudGVyMi1odW50ZXIy";
const POLICY: &str = "examples/background/new-namespaces.yaml";

fn secret(namespace: &str, token: &str) -> String {
    let metadata = json!({"name": "registry", "namespace": namespace});
    format!(
        "---\n{}\n",
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": {"token": token}})
    )
}

fn policy(rules: &str) -> String {
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{rules: [{rules}]}}}}"
    )
}

/// Runs a command on the Namespace, with the source of the example's clone and these other objects in the cluster.
fn on_shop(command: &str, others: &str) -> Run {
    let cluster = secret("platform", TOKEN) + others;
    stile(
        &format!("{command} shop.yaml -p {POLICY} --cluster cluster.yaml"),
        &[("shop.yaml", SHOP), ("cluster.yaml", &cluster)],
        "",
    )
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

#[test]
fn generated_objects_stay_out_of_the_stream_for_kubectl() {
    let run = on_shop("apply -o yaml", "");
    assert_eq!((run.status, run.stdout.matches("kind:").count()), (0, 1), "{run:#?}");
    let rule = "background: Namespace shop: ClusterPolicy new-namespaces, rule";
    assert_eq!(
        run.stderr,
        format!(
            "{rule} deny-ingress, would create NetworkPolicy shop/deny-ingress\n\
             {rule} quota, would create ResourceQuota shop/default\n\
             {rule} registry, would create Secret shop/registry\n"
        )
    );
}

#[test]
fn only_a_synchronized_object_that_differs_would_change() {
    let stored = "---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: default, namespace: shop}, spec: {hard: {pods: '99'}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-ingress, namespace: shop, labels: {a: b}},
 spec: {podSelector: {}, policyTypes: [Ingress]}}
";
    let run = on_shop("apply -o diff", &(stored.to_owned() + &secret("shop", TOKEN)));
    assert_eq!(run.stdout, "Namespace shop: unchanged\n", "{run:#?}");

    let stale = stored.replace("[Ingress]", "[Egress]") + &secret("shop", "b2xkLXRva2Vu");
    let run = on_shop("apply -o diff", &stale);
    assert_has(&run.stdout, &["would change NetworkPolicy shop/deny-ingress", "-  - Egress\n+  - Ingress\n"]);
    assert_has(&run.stdout, &["would change Secret shop/registry", "+  token: (hidden, changed)"]);
    assert!(!run.stdout.contains("ResourceQuota") && !run.stdout.contains("b2xk"), "{run:#?}");
    assert_has(&on_shop("explain", &stale).stdout, &["would leave ResourceQuota shop/default as it is"]);
}

#[test]
fn an_added_ingress_would_go_unless_another_policy_has_the_object() {
    let stored = "---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny-ingress, namespace: shop, labels: {a: b}},
 spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{}]}}
";
    let change = "would change NetworkPolicy shop/deny-ingress";
    assert_has(&on_shop("apply -o diff", stored).stdout, &[change, "-  ingress:\n"]);
    let of = |policy: &str| stored.replace("a: b", &format!("generate.kyverno.io/policy-name: {policy}"));
    assert_has(&on_shop("apply -o diff", &of("new-namespaces")).stdout, &[change]);
    assert_has(&on_shop("explain", &of("rival")).stdout, &["would leave NetworkPolicy shop/deny-ingress"]);
}

#[test]
fn a_scan_leaves_a_value_that_was_made_up() {
    let changes = |value: &str| {
        let rule = format!(
            "{{name: r, match: {{resources: {{kinds: [Namespace]}}}}, generate: {{synchronize: true, apiVersion: v1,
              kind: ConfigMap, namespace: shop, name: seed, data: {{data: {{seed: \"{value}\"}}}}}}}}"
        );
        let stored = "{apiVersion: v1, kind: ConfigMap, data: {seed: '1'},
            metadata: {name: seed, namespace: shop, labels: {generate.kyverno.io/policy-name: p}}}";
        let files = [("shop.yaml", SHOP), ("stored.yaml", stored), ("p.yaml", &policy(&rule))];
        let run = stile("scan shop.yaml -p p.yaml --cluster stored.yaml", &files, "");
        run.stdout.contains("would change ConfigMap shop/seed")
    };
    assert_eq!([changes("fixed"), changes("{{ random('[a-z]{20}') }}")], [true, false]);
}

#[test]
fn deleting_a_trigger_would_delete_what_is_synchronized() {
    let report: Value =
        serde_json::from_str(&on_shop("apply --operation DELETE -o report", "").stdout).unwrap();
    assert_eq!(report["deleted"], json!(["NetworkPolicy shop/deny-ingress", "Secret shop/registry"]));
    assert_has(&on_shop("explain --operation DELETE", "").stdout, &["would delete Secret shop/registry"]);
}

#[test]
fn an_error_for_the_new_trigger_would_delete_nothing() {
    let rule = "{name: r, match: {resources: {kinds: [Namespace]}},
        generate: {synchronize: true, apiVersion: v1, kind: ConfigMap, namespace: a, name: '{{ request.object.metadata.labels.team }}'}}";
    let deleted = |new: &str| {
        let files = [("old.yaml", SHOP), ("new.yaml", new), ("p.yaml", &policy(rule))];
        let run = stile("apply new.yaml --old old.yaml -p p.yaml -o report", &files, "");
        serde_json::from_str::<Value>(&run.stdout).unwrap()["deleted"].take()
    };
    assert_eq!(deleted(&SHOP.replace("sales", "legal")), json!(["ConfigMap a/sales"]));
    assert_eq!(deleted(&SHOP.replace("team", "other")), json!([]));
}

#[test]
fn explain_shows_each_rule_with_its_look_ups_and_its_objects() {
    let run = on_shop("explain -p examples/background/restart-on-change.yaml", "");
    assert_has(
        &run.stdout,
        &[
            "In the background\n  writes      ClusterPolicy new-namespaces, deny-ingress\n",
            "looked up Secret platform/registry: found",
            "would create Secret shop/registry",
            "+  token: (hidden)",
            "1 rule is for other kinds",
        ],
    );
    let json: Value = serde_json::from_str(&on_shop("explain -o json", "").stdout).unwrap();
    let write = &json["background"][1]["writes"][0];
    assert_eq!(
        (&write["verb"], &write["after"]["spec"]),
        (&json!("create"), &json!({"hard": {"pods": "20"}}))
    );

    let run = stile(&format!("explain - -p {POLICY}"), &[], SHOP);
    assert_has(
        &run.stdout,
        &["error       ClusterPolicy new-namespaces, registry", "platform/registry, does not exist"],
    );
    let run = stile(&format!("explain - -p {POLICY}"), &[], &SHOP.replace("team", "other"));
    assert_has(&run.stdout, &["no match    ClusterPolicy new-namespaces, quota"]);
}

#[test]
fn no_preview_shows_the_value_of_a_secret() {
    let rule = |name: &str, body: &str| {
        format!(
            "{{name: {name}, match: {{resources: {{kinds: [Namespace]}}}}, {body},
              context: [{{name: s, apiCall: {{urlPath: /api/v1/namespaces/platform/secrets/registry, jmesPath: 'base64_decode(data.token)'}}}}]}}"
        )
    };
    let rules = [
        rule("copy", "generate: {namespace: shop, cloneList: {namespace: platform, kinds: [v1/Secret]}}"),
        rule(
            "data",
            "generate: {apiVersion: v1, kind: ConfigMap, namespace: a, name: b, data: {data: {c: '{{ to_upper(s) }}'}}}",
        ),
        rule("name", "generate: {apiVersion: v1, kind: Namespace, name: 'x{{ truncate(s, `7`) }}'}"),
        rule(
            "error",
            "generate: {apiVersion: v1, kind: Secret, namespace: a, name: b, clone: {namespace: a, name: '{{ s }}'}}",
        ),
        rule(
            "target",
            "mutate: {targets: [{apiVersion: v1, kind: Secret}], patchStrategicMerge: {metadata: {labels: {a: '{{ s }}'}}}}",
        ),
    ];
    let literal = "{name: r, match: {resources: {kinds: [Namespace]}},
        generate: {apiVersion: v1, kind: Secret, namespace: a, name: b, data: {stringData: {c: hunter2}}}}";
    let commands = [
        "apply -o diff",
        "apply -o yaml",
        "apply -o sarif",
        "explain",
        "explain -o json",
        "scan",
        "scan -o json",
        "scan -o html",
    ];
    let runs: Vec<_> = [rules.join(", "), literal.to_owned()]
        .iter()
        .flat_map(|it| commands.map(|command| (policy(it), command)))
        .collect();
    each(&runs, |(policy, command)| {
        let files = [("shop.yaml", SHOP), ("p.yaml", policy), ("cluster.yaml", &secret("platform", TOKEN))];
        let run = stile(&format!("{command} shop.yaml -p p.yaml --cluster cluster.yaml"), &files, "");
        let output = format!("{}{}", run.stdout, run.stderr).to_lowercase();
        let is_sound = output.contains("create")
            && !output.contains("hunter2")
            && !output.contains(&TOKEN.to_lowercase());
        (!is_sound).then(|| format!("{command}: {run:#?}"))
    });
}

#[test]
fn a_scan_lists_what_stored_triggers_lack() {
    let run = on_shop("scan --fail-on change", &secret("shop", TOKEN));
    run.assert_ends(1, "would create NetworkPolicy shop/deny-ingress");
    assert!(run.stdout.contains("2 change") && !run.stdout.contains("Secret"), "{run:#?}");
    let json: Value = serde_json::from_str(&on_shop("scan -o json", "").stdout).unwrap();
    let write = &json["objects"][0]["findings"][1]["write"];
    assert_eq!((&write["verb"], &write["object"]), (&json!("create"), &json!("ResourceQuota shop/default")));
    assert_has(write["diff"].as_str().unwrap(), &["+    pods: \"20\""]);

    let rule = "{name: r, match: {resources: {kinds: [Namespace]}}, generate: {apiVersion: v1, kind: Namespace, name: '{{ request.userInfo.username }}'}}";
    let policy = policy(rule).replace("spec: {", "spec: {background: false, ");
    let run = stile("scan - -p p.yaml", &[("p.yaml", &policy)], SHOP);
    assert_has(&run.stderr, &["rule r: it reads who makes the request"]);
    run.assert_ends(0, "0 with findings");
}

#[test]
fn what_a_cleanup_policy_would_delete_is_shown() {
    let policy = "{apiVersion: kyverno.io/v2, kind: ClusterCleanupPolicy, metadata: {name: p},
        spec: {schedule: '@daily', match: {any: [{resources: {kinds: [Namespace], names: [shop]}}]}}}";
    for command in ["scan", "scan -o policyreport", "apply -o diff", "explain"] {
        let objects = format!("{SHOP}\n---\n{}", SHOP.replace("shop", "bank"));
        let run = stile(&format!("{command} - -p p.yaml"), &[("p.yaml", policy)], &objects);
        assert_eq!(run.stdout.matches("would delete").count(), 1, "{run:#?}");
        assert_has(&run.stdout, &["would delete Namespace shop"]);
    }
}

#[test]
fn a_trigger_in_a_file_gets_a_uid_for_a_rule_that_reads_it() {
    let rule = "{name: r, match: {resources: {kinds: [Namespace]}}, generate: {apiVersion: v1, kind: Namespace, name: 'a{{ request.object.metadata.uid }}'}}";
    let run = stile("apply - -p p.yaml", &[("p.yaml", &policy(rule))], SHOP);
    assert_has(&run.stderr, &["would create Namespace a00000000-"]);
    assert!(!run.stdout.contains("uid"), "{run:#?}");
}

#[test]
fn a_suite_checks_what_is_generated_changed_and_deleted() {
    stile("test examples/tests/background.yaml --require-coverage", &[], "").assert_ends(0, "0 failed");
    let run = stile("test examples/tests/background.yaml --coverage --filter team", &[], "");
    run.assert_ends(0, "no case ClusterPolicy restart-on-change: background rule restart");

    let suite =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/tests/background.yaml"))
            .unwrap();
    let rows = [
        ("{pods: \"20\"}", "{pods: \"21\"}", "ResourceQuota shop/default differs"),
        ("name: default,", "name: other,", "ResourceQuota shop/other is not generated"),
        (
            "name: default,",
            "name: other,",
            "ResourceQuota shop/default is generated, which the case does not expect",
        ),
        (
            "shop}, stringData: {token: example}",
            "shop}, stringData: {token: other}",
            "Secret shop/registry differs",
        ),
        ("config-version: \"7\"", "config-version: \"8\"", "Deployment shop/web differs"),
        (", Secret shop/registry]", "]", "Secret shop/registry is deleted, which the case does not expect"),
        ("namespace: platform", "namespace: other", "unexpected rule error: ClusterPolicy new-namespaces"),
    ];
    each(&rows, |(right, wrong, complaint)| {
        let suite = suite.replace("../background", "examples/background").replace(right, wrong);
        let run = stile("test suite.yaml", &[("suite.yaml", &suite)], "");
        (run.status != 1 || !run.stdout.contains(complaint)).then(|| format!("{complaint}: {run:#?}"))
    });
}

#[test]
fn kyvernos_suites_check_generated_objects_and_targets() {
    let rules = "{name: copy, match: {resources: {kinds: [Namespace]}},
         generate: {apiVersion: v1, kind: Secret, name: registry, namespace: shop, clone: {namespace: platform, name: registry}}},
        {name: mark, match: {resources: {kinds: [Namespace]}},
         mutate: {targets: [{apiVersion: v1, kind: ConfigMap, name: a}], patchStrategicMerge: {data: {k: '{{ request.object.metadata.name }}'}}}}";
    let map = |name: &str, value: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{k: {value}}}}}\n"
        )
    };
    let suite = "{policies: [p.yaml], resources: [shop.yaml], targetResources: [targets.yaml], results: [
        {policy: p, rule: copy, resources: [shop], cloneSourceResource: source.yaml, generatedResource: copy.yaml, result: pass},
        {policy: p, rule: mark, resources: [a], patchedResources: patched.yaml, result: pass},
        {policy: p, rule: mark, resources: [b], result: skip}]}";
    let run = |token: &str, value: &str| {
        let files = [
            ("kyverno-test.yaml", suite),
            ("p.yaml", &policy(rules)),
            ("shop.yaml", SHOP),
            ("source.yaml", &secret("platform", TOKEN)),
            ("copy.yaml", &secret("shop", token)),
            ("targets.yaml", &(map("a", "old") + &map("b", "old"))),
            ("patched.yaml", &map("a", value)),
        ];
        stile("test kyverno-test.yaml --require-coverage", &files, "")
    };
    run(TOKEN, "shop").assert_ends(0, "3 passed");
    run("b3RoZXI=", "shop").assert_ends(1, "the generated Secret shop/registry differs");
    run(TOKEN, "other").assert_ends(1, "the patched resource differs");
}

#[test]
fn lint_finds_misspelt_paths_in_generated_objects_and_in_targets() {
    let rules = "{name: a, match: {resources: {kinds: [Namespace]}},
         generate: {apiVersion: v1, kind: ResourceQuota, name: a, namespace: '{{ request.object.metadata.nmae }}', data: {spec: {hadr: {}}}}},
        {name: b, match: {resources: {kinds: [Namespace]}},
         mutate: {targets: [{apiVersion: apps/v1, kind: Deployment}], patchStrategicMerge: {spec: {replcas: '{{ target.spec.minReadySecond }}'}}}}";
    let run = stile("lint -", &[], &policy(rules));
    assert_has(&(run.stdout + &run.stderr), &["`name`?", "`hard`?", "`replicas`?", "`minReadySeconds`?"]);
    let run = stile("lint examples/background", &[], "");
    assert!(run.status == 0 && !run.stdout.contains("warning:"), "{run:#?}");
}

#[test]
fn the_kinds_of_a_generating_policy_come_from_its_text_or_not_at_all() {
    let kinds = |objects: &str| {
        let variables = [
            ("settings", "resource.Get('v1', 'configmaps', 'a', 'b')"),
            ("secrets", "resource.List('v1', 'secrets', 'a').items.filter(it, true)"),
            (
                "quota",
                "{'apiVersion': dyn('v1'), 'kind': dyn('ResourceQuota'), 'spec': dyn(variables.settings.data)}",
            ),
        ];
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
        let spec = json!({
            "matchConstraints": {"resourceRules": [rule]},
            "variables": variables.map(|(name, text)| json!({"name": name, "expression": text})),
            "generate": [{"expression": format!("generator.Apply('c', {objects})")}],
        });
        let policy = json!({"apiVersion": "policies.kyverno.io/v1", "kind": "GeneratingPolicy", "metadata": {"name": "p"}, "spec": spec});
        let run = stile("render -", &[], &policy.to_string());
        let rendered = stile_yaml::first_value(&run.stdout, &Default::default()).unwrap();
        let task = rendered.pointer("/background/0/task/generate").unwrap_or_else(|| panic!("{run:#?}"));
        ["kinds", "sources"]
            .map(|key| task[key].as_array().unwrap().iter().map(|it| it["kind"].clone()).collect::<Value>())
    };
    assert_eq!(
        kinds("[variables.quota] + variables.secrets"),
        [json!(["ResourceQuota", "Secret"]), json!(["Secret"])]
    );
    assert_eq!(kinds("[variables.quota, object]"), [json!([]), json!([])]);
}

#[test]
fn a_target_in_a_system_namespace_changes_only_if_the_rule_names_that() {
    let maps = ["shop", "kube-system"]
        .map(|it| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a, namespace: {it}}}}}"));
    let scan = |namespace: &str| {
        let rule = format!(
            "{{name: r, match: {{resources: {{kinds: [Namespace]}}}},
              mutate: {{targets: [{{apiVersion: v1, kind: ConfigMap, namespace: '{namespace}'}}], patchStrategicMerge: {{data: {{k: x}}}}}}}}"
        );
        let files = [("p.yaml", policy(&rule)), ("cluster.yaml", maps.join("\n---\n"))];
        stile(
            "scan - -p p.yaml --cluster cluster.yaml",
            &files.each_ref().map(|(name, text)| (*name, text.as_str())),
            SHOP,
        )
        .stdout
    };
    let of_all = scan("*");
    assert!(of_all.contains("change ConfigMap shop/a") && !of_all.contains("kube-system"), "{of_all}");
    assert_has(&scan("kube-system"), &["would change ConfigMap kube-system/a"]);
}

#[test]
fn no_trigger_can_send_an_object_to_a_system_namespace() {
    let generating = |name: &str, namespace: &str| {
        format!(
            "{{name: {name}, match: {{resources: {{kinds: [Namespace]}}}},
              generate: {{apiVersion: v1, kind: ConfigMap, namespace: '{namespace}', name: {name}}}}}"
        )
    };
    let in_cel = |name: &str, namespace: &str| {
        format!(
            "\n---\n{{apiVersion: policies.kyverno.io/v1, kind: GeneratingPolicy, metadata: {{name: {name}}}, spec: {{
              matchConstraints: {{resourceRules: [{{apiGroups: [''], apiVersions: [v1], resources: [namespaces], operations: [CREATE]}}]}},
              generate: [{{expression: \"generator.Apply({namespace},
                [{{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({{'name': '{name}'}})}}])\"}}]}}}}"
        )
    };
    let rules = [
        generating("spelt", "kube-system"),
        generating("steered", "{{ request.object.metadata.labels.team }}"),
        "{name: check, match: {resources: {kinds: [Pod], namespaces: [kube-system]}}, validate: {deny: {}}}"
            .to_owned(),
    ];
    let policies = policy(&rules.join(", "))
        + &in_cel("spelt-in-cel", "'kube-system'")
        + &in_cel("steered-in-cel", "object.metadata.labels.team");
    let run = stile("scan - -p p.yaml", &[("p.yaml", &policies)], &SHOP.replace("sales", "kube-system"));
    let made =
        Vec::from_iter(run.stdout.lines().filter_map(|line| line.split_once("would create ConfigMap ")));
    let made = std::collections::BTreeSet::from_iter(made.into_iter().map(|(_, name)| name.trim()));
    assert_eq!(made, ["kube-system/spelt", "kube-system/spelt-in-cel"].into(), "{run:#?}");
    assert_eq!(run.stdout.matches("generates nothing in kube-system").count(), 2, "{run:#?}");
}
