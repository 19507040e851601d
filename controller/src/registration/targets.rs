//! Which of the cluster's resources each way of naming kinds reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stile_api::kinds::{PolicyKind, SUBRESOURCE_PAYLOADS, is_spared_by_wildcards};
use stile_cluster::discovery::Discovery;
use stile_engine::model::{Endpoint, KindName, KindPattern, Operation};
use stile_engine::policy::{CompiledPolicy, Kinds, Policy, Rule, is_beyond_tenancy};
use stile_engine::run::PodSubresource;
use stile_lang::wildcard::has_wildcard;

/// A resource that a policy covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target<'d> {
    pub(super) group: &'d str,
    pub(super) resource: &'d str,
    pub(super) kind: &'d str,
    pub(super) is_namespaced: bool,
    /// Whether it is a subresource that only a pattern can name, since its kind does not tell it from others.
    needs_a_pattern: bool,
}

/// One of the ways in which a rule says what it is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Naming<'p> {
    Pattern(&'p KindPattern),
    Kind(&'p KindName),
    /// Any kind, perhaps of these resources only.
    Any(Option<&'p [String]>),
}

/// The versions in which a target is served. A built-in payload has none of its own.
pub(super) type Versions<'d> = BTreeSet<&'d str>;

/// Thousands of policies name only a few kinds between them, so each naming is worked out once.
pub(super) struct Targets<'d, 'p> {
    all: BTreeMap<Target<'d>, Versions<'d>>,
    reached: HashMap<Naming<'p>, Vec<(Target<'d>, Versions<'d>)>>,
}

impl<'d, 'p> Targets<'d, 'p> {
    pub(super) fn new(discovery: &'d Discovery) -> Self {
        let mut all = BTreeMap::<_, Versions<'_>>::new();
        for (target, version) in targets(discovery) {
            all.entry(target).or_default().extend(version);
        }
        Self { all, reached: HashMap::new() }
    }

    pub(super) fn reached_by(&mut self, naming: Naming<'p>) -> &[(Target<'d>, Versions<'d>)] {
        let find = || {
            let reached = self.all.iter().filter(|(target, versions)| naming.reaches(target, versions));
            reached.map(|(target, versions)| (*target, versions.clone())).collect()
        };
        self.reached.entry(naming).or_insert_with(find)
    }
}

impl<'p> Naming<'p> {
    pub(super) fn of(policy: &'p Policy, rule: &'p Rule) -> Vec<Self> {
        match (&rule.kinds, &policy.scope.kinds) {
            (Some(patterns), _) => patterns.iter().map(Self::Pattern).collect(),
            (None, Kinds::Named(names)) => names.iter().map(Self::Kind).collect(),
            (None, Kinds::Any { resources }) => vec![Self::Any(resources.as_deref())],
            (None, Kinds::OfRules) => Vec::new(),
        }
    }

    /// Whether it names a kind, rather than reaching it by a wildcard.
    pub(super) fn is_exact(self) -> bool {
        match self {
            Self::Pattern(pattern) => !has_wildcard(&pattern.kind),
            Self::Kind(_) => true,
            Self::Any(_) => false,
        }
    }

    /// Whether it may apply to a target that it reaches. A tenant's wildcards stop short of some.
    pub(super) fn is_open_to(self, policy: &Policy, target: &Target<'_>) -> bool {
        let pattern = if let Self::Pattern(pattern) = self { Some(pattern) } else { None };
        !is_beyond_tenancy(policy, pattern, target.group, target.parent())
    }

    /// The kind as its author wrote it.
    pub(super) fn kind(self) -> Option<String> {
        match self {
            Self::Pattern(pattern) => Some(pattern.to_string()),
            Self::Kind(name) => Some(name.kind.clone()),
            Self::Any(_) => None,
        }
    }

    /// Those of a target's versions that it names. If there are none, it is for any version.
    pub(super) fn versions<'d>(
        self,
        policy: &CompiledPolicy,
        target: &Target<'_>,
        served: &Versions<'d>,
    ) -> Versions<'d> {
        let kinds =
            if let Self::Pattern(pattern) = self { Some(std::slice::from_ref(pattern)) } else { None };
        let is_named = |version: &&str| policy.names_version(kinds, target.endpoint(Some(version)));
        served.iter().copied().filter(is_named).collect()
    }

    fn reaches(self, target: &Target<'_>, versions: &Versions<'_>) -> bool {
        match self {
            Self::Pattern(pattern) if versions.is_empty() => target.endpoint(None).is_reached_by(pattern),
            Self::Pattern(pattern) => {
                versions.iter().any(|it| target.endpoint(Some(it)).is_reached_by(pattern))
            }
            _ if target.needs_a_pattern => false,
            Self::Kind(name) => target.is_named_by(name),
            Self::Any(Some(plurals)) if plurals.iter().all(|plural| plural != "*") => {
                plurals.iter().any(|plural| plural == target.resource) && !target.is_policy()
            }
            Self::Any(_) => {
                (target.is_connection() || !target.resource.contains('/'))
                    && !(target.is_policy() || is_spared_by_wildcards(target.group, target.resource))
            }
        }
    }
}

fn targets(discovery: &Discovery) -> Vec<(Target<'_>, Option<&str>)> {
    let subresources = SUBRESOURCE_PAYLOADS.iter().flat_map(|payload| {
        payload.resources.iter().map(|resource| Target {
            group: payload.parent_group,
            resource,
            kind: payload.kind,
            is_namespaced: !resource.starts_with("nodes/"),
            needs_a_pattern: false,
        })
    });
    let is_known = |group: &str, path: &str| {
        subresources.clone().any(|known| (known.group, known.resource) == (group, path))
    };
    let served = discovery.served.iter().flat_map(|served| {
        let (group, is_namespaced) = (served.group.as_str(), served.is_namespaced);
        let own = Target {
            group,
            resource: &served.plural,
            kind: &served.kind,
            is_namespaced,
            needs_a_pattern: false,
        };
        let others =
            served.subresources.iter().filter(|it| !is_known(&served.group, &it.path)).map(move |it| {
                (
                    Target { resource: &it.path, kind: &it.kind, needs_a_pattern: true, ..own },
                    Some(it.version.as_str()),
                )
            });
        others.chain(served.versions.iter().map(move |version| (own, Some(version.as_str()))))
    });
    served.chain(subresources.clone().map(|target| (target, None))).collect()
}

impl Target<'_> {
    /// It is registered even if the cluster does not serve it yet, so that an upgrade of Kubernetes opens no gap.
    pub(super) fn of_pods(subresource: PodSubresource) -> Self {
        let is_eviction = subresource == PodSubresource::Eviction;
        Self {
            group: "",
            resource: subresource.path(),
            kind: if is_eviction { "Eviction" } else { "Pod" },
            is_namespaced: true,
            needs_a_pattern: !is_eviction,
        }
    }

    pub(super) fn is_pods(&self) -> bool {
        (self.group, self.resource) == ("", "pods")
    }

    fn is_connection(&self) -> bool {
        self.resource.contains('/') && self.kind.ends_with("Options")
    }

    /// The plural of the resource, without any subresource.
    pub(super) fn parent(&self) -> &str {
        self.resource.split('/').next().unwrap_or_default()
    }

    pub(super) fn takes(&self, operation: Operation) -> bool {
        self.is_connection() == (operation == Operation::Connect)
    }

    pub(super) fn is_namespace(&self) -> bool {
        (self.group, self.kind) == ("", "Namespace")
    }

    pub(super) fn is_node(&self) -> bool {
        self.group.is_empty() && matches!(self.resource, "nodes" | "nodes/status")
    }

    pub(super) fn is_policy(&self) -> bool {
        PolicyKind::find(self.group, self.kind).is_some()
    }

    /// Whether it is sent another kind than its parent, and so none of the parent's labels.
    pub(super) fn has_a_payload_of_its_own(&self) -> bool {
        self.endpoint(None).has_a_payload_of_its_own()
    }

    fn endpoint<'e>(&'e self, version: Option<&'e str>) -> Endpoint<'e> {
        let (plural, subresource) = self.resource.split_once('/').unwrap_or((self.resource, ""));
        Endpoint { group: self.group, version, plural, subresource, payload: self.kind, name: "" }
    }

    fn is_named_by(&self, name: &KindName) -> bool {
        if name.kind != self.kind {
            return false;
        }
        let payload = SUBRESOURCE_PAYLOADS.iter().find(|payload| payload.resources.contains(&self.resource));
        name.matches(payload.map_or(self.group, |payload| payload.group), self.kind)
    }
}
