//! The cluster's kinds, the names of their objects, and reads that no cache answers.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use kube::api::ApiResource;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use serde_json::value::RawValue;
use stile_api::kinds::split_api_version;
use stile_cluster::discovery::{self, Served};
use stile_engine::model::{Request, is_dns_subdomain, member};
use tokio::time::Instant;

use crate::context::{Context, lock};
use crate::writer::Error;

/// A CRD may come back with another scope or plural, so a kind is discovered again after this long.
const KIND_LIFETIME: Duration = Duration::from_secs(60);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

/// One resource in one version.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub(crate) resource: ApiResource,
    pub(crate) is_namespaced: bool,
}

impl Kind {
    pub(crate) fn of(served: &Served, version: &str) -> Arc<Self> {
        Arc::new(Self { resource: served.resource(version), is_namespaced: served.is_namespaced })
    }

    pub(crate) fn is_core(&self, kind: &str) -> bool {
        self.resource.group.is_empty() && self.resource.kind == kind
    }
}

/// The kinds that have been discovered, by API version and name.
#[derive(Default)]
pub(crate) struct Kinds(Mutex<HashMap<(String, String), Discovered>>);

type Discovered = (Arc<Kind>, Instant);

/// The name of an object. It is the same in every version of its kind.
#[derive(Clone, Debug)]
pub(crate) struct ObjectRef {
    pub(crate) kind: Arc<Kind>,
    /// There is one exactly if the kind is namespaced.
    pub(crate) namespace: Option<Arc<str>>,
    pub(crate) name: Arc<str>,
}

impl ObjectRef {
    /// The name that an object of this kind gives itself.
    pub(crate) fn of(kind: &Arc<Kind>, object: &Value) -> Self {
        Self::new(kind, metadata(object, "namespace"), metadata(object, "name"))
    }

    pub(crate) fn new(kind: &Arc<Kind>, namespace: &str, name: &str) -> Self {
        Self {
            kind: kind.clone(),
            namespace: kind.is_namespaced.then(|| namespace.into()),
            name: name.into(),
        }
    }

    /// The namespace that a `namespaceSelector` tests: the object's, or a Namespace itself.
    pub(crate) fn selected_namespace(&self) -> Option<&str> {
        if self.kind.is_core("Namespace") { Some(&self.name) } else { self.namespace.as_deref() }
    }

    /// The CREATE by nobody as which the stored object is judged.
    pub(crate) fn as_stored<'a>(&self, object: &'a RawValue) -> Request<'a> {
        let ApiResource { api_version, kind, plural, .. } = &self.kind.resource;
        Request::of_stored(api_version, kind, Some(plural), self.namespace.as_deref(), &self.name, object)
    }

    /// The URL of the object's collection.
    pub(crate) fn collection_url(&self) -> Result<String, Error> {
        let ApiResource { group, api_version, plural, kind, .. } = &self.kind.resource;
        let root = if group.is_empty() { "api" } else { "apis" };
        match self.namespace.as_deref() {
            None => Ok(format!("/{root}/{api_version}/{plural}")),
            Some("") => Err(Error::Refused(format!("a {kind} needs a namespace"))),
            Some(namespace) => {
                Ok(format!("/{root}/{api_version}/namespaces/{}/{plural}", segment(namespace)?))
            }
        }
    }

    /// The URL of the object, or of its subresource.
    pub(crate) fn url(&self, subresource: &str) -> Result<String, Error> {
        let url = format!("{}/{}", self.collection_url()?, segment(&self.name)?);
        Ok(if subresource.is_empty() { url } else { format!("{url}/{}", segment(subresource)?) })
    }

    fn identity(&self) -> (&str, &str, Option<&str>, &str) {
        (&self.kind.resource.group, &self.kind.resource.kind, self.namespace.as_deref(), &self.name)
    }
}

impl PartialEq for ObjectRef {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for ObjectRef {}

impl Hash for ObjectRef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{} {namespace}/{}", self.kind.resource.kind, self.name),
            None => write!(f, "{} {}", self.kind.resource.kind, self.name),
        }
    }
}

/// A name may come from a trigger, and must not lead to another URL.
fn segment(name: &str) -> Result<impl fmt::Display, Error> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        return Err(Error::Refused("no object can have that name".to_owned()));
    }
    Ok(utf8_percent_encode(name, ESCAPED))
}

/// A string of an object's `metadata`, which is empty if there is none.
pub(crate) fn metadata<'v>(object: &'v Value, key: &str) -> &'v str {
    member(member(object, "metadata"), key).as_str().unwrap_or_default()
}

pub(crate) fn is_terminating(object: &Value) -> bool {
    !metadata(object, "deletionTimestamp").is_empty()
}

impl Context {
    /// Discovers a kind. One that is not served is an error, and is asked for again the next time.
    pub(crate) async fn kind(&self, api_version: &str, name: &str) -> Result<Arc<Kind>, Error> {
        let known = || lock(&self.kinds.0);
        let key = (api_version.to_owned(), name.to_owned());
        if let Some((kind, _)) = known().get(&key).filter(|(_, at)| at.elapsed() < KIND_LIFETIME) {
            return Ok(kind.clone());
        }
        let (group, version) = split_api_version(api_version);
        if !is_dns_subdomain(version) || api_version.contains('/') && !is_dns_subdomain(group) {
            return Err(Error::Refused("that is not an API version".to_owned()));
        }
        let served = discovery::in_version(&self.client, group, version).await?;
        let served = served.iter().find(|served| served.kind == name);
        let served = served
            .ok_or_else(|| Error::Refused(format!("the cluster has no kind {name} in {api_version}")))?;
        let kind = Kind::of(served, version);
        known().insert(key, (kind.clone(), Instant::now()));
        Ok(kind)
    }

    /// Reads an object, or its subresource, as etcd has it now. A 404 that does not name the object says only that its
    /// kind is not served, so it is an error.
    pub(crate) async fn get(&self, object: &ObjectRef, subresource: &str) -> Result<Option<Value>, Error> {
        let request = http::Request::get(object.url(subresource)?).body(Vec::new());
        match self.client.request(request.map_err(kube::Error::HttpError)?).await {
            Err(kube::Error::Api(status))
                if status.is_not_found() && status.details.as_ref().is_some_and(|it| !it.name.is_empty()) =>
            {
                Ok(None)
            }
            found => Ok(Some(found?)),
        }
    }
}
