//! Holds documents to schemas. Each line of `schemas.txt` has a schema, and before it the verdict of
//! `cue vet -d require` 0.16.1 on each line of `documents.jsonl`: `+` if the document fits, and `-` if not.
#![cfg(test)]

use serde_json::Value;
use stile_cue::{Arena, Options, Program};
use stile_lang::Budget;

const PRELUDE: &str = r#"import ("list", "math", "net", "strings", "struct", "time")
#Closed: {k?: string}
#Open: {k!: string, ...}
#Tree: {n?: number, s?: #Tree, ...}
"#;

fn fits(schema: &str, document: &str) -> bool {
    let options = Options { allow_unused_imports: true, ..Options::default() };
    let program = Program::compile(&format!("{PRELUDE}require: {schema}"), options).unwrap();
    let document: Value = serde_json::from_str(document).unwrap();
    let (arena, budget) = (Arena::default(), Budget::default());
    let cue = program.evaluate(&arena, &[], &budget).unwrap();
    let inspection = cue.inspect(cue.field("require").unwrap().unwrap(), &document, true).unwrap();
    inspection.violations.is_empty() && inspection.error.is_none()
}

#[test]
fn the_verdicts_are_those_of_cue_vet() {
    let differing = include_str!("schemas.txt").lines().filter_map(|line| {
        let (wanted, schema) = line.split_once("  ").unwrap();
        let documents = include_str!("documents.jsonl").lines();
        let found: String = documents.map(|it| if fits(schema, it) { '+' } else { '-' }).collect();
        (found != wanted).then(|| format!("{line}\n{found}  is Stile's"))
    });
    let differing: Vec<_> = differing.collect();
    assert!(differing.is_empty(), "\n{}", differing.join("\n"));
}

#[test]
fn a_document_may_fit_any_alternative_though_cue_calls_that_incomplete() {
    let schema = "{a!: int} | {b!: int}";
    assert_eq!([r#"{"a": 1}"#, r#"{"b": 1}"#, r#"{"c": 1}"#].map(|it| fits(schema, it)), [true, true, false]);
}

#[test]
fn null_counts_as_absent() {
    assert_eq!(["{a?: int}", "{a!: _}"].map(|schema| fits(schema, r#"{"a": null}"#)), [true, false]);
}
