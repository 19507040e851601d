//! A Pod can gain a container, change its resources or be removed through a subresource, which no rule for `pods` is
//! called for. Checks of Pods follow it there.

mod eviction;
mod resize;
mod trial_pods;

use super::{Exemption, Housekeeping};
use crate::model::Operation;
use crate::policy::{CompiledPolicy, CompiledRule, Rule};
use resize::Resize;

pub(crate) use eviction::judge_eviction;
pub(crate) use trial_pods::TrialPods;

/// A subresource to which checks of Pods follow a Pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodSubresource {
    /// `kubectl debug` adds a container there.
    EphemeralContainers,
    /// The resources of a running Pod change there.
    Resize,
    /// `kubectl drain` has a Pod deleted there.
    Eviction,
}

impl PodSubresource {
    /// The subresource as a webhook rule names it.
    pub fn path(self) -> &'static str {
        match self {
            Self::EphemeralContainers => "pods/ephemeralcontainers",
            Self::Resize => "pods/resize",
            Self::Eviction => "pods/eviction",
        }
    }

    /// The operation that the subresource takes.
    pub fn operation(self) -> Operation {
        if self == Self::Eviction { Operation::Create } else { Operation::Update }
    }
}

impl CompiledPolicy {
    /// The subresources that a rule of this policy also runs on, given that it is for Pods.
    pub fn pod_subresources(&self, rule: &Rule) -> Vec<PodSubresource> {
        let check = self.checks.iter().find(|check| check.field == rule.field && check.name == rule.name());
        let Some(check) = check.filter(|check| check.follows_pods) else { return Vec::new() };
        let mut subresources = Vec::new();
        if check.operations.iter().any(|operation| operation.can_be_patched()) {
            subresources.extend([PodSubresource::EphemeralContainers, PodSubresource::Resize]);
        }
        subresources.extend(guards_evictions(self, check).then_some(PodSubresource::Eviction));
        subresources
    }
}

fn guards_evictions(policy: &CompiledPolicy, rule: &CompiledRule) -> bool {
    rule.follows_pods
        && rule.operations.contains(&Operation::Delete)
        && Housekeeping::Eviction.exemption(policy, rule) != Exemption::Always
}
