//! The access that a generated binding gives is what its rule says, whatever else goes on.

use super::*;

crate::tests![a_binding_follows_its_role_a_waivers_end_and_its_trigger];

fn a_binding_follows_its_role_a_waivers_end_and_its_trigger(world: &mut World) {
    let home = world.namespace();
    let _grant = Grant::new(world, "rolebindings", "stile.dev/aggregate-to-background");
    let as_binding = |rule: String| {
        rule.replace(
            "apiVersion: v1, kind: ConfigMap",
            "apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding",
        )
    };
    let granting = |role: &str| {
        // Stile may bind a role that has no rights which it lacks itself.
        world.create(&format!(
            "{{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {{name: {role}}}}}"
        ));
        let data =
            format!("{{roleRef: {{kind: Role, name: {role}}}, subjects: [{{kind: Group, name: team}}]}}");
        policy(
            "name: team",
            &[as_binding(making(world, "team", &format!("synchronize: true, data: {data}")))],
        )
    };
    let wait_for_role = |role: &str| {
        let command = "get rolebinding a-team --ignore-not-found -o jsonpath={.roleRef.name}";
        world.eventually(&format!("the binding to have the role `{role}`"), || world.run(command) == role);
    };
    world.enforce(&granting("writer"));
    trigger(world, "a");
    wait_for_role("writer");
    let failures = writes(world, "update", "failed");
    // The API server lets nobody update this field.
    world.enforce(&granting("reader"));
    wait_for_role("reader");
    assert_eq!(writes(world, "update", "failed"), failures);

    let waiver =
        format!("policies: [{{kind: ClusterPolicy, name: team}}], namespaces: [{home}], reason: test");
    world.enforce(&own("PolicyWaiver", "name: pause", &waiver));
    world.run("delete rolebinding a-team");
    wait_for_rest(world);
    wait_for_role("");
    world.run("delete policywaiver pause");
    wait_for_role("reader");

    // This rule makes the same kind for the same trigger, and fails for as long as it exists.
    let errors = total(world, "stile_background_rule_errors_total");
    let missing =
        format!("generateExisting: true, synchronize: true, clone: {{namespace: {home}, name: missing}}");
    let failing = as_binding(making(world, "other", &missing)).replace("key: trigger", "key: other");
    world.run("label configmap a other=yes");
    world.enforce(&policy("name: failing", &[failing]));
    world.eventually("the rule to fail", || total(world, "stile_background_rule_errors_total") > errors);
    world.run("label configmap a trigger-");
    wait_for_role("");
}
