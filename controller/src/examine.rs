//! What loading makes of each policy, with nothing left out for the sake of an earlier fault.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::PolicyId;
use stile_engine::Problem;
use stile_interrupter::{Invalid, Loaded, Settings, load_all, policy_id};
use stile_manifest::{Manifest, Place, SyntaxError, read_each_file};

use crate::files::{PolicyFiles, classify};

/// All that there is to say about one policy.
#[derive(Debug)]
pub struct Verdict {
    /// None for an object that was only meant as a policy.
    pub id: Option<PolicyId>,
    /// None for one of a cluster.
    pub place: Option<Place>,
    /// Why it is refused. Empty if it runs.
    pub errors: Vec<Problem>,
    /// What loads, but is unlikely to be meant.
    pub warnings: Vec<Problem>,
}

/// All that there is to say about some files.
#[derive(Debug, Default)]
pub struct Examination {
    /// The files that cannot be read, and the paths that hold no policy.
    pub unusable: Vec<String>,
    /// The documents that cannot be parsed.
    pub syntax_errors: Vec<SyntaxError>,
    /// In the order of the files.
    pub verdicts: Vec<Verdict>,
}

/// One verdict for each of these objects, in order.
pub fn examine(objects: &[(PolicyKind, Value)], settings: &Settings) -> Vec<Verdict> {
    let objects: Vec<_> = objects.iter().map(|(kind, object)| (*kind, object)).collect();
    let verdict = |result: Result<Loaded, Invalid>| match result {
        Ok(Loaded { id, warnings, .. }) => {
            Verdict { id: Some(id), place: None, errors: Vec::new(), warnings }
        }
        Err(Invalid { id, problems, .. }) => {
            Verdict { id: Some(id), place: None, errors: problems, warnings: Vec::new() }
        }
    };
    load_all(&objects, settings).into_iter().map(verdict).collect()
}

impl PolicyFiles {
    /// Finds fault with exactly what [`Self::load`] does.
    pub fn examine(&self, settings: &Settings) -> Examination {
        let mut examination = Examination::default();
        let (mut objects, mut places, mut near_misses) = (Vec::new(), Vec::<Place>::new(), Vec::new());
        let mut first_places = BTreeMap::<PolicyId, Vec<Place>>::new();
        for (manifest, kind) in self.paths.iter().flat_map(|path| examination.read(path)).collect::<Vec<_>>()
        {
            let kind = match kind {
                Ok(kind) => kind,
                Err(cause) => {
                    let errors = vec![Problem::new("kind", cause)];
                    near_misses.push(Verdict {
                        id: None,
                        place: Some(manifest.place),
                        errors,
                        warnings: Vec::new(),
                    });
                    continue;
                }
            };
            let object = manifest.in_namespace(&self.default_namespace);
            let same_name = first_places.entry(policy_id(kind, &object)).or_default();
            // One file may be reached through two of the paths.
            if !same_name.contains(&manifest.place) {
                same_name.push(manifest.place.clone());
                objects.push((kind, object));
                places.push(manifest.place);
            }
        }
        examination.verdicts = examine(&objects, settings);
        for (verdict, place) in examination.verdicts.iter_mut().zip(places) {
            let first = verdict.id.as_ref().and_then(|id| first_places.get(id)?.first());
            if let Some(first) = first.filter(|first| **first != place) {
                verdict.errors.push(Problem::new("metadata.name", format!("is already defined at {first}")));
            }
            verdict.place = Some(place);
        }
        examination.verdicts.append(&mut near_misses);
        examination
    }
}

impl Examination {
    /// The policies under a path, and what was meant as one.
    fn read(&mut self, path: &PathBuf) -> Vec<(Manifest, Result<PolicyKind, String>)> {
        let (mut policies, mut is_whole) = (Vec::new(), true);
        for file in read_each_file(std::slice::from_ref(path)) {
            let file = file.map_err(|error| self.unusable.push(error.to_string()));
            is_whole &= file.is_ok();
            for manifest in file.iter().flat_map(|file| file.each_manifest()) {
                is_whole &= manifest.is_ok();
                match manifest {
                    Ok(manifest) => policies.extend(classify(&manifest).map(|kind| (manifest, kind))),
                    Err(error) => self.syntax_errors.push(error),
                }
            }
        }
        if is_whole && policies.is_empty() {
            self.unusable.push(format!("{}: no policies found", stile_manifest::display_name(path)));
        }
        policies
    }
}
