//! The kinds that Stile reads.

use kube::Resource;
use kube::core::ApiResource;

use crate::{kinitiras, kubemod, kyverno, stile};

/// A kind of policy, or of what bears on policies: a template or a waiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PolicyKind {
    /// `api.kubemod.io`.
    ModRule,
    /// `policy.kcloudlabs.io`.
    ClusterOverridePolicy,
    /// `policy.kcloudlabs.io`.
    OverridePolicy,
    /// `policy.kcloudlabs.io`.
    ClusterValidatePolicy,
    /// `kyverno.io`.
    ClusterPolicy,
    /// `kyverno.io`.
    Policy,
    /// `kyverno.io`.
    PolicyException,
    /// `stile.dev`.
    PolicyTemplate,
    /// `stile.dev`.
    ClusterTemplatePolicy,
    /// `stile.dev`.
    TemplatePolicy,
    /// `stile.dev`.
    PolicyWaiver,
}

impl PolicyKind {
    /// Every kind, in the order of [`crate::crds`].
    pub const ALL: [Self; 11] = [
        Self::ModRule,
        Self::ClusterOverridePolicy,
        Self::OverridePolicy,
        Self::ClusterValidatePolicy,
        Self::ClusterPolicy,
        Self::Policy,
        Self::PolicyException,
        Self::PolicyTemplate,
        Self::ClusterTemplatePolicy,
        Self::TemplatePolicy,
        Self::PolicyWaiver,
    ];

    /// The kind of policy with this API group and name, if there is one.
    pub fn find(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.name() == kind && known.resource().group == group)
    }

    /// The value of `kind`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ModRule => "ModRule",
            Self::ClusterOverridePolicy => "ClusterOverridePolicy",
            Self::OverridePolicy => "OverridePolicy",
            Self::ClusterValidatePolicy => "ClusterValidatePolicy",
            Self::ClusterPolicy => "ClusterPolicy",
            Self::Policy => "Policy",
            Self::PolicyException => "PolicyException",
            Self::PolicyTemplate => "PolicyTemplate",
            Self::ClusterTemplatePolicy => "ClusterTemplatePolicy",
            Self::TemplatePolicy => "TemplatePolicy",
            Self::PolicyWaiver => "PolicyWaiver",
        }
    }

    /// Its group, version and plural.
    pub fn resource(self) -> ApiResource {
        fn of<K: Resource<DynamicType = ()>>() -> ApiResource {
            ApiResource::erase::<K>(&())
        }
        match self {
            Self::ModRule => of::<kubemod::ModRule>(),
            Self::ClusterOverridePolicy => of::<kinitiras::ClusterOverridePolicy>(),
            Self::OverridePolicy => of::<kinitiras::OverridePolicy>(),
            Self::ClusterValidatePolicy => of::<kinitiras::ClusterValidatePolicy>(),
            Self::ClusterPolicy => of::<kyverno::ClusterPolicy>(),
            Self::Policy => of::<kyverno::Policy>(),
            Self::PolicyException => of::<kyverno::PolicyException>(),
            Self::PolicyTemplate => of::<stile::PolicyTemplate>(),
            Self::ClusterTemplatePolicy => of::<stile::ClusterTemplatePolicy>(),
            Self::TemplatePolicy => of::<stile::TemplatePolicy>(),
            Self::PolicyWaiver => of::<stile::PolicyWaiver>(),
        }
    }

    /// Whether its CRD serves this version.
    pub fn has_version(self, version: &str) -> bool {
        version == self.resource().version
            || matches!(self, Self::ClusterPolicy | Self::Policy | Self::PolicyException)
                && version == kyverno::SECOND_VERSION
    }

    /// The name of its CustomResourceDefinition.
    pub fn crd_name(self) -> String {
        let resource = self.resource();
        format!("{}.{}", resource.plural, resource.group)
    }

    /// Whether its objects live in a namespace.
    pub fn is_namespaced(self) -> bool {
        matches!(
            self,
            Self::ModRule
                | Self::OverridePolicy
                | Self::Policy
                | Self::PolicyException
                | Self::TemplatePolicy
        )
    }

    /// Whether Stile defined it, so that no other engine can own it.
    pub fn is_own(self) -> bool {
        self.dialect().is_none()
    }

    /// Whether it fills in a template.
    pub fn is_instance(self) -> bool {
        matches!(self, Self::ClusterTemplatePolicy | Self::TemplatePolicy)
    }

    /// Whether it comes to rules that run on objects.
    pub fn has_rules(self) -> bool {
        !matches!(self, Self::PolicyException | Self::PolicyTemplate | Self::PolicyWaiver)
    }
}

/// Whether an object is a policy or the definition of a kind of policy. A policy that names no kinds
/// never applies to these, so that a bad one can always be repaired.
pub fn is_policy_or_its_crd(group: &str, kind: &str, name: &str) -> bool {
    PolicyKind::find(group, kind).is_some()
        || (group, kind) == ("apiextensions.k8s.io", "CustomResourceDefinition")
            && PolicyKind::ALL.iter().any(|kind| kind.crd_name() == name)
}

/// The kind of a suite for `stile test`. Suites are only ever files.
pub const SUITE_KIND: &str = "PolicyTest";
/// The API group of Kyverno's suites, and of the files that go with them.
pub const KYVERNO_SUITE_GROUP: &str = "cli.kyverno.io";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_policy_kinds_agrees_with_the_crds() {
        let from_table: Vec<_> = PolicyKind::ALL
            .iter()
            .map(|kind| (kind.crd_name(), kind.name().to_owned(), kind.is_namespaced()))
            .collect();
        let from_crds: Vec<_> = crate::crds()
            .into_iter()
            .map(|crd| (crd.metadata.name.unwrap(), crd.spec.names.kind, crd.spec.scope == "Namespaced"))
            .collect();
        assert_eq!(from_table, from_crds);
    }
}
