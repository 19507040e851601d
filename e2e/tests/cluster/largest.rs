//! The largest objects that an API server stores, as it really sends them.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_config_map_full_of_escapes_is_updated_and_looked_up,
    a_large_crd_and_a_pod_with_200_containers_pass
];

/// A debug build on a busy machine may need it.
const PATIENT: [&str; 1] = ["--webhook-timeout=30"];

fn counting(kind: &str, name: &str, context: &str, count: &str) -> String {
    let mutate = format!(
        "{{patchStrategicMerge: {{metadata: {{annotations: {{count: '{{{{ to_string({count}) }}}}'}}}}}}}}"
    );
    let matching = format!("{{resources: {{kinds: [{kind}], names: [{name}]}}}}");
    let rule = format!("{{name: a, match: {matching}, context: [{context}], mutate: {mutate}}}");
    kyverno("ClusterPolicy", &kind.to_lowercase(), &rule)
}

fn count(object: &Value) -> &Value {
    &object["metadata"]["annotations"]["count"]
}

fn a_config_map_full_of_escapes_is_updated_and_looked_up(world: &mut World) {
    world.restart(&PATIENT);
    let page = "<".repeat((1 << 20) - 1);
    // kubectl would escape it too, and the API server reads no body of over 3 MiB.
    let create = |name: &str| {
        let object =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": page}});
        let command = format!("create --raw /api/v1/namespaces/{}/configmaps -f -", world.namespace());
        let output = world.attempt(&command, &object.to_string());
        assert!(output.succeeded, "{}", output.stderr);
    };
    create("a");
    let listing = format!(
        "{{name: got, apiCall: {{urlPath: '/api/v1/namespaces/{}/configmaps?fieldSelector=metadata.name!=kube-root-ca.crt'}}}}",
        world.namespace()
    );
    world.enforce(
        &(counting("ConfigMap", "a", "", "length(request.object.data.a)")
            + &counting("Secret", "a", &listing, "length(got.items[0].data.a)")),
    );
    world.run("label configmap a changed=yes");
    assert_eq!(count(&world.get("configmap a")), "1048575");

    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}}";
    assert_eq!(count(&world.dry_run(secret)), "1048575");
    create("b");
    assert_eq!(count(&world.dry_run(secret)), "1048575");
}

fn a_large_crd_and_a_pod_with_200_containers_pass(world: &mut World) {
    world.restart(&PATIENT);
    let fields = "length(request.object.spec.versions[0].schema.openAPIV3Schema.properties)";
    world.enforce(
        &(counting("CustomResourceDefinition", "larges.example.com", "", fields)
            + &counting("Pod", "large", "", "length(request.object.spec.containers)")),
    );
    let field = json!({"type": "string", "description": "What this field is for. ".repeat(10)});
    let properties: Value = (0..5000).map(|number| (format!("field{number}"), field.clone())).collect();
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": properties}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "larges.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Large", "plural": "larges"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    assert_eq!(count(&world.dry_run(&crd.to_string())), "5000");

    let containers: Value =
        (0..200).map(|number| json!({"name": format!("c{number}"), "image": "app:1"})).collect();
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "large"}, "spec": {"containers": containers}});
    assert_eq!(count(&world.dry_run(&pod.to_string())), "200");
}
