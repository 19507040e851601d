//! Keeps a tenant's policy away from what bounds the tenant, unless it names that, and from the deletion of policies.

use stile_api::kinds::{PolicyKind, bounds_tenants, plural_of};
use stile_lang::wildcard::has_wildcard;

use super::{Kinds, Policy};
use crate::model::{KindPattern, Operation, Request, Tenancy, is_reached};

/// Whether a policy's tenancy keeps it from a resource that it would otherwise apply to: through one of its
/// patterns or, with none, through its scope.
pub fn is_beyond_tenancy(policy: &Policy, pattern: Option<&KindPattern>, group: &str, plural: &str) -> bool {
    let is_unnamed = match pattern {
        Some(pattern) => has_wildcard(&pattern.kind),
        None => matches!(policy.scope.kinds, Kinds::Any { .. }),
    };
    policy.tenancy != Tenancy::Cluster && is_unnamed && bounds_tenants(group, plural)
}

/// Whether a tenant's policy is kept from a request, whatever the patterns of its rules.
pub(crate) fn is_kept_from(policy: &Policy, request: &Request<'_>) -> bool {
    // Two policies could otherwise guard each other against an administrator.
    let deletes_a_policy = || {
        request.operation == Operation::Delete
            && PolicyKind::find(&request.kind.group, &request.kind.kind).is_some()
    };
    policy.tenancy != Tenancy::Cluster
        && (deletes_a_policy() || matches!(policy.scope.kinds, Kinds::Any { .. }) && writes_a_bound(request))
}

/// Whether any of a tenant's patterns is for a request.
pub(crate) fn tenants_patterns_reach(patterns: &[KindPattern], request: &Request<'_>) -> bool {
    patterns.iter().any(|pattern| {
        is_reached(request, std::slice::from_ref(pattern))
            && !(has_wildcard(&pattern.kind) && writes_a_bound(request))
    })
}

fn writes_a_bound(request: &Request<'_>) -> bool {
    match &request.resource {
        Some(resource) => bounds_tenants(&resource.group, &resource.resource),
        None => bounds_tenants(&request.kind.group, &plural_of(&request.kind.kind)),
    }
}
