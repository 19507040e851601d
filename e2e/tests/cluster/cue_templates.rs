//! Templates that are written in CUE.

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    one_schema_defaults_and_checks_pods_and_their_controllers,
    a_program_reads_the_namespace_and_the_owner,
    a_program_allows_for_what_the_api_server_omits_and_derives,
    an_instance_refuses_what_it_selected_if_its_template_went_while_stile_was_down,
    kubectl_warns_of_conflicts_and_shows_a_tenant_only_what_concerns_it,
];

/// The template `rules` with this program, and an instance of it for the test's namespace.
fn house(world: &World, kinds: &str, program: &str) -> String {
    let scope = format!("template: rules, match: {{namespaces: [{}]}}", world.namespace());
    own("PolicyTemplate", "name: rules", &format!("kinds: [{kinds}], cue: {}", json!(program)))
        + &own("ClusterTemplatePolicy", "name: house", &scope)
}

fn deployment(name: &str, image: &str) -> String {
    let pod = json!({"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": image}]}});
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": pod});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
        .to_string()
}

fn debug(image: &str) -> String {
    let patch = json!({"spec": {"ephemeralContainers": [{"name": "debug", "image": image}]}});
    format!("patch pod old --subresource ephemeralcontainers --dry-run=server -p {patch}")
}

fn one_schema_defaults_and_checks_pods_and_their_controllers(world: &mut World) {
    world.create(&pod("name: old"));
    world.create(&deployment("old", "app"));
    let program = r#"
        import "stile.dev/k8s"
        defaults: spec: [k8s.Containers]: [...{workingDir: "/work", resources: limits: memory: "512Mi"}]
        require: spec: [k8s.Containers]: [...{
            image: =~"^ok/" | error("use an image of ok")
            resources: limits: memory!: _
        }]"#;
    world.enforce(&house(world, "Pod", program));

    // The API server refuses a limit below the request, which a default must not bring about.
    let hungry = pod("name: a").replace("image: app", "image: ok/app, resources: {requests: {memory: 1Gi}}");
    assert_eq!(world.dry_run(&hungry)["spec"]["containers"][0]["resources"]["limits"]["memory"], "1Gi");
    let made = world.dry_run(&deployment("new", "ok/app"));
    assert_eq!(made["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["memory"], "512Mi");
    assert_has(
        &world.refusal("create -f -", &deployment("new", "app")),
        r#"spec.template.spec.containers[app].image is "app": use an image of ok"#,
    );

    // What is older than the policy can be labelled and scaled, with no warning and no rollout.
    for update in ["label pod old a=b", r#"patch deployment old -p {"spec":{"replicas":2}}"#] {
        let output = world.attempt(update, "");
        assert!(output.succeeded && output.stderr.is_empty(), "{update}: {}", output.stderr);
    }
    assert_eq!(
        world.get("deployment old")["spec"]["template"]["spec"]["containers"][0]["workingDir"],
        Value::Null
    );
    assert_has(&world.refusal("set image pod/old app=other", ""), r#"is "other""#);

    let refusal = world.refusal(&debug("shell"), "");
    assert_has(&refusal, r#"house: spec.ephemeralContainers[debug].image is "shell""#);
    let debugged = world.json(&debug("ok/shell"), "");
    assert_eq!(debugged["spec"]["ephemeralContainers"][0]["workingDir"], "/work");
}

fn a_program_allows_for_what_the_api_server_omits_and_derives(world: &mut World) {
    world.create(&deployment("web", "app"));
    let program = r#"
        object: _
        if object.kind == "Pod" {
            defaults: spec: priorityClassName: "system-cluster-critical"
            require: spec: hostNetwork!: false
        }
        if object.kind == "Scale" {require: spec: replicas: <=5}"#;
    world.enforce(&house(world, "Pod, Deployment/scale", program));
    assert_eq!(world.dry_run(&pod("name: a"))["spec"]["priority"], 2_000_000_000);
    world.run("scale deployment web --replicas 0");
    assert_has(
        &world.refusal("scale deployment web --replicas 6", ""),
        "spec.replicas is 6, but must be <=5",
    );
}

fn a_program_reads_the_namespace_and_the_owner(world: &mut World) {
    world.run(&format!("label namespace {} env=test", world.namespace()));
    let owner = world.create(&config_map("name: owner, labels: {team: shop}"));
    let program = "namespaceObject: _\nowner: _\ndefaults: metadata: labels: env: namespaceObject.metadata.labels.env\n\
                   if owner != _|_ {defaults: metadata: labels: team: owner.metadata.labels.team}";
    world.enforce(&house(world, "ConfigMap", program));
    let reference =
        format!("{{apiVersion: v1, kind: ConfigMap, name: owner, uid: {}}}", owner["metadata"]["uid"]);
    let labels = |metadata: &str| world.dry_run(&config_map(metadata))["metadata"]["labels"].take();
    assert_eq!(
        labels(&format!("name: a, ownerReferences: [{reference}]")),
        json!({"env": "test", "team": "shop"})
    );
    assert_eq!(labels("name: a"), json!({"env": "test"}));
}

fn an_instance_refuses_what_it_selected_if_its_template_went_while_stile_was_down(world: &mut World) {
    let other = world.new_namespace();
    world.enforce(&house(world, "Pod", "require: spec: hostPID?: false"));
    world.stile.stop().unwrap();
    world.run("delete policytemplate rules");
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
    assert_has(&world.refusal("create -f -", &deployment("a", "app")), "or restore its template");
    world.dry_run(&config_map("name: a"));
    world.dry_run(&deployment("a", "app").replacen(
        r#""name":"a""#,
        &format!(r#""name":"a","namespace":"{other}""#),
        1,
    ));
}

fn kubectl_warns_of_conflicts_and_shows_a_tenant_only_what_concerns_it(world: &mut World) {
    let (home, other) = (world.namespace().to_owned(), world.new_namespace());
    let template = |name: &str, program: &str| {
        let parameters = "parameters: {type: object, properties: {team: {type: string}}}";
        let spec =
            format!("{parameters}, kinds: [ConfigMap], cue: {}", json!(format!("parameters: _\n{program}")));
        own("PolicyTemplate", &format!("name: {name}"), &spec)
    };
    let owner = |kind: &str, metadata: &str, team: &str, matching: &str| {
        own(kind, metadata, &format!("template: owner, parameters: {{team: {team}}}, match: {{{matching}}}"))
    };
    let warnings = |world: &World, namespace: &str, manifests: &str| {
        let output = world.attempt(&format!("apply -n {namespace} -f -"), manifests);
        assert!(output.succeeded, "{}", output.stderr);
        output.stderr
    };
    let check =
        |pattern: &str| template("check", &format!("require: metadata: labels: team?: =~\"{pattern}\""));
    let at_home = format!("namespaces: [{home}]");
    let first = template("owner", "set: metadata: labels: team: parameters.team")
        + &check("^[a-z]+$")
        + &own("ClusterTemplatePolicy", "name: check", &format!("template: check, match: {{{at_home}}}"))
        + &owner("TemplatePolicy", "name: hidden", "theirs", "");
    assert_eq!(warnings(world, &other, &first), "");

    // The second of one run is compared with the first, which no watch may have brought yet.
    let two = owner("ClusterTemplatePolicy", "name: a", "a", &at_home)
        + &owner(
            "ClusterTemplatePolicy",
            "name: b",
            "b",
            &format!("{at_home}, namespaceSelector: {{matchLabels: {{of: b}}}}"),
        );
    assert_eq!(
        warnings(world, &home, &two),
        "Warning: spec.template: ClusterTemplatePolicy b sets metadata.labels.team to \"b\", \
         but ClusterTemplatePolicy a sets it to \"a\" [conflict]\n"
    );

    // Neither the other namespace's policy is named, nor the one that is for other labels.
    let told = warnings(world, &home, &owner("TemplatePolicy", "name: own", "ours", ""));
    assert_has(&told, "team to \"ours\", but ClusterTemplatePolicy a sets it");
    assert_eq!(told.lines().count(), 1, "{told}");
    world.run(&format!("label namespace {home} of=b"));
    assert_has(
        &warnings(world, &home, &owner("TemplatePolicy", "name: own", "mine", "")),
        "but ClusterTemplatePolicy b",
    );

    // A change to a template is told only the conflicts that it brings.
    let told = warnings(world, &home, &check("^[a-z]$"));
    assert_has(
        &told,
        &format!("check requires metadata.labels.team to be =~\"^[a-z]$\", but TemplatePolicy {home}/own"),
    );
    assert_eq!(told.lines().count(), 1, "{told}");
    assert_eq!(
        warnings(world, &home, &template("owner", "set: metadata: labels: team: \"\\(parameters.team)\"")),
        ""
    );
}
