//! Keeps the answers of registries, and has requests that ask the same at once wait for one answer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use serde_json::Value;
use stile_engine::model::{ImageQuery, Tenancy, read_image_answer};
use stile_images::Digest;
use tokio::sync::OnceCell;

use crate::http::CallError;
use crate::{lock, weight};

/// The bound over all answers, in bytes of memory.
const CACHE_BYTES: u64 = 32 << 20;
/// What a key is taken to weigh, apart from its texts.
const KEY_BYTES: usize = 1024;
/// That an image lacks something is kept no longer than this, so that what is pushed is soon found.
const TIME_FOR_A_MISS: Duration = Duration::from_secs(5);

/// It has the tenancy and the pull secrets, so that no policy gets what it could not have fetched itself.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) tenancy: Tenancy,
    pub(super) query: ImageQuery,
    pub(super) digest: Option<Digest>,
}

/// An answer, and how long it is used.
type Kept = (Arc<Value>, Duration);
/// An answer that is on its way.
type Flight = OnceCell<Result<Arc<Value>, CallError>>;

struct Lifetime;

impl moka::Expiry<Key, Kept> for Lifetime {
    fn expire_after_create(&self, _: &Key, (_, time): &Kept, _: Instant) -> Option<Duration> {
        Some(*time)
    }

    fn expire_after_update(
        &self,
        key: &Key,
        kept: &Kept,
        now: Instant,
        _: Option<Duration>,
    ) -> Option<Duration> {
        self.expire_after_create(key, kept, now)
    }
}

pub(super) struct Answers {
    kept: moka::sync::Cache<Key, Kept>,
    flights: Mutex<HashMap<Key, Weak<Flight>>>,
}

impl Answers {
    pub(super) fn new() -> Self {
        let weigh = |key: &Key, (answer, _): &Kept| weight(answer, KEY_BYTES + key.query.bytes());
        let kept =
            moka::sync::Cache::builder().max_capacity(CACHE_BYTES).weigher(weigh).expire_after(Lifetime);
        Self { kept: kept.build(), flights: Mutex::default() }
    }

    /// The kept answer, or else that of `fetch`. An outage is never kept. If the request that fetches runs out of time,
    /// one of those that wait takes over.
    pub(super) async fn get(
        &self,
        key: Key,
        keep_for: Option<Duration>,
        fetch: impl Future<Output = Result<Arc<Value>, CallError>>,
    ) -> Result<Arc<Value>, CallError> {
        let kept = || keep_for.and_then(|_| self.kept.get(&key)).map(|(answer, _)| answer);
        if let Some(answer) = kept() {
            return Ok(answer);
        }
        let fetch_and_keep = || async {
            // Another flight may have ended since the cache was asked.
            if let Some(answer) = kept() {
                return Ok(answer);
            }
            let answer = fetch.await?;
            if let Some(time) = keep_for {
                let time = if read_image_answer(&answer).is_ok() { time } else { time.min(TIME_FOR_A_MISS) };
                self.kept.insert(key.clone(), (answer.clone(), time));
            }
            Ok(answer)
        };
        self.join(&key).get_or_init(fetch_and_keep).await.clone()
    }

    /// The flight that is under way for a key, or else a new one.
    fn join(&self, key: &Key) -> Arc<Flight> {
        let mut flights = lock(&self.flights);
        if let Some(flight) = flights.get(key).and_then(Weak::upgrade).filter(|it| !it.initialized()) {
            return flight;
        }
        flights.retain(|_, flight| flight.strong_count() > 0);
        let flight = Arc::default();
        flights.insert(key.clone(), Arc::downgrade(&flight));
        flight
    }
}
