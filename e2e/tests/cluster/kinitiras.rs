//! kinitiras's policies on the writes that users make.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![overrides_run_after_mod_rules_and_fail_closed];

const CONFIG_MAPS: &str =
    "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, labelSelector: {matchLabels: {managed: x}}}]";

fn plaintext(kind: &str, name: &str, operation: &str) -> String {
    kinitiras(
        kind,
        name,
        &format!("{CONFIG_MAPS}, overrideRules: [{{overriders: {{plaintext: [{operation}]}}}}]"),
    )
}

fn overrides_run_after_mod_rules_and_fail_closed(world: &mut World) {
    let other = world.new_namespace();
    let append = |word: &str| format!("{{op: add, path: /metadata/finalizers/-, value: example.com/{word}}}");
    let mod_rule = mod_rule(
        "name: z",
        &format!(
            "type: Patch, match: [{{select: $.metadata.labels.managed}}], patch: [{}]",
            append("modrule")
        ),
    );
    world.enforce(
        &[
            plaintext("OverridePolicy", "a", &append("op")),
            plaintext("ClusterOverridePolicy", "m", &append("cop")),
            mod_rule,
        ]
        .concat(),
    );

    // Appends are not idempotent, so this also shows that one call runs them all.
    let managed = |namespace: &str| {
        config_map(&format!(
            "name: a, namespace: {namespace}, labels: {{managed: x}}, finalizers: [example.com/own]"
        ))
    };
    let finalizers = |object: &str| world.dry_run(object)["metadata"]["finalizers"].clone();
    assert_eq!(
        finalizers(&managed(&world.namespace())),
        json!(["example.com/own", "example.com/modrule", "example.com/cop", "example.com/op"])
    );
    assert_eq!(finalizers(&managed(&other)), json!(["example.com/own", "example.com/cop"]));
    assert_eq!(finalizers(&config_map("name: a")), Value::Null);

    assert_has(
        &world.refusal(
            "create -f -",
            &config_map(&format!("name: a, namespace: {other}, labels: {{managed: x}}")),
        ),
        "ClusterOverridePolicy m could not be evaluated: spec.overrideRules[0].overriders.plaintext[0]: \
         add /metadata/finalizers/-: /metadata/finalizers does not exist",
    );
}
