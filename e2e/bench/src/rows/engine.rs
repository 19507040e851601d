//! The engine in this process, against a plain parse.

use std::time::{Duration, Instant};

use anyhow::Result;
use stile_bench::in_process::{Engine, plain_parse};
use stile_bench::load::percentile;
use stile_bench::report::{Figure, Unit};

use crate::plan::Plan;

/// Calls between two readings of the clock.
const BATCH: u32 = 20;

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let mut figures = Vec::new();
    for &dialect in &plan.dialects {
        let engine = Engine::new(&dialect.workload()?)?;
        let both_calls = engine.checked(&plan.reference)?;
        let subjects: [&dyn Fn() -> Result<()>; 2] = [&plain_parse, &both_calls];
        let (parse, calls) = plan.compare_two(&subjects, |work| seconds_each(work, plan.time(200)))?;
        let figure = Figure::new("The engine, both calls / one plain parse", dialect, Unit::Seconds, calls);
        figures.push(figure.against(parse).at_most(3.0));
    }
    Ok(figures)
}

fn seconds_each(work: &dyn Fn() -> Result<()>, time: Duration) -> Result<f64> {
    let (start, mut batches) = (Instant::now(), Vec::new());
    while start.elapsed() < time {
        let batch_start = Instant::now();
        (0..BATCH).try_for_each(|_| work())?;
        batches.push((batch_start.elapsed() / BATCH).as_secs_f64());
    }
    Ok(percentile(&batches, 50))
}
