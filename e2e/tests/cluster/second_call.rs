//! The API server calls Stile again when a later webhook has changed the object.

use serde_json::{Value, json};
use stile_e2e::Stile;

use crate::world::*;

crate::tests![an_append_is_made_once_and_a_later_sidecar_is_mutated: Only::Local("the other webhook is on loopback")];

/// It goes first, as the proxy of a service mesh does, so every index means another container afterwards.
const MESH: &str = "
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: mesh, namespace: kubemod-system}
spec:
  type: Patch
  targetNamespaceRegex: .*
  match: [{select: $.kind, matchValue: Pod}]
  patch:
    - {op: replace, path: /spec/containers/1/image, value: pinned}
    - {op: add, path: /spec/containers/0, value: '{name: proxy, image: proxy}'}
";

/// Registers a second Stile, which serves from a file, as a webhook that is called after the first.
fn start_later_webhook(world: &World, folder: &std::path::Path) -> Stile {
    let secret = world.get("secret stile-tls -n stile-system");
    for file in ["tls.crt", "tls.key"] {
        let content = openssl::base64::decode_block(secret["data"][file].as_str().unwrap()).unwrap();
        std::fs::write(folder.join(file), content).unwrap();
    }
    std::fs::write(folder.join("mesh.yaml"), MESH).unwrap();
    let mut later =
        Stile::on_files(&folder.join("mesh.yaml"), &["--cert-dir", folder.to_str().unwrap()]).unwrap();
    later.wait_for("/readyz").unwrap();
    let entry = json!({
        "name": "mesh.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "clientConfig": {"url": format!("{}/mutate", later.url), "caBundle": secret["data"]["ca.crt"]},
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": world.namespace()}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}],
    });
    let configuration = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
        "metadata": {"name": "zz-mesh"}, "webhooks": [entry]});
    world.create(&configuration.to_string());
    world.eventually("the other webhook", || {
        let two = pod("name: a").replace("[{", "[{name: first, image: app}, {");
        world.dry_run(&two)["spec"]["containers"][0]["name"] == "proxy"
    });
    later
}

fn an_append_is_made_once_and_a_later_sidecar_is_mutated(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let _later = start_later_webhook(world, folder.path());
    let patching = |name: &str, patch: &str| {
        let spec = format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], patch: [{patch}]");
        mod_rule(&format!("name: {name}"), &spec)
    };
    let rules = r#"
        {name: argument, match: &pods {resources: {kinds: [Pod]}},
            mutate: {patchesJson6902: '[{op: add, path: /spec/containers/0/args/-, value: -v}]'}},
        {name: uid, match: *pods,
            mutate: {patchStrategicMerge: {metadata: {labels: {uid: "{{ request.object.metadata.uid || 'none' }}"}}}}},
        {name: each, match: *pods, mutate: {foreach: [{list: request.object.spec.containers, patchesJson6902: '[
            {op: add, path: "/spec/containers/{{ elementIndex }}/env/-", value: {name: SELF, value: "{{ element.name }}"}},
            {op: add, path: /spec/hostAliases/-, value: {ip: "10.0.0.{{ length(element.name) }}", hostnames: [a]}}]'}]}}"#;
    let policies = [
        patching("a-sidecar", "{op: add, path: /spec/containers/-1, value: '{name: logger, image: logger}'}"),
        patching(
            "b-mixed",
            "{op: add, path: /spec/tolerations/-1, value: '{key: spot, operator: Exists}'},
            {op: add, select: '$.spec.containers[*]', path: /spec/containers/#0/workingDir, value: /work}",
        ),
        kyverno("Policy", "appends", rules),
    ];
    world.enforce(&policies.concat());

    let written = pod("name: a").replace("image: app", "image: app, args: [-v]");
    for command in ["create --dry-run=server -f -", "apply --dry-run=server -f -", "apply --server-side -f -"]
    {
        let created = world.json(command, &written);
        let all = |list: &str, key: &str| -> Value {
            created["spec"][list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
        };
        assert_eq!(all("containers", "name"), json!(["proxy", "app", "logger"]), "{command}");
        assert_eq!(all("containers", "image"), json!(["proxy", "app", "pinned"]));
        // The client's own item is no earlier work.
        assert_eq!(all("containers", "args"), json!([null, ["-v", "-v"], null]));
        assert_eq!(all("containers", "workingDir"), json!(["/work", "/work", "/work"]));
        let own_names = ["proxy", "app", "logger"].map(|name| json!([{"name": "SELF", "value": name}]));
        assert_eq!(all("containers", "env"), json!(own_names));
        assert_eq!(all("hostAliases", "ip"), json!(["10.0.0.3", "10.0.0.6", "10.0.0.5"]));
        assert_eq!(
            all("tolerations", "key").as_array().unwrap().iter().filter(|key| *key == "spot").count(),
            1
        );
        assert_eq!(created["metadata"]["labels"]["uid"], "none");
        assert!(!created.to_string().contains("stile-"), "{created}");
    }
    world.run("delete mutatingwebhookconfiguration zz-mesh");
}
