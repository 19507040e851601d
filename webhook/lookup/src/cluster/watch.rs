//! Follows the changes to one kind, for as long as policies look it up.

use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::TryStreamExt;
use kube::api::{ListParams, WatchEvent, WatchParams};
use kube::runtime::watcher::{self, Event};
use stile_engine::LookupError;

use super::kind::Kind;
use super::{Cluster, Kinds};
use crate::{lock, shared};

/// A kind that goes unused for one whole round is dropped.
const ROUND: Duration = Duration::from_secs(280);
/// A round that outlasts its time by this much is on a dead connection.
const GRACE: Duration = Duration::from_secs(15);
const RETRY_AFTER_FAULT: Duration = Duration::from_secs(2);
const RETRY_AFTER_REFUSAL: Duration = Duration::from_secs(60);

pub(super) async fn evict_changes(kind: Arc<Kind>, kinds: Weak<Kinds>) {
    let mut version = None;
    loop {
        let pause = match tokio::time::timeout(ROUND + GRACE, follow(&kind, &mut version)).await {
            Ok(Ok(())) if kind.was_used() => continue,
            Ok(Ok(())) => break,
            // Its CRD has gone, and may come back with another scope or plural.
            Ok(Err(kube::Error::Api(status))) if status.is_not_found() => break,
            Ok(Err(error)) => {
                let cause = kind.resource.explain("list and watch", &error);
                tracing::info!(kind = kind.resource.names.kind, %cause, "look-ups are not cached for now");
                let is_refusal =
                    matches!(&error, kube::Error::Api(status) if matches!(status.code, 403 | 405));
                if is_refusal { RETRY_AFTER_REFUSAL } else { RETRY_AFTER_FAULT }
            }
            Err(_) => RETRY_AFTER_FAULT,
        };
        kind.set_watching(false);
        version = None;
        tokio::time::sleep(pause).await;
        if !kind.was_used() {
            break;
        }
    }
    kind.set_watching(false);
    if let Some(kinds) = kinds.upgrade() {
        lock(&kinds).retain(|_, other| !Arc::ptr_eq(other, &kind));
    }
}

/// One round of watching, from `version` or else from now.
async fn follow(kind: &Kind, version: &mut Option<String>) -> kube::Result<()> {
    let api = kind.resource.api(None);
    let start = match version {
        Some(version) => version.clone(),
        None => api
            .list_metadata(&ListParams::default().limit(1))
            .await?
            .metadata
            .resource_version
            .unwrap_or_default(),
    };
    let round = WatchParams::default().timeout(ROUND.as_secs() as u32);
    let mut events = std::pin::pin!(api.watch_metadata(&round, &start).await?);
    if version.replace(start).is_none() {
        kind.set_watching(true);
    }
    while let Some(event) = events.try_next().await? {
        *version = match event {
            WatchEvent::Added(object) | WatchEvent::Modified(object) | WatchEvent::Deleted(object) => {
                kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), None);
                object.metadata.resource_version
            }
            WatchEvent::Bookmark(bookmark) => Some(bookmark.metadata.resource_version),
            WatchEvent::Error(status) => return Err(kube::Error::Api(status)),
        };
    }
    Ok(())
}

/// Follows whole objects rather than their metadata, and caches each before any policy asks for it.
pub(super) async fn keep_all(cluster: Cluster, api_version: String, kind_name: String) {
    let mut last_fault = None;
    loop {
        let fault = match cluster.kind(&api_version, &kind_name).await {
            Ok(kind) => {
                let fault = fill(&kind).await;
                kind.set_watching(false);
                fault
            }
            Err(fault) => fault,
        };
        if last_fault.as_ref() != Some(&fault) {
            tracing::warn!(kind = kind_name, cause = %fault, "cannot pre-cache");
        }
        last_fault = Some(fault);
        tokio::time::sleep(RETRY_AFTER_FAULT).await;
    }
}

/// Runs until the watch fails, and says why it did.
async fn fill(kind: &Kind) -> LookupError {
    let events =
        watcher::watcher(kind.resource.api(None), watcher::Config::default()).try_for_each(|event| {
            match event {
                Event::Init => kind.set_watching(true),
                Event::InitDone => tracing::info!(kind = kind.resource.names.kind, "pre-cached"),
                Event::InitApply(mut object) | Event::Apply(mut object) => {
                    // The items of a list come without their type.
                    let names = &kind.resource.names;
                    object.types = Some(kube::api::TypeMeta {
                        api_version: names.api_version.clone(),
                        kind: names.kind.clone(),
                    });
                    let now = serde_json::to_value(&object).ok().map(shared);
                    kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), now);
                }
                Event::Delete(object) => {
                    kind.changed(object.metadata.namespace, object.metadata.name.unwrap_or_default(), None)
                }
            }
            std::future::ready(Ok(()))
        });
    match events.await {
        Err(watcher::Error::InitialListFailed(error) | watcher::Error::WatchStartFailed(error)) => {
            kind.resource.explain("list and watch", &error)
        }
        _ => LookupError("the watch broke off".to_owned()),
    }
}
