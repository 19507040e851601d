//! `stile apply` against `kyverno apply`, as whole processes that read and write YAML.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use stile_bench::json::{documents, put, text_at};
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};
use stile_e2e::{local_command, stile_binary, tool};

use crate::plan::{Plan, thousands};
use crate::procfs;

/// A sample is as many runs as take this much CPU, since the kernel counts in hundredths of a second.
const LEAST_CPU_SECONDS: f64 = 0.5;

pub(super) fn check_kyverno(plan: &Plan) -> Result<()> {
    Pods::write(plan, 1)?.through_kyverno().map(drop)
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let pods = Pods::write(plan, plan.count(1000))?;
    // Once, since it takes about a minute.
    let theirs = pods.through_kyverno()?;
    let ours = plan.medians(&plan.dialects, |dialect| pods.through_stile(*dialect))?;
    let title = format!("CPU to apply the rules to {} Pods in a file", thousands(pods.count));
    let figures = plan.dialects.iter().zip(ours).map(|(dialect, cpu)| {
        let figure = Figure::new(format!("{title} / `kyverno apply`'s"), *dialect, Unit::Seconds, cpu);
        let figure = figure.against(theirs).charted(&title, "kyverno apply");
        if *dialect == Dialect::Kyverno { figure.at_most(0.01) } else { figure }
    });
    Ok(figures.collect())
}

struct Pods<'p> {
    plan: &'p Plan,
    file: PathBuf,
    count: usize,
}

impl<'p> Pods<'p> {
    fn write(plan: &'p Plan, count: usize) -> Result<Self> {
        let mut text = String::new();
        for number in 0..count {
            let mut pod = plan.reference.pod.clone();
            put(&mut pod, "/metadata/name", format!("checkout-{number}"))?;
            text += &format!("---\n{}", stile_yaml::to_string(&pod));
        }
        Ok(Self { plan, file: plan.write("pods.yaml", text)?, count })
    }

    fn through_stile(&self, dialect: Dialect) -> Result<f64> {
        let mut command = local_command(&stile_binary()?);
        command
            .arg("apply")
            .arg(&self.file)
            .arg("--policies")
            .arg(self.plan.write("rules.yaml", dialect.source())?);
        let (cpu, output) = self.run(&mut command)?;
        let pods = output.split("---\n").filter(|text| !text.is_empty());
        self.check(pods).with_context(|| format!("stile apply fails the {} workload", dialect.title()))?;
        Ok(cpu)
    }

    fn through_kyverno(&self) -> Result<f64> {
        let mut command = tool("kyverno")?;
        command.arg("apply").arg(self.plan.write("rules.yaml", Dialect::Kyverno.source())?);
        // With a home of its own, it finds no kubeconfig.
        command.arg("--resource").arg(&self.file).env("HOME", self.plan.path(""));
        let (cpu, output) = self.run(&mut command)?;
        // It prints a Pod after each mutation, so the last one under each name is the answer.
        let printed = output
            .split(" applied to ")
            .skip(1)
            .filter_map(|part| part.split("\n---\n").next()?.split_once(":\n"));
        let pods: BTreeMap<_, _> = printed.collect();
        self.check(pods.into_values()).context("kyverno apply fails the workload")?;
        Ok(cpu)
    }

    /// The CPU time of one run, and what it printed.
    fn run(&self, command: &mut Command) -> Result<(f64, String)> {
        let (output, errors) = (self.plan.path("apply.out"), self.plan.path("apply.err"));
        let (before, mut runs) = (procfs::childrens_cpu_seconds()?, 0.0);
        loop {
            command.stdin(Stdio::null()).stdout(File::create(&output)?).stderr(File::create(&errors)?);
            let status = command.status()?;
            ensure!(
                status.success(),
                "{command:?} ended with {status}: {}",
                std::fs::read_to_string(&errors)?
            );
            runs += 1.0;
            let cpu = procfs::childrens_cpu_seconds()? - before;
            if cpu >= LEAST_CPU_SECONDS {
                return Ok((cpu / runs, std::fs::read_to_string(output)?));
            }
        }
    }

    fn check<'t>(&self, printed: impl Iterator<Item = &'t str>) -> Result<()> {
        let mut pods: BTreeMap<String, Value> = BTreeMap::new();
        for text in printed {
            pods.extend(
                documents(text)?.into_iter().map(|pod| (text_at(&pod, "/metadata/name").to_owned(), pod)),
            );
        }
        (0..self.count).try_for_each(|number| {
            let name = format!("checkout-{number}");
            let mut pod =
                pods.remove(&name).with_context(|| format!("the Pod {name} is not in the output"))?;
            put(&mut pod, "/metadata/name", text_at(&self.plan.reference.admitted, "/metadata/name"))?;
            self.plan.reference.check_object(&pod)
        })
    }
}
