//! The dialects and the kinds that Stile has CRD types for.

use super::{Definition, Dialect, PolicyKind, Role};

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 4] = [Self::KUBEMOD, Self::KINITIRAS, Self::KYVERNO, Self::CEL];

    /// The dialect of KubeMod.
    pub const KUBEMOD: Self = Self("kubemod");
    /// The dialect of kinitiras.
    pub const KINITIRAS: Self = Self("kinitiras");
    /// The dialect of Kyverno.
    pub const KYVERNO: Self = Self("kyverno");
    /// The policies in CEL: those of `policies.kyverno.io`, and Kubernetes' own.
    pub const CEL: Self = Self("cel");
}

impl PolicyKind {
    /// Every kind that has a CRD, in the order of [`crate::crds`].
    pub const ALL: [Self; 25] = [
        Self::MOD_RULE,
        Self::CLUSTER_OVERRIDE_POLICY,
        Self::OVERRIDE_POLICY,
        Self::CLUSTER_VALIDATE_POLICY,
        Self::CLUSTER_POLICY,
        Self::POLICY,
        Self::POLICY_EXCEPTION,
        Self::GLOBAL_CONTEXT_ENTRY,
        Self::CLUSTER_CLEANUP_POLICY,
        Self::CLEANUP_POLICY,
        Self::DELETING_POLICY,
        Self::NAMESPACED_DELETING_POLICY,
        Self::GENERATING_POLICY,
        Self::NAMESPACED_GENERATING_POLICY,
        Self::VALIDATING_POLICY,
        Self::NAMESPACED_VALIDATING_POLICY,
        Self::MUTATING_POLICY,
        Self::NAMESPACED_MUTATING_POLICY,
        Self::IMAGE_VALIDATING_POLICY,
        Self::NAMESPACED_IMAGE_VALIDATING_POLICY,
        Self::CEL_POLICY_EXCEPTION,
        Self::POLICY_TEMPLATE,
        Self::CLUSTER_TEMPLATE_POLICY,
        Self::TEMPLATE_POLICY,
        Self::POLICY_WAIVER,
    ];

    /// Kubernetes' own kinds. In a cluster the API server runs them, so only Stile's commands read them.
    pub const BUILT_IN: [Self; 4] = [
        Self::VALIDATING_ADMISSION_POLICY,
        Self::VALIDATING_ADMISSION_POLICY_BINDING,
        Self::MUTATING_ADMISSION_POLICY,
        Self::MUTATING_ADMISSION_POLICY_BINDING,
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

    /// Kyverno's GlobalContextEntry.
    pub const GLOBAL_CONTEXT_ENTRY: Self = Self(&Definition {
        name: "GlobalContextEntry",
        group: "kyverno.io",
        versions: &["v2", "v2beta1", "v2alpha1"],
        plural: "globalcontextentries",
        is_namespaced: false,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Data,
    });

    /// Kyverno's ClusterCleanupPolicy.
    pub const CLUSTER_CLEANUP_POLICY: Self = Self(&Definition {
        name: "ClusterCleanupPolicy",
        group: "kyverno.io",
        versions: &["v2", "v2beta1"],
        plural: "clustercleanuppolicies",
        is_namespaced: false,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Policy,
    });

    /// Kyverno's CleanupPolicy.
    pub const CLEANUP_POLICY: Self = Self(&Definition {
        name: "CleanupPolicy",
        group: "kyverno.io",
        versions: &["v2", "v2beta1"],
        plural: "cleanuppolicies",
        is_namespaced: true,
        dialect: Some(Dialect::KYVERNO),
        role: Role::Policy,
    });

    /// Kyverno's DeletingPolicy.
    pub const DELETING_POLICY: Self = Self(&Definition {
        name: "DeletingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "deletingpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's NamespacedDeletingPolicy.
    pub const NAMESPACED_DELETING_POLICY: Self = Self(&Definition {
        name: "NamespacedDeletingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1"],
        plural: "namespaceddeletingpolicies",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's GeneratingPolicy.
    pub const GENERATING_POLICY: Self = Self(&Definition {
        name: "GeneratingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "generatingpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's NamespacedGeneratingPolicy.
    pub const NAMESPACED_GENERATING_POLICY: Self = Self(&Definition {
        name: "NamespacedGeneratingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1"],
        plural: "namespacedgeneratingpolicies",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's ValidatingPolicy.
    pub const VALIDATING_POLICY: Self = Self(&Definition {
        name: "ValidatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "validatingpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's NamespacedValidatingPolicy.
    pub const NAMESPACED_VALIDATING_POLICY: Self = Self(&Definition {
        name: "NamespacedValidatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1"],
        plural: "namespacedvalidatingpolicies",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's MutatingPolicy.
    pub const MUTATING_POLICY: Self = Self(&Definition {
        name: "MutatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "mutatingpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's NamespacedMutatingPolicy.
    pub const NAMESPACED_MUTATING_POLICY: Self = Self(&Definition {
        name: "NamespacedMutatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1"],
        plural: "namespacedmutatingpolicies",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's ImageValidatingPolicy.
    pub const IMAGE_VALIDATING_POLICY: Self = Self(&Definition {
        name: "ImageValidatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "imagevalidatingpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's NamespacedImageValidatingPolicy.
    pub const NAMESPACED_IMAGE_VALIDATING_POLICY: Self = Self(&Definition {
        name: "NamespacedImageValidatingPolicy",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1"],
        plural: "namespacedimagevalidatingpolicies",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Policy,
    });

    /// Kyverno's PolicyException for its policies in CEL.
    pub const CEL_POLICY_EXCEPTION: Self = Self(&Definition {
        name: "PolicyException",
        group: "policies.kyverno.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "policyexceptions",
        is_namespaced: true,
        dialect: Some(Dialect::CEL),
        role: Role::Waiver,
    });

    /// Kubernetes' ValidatingAdmissionPolicy.
    pub const VALIDATING_ADMISSION_POLICY: Self = Self(&Definition {
        name: "ValidatingAdmissionPolicy",
        group: "admissionregistration.k8s.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "validatingadmissionpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Bindable,
    });

    /// Kubernetes' ValidatingAdmissionPolicyBinding.
    pub const VALIDATING_ADMISSION_POLICY_BINDING: Self = Self(&Definition {
        name: "ValidatingAdmissionPolicyBinding",
        group: "admissionregistration.k8s.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "validatingadmissionpolicybindings",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Binding,
    });

    /// Kubernetes' MutatingAdmissionPolicy.
    pub const MUTATING_ADMISSION_POLICY: Self = Self(&Definition {
        name: "MutatingAdmissionPolicy",
        group: "admissionregistration.k8s.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "mutatingadmissionpolicies",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Bindable,
    });

    /// Kubernetes' MutatingAdmissionPolicyBinding.
    pub const MUTATING_ADMISSION_POLICY_BINDING: Self = Self(&Definition {
        name: "MutatingAdmissionPolicyBinding",
        group: "admissionregistration.k8s.io",
        versions: &["v1", "v1beta1", "v1alpha1"],
        plural: "mutatingadmissionpolicybindings",
        is_namespaced: false,
        dialect: Some(Dialect::CEL),
        role: Role::Binding,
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
