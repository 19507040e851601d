//! Which resources a rule is for. Requests, webhook configurations and scans are all matched here.

use std::fmt;

use serde::Serialize;
use stile_api::kinds::{
    SUBRESOURCE_PAYLOADS, SubresourcePayload, bounds_tenants, is_built_in_group, is_policy_or_its_crd,
    is_spared_by_wildcards, plural_of,
};
use stile_lang::wildcard::{has_wildcard, matches};

use super::{Operation, Request, Tenancy};

/// Some resources, or subresources of them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct ResourceRule {
    /// A wildcard for the API group.
    pub group: String,
    /// A wildcard for the version.
    pub version: String,
    /// Which resources of those groups and versions.
    pub name: ResourceName,
    /// A wildcard for the subresource. It is empty for the resource itself.
    pub subresource: String,
}

/// How a rule names its resources. Only [`Self::Kind`] matches policies and their CRDs. In a tenant's policy, only it
/// matches the objects that set the tenant's bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ResourceName {
    /// The rule names a kind, which for a subresource is that of its parent. With no subresource it may also be a kind
    /// that is sent to one, such as `Scale`.
    Kind(String),
    /// The rule has a wildcard for the kind, which spares what a cluster cannot run without.
    KindGlob(String),
    /// The rule names a resource by its plural.
    Plural(String),
    /// The rule names no resource. That spares what a cluster cannot run without, and covers connections such as
    /// `pods/exec`.
    Any,
    /// The rule has the `*` of a policy that the API server runs, which spares nothing.
    Every,
}

/// A resource or a subresource of the API server that takes writes.
#[derive(Clone, Copy, Debug)]
pub struct Endpoint<'e> {
    /// The API group of the resource.
    pub group: &'e str,
    /// The version of the resource. None stands for any.
    pub version: Option<&'e str>,
    /// The plural of the resource, such as `pods`. It is empty for an object from a file.
    pub plural: &'e str,
    /// The subresource, which is empty for the resource itself.
    pub subresource: &'e str,
    /// The kind that is sent to the endpoint.
    pub payload: &'e str,
    /// The name of the object, if there is one.
    pub name: &'e str,
    /// Whether the operation is CONNECT.
    pub is_connection: bool,
}

impl ResourceRule {
    /// The rule for these wildcards.
    pub fn glob(group: &str, version: &str, kind: &str, subresource: &str) -> Self {
        let name = if has_wildcard(kind) { ResourceName::KindGlob } else { ResourceName::Kind };
        Self::new(group, version, name(kind.to_owned()), subresource)
    }

    /// The rule for a kind of just this name, in any version.
    pub fn of_kind(group: &str, kind: &str) -> Self {
        Self::new(group, "*", ResourceName::Kind(kind.to_owned()), "")
    }

    /// The rule for a resource as a webhook configuration names it: `pods`, `pods/exec` or `*`.
    pub fn of_path(path: &str) -> Self {
        let (plural, subresource) = path.split_once('/').unwrap_or((path, ""));
        let name = if path == "*" { ResourceName::Any } else { ResourceName::Plural(plural.to_owned()) };
        Self::new("*", "*", name, subresource)
    }

    /// The rule for resources of this name. The group, the version and the subresource are wildcards.
    pub fn new(group: &str, version: &str, name: ResourceName, subresource: &str) -> Self {
        Self {
            group: group.to_owned(),
            version: version.to_owned(),
            name,
            subresource: subresource.to_owned(),
        }
    }

    /// The kind as a wildcard, which is `*` if the rule says nothing of it.
    pub fn kind(&self) -> &str {
        match &self.name {
            ResourceName::Kind(kind) | ResourceName::KindGlob(kind) => kind,
            ResourceName::Plural(_) | ResourceName::Any | ResourceName::Every => "*",
        }
    }

    /// Whether the rule names one kind.
    pub fn is_exact(&self) -> bool {
        matches!(self.name, ResourceName::Kind(_))
    }

    /// Whether the rule may be for a kind, or for a subresource of it.
    pub fn may_name(&self, group: &str, kind: &str) -> bool {
        matches(&self.group, group)
            && if self.is_exact() { self.kind() == kind } else { matches(self.kind(), kind) }
    }

    /// Whether the rule is for an endpoint, in a policy of this tenancy.
    pub fn matches(&self, endpoint: Endpoint<'_>, tenancy: &Tenancy) -> bool {
        let Endpoint { group, version, plural, subresource, payload, .. } = endpoint;
        let own_payload = endpoint.own_payload();
        let is_named = match &self.name {
            ResourceName::Kind(kind) => match own_payload {
                None => kind == payload,
                Some(own) if kind == payload && self.subresource.is_empty() => {
                    // A custom kind of the same name is another kind, even where its group has this subresource.
                    return matches(&self.group, own.group)
                        || is_built_in_group(group) && matches(&self.group, group);
                }
                // A request does not tell the kind of the parent.
                Some(_) => plural_of(kind) == plural,
            },
            ResourceName::KindGlob(glob) => {
                let is_match = if own_payload.is_some() { glob == "*" } else { matches(glob, payload) };
                is_match && !endpoint.is_spared_by_globs()
            }
            ResourceName::Plural(own) => {
                // As in a webhook configuration, `pods/*` is not for Pods themselves.
                endpoint.with_plural(|plural| plural == own)
                    && self.subresource.is_empty() == subresource.is_empty()
                    && !endpoint.is_policy()
            }
            ResourceName::Every => true,
            ResourceName::Any => {
                let is_spared = !plural.is_empty() && is_spared_by_wildcards(group, plural);
                (endpoint.is_connection || !is_spared) && !endpoint.is_policy()
            }
        };
        is_named
            && (matches(&self.subresource, subresource)
                || self.name == ResourceName::Any && endpoint.is_connection)
            && matches(&self.group, group)
            && version.is_none_or(|version| matches(&self.version, version))
            && !(endpoint.is_binding() && has_wildcard(&self.subresource))
            && self.is_open_to(endpoint, tenancy)
    }

    /// Whether a policy of this tenancy may apply to a place that the rule would otherwise be for. A tenant's policy
    /// reaches what bounds the tenant only by naming its kind.
    pub fn is_open_to(&self, endpoint: Endpoint<'_>, tenancy: &Tenancy) -> bool {
        self.is_exact()
            || *tenancy == Tenancy::Cluster
            || !endpoint.with_plural(|plural| bounds_tenants(endpoint.group, plural))
    }
}

/// It displays as `[[GROUP/]VERSION/]KIND[/SUBRESOURCE]`, with the plural in place of the kind if it has one.
impl fmt::Display for ResourceRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = if let ResourceName::Plural(plural) = &self.name { plural } else { self.kind() };
        let parts = [&*self.group, &self.version]
            .into_iter()
            .filter(|part| *part != "*")
            .chain([name, &self.subresource]);
        f.write_str(&parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/"))
    }
}

impl<'e> Endpoint<'e> {
    /// Where a request is going. For an object from a file, that is where its kind is created.
    pub(crate) fn of(request: &'e Request<'_>) -> Self {
        let own = Self { subresource: &request.sub_resource, ..Self::of_payload(request) };
        request.resource.as_ref().map_or(own, |resource| Self {
            group: &resource.group,
            version: Some(&resource.version),
            plural: &resource.resource,
            ..own
        })
    }

    /// Where objects of the request's kind are created, whichever subresource the request is for.
    pub(crate) fn of_payload(request: &'e Request<'_>) -> Self {
        Self {
            group: &request.kind.group,
            version: Some(&request.kind.version),
            plural: "",
            subresource: "",
            payload: &request.kind.kind,
            name: &request.name,
            is_connection: request.operation == Operation::Connect,
        }
    }

    /// What is sent to the endpoint, if that is a subresource which takes another kind than its parent's.
    pub fn own_payload(&self) -> Option<&'static SubresourcePayload> {
        if self.subresource.is_empty() {
            return None;
        }
        // A custom kind may have the name of a payload, and is then sent to its own `status`.
        let is_here = |path: &&str| path.split_once('/').is_some_and(|(_, own)| own == self.subresource);
        SUBRESOURCE_PAYLOADS
            .iter()
            .find(|payload| payload.kind == self.payload && payload.resources.iter().any(is_here))
    }

    /// Tests the plural, which for an object from a file is taken to be the usual one.
    fn with_plural(&self, test: impl Fn(&str) -> bool) -> bool {
        if self.plural.is_empty() { test(&plural_of(self.payload)) } else { test(self.plural) }
    }

    fn is_policy(&self) -> bool {
        is_policy_or_its_crd(self.group, self.payload, self.name)
    }

    /// Whether this is `pods/binding`. No Pod is scheduled without a write there, so no wildcard matches it.
    fn is_binding(&self) -> bool {
        (self.plural, self.subresource) == ("pods", "binding")
    }

    fn is_spared_by_globs(&self) -> bool {
        self.is_binding()
            || is_spared_by_wildcards(self.group, self.plural)
            || self.is_policy()
            || (self.group, self.plural) == ("apiregistration.k8s.io", "apiservices")
    }
}

impl Request<'_> {
    /// Whether any of these rules is for the request, in a policy of this tenancy.
    pub(crate) fn matches_any(&self, rules: &[ResourceRule], tenancy: &Tenancy) -> bool {
        let is_matched = |endpoint: Endpoint<'_>| rules.iter().any(|rule| rule.matches(endpoint, tenancy));
        let own = Endpoint::of(self);
        if self.resource.is_some() {
            return is_matched(own);
        }
        // An object from a file may be on its way to any place that takes its kind.
        let mut payloads = SUBRESOURCE_PAYLOADS
            .iter()
            .filter(|payload| (payload.group, payload.kind) == (own.group, own.payload));
        is_matched(own)
            || payloads.any(|payload| {
                payload.resources.iter().filter_map(|place| place.split_once('/')).any(
                    |(plural, subresource)| {
                        is_matched(Endpoint {
                            group: payload.parent_group,
                            version: None,
                            plural,
                            subresource,
                            ..own
                        })
                    },
                )
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is `GROUP PATH PAYLOAD`, where `-` is the core group.
    const PLACES: [&str; 13] = [
        "- pods Pod",
        "- pods/status Pod",
        "- pods/exec PodExecOptions",
        "- pods/binding Binding",
        "- nodes Node",
        "- nodes/proxy NodeProxyOptions",
        "- resourcequotas ResourceQuota",
        "apps deployments/scale Scale",
        "api.kubemod.io modrules ModRule",
        "ex.com widgets/scale Scale",
        "ex.com scales Scale",
        "ex.com scales/status Scale",
        "ex.com mice Mouse",
    ];

    /// The paths of the places that a rule is for.
    fn matched(rule: &ResourceRule, tenancy: &Tenancy) -> String {
        let paths = PLACES.into_iter().filter_map(|place| {
            let [group, path, payload] = *place.split(' ').collect::<Vec<_>>() else { panic!("{place}") };
            let (plural, subresource) = path.split_once('/').unwrap_or((path, ""));
            let (group, is_connection) = (group.trim_matches('-'), payload.ends_with("Options"));
            let endpoint = Endpoint {
                group,
                version: Some("v1"),
                plural,
                subresource,
                payload,
                name: "",
                is_connection,
            };
            rule.matches(endpoint, tenancy).then_some(path)
        });
        paths.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_way_of_naming_resources_matches_its_own() {
        for (rule, want) in [
            (ResourceRule::of_kind("*", "Pod"), "pods"),
            (ResourceRule::of_kind("*", "*"), ""),
            (ResourceRule::of_kind("*", "ModRule"), "modrules"),
            (ResourceRule::of_kind("autoscaling", "Scale"), "deployments/scale widgets/scale"),
            (ResourceRule::of_kind("ex.com", "Scale"), "scales"),
            (ResourceRule::of_kind("ex.com", "Binding"), ""),
            (ResourceRule::glob("*", "v2", "Pod", ""), ""),
            (ResourceRule::glob("*", "*", "Pod", "*"), "pods pods/status pods/exec"),
            (ResourceRule::glob("*", "*", "Pod", "binding"), "pods/binding"),
            (ResourceRule::glob("*", "*", "*", ""), "pods resourcequotas scales mice"),
            (ResourceRule::glob("*", "*", "*", "scale"), "deployments/scale widgets/scale"),
            (ResourceRule::of_path("mice"), "mice"),
            (ResourceRule::of_path("nodes"), "nodes"),
            (ResourceRule::of_path("modrules"), ""),
            (ResourceRule::of_path("pods/*"), "pods/status pods/exec"),
            (ResourceRule::of_path("*"), "pods pods/exec nodes/proxy resourcequotas scales mice"),
        ] {
            assert_eq!(matched(&rule, &Tenancy::Cluster), want, "{rule:?}");
        }
    }

    #[test]
    fn a_tenant_reaches_its_quota_only_by_its_kind() {
        let tenant = Tenancy::Namespace("shop".into());
        assert_eq!(matched(&ResourceRule::of_kind("", "ResourceQuota"), &tenant), "resourcequotas");
        assert_eq!(matched(&ResourceRule::glob("*", "*", "Resource*", ""), &tenant), "");
        assert_eq!(matched(&ResourceRule::of_path("resourcequotas"), &tenant), "");
    }
}
