//! Resolves what policies look up, from a cluster or from files, behind one gate. It must not know the
//! HTTP server, nor any dialect.
//!
//! Internal to Stile: this API changes without notice.

mod cluster;
mod fixtures;
mod gate;

use std::time::Duration;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::normalized::Reach;
use stile_engine::{Found, LookupError, Lookups, ObjectQuery, Pick};
use tokio::time::{Instant, timeout_at};

pub use cluster::Cluster;
pub use fixtures::Fixtures;
pub use gate::Gate;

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
}

impl Resolver {
    /// A resolver that lets through what `gate` does.
    pub fn new(gate: Gate, objects: Objects) -> Self {
        Self { gate, objects }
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
