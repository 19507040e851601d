//! SARIF, GitHub's annotations and a scan's JUnit, and the lines that they point at.

use serde_json::{Value, json};

use crate::{Run, stile};

const DEPLOYMENT: &str = "\
# The shop.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    example.com/team: nobody
spec:
  template:
    spec:
      containers:
        - name: good
          image: good.io/a
        - name: bad
          image: bad.io/a
        - name: worse
          image: worse.io/a
";

fn kyverno(rules: &str) -> String {
    format!(
        "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {{name: p}}\n\
         spec: {{validationFailureAction: Enforce, rules: [{rules}]}}\n"
    )
}

fn check(kind: &str, validate: &str) -> String {
    format!("{{name: r, match: {{any: [{{resources: {{kinds: [{kind}]}}}}]}}, validate: {validate}}}")
}

fn cue(program: &str) -> String {
    format!(
        "apiVersion: stile.dev/v1alpha1\nkind: PolicyTemplate\nmetadata: {{name: t}}\n\
         spec: {{kinds: [Pod], cue: '{program}'}}\n---\n\
         apiVersion: stile.dev/v1alpha1\nkind: ClusterTemplatePolicy\nmetadata: {{name: p}}\nspec: {{template: t}}\n"
    )
}

fn run(arguments: &str, policy: &str, object: &str) -> Run {
    stile(&format!("{arguments} ./o.yaml -p p.yaml"), &[("p.yaml", policy), ("o.yaml", object)], "")
}

fn results(run: &Run) -> Vec<Value> {
    let log: Value = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:#?}"));
    assert_eq!(log["version"], "2.1.0");
    log["runs"][0]["results"].as_array().unwrap().clone()
}

fn lines(result: &Value) -> Vec<u64> {
    let locations =
        ["locations", "relatedLocations"].into_iter().flat_map(|key| result[key].as_array().unwrap());
    locations.map(|it| it["physicalLocation"]["region"]["startLine"].as_u64().unwrap()).collect()
}

#[test]
fn a_denial_points_at_the_offending_field() {
    let images = check("Pod", "{pattern: {spec: {containers: [{image: good.io/*}]}}}");
    let in_loop =
        |body| check("Pod", &format!("{{foreach: [{{list: request.object.spec.containers, {body}}}]}}"));
    let prepend = "{name: m, match: {any: [{resources: {kinds: [Pod]}}]}, mutate: {patchesJson6902: \
        '[{op: add, path: /spec/template/spec/containers/0, value: {name: first, image: good.io/b}}]'}}"
        .replace("Pod", "Deployment");
    let of_deployments =
        check("Deployment", "{pattern: {spec: {template: {spec: {containers: [{image: good.io/*}]}}}}}");
    let rows = [
        (kyverno(&images), vec![15]),
        (kyverno(&format!("{prepend}, {of_deployments}")), vec![15]),
        (kyverno(&in_loop("pattern: {image: '!worse.io/*'}")), vec![17]),
        (
            kyverno(&in_loop(
                "deny: {conditions: [{key: '{{ element.name }}', operator: Equals, value: bad}]}",
            )),
            vec![14],
        ),
        (kyverno(&check("Deployment", "{pattern: {metadata: {labels: {example.com/team: shop}}}}")), vec![7]),
        (kyverno(&check("Deployment", "{pattern: {metadata: {labels: {owner: '?*'}}}}")), vec![6]),
        (
            kyverno(&check("Deployment", "{anyPattern: [{metadata: {name: a}}, {spec: {paused: true}}]}")),
            vec![5, 8],
        ),
        (kyverno(&check("Deployment", "{deny: {}}")), vec![2]),
        (
            kyverno(&check(
                "Pod",
                "{podSecurity: {level: restricted, version: v1.21, exclude: [{controlName: Seccomp}, \
                 {controlName: Running as Non-root}, {controlName: Privilege Escalation, images: [good.io/*]}]}}",
            )),
            vec![14, 16],
        ),
        (cue(r#"require: spec: containers: [...{image: =~"^good"}]"#), vec![15, 17]),
        (cue(r#"deny: ["no"]"#), vec![2]),
    ];
    crate::in_parallel(&rows, |(policy, wanted)| {
        for command in ["apply", "scan"] {
            let run = run(&format!("{command} -o sarif"), policy, DEPLOYMENT);
            let errors: Vec<_> = results(&run).into_iter().filter(|it| it["level"] == "error").collect();
            assert_eq!((run.status, errors.len()), (1, 1), "{command} {policy}: {run:#?}");
            assert_eq!(lines(&errors[0]), *wanted, "{command} {policy}");
            assert_eq!(errors[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "o.yaml");
        }
    });
}

#[test]
fn an_item_of_a_list_in_a_later_document_has_its_own_line() {
    let objects = "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\napiVersion: v1\nkind: List\nitems:\n\
        - {apiVersion: v1, kind: Pod, metadata: {name: ok}}\n- {apiVersion: v1, kind: Pod, metadata: {name: é}}\n";
    let run = run("apply -o github", &kyverno(&check("Pod", "{pattern: {metadata: {name: ok}}}")), objects);
    let wanted = "::error file=o.yaml,line=7,col=42,title=ClusterPolicy/p/r::Pod default/é: validation error: \
        rule r failed at path /metadata/name/\n";
    assert_eq!((run.status, &*run.stdout, &*run.stderr), (1, wanted, ""));
}

#[test]
fn what_does_not_deny_is_reported_once_and_is_no_error() {
    let policy = kyverno(&check("Deployment", "{pattern: {metadata: {name: a}}}"));
    let in_mode =
        |mode| policy.replace("{name: p}", &format!("{{name: p, annotations: {{stile.dev/mode: {mode}}}}}"));
    for (policy, level) in [
        (in_mode("warn"), "warning"),
        (in_mode("audit"), "note"),
        (policy.replace("Enforce", "Audit"), "warning"),
    ] {
        let run = run("apply -o sarif", &policy, DEPLOYMENT);
        let found: Vec<_> = results(&run).iter().map(|it| (it["level"].clone(), lines(it))).collect();
        assert_eq!((run.status, found), (0, vec![(json!(level), vec![5])]), "{policy}");
    }
}

#[test]
fn a_denial_that_is_no_failed_check_is_reported_too() {
    let broken =
        kyverno(&check("Deployment", "{pattern: {metadata: {name: '{{ request.object.nothing }}'}}}"));
    let invalid =
        "{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: a}, spec: {type: Nope}}";
    for (object, rule) in [(DEPLOYMENT, "ClusterPolicy/p/r"), (invalid, "denied")] {
        let run = run("apply -o sarif", &broken, object);
        let found: Vec<_> = results(&run).iter().map(|it| json!([it["level"], it["ruleId"]])).collect();
        assert_eq!((run.status, found), (1, vec![json!(["error", rule])]));
    }
}

#[test]
fn text_from_an_object_stays_text() {
    let policy = kyverno(&check("ConfigMap", "{message: '{{ request.object.data.a }}', deny: {}}"));
    let object = r#"{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: "%0A\r\n::warning::\e[x](y) {0} <b>"}}"#;
    let files = [("p.yaml", &*policy), ("a,b:#é.yaml", object)];
    for command in ["apply", "scan"] {
        let run = |format| stile(&format!("{command} a,b:#é.yaml -p p.yaml -o {format}"), &files, "");
        let wanted = "::error file=a%2Cb%3A#é.yaml,line=1,col=2,title=ClusterPolicy/p/r::ConfigMap default/c: \
            %250A\\r%0A::warning::\\u{1b}[x](y) {0} <b>\n";
        assert_eq!(run("github").stdout, wanted);
        let result = &results(&run("sarif"))[0];
        assert_eq!(
            result["message"]["text"],
            "ConfigMap default/c: %0A\r\n::warning::\u{1b}[x] (y) {{0}} <b>"
        );
        assert_eq!(
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "a%2Cb%3A%23%C3%A9.yaml"
        );
    }
    let junit = stile("scan a,b:#é.yaml -p p.yaml -o junit", &files, "").stdout;
    assert!(junit.contains("\\u{1b}[x](y) {0} &lt;b&gt;</failure>"), "{junit}");
}

#[test]
fn the_value_of_a_secret_is_in_no_annotation() {
    let policy = kyverno(&check("Secret", "{message: 'found {{ request.object.data.a }}', deny: {}}"));
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: aHVudGVyMg==}}";
    for arguments in ["apply -o sarif", "apply -o github", "scan -o sarif", "scan -o github", "scan -o junit"]
    {
        let run = run(arguments, &policy, secret);
        assert!(
            run.status == 1 && run.stdout.contains("found ") && !run.stdout.contains("aHVudGVyMg"),
            "{run:#?}"
        );
    }
}

#[test]
fn standard_input_has_no_file_to_annotate() {
    let policy = kyverno(&check("Deployment", "{deny: {}}"));
    let run = |format| stile(&format!("apply - -p p.yaml -o {format}"), &[("p.yaml", &policy)], DEPLOYMENT);
    assert!(run("github").stdout.starts_with("::error title=ClusterPolicy/p/r::Deployment default/web: "));
    let object = json!({"fullyQualifiedName": "Deployment default/web", "kind": "resource"});
    assert_eq!(results(&run("sarif"))[0]["locations"], json!([{"logicalLocations": [object]}]));
}

#[test]
fn lint_points_into_the_policy_and_says_what_it_could_not_read() {
    let policy = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nmetadata: {name: deny}\nspec:\n  type: Reject\n  \
        match:\n  - select: $.a === 1\n";
    let github = stile("lint p.yaml -o github", &[("p.yaml", policy)], "");
    let start =
        "::error file=p.yaml,line=7,col=17,title=invalid::ModRule default/deny: spec.match[0].select: ";
    assert!(github.status == 1 && github.stdout.starts_with(start), "{github:#?}");

    let sarif = stile("lint p.yaml nowhere -o sarif", &[("p.yaml", policy)], "");
    let region = &results(&sarif)[0]["locations"][0]["physicalLocation"]["region"];
    assert_eq!((sarif.status, region), (2, &json!({"startLine": 7, "startColumn": 17, "endColumn": 20})));
    assert!(sarif.stdout.contains(r#""executionSuccessful": false"#) && sarif.stdout.contains("nowhere"));
}

#[test]
fn a_scan_fails_in_junit_for_what_fails_it() {
    let scan =
        |flags| stile(&format!("scan examples/resources -p examples/policies -o junit {flags}"), &[], "");
    let (denied, passed) = (scan(""), scan("--fail-on none"));
    let case = r#"<testcase name="Service default/web" classname="ModRule/kubemod-system/no-external-ips"#;
    assert!(denied.status == 1 && denied.stdout.contains(case), "{denied:#?}");
    assert!(denied.stdout.contains(r#"file="examples/resources/deployment.yaml" line="18""#), "{denied:#?}");
    assert_eq!(denied.stdout.matches("<failure ").count(), 1);
    assert!(passed.status == 0 && !passed.stdout.contains("<failure "), "{passed:#?}");
}

#[test]
fn a_scan_names_the_mode_of_a_policy_that_only_warns() {
    let policy = "{apiVersion: stile.dev/v1alpha1, kind: ClusterTemplatePolicy,
        metadata: {name: a, annotations: {stile.dev/mode: warn}}, spec: {template: no-latest-tag}}";
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}";
    for format in ["github", "sarif", "junit"] {
        let run = stile(
            &format!("scan pod.yaml -p p.yaml -o {format}"),
            &[("p.yaml", policy), ("pod.yaml", pod)],
            "",
        );
        assert!(run.stdout.contains("(warn mode)"), "{run:#?}");
    }
}
