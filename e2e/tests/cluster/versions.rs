//! A rule for one API version holds for the writes that use another.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_check_of_one_version_holds_for_another_in_every_dialect,
    each_rule_sees_the_version_that_it_names_and_runs_once,
    mutations_keep_their_tiers_whatever_version_is_written,
];

const OLD_AUTOSCALER: &str = "{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: a},
    spec: {maxReplicas: 2, targetCPUUtilizationPercentage: 99, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}}}";

fn a_check_of_one_version_holds_for_another_in_every_dialect(world: &mut World) {
    // Only autoscaling/v2 has this field.
    let path = "spec.metrics[0].resource.target.averageUtilization";
    let too_hot = |kind: &str| {
        let deny = format!(
            "{{conditions: [{{key: '{{{{ request.object.{path} }}}}', operator: GreaterThan, value: 90}}]}}"
        );
        kyverno(
            kind,
            "too-hot",
            &format!(
                "{{name: a, match: {{resources: {{kinds: [autoscaling/v2/HorizontalPodAutoscaler]}}}}, validate: {{deny: {deny}}}}}"
            ),
        )
    };
    let rejecting = |version: &str| {
        mod_rule("name: too-hot", &format!("type: Reject, match: [{version}, {{select: '$.{path} > 90'}}]"))
    };
    let cue = format!("object: _ @tag(object)\nvalidate: valid: object.{path} <= 90");
    let policies = [
        too_hot("ClusterPolicy"),
        too_hot("Policy"),
        rejecting("{select: $.apiVersion, matchValue: autoscaling/v2}"),
        rejecting("{select: $.apiVersion, matchRegex: 'scaling/v2'}"),
        rejecting(r#"{select: '$.apiVersion =~ "v2"'}"#),
        kinitiras(
            "ClusterValidatePolicy",
            "too-hot",
            &format!(
                "resourceSelectors: [{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}}],
                validateRules: [{{targetOperations: [CREATE], cue: {}}}]",
                json!(cue)
            ),
        ),
    ];
    for policy in policies {
        world.enforce(&policy);
        assert_has(&world.refusal("create -f -", OLD_AUTOSCALER), "too-hot");
        assert_eq!(world.dry_run(&OLD_AUTOSCALER.replace("99", "50"))["apiVersion"], "autoscaling/v1");
        world.kubectl.run("delete -f -", &yaml(&policy)).unwrap();
        world.eventually("the policy to go", || {
            world.attempt("create --dry-run=server -f -", &yaml(OLD_AUTOSCALER)).succeeded
        });
    }
}

fn serve_gears(world: &mut World) {
    let version = |name: &str| {
        json!({"name": name, "served": true, "storage": name == "v1",
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}})
    };
    world.create(
        &json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": "gears.example.com"},
            "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Gear", "plural": "gears"},
                "versions": (["v1", "v2", "v3"].map(version))}})
        .to_string(),
    );
}

fn each_rule_sees_the_version_that_it_names_and_runs_once(world: &mut World) {
    serve_gears(world);
    // Each adds the version that it sees to a text, which no guard against repeats can take back.
    let noting = |name: &str, kinds: &str| {
        let merge = format!(
            "{{seen: {{{name}: '{{{{ request.object.seen.{name} }}}} {{{{ request.kind.version }}}}'}}}}"
        );
        let rule = format!(
            "{{name: a, match: {{resources: {{kinds: [{kinds}]}}}}, mutate: {{patchStrategicMerge: {merge}}}}}"
        );
        kyverno("ClusterPolicy", name, &rule)
    };
    let refusing = |version: &str| {
        let criteria = format!(
            "{{select: $.kind, matchValue: Gear}}, {{select: '$.apiVersion == \"example.com/{version}\"'}},
            {{select: $.metadata.name, matchValue: not-{version}}}"
        );
        mod_rule(&format!("name: refuse-{version}"), &format!("type: Reject, match: [{criteria}]"))
    };
    world.enforce(
        &[
            noting("any", "Gear"),
            noting("two", "example.com/v2/Gear"),
            noting("both", "example.com/v1/Gear, example.com/v2/Gear"),
            refusing("v1"),
            refusing("v2"),
        ]
        .concat(),
    );
    world.wait_for_no_warnings("clusterpolicy any");
    let gear = |version: &str, name: &str| {
        format!(
            "{{apiVersion: example.com/{version}, kind: Gear, metadata: {{name: {name}}}, seen: {{any: in, two: in, both: in}}}}"
        )
    };
    let seen = |version: &str| -> Value { world.dry_run(&gear(version, "a"))["seen"].take() };
    assert_eq!(seen("v1"), json!({"any": "in v1", "two": "in v2", "both": "in v1"}));
    assert_eq!(seen("v2"), json!({"any": "in v2", "two": "in v2", "both": "in v2"}));
    assert_eq!(seen("v3"), json!({"any": "in v3", "two": "in v2", "both": "in v1"}));
    for written in ["v1", "v2", "v3"] {
        for named in ["v1", "v2"] {
            let refusal = world.refusal("create -f -", &gear(written, &format!("not-{named}")));
            assert_has(&refusal, &format!("/refuse-{named}"));
        }
    }

    let waiver = "policies: [{kind: ModRule, name: refuse-v2}], objects: [{apiVersion: example.com/v1, kind: Gear}], reason: r";
    world.enforce(&own("PolicyWaiver", "name: w", waiver));
    world.eventually("a waiver to hold for the converted object", || {
        world.attempt("create --dry-run=server -f -", &yaml(&gear("v1", "not-v2"))).succeeded
    });

    world.enforce(&noting("future", "example.com/v4/Gear"));
    assert_eq!(
        world.wait_for_warnings("clusterpolicy future"),
        "the cluster has no kind example.com/v4/Gear yet"
    );
    world.run("delete crd gears.example.com");
}

fn mutations_keep_their_tiers_whatever_version_is_written(world: &mut World) {
    serve_gears(world);
    // Each adds its tier to a text.
    let noting = |kind: &str, tier: i16, version: &str| {
        let rule = format!(
            "{{name: a, match: {{resources: {{kinds: [{version}Gear]}}}},
            mutate: {{patchStrategicMerge: {{order: '{{{{ request.object.order }}}} {tier}'}}}}}}"
        );
        let metadata = format!("name: tier{tier}, annotations: {{stile.dev/tier: '{tier}'}}");
        format!(
            "---\n{{apiVersion: kyverno.io/v1, kind: {kind}, metadata: {{{metadata}}}, spec: {{rules: [{rule}]}}}}\n"
        )
    };
    let orders = |world: &World| {
        ["v1", "v2", "v3"].map(|version| {
            let gear = format!(
                "{{apiVersion: example.com/{version}, kind: Gear, metadata: {{name: a}}, order: in}}"
            );
            world.dry_run(&gear)["order"].take()
        })
    };
    let (two, three) = ("example.com/v2/", "example.com/v3/");
    world.enforce(
        &[noting("Policy", 0, ""), noting("ClusterPolicy", 5, two), noting("ClusterPolicy", 9, "")].concat(),
    );
    world.wait_for_no_warnings("clusterpolicy tier5");
    world.eventually("three tiers in order", || orders(world) == ["in 0 5 9"; 3]);
    world.enforce(&[noting("ClusterPolicy", -3, three), noting("ClusterPolicy", 7, three)].concat());
    world.eventually("five tiers in order", || orders(world) == ["in -3 0 5 7 9"; 3]);
    world.run("delete crd gears.example.com");
}
