//! The set-ups in which Kyverno is known to lose objects, miss changes, flood etcd or lend its rights to a tenant.

use std::collections::BTreeMap;

use serde_json::json;

use super::*;
use crate::kyverno_context::copying;
use crate::references::got;

crate::tests![
    the_copies_of_a_secret_go_only_with_their_own_source_or_namespace,
    a_pruned_policy_takes_only_the_objects_that_no_other_wants,
    a_burst_during_an_outage_is_neither_stored_nor_dropped,
    a_tenants_policy_reaches_no_other_namespace,
];

fn the_copies_of_a_secret_go_only_with_their_own_source_or_namespace(world: &mut World) {
    let home = world.namespace();
    let grant = Grant::new(world, "secrets", "stile.dev/aggregate-to-background");
    // Nobody would take this finalizer off a copy, and its namespace would then never go.
    let sources = [("registry", "finalizers: [example.com/hold]"), ("retired", "")];
    let rules = sources.map(|(name, finalizers)| {
        world.create(&format!(
            "{{apiVersion: v1, kind: Secret, stringData: {{token: old}},
              metadata: {{name: {name}, labels: {{app.kubernetes.io/managed-by: Helm}}, {finalizers}}}}}"
        ));
        format!(
            "{{name: {name}, match: {{resources: {{kinds: [Namespace], names: ['{home}-*']}}}},
              generate: {{apiVersion: v1, kind: Secret, namespace: '{{{{request.object.metadata.name}}}}', name: {name},
                generateExisting: true, synchronize: true, clone: {{namespace: {home}, name: {name}}}}}}}"
        )
    });
    for team in ["a", "b", "going"] {
        world.run(&format!("create namespace {home}-{team}"));
    }
    world.enforce(&policy("name: secrets", &rules));
    let of_copies = |field: &str| {
        let copies = "get secrets -A --selector generate.kyverno.io/policy-name=secrets";
        let fields = world.run(&format!("{copies} -o jsonpath={{.items[*].{field}}}"));
        Vec::from_iter(fields.split_whitespace().map(str::to_owned))
    };
    world.eventually("the copies", || of_copies("metadata.name").len() == 6);
    for _ in 0..2 {
        world.run(&format!("delete secret registry -n {home}-a --wait=false"));
        world.eventually("the copy to come back", || of_copies("metadata.name").len() == 6);
    }
    let uid =
        |team| world.run(&format!("get secret registry -n {home}-{team} -o jsonpath={{.metadata.uid}}"));
    let uids = ["a", "b"].map(uid);

    world.run(&format!("delete namespace {home}-going --wait=false"));
    world.run("delete secret retired");
    world.run(r#"patch secret registry --patch {"data":{"token":"bmV3"}}"#);
    world.run(&format!("wait --for delete namespace/{home}-going --timeout 60s"));
    world.eventually("two copies with the new token", || of_copies("data.token") == ["bmV3", "bmV3"]);
    assert_eq!(of_copies("metadata.uid"), uids);

    // Without the right, Stile would go on trying to review the copies, and no later test would see it come to rest.
    drop(grant);
    world.restart(&[]);
}

/// A GitOps tool applies the new name first, and then prunes the old one.
fn a_pruned_policy_takes_only_the_objects_that_no_other_wants(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let renamed = [making(world, "renamed", SYNCHRONIZED)];
    let by_requester = making(world, "owner", "data: {data: {user: '{{request.userInfo.username}}'}}");
    world.enforce(
        &(policy("name: before", &renamed)
            + &policy("name: dropped", &[making(world, "dropped", SYNCHRONIZED)])
            + &policy("name: unrelated", &[by_requester])),
    );
    trigger(world, "a");
    let [renamed_object, _, owner] = ["a-renamed", "a-dropped", "a-owner"].map(|name| wait_for(world, name));

    world.enforce(&policy("name: after", &renamed));
    world.run("delete clusterpolicies before dropped");
    wait_until_gone(world, "a-dropped");
    let kept = wait_until(world, "a-renamed", |it| {
        it["metadata"]["labels"]["generate.kyverno.io/policy-name"] == "after"
    });
    assert_eq!(kept["metadata"]["uid"], renamed_object["metadata"]["uid"]);
    assert_eq!(find(world, "a-owner"), Some(owner));
}

fn a_burst_during_an_outage_is_neither_stored_nor_dropped(world: &mut World) {
    /// Kyverno drops what goes beyond 1,000.
    const TRIGGERS: usize = 1010;
    const RATE: usize = 100;
    /// The writes of this many jobs may be under way when a second begins.
    const UNDER_WAY: usize = 20;

    let _grant = Grant::config_maps(world);
    world.enforce(&policy("name: burst", &[making(world, "made", "data: {}")]));
    wait_for_record(world, "clusterpolicy burst");
    world.stile.stop().unwrap();
    let since = world.get("clusterpolicy burst")["status"]["background"]["rules"][0]["since"].take();
    world.eventually("a later second than the policy's", || {
        world.dry_run(&config_map("name: clock"))["metadata"]["creationTimestamp"].as_str() > since.as_str()
    });

    let first_revision = revision(world, "first");
    let trigger = |number| yaml(&config_map(&format!("name: t{number}, labels: {{trigger: 'yes'}}")));
    world
        .kubectl
        .run("create --validate=false -f -", &String::from_iter((0..TRIGGERS).map(trigger)))
        .unwrap();
    world.start_stile(&[&format!("--background-write-rate={RATE}")]);
    world.stile.wait_until_ready().unwrap();
    world.eventually("every object", || writes(world, "create", "done") == TRIGGERS as f64);
    let stored = revision(world, "last") - first_revision;
    assert!(stored < 3 * TRIGGERS, "etcd stored {stored} writes, so a trigger took more than its object");

    let made = "get configmaps --selector generate.kyverno.io/policy-name=burst";
    let times = world.run(&format!("{made} -o jsonpath={{.items[*].metadata.creationTimestamp}}"));
    let mut per_second = BTreeMap::<&str, usize>::new();
    for time in times.split(' ') {
        *per_second.entry(time).or_default() += 1;
    }
    assert_eq!(per_second.values().sum::<usize>(), TRIGGERS);
    assert!(per_second.values().all(|count| *count <= RATE + UNDER_WAY), "{per_second:?}");
    // Later tests list all ConfigMaps. A slow etcd may not delete this many within one request's time.
    let delete_all = format!("delete --raw /api/v1/namespaces/{}/configmaps", world.namespace());
    world.eventually("the ConfigMaps to go", || world.attempt(&delete_all, "").succeeded);
}

/// Creates a ConfigMap, and gives etcd's revision, which goes up by one with each write in the cluster.
fn revision(world: &World, name: &str) -> usize {
    let created = world.create(&config_map(&format!("name: {name}")));
    created["metadata"]["resourceVersion"].as_str().unwrap().parse().unwrap()
}

/// Stile has the rights everywhere, and the namespace comes from a variable, which no check of the policy can see.
fn a_tenants_policy_reaches_no_other_namespace(world: &mut World) {
    let (_grant, home, other) = (Grant::config_maps(world), world.namespace(), world.new_namespace());
    world.restart(&["--allow-tenant-writes"]);
    for namespace in [&home, &other] {
        world.run(&format!("create configmap private -n {namespace} --from-literal of={namespace}"));
    }

    let chosen = "{{request.object.metadata.annotations.namespace}}";
    let entries = [
        ("call", format!("apiCall: {{urlPath: '/api/v1/namespaces/{chosen}/configmaps/private'}}")),
        ("map", format!("configMap: {{namespace: '{chosen}', name: private}}")),
    ];
    for (name, entry) in entries {
        world.enforce(&copying("Policy", name, &entry).replace("to_string(got)", "got.data.of"));
        let read = |namespace: &str| got(world, name, &format!("annotations: {{namespace: {namespace}}}"));
        world.eventually("the tenant's own", || read(&home) == Ok(json!(home)));
        assert_has(&read(&other).unwrap_err(), "may read only its own namespace");
    }

    let stealing = making(world, "made", &format!("clone: {{namespace: {other}, name: private}}"));
    let stealing = stealing.replace(&format!("namespaces: [{home}], "), "");
    let refusal = world.refusal("apply -f -", &policy(&format!("name: p, namespace: {home}"), &[stealing]));
    assert_has(&refusal, "generate.clone.namespace");

    let object = "{'apiVersion': dyn('v1'), 'kind': dyn('ConfigMap'), 'metadata': dyn({'name': 'planted'})}";
    let spec = format!(
        "matchConditions: [{{name: trigger, expression: 'has(object.data.to)'}}],
         generate: [{{expression: \"generator.Apply(object.data.to, [{object}])\"}}]"
    );
    world.enforce(&cel("NamespacedGeneratingPolicy", "plant", "CREATE", "configmaps", &spec));
    world.run(&format!("create configmap abroad --from-literal to={other}"));
    world.run(&format!("create configmap at-home --from-literal to={home}"));
    wait_for(world, "planted");
    world.eventually("the rule to fail", || world.stile.log().contains("may write and copy only objects of"));
    assert_eq!(find(world, &format!("planted -n {other}")), None);
}
