//! Hostile programs end in a limit error, soon, on a small stack.
#![cfg(test)]

use std::time::{Duration, Instant};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stile_cue::{Options, Program};
use stile_lang::Budget;

const STACK: usize = 2 << 20;
/// An unoptimised build is about ten times slower, and may share its core.
const DEADLINE: Duration = Duration::from_secs(if cfg!(debug_assertions) { 30 } else { 1 });

fn run(body: &str) -> Result<serde_json::Value, String> {
    let imports = r#"import ("encoding/json", "encoding/yaml", "list", "math", "path", "regexp", "strings")"#;
    let source = format!("{imports}\n{body}");
    let evaluate = move || {
        Program::compile(&source, Options { allow_unused_imports: true, ..Options::default() })?
            .export(None, &Budget::default())
    };
    let start = Instant::now();
    let result = std::thread::Builder::new().stack_size(STACK).spawn(evaluate).unwrap().join().unwrap();
    assert!(start.elapsed() < DEADLINE, "{body:.100} took {:?}", start.elapsed());
    result.map_err(|error| error.message)
}

fn exceeds(limits: &[&str], body: &str) {
    let message = run(body).expect_err(body);
    assert!(
        limits.iter().any(|limit| message.contains(&format!("{limit} was exceeded"))),
        "{body:.100}: {message}"
    );
}

const DEPTH: &[&str] = &["depth limit"];
const WORK: &[&str] = &["step limit", "memory limit"];

/// `link` for each number below `count`, with `@` for that number and `%` for the next.
fn series(count: usize, link: &str) -> String {
    (0..count).map(|n| link.replace('@', &n.to_string()).replace('%', &(n + 1).to_string()) + "\n").collect()
}

#[test]
fn deep_syntax() {
    for (open, close) in
        [("(", ")"), ("[", "]"), ("{a: ", "}"), ("a: ", ""), ("-", ""), ("\"\\(", ")\""), ("len(", ")")]
    {
        exceeds(DEPTH, &format!("a: {}1{}", open.repeat(20_000), close.repeat(20_000)));
    }
    exceeds(DEPTH, &format!("a: len{}", "()".repeat(20_000)));
    exceeds(DEPTH, &format!("a: [{}{{1}}]", "if true ".repeat(20_000)));
    exceeds(&["size limit"], &"a: 1\n".repeat(300_000));
}

#[test]
fn what_is_within_the_limits_runs() {
    assert!(run(&format!("a: {}1{}", "{a: ".repeat(95), "}".repeat(95))).is_ok());
    assert_eq!(run(&format!("a: 0{}", " + 1".repeat(20_000))).unwrap()["a"], 20_000);
    assert_eq!(run(&format!("a: 1{}", " & (*1 | int)".repeat(60))).unwrap()["a"], 1);
    assert_eq!(run(&(series(100, "a@: a% + 1") + "a100: 0")).unwrap()["a0"], 100);
    assert_eq!(run("a: list.Repeat([], 1P)").unwrap()["a"], serde_json::json!([]));
}

#[test]
fn long_chains_of_references() {
    for link in [
        "a@: a%",
        "a@: *(a% + 1) | 0",
        "a@: {x: a%.x} | null",
        "a@: {if a%.x != _|_ {x: 1}}",
        "a@: [for x in a% {x}]",
        "a@: \"\\(a%)\"",
        "a@: [a%] == [true]",
        "a@: {[a%.x]: 1, x: 1}",
        "a@: 1 & matchN(1, [a% + 0])",
        "a@: json.Marshal({x: len(a%)})",
        "a@: yaml.Marshal([len(a%)])",
        "a@: list.Sort([1, 2], {x: _, y: _, less: x < a%[0]})",
    ] {
        exceeds(DEPTH, &(series(500, link) + "a500: _"));
    }
}

#[test]
fn endless_recursion() {
    exceeds(DEPTH, "_f: {N=n: int, let r = _f & {n: N + 1}, o: r.o}, a: (_f & {n: 0}).o");
    exceeds(DEPTH, r#"a: json.Unmarshal(strings.Repeat("[", 50K) + strings.Repeat("]", 50K))"#);
    assert!(run("#T: {next: #T}").unwrap_err().contains("structural cycle"));
}

#[test]
fn explosions() {
    exceeds(WORK, &series(40, "a: {a@: 1} | {b@: 1}"));
    exceeds(WORK, &(series(60, "a%: [a@, a@]") + "a0: 1"));
    exceeds(WORK, &(series(60, "a%: a@ + a@") + "a0: \"a\""));
    exceeds(
        WORK,
        &format!("a: yaml.Unmarshal({:?})", "a0: &a0 1\n".to_owned() + &series(60, "a%: &a% [*a@, *a@]")),
    );
    for body in
        ["[for x in l for y in l for z in l if false {1}]", "{for x in l for y in l {\"\\(x) \\(y)\": 1}}"]
    {
        exceeds(WORK, &format!("l: list.Range(0, 1000, 1), a: {body}"));
    }
}

#[test]
fn functions_that_make_much_of_little() {
    for call in [
        "list.Repeat([1], 1P)",
        "[1] * 1P",
        "strings.Repeat(\"ab\", 9223372036854775807)",
        "\"a\" * 1T",
        "list.Range(0, 1, 1e-30)",
        "strings.Replace(_s, \"\", _s, -1)",
        "strings.Join(list.Repeat([_s], 1K), \"\")",
        "regexp.ReplaceAll(\"a\", _s, _s)",
        "path.Match(_s, _s, \"unix\")",
        "json.Indent(\"[[[[[[[[1,2,3,4,5,6,7,8,9]]]]]]]]\", \"\", _s * 10)",
        "math.Jn(2G, 1)",
    ] {
        exceeds(WORK, &format!("_s: \"a\" * 100K, a: {call}"));
    }
}

#[test]
fn huge_numbers() {
    for number in
        ["1e999999999", "1e9999 * 1e9999", "math.Pow(9, 1e18)", "math.Pow10(2G)", "math.Exp(1e9000)"]
    {
        exceeds(&["limit on numbers"], &format!("a: {number}"));
    }
    assert!(run("a: 18446744073709551616").unwrap_err().contains("does not fit the 64 bits"));
}

#[test]
fn no_construct_recovers_from_a_limit() {
    for body in ["a: *X | 1", "a: X == _|_", "_a: X", "a: 1 & matchN(0, [X])"] {
        exceeds(WORK, &body.replace('X', "strings.Repeat(\"a\", 1G)"));
        exceeds(&["limit on numbers"], &body.replace('X', "math.Pow(9, 1e18)"));
    }
}

const WORDS: &str = "a b #D _h a: b: #D: _h: a?: b!: { } { } [ ] ( ) , , & | * ... . .a .b [0] 1 2.5 \"s\" int _ _|_ \
                     == != + < =~ if for in let x = X= close( len( or( \"\\( )\" [string]: null true";

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_soup_of_tokens_gives_a_value_or_a_placed_error(
        words in prop::collection::vec(prop::sample::select(WORDS.split_whitespace().collect::<Vec<_>>()), 1..9),
    ) {
        let source = format!("a: {{}}, #D: a, _h: [a], b: {}", words.join(" "));
        let result = Program::compile(&source, Options::default()).and_then(|program| program.export(None, &Budget::default()));
        prop_assert!(result.as_ref().map_or_else(|error| error.span.is_some(), |value| value.is_object()), "{source}: {result:?}");
    }
}
