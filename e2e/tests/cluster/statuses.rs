//! One namespace's statuses must not hold up another's.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::world::*;

crate::tests![refused_and_stalled_statuses_delay_no_other_namespace: Only::Local("a webhook on loopback stalls them")];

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
    world.wait_for_reason(&format!("pol no-status -n {refusing}"), "Loaded");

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
