//! Feeds the store from one watch for each kind of policy.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures::{Stream, StreamExt, stream};
use kube::Api;
use kube::api::{DynamicObject, ListParams};
use kube::runtime::watcher::{self, Event};
use stile_api::kinds::PolicyKind;
use tokio::sync::watch;

use crate::originals::{self, Shadowed};
use crate::signing::SigningKey;
use crate::store::{Change, Snapshot, Store};
use crate::stored::trimmed;
use crate::{Loader, Metrics, WebhookOptions, explain};

/// A burst of changes is compiled in batches of at most this many.
const BATCH: usize = 1024;
/// Also how soon a CRD that was absent is noticed.
pub(crate) const RETRY: Duration = Duration::from_secs(2);

const REST_PER_WORK: u32 = 20;
const MAX_REST: Duration = Duration::from_millis(250);

/// A quiet watch is opened again this often, which shows up a connection that has died in silence.
const ROUND_SECONDS: u32 = 50;
const PROBE_INTERVAL: Duration = Duration::from_secs(20);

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
) {
    let find_originals = async {
        // The flags may have settled it.
        if loader.shadowed.borrow().is_none() {
            let dialects = options.kinds.iter().filter_map(|kind| kind.dialect()).collect();
            originals::follow(client.clone(), dialects, &loader.shadowed, &loader.metrics).await;
        }
    };
    futures::future::join(find_originals, load(&client, &loader, &options, snapshots)).await;
}

async fn load(
    client: &kube::Client,
    loader: &Loader,
    options: &WebhookOptions,
    snapshots: watch::Sender<Option<Arc<Snapshot>>>,
) {
    let kinds = &options.kinds;
    tokio::task::block_in_place(|| stile_interrupter::prepare(kinds));
    let watches = kinds.iter().copied().map(|kind| {
        changes(client.clone(), kind, loader.metrics.clone())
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
    let mut store = Store::new(kinds, SigningKey::shared(client.clone(), &options.system_namespace).await);
    let mut rested = Instant::now();
    while let Some(first) = batches.next().await {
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

fn changes(client: kube::Client, kind: PolicyKind, metrics: Metrics) -> impl Stream<Item = Change> {
    // Untyped, so that one object that does not fit its type cannot stop the watch.
    let api = Api::<DynamicObject>::all_with(client, &kind.resource());
    let has_failed = Arc::new(AtomicBool::new(false));
    let probes = probes(api.clone(), kind, has_failed.clone(), metrics.clone());
    let mut last_fault = None;
    let events = watcher::watcher(api, watcher::Config::default().timeout(ROUND_SECONDS)).map(move |event| {
        match &event {
            Ok(Event::Init) => {}
            Err(error) if !is_absent(error) => has_failed.store(true, Ordering::Relaxed),
            _ => metrics.watch_is_well(kind),
        }
        let fault = event.as_ref().err().map(|error| (is_absent(error), explain(error)));
        match fault.as_ref().filter(|_| fault != last_fault) {
            Some((true, _)) => tracing::info!(kind = kind.name(), "idle until its CRD is installed"),
            Some((false, cause)) => tracing::warn!(kind = kind.name(), cause, "cannot watch policies"),
            None => {}
        }
        // Every try at a list begins with this event, so it shows no recovery.
        if !matches!(event, Ok(Event::Init)) {
            last_fault = fault;
        }
        event
    });
    let changes = events.flat_map(|event| {
        let pause = stream::iter(event.is_err().then_some(RETRY))
            .then(tokio::time::sleep)
            .filter_map(|()| async { None });
        let change = match event {
            Ok(Event::Init) => Some(Change::ListStarted),
            Ok(Event::InitApply(stored) | Event::Apply(stored)) => trimmed(stored).map(Change::Stored),
            Ok(Event::Delete(deleted)) => trimmed(deleted).map(Change::Deleted),
            Ok(Event::InitDone) => Some(Change::ListEnded),
            // With no CRD there are no policies.
            Err(error @ watcher::Error::InitialListFailed(_)) if is_absent(&error) => Some(Change::ListEnded),
            Err(_) => None,
        };
        stream::iter(change).chain(pause)
    });
    stream::select(changes, probes)
}

/// A watch that is well may say nothing for hours. It counts as well while it reports no fault and the API
/// server answers for its kind. The stream has no items.
fn probes(
    api: Api<DynamicObject>,
    kind: PolicyKind,
    has_failed: Arc<AtomicBool>,
    metrics: Metrics,
) -> impl Stream<Item = Change> {
    stream::once(async move {
        loop {
            tokio::time::sleep(PROBE_INTERVAL).await;
            let answer =
                tokio::time::timeout(PROBE_INTERVAL, api.list_metadata(&ListParams::default().limit(1)))
                    .await;
            if !has_failed.swap(false, Ordering::Relaxed) && matches!(answer, Ok(Ok(_))) {
                metrics.watch_is_well(kind);
            }
        }
    })
}

fn is_absent(error: &watcher::Error) -> bool {
    use watcher::Error::{InitialListFailed, WatchStartFailed};
    matches!(error, InitialListFailed(kube::Error::Api(status)) | WatchStartFailed(kube::Error::Api(status)) if status.is_not_found())
}
