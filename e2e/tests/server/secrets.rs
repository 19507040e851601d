//! Only the patch has the value of a Secret that a rule has looked up.

use super::*;

/// The password is `hunter2-swordfish`.
const SECRET: &str =
    "{apiVersion: v1, kind: Secret, metadata: {name: db}, data: {password: aHVudGVyMi1zd29yZGZpc2g=}}";

fn reading(name: &str, mode: &str, body: &str) -> String {
    let call = "{urlPath: /api/v1/namespaces/default/secrets/db, jmesPath: base64_decode(data.password)}";
    format!(
        "---\n{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: {name}, annotations: {{stile.dev/mode: {mode}}}}},
          spec: {{validationFailureAction: Enforce, failurePolicy: Ignore, rules: [{{name: r,
            match: {{resources: {{kinds: [ConfigMap]}}}}, context: [{{name: it, apiCall: {call}}}], {body}}}]}}}}\n"
    )
}

#[test]
fn no_message_and_no_log_line_has_the_value_of_a_secret() {
    let cluster = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&cluster, SECRET).unwrap();
    let denial = "validate: {message: 'is {{to_upper(it)}}', deny: {}}";
    let policies = [
        reading("a", "enforce", "mutate: {patchStrategicMerge: {data: {'{{it}}': '{{it}}'}}}"),
        reading(
            "b",
            "enforce",
            r#"mutate: {foreach: [{list: '[it]', patchesJson6902: '[{op: test, path: "/data/{{it}}/x", value: 1}]'}]}"#,
        ),
        reading("c", "enforce", denial),
        reading("d", "warn", denial),
        reading("e", "audit", "mutate: {patchStrategicMerge: {data: {'{{it}}': x}}}"),
    ];
    let server = Server::start(&policies.concat(), &[&format!("--cluster={}", cluster.path().display())]);
    let review = review(
        "ConfigMap",
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {}}),
    );

    let (mut mutated, checked) = (server.ask("/mutate", &review), server.ask("/validate", &review));
    let whole = json!([{"op": "add", "path": "/data/hunter2-swordfish", "value": "hunter2-swordfish"}]);
    assert_eq!(patch_of(&mutated), whole);
    mutated["patch"].take();
    let log = server.stile.log();
    for (output, part) in [
        (mutated["warnings"].to_string(), "/data/(hidden)"),
        (checked["status"].to_string(), "is (HIDDEN) (worded with Secret values hidden)"),
        (checked["warnings"].to_string(), "would deny this: is (HIDDEN)"),
        (log.clone(), r#"paths=["/data/(hidden)"]"#),
        (log.clone(), "rule failed"),
        (log.clone(), "would have changed"),
    ] {
        assert!(output.contains(part), "`{part}` is not in {output}");
    }
    let all = format!("{mutated}{checked}{log}").to_lowercase();
    assert!(!all.contains("hunter") && !all.contains("swordfish"), "{all}");
}
