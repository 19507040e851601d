//! Reads Kubernetes objects from files, folders and standard input, as people save them. It must not know
//! what any kind of object means.
//!
//! Internal to Stile: this API changes without notice.

mod files;
mod text;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::{is_cluster_scoped, split_api_version};

pub use files::{File, read_files};
pub use text::{display_name, read_text};

/// One document of a file, or one item of a list in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Manifest {
    /// Where its document starts.
    pub place: Place,
    /// The content, which may be any JSON value.
    pub value: Value,
    /// Whether its file was found in a folder, where unrelated files may lie too.
    pub is_from_folder: bool,
}

/// A line of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    file: Arc<str>,
    line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Why an input cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused.
    #[error("{file}: {cause}")]
    Io {
        /// The path.
        file: String,
        /// What it said.
        cause: std::io::Error,
    },
    /// The content is not what it should be.
    #[error("{place}: {message}")]
    Content {
        /// The file, the line, and the column if it is known.
        place: String,
        /// The cause.
        message: String,
    },
}

/// Every document of these files and folders, with lists taken apart. `-` is standard input.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    let manifests: Result<Vec<_>, _> = read_files(paths)?.iter().map(File::manifests).collect();
    Ok(manifests?.into_iter().flatten().collect())
}

/// As [`read`], for inputs that should hold Kubernetes objects and nothing else.
pub fn read_objects(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    let mut manifests = read(paths)?;
    manifests.retain(|manifest| {
        !(manifest.is_from_folder && manifest.api_version().is_empty() && manifest.kind().is_empty())
    });
    let lacks_type = |manifest: &&Manifest| manifest.api_version().is_empty() || manifest.kind().is_empty();
    match manifests.iter().find(lacks_type) {
        Some(manifest) => Err(Error::Content {
            place: manifest.place.to_string(),
            message: "this is not a Kubernetes object: it needs both `apiVersion` and `kind`".to_owned(),
        }),
        None => Ok(manifests),
    }
}

impl File {
    /// Its documents, with lists taken apart.
    pub fn manifests(&self) -> Result<Vec<Manifest>, Error> {
        let mut manifests = Vec::new();
        for document in self.documents()? {
            let place = Place { file: self.name.clone(), line: document.line };
            flatten(document.value, &mut |value| {
                manifests.push(Manifest { place: place.clone(), value, is_from_folder: self.is_from_folder });
            });
        }
        Ok(manifests)
    }
}

fn flatten(mut value: Value, emit: &mut impl FnMut(Value)) {
    let list_of = value
        .get("kind")
        .and_then(Value::as_str)
        .and_then(|kind| kind.strip_suffix("List"))
        .map(str::to_owned);
    let api_version = value.get("apiVersion").cloned().unwrap_or_default();
    match (list_of, value.get_mut("items")) {
        (Some(kind), Some(items @ (Value::Array(_) | Value::Null))) => {
            for mut item in items.as_array_mut().map(std::mem::take).unwrap_or_default() {
                // The API server leaves the type off the items of a list such as a PodList.
                if let (Value::Object(item), false) = (&mut item, kind.is_empty()) {
                    item.entry("apiVersion").or_insert_with(|| api_version.clone());
                    item.entry("kind").or_insert_with(|| kind.as_str().into());
                }
                flatten(item, emit);
            }
        }
        _ => match value {
            Value::Array(items) => items.into_iter().for_each(|item| flatten(item, emit)),
            value => emit(value),
        },
    }
}

impl Manifest {
    /// Empty if it has none.
    pub fn api_version(&self) -> &str {
        self.value.get("apiVersion").and_then(Value::as_str).unwrap_or_default()
    }

    /// Empty if it has none.
    pub fn kind(&self) -> &str {
        self.value.get("kind").and_then(Value::as_str).unwrap_or_default()
    }

    /// Empty if it has none.
    pub fn name(&self) -> &str {
        self.metadata("name").unwrap_or_default()
    }

    /// Its own namespace or else `default`, unless its kind has no namespace.
    pub fn namespace<'a>(&'a self, default: &'a str) -> Option<&'a str> {
        let is_namespaced = !is_cluster_scoped(split_api_version(self.api_version()).0, self.kind());
        is_namespaced.then(|| self.metadata("namespace").unwrap_or(default))
    }

    /// The object, with the namespace that [`Self::namespace`] gives written into it.
    pub fn in_namespace(&self, default: &str) -> Value {
        let mut value = self.value.clone();
        if let (Some(namespace), Some(Value::Object(metadata))) =
            (self.namespace(default), value.get_mut("metadata"))
        {
            metadata.insert("namespace".to_owned(), namespace.into());
        }
        value
    }

    /// A string of its metadata, unless it is empty.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.value.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty())
    }
}
