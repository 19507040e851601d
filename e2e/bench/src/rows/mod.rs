//! What can be measured. Each row starts its own servers, so it can be run alone.

mod api_server;
mod apply;
mod burst;
mod bystanders;
mod engine;
mod fleet;
mod generate;
mod isolation;
mod peers;
mod scaling;

use anyhow::{Context, Result};
use stile_bench::report::Figure;

use crate::contenders::Contender;
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Row {
    /// Server CPU for one Pod, against OPA's
    Cpu,
    /// The same, against both calls with no policy to run
    Floor,
    /// Server CPU with 200 policies of all dialects
    Realistic,
    /// Both calls in process, against one parse of the review
    Engine,
    /// p99 at OPA's highest rate, against OPA's
    P99,
    /// `stile apply` against `kyverno apply`
    Apply,
    /// The same, with 200 policies
    ApplyRealistic,
    /// Peak memory of `stile apply` and `stile scan` for ten times the objects
    Files,
    /// Resident memory under load
    Memory,
    /// A request beside 10,000 policies that do not match it
    Flat,
    /// Ten times the rules, containers or object size
    Growth,
    /// p99 beside a policy that runs to its budget, or waits
    Isolation,
    /// 4,000 policies created at once in a cluster
    Burst,
    /// 10,000 policies in a cluster: the start, an edit, and memory
    Fleet,
    /// Memory in a cluster of 10,000 objects that no policy reads
    Bystanders,
    /// What a Pod create takes through the API server
    ApiServer,
    /// Three generated objects for each of 2,000 namespaces, and a change of their source
    Generate,
}

impl Row {
    pub(crate) fn needs_opa(self) -> bool {
        matches!(self, Self::Cpu | Self::P99 | Self::Memory)
    }

    pub(crate) fn needs_kyverno(self) -> bool {
        matches!(self, Self::Apply | Self::ApplyRealistic)
    }

    pub(crate) fn needs_api_server(self) -> bool {
        matches!(self, Self::Burst | Self::Fleet | Self::Bystanders | Self::ApiServer | Self::Generate)
    }
}

/// Stops the run before anything is timed if a contender of these rows gets the workload wrong.
pub(crate) fn check_answers(plan: &Plan, rows: &[Row]) -> Result<()> {
    eprintln!("Checking the answers");
    Contender::references(plan)?;
    if rows.iter().any(|row| row.needs_opa()) {
        Contender::opa(plan)?;
    }
    if rows.iter().any(|row| row.needs_kyverno()) {
        apply::check_kyverno(plan)?;
    }
    Ok(())
}

pub(crate) fn measure(plan: &Plan, rows: &[Row], figures: &mut Vec<Figure>) -> Result<()> {
    // Storing policies is most of what these two rows take, so the second goes on from the first's.
    let shares_clusters = rows.contains(&Row::Burst) && rows.contains(&Row::Fleet);
    for row in rows.iter().filter(|row| !(shares_clusters && **row == Row::Fleet)) {
        eprintln!("Measuring {row:?}");
        let measured = match row {
            Row::Cpu => peers::cpu(plan),
            Row::Floor => peers::floor(plan),
            Row::Realistic => scaling::realistic(plan),
            Row::Engine => engine::measure(plan),
            Row::P99 => peers::p99(plan),
            Row::Apply => apply::measure(plan),
            Row::ApplyRealistic => apply::realistic(plan),
            Row::Files => apply::memory(plan),
            Row::Memory => peers::memory(plan),
            Row::Flat => scaling::flat(plan),
            Row::Growth => scaling::growth(plan),
            Row::Isolation => isolation::measure(plan),
            Row::Burst if shares_clusters => fleet::in_each_dialect(plan, &[burst::measure, fleet::measure]),
            Row::Burst => fleet::in_each_dialect(plan, &[burst::measure]),
            Row::Fleet => fleet::in_each_dialect(plan, &[fleet::measure]),
            Row::Bystanders => bystanders::measure(plan),
            Row::ApiServer => api_server::measure(plan),
            Row::Generate => generate::measure(plan),
        };
        figures.extend(measured.with_context(|| format!("cannot measure {row:?}"))?);
    }
    Ok(())
}
