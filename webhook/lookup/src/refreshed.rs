//! Replies that are used for a time. One is fetched when a rule needs it, so what no rule reads costs nothing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use stile_engine::model::{Found, Lookup, Reuse};

use crate::weight;

/// The bound over all replies, in bytes of memory.
const CACHE_BYTES: u64 = 64 << 20;
/// What a key is taken to weigh.
const KEY_BYTES: usize = 1024;
/// A 404 is kept no longer than this, so that what is added is soon found.
const TIME_FOR_A_MISS: Duration = Duration::from_secs(5);
/// The wait after the first failure. It doubles after each.
const FIRST_BACKOFF: Duration = Duration::from_millis(10);

/// An answer, and how long it is used.
type Kept = (Option<Arc<Value>>, Duration);

struct Lifetime;

impl moka::Expiry<Lookup, Kept> for Lifetime {
    fn expire_after_create(&self, _: &Lookup, (_, time): &Kept, _: Instant) -> Option<Duration> {
        Some(*time)
    }

    fn expire_after_update(
        &self,
        _: &Lookup,
        (_, time): &Kept,
        _: Instant,
        _: Option<Duration>,
    ) -> Option<Duration> {
        Some(*time)
    }
}

pub(crate) struct Refreshed(moka::sync::Cache<Lookup, Kept>);

impl Default for Refreshed {
    fn default() -> Self {
        let weigh = |_: &Lookup, (answer, _): &Kept| weight(answer.as_deref().unwrap_or_default(), KEY_BYTES);
        Self(
            moka::sync::Cache::builder()
                .max_capacity(CACHE_BYTES)
                .weigher(weigh)
                .expire_after(Lifetime)
                .build(),
        )
    }
}

impl Refreshed {
    /// What `fetch` gives or, if `reuse` allows, what it gave for the same look-up. A failure is never kept.
    pub(crate) async fn get<Fetch: Future<Output = Found>>(
        &self,
        reuse: Reuse,
        lookup: impl FnOnce() -> Lookup,
        fetch: impl Fn() -> Fetch,
    ) -> Found {
        let Reuse::Refreshed { interval, attempts, .. } = reuse else { return fetch().await };
        let lookup = lookup();
        if let Some((answer, _)) = self.0.get(&lookup) {
            return Ok(answer);
        }
        let (mut failures, mut backoff) = (0, FIRST_BACKOFF);
        let answer = loop {
            match fetch().await {
                Err(_) if failures + 1 < attempts => tokio::time::sleep(backoff).await,
                found => break found?,
            }
            (failures, backoff) = (failures + 1, backoff * 2);
        };
        let time = if answer.is_some() { interval } else { interval.min(TIME_FOR_A_MISS) };
        self.0.insert(lookup, (answer.clone(), time));
        Ok(answer)
    }
}
