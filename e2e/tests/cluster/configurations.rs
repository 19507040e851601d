//! Others write to the webhook configurations too: administrators, backups, platforms and GitOps tools.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    what_another_manager_adds_switches_no_policy_off,
    a_restored_backup_leaves_no_stale_entry,
    a_platforms_expressions_reach_new_entries_and_a_sync_changes_nothing,
];

const MUTATING: &str = "mutatingwebhookconfiguration stile";
const BOTH: &str = "mutatingwebhookconfiguration/stile validatingwebhookconfiguration/stile";

/// Fails closed, and appends, so an object shows how often it ran.
fn appending(name: &str, kind: &str) -> String {
    let append = "{op: add, path: /metadata/finalizers/-, value: example.com/marked}";
    let spec = format!(
        "resourceSelectors: [{{apiVersion: v1, kind: {kind}}}], overrideRules: [{{overriders: {{plaintext: [{append}]}}}}]"
    );
    kinitiras("OverridePolicy", name, &spec)
}

fn appends(world: &World) -> usize {
    let object = world.dry_run(&config_map("name: a, finalizers: [example.com/own]"));
    object["metadata"]["finalizers"].as_array().unwrap().len() - 1
}

/// The mutating entries, less the address, whose path changes.
fn mutating_entries(world: &World) -> Vec<Value> {
    let mut entries = world.get(MUTATING)["webhooks"].as_array().cloned().unwrap_or_default();
    for entry in &mut entries {
        entry["clientConfig"].take();
    }
    entries
}

fn patch(world: &World, operations: Value) {
    let command = format!("patch {MUTATING} --type json --patch-file /dev/stdin");
    world.kubectl.run(&command, &operations.to_string()).unwrap();
}

fn what_another_manager_adds_switches_no_policy_off(world: &mut World) {
    world.enforce(&appending("mark", "ConfigMap"));
    let (before, stored) = (mutating_entries(world), world.get(MUTATING)["webhooks"][0].take());
    let copy = |name: &str| {
        let mut copy = stored.clone();
        copy["name"] = name.into();
        copy
    };
    let expression = "/webhooks/0/namespaceSelector/matchExpressions/-";
    for (path, value) in [
        ("/webhooks/0/matchConditions", json!([{"name": "off", "expression": "false"}])),
        ("/webhooks/0/objectSelector", json!({"matchLabels": {"never": "x"}})),
        ("/webhooks/0/namespaceSelector/matchLabels", json!({"never": "x"})),
        (expression, json!({"key": "never", "operator": "Exists"})),
        (expression, json!({"key": "kubernetes.io/metadata.name", "operator": "DoesNotExist"})),
        ("/webhooks/-", copy("mutate-fail-9.stile.dev")),
        ("/webhooks/0", copy("other.example.com")),
    ] {
        patch(world, json!([{"op": "add", "path": path, "value": value}]));
        world.eventually(&format!("{value} to go from {path}"), || mutating_entries(world) == before);
        world.eventually("the policy to run once", || appends(world) == 1);
    }
}

fn a_restored_backup_leaves_no_stale_entry(world: &mut World) {
    let check = r#"resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], validateRules: [{cue: "validate: valid: true"}]"#;
    world.enforce(&(appending("mark", "ConfigMap") + &kinitiras("ClusterValidatePolicy", "gone", check)));
    let backup = world.run(&format!("get {BOTH} -o json"));
    world.run(&format!("delete {BOTH}"));
    world.run("delete clustervalidatepolicy gone");
    world.kubectl.run("create -f -", &backup).unwrap();
    world.wait_for_entries(&["mutate-fail-1.stile.dev", "policies.stile.dev"]);

    // The entry that the backup's manager owns makes way for one of another name.
    world.run("annotate overridepolicy mark stile.dev/failure-policy=Ignore");
    world.wait_for_entries(&["mutate-ignore-1.stile.dev", "policies.stile.dev"]);
    world.eventually("the policy to run once", || appends(world) == 1);
}

fn a_platforms_expressions_reach_new_entries_and_a_sync_changes_nothing(world: &mut World) {
    world.enforce(&labelling("paint", "Secret", "colour", "red"));
    let added = json!({"key": "kubernetes.azure.com/managedby", "operator": "NotIn", "values": ["aks"]});
    let path = "/webhooks/0/namespaceSelector/matchExpressions/-";
    patch(world, json!([{"op": "add", "path": path, "value": added}]));
    world.enforce(&appending("mark", "ConfigMap"));
    world.run("delete modrule paint");
    world.wait_for_entries(&["mutate-fail-1.stile.dev", "policies.stile.dev"]);
    let entries = mutating_entries(world);
    assert_eq!(entries[0]["namespaceSelector"]["matchExpressions"].as_array().unwrap()[1..], [added]);

    // What a GitOps tool or Helm sends. A conflict with Stile's fields would fail it.
    let sync = "apply --filename config/stile.yaml --selector app.kubernetes.io/component=webhook";
    for flags in [" --server-side --field-manager gitops", ""] {
        let synced = world.json(&format!("{sync}{flags}"), "");
        assert_eq!(synced["items"][0]["webhooks"][0]["namespaceSelector"], entries[0]["namespaceSelector"]);
    }
    let generation = || world.get(MUTATING)["metadata"]["generation"].take();
    world.eventually("the writes to end", || {
        let before = generation();
        std::thread::sleep(std::time::Duration::from_secs(1));
        generation() == before
    });
    assert_eq!((mutating_entries(world), appends(world)), (entries, 1));
}
