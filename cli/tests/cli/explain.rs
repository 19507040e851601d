use serde_json::{Value, json};

use super::*;

const POD: &str = "
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec: {containers: [{name: app, image: 'app:1'}, {name: proxy, image: 'proxy:2'}]}
";

fn explain(policies: &str, flags: &str) -> Run {
    let cluster = "[{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: canary}},
        {apiVersion: v1, kind: Namespace, metadata: {name: default}}]";
    stile(
        &format!("explain - -p policies --cluster cluster {flags}"),
        &[("policies", policies), ("cluster", cluster)],
        POD,
    )
}

fn rules(policies: &str) -> Vec<Value> {
    let run = explain(policies, "-o json --as alice");
    let explanation: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
    explanation["rules"].as_array().unwrap().clone()
}

fn policy(kind: &str, metadata: &str, spec: &str) -> String {
    let api_version = match kind {
        "ModRule" => "api.kubemod.io/v1beta1",
        "ClusterPolicy" => "kyverno.io/v1",
        "PolicyWaiver" | "ClusterTemplatePolicy" => "stile.dev/v1alpha1",
        _ => "policy.kcloudlabs.io/v1alpha1",
    };
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{{metadata}}}, spec: {{{spec}}}}}\n")
}

fn kyverno(name: &str, rules: &[&str]) -> String {
    let metadata =
        format!("name: {name}, annotations: {{pod-policies.kyverno.io/autogen-controllers: none}}");
    let rules = rules.iter().enumerate().map(|(position, rule)| {
        let selection = if rule.contains("match:") { "" } else { "match: {resources: {kinds: [Pod]}}," };
        format!("{{name: r{position}, {selection} {rule}}}")
    });
    let rules = rules.collect::<Vec<_>>().join(",");
    policy(
        "ClusterPolicy",
        &metadata,
        &format!("background: false, validationFailureAction: Enforce, rules: [{rules}]"),
    )
}

#[test]
fn the_first_criterion_that_failed_is_named_with_both_values() {
    let reject =
        |metadata: &str, items: &str| policy("ModRule", metadata, &format!("type: Reject, match: [{items}]"));
    let selecting = |selectors: &str| {
        let spec =
            format!("resourceSelectors: [{selectors}], validateRules: [{{cue: 'validate: valid: true'}}]");
        policy("ClusterValidatePolicy", "name: a", &spec)
    };
    let denying = |rule: &str| kyverno("a", &[&format!("{rule}, validate: {{deny: {{}}}}")]);
    let matching = |fields: &str| {
        policy("ClusterTemplatePolicy", "name: a", &format!("template: no-latest-tag, match: {{{fields}}}"))
    };
    for (policies, want) in [
        (matching("namespaces: [shop, 'team-*']"), ["the namespace", "default", r#""shop" or "team-*""#]),
        (matching("excludeNamespaces: ['def*']"), ["the namespace", "default", r#"anything but "def*""#]),
        (
            matching("namespaceSelector: {matchLabels: {env: prod}}"),
            ["the label env of the Namespace", "nothing", r#""prod""#],
        ),
        (matching("objectSelector: {matchLabels: {app: db}}"), ["the label app", r#""web""#, r#""db""#]),
        (reject("name: a", "{select: $.kind, matchValue: Service}"), ["the kind", "v1/Pod", "Service"]),
        (reject("name: a, namespace: shop", "{select: $.kind}"), ["the namespace", "default", "shop"]),
        (
            reject(
                "name: a",
                "{select: $.kind}, {select: '$.spec.containers[*].image', matchRegex: ^db}, {select: $.a}",
            ),
            ["spec.match[1].select ($.spec.containers[*].image)", r#"["app:1","proxy:2"]"#, "a match of ^db"],
        ),
        (
            reject("name: a", "{select: $.spec.hostname}"),
            ["spec.match[0].select ($.spec.hostname)", "nothing", "any value"],
        ),
        (
            reject("name: a", "{select: $.metadata.name, matchValue: web, negate: true}"),
            ["spec.match[0].select ($.metadata.name)", r#""web""#, r#"anything but "web""#],
        ),
        (
            selecting(
                "{apiVersion: v1, kind: Service}, {apiVersion: v1, kind: Pod, labelSelector: {matchLabels: {app: db}}}",
            ),
            ["the label app", r#""web""#, r#""db""#],
        ),
        (
            denying("match: {resources: {kinds: [Pod], operations: [DELETE]}}"),
            ["the operation", "CREATE", "DELETE"],
        ),
        (denying("match: {resources: {kinds: [Pod], names: ['db*']}}"), ["the name", r#""web""#, r#""db*""#]),
        (
            denying("exclude: {subjects: [{kind: User, name: alice}]}"),
            ["the user", r#""alice""#, r#"anything but "alice""#],
        ),
        (
            denying("match: {resources: {kinds: [Pod], namespaceSelector: {matchLabels: {env: prod}}}}"),
            ["the label env of the Namespace", "nothing", r#""prod""#],
        ),
        (
            denying(
                "preconditions: {all: [{key: '{{length(request.object.spec.containers)}}', operator: GreaterThan, value: 2}]}",
            ),
            [
                "spec.rules[0].preconditions.all[0].key ({{length(request.object.spec.containers)}})",
                "2",
                "more than 2",
            ],
        ),
        (
            kyverno(
                "a",
                &["mutate: {patchStrategicMerge: {spec: {containers: [{(image): 'db:*', image: x}]}}}"],
            ),
            ["the anchor (image)", r#""app:1""#, r#""db:*""#],
        ),
        (
            kyverno("a", &["validate: {pattern: {metadata: {(name): db, namespace: x}}}"]),
            ["the anchor (name)", r#""web""#, r#""db""#],
        ),
    ] {
        let rule = &rules(&policies)[0];
        assert_eq!(rule["matched"], false, "{policies}");
        assert_eq!(
            rule["mismatch"],
            json!({"criterion": want[0], "found": want[1], "wanted": want[2]}),
            "{policies}"
        );
    }
}

#[test]
fn every_rule_is_listed_in_order_with_its_outcome() {
    let merge =
        |labels: &str| format!("mutate: {{patchStrategicMerge: {{metadata: {{labels: {{{labels}}}}}}}}}");
    let undone = kyverno("b", &[&merge("b: b"), &merge("c: '{{request.object.nope}}'"), &merge("d: d")]);
    let policies = [
        kyverno(
            "c",
            &[
                "validate: {pattern: {kind: Pod}}",
                "validate: {deny: {}}",
                "validate: {failureAction: Audit, deny: {}}",
            ],
        ),
        undone.replace("background:", "failurePolicy: Ignore, background:"),
        kyverno("a", &[&merge("a: a"), &merge("app: web")]),
        policy(
            "ModRule",
            "name: w, annotations: {stile.dev/mode: warn}",
            "type: Reject, match: [{select: $.kind}]",
        ),
        policy(
            "PolicyWaiver",
            "name: x",
            "reason: a, namespaces: [default], policies: [{kind: ClusterPolicy, name: c, rules: [r1]}]",
        ),
    ];
    let outcome = |rule: &Value| {
        [&rule["policy"]["name"], &rule["rule"], &rule["outcome"]]
            .map(|text| text.as_str().unwrap())
            .join(" ")
    };
    assert_eq!(
        rules(&policies.concat()).iter().map(outcome).collect::<Vec<_>>(),
        [
            "a r0 changed",
            "a r1 unchanged",
            "b r0 undone",
            "b r1 error",
            "b r2 notRun",
            "c r0 passed",
            "c r1 waived",
            "c r2 audited",
            "w spec denied"
        ]
    );
}

#[test]
fn an_overwrite_is_named_but_a_move_is_none() {
    let image = |name: &str, image: &str| {
        format!(
            "mutate: {{patchStrategicMerge: {{spec: {{containers: [{{name: {name}, image: {image}}}]}}}}}}"
        )
    };
    let rules =
        rules(&kyverno("a", &[&image("app", "first"), &image("proxy", "moved"), &image("app", "second")]));
    assert_eq!(
        rules[0]["patch"],
        json!([{"op": "replace", "path": "/spec/containers/0/image", "value": "first"}])
    );
    assert_eq!(rules[1]["overwrites"], json!([]));
    let policy = json!({"kind": "ClusterPolicy", "namespace": null, "name": "a"});
    assert_eq!(
        rules[2]["overwrites"],
        json!([{"path": "/spec/containers/[app]/image", "policy": policy, "rule": "r0"}])
    );
}

#[test]
fn the_text_shows_look_ups_diffs_and_the_verdict() {
    let reading = "context: [{name: c, configMap: {name: settings, namespace: default}}], \
        mutate: {patchStrategicMerge: {metadata: {labels: {app: '{{length(c.data.a)}}'}}}}";
    let run = explain(&kyverno("a", &[reading, "validate: {message: \"no\\e[2J\", deny: {}}"]), "");
    assert_eq!(run.status, 1, "{run:?}");
    for line in [
        "CREATE Pod default/web",
        "changed     ClusterPolicy a, r0",
        "looked up ConfigMap default/settings: found",
        "-    app: web",
        "+    app: \"6\"",
        "denied      ClusterPolicy a, r1",
        "Denied: resource Pod/default/web was blocked due to the following policies",
    ] {
        assert!(run.stdout.lines().any(|own| own.trim() == line), "want `{line}` in\n{}", run.stdout);
    }
    assert!(!run.stdout.contains("canary") && !run.stdout.contains('\x1b'), "{}", run.stdout);
}

#[test]
fn rules_for_other_kinds_are_folded_into_one_line() {
    let rule = |selection: &str| format!("{selection}, validate: {{deny: {{}}}}");
    let policies = [
        kyverno("service", &[&rule("match: {resources: {kinds: [Service]}}")]),
        policy("ModRule", "name: secret", "type: Reject, match: [{select: $.kind, matchValue: Secret}]"),
        kyverno(
            "named",
            &[&rule("match: {any: [{resources: {kinds: [Job]}}, {resources: {kinds: [Pod], names: [db]}}]}")],
        ),
        kyverno(
            "excluding",
            &[&rule("match: {resources: {kinds: ['*']}}, exclude: {resources: {kinds: [Pod]}}")],
        ),
    ]
    .concat();
    let listed = |text: &str| ["service,", "secret,", "named,", "excluding,"].map(|name| text.contains(name));
    let folded = explain(&policies, "").stdout;
    assert_eq!(listed(&folded), [false, false, true, true], "{folded}");
    assert!(folded.contains("\n2 rules are for other kinds; --all-rules lists them\n"), "{folded}");
    let whole = explain(&policies, "--all-rules").stdout;
    assert!(listed(&whole) == [true; 4] && !whole.contains("other kinds"), "{whole}");
    assert_eq!(rules(&policies).len(), 4);
}

#[test]
fn a_form_that_only_kubectl_takes_is_named_as_the_cause() {
    for (arguments, cause) in [
        ("deploy", "write deploy/NAME"),
        ("deploy,svc web", "name one resource type"),
        ("deploy/web examples/untrusted-pod.yaml", "cannot be explained together with files"),
    ] {
        let run = stile(&format!("explain {arguments} -p examples/policies"), &[], "");
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:#?}");
    }
}
