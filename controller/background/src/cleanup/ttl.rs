//! Watches the objects that have the TTL label, and deletes each when its time has come.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::{DynamicObject, ObjectMeta};
use kube::core::PartialObjectMeta;
use serde_json::json;
use stile_api::kinds::PolicyKind;
use stile_cluster::discovery::Discovery;
use stile_cluster::watch::{self, Event, FaultFilter, Scope};
use stile_controller::background::rights::may;
use stile_controller::explain;
use stile_dialect::KUBE_PUBLIC;
use stile_engine::model::LabelTest;
use tokio::time::sleep;

use super::expiry::{Expiry, TTL_LABEL};
use crate::context::{Context, lock};
use crate::kinds::{Kind, ObjectRef};
use crate::writer::{Mandate, Write};

const VERBS: &[&str] = &["delete", "list", "watch"];
/// Nothing tells of a new role, so the kinds and the rights are read again this often.
const REFRESH: Duration = Duration::from_secs(60);
/// A sleep does not follow the wall clock, so the clock is read this often.
const TICK: Duration = Duration::from_secs(1);
/// An object that is still there after its deletion is tried again after this long.
const RETRY: SignedDuration = SignedDuration::from_secs(60);

/// Where the TTL label does not count.
#[derive(Clone, Debug)]
pub struct TtlOptions {
    /// The namespaces that a cluster needs in order to recover.
    pub exempt_namespaces: Vec<String>,
    /// The labels that an object needs for Stile to touch it.
    pub object_selector: Vec<LabelTest>,
}

pub(super) async fn follow(context: &Context) {
    let Some(options) = &context.options.ttl else { return };
    let surveys = stream::unfold(Duration::ZERO, |pause| async move {
        sleep(pause).await;
        Some((survey(context).await, REFRESH))
    });
    let mut surveys = std::pin::pin!(surveys);
    let (mut watches, mut handles) = (FuturesUnordered::new(), HashMap::<Arc<Kind>, AbortHandle>::new());
    loop {
        let kinds = tokio::select! {
            Some(survey) = surveys.next() => survey,
            Some(_) = watches.next() => continue,
        };
        let Ok(kinds) = kinds.inspect_err(|error| {
            tracing::warn!(cause = explain(error), "cannot find the kinds for the TTL label");
        }) else {
            continue;
        };
        handles.extract_if(|kind, _| !kinds.contains(kind)).for_each(|(_, handle)| handle.abort());
        for kind in kinds {
            handles.entry(kind.clone()).or_insert_with(|| {
                tracing::info!(
                    kind = kind.resource.kind,
                    group = kind.resource.group,
                    "following the TTL label"
                );
                let labelled = Labelled { context, options, kind, queue: Mutex::default() };
                let (watch, handle) =
                    abortable(async move { tokio::join!(labelled.watch(), labelled.delete()) });
                watches.push(watch);
                handle
            });
        }
    }
}

/// The kinds that Stile may list, watch and delete everywhere.
async fn survey(context: &Context) -> kube::Result<Vec<Arc<Kind>>> {
    let mut kinds = Vec::new();
    for served in Discovery::read(&context.client, VERBS).await?.served {
        if let Some(version) = served.versions.first()
            && may(&context.client, VERBS, &served).await?
        {
            kinds.push(Kind::of(&served, version));
        }
    }
    Ok(kinds)
}

/// The labelled objects of one kind.
struct Labelled<'a> {
    context: &'a Context,
    options: &'a TtlOptions,
    kind: Arc<Kind>,
    queue: Mutex<Queue>,
}

/// One version of an object, and when it is to go.
struct Doomed {
    target: ObjectRef,
    resource_version: String,
    expiry: Expiry,
}

/// The objects by their uid, and in the order of their times.
#[derive(Default)]
struct Queue {
    objects: HashMap<Arc<str>, (Timestamp, Arc<Doomed>)>,
    order: BTreeSet<(Timestamp, Arc<str>)>,
}

impl Queue {
    fn set(&mut self, uid: Arc<str>, next: Option<(Timestamp, Arc<Doomed>)>) {
        if let Some((at, _)) = self.objects.remove(&uid) {
            self.order.remove(&(at, uid.clone()));
        }
        if let Some(next) = next {
            self.order.insert((next.0, uid.clone()));
            self.objects.insert(uid, next);
        }
    }

    /// The first object whose time has come. It stays, for another try, until the watch tells of it.
    fn take_due(&mut self, now: Timestamp) -> Option<(Arc<str>, Arc<Doomed>)> {
        let (_, uid) = self.order.first().filter(|(at, _)| *at <= now)?.clone();
        let (_, doomed) = self.objects.get(&uid)?.clone();
        self.set(uid.clone(), now.checked_add(RETRY).ok().map(|at| (at, doomed.clone())));
        Some((uid, doomed))
    }
}

impl Labelled<'_> {
    async fn watch(&self) {
        let (client, resource) = (self.context.client.clone(), &self.kind.resource);
        let mut events =
            watch::follow::<PartialObjectMeta<DynamicObject>>(client, resource, Scope::Labelled(TTL_LABEL));
        let mut faults = FaultFilter::default();
        while let Some(event) = events.next().await {
            if let Some(fault) = faults.new_fault(&event) {
                tracing::warn!(kind = resource.kind, cause = %fault, "cannot follow the TTL label");
            }
            match event {
                Event::ListStarted => *lock(&self.queue) = Queue::default(),
                Event::Stored(PartialObjectMeta { metadata, .. }) => {
                    let doomed = self.judge(&metadata).map(|doomed| (doomed.expiry.at, Arc::new(doomed)));
                    lock(&self.queue).set(metadata.uid.unwrap_or_default().into(), doomed);
                }
                Event::Deleted(object) => {
                    lock(&self.queue).set(object.metadata.uid.unwrap_or_default().into(), None)
                }
                Event::ListEnded | Event::Alive | Event::Absent | Event::Lost(_) => {}
            }
        }
    }

    fn judge(&self, metadata: &ObjectMeta) -> Option<Doomed> {
        let target = ObjectRef::new(
            &self.kind,
            metadata.namespace.as_deref().unwrap_or_default(),
            metadata.name.as_ref()?,
        );
        let is_exempt =
            |name: &str| name == KUBE_PUBLIC || self.options.exempt_namespaces.iter().any(|it| it == name);
        let labelled = json!({"metadata": {"labels": metadata.labels}});
        if metadata.deletion_timestamp.is_some()
            || target.selected_namespace().is_some_and(is_exempt)
            || !self.options.object_selector.iter().all(|test| test.passes(&labelled))
        {
            return None;
        }
        let expiry = Expiry::of(metadata).inspect_err(|cause| self.warn(&target, metadata, cause)).ok()??;
        Some(Doomed { target, resource_version: metadata.resource_version.clone()?, expiry })
    }

    fn warn(&self, target: &ObjectRef, metadata: &ObjectMeta, cause: &str) {
        let resource = &self.kind.resource;
        // An Event about an Event could lead to another without end.
        if let Some(events) = self.context.events.as_ref().filter(|_| resource.kind != "Event") {
            let object = ObjectReference {
                api_version: Some(resource.api_version.clone()),
                kind: Some(resource.kind.clone()),
                namespace: metadata.namespace.clone(),
                name: metadata.name.clone(),
                uid: metadata.uid.clone(),
                ..ObjectReference::default()
            };
            events.record_invalid_ttl(object, format!("The object is not deleted, since {cause}"));
        }
        tracing::debug!(object = %target, cause, "the TTL label has no effect");
    }

    async fn delete(&self) {
        loop {
            let due = lock(&self.queue).take_due(Timestamp::now());
            let Some((uid, doomed)) = due else {
                sleep(TICK).await;
                continue;
            };
            let Doomed { target, resource_version, expiry } = &*doomed;
            // A Kyverno that runs still honours the label itself.
            let is_ours = self.context.snapshot().is_some_and(|it| !it.shadows(PolicyKind::CLEANUP_POLICY));
            if is_ours && self.context.runs_in(target.selected_namespace()).await.unwrap_or(false) {
                let deletion = Write::Delete { uid: &uid, resource_version, propagation: expiry.propagation };
                // The writer reports a failure.
                let _ = self.context.write(Mandate::default(), target, deletion).await;
            }
            tokio::task::yield_now().await;
        }
    }
}
