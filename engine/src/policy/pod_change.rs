//! A new ephemeral container, or a resize: which checks of Pods judge it, and as what.

use super::{CompiledPolicy, CompiledRule};
use crate::model::{Input, Operation, PodChange, Request};

impl PodChange {
    /// The requests whose checks follow the Pod here. A check that runs only on CREATE relies on the spec being fixed.
    pub(crate) fn stands_for<'r>(request: &Request<'r>) -> [Request<'r>; 2] {
        [Operation::Update, Operation::Create].map(|operation| on_the_pod(request, operation))
    }

    /// The operations on the Pod itself that a check is for. There are none if it names the subresource, and so runs as
    /// written.
    pub(crate) fn operations(
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        request: &Request<'_>,
    ) -> Vec<Operation> {
        let is_for = |request: &Request<'_>| rule.is_for(request) && policy.covers(request);
        if is_for(request) || !rule.follows_pods {
            return Vec::new();
        }
        Self::stands_for(request).into_iter().filter(is_for).map(|request| request.operation).collect()
    }

    /// Whether the outcome of a check may depend on what the request changes.
    pub(crate) fn bears_on(self, policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
        let reads = |key| policy.depends_on(rule, Input::Object, &["spec", key]);
        match self {
            Self::Debug => reads("ephemeralContainers") || policy.depends_on(rule, Input::Images, &[]),
            Self::Resize => ["containers", "initContainers", "resources"].into_iter().any(reads),
        }
    }

    /// Whether a check refuses an update for being made, and not for a fault of the Pod that the stored one could have.
    pub(crate) fn is_locked_by(policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
        let reads_the_spec =
            policy.depends_on(rule, Input::Object, &["spec"]) || policy.depends_on(rule, Input::Images, &[]);

        rule.is_placeholder()
            || policy.depends_on(rule, Input::Subresource, &[])
            || !reads_the_spec
                && (rule.properties.denies_the_update || rule.usage.depends_on(Input::Requester, &[]))
    }
}

/// A request to one of a Pod's subresources, as if it were this operation on the Pod itself.
pub(crate) fn on_the_pod<'r>(request: &Request<'r>, operation: Operation) -> Request<'r> {
    Request { sub_resource: String::new(), operation, ..request.clone() }
}
