//! The work that waits. Each job is in it once, however often it is asked for, so it cannot outgrow the cluster.

use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use stile_engine::model::PolicyId;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::policies::Rule;
use crate::actions::Done;
use crate::kinds::ObjectRef;

const MAX_RUNNING: usize = 16;
/// Tenants have one job each, and this many together, so that they cannot hold up the platform's.
const MAX_RUNNING_FOR_TENANTS: usize = 8;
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
    fn tenant(&self) -> Option<&str> {
        if let Self::Trigger(key) = self { key.policy.namespace.as_deref() } else { None }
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
    /// After this long, and only while no other job is due. A new trigger thus overtakes a sweep over thousands.
    InBulk(Duration),
}

impl When {
    pub(super) const NOW: Self = Self::After(Duration::ZERO);
    pub(super) const IN_BULK: Self = Self::InBulk(Duration::ZERO);
}

#[derive(Clone, Copy)]
struct Place {
    is_bulk: bool,
    turn: (Instant, u64),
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

#[derive(Default)]
pub(super) struct Queue {
    waiting: HashMap<Job, (Place, Box<Work>)>,
    urgent: BTreeMap<(Instant, u64), Job>,
    bulk: BTreeMap<(Instant, u64), Job>,
    running: HashMap<Job, Outstanding>,
    serial: u64,
    /// Is told of each job that is added.
    pub(super) news: Arc<Notify>,
}

impl Queue {
    pub(super) fn push(&mut self, job: Job, mut work: Work, when: When) {
        let (When::After(delay) | When::InBulk(delay)) = when;
        self.serial += 1;
        let mut place =
            Place { is_bulk: matches!(when, When::InBulk(_)), turn: (Instant::now() + delay, self.serial) };
        if let Some((before, earlier)) = self.waiting.remove(&job) {
            self.order(before).remove(&before.turn);
            let later = std::mem::replace(&mut work, *earlier);
            work.include(later);
            // The wait before a review is there to let a new owner appear, so nothing cuts it short.
            let pick = if matches!(job, Job::Review(_)) { Ord::max } else { Ord::min };
            place = Place { is_bulk: place.is_bulk && before.is_bulk, turn: pick(place.turn, before.turn) };
        }
        self.order(place).insert(place.turn, job.clone());
        self.waiting.insert(job, (place, Box::new(work)));
        self.news.notify_one();
    }

    /// Starts the next job that is due and may run. If there is none, it gives when one may be due.
    pub(super) fn start(&mut self) -> Result<(Job, Work), Option<Instant>> {
        if self.running.len() >= MAX_RUNNING {
            return Err(None);
        }
        let (now, tenants) = (Instant::now(), Vec::from_iter(self.running.keys().filter_map(Job::tenant)));
        let may_run = |job: &Job| {
            !self.running.contains_key(job)
                && job
                    .tenant()
                    .is_none_or(|own| tenants.len() < MAX_RUNNING_FOR_TENANTS && !tenants.contains(&own))
        };
        let firsts = [&self.urgent, &self.bulk].map(|order| order.iter().find(|(_, job)| may_run(job)));
        let due = firsts.iter().flatten().find(|((at, _), _)| *at <= now).map(|(_, job)| (*job).clone());
        let next = firsts.iter().flatten().map(|((at, _), _)| *at).min();
        let (job, (place, work)) = due.and_then(|job| self.waiting.remove_entry(&job)).ok_or(next)?;
        self.order(place).remove(&place.turn);
        self.running.insert(job.clone(), Outstanding::of(&work));
        Ok((job, *work))
    }

    pub(super) fn finish(&mut self, job: &Job) {
        self.running.remove(job);
    }

    pub(super) fn size(&self) -> usize {
        self.waiting.len() + self.running.len()
    }

    /// Every job that waits or runs.
    pub(super) fn outstanding(&self) -> impl Iterator<Item = (&Job, Outstanding)> {
        let waiting = self.waiting.iter().map(|(job, (_, work))| (job, Outstanding::of(work)));
        waiting.chain(self.running.iter().map(|(job, outstanding)| (job, *outstanding)))
    }

    fn order(&mut self, place: Place) -> &mut BTreeMap<(Instant, u64), Job> {
        if place.is_bulk { &mut self.bulk } else { &mut self.urgent }
    }
}
