//! Generated templates, from a fixed seed.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use stile_gotemplate::{Context, Field, Options, Template};
use stile_lang::{Budget, Limits};

use crate::render;

const LIMITS: Limits = Limits { steps: 5_000, bytes: 100_000, ..Limits::RULE };

const SYNTAX: &str = r#"{{ {{ {{ }} }} }} {{- -}} if else end range with define block template break $x $ := = , | ( ) . .a .#0
    "a" " ` ' \ /* */ 1 0x - e nil print é {{end}} {{else}} {{if.a}} {{range$x}} {{define"a"}}"#;

const ARGUMENTS: &str = r#"0 1 -1 7 9223372036854775807 -9223372036854775808 1e308 0.5 nil true . .a .list .nope "" "a"
    "é,\xff" "%+#08.3x%[1]*v%" "1.2.3-a" ">=1.x" "(a*)|$1" "//u@[::1]:8/%41" "2006-01-02" "1h" "YQ==" (now) (until\s3)"#;

const ACTIONS: &str = r"{{?}} {{$x\s=\s?}} {{with\s?}} {{range\s?}} {{if\s?}} {{len\s?}}";
const OPERANDS: &str = r#". .a .b .a.b .a.c $x $x.b $.a (index\s.\s"a") (get\s$x\s"c")"#;

fn seeded() -> Config {
    Config { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn fragment() -> impl Strategy<Value = String> {
    prop_oneof![6 => words(SYNTAX), 3 => Just(" ".to_owned()), 1 => any::<char>().prop_map(String::from)]
}

/// One of the words of `text`, in which `\s` stands for a space.
fn words(text: &str) -> impl Strategy<Value = String> + use<> {
    select(text.split_whitespace().map(|word| word.replace(r"\s", " ")).collect::<Vec<_>>())
}

/// The names in the manual's table of functions.
fn documented_functions() -> Vec<&'static str> {
    let manual = include_str!("../../../../docs/go-templates.md");
    let section = manual.split("\n## ").find(|section| section.starts_with("Functions")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    let calls = rows.flat_map(|row| row.split('|').nth(2).unwrap().split('`').skip(1).step_by(2));
    calls.map(|call| call.split(' ').next().unwrap()).collect()
}

fn assert_ends_cleanly(source: &str) {
    let input = json!({"a": {"a": 1}, "list": [1, "a", null, []]});
    for context in [Context::Json(&input), Context::Record(&[("a", Field::Json(&input))])] {
        let budget = Budget::new(LIMITS);
        match render(source, context, &budget) {
            Ok(_) => assert_eq!(budget.breach(), None),
            Err(error) => assert!(error.span.is_none_or(|span| span.start <= source.len()), "{error:?}"),
        }
    }
}

#[test]
fn every_function_in_the_manual_exists() {
    let names = documented_functions();
    assert!(names.len() > 150);
    for name in names {
        Template::compile(&format!("{{{{ {name} }}}}"), Options::default()).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_text_panics(parts in vec(fragment(), 0..14)) {
        assert_ends_cleanly(&parts.concat());
        assert_ends_cleanly(&format!("{{{{{}}}}}", parts.concat()));
    }

    #[test]
    fn no_call_panics(name in select(documented_functions()), arguments in vec(words(ARGUMENTS), 4)) {
        for count in 0..=arguments.len() {
            assert_ends_cleanly(&format!("{{{{ {name} {} }}}}", arguments[..count].join(" ")));
        }
    }

    #[test]
    fn what_is_not_read_does_not_change_the_output(actions in vec((words(ACTIONS), words(OPERANDS)), 1..4)) {
        let body: String = actions.iter().map(|(action, operand)| action.replace('?', operand)).collect();
        let open = ["{{with", "{{range", "{{if"].map(|keyword| body.matches(keyword).count()).iter().sum();
        let source = format!("{{{{$x := .a}}}}{body}{}", "x{{end}}".repeat(open));
        let output = |input: Value| render(&source, Context::Json(&input), &Budget::new(LIMITS));
        if !Template::compile(&source, Options::default()).unwrap().may_read(&["a", "b"]) {
            prop_assert_eq!(output(json!({"a": {}})), output(json!({"a": {"b": {"b": 1}}})));
        }
    }
}
