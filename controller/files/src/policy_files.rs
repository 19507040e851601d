//! Loads policies from files.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_dialect::{Settings, policy_id};
use stile_engine::policy::PolicySet;
use stile_interrupter::{load_all, policy_set};

use crate::faults::{Fault, Faults};
use crate::survey::{Found, Survey};
use crate::{Error, File, read_files};

/// Where policies are read from.
#[derive(Clone, Debug)]
pub struct PolicyFiles {
    /// The files and folders that hold the policies.
    pub paths: Vec<PathBuf>,
    /// The namespace of a namespaced policy that names none.
    pub default_namespace: String,
    /// Whether a command tries the policies before they are applied. Kubernetes' own then run too.
    pub is_preview: bool,
    /// Whether a policy that Stile would refuse when it is written is invalid, though it could run.
    pub is_strict: bool,
}

/// The policies of some files, all of them valid.
#[derive(Debug)]
pub struct Loaded {
    /// The compiled policies.
    pub set: Arc<PolicySet>,
    /// What each object came to, in the order of the files.
    pub objects: Vec<stile_interrupter::Loaded>,
    /// The policy objects as they were read.
    pub sources: Vec<(PolicyKind, Value)>,
    /// The warnings about the policies, each with its file and line.
    pub warnings: Vec<String>,
    /// The files as they were read.
    pub files: Vec<File>,
}

impl PolicyFiles {
    /// Loads every policy. Other kinds of object may lie beside them, but each path must hold a policy.
    pub fn load(&self, settings: &Settings) -> Result<Loaded, Faults> {
        self.compile(self.read()?, settings)
    }

    /// Reads the files under each of the paths.
    pub fn read(&self) -> Result<Vec<Vec<File>>, Error> {
        self.paths.iter().map(|path| read_files(std::slice::from_ref(path))).collect()
    }

    /// Loads every policy in the files that have been read from each of the paths.
    pub fn compile(&self, files_by_path: Vec<Vec<File>>, settings: &Settings) -> Result<Loaded, Faults> {
        let mut survey = Survey::default();
        survey.passed_over = (!self.is_preview).then(Vec::new);
        for (path, files) in self.paths.iter().zip(&files_by_path) {
            survey.add(path, files.iter().cloned().map(Ok), &self.default_namespace);
        }
        let results = load_all(&survey.objects(), settings);
        let mut warnings: Vec<_> = survey.stray_parameters().collect();
        let near_misses =
            survey.near_misses.iter().map(|(manifest, it)| manifest.place.find(&it.field).fault(&it.message));
        let errors = survey.unusable.into_iter().chain(survey.syntax_errors.into_iter().map(Error::from));
        let mut faults: Vec<_> = errors.chain(near_misses).map(Fault::InFile).collect();
        let (mut objects, mut sources) = (Vec::new(), Vec::new());
        for (place, kind) in survey.passed_over.into_iter().flatten() {
            warnings.push(format!("{place}: stile serve does not run a {kind}; apply it to the cluster"));
        }
        for (Found { place, kind, object, namesake }, result) in survey.found.into_iter().zip(results) {
            let clash =
                |first| place.fault(format!("{} is already defined at {first}", policy_id(kind, &object)));
            faults.extend(namesake.map(clash).map(Fault::InFile));
            match result
                .and_then(|it| if self.is_strict && kind.has_rules() { it.strictly() } else { Ok(it) })
            {
                Ok(valid) => {
                    warnings.extend(
                        valid.warnings.iter().map(|warning| format!("{place}: {}: {warning:#}", valid.id)),
                    );
                    objects.push(valid);
                    sources.push((kind, object));
                }
                Err(invalid) => faults.push(Fault::Invalid(place, invalid)),
            }
        }
        if !faults.is_empty() {
            return Err(Faults(faults));
        }
        Ok(Loaded {
            set: Arc::new(policy_set(&objects)),
            objects,
            sources,
            warnings,
            files: files_by_path.concat(),
        })
    }
}
