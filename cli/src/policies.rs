//! The policies that a command runs: those of files, or else those of a cluster.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_controller::stored::read_kinds;
use stile_dialect::Settings;
use stile_engine::policy::PolicySet;
use stile_interrupter::{load_all, policy_set};
use stile_lang::wildcard::has_wildcard;

use crate::options::PolicyOptions;
use crate::output;

/// The objects that policies are made from, each with its kind.
pub(crate) type Sources = Vec<(PolicyKind, Value)>;

pub(crate) const NONE_STORED: &str = "the cluster has no policies; give some with --policies";

/// Reads a cluster's policies of some kinds. With the kinds in CEL come Kubernetes' own, as far as they may be listed.
pub(crate) async fn read_stored(client: &kube::Client, kinds: &[PolicyKind]) -> anyhow::Result<Sources> {
    let mut stored = read_kinds(client, kinds).await?;
    if kinds.contains(&PolicyKind::VALIDATING_POLICY) {
        match read_kinds(client, &PolicyKind::BUILT_IN).await {
            Ok(built_in) => stored.extend(built_in),
            Err(error) if error.is_forbidden => {
                let warning = format!("leaving out the API server's own policies: {error}");
                output::note("warning", stile_scan::visible(&warning));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(stored)
}

/// Loads the policies of files and prints their warnings. It gives the set, and the objects that it was made from.
pub(crate) fn load(
    paths: &[PathBuf],
    options: &PolicyOptions,
    settings: &Settings,
) -> anyhow::Result<(Arc<PolicySet>, Sources)> {
    let loaded = options.files(paths).load(settings)?;
    for warning in &loaded.warnings {
        output::note("warning", warning);
    }
    warn_of_idle_waivers(&loaded.set);
    Ok((loaded.set, loaded.sources))
}

/// A cluster's policies, of which there may be none. One that is invalid stands as it would in a Stile that had just started.
pub(crate) fn compile(stored: &[(PolicyKind, Value)], settings: &Settings) -> Arc<PolicySet> {
    let objects: Vec<_> = stored.iter().map(|(kind, object)| (*kind, object)).collect();
    let loaded = load_all(&objects, settings).into_iter().map(|result| {
        result.unwrap_or_else(|invalid| {
            // Whoever may write a policy chooses this text.
            let lines: Vec<_> = invalid.to_string().lines().map(stile_scan::visible).collect();
            output::note("warning", lines.join("\n"));
            invalid.placeholder(settings)
        })
    });
    let set = policy_set(&loaded.collect::<Vec<_>>());
    warn_of_idle_waivers(&set);
    Arc::new(set)
}

/// Whoever wonders why a rule ran may be counting on one of these.
fn warn_of_idle_waivers(set: &PolicySet) {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for policy in set.policies() {
        by_name.entry(policy.normalized().id.name.as_str()).or_default().push(policy);
    }
    for waiver in set.waivers().iter().filter(|waiver| !waiver.normalized().waives.is_empty()) {
        let names_a_rule = |name: &str| {
            if has_wildcard(name) {
                set.policies().iter().any(|policy| waiver.names_a_rule_of(policy))
            } else {
                by_name.get(name).into_iter().flatten().any(|policy| waiver.names_a_rule_of(policy))
            }
        };
        let cause = if waiver.has_expired(SystemTime::now()) {
            "has expired"
        } else if !waiver.normalized().waives.iter().any(|waived| names_a_rule(&waived.name)) {
            "names no rule of these policies"
        } else {
            continue;
        };
        output::note("warning", format_args!("{} {cause}", waiver.normalized().id));
    }
}
