//! The order in which statuses are written. A tenant's policies and webhooks can refuse or stall those of their
//! namespace, so each namespace has a lane with one write under way, and the lanes take turns.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Write;
use crate::watches::RETRY;

/// Keeps a burst of policies from turning into a burst of writes.
const WRITE_INTERVAL: Duration = Duration::from_millis(10);
/// Writes under way are bounded, because each holds a connection.
const MAX_UNDER_WAY: usize = 128;
/// A write that has failed is tried again only while fewer are under way, which leaves the rest to new ones.
const MAX_UNDER_WAY_FOR_A_RETRY: usize = 16;

pub(super) struct Queue {
    /// There is a lane for each namespace, and for each kind of policy that has none.
    lanes: HashMap<String, Lane>,
    /// The last write for each uid, and when it failed. One that succeeded is not repeated: a CRD of another project
    /// may have no status, or prune it.
    tried: HashMap<String, (Arc<Write>, Option<Instant>)>,
    under_way: usize,
    last_start: Instant,
}

struct Lane {
    new: VecDeque<Arc<Write>>,
    /// The writes that failed, with the oldest failure first.
    failed: VecDeque<(Instant, Arc<Write>)>,
    is_busy: bool,
    /// When it was made, or its last write ended.
    waits_since: Instant,
    has_just_failed: bool,
}

impl Lane {
    /// When it may start its next write.
    fn due(&self, may_retry: bool) -> Option<Instant> {
        let retry = self.waits_since + if self.has_just_failed { RETRY } else { Duration::ZERO };
        match (self.is_busy, self.new.is_empty(), self.failed.is_empty()) {
            (false, false, _) => Some(self.waits_since),
            (false, true, false) if may_retry => Some(retry),
            _ => None,
        }
    }
}

fn lane_of(write: &Write) -> &str {
    write.entry.id.namespace.as_deref().unwrap_or(write.entry.id.kind.name())
}

impl Queue {
    pub(super) fn new() -> Self {
        Self { lanes: HashMap::new(), tried: HashMap::new(), under_way: 0, last_start: Instant::now() }
    }

    /// Makes these all that is left to write.
    pub(super) fn replace(&mut self, wanted: impl Iterator<Item = Write>) {
        let mut before = std::mem::take(&mut self.tried);
        for lane in self.lanes.values_mut() {
            lane.new.clear();
            lane.failed.clear();
        }
        for write in wanted {
            let lane = self.lanes.entry(lane_of(&write).to_owned()).or_insert_with(|| Lane {
                new: VecDeque::new(),
                failed: VecDeque::new(),
                is_busy: false,
                waits_since: Instant::now(),
                has_just_failed: false,
            });
            match before.remove_entry(&write.entry.uid).filter(|(_, (tried, _))| **tried == write) {
                Some((uid, (write, failed_at))) => {
                    lane.failed.extend(failed_at.map(|at| (at, write.clone())));
                    self.tried.insert(uid, (write, failed_at));
                }
                None => lane.new.push_back(Arc::new(write)),
            }
        }
        self.lanes.retain(|_, lane| {
            lane.failed.make_contiguous().sort_by_key(|(at, _)| *at);
            lane.is_busy || !lane.new.is_empty() || !lane.failed.is_empty()
        });
    }

    /// Waits for the next write to be due, and counts it as under way. Nothing is lost if the wait is dropped.
    pub(super) async fn next(&mut self) -> Arc<Write> {
        sleep_until(self.last_start + WRITE_INTERVAL).await;
        let may_retry = self.under_way < MAX_UNDER_WAY_FOR_A_RETRY;
        let lanes = self.lanes.values_mut().filter_map(|lane| Some((lane.due(may_retry)?, lane)));
        if let Some((due, lane)) =
            lanes.min_by_key(|(due, _)| *due).filter(|_| self.under_way < MAX_UNDER_WAY)
        {
            sleep_until(due).await;
            if let Some(write) = lane.new.pop_front().or_else(|| Some(lane.failed.pop_front()?.1)) {
                (lane.is_busy, self.last_start) = (true, Instant::now());
                self.under_way += 1;
                self.tried.insert(write.entry.uid.clone(), (write.clone(), None));
                return write;
            }
        }
        std::future::pending().await
    }

    pub(super) fn finish(&mut self, write: Arc<Write>, has_failed: bool) {
        self.under_way -= 1;
        let Some(lane) = self.lanes.get_mut(lane_of(&write)) else { return };
        (lane.is_busy, lane.waits_since, lane.has_just_failed) = (false, Instant::now(), has_failed);
        // It is no longer there if the policy has changed meanwhile.
        if has_failed && let Some((_, failed_at)) = self.tried.get_mut(&write.entry.uid) {
            lane.failed.push_back((*failed_at.insert(Instant::now()), write));
        }
    }
}
