//! What is known of one kind: its cached objects, and the calls under way for more.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use serde_json::Value;
use stile_engine::model::{Found, Pick};
use tokio::runtime::Handle;

use super::api::Resource;
use crate::{lock, stopping, weight};

/// The cache's bound over all kinds, in bytes of memory.
const CACHE_BYTES: u64 = 64 << 20;
const CACHE_IDLE_TIME: Duration = Duration::from_secs(30 * 60);

/// Objects, under the epoch that they were read in.
pub(super) type Cache = moka::sync::Cache<(Epoch, Key), Arc<Value>>;

pub(super) fn new_cache() -> Cache {
    let builder = Cache::builder().max_capacity(CACHE_BYTES).time_to_idle(CACHE_IDLE_TIME);
    builder.weigher(|_, object| weight(object, 0)).build()
}

/// A stretch of time in which no change was missed. Beginning a new one forgets all that the last cached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Epoch(u64);

impl Epoch {
    fn next() -> Self {
        static COUNTER: AtomicU64 = AtomicU64::new(0);
        Self(COUNTER.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Name { namespace: Option<String>, name: String },
    Search { namespace: Option<String>, selector: String },
}

impl Key {
    pub(super) fn new(namespace: Option<&str>, pick: &Pick) -> Self {
        let namespace = namespace.map(str::to_owned);
        match pick {
            Pick::Name(name)
            | Pick::Source(name)
            | Pick::Related(name)
            | Pick::Owner { name, .. }
            | Pick::Parameters { name: Some(name), .. } => Self::Name { namespace, name: name.clone() },
            Pick::Labels(tests)
            | Pick::All { labels: tests, .. }
            | Pick::Parameters { name: None, labels: tests, .. } => Self::Search {
                namespace,
                selector: tests.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
            },
        }
    }
}

type Flight = Shared<BoxFuture<'static, Found>>;

pub(crate) struct Kind {
    pub(super) resource: Resource,
    cache: Cache,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// One epoch is for objects by name, and one for searches, which any change may alter. Both need a watch.
    epochs: Option<(Epoch, Epoch)>,
    flights: HashMap<Key, (Flight, Freshness)>,
    is_watched: bool,
    was_used: bool,
}

/// The epoch that a call's answer may be cached under, unless its object changed while it was under way.
type Freshness = Option<Epoch>;

impl State {
    fn epoch(&self, key: &Key) -> Option<Epoch> {
        self.epochs.map(|(names, searches)| if matches!(key, Key::Name { .. }) { names } else { searches })
    }
}

impl Kind {
    pub(super) fn new(resource: Resource, cache: Cache, is_watched: bool) -> Self {
        Self { resource, cache, state: Mutex::new(State { is_watched, ..State::default() }) }
    }

    pub(crate) fn is_namespaced(&self) -> bool {
        self.resource.is_namespaced
    }

    /// Notes a use, and says whether it is the first, which must start the watch.
    pub(super) fn start_using(&self) -> bool {
        let mut state = lock(&self.state);
        state.was_used = true;
        !std::mem::replace(&mut state.is_watched, true)
    }

    /// Whether the kind was used since this was last asked.
    pub(super) fn was_used(&self) -> bool {
        std::mem::take(&mut lock(&self.state).was_used)
    }

    pub(super) fn cached(&self, key: &Key) -> Option<Arc<Value>> {
        let epoch = lock(&self.state).epoch(key)?;
        self.cache.get(&(epoch, key.clone()))
    }

    /// A call for the object, and whether it was already under way.
    pub(super) fn fetch(self: &Arc<Self>, key: &Key, runtime: &Handle) -> (Flight, bool) {
        let mut state = lock(&self.state);
        if let Some((flight, _)) = state.flights.get(key) {
            return (flight.clone(), true);
        }
        let task = runtime.spawn(self.clone().call(key.clone()));
        let flight = task.map(|result| result.map_err(stopping)?).boxed().shared();
        let freshness = state.epoch(key);
        state.flights.insert(key.clone(), (flight.clone(), freshness));
        (flight, false)
    }

    async fn call(self: Arc<Self>, key: Key) -> Found {
        let found = match &key {
            Key::Name { namespace, name } => self.resource.get(namespace.as_deref(), name).await,
            Key::Search { namespace, selector } => self.resource.search(namespace.as_deref(), selector).await,
        };
        let mut state = lock(&self.state);
        let epoch = state.flights.remove(&key).and_then(|(_, freshness)| freshness);
        match (epoch, &found) {
            (Some(epoch), Ok(Some(object))) => self.cache.insert((epoch, key), object.clone()),
            (Some(epoch), Ok(None)) => self.cache.invalidate(&(epoch, key)),
            _ => {}
        }
        found
    }

    /// Starts or stops caching. Either way, what was cached is forgotten.
    pub(super) fn set_watching(&self, is_watching: bool) {
        lock(&self.state).epochs = is_watching.then(|| (Epoch::next(), Epoch::next()));
    }

    /// Drops all that a change to this object may have outdated, and caches its new state if that is given.
    pub(super) fn changed(&self, namespace: Option<String>, name: String, now: Option<Arc<Value>>) {
        let key = Key::Name { namespace, name };
        let mut state = lock(&self.state);
        if let Some((_, freshness)) = state.flights.get_mut(&key) {
            *freshness = None;
        }
        if let Some((names, searches)) = &mut state.epochs {
            *searches = Epoch::next();
            match now {
                Some(object) => self.cache.insert((*names, key), object),
                None => self.cache.invalidate(&(*names, key)),
            }
        }
    }
}
