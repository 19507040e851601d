//! What a background rule wants of the cluster. The engine only computes it, and never writes.

use std::fmt;
use std::sync::Arc;

use serde_json::{Map, Value};
use stile_api::kinds::{OWNERSHIP_PREFIX, is_built_in, is_cluster_scoped, split_api_version};
use stile_lang::names::is_dns_word;

use super::cluster_calls::is_segment;
use super::{GroupVersionKind, member, metadata_mut, metadata_text, scalar_text};

/// The members of `metadata` that the API server writes.
const SERVER_FIELDS: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// What tells one object of a cluster from all others. It displays as `Kind namespace/name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address<'a> {
    /// The API version, such as `apps/v1`.
    pub api_version: &'a str,
    /// The kind, such as `Deployment`.
    pub kind: &'a str,
    /// The namespace, which is empty for a cluster-scoped object.
    pub namespace: &'a str,
    /// The name.
    pub name: &'a str,
}

impl<'a> Address<'a> {
    /// The address that an object gives for itself.
    pub fn of(object: &'a Value) -> Self {
        let [api_version, kind] =
            ["apiVersion", "kind"].map(|key| member(object, key).as_str().unwrap_or_default());
        let [namespace, name] =
            ["namespace", "name"].map(|key| metadata_text(object, &[key]).unwrap_or_default());
        Self { api_version, kind, namespace, name }
    }

    /// The API group, the version and the kind.
    pub fn group_version_kind(&self) -> GroupVersionKind {
        let (group, version) = split_api_version(self.api_version);
        GroupVersionKind { group: group.to_owned(), version: version.to_owned(), kind: self.kind.to_owned() }
    }

    /// Whether the kind has a namespace. Of a custom kind, only a cluster can tell.
    pub fn is_namespaced(&self) -> Option<bool> {
        let group = split_api_version(self.api_version).0;
        is_built_in(group, self.kind).then(|| !is_cluster_scoped(group, self.kind))
    }

    /// Why no object can have this address. The error quotes no part, since one may have come out of a Secret.
    pub fn check(&self) -> Result<(), &'static str> {
        match (self.namespace, self.is_namespaced()) {
            _ if !self.api_version.splitn(2, '/').all(is_segment) => {
                Err("the apiVersion is empty or malformed")
            }
            _ if !is_segment(self.kind) => Err("the kind is empty or malformed"),
            _ if !is_segment(self.name) => Err("the name is empty, or is one that no object can have"),
            ("", Some(true)) => Err("the namespace is empty, but the kind is namespaced"),
            ("", _) => Ok(()),
            (_, Some(false)) => Err("the kind is cluster-scoped, so it takes no namespace"),
            (namespace, _) if is_dns_word(namespace) => Ok(()),
            _ => Err("the namespace is one that no Namespace can have as its name"),
        }
    }
}

impl fmt::Display for Address<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, namespace, name, .. } = self;
        write!(f, "{kind} {namespace}{}{name}", if namespace.is_empty() { "" } else { "/" })
    }
}

/// One write that a background rule wants for one trigger.
#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// This object is to exist.
    Generate {
        /// The whole object, without the labels that record who made it.
        object: Value,
        /// The stored object that it is a copy of, if it is one.
        source: Option<Arc<Value>>,
    },
    /// A stored object is to change.
    Change {
        /// The object as it was read.
        target: Arc<Value>,
        /// The subresource to write, such as `status`. It is empty for the object itself.
        subresource: String,
        /// What the object is to be, which differs from `target`.
        changed: Value,
    },
    /// The trigger itself is to be deleted.
    Delete,
}

impl Intent {
    /// Wants an object with this content. The address counts for more than what the content says of itself.
    pub fn create(address: Address<'_>, content: Value) -> Result<Self, &'static str> {
        Ok(Self::Generate { object: placed(address, content)?, source: None })
    }

    /// Wants a copy of a stored object, without what the API server and the controllers have written for the source.
    pub fn copy(address: Address<'_>, source: Arc<Value>) -> Result<Self, &'static str> {
        let mut content = Value::clone(&source);
        if let Some(members) = content.as_object_mut() {
            members.shift_remove("status");
        }
        if let Some(metadata) = metadata_mut(&mut content) {
            // The source's controllers do not know the copy, so they would never let it go.
            metadata.shift_remove("finalizers");
            // An owner in another namespace counts as gone, and the garbage collector would delete the copy.
            if Address::of(&source).namespace != address.namespace {
                metadata.shift_remove("ownerReferences");
            }
        }
        Ok(Self::Generate { object: placed(address, content)?, source: Some(source) })
    }

    /// The object as it is to be. A deletion has none.
    pub fn object(&self) -> Option<&Value> {
        match self {
            Self::Generate { object, .. } | Self::Change { changed: object, .. } => Some(object),
            Self::Delete => None,
        }
    }

    /// Whether all that the write touches and copies lies in this namespace. A trigger is where its policy is.
    pub(crate) fn stays_in(&self, namespace: &str) -> bool {
        let is_inside = |object: &Value| metadata_text(object, &["namespace"]) == Some(namespace);
        match self {
            Self::Generate { object, source } => is_inside(object) && source.as_deref().is_none_or(is_inside),
            Self::Change { target, changed, .. } => is_inside(target) && is_inside(changed),
            Self::Delete => true,
        }
    }
}

/// The object that has this content at this address. A number or a boolean in a label or an annotation becomes its text.
fn placed(address: Address<'_>, content: Value) -> Result<Value, &'static str> {
    address.check()?;
    let map_of = |value: Option<Value>, error| match value {
        None | Some(Value::Null) => Ok(Map::new()),
        Some(Value::Object(members)) => Ok(members),
        Some(_) => Err(error),
    };
    let mut content = map_of(Some(content), "the object must be a map")?;
    let mut given = map_of(content.shift_remove("metadata"), "the object's metadata must be a map")?;
    given.retain(|key, _| !SERVER_FIELDS.contains(&key.as_str()) && key != "name" && key != "namespace");
    match given.get_mut("labels") {
        Some(Value::Object(labels)) => labels.retain(|key, _| !key.starts_with(OWNERSHIP_PREFIX)),
        None | Some(Value::Null) => {}
        Some(_) => return Err("the object's labels must be a map"),
    }
    for key in ["labels", "annotations"] {
        for value in given.get_mut(key).and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut) {
            if let Some(text) = scalar_text(value) {
                *value = text.into_owned().into();
            }
        }
    }
    content.retain(|key, _| key != "apiVersion" && key != "kind");
    let texts = |members: [(&str, &str); 2]| -> Map<_, _> {
        let given = members.into_iter().filter(|(_, text)| !text.is_empty());
        given.map(|(key, text)| (key.to_owned(), text.into())).collect()
    };
    let mut metadata = texts([("name", address.name), ("namespace", address.namespace)]);
    metadata.extend(given);
    let mut object = texts([("apiVersion", address.api_version), ("kind", address.kind)]);
    object.insert("metadata".to_owned(), metadata.into());
    object.extend(content);
    Ok(object.into())
}
