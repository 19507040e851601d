//! Stored policies that have no valid rules, and instances whose template has gone.

use serde_json::{Value, json};
use stile_e2e::Output;

use crate::backend;
use crate::world::*;

crate::tests![
    an_invalid_policy_follows_its_failure_policy_unless_the_flag_says_otherwise,
    an_invalid_policy_covers_only_what_each_rule_selects,
    a_broken_selection_is_not_widened,
    a_rule_that_stile_cannot_run_refuses_only_what_it_was_for,
    only_an_invalid_check_follows_a_pod_to_its_subresources,
    an_invalid_policy_never_stands_in_the_way_of_recovery,
    an_instance_refuses_what_it_selected_if_its_template_went_while_stile_was_down,
    a_tenant_gains_nothing_by_forging_what_an_instance_selected,
    deploy_stops_for_a_policy_that_would_refuse,
];

const FIX_OR_DELETE: &str = "the policy is invalid, so fix or delete it";
const BROKEN_CHECK: &str = "validate: {pattern: {metadata: {name: '{{ ( }}'}}}";

#[derive(Debug, PartialEq)]
enum Answer {
    Admitted,
    Warned,
    Refused,
}
use Answer::*;

/// What an invalid policy does to a command. Any other refusal fails the test.
#[track_caller]
fn answer(world: &World, arguments: &str, input: &str) -> Answer {
    let output = world.attempt(&format!("{arguments} --dry-run=server"), &yaml(input));
    match (output.succeeded, output.stderr.contains(FIX_OR_DELETE)) {
        (true, false) => Admitted,
        (true, true) => Warned,
        (false, true) => Refused,
        (false, false) => panic!("kubectl {arguments}: {}", output.stderr),
    }
}

#[track_caller]
fn creation(world: &World, object: &str) -> Answer {
    answer(world, "create -f -", object)
}

fn secret(metadata: &str) -> String {
    config_map(metadata).replace("ConfigMap", "Secret")
}

fn broken_rejection(metadata: &str, criteria: &str) -> String {
    mod_rule(metadata, &format!("type: Reject, match: [{criteria}], rejectMessage: '{{{{ oops'"))
}

fn named(name: &str) -> String {
    format!("{{select: $.kind, matchValue: ConfigMap}}, {{select: $.metadata.name, matchValue: {name}}}")
}

/// Stores policies, and waits until the first of them refuses `object`.
fn store(world: &World, policies: &str, object: &str) {
    world.smuggle(policies);
    let policies = yaml(policies);
    world.kubectl.run("wait --for jsonpath={.status.conditions[0].reason}=Invalid -f -", &policies).unwrap();
    world.eventually("the refusal", || creation(world, object) == Refused);
}

fn an_invalid_policy_follows_its_failure_policy_unless_the_flag_says_otherwise(world: &mut World) {
    let annotated = |name: &str, annotation: &str| {
        broken_rejection(&format!("name: {name}, annotations: {{stile.dev/{annotation}}}"), &named(name))
    };
    let patch = format!(
        "type: Patch, match: [{}], patch: [{{op: add, path: /a, value: '{{{{ oops'}}]",
        named("patch")
    );
    let check = format!(
        "resourceSelectors: [{{apiVersion: v1, kind: ConfigMap, name: cue, namespace: {}}}], \
         validateRules: [{{targetOperations: [CREATE], cue: 'validate: {{'}}]",
        world.namespace()
    );
    let policies = [
        broken_rejection("name: reject", &named("reject")),
        kinitiras("ClusterValidatePolicy", "cue", &check),
        mod_rule("name: patch", &patch),
        annotated("open", "failure-policy: Ignore"),
        annotated("warn", "mode: warn"),
        annotated("slip", "mode: Warn"),
        annotated("audit", "mode: audit"),
    ];
    store(world, &policies.concat(), &config_map("name: reject"));
    let answers = |world: &World| {
        ["reject", "cue", "patch", "open", "warn", "slip", "audit", "other"]
            .map(|name| creation(world, &config_map(&format!("name: {name}"))))
    };
    let by_default = [Refused, Refused, Warned, Warned, Warned, Warned, Admitted, Admitted];
    world.eventually("every policy to be registered", || answers(world) == by_default);
    assert_has(
        &world.refusal("create -f -", &config_map("name: reject")),
        &format!("ModRule {}/reject could not be evaluated: spec: {FIX_OR_DELETE}", world.namespace()),
    );
    let message =
        |policy: &str| world.wait_for_reason(policy, "Invalid")["message"].as_str().unwrap().to_owned();
    assert_has(
        &message("modrule reject"),
        "It refuses what it selects until it is mended or deleted. spec.reject",
    );
    assert_has(&message("modrule patch"), "It is not enforced. spec.patch[0].value");
    assert_eq!(world.stile.metric(r#"stile_policies{policy_kind="ModRule",state="invalid"}"#).unwrap(), 6.0);

    world.restart(&["--invalid-policies=warn"]);
    assert_eq!(answers(world), [Warned, Warned, Warned, Warned, Warned, Warned, Admitted, Admitted]);
    world.restart(&["--invalid-policies=deny"]);
    assert_eq!(answers(world), [Refused, Refused, Refused, Refused, Warned, Warned, Admitted, Admitted]);
}

fn an_invalid_policy_covers_only_what_each_rule_selects(world: &mut World) {
    let (here, there) = (world.namespace(), world.new_namespace());
    world.create(&config_map("name: stored, labels: {risky: x}"));
    let rules = format!(
        "{{name: maps, {BROKEN_CHECK}, \
           match: {{resources: {{kinds: [ConfigMap], namespaces: [{here}], operations: [CREATE], selector: {{matchLabels: {{risky: x}}}}}}}}, \
           exclude: {{any: [{{resources: {{names: [excluded]}}}}, {{subjects: [{{kind: User, name: trusted}}]}}]}}, \
           preconditions: {{all: [{{key: '{{{{ request.name }}}}', operator: NotEquals, value: skipped}}]}}}}, \
         {{name: secrets, match: {{resources: {{kinds: [Secret], namespaces: [{here}, {there}]}}}}, \
           validate: {{podSecurity: {{version: v0}}, failureAction: Audit, \
                       failureActionOverrides: [{{action: Enforce, namespaces: [{there}]}}]}}}}"
    );
    let risky = |metadata: &str| config_map(&format!("{metadata}, labels: {{risky: x}}"));
    store(world, &kyverno("ClusterPolicy", "broken", &rules), &risky("name: a"));
    assert_eq!(creation(world, &secret("name: a")), Warned);
    assert_eq!(creation(world, &secret(&format!("name: a, namespace: {there}"))), Refused);
    for object in [
        config_map("name: unlabelled"),
        risky("name: excluded"),
        risky("name: skipped"),
        risky(&format!("name: a, namespace: {there}")),
        pod("name: a, labels: {risky: x}"),
    ] {
        assert_eq!(creation(world, &object), Admitted, "{object}");
    }
    assert_eq!(
        answer(world, "create -f - --as trusted --as-group system:masters", &risky("name: a")),
        Admitted
    );
    assert_eq!(answer(world, "label configmap stored a=b", ""), Admitted);
    assert_eq!(answer(world, "delete configmap stored", ""), Admitted);

    let waiver = "policies: [{kind: ClusterPolicy, name: broken, rules: [maps]}], objects: [{kind: ConfigMap, name: waived}], reason: r";
    world.enforce(&own("PolicyWaiver", "name: w", waiver));
    world.eventually("the waiver", || creation(world, &risky("name: waived")) == Admitted);
    assert_eq!(creation(world, &risky("name: a")), Refused);
}

fn a_broken_selection_is_not_widened(world: &mut World) {
    let rejection = |name: &str, criteria: &str| {
        mod_rule(&format!("name: {name}"), &format!("type: Reject, match: [{criteria}]"))
    };
    let rule = |name: &str, rest: &str| {
        format!("{{name: {name}, validate: {{deny: {{}}}}, match: {{resources: {{kinds: [Secret]{rest}}}")
    };
    let bad_selector = rule("a", ", selector: {matchExpressions: [{key: a, operator: Near}]}}}");
    let bad_exclusion = rule("a", "}}, exlude: {resources: {names: [a]}}");
    let policies = [
        rejection("narrow", &format!("{}, {{select: '$.['}}", named("narrow"))),
        rejection("nothing", "{select: '$.['}"),
        rejection("no-kind", "{select: '$.kind === 1'}, {select: $.metadata.name}"),
        rejection("negated", "{select: '$.['}, {select: $.metadata.labels.team, negate: true}"),
        kyverno("Policy", "selector", &bad_selector),
        kyverno("Policy", "exclusion", &bad_exclusion),
    ];
    store(world, &policies.concat(), &config_map("name: narrow"));
    assert_eq!(
        [creation(world, &config_map("name: a")), creation(world, &secret("name: a"))],
        [Warned, Warned]
    );
    assert!(
        !world.attempt("create --dry-run=server -f -", &yaml(&pod("name: a"))).stderr.contains("/nothing")
    );
}

fn an_invalid_policy_never_stands_in_the_way_of_recovery(world: &mut World) {
    world.create(&config_map("name: held, finalizers: [example.com/a]"));
    let kinds = "ConfigMap, Endpoints, EndpointSlice, Node, Lease, ClusterPolicy, ModRule, PolicyTemplate, CustomResourceDefinition";
    let rule = |check: &str| format!("{{name: r, match: {{resources: {{kinds: [{kinds}]}}}}, {check}}}");
    world.create(&secret("name: old"));
    let check = format!(
        "resourceSelectors: [{{apiVersion: v1, kind: Secret, namespace: {}}}], validateRules: [{{cue: 'validate: {{'}}]",
        world.namespace()
    );
    let policies = kyverno("ClusterPolicy", "broken", &rule(BROKEN_CHECK))
        + &kinitiras("ClusterValidatePolicy", "secrets", &check);
    store(world, &policies, &config_map("name: a"));
    world.eventually("the second policy", || answer(world, "delete secret old", "") == Refused);
    let controller = "--as system:serviceaccount:kube-system:namespace-controller";
    assert_eq!(answer(world, &format!("delete secret old {controller}"), ""), Admitted);
    for object in [
        "{apiVersion: v1, kind: Endpoints, metadata: {name: a}}",
        "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, addressType: IPv4}",
        "{apiVersion: v1, kind: Node, metadata: {name: a}}",
        "{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: a}}",
        &labelling("paint", "Secret", "colour", "red"),
        &guard(),
    ] {
        assert_eq!(creation(world, object), Admitted, "{object}");
    }
    assert_eq!(answer(world, "label crd modrules.api.kubemod.io a=b", ""), Admitted);
    let registered = json!(world.entries()).to_string();
    assert!(
        ["endpoint", "\"nodes", "leases"].iter().all(|resource| !registered.contains(resource)),
        "{registered}"
    );

    assert_eq!(answer(world, "label configmap held a=b", ""), Refused);
    world.run(r#"patch configmap held --type merge --patch {"metadata":{"finalizers":null}}"#);
    world.enforce(&kyverno(
        "ClusterPolicy",
        "broken",
        &rule("validate: {pattern: {metadata: {name: '?*'}}}"),
    ));
    world.eventually("the mended policy", || creation(world, &config_map("name: a")) == Admitted);
}

/// A template that refuses ConfigMaps of one name.
fn guard() -> String {
    let text = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec:\n  type: Reject\n  \
        match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.name, matchValue: {{name}} }]\n";
    let spec = format!(
        "parameters: {{type: object, properties: {{name: {{type: string}}}}}}, template: {}",
        json!(text)
    );
    own("PolicyTemplate", "name: guard", &spec)
}

fn guarding(kind: &str, name: &str, annotations: &str) -> String {
    let metadata = format!("name: {name}, annotations: {{{annotations}}}");
    own(kind, &metadata, &format!("template: guard, parameters: {{name: {name}}}"))
}

fn an_instance_refuses_what_it_selected_if_its_template_went_while_stile_was_down(world: &mut World) {
    let there = world.new_namespace();
    world.enforce(
        &[
            guard(),
            guarding("ClusterTemplatePolicy", "platform", ""),
            guarding("ClusterTemplatePolicy", "trial", "stile.dev/mode: warn"),
            guarding("TemplatePolicy", "tenant", ""),
        ]
        .concat(),
    );
    world.stile.stop().unwrap();
    world.run("delete policytemplate guard");
    world.create(&guarding("ClusterTemplatePolicy", "never", ""));
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    let answers = |world: &World| {
        let elsewhere = format!("tenant, namespace: {there}");
        ["platform", "tenant", "trial", "never", "other", &elsewhere]
            .map(|name| creation(world, &config_map(&format!("name: {name}"))))
    };
    // The record must outlast a Stile that has only ever seen the instance broken.
    for flags in [&[][..], &["--invalid-policies=deny"]] {
        world.restart(flags);
        world.eventually("the status", || {
            let ready = world.wait_for_reason("tpol tenant", "Invalid");
            ready["message"].as_str().unwrap().contains("It refuses what it selects")
        });
        assert_eq!(answers(world), [Refused, Refused, Warned, Admitted, Admitted, Admitted]);
        for object in [pod("name: platform"), secret("name: platform")] {
            assert_eq!(creation(world, &object), Admitted, "{object}");
        }
        assert_eq!(answer(world, "create namespace platform", ""), Admitted);
    }
    let refusal = world.refusal("create -f -", &config_map("name: platform"));
    assert_has(&refusal, "ClusterTemplatePolicy platform could not be evaluated");
    assert_has(&refusal, "or restore its template");

    // An invalid template is no better, and does not give way to the built-in one of its name.
    let namesake =
        guard().replace("name: guard", "name: deletion-protection").replace("{{name}}", "{{nmae}}");
    let spec = "template: deletion-protection, parameters: {kinds: [Secret]}";
    world.smuggle(&(namesake + &own("ClusterTemplatePolicy", "name: hidden", spec)));
    let ready = world.wait_for_reason("ctpol hidden", "Invalid");
    assert_has(ready["message"].as_str().unwrap(), "the template `deletion-protection` is invalid");

    world.run("delete tpol tenant");
    world.eventually("the deletion", || creation(world, &config_map("name: tenant")) == Admitted);
    world.enforce(&guard());
    world.wait_for_reason("ctpol platform", "Loaded");
    world.eventually("the rules to be back", || {
        world.refusal("create -f -", &config_map("name: platform")).contains("operation rejected")
    });
}

fn a_tenant_gains_nothing_by_forging_what_an_instance_selected(world: &mut World) {
    let instances = ["honest", "edited", "copied"].map(|name| guarding("TemplatePolicy", name, ""));
    world.enforce(&(guard() + &instances.concat()));
    world.enforce(&guarding("TemplatePolicy", "donor", ""));
    world.run("delete policytemplate guard");
    let status = |name: &str| {
        world.wait_for_reason(&format!("tpol {name}"), "Invalid");
        world.get(&format!("tpol {name}"))["status"].take()
    };
    let mut edited: Value =
        serde_json::from_str(&status("edited").to_string().replace("ConfigMap", "Secret")).unwrap();
    let mut record = edited["lastValid"].as_str().unwrap().to_owned();
    record.replace_range(60..64, "AAAA");
    edited["lastValid"] = record.into();
    let forgeries = [("edited", edited), ("copied", status("donor"))];
    status("honest");
    world.run("delete tpol donor");
    world.stile.stop().unwrap();
    for (name, status) in forgeries {
        let command = format!("patch tpol {name} --subresource status --type merge --patch-file /dev/stdin");
        world.kubectl.run(&command, &json!({"status": status}).to_string()).unwrap();
    }
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    assert_has(&world.refusal("create -f -", &config_map("name: honest")), "operation rejected");
    world.eventually("the status", || {
        world.wait_for_reason("tpol edited", "Invalid")["message"]
            .as_str()
            .unwrap()
            .contains("It is not enforced")
    });
    assert_eq!(
        [creation(world, &secret("name: edited")), creation(world, &config_map("name: donor"))],
        [Admitted, Admitted]
    );
}

/// Runs `make deploy` with a Helm that only pretends, so that whatever gets past the check changes nothing.
pub(crate) fn pretend_to_deploy(world: &World, values: &str) -> Output {
    let linter = format!("LINTER={}", stile_e2e::stile_binary().unwrap().display());
    let flags =
        format!("--values {} --take-ownership --force-conflicts --dry-run=client {values}", backend::VALUES);
    world.make(&["deploy", &linter, &format!("HELM_FLAGS={flags}")])
}

fn deploy_stops_for_a_policy_that_would_refuse(world: &mut World) {
    let harmless =
        broken_rejection("name: harmless, annotations: {stile.dev/mode: warn}", &named("harmless"));
    store(world, &(broken_rejection("name: bad", &named("bad")) + &harmless), &config_map("name: bad"));
    let late = format!("type: Reject, executionTier: 5, match: [{}]", named("late"));
    world.enforce(&mod_rule("name: late", &late));
    let deploy = |values: &str| {
        let output = pretend_to_deploy(world, values);
        assert_eq!(output.succeeded, output.stdout.contains("kind: Deployment"), "{output:?}");
        assert_eq!(!output.succeeded, output.stderr.contains("nothing was deployed"), "{output:?}");
        ["bad", "harmless", "late"]
            .map(|name| output.stdout.contains(&format!("/{name} would refuse what it selects")))
            .into_iter()
            .chain([output.succeeded])
            .collect::<Vec<_>>()
    };
    assert_eq!(deploy(""), [true, false, false, false]);
    assert_eq!(deploy("--set policies.invalid=warn"), [false, false, false, true]);
    world.run("delete modrule bad");
    assert_eq!(deploy(""), [false, false, false, true]);
    assert_eq!(deploy("--set policies.maxTenantTier=0"), [false, false, true, false]);
}

fn only_an_invalid_check_follows_a_pod_to_its_subresources(world: &mut World) {
    let of = |name: &str| {
        format!("{{select: $.kind, matchValue: Pod}}, {{select: $.metadata.name, matchValue: {name}}}")
    };
    let patch = format!(
        "type: Patch, match: [{}], patch: [{{op: add, path: /a, value: '{{{{ oops'}}]",
        of("patched")
    );
    world.create(&pod("name: patched"));
    world.create(&pod("name: checked"));
    let policies = mod_rule("name: patch, annotations: {stile.dev/failure-policy: Fail}", &patch)
        + &broken_rejection("name: check", &of("checked"));
    store(world, &policies, &pod("name: patched"));
    let debugging = |name: &str| {
        let container = json!({"spec": {"ephemeralContainers": [{"name": "debug", "image": "debug"}]}});
        answer(world, &format!("patch pod {name} --subresource ephemeralcontainers --patch {container}"), "")
    };
    world.eventually("the check to follow its Pod", || debugging("checked") == Refused);
    assert_eq!(debugging("patched"), Admitted);
}

fn a_rule_that_stile_cannot_run_refuses_only_what_it_was_for(world: &mut World) {
    let rule = |kind: &str, name: &str, rest: &str| {
        kyverno("Policy", name, &format!("{{name: r, match: {{resources: {{kinds: [{kind}]}}}}, {rest}}}"))
    };
    let verifying = |name: &str, more: &str| {
        rule(
            "Pod",
            name,
            &format!("verifyImages: [{{type: Notary, imageReferences: ['{name}.example/*'], {more}}}]"),
        )
    };
    let policies = [
        verifying("signed", ""),
        verifying("audited", "failureAction: Audit"),
        verifying("partly", "skipImageReferences: ['*/free*']"),
        rule(
            "ConfigMap",
            "cel",
            "celPreconditions: [{name: a, expression: 'false'}], validate: {cel: {expressions: [{expression: 'nothing()'}]}}",
        ),
        mod_rule("name: half", r#"type: Reject, match: [{select: '$.kind == "Secret" && $.a === 1'}]"#),
        mod_rule("name: either", r#"type: Reject, match: [{select: '$.kind == "Pod" && $.a === 1 || $.b'}]"#),
    ];
    let running = |image: &str| pod("name: a").replace("image: app", &format!("image: {image}"));
    store(world, &policies.concat(), &running("signed.example/app"));
    let answers = ["other.example/app", "audited.example/app", "partly.example/free"];
    assert_eq!(answers.map(|image| creation(world, &running(image))), [Admitted, Warned, Warned]);
    assert_eq!(
        [config_map("name: a"), secret("name: a")].map(|it| creation(world, &it)),
        [Admitted, Refused]
    );
}
