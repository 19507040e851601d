//! `stile krm` is a KRM function: it reads a ResourceList, and prints it with the policies' changes and results.

use anyhow::{bail, ensure};
use serde_json::{Value, json};
use stile_api::kinds::{is_cluster_scoped, split_api_version};
use stile_files::{Manifest, objects_of, replace_objects};
use stile_yaml::Document;

use super::{Filtered, filter, read_stdin};
use crate::annotations::{Annotation, Level};
use crate::apply::Setup;
use crate::{Outcome, output};

const API_VERSION: &str = "config.kubernetes.io/v1";
const KIND: &str = "ResourceList";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  stile krm -p policies/ < resource-list.yaml")]
pub(crate) struct Args {
    #[command(flatten)]
    setup: Setup,
}

#[tokio::main(worker_threads = 1)]
pub(crate) async fn run(mut args: Args) -> anyhow::Result<Outcome> {
    let file = read_stdin()?;
    let documents = file.documents()?;
    let mut list = resource_list(&documents)?.clone();
    let items: Vec<_> = objects_of(std::slice::from_ref(&file)).collect::<Result<_, _>>()?;
    let judged: Vec<_> = items.iter().filter(|item| !is_local(item)).cloned().collect();
    // kustomize does not pass on its `namespace`, which it would give the policies too if they were among its resources.
    if let Some(namespace) = only_namespace(&judged) {
        args.setup.assume_namespace(namespace);
    }
    let (filtered, outcome) = filter(&args.setup, judged, is_private).await?;
    let (mut filtered, mut objects) = (filtered.into_iter(), Vec::new());
    // In a pipe of functions, these are what the earlier ones have found.
    let mut results = list.get("results").and_then(Value::as_array).cloned().unwrap_or_default();
    for item in items {
        let Some(Filtered { object, annotations }) = (!is_local(&item)).then(|| filtered.next()).flatten()
        else {
            objects.push(item.value);
            continue;
        };
        results.extend(annotations.iter().map(|annotation| result(annotation, &item)));
        objects.push(if outcome == Outcome::Passed { object } else { item.value });
    }
    replace_objects(&mut list, &mut objects.into_iter());
    if let Value::Object(list) = &mut list {
        list.insert("results".to_owned(), results.into());
    }
    // kpt writes the items back to their files, and its setters are comments.
    output::print(file.rewritten(&documents, &[list]))?;
    Ok(outcome)
}

fn resource_list(documents: &[Document]) -> anyhow::Result<&Value> {
    let list = match documents {
        [only] if only.value.get("kind") == Some(&json!(KIND)) => &only.value,
        _ => bail!("standard input must be one {KIND}; `stile apply -` takes plain objects"),
    };
    let version = list.get("apiVersion").and_then(Value::as_str).unwrap_or_default();
    ensure!(version.starts_with(API_VERSION), "the {KIND} must have `apiVersion: {API_VERSION}`");
    let Some(Value::Array(items)) = list.get("items") else {
        bail!("the {KIND} must have a list of `items`")
    };
    ensure!(
        matches!(list.get("results"), None | Some(Value::Null | Value::Array(_))),
        "the `results` of the {KIND} must be a list"
    );
    for field in ["data", "spec"] {
        let settings = list.pointer(&format!("/functionConfig/{field}")).and_then(Value::as_object);
        ensure!(
            settings.is_none_or(|settings| settings.is_empty()),
            "the functionConfig has `{field}`, which Stile does not read; give it the policies and settings as flags"
        );
    }
    // An item without a type would be taken for a `Resource`, as the items of a PodList are Pods.
    let has_type = |item: &Value| item.get("apiVersion").and(item.get("kind")).is_some();
    if let Some(position) = items.iter().position(|item| !has_type(item)) {
        bail!("items[{position}] is not a Kubernetes object: it needs both `apiVersion` and `kind`");
    }
    Ok(list)
}

/// The namespace that every namespaced item names, if there is one.
fn only_namespace(items: &[Manifest]) -> Option<&str> {
    let is_namespaced =
        |item: &&Manifest| !is_cluster_scoped(split_api_version(item.api_version()).0, item.kind());
    let mut named = items.iter().filter(is_namespaced).map(|item| item.metadata("namespace"));
    let first = named.next()?;
    first.filter(|_| named.all(|other| other == first))
}

fn annotation<'m>(item: &'m Manifest, key: &str) -> Option<&'m str> {
    item.value.pointer("/metadata/annotations")?.get(key)?.as_str()
}

/// Whether the item is only for the tools, and never goes to a cluster.
fn is_local(item: &Manifest) -> bool {
    annotation(item, "config.kubernetes.io/local-config").is_some_and(|value| value != "false")
}

fn is_private(key: &str) -> bool {
    key.starts_with("internal.config.kubernetes.io/")
        || matches!(
            key,
            "config.kubernetes.io/index"
                | "config.kubernetes.io/path"
                | "config.k8s.io/id"
                | "kustomize.config.k8s.io/id"
        )
}

fn result(found: &Annotation, item: &Manifest) -> Value {
    let severity = match found.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "info",
    };
    let reference = [("apiVersion", item.api_version()), ("kind", item.kind()), ("name", item.name())];
    let namespace = item.metadata("namespace").map(|namespace| ("namespace", namespace));
    let origin = |key: &str| {
        annotation(item, &format!("internal.config.kubernetes.io/{key}"))
            .or(annotation(item, &format!("config.kubernetes.io/{key}")))
    };
    let index = origin("index").and_then(|index| index.parse::<usize>().ok()).unwrap_or_default();
    let members = [
        ("message", json!(found.message)),
        ("severity", json!(severity)),
        ("resourceRef", reference.into_iter().chain(namespace).collect()),
        ("tags", json!({"rule": found.rule})),
    ];
    members
        .into_iter()
        .chain(origin("path").map(|path| ("file", json!({"path": path, "index": index}))))
        .collect()
}
