//! The policies in force, given once or kept in step with a cluster.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use arc_swap::ArcSwap;
use futures::{StreamExt, stream};
use kube::ResourceExt;
use kube::api::DynamicObject;
use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_api::normalized::PolicyId;
use stile_cluster::watch::{self, Event, Fault, Scope};
use stile_engine::PolicySet;
use stile_interrupter::{Invalid, Loaded, Settings, Templates, meaningful_parts, policy_id, policy_set};
use tokio::task::AbortHandle;

use crate::Error;

const KINDS: [PolicyKind; 3] =
    [PolicyKind::ClusterOverridePolicy, PolicyKind::OverridePolicy, PolicyKind::PolicyWaiver];

pub(crate) struct Policies {
    set: Arc<ArcSwap<PolicySet>>,
    follower: Option<AbortHandle>,
}

impl Drop for Policies {
    fn drop(&mut self) {
        self.follower.iter().for_each(AbortHandle::abort);
    }
}

impl Policies {
    pub(crate) fn current(&self) -> Arc<PolicySet> {
        self.set.load_full()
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
            let loaded = load(kind, &object).map_err(|invalid| fault(invalid.to_string()))?;
            let id = policy_id(kind, &object);
            if all.insert(id.clone(), loaded).is_some() {
                return Err(fault(format!("{id} is defined twice")));
            }
        }
        if all.is_empty() {
            return Err(Error("the text holds no policies".to_owned()));
        }
        Ok(Self { set: Arc::new(ArcSwap::from_pointee(policy_set(all.values()))), follower: None })
    }

    pub(crate) async fn watch(client: &kube::Client) -> Result<Self, Error> {
        let mut events = stream::select_all(KINDS.map(|kind| {
            watch::follow(client.clone(), &kind.resource(), Scope::All).map(move |event| (kind, event))
        }));
        let mut store = Store { unlisted: KINDS.into(), ..Store::default() };
        while !store.unlisted.is_empty()
            && let Some((kind, event)) = events.next().await
        {
            if let Err(fault) = store.apply(kind, event)
                && store.unlisted.contains(&kind)
            {
                let cause = match fault {
                    Fault::Failed { error, .. } => error.to_string(),
                    fault => fault.to_string(),
                };
                return Err(Error(format!("cannot list {}: {cause}", kind.crd_name())));
            }
        }
        let set = Arc::new(ArcSwap::from_pointee(store.set()));
        let published = set.clone();
        let follower = tokio::spawn(async move {
            while let Some((kind, event)) = events.next().await {
                match store.apply(kind, event) {
                    Ok(true) => published.store(store.set().into()),
                    Ok(false) | Err(Fault::BrokeOff) => {}
                    Err(cause) => {
                        tracing::warn!(kind = kind.name(), %cause, "cannot watch; the last policies stay in force")
                    }
                }
            }
        });
        Ok(Self { set, follower: Some(follower.abort_handle()) })
    }
}

fn load(kind: PolicyKind, object: &Value) -> Result<Loaded, Invalid> {
    stile_interrupter::load(kind, object, &Settings::default(), &Templates::default())
}

#[derive(Default)]
struct Store {
    /// The newest valid version of each.
    valid: BTreeMap<PolicyId, Valid>,
    /// For each kind that is being listed, what the list has held so far.
    listing: BTreeMap<PolicyKind, HashSet<PolicyId>>,
    unlisted: BTreeSet<PolicyKind>,
}

struct Valid {
    uid: Option<String>,
    /// A hash of the parts that were compiled, so that a new list does not compile them again.
    fingerprint: u64,
    loaded: Loaded,
}

impl Store {
    /// Says whether there is something to publish, which there is not in the middle of a list.
    fn apply(&mut self, kind: PolicyKind, event: Event<DynamicObject>) -> Result<bool, Fault> {
        match event {
            Event::ListStarted => drop(self.listing.insert(kind, HashSet::new())),
            Event::Stored(object) => self.keep(kind, &object),
            Event::Deleted(object) => drop(self.valid.remove(&policy_id(kind, &serde_json::json!(object)))),
            Event::ListEnded => {
                let listed = self.listing.remove(&kind).unwrap_or_default();
                self.valid.retain(|id, _| id.kind != kind.name() || listed.contains(id));
                self.unlisted.remove(&kind);
            }
            Event::Alive | Event::Absent => return Ok(false),
            Event::Lost(fault) => return Err(fault),
        }
        Ok(!self.listing.contains_key(&kind))
    }

    fn keep(&mut self, kind: PolicyKind, stored: &DynamicObject) {
        let (object, uid) = (serde_json::json!(stored), stored.uid());
        let id = policy_id(kind, &object);
        if let Some(listed) = self.listing.get_mut(&kind) {
            listed.insert(id.clone());
        }
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(meaningful_parts(&object));
        // A policy that was deleted and made again has no claim to the old one's rules.
        let valid = match self.valid.remove(&id).filter(|previous| previous.uid == uid) {
            Some(previous) if previous.fingerprint == fingerprint => Some(previous),
            previous => match load(kind, &object) {
                Ok(loaded) => Some(Valid { uid, fingerprint, loaded }),
                Err(invalid) => {
                    let keeps_last_good = previous.is_some();
                    tracing::warn!(policy = %id, problems = invalid.summary(), keeps_last_good, "policy is invalid");
                    previous
                }
            },
        };
        self.valid.extend(valid.map(|valid| (id, valid)));
    }

    fn set(&self) -> PolicySet {
        policy_set(self.valid.values().map(|valid| &valid.loaded))
    }
}
