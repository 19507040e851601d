//! Every stored policy, compiled once for each version of it.
//!
//! A watch feeds the store with changes, and its owner takes a snapshot after each batch of them. Most of the
//! platform's policies are loaded as they arrive. Tenants' policies, and those that depend on other objects, wait for
//! the snapshot.

mod entry;
mod last_valid;
mod tenants;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use stile_api::PolicyStatus;
use stile_api::change::Change;
use stile_api::kinds::{Dialect, PolicyKind};
use stile_dialect::{Settings, policy_id};
use stile_engine::model::PolicyId;
use stile_engine::policy::{CompiledPolicy, PolicySet};

use crate::template::may_depend_on_others;
use crate::{Allowance, Loader, Templates, meaningful_parts, policy_set, tenant_of};
use last_valid::RestoredTemplates;
use tenants::Tenants;

pub use entry::{Entry, Outcome};

/// Protects what Stile keeps in a status, which others may read and write. Each result holds for one uid alone.
pub trait StatusKey: Send + Sync {
    /// The signature of a text.
    fn sign(&self, uid: &str, text: &str) -> Option<String>;
    /// The text in a form that nobody without the key can read or change.
    fn encrypt(&self, uid: &str, text: &str) -> Option<String>;
    /// The text that was encrypted for this uid, if this is what came of it.
    fn decrypt(&self, uid: &str, encrypted: &str) -> Option<String>;
}

/// The store at one moment.
#[derive(Debug)]
pub struct Snapshot {
    /// The policies in force. Two snapshots share one set if nothing was compiled or removed between them.
    pub set: Arc<PolicySet>,
    /// Every stored object, ordered by its id.
    pub entries: Vec<Arc<Entry>>,
    /// For each tenant whose policies have changed since the last snapshot, the memory that each of them takes.
    pub changed_costs: Vec<(String, HashMap<PolicyId, usize>)>,
    /// The tenants' instances that have had no turn since their template changed, each with the time of that change.
    pub outdated: HashMap<PolicyId, Instant>,
    shadowed: BTreeSet<Dialect>,
}

impl Snapshot {
    /// The stored object of this name.
    pub fn entry(&self, id: &PolicyId) -> Option<&Entry> {
        let position = self.entries.binary_search_by(|entry| entry.id.cmp(id)).ok()?;
        self.entries.get(position).map(Arc::as_ref)
    }

    /// Whether this very version of a policy is in force.
    pub fn has_in_force(&self, policy: &CompiledPolicy) -> bool {
        let entry = self.entry(&policy.normalized().id);
        entry
            .is_some_and(|entry| entry.outcome.in_force.policies.iter().any(|it| std::ptr::eq(&**it, policy)))
    }

    /// Whether policies of this kind are left to their own engine.
    pub fn shadows(&self, kind: PolicyKind) -> bool {
        is_shadowed(kind, &self.shadowed)
    }

    /// Names what is enforced, in few enough bits to be exact as a metric.
    pub fn hash(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        for entry in &self.entries {
            (&entry.id, entry.outcome.enforced).hash(&mut hasher);
        }
        self.shadowed.hash(&mut hasher);
        (hasher.finish() >> 16) as i64
    }
}

fn is_shadowed(kind: PolicyKind, shadowed: &BTreeSet<Dialect>) -> bool {
    kind.dialect().is_some_and(|dialect| shadowed.contains(&dialect))
}

/// The policies of a cluster. An invalid one keeps its last valid rules, or else gets a placeholder.
#[derive(Default)]
pub struct PolicyStore {
    settings: Settings,
    entries: BTreeMap<PolicyId, Arc<Entry>>,
    /// For each kind that is being listed, what the list has held so far.
    listing: BTreeMap<PolicyKind, HashSet<PolicyId>>,
    unlisted: HashSet<PolicyKind>,
    templates: Templates,
    /// For each object, stored or not, the entries that must be loaded again when it changes.
    dependents: HashMap<PolicyId, HashSet<PolicyId>>,
    /// The platform's objects that may depend on others, kept so that they can be loaded again.
    sources: BTreeMap<PolicyId, (PolicyKind, Value)>,
    /// The sources to load for the next snapshot, by when what they depend on has been listed.
    stale: BTreeSet<PolicyId>,
    /// The policies in force, unless the set has to be built again.
    set: Option<Arc<PolicySet>>,
    shadowed: BTreeSet<Dialect>,
    key: Option<Box<dyn StatusKey>>,
    restored_templates: RestoredTemplates,
    tenants: Tenants,
    /// Whether there has been a snapshot.
    has_loaded: bool,
}

impl PolicyStore {
    /// Makes a store that gives no snapshot until each of `kinds` has been listed.
    pub fn new(kinds: &[PolicyKind], settings: Settings) -> Self {
        Self { unlisted: kinds.iter().copied().collect(), settings, ..Self::default() }
    }

    /// Protects what instances keep in their status. Without a key, only the platform's selections are trusted.
    #[must_use]
    pub fn with_key(self, key: impl StatusKey + 'static) -> Self {
        Self { key: Some(Box::new(key)), ..self }
    }

    /// Has the policies of these dialects only audit, and those of all others enforce.
    pub fn shadow(&mut self, dialects: BTreeSet<Dialect>) {
        (self.shadowed, self.set) = (dialects, None);
    }

    /// Whether a list of this kind has ever ended.
    pub fn has_listed(&self, kind: PolicyKind) -> bool {
        !self.unlisted.contains(&kind)
    }

    /// Takes in what a watch reports. It may compile a policy, which takes time.
    pub fn apply(&mut self, kind: PolicyKind, change: Change) {
        match change {
            Change::ListStarted => drop(self.listing.insert(kind, HashSet::new())),
            Change::Stored(object) => {
                let id = policy_id(kind, &object);
                if let Some(seen) = self.listing.get_mut(&kind) {
                    seen.insert(id.clone());
                }
                if let Some(tenant) = tenant_of(&id, &self.settings) {
                    self.tenants.insert(tenant, kind, id.clone(), object);
                } else if may_depend_on_others(kind) {
                    self.sources.insert(id.clone(), (kind, object));
                    self.stale.insert(id);
                } else {
                    self.load(kind, &object, &mut Allowance::default());
                }
            }
            Change::Deleted(object) => self.remove(&policy_id(kind, &object)),
            Change::ListEnded => {
                let seen = self.listing.remove(&kind).unwrap_or_default();
                let known = self.entries.keys().chain(self.sources.keys()).chain(self.tenants.ids());
                let gone = known.filter(|id| id.kind == kind && !seen.contains(id));
                for id in gone.cloned().collect::<Vec<_>>() {
                    self.remove(&id);
                }
                self.unlisted.remove(&kind);
            }
        }
    }

    /// Compiles what has waited, and gives what is then in force. There is none until every kind has been listed once.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        if !self.unlisted.is_empty() {
            return None;
        }
        for id in std::mem::take(&mut self.stale) {
            if let Some((kind, object)) = self.sources.get(&id).cloned() {
                self.load(kind, &object, &mut Allowance::default());
            }
        }
        let changed_costs = self.settle_tenants();
        self.restored_templates.clear();
        let (shadowed, outdated) = (self.shadowed.clone(), self.tenants.outdated.clone());
        let in_force = self.entries.values().map(|entry| {
            if is_shadowed(entry.kind, &shadowed) { entry.outcome.audited() } else { &entry.outcome.in_force }
        });
        let set = self.set.get_or_insert_with(|| Arc::new(policy_set(in_force))).clone();
        Some(Snapshot {
            set,
            entries: self.entries.values().cloned().collect(),
            changed_costs,
            outdated,
            shadowed,
        })
    }

    fn sign(&self, uid: &str, selection: &str) -> Option<String> {
        self.key.as_ref()?.sign(uid, selection)
    }

    fn remove(&mut self, id: &PolicyId) {
        self.sources.remove(id);
        self.tenants.remove(id);
        if let Some(entry) = self.entries.remove(id) {
            tracing::info!(policy = %id, "policy removed");
            self.replace_outcome(id, Some(&entry.outcome), None);
        }
    }

    fn load(&mut self, kind: PolicyKind, object: &Value, allowance: &mut Allowance) {
        let id = policy_id(kind, object);
        let text = |path: &str| object.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
        let uid = text("/metadata/uid");
        let stored = self.entries.get(&id).cloned();
        let status = object.get("status").and_then(|status| serde_json::from_value(status.clone()).ok());
        let mut status: PolicyStatus = status.unwrap_or_default();
        // A policy that was deleted and made again has no claim to the old one's rules.
        let previous = stored.as_ref().filter(|entry| entry.uid == uid);
        // A replica that started just after an instance broke gets the record of its last valid rules later.
        let has_new_record = previous.is_some_and(|it| it.stored_status.last_valid != status.last_valid);
        let is_unchanged = |it: &Outcome| {
            it.fingerprint == self.fingerprint(object, &it.depends_on)
                && (it.was_ever_valid || !has_new_record)
        };
        let outcome = match previous.map(|entry| &entry.outcome) {
            Some(previous) if is_unchanged(previous) && previous.still_holds(allowance) => previous.clone(),
            previous => {
                let loaded = allowance.load(kind, object, Loader::new(&self.settings, &self.templates));
                let depends_on = loaded.as_ref().map_or_else(|it| it.depends_on(), |it| &it.depends_on);
                let fingerprint = self.fingerprint(object, depends_on);
                let last_good = loaded.as_ref().err().and_then(|_| {
                    let known = previous.filter(|it| it.was_ever_valid).cloned();
                    known.or_else(|| {
                        Some(self.restore(kind, &uid, status.last_valid.as_ref()?, *allowance)?.into())
                    })
                });
                // The last valid rules need room too.
                let last_good = last_good.filter(|it| allowance.take(it.in_force.cost));
                let mut outcome = Outcome::new(loaded, fingerprint, last_good.as_deref(), &self.settings);
                if outcome.verdict.is_ok() {
                    outcome.origin = self.origin(&id, object, &outcome);
                } else if kind.is_instance() {
                    outcome.keep_record(self.record(&uid, &outcome), allowance);
                }
                let selection = outcome.in_force.selection.as_ref().filter(|_| kind.is_namespaced());
                outcome.selection_signature = selection.and_then(|selection| self.sign(&uid, selection));
                self.replace_outcome(&id, stored.as_ref().map(|entry| &*entry.outcome), Some(&outcome));
                Arc::new(outcome)
            }
        };
        let entry = Entry {
            kind,
            id: id.clone(),
            uid,
            resource_version: text("/metadata/resourceVersion"),
            created: text("/metadata/creationTimestamp").parse().ok(),
            generation: object.pointer("/metadata/generation").and_then(Value::as_i64),
            has_current_autogen: status
                .autogen
                .take()
                .map_or(outcome.in_force.autogen.is_none(), |stored| Some(stored) == outcome.autogen()),
            stored_status: status,
            outcome,
        };
        self.entries.insert(id, Arc::new(entry));
    }

    /// A hash of all that bears on how an object loads.
    fn fingerprint(&self, object: &Value, depends_on: &[PolicyId]) -> u64 {
        let mut hasher = DefaultHasher::new();
        meaningful_parts(object).hash(&mut hasher);
        for id in depends_on {
            self.entries.get(id).map(|entry| entry.outcome.enforced).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Outdates what was built from an object's old outcome: the set, and the objects that depend on it.
    fn replace_outcome(&mut self, id: &PolicyId, old: Option<&Outcome>, new: Option<&Outcome>) {
        self.set = None;
        self.templates.update(id, new.map(|outcome| &*outcome.in_force));
        for dependency in old.iter().flat_map(|old| &old.depends_on) {
            if self.dependents.get_mut(dependency).is_some_and(|ids| ids.remove(id) && ids.is_empty()) {
                self.dependents.remove(dependency);
            }
        }
        for dependency in new.iter().flat_map(|new| &new.depends_on) {
            self.dependents.entry(dependency.clone()).or_default().insert(id.clone());
        }
        for dependent in self.dependents.get(id).into_iter().flatten() {
            if let Some(tenant) = tenant_of(dependent, &self.settings) {
                self.tenants.outdate(tenant, dependent);
            } else {
                self.stale.insert(dependent.clone());
            }
        }
    }
}
