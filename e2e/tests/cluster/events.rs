//! The Events that Stile writes.

use serde_json::Value;
use stile_e2e::CANARY;

use crate::world::*;

crate::tests![
    denials_and_errors_are_counted_on_the_policy,
    a_failed_audit_is_told_on_the_object,
    an_invalid_policy_gets_an_event,
    flags_turn_events_off_or_move_them,
];

fn quoting(name: &str, action: &str) -> String {
    let validate =
        format!("failureAction: {action}, message: 'not {{{{request.object.data.a}}}}', deny: {{}}");
    format!(
        "{{name: {name}, match: {{resources: {{kinds: [ConfigMap], names: ['bad*']}}}}, validate: {{{validate}}}}}"
    )
}

/// Stile's Events on the objects of this name, in all namespaces.
fn events(world: &World, name: &str) -> Vec<Value> {
    let list = world.get(&format!("events --all-namespaces --field-selector involvedObject.name={name}"));
    assert!(!list.to_string().contains(CANARY), "{list}");
    let is_stiles =
        |event: &&Value| event["reportingComponent"].as_str().is_some_and(|it| it.starts_with("stile"));
    list["items"].as_array().unwrap().iter().filter(is_stiles).cloned().collect()
}

fn denials_and_errors_are_counted_on_the_policy(world: &mut World) {
    let namespace = world.namespace();
    let [platform, tenant, wide] = ["platform", "tenant", "wide"].map(|it| format!("{it}-{namespace}"));
    let broken = "{name: broken, match: {resources: {kinds: [ConfigMap], names: ['bad*']}}, \
        validate: {deny: {conditions: [{key: '{{request.object.nothing}}', operator: Equals, value: a}]}}}";
    let reject = format!(
        "type: Reject, targetNamespaceRegex: '^{namespace}$', match: [{{select: $.kind, matchValue: ConfigMap}}, {{select: $.data.a}}]"
    );
    world.enforce(
        &[
            kyverno("ClusterPolicy", &platform, &quoting("refuse", "Enforce")),
            kyverno("Policy", &tenant, broken),
            mod_rule(&format!("name: {wide}, namespace: kubemod-system"), &reject),
        ]
        .concat(),
    );
    let create =
        |rest: &str| world.refusal(&format!("create configmap --from-literal a={CANARY} {rest}"), "");
    assert_has(&create("bad-dry --dry-run=server"), CANARY);
    for name in ["bad-1", "bad-2", "bad-3"] {
        create(name);
    }

    world.eventually("the repeats", || {
        events(world, &platform)
            .first()
            .is_some_and(|event| event["message"].as_str().unwrap().ends_with("bad-3"))
    });
    // Events are written one at a time.
    world.eventually("the other Events", || {
        events(world, &tenant).len() == 2 && !events(world, &wide).is_empty()
    });
    let [denied] = events(world, &platform).try_into().unwrap();
    assert_eq!(
        (denied["count"].as_u64(), denied["metadata"]["namespace"].as_str()),
        (Some(3), Some("kube-system"))
    );
    let described = world.run(&format!("describe cpol {platform}"));
    assert_has(&described, "PolicyViolation");
    assert_has(&described, &format!("Denied CREATE of ConfigMap {namespace}/bad-3"));

    let described = world.run(&format!("describe pol {tenant}"));
    assert_has(&described, "Rule broken could not be evaluated for CREATE of ConfigMap");
    assert!(events(world, &tenant).iter().all(|event| event["metadata"]["namespace"] == namespace));

    let [outside] = events(world, &wide).try_into().unwrap();
    assert_eq!(outside["message"], "Denied CREATE of ConfigMap outside this namespace");
    assert!(world.entries().iter().all(|entry| entry["sideEffects"] == "NoneOnDryRun"));
}

fn a_failed_audit_is_told_on_the_object(world: &mut World) {
    let warning = kyverno("Policy", "w, annotations: {stile.dev/mode: warn}", &quoting("loud", "Enforce"));
    // Events outlast their test, so the name must be no other test's.
    let audit = format!("audit-{}", world.namespace());
    world.enforce(&(kyverno("Policy", &audit, &quoting("quiet", "Audit")) + &warning));
    world.run(&format!("create configmap bad-dry-audit --from-literal a={CANARY} --dry-run=server"));
    world.run(&format!("create configmap bad-audit --from-literal a={CANARY}"));
    world.eventually("both Events", || events(world, "bad-audit").len() == 2);
    let (described, namespace) = (world.run("describe configmap bad-audit"), world.namespace());
    assert_has(
        &described,
        &format!("Fails rule quiet of Policy {namespace}/{audit}, which is in audit mode"),
    );
    assert_has(&described, &format!("Fails rule loud of Policy {namespace}/w, which is in warn mode"));
    world.eventually("the Event on the policy", || !events(world, &audit).is_empty());
    assert_eq!(events(world, &audit)[0]["related"]["name"], "bad-audit");
    assert_eq!(events(world, "bad-dry-audit"), [Value::Null; 0]);
}

fn an_invalid_policy_gets_an_event(world: &mut World) {
    let name = format!("early-{}", world.namespace());
    world.create(&own("ClusterTemplatePolicy", &format!("name: {name}"), "template: absent"));
    world.eventually("the Event", || !events(world, &name).is_empty());
    let [event] = events(world, &name).try_into().unwrap();
    assert_eq!(event["reason"], "InvalidPolicy");
    assert_has(event["message"].as_str().unwrap(), "there is no template `absent`");
}

fn flags_turn_events_off_or_move_them(world: &mut World) {
    let name = format!("quiet-{}", world.namespace());
    world.restart(&["--no-events"]);
    world.enforce(&kyverno("Policy", &name, &quoting("refuse", "Enforce")));
    assert_has(&world.refusal("create configmap bad-unseen --from-literal a=b", ""), "not b");
    // Five times as long as the queue takes for one Event.
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(events(world, &name), Vec::<Value>::new());

    world.run(&format!("delete policy {name}"));
    world.restart(&["--events-namespace=default"]);
    world.enforce(&kyverno("ClusterPolicy", &name, &quoting("refuse", "Enforce")));
    world.eventually("an Event", || {
        world.refusal("create configmap bad-seen --from-literal a=b", "");
        !events(world, &name).is_empty()
    });
    let event = events(world, &name).remove(0);
    assert_eq!([&event["metadata"]["namespace"], &event["action"]], ["default", "Resource Blocked"]);

    let chart = |value: &str| {
        let command = format!("template stile config/chart --kube-version 1.30.0 --set events={value}");
        let rendered = world.kubectl.helm(&command).unwrap().stdout;
        [rendered.contains("- --no-events\n"), rendered.contains("resources: [events]")]
    };
    assert_eq!([chart("true"), chart("false")], [[false, true], [true, false]]);
}
