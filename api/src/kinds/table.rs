//! The dialects and the kinds that Stile has CRD types for.

use super::{Definition, Dialect, PolicyKind, Role};

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 3] = [Self::KUBEMOD, Self::KINITIRAS, Self::KYVERNO];

    /// The dialect of KubeMod.
    pub const KUBEMOD: Self = Self("kubemod");
    /// The dialect of kinitiras.
    pub const KINITIRAS: Self = Self("kinitiras");
    /// The dialect of Kyverno.
    pub const KYVERNO: Self = Self("kyverno");
}

impl PolicyKind {
    /// Every kind, in the order of [`crate::crds`].
    pub const ALL: [Self; 11] = [
        Self::MOD_RULE,
        Self::CLUSTER_OVERRIDE_POLICY,
        Self::OVERRIDE_POLICY,
        Self::CLUSTER_VALIDATE_POLICY,
        Self::CLUSTER_POLICY,
        Self::POLICY,
        Self::POLICY_EXCEPTION,
        Self::POLICY_TEMPLATE,
        Self::CLUSTER_TEMPLATE_POLICY,
        Self::TEMPLATE_POLICY,
        Self::POLICY_WAIVER,
    ];

    /// KubeMod's ModRule.
    pub const MOD_RULE: Self = Self(&Definition {
        name: "ModRule",
        group: "api.kubemod.io",
        versions: &["v1beta1"],
        plural: "modrules",
        is_namespaced: true,
        dialect: Some(Dialect::KUBEMOD),
        role: Role::Policy,
    });

    /// kinitiras's ClusterOverridePolicy.
    pub const CLUSTER_OVERRIDE_POLICY: Self = Self(&Definition {
        name: "ClusterOverridePolicy",
        group: "policy.kcloudlabs.io",
        versions: &["v1alpha1"],
        plural: "clusteroverridepolicies",
        is_namespaced: false,
        dialect: Some(Dialect::KINITIRAS),
        role: Role::Policy,
    });

    /// kinitiras's OverridePolicy.
    pub const OVERRIDE_POLICY: Self = Self(&Definition {
        name: "OverridePolicy",
        group: "policy.kcloudlabs.io",
        versions: &["v1alpha1"],
        plural: "overridepolicies",
        is_namespaced: true,
        dialect: Some(Dialect::KINITIRAS),
        role: Role::Policy,
    });

    /// kinitiras's ClusterValidatePolicy.
    pub const CLUSTER_VALIDATE_POLICY: Self = Self(&Definition {
        name: "ClusterValidatePolicy",
        group: "policy.kcloudlabs.io",
        versions: &["v1alpha1"],
        plural: "clustervalidatepolicies",
        is_namespaced: false,
        dialect: Some(Dialect::KINITIRAS),
        role: Role::Policy,
    });

    /// Kyverno's ClusterPolicy.
    pub const CLUSTER_POLICY: Self = Self(&Definition {
        name: "ClusterPolicy",
        group: "kyverno.io",
        versions: &["v1", "v2beta1"],
        plural: "clusterpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Policy,
    });

    /// Kyverno's Policy.
    pub const POLICY: Self = Self(&Definition {
        name: "Policy",
        group: "kyverno.io",
        versions: &["v1", "v2beta1"],
        plural: "policies",
        is_namespaced: true,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Policy,
    });

    /// Kyverno's PolicyException.
    pub const POLICY_EXCEPTION: Self = Self(&Definition {
        name: "PolicyException",
        group: "kyverno.io",
        versions: &["v2", "v2beta1"],
        plural: "policyexceptions",
        is_namespaced: true,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Waiver,
    });

    /// Stile's PolicyTemplate.
    pub const POLICY_TEMPLATE: Self = Self(&Definition {
        name: "PolicyTemplate",
        group: "stile.dev",
        versions: &["v1alpha1"],
        plural: "policytemplates",
        is_namespaced: false,
        dialect: None,
        role: Role::Template,
    });

    /// Stile's ClusterTemplatePolicy.
    pub const CLUSTER_TEMPLATE_POLICY: Self = Self(&Definition {
        name: "ClusterTemplatePolicy",
        group: "stile.dev",
        versions: &["v1alpha1"],
        plural: "clustertemplatepolicies",
        is_namespaced: false,
        dialect: None,
        role: Role::Instance,
    });

    /// Stile's TemplatePolicy.
    pub const TEMPLATE_POLICY: Self = Self(&Definition {
        name: "TemplatePolicy",
        group: "stile.dev",
        versions: &["v1alpha1"],
        plural: "templatepolicies",
        is_namespaced: true,
        dialect: None,
        role: Role::Instance,
    });

    /// Stile's PolicyWaiver.
    pub const POLICY_WAIVER: Self = Self(&Definition {
        name: "PolicyWaiver",
        group: "stile.dev",
        versions: &["v1alpha1"],
        plural: "policywaivers",
        is_namespaced: false,
        dialect: None,
        role: Role::Waiver,
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_of_policy_kinds_agrees_with_the_crds() {
        let crds = crate::crds();
        assert_eq!(crds.len(), PolicyKind::ALL.len());
        for (kind, crd) in PolicyKind::ALL.into_iter().zip(crds) {
            assert_eq!(Some(kind.crd_name()), crd.metadata.name);
            assert_eq!(
                (kind.name(), kind.is_namespaced()),
                (&*crd.spec.names.kind, crd.spec.scope == "Namespaced")
            );
            let served: Vec<_> =
                crd.spec.versions.iter().filter(|it| it.served).map(|it| &*it.name).collect();
            assert_eq!(served, kind.0.versions, "{kind}");
        }
    }
}
