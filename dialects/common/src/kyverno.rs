//! What Kyverno's two families of kinds share: those of `kyverno.io`, and those of `policies.kyverno.io`.

use serde_json::Value;
use stile_engine::model::{Code, ResourceRule};
use stile_engine::policy::{Policy, Rating};

use crate::{Findings, Header, Settings};

/// The severity and the category in a policy's annotations. A report's schema may refuse an unknown severity, so that
/// is dropped.
pub fn rating(object: &Value) -> Rating {
    let annotation = |name: &str| {
        object.pointer("/metadata/annotations")?.get(format!("policies.kyverno.io/{name}"))?.as_str()
    };
    let given = annotation("severity").unwrap_or_default();
    Rating {
        severity: Rating::SEVERITIES.into_iter().find(|known| known.eq_ignore_ascii_case(given)),
        category: annotation("category").map(str::to_owned),
        mode: None,
    }
}

/// Switches a policy off, if it is not for admission or not for a scan and that is what it is loaded for. `field` is
/// where it says the first.
pub fn keep_to_where_it_runs(
    policy: &mut Policy,
    (admission, background): (Option<bool>, Option<bool>),
    field: &str,
    settings: &Settings,
    findings: &mut Findings,
) {
    if admission == Some(false) && !settings.is_for_a_scan && policy.background.is_empty() {
        findings.flag(Code::NoEffect, field, "is false, so the policy runs only in `stile scan`");
    }
    let runs_here = if settings.is_for_a_scan { background } else { admission };
    if runs_here == Some(false) {
        for rule in &mut policy.rules {
            rule.operations.clear();
        }
    }
}

/// The resources of a mutation of Pods, which is also for the containers that are added to one later, for debugging. The
/// engine does the same for checks, in every dialect.
pub fn with_ephemeral_containers(mut resources: Vec<ResourceRule>) -> Vec<ResourceRule> {
    let pods = resources.iter().filter(|it| it.kind() == "Pod" && it.subresource.is_empty());
    let debugged: Vec<_> = pods
        .map(|pods| ResourceRule { subresource: "ephemeralcontainers".to_owned(), ..pods.clone() })
        .collect();
    resources.extend(debugged);
    resources
}

/// Warns of a policy's own time-out, unless that is what the webhook has anyway.
pub fn warn_of_timeout(field: &str, seconds: Option<i32>, settings: &Settings, findings: &mut Findings) {
    if seconds.is_some_and(|it| it != i32::from(settings.webhook_timeout)) {
        findings.flag(Code::NoEffect, field, "has no effect: --webhook-timeout holds for all policies");
    }
}

/// Whether a PolicyException is in a namespace where it counts, with a warning if not. Whoever could write one anywhere
/// could switch off any policy.
pub fn honours_exception(header: &Header, settings: &Settings, findings: &mut Findings) -> bool {
    let home = header.home.as_deref().unwrap_or_default();
    let is_honoured = settings.exception_namespaces.iter().any(|named| named == home || named == "*");
    if !is_honoured {
        findings.warn(
            "metadata.namespace",
            format!("it has no effect unless Stile runs with --exception-namespace {home}"),
        );
    }
    is_honoured
}
