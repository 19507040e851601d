//! Criterion benchmarks of the engine and of each language, on the reference workload.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark should stop on a fault")]

mod cue;
mod engine;
mod languages;
mod templates;

use criterion::Criterion;
use stile_bench::case::Case;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let case = Case::reference().unwrap();
    engine::measure(&mut criterion, &case);
    templates::measure(&mut criterion, &case);
    cue::measure(&mut criterion, &case.pod);
    languages::select(&mut criterion, &case.pod);
    languages::go_templates(&mut criterion, &case.pod);
    languages::jmespath(&mut criterion, &case.pod);
    criterion.final_summary();
}
