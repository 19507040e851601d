//! How Stile learns of a rule's triggers: from a watch where a stored object tells all, and else from the webhook.

use stile_cluster::discovery::{Discovery, Served};
use stile_engine::model::{Endpoint, Input, Operation, Usage};
use stile_engine::policy::{BackgroundRule, Policy, Task};

/// Whether a rule that reads this much can act on a write only if it has the request.
pub fn needs_request(usage: &Usage, operation: Operation, is_for_a_subresource: bool) -> bool {
    is_for_a_subresource
        || !operation.can_be_patched()
        || [Input::Requester, Input::OldObject].into_iter().any(|input| usage.reads(input, &[]))
}

/// Whether the leader watches a rule's triggers. A synchronized object goes with its trigger, whatever the rule reads.
pub fn is_watched(rule: &BackgroundRule, usage: &Usage) -> bool {
    let mut operations = rule.rule.operations.iter().filter(|operation| operation.can_be_patched());
    match &rule.task {
        Task::Delete(_) => false,
        Task::Generate(generation) if generation.synchronizes => operations.next().is_some(),
        _ => operations.any(|operation| !needs_request(usage, *operation, false)),
    }
}

/// The resources whose stored objects may be triggers of a rule, each in the first version that the rule is for.
pub fn trigger_resources<'d>(
    policy: &Policy,
    rule: &BackgroundRule,
    discovery: &'d Discovery,
) -> Vec<(&'d Served, &'d str)> {
    let in_scope =
        discovery.served.iter().filter(|served| served.is_namespaced || policy.scope.cluster_objects);
    let reached = in_scope.filter_map(|served| {
        let is_for = |version: &&String| {
            let endpoint = Endpoint {
                group: &served.group,
                version: Some(version.as_str()),
                plural: &served.plural,
                subresource: "",
                payload: &served.kind,
                name: "",
                is_connection: false,
            };
            policy.resources_of(&rule.rule).iter().any(|it| it.matches(endpoint, &policy.tenancy))
        };
        Some((served, served.versions.iter().find(is_for)?.as_str()))
    });
    reached.collect()
}
