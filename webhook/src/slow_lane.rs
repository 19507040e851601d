//! Threads for long evaluations, so that those hold up no other request.

use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::{Notify, Semaphore};

/// Enough for most large reviews to end in one turn. Each that waits for another holds its parsed object.
const TURN: Duration = Duration::from_millis(50);
/// A rule that runs to its limits can take some 250 MiB on each.
const MAX_THREADS: usize = 3;

pub(crate) struct SlowLane {
    turns: Arc<Semaphore>,
    /// One for each turn and no more, since each thread keeps the memory that it has once used.
    threads: Handle,
    owner: Option<Runtime>,
}

impl SlowLane {
    /// It leaves one core to the quick requests.
    pub(crate) fn new() -> io::Result<Self> {
        let count = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .saturating_sub(1)
            .clamp(1, MAX_THREADS);
        let owner = Builder::new_current_thread()
            .max_blocking_threads(count)
            .thread_name("slow lane")
            .on_thread_start(lower_priority)
            .build()?;
        Ok(Self {
            turns: Arc::new(Semaphore::new(count)),
            threads: owner.handle().clone(),
            owner: Some(owner),
        })
    }

    /// Waiting for a look-up holds neither a thread nor a turn. A caller that hangs up drops this future, and
    /// with it the work.
    pub(crate) async fn finish<T: Send + 'static>(&self, mut work: BoxFuture<'static, T>) -> io::Result<T> {
        loop {
            let turn = self.turns.clone().acquire_owned().await.map_err(io::Error::other)?;
            let wake_up = Arc::new(WakeUp::default());
            let (own, caller) = (wake_up.clone(), Handle::current());
            let polled = self.threads.spawn_blocking(move || {
                // Timers and sockets of look-ups are driven by the caller's runtime.
                let (_turn, _caller) = (turn, caller.enter());
                (take_turn(&mut work, &own), work)
            });
            match polled.await? {
                (Poll::Ready(answer), _) => return Ok(answer),
                (Poll::Pending, unfinished) => work = unfinished,
            }
            wake_up.0.notified().await;
        }
    }
}

impl Drop for SlowLane {
    /// A runtime that is simply dropped waits for its threads, which async code must not do.
    fn drop(&mut self) {
        self.owner.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

fn lower_priority() {
    // Linux keeps a priority for each thread. Where it may not be lowered, the work is done all the same.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 10);
}

fn take_turn<T>(work: &mut BoxFuture<'static, T>, wake_up: &Arc<WakeUp>) -> Poll<T> {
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
