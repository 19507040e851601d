//! Synchronized objects are exactly the wanted ones, and none is lost. Numbers are those of Kyverno's own reports.

use serde_json::json;

use super::*;

crate::tests![
    copies_follow_their_own_source_and_their_own_namespace,
    an_object_is_restored_and_goes_only_with_its_trigger,
    a_renamed_policy_keeps_its_objects_and_a_removed_rule_does_not,
    an_edit_just_before_a_deletion_counts,
    a_waived_object_outlasts_its_trigger,
    nobody_can_add_to_a_quota_and_a_moved_rule_draws_a_warning,
    objects_follow_the_labels_of_their_triggers_namespace,
    an_immutable_copy_is_replaced_and_has_only_its_sources_entries,
    a_restart_keeps_a_password_and_the_objects_of_an_edited_rule,
    a_shared_object_goes_with_its_last_trigger,
    a_restart_catches_up_and_deletes_only_on_proof,
    an_invalid_or_failing_policy_deletes_nothing,
    objects_of_kyverno_are_adopted_with_no_write,
    a_policy_that_is_not_enforced_only_previews,
];

/// kyverno/kyverno#7724, #7754, #9654 and #9718.
fn copies_follow_their_own_source_and_their_own_namespace(world: &mut World) {
    let (_grant, home) = (Grant::config_maps(world), world.namespace());
    for name in ["one", "two"] {
        world.create(&format!(
            "{{apiVersion: v1, kind: ConfigMap, data: {{kept: a, dropped: a}},
              metadata: {{name: {name}, labels: {{shared: 'yes', app.kubernetes.io/managed-by: Helm}}}}}}"
        ));
    }
    let rule = format!(
        "{{name: copy, match: {{resources: {{kinds: [Namespace], names: ['{home}-*']}}}},
          generate: {{synchronize: true, namespace: '{{{{request.object.metadata.name}}}}',
            cloneList: {{namespace: {home}, kinds: [v1/ConfigMap], selector: {{matchLabels: {{shared: 'yes'}}}}}}}}}}"
    );
    world.enforce(&policy("name: copies", &[rule]));
    let copy = |name: &str, namespace: &str| format!("{name} -n {home}-{namespace}");
    for namespace in ["a", "b", "going"] {
        world.run(&format!("create namespace {home}-{namespace}"));
    }
    for namespace in ["a", "b", "going"] {
        wait_for(world, &copy("one", namespace));
        let labels = &wait_for(world, &copy("two", namespace))["metadata"]["labels"];
        assert_eq!(labels["app.kubernetes.io/managed-by"], "kyverno");
    }
    let (source, updates) = (world.get("configmap two"), writes(world, "update", "done"));
    assert_eq!(
        source["metadata"]["labels"],
        json!({"shared": "yes", "app.kubernetes.io/managed-by": "Helm"})
    );

    world.run(&format!("delete namespace {home}-going --wait=false"));
    world.run(r#"patch configmap two --type merge --patch {"data":{"kept":"b","dropped":null}}"#);
    world.run("delete configmap one");
    for namespace in ["a", "b"] {
        wait_until_gone(world, &copy("one", namespace));
    }
    world.run(&format!("wait --for delete namespace/{home}-going --timeout 60s"));
    wait_for_rest(world);
    for namespace in ["a", "b"] {
        assert_eq!(find(world, &copy("two", namespace)).unwrap()["data"], json!({"kept": "b"}));
    }
    assert_eq!(writes(world, "update", "done"), updates + 2.0);
}

/// kyverno/kyverno#10574, and the DELETE that is denied.
fn an_object_is_restored_and_goes_only_with_its_trigger(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let guard = format!(
        "{{name: guard, {}, validate: {{failureAction: Enforce, deny: {{}}}}}}",
        triggers(world, "names: [guarded], operations: [DELETE]")
    );
    trigger(world, "old");
    let stamped = "synchronize: true, data: {data: {a: b, at: \"{{random('[a-z]{9}')}}\"}}";
    world.enforce(&policy("name: keep", &[making(world, "made", stamped), guard]));
    for name in ["guarded", "deleted", "unmatched"] {
        trigger(world, name);
    }
    let first = wait_for(world, "guarded-made");
    world.run("delete configmap guarded-made");
    wait_for(world, "guarded-made");
    world.run(r#"patch configmap guarded-made --type merge --patch {"metadata":{"labels":null},"data":{"a":"c","own":"d"}}"#);
    let restored = wait_until(world, "guarded-made", |it| it["data"]["a"] == "b");
    assert_eq!(
        (&restored["metadata"]["labels"], &restored["data"]["own"]),
        (&first["metadata"]["labels"], &json!("d"))
    );

    // A user's copy has the labels and the signature of the object that it was made from.
    let mut forged = wait_for(world, "deleted-made");
    forged["metadata"] = json!({"name": "mine", "labels": forged["metadata"]["labels"], "annotations": forged["metadata"]["annotations"]});
    world.create(&forged.to_string());
    world.refusal("delete configmap guarded", "");
    world.run("delete configmap deleted");
    world.run("label configmap unmatched trigger-");
    wait_until_gone(world, "deleted-made");
    wait_until_gone(world, "unmatched-made");
    wait_for_rest(world);
    assert_eq!(find(world, "guarded-made"), Some(restored));
    assert!(find(world, "mine").is_some() && find(world, "old-made").is_none());
}

/// kyverno/kyverno#9578.
fn a_renamed_policy_keeps_its_objects_and_a_removed_rule_does_not(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let orphaned = format!("orphanDownstreamOnPolicyDelete: true, {SYNCHRONIZED}");
    let rules = [
        ("renamed", SYNCHRONIZED),
        ("removed", SYNCHRONIZED),
        ("orphaned", &orphaned),
        ("edited", SYNCHRONIZED),
    ];
    let mut rules = rules.map(|(name, fields)| making(world, name, fields));
    world.enforce(&policy("name: before", &rules));
    trigger(world, "a");
    let made = ["a-renamed", "a-removed", "a-orphaned", "a-edited"].map(|name| wait_for(world, name));

    trigger(world, "waived");
    wait_for(world, "waived-removed");
    let waiver = format!(
        "policies: [{{kind: ClusterPolicy, name: before}}], objects: [{{apiVersion: v1, kind: ConfigMap, namespace: {}, name: waived}}], reason: test",
        world.namespace()
    );
    world.enforce(&own("PolicyWaiver", "name: spare", &waiver));

    rules[3] = rules[3].replace("-edited", "-other");
    world.enforce(&policy("name: before", &rules));
    wait_until(world, "a-edited", |it| it["metadata"]["labels"].is_null());
    world.run("delete clusterpolicy before");
    world.enforce(&policy("name: after", &rules[..1]));
    wait_until_gone(world, "a-removed");
    wait_for_rest(world);
    let renamed = find(world, "a-renamed").unwrap();
    assert_eq!(renamed["metadata"]["uid"], made[0]["metadata"]["uid"]);
    assert_eq!(renamed["metadata"]["labels"]["generate.kyverno.io/policy-name"], "after");
    assert!(["a-orphaned", "a-edited", "waived-removed"].iter().all(|name| find(world, name).is_some()));
}

fn objects_follow_the_labels_of_their_triggers_namespace(world: &mut World) {
    let (_grant, home) = (Grant::config_maps(world), world.namespace());
    let selecting = "namespaceSelector: {matchLabels: {share: 'yes'}}, kinds:";
    world.enforce(&policy(
        "name: shared",
        &[making(world, "made", SYNCHRONIZED).replacen("kinds:", selecting, 1)],
    ));
    trigger(world, "a");
    wait_for_rest(world);
    assert_eq!(find(world, "a-made"), None);
    world.run(&format!("label namespace {home} share=yes"));
    wait_for(world, "a-made");
    world.run(&format!("label namespace {home} share-"));
    wait_until_gone(world, "a-made");
}

fn an_edit_just_before_a_deletion_counts(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let named = |name: &str, fields: &str| policy(&format!("name: {name}"), &[making(world, name, fields)]);
    world.enforce(&(named("kept", SYNCHRONIZED) + &named("held", SYNCHRONIZED)));
    world.run(
        r#"patch clusterpolicy held --type merge --patch {"metadata":{"finalizers":["example.com/wait"]}}"#,
    );
    trigger(world, "a");
    let kept = wait_for(world, "a-kept");
    wait_for(world, "a-held");
    let edited = yaml(&named("kept", &format!("orphanDownstreamOnPolicyDelete: true, {SYNCHRONIZED}")));
    world.kubectl.run("apply -f -", &edited).unwrap();
    world.run("delete clusterpolicies kept held --wait=false");
    world.run(r#"patch clusterpolicy held --type merge --patch {"metadata":{"finalizers":null}}"#);
    wait_until_gone(world, "a-held");
    wait_for_rest(world);
    assert_eq!(find(world, "a-kept"), Some(kept));
}

fn an_immutable_copy_is_replaced_and_has_only_its_sources_entries(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let source = |rest: &str| {
        yaml(&format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: source}}, {rest}}}"))
    };
    world.kubectl.run("create -f -", &source("data: {a: b, old: c}")).unwrap();
    world.run("create configmap a-made --from-literal a=b --from-literal old=c");
    let rule = making(
        world,
        "made",
        &format!("synchronize: true, clone: {{namespace: {}, name: source}}", world.namespace()),
    );
    let trial = rule.replace("{key: trigger, operator: Exists}", "{key: tried, operator: Exists}");
    world.enforce(
        &(policy("name: copy", &[rule])
            + &policy("name: trial, annotations: {stile.dev/mode: warn}", &[trial])),
    );
    trigger(world, "a");
    wait_until(world, "a-made", |it| !it["metadata"]["labels"].is_null());
    world.kubectl.run("replace -f -", &source("immutable: true, data: {a: b}")).unwrap();
    wait_until(world, "a-made", |it| it["data"] == json!({"a": "b"}));
    world.kubectl.run("replace --force -f -", &source("immutable: true, data: {a: new}")).unwrap();
    wait_until(world, "a-made", |it| it["data"] == json!({"a": "new"}));
    // A policy that is only tried keeps nothing from being deleted.
    world.run("label configmap a trigger- tried=yes");
    wait_until_gone(world, "a-made");
}

fn a_restart_keeps_a_password_and_the_objects_of_an_edited_rule(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let password =
        making(world, "password", "synchronize: true, data: {data: {a: \"{{random('[a-z]{9}')}}\"}}");
    let edited = policy("name: edited", &[making(world, "made", SYNCHRONIZED)]);
    world.enforce(&(policy("name: password", &[password]) + &edited));
    trigger(world, "a");
    let password = wait_for(world, "a-password");
    wait_for(world, "a-made");
    world.enforce(&edited.replace("kinds: [ConfigMap]", "kinds: [ReplicationController]"));
    let released = wait_until(world, "a-made", |it| it["metadata"]["labels"].is_null());
    world.restart(&[]);
    trigger(world, "b");
    wait_for(world, "b-password");
    wait_for_rest(world);
    assert_eq!([find(world, "a-password"), find(world, "a-made")], [Some(password), Some(released)]);
}

fn a_waived_object_outlasts_its_trigger(world: &mut World) {
    let (_grant, home) = (Grant::config_maps(world), world.namespace());
    world.enforce(&policy("name: waived", &[making(world, "made", SYNCHRONIZED)]));
    let [kept, _] = ["kept", "lost"].map(|name| {
        trigger(world, name);
        wait_for(world, &format!("{name}-made"))
    });
    let object = format!("objects: [{{kind: ConfigMap, namespace: {home}, name: kept-made}}]");
    let waiver = format!("policies: [{{kind: ClusterPolicy, name: waived}}], {object}, reason: test");
    world.enforce(&own("PolicyWaiver", "name: kept", &waiver));
    world.run("delete configmap kept lost");
    wait_until_gone(world, "lost-made");
    wait_for_rest(world);
    assert_eq!(find(world, "kept-made"), Some(kept));
}

fn nobody_can_add_to_a_quota_and_a_moved_rule_draws_a_warning(world: &mut World) {
    let _grant = Grant::new(world, "resourcequotas", "stile.dev/aggregate-to-background");
    let rule = making(world, "quota", "synchronize: true, data: {spec: {hard: {pods: '1'}}}");
    let quota = policy("name: quota", &[rule.replace("kind: ConfigMap", "kind: ResourceQuota")]);
    world.enforce(&quota);
    trigger(world, "a");
    world.eventually("the quota", || world.attempt("get resourcequota a-quota", "").succeeded);
    let only_some = json!({"scopeName": "PriorityClass", "operator": "In", "values": ["none"]});
    let addition = json!({"metadata": {"labels": {"team": "a"}}, "spec": {"scopeSelector": {"matchExpressions": [only_some]}}});
    world.run(&format!("patch resourcequota a-quota --type merge --patch {addition}"));
    world.eventually("the quota to be restored", || {
        world.get("resourcequota a-quota")["spec"] == json!({"hard": {"pods": "1"}})
    });
    assert_eq!(world.get("resourcequota a-quota")["metadata"]["labels"]["team"], "a");

    let warning = |policy: String| world.attempt("apply --dry-run=server -f -", &policy).stderr;
    assert_has(
        &warning(quota.replace("}}-quota", "}}-limits")),
        "spec.rules[0]: now generates other objects",
    );
    assert!(!warning(quota.replace("pods: '1'", "pods: '2'")).contains("now generates"));
    world.run("delete configmap a");
    world.eventually("the quota to go", || !world.attempt("get resourcequota a-quota", "").succeeded);
}

fn a_shared_object_goes_with_its_last_trigger(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let rule = making(world, "made", SYNCHRONIZED).replace("{{request.object.metadata.name}}", "shared");
    world.enforce(&policy("name: shared", &[rule]));
    trigger(world, "first");
    let uid = wait_for(world, "shared-made")["metadata"]["uid"].clone();
    let is_of = |trigger: &Value| {
        let label = |object: &Value| object["metadata"]["labels"]["generate.kyverno.io/trigger-uid"].clone();
        wait_until(world, "shared-made", |it| label(it) == trigger["metadata"]["uid"]);
        wait_for_rest(world);
        assert_eq!(find(world, "shared-made").unwrap()["metadata"]["uid"], uid);
    };
    // One trigger comes while the object waits for its review, and the other is there before.
    world.run("delete configmap first --wait=false");
    is_of(&trigger(world, "second"));
    let third = trigger(world, "third");
    world.run("delete configmap second");
    is_of(&third);
    world.run("delete configmap third");
    wait_until_gone(world, "shared-made");
}

/// kyverno/kyverno#10049: nothing piles up while Stile is down, and nothing is dropped.
fn a_restart_catches_up_and_deletes_only_on_proof(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let rules = [making(world, "kept", SYNCHRONIZED), making(world, "once", "data: {}")];
    trigger(world, "older");
    world.enforce(
        &(policy("name: stays", &rules) + &policy("name: goes", &[making(world, "orphan", SYNCHRONIZED)])),
    );
    let created =
        ["idle", "lost", "gone"].map(|name| trigger(world, name)["metadata"]["creationTimestamp"].clone());
    let idle = ["idle-kept", "idle-orphan"].map(|name| wait_for(world, name));
    for name in ["lost-kept", "lost-once", "gone-kept", "gone-once"] {
        wait_for(world, name);
    }
    wait_for_record(world, "clusterpolicy stays");
    world.eventually("the time in the status", || {
        world.get("clusterpolicy stays")["status"]["background"]["handledUntil"] == created[2]
    });

    assert!(find(world, "older-kept").is_none());
    std::thread::sleep(std::time::Duration::from_secs(1));
    world.run("label configmap older colour=red");
    for name in ["older-kept", "older-once", "older-orphan"] {
        wait_for(world, name);
    }

    world.stile.stop().unwrap();
    // GitOps often applies a policy and its triggers within one second.
    let start = json!([{"op": "replace", "path": "/status/background/rules/0/since", "value": created[1]}]);
    world.run(&format!("patch clusterpolicy stays --subresource status --type json --patch {start}"));
    world.run("delete configmap older-kept lost-kept lost-once gone");
    world.run("delete clusterpolicy goes");
    trigger(world, "new");
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    for name in ["older-kept", "lost-kept", "new-kept", "new-once"] {
        wait_for(world, name);
    }
    wait_until_gone(world, "gone-kept");
    wait_for_rest(world);
    assert_eq!(["idle-kept", "idle-orphan"].map(|name| find(world, name).unwrap()), idle);
    assert!(find(world, "gone-once").is_some() && find(world, "lost-once").is_none());
    assert_eq!(["create", "update", "delete"].map(|verb| writes(world, verb, "done")), [4.0, 0.0, 1.0]);
    assert!(total(world, "stile_background_orphans_total") >= 3.0);
}

fn an_invalid_or_failing_policy_deletes_nothing(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let rule = making(
        world,
        "made",
        "synchronize: true, data: {data: {a: '{{request.object.metadata.labels.colour}}'}}",
    );
    let valid = policy("name: fragile", &[rule]);
    world.enforce(&valid);
    for name in ["failing", "gone"] {
        world.create(&config_map(&format!("name: {name}, labels: {{trigger: 'yes', colour: red}}")));
    }
    let made = ["failing-made", "gone-made"].map(|name| wait_for(world, name));
    let errors = total(world, "stile_background_rule_errors_total");
    world.run("label configmap failing colour-");
    // The third failure comes after the object's review.
    world.eventually("the rule to fail", || {
        total(world, "stile_background_rule_errors_total") >= errors + 3.0
    });

    world.smuggle(&valid.replace("labels.colour}}", "labels.[}}"));
    world.wait_for_reason("clusterpolicy fragile", "Invalid");
    world.run("delete configmap gone");
    trigger(world, "new");
    world.run("label configmap new colour=blue");
    wait_for(world, "new-made");
    world.run("delete configmap failing");
    world.run("delete clusterpolicy fragile");
    wait_for_rest(world);
    assert_eq!(["failing-made", "gone-made"].map(|name| find(world, name).unwrap()), made);
}

/// A ConfigMap as Kyverno 1.17 generates it for the rule `made` of a policy.
fn as_kyverno(world: &World, policy: &str, name: &str, trigger_uid: &Value, data: Value) -> Value {
    let labels = [
        ("policy-name", json!(policy)),
        ("policy-namespace", json!("")),
        ("rule-name", json!("made")),
        ("trigger-group", json!("")),
        ("trigger-version", json!("v1")),
        ("trigger-kind", json!("ConfigMap")),
        ("trigger-namespace", json!(world.namespace())),
        ("trigger-uid", trigger_uid.clone()),
    ];
    let mut labels =
        Value::from_iter(labels.map(|(key, value)| (format!("generate.kyverno.io/{key}"), value)));
    labels["app.kubernetes.io/managed-by"] = json!("kyverno");
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": labels}, "data": data});
    world.json("create --field-manager background-controller -f -", &object.to_string())
}

fn objects_of_kyverno_are_adopted_with_no_write(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let uid = trigger(world, "a")["metadata"]["uid"].clone();
    trigger(world, "restored");
    let adopted = as_kyverno(world, "adopt", "a-made", &uid, json!({"a": "b", "old": "c"}));
    let restored = as_kyverno(
        world,
        "adopt",
        "restored-made",
        &json!("before-the-backup"),
        json!({"a": "b", "old": "c"}),
    );
    let stray = as_kyverno(world, "adopt", "stray-made", &json!("unknown"), json!({}));
    let rule = |data: &str| {
        policy("name: adopt", &[making(world, "made", &format!("synchronize: true, data: {{data: {data}}}"))])
    };
    let before = writes(world, "update", "done");
    world.enforce(&rule("{a: b, old: c}"));
    let relabelled = wait_until(world, "restored-made", |it| *it != restored);
    wait_for_rest(world);
    assert_eq!(relabelled["metadata"]["uid"], restored["metadata"]["uid"]);
    assert_eq!([find(world, "a-made"), find(world, "stray-made")], [Some(adopted), Some(stray)]);
    assert_eq!(writes(world, "update", "done"), before + 1.0);

    world.enforce(&rule("{a: new}"));
    wait_until(world, "a-made", |it| it["data"] == json!({"a": "new"}));
    world.run("delete configmap a");
    wait_until_gone(world, "a-made");
}

fn a_policy_that_is_not_enforced_only_previews(world: &mut World) {
    let uid = trigger(world, "gone")["metadata"]["uid"].clone();
    let kept = as_kyverno(world, "tried", "gone-made", &uid, json!({"a": "b"}));
    let rule = making(world, "made", &format!("generateExisting: true, {SYNCHRONIZED}"));
    let previews = |world: &World| ["create", "delete"].map(|verb| writes(world, verb, "previewed"));
    let (before, done) =
        (previews(world), total(world, r#"stile_background_writes_total{verb="create",result="done""#));
    // It takes no right to write.
    world.enforce(&policy("name: tried, annotations: {stile.dev/mode: audit}", std::slice::from_ref(&rule)));
    let _grant = Grant::config_maps(world);
    trigger(world, "new");
    world.eventually("a preview", || previews(world)[0] > before[0]);
    world.run("delete configmap gone");
    world.eventually("a preview", || previews(world) == before.map(|count| count + 1.0));
    world.eventually("the Events", || {
        let events = world.run("get events -n kube-system --field-selector reason=WriteWithheld -o json");
        events.contains(&format!("Rule made would delete ConfigMap {}/gone-made", world.namespace()))
    });
    assert_eq!(writes(world, "create", "done"), done);

    world.stile.stop().unwrap();
    world.kubectl.run("apply -f -", &yaml(&policy("name: tried", &[rule]))).unwrap();
    world.start_stile(&["--shadow"]);
    world.stile.wait_until_ready().unwrap();
    world.eventually("a preview in shadow", || previews(world)[0] == 1.0);
    assert_eq!([find(world, "new-made"), find(world, "gone-made")], [None, Some(kept)]);
}
