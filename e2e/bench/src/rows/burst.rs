//! Thousands of policies created at once: what Stile writes, and how admission fares meanwhile.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use stile_bench::report::{Figure, Unit};
use stile_e2e::wait_for;

use super::fleet::Fleet;
use crate::cluster::{Cluster, config_map};
use crate::contenders::{both_calls, valid_policies};
use crate::plan::{Plan, thousands};

/// Writes are counted for this long after the last policy is loaded, since they are held back on purpose.
const AFTERMATH: Duration = Duration::from_secs(1);

pub(super) fn measure(plan: &Plan, fleet: &mut Fleet) -> Result<Vec<Figure>> {
    let policies = fleet.grow_to(plan.count(4000))?;
    let (cluster, stored) = (&fleet.cluster, fleet.workload.len());
    let stile = cluster.start_stile(plan)?;
    // Statuses are written once the webhooks are registered.
    wait_for("the workload's statuses", || Ok((status_writes(cluster)? >= stored as f64).then_some(())))?;
    let script = both_calls(&cluster.endpoint_of(plan, &stile)?, &plan.reference)?;

    let quiet = script.run(plan.steady(), plan.time(2000))?.p99();
    // The control plane shares the cores. This shows what its being busy costs, with nothing for Stile to do.
    let config_maps: Vec<_> = (0..plan.count(1500)).map(config_map).collect();
    let (busy, ()) = script.run_during(plan.steady(), || cluster.create_all(&config_maps))?;

    let (configurations, statuses) = (configuration_writes(cluster)?, status_writes(cluster)?);
    let started = Instant::now();
    let (during, ()) = script.run_during(plan.steady(), || {
        cluster.create_all(&policies)?;
        wait_for("every policy to load", || {
            Ok((valid_policies(&stile)? == stored + policies.len()).then_some(()))
        })
    })?;
    std::thread::sleep(AFTERMATH);
    let (configurations, statuses) =
        (configuration_writes(cluster)? - configurations, status_writes(cluster)? - statuses);
    let seconds = started.elapsed().as_secs_f64();
    ensure!(
        configurations > 0.0 && statuses > 0.0,
        "{configurations} configurations and {statuses} statuses were written"
    );
    cluster.remove_stile(plan, stile)?;

    let figure = |what: &str, unit, value| {
        Figure::new(format!("A burst of {}: {what}", thousands(policies.len())), fleet.dialect, unit, value)
    };
    Ok(vec![
        figure("p99 / before it", Unit::Seconds, during.p99()).against(quiet).at_most(2.0),
        figure("p99 / in a burst of ConfigMaps", Unit::Seconds, during.p99())
            .against(busy.p99())
            .at_most(1.5),
        figure("time watched", Unit::Seconds, seconds),
        figure("webhook configuration writes", Unit::Count, configurations),
        figure("rate of configuration writes", Unit::PerSecond, configurations / seconds).at_most(10.0),
        figure("status writes", Unit::Count, statuses).at_most(policies.len() as f64),
        figure("rate of status writes", Unit::PerSecond, statuses / seconds).at_most(100.0),
    ])
}

fn configuration_writes(cluster: &Cluster) -> Result<f64> {
    cluster.writes(|labels| labels.contains("webhookconfigurations\""))
}

fn status_writes(cluster: &Cluster) -> Result<f64> {
    let groups = ["api.kubemod.io", "policy.kcloudlabs.io", "kyverno.io"];
    cluster.writes(|labels| {
        labels.contains("subresource=\"status\"") && groups.iter().any(|group| labels.contains(group))
    })
}
