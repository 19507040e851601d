//! Kyverno's kinds: mutation, validation, subresources, and their CRDs.

use serde_json::{Value, json};
use stile_e2e::repository;

use crate::world::*;

crate::tests![
    the_crd_for_exceptions_fits_every_version_that_kyverno_has_stored,
    rules_cascade,
    a_loop_over_images_changes_a_deployment_with_no_storm_of_replica_sets,
    a_failure_is_denied_or_audited_and_an_old_one_tolerated,
    subresources_are_matched,
    pod_security_holds_for_controllers_whose_rules_the_status_shows,
    three_dialects_change_one_pod_in_order,
    what_cannot_run_is_refused_whole,
    policies_run_on_the_original_crds_and_survive_install,
];

pub(crate) fn example(name: &str) -> String {
    std::fs::read_to_string(repository().join("examples/kyverno").join(name)).unwrap()
}

fn pod_of(metadata: &str, image: &str) -> String {
    pod(metadata).replace("image: app", &format!("image: '{image}'"))
}

fn pod_security_holds_for_controllers_whose_rules_the_status_shows(world: &mut World) {
    let rule = "{name: r, match: {resources: {kinds: [Pod]}}, validate: {podSecurity: {level: restricted}}}";
    let policy = kyverno("Policy", "p", rule);
    world.enforce(&policy);
    assert_has(
        &world.refusal("create deployment a --image app", ""),
        "autogen-r: Validation rule 'autogen-r' failed. It violates PodSecurity \"restricted:latest\": (Capabilities)",
    );
    let copies = world.get("pol p")["status"]["autogen"]["rules"].take();
    assert_eq!((&copies[0]["name"], &copies[1]["name"]), (&json!("autogen-r"), &json!("autogen-cronjob-r")));
    assert_eq!(copies[1]["match"]["resources"]["kinds"], json!(["CronJob"]));

    let never = policy.replace("background:", "admission: false, background:");
    assert_has(&world.refusal("apply -f -", &yaml(&never)), "so the policy never runs");
    world.enforce(&policy.replace("[Pod]", "[Job]"));
    assert_eq!(world.get("pol p")["status"]["autogen"], json!({}));
}

fn rules_cascade(world: &mut World) {
    assert_eq!(world.enforce(&example("cascade.yaml")), "");
    let labels =
        |metadata: &str, image: &str| world.create(&pod_of(metadata, image))["metadata"]["labels"].take();
    assert_eq!(labels("name: a", "cassandra:latest"), json!({"type": "database", "backup-needed": "yes"}));
    assert_eq!(
        labels("name: b, labels: {backup-needed: 'no'}", "mongo"),
        json!({"type": "database", "backup-needed": "no"})
    );
    assert_eq!(labels("name: c", "nginx"), Value::Null);
}

fn a_loop_over_images_changes_a_deployment_with_no_storm_of_replica_sets(world: &mut World) {
    // It differs each time, so a ReplicaSet that got it too would never match its Deployment.
    let stamp = r#"{name: stamp, match: {resources: {kinds: [Pod], operations: [CREATE]}},
        mutate: {patchStrategicMerge: {metadata: {annotations: {call: '{{request.uid}}'}}}}}"#;
    assert_eq!(world.enforce(&(kyverno("Policy", "stamp", stamp) + &example("mirror.yaml"))), "");
    let containers =
        "[{name: a-1, image: 'library/nginx:1'}, {name: b, image: 'ghcr.io/b:2'}, {name: c, image: redis}]";
    let template = format!("{{metadata: {{labels: {{a: b}}}}, spec: {{containers: {containers}}}}}");
    let spec = format!("{{replicas: 2, selector: {{matchLabels: {{a: b}}}}, template: {template}}}");
    let deployment = world
        .create(&format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: a}}, spec: {spec}}}"));
    let images = |spec: &Value| {
        spec["containers"].as_array().unwrap().iter().map(|each| each["image"].clone()).collect::<Value>()
    };
    let mirrored =
        json!(["mirror.example.com/library/nginx:1", "ghcr.io/b:2", "mirror.example.com/redis:latest"]);
    assert_eq!(images(&deployment["spec"]["template"]["spec"]), mirrored);

    world.run("wait deployment a --for jsonpath={.status.updatedReplicas}=2 --timeout 60s");
    let (replica_sets, pods) = (world.get("replicasets")["items"].take(), world.get("pods")["items"].take());
    assert_eq!((replica_sets.as_array().unwrap().len(), pods.as_array().unwrap().len()), (1, 2));
    let call = |object: &Value| object["metadata"]["annotations"]["call"].as_str().unwrap().to_owned();
    assert_eq!(call(&replica_sets[0]["spec"]["template"]), call(&deployment["spec"]["template"]));
    assert_ne!(call(&pods[0]), call(&deployment["spec"]["template"]));
    assert_eq!(images(&pods[0]["spec"]), mirrored);
}

fn a_failure_is_denied_or_audited_and_an_old_one_tolerated(world: &mut World) {
    world.create(&config_map("name: old"));
    let rule = "{name: team, match: {resources: {kinds: [ConfigMap]}},
        validate: {message: say whose, pattern: {metadata: {labels: {team: '?*'}}}}}";
    let policy = kyverno("Policy", "labels", rule);
    world.enforce(&policy.replace("Enforce", "Audit, emitWarning: true"));
    let audited = world.attempt("create -f -", &yaml(&config_map("name: audited")));
    assert!(audited.succeeded);
    assert_has(&audited.stderr, "policy labels.team: validation error: say whose. rule team failed");
    assert!(
        world.stile.metric(r#"stile_rule_results_total{policy_kind="Policy",result="audited"}"#).unwrap()
            > 0.0
    );
    world.wait_for_entries(&["policies.stile.dev", "validate-ignore-1.stile.dev"]);

    world.enforce(&policy);
    world.wait_for_entries(&["policies.stile.dev", "validate-fail-1.stile.dev"]);
    let refusal = world.refusal("create -f -", &config_map("name: new"));
    assert_has(&refusal, &format!("resource ConfigMap/{}/new was blocked", world.namespace()));
    assert_has(
        &refusal,
        "labels:\n  team: validation error: say whose. rule team failed at path /metadata/labels/",
    );
    world.run("annotate configmap old a=b");
    world.run("label configmap old team=a");
    assert_has(&world.refusal("label configmap old team-", ""), "say whose");
}

fn subresources_are_matched(world: &mut World) {
    world.create(&pod("name: a"));
    let template = "{metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    let spec = format!("{{replicas: 0, selector: {{matchLabels: {{a: b}}}}, template: {template}}}");
    world.create(&format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: a}}, spec: {spec}}}"));
    world.enforce(&kyverno(
        "Policy",
        "guards",
        "{name: harden, match: {resources: {kinds: [Pod]}},
            mutate: {patchStrategicMerge: {spec: {ephemeralContainers: [{(name): '*', securityContext: {+(runAsNonRoot): true}}]}}}},
        {name: tools, match: {resources: {kinds: [Pod]}}, validate: {pattern: {spec: {=(ephemeralContainers): [{image: 'tools/*'}]}}}},
        {name: small, match: {resources: {kinds: [Deployment/scale]}}, validate: {pattern: {spec: {replicas: '<3'}}}},
        {name: no-shell, match: {resources: {kinds: [Pod/exec]}},
            validate: {message: 'no {{request.object.command[0]}} in {{request.name}}', deny: {}}}",
    ));
    assert_has(
        &world.refusal("debug a --profile general --image other", ""),
        "failed at path /spec/ephemeralContainers/0/image/",
    );
    world.run("debug a --profile general --image tools/shell --container first");
    world.run("debug a --profile general --image tools/shell --container second");
    let added = world.get("pod a")["spec"]["ephemeralContainers"].take();
    assert_eq!([&added[0]["name"], &added[1]["name"]], ["first", "second"]);
    assert_eq!(added[1]["securityContext"]["runAsNonRoot"], true);

    assert_has(&world.refusal("scale deployment a --replicas 3", ""), "rule small failed");
    world.run("scale deployment a --replicas 1");
    assert_has(&world.refusal("exec a -- sh", ""), "no sh in a");

    // The stored Pod would fail this rule too, which must not excuse the request.
    world.enforce(&kyverno(
        "Policy",
        "no-debugging",
        "{name: never, match: {resources: {kinds: [Pod/ephemeralcontainers]}}, validate: {deny: {}}}",
    ));
    assert_has(&world.refusal("debug a --profile general --image tools/shell", ""), "rule never failed");
}

fn three_dialects_change_one_pod_in_order(world: &mut World) {
    let namespace = world.namespace();
    let mod_rule_in = |namespace: &str, word: &str| {
        let patch = format!("[{{op: add, path: /spec/containers/0/args/-1, value: {word}}}]");
        let criteria = "match: [{select: $.kind, matchValue: Pod}]";
        let regex = if namespace == "kubemod-system" { "targetNamespaceRegex: test-.*," } else { "" };
        mod_rule(
            &format!("name: z, namespace: {namespace}"),
            &format!("type: Patch, {regex} {criteria}, patch: {patch}"),
        )
    };
    let append = |word: &str| format!("[{{op: add, path: /spec/containers/0/args/-, value: {word}}}]");
    let overriding = |kind: &str| {
        let rules = format!("overrideRules: [{{overriders: {{plaintext: {}}}}}]", append(kind));
        kinitiras(kind, "m", &format!("resourceSelectors: [{{apiVersion: v1, kind: Pod}}], {rules}"))
    };
    let patching = |kind: &str, name: &str| {
        let patch = append(&format!("{kind}-{name}"));
        kyverno(
            kind,
            name,
            &format!(
                "{{name: a, match: {{resources: {{kinds: [Pod]}}}}, mutate: {{patchesJson6902: '{patch}'}}}}"
            ),
        )
    };
    let early = patching("Policy", "early").replacen(
        "metadata: {",
        "metadata: {annotations: {stile.dev/tier: '-1'}, ",
        1,
    );
    let policies =
        [patching("Policy", "a"), patching("ClusterPolicy", "c"), patching("ClusterPolicy", "b"), early];
    world
        .enforce(&(policies.concat() + &overriding("OverridePolicy") + &overriding("ClusterOverridePolicy")));
    world.enforce(&mod_rule_in(&namespace, "tenant"));
    let platform = yaml(&mod_rule_in("kubemod-system", "platform"));
    world.kubectl.run("apply -n kubemod-system -f -", &platform).unwrap();
    world.run("wait -n kubemod-system modrule z --for condition=Ready --timeout 60s");
    assert_eq!(
        world.create(&pod("name: a"))["spec"]["containers"][0]["args"],
        json!([
            "Policy-early",
            "platform",
            "tenant",
            "ClusterOverridePolicy",
            "OverridePolicy",
            "ClusterPolicy-b",
            "ClusterPolicy-c",
            "Policy-a"
        ])
    );
}

const LABEL: &str = "{name: label, match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {metadata: {labels: {seen: x}}}}}";
const UNSUPPORTED: &str = "{name: signed, match: {resources: {kinds: [Pod]}}, verifyImages: [{imageReferences: [a], type: Notary}]}";

fn what_cannot_run_is_refused_whole(world: &mut World) {
    let refusal =
        world.refusal("apply -f -", &kyverno("ClusterPolicy", "both", &format!("{LABEL}, {UNSUPPORTED}")));
    assert_has(
        &refusal,
        "spec.rules[1].verifyImages[0].type: Stile cannot verify Notary's signatures, so it refuses the whole policy for its rule `signed`",
    );
    // The CRD prunes nothing, so it is Stile that must notice.
    let refusal = world
        .refusal("apply -f -", &kyverno("Policy", "typo", &LABEL.replace("match:", "exclud: {}, match:")));
    assert_has(&refusal, "spec.rules[0].exclud: unknown field; did you mean `exclude`?");
}

/// Shaped as Kyverno's is: two versions, and a status of its own that prunes what Stile adds.
fn original_crd() -> String {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let status = json!({"type": "object", "properties": {"conditions": {"type": "array", "items": open}, "rulecount": open}});
    let schema =
        json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": status}}});
    let version = |name| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema, "subresources": {"status": {}}});
    let names = json!({"kind": "ClusterPolicy", "plural": "clusterpolicies", "shortNames": ["cpol"]});
    let spec = json!({"group": "kyverno.io", "scope": "Cluster", "names": names, "versions": [version("v1"), version("v2beta1")]});
    let metadata = json!({"name": "clusterpolicies.kyverno.io"});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec}).to_string()
}

fn policies_run_on_the_original_crds_and_survive_install(world: &mut World) {
    // Helm knows its own by the metadata.
    let own = world.get("crd clusterpolicies.kyverno.io")["metadata"].take();
    world.run("delete crd clusterpolicies.kyverno.io");
    world.create(&original_crd());
    let marks = json!({"metadata": {"labels": own["labels"], "annotations": own["annotations"]}}).to_string();
    world
        .kubectl
        .run("patch crd clusterpolicies.kyverno.io --type merge --patch-file /dev/stdin", &marks)
        .unwrap();
    world.wait_for_crds();
    let beta = kyverno("ClusterPolicy", "label", LABEL).replace("kyverno.io/v1", "kyverno.io/v2beta1");
    world.enforce(&beta);
    world.smuggle(&kyverno(
        "ClusterPolicy",
        "both",
        &format!("{}, {UNSUPPORTED}", LABEL.replace("seen", "half")),
    ));
    world.run(r#"patch cpol both --subresource status --type merge --patch {"status":{"rulecount":{"generate":1}}}"#);
    let message = || world.get("cpol both")["status"]["conditions"][0]["message"].to_string();
    world.eventually("the status", || message().contains("mended or deleted. spec.rules[1].verifyImages"));
    world.eventually("the refusal", || {
        world.attempt("create configmap a --dry-run=server", "").stderr.contains("ClusterPolicy both")
    });

    let stored = |version: &str| {
        let mut policy = world.get(&format!("clusterpolicies.{version}.kyverno.io both"));
        (policy["spec"].take(), policy["status"]["rulecount"].take())
    };
    let before = stored("v1");
    let installed = world.make(&["install"]);
    assert!(installed.succeeded, "{}", installed.stderr);
    // A write is what would prune.
    world.run("label cpol both written=again");
    assert_eq!([stored("v1"), stored("v2beta1")], [before.clone(), before]);
    world.run("delete cpol both");
    world.eventually("the valid policy to run alone", || {
        world.attempt("create configmap a --dry-run=server -o name", "").succeeded
    });
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"], json!({"seen": "x"}));
}

fn the_crd_for_exceptions_fits_every_version_that_kyverno_has_stored(world: &mut World) {
    // The API server holds this list and the CRD's own to each other, whichever of them is written.
    for stored in [json!(["v2alpha1", "v2beta1", "v2"]), json!(["v2"])] {
        let patch = json!({"status": {"storedVersions": stored}});
        world.run(&format!(
            "patch crd policyexceptions.kyverno.io --subresource status --type merge --patch {patch}"
        ));
    }
}
