//! Files that are read in parts, and whose objects are judged on every core.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::*;

const POLICY: &str =
    "---\n{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
  {name: mark, match: {resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {env: prod}}}},
   mutate: {patchStrategicMerge: {metadata: {labels: {seen: x}}}}},
  {name: check, match: {resources: {kinds: [ConfigMap]}},
   validate: {failureAction: Enforce, pattern: {data: {text: '!bad'}}}}]}}\n";
const NAMESPACE: &str = r#"{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", "labels": {"env": "prod"}}}"#;
/// So many objects fill several parts, and more than is kept in memory.
const COUNT: usize = 120;
const LINES_PER_DOCUMENT: usize = 7;

fn config_map(number: usize) -> Value {
    let text = "é".repeat(1500);
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("c{number}")}, "data": {"text": text}})
}

/// The Namespace comes last, though every other object needs its labels.
fn objects(count: usize) -> Vec<Value> {
    (0..count).map(config_map).chain([serde_json::from_str(NAMESPACE).unwrap()]).collect()
}

fn yaml(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", stile_yaml::to_string(object))).collect()
}

fn folder_with(name: &str, content: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("policy.yaml"), POLICY).unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    folder
}

#[test]
fn every_form_of_a_large_file_gives_the_same_objects_in_order() {
    let mut expected = objects(COUNT);
    let text = yaml(&expected);
    let forms: [(&str, Vec<u8>); 7] = [
        ("plain.yaml", text.clone().into()),
        ("windows.yaml", format!("\u{feff}{}", text.replace('\n', "\r\n")).into()),
        ("wide.yaml", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("directives.yaml", text.replace("---\n", "%YAML 1.1\n---\n").into()),
        ("lines.jsonl", String::from_iter(expected.iter().map(|it| format!("{it}\n"))).into()),
        ("stream.json", String::from_iter(expected.iter().map(|it| format!("{it:#}\n"))).into()),
        ("list.yaml", yaml(&[json!({"apiVersion": "v1", "kind": "List", "items": expected})]).into()),
    ];
    expected[..COUNT].iter_mut().for_each(|object| object["metadata"]["labels"] = json!({"seen": "x"}));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": expected});
    each(&forms, |(name, content)| {
        let run =
            run_in(folder_with(name, content).path(), &format!("apply {name} -p policy.yaml -o json"), b"");
        (run.stdout != format!("{list:#}\n")).then(|| format!("{name}: {}", run.stderr))
    });

    let folder = folder_with("a.yaml", text.as_bytes());
    assert!(run_in(folder.path(), "apply - -p policy.yaml", text.as_bytes()).stdout == yaml(&expected));
    let mut without_a_temporary_folder = command_in(folder.path(), "apply a.yaml -p policy.yaml");
    let output = without_a_temporary_folder.env("TMPDIR", folder.path().join("missing")).output().unwrap();
    assert!(output.stdout == yaml(&expected).as_bytes());
}

#[test]
fn what_is_wrong_late_in_a_large_file_has_its_line_and_nothing_is_printed() {
    let mut denied = objects(COUNT);
    denied[COUNT - 1]["data"]["text"] = "bad".into();
    let (text, line) = (yaml(&denied), COUNT * LINES_PER_DOCUMENT);
    let run = |arguments: &str, content: &[u8]| {
        run_in(folder_with("a.yaml", content).path(), &format!("{arguments} a.yaml -p policy.yaml"), b"")
    };
    for command in ["apply -o github", "scan -o github"] {
        let printed = run(command, text.as_bytes()).stdout;
        assert!(printed.contains(&format!("file=a.yaml,line={line},")), "{command}: {printed:.500}");
    }
    assert_eq!(run("apply", text.as_bytes()).stdout, "");

    let (before, after) = text.split_once("bad").unwrap();
    for broken in [&b"*bad"[..], b"\xff"] {
        for command in ["apply -o report", "scan -o json"] {
            let run = run(command, &[before.as_bytes(), broken, after.as_bytes()].concat());
            assert_eq!((run.status, &*run.stdout), (2, ""));
            assert!(run.stderr.starts_with(&format!("error: a.yaml:{line}:")), "{}", run.stderr);
        }
    }
}

#[test]
fn the_parts_of_a_file_share_the_room_for_aliases() {
    let level = |level: usize| format!(", &a{level} [{}]", format!("*a{},", level - 1).repeat(10));
    let (text, levels) = ("x".repeat(5000), String::from_iter((1..=3).map(level)));
    let heavy = format!(
        "---\n{{apiVersion: a.example/v1, kind: A, metadata: {{name: a}}, spec: [&a0 {text}{levels}]}}\n"
    );
    let errors = |text: String| {
        run_in(
            folder_with("a.yaml", text.as_bytes()).path(),
            "scan a.yaml -p policy.yaml --kind namespace",
            b"",
        )
        .stderr
    };
    let padded = heavy + &yaml(&objects(12));
    assert!(!errors(padded.repeat(3)).contains("error"), "{}", errors(padded.repeat(3)));
    assert!(errors(padded.repeat(10)).contains("the memory limit was exceeded"));
}

/// The peak memory of a command in KiB, shortly before its end. It then waits, since the rest of its output is unread.
fn peak_memory(command: &str, count: usize) -> usize {
    let folder = folder_with("a.yaml", yaml(&objects(count)).as_bytes());
    let mut child = command_in(folder.path(), &format!("{command} a.yaml -p policy.yaml")).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let nearly_the_last = format!("name: c{}", count - 300);
    assert!(lines.any(|line| line.unwrap().ends_with(&nearly_the_last)));
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(lines);
    child.wait().unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse().unwrap()
}

#[test]
fn ten_times_the_objects_take_little_more_memory() {
    for command in ["apply", "scan -o policyreport"] {
        let [few, many] = [400, 4000].map(|count| peak_memory(command, count));
        assert!(4 * many < 5 * few, "{command}: {few} KiB, then {many} KiB");
    }
}
