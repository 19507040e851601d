//! Stile beside another engine, on the policy objects that it owns.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    shadow_and_then_coexist,
    the_chart_then_leaves_the_crds_and_the_status_alone,
    a_policy_that_was_enforced_shows_that_it_is_shadowed
];

const STORED: &str = "modrules,op,cop,cvp,crds --all-namespaces";

fn shadow_and_then_coexist(world: &mut World) {
    world.stile.stop().unwrap();
    shadow_and_then_coexist_once_stopped(world);
}

/// Stile must be down, so that the policies have no status of its writing.
pub(crate) fn shadow_and_then_coexist_once_stopped(world: &mut World) {
    let (here, there) = (world.namespace(), world.new_namespace());
    let patch = "type: Patch, targetNamespaceRegex: .*, match: [{select: $.kind, matchValues: [ConfigMap, ClusterRole]}], \
        patch: [{op: add, path: /metadata/labels/colour, value: red}]";
    let check = "resourceSelectors: [{apiVersion: v1, kind: ConfigMap, name: bad}], \
        validateRules: [{targetOperations: [CREATE], cue: 'validate: valid: false'}]";
    let policies = mod_rule("name: paint, namespace: kubemod-system", patch)
        + &kinitiras("ClusterValidatePolicy", "refuse", check);
    // They are older than Stile, which would refuse a ModRule while it is down.
    world.run(r#"patch validatingwebhookconfiguration stile --type merge --patch {"webhooks":null}"#);
    world.eventually("the policies to get in", || world.attempt("apply -f -", &yaml(&policies)).succeeded);
    let stored = world.get(STORED);
    let invalid = yaml(&mod_rule("name: invalid", "type: Reject, match: [{select: '$.['}]"));
    let apply_invalid = |world: &World| world.attempt("apply --dry-run=server -f -", &invalid);

    world.start_stile(&["--shadow"]);
    world.stile.wait_until_ready().unwrap();
    world.wait_for_entries(&["validate-try-1.stile.dev"]);
    let count = |world: &World, kind: &str, policy: &str, result: &str| {
        let labels = format!(r#"policy_kind="{kind}",policy="{policy}",mode="audit",result="{result}""#);
        world.stile.metric(&format!("stile_withheld_total{{{labels}}}")).unwrap()
    };
    let changes = |world: &World| count(world, "ModRule", "kubemod-system/paint", "changed");
    world.eventually("the API server to call", || {
        world.dry_run(&config_map("name: a")).is_object() && changes(world) > 0.0
    });
    // What the other engine has done already is no difference.
    world.create(&config_map("name: done, labels: {colour: red}"));
    let created = world.attempt("create -f -", &yaml(&config_map("name: bad")));
    assert_eq!((created.succeeded, created.stderr.as_str()), (true, ""));
    assert_eq!(world.get("configmap bad")["metadata"]["labels"], Value::Null);
    assert_eq!(count(world, "ClusterValidatePolicy", "refuse", "denied"), 1.0);
    let names =
        |message| -> Vec<Value> { world.logged(message).iter().map(|line| line["name"].clone()).collect() };
    assert_eq!(names("would have denied"), ["bad"]);
    assert!(
        names("would have changed").contains(&json!("bad"))
            && !names("would have changed").contains(&json!("done"))
    );
    assert_eq!(apply_invalid(world).stderr, "");
    assert_eq!(world.get(STORED), stored);

    world.run(&format!("label namespace {there} stile.dev/enforce=true"));
    world.restart(&["--coexist"]);
    let colour = |object: &str| world.dry_run(object)["metadata"]["labels"]["colour"].take();
    let in_namespace =
        |name: &str, namespace: &str| config_map(&format!("name: {name}, namespace: {namespace}"));
    world.eventually("the change", || colour(&in_namespace("a", &there)) == "red");
    world.eventually("the refusal", || {
        world
            .attempt("create --dry-run=server -f -", &yaml(&in_namespace("bad", &there)))
            .stderr
            .contains("ClusterValidatePolicy refuse")
    });
    world.run("delete configmap bad");
    assert_eq!(colour(&in_namespace("bad", &here)), Value::Null);
    assert_eq!(
        colour("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: a}}"),
        Value::Null
    );
    let applied = apply_invalid(world);
    assert!(applied.succeeded);
    assert_has(&applied.stderr, "Warning: Stile cannot run this: ModRule");
    assert_eq!(world.get(STORED), stored);
}

fn the_chart_then_leaves_the_crds_and_the_status_alone(world: &mut World) {
    let rendered = |value: &str| {
        let output = world
            .kubectl
            .helm(&format!("template stile config/chart --kube-version 1.30.0 --set {value}=true"))
            .unwrap();
        assert!(output.succeeded, "{}", output.stderr);
        assert_has(&output.stdout, &format!("- --{value}\n"));
        let objects: Vec<_> = stile_yaml::documents(&output.stdout)
            .unwrap()
            .into_iter()
            .map(|document| document.value)
            .collect();
        let crds = objects
            .iter()
            .filter(|object| object["kind"] == "CustomResourceDefinition")
            .map(|crd| &crd["spec"]["group"]);
        let rules = objects.iter().filter_map(|object| object["rules"].as_array()).flatten();
        let statuses = rules
            .filter(|rule| rule["resources"].to_string().contains("/status"))
            .map(|rule| &rule["apiGroups"][0]);
        let mut groups: Vec<_> = crds.chain(statuses).cloned().collect();
        groups.dedup();
        groups
    };
    assert_eq!((rendered("shadow"), rendered("coexist")), (vec![], vec![json!("stile.dev")]));
}

fn a_policy_that_was_enforced_shows_that_it_is_shadowed(world: &mut World) {
    let instance = own("TemplatePolicy", "name: a", "template: no-latest-tag");
    world.enforce(&(labelling("a", "ConfigMap", "colour", "red") + &instance));
    let modes = |world: &World| world.run("get modrule/a tpol/a -o jsonpath={.items[*].status.mode}");
    let mut status = world.get("modrule a")["status"].take();
    assert_eq!(modes(world), "enforce enforce");

    world.restart(&["--shadow"]);
    world.eventually("the modes", || modes(world) == "shadow shadow");
    status["mode"] = "shadow".into();
    assert_eq!(world.get("modrule a")["status"], status);
    world.restart(&[]);
    world.eventually("the modes", || modes(world) == "enforce enforce");

    // The chart keeps the rights for that, since the cluster's role has them.
    let command =
        "template stile config/chart -n stile-system --dry-run=server --take-ownership --set shadow=true";
    let rendered = world.kubectl.helm(command).unwrap();
    assert!(rendered.succeeded, "{}", rendered.stderr);
    assert_has(&rendered.stdout, "[modrules/status]");
    assert_has(&rendered.stdout, " templatepolicies/status]");
}
