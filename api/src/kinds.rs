//! Facts about kinds that must be known without asking a cluster.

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
        self.is_instance() || matches!(self, Self::PolicyTemplate | Self::PolicyWaiver)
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

/// The group and the version of an `apiVersion`. The core group is `""`.
pub fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// The name of a kind's resource, as Kubernetes makes it. Only a CRD can choose another.
pub fn plural_of(kind: &str) -> String {
    let singular = kind.to_ascii_lowercase();
    match singular.strip_suffix('y') {
        _ if singular == "endpoints" => singular,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if ["s", "x", "ch", "sh"].iter().any(|end| singular.ends_with(end)) => singular + "es",
        _ => singular + "s",
    }
}

/// Whether an object is a policy or the definition of a kind of policy. A policy that names no kinds
/// never applies to these, so that a bad one can always be repaired.
pub fn is_policy_or_its_crd(group: &str, kind: &str, name: &str) -> bool {
    PolicyKind::find(group, kind).is_some()
        || (group, kind) == ("apiextensions.k8s.io", "CustomResourceDefinition")
            && PolicyKind::ALL.iter().any(|kind| kind.crd_name() == name)
}

/// Whether a cluster cannot run or recover without writes to a resource, or it holds reports. A policy reaches
/// these only by name.
pub fn is_spared_by_wildcards(group: &str, plural: &str) -> bool {
    match group {
        "" => matches!(plural, "bindings" | "events" | "nodes"),
        "admissionregistration.k8s.io" | "authentication.k8s.io" | "authorization.k8s.io" => true,
        _ => matches!(group, "coordination.k8s.io" | "events.k8s.io" | "wgpolicyk8s.io"),
    }
}

/// The kinds that every cluster has in one API group.
struct BuiltIn {
    group: &'static str,
    namespaced: &'static [&'static str],
    cluster_scoped: &'static [&'static str],
}

const BUILT_IN: &[BuiltIn] = {
    type Kinds = &'static [&'static str];
    const fn of(group: &'static str, namespaced: Kinds, cluster_scoped: Kinds) -> BuiltIn {
        BuiltIn { group, namespaced, cluster_scoped }
    }
    &[
        of(
            "",
            &[
                "ConfigMap",
                "Endpoints",
                "Event",
                "LimitRange",
                "PersistentVolumeClaim",
                "Pod",
                "PodTemplate",
                "ReplicationController",
                "ResourceQuota",
                "Secret",
                "Service",
                "ServiceAccount",
            ],
            &["ComponentStatus", "Namespace", "Node", "NodeProxyOptions", "PersistentVolume"],
        ),
        of("apps", &["ControllerRevision", "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet"], &[]),
        of("authentication.k8s.io", &[], &["SelfSubjectReview", "TokenReview"]),
        of(
            "authorization.k8s.io",
            &[],
            &["SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"],
        ),
        of("autoscaling", &["HorizontalPodAutoscaler"], &[]),
        of("batch", &["CronJob", "Job"], &[]),
        of("certificates.k8s.io", &[], &["CertificateSigningRequest", "ClusterTrustBundle"]),
        of("coordination.k8s.io", &["Lease"], &[]),
        of("discovery.k8s.io", &["EndpointSlice"], &[]),
        of("events.k8s.io", &["Event"], &[]),
        of("networking.k8s.io", &["Ingress", "NetworkPolicy"], &["IPAddress", "IngressClass", "ServiceCIDR"]),
        of("node.k8s.io", &[], &["RuntimeClass"]),
        of("policy", &["PodDisruptionBudget"], &["PodSecurityPolicy"]),
        of("rbac.authorization.k8s.io", &["Role", "RoleBinding"], &["ClusterRole", "ClusterRoleBinding"]),
        of(
            "resource.k8s.io",
            &["ResourceClaim", "ResourceClaimTemplate"],
            &["DeviceClass", "DeviceTaintRule", "ResourceSlice"],
        ),
        of("scheduling.k8s.io", &[], &["PriorityClass"]),
        of(
            "storage.k8s.io",
            &["CSIStorageCapacity"],
            &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
        ),
    ]
};

/// The built-in API groups in which no kind has a namespace.
const CLUSTER_SCOPED_GROUPS: [&str; 6] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "storagemigration.k8s.io",
];

/// The API group and the name of each of Kubernetes' kinds that is known here by name.
pub fn built_in_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.iter().flat_map(|it| it.namespaced.iter().chain(it.cluster_scoped).map(|kind| (it.group, *kind)))
}

/// Whether a kind is known to have no namespace. Kinds that are not built in count as namespaced.
pub fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    match BUILT_IN.iter().find(|built_in| built_in.group == group) {
        Some(built_in) => built_in.cluster_scoped.contains(&kind),
        None if CLUSTER_SCOPED_GROUPS.contains(&group) => true,
        None => PolicyKind::find(group, kind).is_some_and(|kind| !kind.is_namespaced()),
    }
}

/// Whether every cluster has a kind, or Stile installs it.
pub fn is_built_in(group: &str, kind: &str) -> bool {
    built_in_kinds().any(|known| known == (group, kind))
        || CLUSTER_SCOPED_GROUPS.contains(&group)
        || PolicyKind::find(group, kind).is_some()
}

/// The kind of a suite for `stile test`. Suites are only ever files.
pub const SUITE_KIND: &str = "PolicyTest";
/// The API group of Kyverno's suites, and of the files that go with them.
pub const KYVERNO_SUITE_GROUP: &str = "cli.kyverno.io";

/// A kind that is sent to a subresource, and is not the kind of the parent.
#[derive(Clone, Copy, Debug)]
pub struct SubresourcePayload {
    /// The API group of the payload.
    pub group: &'static str,
    /// The kind of the payload.
    pub kind: &'static str,
    /// The API group of the parent.
    pub parent_group: &'static str,
    /// Where it is sent, as a webhook rule names it.
    pub resources: &'static [&'static str],
}

/// The built-in payloads. A policy reaches a subresource by naming one of these kinds.
pub const SUBRESOURCE_PAYLOADS: [SubresourcePayload; 11] = {
    const fn core(
        group: &'static str,
        kind: &'static str,
        at: &'static [&'static str],
    ) -> SubresourcePayload {
        SubresourcePayload { group, kind, parent_group: "", resources: at }
    }
    [
        core("", "Binding", &["pods/binding"]),
        core("", "NodeProxyOptions", &["nodes/proxy"]),
        core("", "PodAttachOptions", &["pods/attach"]),
        core("", "PodExecOptions", &["pods/exec"]),
        core("", "PodPortForwardOptions", &["pods/portforward"]),
        core("", "PodProxyOptions", &["pods/proxy"]),
        core("", "ServiceProxyOptions", &["services/proxy"]),
        core("authentication.k8s.io", "TokenRequest", &["serviceaccounts/token"]),
        core("policy", "Eviction", &["pods/eviction"]),
        core("autoscaling", "Scale", &["replicationcontrollers/scale"]),
        SubresourcePayload {
            group: "autoscaling",
            kind: "Scale",
            parent_group: "apps",
            resources: &["deployments/scale", "replicasets/scale", "statefulsets/scale"],
        },
    ]
};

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

    #[test]
    fn scope_depends_on_the_group() {
        assert!(is_cluster_scoped("", "Node"));
        assert!(!is_cluster_scoped("longhorn.io", "Node"));
        assert!(is_cluster_scoped("policy.kcloudlabs.io", "ClusterValidatePolicy"));
        assert!(!is_cluster_scoped("rbac.authorization.k8s.io", "Role"));
    }
}
