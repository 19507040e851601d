//! The policies of tenants. Each namespace has an allowance of memory, and they take turns at compiling.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use stile_api::kinds::PolicyKind;
use stile_engine::model::PolicyId;

use super::PolicyStore;
use crate::{Allowance, creation_time, meaningful_parts};

/// The length of a namespace's turn. After it, the namespace begins no further policy until the others' changes are in
/// force.
const TURN: Duration = Duration::from_millis(200);
const METADATA: [&str; 6] =
    ["name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp"];

#[derive(Default)]
pub(super) struct Tenants {
    by_namespace: HashMap<String, BTreeMap<PolicyId, StoredPolicy>>,
    /// The namespaces that have changed, and have not been gone through to their end since.
    unsettled: BTreeSet<String>,
    /// The policies that have not been loaded since what they depend on changed, each with the time of that change.
    pub(super) outdated: HashMap<PolicyId, Instant>,
}

/// A policy as it is stored, from which it is compiled when its turn comes or there is room.
struct StoredPolicy {
    kind: PolicyKind,
    created: String,
    /// The object stays text, because as a value it could take forty times as much memory.
    text: Box<str>,
    /// Whether the policy's entry may be out of date.
    has_changed: bool,
}

impl Tenants {
    pub(super) fn insert(&mut self, tenant: &str, kind: PolicyKind, id: PolicyId, mut object: Value) {
        let created = creation_time(&object).unwrap_or_default().to_owned();
        let annotations: Map<_, _> =
            meaningful_parts(&object).1.into_iter().map(|(key, it)| (key.clone(), it.clone())).collect();
        if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
            metadata.retain(|key, _| METADATA.contains(&key.as_str()));
            metadata.insert("annotations".to_owned(), annotations.into());
        }
        let source =
            StoredPolicy { kind, created, text: object.to_string().as_str().into(), has_changed: true };
        self.by_namespace.entry(tenant.to_owned()).or_default().insert(id, source);
        self.unsettled.insert(tenant.to_owned());
    }

    pub(super) fn remove(&mut self, id: &PolicyId) {
        let removed = id.namespace.as_ref().and_then(|tenant| self.by_namespace.get_mut(tenant)?.remove(id));
        self.outdated.remove(id);
        self.unsettled.extend(removed.and(id.namespace.clone()));
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = &PolicyId> {
        self.by_namespace.values().flat_map(BTreeMap::keys)
    }

    /// Has a policy loaded again on its namespace's next turn.
    pub(super) fn outdate(&mut self, tenant: &str, id: &PolicyId) {
        if let Some(source) = self.by_namespace.get_mut(tenant).and_then(|sources| sources.get_mut(id)) {
            source.has_changed = true;
            self.outdated.insert(id.clone(), Instant::now());
            self.unsettled.insert(tenant.to_owned());
        }
    }
}

impl PolicyStore {
    /// Whether another snapshot would hold more, though nothing else changes.
    pub fn is_behind(&self) -> bool {
        self.has_loaded && !self.tenants.unsettled.is_empty()
    }

    /// Gives a turn to each namespace that has changed, and says what its policies then take. The first snapshot must
    /// be whole, so its turns have no limit.
    pub(super) fn settle_tenants(&mut self) -> Vec<(String, HashMap<PolicyId, usize>)> {
        let mut changed_costs = Vec::new();
        for tenant in std::mem::take(&mut self.tenants.unsettled) {
            let mut sources = self.tenants.by_namespace.remove(&tenant).unwrap_or_default();
            if !self.take_turn(&mut sources) {
                self.tenants.unsettled.insert(tenant.clone());
            }
            let costs =
                sources.keys().filter_map(|id| Some((id.clone(), self.entries.get(id)?.outcome.bytes())));
            changed_costs.push((tenant.clone(), costs.collect()));
            self.tenants.by_namespace.extend((!sources.is_empty()).then_some((tenant, sources)));
        }
        self.has_loaded = true;
        changed_costs
    }

    /// Says whether the turn reached the last of the namespace's policies.
    fn take_turn(&mut self, sources: &mut BTreeMap<PolicyId, StoredPolicy>) -> bool {
        let (mut allowance, mut started) = (Allowance::default(), None::<Instant>);
        let mut by_age: Vec<_> = sources.iter_mut().collect();
        by_age.sort_by(|(_, a), (_, b)| a.created.cmp(&b.created));
        for (id, source) in by_age {
            if !source.has_changed
                && self.entries.get(id).is_some_and(|entry| entry.outcome.still_holds(&mut allowance))
            {
                continue;
            }
            if self.has_loaded && started.get_or_insert_with(Instant::now).elapsed() > TURN {
                return false;
            }
            let mut object =
                stile_engine::model::parse_json(source.text.as_bytes(), usize::MAX).unwrap_or_default();
            self.drop_forged_selection(&mut object);
            self.load(source.kind, &object, &mut allowance);
            source.has_changed = false;
            self.tenants.outdated.remove(id);
        }
        true
    }

    /// A tenant may have the right to write the status, so the selection there counts only if Stile has signed it.
    fn drop_forged_selection(&self, object: &mut Value) {
        let text = |path: &str| object.pointer(path).and_then(Value::as_str);
        let Some(selection) = text("/status/selection") else { return };
        let signature = self.sign(text("/metadata/uid").unwrap_or_default(), selection);
        if signature.is_none_or(|signature| text("/status/selectionSignature") != Some(&signature))
            && let Some(selection) = object.pointer_mut("/status/selection")
        {
            selection.take();
        }
    }
}
