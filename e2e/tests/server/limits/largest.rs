//! The largest objects of real use, which must pass: under the benchmark's policies, and under some that read them.

use super::*;

fn update(group: &str, kind: &str, object: &Value) -> Value {
    let mut review = review(kind, object.clone());
    let request = &mut review["request"];
    (request["operation"], request["oldObject"]) = (json!("UPDATE"), object.clone());
    (request["kind"]["group"], request["namespace"]) =
        (json!(group), object["metadata"]["namespace"].clone());
    review
}

fn bench_file(name: &str) -> String {
    std::fs::read_to_string(stile_e2e::repository().join("e2e/bench").join(name)).unwrap()
}

/// Makes both calls as an API server would, and gives the object that it would store.
fn admitted(server: &Server, name: &str, mut review: Value) -> Value {
    for route in ["/mutate", "/validate"] {
        let text = review.to_string().replace('<', "\\u003c");
        let response = server.within_limits(name, || server.ask(route, text));
        assert_eq!(
            (&response["allowed"], &response["warnings"]),
            (&json!(true), &Value::Null),
            "{name}: {response}"
        );
        let patch: Option<json_patch::Patch> = serde_json::from_value(patch_of(&response)).unwrap();
        json_patch::patch(&mut review["request"]["object"], &patch.unwrap_or_default()).unwrap();
    }
    review["request"]["object"].take()
}

/// A label from each dialect that takes reading all of the object, and a check of each that does too.
fn readers(api_version: &str, kind: &str, path: &str) -> String {
    let program = |rest: &str| {
        format!(
            "import \"encoding/json\"\nobject: _ @tag(object)\n_size: len(json.Marshal(object.{path}))\n{rest}"
        )
    };
    let selectors = json!([{"apiVersion": api_version, "kind": kind}]);
    let template = format!("\"{{{{ toJson .Target.{path} | sha256sum | len }}}}\"");
    let searching = json!({"select": r#"$..*[? @ == "forbidden"]"#, "negate": true});
    let labelling = cluster_wide(mod_rule(
        "a",
        &[searching],
        json!([{"op": "add", "path": "/metadata/labels/go", "value": template}]),
    ));
    let same = json!({"key": format!("{{{{ request.object.{path} }}}}"), "operator": "NotEquals", "value": format!("{{{{ request.oldObject.{path} }}}}")});
    let policies = documents([
        labelling,
        overriding([
            json!({"cue": program("patches: [{op: \"add\", path: \"/metadata/labels/cue\", value: \"\\(_size > 0)\"}]")}),
        ]),
        kyverno(
            "a",
            "mutate",
            json!({"patchStrategicMerge": {"metadata": {"labels": {"jmespath": format!("{{{{ to_string(length(to_string(request.object.{path})) > `0`) }}}}")}}}}),
        ),
        kyverno("b", "validate", json!({"deny": {"conditions": {"all": [same]}}})),
        json!({
            "apiVersion": "policy.kcloudlabs.io/v1alpha1",
            "kind": "ClusterValidatePolicy",
            "metadata": {"name": "a"},
            "spec": {"resourceSelectors": selectors, "validateRules": [{"targetOperations": ["UPDATE"], "cue": program("validate: valid: _size > 0")}]},
        }),
    ]);
    policies
        .replace(r#""apiVersion":"v1""#, &format!(r#""apiVersion":"{api_version}""#))
        .replace("ConfigMap", kind)
}

fn workloads() -> String {
    ["modrule.yaml", "kinitiras.yaml", "kyverno.yaml"]
        .map(|name| format!("---\n{}\n", bench_file(name)))
        .concat()
}

fn all_labels() -> Value {
    json!({"go": "64", "cue": "true", "jmespath": "true"})
}

#[test]
fn an_update_of_a_config_map_full_of_escapes_passes() {
    // A search of all of the object reads its Namespace too.
    let cluster = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cluster, "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}").unwrap();
    let flags = ["--cluster", cluster.path().to_str().unwrap()];
    let server = Server::limited(&(readers("v1", "ConfigMap", "data") + &workloads()), &flags);
    let metadata = json!({"name": "a", "namespace": "shop", "labels": {}});
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"a": "<".repeat((1 << 20) - 1)}});
    assert_eq!(
        admitted(&server, "ConfigMap", update("", "ConfigMap", &object))["metadata"]["labels"],
        all_labels()
    );
}

#[test]
fn an_update_of_a_large_crd_passes() {
    fn schema(depth: usize) -> Value {
        let description = "What this field is for, in <b>a few</b> words.";
        let properties: Value = (0..if depth > 0 { 11 } else { 0 })
            .map(|field| (format!("field{field}"), schema(depth - 1)))
            .collect();
        match depth {
            0 => json!({"type": "string", "description": description}),
            _ => {
                json!({"type": "object", "description": description, "required": ["field0"], "properties": properties})
            }
        }
    }
    let (api_version, kind) = ("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    let spec = json!({"group": "example.com", "versions": [{"name": "v1", "schema": {"openAPIV3Schema": schema(4)}}]});
    let object = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "as.example.com", "labels": {}}, "spec": spec});
    assert!(object.to_string().len() > 1_400_000);
    let server = Server::limited(&(readers(api_version, kind, "spec") + &workloads()), &[]);
    assert_eq!(
        admitted(&server, "CRD", update("apiextensions.k8s.io", kind, &object))["metadata"]["labels"],
        all_labels()
    );
}

#[test]
fn a_pod_with_200_containers_passes() {
    let mut review: Value = serde_json::from_str(&bench_file("review.json")).unwrap();
    let containers = &mut review["request"]["object"]["spec"]["containers"];
    let copies =
        containers.as_array().unwrap().iter().cycle().cloned().zip(0..200).map(|(mut container, number)| {
            container["name"] = json!(format!("c{number}"));
            container
        });
    *containers = copies.collect();
    for workload in ["modrule.yaml", "kinitiras.yaml", "kyverno.yaml"] {
        let pod = admitted(&Server::limited(&bench_file(workload), &[]), workload, review.clone());
        let containers = pod["spec"]["containers"].as_array().unwrap();
        assert_eq!(containers.len(), 201, "{workload}");
        assert!(
            containers.iter().all(|it| !it["image"].as_str().unwrap().starts_with("docker.io/")),
            "{workload}"
        );
    }
}
