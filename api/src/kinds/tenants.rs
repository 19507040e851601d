//! What a tenant's policy reaches without naming it.

use crate::schema::Kind;

/// The API group of roles and their bindings.
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Whether a resource is one by which an administrator bounds a tenant.
pub fn bounds_tenants(group: &str, plural: &str) -> bool {
    group == RBAC_GROUP || group.is_empty() && matches!(plural, "limitranges" | "resourcequotas")
}

/// Whether a resource holds a namespace's applications: a custom one, or a built-in one that the `edit` role may write.
pub fn is_application_resource(group: &str, plural: &str) -> bool {
    let plurals: &[&str] = match group {
        "" => &[
            "configmaps",
            "persistentvolumeclaims",
            "pods",
            "replicationcontrollers",
            "secrets",
            "serviceaccounts",
            "services",
        ],
        "apps" => &["daemonsets", "deployments", "replicasets", "statefulsets"],
        "autoscaling" => &["horizontalpodautoscalers"],
        "batch" => &["cronjobs", "jobs"],
        "networking.k8s.io" => &["ingresses", "networkpolicies"],
        "policy" => &["poddisruptionbudgets"],
        _ => return !is_built_in_group(group),
    };
    plurals.contains(&plural)
}

/// Whether Kubernetes itself serves an API group.
pub fn is_built_in_group(group: &str) -> bool {
    Kind::all().iter().any(|kind| kind.group == group)
}
