//! What the conditions of rules come to in the entries.

use super::*;

const EVERYWHERE: &str = "name notin (kube-system)";

fn kyverno(name: &str, selection: &str) -> String {
    let rule =
        format!("{{name: a, {selection}, mutate: {{patchesJson6902: '[{{op: add, path: /a, value: b}}]'}}}}");
    cluster_policy(&rule).replacen("name: a", &format!("name: {name}"), 1)
}

fn of_widgets(name: &str, resources: &str) -> String {
    kyverno(name, &format!("match: {{resources: {{kinds: [Widget], {resources}}}}}"))
}

fn labelled(key: &str, value: &str) -> String {
    of_widgets(&format!("{key}-{value}"), &format!("selector: {{matchLabels: {{{key}: {value}}}}}"))
}

#[test]
fn labels_become_selectors_in_every_dialect() {
    let selects = r#"$.kind == "Widget" && $.metadata.labels["a.b/c"] == "d""#;
    for policy in [
        labelled("a.b/c", "d").replace("a.b/c-d", "a"),
        mod_rule("kubemod-system", selects, "targetNamespaceRegex: '.*',"),
        overriding(
            "ClusterOverridePolicy",
            "",
            "{apiVersion: example.com/v1, kind: Widget, labelSelector: {matchLabels: {a.b/c: d}}}",
        ),
    ] {
        let entries = selected(std::slice::from_ref(&policy));
        assert_eq!(
            entries[0].split_once(' ').unwrap().1,
            format!("[{EVERYWHERE}] [a.b/c in (d)]"),
            "{policy}"
        );
        assert_eq!(entries.len(), 1);
    }
}

#[test]
fn namespaces_become_a_selector() {
    let selection = "match: {resources: {kinds: [Widget], namespaceSelector: {matchLabels: {env: prod}}}},
        exclude: {any: [{resources: {namespaces: [a, 'b-*']}}]}";
    assert_eq!(
        selected(&[kyverno("a", selection)]),
        [format!("Fail [{EVERYWHERE}, env in (prod), name notin (a)] []")]
    );
}

#[test]
fn rules_share_a_selector_where_they_can_and_else_a_condition() {
    assert_eq!(
        selected(&[labelled("app", "db"), labelled("app", "web")]),
        [format!("Fail [{EVERYWHERE}] [app in (db,web)]")]
    );
    let [entry] = &selected(&[labelled("app", "db"), of_widgets("b", "names: ['web-*']")])[..] else {
        panic!()
    };
    assert!(entry.contains(r#"labels[?"app"]"#) && entry.contains(r#"startsWith("web-")"#), "{entry}");
    assert_eq!(selected(&[labelled("app", "db"), of_widgets("b", "")]), [format!("Fail [{EVERYWHERE}] []")]);
}

#[test]
fn a_tenant_takes_the_selectors_away_only_in_its_own_namespace() {
    let tenant = mod_rule("shop", r#"$.kind == "Widget" && $.metadata.labels.own == "x""#, "");
    assert_eq!(
        selected(&[labelled("app", "db"), tenant]),
        ["Fail [name in (shop)] []", "Fail [name notin (kube-system,shop)] [app in (db)]"]
    );
}

#[test]
fn ten_thousand_policies_take_few_and_small_entries() {
    let tenant = |number: usize| mod_rule(&format!("tenant-{number}"), r#"$.kind == "Widget""#, "");
    let own_label = |number: usize| labelled(&format!("key{number}"), "a");
    let own_value = |number: usize| {
        let selects = format!(r#"$.kind == "Widget" && $.metadata.labels.app == "value{number}""#);
        mod_rule("kubemod-system", &selects, "targetNamespaceRegex: '.*',")
    };
    let own_place = |namespaces: usize, number: usize| {
        let resources =
            format!("namespaces: [n{}], selector: {{matchLabels: {{k{number}: a}}}}", number % namespaces);
        of_widgets(&format!("p{number}"), &resources)
    };
    let sets: [Vec<String>; 5] = [
        (0..10_000).map(own_value).collect(),
        (0..300).map(own_label).collect(),
        (0..200).map(|number| own_place(200, number)).collect(),
        (0..300).map(|number| own_place(300, number)).collect(),
        (0..1000).map(tenant).chain([labelled("app", "db")]).collect(),
    ];
    for (position, policies) in sets.iter().enumerate() {
        let entries = mutating_entries(policies);
        let bytes = Value::from(entries.clone()).to_string().len();
        assert!(
            entries.len() <= 33 && bytes < 32 << 10,
            "set {position}: {} entries, {bytes} bytes",
            entries.len()
        );
    }
    // Past the limits, one more policy changes nothing, so there is nothing to write.
    assert_eq!(mutating_entries(&sets[0][..1000]), mutating_entries(&sets[0][..1001]));
}
