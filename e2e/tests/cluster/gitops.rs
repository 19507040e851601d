//! A template and its instances, shipped together by tools that choose the order.

use serde_json::{Value, json};
use stile_e2e::Output;

use crate::world::*;

crate::tests![
    one_chart_installs_renames_a_parameter_and_uninstalls,
    one_kustomization_installs_renames_a_parameter_and_deletes,
    a_parameter_is_renamed_and_the_pair_deleted_in_either_order,
    a_broken_instance_keeps_its_rules_over_a_restart,
    a_cue_template_and_its_instance_converge_over_a_restart,
    an_instance_that_was_never_valid_refuses_nothing,
    a_fault_that_no_template_can_mend_is_refused,
    a_template_counts_its_instances_and_names_the_broken_ones,
    wait_returns_once_a_new_mode_is_in_force,
    wait_for_an_instance_returns_once_its_changed_template_is_in_force,
    an_instance_waits_only_so_long_for_a_change_that_was_refused,
];

const ABSENT: &str = "ClusterTemplatePolicy ban is not enforced until it fits its template: spec.template: there is no template `banned`";
const AHEAD: &str =
    "ClusterTemplatePolicy ban keeps its last valid rules until it fits its template: spec.parameters";
const BREAKS: &str = "this breaks ClusterTemplatePolicy ban, which keeps its last valid rules: ";

/// Refuses the objects of a kind whose name is the value of a parameter.
pub(crate) fn template(kind: &str, parameter: &str) -> String {
    let text = format!(
        "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec:\n  type: Reject\n  rejectMessage: that name is banned\n  \
         match: [{{select: $.kind, matchValue: {kind}}}, {{select: $.metadata.name, matchValue: {{{{{parameter}}}}} }}]\n"
    );
    let schema =
        format!("{{type: object, required: [{parameter}], properties: {{{parameter}: {{type: string}}}}}}");
    own("PolicyTemplate", "name: banned", &format!("parameters: {schema}, template: {}", json!(text)))
}

fn instance(parameters: &str) -> String {
    own("ClusterTemplatePolicy", "name: ban", &format!("template: banned, parameters: {{{parameters}}}"))
}

/// A template and an instance that ban the ConfigMap `old`.
fn first() -> [String; 2] {
    [template("ConfigMap", "name"), instance("name: old")]
}

/// The same with the parameter renamed, which ban the ConfigMap `new`.
fn renamed() -> [String; 2] {
    [template("ConfigMap", "word"), instance("word: new")]
}

/// Whether the template's own rule refuses an object. Any other refusal fails the test.
#[track_caller]
fn is_banned(world: &World, object: &str) -> bool {
    let output = world.attempt("create --dry-run=server -f -", &yaml(object));
    assert!(output.succeeded || output.stderr.contains("that name is banned"), "{output:?}");
    !output.succeeded
}

/// Which of the ConfigMaps `old` and `new` are refused.
#[track_caller]
fn banned(world: &World) -> Vec<&'static str> {
    ["old", "new"]
        .into_iter()
        .filter(|name| is_banned(world, &config_map(&format!("name: {name}"))))
        .collect()
}

/// The warnings of a command that must succeed.
#[track_caller]
fn warnings(output: Output) -> String {
    assert!(output.succeeded, "{output:?}");
    output.stderr
}

#[track_caller]
fn apply(world: &World, objects: &str) -> String {
    warnings(world.attempt("apply -f -", &yaml(objects)))
}

fn wait(world: &World, what: &str) {
    world.run(&format!("wait --for condition=Ready --timeout 60s {what}"));
}

fn assert_all_gone(world: &World) {
    assert_eq!(world.get("ctpol,policytemplates")["items"], json!([]));
    world.eventually("the rule to go", || banned(world).is_empty());
}

fn one_chart_installs_renames_a_parameter_and_uninstalls(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let chart = folder.path();
    std::fs::create_dir(chart.join("templates")).unwrap();
    std::fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: bans, version: 1.0.0}").unwrap();
    // Helm would take the template's braces for its own.
    std::fs::write(chart.join("templates/all.yaml"), r#"{{ .Files.Get "policies.yaml" }}"#).unwrap();
    let helm = |arguments: &str| world.kubectl.helm(arguments).unwrap();
    let release = format!("bans {}", chart.display());

    for (pair, warning, before, after) in
        [(first(), ABSENT, vec![], "old"), (renamed(), AHEAD, vec!["old"], "new")]
    {
        let documents = stile_yaml::documents(&pair.concat()).unwrap();
        let objects = documents.iter().map(|document| stile_yaml::to_string(&document.value));
        std::fs::write(chart.join("policies.yaml"), objects.collect::<Vec<_>>().join("---\n")).unwrap();
        warnings(helm(&format!("upgrade --install {release} --dry-run=server")));
        // Helm's own dry run need not send the objects.
        let manifest = helm(&format!("template {release}")).stdout;
        assert_has(&warnings(world.attempt("apply --dry-run=server -f -", &manifest)), warning);
        assert_eq!(banned(world), before);
        assert_has(&warnings(helm(&format!("upgrade --install {release} --wait --timeout 60s"))), warning);
        assert_eq!(banned(world), [after]);
    }
    warnings(helm("uninstall bans --dry-run"));
    assert_eq!(banned(world), ["new"]);
    warnings(helm("uninstall bans --wait"));
    assert_all_gone(world);
}

fn one_kustomization_installs_renames_a_parameter_and_deletes(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("kustomization.yaml"), "resources: [policies.yaml]").unwrap();
    let kubectl = |arguments: &str| world.attempt(&format!("{arguments} -k {}", folder.path().display()), "");

    for (pair, warning, before, after) in
        [(first(), ABSENT, vec![], "old"), (renamed(), AHEAD, vec!["old"], "new")]
    {
        std::fs::write(folder.path().join("policies.yaml"), yaml(&pair.concat())).unwrap();
        // It exits with 1 for a difference, and stops at the first object that is refused.
        let diff = kubectl("diff");
        assert!(
            diff.stdout.contains(&format!(": {after}\n")) && diff.stdout.contains("PolicyTemplate"),
            "{diff:?}"
        );
        assert!(diff.stderr.lines().all(|line| line.starts_with("Warning: ")), "{diff:?}");
        assert_has(&warnings(kubectl("apply --dry-run=server")), warning);
        assert_eq!(banned(world), before);
        assert_has(&warnings(kubectl("apply")), warning);
        wait(world, "ctpol/ban");
        assert_eq!(banned(world), [after]);
        assert_eq!(warnings(kubectl("diff")), "");
    }
    warnings(kubectl("delete --dry-run=server"));
    assert_eq!(banned(world), ["new"]);
    warnings(kubectl("delete"));
    assert_all_gone(world);
}

fn a_parameter_is_renamed_and_the_pair_deleted_in_either_order(world: &mut World) {
    for (leads, follows, warning) in [(0, 1, BREAKS), (1, 0, AHEAD)] {
        world.enforce(&first().concat());
        let both = yaml(&(renamed()[leads].clone() + &renamed()[follows]));
        let before = world.get("ctpol ban");
        let tried = warnings(world.attempt("apply --dry-run=server -f -", &both));
        assert_has(&tried, BREAKS);
        assert_has(&tried, AHEAD);
        assert_eq!(world.get("ctpol ban"), before, "a dry run writes nothing");

        assert_has(&apply(world, &renamed()[leads]), warning);
        let ready = world.wait_for_reason("ctpol ban", "Invalid");
        assert_has(ready["message"].as_str().unwrap(), "Its last valid rules are still enforced");
        assert_eq!(banned(world), ["old"]);
        assert_eq!(apply(world, &renamed()[follows]), "");
        wait(world, "ctpol/ban");
        assert_eq!(banned(world), ["new"]);

        assert_has(&warnings(world.attempt("delete --dry-run=server -f -", &both)), BREAKS);
        warnings(world.attempt("delete -f -", &both));
        assert_all_gone(world);
    }
}

fn a_broken_instance_keeps_its_rules_over_a_restart(world: &mut World) {
    let tenants = own("TemplatePolicy", "name: ban", "template: banned, parameters: {name: new}");
    let misspelt = (first()[1].clone() + &tenants)
        .replace("{name: old}", "{nmae: x}")
        .replace("{name: new}", "{nmae: x}");
    let breakages =
        [("apply -f -", misspelt), ("apply -f -", renamed()[0].clone()), ("delete -f -", first()[0].clone())];
    for (command, objects) in breakages {
        world.enforce(&(first().concat() + &tenants));
        assert_eq!(world.get("ctpol ban")["status"]["lastValid"], Value::Null);
        warnings(world.attempt(command, &yaml(&objects)));
        let hash = |world: &World| {
            for instance in ["ctpol ban", "tpol ban"] {
                world.wait_for_reason(instance, "Invalid");
            }
            world.stile.metric("stile_policy_set_hash").unwrap()
        };
        let before = hash(world);
        // The record must outlast a Stile that has only ever seen the instance broken.
        for _ in 0..2 {
            let record = world.get("tpol ban")["status"]["lastValid"].take();
            world.restart(&[]);
            assert_eq!((banned(world), hash(world)), (vec!["old", "new"], before));
            world.eventually("a new record", || world.get("tpol ban")["status"]["lastValid"] != record);
        }
    }
}

fn a_cue_template_and_its_instance_converge_over_a_restart(world: &mut World) {
    let template = |key: &str| {
        let program = format!(
            "parameters: _\nrequire: metadata: name: !=parameters.{key} | error(\"that name is banned\")\n"
        );
        let schema = format!("{{type: object, required: [{key}], properties: {{{key}: {{type: string}}}}}}");
        let spec = format!("parameters: {schema}, kinds: [ConfigMap], cue: {}", json!(program));
        own("PolicyTemplate", "name: banned", &spec)
    };
    assert_has(&world.enforce(&(first()[1].clone() + &template("name"))), ABSENT);
    assert_eq!(banned(world), ["old"]);
    assert_has(&apply(world, &template("word")), BREAKS);
    world.wait_for_reason("ctpol ban", "Invalid");
    world.restart(&[]);
    assert_eq!(banned(world), ["old"]);
    world.enforce(&renamed()[1]);
    assert_eq!(banned(world), ["new"]);
}

fn an_instance_that_was_never_valid_refuses_nothing(world: &mut World) {
    let text = "apiVersion: api.kubemod.io/v1beta1\nkind: ModRule\nspec:\n  type: Reject\n  executionTier: {{tier}}\n  \
        match: [{select: $.kind, matchValue: ConfigMap}]\n";
    let spec = format!(
        "parameters: {{type: object, properties: {{tier: {{type: integer}}}}}}, template: {}",
        json!(text)
    );
    world.enforce(&own("PolicyTemplate", "name: tiered", &spec));
    for (name, spec, cause) in [
        ("misspelt", "template: teired", "there is no template `teired`; did you mean `tiered`?"),
        ("built-in", "template: non-rot", "did you mean `non-root`?"),
        ("unfit", "template: tiered, parameters: {teir: 1}", "spec.parameters.teir: unknown field"),
        ("unsound", "template: tiered, parameters: {tier: 99999}", "its ModRule: spec.executionTier"),
    ] {
        let warning = apply(world, &own("ClusterTemplatePolicy", &format!("name: {name}"), spec));
        assert_has(
            &warning,
            &format!("ClusterTemplatePolicy {name} is not enforced until it fits its template"),
        );
        assert_has(&warning, cause);
        let ready = world.wait_for_reason(&format!("ctpol {name}"), "Invalid");
        assert_eq!(ready["status"], "False");
        assert_has(ready["message"].as_str().unwrap(), "It is not enforced");
    }
    assert_eq!(banned(world), [""; 0]);
    world.restart(&["--invalid-policies=deny"]);
    assert_eq!(banned(world), [""; 0]);
}

fn a_fault_that_no_template_can_mend_is_refused(world: &mut World) {
    let long = format!("template: banned, parameters: {{name: {}}}", "a".repeat(70_000));
    for (annotations, spec, cause) in [
        ("stile.dev/mode: wran", "template: banned", "must be enforce, warn or audit"),
        ("stile.dev/force: 'true'", "template: banned", "unknown annotation"),
        ("", "template: banned, paramters: {}", "unknown field"),
        (
            "",
            "template: banned, match: {objectSelector: {matchExpressions: [{key: a, operator: In}]}}",
            "spec.match",
        ),
        ("", "template: Not_A_Name", "there is no template"),
        ("", "template: non-root, parameters: {knids: []}", "spec.parameters.knids: unknown field"),
        ("", &long, "the limit of 65536 bytes was exceeded"),
    ] {
        let faulty =
            own("ClusterTemplatePolicy", &format!("name: ban, annotations: {{{annotations}}}"), spec);
        assert_has(&world.refusal("create -f -", &faulty), cause);
    }
}

fn a_template_counts_its_instances_and_names_the_broken_ones(world: &mut World) {
    let status = || world.get("policytemplate banned")["status"].take();
    // A template that was stored with this annotation still loads.
    let forced = first()[0].replace("name: banned", "name: banned, annotations: {stile.dev/force: 'true'}");
    assert_has(&world.enforce(&forced), "stile.dev/force]: has no effect");
    assert_eq!((&status()["instances"], &status()["brokenInstanceCount"]), (&json!(0), &json!(0)));

    let tenants = |number| {
        own("TemplatePolicy", &format!("name: n{number}"), "template: banned, parameters: {name: old}")
    };
    world.enforce(&(first()[1].clone() + &(10..32).map(tenants).collect::<String>()));
    let warned = world.enforce(&renamed().concat());
    assert_eq!(warned.matches("which keeps its last valid rules").count(), 10, "{warned}");
    assert_has(&warned, "this breaks more than 10 instances");
    world.eventually("the count", || status()["brokenInstanceCount"] == 22);
    let named: Vec<_> =
        (10..30).map(|number| format!("TemplatePolicy {}/n{number}", world.namespace())).collect();
    assert_eq!((&status()["instances"], &status()["brokenInstances"]), (&json!(23), &json!(named)));
    assert_has(
        status()["conditions"][1]["message"].as_str().unwrap(),
        "not in force for 22 of its 23 instances",
    );
    let table = world.run("get policytemplates");
    let words: Vec<_> = table.split_whitespace().take(9).collect();
    assert_eq!(words, ["NAME", "READY", "INSTANCES", "BROKEN", "AGE", "banned", "True", "23", "22"]);

    world.run("delete tpol --all --wait=false");
    world.eventually("the count", || status()["instances"] == 1 && status()["brokenInstances"].is_null());
}

fn wait_returns_once_a_new_mode_is_in_force(world: &mut World) {
    let rejecting = "type: Reject, rejectMessage: that name is banned, \
        match: [{select: $.kind, matchValue: ConfigMap}, {select: $.metadata.name, matchValue: old}]";
    let rule = "{name: r, match: {resources: {kinds: [ConfigMap], names: [old]}}, validate: {message: that name is banned, deny: {}}}";
    for (what, objects) in [
        ("ctpol/ban", first().concat()),
        ("modrule/ban", mod_rule("name: ban", rejecting)),
        ("cpol/ban", kyverno("ClusterPolicy", "ban", rule)),
    ] {
        world.enforce(&objects);
        let before = world.get(what);
        let changes = [("=audit", false), ("=enforce", true), ("=warn", false), ("-", true)];
        for (generation, (change, is_enforced)) in (2..).zip(changes) {
            let stored = world.json(&format!("annotate --overwrite {what} stile.dev/mode{change}"), "");
            wait(world, what);
            assert_eq!(is_banned(world, &config_map("name: old")), is_enforced, "{what} {change}");
            assert_eq!(stored["metadata"]["generation"], generation);
        }
        world.run(&format!("annotate {what} note=a"));
        let after = world.get(what);
        assert_eq!((&after["metadata"]["generation"], &after["spec"]), (&json!(5), &before["spec"]));
        assert!(after.as_object().unwrap().keys().eq(before.as_object().unwrap().keys()), "{after}");
        world.run(&format!("delete {what}"));
    }
}

fn wait_for_an_instance_returns_once_its_changed_template_is_in_force(world: &mut World) {
    let tenants = own("TemplatePolicy", "name: ban", "template: banned, parameters: {name: new}");
    world.enforce(&(first().concat() + &tenants));
    // Each kind needs an entry that is not there yet.
    for (kind, what, name) in [
        ("Secret", "ctpol/ban", "old"),
        ("ServiceAccount", "tpol/ban", "new"),
        ("LimitRange", "policytemplate/banned", "new"),
    ] {
        apply(world, &template(kind, "name"));
        wait(world, what);
        assert!(is_banned(world, &config_map(&format!("name: {name}")).replace("ConfigMap", kind)), "{kind}");
    }
}

fn an_instance_waits_only_so_long_for_a_change_that_was_refused(world: &mut World) {
    let frozen = "{name: r, match: {resources: {kinds: [PolicyTemplate], operations: [UPDATE]}}, validate: {message: frozen, deny: {}}}";
    world.enforce(&(first().concat() + &kyverno("ClusterPolicy", "frozen", frozen)));
    assert_has(&world.refusal("apply -f -", &template("Secret", "name")), "frozen");
    assert_has(&world.refusal("wait --for condition=Ready --timeout 2s ctpol/ban", ""), "timed out");
    assert_eq!(world.wait_for_reason("ctpol ban", "TemplateChanging")["status"], "Unknown");
    assert_eq!(banned(world), ["old"]);
    wait(world, "ctpol/ban");
    assert_eq!(world.get("ctpol ban")["status"]["awaitedTemplate"], Value::Null);
}
