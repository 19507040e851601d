//! Keeps the two webhook configurations in step with the policies, so that the API server calls Stile
//! for what they cover and for nothing else.

mod coverage;
mod discovery;
mod entries;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use kube::Api;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams, PostParams};
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::json;
use stile_api::normalized::PolicyId;
use stile_engine::{PolicySet, Stage};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use crate::store::Snapshot;
use crate::watches::RETRY;
use crate::{FIELD_MANAGER, explain};
use coverage::Coverage;
use discovery::Discovery;
use entries::ClientConfig;

/// The name of both configurations.
const NAME: &str = "stile";
/// Stile is never called for these, nor for its own namespace, so it cannot keep a cluster from recovering.
const SYSTEM_NAMESPACES: [&str; 2] = ["kube-system", "kube-node-lease"];
/// Time for the API server to take up a new configuration, before any policy is called ready.
/// It also bounds how often one is written.
const SETTLE: Duration = Duration::from_millis(250);
/// Discovery lags behind a CRD, so it is read once more this long after a change.
const DISCOVERY_LAG: Duration = Duration::from_secs(1);
/// Aggregated API servers come and go with no CRD to tell of it.
const RESYNC: Duration = Duration::from_secs(60);

/// Where the API server finds Stile.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// Port 443 of a Service.
    Service {
        /// Its namespace.
        namespace: String,
        /// Its name.
        name: String,
    },
    /// An `https` URL.
    Url(String),
}

/// Why a webhook configuration is not as it should be.
#[derive(Debug, thiserror::Error)]
pub enum RegistrationError {
    /// Deleting it is an administrator's way to switch Stile off, so Stile does not undo that.
    #[error("the {0} `{NAME}` does not exist, so the API server does not call Stile")]
    Missing(String),
    /// The API server refused.
    #[error("cannot {action}: {cause}")]
    Refused {
        /// What was tried.
        action: String,
        /// What it said.
        cause: String,
    },
}

/// A snapshot of the policies, and how far the API server has been told about them.
pub(crate) struct Registered {
    pub(crate) snapshot: Arc<Snapshot>,
    pub(crate) state: State,
}

#[derive(Clone, PartialEq)]
pub(crate) enum State {
    /// With a note on each policy that will not be called for all that it names.
    Done(Arc<HashMap<PolicyId, String>>),
    Missing(String),
    Failed(String),
}

/// Writes the webhook configurations.
pub struct Registrar {
    client: kube::Client,
    endpoint: Endpoint,
    ca_bundle: watch::Receiver<Vec<u8>>,
    exempt: BTreeSet<String>,
    discovery: Discovery,
}

impl Registrar {
    /// `ca_bundle` is what the API server must trust, in PEM.
    pub fn new(
        client: kube::Client,
        endpoint: Endpoint,
        system_namespace: &str,
        ca_bundle: watch::Receiver<Vec<u8>>,
    ) -> Self {
        let exempt = SYSTEM_NAMESPACES.into_iter().chain([system_namespace]).map(str::to_owned).collect();
        Self { client, endpoint, ca_bundle, exempt, discovery: Discovery::default() }
    }

    /// Creates the configurations, with no entries, unless they exist.
    pub async fn create_configurations(&self) -> Result<(), RegistrationError> {
        for resource in Stage::ALL.map(configuration) {
            let params =
                PostParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PostParams::default() };
            let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource);
            match api.create(&params, &DynamicObject::new(NAME, &resource)).await {
                Err(kube::Error::Api(status)) if status.is_already_exists() => {}
                result => drop(result.map_err(refused(format!("create the {}", resource.kind)))?),
            }
        }
        Ok(())
    }

    pub(crate) async fn follow(
        mut self,
        mut snapshots: watch::Receiver<Option<Arc<Snapshot>>>,
        registrations: watch::Sender<Option<Arc<Registered>>>,
    ) {
        let named = watcher::Config::default().fields(&format!("metadata.name={NAME}"));
        let mut edits = stream::select_all(
            Stage::ALL.map(|stage| self.changes(&configuration(stage), named.clone()).boxed()),
        );
        let crds = resource("apiextensions.k8s.io", "CustomResourceDefinition");
        let mut crd_changes = self.changes(&crds, watcher::Config::default()).boxed();

        // What is in place, unless something has happened that may have changed it.
        let mut in_place: Option<(Arc<PolicySet>, State)> = None;
        let (mut rediscover, mut next_resync) = (true, Instant::now() + RESYNC);
        loop {
            tokio::select! {
                Ok(()) = snapshots.changed() => {}
                Ok(()) = self.ca_bundle.changed() => in_place = None,
                Some(()) = edits.next() => in_place = None,
                Some(()) = crd_changes.next() => (in_place, rediscover, next_resync) = (None, true, Instant::now() + DISCOVERY_LAG),
                () = sleep_until(next_resync) => (in_place, rediscover, next_resync) = (None, true, Instant::now() + RESYNC),
            }
            let Some(snapshot) = snapshots.borrow_and_update().clone() else { continue };
            let state = match in_place.take() {
                Some((set, state @ State::Done(_))) if Arc::ptr_eq(&set, &snapshot.set) => state,
                _ => match self.register(&snapshot.set, &mut rediscover).await {
                    Ok(notes) => State::Done(Arc::new(notes)),
                    Err(error @ RegistrationError::Missing(_)) => State::Missing(error.to_string()),
                    Err(error) => {
                        next_resync = Instant::now() + RETRY;
                        State::Failed(error.to_string())
                    }
                },
            };
            let is_news = registrations.borrow().as_ref().is_none_or(|last| last.state != state);
            if let (true, State::Missing(cause) | State::Failed(cause)) = (is_news, &state) {
                tracing::warn!(cause, "policies are not registered");
            }
            in_place = Some((snapshot.set.clone(), state.clone()));
            registrations.send_replace(Some(Arc::new(Registered { snapshot, state })));
        }
    }

    async fn register(
        &mut self,
        set: &PolicySet,
        rediscover: &mut bool,
    ) -> Result<HashMap<PolicyId, String>, RegistrationError> {
        if *rediscover {
            self.discovery
                .refresh(&self.client)
                .await
                .map_err(refused("discover the cluster's resources".to_owned()))?;
            *rediscover = false;
        }
        let coverage = tokio::task::block_in_place(|| Coverage::of(set, &self.discovery, &self.exempt));
        let (mutating, validating) =
            (self.write(Stage::Mutate, &coverage).await, self.write(Stage::Validate, &coverage).await);
        if [&mutating, &validating].iter().any(|wrote| matches!(wrote, Ok(true))) {
            sleep(SETTLE).await;
        }
        mutating.and(validating).map(|_| coverage.notes)
    }

    /// Says whether there was a difference to write.
    async fn write(&self, stage: Stage, coverage: &Coverage) -> Result<bool, RegistrationError> {
        let resource = configuration(stage);
        let api = Api::<DynamicObject>::all_with(self.client.clone(), &resource);
        let stored = api.get_opt(NAME).await.map_err(refused(format!("read the {}", resource.kind)))?;
        let stored = stored.ok_or_else(|| RegistrationError::Missing(resource.kind.clone()))?;

        let ca_bundle = openssl::base64::encode_block(&self.ca_bundle.borrow());
        let mut wanted = entries::entries(
            stage,
            coverage,
            &ClientConfig { endpoint: &self.endpoint, ca_bundle: &ca_bundle },
        );
        let present = entries::own_entries(&stored.data);
        entries::keep_foreign_expressions(&mut wanted, &present);
        if wanted == present {
            return Ok(false);
        }
        // With the uid, the apply cannot bring back a configuration that has just been deleted.
        let patch = json!({
            "apiVersion": resource.api_version,
            "kind": resource.kind,
            "metadata": {"name": NAME, "uid": stored.metadata.uid},
            "webhooks": wanted,
        });
        let params = PatchParams::apply(FIELD_MANAGER).force();
        let written = api
            .patch(NAME, &params, &Patch::Apply(patch))
            .await
            .map_err(refused(format!("write the {}", resource.kind)))?;
        let has_changed = written.metadata.resource_version != stored.metadata.resource_version;
        if has_changed {
            tracing::info!(kind = resource.kind, entries = wanted.len(), "webhook configuration written");
        }
        Ok(has_changed)
    }

    /// One item for each burst of changes to the metadata of a resource's objects.
    fn changes(&self, resource: &ApiResource, config: watcher::Config) -> impl Stream<Item = ()> + use<> {
        let api =
            Api::<kube::core::PartialObjectMeta<DynamicObject>>::all_with(self.client.clone(), resource);
        let kind = resource.kind.clone();
        let events = watcher::watcher(api, config).default_backoff().filter_map(move |event| {
            let event = event.map_err(|error| tracing::warn!(kind, cause = explain(&error), "cannot watch"));
            std::future::ready(
                event
                    .ok()
                    .filter(|event| !matches!(event, watcher::Event::Init | watcher::Event::InitApply(_))),
            )
        });
        events.ready_chunks(1024).map(drop)
    }
}

fn configuration(stage: Stage) -> ApiResource {
    let kind = match stage {
        Stage::Mutate => "MutatingWebhookConfiguration",
        Stage::Validate => "ValidatingWebhookConfiguration",
    };
    resource("admissionregistration.k8s.io", kind)
}

fn resource(group: &str, kind: &str) -> ApiResource {
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind))
}

fn refused(action: String) -> impl FnOnce(kube::Error) -> RegistrationError {
    |error| RegistrationError::Refused { action, cause: explain(&error) }
}
