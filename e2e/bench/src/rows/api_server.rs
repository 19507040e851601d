//! What admission adds to a Pod create, as the API server's client sees it.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;
use stile_bench::json::{at, documents, put};
use stile_bench::load::percentile;
use stile_bench::policies::Dialect;
use stile_bench::realistic;
use stile_bench::report::{Figure, Unit};
use stile_e2e::{Stile, wait_for};

use crate::cluster::{Cluster, UNMATCHED, submittable};
use crate::contenders::sum_of_series;
use crate::plan::Plan;
use crate::replay;

#[derive(Clone, Copy, PartialEq)]
enum Setup {
    NoWebhook,
    InTreeChecks,
    NoSelectingRule,
    NoMatchingRule,
    Replay,
    Realistic,
    Workload(Dialect),
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let (cluster, mut created) = (Cluster::start()?, 0);
    cluster.create_namespaces(&realistic::policies()?, &[])?;
    let mut setups = vec![
        Setup::NoWebhook,
        Setup::InTreeChecks,
        Setup::NoSelectingRule,
        Setup::NoMatchingRule,
        Setup::Replay,
        Setup::Realistic,
    ];
    setups.extend(plan.dialects.iter().copied().map(Setup::Workload));
    let rounds = plan.rounds(&setups, |setup| setup.time_creates(plan, &cluster, &mut created))?;

    let mut figures = Vec::new();
    for percent in [50, 99] {
        let times: Vec<_> = setups
            .iter()
            .zip(&rounds)
            .map(|(setup, own)| (*setup, percentile(&own.concat(), percent)))
            .collect();
        let time_of =
            |wanted| times.iter().find(|(setup, _)| *setup == wanted).map_or(f64::NAN, |(_, time)| *time);
        let (bare, replayed) = (time_of(Setup::NoWebhook), time_of(Setup::Replay));
        for &(setup, time) in &times {
            let (what, dialect) = setup.title();
            let value = if setup == Setup::NoWebhook { time } else { time - bare };
            let figure = |more| {
                Figure::new(format!("Pod create, p{percent}: {what}{more}"), dialect, Unit::Seconds, value)
            };
            figures.push(match (setup, percent) {
                (Setup::NoSelectingRule, 50) => figure(" / the create").against(bare).at_most(0.05),
                (Setup::Realistic | Setup::Workload(_), 50) => {
                    figure(" / by that webhook").against(replayed - bare).at_most(1.1)
                }
                _ => figure(""),
            });
        }
    }
    Ok(figures)
}

impl Setup {
    fn title(self) -> (&'static str, Option<Dialect>) {
        match self {
            Self::NoWebhook => ("with no webhook", None),
            Self::InTreeChecks => ("added by the checks as a ValidatingAdmissionPolicy", None),
            Self::NoSelectingRule => ("added by Stile if no rule selects its labels", None),
            Self::NoMatchingRule => ("added by Stile with no matching rule", None),
            Self::Replay => ("added by a webhook that replays the patch", None),
            Self::Realistic => ("added by Stile with 200 policies", None),
            Self::Workload(dialect) => ("added by Stile with the workload", Some(dialect)),
        }
    }

    /// Puts it in place, creates Pods one after another, and takes it away again.
    fn time_creates(self, plan: &Plan, cluster: &Cluster, created: &mut usize) -> Result<Vec<f64>> {
        let (objects, has_stile) = match self {
            Self::NoWebhook => (Vec::new(), false),
            Self::InTreeChecks => (documents(include_str!("../../extras/in-tree-checks.yaml"))?, false),
            Self::NoSelectingRule => (documents(include_str!("../../extras/unselected.yaml"))?, true),
            Self::NoMatchingRule => (documents(UNMATCHED)?, true),
            Self::Replay => (replay::start(plan)?, false),
            Self::Realistic => (realistic::policies()?, true),
            Self::Workload(dialect) => (dialect.workload()?, true),
        };
        cluster.create_all(&objects)?;
        let stile = has_stile.then(|| cluster.start_stile(plan)).transpose()?;
        wait_for("the API server to take up the policies", || {
            Ok(self.is_in_force(plan, cluster, stile.as_ref())?.then_some(()))
        })?;
        if has_stile {
            cluster.wait_for_statuses(&objects)?;
        }

        let (warm_up, mut latencies) = (plan.count(20), Vec::new());
        for _ in 0..warm_up + plan.count(150) {
            *created += 1;
            let pod = submittable(&plan.reference.pod, &format!("checkout-{created}"))?;
            let started = Instant::now();
            let stored = cluster.create(&pod)?;
            latencies.push(started.elapsed().as_secs_f64());
            ensure!(
                self.is_right(plan, &serde_json::from_str(&stored)?)?,
                "the stored Pod is wrong: {stored}"
            );
        }
        stile.map(|stile| cluster.remove_stile(plan, stile)).transpose()?;
        cluster.delete_all(&objects)?;
        Ok(latencies.split_off(warm_up))
    }

    /// Whether it does all that it should, and the one before it does nothing any more.
    fn is_in_force(self, plan: &Plan, cluster: &Cluster, stile: Option<&Stile>) -> Result<bool> {
        let has_checks = matches!(self, Self::InTreeChecks | Self::Realistic | Self::Workload(_));
        // The replayed patch fits only the reference Pod.
        let violations = if self == Self::Replay { Vec::new() } else { plan.reference.violations()? };
        for (pod, message) in violations {
            let refusal = cluster.try_out(&submittable(&pod, "probe")?).err();
            if refusal.map(|error| error.to_string().contains(message)) != has_checks.then_some(true) {
                return Ok(false);
            }
        }
        if self == Self::NoSelectingRule {
            // The reference Pod causes no call, so only one that is selected shows that the entries are in place.
            for tier in ["batch", "retired"] {
                let mut pod = submittable(&plan.reference.pod, "probe")?;
                put(&mut pod, "/metadata/labels/tier", tier)?;
                let _ = cluster.try_out(&pod);
            }
        }
        if let Some(metrics) = stile.map(Stile::metrics).transpose()? {
            let is_called = |stage: &str| {
                sum_of_series(&metrics, |series| {
                    series.starts_with("stile_admission_requests_total") && series.contains(stage)
                }) > 0.0
            };
            if !is_called("\"mutate\"") || !is_called("\"validate\"") {
                return Ok(false);
            }
        }
        self.is_right(plan, &cluster.try_out(&submittable(&plan.reference.pod, "probe")?)?)
    }

    fn is_right(self, plan: &Plan, stored: &Value) -> Result<bool> {
        let is_patched = matches!(self, Self::Replay | Self::Realistic | Self::Workload(_));
        let expected = if is_patched { &plan.reference.admitted } else { &plan.reference.pod };
        let mut parts = ["/metadata/labels", "/metadata/annotations", "/spec"].into_iter();
        parts.try_fold(true, |so_far, part| Ok(so_far && includes(at(stored, part)?, at(expected, part)?)))
    }
}

/// Equal, but for the members that the API server adds as defaults.
fn includes(stored: &Value, expected: &Value) -> bool {
    match (stored, expected) {
        (Value::Object(stored), Value::Object(expected)) => expected
            .iter()
            .all(|(key, expected)| stored.get(key).is_some_and(|stored| includes(stored, expected))),
        (Value::Array(stored), Value::Array(expected)) => {
            stored.len() == expected.len()
                && stored.iter().zip(expected).all(|(stored, expected)| includes(stored, expected))
        }
        _ => stored == expected,
    }
}
