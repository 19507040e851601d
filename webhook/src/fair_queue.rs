//! Whose turn it is on a few threads.
//!
//! The next turn goes to the namespace that has had the least time, and there to the call that came first. Where there
//! are several threads, no namespace gets all of them, so another need not wait for a turn to end.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::head::Flow;

pub(crate) struct FairQueue {
    threads: usize,
    queues: Mutex<Queues>,
}

#[derive(Default)]
struct Queues {
    /// A queue for each flow that has a turn or waits for one.
    by_flow: HashMap<Flow, Queue>,
    running: usize,
    tickets: u64,
}

/// A place in a queue: when the call came, and a number that tells tickets apart.
type Place = (Instant, u64);

#[derive(Default)]
struct Queue {
    time_had: Duration,
    running: usize,
    waiting: BTreeMap<Place, oneshot::Sender<()>>,
}

/// A place in the queue, and then the turn. Dropping the ticket gives up either.
pub(crate) struct Ticket {
    turns: Arc<FairQueue>,
    flow: Flow,
    place: Place,
    called: oneshot::Receiver<()>,
    begun: Option<Instant>,
}

impl FairQueue {
    pub(crate) fn new(threads: usize) -> Arc<Self> {
        Arc::new(Self { threads, queues: Mutex::default() })
    }

    /// Queues a call that `came` at that time.
    pub(crate) fn ticket(self: &Arc<Self>, flow: &Flow, came: Instant) -> Ticket {
        let (call, called) = oneshot::channel();
        let mut queues = self.queues();
        queues.tickets += 1;
        let place = (came, queues.tickets);
        // A newcomer starts level with the one that is next, so that it neither waits long nor has time in hand.
        let time_had = queues.by_flow.values().map(|queue| queue.time_had).min().unwrap_or_default();
        let queue = queues.by_flow.entry(flow.clone()).or_insert(Queue { time_had, ..Queue::default() });
        queue.waiting.insert(place, call);
        self.call_the_next(&mut queues);
        Ticket { turns: self.clone(), flow: flow.clone(), place, called, begun: None }
    }

    fn call_the_next(&self, queues: &mut Queues) {
        while queues.running < self.threads {
            let may_run =
                |queue: &&mut Queue| !queue.waiting.is_empty() && queue.running < (self.threads - 1).max(1);
            let order = |queue: &&mut Queue| (queue.time_had, queue.waiting.keys().next().copied());
            let Some(queue) = queues.by_flow.values_mut().filter(may_run).min_by_key(order) else { return };
            queue.running += 1;
            queues.running += 1;
            // A ticket leaves the queue before it stops listening.
            if let Some((_, call)) = queue.waiting.pop_first() {
                let _ = call.send(());
            }
        }
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    pub(crate) async fn wait(&mut self) {
        let _ = (&mut self.called).await;
        self.begun = Some(Instant::now());
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let queues = &mut *self.turns.queues();
        let Some(queue) = queues.by_flow.get_mut(&self.flow) else { return };
        if queue.waiting.remove(&self.place).is_none() {
            queue.time_had += self.begun.map(|begun| begun.elapsed()).unwrap_or_default();
            queue.running -= 1;
            queues.running -= 1;
        }
        if queue.running == 0 && queue.waiting.is_empty() {
            queues.by_flow.remove(&self.flow);
        }
        self.turns.call_the_next(queues);
    }
}
