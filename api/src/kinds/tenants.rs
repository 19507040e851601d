//! What a tenant's policy does not reach without naming it.

use crate::schema::Kind;

/// The API group of roles and their bindings.
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

/// Whether a resource is one by which an administrator bounds a tenant.
pub fn bounds_tenants(group: &str, plural: &str) -> bool {
    group == RBAC_GROUP || group.is_empty() && matches!(plural, "limitranges" | "resourcequotas")
}

/// Whether Kubernetes itself serves an API group.
pub fn is_built_in_group(group: &str) -> bool {
    Kind::all().iter().any(|kind| kind.group == group)
}
