//! Which of the cluster's resources each way of naming kinds reaches.

use std::collections::HashMap;

use stile_api::kinds::{PolicyKind, SUBRESOURCE_PAYLOADS, is_spared_by_wildcards};
use stile_api::normalized::{KindName, KindPattern, Kinds, Operation, Policy, Rule};
use stile_engine::Endpoint;
use stile_lang::wildcard::has_wildcard;

use super::discovery::Discovery;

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

/// Thousands of policies name only a few kinds between them, so each naming is worked out once.
pub(super) struct Targets<'d, 'p> {
    all: Vec<Target<'d>>,
    reached: HashMap<Naming<'p>, Vec<Target<'d>>>,
}

impl<'d, 'p> Targets<'d, 'p> {
    pub(super) fn new(discovery: &'d Discovery) -> Self {
        Self { all: targets(discovery), reached: HashMap::new() }
    }

    pub(super) fn reached_by(&mut self, naming: Naming<'p>) -> &[Target<'d>] {
        let find = || self.all.iter().filter(|target| naming.reaches(target)).copied().collect();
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

    /// The kind as its author wrote it.
    pub(super) fn kind(self) -> Option<String> {
        match self {
            Self::Pattern(KindPattern { kind, subresource, .. }) if !subresource.is_empty() => {
                Some(format!("{kind}/{subresource}"))
            }
            Self::Pattern(KindPattern { kind, .. }) | Self::Kind(KindName { kind, .. }) => Some(kind.clone()),
            Self::Any(_) => None,
        }
    }

    fn reaches(self, target: &Target<'_>) -> bool {
        match self {
            Self::Pattern(pattern) => target.is_reached_by(pattern),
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

fn targets(discovery: &Discovery) -> Vec<Target<'_>> {
    let served = discovery.0.iter().map(|served| Target {
        group: &served.group,
        resource: &served.plural,
        kind: &served.kind,
        is_namespaced: served.is_namespaced,
        needs_a_pattern: false,
    });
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
    let others = discovery.0.iter().flat_map(|served| {
        served.subresources.iter().filter(|(path, _)| !is_known(&served.group, path)).map(
            |(resource, kind)| Target {
                group: &served.group,
                resource,
                kind,
                is_namespaced: served.is_namespaced,
                needs_a_pattern: true,
            },
        )
    });
    served.chain(others).chain(subresources.clone()).collect()
}

impl Target<'_> {
    fn is_connection(&self) -> bool {
        self.resource.contains('/') && self.kind.ends_with("Options")
    }

    pub(super) fn takes(&self, operation: Operation) -> bool {
        self.is_connection() == (operation == Operation::Connect)
    }

    pub(super) fn is_node(&self) -> bool {
        self.group.is_empty() && matches!(self.resource, "nodes" | "nodes/status")
    }

    pub(super) fn is_policy(&self) -> bool {
        PolicyKind::find(self.group, self.kind).is_some()
    }

    fn is_reached_by(&self, pattern: &KindPattern) -> bool {
        let (plural, subresource) = self.resource.split_once('/').unwrap_or((self.resource, ""));
        Endpoint { group: self.group, version: None, plural, subresource, payload: self.kind, name: "" }
            .is_reached_by(pattern)
    }

    fn is_named_by(&self, name: &KindName) -> bool {
        if name.kind != self.kind {
            return false;
        }
        let payload = SUBRESOURCE_PAYLOADS.iter().find(|payload| payload.resources.contains(&self.resource));
        name.matches(payload.map_or(self.group, |payload| payload.group), self.kind)
    }
}
