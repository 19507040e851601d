//! Memory that all requests share, so that their number cannot multiply the limits of one.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::Poll;

use futures::FutureExt;
use futures::future::BoxFuture;
use stile_engine::Pace;

use crate::admission::Fault;

pub(crate) struct Pool {
    /// What it holds, as a refusal says it.
    contents: &'static str,
    size: usize,
    /// A request that needs no more takes nothing, so large ones cannot crowd out ordinary ones.
    free_bytes: usize,
    taken: AtomicUsize,
}

/// One request's part of a pool, which goes back when this is dropped.
pub(crate) struct Portion {
    pool: Arc<Pool>,
    bytes: usize,
}

impl Pool {
    pub(crate) fn new(contents: &'static str, size: usize, free_bytes: usize) -> Arc<Self> {
        Arc::new(Self { contents, size, free_bytes, taken: AtomicUsize::new(0) })
    }

    /// An empty one.
    pub(crate) fn portion(self: &Arc<Self>) -> Portion {
        Portion { pool: self.clone(), bytes: 0 }
    }

    /// Has `work` pay for what it holds whenever it pauses, and drops it if it cannot. Most never pause.
    pub(crate) fn metering<T: 'static>(
        self: &Arc<Self>,
        pace: Arc<Pace>,
        mut work: BoxFuture<'static, Result<T, Fault>>,
    ) -> BoxFuture<'static, Result<T, Fault>> {
        let mut portion = self.portion();
        let metered = std::future::poll_fn(move |context| match work.poll_unpin(context) {
            Poll::Pending => portion
                .grow_to(pace.held_bytes())
                .map_or_else(|full| Poll::Ready(Err(full)), |()| Poll::Pending),
            ready => ready,
        });
        metered.boxed()
    }
}

impl Portion {
    /// It never needs more than the whole pool, so a request that is alone always fits.
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<(), Fault> {
        let Pool { contents, size, free_bytes, taken } = &*self.pool;
        let more = bytes.min(*size).saturating_sub(self.bytes);
        if bytes > *free_bytes && more > 0 {
            let add = |taken: usize| taken.checked_add(more).filter(|sum| sum <= size);
            taken
                .fetch_update(Ordering::Relaxed, Ordering::Relaxed, add)
                .map_err(|_| Fault::Busy(contents, *size))?;
            self.bytes += more;
        }
        Ok(())
    }
}

impl Drop for Portion {
    fn drop(&mut self) {
        self.pool.taken.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_pool_refuses_only_large_requests_and_only_until_it_has_room() {
        let pool = Pool::new("tests", 100, 10);
        let (mut first, mut second) = (pool.portion(), pool.portion());
        assert!(first.grow_to(50).is_ok() && first.grow_to(1000).is_ok() && second.grow_to(10).is_ok());
        assert!(matches!(second.grow_to(11), Err(Fault::Busy("tests", 100))));
        drop(first);
        assert!(second.grow_to(100).is_ok());
    }
}
