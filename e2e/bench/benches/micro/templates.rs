//! Times both calls with a typical CUE template. The same calls with programs that do nothing show what is not its cost.

use std::hint::black_box;

use criterion::Criterion;
use serde_json::Value;
use stile_bench::case::{Case, review_of};
use stile_bench::in_process::Engine;
use stile_bench::json::documents;
use stile_engine::model::Stage;

pub(crate) fn measure(criterion: &mut Criterion, case: &Case) {
    let typical = documents(include_str!("../../house-rules.yaml")).unwrap();
    let mut idle = typical.clone();
    idle[0]["spec"]["cue"] = "defaults: {}\ndeny: []".into();
    let mut lacking = case.pod.clone();
    lacking["spec"]["containers"][0]["resources"].take();
    let runs =
        [("typical", &typical, &case.pod), ("with a patch", &typical, &lacking), ("idle", &idle, &case.pod)];

    let mut group = criterion.benchmark_group("template");
    for (name, policies, pod) in runs {
        let reviews =
            [(Stage::Mutate, review_of(pod).unwrap()), (Stage::Validate, review_of(&case.pod).unwrap())];
        let engine = Engine::new(policies).unwrap();
        let both_calls =
            || reviews.each_ref().map(|(stage, it)| engine.answer(*stage, black_box(it)).unwrap());
        let [mutated, checked] = both_calls().map(|it| serde_json::from_slice::<Value>(&it).unwrap());
        assert_eq!(mutated["response"]["patch"].is_string(), *pod != case.pod);
        assert_eq!(checked["response"]["allowed"], true);
        group.bench_function(name, |bencher| bencher.iter(both_calls));
    }
}
