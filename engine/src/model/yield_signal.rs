//! What an evaluation tells whoever polls it.

use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::task::Poll;

use serde_json::Value;
use stile_lang::footprint;

/// How long an evaluation may hold its thread before it yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    /// The evaluation may run for about a millisecond in all.
    Quick,
    /// The evaluation may run for about ten milliseconds at a time.
    Slow,
    /// The evaluation may run for as long as a rule's budget lasts.
    Slowest,
}

/// Says whether an evaluation is about to hold its thread for long, and how much memory it holds while it is paused.
///
/// It slows down and yields, and the caller may then move the future to another thread. From then on it
/// yields between long steps, so that it can take turns with others, and be dropped.
#[derive(Debug, Default)]
pub struct YieldSignal {
    speed: AtomicU8,
    held_bytes: AtomicUsize,
}

impl YieldSignal {
    /// The slowest that the evaluation has asked for.
    pub fn speed(&self) -> Speed {
        match self.speed.load(Ordering::Relaxed) {
            0 => Speed::Quick,
            1 => Speed::Slow,
            _ => Speed::Slowest,
        }
    }

    /// Goes on at this speed unless it is slower already, and yields once.
    pub async fn slow_down(&self, speed: Speed) {
        self.speed.fetch_max(speed as u8, Ordering::Relaxed);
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

    /// The memory of what the evaluation has parsed, looked up and written so far.
    pub fn held_bytes(&self) -> usize {
        self.held_bytes.load(Ordering::Relaxed)
    }

    pub(crate) fn hold(&self, bytes: usize) {
        self.held_bytes.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// Adds a value that the evaluation keeps to its end to [`YieldSignal::held_bytes`], if there is a signal.
pub(crate) fn hold(yield_signal: Option<&YieldSignal>, value: &Value) {
    if let Some(yield_signal) = yield_signal {
        yield_signal.hold(footprint(value));
    }
}
