//! Keeps the values of Secrets out of a scan's results, as [`stile_engine::run::redaction`] does for a decision. A scan
//! is nobody's own request, so the object itself is masked too.

use serde_json::Value;
use stile_engine::run::redaction::{public_change, public_message, public_path};

use crate::judge::Trial;
use crate::{Finding, Outcome};

/// Leaves of an object and its trial only what the rehearsal on the masked object shows too.
pub(crate) fn keep_what_is_public(object: &mut Value, trial: &mut Trial, masked: &Value, rehearsal: &Trial) {
    let masked_result = rehearsal.changed.as_ref().unwrap_or(masked);
    let is_public = |path: &str| masked.pointer(path).or(masked_result.pointer(path)).is_some();
    for finding in &mut trial.findings {
        let is_twin = |it: &&Finding| {
            (it.outcome, &it.policy, &it.rule) == (finding.outcome, &finding.policy, &finding.rule)
        };
        if finding.outcome != Outcome::Change {
            let twins = rehearsal.findings.iter().filter(is_twin).map(|twin| twin.message.as_str());
            finding.message = public_message(&finding.message, twins);
        }
        finding.paths = finding.paths.iter().map(|path| public_path(path, is_public)).collect();
        finding.paths.dedup();
    }
    let (shown, shown_result) =
        public_change([object, trial.changed.as_ref().unwrap_or(object)], [masked, masked_result]);
    trial.changed = trial.changed.is_some().then_some(shown_result);
    *object = shown;
}
