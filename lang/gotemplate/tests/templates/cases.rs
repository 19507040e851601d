//! Runs the files in `cases/` on `cases/input.json`.
//!
//! A case is a template on one line, and under it `  = OUTPUT` or `  ! ERROR`. `⏎` stands for a line end.

use serde_json::Value;
use stile_lang::Budget;

use crate::{Context, render};

fn check(cases: &str) {
    let input: Value = serde_json::from_str(include_str!("cases/input.json")).unwrap();
    let lines: Vec<_> = cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    assert!(!lines.is_empty());
    let mut failures = Vec::new();
    for case in lines.chunks(2) {
        let source = case[0].replace('⏎', "\n");
        let found = match render(&source, Context::Json(&input), &Budget::default()) {
            Ok(output) => format!("  = {}", output.replace('\n', "⏎")),
            Err(error) => format!("  ! {}", error.summary(&source)),
        };
        if found != case[1] {
            failures.push(format!("{}\nexpected\n{}\nfound\n{found}", case[0], case[1]));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn language() {
    check(include_str!("cases/language.txt"));
}

#[test]
fn sprig() {
    check(include_str!("cases/sprig.txt"));
}

#[test]
fn differences() {
    check(include_str!("cases/differences.txt"));
}

#[test]
fn errors() {
    let cases = include_str!("cases/errors.txt");
    assert!(!cases.contains("hunter2"), "an error quotes the input");
    check(cases);
}
