//! Rules that name an API version.
//!
//! Every version of a resource shows the same objects, so a rule for one version must also see the writes that use
//! another. The API server converts those, in a call of its own for each version that rules name. Only the rules that
//! name the version answer such a call. The others may not understand it, and have seen the write as it was sent.

use super::{CompiledPolicy, CompiledRule};
use crate::model::{Endpoint, Request, ResourceRule};

impl CompiledPolicy {
    /// Whether a rule for these resources is for this version of a resource in particular, by their versions or by the
    /// policy's conditions.
    pub fn names_version(&self, resources: &[ResourceRule], endpoint: Endpoint<'_>) -> bool {
        resources.iter().any(|it| it.version != "*" && it.matches(endpoint, &self.normalized().tenancy))
            || endpoint
                .version
                .is_some_and(|version| self.selected_versions(endpoint).any(|named| named == version))
    }

    /// A version of the request's kind that the policy names, if it does not name the request's own. Only an API server
    /// can convert the object to that.
    pub fn needs_conversion(&self, request: &Request<'_>) -> Option<String> {
        let endpoint = Endpoint::of(request);
        let rules = self.rules().filter(|rule| rule.operations.contains(&request.operation));
        let is_in_scope = self.normalized().may_name(endpoint.group, endpoint.payload)
            && self.covers_namespace(request.object_namespace());
        rules.filter(|_| is_in_scope).find_map(|rule| match &rule.resources {
            Some(resources)
                if resources.iter().any(|it| it.matches(endpoint, &self.normalized().tenancy)) =>
            {
                None
            }
            Some(resources) => {
                let any_version = Endpoint { version: None, ..endpoint };
                resources
                    .iter()
                    .find(|it| it.matches(any_version, &self.normalized().tenancy))
                    .map(|it| it.version.clone())
            }
            None if self.names_version(&[], endpoint) => None,
            None => self.selected_versions(endpoint).next(),
        })
    }

    fn selected_versions<'e>(&'e self, endpoint: Endpoint<'e>) -> impl Iterator<Item = String> {
        let Endpoint { group, payload, version, .. } = endpoint;
        self.select
            .iter()
            .flat_map(move |(test, _)| test.versions_of(group, payload, version.unwrap_or_default()))
    }

    pub(crate) fn has_a_rule_for_this_version(&self, request: &Request<'_>) -> bool {
        request.other_versions.is_empty()
            || self.checks.iter().any(|rule| self.checks_this_version(rule, request))
            || self.mutations.iter().any(|rule| self.mutates_this_version(rule, request))
    }

    /// Whether a check is to run in this call. It runs for each version that it names, since it may select other
    /// objects in each.
    pub(crate) fn checks_this_version(&self, rule: &CompiledRule, request: &Request<'_>) -> bool {
        request.other_versions.is_empty()
            || self.names_version(rule.resources.as_deref().unwrap_or_default(), Endpoint::of(request))
    }

    /// Whether a mutation is to run in this call. It runs only for the first of its versions, or it would do its work
    /// twice.
    pub(crate) fn mutates_this_version(&self, rule: &CompiledRule, request: &Request<'_>) -> bool {
        let has_run = |version: &String| {
            let endpoint = Endpoint { version: Some(version), ..Endpoint::of(request) };
            match &rule.resources {
                Some(resources) => {
                    resources.iter().any(|it| it.matches(endpoint, &self.normalized().tenancy))
                }
                None => self.names_version(&[], endpoint),
            }
        };
        self.checks_this_version(rule, request) && !request.other_versions.iter().any(has_run)
    }
}
