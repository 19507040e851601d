//! The benchmark's inputs give the right answers, and its verdicts are sound. Nothing here is timed.

#![cfg(test)]

use std::time::{Duration, Instant};

use stile_bench::case::{Case, check_denial, review_of};
use stile_bench::history::History;
use stile_bench::in_process::Engine;
use stile_bench::load::percentile;
use stile_bench::policies::Dialect;
use stile_bench::realistic;
use stile_bench::report::{Figure, Unit, table, with_figures};
use stile_bench::trend::Trend;
use stile_engine::model::Stage;

fn check(policies: &[serde_json::Value], case: &Case) -> Result<(), String> {
    Engine::new(policies).unwrap().checked(case).map(drop).map_err(|error| error.to_string())
}

#[test]
fn each_workload_gives_the_admitted_pod_and_refuses_each_violation() {
    let case = Case::reference().unwrap();
    for dialect in Dialect::ALL {
        let workload = dialect.workload().unwrap();
        assert_eq!(check(&workload, &case), Ok(()), "{dialect:?}");
        let engine = Engine::new(&workload).unwrap();
        for (pod, message) in case.violations().unwrap() {
            check_denial(&engine.answer(Stage::Validate, &review_of(&pod).unwrap()).unwrap(), message)
                .unwrap();
        }
    }
}

#[test]
fn the_realistic_workload_patches_each_kind_and_checks_its_pods() {
    let policies = realistic::policies().unwrap();
    assert_eq!([policies.len(), realistic::policies_for_kyverno().unwrap().len()], [realistic::POLICIES; 2]);
    let engine = Engine::new(&policies).unwrap();
    for case in realistic::cases().unwrap() {
        engine.checked(&case).map(drop).unwrap();
        let on_the_host =
            case.admitted.to_string().replace(r#""containerPort""#, r#""hostPort":80,"containerPort""#);
        let review = review_of(&serde_json::from_str(&on_the_host).unwrap()).unwrap();
        check_denial(&engine.answer(Stage::Validate, &review).unwrap(), "ports of the host").unwrap();
    }
}

#[test]
fn a_missing_mutation_is_noticed() {
    let error = check(&Dialect::ModRule.workload().unwrap()[1..], &Case::reference().unwrap()).unwrap_err();
    assert!(error.contains("/metadata/labels/team"), "{error}");
}

#[test]
fn the_scaled_inputs_have_the_answers_that_the_benchmark_expects() {
    let case = Case::reference().unwrap();
    for dialect in Dialect::ALL {
        let workload = dialect.workload().unwrap();
        for (policies, case) in [
            dialect.repeated(3).unwrap(),
            (workload.clone(), case.with_containers(3).unwrap()),
            (workload.clone(), case.with_variables(5).unwrap()),
            ([workload, dialect.others(40).unwrap()].concat(), case.clone()),
        ] {
            assert_eq!(check(&policies, &case), Ok(()), "{dialect:?}");
        }
    }
}

#[test]
fn percentiles_are_samples() {
    let samples: Vec<_> = (1..=200).rev().map(f64::from).collect();
    assert_eq!([50, 99].map(|percent| percentile(&samples, percent)), [100.0, 198.0]);
    assert_eq!(percentile(&[3.0, 1.0, 2.0], 50), 2.0);
}

#[test]
fn the_table_judges_ratios() {
    let figure =
        |dialect, value| Figure::new("CPU", dialect, Unit::Seconds, value).against(0.001).at_most(0.2);
    let figures = [figure(Dialect::ModRule, 0.0001), figure(Dialect::Kyverno, 0.00025)];
    assert_eq!(
        table(&figures, &Dialect::ALL[..3]).lines().last().unwrap(),
        "| CPU  | 0.2×    | 0.1× (100 µs / 1 ms), met | n/a       | 0.25× (250 µs / 1 ms), **missed** |"
    );
    assert_eq!(figure(Dialect::ModRule, 1.0).against(-1.0).is_met(), Some(false));
}

#[test]
fn new_figures_replace_the_old_and_leave_the_rest_of_the_page() {
    let first = with_figures(include_str!("../../../docs/performance.md"), "FIRST").unwrap();
    assert!(first.contains("FIRST") && first.starts_with("# Performance") && first.contains("## Method"));
    assert_eq!(with_figures(&first, "SECOND").unwrap(), first.replace("FIRST", "SECOND"));
}

#[test]
fn an_answer_is_as_stale_as_the_change_that_replaced_its_version() {
    let start = Instant::now();
    let at = |seconds| start + Duration::from_secs(seconds);
    let mut history = History::default();
    for (version, sent) in [(Some(1), 10), (Some(2), 20), (None, 30)] {
        history.begin(version, at(sent));
        history.confirm(at(sent + 1));
    }
    let staleness = |seen, asked| history.staleness(seen, at(asked), at(asked + 1)).map(|lag| lag.as_secs());
    assert_eq!([5, 15, 25].map(|asked| staleness(None, asked)), [Some(0), Some(4), Some(14)]);
    assert_eq!([5, 9, 15, 25].map(|asked| staleness(Some(1), asked)), [None, Some(0), Some(0), Some(4)]);
    assert_eq!([None, Some(2), Some(3)].map(|seen| staleness(seen, 40)), [Some(0), Some(9), None]);
}

#[test]
fn a_leak_is_not_flat_but_a_warm_up_or_a_spike_is() {
    let is_flat =
        |sample: fn(f64) -> f64| Trend::of(&Vec::from_iter((0..90).map(f64::from).map(sample))).is_flat(2.0);
    assert!(!is_flat(|second| 20.0 + second / 10.0));
    assert!(is_flat(|second| second.min(30.0)));
    assert!(is_flat(|second| if second > 85.0 { 90.0 } else { 20.0 }));
    assert!(!Trend::of(&[]).is_flat(2.0));
}
