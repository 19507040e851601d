//! The webhook's metrics. Every label has a small, fixed set of values.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use stile_engine::{Decision, Stage};

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// The webhook's metrics.
pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    rule_results: Family<Labels<2>, Counter>,
    rule_errors: Family<Labels<1>, Counter>,
}

impl Metrics {
    /// Adds them to `registry`.
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_1, 4.0, 9))),
            rule_results: Family::default(),
            rule_errors: Family::default(),
        };
        registry.register("admission_requests", "Calls from the API server", metrics.requests.clone());
        let help = "Time from a review's last byte to its reply";
        registry.register_with_unit("admission_duration", help, Unit::Seconds, metrics.durations.clone());
        registry.register(
            "rule_results",
            "Rules that ran on an object or refused one",
            metrics.rule_results.clone(),
        );
        registry.register("rule_errors", "Rules that could not be evaluated", metrics.rule_errors.clone());
        metrics
    }

    pub(crate) fn record(&self, stage: Stage, decision: &Decision<'_>, duration: Duration) {
        let result = match (&decision.denial, decision.patch.is_empty()) {
            (Some(_), _) => "denied",
            (None, false) => "patched",
            (None, true) => "allowed",
        };
        self.count(stage, result);
        self.durations.get_or_create(&[("stage", stage.name())]).observe(duration.as_secs_f64());
        let applied = decision
            .applied
            .iter()
            .map(|applied| (applied.policy, if applied.paths.is_empty() { "unchanged" } else { "changed" }));
        let audited = decision.audited.iter().map(|failure| (failure.policy, "audited"));
        for (policy, result) in
            applied.chain(audited).chain(decision.denied_by.iter().map(|policy| (*policy, "denied")))
        {
            self.rule_results.get_or_create(&[("policy_kind", policy.kind), ("result", result)]).inc();
        }
        for error in &decision.errors {
            self.rule_errors.get_or_create(&[("policy_kind", error.policy.kind)]).inc();
        }
    }

    pub(crate) fn count(&self, stage: Stage, result: &'static str) {
        self.requests.get_or_create(&[("stage", stage.name()), ("result", result)]).inc();
    }
}
