//! No template outgrows its budget or the stack.

use serde_json::{Value, json};
use stile_gotemplate::Context;
use stile_lang::{Budget, LimitError, Limits};

use crate::render;

/// Fewer steps and bytes than a rule has, so that the tests are quick, but all of its depth.
const LIMITS: Limits = Limits { steps: 200_000, bytes: 8 << 20, ..Limits::RULE };

fn on_small_stack(source: &str) -> (Result<String, String>, Option<LimitError>) {
    let run = || {
        let budget = Budget::new(LIMITS);
        (
            render(source, Context::Json(&json!({"d": {}})), &budget).map_err(|error| error.message),
            budget.breach(),
        )
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(2 << 20).spawn_scoped(scope, run).unwrap().join().unwrap()
    })
}

fn assert_breach(source: &str, limit: LimitError) {
    let (result, breach) = on_small_stack(source);
    assert_eq!(breach, Some(limit), "{source}");
    assert!(result.unwrap_err().ends_with(&limit.to_string()), "{source}");
}

#[test]
fn work_is_bounded() {
    for source in [
        "{{ until 9223372036854775807 }}",
        "{{ seq 9223372036854775807 }}",
        r#"{{ repeat 9223372036854775807 "ab" }}"#,
        "{{ randAlpha 9223372036854775807 }}",
        "{{ randBytes 9223372036854775807 }}",
        "{{ $l := until 999 }}{{ range $l }}{{ range $l }}{{ end }}{{ end }}",
        r#"{{ snakecase (repeat 300000 "aB1") }}"#,
        "{{ uniq (until 999) }}",
        "{{ $l := 0 }}{{ range until 60 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}",
        r#"{{ regexMatch "(a{30}){30}b" (repeat 99999 "a") }}"#,
        r#"{{ regexFindAll ".*b|a" (repeat 9999 "a") -1 }}"#,
        r#"{{ range until 999 }}{{ regexMatch (toString .) "" }}{{ end }}"#,
        r#"{{ derivePassword 1 "pin" "" "" "" }}"#,
    ] {
        assert_breach(source, LimitError::Steps);
    }
}

#[test]
fn memory_is_bounded() {
    for source in [
        r#"{{ indent 9223372036854775807 "a" }}"#,
        r#"{{ range until 9 }}{{ printf "%1000000d" 1 }}{{ end }}"#,
        r#"{{ $s := repeat 9999 "a" }}{{ replace "a" $s $s }}"#,
        r#"{{ $s := repeat 9999 "a" }}{{ join $s (until 9999) }}"#,
        r#"{{ $s := repeat 9999 "a" }}{{ wrapWith 1 $s $s }}"#,
        r#"{{ $s := "a" }}{{ range until 60 }}{{ $s = print $s $s }}{{ end }}"#,
        "{{ $l := list }}{{ range until 999 }}{{ $l = append $l . }}{{ end }}",
    ] {
        assert_breach(source, LimitError::Bytes);
    }
}

#[test]
fn endless_recursion_is_an_error() {
    for call in
        [r#"{{ template "t" . }}"#, r#"{{ range $ }}{{ with $ }}{{ template "t" . }}{{ end }}{{ end }}"#]
    {
        assert_breach(&format!(r#"{{{{ define "t" }}}}{call}{{{{ end }}}}{call}"#), LimitError::Depth);
    }
}

#[test]
fn a_dictionary_that_holds_itself_is_an_error_wherever_it_is_walked() {
    for walk in
        ["$d", "toJson $d", "quote $d", "deepCopy $d", "deepEqual $d $d", "merge $d $d", r#"printf "%#v" $d"#]
    {
        for dictionary in [".d", "dict"] {
            let source =
                format!(r#"{{{{ $d := {dictionary} }}}}{{{{ $_ := set $d "d" $d }}}}{{{{ {walk} }}}}"#);
            assert_breach(&source, LimitError::Depth);
        }
    }
}

#[test]
fn a_very_deep_value_is_freed_without_recursion() {
    let source = "{{ $l := 0 }}{{ range until 20000 }}{{ $l = list $l }}{{ end }}{{ len $l }}";
    assert_eq!(on_small_stack(source).0.unwrap(), "1");
}

#[test]
fn nesting_is_bounded_when_compiling() {
    let run = |source: String| on_small_stack(&source).0.unwrap_or_else(|message| message);
    let blocks =
        |depth, inner: &str| format!("{}{inner}{}", "{{ if 1 }}".repeat(depth), "{{ end }}".repeat(depth));
    let calls = |depth| format!("{{{{ {}1{} }}}}", "(print ".repeat(depth), ")".repeat(depth));
    let arms =
        |count| format!("{{{{ if 0 }}}}{}{{{{ else }}}}z{{{{ end }}}}", "{{ else if 0 }}".repeat(count));
    assert_eq!(run(blocks(39, &arms(100))), "z");
    assert_eq!(run(calls(40)), "1");
    assert_eq!(run(blocks(41, "")), "the template is nested more than 40 deep");
    assert_eq!(run(calls(100_000)), "the template is nested more than 40 deep");
    assert_eq!(run(arms(100_000)), "more than 100 `else if` follow one another");
    assert_eq!(run(format!("{{{{ 1{} }}}}", " | print".repeat(10_000))), "1");
}

#[test]
fn input_that_is_not_read_costs_nothing() {
    let input = json!({"name": "a", "items": vec![Value::from("x".repeat(100)); 10_000]});
    let budget = Budget::new(Limits { steps: 50, bytes: 50, depth: 5 });
    let source = "{{ .name }}{{ len .items }}{{ index .items 9999 | trunc 1 }}";
    assert_eq!(render(source, Context::Json(&input), &budget).unwrap(), "a10000x");
}
