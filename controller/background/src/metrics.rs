//! The metrics of background rules. Every label has a small, fixed set of values.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

#[derive(Default)]
pub(crate) struct Metrics {
    writes: Family<[(&'static str, &'static str); 2], Counter>,
}

impl Metrics {
    pub(crate) fn new(registry: &mut Registry) -> Self {
        let metrics = Self::default();
        let help = "Writes that background rules wanted, by whether they were done, previewed or failed";
        registry.register("background_writes", help, metrics.writes.clone());
        metrics
    }

    pub(crate) fn count_write(&self, verb: &'static str, result: &'static str) {
        self.writes.get_or_create(&[("verb", verb), ("result", result)]).inc();
    }
}
