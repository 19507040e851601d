//! The controller's metrics.

use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use stile_api::kinds::PolicyKind;

/// The controller's metrics.
#[derive(Clone)]
pub struct Metrics {
    policies: Family<[(&'static str, &'static str); 2], Gauge>,
    files_invalid: Gauge,
}

impl Metrics {
    /// Adds them to `registry`.
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self { policies: Family::default(), files_invalid: Gauge::default() };
        registry.register("policies", "Policies, by whether they are valid", metrics.policies.clone());
        let help = "1 while the policy files have changed into something that does not load";
        registry.register("policy_files_invalid", help, metrics.files_invalid.clone());
        metrics
    }

    pub(crate) fn set_files_invalid(&self, is_invalid: bool) {
        self.files_invalid.set(is_invalid.into());
    }

    /// Takes the kind of each policy, and whether it is valid.
    pub(crate) fn count_policies(&self, policies: impl Iterator<Item = (&'static str, bool)> + Clone) {
        for kind in PolicyKind::ALL.map(PolicyKind::name) {
            for (state, is_valid) in [("valid", true), ("invalid", false)] {
                let count = policies.clone().filter(|policy| *policy == (kind, is_valid)).count();
                self.policies.get_or_create(&[("policy_kind", kind), ("state", state)]).set(count as i64);
            }
        }
    }
}
