//! A tenant with more policies than its allowance holds, and lists of many pages.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_namespace_is_held_to_its_allowance_at_admission_and_at_load,
    a_list_of_many_pages_is_counted_for_several_writes_at_once,
    a_list_of_nothing_has_no_items_in_every_form,
];

const ALLOWANCE: &str = "may take 128 MiB of memory together";

/// A ModRule that is charged about 12 MiB for its aliases, if they have three `levels`.
fn heavy(name: &str, levels: usize) -> String {
    let level = |level: usize| format!(", &a{level} [{}]", format!("*a{},", level - 1).repeat(10));
    let value = format!("[&a0 {}{}]", "x".repeat(5000), String::from_iter((1..=levels).map(level)));
    let spec = format!(
        "type: Patch, match: [{{select: $.kind, matchValue: Service}}], patch: [{{op: add, path: /a, value: '{value}'}}]"
    );
    mod_rule(&format!("name: {name}"), &spec)
}

fn a_namespace_is_held_to_its_allowance_at_admission_and_at_load(world: &mut World) {
    let many = String::from_iter((10..30).map(|number| heavy(&format!("a{number}"), 3)));
    let output = world.attempt("apply -f -", &yaml(&many));
    assert_has(&output.stderr, &format!("the policies of the namespace {} {ALLOWANCE}", world.namespace()));
    assert!((5..15).contains(&output.stdout.lines().count()), "{}", output.stdout);
    world.run("wait --for condition=Ready --timeout 60s modrules --all");

    // What is deleted makes room at once, and a dry run takes none.
    world.run("delete modrule a10");
    world.dry_run(&heavy("b", 3));
    world.enforce(&heavy("c", 3));
    let other = world.new_namespace();
    world.enforce(&heavy(&format!("a, namespace: {other}"), 3));

    let rejection = "type: Reject, match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.name, matchValue: bad}]";
    world.smuggle(&(heavy("d", 3) + &mod_rule("name: e", rejection)));
    let waits = |world: &World| {
        assert_has(world.wait_for_reason("modrule d", "Invalid")["message"].as_str().unwrap(), ALLOWANCE);
        assert_has(
            world.wait_for_reason("modrule e", "Invalid")["message"].as_str().unwrap(),
            "It refuses what it selects",
        );
        world.eventually("the placeholder", || {
            world
                .attempt("create configmap bad --dry-run=server", "")
                .stderr
                .contains("the policy is invalid")
        });
        world.run("create configmap good --dry-run=server");
        world.stile.metric("stile_policy_set_hash").unwrap()
    };
    let before = waits(world);
    world.restart(&[]);
    assert_eq!(waits(world), before);
    assert_eq!(world.stile.metric(r#"stile_policies{policy_kind="ModRule",state="invalid"}"#).unwrap(), 2.0);

    assert_has(&world.refusal("create -f -", &labelling("f", "Pod", "a", "b")), ALLOWANCE);
    world.enforce(&heavy("a11", 1));
    world.run("wait --for condition=Ready --timeout 60s modrules --all");
    assert_has(&world.refusal("create configmap bad", ""), "operation rejected by the following ModRule");
}

fn a_list_of_many_pages_is_counted_for_several_writes_at_once(world: &mut World) {
    // Over 8 MiB together.
    let item = |number: usize| {
        let data = json!({"side": if number.is_multiple_of(4) { "left" } else { "right" }, "text": "x".repeat(8 << 10)});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("c{number}"), "labels": {"a": "b"}}, "data": data})
    };
    std::thread::scope(|scope| {
        for part in 0..4 {
            let (items, kubectl) =
                (Value::from_iter((part * 300..part * 300 + 300).map(item)), &world.kubectl);
            let list = json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string();
            scope.spawn(move || kubectl.run("create --validate=false -f -", &list).unwrap());
        }
    });
    let entry = |name: &str, query: &str| {
        let path = "/api/v1/namespaces/{{request.namespace}}/configmaps?labelSelector=a";
        json!({"name": name, "apiCall": {"urlPath": path, "jmesPath": query}})
    };
    let context = [
        entry("all", "items[].metadata.managedFields[].manager | length(@)"),
        entry("left", "length(items[?data.side=='left'])"),
    ];
    let mutate =
        json!({"patchStrategicMerge": {"metadata": {"annotations": {"got": "{{left}} of {{all}}"}}}});
    let rule = json!({"name": "a", "match": {"resources": {"kinds": ["Secret"]}}, "context": context, "mutate": mutate});
    world.enforce(&kyverno("Policy", "a", &rule.to_string()));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            let kubectl = &world.kubectl;
            scope.spawn(|| {
                assert_has(
                    &kubectl.run("create secret generic a --dry-run=server -o json", "").unwrap(),
                    "300 of 1200",
                )
            });
        }
    });
    world.run(&format!("delete --raw /api/v1/namespaces/{}/configmaps?labelSelector=a", world.namespace()));
}

fn a_list_of_nothing_has_no_items_in_every_form(world: &mut World) {
    let queries =
        ["length(items)", "to_string(items[].metadata.name)", "to_string(items[].data)", "to_string(items)"];
    let entry = |(number, query): (usize, &str)| {
        let path = "/api/v1/namespaces/{{request.namespace}}/configmaps?labelSelector=none";
        json!({"name": format!("q{number}"), "apiCall": {"urlPath": path, "jmesPath": query}})
    };
    let context = Value::from_iter(queries.into_iter().enumerate().map(entry));
    let validate = json!({"message": "got {{q0}} {{q1}} {{q2}} {{q3}}", "deny": {}});
    let rule = json!({"name": "a", "match": {"resources": {"kinds": ["Secret"]}}, "context": context, "validate": validate});
    world.enforce(&kyverno("Policy", "a", &rule.to_string()));
    assert_has(&world.refusal("create secret generic a", ""), "got 0 [] [] []");
}
