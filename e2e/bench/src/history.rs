//! The versions that one policy has had, and how far behind them an answer is.

use std::time::{Duration, Instant};

/// The changes to one policy, which at first does not exist.
#[derive(Default)]
pub struct History(Vec<Change>);

struct Change {
    /// The version that was written, or `None` for a deletion.
    version: Option<u32>,
    sent: Instant,
    stored: Option<Instant>,
}

impl History {
    /// Notes a write that is about to be sent. It may take effect before its reply comes.
    pub fn begin(&mut self, version: Option<u32>, sent: Instant) {
        self.0.push(Change { version, sent, stored: None });
    }

    /// Notes that the API server has stored it.
    pub fn confirm(&mut self, stored: Instant) {
        if let Some(change) = self.0.last_mut() {
            change.stored = Some(stored);
        }
    }

    /// How long the version in an answer had been out of date when the question was asked. None if there had been
    /// no such version by the time of the answer.
    pub fn staleness(&self, seen: Option<u32>, asked: Instant, answered: Instant) -> Option<Duration> {
        let latest = self.0.iter().rposition(|change| change.version == seen && change.sent <= answered);
        let next = latest.map(|position| position + 1).or(seen.is_none().then_some(0))?;
        let replaced = self.0.get(next).and_then(|change| change.stored);
        Some(replaced.map_or(Duration::ZERO, |replaced| asked.saturating_duration_since(replaced)))
    }
}
