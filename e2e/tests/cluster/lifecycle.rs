//! Restarts, policies that got in while nothing checked them, and the CRDs coming and going.

use serde_json::{Value, json};

use crate::invalid::pretend_to_deploy;
use crate::world::*;

crate::tests![
    a_restart_is_not_ready_until_every_policy_is_loaded,
    a_write_waits_for_a_stile_that_is_loading: Only::Local("a Service sends nothing to a Pod that is not ready"),
    a_stored_policy_that_turns_invalid_keeps_its_last_good_rules,
    uninstall_refuses_while_policies_exist,
];

/// Restarts Stile without the right to list ModRules, so that it can load the other kinds but not all policies.
/// Gives the command that restores the right.
fn restart_unable_to_load(world: &mut World) -> String {
    world.stile.stop().unwrap();
    let rule = world.get("clusterrole stile")["rules"][0].take();
    world.run(r#"patch clusterrole stile --type json --patch [{"op":"remove","path":"/rules/0"}]"#);
    world.eventually("the right to be gone", || {
        !world.attempt(&format!("auth can-i list modrules --as {}", world.stile.user()), "").succeeded
    });
    world.start_stile(&[]);
    world.stile.wait_for("/healthz").unwrap();
    world.eventually("the watch to be refused", || !world.logged("cannot watch policies").is_empty());
    format!(
        "patch clusterrole stile --type json --patch {}",
        json!([{"op": "add", "path": "/rules/0", "value": rule}])
    )
}

fn a_restart_is_not_ready_until_every_policy_is_loaded(world: &mut World) {
    const RULES: usize = 60;
    let rules: String = (0..RULES)
        .map(|number| labelling(&format!("rule-{number}"), "ConfigMap", &format!("l{number}"), "x"))
        .collect();
    world.kubectl.run("create -f -", &yaml(&rules)).unwrap();
    world.wait_for_reason(&format!("modrule rule-{}", RULES - 1), "Loaded");
    let written = |world: &World| {
        let mut entries = world.get("mutatingwebhookconfiguration stile")["webhooks"].take();
        // A restart changes the secret path, and nothing else.
        for entry in entries.as_array_mut().unwrap() {
            entry["clientConfig"] = entry["clientConfig"]["caBundle"].take();
        }
        [world.get("secret stile-tls -n stile-system"), entries]
    };
    let before = written(world);

    let restore = restart_unable_to_load(world);
    assert_eq!(world.stile.probe("/readyz").unwrap(), 503);
    world.run(&restore);
    world.stile.wait_until_ready().unwrap();
    assert_eq!(world.create(&config_map("name: a"))["metadata"]["labels"].as_object().unwrap().len(), RULES);
    assert_eq!(world.logged("ready: every policy is loaded")[0]["policies"], RULES);
    assert_eq!(written(world), before);
}

/// The write waits although the policies fail open.
fn a_write_waits_for_a_stile_that_is_loading(world: &mut World) {
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    let restore = restart_unable_to_load(world);
    let kubectl = &world.kubectl;
    let colour = std::thread::scope(|scope| {
        let write = scope.spawn(|| {
            kubectl.run("create -o jsonpath={.metadata.labels.colour} -f -", &yaml(&config_map("name: a")))
        });
        let turned_away = r#"stile_admission_requests_total{stage="mutate",result="unanswered"}"#;
        world.eventually("the write to arrive", || world.stile.metric(turned_away).unwrap() > 0.0);
        world.run(&restore);
        write.join().unwrap()
    });
    assert_eq!(colour.unwrap(), "red");
    assert_eq!(world.stile.probe("/readyz").unwrap(), 200);
}

fn a_stored_policy_that_turns_invalid_keeps_its_last_good_rules(world: &mut World) {
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    world.smuggle(&labelling("paint", "ConfigMap", "colour", "{{ blue"));
    let ready = world.wait_for_reason("modrule paint", "Invalid");
    assert_has(
        ready["message"].as_str().unwrap(),
        "Its last valid rules are still enforced. spec.patch[0].value: 1:",
    );
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"], "red");

    world.wait_for_entries(&["mutate-ignore-1.stile.dev", "policies.stile.dev"]);
    world.run("label modrule paint unrelated=change");
    world.enforce(&labelling("paint", "ConfigMap", "colour", "blue"));
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"], "blue");
}

fn uninstall_refuses_while_policies_exist(world: &mut World) {
    let colour =
        |world: &World| world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"].clone();
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    let refused = world.make(&["uninstall"]);
    assert!(!refused.succeeded);
    assert_has(&refused.stderr, "modrule.api.kubemod.io/paint");
    assert_eq!(colour(world), "red");

    assert!(world.make(&["uninstall", "FORCE=1"]).succeeded);
    assert_eq!(world.get("crds")["items"], json!([]));
    world.eventually("the rule to be gone", || colour(world) == Value::Null);
    assert!(world.make(&["uninstall"]).succeeded);
    let deployed = pretend_to_deploy(world, "");
    assert!(
        deployed.succeeded && deployed.stdout.lines().any(|line| line.starts_with("0 policies")),
        "{}",
        deployed.stderr
    );

    // One Stile outlives its CRDs, and the next starts without them.
    for restarts in [false, true] {
        if restarts {
            assert!(world.make(&["uninstall", "FORCE=1"]).succeeded);
            world.restart(&[]);
        }
        let installed = world.make(&["install"]);
        assert!(installed.succeeded, "{}", installed.stderr);
        world.enforce(&labelling("paint", "ConfigMap", "colour", "blue"));
        assert_eq!(colour(world), "blue");
    }
}
