//! Deletes objects on a policy's schedule, or when their TTL label says so. Each object is its own proof: a deletion
//! names the uid and the resourceVersion that were judged, so an object that has changed since then stays.

mod expiry;
mod schedule;
mod sweep;
mod ttl;

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::context::Context;

pub use ttl::TtlOptions;

/// A timer does not follow the wall clock, so a long wait is taken in parts.
const MAX_WAIT: Duration = Duration::from_secs(600);

/// Runs until it is dropped.
pub(crate) async fn follow(context: &Arc<Context>) {
    tokio::join!(schedule::follow(context), ttl::follow(context));
}

/// How long to wait before looking again at what is due then. None if its time has come.
fn wait_for(due_at: Timestamp) -> Option<Duration> {
    let rest = Duration::try_from(due_at.duration_since(Timestamp::now())).ok()?;
    (!rest.is_zero()).then(|| rest.min(MAX_WAIT))
}
