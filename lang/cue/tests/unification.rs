//! Unification is commutative, associative and idempotent.
//!
//! Most values cannot be exported, so two are compared by how they behave: alone, and with each probe.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;
use stile_cue::{Options, Program};
use stile_lang::Budget;

const PRELUDE: &str = "#Closed: {a: int, b?: {a: 1}}, #Open: {a: *1 | int, ...}, _linked: {a: int, b: a}";
const PROBES: [&str; 10] = ["_", "1", "2", "\"s\"", "{}", "{a: 1}", "{a: 2, b: 2}", "{c: 1}", "[]", "[1, 2]"];
const LEAVES: [&str; 17] = [
    "_",
    "_",
    "1",
    "2",
    "int",
    "number",
    ">1",
    "<=2",
    "\"s\"",
    "string",
    "null",
    "{}",
    "[...]",
    "(*1 | int)",
    "#Closed",
    "#Open",
    "_linked",
];

fn value() -> impl Strategy<Value = String> {
    let label = || prop::sample::select(&["a", "b", "a?", "b?", "a!", "[string]", "(\"b\")", "_h"][..]);
    prop::sample::select(&LEAVES[..]).prop_map(String::from).prop_recursive(3, 8, 2, move |inner| {
        prop_oneof![
            3 => (label(), inner.clone()).prop_map(|(label, value)| format!("{{{label}: {value}}}")),
            1 => (label(), inner.clone()).prop_map(|(label, value)| format!("close({{{label}: {value}}})")),
            1 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("{{{a}, if true {{b: {b}}}}}")),
            1 => inner.clone().prop_map(|item| format!("[...{item}]")),
            1 => inner.clone().prop_map(|item| format!("[{item}, ...]")),
            2 => (inner.clone(), inner.clone()).prop_map(|(a, b)| format!("({a} | {b})")),
            2 => (inner.clone(), inner).prop_map(|(a, b)| format!("(*{a} | {b})")),
        ]
    })
}

/// For each probe, whether the value has an error, and what it exports.
fn behaviour(declarations: &str) -> Vec<(bool, Option<Value>)> {
    let observe = |probe| {
        let program =
            Program::compile(&format!("{PRELUDE}\n{declarations}\nx: {probe}"), Options::default()).unwrap();
        let budget = Budget::default();
        let seen = (program.check(&[], &budget).is_ok(), program.export(None, &budget).ok());
        assert_eq!(budget.breach(), None);
        seen
    };
    PROBES.map(observe).into()
}

#[test]
fn behaviour_tells_values_apart() {
    let distinct = ["1", "int", "*1 | int", "1 & 2", "{a: 1}", "close({a: 1})", "{a?: 1}", "[...int]"];
    let seen = distinct.map(|value| behaviour(&format!("x: {value}")));
    assert!(seen.iter().enumerate().all(|(index, one)| !seen[..index].contains(one)));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn commutative(a in value(), b in value()) {
        let expected = behaviour(&format!("x: {a} & {b}"));
        prop_assert_eq!(&behaviour(&format!("x: {b} & {a}")), &expected);
        prop_assert_eq!(&behaviour(&format!("x: {b}\nx: {a}")), &expected);
    }

    /// The test goes through a `let`, so that one pair really is a value of its own.
    #[test]
    fn associative(a in value(), b in value(), c in value()) {
        let left = behaviour(&format!("let pair = {a} & {b}\nx: pair & {c}"));
        prop_assert_eq!(left, behaviour(&format!("let pair = {b} & {c}\nx: {a} & pair")));
    }

    #[test]
    fn idempotent(a in value()) {
        prop_assert_eq!(behaviour(&format!("x: {a} & {a}")), behaviour(&format!("x: {a}")));
    }
}
