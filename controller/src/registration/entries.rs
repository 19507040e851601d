//! The entries of the two webhook configurations. Every field that the API server would default is set,
//! so that a stored entry compares equal to the one that it was written from.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stile_api::kinds::{NAMESPACE_NAME_LABEL, PolicyKind};
use stile_engine::model::{LabelTest, ModeFilter, Operation, Stage};

use super::coverage::{ANY_VERSION, Calls, Coverage};
use super::legs::{Conversion, Writes};
use super::needs::{NamespaceSet, Need};
use super::{Endpoint, WebhookOptions};
use crate::Presence;

pub(super) const NAME_SUFFIX: &str = ".stile.dev";
const BINDING_PATH: &str = "binding";
/// Scheduling waits for that hook, so it gives up sooner.
const MAX_BINDING_TIMEOUT_SECONDS: u8 = 5;

/// Makes the entries of one configuration.
pub(super) struct Entries<'a> {
    pub(super) stage: Stage,
    pub(super) options: &'a WebhookOptions,
    /// The authorities that the API server is to trust, in base64.
    pub(super) ca_bundle: &'a str,
    /// The secret part of each path, which goes before the route.
    pub(super) prefix: &'a str,
}

impl Entries<'_> {
    pub(super) fn for_coverage(&self, coverage: &Coverage) -> Vec<Value> {
        let mut by_tiers = BTreeMap::<_, Vec<_>>::new();
        let mut counts = BTreeMap::<_, usize>::new();
        let groups = coverage.groups.get(&self.stage).into_iter().flatten();
        let parts = groups.flat_map(|(group, calls)| {
            group.need.closure.parts(&group.need.area).into_iter().map(move |it| (group, calls, it))
        });
        for (group, calls, part) in parts {
            let need = Need {
                fails_closed: group.need.fails_closed && !part.is_outside,
                runs_once: group.need.runs_once || group.leg.is_followed(),
                ..group.need.clone()
            };
            let failure = if need.fails_closed { "fail" } else { "ignore" };
            let (word, path) = match group.modes {
                ModeFilter::All => (failure, self.stage.name()),
                ModeFilter::Enforced => (failure, "validate/enforced"),
                ModeFilter::Unenforced => ("try", "validate/tried"),
            };
            let (mut word, mut path, mut conditions) = (word.to_owned(), path.to_owned(), Vec::new());
            if let Some((first, last)) = group.leg.tiers {
                path.push_str(&format!("/from-{first}/to-{last}"));
            }
            if let Some(Conversion { earlier, .. }) = &group.leg.conversion {
                word.insert_str(0, "converted-");
                path.push_str("/converted");
                path.extend(earlier.iter().flat_map(|version| ["/", version]));
            }
            let written =
                |test, version| format!("request.requestResource.version {test} {}", json!(version));
            match &group.leg.writes {
                Writes::All => {}
                Writes::In(version) => conditions.push(("this-version", written("==", version))),
                Writes::NotIn(version) => conditions.push(("another-version", written("!=", version))),
            }
            if group.spares_policy_crds {
                let names = json!(PolicyKind::ALL.map(PolicyKind::crd_name));
                conditions
                    .push(("not-a-policy-crd", format!("!has(request.name) || !(request.name in {names})")));
            }
            // A Namespace whose name is yet to be generated has none to test.
            let matched = group.need.area.condition().map(|it| format!("!has(request.namespace) || {it}"));
            conditions.extend(matched.map(|expression| ("matched-namespace", expression)));
            conditions.extend(part.condition.map(|expression| ("namespace", expression)));
            let object_selector = need.object_selector();
            let selected = need.selection.condition(&object_selector);
            conditions.extend(selected.map(|expression| ("selected-by-a-rule", expression)));

            let count = counts.entry(word.clone()).and_modify(|count| *count += 1).or_insert(1);
            let mut entry = self.entry(&format!("{}-{word}-{count}", self.stage.name()), &path, &need, calls);
            set(
                &mut entry,
                "namespaceSelector",
                self.namespace_selector(&group.namespaces, &[need.namespace_labels(), part.labels].concat()),
            );
            set(&mut entry, "objectSelector", selector(object_selector.iter()));
            if !conditions.is_empty() {
                let conditions = conditions
                    .into_iter()
                    .map(|(name, expression)| json!({"name": name, "expression": expression}));
                set(&mut entry, "matchConditions", conditions.collect());
            }
            by_tiers.entry(group.leg.tiers).or_default().push(entry);
        }
        let mut entries = by_tiers.remove(&None).unwrap_or_default();
        let kinds = self.options.kinds.iter().copied().filter(|kind| !coverage.shadowed.contains(kind));
        match (self.stage, &coverage.bindings) {
            (Stage::Mutate, None) => {}
            (Stage::Mutate, Some(namespaces)) => {
                let calls = Calls::from(["bindings", "pods/binding"].map(|resource| {
                    (["", ANY_VERSION, resource].map(str::to_owned).into(), [Operation::Create].into())
                }));
                let mut entry = self.entry("node-ref", BINDING_PATH, &Need::default(), &calls);
                set(&mut entry, "namespaceSelector", self.namespace_selector(namespaces, &[]));
                set(&mut entry, "reinvocationPolicy", "Never".into());
                set(
                    &mut entry,
                    "timeoutSeconds",
                    self.options.timeout_seconds.min(MAX_BINDING_TIMEOUT_SECONDS).into(),
                );
                entries.push(entry);
            }
            (Stage::Validate, _) if self.options.presence == Presence::Shadow => {}
            (Stage::Validate, _) => entries.extend(self.for_policies(kinds.clone())),
        }
        if self.stage == Stage::Validate {
            entries.extend(self.for_background(&coverage.background));
        }
        let generations = (self.stage == Stage::Mutate && self.options.presence != Presence::Shadow)
            .then(|| self.for_generations(kinds));
        // The API server calls them in this order. By their names, converted calls come first. The call for a generation
        // comes last, since a rule may change a policy's annotations.
        let sorted = |mut entries: Vec<Value>| {
            entries.sort_by(|a, b| name(a).cmp(name(b)));
            entries
        };
        [entries].into_iter().chain(by_tiers.into_values()).flat_map(sorted).chain(generations).collect()
    }

    pub(super) fn entry(&self, name: &str, path: &str, need: &Need, calls: &Calls) -> Value {
        let path = format!("{}/{path}", self.prefix);
        let mut client = json!({"caBundle": self.ca_bundle});
        match &self.options.endpoint {
            Endpoint::Url(url) => {
                set(&mut client, "url", format!("{}{path}", url.trim_end_matches('/')).into())
            }
            Endpoint::Service { namespace, name } => {
                set(
                    &mut client,
                    "service",
                    json!({"namespace": namespace, "name": name, "path": path, "port": 443}),
                );
            }
        }
        let mut entry = json!({
            "name": format!("{name}{NAME_SUFFIX}"),
            "admissionReviewVersions": ["v1"],
            "clientConfig": client,
            "failurePolicy": if need.fails_closed { "Fail" } else { "Ignore" },
            "matchPolicy": "Equivalent",
            "namespaceSelector": {},
            "objectSelector": {},
            "rules": rules(calls),
            // A call may write Events, a Pod's annotation, or the status of a template's instances.
            "sideEffects": if self.options.presence == Presence::Shadow { "None" } else { "NoneOnDryRun" },
            "timeoutSeconds": self.options.timeout_seconds,
        });
        if self.stage == Stage::Mutate {
            let reinvokes = self.options.reinvokes.unwrap_or(!need.runs_once && !need.declines_second_call);
            set(&mut entry, "reinvocationPolicy", if reinvokes { "IfNeeded" } else { "Never" }.into());
        }
        entry
    }

    pub(super) fn namespace_selector(&self, namespaces: &NamespaceSet, labels: &[LabelTest]) -> Value {
        let (NamespaceSet::AllBut(names) | NamespaceSet::Only(names)) = namespaces;
        let negated = matches!(namespaces, NamespaceSet::AllBut(_));
        let by_name = LabelTest {
            key: NAMESPACE_NAME_LABEL.to_owned(),
            one_of: Some(names.iter().cloned().collect()),
            negated,
        };
        selector([&by_name].into_iter().chain(&self.options.namespace_selector).chain(labels))
    }
}

pub(crate) fn name(entry: &Value) -> &str {
    entry.get("name").and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn set(entry: &mut Value, key: &str, value: Value) {
    if let Value::Object(entry) = entry {
        entry.insert(key.to_owned(), value);
    }
}

fn selector<'t>(tests: impl Iterator<Item = &'t LabelTest>) -> Value {
    let expression = |LabelTest { key, one_of, negated }: &LabelTest| match one_of {
        Some(values) => {
            json!({"key": key, "operator": if *negated { "NotIn" } else { "In" }, "values": values})
        }
        None => json!({"key": key, "operator": if *negated { "DoesNotExist" } else { "Exists" }}),
    };
    let expressions: Vec<_> = tests.map(expression).collect();
    if expressions.is_empty() { json!({}) } else { json!({"matchExpressions": expressions}) }
}

/// One rule for each API group, version and set of operations.
fn rules(calls: &Calls) -> Vec<Value> {
    let mut resources = BTreeMap::<_, Vec<_>>::new();
    for ((group, version, resource), operations) in calls {
        resources.entry((group, version, operations)).or_default().push(resource);
    }
    let rules = resources.into_iter().map(|((group, version, operations), resources)| {
        json!({"apiGroups": [group], "apiVersions": [version], "operations": operations, "resources": resources, "scope": "*"})
    });
    rules.collect()
}
