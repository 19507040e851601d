//! What an evaluation tells whoever polls it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::task::Poll;

use serde_json::Value;

use crate::footprint;

/// Says whether an evaluation is about to hold its thread for long, and how much memory it holds while it is paused.
///
/// It turns slow and yields, and the caller may then move the future to another thread. From then on it
/// yields between long steps, so that it can take turns with others, and be dropped.
#[derive(Debug, Default)]
pub struct Pace {
    is_slow: AtomicBool,
    held_bytes: AtomicUsize,
}

impl Pace {
    /// Whether the evaluation has asked to be moved.
    pub fn is_slow(&self) -> bool {
        self.is_slow.load(Ordering::Relaxed)
    }

    /// Turns slow, and yields once.
    pub async fn slow_down(&self) {
        self.is_slow.store(true, Ordering::Relaxed);
        let mut has_yielded = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    /// The memory of what it has parsed, looked up and written so far.
    pub fn held_bytes(&self) -> usize {
        self.held_bytes.load(Ordering::Relaxed)
    }

    pub(crate) fn hold(&self, bytes: usize) {
        self.held_bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Counts a value that an evaluation keeps to its end, if anybody is asking.
pub(crate) fn hold(pace: Option<&Pace>, value: &Value) {
    pace.inspect(|pace| pace.hold(footprint(value)));
}
