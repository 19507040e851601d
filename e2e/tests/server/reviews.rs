use stile_e2e::wait_for;

use super::*;

fn labelled(value: &str) -> Value {
    json!([{"op": "add", "path": "/metadata/labels", "value": {"a": value}}])
}

#[test]
fn a_reply_echoes_the_review_and_only_a_mutation_has_a_patch() {
    let server = Server::start(&labelling("one", "ConfigMap", "x"), &[]);
    let mut old_style = config_map();
    old_style["apiVersion"] = json!("admission.k8s.io/v1beta1");
    let reply: Value = serde_json::from_str(&server.post("/mutate?timeout=10s", old_style).1).unwrap();
    assert_eq!(
        (&reply["apiVersion"], &reply["kind"]),
        (&json!("admission.k8s.io/v1beta1"), &json!("AdmissionReview"))
    );
    assert_eq!(reply["response"]["patchType"], "JSONPatch");
    assert_eq!(reply["response"]["auditAnnotations"], json!({"applied": "ModRule default/one"}));
    assert_eq!(server.patch(config_map()), labelled("x"));

    let untouched = json!({"uid": "the-uid", "allowed": true});
    assert_eq!(server.ask("/validate", config_map()), untouched);
    assert_eq!(server.ask("/mutate", review("Secret", json!({}))), untouched);
    assert_eq!(server.client.get(format!("{}/readyz", server.stile.url)).send().unwrap().status(), 200);
    assert!(
        server.stile.log().contains(r#"policy=ModRule default/one rule="spec" paths=["/metadata/labels"]"#)
    );
}

#[test]
fn a_malformed_review_gets_400_and_the_server_goes_on() {
    let server = Server::start(&labelling("one", "ConfigMap", "x"), &["--max-review-bytes=1000000"]);
    let with = |path: &str, value: Value| {
        let mut review = config_map();
        *review.pointer_mut(path).unwrap() = value;
        review.to_string()
    };
    for (body, cause) in [
        (String::new(), "EOF"),
        ("not json".to_owned(), "line 1"),
        ("[".repeat(100_000), "malformed"),
        (with("/kind", json!("Pod")), "expected an AdmissionReview"),
        (with("/request", Value::Null), "invalid type: null"),
        (with("/request/uid", json!(7)), "invalid type: integer"),
        (with("/request/operation", json!("a-canary")), "unknown variant"),
        (with("/request/object", json!([])), "needs a JSON object as its `object`"),
        (with("/request/operation", json!("DELETE")), "needs a JSON object as its `oldObject`"),
    ] {
        for path in ["/mutate", "/validate", "/binding"] {
            let (status, text) = server.post(path, &body);
            assert!(status == 400 && text.contains(cause), "{path}: {status} {text}");
        }
    }
    let (status, text) = server.post("/mutate", " ".repeat(1_000_001));
    assert!(status == 413 && text.contains("--max-review-bytes"), "{status} {text}");
    assert_eq!(server.client.get(format!("{}/mutate", server.stile.url)).send().unwrap().status(), 405);
    assert_eq!(server.patch(config_map()), labelled("x"));
    assert!(!server.stile.log().contains("a-canary"));
}

#[test]
fn a_rule_that_runs_to_its_budget_denies_and_holds_up_no_other_request() {
    let endless = "{{ range until 9999 }}{{ range $.Target.items }}{{ end }}{{ end }}";
    let long = "{{ range until 50 }}{{ range $.Target.items }}{{ end }}{{ end }}done";
    let policies = [
        labelling("endless", "Secret", endless),
        labelling("long", "Service", long),
        labelling("quick", "ConfigMap", "x"),
    ];
    let server = Server::start(&policies.concat(), &[]);
    let [slow, bearable] =
        ["Secret", "Service"].map(|kind| review(kind, json!({"kind": kind, "items": vec![0; 2000]})));
    assert_eq!(server.patch(&bearable)[0]["value"]["labels"]["a"], "done");

    let (mut quick_answers, slow_calls) = (0, 4 * std::thread::available_parallelism().unwrap().get());
    std::thread::scope(|scope| {
        // They wait for each other, which takes long on a busy machine.
        let ask = || server.ask("/mutate?timeout=30s", &slow);
        let calls: Vec<_> = (0..slow_calls).map(|_| scope.spawn(ask)).collect();
        while quick_answers < 20 && calls.iter().filter(|call| call.is_finished()).count() < slow_calls / 2 {
            assert_eq!(server.patch(config_map()), labelled("x"));
            quick_answers += 1;
        }
        for call in calls {
            let denial = call.join().unwrap()["status"]["message"].to_string();
            assert!(denial.contains("default/endless") && denial.contains("limit was exceeded"), "{denial}");
        }
    });
    assert_eq!(quick_answers, 20);
}

#[test]
fn a_policy_that_names_no_kinds_spares_what_a_cluster_needs() {
    let everything =
        "{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: ClusterValidatePolicy, metadata: {name: a},
        spec: {validateRules: [{cue: 'validate: valid: false'}]}}";
    let server = Server::start(everything, &[]);
    for (kind, group, resource, allowed) in [
        ("Node", "", "nodes", true),
        ("Lease", "coordination.k8s.io", "leases", true),
        ("Pod", "", "pods", false),
    ] {
        let mut review = review(kind, json!({}));
        review["request"]["resource"] = json!({"group": group, "resource": resource});
        assert_eq!(server.ask("/validate", review)["allowed"], allowed, "{kind}");
    }
}

#[test]
fn padding_an_object_does_not_get_it_past_a_rule() {
    let rule = r#"{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: a},
        spec: {type: Reject, match: [{select: '$.args[? @ =~ "--insecure"]'}]}}"#;
    let args: Vec<_> = std::iter::repeat_n("", 249_000).chain(["--insecure"]).collect();
    let response = Server::start(rule, &[]).ask("/validate", review("Pod", json!({"args": args})));
    assert_eq!(response["auditAnnotations"], json!({"denied": "ModRule default/a"}));
}

#[test]
fn changed_files_are_reloaded_unless_they_are_invalid() {
    let server = Server::start(&labelling("one", "ConfigMap", "first"), &[]);
    let is_invalid = || server.stile.metric("stile_policy_files_invalid").unwrap() == 1.0;

    std::fs::write(server.policy_file(), labelling("one", "ConfigMap", "{{ broken")).unwrap();
    wait_for("the fault to be noticed", || {
        Ok((is_invalid() && server.stile.log().contains("spec.patch[0].value")).then_some(()))
    })
    .unwrap();
    assert_eq!(server.patch(config_map()), labelled("first"));

    std::fs::write(server.policy_file(), labelling("one", "ConfigMap", "second")).unwrap();
    wait_for("the reload", || Ok((server.patch(config_map()) == labelled("second")).then_some(()))).unwrap();
    assert!(!is_invalid());
}

#[test]
fn a_server_on_files_exits_when_told_to() {
    let mut server = Server::start(&labelling("a", "ConfigMap", "1"), &[]);
    assert!(server.stile.stop().unwrap().success(), "{}", server.stile.log());
}

#[test]
fn the_api_servers_own_policies_are_left_to_it() {
    let policies = "---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: never}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]},
  validations: [{expression: 'false'}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: never},
  spec: {policyName: never, validationActions: [Deny]}}
";
    let server = Server::start(&(policies.to_owned() + &labelling("one", "ConfigMap", "x")), &[]);
    assert_eq!(server.ask("/validate", config_map())["allowed"], true);
    let log = server.stile.log();
    assert!(log.contains("policies.yaml:2: stile serve does not run a ValidatingAdmissionPolicy;"), "{log}");
}
