//! `stile apply`, `stile explain` and `stile test` show no value of a Secret, but for the admitted object itself.

use serde_json::{Value, json};

use super::*;
use crate::scan::kyverno;

/// The password is `hunter2-swordfish`.
const SECRET: &str = "{apiVersion: v1, kind: Secret, metadata: {name: db},
    data: {password: aHVudGVyMi1zd29yZGZpc2g=}, stringData: {pin: '4711'}}";
const CONFIG: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {size: small}}";
const TRACES: [&str; 6] = ["hunter", "HUNTER", "swordfish", "aHVudGVy", "4711", "NDcxMQ"];
const CONTEXT: &str = "context: [{name: db, apiCall: {urlPath: /api/v1/namespaces/default/secrets/db}},
    {name: it, variable: {jmesPath: base64_decode(db.data.password)}}]";

fn reading(name: &str, body: &str) -> String {
    kyverno(name, "", "ConfigMap", &format!("{CONTEXT}, {body}"))
}

fn denial(message: &str, conditions: &str) -> String {
    format!("validate: {{failureAction: Enforce, message: '{message}', deny: {{{conditions}}}}}")
}

/// Gives the report, the diff and the explanation, once each has been checked.
fn without_a_trace(policies: &str, object: &str) -> (Value, String, String) {
    let files = [("p.yaml", policies), ("o.yaml", object), ("c.yaml", SECRET)];
    let run = |command: &str| {
        let run = stile(&format!("{command} o.yaml -p p.yaml --cluster c.yaml"), &files, "");
        assert!(run.status < 2, "{run:#?}");
        run
    };
    let json = |command: &str| serde_json::from_str::<Value>(&run(command).stdout).unwrap();
    let (report, explanation) = (json("apply -o report"), json("explain -o json"));
    let words = ["message", "warnings", "errors", "audits"].map(|key| &report[key]);
    let [diff, text] = ["apply -o diff", "explain"].map(run).map(|run| run.stdout + &run.stderr);
    for output in [&json!(words).to_string(), &explanation.to_string(), &diff, &text, &run("apply").stderr] {
        assert!(!TRACES.iter().any(|trace| output.contains(trace)), "{output}");
    }
    (report, diff, text)
}

#[test]
fn a_denial_is_worded_without_the_value_in_any_form() {
    let pasted = "{{db.data.password}} {{it}} {{to_upper(truncate(it, `6`))}} {{base64_decode(db.data.pin)}}";
    let is_weak = r#"conditions: [{key: "{{starts_with(it, 'h')}}", operator: Equals, value: true}]"#;
    let policies = reading("a", &denial(pasted, ""))
        + &reading("b", &denial("{{request.name}} reads {{db.metadata.name}}", ""))
        + &reading("c", &denial("the password is weak", is_weak))
        + &reading("d", &denial("{{it}} is weak", is_weak))
        + &reading("e", &denial(&format!("{}{{{{it}}}}", "x".repeat((16 << 10) - 8)), ""))
        + &reading("f", "validate: {failureAction: Enforce, pattern: {data: {'k-{{it}}': x}}}");
    let (report, ..) = without_a_trace(&policies, CONFIG);
    let message = report["message"].as_str().unwrap();
    for part in [
        "KGhpZGRlbik= (hidden) (HIDDE (hidden) (worded with Secret values hidden)",
        ": app reads db\n",
        ": the password is weak\n",
        "the message is hidden, since it may depend on the value of a Secret",
        "failed at path /data/k-(hidden)/",
    ] {
        assert!(message.contains(part), "`{part}` is not in {message}");
    }
}

#[test]
fn so_are_warnings_audits_errors_mismatches_and_look_ups() {
    let in_mode = |mode: &str, policy: String| {
        policy.replacen("metadata: {", &format!("metadata: {{annotations: {{stile.dev/mode: {mode}}}, "), 1)
    };
    let call =
        "{name: next, apiCall: {urlPath: '/api/v1/namespaces/default/configmaps/{{it}}', default: x}}]";
    let policies = in_mode("warn", reading("a", &denial("is {{it}}", "")))
        + &in_mode("warn", reading("b", "mutate: {patchStrategicMerge: {data: {'{{it}}': x}}}"))
        + &in_mode(
            "audit",
            reading(
                "c",
                "mutate: {foreach: [{list: '[it]', patchesJson6902: '[{op: test, path: \"/data/{{it}}/a\", value: 1}]'}]}",
            ),
        )
        + &reading("d", &denial("is {{it}}", "").replace("Enforce", "Audit"))
        + &reading(
            "e",
            &format!(
                "preconditions: [{{key: '{{{{it}}}}', operator: Equals, value: x}}], {}",
                denial("", "")
            ),
        )
        + &reading("f", "validate: {pattern: {kind: '!{{next}}'}}")
            .replace("password)}}]", &format!("password)}}}}, {call}"));
    let (report, _, text) = without_a_trace(&policies, CONFIG);
    let warnings = [
        "ClusterPolicy b would change /data/(hidden)",
        "ClusterPolicy a would deny this: is (hidden) (worded with Secret values hidden)",
    ];
    assert_eq!((&report["allowed"], &report["warnings"]), (&json!(true), &json!(warnings)));
    assert!(report["errors"][0].as_str().unwrap().contains("/data/(hidden)"), "{report}");
    assert!(report["audits"][0].as_str().unwrap().contains("is (hidden)"), "{report}");
    assert!(text.contains("found:  (hidden)") && text.contains("secrets/db: found"), "{text}");
}

#[test]
fn the_object_gets_the_value_and_neither_a_diff_nor_a_later_check_shows_it() {
    let copy = reading("a", "mutate: {patchStrategicMerge: {data: {password: '{{it}}', size: large}}}");
    let (report, diff, text) = without_a_trace(&copy, CONFIG);
    assert_eq!(report["object"]["data"], json!({"size": "large", "password": "hunter2-swordfish"}));
    for output in [diff, text] {
        assert!(
            output.contains("+  password: (hidden)\n") && output.contains("+  size: large\n"),
            "{output}"
        );
    }
    let check = kyverno("b", "", "ConfigMap", &denial("has {{request.object.data.password}}", ""));
    assert!(
        without_a_trace(&(copy + &check), CONFIG).0["message"].as_str().unwrap().contains("has (hidden)")
    );
}

#[test]
fn the_diff_of_a_secret_has_none_of_its_values() {
    let policy = kyverno(
        "a",
        "",
        "Secret",
        "mutate: {patchStrategicMerge: {data: {token: eA==}, metadata: {labels: {a: b}}}}",
    );
    let (report, diff, _) = without_a_trace(&policy, SECRET);
    assert_eq!(report["object"]["stringData"]["pin"], "4711");
    for line in ["   password: (hidden)", "+  token: (hidden)", "   pin: (hidden)", "+    a: b"] {
        assert!(diff.lines().any(|own| own == line), "{line} is not in {diff}");
    }
}

#[test]
fn a_suite_gets_the_words_that_a_client_would_and_the_reply_of_a_service() {
    let call = "{name: said, apiCall: {service: {url: 'https://a.example/', headers: [{key: X-Key, value: '{{it}}'}]}}}]";
    let policy = reading("a", &denial("{{said.verdict}}", ""))
        .replace("password)}}]", &format!("password)}}}}, {call}"));
    let suite = "{apiVersion: stile.dev/v1alpha1, kind: PolicyTest, policies: [p.yaml], cluster: [c.yaml],
        http: [{url: 'https://a.example/', body: {verdict: not today}}],
        cases: [{name: a, resource: o.yaml, expect: {message: not today}},
                {name: b, policies: [q.yaml], resource: o.yaml, expect: {allowed: true}}]}";
    let pasting = reading("b", &denial("is {{it}}", ""));
    let files = [
        ("p.yaml", &*policy),
        ("q.yaml", &pasting),
        ("o.yaml", CONFIG),
        ("c.yaml", SECRET),
        ("t.yaml", suite),
    ];
    let run = stile("test t.yaml", &files, "");
    run.assert_ends(1, "1 passed, 1 failed");
    assert!(run.stdout.contains("is (hidden)") && !run.stdout.contains("hunter"), "{run:#?}");
}
