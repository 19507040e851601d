//! No expression or input may take unbounded time, memory or stack.
#![cfg(test)]

use std::time::UNIX_EPOCH;

use serde_json::{Value as Json, json};
use stile_jmespath::{Environment, Error, Expression};
use stile_lang::{Budget, LimitError, Limits};

const SMALL: Limits = Limits { steps: 100_000, bytes: 4 << 20, ..Limits::RULE };

fn evaluate(source: &str, root: &Json, limits: Limits) -> Result<Json, Error> {
    let (expression, budget) = (Expression::compile(source).unwrap(), Budget::new(limits));
    expression.evaluate(root.into(), &Environment { now: UNIX_EPOCH, seed: 0 }, &budget)?.to_json(&budget)
}

fn piped(stage: &str, count: usize) -> String {
    vec![stage; count].join(" | ")
}

#[test]
fn deep_nesting_is_refused_when_compiling() {
    let nestings = [
        ("(", ")"),
        ("[", "]"),
        ("{a:", "}"),
        ("!", ""),
        ("& ", ""),
        ("abs(", ")"),
        ("a[?", "]"),
        ("a.[", "]"),
        ("", "[*]"),
        ("", "[]"),
        ("", ".*"),
        ("", "[:]"),
        ("", "[?a]"),
        ("", "==a"),
    ];
    for (open, close) in nestings {
        let error =
            Expression::compile(&format!("{}a{}", open.repeat(20_000), close.repeat(20_000))).unwrap_err();
        assert_eq!(error.message, "the expression nests more than 100 levels deep", "{open}a{close}");
    }
}

#[test]
fn the_deepest_expressions_that_compile_run_on_a_small_stack() {
    let run = || {
        let deep = (0..97).fold(json!(1), |inner, _| json!([inner]));
        let nested =
            |open: &str, close: &str, count| format!("{}@{}", open.repeat(count), close.repeat(count));
        assert_eq!(evaluate(&nested("[", "]", 97), &json!(1), SMALL).unwrap(), deep);
        assert_eq!(evaluate(&nested("", "[*]", 97), &deep, SMALL).unwrap(), deep);
        assert_eq!(evaluate(&nested("not_null(", ")", 97), &deep, SMALL).unwrap(), deep);
        assert_eq!(evaluate(&nested("map(&", ", @)", 48), &deep, SMALL).unwrap(), deep);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn long_chains_are_not_deep() {
    for (joint, want) in
        [(" || ", json!(true)), (" && ", json!(true)), (" | ", json!(null)), (".", json!(null))]
    {
        assert_eq!(evaluate(&vec!["a"; 20_000].join(joint), &json!({"a": true}), SMALL), Ok(want), "{joint}");
    }
}

#[test]
fn a_value_cannot_be_wrapped_without_end() {
    for stage in ["[@]", "{a: @}", "items([@], 'k', 'v')"] {
        assert_eq!(
            evaluate(&piped(stage, 20_000), &json!(1), SMALL),
            Err(LimitError::Depth.into()),
            "{stage}"
        );
    }
}

#[test]
fn explosions_end_in_a_limit() {
    let doubled = piped("[@, @]", 100);
    let bomb: String = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect();
    for source in [
        doubled.clone(),
        format!("{doubled} | @ == @"),
        format!("{doubled} | contains([@], @)"),
        format!("{doubled} | to_string(@)"),
        format!("{doubled} | {}", piped("[]", 100)),
        format!("{doubled} | @{}", "[*]".repeat(90)),
        piped("{a: @, b: @}", 100),
        piped("[@, @][]", 100),
        piped("join(@, [@, @])", 100),
        piped("to_string([@])", 100),
        piped("base64_encode(@)", 200),
        piped("replace_all(@, '', @)", 10),
        piped("regex_replace_all('.', @, '$0$0$0')", 100),
        piped("regex_replace_all_literal('', @, @)", 10),
        "random('((a+)+)+')".into(),
        format!("parse_yaml('[&a0 x{bomb}]')"),
    ] {
        // Around it is everything that hides other faults.
        let outcome = evaluate(&format!("[{source}][?@] || 'hidden'"), &json!("abc"), SMALL);
        assert!(matches!(outcome, Err(Error::Limit(_))), "{source}");
    }
}

#[test]
fn work_on_a_large_input_is_charged() {
    let members: Json = (0..50_000).map(|n| (n.to_string(), n)).collect();
    let root = json!({"text": "a".repeat(1 << 20), "list": vec!["1Gi"; 50_000], "map": members});
    for source in [
        "to_upper(text)",
        "sha256(text)",
        "split(text, '')",
        "regex_match('(a|b){50}c', text)",
        "regex_match(text, 'a')",
        "pattern_match('*aaaaaaaa?b*', text)",
        "semver_compare('1.0.0', text)",
        "time_parse(text, text)",
        "add(text, '1')",
        "sort(list)",
        "sum(list)",
        "keys(map)",
        "map == map",
    ] {
        assert_eq!(evaluate(source, &root, SMALL), Err(LimitError::Steps.into()), "{source}");
    }
}

#[test]
fn a_large_input_is_not_copied() {
    let root = json!({"list": [{"text": "a".repeat(1 << 20)}, {"text": "b".repeat(1 << 20)}]});
    let source = "length(reverse(list[?text].{t: text, all: merge(@, @)})[].[t, all][])";
    assert_eq!(evaluate(source, &root, Limits { steps: 200, bytes: 4096, depth: 10 }), Ok(json!(4)));
}

#[test]
fn compiling_regular_expressions_is_bounded() {
    let error = Expression::compile(&piped("regex_match('a{1000}', @)", 5000)).unwrap_err();
    assert_eq!(error.message, "the regular expressions here are too many or too large");
}

#[test]
fn slices_take_any_integers() {
    let (low, high, list) = (i64::MIN, i64::MAX, json!([1, 2]));
    let source = format!("[@[{low}:{high}:{high}], @[{high}:{low}:{low}], @[{low}], @[{high}]]");
    assert_eq!(evaluate(&source, &list, SMALL), Ok(json!([[1], [2], null, null])));
}
