//! Which lists to read, so that every rule sees its objects once, in a version that it is written for.

use std::collections::{BTreeSet, HashSet};

use stile_cluster::discovery::{Discovery, Served};
use stile_engine::model::{
    Endpoint, Input, Operation, PolicyId, ResourceName, ResourceRule, is_dns_subdomain,
};
use stile_engine::policy::{CompiledPolicy, Policy, PolicySet, Rule};
use stile_lang::wildcard::has_wildcard;

use crate::Filter;

/// With more, one list of the whole cluster is cheaper.
const MAX_NAMESPACES_LISTED_APART: usize = 20;

/// One resource in one version.
pub(crate) struct Listing<'a> {
    pub(crate) served: &'a Served,
    pub(crate) version: &'a str,
    /// A list is read for each. None is the whole cluster.
    pub(crate) namespaces: Vec<Option<&'a str>>,
    /// For a second version of a resource, the rules that name it. The others have seen these objects.
    pub(crate) only: Option<HashSet<(&'a PolicyId, &'a str)>>,
}

/// How a rule comes to cover a version of a resource.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    AnyVersion,
    ByName,
}

/// A stored object is judged as if it were being created.
fn runs(rule: &Rule) -> bool {
    rule.operations.contains(&Operation::Create)
}

/// Whether a background rule reads what no stored object can tell.
pub(crate) fn needs_a_request(policy: &CompiledPolicy, rule: &Rule) -> bool {
    policy.background_rules().any(|(own, usage)| {
        std::ptr::eq(&own.rule, rule)
            && [Input::Requester, Input::OldObject].iter().any(|it| usage.depends_on(*it, &[]))
    })
}

fn scanned_rules(policy: &CompiledPolicy) -> impl Iterator<Item = &Rule> + Clone {
    policy.normalized().all_rules().filter(|rule| runs(rule) && !needs_a_request(policy, rule))
}

pub(crate) fn listings<'a>(
    set: &'a PolicySet,
    discovery: &'a Discovery,
    filter: &'a Filter,
) -> Vec<Listing<'a>> {
    let taken = discovery.served.iter().filter(|served| filter.takes_kind(&served.group, &served.names));
    taken.flat_map(|served| listings_of(served, set, filter)).collect()
}

fn listings_of<'a>(served: &'a Served, set: &'a PolicySet, filter: &'a Filter) -> Vec<Listing<'a>> {
    let policies = set.policies().iter().filter(|policy| match (served.is_namespaced, &filter.namespace) {
        (true, None) => true,
        (true, Some(only)) => policy.covers_namespace(Some(only)),
        (false, only) => only.is_none() && policy.covers_namespace(None),
    });
    let rules = policies.flat_map(|policy| scanned_rules(policy).map(move |rule| (policy, rule)));
    let mut listings = Vec::new();
    for version in &served.versions {
        let is_first = listings.is_empty();
        let least = Some(if is_first { Cover::AnyVersion } else { Cover::ByName });
        let due: Vec<_> =
            rules.clone().filter(|(policy, rule)| cover(policy, rule, served, version) >= least).collect();
        if due.is_empty() {
            continue;
        }
        let namespaces = match &filter.namespace {
            Some(only) => Some(BTreeSet::from([only.as_str()])),
            None => {
                confines(due.iter().map(|(policy, _)| policy.normalized())).filter(|_| served.is_namespaced)
            }
        };
        listings.push(Listing {
            served,
            version,
            namespaces: namespaces.map_or(vec![None], |names| {
                names.into_iter().map(Some).filter(|name| filter.takes_namespace(*name)).collect()
            }),
            only: (!is_first)
                .then(|| due.iter().map(|(policy, rule)| (&policy.normalized().id, rule.name())).collect()),
        });
    }
    listings
}

/// The only namespaces that these policies reach, if they are few.
fn confines<'a>(policies: impl Iterator<Item = &'a Policy>) -> Option<BTreeSet<&'a str>> {
    let mut names = BTreeSet::new();
    for policy in policies {
        // Each goes into a URL.
        names.extend(
            policy.listed_namespaces()?.iter().map(String::as_str).filter(|name| is_dns_subdomain(name)),
        );
    }
    Some(names).filter(|names| names.len() <= MAX_NAMESPACES_LISTED_APART)
}

fn cover(policy: &CompiledPolicy, rule: &Rule, served: &Served, version: &str) -> Option<Cover> {
    let Served { group, kind, plural, .. } = served;
    let endpoint = |version| Endpoint {
        group,
        version: Some(version),
        plural,
        subresource: "",
        payload: kind,
        name: "",
        is_connection: false,
    };
    let (resources, tenancy) = (policy.normalized().resources_of(rule), &policy.normalized().tenancy);
    if !resources.iter().any(|it| it.matches(endpoint(version), tenancy)) {
        return None;
    }
    if policy.names_version(resources, endpoint(version)) {
        return Some(Cover::ByName);
    }
    // Conditions that name some versions hold for no other.
    (!served.versions.iter().any(|other| policy.names_version(&[], endpoint(other))))
        .then_some(Cover::AnyVersion)
}

/// A line for each rule that no stored object can trigger.
pub(crate) fn left_out(set: &PolicySet, discovery: Option<&Discovery>) -> Vec<String> {
    let mut lines = Vec::new();
    for compiled in set.policies() {
        let policy = compiled.normalized();
        // The copies of a rule share its field, and follow it.
        let mut fields = HashSet::new();
        for rule in policy.all_rules().filter(|rule| fields.insert(&rule.field)) {
            let operations: Vec<_> = rule.operations.iter().map(|operation| operation.name()).collect();
            let reason = match discovery {
                _ if operations.is_empty() => "its policy keeps it out of background scans".to_owned(),
                _ if !runs(rule) => format!("it runs only on {}", operations.join(" and ")),
                _ if needs_a_request(compiled, rule) => {
                    "it reads who makes the request, or the old object".to_owned()
                }
                Some(discovery) if !has_objects(compiled, rule, discovery) => {
                    "the cluster stores no kind or version that it is for".to_owned()
                }
                _ => continue,
            };
            lines.push(format!("{}: rule {}: {reason}", policy.id, rule.name()));
        }
    }
    lines
}

fn has_objects(policy: &CompiledPolicy, rule: &Rule, discovery: &Discovery) -> bool {
    let is_covered = |served: &Served| {
        served.versions.iter().any(|version| cover(policy, rule, served, version).is_some())
    };
    discovery.served.iter().any(is_covered)
}

/// Whether some rule may be for a kind of an API group whose kinds are not known.
pub(crate) fn may_reach(set: &PolicySet, group: &str, discovery: &Discovery) -> bool {
    let may_be_in_it = |resource: &ResourceRule| match &resource.name {
        _ if !resource.subresource.is_empty() => false,
        _ if !has_wildcard(&resource.group) => resource.group == group,
        ResourceName::Kind(kind) => !discovery.served.iter().any(|served| served.kind == *kind),
        ResourceName::Plural(plural) => !discovery.served.iter().any(|served| served.plural == *plural),
        ResourceName::KindGlob(_) | ResourceName::Any | ResourceName::Every => true,
    };
    set.policies().iter().any(|policy| {
        scanned_rules(policy).flat_map(|rule| policy.normalized().resources_of(rule)).any(may_be_in_it)
    })
}
