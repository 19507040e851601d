//! What the store compiles, keeps and drops as changes arrive.

use serde_json::json;

use super::*;

fn rule(name: &str, uid: &str, select: &str) -> Value {
    json!({
        "metadata": {"name": name, "namespace": "shop", "uid": uid},
        "spec": {"type": "Reject", "match": [{"select": select}]},
    })
}

fn listed(rules: Vec<Value>) -> PolicyStore {
    let mut store = PolicyStore::new(&PolicyKind::ALL, Settings::default());
    for kind in PolicyKind::ALL {
        assert!(store.snapshot().is_none(), "{kind:?} has not been listed");
        store.apply(kind, Change::ListStarted);
        store.apply(kind, Change::ListEnded);
    }
    for rule in rules {
        apply(&mut store, Change::Stored(rule));
    }
    store
}

fn apply(store: &mut PolicyStore, change: Change) -> Arc<PolicySet> {
    store.apply(PolicyKind::MOD_RULE, change);
    store.snapshot().unwrap().set
}

#[test]
fn a_new_status_compiles_nothing() {
    let mut store = listed(vec![rule("a", "1", "$.a")]);
    let before = store.snapshot().unwrap().set;
    let mut with_status = rule("a", "1", "$.a");
    with_status["status"] = json!({"observedGeneration": 1});
    assert!(Arc::ptr_eq(&before, &apply(&mut store, Change::Stored(with_status))));
}

#[test]
fn last_good_rules_belong_to_one_uid() {
    let mut store = listed(vec![rule("a", "1", "$.a")]);
    let good = store.snapshot().unwrap().set.policies()[0].clone();
    assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.["))).policies()[0]));
    assert!(Arc::ptr_eq(&good, &apply(&mut store, Change::Stored(rule("a", "1", "$.]"))).policies()[0]));
    assert!(apply(&mut store, Change::Stored(rule("a", "2", "$.]"))).policies().is_empty());
}

#[test]
fn a_namespace_with_much_to_compile_holds_up_no_other() {
    let mut store = listed(vec![]);
    store.snapshot();
    for number in 0..2000 {
        let slow = rule(&number.to_string(), "1", r#"$.a =~ "(?i)[[:^alpha:]]{100}""#);
        store.apply(PolicyKind::MOD_RULE, Change::Stored(slow));
    }
    let mut other = rule("a", "2", "$.a");
    other["metadata"]["namespace"] = "zoo".into();
    let first = apply(&mut store, Change::Stored(other));
    assert!(format!("{:?}", first.policies()).contains("zoo/a") && store.is_behind());
    assert!(store.snapshot().unwrap().set.policies().len() > first.policies().len());
}

#[test]
fn a_relist_drops_policies_only_when_it_ends() {
    let mut store = listed(vec![rule("a", "1", "$.a"), rule("b", "2", "$.b")]);
    assert_eq!(apply(&mut store, Change::ListStarted).policies().len(), 2);
    assert_eq!(apply(&mut store, Change::Stored(rule("b", "2", "$.b"))).policies().len(), 2);
    assert_eq!(format!("{:?}", apply(&mut store, Change::ListEnded).policies()), "[ModRule shop/b]");
}

fn template(kind: &str) -> Value {
    let text = format!(
        "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec: {{type: Reject, match: [{{select: $.kind, matchValue: {kind}}}]}}"
    );
    json!({"metadata": {"name": "own", "uid": "t"}, "spec": {"template": text}})
}

#[test]
fn a_change_reloads_just_what_depends_on_it() {
    for kind in [PolicyKind::CLUSTER_TEMPLATE_POLICY, PolicyKind::TEMPLATE_POLICY] {
        let mut store = listed(vec![rule("a", "1", "$.a")]);
        let mut instance = json!({"metadata": {"name": "user", "uid": "2"}, "spec": {"template": "own"}});
        if kind.is_namespaced() {
            instance["metadata"]["namespace"] = "shop".into();
        }
        let mut after = |kind, change| {
            store.apply(kind, change);
            let entries = store.snapshot().unwrap().entries;
            ["user", "a"].map(|name| entries.iter().find(|it| it.id.name == name).unwrap().outcome.clone())
        };
        let [missing, unrelated] = after(kind, Change::Stored(instance));
        assert!(missing.verdict.as_ref().unwrap_err().contains("there is no template `own`"));
        for selected in ["Pod", "Service"] {
            let [loaded, other] = after(PolicyKind::POLICY_TEMPLATE, Change::Stored(template(selected)));
            assert!(loaded.in_force.selection.as_ref().is_some_and(|it| it.contains(selected)), "{loaded:?}");
            assert!(Arc::ptr_eq(&unrelated, &other));
            let [same, _] = after(PolicyKind::POLICY_TEMPLATE, Change::Stored(template(selected)));
            assert!(Arc::ptr_eq(&loaded, &same));
        }
        let [orphan, _] = after(PolicyKind::POLICY_TEMPLATE, Change::Deleted(template("Service")));
        assert!(orphan.verdict.is_err() && orphan.was_ever_valid);
    }
}

#[test]
fn an_instance_counts_as_outdated_until_its_namespace_gets_to_it() {
    let mut store = listed(vec![]);
    let metadata = json!({"name": "user", "namespace": "shop", "uid": "2", "creationTimestamp": "later"});
    let instance = json!({"metadata": metadata, "spec": {"template": "own"}});
    store.apply(PolicyKind::TEMPLATE_POLICY, Change::Stored(instance.clone()));
    store.snapshot();
    let slow = (0..2000).map(|number| rule(&number.to_string(), "1", r#"$.a =~ "(?i)[[:^alpha:]]{100}""#));
    for rule in slow.clone() {
        store.apply(PolicyKind::MOD_RULE, Change::Stored(rule));
    }
    store.apply(PolicyKind::POLICY_TEMPLATE, Change::Stored(template("Pod")));
    let id = policy_id(PolicyKind::TEMPLATE_POLICY, &instance);
    let state =
        |it: Snapshot| (it.outdated.contains_key(&id), it.entry(&id).unwrap().outcome.verdict.is_ok());
    assert_eq!(state(store.snapshot().unwrap()), (true, false));
    for rule in slow {
        store.apply(PolicyKind::MOD_RULE, Change::Deleted(rule));
    }
    assert_eq!(state(store.snapshot().unwrap()), (false, true));
}
