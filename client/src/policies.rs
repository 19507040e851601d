//! The policies in force, given once or kept in step with a cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use arc_swap::ArcSwap;
use futures::{FutureExt, Stream, StreamExt};
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_cluster::policies::{self, PolicyEvent};
use stile_cluster::watch::Fault;
use stile_dialect::{Settings, policy_id};
use stile_engine::model::{Mode, Stage};
use stile_engine::policy::PolicySet;
use stile_interrupter::store::{PolicyStore, Snapshot};
use stile_interrupter::{Templates, load, policy_set};
use tokio::task::AbortHandle;

use crate::Error;

const KINDS: [PolicyKind; 3] =
    [PolicyKind::CLUSTER_OVERRIDE_POLICY, PolicyKind::OVERRIDE_POLICY, PolicyKind::POLICY_WAIVER];

/// A burst of changes is put in force in batches of at most this many.
const BATCH: usize = 1024;

/// The policies at one moment.
pub(crate) struct InForce {
    all: Arc<PolicySet>,
    /// What stands in for the enforced policies that were never valid, under the same waivers.
    placeholders: PolicySet,
}

impl InForce {
    fn of(snapshot: Snapshot) -> Self {
        let never_valid = snapshot.entries.iter().filter(|entry| !entry.outcome.was_ever_valid);
        let placeholders = never_valid.flat_map(|entry| &entry.outcome.in_force.policies);
        let enforced = placeholders.filter(|policy| policy.normalized().mode == Mode::Enforce);
        let placeholders = PolicySet::new(enforced.cloned()).with_waivers(snapshot.set.waivers().to_vec());
        Self { all: snapshot.set, placeholders }
    }

    /// What to run, in order. A placeholder fails in the validating stage. The whole set must not run there, because
    /// that is also where the engine tries the policies in `warn` and `audit` mode.
    pub(crate) fn stages(&self) -> [(Stage, &PolicySet); 2] {
        [(Stage::Mutate, &self.all), (Stage::Validate, &self.placeholders)]
    }
}

pub(crate) struct Policies {
    in_force: Arc<ArcSwap<InForce>>,
    follower: Option<AbortHandle>,
}

impl Drop for Policies {
    fn drop(&mut self) {
        if let Some(follower) = &self.follower {
            follower.abort();
        }
    }
}

impl Policies {
    pub(crate) fn current(&self) -> Arc<InForce> {
        self.in_force.load_full()
    }

    pub(crate) fn parse(text: &str, default_namespace: &str) -> Result<Self, Error> {
        let manifests = stile_files::File::of_text("policies".as_ref(), text).manifests();
        let mut all = BTreeMap::new();
        for manifest in manifests.map_err(|error| Error(error.to_string()))? {
            let fault = |cause: String| Error(format!("{}: {cause}", manifest.place));
            let kind = PolicyKind::find(split_api_version(manifest.api_version()).0, manifest.kind());
            let kind = kind.filter(|kind| KINDS.contains(kind)).ok_or_else(|| {
                let (found, known) = (manifest.kind(), KINDS.map(PolicyKind::name).join(", "));
                fault(format!("`{found}` of `{}` is none of {known}", manifest.api_version()))
            })?;
            let object = manifest.in_namespace(default_namespace);
            let loaded = load(kind, &object, &Settings::default(), &Templates::default())
                .map_err(|invalid| fault(invalid.to_string()))?;
            let id = policy_id(kind, &object);
            if all.insert(id.clone(), loaded).is_some() {
                return Err(fault(format!("{id} is defined twice")));
            }
        }
        if all.is_empty() {
            return Err(Error("the text holds no policies".to_owned()));
        }
        let in_force = InForce { all: policy_set(all.values()).into(), placeholders: PolicySet::new([]) };
        Ok(Self { in_force: Arc::new(ArcSwap::from_pointee(in_force)), follower: None })
    }

    pub(crate) async fn watch(client: &kube::Client) -> Result<Self, Error> {
        let mut events = policies::watch(client, &KINDS);
        let mut store = PolicyStore::new(&KINDS, Settings::default());
        let first = loop {
            if let Some(snapshot) = store.snapshot() {
                break snapshot;
            }
            match events.next().await.ok_or_else(|| Error("the watch has ended".to_owned()))? {
                (kind, PolicyEvent::Lost(fault)) if !store.has_listed(kind) => {
                    let cause = match fault {
                        Fault::Failed { error, .. } => error.to_string(),
                        fault => fault.to_string(),
                    };
                    return Err(Error(format!("cannot list {}: {cause}", kind.crd_name())));
                }
                (kind, event) => apply(&mut store, kind, event),
            }
        };
        let in_force = Arc::new(ArcSwap::from_pointee(InForce::of(first)));
        let follower = tokio::spawn(follow(events, store, in_force.clone()));
        Ok(Self { in_force, follower: Some(follower.abort_handle()) })
    }
}

async fn follow(
    events: impl Stream<Item = (PolicyKind, PolicyEvent)> + Unpin,
    mut store: PolicyStore,
    in_force: Arc<ArcSwap<InForce>>,
) {
    let mut batches = events.ready_chunks(BATCH);
    loop {
        // The thread is the user's, and other tasks may be waiting for it.
        tokio::task::yield_now().await;
        let batch = if store.is_behind() {
            batches.next().now_or_never().unwrap_or(Some(Vec::new()))
        } else {
            batches.next().await
        };
        let Some(batch) = batch else { return };
        for (kind, event) in batch {
            apply(&mut store, kind, event);
        }
        if let Some(snapshot) = store.snapshot()
            && !Arc::ptr_eq(&snapshot.set, &in_force.load().all)
        {
            in_force.store(InForce::of(snapshot).into());
        }
    }
}

fn apply(store: &mut PolicyStore, kind: PolicyKind, event: PolicyEvent) {
    match event {
        PolicyEvent::Changed(change) => store.apply(kind, change),
        PolicyEvent::Alive => {}
        PolicyEvent::Lost(cause) => {
            tracing::warn!(kind = kind.name(), %cause, "cannot watch; the last policies stay in force");
        }
    }
}
