//! Sends each look-up through the gate, and then to the cluster, the fixtures or the service that answers it.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use serde_json::{Value, json};
use stile_engine::model::{
    ClusterCall, Found, Hidden, HttpCall, ImageQuery, LabelTest, Lookup, LookupError, ObjectQuery, Pick,
    Requester, Tenancy,
};

use crate::http::{Canned, Http};
use crate::metrics::Metrics;
use crate::refreshed::Refreshed;
use crate::registry::{CannedImages, Registries, with_key};
use crate::{ApiPath, CannedImage, CannedReply, Cluster, Fixtures, Gate, reply};

/// Where objects are looked up.
pub enum Objects {
    /// Objects come from a fixed set.
    Fixtures(Fixtures),
    /// Objects come from a live cluster.
    Cluster(Cluster),
}

/// Everything that outlives a request: the gate, the sources and their caches.
pub struct Resolver {
    pub(crate) gate: Gate,
    objects: Objects,
    canned: Option<(Canned, CannedImages)>,
    // Even an empty cache takes memory, so each is made when a rule first needs it.
    pub(crate) http: LazyLock<Http>,
    registries: LazyLock<Registries>,
    refreshed: LazyLock<Refreshed>,
    pub(crate) metrics: Metrics,
}

impl Resolver {
    /// A resolver that lets through what `gate` does.
    pub fn new(gate: Gate, objects: Objects) -> Self {
        Self {
            gate,
            objects,
            canned: None,
            http: LazyLock::new(Http::default),
            registries: LazyLock::new(Registries::new),
            refreshed: LazyLock::new(Refreshed::default),
            metrics: Metrics::new(),
        }
    }

    /// Makes the resolver answer from `replies` and `images`, and call no service and no registry. The first that fits
    /// answers, on any host.
    pub fn answering_with(self, replies: Vec<CannedReply>, images: Vec<CannedImage>) -> Self {
        Self { canned: Some((Canned::new(replies), CannedImages::new(images))), ..self }
    }

    /// The method and the URL of each call that none of the canned replies has fitted.
    pub fn unanswered_calls(&self) -> Vec<String> {
        self.canned.as_ref().map(|(replies, _)| replies.unanswered()).unwrap_or_default()
    }

    /// Each image that a rule has asked about, and that is not among the canned ones.
    pub fn unknown_images(&self) -> Vec<String> {
        self.canned.as_ref().map(|(_, images)| images.unknown()).unwrap_or_default()
    }

    /// Adds the metrics of look-ups to `registry`.
    pub fn register_metrics(&self, registry: &mut prometheus_client::registry::Registry) {
        self.metrics.register(registry);
    }

    pub(crate) async fn object(&self, tenancy: &Tenancy, query: &ObjectQuery) -> Found {
        let items = match &query.pick {
            Pick::All { name, labels, .. } => self.all(tenancy, query, name.as_deref(), labels).await?,
            Pick::Parameters { name, labels, names_namespace } => {
                check_parameter_scope(query, self.is_namespaced(query).await?, *names_namespace)?;
                match name {
                    Some(_) => Vec::from_iter(self.one(tenancy, query).await?),
                    None => self.all(tenancy, query, None, labels).await?,
                }
            }
            _ => return self.one(tenancy, query).await,
        };
        let mut list = json!({"apiVersion": query.api_version, "kind": format!("{}List", query.kind)});
        if let Some(members) = list.as_object_mut() {
            members.insert("items".to_owned(), items.into_iter().map(Arc::unwrap_or_clone).collect());
        }
        Ok(Some(list.into()))
    }

    async fn is_namespaced(&self, query: &ObjectQuery) -> Result<bool, LookupError> {
        match &self.objects {
            Objects::Fixtures(fixtures) => fixtures.is_namespaced(query),
            Objects::Cluster(cluster) => {
                Ok(cluster.kind(&query.api_version, &query.kind).await?.is_namespaced())
            }
        }
    }

    async fn all(
        &self,
        tenancy: &Tenancy,
        query: &ObjectQuery,
        name: Option<&str>,
        labels: &[LabelTest],
    ) -> Result<Vec<Arc<Value>>, LookupError> {
        let is_namespaced = self.is_namespaced(query).await?;
        let Some(permit) = self.gate.permit(tenancy, query, is_namespaced)? else { return Ok(Vec::new()) };
        match &self.objects {
            Objects::Fixtures(fixtures) => {
                Ok(fixtures.find_all(query, (permit.namespace, is_namespaced), name, labels))
            }
            Objects::Cluster(cluster) => {
                cluster.find_all(tenancy, query, permit.namespace, name, labels).await
            }
        }
    }

    async fn one(&self, tenancy: &Tenancy, query: &ObjectQuery) -> Found {
        match &self.objects {
            Objects::Fixtures(fixtures) => {
                let permit = self.gate.permit(tenancy, query, fixtures.is_namespaced(query)?)?;
                Ok(permit.and_then(|permit| Some(permit.show(fixtures.find(query, permit.namespace)?))))
            }
            Objects::Cluster(cluster) => {
                let kind = cluster.kind(&query.api_version, &query.kind).await?;
                let Some(permit) = self.gate.permit(tenancy, query, kind.is_namespaced())? else {
                    return Ok(None);
                };
                let found = cluster.find(&kind, permit.namespace, &query.pick).await?;
                Ok(found.map(|object| permit.show(object)))
            }
        }
    }

    pub(crate) async fn cluster(
        &self,
        tenancy: &Tenancy,
        call: &ClusterCall,
        call_timeout: Duration,
    ) -> Found {
        let path = ApiPath::parse(&call.path.0)?;
        Gate::permit_reuse(tenancy, call.reuse)?;
        self.gate.permit_path(tenancy, &path, call.body.is_some())?;
        match (&self.objects, &call.body) {
            (Objects::Fixtures(fixtures), None) => {
                fixtures.get(&path, &reply::to_keep(&path, &call.interest))
            }
            (Objects::Fixtures(fixtures), Some(body)) => Ok(Some(fixtures.review(&body.0)?.into())),
            (Objects::Cluster(cluster), _) => {
                let fetch = || cluster.call(tenancy, path.clone(), call, call_timeout);
                self.refreshed.get(call.reuse, || Lookup::Cluster(call.clone()), fetch).await
            }
        }
    }

    pub(crate) async fn roles(
        &self,
        tenancy: &Tenancy,
        requester: &Requester,
    ) -> Result<Arc<Value>, LookupError> {
        match &self.objects {
            Objects::Fixtures(fixtures) => Ok(fixtures.roles(requester, tenancy)),
            Objects::Cluster(cluster) => cluster.roles(tenancy, requester).await.map(Arc::new),
        }
    }

    pub(crate) async fn http(&self, tenancy: &Tenancy, call: &HttpCall) -> Found {
        Gate::permit_reuse(tenancy, call.options.reuse)?;
        let mut call = call.clone();
        if let (Some(auth), Some((namespace, name))) = (&mut call.auth, &call.options.credentials_secret) {
            let secret = self.secret(tenancy, namespace, name).await?;
            auth.static_token = credential(&secret, "token").or(auth.static_token.take());
            if let Some(login) = &mut auth.login {
                login.username = credential(&secret, "username").unwrap_or(login.username.clone());
                login.password = credential(&secret, "password").unwrap_or(login.password.clone());
            }
        }
        match &self.canned {
            Some((replies, _)) => replies.call(&call),
            None => {
                let fetch = || self.http.call(&self.gate, tenancy, &call);
                self.refreshed.get(call.options.reuse, || Lookup::Http(call.clone().into()), fetch).await
            }
        }
    }

    pub(crate) async fn image(&self, tenancy: &Tenancy, query: &ImageQuery) -> Found {
        let query = &*with_key(self, tenancy, query).await?;
        match &self.canned {
            Some((_, images)) => images.answer(query),
            None => self.registries.answer(self, tenancy, query).await,
        }
    }

    /// A Secret, which must exist.
    pub(crate) async fn secret(
        &self,
        tenancy: &Tenancy,
        namespace: &str,
        name: &str,
    ) -> Result<Arc<Value>, LookupError> {
        let query = ObjectQuery {
            api_version: "v1".to_owned(),
            kind: "Secret".to_owned(),
            namespace: Some(namespace.to_owned()),
            pick: Pick::Name(name.to_owned()),
        };
        let secret = self.object(tenancy, &query).await?;
        secret.ok_or_else(|| LookupError(format!("the Secret {namespace}/{name} does not exist")))
    }
}

/// Kubernetes takes a `paramRef` that does not fit its kind's scope for an error, and not for one that finds nothing.
fn check_parameter_scope(
    query: &ObjectQuery,
    is_namespaced: bool,
    names_namespace: bool,
) -> Result<(), LookupError> {
    let cause = match (is_namespaced, &query.namespace) {
        (true, None) => "is namespaced and the request is not, so paramRef needs a namespace",
        (false, _) if names_namespace => "is cluster-scoped, so paramRef can have no namespace",
        _ => return Ok(()),
    };
    Err(LookupError(format!("a {} {cause}", query.kind)))
}

/// One entry of a Secret, without the line end that `echo` and editors leave on it.
pub(crate) fn credential(secret: &Value, key: &str) -> Option<Hidden> {
    let entry = |map: &str| secret.get(map)?.get(key)?.as_str();
    let decoded = || String::from_utf8(openssl::base64::decode_block(entry("data")?).ok()?).ok();
    let text = entry("stringData").map(str::to_owned).or_else(decoded)?;
    Some(Hidden(text.trim_end_matches(['\r', '\n']).to_owned()))
}
