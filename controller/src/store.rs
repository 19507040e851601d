//! Every stored policy, compiled once for each version of it.

use std::collections::{BTreeMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde_json::Value;
use stile_api::PolicyStatus;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::PolicyId;
use stile_engine::{CompiledPolicy, PolicySet};
use stile_interrupter::{Settings, meaningful_parts, policy_id};

/// What a watch reports.
pub(crate) enum Change {
    /// A full list begins. What it does not hold has gone.
    ListStarted,
    Stored(Value),
    Deleted(Value),
    ListEnded,
}

/// One stored policy, and what became of it.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) kind: PolicyKind,
    pub(crate) id: PolicyId,
    pub(crate) uid: String,
    pub(crate) resource_version: String,
    pub(crate) generation: Option<i64>,
    pub(crate) stored_status: PolicyStatus,
    pub(crate) outcome: Arc<Outcome>,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    /// A hash of the parts that were compiled, so that a new status does not compile them again.
    fingerprint: u64,
    /// The newest rules that were valid.
    pub(crate) last_good: Option<Arc<CompiledPolicy>>,
    /// The fingerprint of whichever is enforced.
    enforced: u64,
    /// What runs if there are none.
    placeholder: Option<Arc<CompiledPolicy>>,
    /// The warnings, or why it is invalid.
    pub(crate) verdict: Result<Vec<String>, String>,
    /// What the templates of the last good rules were rendered to.
    pub(crate) rendered_rules: Option<String>,
}

/// The store at one moment.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) set: Arc<PolicySet>,
    pub(crate) entries: Vec<Arc<Entry>>,
}

impl Snapshot {
    /// Names what is enforced, in few enough bits to be exact as a metric.
    pub(crate) fn hash(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        self.entries.iter().for_each(|entry| (&entry.id, entry.outcome.enforced).hash(&mut hasher));
        (hasher.finish() >> 16) as i64
    }
}

#[derive(Default)]
pub(crate) struct Store {
    entries: BTreeMap<PolicyId, Arc<Entry>>,
    /// For each kind that is being listed, what the list has held so far.
    listing: BTreeMap<PolicyKind, HashSet<PolicyId>>,
    unlisted: HashSet<PolicyKind>,
    /// None when it has to be built again.
    set: Option<Arc<PolicySet>>,
}

impl Store {
    pub(crate) fn new(kinds: &[PolicyKind]) -> Self {
        Self { unlisted: kinds.iter().copied().collect(), ..Self::default() }
    }

    pub(crate) fn apply(&mut self, kind: PolicyKind, change: Change, settings: &Settings) {
        match change {
            Change::ListStarted => drop(self.listing.insert(kind, HashSet::new())),
            Change::Stored(object) => self.store(kind, &object, settings),
            Change::Deleted(object) => self.remove(&policy_id(kind, &object)),
            Change::ListEnded => {
                let seen = self.listing.remove(&kind).unwrap_or_default();
                let gone = self.entries.keys().filter(|id| id.kind == kind.name() && !seen.contains(id));
                gone.cloned().collect::<Vec<_>>().iter().for_each(|id| self.remove(id));
                self.unlisted.remove(&kind);
            }
        }
    }

    /// None until every kind has been listed once.
    pub(crate) fn snapshot(&mut self) -> Option<Snapshot> {
        if !self.unlisted.is_empty() {
            return None;
        }
        let outcomes = self.entries.values().map(|entry| &entry.outcome);
        let in_force =
            outcomes.filter_map(|outcome| outcome.last_good.clone().or_else(|| outcome.placeholder.clone()));
        let set = self.set.get_or_insert_with(|| Arc::new(PolicySet::new(in_force))).clone();
        Some(Snapshot { set, entries: self.entries.values().cloned().collect() })
    }

    fn remove(&mut self, id: &PolicyId) {
        if self.entries.remove(id).is_some() {
            tracing::info!(policy = %id, "policy removed");
            self.set = None;
        }
    }

    fn store(&mut self, kind: PolicyKind, object: &Value, settings: &Settings) {
        let id = policy_id(kind, object);
        let text = |path: &str| object.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
        let uid = text("/metadata/uid");
        let mut hasher = DefaultHasher::new();
        meaningful_parts(object).hash(&mut hasher);
        let fingerprint = hasher.finish();

        // A policy that was deleted and made again has no claim to the old one's rules.
        let previous = self.entries.get(&id).filter(|entry| entry.uid == uid).map(|entry| &entry.outcome);
        let outcome = match previous {
            Some(previous) if previous.fingerprint == fingerprint => previous.clone(),
            previous => {
                self.set = None;
                Arc::new(load(kind, object, fingerprint, previous.map(Arc::as_ref), settings))
            }
        };
        if let Some(seen) = self.listing.get_mut(&kind) {
            seen.insert(id.clone());
        }
        let status = object.get("status").and_then(|status| serde_json::from_value(status.clone()).ok());
        let entry = Entry {
            kind,
            id: id.clone(),
            uid,
            resource_version: text("/metadata/resourceVersion"),
            generation: object.pointer("/metadata/generation").and_then(Value::as_i64),
            stored_status: status.unwrap_or_default(),
            outcome,
        };
        self.entries.insert(id, Arc::new(entry));
    }
}

fn load(
    kind: PolicyKind,
    object: &Value,
    fingerprint: u64,
    previous: Option<&Outcome>,
    settings: &Settings,
) -> Outcome {
    match stile_interrupter::load(kind, object, settings) {
        Ok(loaded) => {
            tracing::info!(policy = %loaded.policy.normalized().id, warnings = loaded.warnings.len(), "policy loaded");
            let rendered_rules = loaded.rendered_rules();
            let warnings = loaded.warnings.iter().map(ToString::to_string).collect();
            Outcome {
                fingerprint,
                last_good: Some(Arc::new(loaded.policy)),
                enforced: fingerprint,
                placeholder: None,
                rendered_rules,
                verdict: Ok(warnings),
            }
        }
        Err(invalid) => {
            let last_good = previous.and_then(|previous| previous.last_good.clone());
            let problems = invalid.summary();
            tracing::warn!(policy = %invalid.id, problems, keeps_last_good = last_good.is_some(), "policy is invalid");
            let placeholder =
                last_good.is_none().then(|| invalid.placeholder(settings)).flatten().map(Arc::new);
            let rendered_rules = previous.and_then(|previous| previous.rendered_rules.clone());
            let enforced =
                previous.filter(|_| last_good.is_some()).map_or(fingerprint, |previous| previous.enforced);
            Outcome { fingerprint, enforced, last_good, placeholder, rendered_rules, verdict: Err(problems) }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rule(name: &str, uid: &str, select: &str) -> Value {
        json!({
            "metadata": {"name": name, "namespace": "shop", "uid": uid},
            "spec": {"type": "Reject", "match": [{"select": select}]},
        })
    }

    fn listed(rules: Vec<Value>) -> Store {
        let mut store = Store::new(&PolicyKind::ALL);
        for kind in PolicyKind::ALL {
            assert!(store.snapshot().is_none(), "{kind:?} has not been listed");
            store.apply(kind, Change::ListStarted, &Settings::default());
            store.apply(kind, Change::ListEnded, &Settings::default());
        }
        for rule in rules {
            apply(&mut store, Change::Stored(rule));
        }
        store
    }

    fn apply(store: &mut Store, change: Change) -> Arc<PolicySet> {
        store.apply(PolicyKind::ModRule, change, &Settings::default());
        store.snapshot().unwrap().set
    }

    #[test]
    fn a_new_status_compiles_nothing() {
        let mut store = listed(vec![rule("a", "1", "$.a")]);
        let before = store.snapshot().unwrap().set;
        let mut with_status = rule("a", "1", "$.a");
        with_status["status"] = json!({"observedGeneration": 1});
        assert!(Arc::ptr_eq(&before, &apply(&mut store, Change::Stored(with_status))));
    }

    #[test]
    fn last_good_rules_belong_to_one_uid() {
        let mut store = listed(vec![rule("a", "1", "$.a")]);
        let good = store.snapshot().unwrap().set.policies()[0].clone();
        assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.["))).policies()[0]));
        assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.]"))).policies()[0]));
        assert!(!Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "2", "$.]"))).policies()[0]));
    }

    #[test]
    fn a_relist_drops_policies_only_when_it_ends() {
        let mut store = listed(vec![rule("a", "1", "$.a"), rule("b", "2", "$.b")]);
        assert_eq!(apply(&mut store, Change::ListStarted).policies().len(), 2);
        assert_eq!(apply(&mut store, Change::Stored(rule("b", "2", "$.b"))).policies().len(), 2);
        assert_eq!(format!("{:?}", apply(&mut store, Change::ListEnded).policies()), "[ModRule shop/b]");
    }
}
