//! Which resources and subresources a [`KindPattern`] reaches, for requests and for their registration alike.

use std::fmt;

use serde::Serialize;
use stile_api::kinds::{SUBRESOURCE_PAYLOADS, is_policy_or_its_crd, is_spared_by_wildcards, plural_of};
use stile_lang::wildcard::{has_wildcard, matches};

use super::Request;

/// A place in the API server that takes writes.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint<'e> {
    /// The API group of the resource.
    pub group: &'e str,
    /// None stands for any.
    pub version: Option<&'e str>,
    /// Such as `pods`. Empty if it is not known.
    pub plural: &'e str,
    /// Empty for the resource itself.
    pub subresource: &'e str,
    /// The kind that is sent there.
    pub payload: &'e str,
    /// The name of the object, if there is one.
    pub name: &'e str,
}

impl<'e> Endpoint<'e> {
    /// Where a request is going. For an object from a file, that is where its kind is created.
    pub(crate) fn of(request: &'e Request<'_>) -> Self {
        let own = Self { subresource: &request.sub_resource, ..place_of_kind(request) };
        request.resource.as_ref().map_or(own, |resource| Self {
            group: &resource.group,
            version: Some(&resource.version),
            plural: &resource.resource,
            ..own
        })
    }

    /// Whether the pattern is for this place.
    pub fn is_reached_by(&self, pattern: &KindPattern) -> bool {
        let is_parents_kind = !self.has_a_payload_of_its_own();
        let is_named = match is_parents_kind {
            true => matches(&pattern.kind, self.payload),
            // A request does not tell the kind of the parent.
            false => pattern.kind == "*" || plural_of(&pattern.kind) == self.plural,
        };
        let is_here = is_named
            && matches(&pattern.subresource, self.subresource)
            && matches(&pattern.group, self.group)
            && self.version.is_none_or(|version| matches(&pattern.version, version));
        let is_spared = || {
            is_spared_by_wildcards(self.group, self.plural)
                || is_policy_or_its_crd(self.group, self.payload, self.name)
                || (self.group, self.plural) == ("apiregistration.k8s.io", "apiservices")
        };
        // No Pod is scheduled without this.
        let is_binding = (self.plural, self.subresource) == ("pods", "binding");
        let is_left_out = has_wildcard(&pattern.kind) && (is_binding || is_spared())
            || has_wildcard(&pattern.subresource) && is_binding;
        is_here && !is_left_out
            || !is_parents_kind && pattern.kind == self.payload && pattern.subresource.is_empty()
    }

    /// Whether it is a subresource that takes another kind than its parent's.
    pub fn has_a_payload_of_its_own(&self) -> bool {
        !self.subresource.is_empty()
            && SUBRESOURCE_PAYLOADS.iter().any(|payload| payload.kind == self.payload)
    }
}

/// Where objects of the request's kind are created.
fn place_of_kind<'e>(request: &'e Request<'_>) -> Endpoint<'e> {
    Endpoint {
        group: &request.kind.group,
        version: Some(&request.kind.version),
        plural: "",
        subresource: "",
        payload: &request.kind.kind,
        name: &request.name,
    }
}

/// Whether a pattern is for the request's kind itself, and not just for a subresource that takes it.
pub(crate) fn names_the_kind(request: &Request<'_>, patterns: &[KindPattern]) -> bool {
    patterns.iter().any(|pattern| place_of_kind(request).is_reached_by(pattern))
}

pub(crate) fn is_reached(request: &Request<'_>, patterns: &[KindPattern]) -> bool {
    let is_reached = |endpoint: Endpoint<'_>| patterns.iter().any(|pattern| endpoint.is_reached_by(pattern));
    let own = Endpoint::of(request);
    if request.resource.is_some() {
        return is_reached(own);
    }
    // An object from a file may be on its way to any place that takes its kind.
    let mut payloads = SUBRESOURCE_PAYLOADS
        .iter()
        .filter(|payload| (payload.group, payload.kind) == (own.group, own.payload));
    is_reached(own)
        || payloads.any(|payload| {
            payload.resources.iter().filter_map(|place| place.split_once('/')).any(|(plural, subresource)| {
                is_reached(Endpoint {
                    group: payload.parent_group,
                    version: None,
                    plural,
                    subresource,
                    ..own
                })
            })
        })
}

/// A kind, or a subresource of one. Each part is a wildcard. Only an exact kind reaches policies, their
/// definitions, and what a cluster cannot run without.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct KindPattern {
    /// The API group.
    pub group: String,
    /// The version.
    pub version: String,
    /// The kind, which for a subresource is that of its parent.
    pub kind: String,
    /// Empty for the object itself.
    pub subresource: String,
}

/// It displays as `[[GROUP/]VERSION/]KIND[/SUBRESOURCE]`.
impl fmt::Display for KindPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { group, version, kind, subresource } = self;
        let parts = [group, version].into_iter().filter(|part| *part != "*").chain([kind, subresource]);
        let parts: Vec<_> = parts.filter(|part| !part.is_empty()).map(String::as_str).collect();
        f.write_str(&parts.join("/"))
    }
}

/// A kind, in one API group or in any.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct KindName {
    /// The API group. None means any.
    pub group: Option<String>,
    /// The kind.
    pub kind: String,
}

impl KindName {
    /// Whether this names the given kind.
    pub fn matches(&self, group: &str, kind: &str) -> bool {
        self.kind == kind && self.group.as_ref().is_none_or(|own| own == group)
    }
}
