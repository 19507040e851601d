//! Sends each look-up through the gate, and then to the cluster, the fixtures or the service that answers it.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use stile_engine::model::{
    ClusterCall, Found, Hidden, HttpCall, LookupError, ObjectQuery, Pick, Requester, Tenancy,
};

use crate::http::{Canned, Http};
use crate::metrics::Metrics;
use crate::{ApiPath, CannedReply, Cluster, Fixtures, Gate, reply};

/// Where objects are looked up.
pub enum Objects {
    /// Objects come from a fixed set.
    Fixtures(Fixtures),
    /// Objects come from a live cluster.
    Cluster(Cluster),
}

/// Everything that outlives a request: the gate, the sources and their caches.
pub struct Resolver {
    gate: Gate,
    objects: Objects,
    http: Http,
    canned: Option<Canned>,
    pub(crate) metrics: Metrics,
}

impl Resolver {
    /// A resolver that lets through what `gate` does.
    pub fn new(gate: Gate, objects: Objects) -> Self {
        Self { gate, objects, http: Http::default(), canned: None, metrics: Metrics::new() }
    }

    /// Makes the resolver answer from `replies` and call no service. The first reply that fits answers, on any host.
    pub fn answering_with(self, replies: Vec<CannedReply>) -> Self {
        Self { canned: Some(Canned::new(replies)), ..self }
    }

    /// The method and the URL of each call that none of the canned replies has fitted.
    pub fn unanswered_calls(&self) -> Vec<String> {
        self.canned.as_ref().map(Canned::unanswered).unwrap_or_default()
    }

    /// Adds the metrics of look-ups to `registry`.
    pub fn register_metrics(&self, registry: &mut prometheus_client::registry::Registry) {
        self.metrics.register(registry);
    }

    pub(crate) async fn object(&self, tenancy: &Tenancy, query: &ObjectQuery) -> Found {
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
        self.gate.permit_path(tenancy, &path, call.body.is_some())?;
        match (&self.objects, &call.body) {
            (Objects::Fixtures(fixtures), None) => {
                fixtures.get(&path, &reply::to_keep(&path, &call.interest))
            }
            (Objects::Fixtures(_), Some(_)) => {
                Err(LookupError("an access review needs a live cluster".to_owned()))
            }
            (Objects::Cluster(cluster), _) => cluster.call(tenancy, path, call, call_timeout).await,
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
        let mut call = call.clone();
        if let (Some(auth), Some((namespace, name))) = (&mut call.auth, &call.options.credentials_secret) {
            let (api_version, kind) = ("v1".to_owned(), "Secret".to_owned());
            let query = ObjectQuery {
                api_version,
                kind,
                namespace: Some(namespace.clone()),
                pick: Pick::Name(name.clone()),
            };
            let secret = self.object(tenancy, &query).await?;
            let secret =
                secret.ok_or_else(|| LookupError(format!("the Secret {namespace}/{name} does not exist")))?;
            auth.static_token = credential(&secret, "token").or(auth.static_token.take());
            if let Some(login) = &mut auth.login {
                login.username = credential(&secret, "username").unwrap_or(login.username.clone());
                login.password = credential(&secret, "password").unwrap_or(login.password.clone());
            }
        }
        match &self.canned {
            Some(canned) => canned.call(&call),
            None => self.http.call(&self.gate, tenancy, &call).await,
        }
    }
}

/// One entry of a Secret, without the line end that `echo` and editors leave on it.
fn credential(secret: &Value, key: &str) -> Option<Hidden> {
    let entry = |map: &str| secret.get(map)?.get(key)?.as_str();
    let decoded = || String::from_utf8(openssl::base64::decode_block(entry("data")?).ok()?).ok();
    let text = entry("stringData").map(str::to_owned).or_else(decoded)?;
    Some(Hidden(text.trim_end_matches(['\r', '\n']).to_owned()))
}
