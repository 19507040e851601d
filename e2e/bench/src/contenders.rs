//! Stile and OPA as servers whose answers have been checked.

use std::any::Any;
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use stile_bench::case::{Case, check_denial, review_of};
use stile_bench::json::at;
use stile_bench::load::{Endpoint, Script};
use stile_bench::policies::Dialect;
use stile_e2e::{Process, Stile, free_port, repository, tool};

use crate::plan::{FLAT_OUT, Plan};
use crate::procfs;

/// A server, which ends when this is dropped.
pub(crate) struct Contender {
    pub(crate) pid: u32,
    pub(crate) endpoint: Endpoint,
    /// All that it takes to admit one Pod.
    pub(crate) script: Script,
    _running: Box<dyn Any>,
}

impl Contender {
    /// Stile with these policies, from a file.
    pub(crate) fn stile(plan: &Plan, policies: &[Value], case: &Case, flags: &[&str]) -> Result<Self> {
        let mut file = tempfile::Builder::new().suffix(".yaml").tempfile_in(plan.path(""))?;
        file.write_all(
            policies.iter().map(|policy| format!("---\n{policy}\n")).collect::<String>().as_bytes(),
        )?;
        let certificates = certificates_flag(plan);
        let mut stile = Stile::on_files(file.path(), &[flags, &[&certificates]].concat())?;
        stile.wait_for("/readyz")?;
        ensure_loaded(&stile, policies.len())?;
        let endpoint = endpoint_of(plan, &stile)?;
        Ok(Self {
            pid: stile.pid(),
            script: both_calls(&endpoint, case)?,
            endpoint,
            _running: Box::new((stile, file)),
        })
    }

    /// Stile with the reference workload.
    pub(crate) fn reference(plan: &Plan, dialect: Dialect) -> Result<Self> {
        let start = || {
            let stile = Self::stile(plan, &dialect.workload()?, &plan.reference, &[])?;
            for (pod, message) in plan.reference.violations()? {
                Script::new(&stile.endpoint)
                    .call("/validate", &review_of(&pod)?, |reply| check_denial(reply, message))?;
            }
            anyhow::Ok(stile)
        };
        start().with_context(|| format!("Stile fails the {} workload", dialect.title()))
    }

    /// Stile with no policy for Pods. It gets the same two reviews as with the workload, and has nothing to run.
    pub(crate) fn floor(plan: &Plan) -> Result<Self> {
        let unchanged = |pod: &Value| Case { pod: pod.clone(), admitted: pod.clone() };
        let (submitted, admitted) = (unchanged(&plan.reference.pod), unchanged(&plan.reference.admitted));
        let stile = Self::stile(plan, &Dialect::Kyverno.others(1)?, &submitted, &[])?;
        let script = Script::new(&stile.endpoint)
            .call("/mutate", &review_of(&submitted.pod)?, |reply| submitted.check_mutation(reply))?
            .call("/validate", &review_of(&admitted.pod)?, |reply| admitted.check_validation(reply))?;
        Ok(Self { script, ..stile })
    }

    /// Starts a Stile with the workload for each dialect of the plan.
    pub(crate) fn references(plan: &Plan) -> Result<Vec<Self>> {
        plan.dialects.iter().map(|dialect| Self::reference(plan, *dialect)).collect()
    }

    pub(crate) fn opa(plan: &Plan) -> Result<Self> {
        let (port, mut command) = (free_port()?, tool("opa")?);
        command.args([
            "run",
            "--server",
            "--skip-version-check",
            &format!("--addr=https://127.0.0.1:{port}"),
        ]);
        command
            .arg("--tls-cert-file")
            .arg(plan.path("tls.crt"))
            .arg("--tls-private-key-file")
            .arg(plan.path("tls.key"));
        command.arg(repository().join("e2e/bench/policy.rego"));
        let (mut opa, endpoint) = (Process::start(&mut command, plan.path("opa.log"))?, plan.endpoint(port)?);
        opa.wait_until("OPA listens", || endpoint.connect().is_ok())?;

        let case = &plan.reference;
        let script =
            Script::new(&endpoint).call("/", &review_of(&case.pod)?, |reply| case.check_mutation(reply));
        let script = script.context("OPA fails the workload")?;
        for (pod, message) in case.violations()? {
            Script::new(&endpoint).call("/", &review_of(&pod)?, |reply| {
                let is_denied = at(&serde_json::from_slice(reply)?, "/response/allowed")? == false;
                ensure!(is_denied, "OPA lets a Pod pass, although {message}");
                Ok(())
            })?;
        }
        Ok(Self { pid: opa.id(), endpoint, script, _running: Box::new(opa) })
    }

    /// The server's CPU time for each Pod, over a load of this length.
    pub(crate) fn cpu_per_pod(&self, time: Duration) -> Result<f64> {
        let before = procfs::cpu_seconds(self.pid)?;
        let pods = self.script.run(FLAT_OUT, time)?.each.len();
        Ok((procfs::cpu_seconds(self.pid)? - before) / pods as f64)
    }
}

pub(crate) fn certificates_flag(plan: &Plan) -> String {
    format!("--cert-dir={}", plan.path("").display())
}

pub(crate) fn endpoint_of(plan: &Plan, stile: &Stile) -> Result<Endpoint> {
    plan.endpoint(stile.url.rsplit(':').next().unwrap_or_default().parse()?)
}

/// What the API server sends to Stile for one Pod.
pub(crate) fn both_calls(endpoint: &Endpoint, case: &Case) -> Result<Script> {
    Script::new(endpoint).call("/mutate", &review_of(&case.pod)?, |reply| case.check_mutation(reply))?.call(
        "/validate",
        &review_of(&case.admitted)?,
        |reply| case.check_validation(reply),
    )
}

pub(crate) fn valid_policies(stile: &Stile) -> Result<usize> {
    let is_wanted =
        |series: &str| series.starts_with("stile_policies{") && series.contains("state=\"valid\"");
    Ok(sum_of_series(&stile.metrics()?, is_wanted) as usize)
}

pub(crate) fn ensure_loaded(stile: &Stile, expected: usize) -> Result<()> {
    let valid = valid_policies(stile)?;
    ensure!(valid == expected, "Stile has {valid} valid policies, and should have {expected}");
    Ok(())
}

/// Adds up the wanted series of a page of Prometheus metrics.
pub(crate) fn sum_of_series(metrics: &str, is_wanted: impl Fn(&str) -> bool) -> f64 {
    let samples = metrics.lines().filter_map(|line| line.rsplit_once(' '));
    samples.filter(|(series, _)| is_wanted(series)).filter_map(|(_, value)| value.parse::<f64>().ok()).sum()
}
