//! The metrics of background rules. Every label has a small, fixed set of values.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

#[derive(Default)]
pub(crate) struct Metrics {
    writes: Family<[(&'static str, &'static str); 2], Counter>,
    pub(crate) rule_errors: Counter,
    pub(crate) orphans: Counter,
    pub(crate) requests_dropped: Counter,
    pub(crate) jobs: Gauge,
}

impl Metrics {
    pub(crate) fn new(registry: &mut Registry) -> Self {
        let metrics = Self::default();
        let help = "Writes that background rules wanted, by whether they were done, previewed or failed";
        registry.register("background_writes", help, metrics.writes.clone());
        for (name, help, counter) in [
            ("background_rule_errors", "Evaluations of a background rule that failed", &metrics.rule_errors),
            (
                "background_orphans",
                "Generated objects that were found without their rule, and kept",
                &metrics.orphans,
            ),
            (
                "background_requests_dropped",
                "Requests that found no room in the queue",
                &metrics.requests_dropped,
            ),
        ] {
            registry.register(name, help, counter.clone());
        }
        registry.register(
            "background_jobs",
            "On the leader, the jobs that wait or run",
            metrics.jobs.clone(),
        );
        metrics
    }

    pub(crate) fn count_write(&self, verb: &'static str, result: &'static str) {
        self.writes.get_or_create(&[("verb", verb), ("result", result)]).inc();
    }
}
