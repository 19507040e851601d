//! An instance's `spec.match`, in the engine and in the webhook entries.

use serde_json::{Value, json};
use stile_e2e::{Output, local_command, stile_binary};

use crate::world::*;

crate::tests![
    a_match_narrows_the_entries_and_what_fails_while_stile_is_down,
    an_object_selector_follows_an_object_through_mutations_updates_and_subresources,
    a_placeholder_keeps_to_the_match,
    kube_system_is_matched_only_by_its_name,
    apply_and_scan_match_what_the_webhook_does,
];

fn template(name: &str, policy: &str) -> String {
    own("PolicyTemplate", &format!("name: {name}"), &format!("template: {}", json!(policy)))
}

/// A template that refuses every write of these kinds, and an instance of it.
fn refusing(kinds: &str, matching: &str) -> String {
    let rule = format!(
        "{{name: a, match: {{resources: {{kinds: [{kinds}], operations: [CREATE, UPDATE] }} }},
          validate: {{message: it is matched, allowExistingViolations: false, deny: {{}} }} }}"
    );
    template("refuse", &kyverno("ClusterPolicy", "a", &rule).replace("}}", "} }"))
        + &own("ClusterTemplatePolicy", "name: refuse", &format!("template: refuse, match: {{{matching}}}"))
}

fn admits(world: &World, object: &str) -> bool {
    world.attempt("create --dry-run=server -f -", &yaml(object)).succeeded
}

/// The validating entries for a resource.
fn entries_for(world: &World, resource: &str) -> Vec<Value> {
    let has_it = |rule: &Value| rule["resources"].as_array().unwrap().contains(&json!(resource));
    let mut entries = world.entries();
    entries.retain(|it| {
        it["reinvocationPolicy"].is_null() && it["rules"].as_array().unwrap().iter().any(has_it)
    });
    entries
}

fn a_match_narrows_the_entries_and_what_fails_while_stile_is_down(world: &mut World) {
    let [matched, excluded, unlabelled, opted_out] = [(); 4].map(|()| world.new_namespace());
    world.run(&format!("label namespace {matched} {excluded} {opted_out} default env=prod --overwrite"));
    world.run(&format!("label namespace {opted_out} skip=x"));
    let matching = format!(
        "namespaces: ['test-*'], excludeNamespaces: [{excluded}], objectSelector: {{matchLabels: {{app: web}}}},
         namespaceSelector: {{matchLabels: {{env: prod}}, matchExpressions: [{{key: skip, operator: DoesNotExist}}]}}"
    );
    world.enforce(&refusing("ConfigMap, Namespace", &matching));
    let [entry] = &entries_for(world, "configmaps")[..] else { panic!("{:?}", world.entries()) };
    let test =
        |key: &str, operator: &str, value: &str| json!({"key": key, "operator": operator, "values": [value]});
    assert_eq!(entry["objectSelector"]["matchExpressions"], json!([test("app", "In", "web")]));
    assert_eq!(
        entry["namespaceSelector"]["matchExpressions"].as_array().unwrap()[1..],
        [
            test("env", "In", "prod"),
            json!({"key": "skip", "operator": "DoesNotExist"}),
            test("kubernetes.io/metadata.name", "NotIn", &excluded)
        ]
    );
    assert_has(entry["matchConditions"][0]["expression"].as_str().unwrap(), r#"matches("^test-.*$")"#);

    let map = |namespace: &str, app: &str| {
        config_map(&format!("name: a, namespace: {namespace}, labels: {{app: {app}}}"))
    };
    let namespace = |metadata: &str| config_map(metadata).replace("ConfigMap", "Namespace");
    let refused = [
        map(&matched, "web"),
        namespace("name: test-new, labels: {app: web, env: prod}"),
        namespace("generateName: test-, labels: {app: web, env: prod}"),
    ];
    let admitted = [
        map(&matched, "db"),
        map(&excluded, "web"),
        map(&unlabelled, "web"),
        map(&opted_out, "web"),
        map("default", "web"),
        namespace("name: other, labels: {app: web, env: prod}"),
        namespace("name: test-new, labels: {app: web}"),
    ];
    let expect = |world: &World, refusal: &str| {
        for object in &refused {
            assert_has(&world.refusal("create --dry-run=server -f -", object), refusal);
        }
        for object in &admitted {
            assert!(admits(world, object), "{object}");
        }
    };
    expect(world, "it is matched");
    world.stile.stop().unwrap();
    expect(world, "failed calling webhook");
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();

    // A policy that fails open now needs every call, so the engine alone tells the objects apart.
    let rule =
        "{name: a, match: {resources: {kinds: [ConfigMap, Namespace]}}, validate: {pattern: {kind: '*'}}}";
    world.enforce(
        &kyverno("ClusterPolicy", "open", rule).replace("background:", "failurePolicy: Ignore, background:"),
    );
    expect(world, "it is matched");
    world.stile.stop().unwrap();
    assert!(!admits(world, &map(&matched, "web")));
    for namespace in [&excluded, &unlabelled, &opted_out, "default"] {
        assert!(admits(world, &map(namespace, "web")), "{namespace}");
    }
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();

    world.run("label namespace default env-");

    // What the match has left out is not taken for a platform's own expression, and kept.
    world.enforce(&refusing("ConfigMap, Namespace", ""));
    assert!(!admits(world, &map(&opted_out, "db")));
}

fn an_object_selector_follows_an_object_through_mutations_updates_and_subresources(world: &mut World) {
    for name in ["web", "db"] {
        world.run(&format!("create deployment {name} --image app:1 --replicas 0"));
    }
    world.create(&config_map("name: old, labels: {app: web}"));
    let selector = "objectSelector: {matchLabels: {app: web}}";
    world.enforce(&refusing("ConfigMap, Deployment/scale", selector));
    assert_has(&world.refusal("label configmap old app-", ""), "it is matched");
    assert_eq!(entries_for(world, "deployments/scale")[0]["objectSelector"], json!({}));
    assert_has(&world.refusal("scale deployment web --replicas 1", ""), "it is matched");
    world.run("scale deployment db --replicas 1");

    let marking = labelling("a", "Secret", "marked", "x").replace("}}", "} }");
    world.enforce(
        &(template("mark", &marking)
            + &own("ClusterTemplatePolicy", "name: mark", &format!("template: mark, match: {{{selector}}}"))),
    );
    let labels =
        || world.dry_run(&config_map("name: a").replace("ConfigMap", "Secret"))["metadata"]["labels"].take();
    assert_eq!(labels(), Value::Null);
    world.enforce(&labelling("first", "Secret", "app", "web").replace("type:", "executionTier: -1, type:"));
    assert_eq!(labels(), json!({"app": "web", "marked": "x"}));
}

fn a_placeholder_keeps_to_the_match(world: &mut World) {
    let (here, there, elsewhere) = (world.namespace(), world.new_namespace(), world.new_namespace());
    let matching = format!("namespaces: [{here}, {there}], objectSelector: {{matchLabels: {{app: web}}}}");
    world.enforce(&refusing("ConfigMap", &matching));
    let answers = |world: &mut World, spec: &str| {
        world.smuggle(&own("ClusterTemplatePolicy", "name: refuse", spec));
        world.wait_for_reason("ctpol refuse", "Invalid");
        // Without the record of its last valid rules, the next Stile has only a placeholder.
        world.stile.stop().unwrap();
        world.run(r#"patch ctpol refuse --subresource status --type merge -p {"status":{"lastValid":null}}"#);
        world.start_stile(&[]);
        world.stile.wait_until_ready().unwrap();
        let map = |(namespace, app)| {
            config_map(&format!("name: a, namespace: {namespace}, labels: {{app: {app}}}"))
        };
        let refusal = || world.attempt("create --dry-run=server -f -", &yaml(&map((&here, "web")))).stderr;
        world.eventually("the placeholder", || refusal().contains("the policy is invalid"));
        [(&here, "db"), (&there, "web"), (&elsewhere, "web")].map(|it| admits(world, &map(it)))
    };
    // A match that cannot be read leaves the one in the status.
    assert_eq!(answers(world, "template: refuse, match: {namespaces: [A]}"), [true, false, true]);
    let narrower = format!("template: refuse, parameters: {{a: b}}, match: {{excludeNamespaces: [{there}]}}");
    assert_eq!(answers(world, &narrower), [true, true, true]);
}

fn kube_system_is_matched_only_by_its_name(world: &mut World) {
    for (matching, is_matched) in [
        ("namespaces: [kube-system]", true),
        ("namespaces: ['kube-*']", false),
        ("namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}", true),
        ("namespaces: [kube-system], excludeNamespaces: ['kube-*']", false),
    ] {
        world.enforce(&refusing("Secret", matching));
        let secret = config_map("name: a, namespace: kube-system").replace("ConfigMap", "Secret");
        assert_eq!(admits(world, &secret), !is_matched, "{matching}");
    }
}

fn apply_and_scan_match_what_the_webhook_does(world: &mut World) {
    let [matched, excluded, unlabelled] = [(); 3].map(|()| world.new_namespace());
    world.run(&format!("label namespace {matched} {excluded} env=scanned"));
    let places = [(&matched, "web"), (&matched, "db"), (&excluded, "web"), (&unlabelled, "web")];
    let objects = places.map(|(namespace, app)| {
        config_map(&format!("name: {app}, namespace: {namespace}, labels: {{app: {app}}}"))
    });
    for object in &objects {
        world.create(object);
    }
    let matching = format!(
        "excludeNamespaces: [{excluded}], namespaceSelector: {{matchLabels: {{env: scanned}}}}, objectSelector: {{matchLabels: {{app: web}}}}"
    );
    let spec = format!(
        "template: required-labels, parameters: {{kinds: [ConfigMap], labels: [{{key: a}}]}}, match: {{{matching}}}"
    );
    world.enforce(&own("ClusterTemplatePolicy", "name: labels", &spec));
    let stile = |arguments: &[&str]| -> Output {
        let mut command = local_command(&stile_binary().unwrap());
        command.args(arguments).arg("--kubeconfig").arg(world.kubectl.kubeconfig()).output().unwrap().into()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    for (position, object) in objects.iter().enumerate() {
        let object = object.replace("{name: ", "{name: new-");
        std::fs::write(&file, yaml(&object)).unwrap();
        let offline = stile(&["apply", file.path().to_str().unwrap()]);
        assert_eq!(
            [admits(world, &object), offline.succeeded],
            [position > 0; 2],
            "{object}{}",
            offline.stderr
        );
    }
    let report: Value = serde_json::from_str(&stile(&["scan", "-ojson"]).stdout).unwrap();
    let found: Vec<_> =
        report["objects"].as_array().unwrap().iter().map(|it| json!([it["namespace"], it["name"]])).collect();
    assert_eq!(found, [json!([matched, "web"])], "{report}");
}
