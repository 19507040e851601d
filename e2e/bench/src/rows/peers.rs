//! Stile's server beside OPA's, and beside one with nothing to do, on the reference workload.

use anyhow::Result;
use stile_bench::load::{Load, percentile};
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};

use crate::contenders::Contender;
use crate::plan::{FLAT_OUT, MIB, Plan};
use crate::procfs;

fn warmed_up(plan: &Plan) -> Result<(Contender, Vec<Contender>)> {
    let (opa, stiles) = (Contender::opa(plan)?, Contender::references(plan)?);
    for contender in stiles.iter().chain([&opa]) {
        contender.script.run(FLAT_OUT, plan.time(300))?;
    }
    Ok((opa, stiles))
}

pub(super) fn cpu(plan: &Plan) -> Result<Vec<Figure>> {
    let (opa, stiles) = warmed_up(plan)?;
    let (theirs, ours) = plan.compare(&opa, &stiles, |contender| contender.cpu_per_pod(plan.time(1500)))?;
    let ours: Vec<_> = plan.dialects.iter().copied().zip(ours).collect();
    let figures = ours.iter().map(|&(dialect, cpu)| {
        let figure = Figure::new("Server CPU for one Pod / OPA's", dialect, Unit::Seconds, cpu);
        figure.against(theirs).at_most(0.2).charted("Server CPU for one Pod", "OPA")
    });
    let cpu_of = |is_cel| ours.iter().filter(move |it| (it.0 == Dialect::Cel) == is_cel).map(|it| it.1);
    let of_cel = cpu_of(true).zip(cpu_of(false).reduce(f64::min)).map(|(cpu, cheapest)| {
        let what = "Server CPU for one Pod / the cheapest other dialect's";
        Figure::new(what, Dialect::Cel, Unit::Seconds, cpu).against(cheapest).at_most(1.1)
    });
    Ok(figures.chain(of_cel).collect())
}

pub(super) fn floor(plan: &Plan) -> Result<Vec<Figure>> {
    let (floor, stiles) = (Contender::floor(plan)?, Contender::references(plan)?);
    for contender in stiles.iter().chain([&floor]) {
        contender.script.run(FLAT_OUT, plan.time(300))?;
    }
    let (least, ours) = plan.compare(&floor, &stiles, |contender| contender.cpu_per_pod(plan.time(1500)))?;
    let what = "Server CPU for one Pod / with no policy to run";
    let figure = |(dialect, cpu): (&Dialect, f64)| {
        Figure::new(what, *dialect, Unit::Seconds, cpu).against(least).at_most(1.6)
    };
    Ok(plan.dialects.iter().zip(ours).map(figure).collect())
}

pub(super) fn p99(plan: &Plan) -> Result<Vec<Figure>> {
    let (opa, stiles) = warmed_up(plan)?;
    let flat_out = plan.rounds(&[&opa], |opa| opa.script.run(FLAT_OUT, plan.time(1000)))?;
    let (rates, p99s): (Vec<_>, Vec<_>) =
        flat_out.iter().flatten().map(|load| (load.rate(), load.p99())).unzip();
    let rate = percentile(&rates, 50);
    let load = Load { rate: Some(rate), ..FLAT_OUT };
    let (theirs, ours) =
        plan.compare(&opa, &stiles, |contender| Ok(contender.script.run(load, plan.time(1500))?.p99()))?;

    let mut figures = vec![Figure::new("OPA's highest rate", None, Unit::PerSecond, rate)];
    for (dialect, p99) in plan.dialects.iter().zip(ours) {
        let figure = |what| Figure::new(what, *dialect, Unit::Seconds, p99);
        let title = format!("p99 at OPA's highest rate, {}", Unit::PerSecond.show(rate));
        figures.push(figure("p99 at that rate / OPA's").against(theirs).at_most(0.2).charted(title, "OPA"));
        // At its limit OPA may fall behind a fixed rate, and then its p99 is mostly the queue.
        figures.push(figure("The same / OPA's when it sets the pace").against(percentile(&p99s, 50)));
    }
    Ok(figures)
}

pub(super) fn memory(plan: &Plan) -> Result<Vec<Figure>> {
    let peak = |contender: Contender| {
        contender.script.run(FLAT_OUT, plan.time(1500))?;
        procfs::peak_bytes(contender.pid)
    };
    let mut figures = Vec::new();
    for &dialect in &plan.dialects {
        let bytes = peak(Contender::reference(plan, dialect)?)?;
        figures.push(Figure::new("Peak memory under load", dialect, Unit::Bytes, bytes).at_most(30.0 * MIB));
    }
    figures.push(Figure::new(
        "OPA's peak memory under load",
        None,
        Unit::Bytes,
        peak(Contender::opa(plan)?)?,
    ));
    Ok(figures)
}
