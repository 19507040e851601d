//! Works out which calls the policies need, and which of them must fail if Stile is down.
//!
//! Each resource, operation and namespace lands in one group at most. One call runs every rule, so a second
//! call for the same write would run them all again.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stile_api::kinds::{PolicyKind, SUBRESOURCE_PAYLOADS};
use stile_api::normalized::{
    KindName, Kinds, LabelTest, Namespaces, OnError, Operation, Policy, PolicyId, Reach,
};
use stile_engine::{PolicySet, Stage};

use super::discovery::Discovery;

/// A longer list of namespaces that fail open is replaced by "all".
const MAX_LISTED_NAMESPACES: usize = 200;

/// What a cluster cannot run or recover without, as groups and plurals. Only a policy that names their
/// kinds reaches these.
const SPARED_BY_WILDCARDS: [(&str, Option<&str>); 7] = [
    ("", Some("bindings")),
    ("", Some("events")),
    ("admissionregistration.k8s.io", None),
    ("authentication.k8s.io", None),
    ("authorization.k8s.io", None),
    ("coordination.k8s.io", None),
    ("events.k8s.io", None),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Failure {
    Ignore,
    Fail,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NamespaceSet {
    AllBut(BTreeSet<String>),
    Only(BTreeSet<String>),
}

/// What the calls of one webhook entry have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub(super) failure: Failure,
    pub(super) namespaces: NamespaceSet,
    /// What the labels of the object, or of the old one, must pass.
    pub(super) object_labels: Vec<LabelTest>,
    /// Whether it holds CRDs, of which those of the policy kinds must be left out.
    pub(super) spares_policy_crds: bool,
}

/// For each API group and resource, the operations.
pub(super) type Calls = BTreeMap<(String, String), BTreeSet<Operation>>;

#[derive(Debug, Default)]
pub(super) struct Coverage {
    pub(super) groups: BTreeMap<Stage, BTreeMap<Group, Calls>>,
    /// Where Pods must be told their Nodes, if anywhere.
    pub(super) bindings: Option<NamespaceSet>,
    /// For policies that Stile will not be called for, or not in full, why.
    pub(super) notes: HashMap<PolicyId, String>,
}

/// A resource that a policy covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Target<'d> {
    group: &'d str,
    resource: &'d str,
    kind: &'d str,
    is_namespaced: bool,
}

/// The strictest need of any policy, for one resource and operation.
#[derive(Default)]
struct Cell<'p> {
    everywhere: Option<Failure>,
    listed: BTreeMap<&'p str, Failure>,
    is_named: bool,
    /// The labels that every policy so far asks for. Calls cannot be split by labels without overlapping.
    object_labels: Option<&'p [LabelTest]>,
}

impl Coverage {
    pub(super) fn of(set: &PolicySet, discovery: &Discovery, exempt: &BTreeSet<String>) -> Self {
        let targets = targets(discovery);
        let mut coverage = Self::default();
        let mut cells: BTreeMap<(Stage, Target<'_>, Operation), Cell<'_>> = BTreeMap::new();
        for compiled in set.policies() {
            let policy = compiled.normalized();
            let calls =
                Stage::ALL.into_iter().flat_map(|stage| Operation::ALL.map(|operation| (stage, operation)));
            let calls: Vec<_> =
                calls.filter(|(stage, operation)| compiled.runs_on(*stage, *operation)).collect();
            let mut is_called = false;
            for target in targets.iter().filter(|target| covers(&policy.scope.kinds, target)) {
                for (stage, operation) in calls.iter().filter(|(_, operation)| target.takes(*operation)) {
                    is_called |=
                        cells.entry((*stage, *target, *operation)).or_default().add(policy, target, exempt);
                }
            }
            coverage.notes.extend(note(policy, &targets, is_called).map(|note| (policy.id.clone(), note)));
        }
        for ((stage, target, operation), cell) in cells {
            let spares_policy_crds = target.kind == "CustomResourceDefinition" && !cell.is_named;
            let object_labels = cell.object_labels.unwrap_or_default();
            for (failure, namespaces) in cell.split(exempt) {
                let calls = coverage.groups.entry(stage).or_default().entry(Group {
                    failure,
                    namespaces,
                    spares_policy_crds,
                    object_labels: object_labels.to_vec(),
                });
                let resource = (target.group.to_owned(), target.resource.to_owned());
                calls.or_default().entry(resource).or_default().insert(operation);
            }
        }
        let mut bindings = Cell::default();
        for (reader, _) in set.node_readers() {
            bindings.add_namespaces(reader.normalized(), Failure::Ignore, exempt);
        }
        coverage.bindings = bindings.split(exempt).next().map(|(_, namespaces)| namespaces);
        coverage
    }
}

fn targets(discovery: &Discovery) -> Vec<Target<'_>> {
    let served = discovery.0.iter().map(|served| Target {
        group: &served.group,
        resource: &served.plural,
        kind: &served.kind,
        is_namespaced: served.is_namespaced,
    });
    let subresources = SUBRESOURCE_PAYLOADS.iter().flat_map(|payload| {
        payload.resources.iter().map(|resource| Target {
            group: payload.parent_group,
            resource,
            kind: payload.kind,
            is_namespaced: !resource.starts_with("nodes/"),
        })
    });
    served.chain(subresources).collect()
}

impl Target<'_> {
    fn is_connection(&self) -> bool {
        self.resource.contains('/') && self.kind.ends_with("Options")
    }

    fn takes(&self, operation: Operation) -> bool {
        self.is_connection() == (operation == Operation::Connect)
    }

    fn is_node(&self) -> bool {
        (self.group, self.resource) == ("", "nodes")
    }

    fn is_policy(&self) -> bool {
        PolicyKind::find(self.group, self.kind).is_some()
    }

    fn is_named_by(&self, name: &KindName) -> bool {
        if name.kind != self.kind {
            return false;
        }
        let payload = SUBRESOURCE_PAYLOADS.iter().find(|payload| payload.resources.contains(&self.resource));
        name.matches(payload.map_or(self.group, |payload| payload.group), self.kind)
    }
}

fn covers(kinds: &Kinds, target: &Target<'_>) -> bool {
    match kinds {
        Kinds::Named(names) => names.iter().any(|name| target.is_named_by(name)),
        Kinds::Any { resources: Some(plurals) } if plurals.iter().all(|plural| plural != "*") => {
            plurals.iter().any(|plural| plural == target.resource) && !target.is_policy()
        }
        Kinds::Any { .. } => {
            let is_spared = |(group, plural): &(&str, Option<&str>)| {
                *group == target.group && plural.is_none_or(|plural| plural == target.resource)
            };
            (target.is_connection() || !target.resource.contains('/'))
                && !(target.is_node() || target.is_policy() || SPARED_BY_WILDCARDS.iter().any(is_spared))
        }
    }
}

impl<'p> Cell<'p> {
    /// Says whether the policy reaches the target anywhere.
    fn add(&mut self, policy: &'p Policy, target: &Target<'_>, exempt: &BTreeSet<String>) -> bool {
        let is_named = matches!(policy.scope.kinds, Kinds::Named(_));
        // Nodes must be able to join, and tenants to delete their policies, while Stile is down.
        let must_stay_open = target.is_node() && !(is_named && policy.on_error_is_chosen)
            || target.is_policy() && policy.reach != Reach::Cluster;
        let failure =
            if policy.on_error == OnError::Deny && !must_stay_open { Failure::Fail } else { Failure::Ignore };
        let reaches = match target.is_namespaced {
            true => self.add_namespaces(policy, failure, exempt),
            false => policy.scope.cluster_objects && policy.reach == Reach::Cluster,
        };
        if reaches {
            self.everywhere = self.everywhere.max((!target.is_namespaced).then_some(failure));
            self.is_named |= is_named;
            let own = policy.scope.object_labels.as_slice();
            self.object_labels =
                Some(if self.object_labels.is_none_or(|common| common == own) { own } else { &[] });
        }
        reaches
    }

    fn add_namespaces(&mut self, policy: &'p Policy, failure: Failure, exempt: &BTreeSet<String>) -> bool {
        let listed = match (&policy.reach, &policy.scope.namespaces) {
            (Reach::Namespace(own), _) => std::slice::from_ref(own),
            (Reach::Cluster, Namespaces::Listed(listed)) => listed,
            (Reach::Cluster, Namespaces::All | Namespaces::Matching { .. }) => {
                self.everywhere = self.everywhere.max(Some(failure));
                return true;
            }
        };
        let mut reaches = false;
        // A name that no namespace can have would make the API server refuse the whole configuration.
        let can_exist = |name: &str| !name.is_empty() && stile_api::normalized::is_label_value(name);
        for namespace in listed.iter().filter(|name| can_exist(name) && !exempt.contains(*name)) {
            let strictest = self.listed.entry(namespace).or_insert(failure);
            *strictest = failure.max(*strictest);
            reaches = true;
        }
        reaches
    }

    /// Sets of namespaces that do not overlap, each with its failure policy.
    fn split(&self, exempt: &BTreeSet<String>) -> impl Iterator<Item = (Failure, NamespaceSet)> + use<> {
        let listed = |wanted: Failure| -> BTreeSet<String> {
            self.listed
                .iter()
                .filter(|(_, failure)| **failure == wanted)
                .map(|(name, _)| name.to_string())
                .collect()
        };
        let only = |names: BTreeSet<String>| (!names.is_empty()).then_some(NamespaceSet::Only(names));
        let (strict, lax) = (listed(Failure::Fail), listed(Failure::Ignore));
        let (fail, ignore) = match self.everywhere {
            Some(Failure::Fail) => (Some(NamespaceSet::AllBut(exempt.clone())), None),
            None if lax.len() <= MAX_LISTED_NAMESPACES => (only(strict), only(lax)),
            _ => (only(strict.clone()), Some(NamespaceSet::AllBut(&strict | exempt))),
        };
        [fail.map(|set| (Failure::Fail, set)), ignore.map(|set| (Failure::Ignore, set))].into_iter().flatten()
    }
}

fn note(policy: &Policy, targets: &[Target<'_>], is_called: bool) -> Option<String> {
    let named = if let Kinds::Named(names) = &policy.scope.kinds { names.as_slice() } else { &[] };
    let unserved = named.iter().filter(|name| !targets.iter().any(|target| target.is_named_by(name)));
    let unserved: Vec<_> = unserved.map(|name| name.kind.as_str()).collect();
    if !unserved.is_empty() {
        return Some(format!("the cluster has no kind {} yet", unserved.join(" or ")));
    }
    (!is_called).then(|| {
        "it never runs: its namespaces are exempt, or hold nothing that its rules are for".to_owned()
    })
}
