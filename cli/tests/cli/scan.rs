//! `stile scan` on files: what it finds, and its formats.

use serde_json::{Value, json};

use crate::{Run, stile};

const POLICIES: &str = r#"
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: owners
  annotations: {policies.kyverno.io/severity: High, policies.kyverno.io/category: Hygiene}
spec:
  rules:
    - name: owner
      match: {resources: {kinds: [ConfigMap, Namespace]}}
      validate: {failureAction: Audit, message: needs an owner, deny: {conditions: [{key: "{{request.object.metadata.labels.owner || ''}}", operator: Equals, value: ""}]}}
---
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicy
metadata: {name: first}
spec:
  resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: bad}]
  validateRules: [{targetOperations: [CREATE], cue: 'validate: {valid: false, reason: "not this one"}'}]
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: second, namespace: shop}
spec: {type: Reject, rejectMessage: "no {{ .Target.data.note }}", match: [{select: $.data.note}]}
---
apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: paint, namespace: shop}
spec:
  type: Patch
  match: [{select: $.data.note}]
  patch: [{op: add, path: /data/colour, value: red}]
"#;

const OBJECTS: &str = "
{apiVersion: v1, kind: ConfigMap, metadata: {name: good, namespace: shop, labels: {owner: a}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: bad, namespace: shop, uid: u1}, data: {note: way}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: exempt, namespace: kube-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
";

pub(crate) fn scan(policies: &str, objects: &str, flags: &str) -> Run {
    let files = [("policies.yaml", policies), ("objects.yaml", objects)];
    stile(&format!("scan objects.yaml -p policies.yaml {flags}"), &files, "")
}

pub(crate) fn scan_json(policies: &str, objects: &str, flags: &str) -> Value {
    let run = scan(policies, objects, &format!("-o json {flags}"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:#?}"))
}

/// `OBJECT OUTCOME POLICY` for each.
fn findings(result: &Value) -> Vec<String> {
    let of = |object: &Value| {
        let findings = object["findings"].as_array().unwrap().iter();
        Vec::from_iter(
            findings.map(|it| format!("{} {} {}", object["name"], it["outcome"], it["policy"]["name"])),
        )
    };
    result["objects"].as_array().unwrap().iter().flat_map(of).map(|line| line.replace('"', "")).collect()
}

pub(crate) fn kyverno(name: &str, settings: &str, kind: &str, rule: &str) -> String {
    let rules = format!("rules: [{{name: rule, match: {{resources: {{kinds: [{kind}]}}}}, {rule}}}]");
    let spec = format!("validationFailureAction: Enforce, {rules}, {settings}");
    format!(
        "---\n{{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n"
    )
}

fn mod_rule(name: &str, spec: &str) -> String {
    let spec = format!("match: [{{select: $.kind}}], {spec}");
    format!(
        "---\n{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n"
    )
}

#[test]
fn the_table_has_every_policy_and_a_summary() {
    let run = scan(POLICIES, OBJECTS, "");
    let want = "\
OUTCOME  OBJECT              POLICY                       RULE                   DETAIL
deny     ConfigMap shop/bad  ModRule shop/second          spec                   no way
deny     ConfigMap shop/bad  ClusterValidatePolicy first  spec.validateRules[0]  not this one
audit    ConfigMap shop/bad  ClusterPolicy owners         owner                  needs an owner
change   ConfigMap shop/bad  ModRule shop/paint           spec                   /data/colour
audit    Namespace shop      ClusterPolicy owners         owner                  needs an owner

POLICY                       DENY  ERROR  AUDIT  CHANGE
ClusterPolicy owners         0     0      2      0
ClusterValidatePolicy first  1     0      0      0
ModRule shop/paint           0     0      0      1
ModRule shop/second          1     0      0      0

NAMESPACE  DENY  ERROR  AUDIT  CHANGE
(cluster)  0     0      1      0
shop       2     0      1      1

Objects: 3 scanned, 2 with findings, 1 exempt
Findings: 2 deny, 0 error, 2 audit, 1 change
";
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (1, want, ""), "{}", run.stdout);
    assert_eq!(scan(POLICIES, OBJECTS, "-o summary").stdout, want.split_once("\n\n").unwrap().1);
}

#[test]
fn json_has_findings_diffs_and_counts() {
    let result = scan_json(POLICIES, OBJECTS, "");
    let bad = &result["objects"][0];
    assert_eq!((&bad["namespace"], &bad["uid"]), (&json!("shop"), &json!("u1")));
    assert_eq!(bad["findings"][3]["paths"], json!(["/data/colour"]));
    assert!(bad["diff"].as_str().unwrap().ends_with("   note: way\n+  colour: red\n"), "{bad}");
    assert_eq!(
        result["summary"]["byNamespace"]["shop"],
        json!({"deny": 2, "error": 0, "audit": 1, "change": 1})
    );
    assert_eq!(scan_json(POLICIES, OBJECTS, "--object-selector owner")["objects"], json!([]));
}

fn reports(policies: &str, objects: &str) -> Vec<Value> {
    let documents = stile_yaml::documents(&scan(policies, objects, "-o policyreport").stdout).unwrap();
    documents.into_iter().map(|document| document.value).collect()
}

#[test]
fn a_report_names_the_pod_security_controls_that_fail() {
    let policy = "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}, spec: {rules: [
        {name: r, match: {resources: {kinds: [Pod]}}, validate: {podSecurity: {level: baseline, version: v1.30}}}]}}";
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}, spec: {hostPID: true, hostIPC: true,
        containers: [{name: a, image: a, securityContext: {capabilities: {add: [BPF]}}}]}}";
    let properties = reports(policy, pod)[0]["results"][0]["properties"].take();
    assert_eq!(
        ["standard", "version", "controls", "controlsJSON"].map(|key| &properties[key]),
        [
            "baseline",
            "v1.30",
            "capabilities_baseline,hostNamespaces",
            r#"[{"ID":"capabilities_baseline","Name":"Capabilities"},{"ID":"hostNamespaces","Name":"Host Namespaces"}]"#
        ]
    );
}

#[test]
fn each_object_gets_a_policy_report() {
    let [good, bad, shop] = reports(POLICIES, OBJECTS).try_into().unwrap();
    assert_eq!(good["summary"], json!({"pass": 1, "fail": 0, "warn": 0, "error": 0, "skip": 0}));
    assert_eq!((&bad["kind"], &shop["kind"]), (&json!("PolicyReport"), &json!("ClusterPolicyReport")));
    let owner = json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "bad", "uid": "u1"}]);
    assert_eq!(
        (&bad["metadata"]["namespace"], &bad["metadata"]["ownerReferences"]),
        (&json!("shop"), &owner)
    );
    assert_eq!(bad["summary"], json!({"pass": 0, "fail": 3, "warn": 1, "error": 0, "skip": 0}));
    let mut audit = shop["results"][0].clone();
    assert!(audit["timestamp"].take()["seconds"].as_u64() > Some(0));
    let want = json!({"source": "stile", "policy": "owners", "rule": "owner", "result": "fail", "timestamp": null,
        "message": "needs an owner", "severity": "high", "category": "Hygiene", "scored": true,
        "properties": {"outcome": "audit", "policyKind": "ClusterPolicy"}});
    assert_eq!(audit, want);
}

#[test]
fn a_report_has_waivers_passes_and_the_severity_and_mode_of_an_instance() {
    let instance = "{apiVersion: stile.dev/v1alpha1, kind: ClusterTemplatePolicy, spec: {template: non-root}, \
        metadata: {name: non-root, annotations: {stile.dev/mode: warn, stile.dev/severity: high}}}";
    let waiver = "---\n{apiVersion: stile.dev/v1alpha1, kind: PolicyWaiver, metadata: {name: old}, \
        spec: {reason: a, policies: [{kind: ClusterPolicy, name: waived}], namespaces: ['*']}}";
    let named = |name| kyverno(name, "", "Pod", "validate: {pattern: {metadata: {name: a}}}");
    let policies = format!("---\n{instance}\n{}{}{waiver}", named("holds"), named("waived"));
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, securityContext: {runAsUser: 0}}]}}";
    let [report] = reports(&policies, pod).try_into().unwrap();
    let [warned, waived, passed] = report["results"].as_array().unwrap().as_slice() else {
        panic!("{report:#}")
    };
    assert_eq!(
        [&warned["result"], &warned["severity"], &warned["properties"]["mode"]],
        ["warn", "high", "warn"]
    );
    assert_eq!([&waived["result"], &waived["message"]], ["skip", "waived by PolicyWaiver old"]);
    assert_eq!([&passed["result"], &passed["policy"]], ["pass", "holds"]);
    assert_eq!(report["summary"], json!({"pass": 1, "fail": 0, "warn": 1, "error": 0, "skip": 1}));
    assert_eq!(scan_json(&policies, pod, "")["objects"][0]["findings"][0]["mode"], "warn");
    for format in ["table", "html"] {
        let run = scan(&policies, pod, &format!("-o {format}"));
        assert!(run.stdout.contains("ClusterTemplatePolicy non-root (warn mode)"), "{run:#?}");
    }
    scan(&policies.replace("high", "grave"), pod, "").assert_could_not_run("must be critical, high");
}

#[test]
fn a_report_is_capped_and_still_counts_everything() {
    let reject = format!("type: Reject, rejectMessage: {}", "é".repeat(5000));
    let policies: String = (0..60).map(|number| mod_rule(&format!("r{number}"), &reject)).collect();
    let [report] = reports(&policies, "{apiVersion: v1, kind: Pod, metadata: {name: a}}").try_into().unwrap();
    let kept = report["results"].as_array().unwrap().len();
    assert!(kept > 20 && report.to_string().len() < 34 << 10, "{kept}");
    assert_eq!(report["summary"]["fail"], 60);
    assert_eq!(report["metadata"]["annotations"]["stile.dev/omitted-results"], (60 - kept).to_string());
}

#[test]
fn the_page_needs_no_other_file() {
    let page = scan(POLICIES, OBJECTS, "-o html").stdout;
    assert_eq!(page.matches("<article").count(), 2);
    for part in
        ["<b>2</b> denials", "value=\"ModRule shop/paint\"", "<span class=\"added\">+  colour: red</span>"]
    {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(page.ends_with("</html>\n") && !["src=", "href=", "url("].iter().any(|link| page.contains(link)));
}

#[test]
fn the_text_of_objects_stays_text() {
    let text =
        "</pre></script><img src=x onerror=alert(1)>\"' {{x}} \u{1b}[2J\u{9b}31m\u{7f}\u{202e}\r\nforged";
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": text, "namespace": "shop"},
        "data": {"note": text}});
    let elsewhere =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "namespace": text}});
    let objects = format!("{object}\n{elsewhere}");
    for format in ["table", "summary", "json", "policyreport", "html"] {
        let output = scan(POLICIES, &objects, &format!("-o {format}")).stdout;
        assert!(output.contains("alert(1)") && !output.contains("\nforged"), "{output}");
        assert!(!output.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}', '\r']), "{format}: {output:?}");
    }
    assert_eq!(scan_json(POLICIES, &objects, "")["objects"][0]["name"], text);
    assert_eq!(reports(POLICIES, &objects)[0]["scope"]["name"], text);
    let page = scan(POLICIES, &objects, "-o html").stdout;
    assert!(!page.contains("<img") && !page.contains("\"' {") && page.matches("</script>").count() == 1);
}

#[test]
fn filters_narrow_the_scan() {
    for (flags, want) in [
        ("--kind namespaces", "shop"),
        ("--exclude-kind Namespace", "bad"),
        ("-n shop", "bad"),
        ("-n kube-system", "exempt"),
        ("--exclude-namespace shop", "shop"),
        ("--system-namespace shop", ""),
        ("--kind ConfigMap --namespace-selector !team --cluster objects.yaml", "bad"),
        ("--namespace-selector team --cluster objects.yaml", ""),
    ] {
        let result = scan_json(POLICIES, OBJECTS, flags);
        let names =
            result["objects"].as_array().unwrap().iter().map(|object| object["name"].as_str().unwrap());
        assert_eq!(String::from_iter(names), want, "{flags}");
    }
}

#[test]
fn the_exit_status_follows_the_findings_and_the_gaps() {
    for (flags, status) in [
        ("--kind Namespace", 0),
        ("--kind Namespace --fail-on change,audit", 1),
        ("--fail-on none", 0),
        ("--fail-on none --namespace-selector team", 0),
    ] {
        assert_eq!(scan(POLICIES, OBJECTS, flags).status, status, "{flags}");
    }
    // Of a Namespace that is not given, only the name is known.
    let elsewhere = OBJECTS.replace("{name: shop}", "{name: bank}");
    for (selector, status) in
        [("team", 2), ("kubernetes.io/metadata.name=shop", 1), ("team,kubernetes.io/metadata.name=x", 0)]
    {
        let flags = format!("--namespace-selector {selector}");
        assert_eq!(scan(POLICIES, &elsewhere, &flags).status, status, "{flags}");
    }
    for (flags, cause) in [
        ("-o html --kind Pods", "the files have no kind Pods"),
        ("-o json -n bank", "no object to scan"),
        ("--fail-on all", "must be deny, error"),
        ("--store-reports", "cannot be used with"),
    ] {
        scan(POLICIES, OBJECTS, flags).assert_could_not_run(cause);
    }
    stile("scan -p examples/policies", &[], "").assert_could_not_run("give it --kubeconfig");
}

#[test]
fn rules_that_need_a_request_are_named_and_left_out() {
    let deny = "validate: {allowExistingViolations: false, deny: {}}";
    let policies = kyverno("foreground", "background: false", "Pod", deny)
        + &kyverno("background", "admission: false", "Pod", deny)
        + &mod_rule("updates", "type: Reject, admissionOperations: [UPDATE]");
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}";
    assert_eq!(findings(&scan_json(&policies, pod, "")), ["a deny background"]);
    let want = "left out: ModRule default/updates: rule spec: it runs only on UPDATE\n\
        left out: ClusterPolicy foreground: rule rule: its policy keeps it out of background scans\n";
    assert_eq!(scan(&policies, pod, "").stderr, want);
}

#[test]
fn a_rule_error_is_a_finding_and_a_denial_if_it_fails_closed() {
    let rule =
        "validate: {deny: {conditions: [{key: '{{request.object.nothing}}', operator: Equals, value: a}]}}";
    let policies =
        kyverno("closed", "", "Pod", rule) + &kyverno("open", "failurePolicy: Ignore", "Pod", rule);
    let result = scan_json(&policies, "{apiVersion: v1, kind: Pod, metadata: {name: a}}", "");
    assert_eq!(findings(&result), ["a deny closed", "a error closed", "a error open"]);
    let error = &result["objects"][0]["findings"][2];
    assert!(error["rule"] == "rule" && error["message"].as_str().unwrap().contains("nothing"), "{error}");
}

#[test]
fn an_append_that_has_happened_is_no_change() {
    let append = |name: &str| {
        mod_rule(
            name,
            &format!("type: Patch, patch: [{{op: add, path: /spec/containers/-1, value: 'name: {name}'}}]"),
        )
    };
    // A ModRule appends to kubectl's copy as well.
    let copy =
        r#"annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec":{"containers":[]}}'}"#;
    let pod = |name: &str, containers: &str| {
        format!(
            "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, {copy}}}, spec: {{containers: [{containers}]}}}}\n"
        )
    };
    let pods = pod("both", "{name: app}, {name: log}, {name: proxy, imagePullPolicy: Always}")
        + &pod("one", "{name: app}, {name: log, imagePullPolicy: Always}");
    let too_many = "[{key: '{{length(request.object.spec.containers)}}', operator: GreaterThan, value: 3}]";
    let check = kyverno("few", "", "Pod", &format!("validate: {{deny: {{conditions: {too_many}}}}}"));
    let result = scan_json(&(append("log") + &append("proxy") + &check), &pods, "");
    assert_eq!(findings(&result), ["one change proxy"]);
    let added = result["objects"][0]["diff"].as_str().unwrap().lines().filter(|line| line.starts_with('+'));
    assert_eq!(Vec::from_iter(added), ["+  - name: proxy"]);
}
