//! Where an evaluation runs, by its speed: on the HTTP worker, on threads whose turns are all short, or on threads for
//! steps that cannot be kept short. In each place the namespaces take [turns](crate::fair_queue).
//!
//! No thread has a lowered priority, since on a busy machine it would get too little time to answer anybody.

use std::cell::Cell;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use stile_engine::model::{Speed, YieldSignal};
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::deadlines::Deadlines;
use crate::error::{CallError, internal};
use crate::fair_queue::{FairQueue, Ticket};
use crate::head::Flow;

/// After this much work, an HTTP worker attends to its connections.
const WORKER_TURN: Duration = Duration::from_millis(1);
/// On the threads outside the HTTP workers, a turn ends with the step that is under way after this long.
const TURN: Duration = Duration::from_millis(20);
/// The most threads of one executor. A rule that runs to its limits can take some 250 MiB on each thread.
const MAX_THREADS: usize = 3;

type Work<T> = BoxFuture<'static, Result<T, CallError>>;

/// What an evaluation shares with whoever runs it.
pub(crate) struct Job {
    pub(crate) flow: Flow,
    pub(crate) deadlines: Deadlines,
    pub(crate) yield_signal: YieldSignal,
    /// How long the evaluation has waited for its share, of turns or of look-ups.
    pub(crate) held_up: Stopwatch,
    is_given_up: AtomicBool,
}

/// Adds up times from any thread.
#[derive(Default)]
pub(crate) struct Stopwatch(AtomicU64);

pub(crate) struct Executors {
    slow: Executor,
    slowest: Executor,
}

struct Executor {
    turns: Arc<FairQueue>,
    /// The runtime, with one thread for each turn and no more, since each thread keeps the memory that it has once
    /// used.
    threads: Handle,
    owner: Option<Runtime>,
}

impl Job {
    pub(crate) fn new(flow: Flow, deadlines: Deadlines) -> Arc<Self> {
        let (yield_signal, held_up, is_given_up) = Default::default();
        Arc::new(Self { flow, deadlines, yield_signal, held_up, is_given_up })
    }

    /// Whether the call has ended during a turn, without waiting for the evaluation.
    pub(crate) fn is_given_up(&self) -> bool {
        self.is_given_up.load(Ordering::Relaxed)
    }
}

impl Stopwatch {
    pub(crate) fn add_since(&self, start: Instant) {
        self.0.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
    }

    pub(crate) fn total(&self) -> Duration {
        Duration::from_micros(self.0.load(Ordering::Relaxed))
    }
}

impl Executors {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self { slow: Executor::new("slow lane")?, slowest: Executor::new("slowest lane")? })
    }

    /// Runs `work` until it ends, its time does, or it cannot `pay_for_a_pause`. A caller that hangs up drops this
    /// future, and with it the work.
    pub(crate) async fn finish<T: Send + 'static>(
        &self,
        worker: &Arc<FairQueue>,
        job: &Arc<Job>,
        work: Work<T>,
        pay_for_a_pause: impl FnMut() -> Result<(), CallError>,
    ) -> Result<T, CallError> {
        let _until_the_call_ends = GiveUp(job);
        let taking_turns = self.take_turns(worker, job, work, pay_for_a_pause);
        match job.deadlines.reply {
            Some(deadline) => timeout_at(deadline, taking_turns).await.unwrap_or(Err(CallError::Overdue)),
            None => taking_turns.await,
        }
    }

    async fn take_turns<T: Send + 'static>(
        &self,
        worker: &Arc<FairQueue>,
        job: &Arc<Job>,
        mut work: Work<T>,
        mut pay_for_a_pause: impl FnMut() -> Result<(), CallError>,
    ) -> Result<T, CallError> {
        let wake_up = Arc::new(WakeUp::default());
        let (mut last_speed, mut last_turn) = (Speed::Quick, None);
        loop {
            let (speed, asked) = (job.yield_signal.speed(), Instant::now());
            let executor = match speed {
                Speed::Quick => None,
                Speed::Slow => Some(&self.slow),
                Speed::Slowest => Some(&self.slowest),
            };
            let mut turn =
                executor.map_or(worker, |executor| &executor.turns).ticket(&job.flow, job.deadlines.start);
            // It queues before it gives up its last turn, and so goes on if its namespace is still next.
            drop(last_turn.take());
            if std::mem::replace(&mut last_speed, speed) == speed {
                turn.wait().await;
            } else {
                // Otherwise a long queue would give each call its first turn too late to finish.
                timeout_at(job.deadlines.waiting, turn.wait()).await.map_err(|_| CallError::Overdue)?;
            }
            job.held_up.add_since(asked);

            let progress = match executor {
                None => take_the_workers_turn(&mut work, &wake_up, turn),
                Some(executor) => {
                    let (wake_up, caller, job) = (wake_up.clone(), Handle::current(), job.clone());
                    let polled = executor.threads.spawn_blocking(move || {
                        // Timers, sockets and look-ups are driven by the caller's runtime.
                        let _caller = caller.enter();
                        (take_turn(&mut work, &wake_up, &job.yield_signal), work, Some(turn))
                    });
                    let progress;
                    (progress, work, last_turn) = polled.await.map_err(internal)?;
                    progress
                }
            };
            if let Poll::Ready(answer) = progress {
                return answer;
            }
            pay_for_a_pause()?;
            if !wake_up.take() {
                // Waiting for a look-up holds neither a thread nor a turn.
                last_turn = None;
                wake_up.0.notified().await;
            }
        }
    }
}

impl Executor {
    /// An executor with a thread for each core but one, and at least two, since no namespace gets them all.
    fn new(name: &str) -> io::Result<Self> {
        let count = (std::thread::available_parallelism().map_or(1, usize::from) - 1).clamp(2, MAX_THREADS);
        let owner = Builder::new_current_thread().max_blocking_threads(count).thread_name(name).build()?;
        Ok(Self { turns: FairQueue::new(count), threads: owner.handle().clone(), owner: Some(owner) })
    }
}

impl Drop for Executor {
    /// A runtime that is simply dropped waits for its threads, which async code must not do.
    fn drop(&mut self) {
        if let Some(runtime) = self.owner.take() {
            runtime.shutdown_background();
        }
    }
}

/// Runs work in the HTTP worker's fair queue. The worker would otherwise run every call that has arrived before it
/// reads another namespace's.
fn take_the_workers_turn<T>(
    work: &mut Work<T>,
    wake_up: &Arc<WakeUp>,
    turn: Ticket,
) -> Poll<Result<T, CallError>> {
    thread_local!(static SINCE_A_PAUSE: Cell<Duration> = const { Cell::new(Duration::ZERO) });
    let started = Instant::now();
    let progress = wake_up.poll(work);
    match SINCE_A_PAUSE.take() + started.elapsed() {
        spent if spent < WORKER_TURN => SINCE_A_PAUSE.set(spent),
        _ => drop(tokio::task::spawn_local(tokio::task::yield_now().map(|()| drop(turn)))),
    }
    progress
}

fn take_turn<T>(
    work: &mut Work<T>,
    wake_up: &Arc<WakeUp>,
    yield_signal: &YieldSignal,
) -> Poll<Result<T, CallError>> {
    let (started, speed) = (Instant::now(), yield_signal.speed());
    loop {
        let progress = wake_up.poll(work);
        if progress.is_ready() || started.elapsed() > TURN || yield_signal.speed() != speed || !wake_up.take()
        {
            return progress;
        }
    }
}

struct GiveUp<'j>(&'j Job);

impl Drop for GiveUp<'_> {
    fn drop(&mut self) {
        self.0.is_given_up.store(true, Ordering::Relaxed);
    }
}

#[derive(Default)]
struct WakeUp(Notify);

impl WakeUp {
    fn poll<T>(self: &Arc<Self>, work: &mut Work<T>) -> Poll<Result<T, CallError>> {
        work.poll_unpin(&mut Context::from_waker(&futures::task::waker_ref(self)))
    }

    /// Whether the work can go on at once.
    fn take(&self) -> bool {
        self.0.notified().now_or_never().is_some()
    }
}

impl futures::task::ArcWake for WakeUp {
    fn wake_by_ref(this: &Arc<Self>) {
        this.0.notify_one();
    }
}
