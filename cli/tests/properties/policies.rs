//! Valid policies of each dialect that change the objects of [`crate::objects`], or fail to.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::HOME;
use crate::objects::{LAST_APPLIED, any_json, key, map_of, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    ModRule,
    Kinitiras,
    Kyverno,
}

impl Dialect {
    pub(crate) fn any() -> impl Strategy<Value = Self> {
        select(&[Self::ModRule, Self::Kinitiras, Self::Kyverno][..])
    }

    /// A policy that fails open. It is the platform's unless it has a `home`.
    pub(crate) fn manifest(self, name: &str, home: Option<&str>, spec: Value) -> Value {
        let (api_version, kind) = match (self, home) {
            (Self::ModRule, _) => ("api.kubemod.io/v1beta1", "ModRule"),
            (Self::Kinitiras, Some(_)) => ("policy.kcloudlabs.io/v1alpha1", "OverridePolicy"),
            (Self::Kinitiras, None) if spec.get("validateRules").is_some() => {
                ("policy.kcloudlabs.io/v1alpha1", "ClusterValidatePolicy")
            }
            (Self::Kinitiras, None) => ("policy.kcloudlabs.io/v1alpha1", "ClusterOverridePolicy"),
            (Self::Kyverno, Some(_)) => ("kyverno.io/v1", "Policy"),
            (Self::Kyverno, None) => ("kyverno.io/v1", "ClusterPolicy"),
        };
        let annotations = json!({"stile.dev/failure-policy": "Ignore", "pod-policies.kyverno.io/autogen-controllers": "none"});
        let mut metadata = json!({"name": name, "annotations": annotations});
        if let Some(namespace) = home.or((self == Self::ModRule).then_some("kubemod-system")) {
            metadata["namespace"] = namespace.into();
        }
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
    }
}

/// A policy for every kind, whose rules all mutate.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) dialect: Dialect,
    pub(crate) is_tenants: bool,
    pub(crate) tier: i16,
    /// The operations of a ModRule, the `overriders` of kinitiras's rules, or the rules of Kyverno's.
    pub(crate) parts: Vec<Value>,
}

impl Draft {
    pub(crate) fn any() -> impl Strategy<Value = Self> {
        let of = |dialect, part: BoxedStrategy<Value>| (Just(dialect), vec(part, 1..3));
        let content = prop_oneof![
            of(Dialect::ModRule, mod_rule_operation().boxed()),
            of(Dialect::Kinitiras, overriders().boxed()),
            of(Dialect::Kyverno, mutation().prop_map(|mutate| json!({"mutate": mutate})).boxed()),
        ];
        (content, any::<bool>(), 0..3_i16).prop_map(|((dialect, parts), is_tenants, tier)| Self {
            dialect,
            is_tenants,
            tier,
            parts,
        })
    }

    pub(crate) fn manifest(&self, number: usize) -> Value {
        let spec = match self.dialect {
            Dialect::ModRule => json!({
                "type": "Patch",
                "executionTier": self.tier,
                "targetNamespaceRegex": ".*",
                "match": [{"select": "$.kind"}],
                "patch": self.parts,
            }),
            Dialect::Kinitiras => {
                json!({"overrideRules": Value::from_iter(self.parts.iter().map(|part| json!({"overriders": part})))})
            }
            Dialect::Kyverno => {
                let rules = self.parts.iter().cloned().enumerate().map(|(position, mut rule)| {
                    rule["name"] = format!("r{position}").into();
                    rule["match"] = json!({"resources": {"kinds": ["*"]}});
                    rule
                });
                json!({"rules": Value::from_iter(rules)})
            }
        };
        let mut policy = self.dialect.manifest(&format!("p{number}"), self.is_tenants.then_some(HOME), spec);
        if self.dialect != Dialect::ModRule {
            policy["metadata"]["annotations"]["stile.dev/tier"] = self.tier.to_string().into();
        }
        policy
    }
}

pub(crate) fn manifests(drafts: &[Draft]) -> Vec<Value> {
    drafts.iter().enumerate().map(|(number, draft)| draft.manifest(number)).collect()
}

fn escaped(key: &str) -> String {
    json_patch::jsonptr::Token::new(key).encoded().to_owned()
}

/// A JSON pointer, and a value that is likely to be allowed there.
fn write() -> BoxedStrategy<(String, Value)> {
    let under = |parents: &'static [&'static str], depth| {
        let segment = prop_oneof![3 => key(), 1 => select(&["-1", "1", "3", "name"][..])];
        (select(parents), vec(segment, depth)).prop_map(|(parent, keys)| {
            keys.into_iter().fold(parent.to_owned(), |path, key| format!("{path}/{}", escaped(key)))
        })
    };
    let metadata = map_of(text()).prop_map(|labels| json!({"name": "web", "labels": labels}));
    prop_oneof![
        6 => (under(&["/metadata/labels", "/metadata/annotations"], 1..2), text()),
        6 => (under(&["/spec/extra", "/spec/extra", "/spec/containers/0", "/spec", "/status"], 0..3), any_json()),
        2 => (under(&["/metadata/labels", "/metadata/annotations"], 0..1), map_of(text())),
        2 => (under(&["/spec/containers/0", "/spec/containers/-"], 0..1), Just(json!({"name": "new"}))),
        2 => (under(&["/syntheticRefs", "/syntheticRefs/namespace/metadata", "/metadata/managedFields"], 0..2), any_json()),
        1 => (Just("/metadata/namespace".to_owned()), select(&[HOME, "bank", ""][..]).prop_map(Value::from)),
        1 => (Just(format!("/metadata/annotations/{}", escaped(LAST_APPLIED))), Just(json!("{}"))),
        1 => (Just("/metadata".to_owned()), metadata),
    ]
    .boxed()
}

/// One of the operations that every dialect has.
fn plain_operation() -> impl Strategy<Value = Value> {
    (select(&["add", "add", "add", "replace", "remove"][..]), write())
        .prop_map(|(op, (path, value))| json!({"op": op, "path": path, "value": value}))
}

fn json_patch() -> impl Strategy<Value = String> {
    let with_source = (select(&["copy", "move"][..]), write(), write())
        .prop_map(|(op, (from, _), (path, _))| json!({"op": op, "from": from, "path": path}));
    vec(prop_oneof![5 => plain_operation(), 1 => with_source], 1..3)
        .prop_map(|all| Value::from(all).to_string())
}

fn mod_rule_operation() -> impl Strategy<Value = Value> {
    let plain = plain_operation().prop_map(|mut operation| {
        operation["value"] = operation["value"].to_string().into();
        operation
    });
    let computed = select(vec![
        json!({"op": "add", "select": "$.spec.containers[*].name", "path": "/spec/containers/#0/id", "value": "{{ .SelectedItem }}"}),
        json!({"op": "remove", "select": "$.spec.extra[*]", "path": "/spec/extra/#0"}),
        json!({"op": "add", "select": "$.metadata.labels[*]", "path": "/metadata/annotations/#0", "value": "copied"}),
        json!({"op": "add", "path": "/spec/related", "value": "{{ toJson .Target.syntheticRefs }}"}),
    ]);
    prop_oneof![3 => plain, 1 => computed]
}

fn overriders() -> impl Strategy<Value = Value> {
    let operation = || select(&["add", "replace", "remove"][..]);
    let toleration = json!([{"key": "spot", "operator": "Exists"}]);
    let whole = json!({"kind": "Pod", "metadata": {"name": "web"}, "spec": {"containers": []}});
    prop_oneof![
        4 => vec(plain_operation(), 1..3).prop_map(|all| json!({"plaintext": all})),
        3 => json_patch().prop_map(|patch| json!({"cue": format!("patches: {patch}")})),
        1 => (operation(), map_of(text()))
            .prop_map(|(op, labels)| json!({"origin": [{"type": "labels", "operation": op, "labels": labels}]})),
        1 => operation()
            .prop_map(move |op| json!({"template": {"type": "tolerations", "operation": op, "tolerations": toleration}})),
        1 => Just(json!({"plaintext": [{"op": "replace", "path": "", "value": whole}]})),
    ]
}

fn mutation() -> impl Strategy<Value = Value> {
    let containers = vec(
        select(vec![
            json!({"name": "proxy", "image": "proxy:2"}),
            json!({"name": "new", "ports": [{"containerPort": 80}]}),
            json!({"name": "app", "$patch": "delete"}),
            json!({"(name)": "*", "+(tty)": true}),
        ]),
        1..3,
    );
    let texts = || map_of(prop_oneof![4 => text(), 1 => Just(Value::Null), 1 => Just(json!(7))]);
    let merge = prop_oneof![
        (texts(), texts()).prop_map(|(a, b)| json!({"metadata": {"labels": a, "annotations": b}})),
        any_json().prop_map(|extra| json!({"spec": {"extra": extra}})),
        containers.prop_map(|containers| json!({"spec": {"containers": containers}})),
    ];
    let each = json!({"spec": {"containers": [{"name": "{{ element.name }}", "id": "{{ elementIndex }}"}]}});
    prop_oneof![
        4 => json_patch().prop_map(|patch| json!({"patchesJson6902": patch})),
        4 => merge.prop_map(|merge| json!({"patchStrategicMerge": merge})),
        1 => Just(json!({"foreach": [{"list": "request.object.spec.containers", "patchStrategicMerge": each}]})),
    ]
}
