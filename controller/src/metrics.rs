//! The controller's metrics. Every label has a small, fixed set of values.

use std::time::{SystemTime, UNIX_EPOCH};

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::{Registry, Unit};
use stile_api::kinds::{Dialect, PolicyKind};

use crate::certificates::Bundle;

type Gauges<const N: usize> = Family<[(&'static str, &'static str); N], Gauge>;

/// The controller's metrics.
#[derive(Clone, Default)]
pub struct Metrics {
    policies: Gauges<2>,
    watch_contacts: Gauges<1>,
    certificate_expiries: Gauges<1>,
    shadowed_dialects: Gauges<1>,
    other_engines: Gauges<1>,
    pub(crate) policy_set_hash: Gauge,
    pub(crate) files_invalid: Gauge,
    pub(crate) leader: Gauge,
    pub(crate) registered: Gauge,
    pub(crate) stalls: Counter,
    pub(crate) events_dropped: Counter,
}

impl Metrics {
    /// Makes the metrics, and adds them to `registry`.
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self::default();
        stile_cluster::watch::register_metrics(registry);
        registry.register(
            "stalls",
            "Times that the process was frozen for half of the webhook's timeout",
            metrics.stalls.clone(),
        );
        let help = "Events that found no room in the queue, or could not be written";
        registry.register("events_dropped", help, metrics.events_dropped.clone());
        registry.register("policies", "Policies, by whether they are valid", metrics.policies.clone());
        for (name, help, gauge) in [
            (
                "policy_set_hash",
                "Equal on replicas of one version that enforce the same policies",
                &metrics.policy_set_hash,
            ),
            (
                "policy_files_invalid",
                "1 while the policy files hold something that does not load",
                &metrics.files_invalid,
            ),
            ("leader", "1 on the replica that writes", &metrics.leader),
            (
                "registered",
                "On the leader, 1 while both webhook configurations are in place",
                &metrics.registered,
            ),
        ] {
            registry.register(name, help, gauge.clone());
        }
        for (name, help, gauges) in [
            (
                "watch_last_contact_timestamp",
                "When a watch was last known to be well",
                &metrics.watch_contacts,
            ),
            ("certificate_expiry_timestamp", "When a certificate ends", &metrics.certificate_expiries),
        ] {
            registry.register_with_unit(name, help, Unit::Seconds, gauges.clone());
        }
        for (name, help, gauges) in [
            ("dialect_shadowed", "1 while a dialect is left to its own engine", &metrics.shadowed_dialects),
            (
                "other_engine",
                "1 while a dialect's own engine has a webhook configuration",
                &metrics.other_engines,
            ),
        ] {
            registry.register(name, help, gauges.clone());
        }
        metrics
    }

    /// Notes the certificates that are being served.
    pub fn serving(&self, bundle: &Bundle) {
        for (name, pair) in [("ca", &bundle.authority), ("serving", &bundle.serving)] {
            self.certificate_expiries
                .get_or_create(&[("certificate", name)])
                .set(pair.expiry().map_or(0, seconds));
        }
    }

    /// Takes the kind of each policy, and whether it is valid.
    pub(crate) fn count_policies(&self, policies: impl Iterator<Item = (&'static str, bool)> + Clone) {
        for kind in PolicyKind::ALL.map(PolicyKind::unique_name) {
            for (state, is_valid) in [("valid", true), ("invalid", false)] {
                let count = policies.clone().filter(|policy| *policy == (kind, is_valid)).count();
                self.policies.get_or_create(&[("policy_kind", kind), ("state", state)]).set(count as i64);
            }
        }
    }

    pub(crate) fn stands_beside(&self, dialect: Dialect, has_its_engine: bool, is_shadowed: bool) {
        let labels = [("dialect", dialect.name())];
        self.other_engines.get_or_create(&labels).set(has_its_engine.into());
        self.shadowed_dialects.get_or_create(&labels).set(is_shadowed.into());
    }

    pub(crate) fn watch_is_well(&self, kind: PolicyKind) {
        self.watch_contacts
            .get_or_create(&[("policy_kind", kind.unique_name())])
            .set(seconds(SystemTime::now()));
    }
}

fn seconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() as i64
}
