//! Warnings about kinitiras's policies.

pub(crate) mod differences;
mod writes;

use stile_dialect::Findings;
use stile_dialect::lints::{Effects, warn_of_writes};
use stile_engine::model::Code;
use stile_engine::policy::{CompiledPolicy, Policy};

use crate::normalized::{Base, Comparison, Edits, Reference, ReferenceSource, References};
use writes::writes;

/// Warns of the traps in what a policy writes, and of credentials that nothing uses.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    warn_of_writes(compiled, "kinitiras", findings, |rule, _| {
        let is_in_pod_spec = |step: &&Edits| step.edits.iter().any(|edit| edit.at != Base::Object);
        let pod_spec_field = rule.steps_of().find(is_in_pod_spec).map(|step| step.field.clone());
        Effects { writes: writes(rule), pod_spec_field, ..Effects::default() }
    });
    warn_of_unused_credentials(compiled.normalized(), findings);
}

/// Warns of a Secret that no reference sends. A service may answer a call that has no token with 404, which looks like
/// a missing value.
fn warn_of_unused_credentials(policy: &Policy, findings: &mut Findings) {
    let has_auth = |reference: &Reference| matches!(&reference.from, ReferenceSource::Http(request) if request.auth.is_some());
    let is_used = policy.rules.iter().any(|rule| {
        let of_checks = rule.steps_of::<Comparison>().map(|step| &step.references);
        rule.steps_of::<Edits>()
            .map(|step| &step.references)
            .chain(of_checks)
            .flat_map(References::values)
            .any(has_auth)
    });
    if policy.http.credentials_secret.is_some() && !is_used {
        let warning = "has no effect: it goes only into a reference that has `http.auth`, which may be `{}`";
        findings.flag(Code::NoEffect, "metadata.annotations[stile.dev/http-credentials-secret]", warning);
    }
}
