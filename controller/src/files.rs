//! Policies from files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use stile_api::kinds::{PolicyKind, split_api_version};
use stile_engine::PolicySet;
use stile_interrupter::{Settings, load_all, policy_id, policy_set};
use stile_lang::nearest;
use stile_manifest::{File, Manifest, read_files};

use crate::Loader;
use crate::faults::Fault;
pub use crate::faults::Faults;
use crate::survey::{Found, Survey};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// They have other kinds that a user may expect Stile to run. Passing over them would look like success.
const UNSUPPORTED_GROUPS: [&str; 2] = ["kyverno.io", "policies.kyverno.io"];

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
    /// Each with its file and line.
    pub warnings: Vec<String>,
    files: Vec<File>,
}

impl PolicyFiles {
    /// Loads every policy. Other kinds of object may lie beside them, but each path must hold a policy.
    pub fn load(&self, settings: &Settings) -> Result<Loaded, Faults> {
        let files = self.paths.iter().map(|path| read_files(std::slice::from_ref(path)));
        self.compile(files.collect::<Result<_, _>>()?, settings)
    }

    /// As [`Self::load`], for the files that have been read from each of the paths.
    pub fn compile(&self, files_by_path: Vec<Vec<File>>, settings: &Settings) -> Result<Loaded, Faults> {
        let mut survey = Survey::default();
        for (path, files) in self.paths.iter().zip(&files_by_path) {
            survey.add(path, files.iter().cloned().map(Ok), &self.default_namespace);
        }
        let mut faults: Vec<_> = survey.unusable.iter().map(Fault::from).collect();
        faults.extend(survey.syntax_errors.iter().map(|error| Fault::at(&error.mark, &error.message)));
        faults.extend(survey.near_misses.iter().map(|(place, cause)| Fault::at(place, cause)));
        let (mut objects, mut warnings) = (Vec::new(), Vec::new());
        for (Found { place, kind, object, namesake }, result) in
            survey.found.iter().zip(load_all(&survey.objects(), settings))
        {
            if let Some(first) = namesake {
                faults.push(Fault::at(
                    place,
                    format!("{} is already defined at {first}", policy_id(*kind, object)),
                ));
            }
            match result {
                Ok(valid) => {
                    warnings.extend(
                        valid.warnings.iter().map(|warning| format!("{place}: {}: {warning:#}", valid.id)),
                    );
                    objects.push(valid);
                }
                Err(invalid) => faults.push(Fault::Invalid(place.clone(), invalid)),
            }
        }
        if !faults.is_empty() {
            return Err(Faults(faults));
        }
        Ok(Loaded { set: Arc::new(policy_set(&objects)), objects, warnings, files: files_by_path.concat() })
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
                let files: Result<Vec<_>, _> =
                    self.paths.iter().map(|path| read_files(std::slice::from_ref(path))).collect();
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
    let policies = loaded.objects.len();
    loader.policies.store(Some(loaded.set));
    tracing::info!(policies, "ready: every policy is loaded");
}

/// The kind of a policy, an error for what was probably meant as one, and none for anything else.
pub(crate) fn classify(manifest: &Manifest) -> Option<Result<PolicyKind, String>> {
    let (api_version, name) = (manifest.api_version(), manifest.kind());
    let group = split_api_version(api_version).0;
    if let Some(kind) = PolicyKind::find(group, name) {
        return Some(Ok(kind));
    }
    // Test suites lie beside the policies that they test.
    if name == "PolicyTest" || group == "cli.kyverno.io" {
        return None;
    }
    let in_group = |kind: &PolicyKind| nearest(group, [kind.resource().group.as_str()]).is_some();
    // Kyverno has a kind of this name, which is only a few letters from ClusterPolicy.
    let by_name = nearest(name, PolicyKind::ALL.map(PolicyKind::name).into_iter().chain(["CleanupPolicy"]));
    let meant = PolicyKind::ALL.into_iter().find(|kind| Some(kind.name()) == by_name);
    // Many projects have kinds of these names.
    let is_common = |kind: &PolicyKind| {
        matches!(
            kind,
            PolicyKind::ClusterPolicy
                | PolicyKind::Policy
                | PolicyKind::PolicyException
                | PolicyKind::PolicyTemplate
        )
    };
    let meant = meant.filter(|kind| !is_common(kind) || group.is_empty() || in_group(kind));
    if meant.is_none() && UNSUPPORTED_GROUPS.contains(&group) {
        return Some(Err(match name {
            "" => format!("the object of {api_version} has no `kind`"),
            _ => format!("Stile cannot run a {name} of {api_version}"),
        }));
    }
    let meant = meant.or_else(|| PolicyKind::ALL.into_iter().find(in_group))?;
    let (right_name, right_version) = (meant.name(), meant.resource().api_version);
    Some(Err(format!(
        "`kind: {name}` with `apiVersion: {api_version}` is not a policy; did you mean {right_name} of {right_version}?"
    )))
}
