//! Runs the files in `cases/` on `cases/document.json`. A line is `EXPRESSION  => EXPECTED`.
#![cfg(test)]

use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value as Json, json};
use stile_jmespath::{Environment, Error, Expression, Value, marshal};
use stile_lang::{Budget, SourceDiagnostic};

fn environment(seed: u64) -> Environment {
    Environment { now: UNIX_EPOCH + Duration::from_millis(1_800_000_000_500), seed }
}

/// Checks a file of cases. `run` gives JSON, or else the text that the line must hold.
fn check(cases: &str, run: fn(&str) -> Result<Json, String>) {
    let lines: Vec<_> = cases.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    assert!(!lines.is_empty());
    let mut failures = String::new();
    for line in lines {
        let (source, expected) = line.split_once("  => ").expect(line);
        let actual = run(source);
        if actual != serde_json::from_str(expected).map_err(|_| expected.to_string()) {
            failures +=
                &format!("{line}\n    got {}\n", actual.map_or_else(|text| text, |json| json.to_string()));
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

fn evaluate_seeded(source: &str, seed: u64) -> Result<Json, String> {
    let root: Json = serde_json::from_str(include_str!("cases/document.json")).unwrap();
    let expression =
        Expression::compile(source).map_err(|error| format!("invalid {}", error.summary(source)))?;
    let budget = Budget::default();
    let value = expression.evaluate((&root).into(), &environment(seed), &budget);
    value.and_then(|value| value.to_json(&budget)).map_err(|error| match error {
        Error::MissingKey { key, .. } => format!("missing {key}"),
        other => format!("error {}", SourceDiagnostic::from(other).summary(source)),
    })
}

fn evaluate(source: &str) -> Result<Json, String> {
    evaluate_seeded(source, 0)
}

#[test]
fn language() {
    check(include_str!("cases/language.txt"), evaluate);
}

#[test]
fn functions() {
    check(include_str!("cases/functions.txt"), evaluate);
}

#[test]
fn arithmetic() {
    check(include_str!("cases/arithmetic.txt"), evaluate);
}

#[test]
fn differences() {
    check(include_str!("cases/differences.txt"), evaluate);
}

#[test]
fn reads() {
    check(include_str!("cases/reads.txt"), |source| Ok(json!(Expression::compile(source).unwrap().reads())));
}

#[test]
fn a_difference_is_reported_only_where_the_text_shows_it() {
    let count = |source| Expression::compile(source).unwrap().differences().len();
    for source in [
        "!a.b",
        "a[?!b.c[0]]",
        "!a[?b]",
        "!a[]",
        "compare(a, b) < `0`",
        "a.*.to_string(@)",
        "semver_compare(a, '1.x.x')",
        "semver_compare(a, '!= 2.x')",
        "semver_compare(a, '1.0.0 - 2.0.0')",
        "time_parse('20060102', a)",
    ] {
        assert_eq!(count(source), 1, "{source}");
    }
    for source in [
        "!(a.b)",
        "!a[0]",
        "!a[*].b",
        "!a == b.c",
        "!contains(a.b, c)",
        "compare(a, b)",
        "a.*.b",
        "divide(a, `2`)",
        "semver_compare(a, '>= 1.x !1.2.3 || 3.1.x')",
        "time_parse('1702691171', a)",
        "time_parse('2006-01-02', a)",
    ] {
        assert_eq!(count(source), 0, "{source}");
    }
}

#[test]
fn the_clock_is_the_one_passed_in() {
    let times = evaluate("[time_now(), time_now_utc(), time_since('', '2027-01-15T07:00:00Z', '')]");
    assert_eq!(times, Ok(json!(["2027-01-15T08:00:00Z", "2027-01-15T08:00:00Z", "1h0m0.5s"])));
}

#[test]
fn the_seed_decides_what_is_random() {
    let draw = |seed| evaluate_seeded("[random('[a-z]{16}'), random('[a-z]{16}')]", seed).unwrap();
    assert_eq!(draw(1), draw(1));
    assert_ne!(draw(1), draw(2));
    assert_ne!(draw(1)[0], draw(1)[1]);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    assert_eq!(evaluate("\u{feff}absent ||\r\n\tkind\r\n"), Ok(json!("Pod")));
}

#[test]
fn an_assembled_root_lends_its_parts() {
    let object = json!({"items": [{"name": "a"}, {"name": "b"}]});
    let request = Value::object([("operation", "CREATE".into()), ("object", (&object).into())]);
    let root = Value::object([("index", 1_usize.into()), ("request", Value::Null), ("request", request)]);
    let (environment, budget) = (environment(0), Budget::default());

    let last = Expression::compile("request.object.items[?name != 'a'] | [0]").unwrap();
    let last = last.evaluate(root.clone(), &environment, &budget).unwrap();
    assert!(std::ptr::eq(last.as_json().unwrap(), &object["items"][1]));

    let operation = Expression::compile("index == `1` && request.operation").unwrap();
    let operation = operation.evaluate(root.clone(), &environment, &budget).unwrap();
    assert_eq!((operation.as_str(), operation.as_json(), operation.is_null()), (Some("CREATE"), None, false));

    let absent = Expression::compile("request.oldObject.kind").unwrap();
    let error = SourceDiagnostic::from(absent.evaluate(root, &environment, &budget).unwrap_err());
    assert_eq!(error.summary(absent.source()), "1:9: unknown key \"oldObject\" in path");
}

#[test]
fn expressions_and_values_cross_threads() {
    let expression = Expression::compile("[regex_match('a', @), to_upper(@)]").unwrap();
    let run = || expression.evaluate("a".into(), &environment(0), &Budget::default()).unwrap();
    let value = std::thread::scope(|scope| scope.spawn(run).join().unwrap());
    assert_eq!(value.to_json(&Budget::default()), Ok(json!([true, "A"])));
}

#[test]
fn json_is_written_as_go_writes_it() {
    let written = marshal(&json!({"b": [2.0, 1e21, u64::MAX], "a": "<é>"}), &Budget::default());
    assert_eq!(written.unwrap(), r#"{"a":"\u003cé\u003e","b":[2,1e+21,18446744073709551615]}"#);
}
