//! CUE policies in which lint finds no conflict give one result in any order, and change nothing in that result.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::Settings;
use stile_engine::model::{Code, Detail};
use stile_files::examine::examine;

use crate::objects::request;
use crate::{HOME, check, decide, load, patched, show};

/// What a policy may write to a Pod. `N` stands for 1 or 2.
const TO_PODS: [&str; 18] = [
    r#"metadata: labels: team: "tN""#,
    r#"metadata: labels: "kN": "v""#,
    r#"metadata: labels: team: null"#,
    r#"metadata: labels: [=~"^k"]: "wN""#,
    r#"metadata: finalizers: ["a.io/fN"]"#,
    r#"spec: hostname?: "hN""#,
    r#"spec: securityContext: runAsUser: N"#,
    r#"spec: securityContext: seccompProfile: type: "RuntimeDefault""#,
    r#"spec: tolerations: [{key: "tN", operator: "Exists"}]"#,
    r#"spec: tolerations: [{key: "tN", operator: "Exists"}, ...]"#,
    r#"spec: tolerations: [...{effect: "NoExecute"}]"#,
    r#"spec: tolerations: [...{key: "tN"}]"#,
    r#"spec: volumes: [{name: "vN", emptyDir: {}}]"#,
    r#"spec: volumes: [{name: "v1", configMap: name: "cN"}]"#,
    r#"spec: containers: [{name: "log", image: "log:N"}]"#,
    r#"spec: containers: [{name: "sideN", image: "side", workingDir: "/1"}]"#,
    r#"spec: initContainers: [{name: "init", image: "init", env: [{name: "A", value: "N"}]}]"#,
    r#"spec: containers: [{name: "app", image: "app", args: ["N"]}]"#,
];

/// What it may write to each container.
const TO_CONTAINERS: [&str; 9] = [
    r#"workingDir: "/N""#,
    r#"args: ["N"]"#,
    r#"args: ["N", ...]"#,
    r#"env: [{name: "A", value: "N"}]"#,
    r#"env: [{name: "BN", value: "b"}]"#,
    r#"env: [{name: "A", valueFrom: fieldRef: fieldPath: "metadata.name"}]"#,
    r#"ports: [{containerPort: 8N, name: "pN"}]"#,
    r#"resources: limits: cpu: "N""#,
    r#"resources: requests: cpu: "N000m""#,
];

const TO_DEPLOYMENTS: [&str; 4] = [
    "spec: replicas: N",
    r#"spec: strategy: type: "Recreate""#,
    "spec: strategy: rollingUpdate: maxSurge: N",
    r#"metadata: labels: team: "tN""#,
];

/// The spec of a template. It writes at most one thing with each output, so that it is valid.
fn any_template() -> impl Strategy<Value = Value> {
    let to_containers = (select(&["containers", "[k8s.Containers]"][..]), select(&TO_CONTAINERS[..]));
    let to_pods = prop_oneof![
        select(&TO_PODS[..]).prop_map(str::to_owned),
        to_containers.prop_map(|(lists, write)| format!("spec: {lists}: [...{{{write}}}]")),
    ];
    let to_deployments = prop_oneof![
        select(&TO_DEPLOYMENTS[..]).prop_map(str::to_owned),
        to_pods.clone().prop_map(|write| format!("spec: template: {write}")),
    ];
    let of_kind = |kind: &'static str, writes: BoxedStrategy<String>| {
        let outputs = select(&["defaults", "defaults", "set"][..]);
        (outputs, writes, select(&["1", "2"][..])).prop_map(move |(output, write, number)| {
            let import = if write.contains("k8s.") { "import \"stile.dev/k8s\"\n" } else { "" };
            json!({"kinds": [kind], "cue": format!("{import}{output}: {}", write.replace('N', number))})
        })
    };
    prop_oneof![3 => of_kind("Pod", to_pods.boxed()), 1 => of_kind("Deployment", to_deployments.boxed())]
}

fn any_object() -> impl Strategy<Value = Value> {
    let members = |all: Value| {
        let all: Vec<_> = all.as_object().unwrap().clone().into_iter().collect();
        subsequence(all.clone(), 0..=all.len() / 2).prop_map(Value::from_iter)
    };
    let container = |name: &'static str| {
        let all = json!({
            "workingDir": "/own", "args": ["own"], "env": [{"name": "A", "value": "own"}],
            "ports": [{"containerPort": 81, "protocol": "TCP"}], "resources": {"requests": {"memory": "1Gi"}},
        });
        members(all).prop_map(move |mut container| {
            (container["name"], container["image"]) = (name.into(), "own".into());
            container
        })
    };
    let spec = members(json!({
        "hostname": "own", "securityContext": {"runAsUser": 9}, "tolerations": [{"key": "t1", "operator": "Exists"}],
        "volumes": [{"name": "v1", "hostPath": {"path": "/"}}], "initContainers": [{"name": "first", "image": "own"}],
    }));
    let labels = members(json!({"team": "own", "k1": "own", "k3": "own", "app": "web"}));
    let parts = (spec, labels, container("app"), proptest::option::of(container("log")), any::<bool>());
    parts.prop_map(|(mut spec, mut labels, app, log, is_pod)| {
        spec["containers"] = [app].into_iter().chain(log).collect();
        labels["app"] = "web".into();
        if is_pod {
            return json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "labels": labels}, "spec": spec});
        }
        let template = json!({"metadata": {"labels": labels}, "spec": spec});
        let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": template});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
    })
}

/// The templates, each with an instance whose name gives it this place in the order.
fn manifests(templates: &[Value], places: impl Iterator<Item = usize>) -> Vec<Value> {
    let own = |kind: &str, name: &str, spec: &Value| json!({"apiVersion": "stile.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let pairs = templates.iter().zip(places).map(|(template, place)| {
        let name = format!("p{place}");
        [
            own("PolicyTemplate", &name, template),
            own("ClusterTemplatePolicy", &name, &json!({"template": name})),
        ]
    });
    pairs.flatten().collect()
}

fn has_a_conflict(policies: &[Value]) -> bool {
    let kind_of = |policy: &Value| PolicyKind::find("stile.dev", policy["kind"].as_str().unwrap()).unwrap();
    let objects: Vec<_> = policies.iter().map(|policy| (kind_of(policy), policy)).collect();
    let verdicts = examine(&objects, &Settings::default());
    verdicts.iter().flat_map(|verdict| &verdict.warnings).any(|warning| warning.code == Some(Code::Conflict))
}

/// What the policies make of an object.
fn admitted(policies: &[Value], object: &Value) -> Value {
    let (set, request) = (load(policies), request("CREATE", HOME, object));
    let decision = decide(&set, &request, &[], Detail::Verdict).decision;
    assert_eq!(decision.denial, None, "{}", show(policies, &request));
    // Policies that overwrite each other draw a warning, and lint must have foreseen that.
    let warnings = &decision.warnings;
    assert!(warnings.is_empty() || has_a_conflict(policies), "{warnings:?}{}", show(policies, &request));
    patched(object, &decision.patch)
}

/// Sorts the items that each list has gained, and leaves those that it came with where they are.
fn comparable(mut result: Value, received: &Value) -> Value {
    match &mut result {
        Value::Object(members) => {
            members.iter_mut().for_each(|(key, member)| *member = comparable(member.take(), &received[key]));
            members.sort_keys();
        }
        Value::Array(items) => {
            items
                .iter_mut()
                .enumerate()
                .for_each(|(at, item)| *item = comparable(item.take(), &received[at]));
            let kept = received.as_array().map_or(0, Vec::len).min(items.len());
            items[kept..].sort_by_key(Value::to_string);
        }
        _ => {}
    }
    result
}

#[test]
fn without_conflicts_a_second_pass_changes_nothing_and_the_order_does_not_matter() {
    let policies = vec(any_template(), 2..=6)
        .prop_flat_map(|all| (Just(Vec::from_iter(0..all.len())).prop_shuffle(), Just(all)));
    check((policies, any_object()), 1, 8, |((shuffled, templates), object), tally| {
        let policies = manifests(&templates, 0..);
        let others =
            [manifests(&templates, shuffled.into_iter()), manifests(&templates, (0..templates.len()).rev())];
        let (case, result) =
            (show(&policies, &request("CREATE", HOME, &object)), admitted(&policies, &object));
        let is_alike = |other: &Vec<_>| {
            comparable(admitted(other, &object), &object) == comparable(result.clone(), &object)
        };

        // A policy is idempotent by itself, whatever the others do.
        let alone = admitted(&policies[..2], &object);
        assert_eq!(
            admitted(&policies[..2], &alone),
            alone,
            "a second pass of the first policy changes its result{case}"
        );

        let is_free = !has_a_conflict(&policies);
        assert_eq!(has_a_conflict(&others[1]), !is_free, "the order changes what lint finds{case}");
        tally.note("a conflict whose order shows", !is_free && !others.iter().all(is_alike));
        if is_free {
            assert_eq!(admitted(&policies, &result), result, "a second pass changes the result{case}");
            assert!(others.iter().all(is_alike), "the order matters{case}");
        }
        let writers = policies.chunks(2).filter(|pair| admitted(pair, &object) != object).count();
        let text = result.to_string();
        tally.note(
            "no conflict, and two policies change a Pod",
            is_free && writers >= 2 && object["kind"] == "Pod",
        );
        tally.note(
            "no conflict, and two change a Deployment",
            is_free && writers >= 2 && object["kind"] != "Pod",
        );
        tally.note("no conflict, and four change the object", is_free && writers >= 4);
        tally.note(
            "no conflict, and a container is added",
            is_free && (text.contains("\"side") || text.contains("\"init\"")),
        );
    });
}
