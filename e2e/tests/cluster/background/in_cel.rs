//! GeneratingPolicies, and MutatingPolicies that change stored objects.

use serde_json::json;

use super::*;

crate::tests![
    a_generating_policy_adopts_keeps_and_deletes_its_objects,
    a_mutating_policy_changes_stored_objects,
    a_stored_object_gets_a_mutation_once_and_so_does_each_write,
];

/// A policy for the ConfigMaps of the test's namespace that have a label.
fn for_labelled(world: &World, kind: &str, label: &str, spec: &str) -> String {
    let selectors = format!(
        "matchConstraints: {{objectSelector: {{matchLabels: {{{label}: 'yes'}}}},
          namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}}, ",
        world.namespace()
    );
    cel(kind, label, "CREATE, UPDATE", "configmaps", spec).replacen("matchConstraints: {", &selectors, 1)
}

fn a_generating_policy_adopts_keeps_and_deletes_its_objects(world: &mut World) {
    let (_grant, home, platform) = (Grant::config_maps(world), world.namespace(), world.new_namespace());
    world.run(&format!("create configmap shared -n {platform} --from-literal token=old"));
    // For this kind of policy, Kyverno's labels name no rule.
    let labels = [
        ("policy-name", json!("trigger")),
        ("trigger-group", json!("")),
        ("trigger-version", json!("v1")),
        ("trigger-kind", json!("ConfigMap")),
        ("trigger-namespace", json!(home)),
        ("trigger-name", json!("a")),
        ("trigger-uid", trigger(world, "a")["metadata"]["uid"].take()),
    ];
    let labels = labels.map(|(key, value)| format!("generate.kyverno.io/{key}: {value}")).join(", ");
    let adopted = world.create(&format!(
        "{{apiVersion: v1, kind: ConfigMap, data: {{colour: none}},
          metadata: {{name: a-made, labels: {{app.kubernetes.io/managed-by: kyverno, {labels}}}}}}}"
    ));

    let made = "{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': object.metadata.name + '-made'}),
        'data': dyn({'colour': object.metadata.labels.?colour.orValue('none')})}";
    let copy = format!("resource.Get('v1', 'configmaps', '{platform}', 'shared')");
    let spec = format!(
        "evaluation: {{synchronize: {{enabled: true}}, generateExisting: {{enabled: true}}}},
         generate: [{{expression: \"generator.Apply(object.metadata.namespace, [{made}])\"}},
           {{expression: \"generator.Apply(object.metadata.namespace, [{copy}])\"}}]"
    );
    world.enforce(&for_labelled(world, "GeneratingPolicy", "trigger", &spec));
    assert_eq!(wait_for(world, "shared")["data"], json!({"token": "old"}));
    assert_eq!(find(world, "a-made"), Some(adopted));

    world.run("label configmap a colour=red");
    wait_until(world, "a-made", |it| it["data"] == json!({"colour": "red"}));
    world.run(r#"patch configmap a-made --patch {"data":{"colour":"blue"}}"#);
    wait_until(world, "a-made", |it| it["data"] == json!({"colour": "red"}));
    world.run(&format!(r#"patch configmap shared -n {platform} --patch {{"data":{{"token":"new"}}}}"#));
    wait_until(world, "shared", |it| it["data"] == json!({"token": "new"}));
    for _ in 0..2 {
        world.run("delete configmap shared --wait=false");
        wait_for(world, "shared");
    }

    world.run(&format!("delete configmap shared -n {platform}"));
    wait_until_gone(world, "shared");
    assert!(find(world, "a-made").is_some());
    world.run("delete configmap a");
    wait_until_gone(world, "a-made");
}

fn a_mutating_policy_changes_stored_objects(world: &mut World) {
    let _grant = Grant::config_maps(world);
    world.create(&config_map("name: stored, labels: {painted: 'yes'}"));
    world.create(&config_map("name: target"));
    let bystander = world.create(&config_map("name: bystander"));

    let enabled = "evaluation: {mutateExisting: {enabled: true}}";
    let painting = format!("{enabled}, {}", cel_labels("{'colour': 'red'}"));
    let targets = format!(
        "targetMatchConstraints: {{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {}}}}},
          resourceRules: [{{apiGroups: [''], apiVersions: [v1], resources: [configmaps], resourceNames: [target]}}]}}",
        world.namespace()
    );
    let naming = format!("{enabled}, {targets}, {}", cel_labels("{'last': request.name}"));
    world.enforce(
        &(for_labelled(world, "MutatingPolicy", "painted", &painting)
            + &for_labelled(world, "MutatingPolicy", "trigger", &naming)),
    );
    wait_until(world, "stored", |it| it["metadata"]["labels"]["colour"] == "red");
    for name in ["first", "second"] {
        let created = trigger(world, name);
        wait_until(world, "target", |it| it["metadata"]["labels"] == json!({"last": name}));
        assert_eq!(created["metadata"]["labels"], json!({"trigger": "yes"}));
        assert_eq!(find(world, name), Some(created));
    }
    assert_eq!(find(world, "bystander"), Some(bystander));
}

fn a_stored_object_gets_a_mutation_once_and_so_does_each_write(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let (appending, count) = (
        "evaluation: {mutateExisting: {enabled: true}}, mutations: [{patchType: ApplyConfiguration,
          applyConfiguration: {expression: \"Object{data: {'count': object.?data.count.orValue('') + 'x'}}\"}}]",
        |name: &str| find(world, name).unwrap()["data"]["count"].take(),
    );
    world.create(&config_map("name: stored, labels: {always: 'yes'}"));
    world.create(&config_map("name: older, labels: {new: 'yes'}"));
    let at_creation = for_labelled(world, "MutatingPolicy", "new", appending).replace(", UPDATE", "");
    world.enforce(&(for_labelled(world, "MutatingPolicy", "always", appending) + &at_creation));
    for name in ["stored", "older"] {
        wait_until(world, name, |it| !it["data"]["count"].is_null());
    }
    world.create(&config_map("name: newer, labels: {new: 'yes'}"));
    world.create(&config_map("name: edited, labels: {always: 'yes'}"));
    world.run("label configmap edited colour=red");
    wait_for_rest(world);
    assert_eq!(["stored", "older", "newer", "edited"].map(count), ["x", "x", "x", "xx"]);

    // An edit runs the rule for all stored objects again.
    world.enforce(&at_creation.replace("'x'", "'y'"));
    wait_for_record(world, "mutatingpolicy new");
    assert_eq!(["older", "newer"].map(count), ["x", "x"]);
}
