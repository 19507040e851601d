//! The Events that wait to be written. Repeats are merged, and each namespace has a lane, so that a flood in one drops
//! and delays only its own.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;

use super::notices::Notice;

const MAX_LANES: usize = 128;
const MAX_SERIES_IN_A_LANE: usize = 32;
/// The repeats of an Event are counted for this long before it is written again.
const REPEAT_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Queue {
    lanes: HashMap<String, Lane>,
}

struct Lane {
    /// Those that have been written stay while there is room, so that a repeat adds to their count.
    series: Vec<Series>,
    /// When it was made, or last had its turn.
    waits_since: Instant,
}

/// A notice and its repeats, which are one Event.
#[derive(Clone)]
pub(super) struct Series {
    /// The latest of the notices.
    pub(super) notice: Notice,
    /// The name of the Event.
    pub(super) name: String,
    pub(super) count: i32,
    pub(super) first: Timestamp,
    pub(super) last: Timestamp,
    has_news: bool,
    /// It is not written before this.
    due: Instant,
}

impl Lane {
    fn is_idle(&self) -> bool {
        !self.series.iter().any(|series| series.has_news)
    }
}

impl Queue {
    /// Adds a notice, and says whether there was room for it.
    pub(super) fn add(&mut self, notice: Notice, now: Instant) -> bool {
        if self.lanes.len() >= MAX_LANES && !self.lanes.contains_key(&notice.lane) {
            let idle = self.lanes.iter().filter(|(_, lane)| lane.is_idle());
            let Some(oldest) = idle.min_by_key(|(_, lane)| lane.waits_since).map(|(name, _)| name.clone())
            else {
                return false;
            };
            self.lanes.remove(&oldest);
        }
        let lane = self.lanes.entry(notice.lane.clone());
        let Lane { series, .. } = lane.or_insert_with(|| Lane { series: Vec::new(), waits_since: now });
        let (time, is_repeat) = (Timestamp::now(), |it: &Notice| {
            (it.reason, &it.topic, &it.subject) == (notice.reason, &notice.topic, &notice.subject)
        });
        if let Some(known) = series.iter_mut().find(|known| is_repeat(&known.notice)) {
            (known.count, known.last, known.has_news) = (known.count.saturating_add(1), time, true);
            known.notice = notice;
            return true;
        }
        if series.len() >= MAX_SERIES_IN_A_LANE {
            let Some(written) = series.iter().position(|known| !known.has_news) else { return false };
            series.remove(written);
        }
        // No two replicas may choose the same name.
        let name = format!("stile.{:016x}", RandomState::new().hash_one(now));
        series.push(Series { notice, name, count: 1, first: time, last: time, has_news: true, due: now });
        true
    }

    /// The series to write now, from the lane that has waited longest.
    pub(super) fn next(&mut self, now: Instant) -> Option<Series> {
        let due = self.lanes.values_mut().filter_map(|Lane { series, waits_since }| {
            let due = series.iter_mut().filter(|it| it.has_news && it.due <= now).min_by_key(|it| it.due)?;
            Some((waits_since, due))
        });
        let (waits_since, series) = due.min_by_key(|(waits_since, _)| **waits_since)?;
        (*waits_since, series.has_news, series.due) = (now, false, now + REPEAT_INTERVAL);
        Some(series.clone())
    }
}

#[cfg(test)]
mod tests {
    use stile_api::kinds::PolicyKind;
    use stile_engine::model::PolicyId;

    use super::*;

    fn notice(namespace: &str, name: impl ToString) -> Notice {
        let id =
            PolicyId { kind: PolicyKind::POLICY, namespace: Some(namespace.into()), name: name.to_string() };
        Notice::on_policy(&id, crate::Reason::Invalid, String::new(), String::new())
    }

    #[test]
    fn repeats_are_counted_in_one_event_that_is_seldom_written() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        queue.add(notice("shop", "a"), now);
        let first = queue.next(now).unwrap();
        assert!((0..1000).all(|_| queue.add(notice("shop", "a"), now)));
        assert!(queue.next(now + REPEAT_INTERVAL / 2).is_none());
        let second = queue.next(now + REPEAT_INTERVAL).unwrap();
        assert_eq!((first.count, second.count, second.name), (1, 1001, first.name));
        assert!(queue.next(now + REPEAT_INTERVAL * 9).is_none());
    }

    #[test]
    fn a_flood_is_dropped_and_holds_up_no_other_namespace() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        let at = |millis| now + Duration::from_millis(millis);
        assert_eq!((0..1000).filter(|it| queue.add(notice("flood", it), now)).count(), MAX_SERIES_IN_A_LANE);
        assert!(queue.add(notice("shop", "a"), at(1)));
        assert_eq!([2, 3, 4].map(|it| queue.next(at(it)).unwrap().notice.lane), ["flood", "shop", "flood"]);
        assert!(queue.add(notice("flood", "late"), at(5)), "a written one makes room");
    }

    #[test]
    fn the_number_of_namespaces_is_bounded() {
        let (mut queue, now) = (Queue::default(), Instant::now());
        assert_eq!((0..1000).filter(|it| queue.add(notice(&it.to_string(), "a"), now)).count(), MAX_LANES);
        queue.next(now).unwrap();
        assert!(queue.add(notice("late", "a"), now));
        assert_eq!(queue.lanes.len(), MAX_LANES);
    }
}
