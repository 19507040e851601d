//! What a policy engine relies on: reading one field, checking without an input, and the messages.
#![cfg(test)]

use serde_json::{Value, json};
use stile_cue::{Options, Output, Program};
use stile_lang::{Budget, Limits};

fn compile(source: &str) -> Program {
    Program::compile(source, Options { allow_unused_imports: true, ..Options::default() }).unwrap()
}

fn object() -> Value {
    json!({"kind": "Secret", "size": 3, "data": {"pw": "hunter2", "list": ["hunter2"]}})
}

/// Reads `out`, with `object` bound and `oldObject` not.
fn read(body: &str, members: Option<&[&str]>) -> Result<Option<Value>, String> {
    let source = format!("{body}\nobject: _\noldObject: _");
    let output = Output { path: &["out"], members };
    let result = compile(&source).read(
        &[("object", Some(&object())), ("oldObject", None)],
        output,
        &Budget::default(),
    );
    result.map_err(|error| error.summary(&source))
}

fn value(body: &str) -> Value {
    read(body, None).unwrap().unwrap()
}

fn error(body: &str) -> String {
    read(body, None).unwrap_err()
}

fn refusal(source: &str) -> String {
    Program::compile(source, Options::default()).unwrap_err().summary(source)
}

fn check(body: &str) -> Result<(), String> {
    let source = format!("{body}\nobject: _");
    compile(&source).check(&["object"], &Budget::default()).map_err(|error| error.summary(&source))
}

#[test]
fn only_the_output_must_be_concrete() {
    assert_eq!(value("out: 1, other: object.nope, open: int"), 1);
    assert_eq!(value("out: 1, if object.nope {other: 1}"), 1);
    assert_eq!(error("out: 1, _x: 1 & 2"), "1:17: _x: conflicting values 1 (from 1:13) and 2");
    assert_eq!(
        error("out: [{a: int}]"),
        "1:11: out[0].a: the value is not concrete: it is only known to be int"
    );
    assert_eq!(read("other: 1, out?: 1", None), Ok(None));
    assert_eq!(read("if object.size > 5 {out: 1}", None), Ok(None));
}

#[test]
fn a_condition_that_fails_is_never_skipped() {
    for body in [
        "if object.nope {out: 1}",
        "out: *1 | int, if object.nope {out: 2}",
        "out: flag, flag: *1 | int, if object.nope {flag: 2}",
        "flag?: 1, if object.nope {flag: 1}, if flag == _|_ {out: 1}",
        "out: 1, for k, v in object.nope {(k): v}",
        "out: 1, object.nope",
    ] {
        assert!(error(body).contains("the field `nope` is missing"), "{body}");
    }
    let members = Some(&["valid"][..]);
    assert!(read("out: {if object.nope {valid: false}}", members).unwrap_err().contains("`nope` is missing"));
    assert!(read("out: valid!: bool", members).unwrap_err().contains("required"));
    assert!(read("out: {valid: true} | {valid: false}", members).unwrap_err().contains("not concrete"));
}

#[test]
fn members_limit_what_is_read() {
    let members = Some(&["valid", "reason"][..]);
    assert_eq!(read("out: {valid: true, hint: string}", members), Ok(Some(json!({"valid": true}))));
    assert_eq!(read("out: object.data", members), Ok(Some(json!({}))));
    assert_eq!(read("out: true", members), Ok(Some(json!(true))));
}

#[test]
fn an_unbound_input_is_bottom() {
    assert_eq!(
        value("_old: oldObject, out: [oldObject != _|_, _old == _|_, *oldObject.a | 1]"),
        json!([false, true, 1])
    );
    assert_eq!(value("oldObject: *null | {...}, out: oldObject"), Value::Null);
    let message = "out: `oldObject` has no value in this request; guard with `if oldObject != _|_`";
    assert_eq!(error("out: oldObject.kind & \"Pod\""), format!("1:6: {message}"));
}

#[test]
fn a_reply_is_bound_after_the_request_is_read() {
    let program = compile("processing: {http: url: \"/a\", output: n: int}, out: processing.output.n + 1");
    let read =
        |bindings: &[_], path| program.read(bindings, Output { path, members: None }, &Budget::default());
    assert_eq!(read(&[], &["processing", "http"]), Ok(Some(json!({"url": "/a"}))));
    assert_eq!(read(&[("processing", Some(&json!({"output": {"n": 1}})))], &["out"]), Ok(Some(json!(2))));
}

#[test]
fn the_unread_input_costs_nothing() {
    let program = compile("object: {kind: string, ...}, out: object.kind");
    let spent = |size: usize| {
        let object = json!({"kind": "ConfigMap", "data": (0..size).map(|n| (n.to_string(), json!("x"))).collect::<Value>()});
        let budget = Budget::default();
        program
            .read(&[("object", Some(&object))], Output { path: &["out"], members: None }, &budget)
            .unwrap();
        budget.remaining()
    };
    assert_eq!(spent(1), spent(50_000));
    assert!(Limits::RULE.steps - spent(1).steps < 200);
}

#[test]
fn forms_of_version_0_4_run() {
    assert_eq!(
        value("out: [[1] + object.data.list, [0] * 2, 2 * [0]]"),
        json!([[1, "hunter2"], [0, 0], [0, 0]])
    );
    assert_eq!(value("out: [-7 div 2, -7 mod 2, -7 quo 2, -7 rem 2]"), json!([-4, 1, -3, -1]));
    assert_eq!(value("package p\nimport \"math\"\n#A :: {a: 1}\nout: #A"), json!({"a": 1}));
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    assert_eq!(value("\u{feff}// c\r\nout: \"\"\"\r\n  a\r\n\r\n  b\r\n  \"\"\"\r\n"), "a\n\nb");
}

#[test]
fn the_text_tells_what_a_program_uses() {
    let program = compile(
        "a: _ @tag(a)\nb: _ @other(b)\nc: int\nd: _\n_e: 1\nif true {f: g: a}\nh: {b: 1, i: b}\nj: [string]: 1\nif true {d: 1}",
    );
    let holds = |test: &dyn Fn(&str) -> bool| ["a", "b", "c", "d", "_e", "f"].map(test);
    assert_eq!(holds(&|name| program.declares(name)), [true, true, true, true, false, false]);
    assert_eq!(holds(&|name| program.tags(name, name)), [true, false, false, false, false, false]);
    assert_eq!(holds(&|name| program.mentions(name)), [true, false, true, true, false, true]);
    let paths: [&[&str]; 5] = [&["f", "g"], &["f", "x"], &["x"], &["j", "x"], &["a", "x"]];
    assert_eq!(paths.map(|path| program.may_define(path)), [true, false, false, true, false]);
}

#[test]
fn check_finds_what_needs_no_input() {
    for (body, message) in [
        ("object: spec: n: 1 & 2", "1:22: object.spec.n: conflicting values 1 (from 1:18) and 2"),
        ("a: object.x, b: [1][3]", "1:17: b: the index 3 is out of range: the list has 1 elements"),
        (
            "import \"strings\"\na: strings.HasPrefix(object.x, 1)",
            "2:32: a: strings.HasPrefix needs string here, not 1",
        ),
        ("if object.x {a: len(1, 2)}", "1:17: len takes 1 argument, not 2"),
        ("a: object.x =~ \"(\"", "1:16: invalid regular expression: this `(` is never closed"),
    ] {
        assert_eq!(check(body), Err(message.into()));
    }
}

#[test]
fn check_draws_no_conclusion_from_a_missing_input() {
    for body in [
        "if object.x == _|_ {a: 1 & 2}",
        "_n: *object.n | 0, a: 1 / _n",
        "_n: (*{n: object.n} | {n: 0}).n, a: 1 / _n",
        "object: spec: {n: *0 | int, a: 1 / n}",
        "n: *0 | int, if object.x {n: 1}, a: 1 / n",
        "s: {t: {n: *0 | int, a: 1 / n}, if object.x {t: n: 1}}",
        "n: *0 | int, if object.x {n: 1}, if n == 0 {a: 1 & 2}",
        "n: *0 | int, if n == 0 {a: 1 & 2}, if object.x {n: 1}",
        "n: *0 | int, if n == 0 {a: 1 / n}, for k, v in object.x {(k): v}",
        "a: [for x in object.l {x}][0]",
        "a: {x: object.x} & matchN(0, [{x: 1}])",
        "_a: *{x: object.x} | null, if _a == null {b: 1 & 2}",
    ] {
        assert_eq!(check(body), Ok(()), "{body}");
    }
}

#[test]
fn text_of_the_input_is_never_quoted() {
    assert_eq!(
        error("out: object.data.pw & \"x\""),
        "1:6: out: conflicting values \"x\" (from 1:23) and the input's string at object.data.pw"
    );
    for body in [
        "out: object.data.pw + \"!\" & int",
        "out: {}[object.data.pw]",
        "out: (object.data.pw): 1 & 2",
        "out: close({}) & {\"\\(object.data.pw)\": 1}",
        "_s: (object.data.pw): 1, out: _s.hunter3",
        "out: or([object.data.pw, 1])",
        "out: \"a\" & =~object.data.pw",
        "out: \"a\" =~ \"(\" + object.data.pw",
        "out: error(\"bad \\(object.data.pw)\")",
        "out: '\\(object.data.pw)' & 1",
        "import \"strconv\"\nout: strconv.Atoi(object.data.list[0])",
        "import \"time\"\nout: time.Parse(object.data.pw, \"x\")",
        "import \"strings\"\nout: \"a\" & strings.HasPrefix(object.data.pw)",
        "import \"encoding/yaml\"\nout: yaml.Unmarshal(\"*\" + object.data.pw)",
        "import \"encoding/json\"\nout: json.Unmarshal(json.Marshal(object.data)) & {pw: 1}",
    ] {
        assert!(!error(body).contains("hunter2"), "{body}: {}", error(body));
    }
}

#[test]
fn a_missing_field_gets_a_suggestion_and_a_guard() {
    assert_eq!(
        error("out: object.date.pw"),
        "1:6: out: the field `date` is missing (did you mean `data`?); if it may be, guard with `if object.date != _|_`"
    );
}

#[test]
fn a_program_that_is_not_cue_is_refused_with_the_cause() {
    for (source, message) in [
        ("import \"tool/http\"", "1:8: Stile does not have the package \"tool/http\""),
        ("import \"string\"", "1:8: Stile does not have the package \"string\"; did you mean `strings`?"),
        ("import \"list\"", "1:8: \"list\" is imported and not used"),
        (
            "import \"list\"\na: list.Contain",
            "2:4: the package list has no `Contain`; did you mean `Contains`?",
        ),
        ("a: json.Marshal(1)", "1:4: unknown name `json`; add `import \"encoding/json\"`"),
        ("a: object.kind", "1:4: unknown name `object`; declare it: `object: _`"),
        ("let a = 1", "1:5: `a` is never used"),
        ("a := 1", "1:3: CUE has no :=; write `name: value` or `let name = value`"),
        ("a = 1", "1:1: write `let a = ...` or `a: ...`"),
        ("a b: 1", "1:3: expected a comma or a new line, found `b`"),
        ("a-b: 1", "1:1: this is not a label; one with `-`, `.` or `/` needs quotes"),
        ("a: [x for x in y]", "1:7: the clause comes first: [for x in y {x}]"),
        ("/* a */", "1:1: CUE has no /* */ comments; use //"),
        ("`a`: 1", "1:1: unexpected character '`'"),
        ("a: 0644", "1:4: an integer cannot start with 0; an octal one is written 0o644"),
        ("a: 1.1Ki", "1:4: a number with a multiplier must come to a whole number"),
        ("a: \"b", "1:4: a string is not closed"),
        ("@experiment(try)", "1:1: Stile does not run CUE's experiments"),
    ] {
        assert_eq!(refusal(source), message);
    }
}

#[test]
fn one_program_serves_many_threads() {
    let program = compile("n: int, out: \"\\(n)\" =~ \"^[02]$\"");
    let run = |n: usize| program.export(Some(&json!({"n": n})), &Budget::default()).unwrap()["out"] == true;
    let results = std::thread::scope(|scope| {
        [0, 1, 2].map(|n| scope.spawn(move || run(n))).map(|run| run.join().unwrap())
    });
    assert_eq!(results, [true, false, true]);
}

#[test]
fn a_pattern_that_the_program_spells_out_is_built_once() {
    let steps = |pattern: &str| {
        let budget = Budget::default();
        compile(&format!("_c: re: \"^a+$\", out: \"a\" =~ {pattern}")).export(None, &budget).unwrap();
        Limits::RULE.steps - budget.remaining().steps
    };
    assert!(steps("\"^b+$\"") < 200 && steps("_c.re") < 200);
    assert!(steps("\"^c\" + \"+$\"") > 400);
}
