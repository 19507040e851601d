//! Stile in a cluster where KubeMod, kinitiras or Kyverno has a webhook configuration, with no flag that says so.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_new_stile_shadows_each_dialect_until_its_engine_goes,
    a_configuration_that_appears_later_switches_nothing_off,
    a_flag_or_a_missing_right_has_a_new_stile_enforce,
];

const DIALECTS: [&str; 4] = ["kubemod", "kinitiras", "kyverno", "cel"];
const STORED: &str = "modrules,op,pol,nmpol";

/// One configuration of each engine, as its Helm chart names it. Their entries have no rules, so nothing is called.
fn configurations() -> [String; 3] {
    [
        ("Mutating", "my-mods-mutating-webhook-configuration", Some("dragnet.kubemod.io")),
        ("Validating", "kinitiras-webhook", Some("webhook.example.com")),
        ("Validating", "kyverno-resource-validating-webhook-cfg", None),
    ]
    .map(|(kind, name, entry)| {
        let client = json!({"url": "https://127.0.0.1:1"});
        let entry = entry.map(|name| json!({"name": name, "admissionReviewVersions": ["v1"], "sideEffects": "None", "clientConfig": client}));
        let (version, kind) = ("admissionregistration.k8s.io/v1", format!("{kind}WebhookConfiguration"));
        let configuration = json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "webhooks": Vec::from_iter(entry)});
        format!("---\n{configuration}\n")
    })
}

/// For each dialect, a policy that gives ConfigMaps a label of that name.
fn policies() -> String {
    let overrides = "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], \
        overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/kinitiras, value: x}]}}]";
    let merge = "{name: r, match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {metadata: {labels: {kyverno: x}}}}}";
    labelling("a", "ConfigMap", "kubemod", "x")
        + &kinitiras("OverridePolicy", "a", overrides)
        + &kyverno("Policy", "a", merge)
        + &cel("NamespacedMutatingPolicy", "a", "CREATE", "configmaps", &cel_labels("{'cel': 'x'}"))
}

fn enforced(world: &World) -> [bool; 4] {
    let labels = world.dry_run(&config_map("name: a"))["metadata"]["labels"].take();
    DIALECTS.map(|dialect| labels[dialect] == "x")
}

fn gauges(world: &World, name: &str) -> [f64; 4] {
    DIALECTS.map(|dialect| world.stile.metric(&format!(r#"stile_{name}{{dialect="{dialect}"}}"#)).unwrap())
}

/// Leaves Stile stopped, with the empty configurations of a new install, beside the three engines and their policies.
fn install_beside_the_engines(world: &mut World) {
    world.stile.stop().unwrap();
    for kind in ["mutating", "validating"] {
        world.run(&format!(
            r#"patch {kind}webhookconfiguration stile --type merge --patch {{"webhooks":null}}"#
        ));
    }
    world.kubectl.run("apply -f -", &configurations().concat()).unwrap();
    world.eventually("the policies to get in", || world.attempt("apply -f -", &yaml(&policies())).succeeded);
}

fn remove_the_engines(world: &World) {
    world.kubectl.run("delete --ignore-not-found -f -", &configurations().concat()).unwrap();
}

fn a_new_stile_shadows_each_dialect_until_its_engine_goes(world: &mut World) {
    install_beside_the_engines(world);
    let stored = world.get(STORED);
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    world.enforce(&own(
        "TemplatePolicy",
        "name: own",
        "template: required-labels, parameters: {kinds: [Secret], labels: [{key: team}]}",
    ));
    world.refusal("create secret generic a --dry-run=server", "");
    let withheld =
        r#"stile_withheld_total{policy_kind="Policy",policy="NAMESPACE/a",mode="audit",result="changed"}"#;
    let withheld = withheld.replace("NAMESPACE", &world.namespace());
    for restarts in [false, true] {
        if restarts {
            world.restart(&[]);
        }
        assert_eq!((enforced(world), gauges(world, "dialect_shadowed")), ([false; 4], [1.0; 4]));
        assert!(world.stile.metric(&withheld).unwrap() > 0.0);
    }
    let told = world.logged("only shadowing this dialect while its own engine has a webhook configuration; --take-over enforces it");
    assert!(DIALECTS.iter().all(|dialect| told.iter().any(|line| line["dialect"] == *dialect)), "{told:?}");
    let invalid = mod_rule("name: invalid", "type: Reject, match: [{select: '$.['}]");
    world.dry_run(&invalid);
    assert_eq!(world.get(STORED), stored);

    // Kyverno's is only replaced, and KubeMod's goes for good.
    let [kubemod, _, kyverno] = configurations();
    world.kubectl.run("replace --force -f -", &kyverno).unwrap();
    world.kubectl.run("delete -f -", &kubemod).unwrap();
    world.wait_for_reason("modrule a", "Loaded");
    world.eventually("every replica to enforce", || {
        world.logged("no longer shadowing this dialect, but enforcing it").len() == world.stile.replicas()
    });
    assert_eq!(
        (enforced(world), gauges(world, "dialect_shadowed")),
        ([true, false, false, false], [0.0, 1.0, 1.0, 1.0])
    );
    assert_has(&world.refusal("apply -f -", &invalid), "is invalid");
    assert_eq!(world.get("pol a")["status"], Value::Null);

    remove_the_engines(world);
    world.eventually("the other dialects", || enforced(world) == [true; 4]);
}

fn a_configuration_that_appears_later_switches_nothing_off(world: &mut World) {
    world.enforce(&policies());
    world.kubectl.run("apply -f -", &configurations().concat()).unwrap();
    world.eventually("the engines to be noticed", || gauges(world, "other_engine") == [1.0; 4]);
    assert_eq!(enforced(world), [true; 4]);
    world.restart(&[]);
    assert_eq!((enforced(world), gauges(world, "dialect_shadowed")), ([true; 4], [0.0; 4]));

    // One that only watched has entries too, but has enforced nothing.
    world.restart(&["--shadow"]);
    world.eventually("its entries", || {
        world.entries().iter().all(|entry| entry["name"] != "policies.stile.dev")
    });
    world.restart(&[]);
    assert_eq!((enforced(world), gauges(world, "dialect_shadowed")), ([false; 4], [1.0; 4]));
    remove_the_engines(world);
    world.eventually("Stile to take over", || enforced(world) == [true; 4]);
}

fn a_flag_or_a_missing_right_has_a_new_stile_enforce(world: &mut World) {
    install_beside_the_engines(world);
    world.start_stile(&["--take-over"]);
    world.stile.wait_until_ready().unwrap();
    world.enforce(&policies());
    assert_eq!(enforced(world), [true; 4]);

    install_beside_the_engines(world);
    let rules = world.get("clusterrole stile")["rules"].take();
    let set_rules = |world: &World, rules: Value| {
        let command = "patch clusterrole stile --type merge --patch-file /dev/stdin";
        world.kubectl.run(command, &json!({"rules": rules}).to_string()).unwrap();
    };
    let lists_others = |rule: &&Value| {
        rule["apiGroups"][0] == "admissionregistration.k8s.io" && rule["resourceNames"].is_null()
    };
    set_rules(world, rules.as_array().unwrap().iter().filter(|rule| !lists_others(rule)).cloned().collect());
    let may_list = format!("auth can-i list mutatingwebhookconfigurations --as {}", world.stile.user());
    world.eventually("the right to be gone", || !world.attempt(&may_list, "").succeeded);
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    world.eventually("the policies to be enforced", || enforced(world) == [true; 4]);
    assert!(
        !world
            .logged("Stile may not list webhook configurations, so it cannot tell if another engine runs")
            .is_empty()
    );
    set_rules(world, rules);
    remove_the_engines(world);
}
