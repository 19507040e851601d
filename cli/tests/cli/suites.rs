//! `stile test`, with suites in Stile's own format.

use std::collections::BTreeSet;

use quick_xml::events::Event;
use serde_json::Value;
use stile_api::kinds::{PolicyKind, split_api_version};

use super::*;

const HEAD: &str = "apiVersion: stile.dev/v1alpha1\nkind: PolicyTest\n";
const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {args: [a]}}";

/// A Kyverno policy with one rule for Pods, which has these further fields.
fn policy(rule: &str) -> String {
    format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, spec: {{background: false, \
         rules: [{{name: r, match: {{resources: {{kinds: [Pod, Pod/status]}}}}, {rule}}}]}}}}"
    )
}

fn sets_team(value: &str) -> String {
    format!("mutate: {{patchStrategicMerge: {{metadata: {{labels: {{team: \"{value}\"}}}}}}}}")
}

/// A suite for that policy, with one case for [`POD`] that has these further fields.
fn suite(rule: &str, case: &str) -> String {
    format!("{HEAD}policies: [{}]\ncases:\n- {{name: c, resource: {POD}, {case}}}\n", policy(rule))
}

fn run(suite: &str) -> Run {
    stile("test s.yaml", &[("s.yaml", suite)], "")
}

impl Run {
    #[track_caller]
    pub(super) fn assert_ends(&self, status: i32, part: &str) {
        let has_part = self.stdout.contains(part) || self.stderr.contains(part);
        assert!(
            self.status == status && has_part,
            "want {status} and `{part}` in\n{}{}",
            self.stdout,
            self.stderr
        );
    }
}

/// Runs `stile test` on a folder of just these files, and gives them as it leaves them.
fn in_folder(flags: &str, files: &[(&str, &str)]) -> (Run, impl Fn(&str) -> String + use<>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let run = stile(&format!("test {flags} {}", folder.path().display()), &[], "");
    (run, move |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap())
}

#[test]
fn the_examples_pass_and_every_policy_among_them_is_in_a_suite() {
    stile("test examples", &[], "").assert_ends(0, " passed, 0 failed\n");

    let read = |path: &Path| stile_files::read_files(&[path.to_owned()]).unwrap();
    let (mut policies, mut tested) = (BTreeSet::new(), BTreeSet::new());
    for file in read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples")) {
        for manifest in file.manifests().unwrap() {
            if PolicyKind::find(split_api_version(manifest.api_version()).0, manifest.kind()).is_some() {
                policies.insert(file.path().canonicalize().unwrap());
            }
            let cases = manifest.value["cases"].as_array().into_iter().flatten();
            let lists = cases.map(|case| case.get("policies").unwrap_or(&manifest.value["policies"]));
            for path in lists.flat_map(|list| list.as_array().unwrap()).filter_map(Value::as_str) {
                let named = read(&file.path().parent().unwrap().join(path));
                tested.extend(named.iter().map(|file| file.path().canonicalize().unwrap()));
            }
        }
    }
    assert!(!policies.is_empty());
    assert_eq!(policies.difference(&tested).collect::<Vec<_>>(), [] as [&Path; 0], "these are in no suite");
}

#[test]
fn the_suite_of_the_manual_passes() {
    let manual = include_str!("../../../docs/testing.md");
    let text = manual.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    run(&text.replace("../", "examples/")).assert_ends(0, "2 passed");
}

#[test]
fn each_expectation_can_pass_and_can_fail() {
    let (sets, broken) = (sets_team("a"), sets_team("{{ request.object.nothing }}"));
    let denies = "validate: {failureAction: Enforce, message: not today, deny: {}}";
    let audits = "validate: {message: not today, deny: {}}";
    for (rule, right, wrong, complaint) in [
        (&*sets, "allowed: true", "allowed: false", "was allowed, but should be denied"),
        (denies, "allowed: false", "warnings: []", "the request was denied: resource Pod/default/web"),
        (denies, "message: not today", "message: never", "the denial lacks `never`"),
        (&sets, "unchanged: false", "unchanged: true", "+    team: a"),
        (audits, "unchanged: true", "unchanged: false", "the object was not changed"),
        (
            &sets,
            "values: {/x: null}",
            "values: {/metadata/labels/team: null}",
            "is \"a\", but should be absent",
        ),
        (&sets, "values: {/metadata/labels: {team: a}}", "values: {/metadata/labels: {team: b}}", "-team: b"),
        (&sets, "warnings: []", "warnings: [late]", "no warning has `late`"),
        (audits, "audits: [not today]", "audits: []", "unexpected audit: "),
        (&broken, "allowed: false, errors: [nothing]", "allowed: false", "unexpected rule error: "),
    ] {
        run(&suite(rule, &format!("expect: {{{right}}}"))).assert_ends(0, "1 passed, 0 failed");
        run(&suite(rule, &format!("expect: {{{wrong}}}"))).assert_ends(1, complaint);
    }
}

#[test]
fn a_failure_shows_its_place_and_a_diff() {
    let object = "{spec: {args: [a]}, kind: Pod, apiVersion: v1, metadata: {name: web, labels: {team: b}}}";
    let failed = run(&suite(&sets_team("a"), &format!("expect: {{object: {object}}}")));
    let want = "\
FAILED  s/c (s.yaml:5)
        the object differs
        --- expected
        +++ admitted
        @@ -2,7 +2,7 @@
         kind: Pod
         metadata:
           labels:
        -    team: b
        +    team: a
           name: web
         spec:
           args:
0 passed, 1 failed
";
    assert_eq!((failed.status, &*failed.stdout, &*failed.stderr), (1, want, ""));
}

#[test]
fn the_request_is_what_the_case_says() {
    let old = "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: old}}";
    for (variable, request, want) in [
        ("request.operation", "", "CREATE"),
        ("request.operation", &format!("oldObject: {old}"), "UPDATE"),
        ("request.oldObject.spec.nodeName", &format!("oldObject: {old}"), "old"),
        ("request.userInfo.username", "user: alice", "alice"),
        ("request.userInfo.groups[1]", "groups: [a, b]", "b"),
        ("request.subResource", "operation: UPDATE, subresource: status", "status"),
        ("time_now_utc()", "now: '2031-02-03T05:00:00+01:00'", "2031-02-03T04:00:00Z"),
    ] {
        let rule = format!(
            "validate: {{failureAction: Enforce, allowExistingViolations: false, message: 'is {{{{ {variable} }}}}.', deny: {{}}}}"
        );
        run(&suite(&rule, &format!("request: {{{request}}}, expect: {{message: 'is {want}.'}}")))
            .assert_ends(0, "1 passed");
    }
    let review = format!(
        "{{apiVersion: admission.k8s.io/v1, kind: AdmissionReview, request: {{uid: u, operation: CREATE, \
         kind: {{version: v1, kind: Pod}}, userInfo: {{username: bob}}, object: {POD}}}}}"
    );
    let with = |case: &str| suite(&sets_team("{{ request.userInfo.username }}"), case).replace(POD, &review);
    run(&with("expect: {values: {/metadata/labels/team: bob}}")).assert_ends(0, "1 passed");
    run(&with("request: {user: eve}, expect: {allowed: true}")).assert_ends(2, "request.user: has no use");
}

#[test]
fn settings_stand_for_flags() {
    let reads = "context: [{name: s, apiCall: {urlPath: /api/v1/namespaces/shop/secrets/s}}]";
    let with = |settings: &str, expect: &str| {
        let cluster = "cluster: [{apiVersion: v1, kind: Secret, metadata: {name: s}, type: a}]";
        let case = format!("{cluster}, settings: {{{settings}}}, expect: {{{expect}}}");
        let text = suite(&format!("{reads}, {}", sets_team("{{ s.type }}")), &case);
        run(&(text.replace("ClusterPolicy", "Policy") + "settings: {namespace: shop}\n"))
    };
    with("allowTenantSecrets: true", "values: {/metadata/labels/team: a}").assert_ends(0, "1 passed");
    with("", "allowed: false, errors: [may not read Secrets]").assert_ends(0, "1 passed");
    with("maxTenantTier: -1", "allowed: true").assert_ends(2, "must be in tier -1 or lower");
}

#[test]
fn exceptions_and_modes_act_as_in_a_cluster() {
    let exception = "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e}, spec: \
        {exceptions: [{policyName: p, ruleNames: [r]}], match: {resources: {kinds: [Pod]}}}}";
    let excepted = |case: &str| {
        run(&suite(&sets_team("a"), case).replace("policies: [", &format!("policies: [{exception}, ")))
    };
    excepted("expect: {unchanged: false}").assert_ends(0, "1 passed");
    excepted("settings: {exceptionNamespaces: [default]}, expect: {unchanged: true}")
        .assert_ends(0, "1 passed");

    let audited = suite(&sets_team("a"), "expect: {unchanged: true, audits: [/metadata/labels]}");
    run(&audited.replace("{name: p}", "{name: p, annotations: {stile.dev/mode: audit}}"))
        .assert_ends(0, "1 passed");
}

#[test]
fn http_calls_get_the_given_replies_and_never_reach_a_server() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/owner", server.local_addr().unwrap());
    let call =
        format!("service: {{url: '{url}?a=1&of={{{{ request.name }}}}'}}, jmesPath: team, default: nobody");
    let rule = format!("context: [{{name: t, apiCall: {{{call}}}}}], {}", sets_team("{{ t }}"));
    let with = |reply: &str, team: &str| {
        run(&suite(
            &rule,
            &format!("http: [{{{reply}}}], expect: {{values: {{/metadata/labels/team: {team}}}}}"),
        ))
    };
    with(&format!("url: '{url}?of=web&a=1', body: {{team: pay}}"), "pay").assert_ends(0, "1 passed");
    with(&format!("url: '{url}?a=1&of=web', status: 503, body: {{team: pay}}"), "nobody")
        .assert_ends(0, "1 passed");
    with(&format!("url: '{url}?a=1&of=web', status: 404, body: {{team: pay}}"), "nobody")
        .assert_ends(0, "1 passed");
    for reply in [format!("url: '{url}'"), format!("url: '{url}?a=1&of=web', method: POST")] {
        with(&reply, "nobody").assert_ends(1, &format!("`http` has no reply for GET {url}?a=1&of=web"));
    }
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_block_list_that_fails_is_not_taken_for_an_empty_one() {
    let listed = "{from: http, path: body.blocked, http: {url: 'https://list.example/web'}}";
    let policy = format!(
        "{{apiVersion: policy.kcloudlabs.io/v1alpha1, kind: ClusterValidatePolicy, metadata: {{name: p}}, spec: {{validateRules: \
        [{{template: {{type: condition, condition: {{cond: Exist, message: blocked, dataRef: {listed}}}}}}}]}}}}"
    );
    for (status, body, expect) in [
        (200, "{blocked: true}", "message: blocked"),
        (200, "{}", "allowed: true"),
        (404, "{blocked: true}", "allowed: true"),
        (404, "no such page", "allowed: true"),
        (429, "{}", "allowed: false, errors: [answered 429]"),
        (503, "{}", "allowed: false, errors: [answered 503]"),
    ] {
        run(&format!(
            "{HEAD}policies: [{policy}]\ncases: [{{name: c, resource: {{apiVersion: v1, kind: Pod, metadata: {{name: web}}}}, \
            http: [{{url: 'https://list.example/web', status: {status}, body: {body}}}], expect: {{{expect}}}}}]"
        ))
        .assert_ends(0, "1 passed");
    }
}

#[test]
fn a_second_change_fails_unless_it_is_allowed() {
    let appends = "mutate: {patchesJson6902: '[{op: add, path: /spec/args/-, value: b}]'}";
    let expect = "expect: {values: {/spec/args: [a, b]}}";
    let failed = run(&suite(appends, expect));
    failed.assert_ends(1, "a second pass of ClusterPolicy p changes the object again");
    failed.assert_ends(1, "+  - b");
    run(&suite(appends, &format!("allowSecondChange: true, {expect}"))).assert_ends(0, "1 passed");
}

#[test]
fn a_case_can_expect_invalid_policies() {
    let with = |policies: &str, reason: &str| {
        run(&format!("{HEAD}cases: [{{name: c, policies: [{policies}], expect: {{invalid: {reason}}}}}]"))
    };
    with(&policy("mutat: {}"), "did you mean").assert_ends(0, "1 passed");
    with(&policy("mutat: {}"), "too long")
        .assert_ends(1, "lacks `too long`: s.yaml:3: ClusterPolicy p is invalid");
    with(&policy(&sets_team("a")), "anything").assert_ends(1, "the policies are valid");
    with(&policy("mutat: {}"), "s.yaml").assert_ends(1, "lacks `s.yaml`");
    with(&policy("mutat: {}"), "ClusterPolicy").assert_ends(1, "lacks `ClusterPolicy`");
    with("gone.yaml", "gone").assert_ends(2, "cases[0].policies[0]: ./gone.yaml: No such file");
}

#[test]
fn update_rewrites_what_differs_and_nothing_else() {
    let text = |team: &str| {
        let object = format!(
            "      apiVersion: v1\n      kind: Pod\n      metadata:\n        name: 'web'\n        # Who pays.\n        \
             labels:\n          team: {team} # from p\n      spec: {{args: [a]}}\n"
        );
        let cases = format!("cases:\n- name: c\n  resource: {POD}\n  expect:\n    object:\n{object}");
        let others = format!("- {{name: d, resource: {POD}, expect: {{object: out/new.yaml}}}}\n# End\n");
        format!("# Début\nother: 1\n---\n{HEAD}policies: [{}]\n{cases}{others}", policy(&sets_team("a")))
    };
    let (updated, read) = in_folder("--update", &[("s.yaml", &text("stale"))]);
    updated.assert_ends(0, "0 passed, 0 failed, 2 updated");
    assert_eq!(read("s.yaml"), text("a"));
    let want =
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels:\n    team: a\nspec:\n  args:\n  - a\n";
    assert_eq!(read("out/new.yaml"), want);
    assert!(!updated.stdout.contains("is now UTF-8"), "{updated:#?}");
}

#[test]
fn update_saves_any_form_of_a_file_as_plain_text_and_says_so() {
    let text = |team: &str| {
        format!(
            "# Début\napiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels:\n    team: {team}\nspec: {{args: [a]}}\n"
        )
    };
    let (stale, suite) = (text("stale"), suite(&sets_team("a"), "expect: {object: out.yaml}"));
    let update = |stored: &[u8]| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("s.yaml"), &suite).unwrap();
        std::fs::write(folder.path().join("out.yaml"), stored).unwrap();
        let run = run_in(folder.path(), "test s.yaml --update", b"");
        (run, std::fs::read(folder.path().join("out.yaml")).unwrap())
    };
    let utf16 =
        |text: &str, to_bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
    let marked = format!("\u{feff}{stale}");
    for stored in [
        marked.clone().into(),
        stale.replace('\n', "\r\n").into(),
        stale.replace('\n', "\r").into(),
        utf16(&marked, u16::to_le_bytes),
    ] {
        let (run, written) = update(&stored);
        run.assert_ends(0, "out.yaml is now UTF-8 with LF line ends and no byte order mark");
        assert_eq!(String::from_utf8(written).unwrap(), text("a"));
    }
    // Nothing says how these are encoded, so they cannot be read and must stay as they are.
    let ascii = stale.replace('é', "e");
    let latin1 = stale.chars().map(|character| character as u8).collect();
    for stored in [latin1, utf16(&ascii, u16::to_le_bytes), utf16(&ascii, u16::to_be_bytes)] {
        let (run, written) = update(&stored);
        run.assert_ends(2, "out.yaml:1");
        assert_eq!(written, stored);
    }
}

#[test]
fn update_leaves_inputs_and_other_failures_alone() {
    let rule = sets_team("a");
    let shares_a_file = suite(&rule, "expect: {object: pod.yaml}").replace(POD, "./pod.yaml");
    let shares_an_anchor = suite(&rule, &format!("expect: {{object: &p {POD}}}, cluster: [*p]"));
    for (text, complaint) in [
        (shares_a_file, "it is named elsewhere too"),
        (suite(&rule, "expect: {object: s.yaml}"), "it holds another kind of object"),
        (shares_an_anchor, "as happens with an anchor"),
        (suite(&rule, "expect: {object: pod.yaml}, cluster: [.]"), "it is named elsewhere too"),
        (suite(&rule, "expect: {object: pod.yaml, warnings: [w]}"), "no warning has `w`"),
    ] {
        let (refused, read) = in_folder("--update", &[("s.yaml", &text), ("pod.yaml", POD)]);
        refused.assert_ends(1, complaint);
        assert_eq!((read("s.yaml"), read("pod.yaml")), (text, POD.to_owned()));
    }
}

#[test]
fn update_leaves_files_that_are_no_expected_object_alone() {
    let text = suite(&sets_team("a"), "expect: {object: other.yaml}");
    let kyverno = "{apiVersion: cli.kyverno.io/v1alpha1, kind: Test, resources: [other.yaml], results: []}";
    let mistyped = format!("{HEAD}casez: []");
    for (stored, sibling, complaint) in [
        ("replicas: 3\n", "", "has no kind"),
        ("Some notes.\n", "", "has no kind"),
        (POD, kyverno, "it is named elsewhere too"),
        (POD, &mistyped, "a suite that cannot be read may need it"),
    ] {
        let (run, read) =
            in_folder("--update", &[("s.yaml", &text), ("other.yaml", stored), ("t.yaml", sibling)]);
        assert!(run.stdout.contains(complaint), "{run:#?}");
        assert_eq!(read("other.yaml"), stored);
    }
}

#[test]
fn a_rule_that_breaks_on_its_own_result_fails_its_case() {
    let value = r#"{{ if .Target.metadata.labels }}{{ fail "boom" }}{{ else }}a{{ end }}"#;
    let policy = format!(
        "{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{name: m}}, spec: {{type: Patch, \
         match: [{{select: $.kind}}], patch: [{{op: add, path: /metadata/labels/a, value: '{value}'}}]}}}}"
    );
    let case = format!("{{name: c, resource: {POD}, expect: {{unchanged: false}}}}");
    run(&format!("{HEAD}policies: [{policy}]\ncases: [{case}]")).assert_ends(1, "breaks in a second pass");
}

#[test]
fn a_failure_cannot_steer_the_terminal() {
    let text =
        suite(&sets_team("a"), r#"expect: {warnings: ["a\e[2Jb"]}"#).replace("name: c", r#"name: "c\a""#);
    let failed = run(&text);
    failed.assert_ends(1, r"a\u{1b}[2Jb");
    failed.assert_ends(1, r"s/c\u{7}");
}

#[test]
fn junit_keeps_any_text_as_text() {
    let passes = suite(&sets_team("a"), "expect: {allowed: true}");
    let fails =
        suite(&sets_team("a"), "expect: {warnings: [']]> & <b>']}").replace("name: c", r#"name: "<\"é'\e&""#);
    let files = [("a.yaml", &*passes), ("b.yaml", &fails), ("c.yaml", HEAD)];
    let report = stile("test a.yaml b.yaml c.yaml -o junit", &files, "");
    assert_eq!(report.status, 2);

    let (mut reader, mut seen) = (quick_xml::Reader::from_str(&report.stdout), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                let value = |name: &str| {
                    let raw = tag.try_get_attribute(name).unwrap()?.value;
                    Some(quick_xml::escape::unescape(&raw).unwrap().into_owned())
                };
                let values = ["name", "tests", "failures", "errors", "message"].map(value);
                seen.push(format!(
                    "{}: {}",
                    tag.name().0,
                    values.into_iter().flatten().collect::<Vec<_>>().join(" ")
                ));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let want = [
        "testsuites: stile 3 1 1",
        "testsuite: a 1 0 0",
        "testcase: c",
        "testsuite: b 1 1 0",
        r#"testcase: <"é'\u{1b}&"#,
        "failure: no warning has `]]> & <b>`",
        "testsuite: c.yaml 1 0 1",
        "testcase: the suite",
        "error: c.yaml:1: `cases` is required",
    ];
    assert_eq!(seen, want);
    assert!(!report.stdout.contains("]]>"));
}

#[test]
fn finding_no_tests_is_a_failure() {
    stile("test examples/resources", &[], "").assert_ends(1, "no tests found in examples/resources");
    stile("test examples/tests examples/policies", &[], "")
        .assert_ends(1, "no tests found in examples/policies");
    stile("test examples --filter zebra", &[], "").assert_ends(1, "no test has `zebra` in its name");
    stile("test examples examples/tests --filter unique-host/its", &[], "").assert_ends(0, "\n1 passed");
    stile("test nowhere", &[], "").assert_ends(2, "error: nowhere: No such file");
}

#[test]
fn a_bad_suite_is_named_and_stops_no_other() {
    let good = suite(&sets_team("a"), "expect: {allowed: true}");
    let mistyped = "s.yaml:1: this looks like a suite";
    for (right, wrong, complaint) in [
        ("PolicyTest", "PolicyTests", mistyped),
        ("kind: PolicyTest\n", "", mistyped),
        ("stile.dev/v1alpha1", "stile.dev/v1", mistyped),
        ("stile.dev/v1alpha1", "example.com/v1", mistyped),
        ("cases:", "case:", "s.yaml:4: case: unknown field; did you mean `cases`?"),
        ("cases:", "cases: []\ncases:", "s.yaml:5: `cases` is given twice"),
        ("cases:", "cases: [", "s.yaml:5:"),
        (
            "allowed: true",
            "alowed: true",
            "s.yaml:5: cases[0].expect.alowed: unknown field; did you mean `allowed`?",
        ),
        ("allowed: true", "", "the case expects nothing"),
        (", expect: {allowed: true}", "", "`expect` is required"),
        ("allowed: true", "values: {}", "values: must not be empty"),
        ("allowed: true", "values: {spec.x: null}", "must be a JSON pointer"),
        ("allowed: true", "message: ''", "message: must not be empty"),
        ("allowed: true", "allowed: true, message: m", "only a denial has a `message`"),
        ("allowed: true", "allowed: false, unchanged: true", "a denial leaves no object"),
        ("expect:", "request: {operation: PATCH}, expect:", "must be one of CREATE, UPDATE"),
        ("expect:", "request: {now: today}, expect:", "now: must be a time"),
        ("expect:", "http: [{url: owner}], expect:", "`owner` is not an http or https URL"),
        (POD, "two.yaml", "resource: must be one object, but this is 2"),
        (POD, "{metadata: {}}", "s.yaml:5: this is not a Kubernetes object"),
    ] {
        let files = [
            ("s.yaml", &*good.replace(right, wrong)),
            ("t.yaml", &good),
            ("two.yaml", &format!("[{POD}, {POD}]")),
            ("template.yaml", "{apiVersion: stile.dev/v1alpha1, kind: PolicyTemplate}"),
            ("chart.yaml", "a: {{ b }\n"),
        ];
        let (ended, _) = in_folder("", &files);
        assert!(ended.status == 2 && ended.stderr.contains(complaint), "want `{complaint}` in {ended:#?}");
        assert!(
            ended.stdout.contains("ok      t/c") && ended.stdout.contains(", 1 could not run"),
            "{ended:#?}"
        );
    }
}

#[test]
fn a_suite_beside_its_policies_does_not_disturb_them() {
    let text = format!(
        "{}\n---\n{HEAD}policies: [s.yaml]\ncases: [{{name: c, resource: {POD}, expect: {{unchanged: false}}}}]",
        policy(&sets_team("a"))
    );
    run(&text).assert_ends(0, "1 passed");
    stile("apply - -p s.yaml", &[("s.yaml", &text)], POD).assert_ends(0, "team: a");
}
