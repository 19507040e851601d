//! The entries for background rules that need the request itself. They fail open, and their route denies nothing.

use std::collections::BTreeSet;

use serde_json::Value;
use stile_engine::model::Tenancy;
use stile_engine::policy::{CompiledPolicy, Task};

use super::coverage::{ANY_VERSION, Calls};
use super::entries::{Entries, set};
use super::needs::{NamespaceSet, Need};
use super::targets::{Target, Targets};
use crate::background::needs_request;

/// The calls that background rules need. Tenants have an entry of their own, so they add none in other namespaces.
#[derive(Debug, Default)]
pub(super) struct BackgroundCalls {
    of_the_platform: Calls,
    of_tenants: Calls,
    tenants: BTreeSet<String>,
    /// The exempt namespaces that the platform's policies name.
    named_exempt: BTreeSet<String>,
}

impl BackgroundCalls {
    /// Adds the calls of one policy, and gives those kinds of its triggers that the cluster does not serve.
    pub(super) fn add<'p>(
        &mut self,
        compiled: &'p CompiledPolicy,
        targets: &mut Targets<'_, 'p>,
        is_ours: impl Fn(&Target<'_>) -> bool,
    ) -> Vec<String> {
        let (policy, mut unserved) = (compiled.normalized(), Vec::new());
        for (rule, usage) in compiled.background_rules() {
            for resource in policy.resources_of(&rule.rule) {
                let reached = targets.reached_by(resource);
                unserved.extend(reached.is_empty().then(|| resource.to_string()));
                let is_due = |target: &Target<'_>| {
                    !matches!(rule.task, Task::Delete(_))
                        && is_ours(target)
                        && target.is_open_to(resource, &policy.tenancy)
                        && (target.is_namespaced || policy.tenancy == Tenancy::Cluster)
                };
                for (target, _) in reached.iter().filter(|(target, _)| is_due(target)) {
                    let operations = rule.rule.operations.iter().copied().filter(|operation| {
                        target.takes(*operation)
                            && needs_request(&usage, *operation, target.resource.contains('/'))
                    });
                    for operation in operations {
                        let calls = if let Tenancy::Namespace(own) = &policy.tenancy {
                            self.tenants.insert(own.clone());
                            &mut self.of_tenants
                        } else {
                            self.named_exempt.extend(policy.scope.fails_open_in.map(str::to_owned));
                            &mut self.of_the_platform
                        };
                        let resource = [target.group, ANY_VERSION, target.resource].map(str::to_owned);
                        calls.entry(resource.into()).or_default().insert(operation);
                    }
                }
            }
        }
        unserved
    }
}

impl Entries<'_> {
    pub(super) fn for_background(&self, calls: &BackgroundCalls) -> Vec<Value> {
        let exempt = &self.options.exempt_namespaces;
        let tenants = &calls.tenants - exempt;
        let of_tenants = (!tenants.is_empty()).then_some((
            "background-tenants",
            "background/tenants",
            &calls.of_tenants,
            NamespaceSet::Only(tenants),
        ));
        let everywhere = NamespaceSet::AllBut(exempt - &calls.named_exempt);
        let of_the_platform = (!calls.of_the_platform.is_empty()).then_some((
            "background",
            "background",
            &calls.of_the_platform,
            everywhere,
        ));
        let entries = of_the_platform.into_iter().chain(of_tenants).map(|(name, path, calls, namespaces)| {
            let mut entry = self.entry(name, path, &Need::default(), calls);
            set(&mut entry, "namespaceSelector", self.namespace_selector(&namespaces, &[]));
            entry
        });
        entries.collect()
    }
}
