//! No program or document escapes its budget, overflows the stack or panics.
#![cfg(test)]

use std::borrow::Cow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use stile_jsonpath::{Expression, Selection};
use stile_lang::{Budget, LimitError, Limits, SourceDiagnostic};

const SMALL: Limits = Limits { steps: 20_000, bytes: 512 << 10, depth: 256 };

fn run(program: &str, root: &Json, budget: &Budget) -> Result<Json, SourceDiagnostic> {
    Expression::compile(program)?.evaluate(root, budget)?.to_json(budget)
}

fn nested(levels: usize) -> Json {
    (0..levels).fold(json!(1), |inner, _| Json::Array(vec![inner]))
}

fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn a_breach_is_an_error_even_where_errors_are_dropped() {
    let root = json!({"list": vec![0; 200], "deep": nested(300), "text": "x".repeat(100_000), "one": [1]});
    for (inner, limit) in [
        ("$.list[? $.list[? $.list[? false]]]".into(), LimitError::Steps),
        ("$.list[? $.text =~ `y`]".into(), LimitError::Steps),
        ("$.list[? $.text < $.text]".into(), LimitError::Steps),
        ("$.list[? `a` =~ `a{99}` + @]".into(), LimitError::Steps),
        (format!("$.one{}(@ == @)", "([@, @])".repeat(60)), LimitError::Steps),
        (format!("$.text{}", "(@ + @)".repeat(60)), LimitError::Bytes),
        ("$.deep..x".into(), LimitError::Depth),
        ("$.deep == $.deep".into(), LimitError::Depth),
        (format!("$.one{}", "([@])".repeat(200)), LimitError::Depth),
    ] {
        for context in ["_", "$.one[? _]", "$.one[*](_)", "$.one[0, _]", "$.one[_:]", "{#: $.one[_]}"] {
            let (program, budget) = (context.replace('_', &inner), Budget::new(SMALL));
            assert_eq!(run(&program, &root, &budget), Err(limit.into()), "{program}");
            assert_eq!(budget.breach(), Some(limit), "{program}");
        }
    }
}

#[test]
fn output_is_charged() {
    let expression = Expression::compile(&format!("${}", "([@, @])".repeat(60))).unwrap();
    let root = json!(1);
    let value = expression.evaluate(&root, &Budget::new(SMALL)).unwrap();
    let tight = Limits { bytes: 10_000, ..SMALL };
    assert_eq!(value.spellings(&Budget::new(SMALL)).err(), Some(LimitError::Steps));
    assert_eq!(value.to_json(&Budget::new(tight)), Err(LimitError::Bytes.into()));
    let selection = Selection::compile("$..*").unwrap();
    assert_eq!(selection.select(&nested(100), &Budget::new(tight)), Err(LimitError::Bytes.into()));
}

#[test]
fn plain_paths_and_comparisons_need_no_memory() {
    let root = json!({"kind": "Pod", "items": [{"size": 3}]});
    let program =
        "$.kind in [`Pod`, `Job`] && $.kind =~ `^P` && $.items[0].size > -1 && length($.items) == 1";
    let expression = Expression::compile(program).unwrap();
    let budget = Budget::new(Limits { bytes: 0, ..SMALL });
    assert_eq!(expression.evaluate(&root, &budget).unwrap().as_bool(), Some(true));

    let selection = Selection::compile("$.items[*]").unwrap();
    assert!(matches!(selection.select(&root, &Budget::default()).unwrap()[0].value, Cow::Borrowed(_)));
}

#[test]
fn nesting_is_bounded_before_the_stack_is() {
    on_small_stack(|| {
        let root = nested(1);
        let shapes = [
            ("(", ")"),
            ("[", "]"),
            ("{1:", "}"),
            ("-", ""),
            ("$[?", "]"),
            ("$[*](", ")"),
            ("{#:$[?", "]}"),
            ("1?1:", ""),
        ];
        for (open, close) in shapes {
            let program = |levels| format!("{}1{}", open.repeat(levels), close.repeat(levels));
            assert!(!Expression::compile(&program(99)).unwrap().is_member(&["a"]));
            let budget = Budget::default();
            let outcome = run(&program(99), &root, &budget);
            assert_eq!(outcome.err(), budget.breach().map(SourceDiagnostic::from), "{open}");
            let error = Expression::compile(&program(100_000)).unwrap_err();
            assert_eq!(error.message, "the select nests more than 100 deep");
        }
        for program in ["[? true]".repeat(300), "..*".into()] {
            assert_eq!(
                run(&format!("${program}"), &nested(300), &Budget::default()),
                Err(LimitError::Depth.into())
            );
        }
    });
}

#[test]
fn long_programs_are_not_deep() {
    on_small_stack(|| {
        let (root, budget) = (json!({}), Budget::default());
        assert_eq!(run(&format!("0{}", " + 1".repeat(20_000)), &root, &budget), Ok(json!(20_000)));
        assert_eq!(run(&format!("${}", ".a".repeat(20_000)), &root, &budget), Ok(json!(null)));
    });
}

#[test]
fn loading_is_bounded() {
    let error = Expression::compile(&["$.a =~ `a{900}`"; 200].join(" || ")).unwrap_err();
    assert_eq!(error.message, "the select's regular expressions are too large in all");
    assert_eq!(Expression::compile(&["f()"; 50].join(" || ")).unwrap().defects().len(), 20);
}

#[test]
fn compiled_programs_can_be_shared() {
    let (expression, selection) = (Expression::compile("$").unwrap(), Selection::compile("@").unwrap());
    let sources =
        std::thread::scope(|scope| scope.spawn(|| [expression.source(), selection.source()]).join());
    assert_eq!(sources.unwrap(), ["$", "@"]);
}

fn well_formed() -> impl Strategy<Value = String> {
    let pick = |options: &'static str| prop::sample::select(options.split_whitespace().collect::<Vec<_>>());
    let leaf = pick("$ @ $.a $.b $.c $.hidden $..a @.a b[0] 0 -1 1e30 `` `2` `(` true null");
    let shape =
        pick("A[B] $.b[A:B] $[A,B] $.b[?A][B] $..[?A] $.b(A) [A,B] {A:B} {#0:$.*[A]} length(A) date(A) ~(A)");
    let operator = pick("?? || && == < =~ in & << >> + / % ** ?1:");
    leaf.prop_map(String::from).prop_recursive(4, 24, 2, move |inner| {
        prop_oneof![
            (shape.clone(), inner.clone(), inner.clone())
                .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b)),
            (inner.clone(), operator.clone(), inner)
                .prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
        ]
    })
}

fn any_program() -> impl Strategy<Value = String> {
    let noise = r#"[]\[$@.(){}*?:,#!=/"'`\\ \n01aexinu_é٣\x00-]{0,12}"#;
    let damaged =
        (well_formed(), any::<prop::sample::Index>(), noise).prop_map(|(mut program, place, noise)| {
            program.insert_str(place.index(program.len() + 1), &noise);
            program
        });
    prop_oneof![noise, ".{0,20}", damaged, well_formed()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 8000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_text_panics_and_what_is_not_read_does_not_matter(program in any_program()) {
        let root = |hidden| json!({"a": "2", "b": [1, {"a": null}, []], "c": {"a": 0.5}, "hidden": hidden});
        let (first, second) = (root(json!(1)), root(json!({"a": [2]})));
        let outcome = run(&program, &first, &Budget::new(SMALL));
        if let Err(error) = &outcome {
            prop_assert!(error.span.is_none_or(|span| program.get(span.start..span.end).is_some()));
            prop_assert!(!error.message.contains('\n'));
        }
        if Expression::compile(&program).is_ok_and(|expression| !expression.may_read(&["hidden"])) {
            prop_assert_eq!(outcome, run(&program, &second, &Budget::new(SMALL)));
        }
        if let Ok(selection) = Selection::compile(&program) {
            let results = |root| selection.select(root, &Budget::new(SMALL));
            prop_assert!(results(&first) == results(&second) || selection.may_read(&["hidden"]));
        }
    }
}
