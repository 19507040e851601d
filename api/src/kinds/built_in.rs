//! Kubernetes' own kinds.

use super::PolicyKind;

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
    fn scope_depends_on_the_group() {
        assert!(is_cluster_scoped("", "Node"));
        assert!(!is_cluster_scoped("longhorn.io", "Node"));
        assert!(is_cluster_scoped("policy.kcloudlabs.io", "ClusterValidatePolicy"));
        assert!(!is_cluster_scoped("rbac.authorization.k8s.io", "Role"));
    }
}
