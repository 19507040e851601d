//! Something that all requests share, such as memory, so that their number cannot multiply the limits of one.
//!
//! A namespace may hold half of what the others leave. So one that takes all it can leaves half, and two a quarter.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use stile_lookup::InUse;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::error::CallError;
use crate::head::Flow;

pub(crate) struct Pool {
    /// The pool's limit, in the words of a refusal.
    limit: String,
    size: usize,
    /// A request that needs no more than this takes nothing, so large ones cannot crowd out ordinary ones.
    free: usize,
    accounts: Mutex<Accounts>,
    /// The waiting calls of one flow take its lock in the order that they came, and only the first watches the pool.
    queues: InUse<Flow, tokio::sync::Mutex<()>>,
    given_back: Notify,
}

#[derive(Default)]
struct Accounts {
    taken: usize,
    held: HashMap<Flow, usize>,
}

/// One request's part of a pool, which goes back to the pool when it is dropped.
pub(crate) struct Reservation {
    pool: Arc<Pool>,
    flow: Flow,
    amount: usize,
}

impl Pool {
    pub(crate) fn new(limit: String, size: usize, free: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            size,
            free,
            accounts: Mutex::default(),
            queues: InUse::default(),
            given_back: Notify::new(),
        })
    }

    /// A reservation that holds nothing yet.
    pub(crate) fn reservation(self: &Arc<Self>, flow: &Flow) -> Reservation {
        Reservation { pool: self.clone(), flow: flow.clone(), amount: 0 }
    }

    pub(crate) fn take(self: &Arc<Self>, flow: &Flow, amount: usize) -> Result<Reservation, CallError> {
        let mut reservation = self.reservation(flow);
        reservation.grow_to(amount).map(|()| reservation)
    }

    /// Takes `amount` from the pool, and waits for room until the deadline `until` if there is none.
    pub(crate) async fn wait_for(
        self: &Arc<Self>,
        flow: &Flow,
        amount: usize,
        until: Instant,
    ) -> Result<Reservation, CallError> {
        if !self.queues.contains(flow)
            && let Ok(reservation) = self.take(flow, amount)
        {
            return Ok(reservation);
        }
        let queue = self.queues.get(flow.clone(), Default::default);
        let waiting = async {
            let _first = queue.lock().await;
            loop {
                let given_back = self.given_back.notified();
                match self.take(flow, amount) {
                    Ok(reservation) => return reservation,
                    Err(_) => given_back.await,
                }
            }
        };
        timeout_at(until, waiting).await.map_err(|_| self.refusal())
    }

    pub(crate) fn held_by(&self, flow: &Flow) -> usize {
        self.accounts().held.get(flow).copied().unwrap_or(0)
    }

    pub(crate) fn refusal(&self) -> CallError {
        CallError::Busy(self.limit.clone())
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation {
    /// Grows the reservation to `amount`. A reservation never needs more than half of the pool, so a request that is
    /// alone always fits.
    pub(crate) fn grow_to(&mut self, amount: usize) -> Result<(), CallError> {
        let pool = &self.pool;
        let more = amount.min(pool.size / 2).saturating_sub(self.amount);
        if amount > pool.free && more > 0 {
            let mut accounts = pool.accounts();
            let own = accounts.held.get(&self.flow).copied().unwrap_or(0);
            if own + more > (pool.size - (accounts.taken - own)) / 2 {
                return Err(pool.refusal());
            }
            accounts.held.insert(self.flow.clone(), own + more);
            accounts.taken += more;
            self.amount += more;
        }
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.amount > 0 {
            let mut accounts = self.pool.accounts();
            accounts.taken -= self.amount;
            if let Some((flow, own)) =
                accounts.held.remove_entry(&self.flow).filter(|(_, own)| *own > self.amount)
            {
                accounts.held.insert(flow, own - self.amount);
            }
            drop(accounts);
            self.pool.given_back.notify_waiters();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_may_hold_half_of_what_the_others_leave_and_small_requests_take_nothing() {
        let pool = Pool::new(String::new(), 100, 10);
        let [a, b, c] = ["a", "b", "c"].map(|name| Flow::Objects(name.into()));
        let first = pool.take(&a, 1000).unwrap();
        assert!(pool.take(&a, 11).is_err() && pool.take(&a, 10).is_ok() && pool.take(&b, 26).is_err());
        let _second = pool.take(&b, 25).unwrap();
        assert!(pool.take(&c, 13).is_err() && pool.take(&c, 12).is_ok());
        drop(first);
        assert!(pool.take(&b, 25).is_ok());
    }
}
