//! A fixed set of objects that stands in for a cluster.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::{is_built_in, is_cluster_scoped, split_api_version};
use stile_engine::{LookupError, ObjectQuery, Pick};

use crate::{has_wanted_uid, metadata, trimmed, unknown_kind};

/// By namespace, which is empty for a kind that has none, and then by name.
type OfOneKind = BTreeMap<(String, String), Arc<Value>>;

/// A fixed set of objects that stands in for a cluster.
#[derive(Debug, Default)]
pub struct Fixtures {
    by_type: HashMap<(String, String), OfOneKind>,
    /// By group and kind, from the CRDs.
    is_namespaced: HashMap<(String, String), bool>,
}

impl Fixtures {
    /// An object of a namespaced kind that names no namespace is in `default_namespace`. The scope of a custom
    /// kind comes from its CRD, if that is among the objects. Of two objects with one name, the later counts.
    pub fn new(objects: Vec<Value>, default_namespace: &str) -> Self {
        let text = |object: &Value, path: &str| {
            object.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned()
        };
        let crds = objects.iter().filter(|object| text(object, "/kind") == "CustomResourceDefinition");
        let scope = |crd| {
            ((text(crd, "/spec/group"), text(crd, "/spec/names/kind")), text(crd, "/spec/scope") != "Cluster")
        };
        let mut fixtures = Self { by_type: HashMap::new(), is_namespaced: crds.map(scope).collect() };
        for mut object in objects {
            let (api_version, kind) = (text(&object, "/apiVersion"), text(&object, "/kind"));
            let (own, name) =
                (metadata(&object, "namespace").map(str::to_owned), text(&object, "/metadata/name"));
            let scope = fixtures.scope(&api_version, &kind);
            let of_kind = fixtures.by_type.entry((api_version, kind)).or_default();
            // With neither a CRD nor a namespace it may be cluster-scoped, so every namespace finds it by name.
            if scope == Some(false) || scope.is_none() && own.is_none() {
                of_kind.insert((String::new(), name.clone()), Arc::new(trimmed(object.clone())));
            }
            if let (Some(true) | None, Some(Value::Object(metadata))) = (scope, object.get_mut("metadata")) {
                let namespace = own.unwrap_or_else(|| default_namespace.to_owned());
                metadata.insert("namespace".to_owned(), namespace.as_str().into());
                of_kind.insert((namespace, name), Arc::new(trimmed(object)));
            }
        }
        fixtures
    }

    /// Whether a kind is namespaced, if that is known.
    fn scope(&self, api_version: &str, kind: &str) -> Option<bool> {
        let group = split_api_version(api_version).0;
        let built_in = is_built_in(group, kind).then(|| !is_cluster_scoped(group, kind));
        built_in.or_else(|| self.is_namespaced.get(&(group.to_owned(), kind.to_owned())).copied())
    }

    /// A kind exists if it is built in, or if one of the objects has it or defines it.
    pub(crate) fn is_namespaced(&self, query: &ObjectQuery) -> Result<bool, LookupError> {
        let scope = self.scope(&query.api_version, &query.kind).or(self.of_kind(query).map(|_| true));
        scope.ok_or_else(|| unknown_kind(&query.api_version, &query.kind))
    }

    pub(crate) fn find(&self, query: &ObjectQuery, namespace: Option<&str>) -> Option<Arc<Value>> {
        let objects = self.of_kind(query)?;
        let found = match &query.pick {
            Pick::Name(name) | Pick::Related(name) | Pick::Owner { name, .. } => {
                [namespace.unwrap_or_default(), ""]
                    .iter()
                    .find_map(|namespace| objects.get(&(namespace.to_string(), name.clone())))
            }
            Pick::Labels(tests) => objects
                .iter()
                .filter(|((own, _), _)| namespace.is_none_or(|wanted| wanted == own))
                .map(|(_, object)| object)
                .find(|object| tests.iter().all(|test| test.passes(object))),
        };
        // An object in a file need not have a uid.
        found
            .filter(|object| metadata(object, "uid").is_none() || has_wanted_uid(object, &query.pick))
            .cloned()
    }

    fn of_kind(&self, query: &ObjectQuery) -> Option<&OfOneKind> {
        self.by_type.get(&(query.api_version.clone(), query.kind.clone()))
    }
}
