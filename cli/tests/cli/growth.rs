//! The commands take time in proportion to their input.

use super::*;

/// How much larger the second input is. Time that is quadratic grows by 64, and a busy machine doubles neither.
const FACTOR: usize = 8;

type Files = Vec<(String, String)>;

/// Runs it on these files, and gives the seconds of CPU that it took.
fn measure(arguments: &str, files: &Files) -> (Run, f64) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let script = format!("TIMEFORMAT='%3U %3S'; time \"$0\" {arguments} >.stdout 2>.stderr");
    let mut shell = Command::new("bash");
    shell.current_dir(&folder).env("LC_ALL", "C").args(["-c", &script, env!("CARGO_BIN_EXE_stile")]);
    let output = shell.output().unwrap();
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let run = Run { status: output.status.code().unwrap(), stdout: read(".stdout"), stderr: read(".stderr") };
    let times = String::from_utf8(output.stderr).unwrap();
    (run, times.split_whitespace().map(|seconds| seconds.parse::<f64>().unwrap()).sum())
}

/// The output must have `mark` once for each of the `size` things in the files. Gives the larger run.
#[track_caller]
fn assert_linear(arguments: &str, mark: &str, size: usize, files: impl Fn(usize) -> Files) -> Run {
    let [(_, small), (run, large)] = [size / FACTOR, size].map(|size| {
        let (run, seconds) = measure(arguments, &files(size));
        let output = format!("{}{}", run.stdout, run.stderr);
        assert_eq!(output.matches(mark).count(), size, "{output:.2000}");
        (run, seconds)
    });
    println!("stile {arguments}: {small:.2} s, then {large:.2} s");
    assert!(large < 2.0 * FACTOR as f64 * small, "stile {arguments} took {small:.2} s, then {large:.2} s");
    run
}

fn each(size: usize, text: impl Fn(usize) -> String) -> String {
    (0..size).map(text).collect()
}

fn file(name: &str, text: String) -> Files {
    vec![(name.to_owned(), text)]
}

/// Gives an object as JSON. Its kind is mistyped, which draws a warning.
fn doubtful(number: usize) -> String {
    let spec = serde_json::json!({"type": "Reject", "match": [{"select": "$.kind", "matchValue": "Secrte"}]});
    let metadata =
        serde_json::json!({"name": format!("p{number}"), "annotations": {"note": "é".repeat(300)}});
    serde_json::json!({"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule", "metadata": metadata, "spec": spec})
        .to_string()
}

fn config_map(number: usize, more: &str) -> String {
    format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{number}{more}}}}}")
}

const LABELLING: &str = "---\n{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [{name: r,
  match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}}]}}\n";

/// The suite shares its folder with its policy, so that loading the policy reads the suite too.
fn suite(cases: String) -> Files {
    let text = format!("apiVersion: stile.dev/v1alpha1\nkind: PolicyTest\npolicies: [.]\ncases:\n{cases}");
    [file("suite.yaml", text), file("policy.yaml", LABELLING.to_owned())].concat()
}

fn case(number: usize, object: &str) -> String {
    format!(
        "# A case\n- name: c{number}\n  resource: {}\n  expect:\n    object: {object}\n",
        config_map(number, "")
    )
}

#[test]
fn lint_of_policies_that_warn() {
    // Blank lines are quick to parse once, and slow to count for each warning.
    let documents =
        |size| file("a.yaml", each(size, |number| format!("---{}{}\n", "\n".repeat(500), doubtful(number))));
    assert_linear("lint a.yaml -o github", "never matches", 640, documents);
    assert_linear("lint a.yaml . -o json", "never matches", 640, documents);
}

#[test]
fn lint_of_a_list_on_one_line() {
    let list = |size| format!("[{}]", Vec::from_iter((0..size).map(doubtful)).join(","));
    let run = assert_linear("lint a.json -o github", "never matches", 320, |size| file("a.json", list(size)));
    let column = list(320).rsplit_once("Secrte").unwrap().0.chars().count() + 1;
    assert!(run.stdout.contains(&format!("col={column},")), "{:.2000}", run.stdout);
}

#[test]
fn errors_with_positions() {
    let broken = |size| file("a.yaml", each(size, |_| format!("---\n# {}\n\tkind: Pod\n", "-".repeat(80))));
    let run = assert_linear("render a.yaml", "a tab cannot", 8000, broken);
    assert!(run.stderr.contains("a.yaml:24000:1: "));
}

#[test]
fn namesakes_in_many_files() {
    let copies = |size| (0..=size).map(|number| (format!("{number}.json"), doubtful(0))).collect();
    assert_linear("lint .", "is already defined", 1200, copies);
}

#[test]
fn updating_a_suite() {
    assert_linear("test --update", "updated suite/", 160, |size| {
        suite(each(size, |number| case(number, "{}")))
    });
    let shared = |number| {
        case(2 * number, &format!("&o{number} {{}}"))
            + &case(2 * number + 1, &format!("*o{number}\n    unchanged: true"))
    };
    assert_linear("test --update", "edit it by hand", 80, |size| suite(each(size, shared)));
}

#[test]
fn failing_cases() {
    assert_linear("test -o junit", "<failure", 240, |size| suite(each(size, |number| case(number, "{}"))));
}

#[test]
fn many_suites_that_are_each_named() {
    let empty = "apiVersion: stile.dev/v1alpha1\nkind: PolicyTest\ncases: []\n";
    let suites = |size| (0..size).map(|number| (format!("{number}.yaml"), empty.to_owned())).collect();
    assert_linear("test *.yaml", "must not be empty", 1600, suites);
}

#[test]
fn a_suite_of_kyvernos() {
    assert_linear("test", "ok      kyverno-test/", 240, |size| {
        let objects = |more| each(size, |number| format!("---\n{}\n", config_map(number, more)));
        let results = each(size, |number| {
            format!(
                "- {{policy: p, rule: r, result: pass, resources: [c{number}], patchedResources: after.yaml}}\n"
            )
        });
        let test = format!("policies: [policy.yaml]\nresources: [before.yaml]\nresults:\n{results}");
        let files = [
            file("kyverno-test.yaml", test),
            file("policy.yaml", LABELLING.to_owned()),
            file("before.yaml", objects("")),
            file("after.yaml", objects(", labels: {a: b}")),
        ];
        files.concat()
    });
}

#[test]
fn applying_updates() {
    assert_linear("apply a.yaml --old a.yaml -p policy.yaml", "a: b", 1200, |size| {
        let objects = each(size, |number| format!("---\n{}\n", config_map(number, "")));
        [file("a.yaml", objects), file("policy.yaml", LABELLING.to_owned())].concat()
    });
}
