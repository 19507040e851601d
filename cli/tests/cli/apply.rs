use serde_json::{Value, json};

use super::*;

const CHART_OUTPUT: &str = "---
# Source: chart/templates/empty.yaml
---
# Source: chart/templates/service.yaml
{apiVersion: v1, kind: Service, metadata: {name: open}, spec: {externalIPs: [203.0.113.7]}}
---
# Source: chart/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: plain}
data: {zip: '01234', answer: 'yes', big: '1e3'}
";

const REJECT: &str = "{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: a}, spec: {type: Reject, match: [{select: $.x}]}}";

#[test]
fn a_pipe_gets_a_whole_release_or_nothing() {
    let (denied, admitted) = CHART_OUTPUT.split_once("---\n# Source: chart/templates/config").unwrap();
    let admitted = format!("#{admitted}");
    for format in ["yaml", "json"] {
        let run = |input: &str| stile(&format!("apply - -p examples/policies/ -o {format}"), &[], input);
        for input in [CHART_OUTPUT, &format!("{admitted}{denied}")] {
            let run = run(input);
            assert_eq!((run.status, &*run.stdout), (1, ""));
            assert!(run.stderr.ends_with("deny 1 of 2 objects; --partial prints the others\n"), "{run:?}");
        }
        run(&format!("{admitted}---\na: [")).assert_could_not_run("<stdin>:");
        run(&format!("{admitted}---\nkind: Pod")).assert_could_not_run("not a Kubernetes object");
        run("{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: no}}")
            .assert_could_not_run("metadata.namespace must be a string, but YAML reads this as false");
        assert!(run(&admitted).stdout.contains("plain"));
    }
}

#[test]
fn a_partial_release_has_the_admitted_objects_and_stderr_the_denials() {
    let run = stile("apply - -p examples/policies/ --partial", &[], CHART_OUTPUT);
    assert_eq!(run.status, 1);
    assert!(run.stderr.starts_with("denied: Service default/open: operation rejected"), "{run:?}");
    let data = "data:\n  zip: \"01234\"\n  answer: \"yes\"\n  big: \"1e3\"\n";
    assert_eq!(run.stdout, format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: plain\n{data}"));
}

#[test]
fn a_diff_names_the_policies_that_made_it() {
    let run = stile("apply examples/resources/deployment.yaml -p examples/policies -o diff", &[], "");
    let changed: Vec<_> = run.stdout.lines().filter(|line| line.starts_with(['+', '-'])).collect();
    assert_eq!(
        changed,
        [
            "--- Deployment default/web",
            "+++ Deployment default/web, patched by ModRule default/registry-mirror, ClusterOverridePolicy short-history",
            "-        image: docker.io/library/nginx:1.27",
            "+        image: mirror.example.com/library/nginx:1.27",
            "+  revisionHistoryLimit: 3",
        ]
    );
    assert_eq!(run.status, 0);
}

#[test]
fn json_is_one_object_or_a_list_and_a_report_is_one_line_each() {
    let json = |resources: &str| {
        let run = stile(&format!("apply {resources} -p examples/policies -o json"), &[], CHART_OUTPUT);
        serde_json::from_str::<Value>(&run.stdout).unwrap()
    };
    assert_eq!(json("examples/resources/deployment.yaml")["spec"]["revisionHistoryLimit"], 3);
    assert_eq!(json("- --partial")["items"].as_array().unwrap().len(), 1);

    let run = stile("apply - -p examples/policies -o report", &[], CHART_OUTPUT);
    let allowed: Vec<_> = run
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["allowed"].clone())
        .collect();
    assert_eq!((run.status, allowed), (1, vec![json!(false), json!(true)]));
}

#[test]
fn an_admission_review_brings_its_own_request() {
    let request = |operation: &str| {
        let request = json!({
            "uid": "1", "operation": operation, "namespace": "shop", "kind": {"version": "v1", "kind": "Pod"},
            "oldObject": {"kind": "Pod", "metadata": {"name": "old"}, "x": 1},
        });
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
            .to_string()
    };
    let policy = REJECT
        .replace("name: a", "name: a, namespace: shop")
        .replace("Reject,", "Reject, admissionOperations: [DELETE],");
    let run = stile("apply - -p p.yaml", &[("p.yaml", &policy)], &request("DELETE"));
    assert!(run.status == 1 && run.stderr.starts_with("denied: Pod shop/old: "), "{run:?}");
    stile("apply - -p p.yaml", &[("p.yaml", &policy)], &request("CREATE"))
        .assert_could_not_run("<stdin>:1: malformed AdmissionReview");
}

#[test]
fn what_cannot_run_says_where_and_why() {
    for (policies, cause) in [
        (format!("{REJECT}\n---\n{REJECT}"), "p.yaml:3: ModRule default/a is already defined at p.yaml:1"),
        (REJECT.replace("ModRule", "Modrule"), "did you mean ModRule of api.kubemod.io/v1beta1?"),
        (REJECT.replace("api.kubemod", "kubemod"), "did you mean ModRule of api.kubemod.io/v1beta1?"),
        (REJECT.replace("v1beta1", "v1"), "apiVersion: must be api.kubemod.io/v1beta1"),
        (
            REJECT.replace("match:", "matches:"),
            "is invalid:\n  spec.matches: unknown field; did you mean `match`?\n",
        ),
        (
            "{apiVersion: policies.kyverno.io/v1, kind: AuthorizingPolicy}".to_owned(),
            "Stile cannot run a AuthorizingPolicy",
        ),
        ("{apiVersion: v1, kind: ConfigMap}".to_owned(), "p.yaml: no policies found"),
        (String::new(), "p.yaml: no policies found"),
    ] {
        stile("apply examples/resources -p p.yaml", &[("p.yaml", &policies)], "").assert_could_not_run(cause);
    }
    for (arguments, cause) in [
        ("nowhere.yaml -p p.yaml", "nowhere.yaml: No such file"),
        ("- -p p.yaml", "there are no objects"),
        ("- -p -", "only one input can be `-`"),
        (
            "examples/resources -p p.yaml --old examples/resources/service.yaml",
            "--old has no Deployment named web",
        ),
    ] {
        stile(&format!("apply {arguments}"), &[("p.yaml", REJECT)], "").assert_could_not_run(cause);
    }
}

#[test]
fn a_link_that_leads_nowhere_is_an_error_in_every_command() {
    let quiet = "--bind-address 127.0.0.1 --secure-port 0 --metrics-bind-address 0";
    for (name, target) in
        [("team", "../gone"), ("team.d", "../gone"), ("b.yaml", "gone.yaml"), ("loop", "loop")]
    {
        let folder = tempfile::tempdir().unwrap();
        let link =
            |name: &str, target: &str| std::os::unix::fs::symlink(target, folder.path().join(name)).unwrap();
        std::fs::create_dir_all(folder.path().join("p/..2030")).unwrap();
        std::fs::write(folder.path().join("p/..2030/a.yaml"), REJECT).unwrap();
        std::fs::write(folder.path().join("pod.yaml"), "{apiVersion: v1, kind: Pod}").unwrap();
        // A mounted ConfigMap and the lock of an editor are no fault.
        link("p/..data", "..2030");
        link("p/a.yaml", "..data/a.yaml");
        link("p/.#a.yaml", "someone@host.1234");
        assert_eq!(run_in(folder.path(), "apply pod.yaml -p p", b"").status, 0);

        link(&format!("p/{name}"), target);
        for command in [
            "apply pod.yaml -p p",
            "apply p -p p/a.yaml",
            "apply pod.yaml -p p/a.yaml --cluster p",
            "explain pod.yaml -p p",
            "scan pod.yaml -p p",
            "lint p",
            "render p",
            "templates -p p",
            "test p",
            &format!("serve {quiet} -p p"),
        ] {
            let run = run_in(folder.path(), command, b"");
            let cause = format!("p/{name}: cannot follow this link to {target}: ");
            assert!(run.status == 2 && run.stderr.contains(&cause), "{command}: {run:#?}");
        }
    }
}

#[test]
fn an_input_may_rest_on_a_template_or_a_namespace_among_the_others() {
    let rule =
        "{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, spec: {type: Reject, match: [{select: $.x}]}}";
    let spec = json!({"parameters": {"type": "object"}, "template": rule});
    let template = json!({"apiVersion": "stile.dev/v1alpha1", "kind": "PolicyTemplate", "metadata": {"name": "t"}, "spec": spec});
    let instance =
        "{apiVersion: stile.dev/v1alpha1, kind: TemplatePolicy, metadata: {name: i}, spec: {template: t}}";
    let selected = "{resources: {kinds: [Pod], namespaceSelector: {matchLabels: {env: prod}}}}";
    let guard = format!(
        "{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: g}}, spec: {{rules: [
          {{name: r, match: {selected}, validate: {{failureAction: Enforce, message: in production, deny: {{}}}}}}]}}}}"
    );
    let namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {env: prod}}}";
    let template = template.to_string();
    let files = [
        ("t.json", &*template),
        ("i.yaml", instance),
        ("g.yaml", &guard),
        ("n.yaml", namespace),
        ("pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: a}}"),
    ];
    for (arguments, status, part) in [
        ("apply i.yaml -p g.yaml", 0, "TemplatePolicy default/i is not enforced until it fits its template"),
        (
            "explain i.yaml -p g.yaml",
            0,
            "TemplatePolicy default/i is not enforced until it fits its template",
        ),
        ("lint i.yaml", 1, "there is no template `t`"),
        ("apply t.json i.yaml -p g.yaml", 0, "kind: TemplatePolicy"),
        ("apply i.yaml -p g.yaml -p t.json", 0, "kind: TemplatePolicy"),
        ("apply i.yaml -p g.yaml --cluster t.json", 0, "kind: TemplatePolicy"),
        ("apply pod.yaml n.yaml -p g.yaml", 1, "in production"),
        ("scan pod.yaml n.yaml -p g.yaml", 1, "in production"),
        ("scan pod.yaml -p g.yaml", 1, "--cluster"),
    ] {
        let run = stile(arguments, &files, "");
        assert!(
            run.status == status && format!("{}{}", run.stdout, run.stderr).contains(part),
            "{arguments}: {run:#?}"
        );
        assert!(
            part != "kind: TemplatePolicy" || !run.stderr.contains("not enforced"),
            "{arguments}: {run:#?}"
        );
    }
}

#[test]
fn every_command_judges_with_the_defaults() {
    let policy = REJECT.replace("select: $.x", "select: $.spec.type, matchValue: ClusterIP");
    let suite = "{apiVersion: stile.dev/v1alpha1, kind: PolicyTest, policies: [p.yaml],
      cases: [{name: a, resource: s.yaml, expect: {allowed: true}}]}";
    let service = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}";
    for command in
        ["apply s.yaml -p p.yaml", "explain s.yaml -p p.yaml", "scan s.yaml -p p.yaml", "test t.yaml"]
    {
        let run = stile(command, &[("p.yaml", &policy), ("s.yaml", service), ("t.yaml", suite)], "");
        assert!(
            run.status == 1 && format!("{}{}", run.stdout, run.stderr).contains("default/a"),
            "{command}: {run:#?}"
        );
    }
}

#[test]
fn a_policy_for_another_version_is_not_passed_in_silence() {
    let rule = "{name: a, match: {resources: {kinds: [example.com/v2/Gear]}}, validate: {failureAction: Enforce, deny: {}}}";
    let policies = format!(
        "---\n{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: a}}, spec: {{rules: [{rule}]}}}}\n---\n{}",
        REJECT.replace(
            "{select: $.x}",
            "{select: $.kind, matchValue: Gear}, {select: $.apiVersion, matchValue: example.com/v2}"
        )
    );
    let run = |api_version: &str| {
        let gear = format!("{{apiVersion: {api_version}, kind: Gear, metadata: {{name: a}}}}");
        stile("apply - -p policies.yaml", &[("policies.yaml", &policies)], &gear)
    };
    let other = run("example.com/v1");
    assert_eq!(other.status, 0);
    for policy in ["ClusterPolicy a", "ModRule default/a"] {
        assert!(other.stderr.contains(&format!("{policy} is for Gear v2, and only a cluster")), "{other:?}");
    }
    for (api_version, status) in [("example.com/v2", 1), ("example.org/v1", 0)] {
        let run = run(api_version);
        assert_eq!((run.status, run.stderr.contains("convert")), (status, false), "{run:?}");
    }
}
