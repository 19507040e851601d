//! What Stile knows of Kubernetes' own kinds, held against a real API server.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stile_api::schema::Kind;
use stile_e2e::{SCHEMA_TABLE_PATH, repository, schema_table};
use stile_engine::object::guards::immutable_fields;

use crate::world::*;

crate::tests![
    the_table_is_that_of_the_api_server: Only::Local("the table is made from the pinned control plane"); Only::Since(34, "the schema that the table has"),
    a_rule_changes_just_what_the_api_server_lets_a_client_change: Only::Local("it makes Nodes, and depends on the version"),
    a_deployment_with_a_sidecar_keeps_one_replica_set,
];

fn the_table_is_that_of_the_api_server(_: &mut World) {
    let committed = std::fs::read_to_string(repository().join(SCHEMA_TABLE_PATH)).unwrap();
    assert!(schema_table().unwrap() == committed, "run `make schema`");
}

/// Each change of `updates.yaml` is sent once by a client, and once by a rule during an unrelated update.
fn a_rule_changes_just_what_the_api_server_lets_a_client_change(world: &mut World) {
    let entries = stile_yaml::first_value(include_str!("updates.yaml"), &Default::default()).unwrap();
    let (entries, absent): (Vec<_>, Vec<_>) = entries
        .as_array()
        .unwrap()
        .iter()
        .partition(|entry| world.has(entry["object"]["kind"].as_str().unwrap()));
    let name = |object: &Value| format!("{}/{}", object["kind"], object["metadata"]["name"]).replace('"', "");
    let patch = |world: &World, object: &Value, flags: &str, patch: Value| {
        let arguments = format!("patch {} {flags} --patch-file /dev/stdin -o json", name(object));
        world.attempt(&arguments, &patch.to_string())
    };
    let mut selectors = Vec::new();
    for entry in &entries {
        let object = &entry["object"];
        world.create(&object.to_string());
        if let Some(status) = entry.get("status") {
            assert!(
                patch(world, object, "--type merge --subresource status", json!({"status": status}))
                    .succeeded
            );
        }
        selectors.push(json!({"apiVersion": object["apiVersion"], "kind": object["kind"]}));
    }
    world.wait_for_crds();
    let program = r#"import "encoding/json"
        object: _ @tag(object)
        patches: *json.Unmarshal(object.metadata.annotations.change) | []"#;
    let rule = json!({"targetOperations": ["UPDATE"], "overriders": {"cue": program}});
    let policy = json!({
        "apiVersion": "policy.kcloudlabs.io/v1alpha1",
        "kind": "ClusterOverridePolicy",
        "metadata": {"name": "as-told", "annotations": {"stile.dev/failure-policy": "Ignore"}},
        "spec": {"resourceSelectors": selectors, "overrideRules": [rule]},
    });
    world.enforce(&policy.to_string());

    let (mut faults, mut refused) = (Vec::new(), BTreeSet::new());
    for entry in &entries {
        let object = &entry["object"];
        for change in entry["changes"].as_array().unwrap() {
            let values = change.as_object().unwrap();
            if !values.keys().all(|path| world.has(path)) {
                continue;
            }
            let operations: Value = values
                .iter()
                .map(|(path, value)| json!({"op": "add", "path": path, "value": value}))
                .collect();
            let by_client = patch(world, object, "--type json --dry-run=server", operations.clone());
            let telling = json!({"metadata": {"annotations": {"change": operations.to_string()}}});
            let by_rule = patch(world, object, "--type merge --dry-run=server", telling);
            let has_same_values = || {
                let [a, b] =
                    [&by_client, &by_rule].map(|it| serde_json::from_str::<Value>(&it.stdout).unwrap());
                values.keys().all(|path| a.pointer(path) == b.pointer(path))
            };
            let is_warned = by_rule.stderr.contains("as-told");
            if !by_rule.succeeded
                || is_warned == by_client.succeeded
                || by_client.succeeded && !has_same_values()
            {
                faults.push(format!(
                    "{} {change}\n  client: {}\n  rule: {}",
                    name(object),
                    by_client.stderr,
                    by_rule.stderr
                ));
            }
            if by_rule.stderr.contains("was left out") {
                refused.extend(values.keys().map(|path| (object["kind"].as_str().unwrap(), path.as_str())));
            }
        }
    }
    world.run("delete clusteroverridepolicy as-told");
    for object in entries.iter().map(|entry| &entry["object"]) {
        world.run(&format!("delete {} --wait=false", name(object)));
        // No controller runs that would release a volume or a claim. Any other object has gone by now.
        patch(world, object, "--type merge", json!({"metadata": {"finalizers": null}}));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let of_every_kind: Vec<_> = immutable_fields("", "").map(|field| field.path).collect();
    for kind in
        Kind::all().iter().filter(|kind| absent.iter().all(|entry| entry["object"]["kind"] != kind.name))
    {
        for field in immutable_fields(kind.group, kind.name) {
            let is_for_kind = |own: &str| own == kind.name || of_every_kind.contains(&field.path);
            let is_tried = refused.iter().any(|(own, path)| is_for_kind(own) && path.starts_with(field.path));
            assert!(
                is_tried || !world.has(field.path),
                "updates.yaml has no refused change to {} of a {}",
                field.path,
                kind.name
            );
        }
    }
}

fn a_deployment_with_a_sidecar_keeps_one_replica_set(world: &mut World) {
    let sidecar = "{name: agent, image: agent, ports: [{containerPort: 9}], resources: {limits: {cpu: 0.5}}}";
    let patch = format!(
        "[{{op: add, path: /spec/template/spec/containers/-1, value: '{sidecar}'}},
          {{op: add, path: /spec/template/spec/tolerations/-1, value: '{{key: spot, operator: Exists}}'}}]"
    );
    let spec = "match: [{select: $.kind, matchValues: [Deployment, ReplicaSet]}]";
    world.enforce(&mod_rule("name: inject", &format!("type: Patch, {spec}, patch: {patch}")));

    world.run("create deployment web --image app");
    for (change, replicas) in
        [("label deployment web a=b", 1), (r#"patch deployment web -p {"spec":{"replicas":2}}"#, 2)]
    {
        world.run(change);
        world.eventually("the Deployment's Pods", || {
            world.get("deployment web")["status"]["updatedReplicas"] == replicas
        });
    }
    let replica_sets = world.get("replicasets")["items"].take();
    let pod = &replica_sets[0]["spec"]["template"]["spec"];
    let lengths =
        [&replica_sets, &pod["containers"], &pod["tolerations"]].map(|list| list.as_array().unwrap().len());
    assert_eq!(lengths, [1, 2, 1]);
}
