//! Whether objects that no policy looks up cost Stile memory.

use anyhow::Result;
use stile_bench::load::Load;
use stile_bench::policies::Dialect;
use stile_bench::report::{Figure, Unit};

use crate::cluster::{Cluster, config_map, submittable};
use crate::contenders::both_calls;
use crate::plan::{MIB, Plan, thousands};
use crate::procfs;

/// What two starts may differ by. It comes to about 100 bytes for each object, which is less than any cache needs.
const NOISE: f64 = MIB;

pub(super) fn measure(plan: &Plan) -> Result<Vec<Figure>> {
    let (cluster, each) = (Cluster::start()?, plan.count(5000));
    let in_each_dialect = || plan.medians(&plan.dialects, |dialect| memory(plan, &cluster, *dialect));
    let before = in_each_dialect()?;
    let pods = (0..each).map(|number| submittable(&plan.reference.pod, &format!("bystander-{number}")));
    cluster.create_all(&pods.collect::<Result<Vec<_>>>()?)?;
    cluster.create_all(&(0..each).map(config_map).collect::<Vec<_>>())?;
    let after = in_each_dialect()?;

    let what = format!("Memory added by {} Pods and ConfigMaps", thousands(2 * each));
    let growth = before.into_iter().zip(after).map(|(before, after)| after - before);
    let figure =
        |(dialect, bytes): (&Dialect, f64)| Figure::new(&what, *dialect, Unit::Bytes, bytes).at_most(NOISE);
    Ok(plan.dialects.iter().zip(growth).map(figure).collect())
}

/// Measures a new Stile which has served the workload for a while, and so has started any cache that it needs.
fn memory(plan: &Plan, cluster: &Cluster, dialect: Dialect) -> Result<f64> {
    let workload = dialect.workload()?;
    cluster.create_all(&workload)?;
    let stile = cluster.start_stile(plan)?;
    both_calls(&cluster.endpoint_of(plan, &stile)?, &plan.reference)?
        .run(Load { connections: 2, ..plan.steady() }, plan.time(1500))?;
    let bytes = procfs::anonymous_bytes(stile.pid())?;
    cluster.remove_stile(plan, stile)?;
    cluster.delete_all(&workload)?;
    Ok(bytes)
}
