//! All the policies in force, indexed so that a request pays only for those that may concern it.

use std::collections::HashMap;
use std::sync::Arc;

use super::{CompiledPolicy, CompiledWaiver, Policy, Waivers};
use crate::model::{GlobalEntry, Operation, PodChange, Request, Stage};

/// An immutable set of policies. A change builds a new one from the same compiled policies.
#[derive(Debug, Default)]
pub struct PolicySet {
    /// The policies, in the order in which they run.
    policies: Vec<Arc<CompiledPolicy>>,
    index: HashMap<(Stage, Operation), ByNamespace>,
    node_readers: Vec<Arc<CompiledPolicy>>,
    pub(crate) waivers: Waivers,
    pub(crate) global_entries: HashMap<String, Arc<GlobalEntry>>,
}

#[derive(Debug, Default)]
struct ByNamespace {
    named: HashMap<String, ByKind>,
    any: ByKind,
    cluster_objects: ByKind,
}

/// Positions in [`PolicySet::policies`].
#[derive(Debug, Default)]
struct ByKind {
    named: HashMap<String, Vec<usize>>,
    any: Vec<usize>,
}

impl PolicySet {
    /// Sorts and indexes the policies.
    pub fn new(policies: impl IntoIterator<Item = Arc<CompiledPolicy>>) -> Self {
        let mut policies: Vec<_> = policies.into_iter().collect();
        policies.sort_by(|a, b| {
            let (a, b) = (a.normalized(), b.normalized());
            (a.order, &a.id.name, &a.id).cmp(&(b.order, &b.id.name, &b.id))
        });
        let mut index: HashMap<_, ByNamespace> = HashMap::new();
        for (position, policy) in policies.iter().enumerate() {
            for stage in Stage::ALL {
                for operation in
                    Operation::ALL.into_iter().filter(|operation| policy.runs_on(stage, *operation))
                {
                    index.entry((stage, operation)).or_default().insert(policy.normalized(), position);
                }
            }
        }
        let node_readers = policies.iter().filter(|policy| policy.reads_node()).cloned().collect();
        Self { policies, index, node_readers, ..Self::default() }
    }

    /// The same policies, under these waivers.
    pub fn with_waivers(self, waivers: impl IntoIterator<Item = Arc<CompiledWaiver>>) -> Self {
        Self { waivers: Waivers::new(waivers.into_iter().collect()), ..self }
    }

    /// The same policies, with these entries to read.
    pub fn with_global_entries(self, entries: impl IntoIterator<Item = Arc<GlobalEntry>>) -> Self {
        Self { global_entries: entries.into_iter().map(|it| (it.name.clone(), it)).collect(), ..self }
    }

    /// Every waiver, expired or not.
    pub fn waivers(&self) -> &[Arc<CompiledWaiver>] {
        &self.waivers.all
    }

    /// Every policy, in the order in which they run.
    pub fn policies(&self) -> &[Arc<CompiledPolicy>] {
        &self.policies
    }

    /// The policies with a rule that may read a Pod's Node.
    pub fn node_readers(&self) -> impl Iterator<Item = &CompiledPolicy> {
        self.node_readers.iter().map(Arc::as_ref)
    }

    /// The policies whose scope holds the request, in order.
    pub(crate) fn candidates(&self, stage: Stage, request: &Request<'_>) -> Vec<&CompiledPolicy> {
        let mut positions = self.covering(stage, request);
        if stage == Stage::Validate && PodChange::of(request).is_some() {
            let of_pods = PodChange::stands_for(request).into_iter().flat_map(|on_the_pod| {
                let has_a_check = |position: &usize| {
                    self.policies.get(*position).is_some_and(|policy| policy.checks_on(on_the_pod.operation))
                };
                self.covering(stage, &on_the_pod).into_iter().filter(has_a_check).collect::<Vec<_>>()
            });
            positions.extend(of_pods);
            positions.sort_unstable();
            positions.dedup();
        }
        positions.into_iter().filter_map(|position| self.policies.get(position)).map(Arc::as_ref).collect()
    }

    /// The positions of the policies that cover the request itself, in order.
    fn covering(&self, stage: Stage, request: &Request<'_>) -> Vec<usize> {
        let Some(index) = self.index.get(&(stage, request.operation)) else { return Vec::new() };
        let by_kind = match request.object_namespace() {
            Some(namespace) => [Some(&index.any), index.named.get(namespace)],
            None => [Some(&index.cluster_objects), None],
        };
        let lists = by_kind
            .into_iter()
            .flatten()
            .flat_map(|kinds| [Some(&kinds.any), kinds.named.get(&request.kind.kind)]);
        let mut positions: Vec<usize> = lists.flatten().flatten().copied().collect();
        positions.sort_unstable();
        positions.dedup();
        positions
            .retain(|position| self.policies.get(*position).is_some_and(|policy| policy.covers(request)));
        positions
    }
}

impl ByNamespace {
    fn insert(&mut self, policy: &Policy, position: usize) {
        match policy.listed_namespaces() {
            Some(listed) => {
                for name in listed {
                    self.named.entry(name.clone()).or_default().insert(policy, position);
                }
            }
            None => self.any.insert(policy, position),
        }
        if policy.scope.cluster_objects {
            self.cluster_objects.insert(policy, position);
        }
    }
}

impl ByKind {
    fn insert(&mut self, policy: &Policy, position: usize) {
        let of_rules = policy.rules.iter().flat_map(|rule| rule.resources.iter().flatten());
        for resource in policy.scope.resources.iter().flatten().chain(of_rules) {
            // Other subresources may be sent another kind than their parent's.
            let is_exact = resource.is_exact()
                && matches!(resource.subresource.as_str(), "" | "ephemeralcontainers" | "status");
            let list = if is_exact {
                self.named.entry(resource.kind().to_owned()).or_default()
            } else {
                &mut self.any
            };
            if list.last() != Some(&position) {
                list.push(position);
            }
        }
    }
}
