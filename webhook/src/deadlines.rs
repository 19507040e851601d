//! How the time that the API server gives a call is spent.

use std::time::Duration;

use tokio::time::Instant;

/// How long the API server waits by default.
const DEFAULT_TIMEOUT_SECONDS: u64 = 10;
pub(crate) const MAX_TIMEOUT_SECONDS: u64 = 30;

#[derive(Clone, Copy)]
pub(crate) struct Deadlines {
    /// When the call's headers arrived.
    pub(crate) start: Instant,
    pub(crate) timeout: Duration,
    /// The deadline of look-ups, and of waiting to begin. What is left over is for the rules and the reply.
    pub(crate) waiting: Instant,
    /// When a reply must leave to be in time. `None` if the caller has named no timeout. An API server always names
    /// one.
    pub(crate) reply: Option<Instant>,
}

impl Deadlines {
    /// The deadlines of a call that has just arrived. The API server says in the query how long it will wait, rounded
    /// up to a second.
    pub(crate) fn from_now(query: &str) -> Self {
        let named =
            query.split('&').find_map(|pair| pair.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
        let (start, seconds) =
            (Instant::now(), named.unwrap_or(DEFAULT_TIMEOUT_SECONDS).clamp(1, MAX_TIMEOUT_SECONDS));
        let after = |milliseconds| start + Duration::from_millis(milliseconds);
        Self {
            start,
            timeout: Duration::from_secs(seconds),
            waiting: after(((seconds - 1) * 800).max(400)),
            reply: named.map(|_| after(seconds * 900 - 150)),
        }
    }

    /// Whether the caller has stopped waiting, by its own account.
    pub(crate) fn have_passed(&self) -> bool {
        self.reply.is_some() && self.start.elapsed() > self.timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_ups_and_then_the_rules_end_before_the_api_server_gives_up() {
        let milliseconds = |query| {
            let Deadlines { start, waiting, reply, .. } = Deadlines::from_now(query);
            ((waiting - start).as_millis(), reply.map(|reply| (reply - start).as_millis()))
        };
        assert_eq!(["", "timeout=soon"].map(milliseconds), [(7200, None); 2]);
        assert_eq!(
            ["timeout=10s", "a=b&timeout=3s", "timeout=0s", "timeout=999s"].map(milliseconds),
            [(7200, Some(8850)), (1600, Some(2550)), (400, Some(750)), (23200, Some(26850))]
        );
    }
}
