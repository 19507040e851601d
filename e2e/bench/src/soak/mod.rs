//! Mixed load for a long time, while policies change and a look-up service misbehaves. Unlike a benchmark it can
//! fail: for a wrong answer, or for memory or descriptors that grow.

mod churn;
mod service;
mod traffic;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use stile_bench::json::{documents, reworded};
use stile_bench::load::on_threads;
use stile_bench::policies::Dialect;
use stile_bench::trend::Trend;
use stile_e2e::{Stile, wait_for};

use crate::cluster::{Cluster, config_map};
use crate::contenders::valid_policies;
use crate::plan::{MIB, Plan};
use crate::procfs;
use churn::Slot;
use traffic::{Client, Exchange, STORED_CONFIG_MAPS, Traffic};

const CLIENTS: usize = 16;
const SAMPLE_INTERVAL: Duration = Duration::from_secs(1);
/// With fewer samples, pools and caches are still filling at the end.
const SAMPLES_TO_JUDGE: usize = 60;
/// What the allocator keeps wanders by a few MiB.
const MEMORY_SLACK_MIB: f64 = 5.0;
const DESCRIPTOR_SLACK: f64 = 8.0;
const FAULTS_SHOWN: usize = 10;
const WRONG: &str = "wrong answers";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How long it lasts. With 0, each policy still goes through one whole life
    #[arg(long, default_value_t = 10)]
    minutes: u16,

    /// Requests a second
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..=2000))]
    rate: u32,

    /// How long after a change an answer from the earlier policy becomes wrong
    #[arg(long, value_name = "SECONDS", default_value_t = 2)]
    stale_after: u16,
}

/// How often each thing has happened.
#[derive(Default)]
struct Tally(Mutex<BTreeMap<&'static str, usize>>);

impl Tally {
    fn counts(&self) -> MutexGuard<'_, BTreeMap<&'static str, usize>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the new count.
    fn count(&self, what: &'static str) -> usize {
        *self.counts().entry(what).and_modify(|count| *count += 1).or_insert(1)
    }
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (plan, cluster, slots, tally) =
        (Plan::new(Vec::new(), false)?, Cluster::start()?, Slot::all()?, Tally::default());
    let stile = prepare(&plan, &cluster)?;
    churn::wait_for_validation(&slots, &cluster)?;
    let endpoint = cluster.endpoint_of(&plan, &stile)?;
    let traffic = Traffic {
        pods: Exchange::all_of(&endpoint, &plan.reference)?,
        large_pod: Exchange::mutating(&endpoint, &plan.reference.with_variables(3000)?)?,
        endpoint,
        slots: &slots,
        stale_after: Duration::from_secs(args.stale_after.into()),
        tally: &tally,
    };

    let (started, is_over, pid) = (Instant::now(), AtomicBool::new(false), stile.pid());
    let is_on = || !is_over.load(Ordering::Relaxed);
    let (staleness, samples) = std::thread::scope(|scope| {
        let (load, sampler) =
            (scope.spawn(|| drive(&traffic, args.rate, is_on)), scope.spawn(|| sample(pid, is_on)));
        let time = Duration::from_mins(args.minutes.into());
        let churned =
            churn::run(&slots, &cluster, &tally, || started.elapsed() < time && !sampler.is_finished());
        is_over.store(true, Ordering::Relaxed);
        let panicked = |_| anyhow!("a thread panicked");
        let results = (load.join().map_err(panicked)??, sampler.join().map_err(panicked)??);
        churned.map(|()| results)
    })?;

    tally.counts().entry(WRONG).or_default();
    println!("In {:.0?}:", started.elapsed());
    for (what, count) in tally.counts().iter() {
        println!("{count:>8} {what}");
    }
    println!("The stalest answer came {staleness:.2?} after a change.");
    let is_flat = judge("Anonymous memory, MiB", &samples.0, MEMORY_SLACK_MIB)
        & judge("Descriptors", &samples.1, DESCRIPTOR_SLACK);
    ensure!(tally.counts().get(WRONG) == Some(&0), "some answers were wrong");
    ensure!(is_flat, "Stile grows");
    ensure!(!stile.log().contains("panicked"), "Stile's log tells of a panic");
    Ok(())
}

/// A Stile that has loaded the policies that never change.
fn prepare(plan: &Plan, cluster: &Cluster) -> Result<Stile> {
    let (host, timeout) = (service::start()?, format!("{:?}", service::TIMEOUT));
    let looking_up = documents(include_str!("../../extras/looking-up.yaml"))?;
    let looking_up =
        looking_up.iter().map(|policy| reworded(policy, &[("HOST", &host), ("TIMEOUT", &timeout)]));
    let mut policies: Vec<Value> = looking_up.collect::<Result<_>>()?;
    policies.extend(Dialect::Kyverno.workload()?);
    cluster.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "bank"}}))?;
    cluster.create_all(&(0..STORED_CONFIG_MAPS).map(config_map).collect::<Vec<_>>())?;
    cluster.create_all(&policies)?;
    let stile =
        cluster.start_stile_with(plan, &["--allow-http-host", &host, "--allow-tenant-http-host", &host])?;
    wait_for("the policies to load", || Ok((valid_policies(&stile)? == policies.len()).then_some(())))?;
    Ok(stile)
}

/// Sends requests at a fixed rate, and gives the most that an answer was out of date.
fn drive(traffic: &Traffic<'_>, rate: u32, is_on: impl Fn() -> bool + Sync) -> Result<Duration> {
    let (started, taken) = (Instant::now(), AtomicU32::new(0));
    let stalenesses = on_threads(0..CLIENTS, |_| {
        let mut client = Client::new(traffic);
        while is_on() {
            let number = taken.fetch_add(1, Ordering::Relaxed);
            std::thread::sleep((Duration::from_secs(number.into()) / rate).saturating_sub(started.elapsed()));
            traffic.tally.count("requests in all");
            if let Err(fault) = client.ask(number as usize)
                && traffic.tally.count(WRONG) <= FAULTS_SHOWN
            {
                eprintln!("Request {number}, after {:.1?}: {fault:#}", started.elapsed());
            }
        }
        Ok(client.staleness)
    });
    Ok(stalenesses?.into_iter().max().unwrap_or_default())
}

/// The memory and the descriptors of a process, at even intervals.
fn sample(pid: u32, is_on: impl Fn() -> bool) -> Result<(Vec<f64>, Vec<f64>)> {
    let one = || {
        std::thread::sleep(SAMPLE_INTERVAL);
        Ok((procfs::anonymous_bytes(pid)? / MIB, procfs::descriptors(pid)? as f64))
    };
    std::iter::repeat_with(one).take_while(|_| is_on()).collect()
}

/// Prints a trend, and says whether it passes.
fn judge(what: &str, samples: &[f64], slack: f64) -> bool {
    let trend @ Trend([first, second, last]) = Trend::of(samples);
    let (passes, verdict) = if samples.len() < SAMPLES_TO_JUDGE {
        (true, "too short a run to judge")
    } else if trend.is_flat(slack) {
        (true, "flat")
    } else {
        (false, "GROWING")
    };
    let peak = samples.iter().copied().fold(0.0, f64::max);
    println!("{what}: {first:.1}, {second:.1} and {last:.1} by thirds, at most {peak:.1}; {verdict}.");
    passes
}
