//! Every stored policy, compiled once for each version of it.

mod tenants;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use stile_api::PolicyStatus;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::PolicyId;
use stile_engine::PolicySet;
use stile_interrupter::{
    Allowance, Cost, Invalid, Loaded, Settings, Templates, meaningful_parts, policy_id, policy_set,
    template_name, tenant_of,
};

use crate::Ledger;
use crate::originals::Shadowed;
use crate::signing::SigningKey;
use tenants::Tenants;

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
    /// The newest version that was valid or, if there has been none, a placeholder.
    pub(crate) in_force: Arc<Loaded>,
    pub(crate) was_ever_valid: bool,
    /// The fingerprint of what is in force.
    enforced: u64,
    /// The warnings, or why it is invalid.
    pub(crate) verdict: Result<Vec<String>, String>,
    /// What the templates of the last good rules were rendered to.
    pub(crate) rendered_rules: Option<String>,
    /// For a tenant's instance, the signature of what the last good rules select.
    pub(crate) selection_signature: Option<String>,
    /// What is in force while its dialect is only shadowed.
    audited: OnceLock<Loaded>,
    /// What the stored version takes of its namespace's allowance.
    cost: Cost,
}

/// The store at one moment.
#[derive(Debug)]
pub(crate) struct Snapshot {
    pub(crate) set: Arc<PolicySet>,
    pub(crate) entries: Vec<Arc<Entry>>,
    shadowed: Shadowed,
}

impl Snapshot {
    /// Whether policies of this kind are left to their own engine.
    pub(crate) fn shadows(&self, kind: PolicyKind) -> bool {
        kind.dialect().is_some_and(|dialect| self.shadowed.contains(&dialect))
    }

    /// Names what is enforced, in few enough bits to be exact as a metric.
    pub(crate) fn hash(&self) -> i64 {
        let mut hasher = DefaultHasher::new();
        self.entries.iter().for_each(|entry| (&entry.id, entry.outcome.enforced).hash(&mut hasher));
        self.shadowed.hash(&mut hasher);
        (hasher.finish() >> 16) as i64
    }
}

#[derive(Default)]
pub(crate) struct Store {
    entries: BTreeMap<PolicyId, Arc<Entry>>,
    /// For each kind that is being listed, what the list has held so far.
    listing: BTreeMap<PolicyKind, HashSet<PolicyId>>,
    unlisted: HashSet<PolicyKind>,
    templates: Templates,
    /// The platform's. They are kept, to be rendered again when their templates change.
    instances: BTreeMap<PolicyId, (PolicyKind, Value)>,
    /// The instances to render for the next snapshot, by when their templates have been listed.
    stale: BTreeSet<PolicyId>,
    /// None when it has to be built again.
    set: Option<Arc<PolicySet>>,
    /// None until it is known.
    shadowed: Option<Shadowed>,
    key: SigningKey,
    tenants: Tenants,
    /// Told what each tenant's policies take.
    pub(crate) ledger: Ledger,
    /// Whether there has been a snapshot.
    has_loaded: bool,
}

impl Store {
    pub(crate) fn new(kinds: &[PolicyKind], key: SigningKey) -> Self {
        Self { unlisted: kinds.iter().copied().collect(), key, ..Self::default() }
    }

    pub(crate) fn shadow(&mut self, dialects: Option<Shadowed>) {
        (self.shadowed, self.set) = (dialects, None);
    }

    pub(crate) fn apply(&mut self, kind: PolicyKind, change: Change, settings: &Settings) {
        match change {
            Change::ListStarted => drop(self.listing.insert(kind, HashSet::new())),
            Change::Stored(object) => {
                let id = policy_id(kind, &object);
                self.listing.get_mut(&kind).into_iter().for_each(|seen| _ = seen.insert(id.clone()));
                if let Some(tenant) = tenant_of(&id, settings) {
                    self.tenants.insert(tenant, kind, id.clone(), object);
                } else if kind.is_instance() {
                    self.instances.insert(id.clone(), (kind, object));
                    self.stale.insert(id);
                } else {
                    self.store(kind, &object, settings, &mut Allowance::default());
                }
            }
            Change::Deleted(object) => self.remove(&policy_id(kind, &object)),
            Change::ListEnded => {
                let seen = self.listing.remove(&kind).unwrap_or_default();
                let known = self.entries.keys().chain(self.instances.keys()).chain(self.tenants.ids());
                let gone = known.filter(|id| id.kind == kind.name() && !seen.contains(id));
                gone.cloned().collect::<Vec<_>>().iter().for_each(|id| self.remove(id));
                self.unlisted.remove(&kind);
            }
        }
    }

    /// None until every kind has been listed once, and it is known which dialects to shadow.
    pub(crate) fn snapshot(&mut self, settings: &Settings) -> Option<Snapshot> {
        let shadowed = self.shadowed.clone().filter(|_| self.unlisted.is_empty())?;
        for id in std::mem::take(&mut self.stale) {
            if let Some((kind, object)) = self.instances.get(&id).cloned() {
                self.store(kind, &object, settings, &mut Allowance::default());
            }
        }
        self.settle_tenants(settings);
        let in_force = self.entries.values().map(|entry| {
            let Outcome { in_force, audited, .. } = entry.outcome.as_ref();
            let is_shadowed = entry.kind.dialect().is_some_and(|dialect| shadowed.contains(&dialect));
            if is_shadowed { audited.get_or_init(|| in_force.audited()) } else { in_force.as_ref() }
        });
        let set = self.set.get_or_insert_with(|| Arc::new(policy_set(in_force))).clone();
        Some(Snapshot { set, entries: self.entries.values().cloned().collect(), shadowed })
    }

    fn drop_forged_selection(&self, instance: &mut Value) {
        let text = |path: &str| instance.pointer(path).and_then(Value::as_str).unwrap_or_default();
        let signature = self.key.sign(text("/metadata/uid"), text("/status/selection"));
        if signature.as_deref() != Some(text("/status/selectionSignature"))
            && let Some(selection) = instance.pointer_mut("/status/selection")
        {
            selection.take();
        }
    }

    fn remove(&mut self, id: &PolicyId) {
        self.instances.remove(id);
        self.tenants.remove(id);
        if let Some(entry) = self.entries.remove(id) {
            tracing::info!(policy = %id, "policy removed");
            self.set = None;
            if entry.kind == PolicyKind::PolicyTemplate {
                self.replace_template(&id.name, None);
            }
        }
    }

    fn replace_template(&mut self, name: &str, outcome: Option<&Outcome>) {
        self.templates.remove(name);
        if let Some(outcome) = outcome {
            self.templates.insert(&outcome.in_force);
        }
        let users = self.instances.iter().filter(|(_, (_, instance))| template_name(instance) == name);
        self.stale.extend(users.map(|(id, _)| id.clone()));
        self.tenants.outdate_instances(name);
    }

    fn store(&mut self, kind: PolicyKind, object: &Value, settings: &Settings, allowance: &mut Allowance) {
        let id = policy_id(kind, object);
        let text = |path: &str| object.pointer(path).and_then(Value::as_str).unwrap_or_default().to_owned();
        let uid = text("/metadata/uid");
        let mut hasher = DefaultHasher::new();
        meaningful_parts(object).hash(&mut hasher);
        if kind.is_instance() {
            let (kind, name) = (PolicyKind::PolicyTemplate.name(), template_name(object).to_owned());
            self.entries
                .get(&PolicyId { kind, namespace: None, name })
                .map(|entry| entry.outcome.enforced)
                .hash(&mut hasher);
        }
        let fingerprint = hasher.finish();

        // A policy that was deleted and made again has no claim to the old one's rules.
        let previous = self.entries.get(&id).filter(|entry| entry.uid == uid).map(|entry| &entry.outcome);
        let outcome = match previous {
            Some(previous) if previous.fingerprint == fingerprint && previous.still_holds(allowance) => {
                previous.clone()
            }
            previous => {
                self.set = None;
                let loaded = allowance.load(kind, object, settings, &self.templates);
                // The last valid rules need room too.
                let last_good = previous
                    .filter(|it| loaded.is_err() && it.was_ever_valid && allowance.take(it.in_force.cost));
                let mut outcome = Outcome::new(loaded, fingerprint, last_good.map(Arc::as_ref), settings);
                let selection = outcome.in_force.selection.as_ref().filter(|_| kind.is_namespaced());
                outcome.selection_signature = selection.and_then(|selection| self.key.sign(&uid, selection));
                if kind == PolicyKind::PolicyTemplate {
                    self.replace_template(&id.name, Some(&outcome));
                }
                Arc::new(outcome)
            }
        };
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

impl Outcome {
    fn new(
        loaded: Result<Loaded, Invalid>,
        fingerprint: u64,
        last_good: Option<&Self>,
        settings: &Settings,
    ) -> Self {
        let invalid = match loaded {
            Ok(loaded) => {
                tracing::info!(policy = %loaded.id, warnings = loaded.warnings.len(), "policy loaded");
                return Self {
                    fingerprint,
                    was_ever_valid: true,
                    enforced: fingerprint,
                    verdict: Ok(loaded.warnings.iter().map(ToString::to_string).collect()),
                    rendered_rules: loaded.rendered_rules(),
                    cost: loaded.cost,
                    in_force: Arc::new(loaded),
                    selection_signature: None,
                    audited: OnceLock::new(),
                };
            }
            Err(invalid) => invalid,
        };
        let problems = invalid.summary();
        tracing::warn!(policy = %invalid.id, problems, keeps_last_good = last_good.is_some(), "policy is invalid");
        Self {
            fingerprint,
            in_force: last_good
                .map_or_else(|| Arc::new(invalid.placeholder(settings)), |good| good.in_force.clone()),
            was_ever_valid: last_good.is_some(),
            enforced: last_good.map_or(fingerprint, |good| good.enforced),
            verdict: Err(problems),
            rendered_rules: last_good.and_then(|good| good.rendered_rules.clone()),
            selection_signature: None,
            audited: OnceLock::new(),
            cost: invalid.cost,
        }
    }

    /// Takes its share of an allowance, unless it would now be loaded otherwise.
    fn still_holds(&self, allowance: &mut Allowance) -> bool {
        let mut rest = *allowance;
        let holds = self.costs().all(|cost| rest.take(cost));
        *allowance = if holds { rest } else { *allowance };
        holds
    }

    fn bytes(&self) -> usize {
        self.costs().map(Cost::bytes).sum()
    }

    fn costs(&self) -> impl Iterator<Item = Cost> {
        let last_good = (self.was_ever_valid && self.verdict.is_err()).then_some(self.in_force.cost);
        [self.cost].into_iter().chain(last_good)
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
        let mut store = Store::new(&PolicyKind::ALL, SigningKey::default());
        store.shadow(Some(Shadowed::new()));
        for kind in PolicyKind::ALL {
            assert!(store.snapshot(&Settings::default()).is_none(), "{kind:?} has not been listed");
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
        store.snapshot(&Settings::default()).unwrap().set
    }

    #[test]
    fn a_new_status_compiles_nothing() {
        let mut store = listed(vec![rule("a", "1", "$.a")]);
        let before = store.snapshot(&Settings::default()).unwrap().set;
        let mut with_status = rule("a", "1", "$.a");
        with_status["status"] = json!({"observedGeneration": 1});
        assert!(Arc::ptr_eq(&before, &apply(&mut store, Change::Stored(with_status))));
    }

    #[test]
    fn last_good_rules_belong_to_one_uid() {
        let mut store = listed(vec![rule("a", "1", "$.a")]);
        let good = store.snapshot(&Settings::default()).unwrap().set.policies()[0].clone();
        assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.["))).policies()[0]));
        assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.]"))).policies()[0]));
        assert!(apply(&mut store, Change::Stored(rule("a", "2", "$.]"))).policies().is_empty());
    }

    #[test]
    fn a_namespace_with_much_to_compile_holds_up_no_other() {
        let mut store = listed(vec![]);
        store.snapshot(&Settings::default());
        for number in 0..2000 {
            let slow = rule(&number.to_string(), "1", r#"$.a =~ "(?i)[[:^alpha:]]{100}""#);
            store.apply(PolicyKind::ModRule, Change::Stored(slow), &Settings::default());
        }
        let mut other = rule("a", "2", "$.a");
        other["metadata"]["namespace"] = "zoo".into();
        let first = apply(&mut store, Change::Stored(other));
        assert!(format!("{:?}", first.policies()).contains("zoo/a") && store.is_behind());
        assert!(store.snapshot(&Settings::default()).unwrap().set.policies().len() > first.policies().len());
    }

    #[test]
    fn a_relist_drops_policies_only_when_it_ends() {
        let mut store = listed(vec![rule("a", "1", "$.a"), rule("b", "2", "$.b")]);
        assert_eq!(apply(&mut store, Change::ListStarted).policies().len(), 2);
        assert_eq!(apply(&mut store, Change::Stored(rule("b", "2", "$.b"))).policies().len(), 2);
        assert_eq!(format!("{:?}", apply(&mut store, Change::ListEnded).policies()), "[ModRule shop/b]");
    }
}
