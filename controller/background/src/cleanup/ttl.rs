//! Watches the objects that have the TTL label, and deletes each when its time has come.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::ObjectReference;
use kube::api::{DynamicObject, ObjectMeta};
use kube::core::PartialObjectMeta;
use kube_runtime::controller::Action;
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
use super::wait_for;
use crate::agenda::Agenda;
use crate::context::Context;
use crate::kinds::{Kind, ObjectRef};
use crate::ownership::POLICY_NAME;
use crate::writer::{Mandate, Write};

const VERBS: &[&str] = &["delete", "list", "watch"];
/// Nothing tells of a new role, so the kinds and the rights are read again this often.
const REFRESH: Duration = Duration::from_secs(60);
/// An object that is still there after its deletion is tried again after this long.
const RETRY: Duration = Duration::from_secs(60);

/// Where the TTL label does not count.
#[derive(Clone, Debug)]
pub struct TtlOptions {
    /// The namespaces that a cluster needs in order to recover.
    pub exempt_namespaces: Vec<String>,
    /// The labels that an object needs for Stile to touch it.
    pub object_selector: Vec<LabelTest>,
}

pub(super) async fn follow(context: &Arc<Context>) {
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
                let (watch, handle) = abortable(Labelled { context, options, kind }.follow());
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
    context: &'a Arc<Context>,
    options: &'a TtlOptions,
    kind: Arc<Kind>,
}

/// One version of an object, and when it is to go.
struct Doomed {
    target: ObjectRef,
    uid: String,
    resource_version: String,
    expiry: Expiry,
}

impl Labelled<'_> {
    async fn follow(self) {
        let (agenda, worker) = Agenda::new();
        let context = self.context.clone();
        let reconcile = move |doomed| delete_when_due(context.clone(), doomed);
        tokio::join!(self.watch(agenda), worker.run(1, self.context.turns.clone(), reconcile));
    }

    /// Keeps the agenda in step with the labelled objects, by their uids.
    async fn watch(&self, mut agenda: Agenda<Doomed>) {
        let (client, resource) = (self.context.client.clone(), &self.kind.resource);
        let mut events =
            watch::follow::<PartialObjectMeta<DynamicObject>>(client, resource, Scope::Labelled(TTL_LABEL));
        let mut faults = FaultFilter::default();
        while let Some(event) = events.next().await {
            if let Some(fault) = faults.new_fault(&event) {
                tracing::warn!(kind = resource.kind, cause = %fault, "cannot follow the TTL label");
            }
            match event {
                Event::ListStarted => agenda.clear(),
                Event::Stored(object) if let Some(doomed) = self.judge(&object.metadata) => {
                    agenda.put(doomed.uid.clone(), doomed);
                }
                Event::Stored(object) | Event::Deleted(object) => {
                    agenda.remove(object.metadata.uid.unwrap_or_default());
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
        let is_generated = metadata.labels.as_ref().is_some_and(|labels| labels.contains_key(POLICY_NAME));
        // Its rule might make it again at once, without end.
        if is_generated && metadata.creation_timestamp.as_ref().is_some_and(|it| it.0 >= expiry.at) {
            self.warn(&target, metadata, "it was generated after its time had passed");
            return None;
        }
        let (uid, resource_version) = metadata.uid.clone().zip(metadata.resource_version.clone())?;
        Some(Doomed { target, uid, resource_version, expiry })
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
}

async fn delete_when_due(context: Arc<Context>, doomed: Arc<Doomed>) -> Action {
    let Doomed { target, uid, resource_version, expiry } = &*doomed;
    if let Some(wait) = wait_for(expiry.at) {
        return Action::requeue(wait);
    }
    // A Kyverno that runs still honours the label itself.
    let is_ours = context.snapshot().is_some_and(|it| !it.shadows(PolicyKind::CLEANUP_POLICY));
    if is_ours && context.runs_in(target.selected_namespace()).await.unwrap_or(false) {
        let deletion = Write::Delete { uid, resource_version, propagation: expiry.propagation };
        // The writer reports a failure.
        let _ = context.write(Mandate::default(), target, deletion).await;
    }
    Action::requeue(RETRY)
}
