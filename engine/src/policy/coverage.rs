//! Whether a request is in the scope of a policy, as far as can be told without reading the object.

use stile_api::kinds::{PolicyKind, plural_of};

use super::{CompiledPolicy, Namespaces, Policy};
use crate::model::{Operation, Request, Resource, Tenancy};

impl CompiledPolicy {
    /// Whether the policy covers objects of this namespace, or objects that have none.
    pub fn covers_namespace(&self, namespace: Option<&str>) -> bool {
        let Policy { tenancy, scope, .. } = self.normalized();
        if matches!(tenancy, Tenancy::Namespace(own) if namespace != Some(own)) {
            return false;
        }
        let Some(namespace) = namespace else { return scope.cluster_objects };
        scope.match_.allows_name(namespace)
            && match &scope.namespaces {
                Namespaces::All => true,
                Namespaces::Listed(listed) => listed.iter().any(|name| name == namespace),
                Namespaces::Matching { home, .. } => {
                    home == namespace
                        || self
                            .namespace_regex
                            .as_ref()
                            .is_some_and(|regex| regex.is_match_unmetered(namespace))
                }
            }
    }

    /// Whether the request is in the policy's scope. The object is not read.
    pub(crate) fn covers(&self, request: &Request<'_>) -> bool {
        let Policy { scope, tenancy, .. } = self.normalized();
        let is_matched = match &scope.resources {
            Some(resources) => request.matches_any(resources, tenancy),
            None => self.rules().any(|rule| rule.is_for(request)),
        };
        // Two policies of a tenant could otherwise guard each other against an administrator.
        let deletes_a_policy = || {
            request.operation == Operation::Delete
                && PolicyKind::find(&request.kind.group, &request.kind.kind).is_some()
        };
        is_matched
            && (*tenancy == Tenancy::Cluster || !deletes_a_policy())
            && self.covers_namespace(request.object_namespace())
            && !self.is_exempt_in(request.selected_namespace())
            && !self.is_the_object_of(request)
            && !self.spares_as_placeholder(request)
            && self.has_a_rule_for_this_version(request)
    }

    /// Whether the policy is kept out of a namespace that the cluster needs in order to recover.
    pub fn is_exempt_in(&self, namespace: &str) -> bool {
        self.normalized().scope.exempt_namespaces.iter().any(|exempt| exempt == namespace)
    }

    /// What stands in for an invalid policy must keep nobody from repairing it, nor the cluster from recovering.
    fn spares_as_placeholder(&self, request: &Request<'_>) -> bool {
        self.normalized().rules.first().is_some_and(|rule| rule.placeholder.is_some()) && {
            let kind = &request.kind.kind;
            let (group, plural) = match &request.resource {
                Some(Resource { group, resource, .. }) => (group, resource.clone()),
                None => (&request.kind.group, plural_of(kind)),
            };
            stile_api::kinds::is_spared_by_placeholders(group, &plural, kind, &request.name)
        }
    }

    /// Whether the request writes this very policy. A policy never applies to itself, or it could forbid its own
    /// repair.
    fn is_the_object_of(&self, request: &Request<'_>) -> bool {
        let id = &self.normalized().id;
        (id.kind.name(), id.kind.group()) == (&request.kind.kind, &request.kind.group)
            && id.name == request.name
            && id.namespace.as_deref() == request.object_namespace()
    }
}
