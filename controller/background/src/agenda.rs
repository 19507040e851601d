//! Hands work to kube's `Controller`, which runs each item once however often it is put, and keeps its timers.
//!
//! A `Controller` passes over an object that has left its store, while here the end of an object is often the reason
//! for work. So its store holds the items of work themselves.

use std::borrow::Cow;
use std::convert::Infallible;
use std::fmt;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use kube::api::ObjectMeta;
use kube::core::{ClusterResourceScope, Resource};
use kube_runtime::Controller;
use kube_runtime::controller::{Action, Config};
use kube_runtime::reflector::store::{Store, Writer};
use kube_runtime::watcher::Event;
use serde::Deserialize;
use tokio::sync::Mutex;

/// Named items of work. Dropping it ends its controller.
pub(crate) struct Agenda<T: 'static> {
    store: Writer<Item<T>>,
    changes: UnboundedSender<Item<T>>,
}

/// The controller of an [`Agenda`], before it runs.
pub(crate) struct Worker<T: 'static> {
    store: Store<Item<T>>,
    changes: UnboundedReceiver<Item<T>>,
}

impl<T> Agenda<T> {
    pub(crate) fn new() -> (Self, Worker<T>) {
        let (store, (sender, receiver)) = (Writer::default(), mpsc::unbounded());
        let worker = Worker { store: store.as_reader(), changes: receiver };
        let mut agenda = Self { store, changes: sender };
        agenda.clear();
        (agenda, worker)
    }

    /// Adds or replaces an item, and has it reconciled.
    pub(crate) fn put(&mut self, name: String, work: T) {
        self.store.apply_watcher_event(&Event::Apply(Item::new(name.clone(), Some(work))));
        // It fails only once the worker has been dropped, when nothing is to run.
        let _ = self.changes.unbounded_send(Item::new(name, None));
    }

    /// Takes an item off. If it is being reconciled, that goes on.
    pub(crate) fn remove(&mut self, name: String) {
        self.store.apply_watcher_event(&Event::Delete(Item::new(name, None)));
    }

    pub(crate) fn clear(&mut self) {
        self.store.apply_watcher_event(&Event::Init);
        self.store.apply_watcher_event(&Event::InitDone);
    }
}

impl<T: Send + Sync> Worker<T> {
    /// Reconciles at most `concurrency` items at a time, or with 0 any number. Dropping the future stops them all.
    pub(crate) fn run<F>(
        self,
        concurrency: u16,
        turns: Turns,
        reconcile: impl Fn(Arc<T>) -> F + Send + 'static,
    ) -> BoxFuture<'static, ()>
    where
        F: Future<Output = Action> + Send + 'static,
    {
        let reconcile_item = move |item: Arc<Item<T>>, turns: Arc<Turns>| {
            let work = item.work.clone().map(&reconcile);
            async move {
                let Some(work) = work else { return Ok(Action::await_change()) };
                Ok::<_, Infallible>(turns.take(work).await)
            }
        };
        Controller::for_stream(self.changes.map(Ok), self.store)
            .with_config(Config::default().concurrency(concurrency))
            .run(reconcile_item, |_, never, _| match *never {}, Arc::new(turns))
            .for_each(|_| tokio::task::consume_budget())
            .boxed()
    }
}

/// Lets one task compute at a time. A `Controller` starts a task for each item, and evaluating rules must leave a
/// thread free to renew the Lease.
#[derive(Clone, Default)]
pub(crate) struct Turns(Arc<Mutex<()>>);

impl Turns {
    /// Runs `work`, which gives up its turn whenever it waits.
    pub(crate) async fn take<F: Future>(&self, work: F) -> F::Output {
        let mut work = pin!(work);
        loop {
            let turn = self.0.lock().await;
            if let Poll::Ready(output) = futures::poll!(&mut work) {
                return output;
            }
            drop(turn);
            futures::pending!();
        }
    }
}

/// An item in the form that a `Controller` takes. No API server ever sees one.
#[derive(Deserialize)]
#[serde(bound = "")]
struct Item<T> {
    metadata: ObjectMeta,
    #[serde(skip)]
    work: Option<Arc<T>>,
}

impl<T> Item<T> {
    fn new(name: String, work: Option<T>) -> Self {
        Self { metadata: ObjectMeta { name: Some(name), ..ObjectMeta::default() }, work: work.map(Arc::new) }
    }
}

impl<T> Clone for Item<T> {
    fn clone(&self) -> Self {
        Self { metadata: self.metadata.clone(), work: self.work.clone() }
    }
}

impl<T> fmt::Debug for Item<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.metadata.name.fmt(f)
    }
}

impl<T> Resource for Item<T> {
    type DynamicType = ();
    type Scope = ClusterResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "Item".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        "stile.dev".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "internal".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "items".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::time::Duration;

    use tokio::time::{sleep, timeout};

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_the_latest_of_an_item_runs_and_a_removed_one_has_no_timer() {
        let (mut agenda, worker) = Agenda::new();
        let (ran, mut log) = mpsc::unbounded();
        tokio::spawn(worker.run(1, Turns::default(), move |work: Arc<u8>| {
            ran.unbounded_send(*work).unwrap();
            async { Action::requeue(Duration::from_secs(10)) }
        }));
        agenda.put("a".to_owned(), 1);
        agenda.put("a".to_owned(), 2);
        assert_eq!([log.next().await, log.next().await], [Some(2), Some(2)]);
        agenda.remove("a".to_owned());
        assert!(timeout(Duration::from_secs(60), log.next()).await.is_err());
        drop(agenda);
        assert_eq!(log.next().await, None);
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 4)]
    async fn tasks_compute_one_at_a_time_and_wait_side_by_side() {
        let (turns, computing) = (Turns::default(), Arc::new(AtomicUsize::new(0)));
        let all_are_waiting = Arc::new(tokio::sync::Barrier::new(4));
        let tasks = (0..4).map(|_| {
            let (turns, computing, barrier) = (turns.clone(), computing.clone(), all_are_waiting.clone());
            let work = async move {
                barrier.wait().await;
                assert_eq!(computing.fetch_add(1, Ordering::SeqCst), 0);
                std::thread::sleep(Duration::from_millis(20));
                computing.fetch_sub(1, Ordering::SeqCst);
                sleep(Duration::from_millis(1)).await;
            };
            tokio::spawn(async move { turns.take(work).await })
        });
        futures::future::try_join_all(tasks).await.unwrap();
    }
}
