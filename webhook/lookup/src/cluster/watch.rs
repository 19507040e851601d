//! Follows the changes to one kind, for as long as policies look it up.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::{Stream, StreamExt};
use kube::api::{DynamicObject, TypeMeta};
use kube::core::PartialObjectMeta;
use stile_cluster::watch::{self, Event, Scope};
use stile_engine::model::LookupError;
use tokio::time::{Instant, sleep};

use super::api::explain_fault;
use super::kind::Kind;
use super::{Cluster, Kinds};
use crate::{lock, shared, unknown_kind};

/// A kind that goes unused for this long is dropped.
pub(super) const IDLE_TIME: Duration = Duration::from_secs(280);
pub(super) const RETRY_AFTER_FAULT: Duration = Duration::from_secs(2);
pub(super) const RETRY_AFTER_REFUSAL: Duration = Duration::from_secs(60);

/// Runs until the kind is idle or its watch is lost. The next look-up then starts anew.
pub(super) async fn evict_changes(client: kube::Client, kind: Arc<Kind>, kinds: Weak<Kinds>) {
    let names = &kind.resource.names;
    let mut events = watch::follow::<PartialObjectMeta<DynamicObject>>(client, names, Scope::Changes);
    let mut last_use = Instant::now();
    while let Some(event) = events.next().await {
        match event {
            Event::ListStarted => {}
            Event::ListEnded => kind.set_watching(true),
            Event::Stored(object) | Event::Deleted(object) => {
                kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), None);
            }
            Event::Alive if kind.was_used() => last_use = Instant::now(),
            Event::Alive if last_use.elapsed() < IDLE_TIME => {}
            Event::Alive | Event::Absent => break,
            Event::Lost(fault) => {
                kind.set_watching(false);
                let cause = explain_fault(names, &fault);
                tracing::info!(kind = names.kind, %cause, "look-ups are not cached for now");
                let is_refusal = matches!(fault.code(), Some(403 | 405));
                sleep(if is_refusal { RETRY_AFTER_REFUSAL } else { RETRY_AFTER_FAULT }).await;
                break;
            }
        }
    }
    if let Some(kinds) = kinds.upgrade() {
        forget(&kind, &kinds);
    }
}

/// Has the kind discovered again, since its CRD may have come back with another scope or plural.
fn forget(kind: &Arc<Kind>, kinds: &Kinds) {
    kind.set_watching(false);
    lock(kinds).retain(|_, other| !Arc::ptr_eq(other, kind));
}

/// Follows whole objects rather than their metadata, and caches each before any policy asks for it.
pub(super) async fn keep_all(cluster: Cluster, api_version: String, kind_name: String) {
    let mut last_fault = None;
    // It is kept until the next one starts, so that the metric counts it as down meanwhile.
    let mut watch = None;
    loop {
        let fault = match cluster.kind(&api_version, &kind_name).await {
            Ok(kind) => {
                let events = watch::follow(cluster.client.clone(), &kind.resource.names, Scope::All);
                let fault = fill(&kind, watch.insert(events)).await;
                forget(&kind, &cluster.kinds);
                fault
            }
            Err(fault) => fault,
        };
        if last_fault.as_ref() != Some(&fault) {
            tracing::warn!(kind = kind_name, cause = %fault, "cannot pre-cache");
        }
        last_fault = Some(fault);
        sleep(RETRY_AFTER_FAULT).await;
    }
}

/// Runs until the watch is lost, and says why it was.
async fn fill(kind: &Kind, events: &mut (impl Stream<Item = Event<DynamicObject>> + Unpin)) -> LookupError {
    let names = &kind.resource.names;
    while let Some(event) = events.next().await {
        match event {
            Event::ListStarted => kind.set_watching(true),
            Event::ListEnded => tracing::info!(kind = names.kind, "pre-cached"),
            Event::Stored(mut object) => {
                // The items of a list come without their type.
                object.types =
                    Some(TypeMeta { api_version: names.api_version.clone(), kind: names.kind.clone() });
                let now = serde_json::to_value(&object).ok().map(shared);
                kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), now);
            }
            Event::Deleted(object) => {
                kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), None);
            }
            Event::Alive => {}
            Event::Absent => break,
            Event::Lost(fault) => return explain_fault(names, &fault),
        }
    }
    unknown_kind(&names.api_version, &names.kind)
}
