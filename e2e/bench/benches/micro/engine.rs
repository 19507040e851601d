//! Times the answer to a review, and the loading of the workload, in each dialect.

use std::hint::black_box;

use criterion::Criterion;
use stile_bench::case::{Case, review_of};
use stile_bench::in_process::{Engine, plain_parse, policy_kind};
use stile_bench::policies::Dialect;
use stile_dialect::Settings;
use stile_engine::model::Stage;
use stile_interrupter::load_all;

pub(crate) fn measure(criterion: &mut Criterion, case: &Case) {
    criterion.bench_function("engine/plain parse", |bencher| bencher.iter(|| plain_parse().unwrap()));
    for dialect in Dialect::ALL {
        let mut group = criterion.benchmark_group(format!("engine/{}", dialect.title()));
        let workload = dialect.workload().unwrap();
        let engine = Engine::new(&workload).unwrap();
        let both_calls = engine.checked(case).unwrap();
        group.bench_function("both calls", |bencher| bencher.iter(|| both_calls().unwrap()));
        for (stage, pod) in [(Stage::Mutate, &case.pod), (Stage::Validate, &case.admitted)] {
            let review = review_of(pod).unwrap();
            group.bench_function(stage.name(), |bencher| {
                bencher.iter(|| engine.answer(stage, black_box(&review)).unwrap())
            });
        }
        let objects: Vec<_> = workload.iter().map(|policy| (policy_kind(policy).unwrap(), policy)).collect();
        let settings = Settings::default();
        group.bench_function("load", |bencher| bencher.iter(|| load_all(black_box(&objects), &settings)));
    }
}
