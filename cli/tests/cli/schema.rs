//! `stile schema` describes what Stile accepts.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;

use crate::stile;

fn schema(kind: &str) -> Value {
    serde_json::from_str(&stile(&format!("schema {kind}"), &[], "").stdout).unwrap()
}

#[test]
fn every_kind_is_described_in_plain_json_schema() {
    let all = schema("");
    let branches = all["allOf"].as_array().unwrap().iter();
    let kinds: BTreeSet<_> =
        branches.map(|it| it["if"]["properties"]["kind"]["const"].as_str().unwrap()).collect();
    assert_eq!(
        kinds,
        PolicyKind::ALL
            .into_iter()
            .chain(PolicyKind::BUILT_IN)
            .map(PolicyKind::name)
            .chain(["PolicyTest"])
            .collect()
    );
    let text = all.to_string();
    assert!(!text.contains(r#""nullable":true"#) && !text.contains(r#""x-kubernetes-"#));

    let mod_rule = schema("modrule");
    assert_eq!(mod_rule["properties"]["kind"]["enum"], json!(["ModRule"]));
    let spec = &mod_rule["allOf"][0]["then"]["properties"]["spec"];
    assert_eq!(spec["additionalProperties"], false);
    assert_eq!(spec["properties"]["rejectMessage"]["type"], json!(["string", "null"]));
    let kyverno = &schema("ClusterPolicy")["allOf"][0];
    assert_eq!(
        kyverno["if"]["properties"]["apiVersion"]["enum"],
        json!(["kyverno.io/v1", "kyverno.io/v2beta1"])
    );
    assert_eq!(kyverno["then"]["properties"]["spec"]["additionalProperties"], false);
    stile("schema Pod", &[], "").assert_could_not_run("possible values: CleanupPolicy, ");
}

#[test]
fn the_schema_of_a_suite_has_the_fields_that_stile_reads() {
    let suite = json!({
        "apiVersion": "stile.dev/v1alpha1", "kind": "PolicyTest", "metadata": {}, "policies": ["p.yaml"],
        "settings": {}, "http": [{"url": "https://example.com"}],
        "cases": [{"name": "c", "resource": "r.yaml", "request": {}, "expect": {"allowed": true}}],
    });
    let files =
        |suite: &Value| [("s.yaml", suite.to_string()), ("p.yaml", String::new()), ("r.yaml", String::new())];
    let root = &schema("PolicyTest")["allOf"][0]["then"];
    for map in ["", "/metadata", "/settings", "/http/0", "/cases/0", "/cases/0/request", "/cases/0/expect"] {
        let mut suite = suite.clone();
        suite.pointer_mut(map).unwrap()["zzzzzzzz"] = json!(1);
        let files = files(&suite);
        let refusal = stile("test s.yaml", &files.each_ref().map(|(name, text)| (*name, &**text)), "").stderr;
        let (_, known) =
            refusal.split_once("the known ones are ").unwrap_or_else(|| panic!("{map}: {refusal}"));
        let steps = map.split('/').skip(1);
        let described =
            steps.fold(root, |it, step| if step == "0" { &it["items"] } else { &it["properties"][step] });
        let described: BTreeSet<_> =
            described["properties"].as_object().unwrap().keys().map(String::as_str).collect();
        assert_eq!(described, known.trim().split(", ").collect(), "{map}");
    }
}
