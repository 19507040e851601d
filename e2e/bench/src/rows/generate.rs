//! Three generated objects for each of thousands of namespaces, and then one change of the source that they copy.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use stile_bench::json::{documents, text_at};
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};
use stile_e2e::{Stile, wait_for};

use crate::cluster::{Cluster, namespace};
use crate::contenders::sum_of_series;
use crate::plan::{MIB, Plan, thousands};
use crate::procfs;

const RULES: &str = include_str!("../../extras/generating.yaml");
/// The resources that the rules generate. The cluster has no controller that writes any of them.
const RESOURCES: [&str; 3] = ["networkpolicies", "resourcequotas", "secrets"];
const COPIES: &str = "/api/v1/secrets?labelSelector=generate.kyverno.io/policy-name";
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const PATIENCE: Duration = Duration::from_secs(900);

/// What it took Stile to act on one write.
struct Cost {
    seconds: f64,
    writes: f64,
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    if !plan.dialects.contains(&Dialect::Kyverno) {
        return Ok(Vec::new());
    }
    let (cluster, teams) = (Cluster::start()?, plan.count(2000));
    let [role, policy] = &documents(RULES)?[..] else { bail!("the rules are not a role and a policy") };
    cluster.create_all(&[role.clone(), source("old")])?;
    cluster.create_all(&Vec::from_iter((0..teams).map(|number| namespace(&format!("team-{number}")))))?;
    let stile = cluster.start_stile(plan)?;
    // Stile refuses the policy until the role has been aggregated.
    wait_for("the rights", || Ok(cluster.try_out(policy).ok()))?;
    wait_for("a leader", || Ok((stile.metric("stile_leader")? == 1.0).then_some(())))?;

    let objects = teams * RESOURCES.len();
    let first = cost(&cluster, &stile, objects, || cluster.create(policy).map(drop))?;
    ensure_copies(&cluster, teams, "old")?;
    let mut change = cost(&cluster, &stile, teams, || cluster.replace(&source("new")))?;
    // The write of the source itself is not Stile's.
    change.writes -= 1.0;
    ensure_copies(&cluster, teams, "new")?;

    let figure = |what: &str, unit, value| {
        Figure::new(format!("{} namespaces: {what}", thousands(teams)), Dialect::Kyverno, unit, value)
    };
    Ok(vec![
        figure("time to generate three objects each", Unit::Seconds, first.seconds),
        figure("writes for that", Unit::Count, first.writes).at_most(objects as f64),
        figure("time to follow a changed source", Unit::Seconds, change.seconds),
        figure("writes for that change", Unit::Count, change.writes).at_most(teams as f64),
        figure("Stile's CPU for both", Unit::Seconds, procfs::cpu_seconds(stile.pid())?),
        figure("peak memory", Unit::Bytes, procfs::peak_bytes(stile.pid())?).at_most(100.0 * MIB),
    ])
}

/// Makes a write that calls for `wanted` writes of Stile's. The time ends with the last of them, and the count of
/// writes goes on until Stile has no job left.
fn cost(cluster: &Cluster, stile: &Stile, wanted: usize, write: impl FnOnce() -> Result<()>) -> Result<Cost> {
    let (counted_before, done_before) = (counted_writes(cluster)?, done_writes(stile)?);
    let started = Instant::now();
    write()?;
    poll(started, || Ok(done_writes(stile)? >= done_before + wanted as f64))?;
    let seconds = started.elapsed().as_secs_f64();
    poll(started, || Ok(stile.metric("stile_background_jobs")? == 0.0))?;
    Ok(Cost { seconds, writes: counted_writes(cluster)? - counted_before })
}

fn poll(started: Instant, is_done: impl Fn() -> Result<bool>) -> Result<()> {
    while !is_done()? {
        ensure!(started.elapsed() < PATIENCE, "Stile had not finished after {PATIENCE:?}");
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(())
}

/// The API server's count, which has failed writes and dry runs too.
fn counted_writes(cluster: &Cluster) -> Result<f64> {
    cluster.writes(|labels| RESOURCES.iter().any(|name| labels.contains(&format!("resource=\"{name}\""))))
}

fn done_writes(stile: &Stile) -> Result<f64> {
    Ok(sum_of_series(&stile.metrics()?, |series| {
        series.starts_with("stile_background_writes_total") && series.contains("result=\"done\"")
    }))
}

/// A Secret of about 2 KiB, as a certificate with its key is.
fn source(version: &str) -> Value {
    let data = json!({"token": BASE64_STANDARD.encode(version.repeat(700))});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "registry", "namespace": "shop"}, "data": data})
}

fn ensure_copies(cluster: &Cluster, teams: usize, version: &str) -> Result<()> {
    let (source, copies) = (source(version), cluster.list(COPIES)?);
    let is_right = |copy: &&Value| text_at(copy, "/data/token") == text_at(&source, "/data/token");
    let right = copies.iter().filter(is_right).count();
    ensure!(right == teams, "{right} of {teams} namespaces have the {version} Secret");
    Ok(())
}
