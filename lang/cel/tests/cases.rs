//! Runs the files in `cases/` on `cases/document.json`. A line is `EXPRESSION  => EXPECTED`.
#![cfg(test)]

mod common;

use std::sync::LazyLock;

use common::Document;
use serde_json::{Value as Json, json};
use stile_cel::{Declarations, Error, Evaluator, Program, Reads, Reason, Value};
use stile_lang::{Budget, SourceDiagnostic};

static ROOT: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(include_str!("cases/document.json")).unwrap());

const VARIABLES: [(&str, &str); 5] = [
    ("names", "object.spec.containers.map(c, c.name)"),
    ("few", "variables.names.size() < 2"),
    ("broken", "1 + object.absent"),
    ("paused", "host.pause()"),
    ("drawn", "random('[a-z]{16}')"),
];

static PROGRAMS: LazyLock<[Program; 5]> =
    LazyLock::new(|| VARIABLES.map(|(_, source)| compile(source).unwrap()));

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

fn compile(source: &str) -> Result<Program, String> {
    common::compile(source, &ROOT, &VARIABLES.map(|(name, _)| name))
        .map_err(|error| format!("invalid {}", error.summary(source)))
}

fn evaluate(source: &str) -> Result<Json, String> {
    common::evaluate(&compile(source)?, &ROOT, &*PROGRAMS, &Budget::default()).map_err(|error| match error {
        Error::Failed(failure) => {
            let kind = if failure.is_unanswered { "unanswered" } else { "error" };
            match failure.variable.map(|position| VARIABLES[position]) {
                Some((name, source)) => format!("{kind} in {name} {}", failure.diagnostic.summary(source)),
                None => format!("{kind} {}", failure.diagnostic.summary(source)),
            }
        }
        other => SourceDiagnostic::from(other).message,
    })
}

#[test]
fn language() {
    check(include_str!("cases/language.txt"), evaluate);
}

#[test]
fn absorption() {
    check(include_str!("cases/absorption.txt"), evaluate);
}

#[test]
fn invalid() {
    check(include_str!("cases/invalid.txt"), evaluate);
}

#[test]
fn functions_of_cel() {
    check(include_str!("cases/functions.txt"), evaluate);
}

#[test]
fn functions_of_kubernetes() {
    check(include_str!("cases/kubernetes.txt"), evaluate);
}

#[test]
fn functions_of_kyverno() {
    check(include_str!("cases/kyverno.txt"), evaluate);
}

#[test]
fn reads() {
    check(include_str!("cases/reads.txt"), |source| {
        let program = compile(source)?;
        let Reads { paths, keys, variables, calls } = program.reads();
        let paths = paths.iter().map(|(global, keys)| [&[*global], &keys[..]].concat().join("."));
        let variables = variables.iter().map(|position| format!("variable {}", VARIABLES[*position].0));
        let calls = calls.iter().map(|call| {
            format!(
                "{}({})",
                call.name,
                Vec::from_iter(call.arguments.iter().map(|it| it.unwrap_or("_"))).join(", ")
            )
        });
        Ok(json!([Vec::from_iter(paths.chain(variables).chain(calls)), keys]))
    });
}

#[test]
fn reasons() {
    check(include_str!("cases/reasons.txt"), |source| {
        let (program, host, budget) = (compile(source)?, Document::new(&ROOT), Budget::default());
        let evaluator = Evaluator::new(&host, &*PROGRAMS, &budget);
        assert_eq!(evaluator.holds(&program), Ok(false), "{source}");
        let Reason { part, truth, turns, seen } = evaluator.reason(&program);
        let shown = |value: &Value<'_>| value.to_json(&budget).unwrap().to_string();
        let turns = turns.iter().map(|(name, range, key)| format!("; {name} at {range}[{}]", shown(key)));
        let seen = seen
            .iter()
            .map(|it| format!("; {} = {}", it.text, it.value.as_ref().map_or("absent".into(), shown)));
        Err(format!("{part} is {truth}{}", String::from_iter(turns.chain(seen))))
    });
}

#[test]
fn the_examples_of_the_manual() {
    const PAGE: &str = include_str!("../../../docs/cel.md");
    let blocks = PAGE.split("```cel\n").skip(1).filter_map(|rest| Some(rest.split_once("```")?.0));
    check(&String::from_iter(blocks).replace("  // ", "  => "), |source| {
        let input = PAGE.split_once("```yaml\n").unwrap().1.split_once("```").unwrap().0;
        let root = stile_yaml::first_value(input, &Budget::default()).unwrap();
        let program = common::compile(source, &root, &[]).unwrap();
        let outcome = common::evaluate(&program, &root, &[], &Budget::default());
        outcome.map_err(|error| format!("error: {}", SourceDiagnostic::from(error).message))
    });
}

#[test]
fn the_api_server_lacks_what_kyverno_and_mutations_add() {
    let refusal = |source| Program::compile(source, &Declarations::default()).unwrap_err().summary(source);
    let reason = "cannot be used: only ValidatingPolicies and MutatingPolicies have Kyverno's libraries";
    for (source, name) in [("cel.bind(a, 1, a)", "cel.bind"), ("math.abs(1)", "math.abs"), ("md5('')", "md5")]
    {
        assert_eq!(refusal(source), format!("1:1: `{name}` {reason}"));
    }
    assert_eq!(refusal("Object.spec{}"), "1:1: only a mutation has the type `Object.spec`");
    assert_eq!(refusal("variables.a"), "1:1: unknown variable `variables`");
}

#[test]
fn comments_and_line_ends_change_nothing() {
    assert_eq!(evaluate("\u{feff}// é (\r\nobject // ')\r\n\t.kind + '//' // end"), Ok(json!("Pod//")));
    assert_eq!(evaluate("'''a\nb''' + r\"\"\"\\\n\"\"\""), Ok(json!("a\nb\\\n")));
    for (source, error) in [
        ("'é' + // kind\r\n  object.absent", "error 2:10: no such key: absent"),
        ("'''é\né''' +\n  é", "invalid 3:3: syntax error: this character can only be in a string"),
        ("'''é\né''' +\n  )", "invalid 3:3: syntax error: unexpected `)`"),
        ("'a\nb'", "invalid 1:1: syntax error: the string is not closed on its line"),
        ("1 + // two\n", "invalid 1:4: syntax error: the expression ends too soon"),
        (" // nothing\n", "invalid the expression is empty"),
    ] {
        assert_eq!(evaluate(source), Err(error.to_owned()));
    }
}
