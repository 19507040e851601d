//! No output of `stile scan` has the value of a Secret, in any form that a rule can give it.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::scan::{kyverno, scan, scan_json};
use crate::stile;

/// This is `hunter2-swordfish` in base64.
const ENCODED: &str = "aHVudGVyMi1zd29yZGZpc2g=";
/// Parts of it, as it is and as rules change it, and of older or planned values.
const TRACES: [&str; 7] =
    ["hunter", "HUNTER", "swordfish", "aHVudGVy", "b2xkLXZhbHVl", "old-value", "cGxhbm5lZA"];

fn secret() -> String {
    let applied = json!({"kind": "Secret", "data": {"password": "b2xkLXZhbHVl"}}).to_string();
    let annotations =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied, "note": "rotate me"});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "data": {"password": ENCODED},
        "metadata": {"name": "db", "namespace": "default", "annotations": annotations}});
    format!("---\n{secret}\n")
}

/// Gives the first object of the JSON, once every format has been checked.
fn scan_without_a_trace(policies: &str, objects: &str) -> Value {
    let files = [("policies.yaml", policies), ("objects.yaml", objects)];
    let applied = stile("apply objects.yaml -p policies.yaml --cluster objects.yaml -o report", &files, "");
    assert!(TRACES.iter().any(|trace| applied.stdout.contains(trace)), "nothing to hide in {applied:#?}");
    for format in ["table", "json", "policyreport", "html"] {
        let run = scan(policies, objects, &format!("--cluster objects.yaml -o {format}"));
        let output = format!("{}{}", run.stdout, run.stderr);
        assert!(run.status < 2 && !TRACES.iter().any(|trace| output.contains(trace)), "{output}");
    }
    scan_json(policies, objects, "--cluster objects.yaml")["objects"][0].take()
}

fn details(object: &Value) -> Vec<String> {
    let detail = |it: &Value| it["message"].as_str().or(it["paths"][0].as_str()).unwrap().to_owned();
    object["findings"].as_array().unwrap().iter().map(detail).collect()
}

fn denial(message: &str, condition: &str) -> String {
    format!("validate: {{message: \"{message}\", deny: {{{condition}}}}}")
}

#[test]
fn messages_about_a_secret_are_worded_without_its_values() {
    let plain = "base64_decode(request.object.data.password)";
    let is_weak = format!(
        "conditions: [{{key: \"{{{{starts_with({plain}, 'h')}}}}\", operator: Equals, value: true}}]"
    );
    let policies = kyverno("a", "", "Secret", &denial("no Secrets in {{request.namespace}}", ""))
        + &kyverno("b", "", "Secret", &denial(&format!("{{{{to_upper({plain})}}}} is weak"), ""))
        + &kyverno("c", "", "Secret", &denial(&format!("{{{{{plain}}}}}"), &is_weak))
        + &kyverno("d", "", "Secret", &denial("{{to_string(request.object)}}", ""))
        + &kyverno("e", "", "Secret", &denial("", &is_weak.replace("starts_with", "time_parse")));
    let details = details(&scan_without_a_trace(&policies, &secret()));
    let want = [
        "no Secrets in default",
        "(HIDDEN) is weak (worded with Secret values hidden)",
        "the message is hidden, since it may depend on the value of a Secret",
    ];
    assert_eq!(details[..3], want);
    assert!(details[3].contains("rotate me") && details[5].contains("time_parse"), "{details:#?}");
}

#[test]
fn the_diff_of_a_secret_shows_only_which_keys_change() {
    let merge = "mutate: {patchStrategicMerge: {data: {password: cGxhbm5lZA==, token: cGxhbm5lZA==}}}";
    let mirrored = "---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: copy}, spec: {type: Patch,
        match: [{select: $.data}], patch: [{op: add, path: /metadata/annotations/copy, value: '{{ .Target.data.password | b64dec | trunc 7 }}'}]}}";
    let object = scan_without_a_trace(&(kyverno("a", "", "Secret", merge) + mirrored), &secret());
    let changed = object["diff"].as_str().unwrap().lines().filter(|line| line.starts_with(['+', '-']));
    let want = [
        "-  password: (hidden)",
        "+  password: (hidden, changed)",
        "+  token: (hidden)",
        "+    copy: (hidden)",
    ];
    assert_eq!(Vec::from_iter(changed), want);
}

#[test]
fn a_secret_in_plain_text_or_inside_another_object_is_hidden_too() {
    let policies = kyverno("a", "", "'*'", &denial("{{to_string(request.object)}}", ""));
    let plain = "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {pin: hunter}}";
    for object in [
        plain,
        &format!("{{apiVersion: a.example/v1, kind: Bundle, metadata: {{name: a}}, objects: [{plain}]}}"),
    ] {
        // A Secret's own `stringData` is seen as `data`, in base64.
        let hidden = if object == plain { r#""pin":"KGhpZGRlbik=""# } else { r#""pin":"(hidden)""# };
        assert!(details(&scan_without_a_trace(&policies, object))[0].contains(hidden));
    }
}

#[test]
fn an_annotation_that_repeats_a_short_value_or_a_part_of_one_is_hidden() {
    let policies = kyverno("a", "", "Secret", &denial("{{to_string(request.object.metadata)}}", ""));
    let object = "{apiVersion: v1, kind: Secret, stringData: {pin: 4711x, url: 'db://me:swordfish@db'},
        metadata: {name: a, annotations: {pin: 4711x, word: swordfish, note: plain}}}";
    let message = details(&scan_without_a_trace(&policies, object)).remove(0);
    assert!(message.contains(r#""note":"plain""#) && !message.contains("4711x"), "{message}");
}

#[test]
fn what_a_policy_looks_up_in_a_secret_is_hidden_wherever_it_goes() {
    let config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: app},
        data: {earlier: 'db://u:hunter2-swordfish@db', password: old-value, size: small}}\n";
    for (path, query) in [("secrets/db", "data.password"), ("secrets", "items[0].data.password")] {
        let call = format!("urlPath: /api/v1/namespaces/default/{path}, jmesPath: 'base64_decode({query})'");
        let context = format!("context: [{{name: it, apiCall: {{{call}}}}}]");
        let copy = "mutate: {patchStrategicMerge: {data: {password: '{{to_upper(it)}}', size: large}}}";
        let key = "mutate: {patchStrategicMerge: {data: {'{{truncate(it, `7`)}}': x}}}";
        let policies = kyverno("a", "", "ConfigMap", &format!("{context}, {copy}"))
            + &kyverno("b", "", "ConfigMap", &format!("{context}, {key}"))
            + &kyverno("c", "", "ConfigMap", &denial("has {{request.object.data.password}}", ""));
        let object = scan_without_a_trace(&policies, &(config.to_owned() + &secret()));
        let want = ["has (HIDDEN) (worded with Secret values hidden)", "/data/password", "/data/(hidden)"];
        assert_eq!(details(&object), want);
        let diff = object["diff"].as_str().unwrap();
        for line in [
            "   earlier: (hidden)",
            "+  password: (hidden, changed)",
            "+  size: large",
            "+  (hidden key 1): (hidden)",
        ] {
            assert!(diff.lines().any(|own| own == line), "{line} is not in {diff}");
        }
    }
}

#[test]
fn a_reply_that_repeats_credentials_is_hidden_and_asked_for_once() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let (sender, tokens) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().take(2).map(Result::unwrap) {
            let head =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
            let token = String::from_iter(head.filter(|line| line.contains("Bearer")));
            let body = json!(token).to_string();
            sender.send(token).unwrap();
            write!(
                stream,
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    let context = format!("context: [{{name: it, apiCall: {{service: {{url: 'http://{address}/'}}}}}}]");
    let policy = kyverno("a", "", "Pod", &format!("{context}, {}", denial("it said {{it}}", "")))
        .replace("{name: a}", "{name: a, annotations: {stile.dev/http-credentials-secret: default/db}}");
    let objects = "{apiVersion: v1, kind: Pod, metadata: {name: a}}\n".to_owned()
        + &secret().replace("password", "token");
    let result = scan_json(&policy, &objects, &format!("--cluster objects.yaml --allow-http-host {address}"));
    assert_eq!(Vec::from_iter(tokens.try_iter()), ["authorization: Bearer hunter2-swordfish"]);
    assert_eq!(details(&result["objects"][0]), ["it said {{it}} (worded with Secret values hidden)"]);
}
