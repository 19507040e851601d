//! Rules that act once for each write of a trigger.

use serde_json::json;

use super::*;

crate::tests![
    targets_change_once_for_each_write_of_a_trigger,
    a_rule_that_needs_the_request_acts_only_on_a_stored_write,
    a_chain_of_triggers_ends,
    an_annotation_that_comes_with_a_status_is_no_trigger,
];

/// A rule that adds a letter to the ConfigMap `target` each time that it runs.
fn appending(world: &World, letter: &str, matching: &str, fields: &str) -> String {
    format!(
        "{{name: {letter}, {}, mutate: {{targets: [{{apiVersion: v1, kind: ConfigMap, namespace: {}, name: target}}],
          patchStrategicMerge: {{data: {{{letter}: '{{{{target.data.{letter}}}}}x'}}}}, {fields}}}}}",
        triggers(world, matching),
        world.namespace()
    )
}

fn targets_change_once_for_each_write_of_a_trigger(world: &mut World) {
    let _grant = Grant::config_maps(world);
    world.run("create configmap target --from-literal a= --from-literal b= --from-literal d=");
    trigger(world, "old");
    let expect = |a: &str, b: &str, d: &str| {
        wait_until(world, "target", |it| it["data"] == json!({"a": a, "b": b, "d": d}))
    };
    // All write the same target, so the later ones meet a conflict.
    let rules = [
        appending(world, "a", "", "mutateExistingOnPolicyUpdate: true"),
        appending(world, "b", "", ""),
        appending(world, "d", "operations: [DELETE]", ""),
    ];
    world.enforce(&policy("name: append", &rules));
    expect("x", "", "");
    trigger(world, "new");
    expect("xx", "x", "");
    world.run("label configmap old colour=red");
    expect("xxx", "xx", "");
    world.run("delete configmap old");
    let changed = expect("xxx", "xx", "x");

    let created = world.get("configmap new")["metadata"]["creationTimestamp"].clone();
    wait_for_record(world, "clusterpolicy append");
    world.eventually("the time in the status", || {
        world.get("clusterpolicy append")["status"]["background"]["handledUntil"] == created
    });
    world.restart(&[]);
    trigger(world, "last");
    wait_until(world, "target", |it| it["data"]["b"] != changed["data"]["b"]);
    wait_for_rest(world);
    assert_eq!(find(world, "target").unwrap()["data"], json!({"a": "xxxx", "b": "xxx", "d": "x"}));
}

fn a_rule_that_needs_the_request_acts_only_on_a_stored_write(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let rule =
        making(world, "by", "synchronize: true, data: {data: {user: '{{request.userInfo.username}}'}}");
    let guard = format!(
        "{{name: guard, {}, validate: {{failureAction: Enforce, deny: {{}}}}}}",
        triggers(world, "names: [denied]")
    );
    world.enforce(&policy("name: who", &[rule, guard]));
    let entries = world.entries();
    let entry = entries.iter().find(|entry| entry["name"] == "background.stile.dev").unwrap();
    assert_eq!(
        (&entry["failurePolicy"], &entry["rules"][0]["resources"]),
        (&json!("Ignore"), &json!(["configmaps"]))
    );

    let named = |name: &str| config_map(&format!("name: {name}, labels: {{trigger: 'yes'}}"));
    world.refusal("create -f -", &named("denied"));
    world.dry_run(&named("tried"));
    world.json("create --as alice --as-group system:masters -f -", &named("stored"));
    assert_eq!(wait_for(world, "stored-by")["data"]["user"], "alice");
    world.run("delete configmap stored");
    wait_until_gone(world, "stored-by");
    assert_eq!([find(world, "denied-by"), find(world, "tried-by")], [None, None]);
}

fn a_chain_of_triggers_ends(world: &mut World) {
    let _grant = Grant::config_maps(world);
    let rule = |name: &str, skips: bool| {
        let rule = making(world, name, &format!("data: {{metadata: {{labels: {{trigger: {name}}}}}}}"));
        let own = format!("{{key: trigger, operator: In, values: ['yes', {name}]}}");
        let rule = rule.replace("{key: trigger, operator: Exists}", &own);
        rule.replacen('{', &format!("{{skipBackgroundRequests: {skips}, "), 1)
    };
    world.enforce(&policy("name: chain", &[rule("x", false), rule("s", true)]));
    trigger(world, "a");
    world.eventually("the end of the chain", || {
        !world.logged("a chain of background writes was cut").is_empty()
    });
    wait_for_rest(world);
    let names = world.run("get configmaps --selector trigger -o jsonpath={.items[*].metadata.name}");
    assert_eq!(names, "a a-s a-x a-x-x a-x-x-x a-x-x-x-x a-x-x-x-x-x");

    // One rule changes what another restores.
    world.run("delete clusterpolicy chain");
    let restoring = making(world, "made", "synchronize: true, data: {data: {a: '1'}}");
    let changing = format!(
        "{{name: change, skipBackgroundRequests: false, match: {{resources: {{kinds: [ConfigMap], names: [b-made]}}}},
          mutate: {{targets: [{{apiVersion: v1, kind: ConfigMap, namespace: {}, name: b-made}}], patchStrategicMerge: {{data: {{a: '2'}}}}}}}}",
        world.namespace()
    );
    world.enforce(&policy("name: fight", &[restoring, changing]));
    trigger(world, "b");
    world.eventually("the end of the fight", || {
        world.logged("a chain of background writes was cut").iter().any(|line| line["rule"] == "change")
    });
}

fn an_annotation_that_comes_with_a_status_is_no_trigger(world: &mut World) {
    let (_grant, home) =
        (Grant::new(world, "deployments", "stile.dev/aggregate-to-background"), world.namespace());
    let rule = format!(
        "{{name: stamp, match: {{resources: {{kinds: [Deployment], namespaces: [{home}]}}}},
          mutate: {{targets: [{{apiVersion: apps/v1, kind: Deployment, namespace: {home}, name: web}}],
            patchStrategicMerge: {{metadata: {{labels: {{runs: \"{{{{target.metadata.labels.runs || ''}}}}x\"}}}}}}}}}}"
    );
    world.enforce(&policy("name: stamp", &[rule]));
    let runs = || world.get("deployment web")["metadata"]["labels"]["runs"].take();
    world.run("create deployment web --image app:1 --replicas 0");
    world.eventually("the first run", || !runs().is_null());
    // So the controller of Deployments records each revision.
    world.run(
        r#"patch deployment web --subresource status --patch {"metadata":{"annotations":{"revision":"2"}}}"#,
    );
    assert_eq!(world.get("deployment web")["metadata"]["annotations"]["revision"], "2");
    wait_for_rest(world);
    assert_eq!(runs(), "x");
    world.run("annotate deployment web team=shop");
    world.eventually("the second run", || runs() == "xx");
}
