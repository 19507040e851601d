//! Spreads work over the cores, and keeps its results in order.

use std::collections::VecDeque;
use std::io;
use std::sync::{Mutex, mpsc};
use std::thread;

use tokio::runtime::Handle;

/// This many items are under way for each core, so that one slow item leaves the other cores something to do.
const ITEMS_PER_CORE: usize = 4;
/// The same as a program's first thread has.
const STACK_BYTES: usize = 8 << 20;

/// Runs `work` for each item on every core, and gives the results to `take` in the order of the items, until it fails.
/// Only a few items are in memory at a time. The caller must be on a runtime with worker threads, which wait for look-ups.
pub fn on_every_core<T: Send, R: Send, E: From<io::Error>>(
    items: impl IntoIterator<Item = T>,
    work: impl AsyncFn(T) -> R + Sync,
    mut take: impl AsyncFnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let (runtime, cores) = (Handle::current(), thread::available_parallelism().map_or(1, usize::from));
    let (jobs, queue) = mpsc::channel::<(T, mpsc::SyncSender<R>)>();
    let queue = Mutex::new(queue);
    let next_job = || queue.lock().ok()?.recv().ok();
    let serve = || {
        while let Some((item, reply)) = next_job() {
            // After an error nobody waits for it.
            let _ = reply.send(runtime.block_on(work(item)));
        }
    };
    let mut take_next =
        |reply: mpsc::Receiver<R>| runtime.block_on(take(reply.recv().map_err(io::Error::other)?));
    tokio::task::block_in_place(|| {
        thread::scope(|scope| {
            // The threads end when this is dropped.
            let jobs = jobs;
            let mut replies = VecDeque::new();
            for (position, item) in items.into_iter().enumerate() {
                if position < cores {
                    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, serve)?;
                }
                let (reply, awaited) = mpsc::sync_channel(1);
                let _ = jobs.send((item, reply));
                replies.push_back(awaited);
                if replies.len() >= cores * ITEMS_PER_CORE {
                    replies.pop_front().map_or(Ok(()), &mut take_next)?;
                }
            }
            replies.into_iter().try_for_each(take_next)
        })
    })
}
