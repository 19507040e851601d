//! For generated policies and writes, the API server makes exactly one call wherever the engine would act.
//!
//! Each run tries the same cases. `PROPTEST_CASES` gives more, and `PROPTEST_RNG_SEED` others.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::SystemTime;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;
use stile_engine::model::{Detail, Mode, Request, RuleOutcome};
use stile_engine::run::{Context, decide};
use stile_lookup::{Fixtures, Gate, Objects, Resolver};

use super::*;

const KEYS: &[&str] = &["app", "example.com/tier"];
const VALUES: &[&str] = &["a", "b", ""];
const NAMES: &[&str] = &["web", "web-1", "db"];
const NAMESPACES: &[&str] = &["shop", "shop-2", "bank"];
const USERS: &[&str] = &["alice", "system:serviceaccount:shop:ci"];
/// The resource, the subresource, the kind that is sent and the operation of each sort of request.
const REQUESTS: &[[&str; 4]] = &[
    ["pods", "", "Pod", "CREATE"],
    ["pods", "", "Pod", "CREATE"],
    ["pods", "", "Pod", "UPDATE"],
    ["pods", "", "Pod", "UPDATE"],
    ["pods", "", "Pod", "DELETE"],
    ["pods", "status", "Pod", "UPDATE"],
    ["pods", "ephemeralcontainers", "Pod", "UPDATE"],
    ["pods", "exec", "PodExecOptions", "CONNECT"],
    ["pods", "eviction", "Eviction", "CREATE"],
    ["namespaces", "", "Namespace", "CREATE"],
    ["namespaces", "", "Namespace", "UPDATE"],
    ["namespaces", "", "Namespace", "DELETE"],
];

fn labels() -> impl Strategy<Value = Value> {
    vec((select(KEYS), select(VALUES)), 0..3).prop_map(Value::from_iter)
}

fn selector() -> impl Strategy<Value = Value> {
    let operator = select(&["In", "In", "In", "NotIn", "Exists", "DoesNotExist"][..]);
    let test = (select(KEYS), operator, vec(select(VALUES), 1..3)).prop_map(|(key, operator, values)| {
        json!({"key": key, "operator": operator, "values": operator.ends_with("In").then_some(values)})
    });
    vec(test, 1..3).prop_map(|tests| json!({"matchExpressions": tests}))
}

/// A patch that sets a label which other rules select.
fn patch() -> impl Strategy<Value = Value> {
    (select(KEYS), select(&VALUES[..2])).prop_map(|(key, value)| json!({key: value}))
}

fn manifest(api_version: &str, kind: &str, namespace: Option<&str>, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace}, "spec": spec})
}

fn kyverno_filter() -> impl Strategy<Value = Value> {
    let wild = select(&["web", "web*", "*-1", "d?", "shop", "shop-*", "bank", "*"][..]);
    let subject = select(vec![
        json!({"kind": "User", "name": "alice"}),
        json!({"kind": "Group", "name": "alice-*"}),
        json!({"kind": "ServiceAccount", "namespace": "shop", "name": "ci"}),
    ]);
    let part = prop_oneof![
        4 => selector().prop_map(|it| json!({"resources": {"selector": it}})),
        1 => select(KEYS).prop_map(|key| json!({"resources": {"selector": {"matchLabels": {key: "?*"}}}})),
        2 => selector().prop_map(|it| json!({"resources": {"namespaceSelector": it}})),
        1 => vec(wild.clone(), 1..3).prop_map(|it| json!({"resources": {"names": it}})),
        2 => vec(wild, 1..3).prop_map(|it| json!({"resources": {"namespaces": it}})),
        1 => subject.prop_map(|it| json!({"subjects": [it]})),
    ];
    vec(part, 1..3).prop_map(|parts| {
        let mut filter = json!({"resources": {}});
        parts.iter().for_each(|part| json_patch::merge(&mut filter, part));
        filter
    })
}

fn kyverno() -> impl Strategy<Value = Value> {
    let block = || (select(&["any", "all"][..]), vec(kyverno_filter(), 1..3));
    let body = prop_oneof![
        3 => patch().prop_map(|it| json!({"mutate": {"patchStrategicMerge": {"metadata": {"labels": it}}}})),
        3 => Just(json!({"validate": {"failureAction": "Enforce", "deny": {}}})),
        // This makes the policy invalid, so that a placeholder runs.
        1 => Just(json!({"validate": {"failureAction": "Enforce", "message": "{{ ( }}", "deny": {}}})),
    ];
    let failing = option::weighted(0.05, Just(json!([{"name": "a", "expression": "object.missing"}])));
    (block(), option::weighted(0.3, block()), body, failing, prop::bool::weighted(0.2)).prop_map(|(matched, excluded, mut rule, failing, guards_deletion)| {
        let (word, mut filters) = matched;
        for filter in &mut filters {
            filter["resources"]["kinds"] = json!(["Pod", "Pod/status", "Pod/exec", "Namespace"]);
                filter["resources"]["operations"] = json!(guards_deletion.then_some(["DELETE"]));
        }
        rule["name"] = "a".into();
        rule["match"] = json!({word: filters});
        rule["exclude"] = excluded.map(|(word, filters)| json!({word: filters})).into();
        let spec = json!({"background": false, "rules": [rule], "webhookConfiguration": {"matchConditions": failing}});
        manifest("kyverno.io/v1", "ClusterPolicy", None, spec)
    })
}

fn mod_rule() -> impl Strategy<Value = Value> {
    let of_labels = (select(&["$", "$", "$.syntheticRefs.namespace"][..]), select(KEYS), select(VALUES));
    let field = prop_oneof![
        4 => of_labels.prop_map(|(root, key, value)| (format!("{root}.metadata.labels[\"{key}\"]"), value)),
        1 => select(NAMES).prop_map(|name| ("$.metadata.name".to_owned(), name)),
        1 => select(NAMESPACES).prop_map(|name| ("$.metadata.namespace".to_owned(), name)),
    ];
    let criterion =
        (field, 0..8_usize, prop::bool::weighted(0.1)).prop_map(|((field, value), form, negate)| {
            let forms = [
                json!({"select": field}),
                json!({"select": field, "matchValue": value}),
                json!({"select": field, "matchValues": [value, "no label"]}),
                json!({"select": field, "matchRegex": format!("^({value})$")}),
                json!({"select": format!("{field} == '{value}'")}),
                json!({"select": format!("{field} != '{value}'")}),
                json!({"select": format!("{field} =~ '^({value})$'")}),
                json!({"select": format!("{field} == '{value}' || $.metadata.name == 'db'")}),
            ];
            let mut criterion = forms[form].clone();
            criterion["negate"] = negate.into();
            criterion
        });
    let home = select(&["kubemod-system", "kubemod-system", "kubemod-system", "shop"][..]);
    (vec(criterion, 1..3), option::of(patch()), home).prop_map(|(criteria, patch, home)| {
        let spec = json!({
            "type": if patch.is_some() { "Patch" } else { "Reject" },
            "targetNamespaceRegex": ".*",
            "admissionOperations": ["CREATE", "UPDATE", "DELETE"],
            "match": criteria,
            "patch": patch.map(|it| json!([{"op": "add", "path": "/metadata/labels", "value": it.to_string()}])),
        });
        manifest("api.kubemod.io/v1beta1", "ModRule", Some(home), spec)
    })
}

fn kinitiras() -> impl Strategy<Value = Value> {
    let by_field = (select(KEYS), select(&["In", "NotIn", "Exists", "DoesNotExist"][..]), select(VALUES));
    let test = prop_oneof![
        3 => selector().prop_map(|it| json!({"labelSelector": it})),
        1 => select(NAMES).prop_map(|name| json!({"name": name})),
        1 => by_field.prop_map(|(key, operator, value)| {
            let test = json!({"field": format!("metadata.labels.{key}"), "operator": operator, "value": [value]});
            json!({"fieldSelector": {"matchExpressions": [test]}})
        }),
    ];
    let kind = select(&["Pod", "Pod", "Namespace"][..]);
    let one =
        (test, kind, option::weighted(0.3, select(NAMESPACES))).prop_map(|(mut test, kind, namespace)| {
            json_patch::merge(&mut test, &json!({"apiVersion": "v1", "kind": kind, "namespace": namespace}));
            test
        });
    (vec(one, 1..3), option::of(patch())).prop_map(|(selectors, patch)| {
        let (kind, key, rule) = match patch {
            Some(labels) => {
                let plaintext = json!([{"op": "add", "path": "/metadata/labels", "value": labels}]);
                ("ClusterOverridePolicy", "overrideRules", json!({"overriders": {"plaintext": plaintext}}))
            }
            None => ("ClusterValidatePolicy", "validateRules", json!({"cue": "validate: valid: false"})),
        };
        manifest(
            "policy.kcloudlabs.io/v1alpha1",
            kind,
            None,
            json!({"resourceSelectors": selectors, key: [rule]}),
        )
    })
}

fn cel() -> impl Strategy<Value = Value> {
    (option::of(selector()), option::of(selector())).prop_map(|(of_objects, of_namespaces)| {
        let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["*"], "resources": ["pods", "namespaces"]});
        let constraints = json!({"resourceRules": [rule], "objectSelector": of_objects, "namespaceSelector": of_namespaces});
        let spec = json!({"matchConstraints": constraints, "validations": [{"expression": "false"}]});
        manifest("policies.kyverno.io/v1", "ValidatingPolicy", None, spec)
    })
}

fn policies() -> impl Strategy<Value = Vec<Value>> {
    let policy = prop_oneof![4 => kyverno(), 2 => mod_rule(), 2 => kinitiras(), 1 => cel()];
    vec((policy, prop::bool::weighted(0.15), 0..2_i16), 1..4).prop_map(|all| {
        let finish = |(number, (mut policy, only_warns, tier)): (usize, (Value, bool, i16))| {
            policy["metadata"]["name"] = format!("p{number}").into();
            let mode = if only_warns { "warn" } else { "enforce" };
            policy["metadata"]["annotations"] =
                json!({"stile.dev/mode": mode, "stile.dev/tier": tier.to_string()});
            policy
        };
        all.into_iter().enumerate().map(finish).collect()
    })
}

#[derive(Clone, Debug)]
struct Write {
    sort: [&'static str; 4],
    name: &'static str,
    is_name_generated: bool,
    namespace: &'static str,
    user: &'static str,
    labels: Value,
    old_labels: Value,
    namespace_labels: Value,
    /// The labels that another webhook gives the object after Stile's turn.
    late_labels: Value,
}

fn write() -> impl Strategy<Value = Write> {
    let texts = (select(NAMES), prop::bool::weighted(0.2), select(NAMESPACES), select(USERS));
    (select(REQUESTS), texts, [labels(), labels(), labels(), labels()]).prop_map(
        |(
            sort,
            (name, is_name_generated, namespace, user),
            [labels, old_labels, namespace_labels, late_labels],
        )| {
            Write {
                sort,
                name,
                is_name_generated,
                namespace,
                user,
                labels,
                old_labels,
                namespace_labels,
                late_labels,
            }
        },
    )
}

impl Write {
    fn is_of_a_namespace(&self) -> bool {
        self.sort[0] == "namespaces"
    }

    fn namespace_with(&self, labels: &Value) -> Value {
        let mut labels = labels.clone();
        labels["kubernetes.io/metadata.name"] = self.namespace.into();
        json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.namespace, "labels": labels}})
    }

    fn object_with(&self, labels: &Value) -> Value {
        if self.is_of_a_namespace() {
            return self.namespace_with(labels);
        }
        let key = if self.is_name_generated && self.sort == REQUESTS[0] { "generateName" } else { "name" };
        let metadata = json!({key: self.name, "namespace": self.namespace, "labels": labels});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": []}})
    }

    /// The Namespace that a `namespaceSelector` is tested on.
    fn selected_namespace(&self) -> Value {
        self.namespace_with(match self.sort {
            ["namespaces", .., "DELETE"] => &self.old_labels,
            ["namespaces", ..] => &self.labels,
            _ => &self.namespace_labels,
        })
    }

    fn request(&self, labels: &Value) -> Value {
        let [resource, subresource, kind, operation] = self.sort;
        let (written, group) = (self.object_with(labels), if kind == "Eviction" { "policy" } else { "" });
        let object = match kind {
            "PodExecOptions" => json!({"apiVersion": "v1", "kind": kind}),
            "Eviction" => json!({"apiVersion": "policy/v1", "kind": kind, "metadata": {"name": self.name}}),
            _ => written.clone(),
        };
        json!({
            "uid": "1",
            "kind": {"group": group, "version": "v1", "kind": kind},
            "resource": {"group": "", "version": "v1", "resource": resource},
            "subResource": subresource,
            "name": written["metadata"]["name"],
            "namespace": self.namespace,
            "operation": operation,
            "userInfo": {"username": self.user, "groups": [format!("{}-team", self.user)]},
            "object": (operation != "DELETE").then_some(object),
            "oldObject": matches!(operation, "UPDATE" | "DELETE").then(|| self.object_with(&self.old_labels)),
        })
    }

    /// The modes of the policies of which a rule runs or fails, if the engine gets this request.
    fn acting_modes(&self, stage: Stage, set: &PolicySet, request: &Value) -> Vec<Mode> {
        let stored = vec![self.object_with(&self.old_labels), self.selected_namespace()];
        let resolver =
            Resolver::new(Gate::default(), Objects::Fixtures(Fixtures::new(stored, self.namespace)));
        let text = request.to_string();
        let request = serde_json::from_str::<Request<'_>>(&text).unwrap().checked().unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let trace = runtime.block_on(async {
            let lookups = resolver.within(Duration::from_secs(600));
            let context = Context {
                lookups: &lookups,
                now: SystemTime::UNIX_EPOCH,
                yield_signal: None,
                detail: Detail::Outcomes,
            };
            decide(stage, set, &request, context).await.trace
        });
        let acting =
            trace.iter().filter(|it| !matches!(it.outcome, RuleOutcome::Unmatched(_) | RuleOutcome::NotRun));
        acting.map(|it| it.mode).collect()
    }
}

fn with_namespaces(mut discovery: Discovery) -> Discovery {
    let (plural, kind) = ("namespaces".into(), "Namespace".into());
    discovery.served.push(Served { versions: vec!["v1".into()], plural, kind, ..Served::default() });
    discovery
}

fn set_of(policies: &[Value], settings: &Settings) -> PolicySet {
    let load = |policy: &Value| {
        let kind = PolicyKind::ALL.into_iter().find(|kind| policy["kind"] == kind.name()).unwrap();
        let loaded = stile_interrupter::load(kind, policy, settings, &Default::default());
        loaded.unwrap_or_else(|invalid| invalid.placeholder(settings))
    };
    stile_interrupter::policy_set(&Vec::from_iter(policies.iter().map(load)))
}

/// What else the cluster has.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Setting {
    Plain,
    AnotherWebhook,
    ObjectSelectorFlag,
}

/// Checks one case, and gives the situations that came about in it.
fn try_case(policies: &[Value], setting: Setting, writes: &[Write]) -> Vec<String> {
    let flag = (setting == Setting::ObjectSelectorFlag)
        .then(|| stile_engine::model::LabelTest::parse_selector("app"));
    let settings =
        Settings { object_selector: flag.transpose().unwrap().unwrap_or_default(), ..Settings::default() };
    let set = set_of(policies, &settings);
    let other = json!({"rules": [{"apiGroups": [""], "resources": ["*"]}]});
    let others = OtherMutators::of((setting == Setting::AnotherWebhook).then_some(&other));
    let coverage = coverage_of(&set, &with_namespaces(discovery()), &others);
    let mut situations = Vec::new();
    for stage in Stage::ALL {
        let entries = entries(stage, &coverage);
        for write in writes {
            let (request, namespace) = (write.request(&write.labels), write.selected_namespace());
            let mut called = Vec::new();
            for entry in &entries {
                match api_server::obstacles(entry, &request, &namespace)[..] {
                    [] => called.push(entry),
                    [only] => situations.push(format!("spared by {only}")),
                    _ => {}
                }
            }
            let case = || json!({"policies": policies, "request": request, "namespace": namespace, "entries": entries});
            let calls_for = |mode| {
                let other_route = if mode == Mode::Enforce { "/tried" } else { "/enforced" };
                called
                    .iter()
                    .filter(|it| !it["clientConfig"]["url"].as_str().unwrap().ends_with(other_route))
                    .count()
            };
            assert!(calls_for(Mode::Enforce) <= 1 && calls_for(Mode::Warn) <= 1, "called twice: {}", case());

            let mut acting = write.acting_modes(stage, &set, &request);
            if setting == Setting::AnotherWebhook && stage == Stage::Mutate && acting.is_empty() {
                acting = write.acting_modes(stage, &set, &write.request(&write.late_labels));
                situations.extend((!acting.is_empty()).then(|| "a reinvocation acts".to_owned()));
            }
            assert!(acting.iter().all(|mode| calls_for(*mode) == 1), "{stage:?} is not called: {}", case());

            situations.extend((!acting.is_empty()).then(|| format!("acts on {}", write.sort.join(" "))));
        }
    }
    let mut rules = set.policies().iter().flat_map(|policy| &policy.normalized().rules);
    situations.extend(rules.any(|rule| rule.placeholder.is_some()).then(|| "a placeholder".to_owned()));
    situations
}

#[test]
fn an_entry_never_excludes_a_request_that_the_engine_would_act_on() {
    let given = Config::default();
    let rng_seed = if given.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { given.rng_seed };
    let config = Config { rng_seed, failure_persistence: None, max_shrink_iters: 200, ..given };
    let setting =
        select(&[Setting::Plain, Setting::Plain, Setting::AnotherWebhook, Setting::ObjectSelectorFlag][..]);
    let counts = RefCell::new(BTreeMap::<String, usize>::new());
    let outcome = TestRunner::new(config).run(
        &(policies(), setting, vec(write(), 1..40)),
        |(policies, setting, writes)| {
            for situation in try_case(&policies, setting, &writes) {
                *counts.borrow_mut().entry(situation).or_default() += 1;
            }
            Ok(())
        },
    );
    if let Err(failure) = outcome {
        panic!("{}", failure.to_string().split("minimal failing input").next().unwrap());
    }
    // The property must not hold for want of trying.
    let counts = counts.into_inner();
    assert!(counts.len() == 16 && counts.values().all(|count| *count >= 5), "too rare: {counts:#?}");
}
