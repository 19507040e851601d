//! All that the leader knows in one term, and the jobs that follow from a change of the policies.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use stile_controller::background::Link;
use stile_engine::model::PolicyId;
use stile_engine::policy::{CompiledWaiver, Task};
use stile_interrupter::store::Entry;

use super::objects::Objects;
use super::policies::{Active, Progress, Rule};
use super::queue::{Job, Key, Queue, When, Work};
use super::watches::{Role, Seen, Watch};
use crate::kinds::{Kind, ObjectRef};
use crate::ownership::{Owner, Reference};

/// A rename in GitOps is a deletion and a creation, so a rule's objects wait this long for a new owner.
const GRACE_AFTER_A_REMOVAL: Duration = Duration::from_secs(10);
/// An object waits this long before it is deleted for any other reason, since its trigger may be being replaced.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// The namespace and the name of the sources that a rule has read. None stands for all.
pub(super) type Sources = (Option<String>, Option<String>);

/// Why a policy goes over its stored triggers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sweep {
    /// Its triggers were not watched until now, so some may have been missed.
    NewWatch,
    Edit,
    /// A waiver has gone, which only synchronized rules make up for.
    Waivers,
}

pub(super) struct State {
    pub(super) policies: HashMap<PolicyId, (Arc<Active>, Progress)>,
    pub(super) watches: HashMap<(Role, Arc<Kind>), Watch>,
    /// The stored objects of each kind of trigger, by uid.
    pub(super) triggers: HashMap<Arc<Kind>, HashMap<Arc<str>, Seen>>,
    /// Who has read which sources.
    pub(super) readers: HashMap<Arc<Kind>, HashMap<Sources, HashSet<Key>>>,
    pub(super) objects: Objects,
    pub(super) queue: Queue,
    /// The waivers that were last in force.
    waivers: Vec<Arc<CompiledWaiver>>,
}

impl State {
    pub(super) fn new(queue: Queue) -> Self {
        let (policies, watches, triggers, readers, objects, waivers) = Default::default();
        Self { policies, watches, triggers, readers, objects, queue, waivers }
    }

    pub(super) fn active(&self, id: &PolicyId) -> Option<&Arc<Active>> {
        self.policies.get(id).map(|(active, _)| active)
    }

    /// The rule that labels name.
    pub(super) fn rule(&self, owner: &Owner) -> Option<(&Arc<Active>, &Arc<Rule>)> {
        self.policies.values().find_map(|(active, _)| {
            Some((active, active.rule(owner).filter(|it| matches!(it.definition.task, Task::Generate(_)))?))
        })
    }

    pub(super) fn seen(&self, key: &Key) -> Option<&Seen> {
        self.triggers.get(&key.trigger.kind)?.get(&key.uid)
    }

    /// Whether a watch shows that a trigger has gone. That is enough to take over its objects, but not to delete them.
    pub(super) fn lacks(&self, trigger: &Reference) -> bool {
        self.triggers.iter().any(|(kind, seen)| {
            (&kind.resource.group, &kind.resource.kind) == (&trigger.group, &trigger.kind)
                && self.watches.get(&(Role::Triggers, kind.clone())).is_some_and(Watch::is_live)
                && !seen.contains_key(trigger.uid.as_str())
        })
    }

    /// Whether each of a policy's watches passes a test.
    pub(super) fn all_watches(&self, active: &Active, test: fn(&Watch) -> bool) -> bool {
        active.watches.iter().all(|id| self.watches.get(id).is_some_and(test))
    }

    /// Whether a policy has looked at all its stored triggers, as far as Stile can read them.
    pub(super) fn is_swept(&self, id: &PolicyId) -> bool {
        self.policies.get(id).is_none_or(|(active, progress)| {
            progress.unswept.is_empty() && self.all_watches(active, Watch::has_answered)
        })
    }

    /// Puts a policy in force, or another version of it.
    pub(super) fn activate(&mut self, entry: &Entry, active: Active, link: &Link) {
        let active = Arc::new(active);
        let before = self.policies.remove(&entry.id);
        if let Some((before, _)) = &before {
            self.review_objects_of(before, Some(&active), before.was_last_before(Some(entry), link));
        }
        let (before, mut progress) = match before.filter(|(before, _)| before.uid == active.uid) {
            Some((before, progress)) => (Some(before), progress),
            None => (None, Progress::resume(entry, &active)),
        };
        let is_edited = before.as_ref().is_some_and(|before| before.version != active.version);
        if is_edited {
            // A restart must not run the new rules for triggers that the old ones have passed over.
            progress.note_handled(Timestamp::now().as_second() - 1);
            // The sweep does not come to the objects of triggers that the new rules no longer cover.
            let held = self
                .objects
                .iter()
                .filter(|(_, it)| it.hold.as_ref().is_some_and(|it| it.key.policy == active.id));
            for (name, _) in held {
                self.queue.push(Job::Review(name.clone()), Work::default(), When::InBulk(GRACE));
            }
        }
        self.policies.insert(entry.id.clone(), (active.clone(), progress));
        for id @ (role, kind) in &active.watches {
            let is_new = before.as_ref().is_none_or(|before| !before.watches.contains(id));
            let is_listed = self.watches.entry(id.clone()).or_default().has_listed();
            if *role == Role::Triggers && is_listed && (is_new || is_edited) {
                self.sweep(&entry.id, kind, if is_new { Sweep::NewWatch } else { Sweep::Edit });
            }
        }
    }

    /// Takes a policy out of force, since it has gone, or is `stored` without such rules.
    pub(super) fn deactivate(&mut self, id: &PolicyId, stored: Option<&Entry>, link: &Link) {
        if let Some((before, _)) = self.policies.remove(id) {
            self.review_objects_of(&before, None, before.was_last_before(stored, link));
        }
    }

    /// Has the objects reviewed whose rule has gone, or no longer synchronizes them. Without proof, they stay.
    fn review_objects_of(&mut self, before: &Active, now: Option<&Active>, is_proof: bool) {
        let is_kept = |rule: &Rule| {
            now.and_then(|now| now.rule(&rule.owner)).is_some_and(|it| it.synchronized().is_some())
        };
        for rule in before.rules.iter().filter(|rule| rule.synchronized().is_some() && !is_kept(rule)) {
            for (name, _) in self.objects.iter().filter(|(_, tracked)| tracked.owner == rule.owner) {
                let removed = is_proof.then(|| rule.clone());
                let work = Work { removed, ..Work::due() };
                self.queue.push(Job::Review(name.clone()), work, When::InBulk(GRACE_AFTER_A_REMOVAL));
            }
        }
    }

    /// Queues those stored triggers of a kind for which a policy may have something to do.
    pub(super) fn sweep(&mut self, id: &PolicyId, kind: &Arc<Kind>, cause: Sweep) {
        let Some((active, progress)) = self.policies.get_mut(id) else { return };
        let rules = active.rules.iter().filter(|rule| rule.runs_on(kind));
        let (synchronized, once): (Vec<_>, Vec<_>) = rules.partition(|rule| rule.synchronized().is_some());
        let covers_existing = cause != Sweep::Waivers
            && !progress.has_covered(active)
            && once.iter().any(|rule| rule.covers_existing());
        for (uid, seen) in self.triggers.get(kind).into_iter().flatten() {
            let catches_up =
                cause == Sweep::NewWatch && once.iter().any(|rule| progress.has_missed(rule, seen.created));
            if (covers_existing || catches_up || !synchronized.is_empty()) && active.may_cover(&seen.name) {
                let key = Key { policy: active.id.clone(), trigger: seen.name.clone(), uid: uid.clone() };
                progress.unswept.insert(key.clone());
                let work = Work { is_of_a_sweep: true, covers_existing, catches_up, ..Work::due() };
                self.queue.push(Job::Trigger(key), work, When::IN_BULK);
            }
        }
    }

    /// Has synchronized rules look at their triggers again if a waiver has gone or changed.
    pub(super) fn take_in_waivers(&mut self, waivers: &[Arc<CompiledWaiver>]) {
        let present: HashSet<_> = waivers.iter().map(Arc::as_ptr).collect();
        if std::mem::replace(&mut self.waivers, waivers.to_vec())
            .iter()
            .any(|it| !present.contains(&Arc::as_ptr(it)))
        {
            let policies = self.policies.values();
            let watched = policies
                .flat_map(|(active, _)| active.watches.iter().map(|id| (active.id.clone(), id.clone())));
            for (id, (_, kind)) in Vec::from_iter(watched.filter(|(_, (role, _))| *role == Role::Triggers)) {
                self.sweep(&id, &kind, Sweep::Waivers);
            }
        }
    }

    /// Has those who want an object try again to get it.
    pub(super) fn wake_rivals(&mut self, name: &ObjectRef) {
        for key in self.objects.rivals.remove(name).into_iter().flatten() {
            self.queue.push(Job::Trigger(key), Work::due(), When::IN_BULK);
        }
    }

    /// Forgets what belongs to triggers and policies that have gone, and ends the watches that nothing needs.
    pub(super) fn tidy(&mut self) {
        self.queue.close_idle_lanes();
        for (_, progress) in self.policies.values_mut() {
            progress.unsure.retain(|key| {
                self.triggers.get(&key.trigger.kind).is_some_and(|it| it.contains_key(&key.uid))
            });
        }
        let (policies, triggers) = (&self.policies, &self.triggers);
        let retain_present = |keys: &mut HashSet<Key>| {
            keys.retain(|key| {
                policies.contains_key(&*key.policy)
                    && triggers.get(&key.trigger.kind).is_some_and(|seen| seen.contains_key(&key.uid))
            });
            !keys.is_empty()
        };
        self.objects.rivals.retain(|_, keys| retain_present(keys));
        self.readers.retain(|_, readers| {
            readers.retain(|_, keys| retain_present(keys));
            !readers.is_empty()
        });
        let mut needed: HashSet<_> =
            policies.values().flat_map(|(active, _)| active.watches.clone()).collect();
        needed.extend(self.readers.keys().map(|kind| (Role::Sources, kind.clone())));
        let reviewed = self.queue.outstanding().filter_map(|(job, _)| match job {
            Job::Review(name) => Some(&name.kind),
            Job::Trigger(_) => None,
        });
        let held = self.objects.iter().filter(|(_, it)| it.hold.is_some()).map(|(name, _)| &name.kind);
        needed.extend(held.chain(reviewed).map(|kind| (Role::Generated, kind.clone())));
        self.watches.retain(|id, _| needed.contains(id));
        self.triggers.retain(|kind, _| needed.contains(&(Role::Triggers, kind.clone())));
        let unwatched =
            self.objects.iter().filter(|(name, _)| !needed.contains(&(Role::Generated, name.kind.clone())));
        for name in Vec::from_iter(unwatched.map(|(name, _)| name.clone())) {
            self.objects.remove(&name);
        }
    }
}

impl Active {
    /// Whether an object of this name may be a trigger, as far as its namespace tells.
    pub(super) fn may_cover(&self, name: &ObjectRef) -> bool {
        self.policies.iter().any(|policy| {
            policy.covers_namespace(name.namespace.as_deref())
                && !policy.is_exempt_in(name.selected_namespace().unwrap_or_default())
        })
    }
}
