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
}

impl Fixtures {
    /// An object of a namespaced kind must have its namespace. Of two with one name, the later counts.
    pub fn new(objects: impl IntoIterator<Item = Value>) -> Self {
        let mut by_type: HashMap<_, OfOneKind> = HashMap::new();
        for object in objects {
            let text = |key: &str| object.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
            let (api_version, kind) = (text("apiVersion"), text("kind"));
            let is_namespaced = !is_cluster_scoped(split_api_version(&api_version).0, &kind);
            let namespace =
                metadata(&object, "namespace").filter(|_| is_namespaced).unwrap_or_default().to_owned();
            let name = metadata(&object, "name").unwrap_or_default().to_owned();
            by_type
                .entry((api_version, kind))
                .or_default()
                .insert((namespace, name), Arc::new(trimmed(object)));
        }
        Self { by_type }
    }

    /// A kind is known if it is built in, or if one of the objects has it.
    pub(crate) fn is_namespaced(&self, query: &ObjectQuery) -> Result<bool, LookupError> {
        let group = split_api_version(&query.api_version).0;
        if self.of_kind(query).is_none() && !is_built_in(group, &query.kind) {
            return Err(unknown_kind(&query.api_version, &query.kind));
        }
        Ok(!is_cluster_scoped(group, &query.kind))
    }

    pub(crate) fn find(&self, query: &ObjectQuery, namespace: Option<&str>) -> Option<Arc<Value>> {
        let objects = self.of_kind(query)?;
        let found = match &query.pick {
            Pick::Name(name) | Pick::Related { name, .. } => {
                objects.get(&(namespace.unwrap_or_default().to_owned(), name.clone()))
            }
            Pick::Labels(tests) => objects
                .iter()
                .filter(|((own, _), _)| namespace.is_none_or(|wanted| wanted == own))
                .map(|(_, object)| object)
                .find(|object| tests.iter().all(|test| test.passes(object))),
        };
        found.filter(|object| has_wanted_uid(object, &query.pick)).cloned()
    }

    fn of_kind(&self, query: &ObjectQuery) -> Option<&OfOneKind> {
        self.by_type.get(&(query.api_version.clone(), query.kind.clone()))
    }
}
