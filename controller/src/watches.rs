//! Feeds the store from one watch for each kind of policy.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{Stream, StreamExt, stream};
use kube::api::DynamicObject;
use stile_api::kinds::PolicyKind;
use stile_cluster::watch::{Event, Fault, Scope};
use tokio::sync::watch;

use crate::originals::{self, Shadowed};
use crate::signing::SigningKey;
use crate::store::{Change, Snapshot, Store};
use crate::stored::trimmed;
use crate::{Loader, Metrics, WebhookOptions, explain};

/// A burst of changes is compiled in batches of at most this many.
const BATCH: usize = 1024;
pub(crate) const RETRY: Duration = Duration::from_secs(2);

const REST_PER_WORK: u32 = 20;
const MAX_REST: Duration = Duration::from_millis(250);

/// A watch that is alive shows it twice in this time.
const MAX_SILENCE: Duration = Duration::from_secs(30);

/// When the watch of each kind was last known to be alive.
#[derive(Clone, Default)]
pub(crate) struct Contacts(watch::Sender<HashMap<PolicyKind, Instant>>);

impl Contacts {
    /// Whether this replica would learn of a change to any policy.
    pub(crate) fn are_recent(&self) -> bool {
        self.0.borrow().values().all(|contact| contact.elapsed() < MAX_SILENCE)
    }

    fn note(&self, kind: PolicyKind, metrics: &Metrics) {
        self.0.send_modify(|contacts| _ = contacts.insert(kind, Instant::now()));
        metrics.watch_is_well(kind);
    }
}

/// What the store is told.
enum Input {
    Policies(PolicyKind, Change),
    Shadowed(Option<Shadowed>),
}

pub(crate) async fn follow(
    client: kube::Client,
    loader: Loader,
    options: WebhookOptions,
    snapshots: watch::Sender<Option<Arc<Snapshot>>>,
    contacts: Contacts,
) {
    let find_originals = async {
        // The flags may have settled it.
        if loader.shadowed.borrow().is_none() {
            let dialects = options.kinds.iter().filter_map(|kind| kind.dialect()).collect();
            originals::follow(client.clone(), dialects, &loader.shadowed, &loader.metrics).await;
        }
    };
    futures::future::join(find_originals, load(&client, &loader, &options, snapshots, contacts)).await;
}

async fn load(
    client: &kube::Client,
    loader: &Loader,
    options: &WebhookOptions,
    snapshots: watch::Sender<Option<Arc<Snapshot>>>,
    contacts: Contacts,
) {
    let kinds = &options.kinds;
    tokio::task::block_in_place(|| stile_interrupter::prepare(kinds));
    let watches = kinds.iter().copied().map(|kind| {
        changes(client.clone(), kind, contacts.clone(), loader.metrics.clone())
            .map(move |change| Input::Policies(kind, change))
            .boxed()
    });
    let mut shadowed = loader.shadowed.subscribe();
    shadowed.mark_changed();
    let shadowed = stream::unfold(shadowed, |mut receiver| async move {
        receiver.changed().await.ok()?;
        let latest = receiver.borrow_and_update().clone();
        Some((Input::Shadowed(latest), receiver))
    });
    let mut batches = stream::select_all(watches.chain([shadowed.boxed()])).ready_chunks(BATCH);
    let mut store =
        Store::new(kinds, SigningKey::shared(client.clone(), &options.exemptions.system_namespace).await);
    store.ledger = loader.ledger.clone();
    let mut rested = Instant::now();
    while let Some(first) = if store.is_behind() { Some(Vec::new()) } else { batches.next().await } {
        // A watch hands its events over a few at a time, so they are taken in during the rest too.
        let during_rest = batches.by_ref().take_until(tokio::time::sleep_until(rested.into()));
        let mut taken = pin!(stream::iter([first]).chain(during_rest));
        while let Some(batch) = taken.next().await {
            tokio::task::block_in_place(|| {
                for input in batch {
                    match input {
                        Input::Policies(kind, change) => store.apply(kind, change, &loader.settings),
                        Input::Shadowed(dialects) => store.shadow(dialects),
                    }
                }
            });
        }
        let started = Instant::now();
        let snapshot = tokio::task::block_in_place(|| store.snapshot(&loader.settings));
        let Some(snapshot) = snapshot else { continue };
        loader.metrics.count_policies(
            snapshot.entries.iter().map(|entry| (entry.id.kind, entry.outcome.verdict.is_ok())),
        );
        loader.metrics.policy_set_hash.set(snapshot.hash());
        if loader.policies.swap(Some(snapshot.set.clone())).is_none() {
            tracing::info!(policies = snapshot.entries.len(), "ready: every policy is loaded");
        }
        snapshots.send_replace(Some(Arc::new(snapshot)));
        rested = end_of_rest(started);
    }
}

/// Work that grows with the number of policies takes only a share of the time, however fast they change. What
/// changes meanwhile is taken up together.
pub(crate) fn end_of_rest(started: Instant) -> Instant {
    Instant::now() + (started.elapsed() * REST_PER_WORK).min(MAX_REST)
}

fn changes(
    client: kube::Client,
    kind: PolicyKind,
    contacts: Contacts,
    metrics: Metrics,
) -> impl Stream<Item = Change> {
    let (mut faults, mut was_listed, mut was_absent) = (Faults::default(), false, false);
    let events = stile_cluster::watch::follow::<DynamicObject>(client, &kind.resource(), Scope::All);
    events.filter_map(move |event| {
        if let Some(cause) = faults.news(&event) {
            tracing::warn!(kind = kind.name(), cause, "cannot watch policies");
        }
        let is_absent = matches!(event, Event::Absent);
        if !std::mem::replace(&mut was_absent, is_absent) && is_absent {
            tracing::info!(kind = kind.name(), "idle until its CRD is installed");
        }
        // The silence of a watch that never opens counts from its first list.
        let is_first_list = matches!(event, Event::ListEnded) && !std::mem::replace(&mut was_listed, true);
        if is_first_list || is_absent || matches!(event, Event::Alive) {
            contacts.note(kind, &metrics);
        }
        std::future::ready(match event {
            Event::ListStarted => Some(Change::ListStarted),
            Event::Stored(stored) => trimmed(stored).map(Change::Stored),
            Event::Deleted(deleted) => trimmed(deleted).map(Change::Deleted),
            Event::ListEnded => Some(Change::ListEnded),
            Event::Alive | Event::Absent | Event::Lost(_) => None,
        })
    })
}

/// Keeps a watch that fails again and again from filling the log.
#[derive(Default)]
pub(crate) struct Faults(Option<String>);

impl Faults {
    /// The cause, if this event tells of trouble that the last did not.
    pub(crate) fn news<K>(&mut self, event: &Event<K>) -> Option<String> {
        let cause = match event {
            Event::Lost(Fault::Failed { error, .. }) => Some(explain(error)),
            Event::Lost(fault @ Fault::Silent) => Some(fault.to_string()),
            Event::Alive | Event::Absent => None,
            _ => return None,
        };
        let before = std::mem::replace(&mut self.0, cause.clone());
        cause.filter(|cause| Some(cause) != before.as_ref())
    }
}
