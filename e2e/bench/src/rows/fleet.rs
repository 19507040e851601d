//! A cluster with very many policies: the start, one edit, and the memory.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use stile_bench::case::{patched, review_of};
use stile_bench::json::{reworded, text_at};
use stile_bench::load::{Connection, percentile, post};
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};
use stile_e2e::Stile;

use crate::cluster::Cluster;
use crate::contenders::{both_calls, ensure_loaded};
use crate::plan::{FLAT_OUT, MIB, Plan, thousands};
use crate::procfs;

const EDITS: usize = 3;
const POLL_INTERVAL: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(60);

/// A cluster with the workload in one dialect, and no Stile.
pub(super) struct Fleet {
    pub(super) cluster: Cluster,
    pub(super) dialect: Dialect,
    pub(super) workload: Vec<Value>,
    /// How many of [`Dialect::others`] are stored.
    pub(super) others: usize,
}

type Step = fn(&Plan, &mut Fleet) -> Result<Vec<Figure>>;

pub(super) fn in_each_dialect(plan: &Plan, steps: &[Step]) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for &dialect in &plan.dialects {
        let mut fleet =
            Fleet { cluster: Cluster::start()?, dialect, workload: dialect.workload()?, others: 0 };
        fleet.cluster.create_all(&fleet.workload)?;
        for step in steps {
            figures.extend(step(plan, &mut fleet)?);
        }
    }
    Ok(figures)
}

impl Fleet {
    /// The policies that bring the others to this count, with their namespaces in place. The caller creates them.
    pub(super) fn grow_to(&mut self, count: usize) -> Result<Vec<Value>> {
        let mut stored = self.dialect.others(count)?;
        let new = stored.split_off(self.others.min(count));
        self.cluster.create_namespaces(&new, &stored)?;
        self.others = count;
        Ok(new)
    }
}

pub(super) fn measure(plan: &Plan, fleet: &mut Fleet) -> Result<Vec<Figure>> {
    let policies = fleet.grow_to(plan.count(10_000))?;
    fleet.cluster.create_all(&policies)?;

    let started = Instant::now();
    let stile = fleet.cluster.start_stile(plan)?;
    let start_to_ready = started.elapsed().as_secs_f64();
    ensure_loaded(&stile, fleet.workload.len() + fleet.others)?;

    let endpoint = fleet.cluster.endpoint_of(plan, &stile)?;
    both_calls(&endpoint, &plan.reference)?.run(FLAT_OUT, plan.time(1500))?;

    let (loads_before, mut connection) = (policies_compiled(&stile), endpoint.connect()?);
    let edits = (0..EDITS).map(|number| time_edit(plan, fleet, &mut connection, &format!("edit-{number}")));
    let edit = percentile(&edits.collect::<Result<Vec<_>>>()?, 50);
    let compiled = policies_compiled(&stile) - loads_before;
    ensure!(compiled >= EDITS, "the log shows {compiled} compilations for {EDITS} edits");

    let figure = |what: &str, unit, value| {
        Figure::new(format!("{} policies: {what}", thousands(fleet.others)), fleet.dialect, unit, value)
    };
    Ok(vec![
        figure("start to ready", Unit::Seconds, start_to_ready).at_most(10.0),
        figure("an edit to its effect", Unit::Seconds, edit).at_most(1.0),
        figure("policies compiled for an edit", Unit::Count, compiled as f64 / EDITS as f64).at_most(1.0),
        figure("peak memory", Unit::Bytes, procfs::peak_bytes(stile.pid())?).at_most(200.0 * MIB),
    ])
}

fn policies_compiled(stile: &Stile) -> usize {
    stile.log().matches("policy loaded").count()
}

/// Measures the time from sending a new value for the label `team` to the API server, until a Pod gets it.
fn time_edit(plan: &Plan, fleet: &Fleet, connection: &mut Connection, team: &str) -> Result<f64> {
    let policy = reworded(fleet.workload.first().context("the workload is empty")?, &[("platform", team)])?;
    let request = post("/mutate", &review_of(&plan.reference.pod)?);
    let started = Instant::now();
    fleet.cluster.replace_spec(&policy)?;
    while text_at(&patched(&plan.reference.pod, connection.send(&request)?)?, "/metadata/labels/team") != team
    {
        ensure!(started.elapsed() < PATIENCE, "an edit had no effect within {PATIENCE:?}");
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(started.elapsed().as_secs_f64())
}
