//! Times the CUE rules of the reference workload, alone and with 1 MiB that they do not read.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a benchmark should stop on a fault")]

use std::hint::black_box;

use criterion::Criterion;
use serde_json::{Map, Value};
use stile_cue::{Options, Output, Program};
use stile_lang::Budget;

const POLICIES: &str = include_str!("../../../bench/kinitiras.yaml");
const REVIEW: &str = include_str!("../../../bench/review.json");

const RULES: [(&str, Output<'static>); 2] = [
    ("/spec/overrideRules/0/overriders/cue", Output { path: &["patches"], members: None }),
    ("/spec/validateRules/0/cue", Output { path: &["validate"], members: Some(&["valid", "reason"]) }),
];

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let pod = serde_json::from_str::<Value>(REVIEW).unwrap()["request"]["object"].take();
    let mut padded = pod.clone();
    let data: Map<_, _> = (0..1024).map(|key| (format!("key-{key}"), "x".repeat(1024).into())).collect();
    padded["data"] = data.into();

    for policy in stile_yaml::documents(POLICIES).unwrap() {
        for (pointer, output) in RULES {
            let Some(source) = policy.value.pointer(pointer).and_then(Value::as_str) else { continue };
            let program = Program::compile(source, Options::default()).unwrap();
            let mut group = criterion.benchmark_group(policy.value["metadata"]["name"].as_str().unwrap());
            for (name, object) in [("pod", &pod), ("with 1 MiB unread", &padded)] {
                let read =
                    || program.read(&[("object", Some(black_box(object)))], output, &Budget::default());
                group.bench_function(name, |bencher| bencher.iter(|| read().unwrap().unwrap()));
            }
        }
    }
    criterion.final_summary();
}
