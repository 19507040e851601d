//! The index and the scopes select what a plain scan selects. The scan is written from the manual, and reads what
//! the author wrote: it shares nothing with the interrupters or the engine.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};
use stile_engine::model::{Detail, RuleOutcome};

use crate::objects::request;
use crate::policies::Dialect;
use crate::{check, decide, load, show};

const NAMESPACES: &[&str] = &["shop", "shop-2", "bank"];
const OPERATIONS: &[&str] = &["CREATE", "UPDATE", "DELETE"];
/// The kinds to choose from, each with its `apiVersion`. The first two have no namespace, and the last two share a name.
const KINDS: &[(&str, &str)] = &[
    ("v1", "Namespace"),
    ("rbac.authorization.k8s.io/v1", "ClusterRole"),
    ("v1", "Pod"),
    ("apps/v1", "Deployment"),
    ("v1", "ConfigMap"),
    ("example.com/v1", "ConfigMap"),
];

/// What a policy is for. An empty list stands for one that is left out.
#[derive(Clone, Debug)]
struct Selector {
    dialect: Dialect,
    home: Option<&'static str>,
    is_check: bool,
    only_warns: bool,
    kinds: Vec<(&'static str, &'static str)>,
    /// Whether Kyverno's kinds and namespaces are cut short, and end in `*`.
    has_wildcards: bool,
    /// Whether Kyverno's kinds are followed by `/status`.
    is_for_status: bool,
    namespaces: Vec<&'static str>,
    operations: Vec<&'static str>,
    label: Option<&'static str>,
}

#[derive(Clone, Debug)]
struct Write {
    kind: (&'static str, &'static str),
    namespace: &'static str,
    operation: &'static str,
    is_to_status: bool,
    label: &'static str,
}

fn any_selector() -> impl Strategy<Value = Selector> {
    let rarely = || prop::bool::weighted(0.2);
    let flags = (any::<bool>(), rarely(), rarely(), rarely());
    let lists = (subsequence(KINDS, 0..3), subsequence(NAMESPACES, 0..3), subsequence(OPERATIONS, 0..3));
    (Dialect::any(), option::of(select(NAMESPACES)), flags, lists, option::weighted(0.2, Just("a"))).prop_map(
        |(dialect, home, (is_check, only_warns, has_wildcards, is_for_status), lists, label)| {
            let (kinds, mut namespaces, operations) = lists;
            // kinitiras has no check for a tenant, and no selector without a kind.
            let home = home.filter(|_| !(dialect == Dialect::Kinitiras && is_check));
            let can_select = dialect != Dialect::Kinitiras || !kinds.is_empty();
            namespaces.retain(|_| can_select && !(dialect == Dialect::Kyverno && home.is_some()));
            let label = label.filter(|_| can_select);
            Selector {
                dialect,
                home,
                is_check,
                only_warns,
                kinds,
                has_wildcards,
                is_for_status,
                namespaces,
                operations,
                label,
            }
        },
    )
}

fn any_write() -> impl Strategy<Value = Write> {
    (
        select(KINDS),
        select(NAMESPACES),
        select(OPERATIONS),
        prop::bool::weighted(0.4),
        select(&["a", "b"][..]),
    )
        .prop_map(|(kind, namespace, operation, to_status, label)| Write {
            kind,
            namespace,
            operation,
            is_to_status: to_status && operation == "UPDATE",
            label,
        })
}

impl Write {
    fn object_namespace(&self) -> Option<&'static str> {
        (!KINDS[..2].contains(&self.kind)).then_some(self.namespace)
    }

    /// A Namespace is named like one of the namespaces, and its request is in itself.
    fn request_namespace(&self) -> &'static str {
        if self.kind.1 == "ClusterRole" { "" } else { self.namespace }
    }

    fn request(&self) -> Value {
        let metadata = json!({"name": self.namespace, "labels": {"team": self.label}});
        let object = json!({"apiVersion": self.kind.0, "kind": self.kind.1, "metadata": metadata});
        let mut request = request(self.operation, self.request_namespace(), &object);
        request["subResource"] = if self.is_to_status { "status" } else { "" }.into();
        request
    }
}

impl Selector {
    fn selects(&self, write: &Write) -> bool {
        fn is_open_or<T>(listed: &[T], fits: impl Fn(&T) -> bool) -> bool {
            listed.is_empty() || listed.iter().any(fits)
        }
        let is_like = |listed: &str, own: &str| {
            if self.has_wildcards { own.starts_with(start(listed)) } else { own == listed }
        };
        let (kind, namespace) = (write.kind, write.object_namespace());
        let by_dialect = match self.dialect {
            Dialect::ModRule => {
                let by_regex = match namespace {
                    _ if self.home.is_some() => true,
                    None => self.namespaces.is_empty(),
                    Some(own) => self.namespaces.contains(&own),
                };
                by_regex
                    && is_open_or(&self.kinds, |listed| listed.1 == kind.1)
                    && !write.is_to_status
                    && (write.operation != "DELETE" || !self.operations.is_empty())
            }
            Dialect::Kinitiras => {
                is_open_or(&self.kinds, |listed| *listed == kind)
                    && is_open_or(&self.namespaces, |listed| Some(*listed) == namespace)
                    && !write.is_to_status
            }
            Dialect::Kyverno => {
                is_open_or(&self.kinds, |listed| is_like(listed.1, kind.1))
                    && is_open_or(&self.namespaces, |listed| is_like(listed, write.request_namespace()))
                    && self.is_for_status == write.is_to_status
            }
        };
        by_dialect
            && self.home.is_none_or(|home| Some(home) == namespace)
            && is_open_or(&self.operations, |listed| *listed == write.operation)
            && (self.is_check || write.operation != "DELETE")
            && self.label.is_none_or(|label| label == write.label)
    }

    fn manifest(&self, name: &str) -> Value {
        let spec = match self.dialect {
            Dialect::ModRule => self.mod_rule(),
            Dialect::Kinitiras => self.kinitiras(),
            Dialect::Kyverno => self.kyverno(),
        };
        let mut policy = self.dialect.manifest(name, self.home, spec);
        policy["metadata"]["annotations"]["stile.dev/mode"] =
            if self.only_warns { "warn" } else { "enforce" }.into();
        policy
    }

    fn mod_rule(&self) -> Value {
        let kinds = Vec::from_iter(self.kinds.iter().map(|kind| kind.1));
        let mut criteria = vec![json!({"select": "$.kind", "matchValues": kinds})];
        criteria
            .extend(self.label.map(|label| json!({"select": "$.metadata.labels.team", "matchValue": label})));
        json!({
            "type": if self.is_check { "Reject" } else { "Patch" },
            "targetNamespaceRegex": (!self.namespaces.is_empty()).then(|| format!("^({})$", self.namespaces.join("|"))),
            "admissionOperations": self.operations,
            "match": criteria,
            "patch": (!self.is_check).then(|| json!([{"op": "add", "path": "/seen", "value": "x"}])),
        })
    }

    fn kinitiras(&self) -> Value {
        let namespaces = if self.namespaces.is_empty() { &[""][..] } else { &self.namespaces };
        let selectors = self.kinds.iter().flat_map(|(api_version, kind)| {
            namespaces.iter().map(move |namespace| {
                json!({"apiVersion": api_version, "kind": kind, "namespace": namespace, "labelSelector": self.labels()})
            })
        });
        let mut spec = json!({"resourceSelectors": Value::from_iter(selectors)});
        if self.is_check {
            spec["validateRules"] =
                json!([{"targetOperations": self.operations, "cue": "validate: valid: true"}]);
        } else {
            let overriders = json!({"plaintext": [{"op": "add", "path": "/seen", "value": "x"}]});
            spec["overrideRules"] = json!([{"targetOperations": self.operations, "overriders": overriders}]);
        }
        spec
    }

    fn kyverno(&self) -> Value {
        let spelt =
            |name: &str| if self.has_wildcards { format!("{}*", start(name)) } else { name.to_owned() };
        let mut kinds = Vec::from_iter(self.kinds.iter().map(|kind| spelt(kind.1)));
        kinds.extend(kinds.is_empty().then(|| "*".to_owned()));
        if self.is_for_status {
            for kind in &mut kinds {
                kind.push_str("/status");
            }
        }
        let namespaces = Vec::from_iter(self.namespaces.iter().map(|name| spelt(name)));
        let resources = json!({"kinds": kinds, "namespaces": namespaces, "operations": self.operations, "selector": self.labels()});
        let mut rule = json!({"name": "r", "match": {"any": [{"resources": resources}]}});
        if self.is_check {
            rule["validate"] =
                json!({"deny": {"conditions": [{"key": 1, "operator": "Equals", "value": 2}]}});
        } else {
            rule["mutate"] = json!({"patchStrategicMerge": {"seen": "x"}});
        }
        json!({"rules": [rule]})
    }

    fn labels(&self) -> Option<Value> {
        self.label.map(|label| json!({"matchLabels": {"team": label}}))
    }
}

/// What a wildcard keeps of a name.
fn start(name: &str) -> &str {
    name.split_at(1).0
}

#[test]
fn the_policies_that_run_are_those_that_a_plain_scan_selects() {
    check((vec(any_selector(), 1..16), vec(any_write(), 1..24)), 2, 5, |(selectors, writes), tally| {
        let named =
            || selectors.iter().enumerate().map(|(number, selector)| (format!("p{number}"), selector));
        let policies = Vec::from_iter(named().map(|(name, selector)| selector.manifest(&name)));
        let set = load(&policies);
        for write in &writes {
            let request = write.request();
            let trace = decide(&set, &request, &[], Detail::Outcomes).decision.trace;
            let run = trace.iter().filter(|rule| !matches!(rule.outcome, RuleOutcome::Unmatched(_)));
            let selected = || named().filter(|(_, selector)| selector.selects(write));
            assert_eq!(
                BTreeSet::from_iter(run.map(|rule| rule.policy.name.clone())),
                BTreeSet::from_iter(selected().map(|(name, _)| name)),
                "{}",
                show(&policies, &request)
            );

            let some = |test: fn(&Selector) -> bool| selected().any(|(_, selector)| test(selector));
            tally.note("a ModRule", some(|it| it.dialect == Dialect::ModRule));
            tally.note("kinitiras", some(|it| it.dialect == Dialect::Kinitiras));
            tally.note("a wildcard", some(|it| it.dialect == Dialect::Kyverno && it.has_wildcards));
            tally.note("a tenant's", some(|it| it.home.is_some()));
            tally.note("by namespace", some(|it| it.home.is_none() && !it.namespaces.is_empty()));
            tally.note("one that is tried", some(|it| it.only_warns));
            tally.note("several", selected().count() > 1);
            tally.note("none", selected().count() == 0);
            tally.note("for no namespace", some(|_| true) && write.object_namespace().is_none());
            tally.note("for a DELETE", some(|_| true) && write.operation == "DELETE");
            tally.note("for a subresource", some(|_| true) && write.is_to_status);
        }
    });
}
