//! Keeps the policy set in step with files.

use std::time::Duration;

use stile_files::{Faults, Loaded, PolicyFiles};

use crate::Loader;

const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Puts `loaded` in force, then each later version of the files in which every policy is valid.
pub async fn follow(source: PolicyFiles, loaded: Loaded, loader: Loader) {
    let mut settled = Some(loaded.files.clone());
    publish(loaded, &loader);
    // Standard input cannot be read again.
    if source.paths.iter().any(|path| path.as_os_str() == "-") {
        return std::future::pending().await;
    }
    let mut last_seen = settled.clone();
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        tokio::task::block_in_place(|| {
            let files = source.read();
            let seen = files.as_ref().ok().map(|files| files.concat());
            // A file that is still being written may be valid and yet lack policies.
            if std::mem::replace(&mut last_seen, seen) != last_seen || last_seen == settled {
                return;
            }
            settled.clone_from(&last_seen);
            match files.map_err(Faults::from).and_then(|files| source.compile(files, &loader.settings)) {
                Ok(loaded) => publish(loaded, &loader),
                Err(faults) => {
                    loader.metrics.files_invalid.set(1);
                    tracing::error!(faults = faults.to_string(), "the last valid policies stay in force");
                }
            }
        });
    }
}

fn publish(loaded: Loaded, loader: &Loader) {
    for warning in &loaded.warnings {
        tracing::warn!(warning, "doubtful policy");
    }
    loader.metrics.count_policies(loaded.objects.iter().map(|object| (object.id.kind.unique_name(), true)));
    loader.metrics.files_invalid.set(0);
    loader.ledger.reset(loaded.objects.iter());
    let policies = loaded.objects.len();
    loader.policies.store(Some(loaded.set));
    tracing::info!(policies, "ready: every policy is loaded");
}
