//! The policies in force, given once or kept in step with a cluster.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use futures::{Stream, StreamExt, stream};
use kube::api::DynamicObject;
use kube::runtime::watcher::{self, Event};
use kube::{Api, ResourceExt};
use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};
use stile_api::normalized::PolicyId;
use stile_engine::PolicySet;
use stile_interrupter::{Invalid, Loaded, Settings, Templates, policy_id, policy_set};
use tokio::task::AbortHandle;

use crate::Error;

const KINDS: [PolicyKind; 3] =
    [PolicyKind::ClusterOverridePolicy, PolicyKind::OverridePolicy, PolicyKind::PolicyWaiver];
/// Also how soon a CRD that was absent is noticed.
const RETRY: Duration = Duration::from_secs(5);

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
        let manifests = stile_manifest::File::of_text("policies".as_ref(), text).manifests();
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
        let mut events = stream::select_all(KINDS.map(|kind| events(client.clone(), kind).boxed()));
        let mut store = Store { unlisted: KINDS.into(), ..Store::default() };
        while !store.unlisted.is_empty()
            && let Some((kind, event)) = events.next().await
        {
            store.apply(
                kind,
                event.map_err(|cause| Error(format!("cannot list {}: {cause}", kind.crd_name())))?,
            );
        }
        let set = Arc::new(ArcSwap::from_pointee(store.set()));
        let published = set.clone();
        let follower = tokio::spawn(async move {
            while let Some((kind, event)) = events.next().await {
                match event.map(|event| store.apply(kind, event)) {
                    Ok(true) => published.store(store.set().into()),
                    Ok(false) => {}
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

type Watched = Result<Event<DynamicObject>, watcher::Error>;

/// Untyped, so that one object that does not fit its type cannot stop the watch.
fn events(client: kube::Client, kind: PolicyKind) -> impl Stream<Item = (PolicyKind, Watched)> {
    let watch = watcher::watcher(Api::all_with(client, &kind.resource()), watcher::Config::default());
    watch.flat_map(move |event| {
        let has_failed = event.is_err();
        let event = match event {
            // With no CRD there are no policies.
            Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.is_not_found() => {
                Ok(Event::InitDone)
            }
            event => event,
        };
        let pause = async move {
            if has_failed {
                tokio::time::sleep(RETRY).await;
            }
            None
        };
        stream::iter([(kind, event)]).chain(stream::once(pause).filter_map(std::future::ready))
    })
}

#[derive(Default)]
struct Store {
    /// The newest valid version of each, with its uid.
    valid: BTreeMap<PolicyId, (Option<String>, Loaded)>,
    /// What the latest list of each kind has held so far.
    listed: HashSet<PolicyId>,
    unlisted: BTreeSet<PolicyKind>,
}

impl Store {
    /// Says whether the result is fit to publish, which it is not in the middle of a list.
    fn apply(&mut self, kind: PolicyKind, event: Event<DynamicObject>) -> bool {
        let is_whole = !matches!(event, Event::Init | Event::InitApply(_));
        match event {
            Event::Init => self.listed.retain(|id| id.kind != kind.name()),
            Event::InitApply(object) | Event::Apply(object) => self.keep(kind, &object),
            Event::Delete(object) => {
                let id = policy_id(kind, &serde_json::json!(object));
                self.valid.remove(&id);
                self.listed.remove(&id);
            }
            Event::InitDone => {
                self.valid.retain(|id, _| id.kind != kind.name() || self.listed.contains(id));
                self.unlisted.remove(&kind);
            }
        }
        is_whole
    }

    fn keep(&mut self, kind: PolicyKind, stored: &DynamicObject) {
        let (object, uid) = (serde_json::json!(stored), stored.uid());
        let id = policy_id(kind, &object);
        self.listed.insert(id.clone());
        match load(kind, &object) {
            Ok(loaded) => drop(self.valid.insert(id, (uid, loaded))),
            Err(invalid) => {
                // A policy that was deleted and made again has no claim to the old one's rules.
                self.valid.retain(|other, (other_uid, _)| *other != id || *other_uid == uid);
                let keeps_last_good = self.valid.contains_key(&id);
                tracing::warn!(policy = %id, problems = invalid.summary(), keeps_last_good, "policy is invalid");
            }
        }
    }

    fn set(&self) -> PolicySet {
        policy_set(self.valid.values().map(|(_, loaded)| loaded))
    }
}
