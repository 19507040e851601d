//! How the cost of a request grows with the policies and with the object.

use anyhow::Result;
use serde_json::Value;
use stile_bench::case::Case;
use stile_bench::json::text_at;
use stile_bench::policies::Dialect;
use stile_bench::realistic;
use stile_bench::report::{Figure, Unit};

use crate::contenders::Contender;
use crate::plan::{Plan, thousands};
use crate::procfs;

pub(super) fn flat(plan: &Plan) -> Result<Vec<Figure>> {
    let count = plan.count(10_000);
    let what = format!("CPU for one Pod with {} other policies / without", thousands(count));
    let mut figures = Vec::new();
    for &dialect in &plan.dialects {
        let all = [dialect.workload()?, dialect.others(count)?].concat();
        let pair =
            [Contender::reference(plan, dialect)?, Contender::stile(plan, &all, &plan.reference, &[])?];
        let (without, with) = plan.compare_two(&pair, |stile| stile.cpu_per_pod(plan.time(1000)))?;
        figures.push(Figure::new(&what, dialect, Unit::Seconds, with).against(without).at_most(1.2));
    }
    Ok(figures)
}

pub(super) fn realistic(plan: &Plan) -> Result<Vec<Figure>> {
    let (policies, cases) = (realistic::policies()?, realistic::cases()?);
    let stiles: Vec<_> =
        cases.iter().map(|case| Contender::stile(plan, &policies, case, &[])).collect::<Result<_>>()?;
    let times = plan.medians(&stiles, |stile| stile.cpu_per_pod(plan.time(1000)))?;
    let figure = |(case, cpu): (&Case, f64)| {
        let what = format!("{} policies: server CPU for one {}", policies.len(), text_at(&case.pod, "/kind"));
        Figure::new(what, None, Unit::Seconds, cpu)
    };
    let mut figures: Vec<_> = cases.iter().zip(times).map(figure).collect();
    let peak =
        stiles.iter().try_fold(0.0, |most, stile| procfs::peak_bytes(stile.pid).map(|own| own.max(most)))?;
    figures.push(Figure::new(format!("{} policies: peak memory", policies.len()), None, Unit::Bytes, peak));
    Ok(figures)
}

#[derive(Clone, Copy)]
enum Dimension {
    Rules,
    Containers,
    Size,
}

impl Dimension {
    /// The policies and the case at this scale. At 10, they already outweigh a request's fixed costs.
    fn at(self, plan: &Plan, dialect: Dialect, scale: usize) -> Result<(Vec<Value>, Case)> {
        match self {
            Self::Rules => dialect.repeated(scale),
            Self::Containers => Ok((dialect.workload()?, plan.reference.with_containers(scale)?)),
            Self::Size => Ok((dialect.workload()?, plan.reference.with_variables(scale * 100)?)),
        }
    }

    fn compared(self, scale: usize) -> String {
        let (step, what) = match self {
            Self::Rules => (10, "matching rules"),
            Self::Containers => (3, "containers"),
            Self::Size => (10, "kB of variables"),
        };
        format!("{} {what} / {}", thousands(step * scale * 10), thousands(step * scale))
    }
}

pub(super) fn growth(plan: &Plan) -> Result<Vec<Figure>> {
    let (scale, mut figures) = (plan.count(10), Vec::new());
    for &dialect in &plan.dialects {
        // Left in, the program's own size would hide nearly any growth.
        let at_rest = procfs::peak_bytes(Contender::reference(plan, dialect)?.pid)?;
        for dimension in [Dimension::Rules, Dimension::Containers, Dimension::Size] {
            let start = |scale| {
                let (policies, case) = dimension.at(plan, dialect, scale)?;
                Contender::stile(plan, &policies, &case, &[])
            };
            let pair @ [small, large] = &[start(scale)?, start(scale * 10)?];
            let (small_cpu, large_cpu) = plan.compare_two(pair, |stile| stile.cpu_per_pod(plan.time(500)))?;
            let added = |stile: &Contender| procfs::peak_bytes(stile.pid).map(|peak| peak - at_rest);
            for (cost, unit, value, against) in [
                ("CPU for one Pod", Unit::Seconds, large_cpu, small_cpu),
                ("Added memory", Unit::Bytes, added(large)?, added(small)?),
            ] {
                let what = format!("{cost} with {}", dimension.compared(scale));
                figures.push(Figure::new(what, dialect, unit, value).against(against).at_most(12.0));
            }
        }
    }
    Ok(figures)
}
