//! Finds the policies in files, going on past whatever is wrong with them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::policy_id;
use stile_engine::model::{Diagnostic, PolicyId, items, member};

use crate::classify::{Class, classify};
use crate::{Error, File, Manifest, Place, PlaceId, SyntaxError, display_name};

#[derive(Default)]
pub(crate) struct Survey {
    /// The files that cannot be read, and the paths that hold no policy.
    pub(crate) unusable: Vec<Error>,
    pub(crate) syntax_errors: Vec<SyntaxError>,
    /// What was probably meant as a policy, and why it is none.
    pub(crate) near_misses: Vec<(Manifest, Diagnostic)>,
    pub(crate) found: Vec<Found>,
    /// Where Kubernetes' own policies and bindings are, if the survey passes over them.
    pub(crate) passed_over: Option<Vec<(Place, PolicyKind)>>,
    /// The first object of each kind that is no policy.
    others: BTreeMap<String, Place>,
    first_places: BTreeMap<PolicyId, Place>,
    seen: HashSet<PlaceId>,
}

pub(crate) struct Found {
    pub(crate) place: Place,
    pub(crate) kind: PolicyKind,
    pub(crate) object: Value,
    /// Where another of its name comes before it.
    pub(crate) namesake: Option<Place>,
}

impl Survey {
    /// Takes in the files under one path.
    pub(crate) fn add(
        &mut self,
        path: &Path,
        files: impl IntoIterator<Item = Result<File, Error>>,
        namespace: &str,
    ) {
        // What cannot be read may well be a policy.
        let mut may_hold_one = false;
        for file in files {
            let file = file.map_err(|error| self.unusable.push(error));
            may_hold_one |= file.is_err();
            for manifest in file.iter().flat_map(File::each_manifest) {
                let manifest = manifest.map_err(|error| self.syntax_errors.push(error));
                may_hold_one |= manifest.map_or(true, |manifest| self.add_manifest(manifest, namespace));
            }
        }
        if !may_hold_one {
            let cause = if self.passed_over.as_ref().is_some_and(|it| !it.is_empty()) {
                "no policies found, other than those that only the API server runs"
            } else {
                "no policies found"
            };
            self.unusable.push(Error::of_file(display_name(path), cause));
        }
    }

    /// Says whether it was meant as a policy.
    fn add_manifest(&mut self, manifest: Manifest, namespace: &str) -> bool {
        match classify(&manifest) {
            Class::Other => {
                self.others.entry(manifest.kind().to_owned()).or_insert(manifest.place);
                return false;
            }
            Class::Policy(kind) if kind.is_built_in() && self.passed_over.is_some() => {
                self.passed_over.get_or_insert_default().push((manifest.place, kind));
                return false;
            }
            // One file may be reached through two of the paths.
            _ if !self.seen.insert(manifest.place.id()) => {}
            Class::NearMiss(diagnostic) | Class::Unsupported(diagnostic) => {
                self.near_misses.push((manifest, diagnostic))
            }
            Class::Policy(kind) => {
                let object = manifest.in_namespace(namespace);
                let id = policy_id(kind, &object);
                let namesake = self.first_places.get(&id).cloned();
                self.first_places.entry(id).or_insert_with(|| manifest.place.clone());
                self.found.push(Found { place: manifest.place, kind, object, namesake });
            }
        }
        true
    }

    /// Warns of what looks like a policy's parameters, since no rule finds an object that lies among the policies.
    pub(crate) fn stray_parameters(&self) -> impl Iterator<Item = String> {
        let specs = self.found.iter().map(|found| member(&found.object, "spec"));
        let checks = specs.flat_map(|spec| {
            let rules = items(member(spec, "rules")).iter();
            rules.map(|rule| member(member(rule, "validate"), "cel")).chain([spec])
        });
        let kinds: BTreeSet<_> = checks.filter_map(|it| it.pointer("/paramKind/kind")?.as_str()).collect();
        kinds.into_iter().filter_map(|kind| {
            let place = self.others.get(kind)?;
            Some(format!("{place}: a {kind} among the policies is not looked up; to use it as params, give it with --cluster"))
        })
    }

    pub(crate) fn objects(&self) -> Vec<(PolicyKind, &Value)> {
        self.found.iter().map(|found| (found.kind, &found.object)).collect()
    }
}
