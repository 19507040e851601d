//! `stile apply` against `kyverno apply`, as whole processes that read and write YAML, and the memory of the commands.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use stile_bench::json::{documents, put, text_at};
use stile_bench::policies::Dialect;
use stile_bench::realistic;
use stile_bench::report::{Figure, Unit};
use stile_e2e::{local_command, stile_binary, tool};

use crate::plan::{Plan, thousands};
use crate::procfs;

/// A sample is as many runs as take this much CPU, since the kernel counts in hundredths of a second.
const LEAST_CPU_SECONDS: f64 = 0.5;

pub(super) fn check_kyverno(plan: &Plan) -> Result<()> {
    Pods::write(plan, 1, &[])?.through_kyverno(Dialect::Kyverno.source()).map(drop)
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let pods = Pods::write(plan, plan.count(1000), &[])?;
    // Once, since it takes about a minute.
    let theirs = pods.through_kyverno(Dialect::Kyverno.source())?;
    let ours = plan.medians(&plan.dialects, |dialect| {
        pods.through_stile(dialect.source()).with_context(|| format!("in the dialect {}", dialect.title()))
    })?;
    let title = format!("CPU to apply the rules to {} Pods in a file", thousands(pods.count));
    let figures = plan.dialects.iter().zip(ours).map(|(dialect, cpu)| {
        let figure = Figure::new(format!("{title} / `kyverno apply`'s"), *dialect, Unit::Seconds, cpu);
        let figure = figure.against(theirs).charted(&title, "kyverno apply");
        if *dialect == Dialect::Kyverno { figure.at_most(0.01) } else { figure }
    });
    Ok(figures.collect())
}

pub(super) fn realistic(plan: &Plan) -> Result<Vec<Figure>> {
    let policies: String = realistic::policies_for_kyverno()?.iter().map(as_document).collect();
    let [_, controllers @ ..] = realistic::cases()?.map(|case| case.pod);
    let pods = Pods::write(plan, plan.count(100), &controllers)?;
    let theirs = pods.through_kyverno(&policies)?;
    let ours = plan.medians(&[&policies], |policies| pods.through_stile(policies))?;
    let objects = pods.count * (1 + controllers.len());
    let what =
        format!("CPU to apply {} policies to {objects} objects / `kyverno apply`'s", realistic::POLICIES);
    let figure =
        |cpu| Figure::new(&what, Dialect::Kyverno, Unit::Seconds, cpu).against(theirs).at_most(0.005);
    Ok(ours.into_iter().map(figure).collect())
}

pub(super) fn memory(plan: &Plan) -> Result<Vec<Figure>> {
    let (few, mut figures) = (plan.count(1000), Vec::new());
    for name in ["apply", "scan"] {
        let peak = |count| Pods::write(plan, count, &[])?.peak_bytes(name);
        let what =
            format!("Peak memory of `stile {name}` for {} Pods / {}", thousands(10 * few), thousands(few));
        figures.push(Figure::new(what, None, Unit::Bytes, peak(10 * few)?).against(peak(few)?).at_most(1.5));
    }
    Ok(figures)
}

fn as_document(object: &Value) -> String {
    format!("---\n{}", stile_yaml::to_string(object))
}

struct Pods<'p> {
    plan: &'p Plan,
    file: PathBuf,
    count: usize,
}

impl<'p> Pods<'p> {
    /// Writes this many copies of the reference Pod, and as many of each of the `others`.
    fn write(plan: &'p Plan, count: usize, others: &[Value]) -> Result<Self> {
        let mut text = String::new();
        for number in 0..count {
            for mut object in [&plan.reference.pod].into_iter().chain(others).cloned() {
                put(&mut object, "/metadata/name", format!("checkout-{number}"))?;
                text += &as_document(&object);
            }
        }
        Ok(Self { plan, file: plan.write("pods.yaml", text)?, count })
    }

    fn stile(&self, name: &str, policies: &str) -> Result<Command> {
        let mut command = local_command(&stile_binary()?);
        command.arg(name).arg(&self.file).arg("--policies").arg(self.plan.write("rules.yaml", policies)?);
        Ok(command)
    }

    fn through_stile(&self, policies: &str) -> Result<f64> {
        let (cpu, output) = self.run(&mut self.stile("apply", policies)?)?;
        let pods = output.split("---\n").filter(|text| !text.is_empty());
        self.check(pods).context("stile apply fails the workload")?;
        Ok(cpu)
    }

    /// The peak memory of a command, as it was last seen before its end.
    fn peak_bytes(&self, name: &str) -> Result<f64> {
        let mut command = self.stile(name, Dialect::ModRule.source())?;
        let mut child =
            command.stdin(Stdio::null()).stdout(File::create(self.plan.path("apply.out"))?).spawn()?;
        let mut peak = None;
        // A process that has ended has no memory to tell of.
        while let Ok(bytes) = procfs::peak_bytes(child.id()) {
            peak = Some(bytes);
            std::thread::sleep(Duration::from_millis(1));
        }
        let status = child.wait()?;
        ensure!(status.success(), "{command:?} ended with {status}");
        peak.context("the command ended before its memory was read")
    }

    fn through_kyverno(&self, policies: &str) -> Result<f64> {
        let mut command = tool("kyverno")?;
        command.arg("apply").arg(self.plan.write("rules.yaml", policies)?);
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
            let own = documents(text)?.into_iter().filter(|object| text_at(object, "/kind") == "Pod");
            pods.extend(own.map(|pod| (text_at(&pod, "/metadata/name").to_owned(), pod)));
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
