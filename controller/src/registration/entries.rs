//! The entries of the two webhook configurations. Every field that the API server would default is set,
//! so that a stored entry compares equal to the one that it was written from.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_api::normalized::{LabelTest, Operation};
use stile_engine::Stage;

use super::Endpoint;
use super::coverage::{Calls, Coverage, Failure, NamespaceSet};

/// The API server sets this label on every Namespace, and nobody can change it.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";
const NAME_SUFFIX: &str = ".stile.dev";
const TIMEOUT_SECONDS: u32 = 10;
/// Scheduling waits for this hook, so it gives up sooner.
const BINDING_TIMEOUT_SECONDS: u32 = 5;

/// How the API server reaches Stile.
pub(super) struct ClientConfig<'a> {
    pub(super) endpoint: &'a Endpoint,
    /// In base64.
    pub(super) ca_bundle: &'a str,
}

pub(super) fn entries(stage: Stage, coverage: &Coverage, client: &ClientConfig<'_>) -> Vec<Value> {
    let entry = |name: &str, path: &str, failure, namespaces: &NamespaceSet, calls: &Calls| {
        let mut entry = json!({
            "name": format!("{name}{NAME_SUFFIX}"),
            "admissionReviewVersions": ["v1"],
            "clientConfig": client.to_json(path),
            "failurePolicy": if failure == Failure::Fail { "Fail" } else { "Ignore" },
            "matchPolicy": "Equivalent",
            "namespaceSelector": selector(namespaces),
            "objectSelector": {},
            "rules": rules(calls),
            "sideEffects": if path == "binding" { "NoneOnDryRun" } else { "None" },
            "timeoutSeconds": if path == "binding" { BINDING_TIMEOUT_SECONDS } else { TIMEOUT_SECONDS },
        });
        if stage == Stage::Mutate {
            set(&mut entry, "reinvocationPolicy", "Never".into());
        }
        entry
    };
    let mut entries = Vec::new();
    let mut counts = BTreeMap::<Failure, usize>::new();
    for (group, calls) in coverage.groups.get(&stage).into_iter().flatten() {
        let count = counts.entry(group.failure).and_modify(|count| *count += 1).or_insert(1);
        let word = if group.failure == Failure::Fail { "fail" } else { "ignore" };
        let name = format!("{}-{word}-{count}", stage.name());
        let mut entry = entry(&name, stage.name(), group.failure, &group.namespaces, calls);
        if !group.object_labels.is_empty() {
            let expressions: Vec<_> = group.object_labels.iter().map(expression).collect();
            set(&mut entry, "objectSelector", json!({"matchExpressions": expressions}));
        }
        if group.spares_policy_crds {
            let names = json!(PolicyKind::ALL.map(PolicyKind::crd_name));
            let expression = format!("!has(request.name) || !(request.name in {names})");
            set(
                &mut entry,
                "matchConditions",
                json!([{"name": "not-a-policy-crd", "expression": expression}]),
            );
        }
        entries.push(entry);
    }
    match (stage, &coverage.bindings) {
        (Stage::Mutate, None) => {}
        (Stage::Mutate, Some(namespaces)) => {
            let calls =
                Calls::from([((String::new(), "pods/binding".to_owned()), [Operation::Create].into())]);
            entries.push(entry("node-ref", "binding", Failure::Ignore, namespaces, &calls));
        }
        // It fails open, so that policies can be repaired while Stile is down. One that gets in that way
        // and is invalid says so in its status.
        (Stage::Validate, _) => {
            let resources =
                PolicyKind::ALL.map(PolicyKind::resource).map(|resource| (resource.group, resource.plural));
            let calls =
                resources.map(|resource| (resource, [Operation::Create, Operation::Update].into())).into();
            entries.push(entry(
                "policies",
                "validate",
                Failure::Ignore,
                &NamespaceSet::AllBut(BTreeSet::new()),
                &calls,
            ));
        }
    }
    entries.sort_by(|a, b| name(a).cmp(name(b)));
    entries
}

/// The stored entries that are Stile's, in the order of [`entries`].
pub(super) fn own_entries(configuration: &Value) -> Vec<Value> {
    let stored = configuration.get("webhooks").and_then(Value::as_array).into_iter().flatten();
    let mut own: Vec<_> = stored.filter(|entry| name(entry).ends_with(NAME_SUFFIX)).cloned().collect();
    own.sort_by(|a, b| name(a).cmp(name(b)));
    own
}

/// Some platforms add expressions of their own to every entry, and would add them again without end.
pub(super) fn keep_foreign_expressions(wanted: &mut [Value], stored: &[Value]) {
    const PATH: &str = "/namespaceSelector/matchExpressions";
    for entry in wanted {
        let Some(stored) = stored.iter().find(|stored| name(stored) == name(entry)) else { continue };
        let mut expressions = entry.pointer(PATH).and_then(Value::as_array).cloned().unwrap_or_default();
        let stored = stored.pointer(PATH).and_then(Value::as_array).into_iter().flatten();
        expressions.extend(
            stored.filter(|expression| expression.get("key").is_some_and(|key| key != NAME_LABEL)).cloned(),
        );
        if !expressions.is_empty() {
            set(entry, "namespaceSelector", json!({"matchExpressions": expressions}));
        }
    }
}

fn name(entry: &Value) -> &str {
    entry.get("name").and_then(Value::as_str).unwrap_or_default()
}

fn set(entry: &mut Value, key: &str, value: Value) {
    if let Value::Object(entry) = entry {
        entry.insert(key.to_owned(), value);
    }
}

fn selector(namespaces: &NamespaceSet) -> Value {
    let (operator, names) = match namespaces {
        NamespaceSet::AllBut(names) if names.is_empty() => return json!({}),
        NamespaceSet::AllBut(names) => ("NotIn", names),
        NamespaceSet::Only(names) => ("In", names),
    };
    json!({"matchExpressions": [{"key": NAME_LABEL, "operator": operator, "values": names}]})
}

fn expression(LabelTest { key, one_of, negated }: &LabelTest) -> Value {
    match one_of {
        Some(values) => {
            json!({"key": key, "operator": if *negated { "NotIn" } else { "In" }, "values": values})
        }
        None => json!({"key": key, "operator": if *negated { "DoesNotExist" } else { "Exists" }}),
    }
}

/// One rule for each API group and set of operations.
fn rules(calls: &Calls) -> Vec<Value> {
    let mut resources = BTreeMap::<_, Vec<_>>::new();
    for ((group, resource), operations) in calls {
        resources.entry((group, operations)).or_default().push(resource);
    }
    let rules = resources.into_iter().map(|((group, operations), resources)| {
        json!({"apiGroups": [group], "apiVersions": ["*"], "operations": operations, "resources": resources, "scope": "*"})
    });
    rules.collect()
}

impl ClientConfig<'_> {
    fn to_json(&self, path: &str) -> Value {
        match self.endpoint {
            Endpoint::Url(url) => {
                json!({"caBundle": self.ca_bundle, "url": format!("{}/{path}", url.trim_end_matches('/'))})
            }
            Endpoint::Service { namespace, name } => json!({
                "caBundle": self.ca_bundle,
                "service": {"namespace": namespace, "name": name, "path": format!("/{path}"), "port": 443},
            }),
        }
    }
}
