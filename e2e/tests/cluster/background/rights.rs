//! Stile writes only with the rights that it was given, and for a tenant only with the author's too.

use super::*;
use crate::tenants::Tenant;

crate::tests![
    a_policy_says_which_right_stile_lacks,
    a_tenant_writes_only_behind_a_flag_and_as_its_author_may
];

fn a_policy_says_which_right_stile_lacks(world: &mut World) {
    let rule = making(world, "made", "").replace("kind: ConfigMap", "kind: LimitRange");
    let policy = policy("name: lacking", &[rule]);
    let lack = "Stile may not create limitranges cluster-wide, get limitranges cluster-wide; grant that";
    assert_has(&world.refusal("apply -f -", &policy), lack);
    world.smuggle(&policy);
    assert_has(
        world.wait_for_reason("clusterpolicy lacking", "MissingRights")["message"].as_str().unwrap(),
        lack,
    );

    let _grant = Grant::new(world, "limitranges", "rbac.kyverno.io/aggregate-to-background-controller");
    trigger(world, "a");
    world.eventually("the object", || world.attempt("get limitrange a-made", "").succeeded);
    world.wait_for_reason("clusterpolicy lacking", "Succeeded");
}

/// GHSA-79gf-7frw-68m9.
fn a_tenant_writes_only_behind_a_flag_and_as_its_author_may(world: &mut World) {
    let (_grant, tenant, home) = (Grant::config_maps(world), Tenant::new(world), world.namespace());
    let rule = making(world, "made", "data: {}").replace(&format!("namespaces: [{home}], "), "");
    let own = |rule: &str| policy(&format!("name: own, namespace: {home}"), &[rule.to_owned()]);
    assert_has(&world.refusal("apply -f -", &own(&rule)), "only if Stile runs with --allow-tenant-writes");

    trigger(world, "old");
    world.restart(&["--allow-tenant-writes"]);
    let apply = tenant.command("apply -f -");
    world.eventually("the check of the author", || {
        world
            .attempt(&apply, &yaml(&own(&rule)))
            .stderr
            .contains(&format!("create configmaps in the namespace {home}"))
    });
    let rules = "{apiGroups: ['', rbac.authorization.k8s.io], resources: [configmaps, rolebindings], verbs: [get, list, create]}";
    tenant.grant(world, rules, "create configmaps");
    let binding = rule.replace(
        "apiVersion: v1, kind: ConfigMap",
        "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding",
    );
    assert_has(&world.refusal(&apply, &own(&binding)), "bind clusterroles");
    let elsewhere = rule.replace(&format!("namespace: {home}"), "namespace: default");
    assert_has(&world.refusal(&apply, &own(&elsewhere)), "generate.namespace");

    world.kubectl.run(&apply, &yaml(&own(&rule))).unwrap();
    world.wait_for_reason("policies.kyverno.io own", "Succeeded");
    trigger(world, "a");
    assert_eq!(wait_for(world, "a-made")["metadata"]["labels"]["generate.kyverno.io/policy-namespace"], home);
    wait_for_rest(world);
    assert_eq!(find(world, "old-made"), None);
}
