//! Keeps the two webhook configurations in step with the policies, so that the API server calls Stile
//! for what they cover and for nothing else.

mod area;
mod background;
mod closure;
mod conditions;
mod configuration;
mod coverage;
mod entries;
mod legs;
mod needs;
mod other_mutators;
mod policy_entries;
mod rights;
mod selection;
mod targets;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use kube::ResourceExt;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::core::PartialObjectMeta;
use stile_api::kinds::PolicyKind;
use stile_cluster::discovery::Discovery;
use stile_cluster::watch::{Event, FaultFilter, Scope};
use stile_engine::model::{LabelTest, PolicyId, Stage};
use stile_engine::policy::PolicySet;
use stile_interrupter::store::Snapshot;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use crate::certificates::Bundle;
use crate::paths::{Paths, Rotation};
use crate::watches::{RETRY, cause_of, end_of_rest};
use crate::{Metrics, Presence, explain};
use coverage::Coverage;
use entries::Entries;
use other_mutators::OtherMutators;

pub(crate) use configuration::{Configuration, list_at};
pub(crate) use entries::name as entry_name;
pub(crate) use rights::rights_of;

/// The name of both configurations.
pub(crate) const NAME: &str = "stile";
/// A resource that cannot be created never passes admission.
const ADMITTED_VERBS: &[&str] = &["create"];
/// Time for the API server to take up a new configuration, before any policy is called ready.
/// It also bounds how often one is written.
const SETTLE: Duration = Duration::from_millis(250);
/// Discovery lags behind a CRD, so it is read once more this long after a change.
const DISCOVERY_LAG: Duration = Duration::from_secs(1);
/// Aggregated API servers come and go with no CRD to tell of it.
const RESYNC: Duration = Duration::from_secs(60);

/// How the API server is to call Stile.
#[derive(Clone, Debug)]
pub struct WebhookOptions {
    /// The Service or URL that the API server calls.
    pub endpoint: Endpoint,
    /// Stile's own namespace.
    pub system_namespace: String,
    /// The labels that a namespace needs for Stile to be called.
    pub namespace_selector: Vec<LabelTest>,
    /// The arguments to record for the commands that read the cluster.
    pub flags: Vec<String>,
    /// The kinds of policy that Stile runs.
    pub kinds: Vec<PolicyKind>,
    /// How Stile stands to another engine.
    pub presence: Presence,
    /// The namespaces that Stile is called for only if a policy may name them, and does.
    pub exempt_namespaces: BTreeSet<String>,
    /// Whether to call again after another webhook's change. None leaves that to what the policies can bear.
    pub reinvokes: Option<bool>,
    /// How long the API server waits for an answer.
    pub timeout_seconds: u8,
}

/// Where the API server finds Stile.
#[derive(Clone, Debug)]
pub enum Endpoint {
    /// Port 443 of a Service.
    Service {
        /// The namespace of the Service.
        namespace: String,
        /// The name of the Service.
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
    /// Another writer got in between the read and the write.
    #[error("something else has changed the {0} meanwhile")]
    Conflict(String),
    /// A step of the registration failed, most often because the API server refused it.
    #[error("cannot {action}: {cause}")]
    Refused {
        /// The step that failed.
        action: String,
        /// The error that the step gave.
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
    /// The entries are in place. Each policy that will not be called for all that it names has a note.
    Done(Arc<HashMap<PolicyId, String>>),
    Missing(String),
    Failed(String),
}

/// Writes the webhook configurations, for one term as leader.
pub(crate) struct Registrar<'a> {
    client: kube::Client,
    options: &'a WebhookOptions,
    bundles: watch::Receiver<Bundle>,
    /// The authorities that the API server has been told to trust.
    published: &'a watch::Sender<Vec<u8>>,
    metrics: &'a Metrics,
    /// It only grows, because a webhook rule for a resource that has gone does no harm.
    discovery: Discovery,
    other_mutators: OtherMutators,
    rotation: Rotation,
    /// Changes whenever either configuration does.
    edits: watch::Receiver<()>,
}

impl<'a> Registrar<'a> {
    pub(crate) fn new(
        client: &kube::Client,
        options: &'a WebhookOptions,
        bundles: watch::Receiver<Bundle>,
        published: &'a watch::Sender<Vec<u8>>,
        metrics: &'a Metrics,
        paths: &Paths,
    ) -> Self {
        Self {
            client: client.clone(),
            options,
            bundles,
            published,
            metrics,
            discovery: Discovery::default(),
            other_mutators: OtherMutators::default(),
            rotation: Rotation::new(paths),
            edits: paths.edits(),
        }
    }

    pub(crate) async fn follow(
        mut self,
        mut snapshots: watch::Receiver<Option<Arc<Snapshot>>>,
        registrations: watch::Sender<Option<Arc<Registered>>>,
    ) {
        let mut changes =
            stream::select(self.crd_changes(), self.webhook_changes()).ready_chunks(1024).boxed();

        snapshots.mark_changed();
        // What is in place, unless something has happened that may have changed it.
        let mut in_place: Option<(Arc<PolicySet>, State)> = None;
        let (mut rediscover, mut next_resync) = (true, Instant::now() + RESYNC);
        loop {
            tokio::select! {
                Ok(()) = snapshots.changed() => {}
                Ok(()) = self.bundles.changed() => in_place = None,
                Ok(()) = self.edits.changed() => in_place = None,
                Some(_) = changes.next() => (in_place, rediscover, next_resync) = (None, true, Instant::now() + DISCOVERY_LAG),
                () = sleep_until(next_resync) => (in_place, rediscover, next_resync) = (None, true, Instant::now() + RESYNC),
            }
            let Some(snapshot) = snapshots.borrow_and_update().clone() else { continue };
            let started = std::time::Instant::now();
            let state = match in_place.take() {
                Some((set, state @ State::Done(_))) if Arc::ptr_eq(&set, &snapshot.set) => state,
                _ => match self.register(&snapshot, &mut rediscover).await {
                    Ok(notes) => {
                        next_resync = self.rotation.due().map_or(next_resync, |due| due.min(next_resync));
                        State::Done(Arc::new(notes))
                    }
                    Err(error @ RegistrationError::Missing(_)) => State::Missing(error.to_string()),
                    // The watch brings that change, and with it the next try.
                    Err(RegistrationError::Conflict(_)) => {
                        next_resync = Instant::now() + RETRY;
                        continue;
                    }
                    Err(error) => {
                        next_resync = Instant::now() + RETRY;
                        State::Failed(error.to_string())
                    }
                },
            };
            let is_news = registrations.borrow().as_ref().is_none_or(|last| last.state != state);
            if is_news && let State::Missing(cause) | State::Failed(cause) = &state {
                tracing::warn!(cause, "policies are not registered");
            }
            self.metrics.registered.set(matches!(state, State::Done(_)).into());
            in_place = Some((snapshot.set.clone(), state.clone()));
            registrations.send_replace(Some(Arc::new(Registered { snapshot, state })));
            sleep_until(end_of_rest(started).into()).await;
        }
    }

    async fn register(
        &mut self,
        snapshot: &Snapshot,
        rediscover: &mut bool,
    ) -> Result<HashMap<PolicyId, String>, RegistrationError> {
        if *rediscover {
            self.discovery
                .refresh(&self.client, ADMITTED_VERBS)
                .await
                .map_err(refused("discover the cluster's resources".to_owned()))?;
            self.other_mutators = OtherMutators::read(&self.client, &self.discovery).await;
            *rediscover = false;
        }
        let (exempt, presence) = (&self.options.exempt_namespaces, self.options.presence);
        let mut coverage = tokio::task::block_in_place(|| {
            Coverage::of(&snapshot.set, &self.discovery, &self.other_mutators, exempt, presence)
        });
        coverage.shadowed.extend(PolicyKind::ALL.into_iter().filter(|kind| snapshot.shadows(*kind)));
        let trusted = self.bundles.borrow_and_update().authority.certificate.clone();
        let ca_bundle = openssl::base64::encode_block(&trusted);
        let read = |stage| Configuration::read(&self.client, stage);
        let (mutating, validating) = tokio::join!(read(Stage::Mutate), read(Stage::Validate));
        let stored: Vec<_> = mutating.iter().chain(&validating).collect();
        let prefix = self.rotation.prefix(&stored).map_err(refused("make a secret path".to_owned()))?;
        let mutating = self.write(mutating, &coverage, &ca_bundle, &prefix).await;
        let validating = self.write(validating, &coverage, &ca_bundle, &prefix).await;
        if [&mutating, &validating].iter().any(|wrote| matches!(wrote, Ok(true))) {
            sleep(SETTLE).await;
        }
        // A configuration that is gone trusts nothing, and holds up no rotation.
        if [&mutating, &validating]
            .iter()
            .all(|wrote| matches!(wrote, Ok(_) | Err(RegistrationError::Missing(_))))
        {
            self.published.send_replace(trusted);
        }
        mutating.and(validating).map(|_| coverage.notes)
    }

    /// Says whether there was a difference to write.
    async fn write(
        &mut self,
        stored: Result<Configuration, RegistrationError>,
        coverage: &Coverage,
        ca_bundle: &str,
        prefix: &str,
    ) -> Result<bool, RegistrationError> {
        let mut configuration = stored?;
        let stage = configuration.stage;
        let wanted = Entries { stage, options: self.options, ca_bundle, prefix }.for_coverage(coverage);
        let chosen = self.options.namespace_selector.iter().map(|test| test.key.as_str());
        let of_policies = coverage.namespace_label_keys(stage);
        let keys: Vec<_> = chosen.chain(of_policies.iter().map(String::as_str)).collect();
        let wrote = configuration.replace_entries(wanted, &keys, &self.options.flags).await;
        self.rotation.remember(&configuration);
        wrote
    }

    /// One item for each change to a CRD.
    fn crd_changes(&self) -> impl Stream<Item = ()> + use<> {
        let resource = &ApiResource::from_gvk(&GroupVersionKind::gvk(
            "apiextensions.k8s.io",
            "v1",
            "CustomResourceDefinition",
        ));
        let (kind, mut faults) = (resource.kind.clone(), FaultFilter::default());
        let events = stile_cluster::watch::follow(self.client.clone(), resource, Scope::Changes);
        let events = events.filter(move |event: &Event<PartialObjectMeta<DynamicObject>>| {
            if let Some(fault) = faults.new_fault(event) {
                tracing::warn!(kind, cause = cause_of(fault), "cannot watch");
            }
            std::future::ready(matches!(event, Event::Stored(_) | Event::Deleted(_) | Event::ListEnded))
        });
        events.map(drop)
    }

    /// One item for each change to another's mutating webhook configuration.
    fn webhook_changes(&self) -> impl Stream<Item = ()> + use<> {
        let resource = &Configuration::resource(Stage::Mutate);
        let events = stile_cluster::watch::follow(self.client.clone(), resource, Scope::Changes);
        let events = events.filter(|event: &Event<PartialObjectMeta<DynamicObject>>| {
            std::future::ready(match event {
                Event::Stored(changed) | Event::Deleted(changed) => changed.name_any() != NAME,
                event => matches!(event, Event::ListEnded),
            })
        });
        events.map(drop)
    }
}

fn refused<E: std::error::Error + 'static>(action: String) -> impl FnOnce(E) -> RegistrationError {
    |error| RegistrationError::Refused { action, cause: explain(&error) }
}
