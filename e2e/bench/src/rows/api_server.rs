//! What admission adds to a Pod create, as the API server's client sees it.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::Value;
use stile_bench::json::{at, documents};
use stile_bench::load::percentile;
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};
use stile_e2e::{Stile, wait_for};

use crate::cluster::{Cluster, UNMATCHED, submittable};
use crate::contenders::sum_of_series;
use crate::plan::Plan;

#[derive(Clone, Copy, PartialEq)]
enum Setup {
    NoWebhook,
    InTreeChecks,
    NoMatchingRule,
    Workload(Dialect),
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let (cluster, mut created) = (Cluster::start()?, 0);
    let mut setups = vec![Setup::NoWebhook, Setup::InTreeChecks, Setup::NoMatchingRule];
    setups.extend(plan.dialects.iter().copied().map(Setup::Workload));
    let rounds = plan.rounds(&setups, |setup| setup.time_creates(plan, &cluster, &mut created))?;

    let mut figures = Vec::new();
    for percent in [50, 99] {
        let mut bare = f64::NAN;
        for (setup, rounds) in setups.iter().zip(&rounds) {
            let seconds = percentile(&rounds.concat(), percent);
            let (what, dialect) = match setup {
                Setup::NoWebhook => ("with no webhook", None),
                Setup::InTreeChecks => ("added by the checks as a ValidatingAdmissionPolicy", None),
                Setup::NoMatchingRule => ("added by Stile with no matching rule", None),
                Setup::Workload(dialect) => ("added by Stile with the workload", Some(*dialect)),
            };
            if *setup == Setup::NoWebhook {
                bare = seconds;
            }
            let value = if *setup == Setup::NoWebhook { seconds } else { seconds - bare };
            figures.push(Figure::new(
                format!("Pod create, p{percent}: {what}"),
                dialect,
                Unit::Seconds,
                value,
            ));
        }
    }
    Ok(figures)
}

impl Setup {
    /// Puts it in place, creates Pods one after another, and takes it away again.
    fn time_creates(self, plan: &Plan, cluster: &Cluster, created: &mut usize) -> Result<Vec<f64>> {
        let (objects, has_stile) = match self {
            Self::NoWebhook => (Vec::new(), false),
            Self::InTreeChecks => (documents(include_str!("../../extras/in-tree-checks.yaml"))?, false),
            Self::NoMatchingRule => (documents(UNMATCHED)?, true),
            Self::Workload(dialect) => (dialect.workload()?, true),
        };
        cluster.create_all(&objects)?;
        let stile = has_stile.then(|| cluster.start_stile(plan)).transpose()?;
        wait_for("the API server to take up the policies", || {
            Ok(self.is_in_force(plan, cluster, stile.as_ref())?.then_some(()))
        })?;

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
        let has_checks = matches!(self, Self::InTreeChecks | Self::Workload(_));
        for (pod, message) in plan.reference.violations()? {
            let refusal = cluster.try_out(&submittable(&pod, "probe")?).err();
            if refusal.map(|error| error.to_string().contains(message)) != has_checks.then_some(true) {
                return Ok(false);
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
        let expected =
            if matches!(self, Self::Workload(_)) { &plan.reference.admitted } else { &plan.reference.pod };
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
