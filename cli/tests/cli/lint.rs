//! Tests of `stile lint`.

use serde_json::{Value, json};

use super::*;

const RULE: &str = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nmetadata: {name: żółw}\n";
const DOUBTFUL: &str = "spec: {type: Reject, match: [{select: $.kind, matchValue: pod}]}\n";

pub(super) fn problems(arguments: &str, files: &[(&str, &str)]) -> Vec<Value> {
    let run = stile(&format!("lint -o json {arguments}"), files, "");
    let report: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:#?}"));
    report["problems"].as_array().unwrap().clone()
}

/// The problems of a file must be exactly at its `‸` marks, which are taken out first.
#[track_caller]
fn assert_points_at_the_marks(name: &str, marked: &str) {
    let marks = marked.lines().zip(1..).flat_map(|(text, line)| {
        let columns = text.chars().zip(1..).filter(|(character, _)| *character == '‸').enumerate();
        columns.map(move |(earlier, (_, column))| json!([line, column - earlier]))
    });
    let (marks, text): (Vec<_>, _) = (marks.collect(), marked.replace('‸', ""));
    for text in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\r")] {
        let found = problems(name, &[(name, &text)]);
        let places: Vec<_> =
            found.iter().map(|problem| json!([problem["line"], problem["column"]])).collect();
        assert_eq!(places, marks, "{text:?}\n{found:#?}");
    }
}

#[test]
fn a_place_in_a_program_is_found_in_every_style_of_scalar() {
    for select in [
        "$.żółw ‸=== 1",
        "$.a\n      ‸=== 1",
        r#"'"it''s" ‸=== 1'"#,
        "'$.a ==‸'",
        r#""\"\u017c\x20\U0001F600\"\t‸=== 1""#,
        "\"$.a \\\n      ‸=== 1\"",
        "| # a comment\n      $.a == 1 &&\n\n        $.ż ‸=== 1\n",
        ">-\n      $.a == 1\n      && $.b ‸=== 1\n",
        "|2\n        $.a\n      ‸=== 1\n",
        "!!str &anchor $.a ‸=== 1",
    ] {
        assert_points_at_the_marks(
            "p.yaml",
            &format!("{RULE}spec:\n  type: Reject\n  match:\n  - select: {select}\n"),
        );
    }
}

#[test]
fn a_field_is_found_in_lists_flow_style_aliases_and_json() {
    let yaml = r#"
kind: List
items:
- {apiVersion: v1, kind: ConfigMap, metadata: &shared {name: a, annotations: {‸stile.dev/teir: "1"}}}
- apiVersion: kyverno.io/v1
  kind: ClusterPolicy
  metadata: {<<: *shared}
  spec:
    ‸rulez: []
    rules:
    - name: a
      match: {resources: {kinds: [Pod, ‸a/b/c/d/e]}}
      mutate:
        patchStrategicMerge: {metadata: {labels: {a: b, a.b/c: "nope {{ ‸nope }}"}}}
    - ‸name: b
      match: {resources: {kinds: [Pod]}}
    - name: c
      match: {resources: {kinds: [Pod]}}
      mutate:
        patchesJson6902: |
          - op: add
            path: ‸[a
"#;
    assert_points_at_the_marks("p.yaml", yaml);
    let json = r#"[{"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule", "metadata": {"name": "ż"},
	"spec": {"type": "Reject", "match": [{"select": "\"\ud83d\ude00\" ‸=== 1"}, {"select": "$.a", ‸"x": 1}]}}]"#;
    assert_points_at_the_marks("p.json", json);
}

#[test]
fn a_document_that_cannot_be_parsed_hides_no_other() {
    let bad = "spec: {type: ‸Mutate, match: [{select: $.a}]}\n";
    let other = RULE.replace("żółw", "other");
    assert_points_at_the_marks(
        "p.yaml",
        &format!("{RULE}{bad}---\nż: ‸[1,\n---\nb: ‸*none\n---\n{other}{bad}"),
    );
    let lines = r#"{"ż": ‸?}
{"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule", "metadata": {"name": "a"}, "spec": ‸1}
"#;
    assert_points_at_the_marks("p.jsonl", lines);
}

#[test]
fn a_field_of_the_wrong_shape_hides_no_error_in_a_program() {
    let spec = "\
spec:
  type: ‸Mutate
  executionTier: ‸first
  match:
  - ‸matchValue: a
  - select: $.a ‸=== 1
  patch:
  - {op: ‸ad, path: /a, value: '{{ ‸lenght . }}'}
";
    assert_points_at_the_marks("p.yaml", &format!("{RULE}{spec}"));
}

#[test]
fn a_place_in_a_policy_template_is_found() {
    let template = "\
apiVersion: stile.dev/v1alpha1
kind: PolicyTemplate
metadata: {name: a}
spec:
  parameters: {type: object, properties: {key: {type: string}}}
  template: |
    # żółw
    kind: ‸{{kye}}
";
    assert_points_at_the_marks("p.yaml", template);
}

#[test]
fn text_has_the_file_the_line_and_carets() {
    let text = format!("{RULE}spec:\n  type: Reject\n  match:\n  - select: $.a === 1\n");
    let run = stile("lint p.yaml", &[("p.yaml", &text)], "");
    let expected = "\
error[invalid]: spec.match[0].select: unknown operator `===`; write `==`
 --> p.yaml:7:17
  |
7 |   - select: $.a === 1
  |                 ^^^
  |
  = in ModRule default/żółw

1 policy: 1 error, 0 warnings
";
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (1, expected, ""));
}

#[test]
fn the_exit_status_tells_warnings_from_errors_and_from_unreadable_paths() {
    let doubtful = format!("{RULE}{DOUBTFUL}");
    let files = [("a.yaml", doubtful.as_str()), ("b.yaml", doubtful.as_str()), ("broken.yaml", "a: [")];
    for (arguments, status, part) in [
        ("examples/policies --strict", 0, "0 errors, 0 warnings"),
        ("a.yaml", 0, "warning[never-matches]"),
        ("a.yaml a.yaml", 0, "1 policy: 0 errors, 1 warning"),
        ("a.yaml --strict", 1, "did you mean `Pod`?"),
        ("a.yaml --strict --ignore never-matches", 0, "0 warnings"),
        ("a.yaml b.yaml", 1, "already defined at a.yaml:1"),
        ("broken.yaml a.yaml", 1, "1 error, 1 warning"),
        ("missing.yaml a.yaml", 2, "warning[never-matches]"),
    ] {
        let run = stile(&format!("lint {arguments}"), &files, "");
        assert!(run.status == status && run.stdout.contains(part), "{arguments}: {run:#?}");
    }
    stile("lint missing.yaml", &[], "").assert_could_not_run("missing.yaml: No such file");
    stile("lint examples/resources", &[], "").assert_could_not_run("no policies found");
    stile("lint --kubeconfig nowhere", &[], "").assert_could_not_run("cannot use the kubeconfig");
}

#[test]
fn policies_of_kinds_that_stile_does_not_run_are_listed_and_counted() {
    let others = "
- {apiVersion: policies.kyverno.io/v1, kind: AuthorizingPolicy, metadata: {name: a}}
- {apiVersion: policies.kyverno.io/v1, kind: NamespacedAuthorizingPolicy, metadata: {name: b, namespace: shop}}
- {apiVersion: policies.kyverno.io/v1, kind: ReportingPolicy, metadata: {name: c}}
- {apiVersion: json.kyverno.io/v1alpha1, kind: ValidatingPolicy, metadata: {name: d}}
- {apiVersion: kyverno.io/v2, kind: UpdateRequest, metadata: {name: no-policy}}
- {apiVersion: reports.kyverno.io/v1, kind: EphemeralReport, metadata: {name: no-policy}}
- {apiVersion: notkyverno.io/v1, kind: ValidatingPolicy, metadata: {name: no-policy}}
";
    let run = stile(
        "lint a.yaml b.yaml b.yaml",
        &[("a.yaml", &format!("{RULE}{DOUBTFUL}")), ("b.yaml", others)],
        "",
    );
    let end = "
runs     ModRule default/żółw
refused  AuthorizingPolicy a
refused  NamespacedAuthorizingPolicy shop/b
refused  ReportingPolicy c
refused  ValidatingPolicy d

5 policies: 1 would run, 0 would run with a difference, 4 would be refused; 4 errors, 1 warning
";
    assert!(run.status == 1 && run.stdout.ends_with(end), "{run:#?}");
}

#[test]
fn json_names_each_problem_and_each_policy() {
    let run = stile("lint - -o json", &[], &format!("{RULE}{DOUBTFUL}"));
    let problem = json!({
        "severity": "warning", "code": "never-matches", "policy": "ModRule default/żółw",
        "field": "spec.match[0].matchValue", "file": "<stdin>", "line": 4, "column": 59,
        "message": "never matches: there is no built-in kind `pod`; did you mean `Pod`?",
    });
    let expected = json!({
        "problems": [problem],
        "policies": [{"policy": "ModRule default/żółw", "status": "runs"}],
        "summary": {"policies": 1, "runs": 1, "differs": 0, "refused": 0, "errors": 0, "warnings": 1},
    });
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), expected);
}

#[test]
fn a_policy_cannot_send_escape_sequences_to_the_terminal() {
    let text = format!("{}spec: {{\"\\e[2J\": 1}}\n", RULE.replace("żółw", "\"\\e[2J\""));
    let run = stile("lint -", &[], &text);
    assert!(run.status == 1 && run.stdout.contains("[2J") && !run.stdout.contains('\u{1b}'), "{run:#?}");
}

#[test]
fn traps_draw_warnings_and_their_harmless_twins_do_not() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/warnings");
    let paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() > 3);
    each(&paths, |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let comments =
            text.lines().zip(1..).filter_map(|(text, line)| Some((line, text.rsplit_once(" # ")?.1)));
        let mut expected: Vec<_> =
            comments.flat_map(|(line, codes)| codes.split(' ').map(move |code| (line, code))).collect();
        let problems = problems("p.yaml", &[("p.yaml", &text)]);
        let mut found: Vec<_> = problems
            .iter()
            .map(|each| (each["line"].as_u64().unwrap(), each["code"].as_str().unwrap()))
            .collect();
        for list in [&mut expected, &mut found] {
            list.sort_unstable();
        }
        let lacking: Vec<_> = expected.iter().filter(|it| !found.contains(it)).collect();
        let extra: Vec<_> = found.iter().filter(|it| !expected.contains(it)).collect();
        (found != expected).then(|| format!("{}: lacks {lacking:?}, has {extra:?}", path.display()))
    });
}

#[test]
fn a_warning_that_repeats_is_printed_once_and_keeps_its_places() {
    let rule = |name: usize| format!("{}{DOUBTFUL}---\n", RULE.replace("żółw", &format!("r{name}")));
    let text = (0..13).map(rule).collect::<String>() + RULE + &DOUBTFUL.replace("pod", "secret");
    let files = [("p.yaml", text.as_str())];
    let printed = stile("lint p.yaml", &files, "").stdout;
    assert_eq!(printed.matches("warning[never-matches]").count(), 2, "{printed}");
    for part in [
        "= also in 12 other places:\n",
        " p.yaml:9:59 in ModRule default/r1\n",
        " and 2 more, which `-o json` lists\n",
        "14 policies: 0 errors, 14 warnings\n",
    ] {
        assert!(printed.contains(part), "{part}\n{printed}");
    }
    assert_eq!(problems("p.yaml", &files).len(), 14);
    assert_eq!(stile("lint -o github p.yaml", &files, "").stdout.lines().count(), 14);
    let sarif: Value = serde_json::from_str(&stile("lint -o sarif p.yaml", &files, "").stdout).unwrap();
    assert_eq!(sarif["runs"][0]["results"].as_array().unwrap().len(), 14);
}

#[test]
fn a_misspelt_path_says_what_was_meant() {
    for (select, message) in [
        ("$.spec.replcas", "`spec` has no field `replcas`; did you mean `replicas`?"),
        ("$.spec.volumes", "`spec` has no field `volumes`; did you mean `template.spec.volumes`?"),
        ("$.labels", "the object has no field `labels`; did you mean `metadata.labels`?"),
        ("$.spec.template.spec.image", "`spec` has no field `image`; each container has its own"),
        ("$.spec.template.spec.volumes.name", "`volumes` is a list, so only its items have `name`"),
    ] {
        let criteria = format!("[{{select: $.kind, matchValue: Deployment}}, {{select: {select}}}]");
        let rule = format!("{RULE}spec: {{type: Reject, match: {criteria}}}");
        let [found] = problems("p.yaml", &[("p.yaml", &rule)]).try_into().unwrap();
        assert_eq!(found["message"], message);
    }
}

#[test]
fn the_warning_about_delete_says_whose_deletion_is_refused() {
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {hostPID: true, containers: []}}";
    let controller = "system:serviceaccount:kube-system:namespace-controller";
    for (condition, effect, status_for_controller) in [
        ("", "`kubectl delete` is refused", 0),
        (", {key: '{{ request.userInfo.username }}', operator: NotEquals, value: root}", "Terminating", 1),
    ] {
        let policy = format!(
            "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: p}}\nspec:\n  background: false\n  rules:\n  \
            - name: r\n    match: {{resources: {{kinds: [Pod]}}}}\n    validate: {{failureAction: Enforce, deny: {{conditions: \
            [{{key: '{{{{ request.object.spec.hostPID }}}}', operator: Equals, value: true}}{condition}]}}}}"
        );
        let files = [("p.yaml", policy.as_str())];
        let [found] = problems("p.yaml --ignore difference", &files).try_into().unwrap();
        assert!(found["message"].as_str().unwrap().contains(effect), "{found}");
        for (user, status) in [("ann", 1), (controller, status_for_controller)] {
            let run = stile(&format!("apply - -p p.yaml --operation DELETE --as {user}"), &files, pod);
            assert_eq!(run.status, status, "{user}: {run:#?}");
        }
    }
}

/// A PolicyTemplate `t` with this text, and two instances of it that take the first branch of `on`.
fn template_with_instances(text: &str) -> String {
    let head = |kind: &str, name: &str| {
        format!("---\napiVersion: stile.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec:\n")
    };
    let instance =
        |name| head("ClusterTemplatePolicy", name) + "  template: t\n  parameters: {'on': true, v: a}\n";
    let text: String = text.trim_start().lines().map(|line| format!("    {line}\n")).collect();
    instance("a")
        + &head("PolicyTemplate", "t")
        + "  parameters: {type: object}\n  template: |\n"
        + &text
        + &instance("b")
}

#[test]
fn a_constant_program_of_a_template_is_blamed_once_where_it_is_written() {
    let mod_rule = r#"
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
spec:
  type: Patch
  match:
    - {select: $.kind, matchValue: {{v}} }
    - select: $.żółw ‸=== 1
    {{#if on}}
    - select: $.a == {{jsonpath v}}
    {{else if v}}
    - select: $.żółw ‸=== 1
    {{else}}
    - {select: $.a, matchRegex: '‸*a'}
    {{/if}}
  patch:
    - {op: add, path: /a, select: '$.a[‸', value: "\{{ .Namespace }} \"\{{ ‸uper .Namespace }}"}
    {{!-- a comment --}}
    - op: add
      path: /b
      value: |
        {{{{raw}}}}a: {{ .Namespace }}
        b: {{ ‸lowr .Namespace }}{{{{/raw}}}}
"#;
    let cue = r#"
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
spec:
  validateRules:
    {{#unless on}}
    - cue: |
        object: _ @tag(object)
        validate: valid: ‸objet.kind == "Pod"
    {{/unless}}
"#;
    let kyverno = r#"
apiVersion: kyverno.io/v1
kind: ClusterPolicy
spec:
  rules:
    - name: a
      match: {resources: {kinds: [Pod]} }
      context: [{name: own, variable: {jmesPath: 'a.‸.b'} }]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              a: '\{{ {{jmespath v}} }}-\{{ ‸lenght(own) }}'
              b: '\{{ ‸reqest.name }}'
              '\{{ own.‸.a }}': c
"#;
    for text in [mod_rule, cue, kyverno] {
        assert_points_at_the_marks("t.yaml", &template_with_instances(text));
    }
}

#[test]
fn a_program_that_depends_on_the_parameters_is_left_to_the_instances() {
    let text = r#"
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
spec:
  validateRules:
    - cue: |
        {{#if on}}
        validate: valid: true
        {{/if}}
        {{#unless on}}
        validate: valid: false
        {{/unless}}
    - cue: 'validate: valid: {{cue on}} && true'
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
spec:
  rules:
    - name: a
      match: {resources: {kinds: [Pod]} }
      context: [{name: {{v}}, variable: {value: 1} }]
      validate:
        failureAction: Enforce
        deny:
          conditions:
            - {key: '\{{ a }}', operator: Equals, value: '\{{ a {{#if on}}|| a{{/if}}{{#unless on}}[0] a{{/unless}} }}'}
"#;
    assert_eq!(problems("t.yaml", &[("t.yaml", &template_with_instances(text))]), [Value::Null; 0]);
}

#[test]
fn a_template_with_a_bad_branch_still_runs_its_other_instances() {
    let text = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec:\n  type: Reject\n  rejectMessage: it runs\n  match:\n\
        {{#if on}}\n    - {select: $.kind, matchValue: Pod}\n{{else}}\n    - select: $.a === 1\n{{/if}}";
    let files = [("t.yaml", &*template_with_instances(text))];
    let run = stile("apply - -p t.yaml", &files, "{apiVersion: v1, kind: Pod, metadata: {name: a}}");
    assert_eq!(run.status, 1, "{run:?}");
    assert!(run.stderr.contains("it runs"), "{run:?}");
    assert!(run.stderr.contains("spec.template: 10:19: in spec.match.select, unknown operator"), "{run:?}");
    assert_eq!(stile("lint t.yaml --ignore doubtful", &files, "").status, 1);
}

#[test]
fn what_kyverno_refuses_is_an_error_to_lint_and_still_runs_in_a_stored_suite() {
    let policy = |spec: &str, kinds: &str, rule: &str| {
        format!(
            "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: p}}, \
              spec: {{{spec}, rules: [{{name: r, match: {{resources: {{kinds: [{kinds}]}}}}, {rule}}}]}}}}"
        )
    };
    let check = "validate: {failureAction: Enforce, pattern: {metadata: {name: b}}}";
    let with_cel = format!("celPreconditions: [{{name: a, expression: 'true'}}], {check}");
    let paint = "mutate: {patchStrategicMerge: {metadata: {labels: {a: b}}}}";
    let rows = [
        (policy("admission: false, background: false", "Pod", check), "so the policy never runs", true),
        (policy("admission: false", "Pod", paint), "whose rules all validate", true),
        (policy("webhookTimeoutSeconds: -1", "Pod", check), "must be from 1 to 30", false),
        (policy("webhookConfiguration: {timeoutSeconds: 31}", "Pod", check), "must be from 1 to 30", false),
        (policy("background: true", "Pod, Pod/exec", check), "`Pod/exec` is a subresource", false),
        (policy("background: true", "Scale, Pod", check), "`Scale` is a subresource", false),
        (policy("background: true", "Pod", &with_cel), "only for a rule with `validate.cel`", false),
    ];
    each(&rows, |(text, words, is_allowed)| {
        let suite = format!(
            "{{apiVersion: stile.dev/v1alpha1, kind: PolicyTest, metadata: {{name: s}}, policies: [p.yaml], cases: \
              [{{name: c, resource: {{apiVersion: v1, kind: Pod, metadata: {{name: a}}}}, expect: {{allowed: {is_allowed}}}}}]}}"
        );
        let files = [("p.yaml", text.as_str()), ("suite.yaml", &suite)];
        let (linted, tested) = (stile("lint p.yaml", &files, ""), stile("test suite.yaml", &files, ""));
        let holds = (linted.status, tested.status) == (1, 0) && linted.stdout.contains(words);
        (!holds).then(|| format!("{text}: {linted:?} {tested:?}"))
    });
    let twins = [
        policy("admission: false", "Pod", check),
        policy("webhookTimeoutSeconds: 30", "Pod", check),
        policy("background: false", "Pod/exec", check),
        policy("background: true", "Pod/status", paint),
    ];
    each(&twins, |text| (stile("lint p.yaml", &[("p.yaml", text)], "").status != 0).then(|| text.clone()));
}

#[test]
fn an_invalid_template_is_not_reported_again_for_its_instances() {
    let files = [("t.yaml", &*template_with_instances("{{> partial}}"))];
    let report: Value = serde_json::from_str(&stile("lint -o json t.yaml", &files, "").stdout).unwrap();
    assert_eq!(
        (&report["summary"]["errors"], &report["summary"]["refused"]),
        (&json!(1), &json!(3)),
        "{report:#}"
    );
}

#[test]
fn a_waiver_is_held_to_the_policies_that_come_with_it() {
    let waiver = "apiVersion: stile.dev/v1alpha1\nkind: PolicyWaiver\nmetadata: {name: w}\nspec:\n  reason: old\n  \
        namespaces: [a]\n  policies:\n  - {kind: ModRule, name: żółw}\n  - {kind: ModRule, name: absent}\n";
    let rule = format!("{RULE}spec: {{type: Reject, match: [{{select: $.kind, matchValue: Pod}}]}}\n");
    let files = [("waiver.yaml", waiver), ("rule.yaml", &rule)];
    let [found] = problems("waiver.yaml rule.yaml", &files).try_into().unwrap();
    assert_eq!((&found["line"], &found["message"]), (&json!(9), &json!("there is no ModRule absent")));
    assert_eq!(problems("waiver.yaml", &files), [Value::Null; 0]);
}
