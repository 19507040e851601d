//! A fixed set of objects that stands in for a cluster.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde_json::{Value, json};
use stile_api::kinds::{RBAC_GROUP, is_built_in, is_cluster_scoped, plural_of, split_api_version};
use stile_engine::model::{Found, Interest, LabelTest, LookupError, ObjectQuery, Pick, Requester, Tenancy};

use crate::api_path::ApiPath;
use crate::reply::Reply;
use crate::roles::{self, Binding};
use crate::{has_wanted_uid, metadata, rbac, shared, unknown_kind};

/// The objects of one kind by namespace, which is empty for a kind that has none, and then by name.
type OfOneKind = BTreeMap<(String, String), Arc<Value>>;

/// A fixed set of objects that stands in for a cluster. A clone shares them.
#[derive(Clone, Debug, Default)]
pub struct Fixtures {
    by_type: HashMap<(String, String), Arc<OfOneKind>>,
    /// Whether each custom kind is namespaced, by group and kind, as its CRD says.
    is_namespaced: HashMap<(String, String), bool>,
    /// The plural name of each custom kind, by group and kind, as its CRD says.
    plurals: HashMap<(String, String), String>,
    bindings: Arc<Vec<Binding>>,
    roles: Option<Arc<Value>>,
}

impl Fixtures {
    /// Indexes `objects`. An object of a namespaced kind that names no namespace is in `default_namespace`. The scope
    /// of a custom kind comes from its CRD, if that is among the objects. Of two objects with one name, the later
    /// counts.
    pub fn new(objects: Vec<Value>, default_namespace: &str) -> Self {
        let text = |object: &Value, path: &str| {
            object.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned()
        };
        let crds = objects.iter().filter(|object| text(object, "/kind") == "CustomResourceDefinition");
        let (mut fixtures, mut bindings) = (Self::default(), Vec::new());
        for crd in crds {
            let kind = (text(crd, "/spec/group"), text(crd, "/spec/names/kind"));
            fixtures.is_namespaced.insert(kind.clone(), text(crd, "/spec/scope") != "Cluster");
            fixtures.plurals.insert(kind, text(crd, "/spec/names/plural"));
        }
        for mut object in objects {
            let (api_version, kind) = (text(&object, "/apiVersion"), text(&object, "/kind"));
            let (own, name) =
                (metadata(&object, "namespace").map(str::to_owned), text(&object, "/metadata/name"));
            let scope = fixtures.scope(&api_version, &kind);
            if api_version.starts_with("rbac.authorization.k8s.io/") && kind.ends_with("RoleBinding") {
                let namespace = (scope == Some(true)).then(|| own.as_deref().unwrap_or(default_namespace));
                bindings.push(Binding::read(&object, namespace));
            }
            let of_kind = Arc::make_mut(fixtures.by_type.entry((api_version, kind)).or_default());
            // With neither a CRD nor a namespace it may be cluster-scoped, so every namespace finds it by name.
            if scope == Some(false) || scope.is_none() && own.is_none() {
                of_kind.insert((String::new(), name.clone()), Arc::new(object.clone()));
            }
            if let (Some(true) | None, Some(Value::Object(metadata))) = (scope, object.get_mut("metadata")) {
                let namespace = own.unwrap_or_else(|| default_namespace.to_owned());
                metadata.insert("namespace".to_owned(), namespace.as_str().into());
                of_kind.insert((namespace, name), Arc::new(object));
            }
        }
        Self { bindings: bindings.into(), ..fixtures }
    }

    /// Adds a Namespace, unless the fixtures have one of that name.
    pub fn with_namespace(mut self, namespace: Value) -> Self {
        let key = (String::new(), metadata(&namespace, "name").unwrap_or_default().to_owned());
        let namespaces = self.by_type.entry(("v1".to_owned(), "Namespace".to_owned())).or_default();
        if !namespaces.contains_key(&key) {
            Arc::make_mut(namespaces).insert(key, shared(namespace));
        }
        self
    }

    /// Whether a kind is namespaced, if that is known.
    fn scope(&self, api_version: &str, kind: &str) -> Option<bool> {
        let group = split_api_version(api_version).0;
        let built_in = is_built_in(group, kind).then(|| !is_cluster_scoped(group, kind));
        built_in.or_else(|| self.is_namespaced.get(&(group.to_owned(), kind.to_owned())).copied())
    }

    /// Whether the query's kind is namespaced, or an error if there is no such kind. A kind exists if it is built in,
    /// or if one of the objects has it or defines it.
    pub(crate) fn is_namespaced(&self, query: &ObjectQuery) -> Result<bool, LookupError> {
        // With no CRD to go by, parameters that name no namespace are taken to have none.
        let is_global = |objects: &OfOneKind| {
            matches!(query.pick, Pick::Parameters { names_namespace: false, .. })
                && objects.keys().any(|(namespace, _)| namespace.is_empty())
        };
        let scope = self.scope(&query.api_version, &query.kind);
        // The files need not know a kind that a background rule makes or changes. They then have no such object.
        let scope = match query.pick {
            Pick::Source(_) => scope.or(Some(query.namespace.is_some())),
            Pick::All { .. } => scope.or(Some(true)),
            _ => scope.or(self.of_kind(query).map(|it| !is_global(it))),
        };
        scope.ok_or_else(|| unknown_kind(&query.api_version, &query.kind))
    }

    pub(crate) fn find(&self, query: &ObjectQuery, namespace: Option<&str>) -> Option<Arc<Value>> {
        let objects = self.of_kind(query)?;
        let found = match &query.pick {
            Pick::Name(name)
            | Pick::Source(name)
            | Pick::Related(name)
            | Pick::Owner { name, .. }
            | Pick::Parameters { name: Some(name), .. } => [namespace.unwrap_or_default(), ""]
                .iter()
                .find_map(|namespace| objects.get(&(namespace.to_string(), name.clone()))),
            Pick::Labels(tests)
            | Pick::All { labels: tests, .. }
            | Pick::Parameters { name: None, labels: tests, .. } => objects
                .iter()
                .filter(|((own, _), _)| namespace.is_none_or(|wanted| wanted == own))
                .map(|(_, object)| object)
                .find(|object| tests.iter().all(|test| test.passes(object))),
        };
        // An object in a file need not have a uid.
        found
            .filter(|object| metadata(object, "uid").is_none() || has_wanted_uid(object, &query.pick))
            .map(without_managed_fields)
    }

    /// Every object of the query's kind that has the name, if one is given, and whose labels pass the tests. A namespaced
    /// kind with no namespace is searched in all.
    pub(crate) fn find_all(
        &self,
        query: &ObjectQuery,
        (namespace, is_namespaced): (Option<&str>, bool),
        name: Option<&str>,
        tests: &[LabelTest],
    ) -> Vec<Arc<Value>> {
        let objects = self.of_kind(query).into_iter().flatten();
        objects
            .filter(|((own, own_name), object)| {
                namespace.map_or(own.is_empty() != is_namespaced, |wanted| own == wanted)
                    && name.is_none_or(|wanted| own_name == wanted)
                    && tests.iter().all(|test| test.passes(object))
            })
            .map(|(_, object)| without_managed_fields(object))
            .collect()
    }

    /// The answer to an access review, by the roles and bindings among the objects.
    pub(crate) fn review(&self, body: &str) -> Result<Value, LookupError> {
        rbac::review(body, &self.bindings, |binding| {
            let (kind, namespace) = if binding.is_to_cluster_role {
                ("ClusterRole", None)
            } else {
                ("Role", binding.namespace.clone())
            };
            let roles = self.by_type.get(&(format!("{RBAC_GROUP}/v1"), kind.to_owned()))?;
            roles.get(&(namespace.unwrap_or_default(), binding.role.clone())).map(Arc::as_ref)
        })
    }

    /// Gives every requester these `roles` and `clusterRoles`, whatever the bindings say.
    pub fn with_roles(self, roles: Value) -> Self {
        Self { roles: Some(roles.into()), ..self }
    }

    pub(crate) fn roles(&self, requester: &Requester, tenancy: &Tenancy) -> Arc<Value> {
        self.roles.clone().unwrap_or_else(|| roles::of(requester, tenancy, self.bindings.iter()).into())
    }

    /// What an API server that held just these objects would answer. A resource with none gives an empty list.
    pub(crate) fn get(&self, path: &ApiPath, interest: &Interest) -> Found {
        if path.plural.is_empty()
            || path.subresource.as_ref().is_some_and(|subresource| subresource != "status")
        {
            return Err(LookupError("only objects and lists of them can be read from files".to_owned()));
        }
        let found = self.by_type.iter().find(|((api_version, kind), _)| {
            let plural = self
                .plurals
                .get(&(path.group.clone(), kind.clone()))
                .cloned()
                .unwrap_or_else(|| plural_of(kind));
            split_api_version(api_version) == (&path.group, &path.version) && plural == path.plural
        });
        let objects = found.into_iter().flat_map(|(_, objects)| objects.iter());
        let is_twice = |namespace: &str, name: &String| {
            namespace.is_empty() && objects.clone().any(|((other, own), _)| own == name && !other.is_empty())
        };
        let mut objects =
            objects.clone().filter(|((namespace, name), _)| match (&path.namespace, &path.name) {
                (Some(wanted), _) => wanted == namespace,
                (None, Some(_)) => namespace.is_empty(),
                (None, None) => !is_twice(namespace, name),
            });
        if let Some(wanted) = &path.name {
            let found = objects.find(|((_, name), _)| name == wanted).map(|(_, object)| object);
            return Ok(found.map(if interest.has_managed_fields {
                Arc::clone
            } else {
                without_managed_fields
            }));
        }
        let labels = path.parameter("labelSelector").map(LabelTest::parse_selector).transpose();
        let labels =
            labels.map_err(|_| LookupError("the labelSelector is malformed".to_owned()))?.unwrap_or_default();
        let fields = path.parameter("fieldSelector").into_iter().flat_map(|selector| selector.split(','));
        let items = objects.map(|(_, object)| object.as_ref()).filter(|object| {
            labels.iter().all(|test| test.passes(object))
                && fields.clone().all(|test| has_field(object, test))
        });
        let limit = path.parameter("limit").and_then(|limit| limit.parse().ok()).filter(|limit| *limit > 0);
        let (api_version, kind) =
            found.map(|((api_version, kind), _)| (api_version.as_str(), kind.as_str())).unwrap_or(("v1", ""));
        // It is read as the cluster's would be, so that the same lists are too large.
        let mut reply = Reply::new(interest);
        reply.push(br#"{"items":["#)?;
        for item in items.take(limit.unwrap_or(usize::MAX)) {
            reply.push(format!("{item},").as_bytes())?;
        }
        reply.push(b"]}")?;
        reply.end_page()?;
        let empty =
            json!({"apiVersion": api_version, "kind": format!("{kind}List"), "metadata": {}, "items": []});
        Ok(Some(reply.finish(empty).into()))
    }

    fn of_kind(&self, query: &ObjectQuery) -> Option<&OfOneKind> {
        self.by_type.get(&(query.api_version.clone(), query.kind.clone())).map(Arc::as_ref)
    }
}

fn without_managed_fields(object: &Arc<Value>) -> Arc<Value> {
    object.pointer("/metadata/managedFields").map_or_else(|| object.clone(), |_| shared(Value::clone(object)))
}

/// Whether an object meets one requirement of a field selector, such as `spec.nodeName!=a`.
fn has_field(object: &Value, test: &str) -> bool {
    let (field, wanted) = test.split_once('=').unwrap_or((test, ""));
    let value = field.trim_end_matches('!').split('.').try_fold(object, |value, key| value.get(key));
    let text = value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    (text.unwrap_or_default() == wanted.trim_start_matches('=')) != field.ends_with('!')
}
