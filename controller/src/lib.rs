//! Keeps the policy set in step with a cluster or with files. In a cluster it also keeps the policies'
//! status and Events, Stile's certificates and its webhook configurations. It must not know the HTTP routes' insides.
//!
//! ```text
//! watches -> store -> the policy set, for the webhook
//!              \-> snapshot -> registration -> status     (on the leader)
//! ```
//!
//! Internal to Stile: this API changes without notice.

mod access;
pub mod background;
pub mod certificates;
mod events;
mod leader;
mod ledger;
mod metrics;
pub mod originals;
mod paths;
mod pods;
pub mod recorded_flags;
mod registration;
pub mod reload;
mod signing;
mod status;
pub mod stored;
#[cfg(test)]
mod testing;
pub mod unsupported;
mod validation;
mod watches;

use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwapOption;
use futures::FutureExt;
use stile_api::kinds::PolicyKind;
use stile_dialect::Settings;
use stile_engine::model::Stage;
use stile_engine::policy::PolicySet;
use tokio::sync::watch;

use certificates::Certificates;
use leader::Candidate;
use paths::Replicas;
use registration::{Configuration, Registrar};

pub use events::{Events, Reason};
pub use ledger::Ledger;
pub use metrics::Metrics;
pub use paths::{PathOptions, Paths};
pub use pods::annotate_unbound_pod;
pub use registration::{Endpoint, RegistrationError, WebhookOptions};
pub use signing::SigningKey;
pub use validation::Validator;

/// The name under which Stile owns the fields that it writes.
const FIELD_MANAGER: &str = "stile";

/// How Stile stands to another engine that runs the same policy objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// No other engine runs.
    Alone,
    /// Stile enforces in some namespaces, and leaves the rest, and objects that have none, to the other.
    Coexisting,
    /// Stile only watches.
    Shadow,
}

impl Presence {
    /// Whether Stile writes the status of a kind of policy, and may refuse one that is invalid.
    pub fn owns(self, kind: PolicyKind) -> bool {
        self == Self::Alone || self == Self::Coexisting && kind.is_own()
    }
}

/// What loading policies needs, whether they come from a cluster or from files.
#[derive(Clone)]
pub struct Loader {
    /// How policies are read.
    pub settings: Settings,
    /// Where the set goes. It is first filled when every policy has been loaded, and never emptied.
    pub policies: Arc<ArcSwapOption<PolicySet>>,
    /// The metrics that count the policies.
    pub metrics: Metrics,
    /// The record of the memory that the policies of each tenant take.
    pub ledger: Ledger,
    /// The dialects that are left to their own engines. None until that is known.
    pub shadowed: watch::Sender<Option<originals::Shadowed>>,
}

/// One replica's controller. Each follows the policies and the certificates, and the elected one writes.
pub struct Controller {
    /// The client of the API server.
    pub client: kube::Client,
    /// What loads the cluster's policies.
    pub loader: Loader,
    /// The certificates that the webhook serves.
    pub certificates: Certificates,
    /// How the API server is to call.
    pub webhooks: WebhookOptions,
    /// The paths under which the webhook answers.
    pub paths: Arc<Paths>,
    /// The Events that this replica is to write, unless it writes none.
    pub events: Option<Events>,
    /// What the background rules are told, and what they report.
    pub link: background::Link,
    /// This replica's name in the election.
    pub identity: String,
}

impl Controller {
    /// Creates the two webhook configurations, with no entries, unless they exist.
    pub async fn create_configurations(&self) -> Result<(), RegistrationError> {
        for stage in Stage::ALL {
            Configuration::create(&self.client, stage).await?;
        }
        Ok(())
    }

    /// Runs until it is dropped. Once `stopping` is true it gives up the Lease, drops `stopping`, and only reads.
    pub async fn run(self, mut stopping: watch::Receiver<bool>) {
        let Self { client, loader, certificates, webhooks, paths, events, link, identity } = &self;
        // Before this replica can lead and replace them, it must know which paths the API server is calling.
        paths.read(client).await;
        // Calls may wait for this, so it has a task of its own.
        let call_timeout = Duration::from_secs(webhooks.timeout_seconds.into());
        let follow_paths =
            tokio::spawn(paths.clone().follow(client.clone(), call_timeout, loader.metrics.clone()));
        let background::Link { snapshots, is_leader, reports, registration, .. } = link;
        let published = watch::Sender::new(Vec::new());
        let contacts = watches::Contacts::default();
        let write = async {
            let mut leads = is_leader.subscribe();
            while leads.wait_for(|leads| *leads).await.is_ok() {
                loader.metrics.leader.set(1);
                let registrar = Registrar::new(
                    client,
                    webhooks,
                    certificates.subscribe(),
                    &published,
                    &loader.metrics,
                    paths,
                );
                tokio::select! {
                    () = registrar.follow(snapshots.subscribe(), registration.clone()) => {}
                    () = status::follow(client.clone(), registration.subscribe(), reports.subscribe(), webhooks.presence, events.as_ref()) => {}
                    _ = leads.wait_for(|leads| !*leads).map(drop) => {}
                }
                registration.send_replace(None);
                loader.metrics.leader.set(0);
                loader.metrics.registered.set(0);
            }
        };
        let elect = async {
            let candidate = Candidate::new(client.clone(), &webhooks.system_namespace, identity.clone());
            let replicas = Replicas::new(client.clone(), &webhooks.system_namespace, identity, paths);
            let campaign = async {
                // With no policies it could register nothing, and would keep out a replica that can.
                let _ = snapshots.subscribe().wait_for(Option::is_some).await;
                candidate.campaign(is_leader, || paths.wait_before_leading(), || contacts.are_recent()).await;
            };
            tokio::select! {
                () = campaign => {}
                () = replicas.follow() => {}
                _ = stopping.wait_for(|is_stopping| *is_stopping).map(drop) => {}
            }
            is_leader.send_replace(false);
            tokio::join!(candidate.resign(), replicas.leave());
            drop(stopping);
        };
        // Compiling can take long, and must not keep the Lease from being renewed.
        let read = tokio::spawn(watches::follow(
            client.clone(),
            loader.clone(),
            webhooks.clone(),
            link.clone(),
            contacts.clone(),
        ));
        let write_events = match events.clone() {
            Some(events) => {
                tokio::spawn(events.write(client.clone(), snapshots.subscribe(), identity.clone()))
            }
            None => tokio::spawn(std::future::pending()),
        };
        let rotate = certificates.follow(Some(client), is_leader.subscribe(), published.subscribe());
        tokio::select! {
            _ = read => {}
            _ = follow_paths => {}
            _ = write_events => {}
            _ = futures::future::join3(write, elect, rotate) => {}
        }
    }
}

/// The causes of an error on one line, since kube's own text often stops short of the reason. Secret paths are left out.
pub fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    // kube would print the whole status, as Rust spells it.
    if let Some(kube::Error::Api(status)) = error.downcast_ref() {
        return paths::hide_secrets(&format!("{} ({})", status.message, status.reason));
    }
    let mut text = error.to_string();
    let mut source = error.source();
    while let Some(cause) = source {
        let cause_text = cause.to_string();
        if !text.contains(&cause_text) {
            text = format!("{text}: {cause_text}");
        }
        source = cause.source();
    }
    paths::hide_secrets(&text)
}
