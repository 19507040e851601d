//! When a call fails, the API server quotes its URL to whoever made the write. So a replica that has reason to think
//! that one has failed asks the leader for a new secret.

use std::sync::atomic::Ordering;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use stile_engine::model::Stage;
use tokio::time::{Instant, sleep, timeout};

use super::Paths;
use super::rotation::ROTATE;
use crate::Metrics;
use crate::registration::Configuration;

/// Failures that go on are answered with one rotation in this time.
const MIN_REQUEST_INTERVAL: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(250);

impl Paths {
    /// Notes a call that got an error, or whose caller did not wait for the answer.
    pub fn call_failed(&self) {
        self.rotation_is_wanted.notify_one();
    }

    /// Notes a call that was answered. Only the first shows that a Service or a balancer has taken this replica up,
    /// and until then there may have been none to call.
    pub fn call_answered(&self) {
        if !self.options.is_called_directly && !self.has_answered.swap(true, Ordering::Relaxed) {
            self.rotation_is_wanted.notify_one();
        }
    }

    /// A process that was paused or starved never sees the calls that timed out meanwhile.
    pub(super) async fn notice_stalls(&self, call_timeout: Duration, metrics: &Metrics) {
        let mut last_tick = Instant::now();
        loop {
            sleep(TICK).await;
            let gap = std::mem::replace(&mut last_tick, Instant::now()).elapsed();
            if gap > call_timeout / 2 {
                tracing::warn!(
                    seconds = gap.as_secs(),
                    "this replica was frozen, so calls may have gone unanswered"
                );
                metrics.stalls.inc();
                self.rotation_is_wanted.notify_one();
            }
        }
    }

    pub(super) async fn ask_for_rotations(&self, client: &kube::Client) {
        loop {
            self.rotation_is_wanted.notified().await;
            let now = Timestamp::now().to_string();
            let ask = async {
                // Only one of the two may have been deleted.
                for stage in Stage::ALL {
                    if Configuration::annotate(client, stage, ROTATE, &now).await? {
                        break;
                    }
                }
                Ok::<_, kube::Error>(())
            };
            if !matches!(timeout(MIN_REQUEST_INTERVAL, ask).await, Ok(Ok(()))) {
                self.rotation_is_wanted.notify_one();
            }
            sleep(MIN_REQUEST_INTERVAL).await;
        }
    }
}
