//! Resolves what policies look up, from a cluster, from files or over HTTP, behind one gate. It must not know the
//! HTTP server, nor any dialect.
//!
//! Internal to Stile: this API changes without notice.

mod cluster;
mod fixtures;
mod gate;
mod hosts;
mod http;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::normalized::{Hidden, Reach};
use stile_engine::{Found, HttpCall, LookupError, Lookups, ObjectQuery, Pick};
use tokio::time::{Instant, timeout_at};

pub use cluster::Cluster;
pub use fixtures::Fixtures;
pub use gate::{Gate, UrlRefusal};
pub use hosts::AllowedHost;

/// Where objects are looked up.
pub enum Objects {
    /// In a fixed set.
    Fixtures(Fixtures),
    /// In a live cluster.
    Cluster(Cluster),
}

/// Everything that outlives a request: the gate, the sources and their caches.
pub struct Resolver {
    gate: Gate,
    objects: Objects,
    http: http::Http,
}

impl Resolver {
    /// A resolver that lets through what `gate` does.
    pub fn new(gate: Gate, objects: Objects) -> Self {
        Self { gate, objects, http: http::Http::default() }
    }

    /// The look-ups of one request, all of which end within `time`.
    pub fn within(&self, time: Duration) -> impl Lookups {
        RequestLookups { resolver: self, deadline: Instant::now() + time }
    }

    async fn object(&self, reach: &Reach, query: &ObjectQuery) -> Found {
        match &self.objects {
            Objects::Fixtures(fixtures) => {
                let permit = self.gate.permit(reach, query, fixtures.is_namespaced(query)?)?;
                Ok(permit.and_then(|permit| fixtures.find(query, permit.namespace)))
            }
            Objects::Cluster(cluster) => {
                let kind = cluster.kind(&query.api_version, &query.kind).await?;
                match self.gate.permit(reach, query, kind.is_namespaced())? {
                    Some(permit) => cluster.find(&kind, permit.namespace, &query.pick).await,
                    None => Ok(None),
                }
            }
        }
    }

    async fn http(&self, reach: &Reach, call: &HttpCall) -> Result<Arc<Value>, LookupError> {
        let mut call = call.clone();
        if let (Some(auth), Some((namespace, name))) = (&mut call.auth, &call.options.credentials_secret) {
            let (api_version, kind) = ("v1".to_owned(), "Secret".to_owned());
            let query = ObjectQuery {
                api_version,
                kind,
                namespace: Some(namespace.clone()),
                pick: Pick::Name(name.clone()),
            };
            let secret = self.object(reach, &query).await?;
            let secret =
                secret.ok_or_else(|| LookupError(format!("the Secret {namespace}/{name} does not exist")))?;
            auth.static_token = credential(&secret, "token").or(auth.static_token.take());
            if let Some(login) = &mut auth.login {
                login.username = credential(&secret, "username").unwrap_or(login.username.clone());
                login.password = credential(&secret, "password").unwrap_or(login.password.clone());
            }
        }
        self.http.call(&self.gate, reach, &call).await
    }
}

/// One entry of a Secret, without the line end that `echo` and editors leave on it.
fn credential(secret: &Value, key: &str) -> Option<Hidden> {
    let entry = |map: &str| secret.get(map)?.get(key)?.as_str();
    let decoded = || String::from_utf8(openssl::base64::decode_block(entry("data")?).ok()?).ok();
    let text = entry("stringData").map(str::to_owned).or_else(decoded)?;
    Some(Hidden(text.trim_end_matches(['\r', '\n']).to_owned()))
}

struct RequestLookups<'r> {
    resolver: &'r Resolver,
    deadline: Instant,
}

impl Lookups for RequestLookups<'_> {
    fn object<'a>(&'a self, reach: &'a Reach, query: &'a ObjectQuery) -> BoxFuture<'a, Found> {
        Box::pin(async move {
            timeout_at(self.deadline, self.resolver.object(reach, query))
                .await
                .unwrap_or_else(|_| Err(LookupError("the API server did not answer in time".to_owned())))
        })
    }

    fn http<'a>(
        &'a self,
        reach: &'a Reach,
        call: &'a HttpCall,
    ) -> BoxFuture<'a, Result<Arc<Value>, LookupError>> {
        Box::pin(async move {
            timeout_at(self.deadline, self.resolver.http(reach, call)).await.unwrap_or_else(|_| {
                Err(LookupError("the request's time ran out during this call".to_owned()))
            })
        })
    }
}

fn stopping(_: tokio::task::JoinError) -> LookupError {
    LookupError("Stile is stopping".to_owned())
}

/// No code that holds one of these locks can leave its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn metadata<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// Names are reused, so an owner is known by its uid. An object from a file may have none.
fn has_wanted_uid(object: &Value, pick: &Pick) -> bool {
    match (pick, metadata(object, "uid")) {
        (Pick::Related { uid: Some(wanted), .. }, Some(uid)) => wanted == uid,
        _ => true,
    }
}

fn trimmed(mut object: Value) -> Value {
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.shift_remove("managedFields");
    }
    object
}

fn unknown_kind(api_version: &str, kind: &str) -> LookupError {
    LookupError(format!("the cluster has no kind {kind} in {api_version}"))
}
