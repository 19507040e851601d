//! Cleanup policies, DeletingPolicies and the TTL label.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use crate::world::*;

crate::tests![
    a_run_deletes_what_it_selects_and_spares_the_rest,
    audit_mode_previews_and_an_exception_spares,
    an_object_that_changed_since_it_was_judged_stays,
    an_invalid_policy_and_a_kind_of_several_groups_delete_nothing,
    a_policy_needs_stiles_rights_and_a_tenant_its_own,
    the_ttl_label_counts_only_behind_its_flag,
];

/// No test should meet this time, so a policy runs only when [`run`] has it miss some.
const SCHEDULE: &str = "schedule: '0 0 29 2 *'";
const LONG_AGO: &str = "2001-01-01";

/// Lets Stile delete these resources, until [`revoke`].
fn grant(world: &World, resources: &[&str]) {
    world.create(&format!(
        "{{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,
          metadata: {{name: cleanup, labels: {{rbac.kyverno.io/aggregate-to-cleanup-controller: 'true'}}}},
          rules: [{{apiGroups: ['*'], resources: {resources:?}, verbs: [list, watch, delete]}}]}}"
    ));
    world.eventually("the right", || may_delete(world));
}

fn revoke(world: &World) {
    world.run("delete clusterrole cleanup");
    // The aggregated role keeps its last rules if no other role is left to give any.
    world.kubectl.run("patch clusterrole stile-background --type merge -p {\"rules\":null}", "").unwrap();
    world.eventually("the right to go", || !may_delete(world));
}

fn may_delete(world: &World) -> bool {
    world.attempt(&format!("auth can-i delete configmaps --as {}", world.stile.user()), "").succeeded
}

/// A policy for the objects of some kinds that have the label `test` with the name of the test's namespace.
fn policy(world: &World, kind: &str, kinds: &str, spec: &str) -> String {
    let filter = format!("kinds: [{kinds}], selector: {{matchLabels: {{test: {}}}}}", world.namespace());
    format!(
        "{{apiVersion: kyverno.io/v2, kind: {kind}, metadata: {{name: p}},
          spec: {{{SCHEDULE}, match: {{any: [{{resources: {{{filter}}}}}]}}, {spec}}}}}"
    )
}

fn labelled(world: &World, name: &str, labels: &str) -> String {
    config_map(&format!("name: {name}, labels: {{test: {}, {labels}}}", world.namespace())) + "---\n"
}

fn create_all(world: &World, objects: &str) {
    world.kubectl.run("create -f -", &yaml(objects)).unwrap();
}

/// The names of the labelled ConfigMaps that are left.
fn left(world: &World) -> String {
    world.run(&format!(
        "get configmaps -A -l test={} -o jsonpath={{.items[*].metadata.name}}",
        world.namespace()
    ))
}

fn make_due(world: &World, policy: &str) {
    // The same time twice in quick succession would look like a status that has yet to be written.
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let time = format!("{LONG_AGO}T00:00:{:02}Z", RUNS.fetch_add(1, Ordering::Relaxed) % 60);
    let status = json!({"status": {"lastExecutionTime": time}});
    world.run(&format!("patch {policy} --subresource status --type merge -p {status}"));
}

fn is_due(world: &World, policy: &str) -> bool {
    world.get(policy)["status"]["lastExecutionTime"].as_str().is_some_and(|time| time.starts_with(LONG_AGO))
}

fn wait_for_run(world: &World, policy: &str) {
    world.eventually("a run", || !is_due(world, policy));
}

fn run(world: &World, policy: &str) {
    make_due(world, policy);
    wait_for_run(world, policy);
}

fn wait_for_event(world: &World, reason: &str, part: &str) {
    let command = format!("get events -A --field-selector reason={reason} -o jsonpath={{.items[*].message}}");
    world.eventually(part, || world.run(&command).contains(part));
}

fn a_run_deletes_what_it_selects_and_spares_the_rest(world: &mut World) {
    grant(world, &["configmaps"]);
    // They fill more than the first page.
    let mut objects: String =
        (0..25).map(|number| labelled(world, &format!("old-{number}"), "age: old")).collect();
    for (name, labels) in [("ageless", ""), ("kept", "age: old"), ("young", "age: young")] {
        objects += &labelled(world, name, labels);
    }
    for namespace in ["kube-public", "kube-system"] {
        objects += &labelled(world, &format!("in-{namespace}, namespace: {namespace}"), "age: old");
    }
    create_all(world, &objects);
    let spec = "exclude: {any: [{resources: {names: [kept]}}]},
        conditions: {all: [{key: '{{ target.metadata.labels.age }}', operator: NotEquals, value: young}]}";
    world.enforce(&policy(world, "ClusterCleanupPolicy", "ConfigMap", spec));
    assert_eq!(left(world).split(' ').count(), 30);

    let before = world.logged("cleanup ran").len();
    run(world, "ccleanpol p");
    assert_eq!(left(world), "in-kube-public in-kube-system ageless kept young");
    wait_for_event(
        world,
        "PolicyError",
        &format!("spared ConfigMap {}/ageless: spec.conditions", world.namespace()),
    );
    let runs = world.logged("cleanup ran").split_off(before);
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| json!([run["selected"], run["errors"]]))),
        [json!([25, 1])]
    );
    assert_has(&world.run("get ccleanpol"), "enforce");
    world.run(&format!("delete configmaps -A -l test={}", world.namespace()));
    revoke(world);
}

fn audit_mode_previews_and_an_exception_spares(world: &mut World) {
    grant(world, &["configmaps"]);
    let owner = world.create(&labelled(world, "owner", ""))["metadata"]["uid"].take();
    let owned =
        format!("owned, ownerReferences: [{{apiVersion: v1, kind: ConfigMap, name: owner, uid: {owner}}}]");
    create_all(world, &(labelled(world, &owned, "") + &labelled(world, "waived", "")));
    let spec = format!(
        "{SCHEDULE}, deletionPropagationPolicy: Orphan,
         variables: [{{name: here, expression: \"namespaceObject.metadata.name == '{}'\"}}],
         conditions: [{{name: a, expression: \"variables.here && object.metadata.name in ['owner', 'waived']\"}}]",
        world.namespace()
    );
    let enforced = cel("DeletingPolicy", "p", "", "configmaps", &spec);
    let waiver = "reason: kept, policies: [{kind: DeletingPolicy, name: p}], objects: [{kind: ConfigMap, name: waived}]";
    let audited = enforced.replace("name: p}", "name: p, annotations: {stile.dev/mode: audit}}");
    world.enforce(&(audited + &own("PolicyWaiver", "name: w", waiver)));
    run(world, "dpol p");
    wait_for_event(world, "WriteWithheld", &format!("would delete ConfigMap {}/owner", world.namespace()));
    assert_eq!(left(world), "owned owner waived");

    // Nobody can tell what this one was meant to spare.
    world.smuggle(&own("PolicyWaiver", "name: broken", &waiver.replace("reason: kept", "reason: ' '")));
    world.wait_for_reason("policywaiver broken", "Invalid");
    world.enforce(&enforced);
    run(world, "dpol p");
    assert_eq!(left(world), "owned owner waived");

    world.run("delete policywaiver broken");
    // The status of a later waiver shows that Stile has seen the deletion.
    world.enforce(&own("PolicyWaiver", "name: later", waiver));
    run(world, "dpol p");
    world.eventually("the owner to go", || !left(world).contains("owner"));
    assert_eq!(left(world), "owned waived");
    assert!(world.get("configmap owned")["metadata"]["ownerReferences"].is_null());
    revoke(world);
}

fn an_object_that_changed_since_it_was_judged_stays(world: &mut World) {
    grant(world, &["configmaps"]);
    world.restart(&["--background-write-rate=1"]);
    create_all(
        world,
        &["a", "b", "c", "d", "edited", "replaced"].map(|name| labelled(world, name, "")).concat(),
    );
    let here = policy(world, "ClusterCleanupPolicy", "ConfigMap", "");
    world.enforce(&here.replace("kinds:", &format!("namespaces: [{}], kinds:", world.namespace())));
    make_due(world, "ccleanpol p");
    // All are on one page, so they have been read by now.
    world.eventually("the first deletion", || !left(world).starts_with('a'));
    world.run("annotate configmap edited a=b");
    world.kubectl.run("replace --force -f -", &yaml(&labelled(world, "replaced", ""))).unwrap();
    wait_for_run(world, "ccleanpol p");
    assert_eq!(left(world), "edited replaced");
    revoke(world);
}

fn an_invalid_policy_and_a_kind_of_several_groups_delete_nothing(world: &mut World) {
    grant(world, &["configmaps", "relics"]);
    let groups = ["a.example.com", "b.example.com"];
    let crds = groups.map(|group| {
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: relics.{group}}},
              spec: {{group: {group}, scope: Namespaced, names: {{kind: Relic, plural: relics}},
                versions: [{{name: v1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object}}}}}}]}}}}\n---\n"
        )
    });
    create_all(world, &crds.concat());
    let relics = groups.map(|group| {
        labelled(world, "r", "").replace("v1, kind: ConfigMap", &format!("{group}/v1, kind: Relic"))
    });
    world.eventually("the kinds", || world.attempt("apply -f -", &yaml(&relics.concat())).succeeded);
    create_all(world, &labelled(world, "kept", ""));
    let valid = policy(world, "ClusterCleanupPolicy", "ConfigMap", "");
    world.enforce(&valid);
    world.smuggle(&policy(world, "ClusterCleanupPolicy", "ConfigMap", "exclud: {}"));
    world.wait_for_reason("ccleanpol p", "Invalid");
    make_due(world, "ccleanpol p");

    // The invalid policy is due first, so it would have started before this one ends.
    let other = policy(world, "ClusterCleanupPolicy", "Relic, a.example.com/v1/Relic", "");
    world.enforce(&other.replace("name: p}", "name: q}"));
    run(world, "ccleanpol q");
    wait_for_event(
        world,
        "PolicyError",
        "cannot list relics.b.example.com: several API groups have that kind",
    );
    assert_eq!(
        world.run("get relics.a.example.com,relics.b.example.com -o name").trim(),
        "relic.b.example.com/r"
    );
    assert_eq!((&*left(world), is_due(world, "ccleanpol p")), ("kept", true));

    world.enforce(&valid);
    wait_for_run(world, "ccleanpol p");
    assert_eq!(left(world), "");
    world.kubectl.run("delete -f -", &yaml(&crds.concat())).unwrap();
    revoke(world);
}

fn a_policy_needs_stiles_rights_and_a_tenant_its_own(world: &mut World) {
    let refusal = world.refusal("create -f -", &policy(world, "ClusterCleanupPolicy", "ConfigMap", ""));
    assert_has(&refusal, "Stile may not delete configmaps cluster-wide");
    grant(world, &["configmaps"]);
    let tenants = policy(world, "CleanupPolicy", "ConfigMap", "");
    assert_has(&world.refusal("create -f -", &tenants), "--allow-tenant-writes");

    world.restart(&["--allow-tenant-writes"]);
    world.run("create role author --verb create --resource cleanuppolicies.kyverno.io");
    world.run("create rolebinding author --role author --user alice");
    let lack = format!("delete configmaps in the namespace {}", world.namespace());
    world.eventually(&lack, || world.refusal("create --as alice -f -", &tenants).contains(&lack));
    create_all(world, &(labelled(world, "own", "") + &labelled(world, "foreign, namespace: default", "")));
    world.enforce(&tenants);
    run(world, "cleanpol p");
    assert_eq!(left(world), "foreign");
    world.run("delete configmap foreign -n default");
    revoke(world);
}

fn the_ttl_label_counts_only_behind_its_flag(world: &mut World) {
    grant(world, &["configmaps"]);
    let with_ttl = |world: &World, name: &str, ttl: &str| {
        labelled(world, name, &format!("cleanup.kyverno.io/ttl: '{ttl}'"))
    };
    let objects = [
        ("exempt, namespace: kube-system", "2020-01-01"),
        ("expired", "2020-01-01"),
        ("later", "2d"),
        ("misspelt, annotations: {cleanup.kyverno.io/propagation-policy: orphan}", "1s"),
        ("unclear", "1y1s"),
    ];
    create_all(world, &objects.map(|(name, ttl)| with_ttl(world, name, ttl)).concat());
    create_all(world, &with_ttl(world, "forbidden", "1s").replace("ConfigMap", "Secret"));
    world.restart(&["--log-level=info"]);
    world.enforce(&policy(
        world,
        "ClusterCleanupPolicy",
        "ConfigMap",
        "exclude: {any: [{resources: {names: ['*']}}]}",
    ));
    run(world, "ccleanpol p");
    assert_eq!(left(world), "exempt expired later misspelt unclear");

    world.restart(&["--allow-ttl-label"]);
    world.eventually("the expired one to go", || !left(world).contains("expired"));
    let generated = "cleanup.kyverno.io/ttl: '2020-01-01', generate.kyverno.io/policy-name: p";
    create_all(world, &labelled(world, "generated", generated));
    create_all(world, &(with_ttl(world, "reprieved", "3s") + &with_ttl(world, "soon", "4s")));
    world.run("label configmap reprieved cleanup.kyverno.io/ttl-");
    assert_has(&left(world), "soon");
    world.eventually("its time to come", || !left(world).contains("soon"));
    assert_eq!(left(world), "exempt generated later misspelt reprieved unclear");
    world.get("secret forbidden");
    wait_for_event(world, "InvalidTTL", "the label cleanup.kyverno.io/ttl is not a duration");
    wait_for_event(world, "InvalidTTL", "is not Foreground, Background or Orphan");
    world.run("delete configmap exempt -n kube-system");
    revoke(world);
}
