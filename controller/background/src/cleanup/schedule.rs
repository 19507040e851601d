//! Starts each policy's run when it is due.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::json;
use stile_controller::background::{patch_status, report_on};
use stile_controller::{Presence, explain};
use stile_dialect::Schedule;
use stile_engine::model::PolicyId;
use stile_engine::policy::{BackgroundRule, Cleanup, CompiledPolicy, Task};
use stile_interrupter::store::Entry;
use tokio::sync::Semaphore;
use tokio::time::{MissedTickBehavior, interval};

use super::sweep::Sweep;
use crate::context::Context;

/// A sleep does not follow the wall clock, so the clock is read this often.
const TICK: Duration = Duration::from_secs(1);
/// A run that could not read all of its lists is repeated after this long.
const RETRY: SignedDuration = SignedDuration::from_secs(30);
/// How many pages of objects the cluster-wide policies hold at once. The namespaced ones hold as many again.
const MAX_PAGES: usize = 2;

/// What this leader knows of one policy's runs, beyond its status.
struct Record {
    /// The next run is the first after this, for as long as the status is as in `stored`.
    last: Timestamp,
    stored: Option<Timestamp>,
    retry_at: Option<Timestamp>,
}

pub(super) async fn follow(context: &Context) {
    let pages = [Semaphore::new(MAX_PAGES), Semaphore::new(MAX_PAGES)];
    let (mut records, mut busy) = (HashMap::new(), HashSet::new());
    let (mut runs, mut ticks) = (FuturesUnordered::new(), interval(TICK));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = ticks.tick() => {
                for entry in due(context, &mut records).into_iter().filter(|entry| busy.insert(lane(&entry.id))) {
                    let [of_the_platform, of_tenants] = &pages;
                    let pages = if entry.id.namespace.is_some() { of_tenants } else { of_the_platform };
                    runs.push(async move { (run(context, &entry, pages).await, entry) });
                }
            }
            Some((ended, entry)) = runs.next() => {
                busy.remove(&lane(&entry.id));
                match (records.get_mut(&entry.uid), ended) {
                    (Some(record), Some(time)) => record.last = record.last.max(time),
                    (Some(record), None) => record.retry_at = Timestamp::now().checked_add(RETRY).ok(),
                    (None, _) => {}
                }
            }
        }
    }
}

/// Runs of one lane take turns. A tenant has one for all its policies, so that it cannot crowd out the others.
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

/// The policies whose time has come and that can act, the most overdue first. `records` are by uid.
fn due(context: &Context, records: &mut HashMap<String, Record>) -> Vec<Arc<Entry>> {
    let Some(snapshot) = context.snapshot() else { return Vec::new() };
    let (now, reports) = (Timestamp::now(), context.link.reports.borrow());
    let (mut before, mut due) = (std::mem::take(records), Vec::new());
    for entry in snapshot.entries.iter().filter(|it| it.kind.is_scheduled() && !snapshot.shadows(it.kind)) {
        let [stored, created] =
            [entry.stored_status.last_execution_time.as_ref().map(|it| it.0), entry.created]
                .map(|time| time.filter(|_| keeps_status(context)));
        let record = before.remove(&entry.uid).filter(|record| record.stored == stored);
        let record =
            record.unwrap_or(Record { last: stored.or(created).unwrap_or(now), stored, retry_at: None });
        let next =
            rule_of(entry).and_then(|(.., it)| Schedule::parse(&it.schedule).ok()?.next_after(record.last));
        if next.is_some_and(|next| next <= now)
            && record.retry_at.is_none_or(|time| time <= now)
            && report_on(entry, &reports).is_some_and(|report| report.obstacle.is_none())
        {
            due.push((next, entry.clone()));
        }
        records.insert(entry.uid.clone(), record);
    }
    due.sort_by_key(|(next, _)| *next);
    due.into_iter().map(|(_, entry)| entry).collect()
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
