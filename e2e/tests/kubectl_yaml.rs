//! Stile's reading and writing of YAML, beside the pinned kubectl's. Neither needs a cluster.

#![cfg(test)]

use serde_json::{Value, json};
use stile_e2e::{Output, local_command, stile_binary, tool};

const HEADER: &str = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\n";

const POLICY: &str = "
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: marks}
spec:
  type: Patch
  match: [{select: $.kind, matchValue: Sample}, {select: '$.metadata.name == \"marked\"'}]
  patch: [{op: add, path: /spec/added, value: mark}]
";

fn kubectl(text: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.yaml"), text).unwrap();
    std::fs::write(folder.path().join("kubeconfig"), "").unwrap();
    let mut command = tool("kubectl").unwrap();
    command.current_dir(&folder).env("KUBECONFIG", "kubeconfig").env("KUBERC", "off");
    command.args("patch --local -f a.yaml --type merge -p {} -o json".split(' ')).output().unwrap().into()
}

fn stile(text: &str, format: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.yaml"), text).unwrap();
    std::fs::write(folder.path().join("policy.yaml"), POLICY).unwrap();
    let mut command = local_command(&stile_binary().unwrap());
    command
        .current_dir(&folder)
        .args(["apply", "a.yaml", "-p", "policy.yaml", "-o", format])
        .output()
        .unwrap()
        .into()
}

#[track_caller]
fn object(output: &Output) -> Value {
    assert!(output.succeeded, "{}", output.stderr);
    serde_json::from_str(&output.stdout).unwrap()
}

/// Compares each member of `spec`, so that a failure shows one of them.
#[track_caller]
fn assert_same(ours: &Value, theirs: &Value) {
    for (key, value) in ours["spec"].as_object().unwrap() {
        assert_eq!(Some(value), theirs["spec"].get(key), "at {key:?}");
    }
    assert_eq!(ours, theirs);
}

#[test]
fn scalars_keys_and_merges_are_read_as_kubectl_reads_them() {
    let keys = "yes yEs y Y n on oN Off 010 0644 0o17 0x1F -0x1F 0b11 0b-1 08 09.5 1_000 1_0.5 _1 .5 .5_0 ._5 5. 1e3 1e \
        123e4567 00 -0 +1 1:30 2001-01-01 2001-01-01T01:02:03Z 9223372036854775807 1.10 3.0 0x = inf nan a:b a#b ?a é";
    let values = "~ null nULL 1e-400 0.1234567890123456789 1e6 <<";
    let others = [
        "{a: 1, <<: {a: 2}}",
        "{<<: {a: 2}, a: 1}",
        "{<<: [{a: 1}, {a: 2, b: 2}]}",
        "{'<<': {a: 2}}",
        "{a: 1, a: 2}",
        "[&a {b: 1}, *a, {<<: *a}]",
        "[!!str 1, !!float 1, !!binary aGk=, !own 1]",
        "\"\\e\\0\\N\\_\\x41\\u2028\"",
        ">\n    a\n    b\n\n    c",
        "|+\n    a\n",
        "\t1",
    ];
    let (keys, values) = (keys.split_whitespace(), values.split(' '));
    let written = keys
        .clone()
        .map(|key| format!("\n    {key}: 1"))
        .chain(keys.chain(values).chain(others).map(Into::into));
    let members: String =
        written.enumerate().map(|(number, text)| format!("  v{number}: {text}\n")).collect();
    let text = format!("{HEADER}spec:\n{members}  last: |\n    with no line end");
    assert_same(&object(&stile(&text, "json")), &object(&kubectl(&text)));
}

#[test]
fn whole_numbers_and_lists_are_read_as_kubectl_reads_them() {
    let item = r#"{"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "b"}, "spec": {"n": [3.0, 1e3, 0.5]}}"#;
    for text in [item.to_owned(), format!("{HEADER}items: [{item}]")] {
        assert_same(&object(&stile(&text, "json")), &object(&kubectl(&text)));
    }
}

#[test]
fn what_kubectl_reads_in_a_way_of_its_own_is_refused() {
    for (written, theirs, cause) in [
        ("{1e6: a}", json!({"1e+06": "a"}), "4:8: kubectl takes this key for a number"),
        ("{3.14159265: a}", json!({"3.1415927": "a"}), "4:8: kubectl takes this key for a number"),
        ("[a:]", json!(["a:"]), "4:8: kubectl takes this colon for part of the text"),
        ("[?a]", json!([{"a": null}]), "4:8: between brackets or braces, kubectl does not take `?` for text"),
        ("'a\u{85}b'", json!("a b"), "4:9: kubectl takes the character U+0085 for the end of a line"),
    ] {
        let text = format!("{HEADER}spec: {written}\n");
        assert_eq!(object(&kubectl(&text))["spec"], theirs);
        let ours = stile(&text, "json");
        assert!(!ours.succeeded && ours.stderr.contains(cause), "{written}: {ours:?}");
    }
}

/// Words that YAML has a meaning for, and every short text of the characters that it has one for.
fn awkward_texts() -> Vec<String> {
    let words = "yes y N on Off null ~ true 010 0o17 0x1F 0b-1 1_000 1e3 123e4567 1.10 1.2.3 .5_0 .inf -.inf .nan 12:30 \
        2001-01-01 2001-01-01T01:02:03Z << = --- ---a ... --v=2 $(A) {{a}} a:b http://a/b#c żółw 🐢";
    let mut texts: Vec<String> = words.split_whitespace().map(Into::into).collect();
    texts.extend(
        ["", "a\n---\nb\n", "a\n\n", "a\r\nb", "a\n\tb\n", "a\n  b\n", "a\n#b", "a \nb", "a\n...\n"]
            .map(Into::into),
    );
    texts.extend(["a".repeat(2000), "a b".repeat(100), "é".repeat(64), "\u{1}".repeat(128), "9".repeat(400)]);
    let characters = "a1 \t\n:#-?,[{&*!|>'\"%@`\\._\0\u{1b}\u{7f}\u{85}\u{a0}\u{2028}\u{feff}\u{fffd}";
    for first in characters.chars() {
        texts.push(first.into());
        texts.extend(
            characters.chars().flat_map(|second| [format!("{first}{second}"), format!("a{first}{second}b")]),
        );
    }
    texts
}

#[test]
fn output_reads_back_as_the_same_object_with_its_keys_in_order() {
    let texts = awkward_texts();
    let mut spec: Value = texts.iter().map(|text| (text, json!([text, {text: text}]))).collect();
    spec["others"] =
        json!([i64::MAX, i64::MIN, 0.1, -2.5e-9, 1.5e300, null, true, {}, [], [[], [[1]], [{}]]]);
    let mut input = json!({"spec": spec, "---a": 1, "metadata": {"name": "marked"}, "kind": "Sample", "apiVersion": "example.com/v1"});
    let yaml = stile(&input.to_string(), "yaml").stdout;

    input["spec"]["added"] = "mark".into();
    assert_same(&input, &object(&kubectl(&yaml)));
    // kubectl sorts keys, so their order is seen by reading the output again.
    let [read, given] = [&stile_yaml::documents(&yaml).unwrap()[0].value, &input].map(Value::to_string);
    assert!(read == given, "the keys have moved");
    assert!(stile(&yaml, "yaml").stdout == yaml, "a second pass writes another text");
}
