//! Kubernetes' own kinds.

use super::PolicyKind;
use crate::schema::Kind;

/// Whether a cluster cannot run or recover without writes to a resource, or it holds reports. A policy reaches
/// these only by name.
pub fn is_spared_by_wildcards(group: &str, plural: &str) -> bool {
    match group {
        "" => matches!(plural, "bindings" | "events" | "nodes"),
        "admissionregistration.k8s.io" | "authentication.k8s.io" | "authorization.k8s.io" => true,
        _ => matches!(group, "coordination.k8s.io" | "events.k8s.io" | "wgpolicyk8s.io"),
    }
}

/// Kubernetes no longer serves this cluster-scoped kind, so the table lacks it, but policies and files still name it.
const POD_SECURITY_POLICY: (&str, &str) = ("policy", "PodSecurityPolicy");

/// The API group and the name of each of Kubernetes' kinds that has a resource of its own.
pub fn built_in_kinds() -> impl Iterator<Item = (&'static str, &'static str)> {
    let kinds = Kind::all().chunk_by(|a, b| (a.group, a.name) == (b.group, b.name)).filter_map(<[_]>::first);
    kinds
        .filter(|kind| kind.plural.is_some())
        .map(|kind| (kind.group, kind.name))
        .chain([POD_SECURITY_POLICY])
}

/// Whether a kind is known to have no namespace. Kinds that are not built in count as namespaced.
pub fn is_cluster_scoped(group: &str, kind: &str) -> bool {
    match Kind::find(group, kind) {
        Some(kind) => !kind.is_namespaced,
        None if (group, kind) == POD_SECURITY_POLICY => true,
        None => PolicyKind::find(group, kind).is_some_and(|kind| !kind.is_namespaced()),
    }
}

/// Whether Kubernetes has a resource of this kind, or Stile installs one.
pub fn is_built_in(group: &str, kind: &str) -> bool {
    Kind::find(group, kind).is_some_and(|kind| kind.plural.is_some())
        || (group, kind) == POD_SECURITY_POLICY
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
    /// Where the payload is sent, as a webhook rule names it.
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

/// Whether a kind is one of [`SUBRESOURCE_PAYLOADS`].
pub fn is_subresource_payload(group: &str, kind: &str) -> bool {
    SUBRESOURCE_PAYLOADS.iter().any(|payload| (payload.group, payload.kind) == (group, kind))
}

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
