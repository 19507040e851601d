//! Reads Kubernetes objects from files, folders and standard input, as people save them, and makes
//! requests of them. It must not know what any other kind than AdmissionReview means.
//!
//! Internal to Stile: this API changes without notice.

mod files;
mod place;
mod request;
mod text;

use std::path::PathBuf;

use serde_json::Value;
use stile_api::kinds::{is_cluster_scoped, split_api_version};
use stile_yaml::Document;

pub use files::{File, read_each_file, read_files};
pub use place::{Layout, Mark, Place, Site};
pub use request::{Input, Submission};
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

/// Why a document is not YAML or JSON.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// Where.
    pub mark: Mark,
    /// The cause.
    pub message: String,
}

impl From<SyntaxError> for Error {
    fn from(SyntaxError { mark, message }: SyntaxError) -> Self {
        Self::Content { place: mark.to_string(), message }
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

impl Error {
    /// The file that it is about.
    pub fn file(&self) -> &str {
        match self {
            Self::Io { file, .. } => file,
            Self::Content { place, .. } => place.trim_end_matches(|c: char| c.is_ascii_digit() || c == ':'),
        }
    }
}

/// Every document of these files and folders, with lists taken apart. `-` is standard input.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    let manifests: Result<Vec<_>, _> = read_files(paths)?.iter().map(File::manifests).collect();
    Ok(manifests?.into_iter().flatten().collect())
}

/// As [`read`], for inputs that should hold Kubernetes objects and nothing else.
pub fn read_objects(paths: &[PathBuf]) -> Result<Vec<Manifest>, Error> {
    objects_of(&read_files(paths)?)
}

/// As [`read_objects`], for files that have been read.
pub fn objects_of(files: &[File]) -> Result<Vec<Manifest>, Error> {
    let mut manifests = files.iter().map(File::manifests).collect::<Result<Vec<_>, _>>()?.concat();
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
        Ok(self.each_manifest().into_iter().collect::<Result<_, _>>()?)
    }

    /// As [`Self::manifests`], but going on past the documents that cannot be read.
    pub fn each_manifest(&self) -> Vec<Result<Manifest, SyntaxError>> {
        let mut manifests = Vec::new();
        for parsed in self.parse() {
            match parsed {
                Ok((Document { line, value }, bytes)) => flatten(value, "", &mut |value, route| {
                    let place =
                        Place { file: self.clone(), line, bytes: bytes.clone(), route: route.to_owned() };
                    manifests.push(Ok(Manifest { place, value, is_from_folder: self.is_from_folder }));
                }),
                Err(error) => manifests.push(Err(error)),
            }
        }
        manifests
    }
}

fn flatten(mut value: Value, route: &str, emit: &mut impl FnMut(Value, &str)) {
    let list_of = value
        .get("kind")
        .and_then(Value::as_str)
        .and_then(|kind| kind.strip_suffix("List"))
        .map(str::to_owned);
    let api_version = value.get("apiVersion").cloned().unwrap_or_default();
    match (list_of, value.get_mut("items")) {
        (Some(kind), Some(items @ (Value::Array(_) | Value::Null))) => {
            let items = items.as_array_mut().map(std::mem::take).unwrap_or_default();
            for (position, mut item) in items.into_iter().enumerate() {
                // The API server leaves the type off the items of a list such as a PodList.
                if let (Value::Object(item), false) = (&mut item, kind.is_empty()) {
                    item.entry("apiVersion").or_insert_with(|| api_version.clone());
                    item.entry("kind").or_insert_with(|| kind.as_str().into());
                }
                flatten(item, &format!("{route}.items[{position}]"), emit);
            }
        }
        _ => match value {
            Value::Array(items) => {
                for (position, item) in items.into_iter().enumerate() {
                    flatten(item, &format!("{route}[{position}]"), emit);
                }
            }
            value => emit(value, route),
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
