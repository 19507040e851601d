//! Extends a policy about Pods to the controllers that make them. The expressions stay as they are: they are shown a
//! controller with the `metadata` and the `spec` of its pod template.

use stile_api::cel::{Autogen, MatchResources};
use stile_api::kinds::{WORKLOADS, Workload, plural_of};
use stile_dialect::components::{is_a_deployments_replica_set, is_a_replica_set_of_a_deployment};
use stile_dialect::{Findings, suggestion};
use stile_engine::model::{Code, ResourceRule};
use stile_engine::step::Condition;

const FIELD: &str = "spec.autogen.podControllers.controllers";

/// The controllers that a policy covers besides Pods.
pub(super) struct Controllers(Vec<Workload>);

impl Controllers {
    pub(super) fn of(
        constraints: Option<&MatchResources>,
        autogen: Option<&Autogen>,
        findings: &mut Findings,
    ) -> Self {
        let listed = autogen.and_then(|it| it.pod_controllers.as_ref()?.controllers.as_ref());
        if !constraints.is_some_and(is_for_all_pods) {
            if listed.is_some_and(|listed| !listed.is_empty()) {
                let warning = "has no effect: the policy needs one resource rule, for just v1 pods, with no names, selectors or exclusions";
                findings.flag(Code::NoEffect, FIELD, warning);
            }
            return Self(Vec::new());
        }
        let Some(listed) = listed else {
            return Self(WORKLOADS.into_iter().filter(|it| !it.group.is_empty()).collect());
        };
        let plurals = WORKLOADS.map(|workload| plural_of(workload.kind));
        for (position, name) in listed.iter().enumerate().filter(|(_, name)| !plurals.contains(name)) {
            let hint = suggestion(&name.to_lowercase(), plurals.iter().map(String::as_str));
            findings.flag(
                Code::NoEffect,
                format!("{FIELD}[{position}]"),
                format!("has no effect: it is no controller of Pods{hint}"),
            );
        }
        Self(WORKLOADS.into_iter().filter(|workload| listed.contains(&plural_of(workload.kind))).collect())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn resources(&self) -> impl Iterator<Item = ResourceRule> {
        self.0.iter().map(|workload| ResourceRule::glob(workload.group, "v1", workload.kind, ""))
    }

    /// The ReplicaSets that are left to their Deployment, if the policy covers any.
    pub(super) fn spared(&self, mutates: bool) -> Option<Condition> {
        let spared = if mutates { is_a_replica_set_of_a_deployment } else { is_a_deployments_replica_set };
        self.0.iter().any(|workload| workload.kind == "ReplicaSet").then(spared)
    }
}

/// A name or a label of a Pod says nothing of its controller.
fn is_for_all_pods(constraints: &MatchResources) -> bool {
    let [rule] = constraints.resource_rules.as_slice() else { return false };
    let selectors = constraints.namespace_selector.iter().chain(&constraints.object_selector);
    let selects = selectors.into_iter().any(|it| {
        it.match_labels.iter().any(|labels| !labels.is_empty())
            || it.match_expressions.iter().any(|tests| !tests.is_empty())
    });
    rule.api_groups == [""]
        && rule.api_versions == ["v1"]
        && rule.resources == ["pods"]
        && rule.resource_names.is_empty()
        && constraints.exclude_resource_rules.is_empty()
        && !selects
}
