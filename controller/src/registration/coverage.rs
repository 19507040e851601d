//! Works out which calls the policies need, and which of them must fail if Stile is down.
//!
//! Each resource, operation and namespace lands in one group at most. One call runs every rule, so a second
//! call for the same write would run them all again. Policies that are not enforced have calls of their own, so
//! that they can neither widen nor slow one that fails closed. So do rules that name another API version than a write
//! uses, since the API server converts the write for them.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use stile_api::kinds::{PolicyKind, is_needed_to_recover, is_spared_by_placeholders};
use stile_cluster::discovery::Discovery;
use stile_engine::model::{Mode, ModeFilter, Operation, PolicyId, Stage, Tenancy};
use stile_engine::policy::{OnError, Policy, PolicySet, Rule};
use stile_engine::run::PodSubresource;

use super::area::{self, Area};
use super::background::BackgroundCalls;
use super::closure::Closure;
use super::conditions::selected_by;
use super::legs::{Leg, Legs};
use super::needs::{NamespaceSet, Need, Needs};
use super::other_mutators::OtherMutators;
use super::selection::{Alternative, Selection, SelectionsInUse};
use super::targets::{Target, Targets, Versions};
use crate::Presence;

/// What the calls of one webhook entry have in common.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Group {
    pub(super) modes: ModeFilter,
    pub(super) need: Need,
    pub(super) namespaces: NamespaceSet,
    /// Whether it holds CRDs, of which those of the policy kinds must be left out.
    pub(super) spares_policy_crds: bool,
    pub(super) leg: Leg,
}

/// For each API group, version and resource, the operations.
pub(super) type Calls = BTreeMap<(String, String, String), BTreeSet<Operation>>;

pub(super) const ANY_VERSION: &str = "*";

#[derive(Debug, Default)]
pub(super) struct Coverage {
    pub(super) groups: BTreeMap<Stage, BTreeMap<Group, Calls>>,
    /// Where Pods must be told their Nodes, if anywhere.
    pub(super) bindings: Option<NamespaceSet>,
    pub(super) background: BackgroundCalls,
    /// For policies that Stile will not be called for, or not in full, why.
    pub(super) notes: HashMap<PolicyId, String>,
    /// The kinds of policy that are left to their own engine to validate. Other replicas, and later ones, tell from
    /// their absence that Stile only shadows them.
    pub(super) shadowed: Vec<PolicyKind>,
}

/// Why a rule needs Stile to be called.
struct Call<'p, 'v> {
    policy: &'p Policy,
    stage: Stage,
    /// Whether the kind is named, rather than reached by a wildcard.
    is_named: bool,
    can_refuse: bool,
    /// Whether it is a check of Pods that follows one to a subresource.
    is_of_the_pod: bool,
    /// None at all stands for any.
    versions: Versions<'v>,
    selection: &'v Selection,
}

/// One resource and operation.
#[derive(Default)]
struct Cell<'p> {
    needs: Needs<'p>,
    /// What the rules that name each version need.
    by_version: BTreeMap<String, Needs<'p>>,
    legs: Legs,
    /// Whether some rule names no version.
    is_for_any_version: bool,
    /// Whether a write can use more than one version.
    has_several_versions: bool,
    /// Whether some policy names its kind.
    is_named: bool,
}

type Cells<'d, 'p> = BTreeMap<(Stage, ModeFilter, Target<'d>, Operation), Cell<'p>>;

impl Coverage {
    pub(super) fn of(
        set: &PolicySet,
        discovery: &Discovery,
        other_mutators: &OtherMutators,
        exempt: &BTreeSet<String>,
        presence: Presence,
    ) -> Self {
        let mut targets = Targets::new(discovery);
        // No selector of namespaces can narrow a call for an object that has none.
        let is_ours = |target: &Target<'_>| {
            presence != Presence::Coexisting || target.is_namespaced || target.is_namespace()
        };
        let mut coverage = Self::default();
        let mut cells = Cells::new();
        let is_any_tried = set.policies().iter().any(|policy| policy.mode_filter() == ModeFilter::Unenforced);
        for compiled in set.policies() {
            let policy = compiled.normalized();
            let (mut is_called, mut unserved) = (!policy.background.is_empty(), BTreeSet::new());
            unserved.extend(coverage.background.add(compiled, &mut targets, is_ours));
            for (rule, conditions) in compiled.rules_with_conditions() {
                let selection = &selected_by(policy, &conditions);
                let stage = if rule.is_mutation() { compiled.mutation_stage() } else { Stage::Validate };
                let modes = if is_any_tried && stage == Stage::Validate {
                    compiled.mode_filter()
                } else {
                    ModeFilter::All
                };
                let operations =
                    rule.operations.iter().filter(|operation| compiled.runs_on(stage, **operation));
                let can_refuse = policy.mode == Mode::Enforce && !rule.only_audits;
                for resource in policy.resources_of(rule) {
                    let reached = targets.reached_by(resource);
                    if reached.is_empty() && !policy.names_no_kind() {
                        // As its author wrote it.
                        unserved.extend([if rule.resources.is_some() {
                            resource.to_string()
                        } else {
                            resource.kind().to_owned()
                        }]);
                    }
                    let is_due =
                        |target: &Target<'_>| is_ours(target) && target.is_open_to(resource, &policy.tenancy);
                    for (target, served) in reached.iter().filter(|(target, _)| is_due(target)) {
                        if rule.placeholder.is_some()
                            && is_spared_by_placeholders(target.group, target.parent(), target.kind, "")
                        {
                            continue;
                        }
                        let versions = target.versions_named_by(compiled, resource, served);
                        // Unnamed, the CRDs of the policy kinds are left out.
                        let is_named = resource.is_exact() && rule.placeholder.is_none();
                        let call = Call {
                            policy,
                            stage,
                            is_named,
                            can_refuse,
                            is_of_the_pod: false,
                            versions,
                            selection,
                        };
                        for operation in operations.clone().filter(|operation| target.takes(**operation)) {
                            let cell = cells.entry((stage, modes, *target, *operation)).or_default();
                            cell.has_several_versions = served.len() > 1;
                            is_called |= cell.add(&call, target, *operation, exempt);
                        }
                        let subresources =
                            if target.is_pods() { compiled.pod_subresources(rule) } else { vec![] };
                        for subresource in subresources {
                            let (target, operation) = (Target::of_pods(subresource), subresource.operation());
                            let cell = cells.entry((stage, modes, target, operation)).or_default();
                            cell.add(&call.following(subresource, rule), &target, operation, exempt);
                        }
                    }
                }
            }
            coverage.notes.extend(note(unserved, is_called).map(|note| (policy.id.clone(), note)));
        }
        coverage.add_groups(cells, other_mutators, exempt);
        let mut bindings = Needs::default();
        for reader in set.node_readers() {
            bindings.add_in_namespaces(reader.normalized(), &Need::default(), exempt);
        }
        coverage.bindings = bindings.split(exempt, |_| ()).pop().map(|(_, namespaces)| namespaces);
        coverage
    }

    /// Gathers the calls that can share an entry.
    fn add_groups(
        &mut self,
        cells: Cells<'_, '_>,
        other_mutators: &OtherMutators,
        exempt: &BTreeSet<String>,
    ) {
        let mut in_use = BTreeMap::<Stage, SelectionsInUse>::new();
        for ((stage, modes, target, operation), cell) in cells {
            let spares_policy_crds = target.kind == "CustomResourceDefinition" && !cell.is_named;
            for (version, leg, needs) in cell.into_calls() {
                // Another webhook, or another of Stile's own calls, may make the object one that is selected.
                let may_change_later =
                    stage == Stage::Mutate && (other_mutators.reach(&target) || leg.is_followed());
                let loosen = |selection: &mut Selection| {
                    if may_change_later {
                        selection.forget(Alternative::forget_the_object);
                    }
                    in_use.entry(stage).or_default().admit(selection);
                };
                for (need, namespaces) in needs.split(exempt, loosen) {
                    let group = Group { modes, need, namespaces, spares_policy_crds, leg: leg.clone() };
                    let calls = self.groups.entry(stage).or_default().entry(group).or_default();
                    let resource = (target.group.to_owned(), version.clone(), target.resource.to_owned());
                    calls.entry(resource).or_default().insert(operation);
                }
            }
        }
    }

    /// The labels by which the entries of a stage select namespaces.
    pub(super) fn namespace_label_keys(&self, stage: Stage) -> BTreeSet<String> {
        let groups = self.groups.get(&stage).into_iter().flat_map(BTreeMap::keys);
        let tests =
            groups.flat_map(|Group { need, .. }| [need.namespace_labels(), need.closure.area.labels.clone()]);
        tests.flatten().map(|test| test.key).collect()
    }
}

impl Call<'_, '_> {
    /// The call that a check of Pods needs for one of their subresources.
    fn following(&self, subresource: PodSubresource, rule: &Rule) -> Self {
        // A rule for every operation seldom guards against deletion, so no drain waits for it while Stile is down.
        let stays_open =
            subresource == PodSubresource::Eviction && rule.operations.contains(&Operation::Create);
        let (can_refuse, versions) = (self.can_refuse && !stays_open, self.versions.clone());
        Self { can_refuse, is_of_the_pod: true, versions, ..*self }
    }

    /// As much of the rule's selection as the API server can test for this target.
    fn selection_for(&self, target: &Target<'_>) -> Selection {
        let mut selection = self.selection.clone();
        if !target.is_sent_the_object() {
            selection.forget(Alternative::forget_the_object);
        }
        if !target.is_namespaced {
            selection.forget(Alternative::forget_the_namespace);
        }
        selection
    }
}

impl<'p> Cell<'p> {
    /// Says whether the policy reaches the target anywhere.
    fn add(
        &mut self,
        call: &Call<'p, '_>,
        target: &Target<'_>,
        operation: Operation,
        exempt: &BTreeSet<String>,
    ) -> bool {
        let Call { policy, stage, is_named, can_refuse, .. } = *call;
        // Nodes must be able to join, tenants to repair their policies, and anyone to delete a policy, while Stile is down.
        let must_stay_open = target.is_node() && !(is_named && policy.on_error_is_chosen)
            || !is_named && is_needed_to_recover(target.group, target.parent())
            || target.is_policy() && (policy.tenancy != Tenancy::Cluster || operation == Operation::Delete);
        let fails_closed = can_refuse && policy.on_error == OnError::Deny && !must_stay_open;
        let area = match target.resource {
            _ if target.is_namespaced => Area::of(policy, policy.listed_namespaces().is_some()),
            // For a subresource of a Namespace, the API server tests other labels than the request has.
            "namespaces" if target.is_namespace() => Area::of(policy, false),
            _ => Area::default(),
        };
        // The API server tests a selector on the labels that a Namespace is being given, so one would let a write
        // exempt itself.
        let closure = if fails_closed && target.is_namespaced {
            Closure::of(policy, area.clone())
        } else {
            Closure::default()
        };
        let mut object_labels = policy.scope.object_labels.clone();
        // The API server would test them on a payload that has no labels, and on some it matches no selector at all.
        if target.has_a_payload_of_its_own() {
            let is_kindless = policy.names_no_kind();
            if object_labels.drain(..).any(|test| !test.negated) && is_kindless && !call.is_of_the_pod {
                return false;
            }
        } else if operation != Operation::Connect {
            object_labels.extend(area::object_labels(policy));
        }
        let declines_second_call = stage == Stage::Mutate && policy.sits_out_second_call();
        let runs_once = stage == Stage::Mutate && !policy.may_run_twice && !declines_second_call;
        let selection = call.selection_for(target);
        let need =
            Need { fails_closed, closure, runs_once, declines_second_call, object_labels, area, selection };
        let add = |needs: &mut Needs<'p>| {
            if target.is_namespaced {
                return needs.add_in_namespaces(policy, &need, exempt);
            }
            let reaches = policy.scope.cluster_objects
                && policy.tenancy == Tenancy::Cluster
                && (target.is_namespace() || policy.scope.match_.allows_cluster_objects());
            if reaches {
                needs.add_everywhere(&need);
            }
            if reaches && target.is_namespace() {
                needs.add_in_exempt(policy, &need);
            }
            reaches
        };
        if !add(&mut self.needs) {
            return false;
        }
        for version in &call.versions {
            add(self.by_version.entry((*version).to_owned()).or_default());
        }
        self.legs.add(policy, stage == Stage::Mutate, &call.versions);
        self.is_for_any_version |= call.versions.is_empty();
        self.is_named |= is_named;
        true
    }

    /// The version to register for each call, and what the call needs.
    fn into_calls(self) -> Vec<(String, Leg, Needs<'p>)> {
        let named: Vec<_> = self.by_version.keys().collect();
        if let ([only], false) = (named.as_slice(), self.is_for_any_version) {
            return vec![((*only).clone(), Leg::default(), self.needs)];
        }
        let legs = if self.has_several_versions { self.legs.all() } else { vec![Leg::default()] };
        let call = |leg: Leg| {
            let converted = leg.conversion.as_ref().and_then(|it| self.by_version.get_key_value(&it.version));
            let (version, needs) =
                converted.map_or((ANY_VERSION, &self.needs), |(version, needs)| (version, needs));
            (version.to_owned(), leg, needs.clone())
        };
        legs.into_iter().map(call).collect()
    }
}

fn note(unserved: BTreeSet<String>, is_called: bool) -> Option<String> {
    if !unserved.is_empty() {
        return Some(format!("the cluster has no kind {} yet", Vec::from_iter(unserved).join(" or ")));
    }
    (!is_called).then(|| {
        "it never runs: its namespaces are exempt, or hold nothing that its rules are for".to_owned()
    })
}
