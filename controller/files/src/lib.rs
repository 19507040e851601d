//! Reads policies and other Kubernetes objects from files, folders and standard input, as people save them, and
//! sends objects to the engine as an API server would. It must not know sockets, or how a dialect's rules run.
//!
//! Internal to Stile: this API changes without notice.

mod admission;
mod as_written;
pub mod classify;
mod cluster;
mod content;
mod defaults;
pub mod edit;
mod error;
pub mod examine;
mod faults;
mod files;
mod near_miss;
mod objects;
mod parse;
mod parts;
mod place;
mod policy_files;
mod request;
mod scratch;
mod spool;
mod survey;
mod text;

use serde_json::Value;
use stile_api::kinds::{is_cluster_scoped, split_api_version};
use stile_engine::model::GroupVersionKind;

pub use admission::{Admitted, Secrecy};
pub use cluster::{Wanted, WrittenObjects};
pub use error::{Error, SyntaxError};
pub use faults::Faults;
pub use files::{File, has_manifest_extension, read_each_file, read_files};
pub use objects::{objects_of, read_objects, replace_objects};
pub use parts::read_in_parts;
pub use place::{Mark, Place, PlaceId, Site};
pub use policy_files::{Loaded, PolicyFiles};
pub use request::{Input, Submission};
pub use scratch::Scratch;
pub use spool::{Spool, Spooled};
pub use text::{display_name, read_text};

/// One document of a file, or one item of a list in it.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// Where the document starts in its file.
    pub place: Place,
    /// The content, which may be any JSON value.
    pub value: Value,
}

impl Manifest {
    /// The object's `apiVersion`, or an empty string.
    pub fn api_version(&self) -> &str {
        self.value.get("apiVersion").and_then(Value::as_str).unwrap_or_default()
    }

    /// The object's `kind`, or an empty string.
    pub fn kind(&self) -> &str {
        self.value.get("kind").and_then(Value::as_str).unwrap_or_default()
    }

    /// The object's name, or an empty string.
    pub fn name(&self) -> &str {
        self.metadata("name").unwrap_or_default()
    }

    /// The object's own namespace or else `default`, unless its kind is cluster-scoped.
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

    /// The object as a cluster would hold it.
    pub fn into_stored(mut self) -> Value {
        let (group, version) = split_api_version(self.api_version());
        let kind =
            GroupVersionKind { group: group.into(), version: version.into(), kind: self.kind().into() };
        defaults::fill_defaults(&kind, &mut self.value);
        self.value
    }

    /// A string of its metadata, unless it is empty.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.value.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty())
    }
}
