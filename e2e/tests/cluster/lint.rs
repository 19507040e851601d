//! `stile lint` and `kubectl apply` say the same of a policy, and `stile lint` can read a cluster's.

use serde_json::{Value, json};
use stile_e2e::{Output, local_command, stile_binary};

use crate::world::*;

crate::tests![
    kubectl_apply_gives_the_warnings_of_lint,
    lint_tells_which_stored_policies_would_run,
    lint_counts_the_stored_policies_of_other_kinds
];

fn lint(arguments: &[&std::ffi::OsStr]) -> Output {
    local_command(&stile_binary().unwrap()).arg("lint").args(arguments).output().unwrap().into()
}

fn with_any_operation(name: &str) -> String {
    let rule =
        "{targetOperations: ['*'], overriders: {plaintext: [{op: add, path: /metadata/labels/a, value: b}]}}";
    let selector = "{apiVersion: v1, kind: ConfigMap, name: none}";
    kinitiras(
        "ClusterOverridePolicy",
        name,
        &format!("resourceSelectors: [{selector}], overrideRules: [{rule}]"),
    )
}

fn kubectl_apply_gives_the_warnings_of_lint(world: &mut World) {
    let patch = "[{op: add, path: /spec/containers/-, value: '{name: a}'}, {op: add, path: /metadata/labels/a, value: '1'}]";
    let merge = "{patchStrategicMerge: {spec: {initContainers: [{name: a, image: a}]}}}";
    let policies = [
        mod_rule(
            "name: a",
            &format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], patch: {patch}"),
        ),
        with_any_operation("b"),
        kyverno(
            "Policy",
            "c",
            &format!("{{name: a, match: {{resources: {{kinds: [Servcie]}}}}, mutate: {merge}}}"),
        ),
    ]
    .concat();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, yaml(&policies)).unwrap();
    let report: Value =
        serde_json::from_str(&lint(&[file.path().as_ref(), "-ojson".as_ref()]).stdout).unwrap();
    let text = |problem: &Value, key: &str| problem[key].as_str().unwrap().to_owned();
    let line = |each| {
        format!("Warning: {}: {} [{}]", text(each, "field"), text(each, "message"), text(each, "code"))
    };
    let mut offline: Vec<_> = report["problems"].as_array().unwrap().iter().map(line).collect();
    let mut online: Vec<_> = world.enforce(&policies).lines().map(str::to_owned).collect();
    offline.sort();
    online.sort();
    assert_eq!(online, offline);
    for code in ["not-a-string", "difference", "never-matches"] {
        assert_has(&online.concat(), &format!("[{code}]"));
    }
    assert_has(&world.wait_for_warnings("modrule a"), "[not-a-string]");
}

fn lint_tells_which_stored_policies_would_run(world: &mut World) {
    world.enforce(&[labelling("sound", "ConfigMap", "a", "b"), with_any_operation("woken")].concat());
    let kubeconfig = world.kubectl.kubeconfig().to_owned();
    let lint =
        |format: &str| lint(&["--kubeconfig".as_ref(), kubeconfig.as_ref(), "-o".as_ref(), format.as_ref()]);
    assert!(lint("text").succeeded);

    world.smuggle(&mod_rule("name: bad", "type: Reject, match: [{select: '$.kind === 1'}]"));
    let (text, namespace) = (lint("text"), world.namespace());
    assert!(!text.succeeded && text.stderr.is_empty(), "{text:?}");
    assert_has(&text.stdout, "spec.match[0].select: 1:8: unknown operator `===`");
    assert_has(
        &text.stdout,
        &format!("refused  ModRule {namespace}/bad\nruns     ModRule {namespace}/sound\n"),
    );
    assert_has(&text.stdout, "differs  ClusterOverridePolicy woken\n");
    let summary = json!({"policies": 3, "runs": 1, "differs": 1, "refused": 1, "errors": 1, "warnings": 1});
    assert_eq!(serde_json::from_str::<Value>(&lint("json").stdout).unwrap()["summary"], summary);
}

fn lint_counts_the_stored_policies_of_other_kinds(world: &mut World) {
    let crd = |group: &str, kind: &str, plural: &str, scope: &str| {
        let schema = json!({"openAPIV3Schema": {"type": "object"}});
        let version =
            |name: &str| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema});
        let names = json!({"kind": kind, "plural": plural});
        let spec = json!({"group": group, "scope": scope, "names": names, "versions": [version("v1"), version("v1beta1")]});
        let metadata = json!({"name": format!("{plural}.{group}")});
        let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec});
        (
            format!("---\n{crd}\n"),
            format!("---\n{{apiVersion: {group}/v1, kind: {kind}, metadata: {{name: a}}}}\n"),
        )
    };
    let (crds, objects): (String, String) = [
        crd("policies.kyverno.io", "AuthorizingPolicy", "authorizingpolicies", "Cluster"),
        crd(
            "policies.kyverno.io",
            "NamespacedAuthorizingPolicy",
            "namespacedauthorizingpolicies",
            "Namespaced",
        ),
        crd("kyverno.io", "UpdateRequest", "updaterequests", "Namespaced"),
    ]
    .into_iter()
    .unzip();
    world.kubectl.run("create -f -", &crds).unwrap();
    world.wait_for_crds();
    world.eventually("the kinds to be served", || world.attempt("apply -f -", &objects).succeeded);
    world.enforce(&labelling("sound", "ConfigMap", "a", "b"));

    let output = lint(&["--kubeconfig".as_ref(), world.kubectl.kubeconfig().as_ref()]);
    world.kubectl.run("delete -f -", &crds).unwrap();
    assert!(!output.succeeded, "{output:?}");
    assert_has(&output.stdout, "Stile cannot run a AuthorizingPolicy of policies.kyverno.io/v1\n");
    assert_has(
        &output.stdout,
        &format!(
            "refused  AuthorizingPolicy a\nrefused  NamespacedAuthorizingPolicy {}/a\n",
            world.namespace()
        ),
    );
    assert_has(&output.stdout, "3 policies: 1 would run, 0 would run with a difference, 2 would be refused");
}
