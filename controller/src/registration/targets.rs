//! Which of the cluster's resources a rule reaches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stile_api::kinds::{PolicyKind, SUBRESOURCE_PAYLOADS};
use stile_cluster::discovery::Discovery;
use stile_engine::model::{Endpoint, Operation, ResourceRule, Tenancy};
use stile_engine::policy::CompiledPolicy;
use stile_engine::run::PodSubresource;

/// A resource that a policy covers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target<'d> {
    pub(super) group: &'d str,
    pub(super) resource: &'d str,
    pub(super) kind: &'d str,
    pub(super) is_namespaced: bool,
}

/// The versions in which a target is served. A built-in payload has none of its own.
pub(super) type Versions<'d> = BTreeSet<&'d str>;

/// Thousands of policies name only a few kinds between them, so what a resource rule reaches is worked out once.
pub(super) struct Targets<'d, 'p> {
    all: BTreeMap<Target<'d>, Versions<'d>>,
    reached: HashMap<&'p ResourceRule, Vec<(Target<'d>, Versions<'d>)>>,
}

impl<'d, 'p> Targets<'d, 'p> {
    pub(super) fn new(discovery: &'d Discovery) -> Self {
        let mut all = BTreeMap::<_, Versions<'_>>::new();
        for (target, version) in targets(discovery) {
            all.entry(target).or_default().extend(version);
        }
        Self { all, reached: HashMap::new() }
    }

    /// What the cluster serves of a rule's resources. A tenant's policy may be kept from some of that.
    pub(super) fn reached_by(&mut self, rule: &'p ResourceRule) -> &[(Target<'d>, Versions<'d>)] {
        let find = || {
            let reached = self.all.iter().filter(|(target, versions)| {
                let reaches = |version| rule.matches(target.endpoint(version), &Tenancy::Cluster);
                if versions.is_empty() {
                    reaches(None)
                } else {
                    versions.iter().copied().map(Some).any(reaches)
                }
            });
            reached.map(|(target, versions)| (*target, versions.clone())).collect()
        };
        self.reached.entry(rule).or_insert_with(find)
    }
}

fn targets(discovery: &Discovery) -> Vec<(Target<'_>, Option<&str>)> {
    let subresources = SUBRESOURCE_PAYLOADS.iter().flat_map(|payload| {
        payload.resources.iter().map(|resource| Target {
            group: payload.parent_group,
            resource,
            kind: payload.kind,
            is_namespaced: !resource.starts_with("nodes/"),
        })
    });
    let is_known = |group: &str, path: &str| {
        subresources.clone().any(|known| (known.group, known.resource) == (group, path))
    };
    let served = discovery.served.iter().flat_map(|served| {
        let (group, is_namespaced) = (served.group.as_str(), served.is_namespaced);
        let own = Target { group, resource: &served.plural, kind: &served.kind, is_namespaced };
        let others =
            served.subresources.iter().filter(|it| !is_known(&served.group, &it.path)).map(move |it| {
                (Target { resource: &it.path, kind: &it.kind, ..own }, Some(it.version.as_str()))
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
        }
    }

    /// The versions among `served` that a rule names. If there are none, the rule is for any version.
    pub(super) fn versions_named_by<'d>(
        &self,
        policy: &CompiledPolicy,
        rule: &ResourceRule,
        served: &Versions<'d>,
    ) -> Versions<'d> {
        let is_named =
            |version: &&str| policy.names_version(std::slice::from_ref(rule), self.endpoint(Some(version)));
        served.iter().copied().filter(is_named).collect()
    }

    /// Whether a policy of this tenancy may apply to it through a rule that reaches it.
    pub(super) fn is_open_to(&self, rule: &ResourceRule, tenancy: &Tenancy) -> bool {
        rule.is_open_to(self.endpoint(None), tenancy)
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
        self.endpoint(None).own_payload().is_some()
    }

    /// Whether it is certain to be sent the object itself, with its name and its labels.
    pub(super) fn is_sent_the_object(&self) -> bool {
        match self.resource.split_once('/') {
            None | Some((_, "status")) => true,
            Some(_) => (self.group, self.kind) == ("", "Pod"),
        }
    }

    fn endpoint<'e>(&'e self, version: Option<&'e str>) -> Endpoint<'e> {
        let (plural, subresource) = self.resource.split_once('/').unwrap_or((self.resource, ""));
        Endpoint {
            group: self.group,
            version,
            plural,
            subresource,
            payload: self.kind,
            name: "",
            is_connection: self.is_connection(),
        }
    }
}
