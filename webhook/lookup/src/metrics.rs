//! The metrics of look-ups.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub(crate) struct Metrics {
    results: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let histogram = || Histogram::new(exponential_buckets(0.000_1, 4.0, 9));
        Self { results: Family::default(), durations: Family::new_with_constructor(histogram) }
    }

    pub(crate) fn register(&self, registry: &mut Registry) {
        registry.register(
            "lookups",
            "Objects and HTTP replies that policies asked for",
            self.results.clone(),
        );
        let help = "Time that a rule waited for a look-up, cached ones included";
        registry.register_with_unit("lookup_duration", help, Unit::Seconds, self.durations.clone());
    }

    /// Counts a look-up. `was_found` is `None` if the look-up failed.
    pub(crate) fn record(&self, source: &'static str, was_found: Option<bool>, duration: Duration) {
        let result = was_found.map_or("error", |was_found| if was_found { "found" } else { "missing" });
        self.results.get_or_create(&[("source", source), ("result", result)]).inc();
        self.durations.get_or_create(&[("source", source)]).observe(duration.as_secs_f64());
    }
}
