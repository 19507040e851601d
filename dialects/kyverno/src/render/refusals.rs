//! Policies that Stile can run, but that Kyverno refuses because they are unlikely to do what was meant. They are
//! refused when they are written, and one that is stored keeps running.

use stile_api::kinds::SUBRESOURCE_PAYLOADS;
use stile_api::kyverno::{Mutation, Rule, Spec};
use stile_dialect::Findings;

use super::matching::{filters, kind_names, kind_pattern};

/// The time-outs that the API server takes for a webhook, in seconds.
const TIMEOUTS: std::ops::RangeInclusive<i32> = 1..=30;

pub(super) fn refuse_when_written(spec: &Spec, findings: &mut Findings) {
    let mutates = |rule: &Rule| rule.mutate.as_ref().is_some_and(|mutate| *mutate != Mutation::default());
    if spec.admission == Some(false) && spec.background == Some(false) {
        findings.latent("spec.admission", "is false, and so is `background`, so the policy never runs");
    } else if spec.admission == Some(false) && spec.rules.iter().any(mutates) {
        findings.latent("spec.admission", "can be false only in a policy whose rules all validate");
    }
    let of_the_webhook = spec.webhook_configuration.as_ref().and_then(|webhook| webhook.timeout_seconds);
    let timeouts = [
        ("spec.webhookTimeoutSeconds", spec.webhook_timeout_seconds),
        ("spec.webhookConfiguration.timeoutSeconds", of_the_webhook),
    ];
    for (field, _) in timeouts.iter().filter(|(_, seconds)| seconds.is_some_and(|it| !TIMEOUTS.contains(&it)))
    {
        findings.latent(*field, format!("must be from {} to {}", TIMEOUTS.start(), TIMEOUTS.end()));
    }
    for (position, rule) in spec.rules.iter().enumerate() {
        let field = format!("spec.rules[{position}]");
        if !rule.cel_preconditions.is_empty() && rule.validate.as_ref().is_none_or(|it| it.cel.is_none()) {
            let message = "are only for a rule with `validate.cel`; use `preconditions`";
            findings.latent(format!("{field}.celPreconditions"), message);
        }
        let is_scanned = spec.background == Some(true) && rule.validate.is_some();
        if let Some(name) =
            filters(&rule.match_).flat_map(kind_names).find(|it| is_scanned && is_subresource(it))
        {
            let message = format!(
                "`{name}` is a subresource, which no scan sees, so it needs `spec.background: false`"
            );
            findings.latent(format!("{field}.match"), message);
        }
    }
}

fn is_subresource(name: &str) -> bool {
    kind_pattern(name).is_some_and(|pattern| {
        !pattern.subresource.is_empty() || SUBRESOURCE_PAYLOADS.iter().any(|it| it.kind == pattern.kind())
    })
}
