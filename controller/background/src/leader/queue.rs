//! The work that waits. Each job is in it once, however often it is asked for, so it cannot outgrow the cluster.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use futures::channel::mpsc::UnboundedSender;
use prometheus_client::metrics::gauge::Gauge;
use stile_engine::model::PolicyId;
use tokio::time::Instant;

use super::policies::Rule;
use crate::actions::Done;
use crate::agenda::{Agenda, Worker};
use crate::kinds::ObjectRef;

const MAX_UPDATES: usize = 8;

/// One policy, and one of its triggers.
#[derive(Clone, Debug)]
pub(super) struct Key {
    pub(super) policy: Arc<PolicyId>,
    pub(super) trigger: ObjectRef,
    pub(super) uid: Arc<str>,
}

/// Rules may be for different versions of one trigger.
impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        (&self.uid, &self.policy, &self.trigger.kind) == (&other.uid, &other.policy, &other.trigger.kind)
    }
}

impl Eq for Key {}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.uid, &self.policy).hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Job {
    /// Runs a policy's rules for a trigger.
    Trigger(Key),
    /// Finds out whether a generated object is still wanted.
    Review(ObjectRef),
}

impl Job {
    /// What tells it from every other job.
    fn name(&self) -> String {
        match self {
            Self::Trigger(Key { policy, trigger, uid }) => {
                format!("{policy} {uid} {}", trigger.kind.resource.api_version)
            }
            Self::Review(name) => format!("{name} {}", name.kind.resource.group),
        }
    }
}

/// Jobs that share a controller, and so wait only for each other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// What follows from one write. A new trigger thus overtakes a sweep over thousands.
    Urgent,
    Bulk,
    /// The jobs of one namespace's policies, which must not hold up anybody else's.
    Tenant(String),
}

impl Lane {
    fn of(job: &Job, is_bulk: bool) -> Self {
        match job {
            Job::Trigger(key) if let Some(namespace) = &key.policy.namespace => {
                Self::Tenant(namespace.clone())
            }
            _ if is_bulk => Self::Bulk,
            _ => Self::Urgent,
        }
    }

    /// How many of its jobs may run at once.
    pub(super) fn concurrency(&self) -> u16 {
        if matches!(self, Self::Tenant(_)) { 1 } else { 8 }
    }
}

/// Why a job is to run.
#[derive(Default)]
pub(super) struct Work {
    /// Whether what is wanted may have changed. Without that, a job looks only into `disturbed`.
    pub(super) is_due: bool,
    /// Whether the job comes from going over all stored triggers.
    pub(super) is_of_a_sweep: bool,
    /// Whether the trigger is one that the one-time rules for existing triggers have yet to run for.
    pub(super) covers_existing: bool,
    /// Whether the trigger may have been created while nobody watched.
    pub(super) catches_up: bool,
    /// Whether the trigger was seen to be created.
    pub(super) is_created: bool,
    /// The resourceVersions that the trigger was seen to be updated to.
    pub(super) updates: Vec<String>,
    /// The generated objects that have changed, each with its fingerprint unless it has gone.
    pub(super) disturbed: HashMap<ObjectRef, Option<u64>>,
    /// For a review, the rule of the object if that was seen to be removed.
    pub(super) removed: Option<Arc<Rule>>,
    /// For a review, the name and the uid of a trigger that was seen to be deleted. The object may have another by now.
    pub(super) deleted_trigger: Option<(ObjectRef, Arc<str>)>,
    pub(super) done: Done,
    pub(super) failures: u32,
}

impl Work {
    pub(super) fn due() -> Self {
        Self { is_due: true, ..Self::default() }
    }

    /// Whether there is something for one-time rules to act on.
    pub(super) fn has_an_occasion(&self) -> bool {
        self.covers_existing || self.catches_up || self.is_created || !self.updates.is_empty()
    }

    /// Gives up on what one-time rules have not managed to do.
    pub(super) fn without_occasions(self) -> Self {
        Self { is_of_a_sweep: self.is_of_a_sweep, failures: self.failures, ..Self::due() }
    }

    fn include(&mut self, other: Self) {
        // After a new write of the trigger, rules run again for all their targets.
        match (self.has_an_occasion(), other.has_an_occasion()) {
            (true, true) => (self.done, self.failures) = (Done::default(), 0),
            (false, true) => (self.done, self.failures) = (other.done, other.failures),
            (_, false) => {}
        }
        self.is_due |= other.is_due;
        self.is_of_a_sweep |= other.is_of_a_sweep;
        self.covers_existing |= other.covers_existing;
        self.catches_up |= other.catches_up;
        self.is_created |= other.is_created;
        self.updates.extend(other.updates);
        if self.updates.len() > MAX_UPDATES {
            // No write of Stile's has this version, so it stands for one of somebody else's.
            self.updates = vec![String::new()];
        }
        self.disturbed.extend(other.disturbed);
        self.removed = other.removed.or(self.removed.take());
        self.deleted_trigger = other.deleted_trigger.or(self.deleted_trigger.take());
    }
}

/// When a job is to run.
#[derive(Clone, Copy)]
pub(super) enum When {
    After(Duration),
    /// After this long, in the lane for jobs that come by the thousand.
    InBulk(Duration),
}

impl When {
    pub(super) const NOW: Self = Self::After(Duration::ZERO);
    pub(super) const IN_BULK: Self = Self::InBulk(Duration::ZERO);
}

struct Waiting {
    due_at: Instant,
    is_bulk: bool,
    work: Box<Work>,
}

/// What the leader needs to know of a job to tell how far it has got.
#[derive(Clone, Copy)]
pub(super) struct Outstanding {
    pub(super) has_an_occasion: bool,
    pub(super) is_of_a_sweep: bool,
}

impl Outstanding {
    fn of(work: &Work) -> Self {
        Self { has_an_occasion: work.has_an_occasion(), is_of_a_sweep: work.is_of_a_sweep }
    }
}

/// What comes of asking for a job.
pub(super) enum Start {
    Now(Box<Work>),
    After(Duration),
    /// It has been taken by another lane.
    Never,
}

pub(super) struct Queue {
    waiting: HashMap<Job, Waiting>,
    running: HashMap<Job, Outstanding>,
    lanes: HashMap<Lane, Agenda<Job>>,
    /// Gets the controller of each lane that opens.
    workers: UnboundedSender<(Lane, Worker<Job>)>,
    size: Gauge,
}

impl Queue {
    pub(super) fn new(workers: UnboundedSender<(Lane, Worker<Job>)>, size: Gauge) -> Self {
        Self { waiting: HashMap::new(), running: HashMap::new(), lanes: HashMap::new(), workers, size }
    }

    pub(super) fn push(&mut self, job: Job, work: Work, when: When) {
        let (When::After(delay) | When::InBulk(delay)) = when;
        let (due_at, is_bulk) = (Instant::now() + delay, matches!(when, When::InBulk(_)));
        let is_news = match self.waiting.entry(job.clone()) {
            Entry::Vacant(place) => {
                place.insert(Waiting { due_at, is_bulk, work: Box::new(work) });
                true
            }
            Entry::Occupied(mut place) => {
                let waiting = place.get_mut();
                let is_sooner = due_at < waiting.due_at || waiting.is_bulk && !is_bulk;
                // The wait before a review is there to let a new owner appear, so nothing cuts it short.
                let pick = if matches!(job, Job::Review(_)) { Ord::max } else { Ord::min };
                waiting.due_at = pick(waiting.due_at, due_at);
                waiting.is_bulk &= is_bulk;
                waiting.work.include(work);
                is_sooner
            }
        };
        if is_news {
            self.announce(job);
        }
    }

    /// Starts a job, if it is due.
    pub(super) fn start(&mut self, job: &Job) -> Start {
        let Entry::Occupied(waiting) = self.waiting.entry(job.clone()) else { return Start::Never };
        if self.running.contains_key(job) {
            return Start::Never;
        }
        let rest = waiting.get().due_at.saturating_duration_since(Instant::now());
        if !rest.is_zero() {
            return Start::After(rest);
        }
        let work = waiting.remove().work;
        for is_bulk in [false, true] {
            if let Some(agenda) = self.lanes.get_mut(&Lane::of(job, is_bulk)) {
                agenda.remove(job.name());
            }
        }
        self.running.insert(job.clone(), Outstanding::of(&work));
        Start::Now(work)
    }

    pub(super) fn finish(&mut self, job: &Job) {
        self.running.remove(job);
        self.announce(job.clone());
    }

    /// Every job that waits or runs.
    pub(super) fn outstanding(&self) -> impl Iterator<Item = (&Job, Outstanding)> {
        let waiting = self.waiting.iter().map(|(job, waiting)| (job, Outstanding::of(&waiting.work)));
        waiting.chain(self.running.iter().map(|(job, outstanding)| (job, *outstanding)))
    }

    /// Ends the controllers of the tenants that have no job.
    pub(super) fn close_idle_lanes(&mut self) {
        let in_use: HashSet<_> = self.outstanding().map(|(job, _)| Lane::of(job, false)).collect();
        self.lanes.retain(|lane, _| !matches!(lane, Lane::Tenant(_)) || in_use.contains(lane));
    }

    /// Tells its lane of a job that waits. One that is running is announced when it ends.
    fn announce(&mut self, job: Job) {
        self.size.set((self.waiting.len() + self.running.len()).try_into().unwrap_or(i64::MAX));
        let Some(waiting) = self.waiting.get(&job).filter(|_| !self.running.contains_key(&job)) else {
            return;
        };
        let agenda = self.lanes.entry(Lane::of(&job, waiting.is_bulk)).or_insert_with_key(|lane| {
            let (agenda, worker) = Agenda::new();
            // It fails only once the term has ended.
            let _ = self.workers.unbounded_send((lane.clone(), worker));
            agenda
        });
        agenda.put(job.name(), job);
    }
}
