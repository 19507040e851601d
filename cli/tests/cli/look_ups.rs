//! A loop that looks something up for each of its items.

use serde_json::{Value, json};

use super::*;

/// Applies a rule that reads a ConfigMap for each of `count` names, of which only `faulty` fails it.
fn apply(count: usize, faulty: Option<usize>, step: Value) -> Value {
    // Counting the ballast makes each item cost so much that running the loop again for each would spend the call.
    let ballast = json!({"key": "{{ length(request.object.spec.ballast[?@ == `0`]) }}", "operator": "Equals", "value": 500});
    let mut each = json!({
        "list": "request.object.spec.names",
        "context": [{"name": "found", "configMap": {"name": "{{ element }}", "namespace": "default"}}],
        "preconditions": {"all": [ballast, {"key": "{{ found.data.state }}", "operator": "Equals", "value": "faulty"}]},
    });
    json_patch::merge(&mut each, &step);
    let body = if step.get("deny").is_some() {
        json!({"validate": {"failureAction": "Enforce", "message": "{{ element }} is faulty", "foreach": [each]}})
    } else {
        json!({"mutate": {"foreach": [each]}})
    };
    let mut rule = json!({"name": "each", "match": {"resources": {"kinds": ["Fleet"]}}});
    json_patch::merge(&mut rule, &body);
    let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "p"}, "spec": {"rules": [rule]}});

    let name = |position: usize| format!("ship-{position}");
    let config_map = |position: usize| {
        let state = if Some(position) == faulty { "faulty" } else { "sound" };
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name(position)}, "data": {"state": state}})
    };
    let spec = json!({"names": (0..count).map(name).collect::<Value>(), "ballast": vec![0; 500]});
    let fleet =
        json!({"apiVersion": "example.com/v1", "kind": "Fleet", "metadata": {"name": "f"}, "spec": spec});
    let texts = [policy, fleet, (0..count).map(config_map).collect()].map(|value| value.to_string());
    let files = [("policy", &*texts[0]), ("fleet", &*texts[1]), ("cluster", &*texts[2])];
    let run = stile("apply fleet -p policy --cluster cluster -o report", &files, "");
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:#?}"))
}

#[test]
fn a_check_makes_256_at_linear_cost() {
    let report = apply(256, Some(255), json!({"deny": {}}));
    assert_eq!(report["errors"], json!([]));
    assert!(report["message"].as_str().unwrap().contains("ship-255 is faulty"), "{}", report["message"]);
    assert_eq!(apply(256, None, json!({"deny": {}}))["allowed"], true);
}

#[test]
fn a_mutation_does_too() {
    let merge = json!({"patchStrategicMerge": {"metadata": {"labels": {"faulty": "{{ element }}"}}}});
    let report = apply(256, Some(200), merge);
    assert_eq!(
        report["object"]["metadata"]["labels"],
        json!({"faulty": "ship-200"}),
        "{}",
        report["message"]
    );
}

#[test]
fn one_more_is_refused_unless_the_loop_ends_before_it() {
    let report = apply(257, None, json!({"deny": {}}));
    assert!(report["message"].as_str().unwrap().contains("the limit of 256 look-ups was exceeded"));
    let report = apply(1000, Some(3), json!({"deny": {}}));
    assert_eq!(report["errors"], json!([]));
    assert!(report["message"].as_str().unwrap().contains("ship-3 is faulty"), "{}", report["message"]);
}
