//! Resolves what policies look up, from a cluster, from files, over HTTP or from a registry, behind one gate. It must
//! not know the HTTP server, nor any dialect.
//!
//! Internal to Stile: this API changes without notice.

mod api_path;
mod cluster;
mod deadline;
mod fixtures;
mod gate;
mod hosts;
mod http;
mod in_use;
mod metrics;
mod rbac;
mod refreshed;
mod registry;
mod reply;
mod resolver;
mod roles;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use stile_engine::model::{LookupError, Pick};

pub use api_path::ApiPath;
pub use cluster::Cluster;
pub use fixtures::Fixtures;
pub use gate::{Gate, UrlRefusal};
pub use hosts::AllowedHost;
pub use http::CannedReply;
pub use in_use::InUse;
pub use registry::CannedImage;
pub use resolver::{Objects, Resolver};

fn stopping<E>(_: E) -> LookupError {
    LookupError("Stile is stopping".to_owned())
}

/// Takes a lock even if it is poisoned. No code that holds one of this crate's locks can leave its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn metadata<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object.get("metadata")?.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// Whether an object has the uid that the query wants. Names are reused, so an owner is known by its uid.
fn has_wanted_uid(object: &Value, pick: &Pick) -> bool {
    !matches!(pick, Pick::Owner { uid: Some(wanted), .. } if metadata(object, "uid") != Some(wanted))
}

/// An object as rules get it.
fn shared(mut object: Value) -> Arc<Value> {
    stile_engine::model::drop_managed_fields(&mut object);
    Arc::new(object)
}

/// What an answer takes of a cache, with the bytes of its key.
fn weight(answer: &Value, key_bytes: usize) -> u32 {
    u32::try_from(stile_lang::footprint(answer) + key_bytes).unwrap_or(u32::MAX)
}

fn unknown_kind(api_version: &str, kind: &str) -> LookupError {
    LookupError(format!("the cluster has no kind {kind} in {api_version}"))
}
