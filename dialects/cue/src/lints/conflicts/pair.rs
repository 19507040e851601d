//! One comparison of two instances, and what its three walks share.

use std::collections::{BTreeSet, HashSet};
use std::ptr;

use serde_json::Value;
use stile_api::kinds::WORKLOADS;
use stile_api::schema::Schema;
use stile_cue::{Known, KnownStruct, Presence};
use stile_lang::Budget;

use super::clash::{Clash, Deed, Output};
use super::written::listed;
use super::{MAX_CONFLICTS, Side, overlap};
use crate::kubernetes;
use crate::lints::Path;

/// Two instances, or one and itself.
pub(super) struct Pair<'c> {
    pub(super) sides: [&'c Side<'c>; 2],
    pub(super) budget: &'c Budget,
    /// The paths that have been reported.
    pub(super) paths: HashSet<String>,
    pub(super) found: &'c mut Vec<String>,
}

/// One place in an object.
#[derive(Clone, Copy)]
pub(super) struct Place<'p> {
    pub(super) path: Path<'p>,
    pub(super) schema: &'p Schema,
}

/// What a struct says of one field: by its name, or else by each pattern that fits.
pub(super) type Said<'k> = Vec<(Presence, &'k Known)>;

impl Place<'_> {
    pub(super) fn member<'p>(&'p self, name: &'p str) -> Place<'p> {
        Place { path: Path::Member(&self.path, name), schema: self.schema.member(name) }
    }

    pub(super) fn element<'p>(&'p self, key: &'p str) -> Place<'p> {
        Place { path: Path::Item(&self.path, key), schema: self.schema.child("") }
    }

    pub(super) fn clash(&self, a: Deed, b: Deed) -> Vec<Clash> {
        vec![Clash { path: self.path.to_string(), deeds: [a, b] }]
    }
}

impl<'c> Pair<'c> {
    pub(super) fn compare(&mut self) {
        let [a, b] = self.sides;
        let namespace = overlap::meeting_place([a.policy, b.policy], self.budget).unwrap_or_default();
        if !ptr::eq(a, b) && namespace.is_none() {
            return;
        }
        let [of_a, of_b] = self.sides.map(|side| &side.instance.template.kinds);
        let mut seen = HashSet::new();
        let shared = of_a.payloads().flat_map(|own| of_b.payloads().filter_map(move |other| own.and(other)));
        let shared: Vec<_> = shared.take_while(|_| self.budget.step().is_ok()).collect();
        let mut kinds: BTreeSet<_> = shared.iter().filter_map(|it| it.example()).collect();
        for schema in shared.iter().map(|it| it.schema()) {
            if seen.insert(ptr::from_ref(schema)) {
                self.compare_at([&[], &[]], Place { path: Path::Root, schema });
            }
        }
        // What one says of Pods holds for the pod template of a controller that the other names.
        for workload in WORKLOADS {
            let way = workload.pod_template;
            for (of_pods, other, ways) in [(of_a, of_b, [&[], way]), (of_b, of_a, [way, &[]])] {
                if of_pods.has_pods() && other.names(workload.group, workload.kind) {
                    self.compare_under(way, Path::Root, ways);
                    kinds.insert([workload.group, "*", workload.kind]);
                }
            }
        }
        if let Some(namespace) = namespace.filter(|_| a.role().needs_a_trial_with(b.role())) {
            // Pods come first, so that a conflict has their path and not a controller's.
            kinds.into_iter().for_each(|kind| self.try_on(kind, &namespace));
        }
    }

    fn compare_under(&mut self, way: &[&str], path: Path<'_>, ways: [&[&str]; 2]) {
        match way.split_first() {
            Some((key, rest)) => self.compare_under(rest, Path::Member(&path, key), ways),
            None => self.compare_at(ways, Place { path, schema: Schema::pod_template() }),
        }
    }

    /// Compares all outputs at one place, to which each side has its own way.
    fn compare_at(&mut self, ways: [&[&str]; 2], place: Place<'_>) {
        use Output::{Defaults, Require, Set};
        let [a, b] = self.sides;
        let is_one_tier = a.policy.order.tier == b.policy.order.tier;
        let outputs = [Require, Set, Defaults];
        for outputs in outputs.into_iter().flat_map(|own| outputs.map(|other| [own, other])) {
            let ([own, other], [way_of_a, way_of_b]) = (outputs, ways);
            let (Some(x), Some(y)) = (a.output(own, way_of_a), b.output(other, way_of_b)) else { continue };
            let clashes = match outputs {
                [Set | Defaults, Require] => self.refusals((x, own), y, place),
                // Within one instance there is no order to decide.
                _ if ptr::eq(a, b) => continue,
                [Require, Require] => self.exclusions(x, y, place),
                [Require, _] => self.refusals((y, other), x, place).into_iter().map(Clash::turned).collect(),
                // A later tier is the way to have the last word over a default.
                [Defaults, _] | [_, Defaults] if !is_one_tier => continue,
                _ => self.rivalries([(x, own), (y, other)], place),
            };
            clashes.into_iter().for_each(|clash| self.report(clash, outputs));
        }
    }

    fn report(&mut self, Clash { path, deeds: [of_a, of_b] }: Clash, [own, other]: [Output; 2]) {
        let [a, b] = self.sides.map(|side| &side.policy.id);
        let second = if a == b { "also".to_owned() } else { b.to_string() };
        self.tell(&path, format!("{a} {}, but {second} {}", of_a.words(own, &path), of_b.words(other, "it")));
    }

    pub(super) fn tell(&mut self, path: &str, warning: String) {
        // A rule for every container has one conflict, and not one for each list.
        let alike =
            path.replace("initContainers[", "containers[").replace("ephemeralContainers[", "containers[");
        if self.found.len() <= MAX_CONFLICTS && self.paths.insert(alike) {
            self.found.push(warning);
        }
    }

    /// Each field that either struct names, with what each says of it.
    pub(super) fn shared<'k>(&self, structs: [&'k KnownStruct; 2]) -> Vec<(&'k str, [Said<'k>; 2])> {
        let names: BTreeSet<_> = structs.into_iter().flat_map(names).collect();
        let names = names.into_iter().take_while(|_| self.budget.step().is_ok());
        names.map(|name| (name, structs.map(|of| self.said(of, name)))).collect()
    }

    fn said<'k>(&self, of: &'k KnownStruct, name: &str) -> Said<'k> {
        if let Some(field) = of.field(name) {
            return vec![field];
        }
        let fitting = of.patterns.iter().filter(|(labels, _)| self.fits(labels, name));
        fitting.map(|(_, known)| (Presence::Optional, known)).collect()
    }

    /// Whether a name is certain to fit a pattern.
    fn fits(&self, labels: &Known, name: &str) -> bool {
        match labels {
            _ if self.budget.step().is_err() => false,
            Known::Leaf(leaf) => leaf.takes_any_string() || leaf.accepts(&name.into(), self.budget),
            Known::Either(options, _) => options.iter().any(|option| self.fits(option, name)),
            _ => false,
        }
    }

    /// Whether a closed struct is certain to have no field of this name.
    pub(super) fn is_stranger(&self, of: &KnownStruct, name: &str) -> bool {
        let refuses =
            |labels: &Known| matches!(labels, Known::Leaf(it) if it.refuses(&name.into(), self.budget));
        of.is_closed
            && of.field(name).is_none()
            && of.patterns.iter().all(|(labels, _)| match labels {
                Known::Either(options, _) => options.iter().all(refuses),
                _ => refuses(labels),
            })
    }

    /// The values of each two patterns that list no labels, and are certain to share some.
    pub(super) fn shared_patterns<'k>(&self, [a, b]: [&'k KnownStruct; 2]) -> Vec<[&'k Known; 2]> {
        let open = |of: &'k KnownStruct| {
            of.patterns.iter().filter_map(|pattern| match pattern {
                (Known::Leaf(labels), known) if labels.scalar().is_none() => Some((labels, known)),
                _ => None,
            })
        };
        let pairs = open(a).flat_map(|own| open(b).map(move |other| (own, other)));
        let pairs = pairs.take_while(|_| self.budget.step().is_ok());
        let overlapping = pairs
            .filter(|((a, _), (b, _))| a.takes_any_string() || b.takes_any_string() || a.has_the_tests_of(b));
        overlapping.map(|((_, a), (_, b))| [a, b]).collect()
    }
}

/// Whether a container at this place may have a field, as far as its list tells.
pub(super) fn may_have(place: Place<'_>, name: &str) -> bool {
    let sidecar = || Value::from_iter([("restartPolicy", "Always")]);
    !matches!(place.path, Path::Item(Path::Member(_, list), _) if !kubernetes::may_have(list, &sidecar(), name))
}

/// The fields that a struct names, also by a pattern that lists them.
fn names(of: &KnownStruct) -> impl Iterator<Item = &str> {
    let by_pattern = of.patterns.iter().filter_map(|(labels, _)| listed(labels)).flatten();
    of.fields.iter().map(|(name, ..)| name.as_str()).chain(by_pattern)
}

impl Side<'_> {
    /// What an output says of the field at the end of a way.
    fn output(&self, output: Output, way: &[&str]) -> Option<&Known> {
        let root = match output {
            Output::Require => &self.require,
            Output::Set => &self.set,
            Output::Defaults => &self.defaults,
        };
        let known = way.iter().try_fold(root, |known, key| match known {
            Known::Struct(of) => of.field(key).map(|(_, known)| known),
            _ => None,
        });
        known.filter(|known| !matches!(known, Known::Nothing))
    }
}
