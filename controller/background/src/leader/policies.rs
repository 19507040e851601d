//! The policies whose triggers the leader watches, and how far it has got with each.

use std::collections::HashSet;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use stile_api::{BackgroundStatus, RuleStart};
use stile_cluster::discovery::Discovery;
use stile_controller::background::rights::names;
use stile_controller::background::{Link, is_watched, needs_request, trigger_resources};
use stile_engine::model::{Input, LookedUp, Mode, Operation, PolicyId};
use stile_engine::policy::{BackgroundRule, CompiledPolicy, Generation, ObjectKind, Task};
use stile_interrupter::store::{Entry, Outcome};

use super::queue::Key;
use super::watches::Role;
use crate::kinds::{Kind, ObjectRef, metadata};
use crate::ownership::Owner;

/// A point among a cluster's writes. Times of creation have whole seconds, so resourceVersions settle a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Moment {
    pub(super) second: i64,
    pub(super) version: u64,
}

impl Moment {
    /// When an object was created, as far as its present version tells.
    pub(super) fn of_creation(object: &Value) -> Self {
        Self::new(metadata(object, "creationTimestamp").parse().ok(), metadata(object, "resourceVersion"))
    }

    fn new(time: Option<Timestamp>, resource_version: &str) -> Self {
        Self {
            second: time.map_or(0, Timestamp::as_second),
            version: resource_version.parse().unwrap_or_default(),
        }
    }

    fn end_of(second: i64) -> Self {
        Self { second, version: u64::MAX }
    }
}

/// One rule that generates or changes objects.
pub(super) struct Rule {
    pub(super) policy: Arc<CompiledPolicy>,
    pub(super) definition: BackgroundRule,
    /// Where it stands among its policy's background rules.
    pub(super) position: usize,
    pub(super) owner: Arc<Owner>,
    /// The kinds of its triggers, if they are watched.
    pub(super) triggers: Vec<Arc<Kind>>,
    /// Whether a stored trigger does not tell what the rule wants.
    pub(super) needs_request: bool,
    /// Whether the rule may want something else for an UPDATE than for a CREATE.
    pub(super) tells_operations_apart: bool,
    /// A trigger that was created after this is new to the rule.
    pub(super) since: Moment,
}

impl Rule {
    /// How the rule generates, if it keeps its objects synchronized.
    pub(super) fn synchronized(&self) -> Option<&Generation> {
        self.definition.task.synchronized()
    }

    pub(super) fn covers_existing(&self) -> bool {
        match &self.definition.task {
            Task::Generate(generation) => generation.covers_existing,
            Task::Change(changes) => changes.covers_existing,
            Task::Delete(_) => false,
        }
    }

    /// Whether the leader runs the rule for stored objects of this kind.
    pub(super) fn runs_on(&self, kind: &Arc<Kind>) -> bool {
        !self.needs_request && self.triggers.contains(kind)
    }

    /// Whether the rule may generate an object of this kind and name.
    pub(super) fn may_make(&self, object: &ObjectRef) -> bool {
        let resource = &object.kind.resource;
        let is_named = |kind: &ObjectKind| names(kind, &resource.group, &resource.kind);
        let Task::Generate(generation) = &self.definition.task else { return false };
        (generation.kinds.is_empty() || generation.kinds.iter().any(is_named))
            && generation.may_name(&object.name)
    }

    /// Whether the rule may act on a deletion or a subresource, whose objects are to outlast what they were made for.
    pub(super) fn outlasts_its_triggers(&self) -> bool {
        let rule = &self.definition.rule;
        rule.operations.iter().any(|operation| !operation.can_be_patched())
            || self.policy.normalized().resources_of(rule).iter().any(|it| !it.subresource.is_empty())
    }
}

/// One stored policy.
pub(super) struct Active {
    pub(super) id: Arc<PolicyId>,
    pub(super) uid: String,
    pub(super) outcome: Arc<Outcome>,
    /// An instance of a template may come to several.
    pub(super) policies: Vec<Arc<CompiledPolicy>>,
    /// It changes whenever the rules do.
    pub(super) version: u64,
    generation: Option<i64>,
    pub(super) rules: Vec<Arc<Rule>>,
    pub(super) watches: HashSet<(Role, Arc<Kind>)>,
    /// Whether what a synchronized rule wants may depend on the Namespace of its trigger.
    follows_namespaces: bool,
}

impl Active {
    /// Resolves the rules of a stored policy. `before` is what this term has known of the same object.
    pub(super) fn new(
        entry: &Entry,
        policies: Vec<Arc<CompiledPolicy>>,
        before: Option<&Self>,
        discovery: &Discovery,
        new_version: u64,
    ) -> Self {
        let (mut rules, mut watches) = (Vec::new(), HashSet::new());
        for policy in &policies {
            for (position, (rule, usage)) in policy.background_rules().enumerate() {
                let owner = Arc::new(Owner::of(policy.normalized(), rule));
                let resources = trigger_resources(policy.normalized(), rule, discovery).into_iter();
                let resources = resources.filter(|_| is_watched(rule, &usage));
                let operations = [Operation::Create, Operation::Update];
                let rule = Rule {
                    policy: policy.clone(),
                    definition: rule.clone(),
                    position,
                    triggers: resources.map(|(served, version)| Kind::of(served, version)).collect(),
                    needs_request: needs_request(&usage, Operation::Create, false),
                    tells_operations_apart: usage.reads(Input::Operation, &[])
                        || !operations.iter().all(|it| rule.rule.operations.contains(it)),
                    since: before
                        .and_then(|before| Some(before.rule(&owner)?.since))
                        .unwrap_or_else(|| start_of(entry, rule, before.is_some())),
                    owner,
                };
                watches.extend(rule.triggers.iter().map(|kind| (Role::Triggers, kind.clone())));
                let made = rule.synchronized().into_iter().flat_map(|it| &it.kinds).flat_map(|kind| {
                    discovery
                        .served
                        .iter()
                        .filter(|served| names(kind, &served.group, &served.kind))
                        .filter_map(|served| {
                            let version = stile_api::kinds::split_api_version(&kind.api_version).1;
                            served.versions.iter().find(|it| *it == version).map(|it| Kind::of(served, it))
                        })
                });
                watches.extend(made.map(|kind| (Role::Generated, kind)));
                rules.push(Arc::new(rule));
            }
        }
        let follows_namespaces = rules.iter().any(|rule| {
            rule.synchronized().is_some()
                && rule.triggers.iter().any(|kind| kind.is_namespaced)
                && rule.policy.looked_up().contains(&LookedUp::Namespace)
        });
        let namespaces = discovery.served.iter().find(|it| it.group.is_empty() && it.kind == "Namespace");
        watches
            .extend(namespaces.filter(|_| follows_namespaces).map(|it| (Role::Triggers, Kind::of(it, "v1"))));
        let same = before.filter(|before| before.has(&policies));
        Self {
            id: Arc::new(entry.id.clone()),
            uid: entry.uid.clone(),
            outcome: entry.outcome.clone(),
            version: same.map_or(new_version, |same| same.version),
            generation: same.map_or(entry.generation, |same| same.generation),
            policies,
            rules,
            watches,
            follows_namespaces,
        }
    }

    /// Whether this version is known to be the last before the policy was deleted, or became what is `stored` now. An
    /// edit that was missed may have told Stile to keep the objects.
    pub(super) fn was_last_before(&self, stored: Option<&Entry>, link: &Link) -> bool {
        let is_last = match stored.filter(|stored| stored.uid == self.uid) {
            Some(stored) => stored.generation <= self.generation.map(|own| own + 1),
            None => link.last_generation(&self.uid) == self.generation,
        };
        is_last && self.outcome.verdict.is_ok() && stored.is_none_or(|stored| stored.outcome.verdict.is_ok())
    }

    /// Whether these are the very policies that it has.
    pub(super) fn has(&self, policies: &[Arc<CompiledPolicy>]) -> bool {
        self.policies.iter().map(Arc::as_ptr).eq(policies.iter().map(Arc::as_ptr))
    }

    pub(super) fn rule(&self, owner: &Owner) -> Option<&Arc<Rule>> {
        self.rules.iter().find(|rule| *rule.owner == *owner)
    }

    /// Whether the policy has only ever had these rules.
    pub(super) fn is_unedited(&self) -> bool {
        is_unedited(&self.id, self.generation)
    }

    /// The kinds of trigger that are to be looked at again when their Namespace changes.
    pub(super) fn kinds_that_follow_their_namespace(&self) -> impl Iterator<Item = &Arc<Kind>> {
        let rules = self.rules.iter().filter(|rule| self.follows_namespaces && rule.synchronized().is_some());
        rules.flat_map(|rule| &rule.triggers).filter(|kind| kind.is_namespaced)
    }

    pub(super) fn is_enforced(&self) -> bool {
        self.policies.iter().all(|policy| policy.normalized().mode == Mode::Enforce)
    }
}

/// A change of its template starts no generation of an instance, so that of an instance tells nothing.
fn is_unedited(id: &PolicyId, generation: Option<i64>) -> bool {
    generation == Some(1) && !id.kind.is_instance()
}

/// When a rule that this term has not run began to apply.
fn start_of(entry: &Entry, rule: &BackgroundRule, is_an_edit: bool) -> Moment {
    let (status, created) = (&entry.stored_status, Moment::new(entry.created, &entry.resource_version));
    let now = Moment { second: Timestamp::now().as_second(), ..created };
    if is_an_edit {
        return now;
    }
    let mut recorded = status.background.iter().flat_map(|it| &it.rules);
    match recorded.find(|it| it.name == rule.rule.name()) {
        Some(start) => Moment::new(Some(start.since.0), &start.resource_version),
        // Nobody has acted on the policy yet.
        None if status.conditions.is_empty() && status.condition_status.is_none() => created,
        // Whoever ran the rule until now has kept an object for each trigger that is no older than the policy.
        None if rule.task.synchronized().is_some() && is_unedited(&entry.id, entry.generation) => {
            Moment { version: 0, ..created }
        }
        // Kyverno may have served the older triggers, and their owners may since have deleted what they got.
        None => now,
    }
}

/// How far the leader has got with one policy.
#[derive(Default)]
pub(super) struct Progress {
    /// One-time rules have run for the triggers that were created up to this second.
    handled_until: i64,
    /// When the newest trigger that they have acted on was created.
    newest: i64,
    /// What that was at the last tick.
    aged: i64,
    /// The version of the rules that has been run for all stored triggers, with its generation.
    covered: Option<(u64, Option<i64>)>,
    /// The stored triggers that this version has yet to look at.
    pub(super) unswept: HashSet<Key>,
    /// The triggers for which it is not known what the rules want.
    pub(super) unsure: HashSet<Key>,
    /// What the status was last seen or written to hold.
    pub(super) recorded: Option<BackgroundStatus>,
}

impl Progress {
    pub(super) fn resume(entry: &Entry, active: &Active) -> Self {
        let recorded = entry.stored_status.background.clone();
        let handled_until = recorded.as_ref().and_then(|it| it.handled_until.as_ref());
        let is_covered = recorded.as_ref().is_some_and(|it| it.covered_generation == entry.generation);
        Self {
            handled_until: handled_until.map_or(0, |time| time.0.as_second()),
            covered: is_covered.then_some((active.version, entry.generation)),
            recorded,
            ..Self::default()
        }
    }

    /// Whether this version of the rules has been run for all stored triggers.
    pub(super) fn has_covered(&self, active: &Active) -> bool {
        self.covered.is_some_and(|(version, _)| version == active.version)
    }

    /// Whether a one-time rule has yet to run for a trigger that was created then.
    pub(super) fn has_missed(&self, rule: &Rule, created: Moment) -> bool {
        created > rule.since.max(Moment::end_of(self.handled_until))
    }

    pub(super) fn note_handled(&mut self, second: i64) {
        self.newest = self.newest.max(second);
    }

    /// Moves on, though not up to the oldest trigger that waits. A second counts only from the next tick, by when the
    /// watch has brought all of its triggers.
    pub(super) fn tick(&mut self, active: &Active, oldest_waiting: Option<i64>, is_covered: bool) {
        let aged = std::mem::replace(&mut self.aged, self.newest);
        self.handled_until = self.handled_until.max(aged.min(oldest_waiting.map_or(i64::MAX, |it| it - 1)));
        if is_covered && self.unswept.is_empty() && self.unsure.is_empty() {
            self.covered = Some((active.version, active.generation));
        }
    }

    pub(super) fn status(&self, active: &Active) -> BackgroundStatus {
        let time = |second| Time(Timestamp::from_second(second).unwrap_or_default());
        let start = |rule: &Arc<Rule>| RuleStart {
            name: rule.definition.rule.name().to_owned(),
            since: time(rule.since.second),
            resource_version: rule.since.version.to_string(),
        };
        BackgroundStatus {
            covered_generation: self.covered.and_then(|(_, generation)| generation),
            handled_until: (self.handled_until > 0).then(|| time(self.handled_until)),
            rules: active.rules.iter().map(start).collect(),
        }
    }
}
