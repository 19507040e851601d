//! What a slow policy for ConfigMaps does to the requests for Pods.

use anyhow::{Result, ensure};
use stile_bench::case::config_map_review;
use stile_bench::load::{Load, Script};
use stile_bench::report::{Figure, Unit};
use stile_e2e::Service;

use crate::contenders::Contender;
use crate::plan::Plan;

struct Nuisance {
    what: &'static str,
    policies: String,
    /// What its replies say, if it is slow for the intended reason.
    symptom: &'static str,
    /// Each connection sends its next request as soon as it has a reply.
    connections: usize,
}

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let service = Service::start(None)?;
    let nuisances = [
        Nuisance {
            what: "p99 beside a policy that runs to its budget / alone",
            policies: include_str!("../../extras/runaway.yaml").to_owned(),
            symptom: "limit was exceeded",
            connections: 4,
        },
        Nuisance {
            what: "p99 beside a policy that waits on a service / alone",
            policies: include_str!("../../extras/waiting.yaml").replace("HOST", &service.host),
            symptom: "did not answer",
            connections: 32,
        },
    ];
    let mut figures = Vec::new();
    for Nuisance { what, policies, symptom, connections } in nuisances {
        for &dialect in &plan.dialects {
            let own = dialect.pick(&policies)?;
            // The table shows that this dialect cannot say it.
            if own.is_empty() {
                continue;
            }
            let all = [dialect.workload()?, own].concat();
            let stile = Contender::stile(plan, &all, &plan.reference, &["--allow-http-host", &service.host])?;
            let slow = Script::new(&stile.endpoint).call("/mutate", &config_map_review()?, |reply| {
                let reply = String::from_utf8_lossy(reply);
                ensure!(reply.contains(symptom), "the slow policy's reply does not say `{symptom}`: {reply}");
                Ok(())
            })?;
            let p99 = || Ok(stile.script.run(plan.steady(), plan.time(1000))?.p99());
            let (alone, beside) = plan.compare_two(&[false, true], |is_disturbed| {
                if *is_disturbed {
                    Ok(slow.run_during(Load { connections: plan.count(connections), rate: None }, p99)?.1)
                } else {
                    p99()
                }
            })?;
            figures.push(Figure::new(what, dialect, Unit::Seconds, beside).against(alone).at_most(3.0));
        }
    }
    Ok(figures)
}
