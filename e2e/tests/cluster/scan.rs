//! `stile scan` on a cluster, and the reports that it stores.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stile_e2e::{local_command, stile_binary};

use crate::backend;
use crate::world::*;

crate::tests![
    five_thousand_objects_yield_exactly_the_planted_violations,
    a_kind_that_may_not_be_listed_is_reported,
    a_kind_is_read_in_the_versions_that_policies_name,
    a_custom_resource_is_read_in_the_version_that_is_named_or_else_preferred,
    reports_are_written_on_change_and_removed_when_stale,
    a_report_without_findings_gives_way,
    the_cron_job_of_the_chart_stores_reports: Only::Kind("the local control plane has no node to run a Job"),
];

const REPORT_CRDS: &str = "--filename config/chart/files/report-crds.yaml";

struct Scan {
    status: i32,
    result: Value,
    stderr: String,
    /// The most memory that the scan had resident, in KiB.
    peak_memory: u64,
}

/// Scans with `-o json`. The flags are split at spaces.
fn scan(kubeconfig: &Path, policies: Option<&str>, flags: &str) -> Scan {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let mut command = local_command(&stile_binary().unwrap());
    command.args(["scan", "-o", "json"]).args(flags.split_whitespace()).env("KUBECONFIG", kubeconfig);
    if let Some(policies) = policies {
        std::fs::write(path("policies.yaml"), yaml(policies)).unwrap();
        command.arg("-p").arg(path("policies.yaml"));
    }
    let file = |name| std::fs::File::create(path(name)).unwrap();
    let mut child = command.stdin(Stdio::null()).stdout(file("out")).stderr(file("err")).spawn().unwrap();
    let mut peak_memory = 0;
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        peak_memory = peak.map_or(peak_memory, |peak| peak.parse().unwrap());
        std::thread::sleep(Duration::from_millis(10));
    }
    let read = |name| std::fs::read_to_string(path(name)).unwrap();
    let (status, result) = (child.wait().unwrap().code().unwrap(), serde_json::from_str(&read("out")));
    Scan { status, result: result.unwrap_or_default(), stderr: read("err"), peak_memory }
}

impl Scan {
    /// `NAME VERSION OUTCOME POLICY` for each, sorted.
    fn findings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for object in self.result["objects"].as_array().unwrap_or_else(|| panic!("{}", self.stderr)) {
            for it in object["findings"].as_array().unwrap() {
                let parts = [&object["name"], &object["apiVersion"], &it["outcome"], &it["policy"]["name"]];
                lines.push(parts.map(|part| part.as_str().unwrap()).join(" "));
            }
        }
        lines.sort();
        lines
    }
}

/// A Kyverno Policy that fails the objects of these kinds that have a label.
fn forbidding(name: &str, action: &str, kinds: &str, label: &str) -> String {
    let matched = format!("{{resources: {{kinds: [{kinds}], selector: {{matchLabels: {{{label}: '*'}}}}}}}}");
    let message = format!("'{label} is {{{{request.object.metadata.labels.{label}}}}}'");
    let key = format!("'{{{{request.object.metadata.labels.{label}}}}}'");
    let deny = format!("{{conditions: [{{key: {key}, operator: Equals, value: '*'}}]}}");
    let rule = format!(
        "{{name: rule, match: {matched}, validate: {{failureAction: {action}, message: {message}, deny: {deny}}}}}"
    );
    format!(
        "{{apiVersion: kyverno.io/v1, kind: Policy, metadata: {{name: {name}}}, spec: {{rules: [{rule}]}}}}\n---\n"
    )
}

/// A kubeconfig that acts as a user with the rights of these flags of `kubectl create clusterrole`.
fn restricted(world: &World, rights: &[&str]) -> tempfile::NamedTempFile {
    let user = world.namespace();
    for (number, rights) in rights.iter().enumerate() {
        let role = format!("{user}-{number}");
        world.run(&format!("create clusterrole {role} {rights}"));
        world.run(&format!("create clusterrolebinding {role} --clusterrole {role} --user {user}"));
        world.run(&format!("label clusterrole/{role} clusterrolebinding/{role} test=scan"));
        let words: Vec<_> = rights.split([' ', ',']).collect();
        let question =
            format!("auth can-i {} {} --all-namespaces --as {user}", words[1], words[words.len() - 1]);
        world.eventually("the role to hold", || world.attempt(&question, "").succeeded);
    }
    let mut config: Value =
        serde_json::from_slice(&std::fs::read(world.kubectl.kubeconfig()).unwrap()).unwrap();
    config["users"][0]["user"]["as"] = user.into();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();
    file
}

fn remove_roles(world: &World) {
    world.run("delete clusterroles,clusterrolebindings --selector test=scan");
}

fn five_thousand_objects_yield_exactly_the_planted_violations(world: &mut World) {
    const OBJECTS: usize = 5000;
    const WRITERS: usize = 4;
    let mut planted = BTreeSet::new();
    let objects = Vec::from_iter((0..OBJECTS).map(|number| {
        let (name, mut labels) = (format!("item-{number}"), json!({"colour": "red"}));
        for (every, label, value, finding) in [
            (97, "banned", "x", "deny ban"),
            (101, "doubtful", "x", "audit doubt"),
            (103, "colour", "blue", "change paint"),
        ] {
            if number % every == 0 {
                labels[label] = value.into();
                planted.insert(format!("{name} v1 {finding}"));
            }
        }
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": labels},
            "data": {"number": number.to_string()}})
    }));
    std::thread::scope(|scope| {
        for items in objects.chunks(OBJECTS / WRITERS) {
            let (kubectl, list) =
                (&world.kubectl, json!({"apiVersion": "v1", "kind": "List", "items": items}));
            scope.spawn(move || {
                kubectl.run("create --validate=false -o name -f -", &list.to_string()).unwrap()
            });
        }
    });

    let policies = forbidding("ban", "Enforce", "ConfigMap", "banned")
        + &forbidding("doubt", "Audit", "ConfigMap", "doubtful")
        + &labelling("paint", "ConfigMap", "colour", "red");
    let started = Instant::now();
    // The selector leaves out the ConfigMap that a full cluster puts in every namespace.
    let flags = format!("-n {} --object-selector colour", world.namespace());
    let scan = scan(world.kubectl.kubeconfig(), Some(&policies), &flags);
    println!(
        "scanned {OBJECTS} objects in {:.1?}, with a peak of {} MiB",
        started.elapsed(),
        scan.peak_memory >> 10
    );
    world.run(&format!("delete --raw /api/v1/namespaces/{}/configmaps", world.namespace()));

    assert_eq!(scan.findings(), Vec::from_iter(planted));
    assert_eq!((scan.status, &scan.result["summary"]["scanned"]), (1, &json!(OBJECTS)));
    assert!(scan.stderr.lines().all(|line| line.starts_with("note: using ")), "{}", scan.stderr);
    assert!((1..100 << 10).contains(&scan.peak_memory), "{} KiB", scan.peak_memory);
}

fn a_kind_that_may_not_be_listed_is_reported(world: &mut World) {
    world.create(&config_map("name: a, labels: {doubtful: x}"));
    let kubeconfig = restricted(world, &["--verb list --resource configmaps"]);
    let policies = forbidding("doubt", "Audit", "ConfigMap, Secret", "doubtful");
    let flags = format!("-n {}", world.namespace());
    let partial = scan(kubeconfig.path(), Some(&policies), &flags);
    let narrowed = scan(kubeconfig.path(), Some(&policies), &format!("{flags} --kind cm"));
    remove_roles(world);

    assert_eq!((partial.status, partial.findings()), (2, vec!["a v1 audit doubt".to_owned()]));
    let [gap] = partial.result["summary"]["gaps"].as_array().unwrap().as_slice() else {
        panic!("{}", partial.stderr)
    };
    assert_has(
        gap.as_str().unwrap(),
        &format!("cannot list secrets in {}: secrets is forbidden", world.namespace()),
    );
    assert_has(&partial.stderr, gap.as_str().unwrap());
    assert_eq!((narrowed.status, narrowed.findings()), (0, partial.findings()));
    for (flags, cause) in
        [("--kind Nothing", "stores no kind Nothing"), ("-n nowhere", "has no namespace nowhere")]
    {
        let refused = scan(world.kubectl.kubeconfig(), Some(&policies), flags);
        assert_eq!((refused.status, refused.result), (2, Value::Null));
        assert_has(&refused.stderr, cause);
    }
}

fn a_kind_is_read_in_the_versions_that_policies_name(world: &mut World) {
    world.create(
        "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: a, labels: {doubtful: x}},
        spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}",
    );
    let selectors = "resourceSelectors: [{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler}]";
    let rules = "overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/a, value: b}]}}]";
    let policies = forbidding("any", "Audit", "HorizontalPodAutoscaler", "doubtful")
        + &forbidding("old", "Audit", "autoscaling/v1/HorizontalPodAutoscaler", "doubtful")
        + &forbidding("absent", "Audit", "autoscaling/v9/HorizontalPodAutoscaler", "doubtful")
        + &kinitiras("OverridePolicy", "label", &format!("{selectors}, {rules}"));
    let scan = scan(world.kubectl.kubeconfig(), Some(&policies), &format!("-n {}", world.namespace()));
    world.run("delete hpa a");
    let want = ["a autoscaling/v1 audit old", "a autoscaling/v1 change label", "a autoscaling/v2 audit any"];
    assert_eq!(scan.findings(), want);
    assert_has(&scan.stderr, "absent: rule rule: the cluster stores no kind or version that it is for");
}

fn a_custom_resource_is_read_in_the_version_that_is_named_or_else_preferred(world: &mut World) {
    // The group prefers v10, which is neither the first or last by name nor the one that is stored. Only Cogs have it.
    for (kind, plural, versions) in
        [("Cog", "cogs", ["v1", "v10", "v2"]), ("Shaft", "shafts", ["v1", "v2", "v3beta1"])]
    {
        let versions = versions.map(|name| {
            json!({"name": name, "served": true, "storage": name == "v1",
                "schema": {"openAPIV3Schema": {"type": "object"}}})
        });
        let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{plural}.scan.example.com")},
            "spec": {"group": "scan.example.com", "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                "versions": versions}});
        world.create(&crd.to_string());
        let object = format!(
            "{{apiVersion: scan.example.com/v1, kind: {kind}, metadata: {{name: {plural}, labels: {{doubtful: x}}}}}}"
        );
        world.eventually("the CRD", || world.attempt("create -f -", &yaml(&object)).succeeded);
    }
    let rejecting = |name: &str, version: &str| {
        mod_rule(
            &format!("name: {name}"),
            &format!("type: Reject, match: [{{select: $.kind, matchValue: Cog}}, {version}]"),
        )
    };
    for (policy, want) in [
        (forbidding("p", "Audit", "Cog", "doubtful"), "cogs scan.example.com/v10 audit p"),
        (forbidding("p", "Audit", "Shaft", "doubtful"), "shafts scan.example.com/v2 audit p"),
        (
            forbidding("p", "Audit", "scan.example.com/v3beta1/Shaft", "doubtful"),
            "shafts scan.example.com/v3beta1 audit p",
        ),
        (rejecting("p", "{select: $.metadata.name}"), "cogs scan.example.com/v10 deny p"),
        (
            rejecting("p", "{select: $.apiVersion, matchValue: scan.example.com/v1}"),
            "cogs scan.example.com/v1 deny p",
        ),
        // No search of the rule's text would find the version in these.
        (
            rejecting("p", r#"{select: '"scan.example.com/v2" == $.apiVersion'}"#),
            "cogs scan.example.com/v2 deny p",
        ),
        (
            rejecting("p", r#"{select: '$["apiVersion"]', matchValue: scan.example.com/v1}"#),
            "cogs scan.example.com/v1 deny p",
        ),
        (rejecting("p", "{select: $.apiVersion, matchRegex: 'v2$'}"), "cogs scan.example.com/v2 deny p"),
        (
            rejecting("p", r#"{select: '$.apiVersion == "scan.example.com/v1"', negate: true}"#),
            "cogs scan.example.com/v10 deny p",
        ),
        (
            rejecting("p", r#"{select: '!($.apiVersion == "scan.example.com/v1")'}"#),
            "cogs scan.example.com/v10 deny p",
        ),
    ] {
        let scan = scan(world.kubectl.kubeconfig(), Some(&policy), &format!("-n {}", world.namespace()));
        assert_eq!(scan.findings(), [want], "{policy}");
    }
    world.run("delete crd cogs.scan.example.com shafts.scan.example.com");
}

/// The reports of the test's namespace, by the name of their object.
fn reports(world: &World) -> serde_json::Map<String, Value> {
    let list = world.get("policyreports");
    let items = list["items"].as_array().unwrap().iter();
    items.map(|report| (report["scope"]["name"].as_str().unwrap().to_owned(), report.clone())).collect()
}

fn reports_are_written_on_change_and_removed_when_stale(world: &mut World) {
    let admin = world.kubectl.kubeconfig().to_owned();
    let store = |kubeconfig: &Path, flags: &str| {
        let scan = scan(kubeconfig, None, &format!("--store-reports {flags}"));
        let count = |what: &str| scan.result["summary"]["reports"][what].as_u64().expect(&scan.stderr);
        (scan.status, ["created", "updated", "unchanged", "removed"].map(count))
    };
    assert_has(&scan(&admin, None, "--store-reports").stderr, "the cluster has no CRD for them");
    world.run(&format!("apply --server-side {REPORT_CRDS}"));
    world.eventually("the CRDs", || world.attempt("get polr,cpolr", "").succeeded);
    // One has Stile's label, and the other a name like Stile's.
    for (name, manager) in [("theirs", "stile"), ("stile-theirs", "other")] {
        let metadata = json!({"name": name, "labels": {"app.kubernetes.io/managed-by": manager}});
        let report = json!({"apiVersion": "wgpolicyk8s.io/v1alpha2", "kind": "PolicyReport", "metadata": metadata,
            "scope": {"apiVersion": "v1", "kind": "ConfigMap", "name": name}});
        world.create(&report.to_string());
    }
    let theirs = reports(world);
    let [a, _, _] = ["a", "b", "c"]
        .map(|name| world.create(&config_map(&format!("name: {name}, labels: {{doubtful: x}}"))));
    world.enforce(&forbidding("doubt", "Audit", "ConfigMap", "doubtful"));

    assert_eq!(scan(&admin, None, "").findings().len(), 3);
    assert_eq!(reports(world), theirs, "nothing is written without the flag");
    let started = Instant::now();
    assert_eq!(store(&admin, "--max-reports 2 --writes-per-second 1"), (2, [2, 0, 0, 0]));
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert_eq!(store(&admin, ""), (0, [1, 0, 2, 0]));
    let first = reports(world);
    assert_eq!(first["a"]["metadata"]["ownerReferences"][0]["uid"], a["metadata"]["uid"]);
    assert_eq!(first["a"]["results"][0]["message"], "doubtful is x");
    assert_eq!(store(&admin, ""), (0, [0, 0, 3, 0]));
    assert_eq!(reports(world), first);

    let kubeconfig = restricted(
        world,
        &[
            "--verb list,delete --resource policyreports,clusterpolicyreports",
            "--verb list --resource modrules,op,cop,cvp,cpol,pol,policyexceptions,policytemplates,templatepolicies,clustertemplatepolicies,policywaivers",
            "--verb list --resource ccleanpol,cleanpol,dpol,ndpol,gpol,ngpol,gctxentry,vpol,nvpol,mpol,nmpol,ivpol,nivpol,policyexceptions.policies.kyverno.io",
        ],
    );
    let blind = store(kubeconfig.path(), "");
    remove_roles(world);
    assert_eq!(blind, (2, [0, 0, 0, 0]), "the reports of a kind that cannot be listed stay");

    world.run("label configmap a doubtful-");
    world.run("label configmap b doubtful=y --overwrite");
    assert_eq!(store(&admin, ""), (0, [0, 1, 1, 1]));
    let second = reports(world);
    assert_eq!((second.get("a"), &second["c"]), (None, &first["c"]));
    assert_eq!(second["b"]["results"][0]["message"], "doubtful is y");

    world.run("delete pol doubt");
    assert_eq!(store(&admin, ""), (0, [0, 0, 0, 2]));
    assert_eq!(reports(world), theirs);
    world.run(&format!("delete {REPORT_CRDS}"));
}

fn a_report_without_findings_gives_way(world: &mut World) {
    world.run(&format!("apply --server-side {REPORT_CRDS}"));
    world.eventually("the CRDs", || world.attempt("get polr,cpolr", "").succeeded);
    for (name, label) in [("a", "fine"), ("b", "fine"), ("c", "x"), ("d", "fine")] {
        world.create(&config_map(&format!("name: {name}, labels: {{doubtful: {label}}}")));
    }
    world.enforce(&forbidding("doubt", "Audit", "ConfigMap", "doubtful").replace("value: '*'", "value: x"));
    let store = || {
        let scan = scan(world.kubectl.kubeconfig(), None, "--store-reports --max-reports 2");
        let count = |what: &str| scan.result["summary"]["reports"][what].as_u64().expect(&scan.stderr);
        (scan.status, ["created", "unchanged", "removed", "withoutRoom"].map(count))
    };
    assert_eq!(store(), (0, [3, 0, 1, 2]));
    assert_eq!(store(), (0, [0, 2, 0, 2]));
    let stored = reports(world);
    assert_eq!(
        [&stored["a"]["results"][0]["result"], &stored["c"]["results"][0]["result"]],
        ["pass", "fail"]
    );
    world.run(&format!("delete {REPORT_CRDS}"));
}

fn the_cron_job_of_the_chart_stores_reports(world: &mut World) {
    world.create(&config_map("name: a, labels: {doubtful: x}"));
    // The ModRule names no kinds, so the Job lists all of KubeMod's that are not excluded.
    let unselective = mod_rule("name: never", "type: Reject, match: [{select: $.nothing}]");
    world.enforce(&(forbidding("doubt", "Audit", "ConfigMap", "doubtful") + &unselective));
    let system = world.kubectl.in_namespace("stile-system").unwrap();
    let run = |arguments: &str| system.run(arguments, "").unwrap();
    let (values, servers) =
        (tempfile::NamedTempFile::new().unwrap(), "get pods -l app.kubernetes.io/name=stile -o name");
    // The schedule is a leap day's midnight, so that the only Job is the test's.
    std::fs::write(&values, "scan: {enabled: true, crds: true, schedule: '0 0 29 2 *'}").unwrap();
    backend::deploy(&world.kubectl, &format!("--values {}", values.path().display())).unwrap();
    world.eventually("the CRDs", || world.attempt("get polr,cpolr", "").succeeded);

    run("create job scan-now --from cronjob/stile-scan");
    let outcome = || run("get job scan-now -o jsonpath={.status.succeeded}/{.status.failed}");
    let ended =
        stile_e2e::wait_for("the Job to end", || Ok(Some(outcome()).filter(|outcome| outcome != "/")));
    let log = system.attempt("logs job/scan-now", "").unwrap();
    let (stored, selected) = (reports(world), run(servers));
    let may_read_secrets =
        world.attempt("auth can-i list secrets --as system:serviceaccount:stile-system:stile-scan", "");

    // Before any assertion, since the other tests take every Pod of this namespace for a replica.
    run("delete job scan-now --cascade=foreground");
    backend::deploy(&world.kubectl, "").unwrap();
    world.run(&format!("delete {REPORT_CRDS}"));
    world.stile.wait_until_ready().unwrap();

    assert_eq!(ended.ok().as_deref(), Some("1/"), "{log:?}");
    assert_has(&log.stdout, "Reports: 1 created");
    assert_eq!(stored["a"]["results"][0]["message"], "doubtful is x");
    assert!(selected.contains("pod/stile-") && !selected.contains("scan-now"), "{selected}");
    assert_eq!(may_read_secrets.stdout.trim(), "no");
    assert_eq!(
        run("get cronjobs,serviceaccounts,clusterroles -l app.kubernetes.io/name=stile-scan -o name"),
        ""
    );
}
