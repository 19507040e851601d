//! What Kyverno's default configuration keeps from every rule, as far as a cluster needs that in order to work. A rule
//! that names such a request on purpose still runs on it.

use stile_api::kinds::{NODES_GROUP, PolicyKind};
use stile_api::kyverno::Rule;
use stile_dialect::KUBE_PUBLIC;
use stile_dialect::components::{is_a_deployments_replica_set, is_a_mirror_pod, is_by_a_kubelet, is_kind};
use stile_engine::model::{Operation, ResourceRule};
use stile_engine::step::Condition;
use stile_lang::wildcard::matches;

use super::RuleContext;
use super::matching::{filters, kinds};

const NODE_PREFIX: &str = "system:node:";

/// Holds for all but the requests that the rule leaves alone.
pub(super) fn condition(rule: &Rule, context: &RuleContext<'_>) -> Condition {
    let patterns = kinds(&rule.match_);
    let reaches = |kind: &str| patterns.iter().any(|pattern| matches(pattern.kind(), kind));
    let names = |kind: &str| context.controllers.is_none() && patterns.iter().any(|it| it.kind() == kind);
    let mut exempt = Vec::new();

    let mut subjects = filters(&rule.match_).flat_map(|filter| &filter.subjects);
    if !subjects.any(|subject| subject.name == NODES_GROUP || subject.name.starts_with(NODE_PREFIX)) {
        let mut by_a_node = vec![is_by_a_kubelet()];
        by_a_node.extend(reaches("Pod").then(|| writes_a_pod_that_runs().negated()));
        // A kubelet creates its own Node, so no mutation of new Nodes would ever run.
        by_a_node.extend((rule.mutate.is_some() && names("Node")).then(|| is_kind("v1", "Node").negated()));
        exempt.push(Condition::All(by_a_node));
    }
    exempt.extend((reaches("ReplicaSet") && !names("ReplicaSet")).then(is_a_deployments_replica_set));
    let mut namespaces = filters(&rule.match_).flat_map(|it| &it.resources).flat_map(|it| &it.namespaces);
    let is_named = namespaces.any(|it| it == KUBE_PUBLIC) || context.header.match_.spells_out(KUBE_PUBLIC);
    if reaches("ConfigMap") && context.header.kind != PolicyKind::POLICY && !is_named {
        exempt.push(Condition::All(vec![
            is_kind("v1", "ConfigMap"),
            Condition::Namespace(KUBE_PUBLIC.to_owned()),
        ]));
    }
    Condition::Unless(Box::new(Condition::Any(exempt)))
}

/// A kubelet writes only mirror Pods, which report what it runs already.
fn writes_a_pod_that_runs() -> Condition {
    Condition::All(vec![
        Condition::Resources(vec![ResourceRule::glob("", "v1", "Pod", "")]),
        Condition::Operations(vec![Operation::Create, Operation::Update]),
        is_a_mirror_pod().negated(),
    ])
}
