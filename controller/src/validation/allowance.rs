//! Refuses a policy that would take its namespace past its allowance of memory.

use std::collections::HashMap;

use kube::Api;
use kube::api::{DynamicObject, ListParams};
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::BYTES_PER_TENANT;
use stile_engine::model::PolicyId;
use stile_interrupter::{Cost, Invalid, allowance_of, load, load_all, template_name, tenant_of};

use super::{TIME_FOR_A_LIST, Validator};

impl Validator {
    /// Checks that a policy that is not too large by itself fits into its namespace, in place of the `stored` one.
    pub(super) async fn find_room(
        &self,
        id: &PolicyId,
        policy: &Value,
        cost: Cost,
        stored: Option<&Value>,
    ) -> Result<(), String> {
        let (kind, bytes) = (id.kind, cost.bytes());
        let Some(tenant) = tenant_of(id, &self.settings) else { return Ok(()) };
        let mut taken = self.ledger.taken_beside(tenant, id, None);
        if taken + bytes > BYTES_PER_TENANT && self.cost_of(kind, stored).await.bytes() < bytes {
            // The ledger may not have heard of a deletion yet, and it counts dry runs.
            taken = self.ledger.taken_beside(tenant, id, self.generations(tenant).await.as_ref());
            if taken + bytes > BYTES_PER_TENANT {
                let (needed, left) = (bytes.div_ceil(1 << 10), BYTES_PER_TENANT.saturating_sub(taken) >> 10);
                return Err(format!(
                    "{id} does not fit: {}. It needs {needed} KiB, and {left} KiB are left; make it smaller, or delete others",
                    allowance_of(tenant)
                ));
            }
        }
        if self.client.is_some() {
            let generation = policy.pointer("/metadata/generation").and_then(Value::as_i64);
            self.ledger.admit(tenant, id, generation.unwrap_or_default(), bytes);
        }
        Ok(())
    }

    /// Whether an update makes a policy shorter that is too large by itself, and was so before.
    pub(super) async fn is_shrinking(
        &self,
        kind: PolicyKind,
        policy: &Value,
        invalid: &Invalid,
        stored: Option<&Value>,
    ) -> bool {
        let length = |policy: &Value| policy.get("spec").map_or(0, |spec| spec.to_string().len());
        matches!(invalid.cost, Cost::Waits { .. })
            && stored.is_some_and(|stored| length(policy) < length(stored))
            && matches!(self.cost_of(kind, stored).await, Cost::Waits { .. })
    }

    /// Counts those of the policies from files that it has not counted yet.
    pub(super) fn count_files(&mut self) {
        let is_needed = |(position, (kind, _)): &(usize, &(PolicyKind, Value))| {
            *kind == PolicyKind::POLICY_TEMPLATE || kind.is_namespaced() && *position >= self.counted_files
        };
        let objects = self.from_files.iter().enumerate().filter(is_needed);
        let objects: Vec<_> = objects.map(|(_, (kind, object))| (*kind, object)).collect();
        for loaded in load_all(&objects, &self.settings).iter().flatten() {
            self.ledger.add(&loaded.id, loaded.cost.bytes());
        }
        self.counted_files = self.from_files.len();
    }

    async fn cost_of(&self, kind: PolicyKind, stored: Option<&Value>) -> Cost {
        let Some(stored) = stored else { return Cost::Fits(0) };
        let template = if kind.is_instance() {
            self.stored_template(template_name(stored)).await.ok().flatten()
        } else {
            None
        };
        load(kind, stored, &self.settings, &self.only(template.as_ref()))
            .map_or_else(|invalid| invalid.cost, |loaded| loaded.cost)
    }

    /// The generations of the policies that are stored in a namespace, if the API server tells them in time.
    async fn generations(&self, tenant: &str) -> Option<HashMap<PolicyId, i64>> {
        let client = self.client.as_ref()?;
        let list = |kind: PolicyKind| async move {
            let listed = stile_cluster::policies::in_served_version(client, kind, |resource| async move {
                let api = Api::<DynamicObject>::namespaced_with(client.clone(), tenant, &resource);
                api.list_metadata(&ListParams::default()).await
            });
            let items = listed.await?.map(|list| list.items).unwrap_or_default();
            let generations = items.into_iter().map(|item| {
                let (name, namespace) = (item.metadata.name.unwrap_or_default(), item.metadata.namespace);
                (PolicyId { kind, namespace, name }, item.metadata.generation.unwrap_or_default())
            });
            Ok::<_, kube::Error>(Vec::from_iter(generations))
        };
        let kinds = PolicyKind::ALL.into_iter().filter(|kind| kind.is_namespaced());
        let lists = tokio::time::timeout(TIME_FOR_A_LIST, futures::future::try_join_all(kinds.map(list)));
        Some(lists.await.ok()?.ok()?.into_iter().flatten().collect())
    }
}
