//! Makes inputs from the project's own cases, examples and benchmark.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_files::File;

/// The folders of policy cases.
const CASES: [&str; 5] = [
    "cli/tests/cases",
    "dialects/cue/tests/cases",
    "dialects/kinitiras/tests/cases",
    "dialects/kubemod/tests/cases",
    "dialects/kyverno/tests/cases",
];

const POD: &str = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "labels": {"app": "web"}},
    "spec": {"containers": [{"name": "app", "image": "app:1"}, {"name": "proxy", "image": "proxy:2"}]}}"#;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn files(paths: &[&str]) -> Vec<File> {
    let paths: Vec<_> = paths.iter().copied().map(in_project).collect();
    stile_files::read_files(&paths).expect("the project's files can be read")
}

fn values(paths: &[&str]) -> Vec<Value> {
    files(paths).iter().flat_map(File::each_manifest).flatten().map(|manifest| manifest.value).collect()
}

pub(crate) fn json_file(path: &str) -> Value {
    values(&[path]).pop().expect("the file holds a document")
}

/// All the `.txt` files of a folder, as one text.
fn cases(folder: &str) -> String {
    let entries = std::fs::read_dir(in_project(folder)).expect("the folder of cases exists").flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "txt"));
    paths.sort();
    paths.iter().flat_map(std::fs::read_to_string).map(|text| format!("\n{text}")).collect()
}

fn expressions(folder: &str) -> Vec<Vec<u8>> {
    cases(folder).lines().filter_map(|line| Some(line.split_once("  => ")?.0.into())).collect()
}

pub(crate) fn cel() -> Vec<Vec<u8>> {
    expressions("lang/cel/tests/cases")
}

pub(crate) fn cue() -> Vec<Vec<u8>> {
    let program = |case: &str| Some(case.split_once('\n')?.1.split_once("\n-- ")?.0.into());
    cases("lang/cue/tests/cases").split("\n== ").filter_map(program).collect()
}

pub(crate) fn gotemplate() -> Vec<Vec<u8>> {
    let cases = cases("lang/gotemplate/tests/templates/cases");
    let templates = cases.lines().filter(|line| line.contains("{{") && !line.starts_with(['#', ' ']));
    let with_a_record = "{{ index .Target.ports .#0 }} {{ .Keys }} {{ .Item }}";
    templates.chain([with_a_record]).map(|template| template.replace('⏎', "\n").into()).collect()
}

pub(crate) fn jmespath() -> Vec<Vec<u8>> {
    let document = json_file("lang/jmespath/tests/cases/document.json");
    let blocks = document.get("pem").and_then(Value::as_object).into_iter().flatten();
    let certificates = blocks.filter_map(|(_, pem)| {
        BASE64_STANDARD
            .decode(String::from_iter(pem.as_str()?.lines().filter(|line| !line.starts_with('-'))))
            .ok()
    });
    expressions("lang/jmespath/tests/cases").into_iter().chain(certificates).collect()
}

pub(crate) fn jsonpath() -> Vec<Vec<u8>> {
    expressions("lang/jsonpath/tests/cases")
}

pub(crate) fn yaml() -> Vec<Vec<u8>> {
    let rare = "%YAML 1.1\n---\n? a\n: &x !!str 0x1F\n<<: [{b: *x}]\nc: >2-\n   d\n\n  e\nf: \"\\u00e9\\\n g\"\n\
                h: [~, yEs, 1_0.5, 0o7, 1e3, 12:30, .inf, !!binary aGk=, 2024-01-02] # i\n...\n";
    let files = files(&[
        "cli/tests/cases",
        "dialects/kubemod/tests/cases",
        "dialects/kinitiras/tests/cases",
        "examples/kinitiras",
        "examples/policies",
    ]);
    files.iter().flat_map(|file| file.text().split("---\n")).chain([rare]).map(Into::into).collect()
}

/// Each seed is a list of policies and objects.
pub(crate) fn policy() -> Vec<Vec<u8>> {
    let mut lists: Vec<_> = values(&CASES).iter().map(of_case).collect();
    let alone = values(&[
        "e2e/bench/kinitiras.yaml",
        "e2e/bench/kyverno.yaml",
        "e2e/bench/modrule.yaml",
        "cli/tests/warnings",
    ]);
    let examples = values(&["examples/kinitiras", "examples/kyverno", "examples/policies"]);
    lists.extend(alone.into_iter().chain(examples).map(|mut policy| {
        json_patch::merge(&mut policy, &json!({"metadata": {"namespace": null}}));
        vec![policy, pod(None)]
    }));
    let templates = values(&["templates/library"]);
    for suite in values(&["examples/tests/library"]) {
        let (instance, object) = (suite.pointer("/policies/0"), suite.pointer("/cases/0/resource"));
        let name = suite.pointer("/policies/0/spec/template");
        let template = templates.iter().find(|template| template.pointer("/metadata/name") == name);
        lists.push([template, instance, object].into_iter().flatten().cloned().collect());
    }
    lists.into_iter().map(|items| json!({"kind": "List", "items": items}).to_string().into()).collect()
}

/// What a policy case stands for.
fn of_case(case: &Value) -> Vec<Value> {
    let list = |key| case.get(key).and_then(Value::as_array).into_iter().flatten().cloned();
    let mut policies: Vec<_> = list("policies").collect();
    if case.get("rules").is_some() {
        let rules = list("rules").enumerate().map(|(position, rule)| {
            merged(
                json!({"name": format!("r{position}"), "match": {"resources": {"kinds": ["Pod"]}}}),
                Some(&rule),
            )
        });
        let spec = json!({"validationFailureAction": "Enforce", "rules": rules.collect::<Value>()});
        policies.push(json!({"kind": "ClusterPolicy", "spec": merged(spec, case.get("spec"))}));
    }
    let kinds = case.get("kinds").cloned().unwrap_or(json!(["Pod"]));
    let cue = case.get("cue").map(|text| json!({"kinds": kinds, "cue": text}));
    if let Some(body) = case.get("template").map(|text| json!({"template": text})).or(cue) {
        let spec =
            merged(json!({"parameters": merged(json!({"type": "object"}), case.get("schema"))}), Some(&body));
        policies.push(json!({"kind": "PolicyTemplate", "metadata": {"name": "t"}, "spec": spec}));
        let spec = json!({"template": "t", "parameters": case.get("parameters")});
        policies.push(merged(json!({"kind": "ClusterTemplatePolicy", "spec": spec}), case.get("instance")));
    }
    let whole = policies.into_iter().enumerate().map(|(position, policy)| {
        let kind =
            PolicyKind::ALL.into_iter().find(|kind| policy.get("kind").is_some_and(|own| own == kind.name()));
        let api_version = kind.map(|kind| kind.resource().api_version);
        merged(
            json!({"apiVersion": api_version, "metadata": {"name": format!("p{position}")}}),
            Some(&policy),
        )
    });
    whole.chain([pod(case.get("resource"))]).chain(list("cluster")).collect()
}

fn merged(mut value: Value, changes: Option<&Value>) -> Value {
    if let Some(changes) = changes {
        json_patch::merge(&mut value, changes);
    }
    value
}

fn pod(changes: Option<&Value>) -> Value {
    merged(serde_json::from_str(POD).expect("it is JSON"), changes)
}

/// Sets of policies that do not stop each other.
pub(crate) fn policies_for_reviews() -> impl Iterator<Item = Vec<File>> {
    let sets = [
        ["e2e/bench/kinitiras.yaml", "examples/kinitiras"],
        ["e2e/bench/kyverno.yaml", "examples/kyverno"],
        ["e2e/bench/modrule.yaml", "examples/policies"],
    ];
    sets.into_iter().map(|paths| files(&paths))
}

pub(crate) fn review() -> Vec<Vec<u8>> {
    let mut objects = values(&["examples/resources"]);
    objects.extend(values(&CASES).iter().filter_map(|case| Some(pod(Some(case.get("resource")?)))));
    let operations = ["CREATE", "UPDATE", "CREATE", "DELETE"].into_iter().cycle();
    let reviews = objects.into_iter().zip(operations).map(|(object, operation)| {
        let api_version = object.get("apiVersion").and_then(Value::as_str).unwrap_or_default();
        let (group, version) = stile_api::kinds::split_api_version(api_version);
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {
            "uid": "1",
            "kind": {"group": group, "version": version, "kind": object.get("kind")},
            "namespace": "shop",
            "operation": operation,
            "object": (operation != "DELETE").then_some(&object),
            "oldObject": (operation != "CREATE").then_some(&object),
        }})
    });
    reviews.chain([json_file("e2e/bench/review.json")]).map(|review| review.to_string().into()).collect()
}
