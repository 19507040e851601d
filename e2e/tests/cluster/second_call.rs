//! The API server calls Stile again when the object has changed since its reply.

use serde_json::{Value, json};
use stile_e2e::Stile;

use crate::world::*;

crate::tests![
    an_append_is_made_once_and_a_later_sidecar_is_mutated: Only::Local("the other webhook is on loopback"),
    a_second_call_does_only_what_a_later_webhook_calls_for: Only::Local("the other webhook is on loopback"),
    a_policy_in_cel_runs_again_only_if_it_asks_to: Only::Local("the other webhook is on loopback"),
    a_token_mount_leaves_the_result_of_one_pass,
];

/// It goes first, as the proxy of a service mesh does, so every index means another container afterwards.
pub(crate) const MESH: &str = "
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
pub(crate) fn start_later_webhook(world: &World, folder: &std::path::Path, mesh: &str) -> Stile {
    let secret = world.get("secret stile-tls -n stile-system");
    for file in ["tls.crt", "tls.key"] {
        let content = openssl::base64::decode_block(secret["data"][file].as_str().unwrap()).unwrap();
        std::fs::write(folder.join(file), content).unwrap();
    }
    std::fs::write(folder.join("mesh.yaml"), mesh).unwrap();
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
        let two = pod("name: a").replace("[{", "[{name: first, image: app, args: [a]}, {");
        world.dry_run(&two)["spec"]["containers"][0]["name"] == "proxy"
    });
    later
}

fn patching(name: &str, patch: &str) -> String {
    let spec = format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], patch: [{patch}]");
    mod_rule(&format!("name: {name}"), &spec)
}

/// A Kyverno policy for Pods, with a rule for each mutation.
fn mutating(name: &str, mutations: &[&str]) -> String {
    let rule =
        |(at, body)| format!("{{name: r{at}, match: {{resources: {{kinds: [Pod]}}}}, mutate: {{{body}}}}}");
    kyverno("Policy", name, &mutations.iter().enumerate().map(rule).collect::<Vec<_>>().join(", "))
}

fn each(pod: &Value, list: &str, key: &str) -> Value {
    pod["spec"][list].as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

const ADD_LOG: &str = "{op: add, path: /spec/containers/-1, value: '{name: log, image: log}'}";
const PREFIX: &str = "{op: replace, select: '$.spec.containers[*].image', path: '/spec/containers/#0/image',
    value: 'mirror/{{ .SelectedItem }}'}";
const LOG_FOR_EACH: &str = "{op: add, select: '$.spec.containers[*].name', path: /spec/containers/-1,
    value: '{name: {{ .SelectedItem }}-log, image: log}'}";
const MERGE_LOG: &str = "patchStrategicMerge: {spec: {containers: [{name: log, image: log}]}}";
const RESET_ARGS: &str =
    "patchStrategicMerge: {spec: {containers: [{name: app, args: [--base]}, {name: log, image: log}]}}";
const MERGE_RANDOM: &str =
    r#"patchStrategicMerge: {spec: {containers: [{name: "r-{{ random('[a-z]{8}') }}", image: log}]}}"#;

fn for_each_container(body: &str) -> String {
    format!("foreach: [{{list: request.object.spec.containers, {body}}}]")
}

fn merge_for_each(container: &str) -> String {
    for_each_container(&format!("patchStrategicMerge: {{spec: {{containers: [{container}]}}}}"))
}

/// Checks one member of each container, by name, of a Pod that is created under these policies alone.
#[track_caller]
fn assert_gives(world: &World, policies: &str, key: &str, expected: Value) {
    let created = created_under(world, policies);
    let containers = created["spec"]["containers"].as_array().unwrap();
    let found = containers.iter().map(|it| (it["name"].as_str().unwrap().to_owned(), it[key].clone()));
    assert_eq!(Value::Object(found.collect()), expected, "{policies}");
}

fn created_under(world: &World, policies: &str) -> Value {
    let written = pod("name: a").replace("image: app", "image: app, args: [a, b, c]");
    // A token's mount has a random name.
    let outline = || {
        let pod = world.dry_run(&written);
        ["name", "image", "args", "workingDir"].map(|key| each(&pod, "containers", key))
    };
    let plain = outline();
    world.enforce(policies);
    let created = world.dry_run(&written);
    assert!(!created.to_string().contains("stile-"), "{created}");
    world.kubectl.run("delete -f -", &yaml(policies)).unwrap();
    world.eventually("the policies to go", || outline() == plain);
    created
}

/// The ServiceAccount plugin mounts a token in a container that a rule has added, which is reason enough.
fn a_token_mount_leaves_the_result_of_one_pass(world: &mut World) {
    let append = "patchesJson6902: '[{op: add, path: /spec/containers/0/args/-, value: --tls}]'";
    let args = json!({"app": ["--base", "--tls"], "log": null});
    assert_gives(world, &mutating("args", &[RESET_ARGS, append]), "args", args);

    let prefix = merge_for_each(r#"{name: "{{ element.name }}", image: "mirror/{{ element.image }}"}"#);
    for policy in
        [patching("first", &format!("{PREFIX}, {ADD_LOG}")), mutating("first", &[&prefix, MERGE_LOG])]
    {
        assert_gives(world, &policy, "image", json!({"app": "mirror/app", "log": "log"}));
    }
    let images = json!({"app": "mirror/app", "log": "mirror/log"});
    assert_gives(world, &mutating("last", &[MERGE_LOG, &prefix]), "image", images);

    let sidecar = r#"{name: "{{ element.name }}-log", image: log}"#;
    let patch = for_each_container(&format!(
        "patchesJson6902: '[{{op: add, path: /spec/containers/-, value: {sidecar}}}]'"
    ));
    for policy in [
        patching("each", LOG_FOR_EACH),
        mutating("patch", &[&patch]),
        mutating("merge", &[&merge_for_each(sidecar)]),
    ] {
        assert_gives(world, &policy, "image", json!({"app": "app", "app-log": "log"}));
    }

    let created = created_under(world, &mutating("random", &[MERGE_RANDOM]));
    assert_eq!(created["spec"]["containers"].as_array().unwrap().len(), 2, "{created}");

    // The first rule comes too early to see the sidecar, and the second fails on its own result.
    let early = "patchStrategicMerge: {spec: {containers: [{(name): log, workingDir: /early}]}}";
    let once = "patchesJson6902: '[{op: test, path: /spec/containers/0/image, value: app},
        {op: replace, path: /spec/containers/0/image, value: new}]'";
    let policy = mutating("early", &[early, once, MERGE_LOG]);
    assert_gives(world, &policy, "workingDir", json!({"app": null, "log": null}));
}

fn a_second_call_does_only_what_a_later_webhook_calls_for(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let mesh = MESH.replace(
        "{op: replace, path: /spec/containers/1/image, value: pinned}",
        "{op: replace, path: /spec/containers/0/image, value: '{{ (index .Target.spec.containers 0).image }}@sha'}
    - {op: add, path: /spec/containers/0/workingDir, value: /mesh}
    - {op: add, path: /spec/containers/0/args/-1, value: m}
    - {op: add, path: /metadata/labels/meshed, value: here}
    - {op: add, path: /metadata/labels/note, value: 'l{{ with .Target.metadata.uid }}{{ len . }}{{ end }}'}",
    );
    let mesh = mesh.replace("image: proxy", "image: proxy, args: [p, q]");
    let _later = start_later_webhook(world, folder.path(), &mesh);

    // The last container is the same in both calls, and the first is not.
    for container in [-1, 0] {
        let remove =
            patching("remove", &format!("{{op: remove, path: /spec/containers/{container}/args/0}}"));
        assert_gives(world, &remove, "args", json!({"proxy": ["p", "q"], "app": ["b", "c", "m"]}));
    }
    let remove = patching(
        "remove",
        "{op: remove, select: '$.spec.containers[*]', path: '/spec/containers/#0/args/0'}",
    );
    assert_gives(world, &remove, "args", json!({"proxy": ["q"], "app": ["b", "c", "m"]}));
    let images = json!({"proxy": "mirror/proxy", "app": "mirror/app@sha", "log": "log"});
    assert_gives(world, &patching("prefix", &format!("{PREFIX}, {ADD_LOG}")), "image", images);
    let images = json!({"proxy": "proxy", "app": "app@sha", "app-log": "log", "proxy-log": "log"});
    assert_gives(world, &patching("each", LOG_FOR_EACH), "image", images);
    let created = created_under(world, &mutating("random", &[MERGE_RANDOM]));
    assert_eq!(created["spec"]["containers"].as_array().unwrap().len(), 3, "{created}");

    let set = "patchStrategicMerge: {spec: {containers: [{name: app, workingDir: /base}]}}";
    let extend =
        merge_for_each(r#"{name: "{{ element.name }}", workingDir: "{{ element.workingDir || '' }}/more"}"#);
    let folders = json!({"proxy": "/more", "app": "/base/more"});
    assert_gives(world, &mutating("overwritten", &[set, &extend]), "workingDir", folders);

    let late = "type: Patch, match: [{select: $.metadata.labels.meshed, matchValue: here}], patch";
    let policies = mod_rule("name: a-late", &format!("{late}: [{ADD_LOG}]")) + &patching("b-prefix", PREFIX);
    let images = json!({"proxy": "mirror/proxy", "app": "mirror/app@sha", "log": "mirror/log"});
    assert_gives(world, &policies, "image", images);

    let constant = created_under(world, &mutating("constant", &[set]));
    assert_eq!(constant["metadata"]["labels"]["note"], "l");
    // The variables are too many to note, but the containers are not.
    world.enforce(&patching("prefix", PREFIX));
    let variables: Vec<_> = (0..2000).map(|at| json!({"name": format!("V{at}")})).collect();
    let large = world
        .dry_run(&pod("name: a").replace("image: app", &format!("image: app, env: {}", json!(variables))));
    assert_eq!(each(&large, "containers", "image"), json!(["mirror/proxy", "mirror/app@sha"]));
    let length: usize =
        large["metadata"]["labels"]["note"].as_str().unwrap().trim_start_matches('l').parse().unwrap();
    assert!(length < 200, "{length}");
    world.run("delete mutatingwebhookconfiguration zz-mesh");
}

fn an_append_is_made_once_and_a_later_sidecar_is_mutated(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let _later = start_later_webhook(world, folder.path(), MESH);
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
        let all = |list, key| each(&created, list, key);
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

fn a_policy_in_cel_runs_again_only_if_it_asks_to(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let _later = start_later_webhook(world, folder.path(), MESH);
    let counting = |name: &str, reinvocation: &str| {
        let labels = cel_labels(&format!("{{'{name}': string(size(object.spec.containers))}}"));
        let spec = format!("reinvocationPolicy: {reinvocation}, {labels}");
        cel("MutatingPolicy", name, "CREATE", "pods", &spec)
    };
    world.enforce(&(counting("once", "Never") + &counting("again", "IfNeeded")));
    let stored = world.dry_run(&pod("name: a").replace("[{", "[{name: first, image: app}, {"));
    world.run("delete mutatingwebhookconfiguration zz-mesh");
    assert_eq!(stored["metadata"]["labels"], json!({"again": "3", "once": "2"}));
}
