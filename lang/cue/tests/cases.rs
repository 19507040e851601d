//! Programs with the results that `cue export` 0.16.1 gives for them. Those of `k8s.txt` use Stile's own package, so
//! their results follow from its manual.
//!
//! In `cases/*.txt`, `== NAME` starts a program. After it, `-- INPUT: JSON` is its result with that
//! member of `inputs.json`, less the top-level fields that are the same as the input's. `-- INPUT fails:`
//! means that CUE refuses it, and gives Stile's message.

use serde_json::Value;
use stile_cue::{Options, Program};
use stile_lang::Budget;

/// JSON does not tell 2 from 2.0.
#[cfg(test)]
fn normal(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().unwrap().into(),
        Value::Array(items) => items.iter().map(normal).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), normal(member))).collect(),
        _ => value.clone(),
    }
}

#[cfg(test)]
fn run(source: &str, input: Option<&Value>) -> Result<Value, String> {
    let program = Program::compile(source, Options::default()).map_err(|error| error.summary(source))?;
    let mut result = program.export(input, &Budget::default()).map_err(|error| error.summary(source))?;
    // What can run with some input must not be refused without one.
    assert_eq!(program.check(&["object", "oldObject"], &Budget::default()), Ok(()), "{source}");
    result
        .as_object_mut()
        .unwrap()
        .retain(|key, value| input.and_then(|input| input.get(key)) != Some(value));
    Ok(normal(&result))
}

#[cfg(test)]
fn check(cases: &str) {
    let inputs: Value = serde_json::from_str(include_str!("cases/inputs.json")).unwrap();
    let mut failures = Vec::new();
    for case in cases.strip_prefix("== ").unwrap().split("\n== ") {
        let (name, rest) = case.split_once('\n').unwrap();
        let (source, results) = rest.split_once("\n-- ").unwrap();
        for result in results.split("\n-- ") {
            let (head, text) = result.trim_end().split_once(": ").unwrap();
            let (input, expected) = match head.strip_suffix(" fails") {
                Some(input) => (input, Err(text.to_owned())),
                None => (head, Ok(normal(&serde_json::from_str(text).unwrap()))),
            };
            let found = run(source, (input != "none").then(|| inputs.get(input).unwrap()));
            if found != expected {
                failures.push(format!("{name} with {input}:\n  expected {expected:?}\n  found    {found:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! topics {
    ($($topic:ident)*) => {$(
        #[test]
        fn $topic() {
            check(include_str!(concat!("cases/", stringify!($topic), ".txt")));
        }
    )*};
}

topics!(guards verdicts schemas patches values order language packages k8s);
