//! Finds the objects in the documents of files.

use std::path::PathBuf;

use serde_json::Value;
use stile_yaml::Document;

use crate::{Error, File, Manifest, Place, SyntaxError, read_files};

/// The Kubernetes objects of these files and folders, with lists taken apart. `-` is standard input.
pub fn read_objects(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    objects_of(&read_files(paths)?).collect()
}

/// Gives the objects in files that have been read. YAML is parsed only as the objects are taken.
pub fn objects_of(files: &[File]) -> impl Iterator<Item = Result<Manifest, Error>> {
    files.iter().flat_map(|file| {
        file.each_manifest().filter_map(|manifest| match manifest {
            Err(error) => Some(Err(error.into())),
            Ok(manifest) if !manifest.api_version().is_empty() && !manifest.kind().is_empty() => {
                Some(with_a_usable_namespace(manifest))
            }
            Ok(manifest) if file.is_from_folder && is_unrelated(&manifest.value) => None,
            Ok(manifest) => Some(Err(manifest
                .place
                .fault("this is not a Kubernetes object: it needs both `apiVersion` and `kind`"))),
        })
    })
}

/// kubectl refuses `namespace: no`, which would otherwise be judged as if it were in the default namespace.
fn with_a_usable_namespace(manifest: Manifest) -> Result<Manifest, Error> {
    match manifest.value.pointer("/metadata/namespace") {
        Some(value @ (Value::Bool(_) | Value::Number(_))) => Err(manifest.place.fault(format!(
            "metadata.namespace must be a string, but YAML reads this as {value}; put it in quotes"
        ))),
        _ => Ok(manifest),
    }
}

/// A chart's values have none of an object's fields, and its `Chart.yaml` has one.
fn is_unrelated(value: &Value) -> bool {
    ["apiVersion", "kind", "metadata"].iter().filter(|field| value.get(field).is_some()).count() <= 1
}

impl File {
    /// Gives the file's documents, with lists taken apart.
    pub fn manifests(&self) -> Result<Vec<Manifest>, Error> {
        Ok(self.each_manifest().collect::<Result<_, _>>()?)
    }

    /// Gives the same as [`Self::manifests`], but goes on past the documents that cannot be read.
    pub fn each_manifest(&self) -> impl Iterator<Item = Result<Manifest, SyntaxError>> {
        self.parse().flat_map(|parsed| {
            let mut manifests = Vec::new();
            match parsed {
                Ok(Document { line, offset, value }) => {
                    flatten(value, Place::of_document(self, line, offset), &mut |it| manifests.push(Ok(it)));
                }
                Err(error) => manifests.push(Err(error)),
            }
            manifests
        })
    }
}

fn flatten(value: Value, place: Place, emit: &mut impl FnMut(Manifest)) {
    let mut whole = Manifest { place, value };
    let (field, items) = match &mut whole.value {
        Value::Array(items) => ("", std::mem::take(items)),
        _ => match take_items(&mut whole) {
            Some(items) => (".items", items),
            None => return emit(whole),
        },
    };
    for (position, item) in items.into_iter().enumerate() {
        flatten(item, whole.place.of_item(field, position), emit);
    }
}

/// Puts the next of `objects` in place of each object that [`objects_of`] finds in a document. Lists stay lists.
pub fn replace_objects(document: &mut Value, objects: &mut impl Iterator<Item = Value>) {
    let items = match document {
        Value::Array(items) => Some(items),
        list if is_list(list) => list.get_mut("items").and_then(Value::as_array_mut),
        object => {
            *object = objects.next().unwrap_or_else(|| object.take());
            None
        }
    };
    items.into_iter().flatten().for_each(|item| replace_objects(item, objects));
}

/// Whatever its kind, kubectl takes it for a list if it has objects in `items`.
fn is_list(value: &Value) -> bool {
    let is_named_list = value.get("kind").and_then(Value::as_str).is_some_and(|kind| kind.ends_with("List"));
    let is_typed = |item: &Value| item.get("apiVersion").and(item.get("kind")).is_some();
    match value.get("items") {
        Some(Value::Null) => is_named_list,
        Some(Value::Array(items)) => is_named_list || items.iter().any(is_typed),
        _ => false,
    }
}

/// The items, if it is a list.
fn take_items(list: &mut Manifest) -> Option<Vec<Value>> {
    if !is_list(&list.value) {
        return None;
    }
    let item_kind = list.kind().strip_suffix("List").map(str::to_owned);
    let api_version = list.api_version().to_owned();
    let mut items = list.value.get_mut("items")?.as_array_mut().map(std::mem::take).unwrap_or_default();
    // The API server leaves the type off the items of a list such as a PodList.
    if let Some(kind) = item_kind.filter(|kind| !kind.is_empty()) {
        for item in items.iter_mut().filter_map(Value::as_object_mut) {
            item.entry("apiVersion").or_insert_with(|| api_version.as_str().into());
            item.entry("kind").or_insert_with(|| kind.as_str().into());
        }
    }
    Some(items)
}
