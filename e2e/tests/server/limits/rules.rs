//! Rules that take too many steps or bytes, nest too deep, or write, say or look up too much.

use stile_e2e::Service;

use super::*;

fn running(policy: Value, refusal: &'static str) -> Excess {
    Excess::mutating(policy, holding(&list("0", 999)), refusal)
}

fn patching(operations: Value) -> Value {
    kyverno("a", "mutate", json!({"patchesJson6902": operations.to_string()}))
}

fn adding(path: &str) -> Value {
    mod_rule("a", &[], json!([{"op": "add", "path": path, "value": "x"}]))
}

#[test]
fn a_rule_past_its_budget_fails() {
    // Each is charged for the worst that its search could take, and is done much sooner.
    let searching = |number| {
        let criterion = json!({"select": "$.a", "matchRegex": "b{1000}"});
        mod_rule(&format!("a{number}"), &[criterion], json!([{"op": "remove", "path": "/a"}]))
    };
    let text = holding(&json!("a".repeat(100_000)).to_string());
    assert_refused([
        (
            "steps",
            running(
                rendering("b", "{{ range until 9999 }}{{ range $.Target.a }}{{ end }}{{ end }}"),
                "steps for one rule)",
            ),
        ),
        ("bytes", running(rendering("b", r#"{{ repeat 99999999 "a" }}"#), "bytes for one rule)")),
        (
            "a tenant's call",
            Excess::mutating(
                documents((0..8).map(searching)),
                &text,
                "(8000000 steps for a tenant's policies in one call)",
            ),
        ),
        (
            "the platform's call",
            Excess::mutating(
                documents((0..14).map(searching).map(cluster_wide)),
                &text,
                "(16000000 steps for the platform's policies in one call)",
            ),
        ),
        (
            "depth of a template",
            running(
                rendering("b", r#"{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}"#),
                "the depth limit was exceeded",
            ),
        ),
        (
            "depth of YAML",
            running(
                rendering("b", r#"{{ repeat 200 "[" }}{{ repeat 200 "]" }}"#),
                "nest more than 127 levels deep",
            ),
        ),
        (
            "a computed regex",
            running(
                rendering("b", r#"{{ mustRegexMatch (repeat 999 "a{999}") "a" }}"#),
                "the regular expression is too large",
            ),
        ),
    ]);
}

#[test]
fn a_spent_call_still_runs_the_platforms_cheap_rules() {
    let searching = |number| {
        let criterion = json!({"select": "$.a", "matchRegex": "b{1000}"});
        mod_rule(&format!("a{number}"), &[criterion], json!([{"op": "remove", "path": "/a"}]))
    };
    // A search that is too dear is not begun, so this takes what is left.
    let looping = rendering("y", "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}");
    let last = mod_rule("z", &[], json!([{"op": "add", "path": "/z", "value": "x"}]));
    // By default a breached limit would deny the request, and no later rule would run.
    let failing_open = |rule| cluster_wide(failing_open(rule));
    let server =
        Server::limited(&documents((0..14).map(searching).chain([looping, last]).map(failing_open)), &[]);
    let (_, text) = server.post("/mutate", holding(&json!("a".repeat(100_000)).to_string()));
    assert!(
        text.contains("in one call)") && text.contains(r#""applied":"ModRule kubemod-system/z""#),
        "{text}"
    );
}

#[test]
fn managed_fields_past_a_limit_fail_the_rule_that_reads_them() {
    let reading =
        json!({"patchStrategicMerge": {"b": "{{ request.object.metadata.managedFields || 'none' }}"}});
    let excess = |fields: String| {
        let object = json!({"kind": "ConfigMap", "metadata": {"name": "a", "managedFields": "@"}});
        let review = review("ConfigMap", object).to_string().replace(r#""@""#, &fields);
        Excess::mutating(
            kyverno("a", "mutate", reading.clone()),
            review,
            "cannot read the object's managedFields",
        )
    };
    assert_refused([("many", excess(list("0", 250_001))), ("deep", excess(nested("[", "", "]", 200)))]);
}

#[test]
fn a_patch_or_a_reply_cannot_grow_without_bound() {
    let doubling = patching(vec![json!({"op": "copy", "from": "/a", "path": "/a/-"}); 64].into());
    let deep_path = "/b".repeat(100);
    let deepening = patching(json!([
        {"op": "add", "path": deep_path, "value": 0},
        {"op": "copy", "from": "/b", "path": deep_path},
    ]));
    let long_key = format!("/{}/9999/a", "k".repeat(100_000));
    let under_long_key = holding("0").replace(r#""a":0"#, &format!(r#""{}":[]"#, "k".repeat(100_000)));
    let copying = |number| rendering(&format!("b{number}"), "{{ .Target.a }}");
    let megabytes = |count: usize| holding(&json!("a".repeat(count << 20)).to_string());
    let denying = |number| {
        kyverno(&format!("a{number}"), "validate", json!({"message": "{{ request.object.a }}", "deny": {}}))
    };
    let failing = |number| rendering(&format!("b{number}"), r#"{{ fail "no" }}"#);
    assert_refused([
        ("an index", running(adding("/a/999999999999/b"), "cannot be padded with more than 10000 nulls")),
        (
            "indexes",
            running(
                adding(&format!("/b{}/c", "/9999".repeat(100))),
                "cannot be padded with more than 10000 nulls",
            ),
        ),
        (
            "padding under a long key",
            Excess::mutating(adding(&long_key), under_long_key, "the memory limit was exceeded"),
        ),
        ("a loop of copies", running(doubling, "bytes for one rule)")),
        ("depth", running(deepening, "the object would nest more than 127 levels deep")),
        (
            "written",
            Excess::mutating(
                rendering("b", "{{ range until 17 }}{{ $.Target.a }}{{ end }}"),
                megabytes(1),
                "what policies may write was exceeded (16777216 bytes in one call)",
            ),
        ),
        (
            "patch",
            Excess::mutating(
                documents((0..9).map(copying)),
                megabytes(1),
                "the policies' patch is larger than 8388608 bytes",
            ),
        ),
        (
            "denial",
            Excess {
                route: "/validate",
                ..Excess::mutating(
                    documents((0..10).map(denying)),
                    megabytes(1),
                    "(a denial is cut at 65536 bytes)",
                )
            },
        ),
        ("error", running(rendering("b", &format!(r#"{{{{ fail "{}" }}}}"#, "a".repeat(200_000))), "aaa...")),
        (
            "warnings",
            Excess::mutating(documents((0..100).map(failing)), holding("0"), "and 85 more warnings"),
        ),
    ]);
}

#[test]
fn look_ups_cannot_bring_in_too_much() {
    let service = Service::start(None).unwrap();
    let at = |path: &str| format!("{}{path}", service.url);
    let many = (0..5).map(|number| at(&format!("/zeros?thousands=240&{number}")));
    assert_refused([
        ("bytes", running(calling([at("/huge")]), "is larger than 1048576 bytes")),
        ("values", running(calling([at("/zeros?thousands=400")]), "the limit of 250000 values was exceeded")),
        ("redirects", running(calling([at("/redirect")]), "more than 10 redirects")),
        ("together", running(calling(many), "the look-ups of one call may take 67108864 bytes of memory")),
    ]);
}

#[test]
#[ignore = "it takes minutes in a debug build: see docs/limits.md"]
fn many_rules_that_each_run_to_their_budget_end_in_time() {
    let pairs =
        "{{ range $a := .Target.a }}{{ range $.Target.a }}{{ if ne $a . }}x{{ end }}{{ end }}{{ end }}";
    let selecting = |name: &str| {
        let criterion = json!({"select": "$.a[? length($.a[? @ == -1]) > 0]"});
        mod_rule(name, &[criterion], json!([{"op": "remove", "path": "/a"}]))
    };
    let merging = |name: &str| {
        let inner = json!({"list": "request.object.a", "patchStrategicMerge": {"b": "{{ element }}"}});
        kyverno(name, "mutate", json!({"foreach": [{"list": "request.object.a", "foreach": [inner]}]}))
    };
    let comparing = |name: &str| {
        let cue = "object: _ @tag(object)\npatches: [for a in object.a for b in object.a if a < b {op: \"remove\", path: \"/a\"}]";
        let mut policy = overriding([json!({"cue": cue})]);
        policy["metadata"]["name"] = json!(name);
        policy
    };
    let small = holding(&list("0", 5_000));
    let large = holding(&format!(r#"{},"pad":"{}""#, list("0", 5_000), "x".repeat(3 << 20)));
    type Named<'a> = &'a dyn Fn(&str) -> Value;
    let runaways: [(_, Named<'_>); 5] = [
        ("Go templates", &|name| cluster_wide(rendering(name, pairs))),
        ("YAML", &|name| cluster_wide(rendering(name, r#"[{{ repeat 999999 "0," }}]"#))),
        ("selects", &|name| cluster_wide(selecting(name))),
        ("Kyverno", &merging),
        ("CUE", &comparing),
    ];
    for (name, runaway) in runaways {
        let platform = (0..12).map(|number| runaway(&format!("a{number}")));
        let tenants = (0..100).map(|number| rendering(&format!("b{number}"), pairs));
        // By default the first breach would deny, and the later rules would not run.
        let policies = documents(platform.chain(tenants).map(failing_open));
        assert_refused(
            [&small, &large].map(|review| (name, Excess::mutating(&policies, review, "in one call)"))),
        );
    }
}
