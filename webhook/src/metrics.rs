//! The webhook's metrics. Every label has a bounded set of values.

use std::collections::HashSet;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};
use stile_engine::model::{PolicyId, Stage};
use stile_engine::run::{Decision, Effect};

use crate::routes::Route;

/// The result of a call that was answered without its policies having run to their end.
pub(crate) const THROTTLED: &str = "throttled";
/// The result of a call that the API server decides by its `failurePolicy`, unless it tries again.
pub(crate) const UNANSWERED: &str = "unanswered";

type Labels<const N: usize> = [(&'static str, &'static str); N];

/// A tenant can make any number of policies, so those beyond this number are counted under no name.
const MAX_NAMED_POLICIES: usize = 1000;

/// The webhook's metrics.
pub struct Metrics {
    requests: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    rule_results: Family<Labels<2>, Counter>,
    rule_errors: Family<Labels<1>, Counter>,
    withheld: Family<[(&'static str, String); 4], Counter>,
    named: Mutex<HashSet<PolicyId>>,
}

impl Metrics {
    /// Adds the webhook's metrics to `registry`.
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self {
            requests: Family::default(),
            durations: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_1, 4.0, 9))),
            rule_results: Family::default(),
            rule_errors: Family::default(),
            withheld: Family::default(),
            named: Mutex::default(),
        };
        registry.register("admission_requests", "Calls from the API server", metrics.requests.clone());
        // An alert sees a counter's first rise only if it was there before.
        for stage in Stage::ALL.map(Stage::name).into_iter().chain([Route::Binding.stage()]) {
            for result in [THROTTLED, UNANSWERED] {
                drop(metrics.requests.get_or_create(&[("stage", stage), ("result", result)]));
            }
        }
        let help = "Time from a review's last byte to its reply";
        registry.register_with_unit("admission_duration", help, Unit::Seconds, metrics.durations.clone());
        registry.register(
            "rule_results",
            "Rules that ran on an object or refused one",
            metrics.rule_results.clone(),
        );
        registry.register("rule_errors", "Rules that could not be evaluated", metrics.rule_errors.clone());
        let help = "Requests that a policy would have changed or denied, were it enforced";
        registry.register("withheld", help, metrics.withheld.clone());
        metrics
    }

    pub(crate) fn record(&self, stage: Stage, decision: &Decision<'_>, duration: Duration) {
        let result = match (&decision.denial, decision.patch.is_empty()) {
            (Some(_), _) => "denied",
            (None, false) => "patched",
            (None, true) => "allowed",
        };
        self.count(stage.name(), result);
        self.durations.get_or_create(&[("stage", stage.name())]).observe(duration.as_secs_f64());
        let applied = decision
            .applied
            .iter()
            .map(|applied| (applied.policy, if applied.paths.is_empty() { "unchanged" } else { "changed" }));
        let audited = decision.audited.iter().map(|failure| (failure.policy, "audited"));
        let waived = decision.waived.iter().map(|(policy, _)| (*policy, "waived"));
        for (policy, result) in applied
            .chain(audited)
            .chain(waived)
            .chain(decision.denied_by.iter().map(|policy| (*policy, "denied")))
        {
            self.rule_results.get_or_create(&[("policy_kind", policy.kind.name()), ("result", result)]).inc();
        }
        for error in &decision.errors {
            self.rule_errors.get_or_create(&[("policy_kind", error.policy.kind.name())]).inc();
        }
        self.count_withheld(decision);
    }

    /// Counts what unenforced policies would have done: once for each policy and effect, however many of its rules had
    /// that effect.
    fn count_withheld(&self, decision: &Decision<'_>) {
        let effects = decision.withheld.iter().map(|each| {
            (
                each.policy,
                each.mode,
                if matches!(each.effect, Effect::Denial(_)) { "denied" } else { "changed" },
            )
        });
        let mut counted = HashSet::new();
        for (policy, mode, result) in effects.filter(|(policy, _, result)| counted.insert((*policy, *result)))
        {
            let mut named = self.named.lock().unwrap_or_else(PoisonError::into_inner);
            let is_named =
                named.contains(policy) || named.len() < MAX_NAMED_POLICIES && named.insert(policy.clone());
            // A name from a file may hold anything, and the encoder escapes nothing.
            let name = if is_named {
                policy.qualified_name().replace(['"', '\\', '\n'], "_")
            } else {
                String::new()
            };
            let labels = [
                ("policy_kind", policy.kind.name()),
                ("policy", &name),
                ("mode", mode.name()),
                ("result", result),
            ];
            self.withheld.get_or_create(&labels.map(|(key, value)| (key, value.to_owned()))).inc();
        }
    }

    pub(crate) fn count(&self, stage: &'static str, result: &'static str) {
        self.requests.get_or_create(&[("stage", stage), ("result", result)]).inc();
    }
}
