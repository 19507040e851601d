//! `stile krm` and `stile post-render` on their own. `renderers.rs` has them behind kustomize and Helm.

use serde_json::{Value, json};

use crate::{Run, stile};

/// Replaces all annotations with their number, and refuses the name `bad`.
const POLICY: &str = r#"
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p}
spec:
  validationFailureAction: Enforce
  rules:
    - name: count
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      mutate:
        patchesJson6902: |
          - op: add
            path: /metadata/annotations
            value: {seen: "n{{ length(request.object.metadata.annotations || '') }}"}
    - name: name
      match: {any: [{resources: {kinds: [ConfigMap]}}]}
      validate: {message: bad name, pattern: {metadata: {name: "!bad"}}}
"#;

fn config_map(name: &str, annotations: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "annotations": annotations}})
}

fn list(items: Value) -> Value {
    json!({"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": items})
}

fn run(command: &str, input: impl ToString) -> Run {
    stile(&format!("{command} -p p.yaml"), &[("p.yaml", POLICY)], &input.to_string())
}

fn printed(run: &Run) -> Value {
    stile_yaml::documents(&run.stdout).unwrap().pop().unwrap_or_else(|| panic!("{run:#?}")).value
}

#[test]
fn the_tools_own_annotations_are_hidden_from_policies_and_kept() {
    let (index, file) = ("internal.config.kubernetes.io/index", "postrenderer.helm.sh/postrender-filename");
    let local = config_map("bad", json!({"config.kubernetes.io/local-config": "true"}));
    let krm = printed(&run("krm", list(json!([local, config_map("a", json!({index: "1", "own": ""}))]))));
    assert_eq!(krm["items"], json!([local, config_map("a", json!({"seen": "n1", index: "1"}))]));
    assert_eq!(krm["results"], json!([]));

    let helm = printed(&run("post-render -n shop", config_map("a", json!({file: "a.yaml"}))));
    assert_eq!(helm, config_map("a", json!({"seen": "n0", file: "a.yaml"})));
}

#[test]
fn a_denial_is_a_result_and_changes_no_item() {
    let origin = json!({"internal.config.kubernetes.io/path": "maps.yaml", "internal.config.kubernetes.io/index": "1"});
    let items = json!([config_map("a", json!({})), config_map("bad", origin)]);
    let denied = run("krm", list(items.clone()));
    let result = json!({
        "message": "validation error: bad name. rule name failed at path /metadata/name/",
        "severity": "error",
        "resourceRef": {"apiVersion": "v1", "kind": "ConfigMap", "name": "bad"},
        "tags": {"rule": "ClusterPolicy/p/name"},
        "file": {"path": "maps.yaml", "index": 1},
    });
    assert_eq!(
        (denied.status, &printed(&denied)["items"], &printed(&denied)["results"]),
        (1, &items, &json!([result]))
    );

    let helm = run("post-render -n shop", items);
    assert!(helm.status == 1 && helm.stdout.is_empty(), "{helm:#?}");
    assert!(helm.stderr.starts_with("denied: ConfigMap shop/bad: "), "{helm:#?}");
}

#[test]
fn comments_lists_and_earlier_results_are_kept() {
    let items = "\
items:
# No rule is for this one.
- apiVersion: example.com/v1
  kind: Thing
  metadata: {name: t}
  spec: {mode: 0644, on: 1.10}
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: a # kpt-set: ${name}
";
    let changed = format!("{items}    annotations:\n      seen: n0\n");
    let krm = |items: &str| {
        format!(
            "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n{items}results:\n- message: earlier\n"
        )
    };
    assert_eq!(run("krm", krm(items)).stdout, krm(&changed));

    let helm = |items: &str| {
        let hook = "metadata: {annotations: {helm.sh/hook: test}}";
        format!(
            "---\n# Source: web/templates/a.yaml\napiVersion: v1\nkind: List\n{hook}\n{items}---\n# Source: b\n"
        )
    };
    assert_eq!(run("post-render -n shop", helm(items)).stdout, helm(&changed));
}

#[test]
fn nothing_to_render_is_no_fault() {
    assert_eq!(printed(&run("krm", list(json!([]))))["items"], json!([]));
    assert_eq!(
        run("post-render -n shop", "---\n"),
        Run { status: 0, stdout: "---\n".to_owned(), stderr: String::new() }
    );
}

#[test]
fn bad_input_is_named() {
    let mut configured = list(json!([]));
    configured["functionConfig"] = json!({"data": {"policies": "elsewhere"}});
    for (command, input, cause) in [
        ("krm", String::new(), "must be one ResourceList"),
        ("krm", config_map("a", json!({})).to_string(), "must be one ResourceList"),
        ("krm", "a: [".to_owned(), "<stdin>:1"),
        ("krm", "{kind: ResourceList, items: []}".to_owned(), "apiVersion: config.kubernetes.io/v1"),
        ("krm", list(json!(3)).to_string(), "a list of `items`"),
        ("krm", list(json!([{"metadata": {}}])).to_string(), "items[0] is not a Kubernetes object"),
        ("krm", format!("{{results: 1, {}", list(json!([])).to_string().split_off(1)), "`results` of the"),
        ("krm", configured.to_string(), "the functionConfig has `data`"),
        ("krm -p -", list(json!([])).to_string(), "standard input can be read only once"),
        ("post-render", String::new(), "--namespace"),
        ("post-render -n shop", "a: b".to_owned(), "this is not a Kubernetes object"),
    ] {
        run(command, input).assert_could_not_run(cause);
    }
}
