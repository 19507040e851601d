//! Policies that only warn or audit, and waivers.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    each_mode_does_what_it_says,
    neither_warn_nor_audit_blocks_while_stile_is_down,
    a_waiver_holds_until_it_expires,
    an_exception_is_honoured_only_from_a_named_namespace,
];

/// Labels the namespace's ConfigMaps, and refuses those that are named `bad`. It fails closed.
fn policy(mode: &str) -> String {
    let rules = "{name: paint, match: {resources: {kinds: [ConfigMap]}}, mutate: {patchStrategicMerge: {metadata: {labels: {colour: red}}}}}, \
        {name: refuse, match: {resources: {kinds: [ConfigMap], names: [bad]}}, validate: {message: not that name, deny: {}}}";
    kyverno("Policy", &format!("p, annotations: {{stile.dev/mode: {mode}}}"), rules)
}

/// The labels that the ConfigMap `bad` would be stored with, if it would be, and what the client is told.
fn write(world: &World) -> (Option<Value>, String) {
    let output = world.attempt("create --dry-run=server -o json -f -", &yaml(&config_map("name: bad")));
    let stored = serde_json::from_str::<Value>(&output.stdout).ok();
    (stored.map(|mut stored| stored["metadata"]["labels"].take()), output.stderr)
}

fn each_mode_does_what_it_says(world: &mut World) {
    let name = format!("{}/p", world.namespace());
    let count = |mode: &str, result: &str| {
        let labels = format!(r#"policy_kind="Policy",policy="{name}",mode="{mode}",result="{result}""#);
        world.stile.metric(&format!("stile_withheld_total{{{labels}}}")).unwrap()
    };
    world.enforce(&policy("audit"));
    assert_eq!(write(world), (Some(Value::Null), String::new()));
    assert_eq!([count("audit", "changed"), count("audit", "denied")], [1.0; 2]);
    let logged = |message| {
        world.logged(message).into_iter().rfind(|line| line["policy"] == format!("Policy {name}")).unwrap()
    };
    assert_eq!(
        (&logged("would have denied")["rule"], &logged("would have changed")["rule"]),
        (&json!("refuse"), &json!("paint"))
    );

    // An annotation starts no new generation, so Ready cannot tell when it has been taken up.
    world.enforce(&policy("warn"));
    let told = format!(
        "Warning: Policy {name} would change /metadata/labels\nWarning: Policy {name} would deny this: not that name\n"
    );
    world.eventually("the warnings", || write(world) == (Some(Value::Null), told.clone()));

    world.enforce(&policy("enforce"));
    world.eventually("the change", || {
        world.dry_run(&config_map("name: a"))["metadata"]["labels"]["colour"] == "red"
    });
    assert_has(&world.refusal("create -f -", &config_map("name: bad")), "not that name");
}

fn neither_warn_nor_audit_blocks_while_stile_is_down(world: &mut World) {
    world.restart(&["--kinitiras-object-selector=gated"]);
    world.enforce(&(policy("warn") + &policy("audit").replace("name: p,", "name: q,")));
    let check = "resourceSelectors: [{apiVersion: v1, kind: ConfigMap}], validateRules: [{cue: 'validate: valid: false'}]";
    world.enforce(&kinitiras("ClusterValidatePolicy", "gated", check));
    // The call for a policy that fails closed is as narrow as it would be without them.
    world.wait_for_entries(&["policies.stile.dev", "validate-fail-1.stile.dev", "validate-try-1.stile.dev"]);
    let gated = config_map("name: bad, labels: {gated: x}");
    let told = world.refusal("create -f -", &gated);
    assert_eq!([told.matches("would deny").count(), told.matches("denied by").count()], [1, 1], "{told}");
    world.stile.stop().unwrap();
    assert_has(&world.refusal("create -f -", &gated), "validate-fail-1.stile.dev");
    world.create(&config_map("name: bad"));
    world.start_stile(&["--kinitiras-object-selector=gated"]);
    world.stile.wait_until_ready().unwrap();
}

fn a_waiver_holds_until_it_expires(world: &mut World) {
    world.enforce(&policy("enforce"));
    assert_eq!(write(world).0, None);
    let end = SystemTime::now() + Duration::from_secs(8);
    let spec = format!(
        "reason: a test, policies: [{{kind: Policy, name: p}}], namespaces: [{}], expires: '{:.0}'",
        world.namespace(),
        k8s_openapi::jiff::Timestamp::try_from(end).unwrap()
    );
    world.enforce(&own("PolicyWaiver", "name: brief", &spec));
    assert_eq!(write(world), (Some(Value::Null), String::new()));
    assert_eq!(world.logged("rule waived").pop().unwrap()["waiver"], "PolicyWaiver brief");

    assert_eq!(world.wait_for_reason("policywaiver brief", "Expired")["status"], "False");
    assert_has(&write(world).1, "not that name");
}

fn an_exception_is_honoured_only_from_a_named_namespace(world: &mut World) {
    let namespace = world.namespace();
    let exception = json!({
        "apiVersion": "kyverno.io/v2",
        "kind": "PolicyException",
        "metadata": {"name": "e"},
        "spec": {
            "exceptions": [{"policyName": format!("{namespace}/p"), "ruleNames": ["refuse"]}],
            "match": {"any": [{"resources": {"kinds": ["ConfigMap"]}}]},
        },
    });
    let warnings = world.enforce(&(policy("enforce") + &exception.to_string()));
    assert_has(&warnings, &format!("--exception-namespace {namespace}"));
    assert_eq!(write(world).0, None);
    world.restart(&[&format!("--exception-namespace={namespace}")]);
    assert_eq!(write(world).0, Some(json!({"colour": "red"})));
}
