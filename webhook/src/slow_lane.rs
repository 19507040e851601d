//! Threads for long evaluations, so that those hold up no other request.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::{Notify, Semaphore};

/// Enough for most large reviews to end in one turn. Each that waits for another holds its parsed object.
const TURN: Duration = Duration::from_millis(50);

pub(crate) struct SlowLane {
    turns: Arc<Semaphore>,
}

impl SlowLane {
    /// It leaves one core to the quick requests.
    pub(crate) fn new() -> Self {
        let spare_cores = std::thread::available_parallelism().map_or(1, usize::from).saturating_sub(1);
        Self { turns: Arc::new(Semaphore::new(spare_cores.max(1))) }
    }

    /// Waiting for a look-up holds neither a thread nor a turn. A caller that hangs up drops this future, and
    /// with it the work.
    pub(crate) async fn finish<T: Send + 'static>(&self, mut work: BoxFuture<'static, T>) -> io::Result<T> {
        loop {
            let turn = self.turns.clone().acquire_owned().await.map_err(io::Error::other)?;
            let wake_up = Arc::new(WakeUp::default());
            let own = wake_up.clone();
            // The turn comes back with the result, by when its thread is free to take the next.
            let polled = tokio::task::spawn_blocking(move || (take_turn(&mut work, &own), work, turn));
            match polled.await? {
                (Poll::Ready(answer), ..) => return Ok(answer),
                (Poll::Pending, unfinished, _turn) => work = unfinished,
            }
            wake_up.0.notified().await;
        }
    }
}

fn take_turn<T>(work: &mut BoxFuture<'static, T>, wake_up: &Arc<WakeUp>) -> Poll<T> {
    // Linux keeps a priority for each thread. Where it may not be lowered, the work is done all the same.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
    let (started, waker) = (Instant::now(), futures::task::waker(wake_up.clone()));
    loop {
        let progress = work.poll_unpin(&mut Context::from_waker(&waker));
        if progress.is_ready() || started.elapsed() > TURN || wake_up.0.notified().now_or_never().is_none() {
            return progress;
        }
    }
}

#[derive(Default)]
struct WakeUp(Notify);

impl futures::task::ArcWake for WakeUp {
    fn wake_by_ref(this: &Arc<Self>) {
        this.0.notify_one();
    }
}
