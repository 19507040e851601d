//! What only the leader does for the rules that generate and change objects.
//!
//! ```text
//! policies ─┐                 ┌─► triggers ─► synchronize, or act once
//! watches ──┴─► state ─► queue┤
//!                             └─► review ─► hand over, release or delete
//! ```
//!
//! All of it is in memory, for one term. A new leader lists the cluster, and comes to the same jobs.

mod objects;
mod policies;
mod queue;
mod readiness;
mod review;
mod state;
mod synchronize;
mod triggers;
mod watches;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;

use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use kube_runtime::controller::Action;
use serde_json::json;
use stile_cluster::discovery::Discovery;
use stile_controller::background::{patch_status, rights};
use stile_controller::explain;
use stile_engine::model::{PolicyId, Tenancy};
use stile_engine::policy::{CompiledPolicy, PolicySet, Task};
use stile_interrupter::store::{Entry, Snapshot};
use tokio::sync::{Notify, Semaphore};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::agenda::Worker;
use crate::context::{Context, lock};
use crate::kinds::Kind;
use crate::writer::{Error, MAX_ATTEMPTS};
use policies::Active;
use queue::{Job, Lane, Queue, Start, When, Work};
use state::State;
use watches::{Role, Watch};

/// The CRD of a trigger may be installed after its policy.
const REDISCOVERY: Duration = Duration::from_secs(15);
/// How often a policy's progress goes into its status, if there has been any.
const TICK: Duration = Duration::from_secs(2);
/// Tenants have one job each, and this many together, so that they cannot hold up the platform's.
const MAX_JOBS_OF_TENANTS: usize = 8;

struct Leader {
    context: Arc<Context>,
    state: Mutex<State>,
    /// The policies that the state is in step with.
    taken_in: Mutex<Weak<PolicySet>>,
    jobs_of_tenants: Semaphore,
    new_watches: Notify,
    /// Is told when a policy may have come to be watched.
    news: Notify,
}

/// Serves one term, which ends when the future is dropped.
pub(crate) async fn follow(context: &Arc<Context>) {
    let (sender, workers) = mpsc::unbounded();
    let leader = Arc::new(Leader {
        context: context.clone(),
        state: Mutex::new(State::new(Queue::new(sender, context.metrics.jobs.clone()))),
        taken_in: Mutex::default(),
        jobs_of_tenants: Semaphore::new(MAX_JOBS_OF_TENANTS),
        new_watches: Notify::new(),
        news: Notify::new(),
    });
    tokio::join!(
        leader.follow_policies(),
        leader.follow_watches(),
        leader.report_readiness(),
        leader.record_progress(),
        leader.clone().run_lanes(workers),
    );
}

impl Leader {
    /// Whether a write of a trigger would now be seen for this version of a policy, or else Stile cannot watch.
    fn is_watching(&self, entry: &Entry) -> bool {
        let state = self.state();
        !entry.outcome.in_force.policies.iter().any(|policy| self.runs(policy))
            || state.active(&entry.id).is_some_and(|active| {
                Arc::ptr_eq(&active.outcome, &entry.outcome) && state.all_watches(active, Watch::has_answered)
            })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn watch(&self, state: &mut State, id: (Role, Arc<Kind>)) {
        state.watches.entry(id).or_insert_with(|| {
            self.new_watches.notify_one();
            Watch::default()
        });
    }

    fn has_taken_in(&self, snapshot: &Snapshot) -> bool {
        lock(&self.taken_in).as_ptr() == Arc::as_ptr(&snapshot.set)
    }

    fn runs(&self, policy: &CompiledPolicy) -> bool {
        let policy = policy.normalized();
        policy.background.iter().any(|rule| !matches!(rule.task, Task::Delete(_)))
            && (policy.tenancy == Tenancy::Cluster || self.context.options.allows_tenant_writes)
    }

    async fn follow_policies(&self) {
        let (mut snapshots, mut discovery) = (self.context.link.snapshots.subscribe(), Discovery::default());
        let (mut rediscover_at, mut version) = (Instant::now(), 0);
        loop {
            let snapshot = snapshots.borrow_and_update().clone();
            let is_due = rediscover_at <= Instant::now();
            if is_due {
                rediscover_at = Instant::now() + REDISCOVERY;
            }
            if let Some(snapshot) = snapshot.filter(|it| is_due || !self.has_taken_in(it))
                && let Err(error) = self.take_in(&snapshot, is_due, &mut discovery, &mut version).await
            {
                tracing::warn!(cause = explain(&error), "cannot discover the kinds of background rules");
                rediscover_at = Instant::now() + TICK;
            }
            let _ = timeout_at(rediscover_at, snapshots.changed()).await;
        }
    }

    /// Brings the state in step with the stored policies. With `resolves_all`, unchanged ones look for new kinds too.
    async fn take_in(
        &self,
        snapshot: &Snapshot,
        resolves_all: bool,
        discovery: &mut Discovery,
        version: &mut u64,
    ) -> kube::Result<()> {
        let mut in_force = HashMap::<&PolicyId, Vec<_>>::new();
        for policy in snapshot.set.policies().iter().filter(|policy| self.runs(policy)) {
            in_force.entry(&policy.normalized().id).or_default().push(policy.clone());
        }
        let ids: HashSet<_> = in_force.keys().copied().collect();
        let mut changed =
            Vec::from_iter(in_force.into_iter().filter_map(|(id, it)| Some((snapshot.entry(id)?, it))));
        changed.retain(|(entry, policies)| {
            let is_same = |it: &Arc<Active>| it.has(policies) && Arc::ptr_eq(&it.outcome, &entry.outcome);
            resolves_all || !self.state().active(&entry.id).is_some_and(is_same)
        });
        if !changed.is_empty() {
            discovery.refresh(&self.context.client, rights::WATCHED_VERBS).await?;
        }
        let mut state = self.state();
        for id in Vec::from_iter(state.policies.keys().filter(|id| !ids.contains(id)).cloned()) {
            state.deactivate(&id, snapshot.entry(&id), &self.context.link);
        }
        for (entry, policies) in changed {
            *version += 1;
            let before = state.active(&entry.id).filter(|before| before.uid == entry.uid);
            let active = Active::new(entry, policies, before.map(Arc::as_ref), discovery, *version);
            state.activate(entry, active, &self.context.link);
        }
        state.take_in_waivers(snapshot.set.waivers());
        state.tidy();
        *lock(&self.taken_in) = Arc::downgrade(&snapshot.set);
        self.new_watches.notify_one();
        self.news.notify_one();
        Ok(())
    }

    /// Runs the controller of each lane that the queue opens.
    fn run_lanes(self: Arc<Self>, workers: UnboundedReceiver<(Lane, Worker<Job>)>) -> BoxFuture<'static, ()> {
        workers.for_each_concurrent(None, move |(lane, worker)| self.clone().run_lane(lane, worker)).boxed()
    }

    fn run_lane(self: Arc<Self>, lane: Lane, worker: Worker<Job>) -> BoxFuture<'static, ()> {
        let (is_a_tenants, turns) = (matches!(lane, Lane::Tenant(_)), self.context.turns.clone());
        let reconcile = move |job: Arc<Job>| {
            let leader = self.clone();
            async move {
                let _permit = if is_a_tenants { leader.jobs_of_tenants.acquire().await.ok() } else { None };
                let start = leader.state().queue.start(&job);
                match start {
                    Start::Now(work) => leader.run_job(Job::clone(&job), *work).boxed().await,
                    Start::After(rest) => return Action::requeue(rest),
                    Start::Never => {}
                }
                Action::await_change()
            }
        };
        worker.run(lane.concurrency(), turns, reconcile)
    }

    async fn run_job(&self, job: Job, mut work: Work) {
        let (outcome, subject) = match &job {
            Job::Trigger(key) => (self.reconcile(key, &mut work).await, &key.trigger),
            Job::Review(name) => (self.review(name, &work).await, name),
        };
        let state = &mut *self.state();
        if let Job::Trigger(key) = &job
            && let Some((_, progress)) = state.policies.get_mut(&*key.policy).filter(|_| work.is_of_a_sweep)
        {
            progress.unswept.remove(key);
        }
        if let Err(error) = outcome {
            error.log(&subject.to_string());
            work.failures += u32::from(!matches!(error, Error::Outdated));
            let pause = error.backoff(work.failures);
            if work.failures >= MAX_ATTEMPTS && work.has_an_occasion() {
                tracing::warn!(trigger = %subject, "gave up on the one-time rules for a trigger");
                work = work.without_occasions();
            }
            let when = if error.is_conflict() && !work.is_of_a_sweep { When::After } else { When::InBulk };
            state.queue.push(job.clone(), work, when(pause));
        }
        state.queue.finish(&job);
    }

    async fn record_progress(&self) {
        let mut writes = FuturesUnordered::new();
        loop {
            sleep(TICK).await;
            for (active, status) in self.tick() {
                writes.push(async move {
                    let patch = json!({"metadata": {"uid": active.uid}, "status": {"background": status}});
                    let written = timeout(TICK, patch_status(&self.context.client, &active.id, patch)).await;
                    let is_refused = matches!(&written, Ok(Err(kube::Error::Api(it))) if it.is_forbidden());
                    if let Some((_, progress)) = self.state().policies.get_mut(&*active.id)
                        && (is_refused || matches!(written, Ok(Ok(()))))
                    {
                        progress.recorded = Some(status);
                    }
                });
            }
            while writes.next().await.is_some() {}
        }
    }

    /// Moves each policy's progress on, and gives the statuses that are out of date.
    fn tick(&self) -> Vec<(Arc<Active>, stile_api::BackgroundStatus)> {
        let state = &mut *self.state();
        let (mut oldest, mut busy) = (HashMap::new(), HashSet::new());
        for (job, outstanding) in state.queue.outstanding() {
            match job {
                Job::Trigger(key) => {
                    busy.extend(outstanding.is_of_a_sweep.then(|| key.policy.clone()));
                    if let Some(seen) = state.seen(key).filter(|_| outstanding.has_an_occasion) {
                        let second = oldest.entry(key.policy.clone()).or_insert(i64::MAX);
                        *second = seen.created.second.min(*second);
                    }
                }
                Job::Review(name) => {
                    let rule = state.objects.get(name).and_then(|tracked| state.rule(&tracked.owner));
                    busy.extend(rule.map(|(active, _)| active.id.clone()));
                }
            }
        }
        let policies = state.policies.values().map(|(active, _)| active.clone());
        let watched = Vec::from_iter(policies.filter(|active| state.all_watches(active, Watch::is_live)));
        let mut outdated = Vec::new();
        for active in watched {
            let Some((_, progress)) = state.policies.get_mut(&*active.id) else { continue };
            progress.tick(&active, oldest.get(&active.id).copied(), !busy.contains(&active.id));
            let status = progress.status(&active);
            let is_ours = active.is_enforced() && self.context.options.presence.owns(active.id.kind);
            if is_ours && progress.recorded.as_ref() != Some(&status) {
                outdated.push((active, status));
            }
        }
        outdated
    }
}
