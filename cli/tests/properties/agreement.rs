//! `stile apply` and `stile serve` agree. Both are the real binary, and the test plays the API server.

use std::process::Command;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use stile_e2e::Stile;

use crate::objects::{any_request, namespace, review};
use crate::policies::{Dialect, Draft, manifests};
use crate::{HOME, check, patched, show};

/// A reply cuts longer warnings, and leaves out further ones.
const WHOLE_WARNING_CHARS: usize = 250;
const WHOLE_WARNINGS: usize = 15;

/// Gives a validating policy in each dialect. Each refuses the objects that have one label, which mutations often add and
/// remove.
fn checks() -> [Value; 3] {
    let reject = json!({"type": "Reject", "rejectMessage": "a is {{ .Target.metadata.labels.a }}",
        "match": [{"select": "$.metadata.labels.a", "matchValue": "one"}]});
    let condition = json!({"cond": "Exist", "message": "no tilde", "dataRef": {"from": "current", "path": "/metadata/labels/a~0b"}});
    let validate = json!({"validateRules": [{"targetOperations": ["CREATE"], "template": {"type": "condition", "condition": condition}}]});
    let pattern =
        json!({"failureAction": "Enforce", "pattern": {"=(metadata)": {"=(labels)": {"X(b)": null}}}});
    let rules =
        json!({"rules": [{"name": "no-b", "match": {"resources": {"kinds": ["*"]}}, "validate": pattern}]});
    [
        Dialect::ModRule.manifest("check", Some(HOME), reject),
        Dialect::Kinitiras.manifest("check", None, validate),
        Dialect::Kyverno.manifest("check", None, rules),
    ]
}

/// This policy shows whether `apply` and `serve` were given the same cluster.
fn looking_up() -> Draft {
    let value = "{{ .Target.syntheticRefs.namespace.metadata.labels.team }}";
    let parts = vec![json!({"op": "add", "path": "/team", "value": value})];
    Draft { dialect: Dialect::ModRule, is_tenants: true, tier: 0, parts }
}

/// This policy refuses the objects that have no `spec` for it to write in.
fn failing_closed() -> Value {
    let overriders = json!({"plaintext": [{"op": "add", "path": "/spec/closed", "value": true}]});
    let mut policy =
        Dialect::Kinitiras.manifest("closed", None, json!({"overrideRules": [{"overriders": overriders}]}));
    policy["metadata"]["annotations"]["stile.dev/failure-policy"] = "Fail".into();
    policy
}

fn any_policies() -> impl Strategy<Value = Vec<Value>> {
    let annotation = select(
        &[
            ("stile.dev/mode", "enforce"),
            ("stile.dev/mode", "enforce"),
            ("stile.dev/mode", "enforce"),
            ("stile.dev/mode", "enforce"),
            ("stile.dev/mode", "warn"),
            ("stile.dev/failure-policy", "Fail"),
        ][..],
    );
    (vec(Draft::any(), 2..6), vec(annotation, 9)).prop_map(|(mut drafts, annotations)| {
        drafts.push(looking_up());
        let mut policies = [manifests(&drafts), checks().into()].concat();
        for (policy, (key, value)) in policies.iter_mut().zip(annotations) {
            policy["metadata"]["annotations"][key] = value.into();
        }
        policies.push(failing_closed());
        policies
    })
}

/// A plain object wherever `stile apply` makes the same request from that, and otherwise a review. A Pod would get
/// the defaults, which this test's API server does not fill in.
fn as_input(request: &Value) -> Value {
    let object = &request["object"];
    let is_enough = request["operation"] == "CREATE"
        && object["metadata"]["namespace"] == HOME
        && object["kind"] != "Pod";
    if is_enough { object.clone() } else { review(request) }
}

/// What comes of both calls, in the shape of a report.
fn through_the_server(stile: &Stile, client: &Client, request: &Value) -> Value {
    let call = |path: &str, request: &Value| {
        let response = client.post(format!("{}{path}", stile.url)).json(&review(request)).send().unwrap();
        response.error_for_status().unwrap().json::<Value>().unwrap()["response"].take()
    };
    let mut replies = vec![call("/mutate", request)];
    let patch = replies[0]["patch"].as_str().map(|text| openssl::base64::decode_block(text).unwrap());
    let patch: Vec<_> = patch.map(|bytes| serde_json::from_slice(&bytes).unwrap()).unwrap_or_default();
    let mut request = request.clone();
    request["object"] = patched(&request["object"], &patch);
    if replies[0]["allowed"] == true {
        replies.push(call("/validate", &request));
    }
    let last = replies.last().unwrap();
    json!({
        "allowed": last["allowed"],
        "message": last["status"]["message"].as_str().unwrap_or_default(),
        "warnings": Vec::from_iter(replies.iter().filter_map(|reply| reply["warnings"].as_array()).flatten()),
        "object": request["object"],
        "patch": patch,
    })
}

fn comparable(report: &Value) -> Value {
    let warnings = report["warnings"].as_array().unwrap().iter().take(WHOLE_WARNINGS).map(|warning| {
        warning
            .as_str()
            .unwrap()
            .replace(char::is_control, " ")
            .chars()
            .take(WHOLE_WARNING_CHARS)
            .collect::<String>()
    });
    json!([
        report["allowed"],
        report["message"],
        Value::from_iter(warnings),
        report["patch"],
        report["object"]
    ])
}

#[test]
fn the_command_and_the_server_give_the_same_verdict_patch_and_warnings() {
    let binary = env!("CARGO_BIN_EXE_stile");
    stile_e2e::use_stile_binary(binary.into()).unwrap();
    let client = stile_e2e::trusting_client().unwrap();
    // Shrinking would start a server for each try.
    check((any_policies(), vec(any_request(), 30)).no_shrink(), 25, 8, |(policies, requests), tally| {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, documents: Value| {
            std::fs::write(folder.path().join(name), documents.to_string()).unwrap();
            folder.path().join(name)
        };
        let policy_file = file("policies.json", policies.clone().into());
        let cluster = format!("--cluster={}", file("cluster.json", namespace(HOME, "a")).display());
        let mut stile = Stile::on_files(&policy_file, &[&cluster]).unwrap();

        let mut apply = Command::new(binary);
        apply.arg("apply").arg(file("inputs.json", requests.iter().map(as_input).collect()));
        let output =
            apply.args(["--output=report", &cluster, "--policies"]).arg(policy_file).output().unwrap();
        let reports = Vec::from_iter(str::from_utf8(&output.stdout).unwrap().lines());
        assert_eq!(reports.len(), requests.len(), "{}", String::from_utf8_lossy(&output.stderr));

        stile.wait_for("/readyz").unwrap();
        for (request, report) in requests.iter().zip(reports) {
            let served = through_the_server(&stile, &client, request);
            let applied = serde_json::from_str(report).unwrap();
            assert_eq!(comparable(&applied), comparable(&served), "{}", show(&policies, request));

            let message = served["message"].as_str().unwrap();
            tally.note("admitted with a patch", served["allowed"] == true && served["patch"] != json!([]));
            tally.note("refused by a check", !message.is_empty() && !message.contains("not be evaluated"));
            tally.note("refused for an error", message.contains("not be evaluated"));
            tally.note("a look-up", served["object"]["team"] == "a");
            tally.note("a warning", served["warnings"] != json!([]));
            tally.note("a plain object", as_input(request) == request["object"]);
        }
    });
}
