//! Whether a request is in the scope of a policy, as far as can be told without reading the object.

use std::borrow::Cow;

use stile_api::kinds::{PolicyKind, is_policy_or_its_crd, is_spared_by_wildcards, plural_of};

use super::{CompiledPolicy, Kinds, Namespaces, Policy, tenancy};
use crate::model::{Operation, Request, Resource, Tenancy};

impl CompiledPolicy {
    /// Whether it covers objects of this namespace, or objects that have none.
    pub fn covers_namespace(&self, namespace: Option<&str>) -> bool {
        let Policy { tenancy, scope, .. } = self.normalized();
        if matches!(tenancy, Tenancy::Namespace(own) if namespace != Some(own)) {
            return false;
        }
        let Some(namespace) = namespace else { return scope.cluster_objects };
        match &scope.namespaces {
            Namespaces::All => true,
            Namespaces::Listed(listed) => listed.iter().any(|name| name == namespace),
            Namespaces::Matching { home, .. } => {
                home == namespace
                    || self.namespace_regex.as_ref().is_some_and(|regex| regex.is_match_unmetered(namespace))
            }
        }
    }

    pub(crate) fn covers_kind(&self, group: &str, kind: &str) -> bool {
        match &self.normalized().scope.kinds {
            Kinds::Any { .. } | Kinds::OfRules => true,
            Kinds::Named(named) => named.iter().any(|name| name.matches(group, kind)),
        }
    }

    /// Whether the request is in its scope. The object is not read.
    pub(crate) fn covers(&self, request: &Request<'_>) -> bool {
        let (group, kind) = (request.kind.group.as_str(), request.kind.kind.as_str());
        let is_parent = request.sub_resource.is_empty();
        let reaches_resource = match &self.normalized().scope.kinds {
            // The call may have been registered for another policy's sake.
            Kinds::Any { resources: Some(listed) } if !listed.iter().any(|plural| plural == "*") => {
                let plural = request.resource.as_ref().map(|it| Cow::from(&it.resource));
                let plural = plural.unwrap_or_else(|| plural_of(kind).into());
                let called = (&*plural, request.sub_resource.as_str());
                listed.iter().any(|path| path.split_once('/').unwrap_or((path, "")) == called)
                    && !is_policy_or_its_crd(group, kind, &request.name)
            }
            Kinds::Any { resources } => {
                let is_spared =
                    request.resource.as_ref().is_some_and(|Resource { group, resource, .. }| {
                        is_spared_by_wildcards(group, resource)
                            && !resources.iter().flatten().any(|listed| listed == resource)
                    });
                (is_parent && !is_spared || request.operation == Operation::Connect)
                    && !is_policy_or_its_crd(group, kind, &request.name)
            }
            Kinds::OfRules => {
                self.mutations.iter().any(|rule| rule.is_for(request))
                    || self.checks.iter().any(|rule| rule.is_for(request))
            }
            // A Pod sent to `pods/status` is not what a rule for Pods is about.
            Kinds::Named(_) => is_parent || request.has_a_payload_of_its_own(),
        };
        reaches_resource
            && !tenancy::is_kept_from(self.normalized(), request)
            && self.covers_kind(group, kind)
            && self.covers_namespace(request.object_namespace())
            && !self.is_exempt_in(request.selected_namespace())
            && !self.is_subject_of(request)
            && !self.spares_as_placeholder(request)
            && self.has_a_rule_for_this_version(request)
    }

    /// Whether it is kept out of a namespace that the cluster needs in order to recover.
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

    /// A policy never applies to itself, or it could forbid its own repair.
    fn is_subject_of(&self, request: &Request<'_>) -> bool {
        let id = &self.normalized().id;
        id.kind == request.kind.kind
            && id.name == request.name
            && id.namespace.as_deref() == request.object_namespace()
            && PolicyKind::find(&request.kind.group, id.kind).is_some()
    }
}
