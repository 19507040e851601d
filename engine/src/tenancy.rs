//! Keeps a tenant's wildcards to applications and custom resources, and so away from what bounds the tenant.

use stile_api::kinds::{SUBRESOURCE_PAYLOADS, bounds_tenants, is_application_resource, plural_of};
use stile_api::normalized::{KindPattern, Kinds, Policy, Reach};
use stile_lang::wildcard::has_wildcard;

use crate::{Request, endpoint};

/// Whether a policy's reach keeps it from a resource that it would otherwise apply to: through one of its
/// patterns or, with none, through its scope.
pub fn is_beyond_reach(policy: &Policy, pattern: Option<&KindPattern>, group: &str, plural: &str) -> bool {
    match (&policy.reach, pattern, &policy.scope.kinds) {
        (Reach::Cluster, ..) | (_, None, Kinds::Named(_) | Kinds::OfRules) => false,
        (_, Some(pattern), _) => !is_open_to(pattern, group, plural),
        // The administrator chooses what is listed, and the author's rights are checked for each entry.
        (_, None, Kinds::Any { resources }) => {
            let is_listed = || resources.iter().flatten().any(|path| path.split('/').next() == Some(plural));
            !is_application_resource(group, plural) && (bounds_tenants(group, plural) || !is_listed())
        }
    }
}

/// Whether a request is beyond the scope of a tenant's policy that names no kinds.
pub(crate) fn is_beyond_a_kindless_policy(policy: &Policy, request: &Request<'_>) -> bool {
    policy.reach != Reach::Cluster
        && !resource_passes(request, |group, plural| !is_beyond_reach(policy, None, group, plural))
}

/// Whether any of a tenant's patterns is for a request.
pub(crate) fn tenants_patterns_reach(patterns: &[KindPattern], request: &Request<'_>) -> bool {
    patterns.iter().any(|pattern| {
        endpoint::is_reached(request, std::slice::from_ref(pattern))
            && resource_passes(request, |group, plural| is_open_to(pattern, group, plural))
    })
}

fn is_open_to(pattern: &KindPattern, group: &str, plural: &str) -> bool {
    !has_wildcard(&pattern.kind) || is_application_resource(group, plural)
}

/// Tests the API group and the plural of the resource that a request writes to.
fn resource_passes(request: &Request<'_>, test: impl Fn(&str, &str) -> bool) -> bool {
    if let Some(resource) = &request.resource {
        return test(&resource.group, &resource.resource);
    }
    // An object from a file may be on its way to any place that takes its kind.
    let (group, kind) = (request.kind.group.as_str(), request.kind.kind.as_str());
    let mut payloads = SUBRESOURCE_PAYLOADS.iter().filter(|it| (it.group, it.kind) == (group, kind));
    test(group, &plural_of(kind))
        || payloads.any(|payload| {
            let mut places = payload.resources.iter().filter_map(|place| place.split_once('/'));
            places.any(|(plural, _)| test(payload.parent_group, plural))
        })
}
