//! Reading and writing, against what kubectl does with the same text.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use stile_lang::Budget;

fn read(text: &str) -> Result<Value, String> {
    stile_yaml::first_value(text, &Budget::default()).map_err(|error| error.to_string())
}

#[test]
fn scalars_resolve_as_in_yaml_1_1() {
    for (text, want) in [
        ("Off", json!(false)),
        ("oN", json!("oN")),
        ("0644", json!(420)),
        ("0o17", json!(15)),
        ("-0x10", json!(-16)),
        ("0x+1", json!("0x+1")),
        ("099", json!(99)),
        ("1_0.5", json!(10.5)),
        ("2.50", json!(2.5)),
        ("3.0", json!(3)),
        ("1e3", json!(1000)),
        ("123e4567", json!("123e4567")),
        ("-inf", json!("-inf")),
        ("9007199254740993", json!(9_007_199_254_740_993_i64)),
        ("-9223372036854775808", json!(i64::MIN)),
        ("18446744073709551615", json!(u64::MAX)),
        ("08:15", json!("08:15")),
        ("2031-05-06", json!("2031-05-06")),
        ("'7'", json!("7")),
        ("!!str 7", json!("7")),
        ("!!int '7'", json!(7)),
        ("!!binary aGk=", json!("hi")),
        ("# only a comment", json!(null)),
        ("port:", json!({"port": null})),
        ("text: |\n  last line", json!({"text": "last line"})),
    ] {
        assert_eq!(read(text), Ok(want), "{text}");
    }
}

#[test]
fn keys_resolve_and_become_text() {
    assert_eq!(read("{on: 1, 010: 2, 'on': 3, x: 4, x: 5}"), Ok(json!({"true": 1, "8": 2, "on": 3, "x": 5})));
}

#[test]
fn a_merge_overrides_earlier_keys_only() {
    let text = "a: &a {k: 1, l: 1}\nb: &b {k: 2, m: 2}\nc: {l: 0, <<: [*a, *b], m: 3}";
    assert_eq!(read(text).unwrap()["c"], json!({"k": 1, "l": 1, "m": 3}));
}

#[test]
fn refusals_name_the_place_and_the_cause() {
    for (text, want) in [
        ("a: -.inf", "1:4: JSON has no infinity or NaN"),
        ("a: 1\n~: 2", "2:1: a key cannot be null"),
        ("a: {{ b }}", "1:5: a key cannot be a map or a list"),
        ("<<: 3", "1:5: `<<` takes a map"),
        ("!!int x", "not of the type that its tag names"),
        ("&a [*a]", "an alias cannot be inside its own anchor"),
        ("a:\n\tb: 1", "tab"),
        (&("[".repeat(200) + &"]".repeat(200)), "nest more than 127 levels"),
    ] {
        let error = read(text).unwrap_err();
        assert!(error.contains(want), "{text}: {error}");
    }
}

#[test]
fn aliases_cannot_explode_or_tunnel() {
    let mut bomb = String::from("a0: &a0 [x, x, x, x, x, x, x, x]\n");
    let mut tunnel = bomb.clone();
    for level in 1..200 {
        bomb += &format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(8));
        tunnel += &format!("a{level}: &a{level} [*a{}]\n", level - 1);
    }
    assert!(stile_yaml::documents(&bomb).unwrap_err().message.contains("limit was exceeded"));
    assert!(stile_yaml::documents(&tunnel).unwrap_err().message.contains("nest more than"));
}

#[test]
fn documents_know_their_lines_and_empty_ones_are_left_out() {
    let documents =
        stile_yaml::documents("\u{FEFF}---\r\n# note\r\na: 1\r\n---\r\n---\r\nb: 2\r\n---\r\n").unwrap();
    let found: Vec<_> = documents.into_iter().map(|document| (document.line, document.value)).collect();
    assert_eq!(found, [(3, json!({"a": 1})), (6, json!({"b": 2}))]);
}

#[test]
fn output_has_kubectls_layout() {
    let value = json!({"b": [{"name": "x", "args": ["--v=2", "yes", "1.10", "1.2.3"]}], "a": {"run": "one\n  two\n", "e": {}}});
    let want = "b:\n- name: x\n  args:\n  - --v=2\n  - \"yes\"\n  - \"1.10\"\n  - 1.2.3\na:\n  run: |\n    one\n      two\n  e: {}\n";
    assert_eq!(stile_yaml::to_string(&value), want);
}

fn any_value() -> impl Strategy<Value = Value> {
    let text = || {
        prop_oneof![
            any::<String>(),
            "[-a1 :#\n\t.ye_'\"|>{,<~\u{85}\u{2028}]{0,6}",
            "[a \n]{0,12}",
            "[a\u{1}]{120,300}",
        ]
    };
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        (-1000..1000).prop_map(|n| json!(f64::from(n) + 0.5)),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec((text(), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn output_reads_back_as_the_same_value(value in any_value()) {
        prop_assert_eq!(read(&stile_yaml::to_string(&value)), Ok(value));
    }

    #[test]
    fn the_one_word_shortcut_agrees_with_the_parser(word in "[a01ny][-_./:@=+a01ex]{0,6}") {
        prop_assert_eq!(read(&word), read(&format!("{word}\n")));
    }
}
