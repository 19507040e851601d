//! PolicyTemplates and their instances.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_bad_constant_is_refused_but_a_stored_one_leaves_other_branches_running,
    a_template_is_created_used_and_edited,
    a_tenants_instance_cannot_reach_another_namespace,
    explain_uses_the_policies_and_objects_of_a_cluster,
];

/// Gives every ConfigMap of the cluster a label, with this value, unless the instance is a tenant's.
fn painter(value: &str) -> String {
    let text = format!(
        "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec:\n  type: Patch\n  match: [{{select: $.kind, matchValue: ConfigMap}}]\n  \
         patch: [{{op: add, path: '/metadata/labels/{{{{pointer key}}}}', value: {value}}}]\n"
    );
    let schema = "{type: object, required: [key], properties: {key: {type: string}}}";
    own("PolicyTemplate", "name: paint", &format!("parameters: {schema}, template: {}", json!(text)))
}

fn colour(world: &World, metadata: &str) -> Value {
    world.dry_run(&config_map(&format!("name: a, {metadata}")))["metadata"]["labels"]["example.com/colour"]
        .take()
}

fn a_template_is_created_used_and_edited(world: &mut World) {
    let valid = own(
        "ClusterTemplatePolicy",
        "name: colours",
        "template: paint, parameters: {key: example.com/colour}",
    );
    assert_has(
        &world.refusal("apply -f -", &painter("'a-{{key}}'")),
        "inside a Go template needs the helper",
    );
    // In one apply, so that no watch can have brought the template yet.
    world.enforce(&(painter("red") + &valid));
    assert_eq!(colour(world, ""), "red");
    let rendered = || world.get("ctpol colours")["status"]["renderedRules"].as_str().unwrap().to_owned();
    assert_has(&rendered(), "/metadata/labels/example.com~1colour");

    world.enforce(&painter("blue"));
    assert_eq!(colour(world, ""), "blue");
    world.eventually("the status of the instance", || rendered().contains("blue"));

    world.restart(&[]);
    assert_eq!((colour(world, ""), world.logged("policy is invalid")), (json!("blue"), Vec::new()));
}

fn a_tenants_instance_cannot_reach_another_namespace(world: &mut World) {
    let other = world.new_namespace();
    world.create(&config_map(&format!("name: books, namespace: {other}, labels: {{balance: '7'}}")));
    let reader = "apiVersion: policy.kcloudlabs.io/v1alpha1\nkind: ClusterOverridePolicy\nspec:\n  resourceSelectors: [{apiVersion: v1, kind: Pod}]\n  \
        overrideRules: [{overriders: {template: {type: labels, path: balance, valueRef: {from: k8s, path: metadata.labels.balance,\n    \
        k8s: {apiVersion: v1, kind: ConfigMap, name: books, namespace: {{from}} } } } } }]";
    let reader = own(
        "PolicyTemplate",
        "name: read",
        &format!("parameters: {{type: object}}, template: {}", json!(reader)),
    );
    let reading = format!("template: read, parameters: {{from: {other}}}");
    world.enforce(&(painter("red") + &reader));
    world.enforce(&own(
        "TemplatePolicy",
        "name: colours",
        "template: paint, parameters: {key: example.com/colour}",
    ));
    assert_eq!(
        (colour(world, ""), colour(world, &format!("namespace: {other}"))),
        (json!("red"), Value::Null)
    );
    let entry = world.entries().remove(0);
    assert_eq!(entry["namespaceSelector"]["matchExpressions"][0]["values"], json!([world.namespace()]));

    world.enforce(&own("TemplatePolicy", "name: spy", &reading));
    assert_has(
        &world.refusal("create --dry-run=server -f -", &pod("name: a")),
        "may read only its own namespace",
    );
    // The platform's instance of the same template may.
    world.enforce(&own("ClusterTemplatePolicy", "name: audit", &reading));
    assert_eq!(
        world.dry_run(&pod(&format!("name: a, namespace: {other}")))["metadata"]["labels"]["balance"],
        "7"
    );
}

fn explain_uses_the_policies_and_objects_of_a_cluster(world: &mut World) {
    world.run(&format!("label namespace {} env=test", world.namespace()));
    let rule = "{name: r, match: {resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {env: prod}}}}, validate: {deny: {}}}";
    let instance = own("TemplatePolicy", "name: colours", "template: paint, parameters: {key: colour}");
    world.enforce(&(painter("red") + &instance + &kyverno("ClusterPolicy", "prod", rule)));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config_map("name: a")).unwrap();
    let mut command = stile_e2e::local_command(&stile_e2e::stile_binary().unwrap());
    command
        .args(["explain", "-o", "json", "-n", &world.namespace(), "--kubeconfig"])
        .arg(world.kubectl.kubeconfig());
    let output = command.arg(file.path()).output().unwrap();
    let explanation: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(explanation["object"]["metadata"]["labels"], json!({"colour": "red"}));
    let check = &explanation["rules"][1];
    assert_eq!(
        (&check["mismatch"]["found"], &check["lookups"][0]["found"]),
        (&json!("\"test\""), &json!(true))
    );
}

fn a_bad_constant_is_refused_but_a_stored_one_leaves_other_branches_running(world: &mut World) {
    let template = painter("{{#if (eq key 1)}}'\\{{ uper . }}'{{else}}red{{/if}} ");
    let refusal = world.refusal("apply -f -", &template);
    assert_has(&refusal, "spec.template: 6:93: in spec.patch.value, ");
    assert_has(&refusal, "^^^^");

    world.smuggle(&template);
    world.enforce(&own(
        "ClusterTemplatePolicy",
        "name: a",
        "template: paint, parameters: {key: example.com/colour}",
    ));
    world.restart(&[]);
    assert_eq!(colour(world, ""), "red");
    world.wait_for_warnings("policytemplate paint");
    assert_has(&world.get("policytemplate paint")["status"].to_string(), "unknown function `uper`");
    world.run("label policytemplate paint a=b");
}
