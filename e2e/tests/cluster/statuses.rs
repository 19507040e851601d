//! What a status shows, and that one namespace's statuses do not hold up another's.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::world::*;

crate::tests![
    kubectl_lists_every_kind_with_the_mode_in_force,
    a_kyverno_policy_is_ready_in_the_words_that_argo_cd_expects,
    refused_and_stalled_statuses_delay_no_other_namespace: Only::Local("a webhook on loopback stalls them"),
];

const DENY: &str = "{name: a, match: {resources: {kinds: [Secret]}}, validate: {message: nope, deny: {}}}";

fn kubectl_lists_every_kind_with_the_mode_in_force(world: &mut World) {
    let audit = DENY.replace("name: a", "name: b").replace("deny:", "failureAction: Audit, deny:");
    let overridden =
        DENY.replace("deny:", "failureActionOverrides: [{action: Audit, namespaces: [x]}], deny:");
    let reject = "type: Reject, match: [{select: $.kind, matchValue: Secret}]";
    let policies = [
        kyverno("Policy", "enforced", DENY),
        kyverno("Policy", "audited", &audit),
        kyverno("Policy", "loud", &audit).replace("background:", "emitWarning: true, background:"),
        kyverno("Policy", "mixed", &format!("{DENY}, {audit}")),
        kyverno("ClusterPolicy", "overridden", &overridden),
        mod_rule("name: warned, annotations: {stile.dev/mode: warn}", reject),
        own(
            "ClusterTemplatePolicy",
            "name: instance, annotations: {stile.dev/mode: audit}",
            "template: non-root",
        ),
        own(
            "PolicyWaiver",
            "name: waiver",
            "reason: old, policies: [{kind: ModRule, name: warned}], namespaces: [x]",
        ),
    ];
    world.enforce(&policies.concat());
    let table = world.run("get stile");
    let lines: Vec<_> = table.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect();
    for row in [
        "NAME MODE READY AGE",
        "policy.kyverno.io/enforced enforce True",
        "policy.kyverno.io/audited audit True",
        "policy.kyverno.io/loud warn True",
        "policy.kyverno.io/mixed enforce,audit True",
        "clusterpolicy.kyverno.io/overridden enforce,audit True",
        "modrule.api.kubemod.io/warned Reject 0 warn True",
        "clustertemplatepolicy.stile.dev/instance non-root audit True",
        "policywaiver.stile.dev/waiver old True",
    ] {
        assert!(lines.iter().any(|line| line.starts_with(row)), "{row} is not in\n{table}");
    }
    let kinds = world.run("api-resources --categories stile -o name");
    assert_eq!(kinds.lines().count(), 25, "{kinds}");

    world.enforce(&mod_rule("name: warned", reject));
    assert_eq!(world.get("modrule warned")["status"]["mode"], "enforce");
}

fn a_kyverno_policy_is_ready_in_the_words_that_argo_cd_expects(world: &mut World) {
    let ready = || {
        let policy = world.get("pol p");
        assert_eq!(policy["status"]["observedGeneration"], policy["metadata"]["generation"]);
        ["type", "status", "reason", "message"].map(|key| policy["status"]["conditions"][0][key].clone())
    };
    world.enforce(&kyverno("Policy", "p", &DENY.replace("Secret", "example.com/v1/Absent")));
    assert_has(&world.wait_for_warnings("pol p"), "the cluster has no kind example.com/v1/Absent yet");
    assert_eq!(ready(), ["Ready", "True", "Succeeded", "Ready"]);
    assert_has(&world.run("get pol -o wide"), "the cluster has no kind");

    let label =
        "{name: a, match: {resources: {kinds: [Secret]}}, validate: {pattern: {metadata: {labels: {a: b}}}}}";
    world.enforce(&kyverno("Policy", "p", label));
    world.wait_for_no_warnings("pol p");
    assert_eq!(ready(), ["Ready", "True", "Succeeded", "Ready"]);
}

fn refused_and_stalled_statuses_delay_no_other_namespace(world: &mut World) {
    // Their names sort before that of the test's own namespace.
    let (refusing, stalling) = ("refusing", "stalling");
    let tenant = |namespace: &str| {
        world.run(&format!("create namespace {namespace}"));
        world.kubectl.in_namespace(namespace).unwrap()
    };
    let tenants = [refusing, stalling].map(tenant);
    let refusal = "{name: a, match: {resources: {kinds: [Policy/status]}}, validate: {deny: {}}}";
    tenants[0].run("create -f -", &yaml(&kyverno("Policy", "no-status", refusal))).unwrap();
    let never_answers = TcpListener::bind("127.0.0.1:0").unwrap();
    let stall = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "stalling"},
        "webhooks": [{
            "name": "stalling.example.com",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "failurePolicy": "Ignore",
            "timeoutSeconds": 5,
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": stalling}},
            "clientConfig": {"url": format!("https://{}", never_answers.local_addr().unwrap())},
            "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["policies/status"]}],
        }],
    });
    world.create(&stall.to_string());
    world.wait_for_reason(&format!("pol no-status -n {refusing}"), "Succeeded");

    let rule = "{name: a, match: {resources: {kinds: [Secret]}}, validate: {deny: {}}}";
    let policies: String = (0..12).map(|number| kyverno("Policy", &format!("p{number}"), rule)).collect();
    for tenant in &tenants {
        tenant.run("create -f -", &yaml(&policies)).unwrap();
    }
    let started = Instant::now();
    world.enforce(&kyverno("Policy", "own", rule));
    assert!(started.elapsed() < Duration::from_secs(10), "{:?}", started.elapsed());
    assert!(world.get(&format!("pol p0 -n {refusing}"))["status"].is_null());

    world.run("delete validatingwebhookconfiguration stalling");
    drop(never_answers);
    tenants[0].run("delete pol no-status", "").unwrap();
    for tenant in &tenants {
        world.eventually("the tenant's statuses", || {
            let statuses = tenant.run("get pol -o jsonpath={.items[*].status.conditions[0].status}", "");
            statuses.unwrap() == ["True"; 12].join(" ")
        });
    }
}
