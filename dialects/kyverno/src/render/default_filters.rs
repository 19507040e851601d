//! What Kyverno's default configuration keeps from every rule, as far as a cluster needs that in order to work. A rule
//! that names such a request on purpose still runs on it.

use stile_api::kinds::{CONTROLLER_MANAGER, NODES_GROUP, PolicyKind};
use stile_api::kyverno::Rule;
use stile_engine::model::{Operation, ResourceRule};
use stile_engine::step::{Attribute, Condition};
use stile_lang::wildcard::matches;

use super::RuleContext;
use super::matching::{filters, kinds};

const NODE_PREFIX: &str = "system:node:";
/// The controller manager has an account for each controller, unless it is told to use its own.
const DEPLOYMENT_CONTROLLERS: [&str; 2] =
    ["system:serviceaccount:kube-system:deployment-controller", CONTROLLER_MANAGER];
/// A Node that joins reads the ConfigMap `cluster-info` there, which a controller must keep signing.
const KUBE_PUBLIC: &str = "kube-public";

/// Holds for all but the requests that the rule leaves alone.
pub(super) fn condition(rule: &Rule, context: &RuleContext<'_>) -> Condition {
    let patterns = kinds(&rule.match_);
    let reaches = |kind: &str| patterns.iter().any(|pattern| matches(pattern.kind(), kind));
    let names = |kind: &str| context.controllers.is_none() && patterns.iter().any(|it| it.kind() == kind);
    let mut exempt = Vec::new();

    let mut subjects = filters(&rule.match_).flat_map(|filter| &filter.subjects);
    if !subjects.any(|subject| subject.name == NODES_GROUP || subject.name.starts_with(NODE_PREFIX)) {
        let mut by_a_node = vec![Condition::Glob(Attribute::Group, vec![NODES_GROUP.to_owned()])];
        by_a_node.extend(reaches("Pod").then(|| writes_a_pod_that_runs().negated()));
        // A kubelet creates its own Node, so no mutation of new Nodes would ever run.
        by_a_node.extend((rule.mutate.is_some() && names("Node")).then(|| is("v1", "Node").negated()));
        exempt.push(Condition::All(by_a_node));
    }
    // The Deployment has been judged. Anyone can write an owner, so this goes by who asks.
    if reaches("ReplicaSet") && !names("ReplicaSet") {
        let controller = Condition::Glob(Attribute::User, DEPLOYMENT_CONTROLLERS.map(str::to_owned).into());
        exempt.push(Condition::All(vec![is("apps/v1", "ReplicaSet"), controller]));
    }
    let mut namespaces = filters(&rule.match_).flat_map(|it| &it.resources).flat_map(|it| &it.namespaces);
    let is_named = namespaces.any(|it| it == KUBE_PUBLIC) || context.header.match_.spells_out(KUBE_PUBLIC);
    if reaches("ConfigMap") && context.header.kind != PolicyKind::POLICY && !is_named {
        exempt
            .push(Condition::All(vec![is("v1", "ConfigMap"), Condition::Namespace(KUBE_PUBLIC.to_owned())]));
    }
    Condition::Unless(Box::new(Condition::Any(exempt)))
}

/// A kubelet writes only mirror Pods, which report what it runs already.
fn writes_a_pod_that_runs() -> Condition {
    Condition::All(vec![
        Condition::Resources(vec![ResourceRule::glob("", "v1", "Pod", "")]),
        Condition::Operations(vec![Operation::Create, Operation::Update]),
        Condition::AnnotationGlob("kubernetes.io/config.mirror".to_owned(), "*".to_owned()).negated(),
    ])
}

fn is(api_version: &str, kind: &str) -> Condition {
    Condition::Kind { api_version: api_version.to_owned(), kind: kind.to_owned() }
}
