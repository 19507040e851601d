//! Starts each policy's run when it is due.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube_runtime::controller::Action;
use serde_json::json;
use stile_controller::background::{patch_status, report_on};
use stile_controller::{Presence, explain};
use stile_dialect::Schedule;
use stile_engine::model::PolicyId;
use stile_engine::policy::{BackgroundRule, Cleanup, CompiledPolicy, Task};
use stile_interrupter::store::Entry;
use stile_lookup::InUse;
use tokio::sync::Semaphore;

use super::sweep::Sweep;
use super::wait_for;
use crate::agenda::Agenda;
use crate::context::{Context, lock};

/// A run that could not read all of its lists is repeated after this long.
const RETRY: Duration = Duration::from_secs(30);
/// A policy that is due and cannot act, as for want of a right, is looked at again after this long.
const RECHECK: Duration = Duration::from_secs(1);
/// How many pages of objects the cluster-wide policies hold at once. The namespaced ones hold as many again.
const MAX_PAGES: usize = 2;

/// One version of a policy that has a schedule.
#[derive(Clone)]
struct Scheduled {
    entry: Arc<Entry>,
    /// The next run is the first after this. The status may lag behind it, or not be Stile's to write.
    last_run: Arc<Mutex<Timestamp>>,
}

struct Scheduler {
    context: Arc<Context>,
    pages_of_the_platform: Semaphore,
    pages_of_tenants: Semaphore,
    /// Runs of one lane take turns.
    lanes: InUse<String, Semaphore>,
}

pub(super) async fn follow(context: &Arc<Context>) {
    let scheduler = Arc::new(Scheduler {
        context: context.clone(),
        pages_of_the_platform: Semaphore::new(MAX_PAGES),
        pages_of_tenants: Semaphore::new(MAX_PAGES),
        lanes: InUse::default(),
    });
    let (agenda, worker) = Agenda::new();
    let reconcile = move |policy| scheduler.clone().reconcile(policy);
    tokio::join!(follow_policies(context, agenda), worker.run(0, context.turns.clone(), reconcile));
}

/// Keeps the agenda in step with the stored policies, by their uids.
async fn follow_policies(context: &Context, mut agenda: Agenda<Scheduled>) {
    let (mut snapshots, mut known) = (context.link.snapshots.subscribe(), HashMap::<_, Scheduled>::new());
    snapshots.mark_changed();
    while snapshots.changed().await.is_ok() {
        let Some(snapshot) = context.snapshot() else { continue };
        let mut gone = std::mem::take(&mut known);
        for entry in snapshot.entries.iter().filter(|it| it.kind.is_scheduled() && !snapshot.shadows(it.kind))
        {
            let before = gone.remove(&entry.uid);
            let policy = Scheduled::new(context, entry, before.as_ref());
            if before.is_none_or(|before| !Arc::ptr_eq(&before.entry, entry)) {
                agenda.put(entry.uid.clone(), policy.clone());
            }
            known.insert(entry.uid.clone(), policy);
        }
        gone.into_keys().for_each(|uid| agenda.remove(uid));
    }
}

impl Scheduled {
    fn new(context: &Context, entry: &Arc<Entry>, before: Option<&Self>) -> Self {
        let own = |time: Option<Timestamp>| time.filter(|_| keeps_status(context));
        let recorded = |entry: &Entry| own(entry.stored_status.last_execution_time.as_ref().map(|it| it.0));
        let last_run = match before {
            Some(before) if recorded(&before.entry) == recorded(entry) => before.last_run.clone(),
            _ => Arc::new(Mutex::new(recorded(entry).or(own(entry.created)).unwrap_or_else(Timestamp::now))),
        };
        Self { entry: entry.clone(), last_run }
    }

    fn next_run(&self) -> Option<Timestamp> {
        let (.., cleanup) = rule_of(&self.entry)?;
        Schedule::parse(&cleanup.schedule).ok()?.next_after(*lock(&self.last_run))
    }
}

impl Scheduler {
    async fn reconcile(self: Arc<Self>, policy: Arc<Scheduled>) -> Action {
        let Some(next_run) = policy.next_run() else { return Action::await_change() };
        if let Some(wait) = wait_for(next_run) {
            return Action::requeue(wait);
        }
        let (context, entry) = (&self.context, &policy.entry);
        if report_on(entry, &context.link.reports.borrow()).is_none_or(|it| it.obstacle.is_some()) {
            return Action::requeue(RECHECK);
        }
        let lane = self.lanes.get(lane(&entry.id), || Semaphore::new(1));
        let _turn = lane.acquire().await;
        let pages =
            if entry.id.namespace.is_some() { &self.pages_of_tenants } else { &self.pages_of_the_platform };
        let Some(ended) = Box::pin(run(context, entry, pages)).await else { return Action::requeue(RETRY) };
        *lock(&policy.last_run) = ended;
        Action::requeue(Duration::ZERO)
    }
}

/// A tenant has one lane for all its policies, so that it cannot crowd out the others.
fn lane(id: &PolicyId) -> String {
    id.namespace.clone().unwrap_or_else(|| id.to_string())
}

/// Whether the policies' status is Stile's. Beside Kyverno, its `lastExecutionTime` tells of Kyverno's runs.
fn keeps_status(context: &Context) -> bool {
    context.options.presence == Presence::Alone
}

/// The one rule of a policy that deletes. The last valid rule of an invalid policy does not count.
fn rule_of(entry: &Entry) -> Option<(&CompiledPolicy, &BackgroundRule, &Cleanup)> {
    let policy = entry.outcome.in_force.policies.first().filter(|_| entry.outcome.verdict.is_ok())?;
    let rule = policy.normalized().background.first()?;
    let Task::Delete(cleanup) = &rule.task else { return None };
    Some((policy, rule, cleanup))
}

/// Runs a policy once, and gives the time at which it ended, unless it has to be repeated.
async fn run(context: &Context, entry: &Entry, pages: &Semaphore) -> Option<Timestamp> {
    let (policy, rule, cleanup) = rule_of(entry)?;
    Sweep::new(context, policy, rule, cleanup, pages).run().await.then_some(())?;
    let ended = Timestamp::now();
    let patch = json!({"metadata": {"uid": entry.uid}, "status": {"lastExecutionTime": Time(ended)}});
    if keeps_status(context)
        && let Err(error) = patch_status(&context.client, &entry.id, patch).await
    {
        tracing::warn!(policy = %entry.id, cause = explain(&error), "cannot write the status");
    }
    Some(ended)
}
