//! Policies from files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_engine::PolicySet;
use stile_interrupter::{Settings, load_all, policy_id, policy_set};
use stile_manifest::{Error, File, read_files};

use crate::Loader;
use crate::faults::Fault;
pub use crate::faults::Faults;
use crate::survey::{Found, Survey};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Where policies are read from.
#[derive(Clone, Debug)]
pub struct PolicyFiles {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// The namespace of a namespaced policy that names none.
    pub default_namespace: String,
}

/// The policies of some files, all of them valid.
#[derive(Debug)]
pub struct Loaded {
    /// Ready to run.
    pub set: Arc<PolicySet>,
    /// What each object came to, in the order of the files.
    pub objects: Vec<stile_interrupter::Loaded>,
    /// The objects themselves.
    pub sources: Vec<(PolicyKind, Value)>,
    /// Each with its file and line.
    pub warnings: Vec<String>,
    files: Vec<File>,
}

impl PolicyFiles {
    /// Loads every policy. Other kinds of object may lie beside them, but each path must hold a policy.
    pub fn load(&self, settings: &Settings) -> Result<Loaded, Faults> {
        self.compile(self.read()?, settings)
    }

    fn read(&self) -> Result<Vec<Vec<File>>, Error> {
        self.paths.iter().map(|path| read_files(std::slice::from_ref(path))).collect()
    }

    /// As [`Self::load`], for the files that have been read from each of the paths.
    pub fn compile(&self, files_by_path: Vec<Vec<File>>, settings: &Settings) -> Result<Loaded, Faults> {
        let mut survey = Survey::default();
        for (path, files) in self.paths.iter().zip(&files_by_path) {
            survey.add(path, files.iter().cloned().map(Ok), &self.default_namespace);
        }
        let results = load_all(&survey.objects(), settings);
        let near_misses =
            survey.near_misses.iter().map(|(manifest, it)| manifest.place.find(&it.field).fault(&it.message));
        let errors = survey.unusable.into_iter().chain(survey.syntax_errors.into_iter().map(Error::from));
        let mut faults: Vec<_> = errors.chain(near_misses).map(Fault::InFile).collect();
        let (mut objects, mut sources, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for (Found { place, kind, object, namesake }, result) in survey.found.into_iter().zip(results) {
            let clash =
                |first| place.fault(format!("{} is already defined at {first}", policy_id(kind, &object)));
            faults.extend(namesake.map(clash).map(Fault::InFile));
            match result {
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

    /// Puts `loaded` in force, then each later version of the files in which every policy is valid.
    pub async fn follow(self, loaded: Loaded, loader: Loader) {
        let mut settled = Some(loaded.files.clone());
        publish(loaded, &loader);
        // Standard input cannot be read again.
        if self.paths.iter().any(|path| path.as_os_str() == "-") {
            return std::future::pending().await;
        }
        let mut last_seen = settled.clone();
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            tokio::task::block_in_place(|| {
                let files = self.read();
                let seen = files.as_ref().ok().map(|files| files.concat());
                // A file that is still being written may be valid and yet lack policies.
                if std::mem::replace(&mut last_seen, seen) != last_seen || last_seen == settled {
                    return;
                }
                settled.clone_from(&last_seen);
                match files.map_err(Faults::from).and_then(|files| self.compile(files, &loader.settings)) {
                    Ok(loaded) => publish(loaded, &loader),
                    Err(faults) => {
                        loader.metrics.files_invalid.set(1);
                        tracing::error!(faults = faults.to_string(), "the last valid policies stay in force");
                    }
                }
            });
        }
    }
}

fn publish(loaded: Loaded, loader: &Loader) {
    loaded.warnings.iter().for_each(|warning| tracing::warn!(warning, "doubtful policy"));
    loader.metrics.count_policies(loaded.objects.iter().map(|object| (object.id.kind, true)));
    loader.metrics.files_invalid.set(0);
    loader.ledger.reset(loaded.objects.iter());
    let policies = loaded.objects.len();
    loader.policies.store(Some(loaded.set));
    tracing::info!(policies, "ready: every policy is loaded");
}
