mod api_server;
mod property;
mod selections;

use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_cluster::discovery::{Served, Subresource};
use stile_dialect::Settings;

use super::needs::NamespaceSet;
use super::*;

fn discovery() -> Discovery {
    let served = [
        ("", "events", "Event", true),
        ("", "nodes", "Node", false),
        ("", "pods", "Pod", true),
        ("api.kubemod.io", "modrules", "ModRule", true),
        ("apiextensions.k8s.io", "customresourcedefinitions", "CustomResourceDefinition", false),
        ("coordination.k8s.io", "leases", "Lease", true),
        ("example.com", "widgets", "Widget", true),
    ];
    let served = served.map(|(group, plural, kind, is_namespaced)| Served {
        group: group.into(),
        versions: vec!["v1".into()],
        names: Vec::new(),
        plural: plural.into(),
        kind: kind.into(),
        is_namespaced,
        subresources: ["ephemeralcontainers", "status"]
            .iter()
            .filter(|name| plural == "pods" || **name == "status")
            .map(|name| Subresource {
                version: "v1".into(),
                path: format!("{plural}/{name}"),
                kind: kind.into(),
            })
            .collect(),
    });
    Discovery { served: served.into(), ..Discovery::default() }
}

fn load(policies: &[String]) -> PolicySet {
    PolicySet::new(policies.iter().map(|text| {
        let object = stile_yaml::documents(text).unwrap().remove(0).value;
        let kind = PolicyKind::ALL.into_iter().find(|kind| object["kind"] == kind.name()).unwrap();
        stile_interrupter::load(kind, &object, &Settings::default(), &Default::default())
            .unwrap()
            .policies
            .remove(0)
    }))
}

fn coverage_of(set: &PolicySet, discovery: &Discovery, other_mutators: &OtherMutators) -> Coverage {
    Coverage::of(set, discovery, other_mutators, &["kube-system".to_owned()].into(), crate::Presence::Alone)
}

fn coverage(policies: &[String]) -> Coverage {
    coverage_of(&load(policies), &discovery(), &OtherMutators::default())
}

fn entries(stage: Stage, coverage: &Coverage) -> Vec<Value> {
    let options = WebhookOptions {
        endpoint: Endpoint::Url("https://stile.example/".into()),
        system_namespace: stile_dialect::DEFAULT_SYSTEM_NAMESPACE.to_owned(),
        namespace_selector: Vec::new(),
        flags: Vec::new(),
        kinds: PolicyKind::ALL.into(),
        presence: crate::Presence::Alone,
        exempt_namespaces: BTreeSet::new(),
        reinvokes: None,
        timeout_seconds: 10,
    };
    Entries { stage, options: &options, ca_bundle: "", prefix: "" }.for_coverage(coverage)
}

fn mutating_entries(policies: &[String]) -> Vec<Value> {
    let mut entries = entries(Stage::Mutate, &coverage(policies));
    assert_eq!(entries.pop().unwrap()["name"], "generation.stile.dev");
    entries
}

/// One line for each entry of the mutating configuration.
fn mutating(policies: &[String]) -> Vec<String> {
    let entries = mutating_entries(policies);
    let line = |entry: &Value| {
        let expression = &entry["namespaceSelector"]["matchExpressions"][0];
        let resources: Vec<_> =
            entry["rules"].as_array().unwrap().iter().map(|rule| rule["resources"].to_string()).collect();
        let line = format!(
            "{} {} {} {}",
            entry["failurePolicy"],
            expression["operator"],
            expression["values"],
            resources.concat()
        );
        line.replace('"', "")
    };
    entries.iter().map(line).collect()
}

fn mod_rule(namespace: &str, select: &str, extra: &str) -> String {
    format!(
        "{{kind: ModRule, metadata: {{name: a, namespace: {namespace}}}, spec: {{type: Patch, {extra}
          match: [{{select: '{select}'}}], patch: [{{op: remove, path: /a}}]}}}}"
    )
}

fn overriding(kind: &str, metadata: &str, selectors: &str) -> String {
    format!(
        "{{kind: {kind}, metadata: {{name: a, {metadata}}}, spec: {{resourceSelectors: [{selectors}],
          overrideRules: [{{overriders: {{plaintext: [{{op: remove, path: /a}}]}}}}]}}}}"
    )
}

const PODS: &str = r#"$.kind == "Pod""#;

#[test]
fn the_strictest_policy_of_each_namespace_decides_and_entries_never_overlap() {
    let tenant = overriding("OverridePolicy", "namespace: bank", "{apiVersion: v1, kind: Pod}");
    assert_eq!(
        mutating(&[tenant.clone(), mod_rule("bank", PODS, ""), mod_rule("shop", PODS, "")]),
        ["Fail In [bank] [pods]", "Ignore In [shop] [pods]"]
    );
    assert_eq!(
        mutating(&[tenant, mod_rule("kubemod-system", PODS, "targetNamespaceRegex: '^s',")]),
        ["Fail In [bank] [pods]", "Ignore NotIn [bank,kube-system] [pods]"]
    );
}

#[test]
fn a_namespace_is_called_once_if_a_policy_there_cannot_bear_twice() {
    let removing = overriding("OverridePolicy", "namespace: bank", "{apiVersion: v1, kind: Pod}");
    let setting = removing.replace("op: remove", "op: add").replace("bank", "shop");
    let entries = mutating_entries(&[
        removing,
        setting,
        mod_rule("kubemod-system", PODS, "targetNamespaceRegex: '.*',"),
    ]);
    let line = |entry: &Value| {
        format!(
            "{} {}",
            entry["reinvocationPolicy"], entry["namespaceSelector"]["matchExpressions"][0]["values"]
        )
    };
    let lines: Vec<_> = entries.iter().map(|entry| line(entry).replace('"', "")).collect();
    assert_eq!(lines, ["IfNeeded [shop]", "Never [bank]", "IfNeeded [bank,kube-system,shop]"]);
}

#[test]
fn a_long_list_widens_only_what_fails_open() {
    let tenants = (0..201).map(|number| mod_rule(&format!("team-{number}"), PODS, ""));
    let strict = overriding("OverridePolicy", "namespace: bank", "{apiVersion: v1, kind: Pod}");
    assert_eq!(
        mutating(&tenants.chain([strict]).collect::<Vec<_>>()),
        ["Fail In [bank] [pods]", "Ignore NotIn [bank,kube-system] [pods]"]
    );
}

#[test]
fn wildcards_spare_what_a_cluster_needs_to_recover() {
    assert_eq!(
        mutating(&[overriding("ClusterOverridePolicy", "", "")]),
        ["Fail NotIn [kube-system] [pods][widgets]", "Fail NotIn [kube-system] [customresourcedefinitions]"]
    );
    assert_eq!(mutating(&[mod_rule("shop", "$.spec", "")]), ["Ignore In [shop] [pods]"]);
}

#[test]
fn nodes_fail_closed_only_on_request() {
    let nodes =
        |metadata| mutating(&[overriding("ClusterOverridePolicy", metadata, "{apiVersion: v1, kind: Node}")]);
    assert_eq!(nodes(""), ["Ignore NotIn [kube-system] [nodes]"]);
    assert_eq!(nodes("annotations: {stile.dev/failure-policy: Fail}"), ["Fail NotIn [kube-system] [nodes]"]);
}

#[test]
fn bindings_are_hooked_only_where_a_rule_reads_the_node() {
    assert_eq!(coverage(&[mod_rule("shop", "$.syntheticRefs.namespace", "")]).bindings, None);
    let readers = [mod_rule("shop", "$.syntheticRefs.node.spec", ""), mod_rule("bank", "$.spec", "")];
    assert_eq!(coverage(&readers).bindings, Some(NamespaceSet::Only(["shop".to_owned()].into())));
}

#[test]
fn a_policy_that_cannot_be_called_is_told_why() {
    let note = |policy| coverage(&[policy]).notes.into_values().collect::<String>();
    assert_eq!(note(mod_rule("shop", PODS, "")), "");
    assert_eq!(note(mod_rule("shop", r#"$.kind == "Gadget""#, "")), "the cluster has no kind Gadget yet");
    assert!(note(mod_rule("kube-system", PODS, "")).starts_with("it never runs"));
    let malformed = overriding("ClusterOverridePolicy", "", "{apiVersion: v1, kind: Pod, namespace: 'a b'}");
    assert!(note(malformed).starts_with("it never runs"));
}

fn cluster_policy(rules: &str) -> String {
    format!("{{kind: ClusterPolicy, metadata: {{name: a}}, spec: {{background: false, rules: [{rules}]}}}}")
}

/// The resources and operations of each group of a stage, with whether it fails closed.
fn calls(stage: Stage, policies: &[String]) -> Vec<String> {
    let groups = coverage(policies).groups.remove(&stage).unwrap_or_default();
    let line = |(group, calls): (&super::coverage::Group, &super::coverage::Calls)| {
        let calls = calls.iter().map(|((_, _, resource), operations)| format!(" {resource} {operations:?}"));
        format!("{}:{}", if group.need.fails_closed { "Fail" } else { "Ignore" }, calls.collect::<String>())
    };
    groups.iter().map(line).collect()
}

#[test]
fn each_rule_registers_its_own_kinds_and_an_audit_fails_open() {
    let policy = [cluster_policy(
        "{name: a, match: {resources: {kinds: [Pod], operations: [UPDATE]}}, mutate: {patchStrategicMerge: {a: b}}},
        {name: b, match: {resources: {kinds: [Widget/status]}}, validate: {pattern: {a: b}}},
        {name: c, match: {resources: {kinds: [Pod/exec]}}, validate: {failureAction: Enforce, deny: {}}}",
    )];
    assert_eq!(calls(Stage::Mutate, &policy), ["Fail: pods {Update} pods/ephemeralcontainers {Update}"]);
    assert_eq!(
        calls(Stage::Validate, &policy),
        ["Ignore: widgets/status {Create, Update}", "Fail: pods/exec {Connect}"]
    );
}

#[test]
fn a_wildcard_kind_spares_what_a_cluster_needs() {
    let rule = "{name: a, match: {resources: {kinds: ['*'], operations: [CREATE]}}, mutate: {patchStrategicMerge: {a: b}}}";
    assert_eq!(
        calls(Stage::Mutate, &[cluster_policy(rule)]),
        ["Fail: pods {Create} widgets {Create}", "Fail: customresourcedefinitions {Create}"]
    );
}

/// An instance of a built-in mutation of new Pods.
fn instance(metadata: &str, matching: &str) -> String {
    let kind = if metadata.contains("namespace:") { "TemplatePolicy" } else { "ClusterTemplatePolicy" };
    format!(
        "{{kind: {kind}, metadata: {{name: a, {metadata}}},
          spec: {{template: pull-secrets, parameters: {{secrets: [a]}}, match: {{{matching}}}}}}}"
    )
}

/// The failure policy, the selectors and the conditions of each mutating entry.
fn selected(policies: &[String]) -> Vec<String> {
    let line = |entry: &Value| {
        let tests = ["namespaceSelector", "objectSelector"].map(|key| {
            let selector = serde_json::from_value(entry[key].clone()).unwrap();
            let tests = stile_engine::model::LabelTest::from_selector(&selector).unwrap();
            Vec::from_iter(tests.iter().map(ToString::to_string)).join(", ")
        });
        let conditions = entry["matchConditions"].as_array().into_iter().flatten();
        let conditions: String = conditions.map(|it| it["expression"].as_str().unwrap()).collect();
        format!("{} [{}] [{}] {conditions}", entry["failurePolicy"].as_str().unwrap(), tests[0], tests[1])
            .replace("kubernetes.io/metadata.", "")
            .replace("request.namespace", "N")
            .trim()
            .to_owned()
    };
    mutating_entries(policies).iter().map(line).collect()
}

#[test]
fn a_match_lists_its_namespaces_less_the_excluded() {
    assert_eq!(
        selected(&[instance("", "namespaces: [a, b-dev, c, d-], excludeNamespaces: [c, '*-dev']")]),
        ["Fail [name in (a)] []"]
    );
}

#[test]
fn matches_that_share_an_entry_keep_what_holds_for_both() {
    let both = |env: &str, app: &str, excluded: &str| {
        let selectors = format!(
            "namespaceSelector: {{matchLabels: {{env: {env}}}}}, objectSelector: {{matchLabels: {{{app}}}}}"
        );
        instance("", &format!("namespaces: ['{env}-*'], excludeNamespaces: [{excluded}], {selectors}"))
    };
    assert_eq!(
        selected(&[
            both("a", "app: db, tier: x", "c, d, 'e*', 'f*', g-"),
            both("b", "app: web", "d, 'e*', g-")
        ]),
        ["Fail [name notin (kube-system), env in (a,b), name notin (d)] [app in (db,web)] \
          !has(N) || (N.matches(\"^a-.*$\") || N.matches(\"^b-.*$\")) && !(N.matches(\"^e.*$\"))"]
    );
    assert_eq!(
        selected(&[both("a", "app: db", "c"), instance("", "")]),
        ["Fail [name notin (kube-system)] []"]
    );
}

#[test]
fn only_the_namespaces_of_a_match_fail_closed() {
    let closed = instance("", "excludeNamespaces: ['a*'], namespaceSelector: {matchLabels: {b: c, d: e}}");
    assert_eq!(
        selected(&[closed, instance("annotations: {stile.dev/failure-policy: Ignore}", "")]),
        [
            r#"Fail [name notin (kube-system), b in (c), d in (e)] [] !(N.matches("^a.*$"))"#,
            r#"Ignore [name notin (kube-system), b in (c), d in (e)] [] !(!(N.matches("^a.*$")))"#,
            "Ignore [name notin (kube-system), b notin (c)] []",
            "Ignore [name notin (kube-system), b in (c), d notin (e)] []",
        ]
    );
}

#[test]
fn a_tenant_chooses_no_selector_and_no_other_namespace() {
    let matching = "namespaces: [shop, bank, kube-system], objectSelector: {matchLabels: {a: b}},
        namespaceSelector: {matchExpressions: [{key: platform, operator: DoesNotExist}]}";
    assert_eq!(selected(&[instance("namespace: shop", matching)]), ["Fail [name in (shop)] []"]);
    assert_eq!(selected(&[instance("namespace: shop", "namespaces: [bank]")]), [""; 0]);
}
