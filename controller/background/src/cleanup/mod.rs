//! Deletes objects on a policy's schedule, or when their TTL label says so. Each object is its own proof: a deletion
//! names the uid and the resourceVersion that were judged, so an object that has changed since then stays.

mod expiry;
mod schedule;
mod sweep;
mod ttl;

use crate::context::Context;

pub use ttl::TtlOptions;

/// Runs until it is dropped.
pub(crate) async fn follow(context: &Context) {
    tokio::join!(schedule::follow(context), ttl::follow(context));
}
