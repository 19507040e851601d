//! Values from owners and other objects.

use std::time::Duration;

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    pods_are_annotated_from_owners_made_a_moment_earlier,
    an_owner_is_known_by_its_uid,
    a_change_to_a_config_map_is_picked_up,
    a_search_by_labels_finds_the_first_match,
    a_tenant_is_refused_what_lies_outside_its_namespace,
    a_missing_right_is_named_and_a_late_kind_is_found,
    pre_cached_kinds_are_served_with_no_call,
    apply_can_read_a_live_cluster,
];

/// A policy that annotates Secrets with `got`, from a reference.
pub(crate) fn copying(kind: &str, name: &str, reference: &str) -> String {
    let template = format!("{{type: annotations, path: got, valueRef: {{{reference}}}}}");
    let selectors = format!("[{{apiVersion: v1, kind: Secret, name: {name}}}]");
    kinitiras(
        kind,
        name,
        &format!("resourceSelectors: {selectors}, overrideRules: [{{overriders: {{template: {template}}}}}]"),
    )
}

fn secret(name: &str, metadata: &str) -> String {
    format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, {metadata}}}}}")
}

/// What the policy of this name copies, or its denial.
pub(crate) fn got(world: &World, name: &str, metadata: &str) -> Result<Value, String> {
    let output = world.attempt("create --dry-run=server -o json -f -", &yaml(&secret(name, metadata)));
    let admitted = serde_json::from_str::<Value>(&output.stdout).map_err(|_| output.stderr)?;
    Ok(admitted["metadata"]["annotations"]["got"].clone())
}

fn from_config_map(selector: &str) -> String {
    format!("from: k8s, path: data.v, k8s: {{apiVersion: v1, kind: ConfigMap, {selector}}}")
}

fn put(world: &World, metadata: &str, value: &str) -> Value {
    world.json(
        "apply -f -",
        &format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{{metadata}}}, data: {{v: {value}}}}}"),
    )
}

fn pods_are_annotated_from_owners_made_a_moment_earlier(world: &mut World) {
    const DEPLOYMENTS: usize = 200;
    let template = "{type: annotations, path: owner-uid, valueRef: {from: owner, path: /metadata/uid}}";
    let rules =
        format!("overrideRules: [{{targetOperations: [CREATE], overriders: {{template: {template}}}}}]");
    world.enforce(&kinitiras(
        "OverridePolicy",
        "owner",
        &format!("resourceSelectors: [{{apiVersion: v1, kind: Pod}}], {rules}"),
    ));
    let failures = world.logged("rule failed").len();

    let deployments = (0..DEPLOYMENTS).map(|number| {
        let (name, containers) = (format!("web-{number}"), [json!({"name": "app", "image": "app"})]);
        let template = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": containers}});
        let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
            .to_string()
    });
    world.kubectl.run("create -f -", &deployments.collect::<String>()).unwrap();
    world.eventually("every Pod", || {
        std::thread::sleep(Duration::from_millis(500));
        world.run("get pods -o name").lines().count() == DEPLOYMENTS
    });
    for pod in world.get("pods")["items"].as_array().unwrap() {
        assert_eq!(
            pod["metadata"]["annotations"]["owner-uid"],
            pod["metadata"]["ownerReferences"][0]["uid"].as_str().unwrap()
        );
    }
    // The ReplicaSet controller would have tried again after a denial, and hidden it.
    assert_eq!(world.logged("rule failed").len(), failures);
}

fn an_owner_is_known_by_its_uid(world: &mut World) {
    world.enforce(&copying("OverridePolicy", "owned", "from: owner, path: data.v"));
    let owned_by = |owner: &Value| {
        got(
            world,
            "owned",
            &format!(
                "ownerReferences: [{{apiVersion: v1, kind: ConfigMap, name: owner, uid: {}}}]",
                owner["metadata"]["uid"]
            ),
        )
    };
    let first = put(world, "name: owner", "first");
    assert_eq!(owned_by(&first), Ok(json!("first")));
    world.run("delete configmap owner");
    let second = put(world, "name: owner", "second");
    assert_eq!(owned_by(&second), Ok(json!("second")));
    assert_has(&owned_by(&first).unwrap_err(), "the owner, ConfigMap owner, does not exist");
    assert_eq!(got(world, "owned", ""), Ok(Value::Null));
}

/// How many GETs of one ConfigMap the API server has answered.
fn config_map_gets(world: &World) -> u64 {
    let is_get = |line: &&str| {
        line.starts_with("apiserver_request_total{")
            && line.contains(r#"resource="configmaps""#)
            && line.contains(r#"verb="GET""#)
    };
    world
        .run("get --raw /metrics")
        .lines()
        .filter(is_get)
        .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
        .sum()
}

fn a_change_to_a_config_map_is_picked_up(world: &mut World) {
    world.enforce(&copying("ClusterOverridePolicy", "setting", &from_config_map("name: settings")));
    let setting = || got(world, "setting", "");
    assert_has(
        &setting().unwrap_err(),
        "ClusterOverridePolicy setting could not be evaluated: spec.overrideRules[0].overriders.template.valueRef: ConfigMap settings does not exist",
    );

    put(world, "name: settings", "first");
    assert_eq!(setting(), Ok(json!("first")));
    world.eventually("the ConfigMap to be cached", || {
        let before = config_map_gets(world);
        setting() == Ok(json!("first")) && config_map_gets(world) == before
    });
    put(world, "name: settings", "second");
    world.eventually("the change", || setting() == Ok(json!("second")));
    world.run("delete configmap settings");
    world.eventually("the deletion", || setting().is_err());
}

fn a_search_by_labels_finds_the_first_match(world: &mut World) {
    let elsewhere = format!("{}-b", world.namespace());
    world.run(&format!("create namespace {elsewhere}"));
    world.enforce(&copying(
        "ClusterOverridePolicy",
        "search",
        &from_config_map("labelSelector: {matchLabels: {for: '{{metadata.labels.app}}'}}"),
    ));
    let found = || got(world, "search", "labels: {app: shop}").unwrap();
    assert_eq!(found(), Value::Null);
    put(world, &format!("name: a, namespace: {elsewhere}, labels: {{for: shop}}"), "elsewhere");
    assert_eq!(found(), "elsewhere");
    // The API server lists `test-1-b/a` before `test-1/z`.
    put(world, "name: z, labels: {for: shop}", "here");
    world.eventually("the earlier namespace", || found() == "here");
    assert_eq!(got(world, "search", "labels: {app: bank}"), Ok(Value::Null));
}

fn a_tenant_is_refused_what_lies_outside_its_namespace(world: &mut World) {
    let other = world.new_namespace();
    put(world, &format!("name: settings, namespace: {other}, labels: {{shared: x}}"), "theirs");
    put(world, "name: settings", "ours");
    let theirs = from_config_map(&format!("name: settings, namespace: {other}"));
    let warnings = world.enforce(
        &[
            copying("ClusterOverridePolicy", "named", &theirs),
            copying("OverridePolicy", "named", &theirs),
            copying(
                "OverridePolicy",
                "chosen",
                &from_config_map(
                    "name: '{{metadata.annotations.name}}', namespace: '{{metadata.labels.from}}'",
                ),
            ),
            copying(
                "OverridePolicy",
                "search",
                &from_config_map("labelSelector: {matchLabels: {shared: x}}"),
            ),
            copying(
                "OverridePolicy",
                "secret",
                "from: k8s, path: type, k8s: {apiVersion: v1, kind: Secret, name: any}",
            ),
        ]
        .concat(),
    );
    assert_has(&warnings, "only a ClusterOverridePolicy can read another namespace");
    let refused = "a namespaced policy may read only its own namespace";
    let chosen = |namespace: &str, name: &str| {
        got(world, "chosen", &format!("labels: {{from: {namespace}}}, annotations: {{name: '{name}'}}"))
    };

    // The platform's policy has just read the same ConfigMap, in the same request.
    assert_has(&got(world, "named", "").unwrap_err(), refused);
    assert_eq!(chosen(&world.namespace(), "settings"), Ok(json!("ours")));
    assert_has(&chosen(&other, "settings").unwrap_err(), refused);
    for name in [format!("../../{other}/configmaps/settings"), "settings?a=b".to_owned()] {
        assert_has(&chosen(&world.namespace(), &name).unwrap_err(), "does not exist");
    }
    assert_eq!(got(world, "search", ""), Ok(Value::Null));
    assert_has(&got(world, "secret", "").unwrap_err(), "--allow-tenant-secrets");
}

fn a_missing_right_is_named_and_a_late_kind_is_found(world: &mut World) {
    world.enforce(&copying(
        "ClusterOverridePolicy",
        "late",
        "from: k8s, path: kind, k8s: {apiVersion: example.com/v1, kind: Widget, name: a}",
    ));
    assert_has(&got(world, "late", "").unwrap_err(), "the cluster has no kind Widget in example.com/v1");

    world.create(crate::registration::WIDGETS);
    world.eventually("a Widget", || {
        world
            .attempt("create -f -", &yaml("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"))
            .succeeded
    });
    assert_has(
        &got(world, "late", "").unwrap_err(),
        r#"grant it `get` on `widgets` in the API group "example.com""#,
    );

    // With no right to watch, every look-up is a live one.
    world.run("create role widgets --verb get --resource widgets.example.com");
    world.run(&format!("create rolebinding widgets --role widgets --user {}", world.stile.user()));
    world.eventually("the right to take effect", || got(world, "late", "") == Ok(json!("Widget")));
    world.run("delete widget a");
    assert_has(&got(world, "late", "").unwrap_err(), "Widget a does not exist");
    world.run("delete crd widgets.example.com");
}

fn pre_cached_kinds_are_served_with_no_call(world: &mut World) {
    put(world, "name: settings", "first");
    world.restart(&["--pre-cache-resources=ConfigMap/v1,ReplicaSet/apps/v1"]);
    world.enforce(&copying("ClusterOverridePolicy", "setting", &from_config_map("name: settings")));
    world.eventually("both lists", || world.logged("pre-cached").len() == 2 * world.stile.replicas());
    let before = config_map_gets(world);
    assert_eq!(got(world, "setting", ""), Ok(json!("first")));
    assert_eq!(config_map_gets(world), before);

    put(world, "name: settings", "second");
    world.eventually("the change", || got(world, "setting", "") == Ok(json!("second")));
}

fn apply_can_read_a_live_cluster(world: &mut World) {
    put(world, "name: settings", "live");
    let folder = tempfile::tempdir().unwrap();
    let (policy, resource) = (folder.path().join("policy.yaml"), folder.path().join("resource.yaml"));
    std::fs::write(&policy, copying("OverridePolicy", "setting", &from_config_map("name: settings")))
        .unwrap();
    std::fs::write(&resource, secret("setting", "")).unwrap();

    let mut apply = stile_e2e::local_command(&stile_e2e::stile_binary().unwrap());
    apply
        .arg("apply")
        .arg(resource)
        .arg("-p")
        .arg(policy)
        .arg("--kubeconfig")
        .arg(world.kubectl.kubeconfig());
    let output = stile_e2e::Output::from(apply.args(["--namespace", &world.namespace()]).output().unwrap());
    assert!(output.succeeded && output.stdout.contains("got: live"), "{output:?}");
}
