//! Kyverno's GlobalContextEntry.

use serde_json::json;
use stile_e2e::Service;

use crate::kyverno_context::{copying, got};
use crate::world::*;

crate::tests![
    a_resource_is_followed_by_a_watch,
    a_service_is_called_only_when_a_rule_needs_a_newer_reply,
    entries_need_no_crd_of_stiles_and_survive_its_install: Only::Local("Helm owns the CRD"),
];

fn entry(version: &str, name: &str, spec: &str) -> String {
    let metadata = format!("metadata: {{name: {name}}}");
    format!(
        "{{apiVersion: kyverno.io/{version}, kind: GlobalContextEntry, {metadata}, spec: {{{spec}}}}}\n---\n"
    )
}

fn reading(name: &str, reference: &str) -> String {
    copying("ClusterPolicy", name, &format!("globalReference: {{{reference}}}"))
}

/// How many lists of one namespace's ConfigMaps the API server has given.
fn lists(world: &World) -> String {
    let labels = ["apiserver_request_total", r#"resource="configmaps",scope="namespace""#, r#"verb="LIST""#];
    world.run("get --raw /metrics").lines().filter(|line| labels.iter().all(|it| line.contains(it))).collect()
}

fn a_resource_is_followed_by_a_watch(world: &mut World) {
    let resource = format!(
        "kubernetesResource: {{version: v1, resource: configmaps, namespace: {}}}",
        world.namespace()
    );
    assert_has(
        &world.refusal("create -f -", &entry("v2beta1", "maps", "projections: []")),
        "needs exactly one of",
    );
    world.enforce(&reading("a", "name: maps.sizes"));
    assert_has(&got(world, "a").unwrap_err(), "there is no GlobalContextEntry maps");

    world.run("create configmap b --from-literal size=small");
    let sizes =
        "{name: sizes, jmesPath: '[?data.size].[kind, metadata.name, data.size][] | join(`\" \"`, @)'}";
    world.enforce(&entry("v2alpha1", "maps", &format!("{resource}, projections: [{sizes}]")));
    let is = |sizes: &str| got(world, "a") == Ok(json!(sizes));
    assert_eq!(got(world, "a"), Ok(json!("ConfigMap b small")));
    world.eventually("a read with no list", || {
        let before = lists(world);
        !before.is_empty() && is("ConfigMap b small") && lists(world) == before
    });

    let before = lists(world);
    world.run("create configmap a --from-literal size=tiny");
    world.run(r#"patch configmap b --patch {"data":{"size":"large"}}"#);
    world.eventually("the changes", || is("ConfigMap a tiny ConfigMap b large"));
    world.run("delete configmap a");
    world.eventually("the deletion", || is("ConfigMap b large"));
    assert_eq!(lists(world), before);

    world.enforce(&entry(
        "v2",
        "maps",
        &format!("{}, projections: [{sizes}]", resource.replace("configmaps", "limitranges")),
    ));
    assert_has(&got(world, "a").unwrap_err(), "grant it `list` on `limitranges`");
}

fn a_service_is_called_only_when_a_rule_needs_a_newer_reply(world: &mut World) {
    let service = Service::start_on(world.stile.host(), None).unwrap();
    world.restart(&["--allow-http-host", &service.host]);
    let calling = |name: &str, more: &str| {
        entry("v2", name, &format!("apiCall: {{service: {{url: '{}/{name}'}}, {more}}}", service.url))
    };
    let entries =
        [("kept", ""), ("brief", "refreshInterval: 1s"), ("broken", "retryLimit: 2"), ("unread", "")];
    let objects = entries
        .map(|(name, more)| calling(name, more) + &reading(name, &format!("name: {name}, jmesPath: value")));
    world.enforce(&objects.concat());

    assert_eq!([got(world, "kept"), got(world, "kept")], [Ok(json!("/kept")), Ok(json!("/kept"))]);
    world.eventually("a refresh", || {
        got(world, "brief") == Ok(json!("/brief")) && service.requests("/brief").len() > 1
    });
    assert_has(&got(world, "broken").unwrap_err(), "answered 500");
    assert_eq!(["/kept", "/broken", "/unread"].map(|path| service.requests(path).len()), [1, 2, 0]);

    world.run("delete gctxentry kept");
    world.enforce(&calling("kept", ""));
    assert_eq!((got(world, "kept"), service.requests("/kept").len()), (Ok(json!("/kept")), 2));
}

fn entries_need_no_crd_of_stiles_and_survive_its_install(world: &mut World) {
    const CRD: &str = "globalcontextentries.kyverno.io";
    world.run(&format!("delete crd {CRD}"));
    world.enforce(&reading("a", "name: server, jmesPath: major"));
    assert_has(&got(world, "a").unwrap_err(), "there is no GlobalContextEntry server");

    // Older releases of Kyverno serve only this version.
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": open}}});
    let version = json!({"name": "v2alpha1", "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
    let names = json!({"kind": "GlobalContextEntry", "plural": "globalcontextentries"});
    let spec = json!({"group": "kyverno.io", "scope": "Cluster", "names": names, "versions": [version]});
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": CRD}, "spec": spec});
    world.create(&crd.to_string());
    world.wait_for_crds();
    world.enforce(&entry("v2alpha1", "server", "apiCall: {urlPath: /version, method: GET, retryLimit: 3}"));
    assert_eq!(got(world, "a"), Ok(json!("1")));

    let time = "2030-01-31T00:00:00Z";
    let patch = json!({"status": {"lastRefreshTime": time}});
    world.run(&format!("patch {CRD} server --subresource status --type merge --patch {patch}"));
    let spec = world.get(&format!("{CRD} server"))["spec"].take();
    assert!(world.make(&["install"]).succeeded);
    // A write is what would prune.
    world.run(&format!("label {CRD} server written=again"));
    for version in ["v2", "v2beta1", "v2alpha1"] {
        let stored = world.get(&format!("globalcontextentries.{version}.kyverno.io server"));
        assert_eq!((&stored["spec"], &stored["status"]["lastRefreshTime"]), (&spec, &json!(time)));
    }
    assert_eq!(got(world, "a"), Ok(json!("1")));
}
