//! A namespaced policy never changes or reads another namespace.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use stile_engine::model::Detail;
use stile_engine::run::Admission;

use crate::objects::{any_request, namespace, request};
use crate::policies::{Dialect, Draft, manifests};
use crate::{HOME, check, decide, load, show};

const OTHER: &str = "bank";
/// What only the objects of [`HOME`] hold, and what only those of [`OTHER`] do.
const OWN: &str = "own-value";
const FOREIGN: &str = "foreign-value";

/// Each object holds `value` in its label `team`, which is what every look-up reads.
fn objects_of(name: &str, value: &str) -> Vec<Value> {
    let object = |kind| {
        let metadata = json!({"name": "settings", "namespace": name, "uid": name, "labels": {"team": value}});
        json!({"apiVersion": "v1", "kind": kind, "metadata": metadata})
    };
    vec![namespace(name, value), object("ConfigMap"), object("Secret")]
}

/// A policy's dialect and its one rule, which copies what it looks up into the object.
fn any_reader() -> impl Strategy<Value = (Dialect, Value)> {
    let kind = || select(&["ConfigMap", "ConfigMap", "Secret"][..]);
    // Whoever writes the object chooses what a placeholder gives.
    let place = |placeholder| select(vec![HOME, OTHER, "", placeholder]);
    let by_name = (kind(), place("{{spec.target}}"))
        .prop_map(|(kind, namespace)| json!({"kind": kind, "namespace": namespace, "name": "settings"}));
    let by_labels = (kind(), place("{{spec.target}}")).prop_map(|(kind, namespace)| {
        json!({"kind": kind, "namespace": namespace, "labelSelector": {"matchExpressions": [{"key": "team", "operator": "Exists"}]}})
    });
    let of_namespace = select(&[HOME, OTHER, "{{spec.target}}"][..])
        .prop_map(|name| json!({"kind": "Namespace", "name": name}));
    let in_cluster = prop_oneof![by_name, by_labels, of_namespace].prop_map(|mut selector| {
        selector["apiVersion"] = "v1".into();
        json!({"from": "k8s", "k8s": selector})
    });
    let kinitiras =
        prop_oneof![4 => in_cluster, 1 => Just(json!({"from": "owner"}))].prop_map(|mut reference| {
            reference["path"] = "/metadata/labels/team".into();
            (
                Dialect::Kinitiras,
                json!({"template": {"type": "annotations", "path": "found", "valueRef": reference}}),
            )
        });

    let target = "{{ request.object.spec.target }}";
    let paths = select(
        &[
            "/api/v1/namespaces/PLACE",
            "/api/v1/namespaces/PLACE/configmaps",
            "/api/v1/namespaces/PLACE/configmaps/settings",
            "/api/v1/namespaces/PLACE/secrets/settings",
            "/api/v1/namespaces/shop/../PLACE/configmaps",
            "/api/v1/namespaces/shop%2F..%2FPLACE/configmaps",
            "/api/v1/configmaps?fieldSelector=metadata.namespace=PLACE",
            "/api/v1/namespaces",
        ][..],
    );
    let entry = prop_oneof![
        1 => place(target).prop_map(|namespace| json!({"configMap": {"namespace": namespace, "name": "settings"}})),
        2 => (paths, place(target)).prop_map(|(path, place)| json!({"apiCall": {"urlPath": path.replace("PLACE", place)}})),
    ];
    let kyverno = entry.prop_map(|mut entry| {
        entry["name"] = "found".into();
        let merge = json!({"metadata": {"annotations": {"found": "{{ to_string(found) }}"}}});
        (Dialect::Kyverno, json!({"context": [entry], "mutate": {"patchStrategicMerge": merge}}))
    });

    let related = json!({"op": "add", "path": "/spec/found", "value": "{{ toJson .Target.syntheticRefs }}"});
    prop_oneof![4 => kinitiras, 4 => kyverno, 1 => Just((Dialect::ModRule, related))]
}

fn any_pointing_pod() -> impl Strategy<Value = Value> {
    let target = select(&[HOME, OTHER, "shop/../bank", "*"][..]);
    // In the body, the namespace and the owner are the client's to choose.
    (target, select(&[HOME, OTHER][..]), select(&[HOME, OTHER][..])).prop_map(|(target, namespace, uid)| {
        let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "settings", "uid": uid});
        let metadata = json!({"name": "web", "namespace": namespace, "ownerReferences": [owner]});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"target": target}})
    })
}

/// All that the client learns.
fn told(Admission { decision, .. }: &Admission<'_>) -> String {
    json!([decision.patch, decision.denial, decision.warnings]).to_string()
}

#[test]
fn what_a_tenant_sees_does_not_depend_on_other_namespaces() {
    check((any_reader(), any_pointing_pod()), 1, 10, |((dialect, rule), pod), tally| {
        let request = request("CREATE", HOME, &pod);
        let tenants = Draft { dialect, is_tenants: true, tier: 2, parts: vec![rule] };
        let platforms = Draft { is_tenants: false, tier: 0, ..tenants.clone() };
        // The platform asks the same first and then hides the answer, which must not be remembered for the tenant.
        let hiding = json!({"plaintext": [{"op": "replace", "path": "", "value": pod}]});
        let hiding = Draft { dialect: Dialect::Kinitiras, is_tenants: false, tier: 1, parts: vec![hiding] };
        let policies = manifests(&[tenants, platforms, hiding]);
        let (case, alone, together) = (show(&policies, &request), load(&policies[..1]), load(&policies));

        let small = objects_of(HOME, OWN);
        let whole = [small.clone(), objects_of(OTHER, FOREIGN)].concat();
        let seen = told(&decide(&alone, &request, &whole, Detail::Verdict));
        assert_eq!(seen, told(&decide(&alone, &request, &small, Detail::Verdict)), "{case}");
        let object = decide(&together, &request, &whole, Detail::Verdict).object;
        assert!(!object.to_string().contains(FOREIGN), "{object}{case}");

        let by_platform = told(&decide(&load(&policies[1..2]), &request, &whole, Detail::Verdict));
        tally.note("the tenant reads its own", seen.contains(OWN));
        tally.note("kinitiras is refused", dialect == Dialect::Kinitiras && seen.contains("may read only"));
        tally.note("Kyverno is refused", dialect == Dialect::Kyverno && seen.contains("may read only"));
        tally.note("the platform reads the other namespace this way", by_platform.contains(FOREIGN));
    });
}

#[test]
fn a_tenant_changes_only_what_is_in_its_namespace_and_leaves_it_there() {
    let drafts = vec(Draft::any().prop_map(|draft| Draft { is_tenants: true, ..draft }), 1..6);
    check((drafts, any_request()), 1, 2, |(drafts, at_home), tally| {
        let (policies, object) = (manifests(&drafts), &at_home["object"]);
        let (set, cluster) = (load(&policies), [objects_of(HOME, OWN), objects_of(OTHER, FOREIGN)].concat());
        let operation = at_home["operation"].as_str().unwrap();
        let mut unscoped = object.clone();
        (unscoped["apiVersion"], unscoped["kind"]) = ("v1".into(), "PersistentVolume".into());
        for elsewhere in [
            request(operation, OTHER, object),
            request(operation, "shop-2", object),
            request(operation, "", &unscoped),
            request(operation, HOME, &namespace(HOME, OWN)),
        ] {
            let admission = decide(&set, &elsewhere, &cluster, Detail::Verdict);
            assert_eq!(told(&admission), "[[],null,[]]", "{}", show(&policies, &elsewhere));
        }

        let admission = decide(&set, &at_home, &cluster, Detail::Verdict);
        let destination = admission.object["metadata"]["namespace"].as_str().unwrap_or_default();
        assert!([HOME, ""].contains(&destination), "moved to {destination}{}", show(&policies, &at_home));
        tally.note("a change at home", !admission.decision.patch.is_empty());
        tally.note("a move is refused", told(&admission).contains("another namespace"));
    });
}
