//! Tests on files of KubeMod's and kinitiras's own, which are kept outside this repository. Without them these tests are
//! listed as ignored.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    the_cue_examples_of_the_manual_run,
    policies_stored_under_the_original_crds_survive_install,
    shadow_and_then_coexist_on_the_original_crds
];

pub(crate) fn folder() -> PathBuf {
    stile_e2e::repository().join("../shared")
}

fn the_cue_examples_of_the_manual_run(world: &mut World) {
    let manual = std::fs::read_to_string(folder().join("manuals/kinitiras.md")).unwrap();
    let blocks = manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next());
    let examples: Vec<_> =
        blocks.filter(|block| block.contains("cue: |") && !block.contains("kind:")).collect();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let mut spec = stile_yaml::documents(example).unwrap().remove(0).value;
        spec["resourceSelectors"] =
            json!([{"apiVersion": "v1", "kind": "ConfigMap", "namespace": world.namespace()}]);
        let kind =
            if spec["validateRules"].is_null() { "ClusterOverridePolicy" } else { "ClusterValidatePolicy" };
        world.enforce(&json!({"apiVersion": "policy.kcloudlabs.io/v1alpha1", "kind": kind, "metadata": {"name": "manual"}, "spec": spec}).to_string());
    }
    for (name, protected) in [("kept", "true"), ("loose", "false")] {
        let stored =
            world.create(&config_map(&format!("name: {name}, labels: {{xxx.io/no-delete: '{protected}'}}")));
        assert_eq!(stored["metadata"]["annotations"], json!({"added-by": "cue"}));
    }
    assert_has(
        &world.refusal("delete configmap kept", ""),
        "ClusterValidatePolicy manual: operation rejected",
    );
    world.run("delete configmap loose");
}

/// A value with something in every field that a schema has.
fn specimen(schema: &Value) -> Value {
    match (schema["type"].as_str(), &schema["properties"]) {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        _ if schema["allOf"].is_array() => specimen(&schema["allOf"][0]),
        _ if schema["format"] == "date-time" => json!("2030-01-01T00:00:00Z"),
        (_, Value::Object(properties)) => {
            properties.iter().map(|(name, property)| (name, specimen(property))).collect()
        }
        (Some("object"), _) => json!({"key": specimen(&schema["additionalProperties"])}),
        (Some("array"), _) => json!([specimen(&schema["items"])]),
        (Some("integer"), _) => json!(1),
        (Some("boolean"), _) => json!(true),
        (None, _) if schema["x-kubernetes-int-or-string"] != true => json!({"any": ["json", 1]}),
        _ => json!("1"),
    }
}

/// Leaves Stile down, and gives their texts.
fn swap_in_the_original_crds(world: &mut World) -> Vec<String> {
    world.stile.stop().unwrap();
    assert!(world.make(&["uninstall", "FORCE=1"]).succeeded);
    let files = std::fs::read_dir(folder().join("compat/crds")).unwrap();
    let texts: Vec<_> = files.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    world.kubectl.run("create -f -", &texts.concat()).unwrap();
    world.wait_for_crds();
    world.eventually("the kinds to be served", || world.attempt("get modrules,op,cop,cvp", "").succeeded);
    texts
}

fn shadow_and_then_coexist_on_the_original_crds(world: &mut World) {
    swap_in_the_original_crds(world);
    crate::beside::shadow_and_then_coexist_once_stopped(world);
    assert!(world.make(&["install"]).succeeded);
}

fn policies_stored_under_the_original_crds_survive_install(world: &mut World) {
    let mut specimens = String::new();
    for text in swap_in_the_original_crds(world) {
        let crd = serde_json::from_str::<Value>(&text).unwrap()["spec"].take();
        let version = &crd["versions"][0];
        specimens += &json!({
            "apiVersion": format!("{}/{}", crd["group"].as_str().unwrap(), version["name"].as_str().unwrap()),
            "kind": crd["names"]["kind"],
            "metadata": {"name": "every-field"},
            "spec": specimen(&version["schema"]["openAPIV3Schema"]["properties"]["spec"]),
        })
        .to_string();
    }
    // They are older than Stile, which would refuse a namespaced policy while it is down.
    world.run(r#"patch validatingwebhookconfiguration stile --type merge --patch {"webhooks":null}"#);
    world.eventually("the API server to stop calling", || {
        world.attempt("create --dry-run=server -f -", &specimens).succeeded
    });
    world.kubectl.run("create -f -", &specimens).unwrap();
    world.run("apply -f examples/policies -f examples/kinitiras/condition.yaml -f examples/kinitiras/tolerations.yaml");
    let specs = |world: &World| -> Vec<Value> {
        world.get("modrules,op,cop,cvp --all-namespaces")["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|policy| policy["spec"].clone())
            .collect()
    };
    let before = specs(world);
    assert_eq!(before.len(), 9);

    let installed = world.make(&["install"]);
    assert!(installed.succeeded, "{}", installed.stderr);
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    world.run("wait --for condition=Ready -f examples/policies -f examples/kinitiras/condition.yaml -f examples/kinitiras/tolerations.yaml");
    // Writing a status stores the whole object again, under the new schema.
    for kind in ["modrule", "op", "cop", "cvp"] {
        world.wait_for_reason(&format!("{kind} every-field"), "Invalid");
    }
    assert_eq!(specs(world), before);
    assert_eq!(world.dry_run(&pod("name: a"))["spec"]["tolerations"][0]["key"], "example.com/spot");
    assert_eq!(
        world.json("create --dry-run=server -f examples/resources/deployment.yaml", "")["spec"]["revisionHistoryLimit"],
        3
    );
}
