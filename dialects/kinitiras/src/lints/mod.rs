//! Warnings about kinitiras's policies.

pub(crate) mod differences;
mod paths;
mod writes;

use stile_dialect::Findings;
use stile_dialect::lints::{warn_of_deletion, warn_of_replicas, warn_of_writes, written_checks};
use stile_engine::model::Code;
use stile_engine::policy::{CompiledPolicy, Policy};

use crate::normalized::{Comparison, Edits, Reference, ReferenceSource, References};
use writes::writes;

/// Warns of misspelt paths, of the traps in what a policy writes or checks, and of credentials that nothing uses.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    paths::warn(compiled.normalized(), findings);
    warn_of_writes(compiled.normalized(), findings, writes);
    for rule in written_checks(compiled) {
        warn_of_deletion(compiled, rule, findings);
        warn_of_replicas(compiled, rule, findings);
    }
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
