//! Gives the webhook what only the interrupters and the controller can do.

use std::sync::Arc;

use futures::future::BoxFuture;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_controller::originals::Shadowed;
use stile_controller::{Events, Paths, Validator};
use stile_engine::model::Request;
use stile_engine::run::Decision;
use stile_webhook::{Binding, EventRecorder, PodAnnotator, PolicyValidator, RequestQueue, SecretPaths};
use tokio::sync::watch;

pub(super) struct Interrupters(pub(super) Validator, pub(super) watch::Receiver<Option<Shadowed>>);

impl PolicyValidator for Interrupters {
    fn validate<'a>(
        &'a self,
        kind: PolicyKind,
        policy: Option<&'a Value>,
        stored: Option<&'a Value>,
        author: &'a Value,
        is_dry_run: bool,
    ) -> BoxFuture<'a, Result<Vec<String>, String>> {
        // The policies of a dialect that is only shadowed are its own engine's to refuse.
        if self.1.borrow().iter().flatten().any(|dialect| kind.dialect() == Some(*dialect)) {
            return Box::pin(std::future::ready(Ok(Vec::new())));
        }
        Box::pin(self.0.validate(kind, policy, stored, Some(author), is_dry_run))
    }
}

pub(super) struct Pods(pub(super) kube::Client);

impl PodAnnotator for Pods {
    fn annotate<'a>(&'a self, binding: &'a Binding) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async move {
            let pod = (binding.namespace.as_str(), binding.pod.as_str(), binding.pod_uid.as_deref());
            let annotated = stile_controller::annotate_unbound_pod(&self.0, pod, &binding.node);
            annotated.await.map_err(|error| stile_controller::explain(&error))
        })
    }
}

pub(super) struct QueuedEvents(pub(super) Events);

impl EventRecorder for QueuedEvents {
    fn record(&self, request: &Request<'_>, decision: &Decision<'_>) {
        self.0.record(request, decision);
    }
}

pub(super) struct BackgroundRequests(pub(super) stile_background::Requests);

impl RequestQueue for BackgroundRequests {
    fn offer(&self, review: &[u8], request: &Request<'_>, is_for_tenants: bool) -> bool {
        self.0.offer(review, request, is_for_tenants)
    }
}

pub(super) struct RegisteredPaths(pub(super) Arc<Paths>);

impl SecretPaths for RegisteredPaths {
    fn route_of<'a>(&self, path: &'a str) -> &'a str {
        self.0.route_of(path)
    }

    fn serves<'a>(&'a self, path: &'a str) -> BoxFuture<'a, Option<bool>> {
        Box::pin(self.0.serves(path))
    }

    fn call_answered(&self) {
        self.0.call_answered();
    }

    fn call_failed(&self) {
        self.0.call_failed();
    }
}
