//! A rule for one API version holds for the writes that use another.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_check_of_one_version_holds_for_another_in_every_dialect,
    each_rule_sees_the_version_that_it_names_and_runs_once,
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

fn each_rule_sees_the_version_that_it_names_and_runs_once(world: &mut World) {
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
    world.wait_for_reason("clusterpolicy any", "Loaded");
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
        world.wait_for_reason("clusterpolicy future", "LoadedWithWarnings")["message"],
        "the cluster has no kind example.com/v4/Gear yet"
    );
    world.run("delete crd gears.example.com");
}
