//! Feeds the store from one watch for each kind of policy.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use stile_api::change::Change;
use stile_api::kinds::PolicyKind;
use stile_cluster::policies::{self, PolicyEvent};
use stile_cluster::watch::Fault;
use stile_interrupter::store::PolicyStore;
use tokio::sync::watch;

use crate::background::Link;
use crate::originals::{self, Shadowed};
use crate::signing::SigningKey;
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
    Shadowed(Shadowed),
}

pub(crate) async fn follow(
    client: kube::Client,
    loader: Loader,
    options: WebhookOptions,
    link: Link,
    contacts: Contacts,
) {
    let find_originals = async {
        // The flags may have settled it.
        if loader.shadowed.borrow().is_none() {
            let dialects = options.kinds.iter().filter_map(|kind| kind.dialect()).collect();
            originals::follow(client.clone(), dialects, &loader.shadowed, &loader.metrics).await;
        }
    };
    futures::future::join(find_originals, load(&client, &loader, &options, link, contacts)).await;
}

async fn load(
    client: &kube::Client,
    loader: &Loader,
    options: &WebhookOptions,
    link: Link,
    contacts: Contacts,
) {
    let kinds = &options.kinds;
    tokio::task::block_in_place(|| stile_interrupter::prepare(kinds));
    let changes = policies::watch(client, kinds).filter_map(|(kind, event)| {
        if let PolicyEvent::Changed(Change::Deleted(policy)) = &event {
            link.note_deletion(policy);
        }
        match event {
            PolicyEvent::Changed(change) => return std::future::ready(Some(Input::Policies(kind, change))),
            PolicyEvent::Alive => contacts.note(kind, &loader.metrics),
            PolicyEvent::Lost(fault) => {
                tracing::warn!(kind = kind.unique_name(), cause = cause_of(&fault), "cannot watch policies");
            }
        }
        std::future::ready(None)
    });
    let mut shadowed = loader.shadowed.subscribe();
    shadowed.mark_changed();
    let shadowed = stream::unfold(shadowed, |mut receiver| async move {
        receiver.changed().await.ok()?;
        let latest = receiver.wait_for(Option::is_some).await.ok()?.clone()?;
        Some((Input::Shadowed(latest), receiver))
    });
    let mut batches = stream::select(changes.boxed(), shadowed.boxed()).ready_chunks(BATCH);
    let key = SigningKey::shared(client.clone(), &options.system_namespace).await;
    let mut store = PolicyStore::new(kinds, loader.settings.clone()).with_key(key);
    let mut knows_what_to_shadow = false;
    let mut rested = Instant::now();
    while let Some(first) = if store.is_behind() { Some(Vec::new()) } else { batches.next().await } {
        // A watch hands its events over a few at a time, so they are taken in during the rest too.
        let during_rest = batches.by_ref().take_until(tokio::time::sleep_until(rested.into()));
        let mut taken = pin!(stream::iter([first]).chain(during_rest));
        while let Some(batch) = taken.next().await {
            tokio::task::block_in_place(|| {
                for input in batch {
                    match input {
                        Input::Policies(kind, change) => store.apply(kind, change),
                        Input::Shadowed(dialects) => {
                            store.shadow(dialects);
                            knows_what_to_shadow = true;
                        }
                    }
                }
            });
        }
        if !knows_what_to_shadow {
            continue;
        }
        let started = Instant::now();
        let snapshot = tokio::task::block_in_place(|| store.snapshot());
        let Some(mut snapshot) = snapshot else { continue };
        for (tenant, costs) in std::mem::take(&mut snapshot.changed_costs) {
            loader.ledger.record(&tenant, costs);
        }
        loader.metrics.count_policies(
            snapshot.entries.iter().map(|entry| (entry.id.kind.unique_name(), entry.outcome.verdict.is_ok())),
        );
        loader.metrics.policy_set_hash.set(snapshot.hash());
        if loader.policies.swap(Some(snapshot.set.clone())).is_none() {
            tracing::info!(policies = snapshot.entries.len(), "ready: every policy is loaded");
        }
        link.snapshots.send_replace(Some(Arc::new(snapshot)));
        rested = end_of_rest(started);
    }
}

/// Work that grows with the number of policies takes only a share of the time, however fast they change. What
/// changes meanwhile is taken up together.
pub(crate) fn end_of_rest(started: Instant) -> Instant {
    Instant::now() + (started.elapsed() * REST_PER_WORK).min(MAX_REST)
}

/// Why a watch was lost, in words for the log.
pub(crate) fn cause_of(fault: &Fault) -> String {
    if let Fault::Failed { error, .. } = fault { explain(error) } else { fault.to_string() }
}
