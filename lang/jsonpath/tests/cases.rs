//! Runs the files in `cases/` on `cases/document.json`. A line is `PROGRAM  => EXPECTED`.
#![cfg(test)]

use serde_json::{Value as Json, json};
use stile_jsonpath::{Expression, Selection};
use stile_lang::Budget;

fn document() -> Json {
    serde_json::from_str(include_str!("cases/document.json")).unwrap()
}

/// Checks a file of cases. `run` gives JSON, or else the text that the line must hold.
fn check(cases: &str, run: fn(&str) -> Result<Json, String>) {
    let lines: Vec<_> = cases.lines().filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    assert!(!lines.is_empty());
    let mut failures = String::new();
    for line in lines {
        let (program, expected) = line.split_once("  => ").expect(line);
        let actual = run(program);
        if actual != serde_json::from_str(expected).map_err(|_| expected.to_string()) {
            failures +=
                &format!("{line}\n    got {}\n", actual.map_or_else(|text| text, |json| json.to_string()));
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
}

fn evaluate(program: &str) -> Result<Json, String> {
    let (root, budget) = (document(), Budget::default());
    let expression =
        Expression::compile(program).map_err(|error| format!("invalid {}", error.summary(program)))?;
    match expression.evaluate(&root, &budget) {
        Ok(value) if value.is_undefined() => Err("undefined".into()),
        outcome => outcome
            .and_then(|value| value.to_json(&budget))
            .map_err(|error| format!("error {}", error.summary(program))),
    }
}

#[test]
fn paths() {
    check(include_str!("cases/paths.txt"), evaluate);
}

#[test]
fn operators() {
    check(include_str!("cases/operators.txt"), evaluate);
}

#[test]
fn syntax() {
    check(include_str!("cases/syntax.txt"), evaluate);
}

#[test]
fn warnings() {
    check(include_str!("cases/warnings.txt"), |program| {
        let expression = Expression::compile(program).unwrap();
        let defects = expression.defects().iter().map(|defect| format!("defect {}", defect.summary(program)));
        let warnings: Vec<_> =
            defects.chain(expression.warnings().iter().map(|warning| warning.summary(program))).collect();
        Err(if warnings.is_empty() { "none".into() } else { warnings.join(" and ") })
    });
}

#[test]
fn an_undefined_condition_is_pointed_out_only_where_it_changes_the_result() {
    for (program, operand) in [
        ("!$.a", Some("$.a")),
        ("$.a || $.b", Some("$.a")),
        ("$.a && $.b == 1 || $.c == 1", Some("$.a")),
        ("isEmpty($.l[? !(1 in @.a)])", Some("@.a")),
        ("$.a == 1 || $.b", None),
        ("$.a && $.b", None),
        ("1 in $.a", None),
        ("!isDefined($.a)", None),
        ("isEmpty($.l[? @.a && true])", None),
    ] {
        let span = Expression::compile(program).unwrap().differences().first().and_then(|it| it.span);
        assert_eq!(span.and_then(|span| program.get(span.start..span.end)), operand, "{program}");
    }
}

#[test]
fn selections() {
    check(include_str!("cases/selections.txt"), |program| {
        let selection =
            Selection::compile(program).map_err(|error| format!("invalid {}", error.summary(program)))?;
        let root = document();
        let results = selection.select(&root, &Budget::default()).unwrap();
        Ok(results.iter().map(|result| json!([result.keys, result.value])).collect())
    });
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_nothing() {
    assert_eq!(evaluate("\u{feff}$.kind + // why\r\n`a\r\nb`\r\n"), Ok(json!("Poda\nb")));
    assert_eq!(evaluate("1 +\r\n\"a\r\n\""), Err("invalid 2:1: this string is never closed".into()));
}

#[test]
fn a_list_is_read_item_by_item_as_text() {
    let root = json!({"long": "x".repeat(1_000_000), "map": {"b": 2, "a": ["x", null]}});
    let expression = Expression::compile("[$.map, 1e6, length($.long), $.absent, null, 1 > 2]").unwrap();
    let budget = Budget::default();
    let value = expression.evaluate(&root, &budget).unwrap();
    let items: Vec<_> = value.items().unwrap().collect();
    let texts: Vec<_> =
        items.iter().map(|item| Vec::from_iter(item.spellings(&budget).unwrap()).join(" or ")).collect();
    assert_eq!(texts, ["map[a:[x <nil>] b:2]", "1000000 or 1e+06", "1000000", "", "<nil>", "false"]);
    assert!(items[0].items().is_none());
    assert!(items[3].is_undefined() && !items[3].is_null());
    assert!(items[4].is_null() && !items[4].is_undefined());
    assert_eq!((items[4].as_bool(), items[5].as_bool()), (None, Some(false)));
}
