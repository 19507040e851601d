//! The CUE rules of the reference workload, alone and with 1 MiB that they do not read.

use std::hint::black_box;

use criterion::Criterion;
use serde_json::{Map, Value};
use stile_bench::policies::Dialect;
use stile_cue::{Options, Output, Program};
use stile_lang::Budget;

const RULES: [(&str, Output<'static>); 2] = [
    ("/spec/overrideRules/0/overriders/cue", Output { path: &["patches"], members: None }),
    ("/spec/validateRules/0/cue", Output { path: &["validate"], members: Some(&["valid", "reason"]) }),
];

pub(crate) fn measure(criterion: &mut Criterion, pod: &Value) {
    let mut padded = pod.clone();
    let data: Map<_, _> = (0..1024).map(|key| (format!("key-{key}"), "x".repeat(1024).into())).collect();
    padded["data"] = data.into();

    for policy in Dialect::Kinitiras.workload().unwrap() {
        for (pointer, output) in RULES {
            let Some(source) = policy.pointer(pointer).and_then(Value::as_str) else { continue };
            let program = Program::compile(source, Options::default()).unwrap();
            let mut group =
                criterion.benchmark_group(format!("cue/{}", policy["metadata"]["name"].as_str().unwrap()));
            for (name, object) in [("pod", pod), ("with 1 MiB unread", &padded)] {
                let read =
                    || program.read(&[("object", Some(black_box(object)))], output, &Budget::default());
                group.bench_function(name, |bencher| bencher.iter(|| read().unwrap().unwrap()));
            }
        }
    }
}
