//! The commands on a live cluster: its objects, its templates, and the flags of its Stile.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};
use stile_e2e::{CANARY, local_command, stile_binary};
use tempfile::NamedTempFile;

use crate::world::*;

crate::tests![
    explain_takes_the_names_that_kubectl_takes,
    explain_judges_a_stored_object_as_created_again,
    explain_prints_no_value_of_a_stored_secret,
    the_commands_take_the_flags_of_the_server: Only::Local("the chart gives the server further flags"),
    the_hosts_of_the_server_are_not_called_from_here,
    templates_lists_those_of_the_cluster,
];

const DEPLOYMENT: &str = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 0,
    selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}";

#[derive(Debug)]
struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

fn stile_with(kubeconfig: &Path, arguments: &str) -> Run {
    let mut command = local_command(&stile_binary().unwrap());
    let output = command.args(arguments.split(' ')).env("KUBECONFIG", kubeconfig).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

fn stile(world: &World, arguments: &str) -> Run {
    stile_with(world.kubectl.kubeconfig(), arguments)
}

fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// A kubeconfig for a user who may only get the ConfigMaps of the test's namespace.
fn tenant(world: &World) -> NamedTempFile {
    world.run("create role reader --verb get --resource configmaps");
    world.run("create rolebinding reader --role reader --user reader");
    world.eventually("the right", || world.attempt("auth can-i get configmaps --as reader", "").succeeded);
    let mut config: Value =
        serde_json::from_slice(&std::fs::read(world.kubectl.kubeconfig()).unwrap()).unwrap();
    config["users"][0]["user"]["as"] = "reader".into();
    file(&config.to_string())
}

fn requiring_a_team(kinds: &str) -> String {
    let validate = "{message: no team, pattern: {metadata: {labels: {team: '?*'}}}}";
    format!("{{name: team, match: {{resources: {{kinds: [{kinds}]}}}}, validate: {validate}}}")
}

fn explain_takes_the_names_that_kubectl_takes(world: &mut World) {
    let (here, there) = (world.namespace(), world.new_namespace());
    world.create(DEPLOYMENT);
    world.create(&config_map(&format!("name: a.yaml, namespace: {there}")));
    world.enforce(&kyverno("Policy", "team", &requiring_a_team("Deployment")));
    let resources = |arguments: &str| -> Vec<Value> {
        let run = stile(world, &format!("explain -o json {arguments}"));
        assert!(run.status < 2, "{arguments}: {run:?}");
        run.stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["resource"].take())
            .collect()
    };
    let resource =
        |kind, namespace: Option<&str>, name| json!({"kind": kind, "namespace": namespace, "name": name});
    let web = resource("Deployment", Some(&here), "web");
    for type_ in ["deploy/", "deployments/", "Deployment.apps/", "deployments.v1.apps/", "deployment "] {
        assert_eq!(resources(&format!("{type_}web")), std::slice::from_ref(&web));
    }
    assert_eq!(resources(&format!("cm/a.yaml -n {there}")), [resource("ConfigMap", Some(&there), "a.yaml")]);
    assert_eq!(
        resources("clusterrole.rbac/system:basic-user deploy/web pol/team"),
        [resource("ClusterRole", None, "system:basic-user"), web, resource("Policy", Some(&here), "team")]
    );

    let (policy, tenant) = (file(&kyverno("ClusterPolicy", "a", &requiring_a_team("Job"))), tenant(world));
    for (run, cause) in [
        (
            stile(world, "explain deploy/web deploy/db"),
            format!("deployments.apps/db was not found in the namespace {here}"),
        ),
        (stile(world, "explain deploy/web?x"), "deployments.apps/web?x was not found".to_owned()),
        (stile(world, "explain deplyo/web"), "no resource type `deplyo`; did you mean `deploy`?".to_owned()),
        (stile(world, "explain deploy.batch/web"), "no resource type `deploy.batch`".to_owned()),
        (stile(world, "explain deploy/web --old a"), "--old is for files".to_owned()),
        (
            stile_with(tenant.path(), &format!("explain deploy/web -p {}", policy.path().display())),
            format!(
                "cannot get deployments.apps/web in the namespace {here}: deployments.apps \"web\" is forbidden"
            ),
        ),
    ] {
        assert!(run.status == 2 && run.stdout.is_empty() && run.stderr.contains(&cause), "{cause}: {run:?}");
    }
}

fn explain_judges_a_stored_object_as_created_again(world: &mut World) {
    let patch = "[{op: add, path: /spec/template/spec/containers/-1, value: '{name: proxy, image: proxy}'}]";
    let spec = format!("type: Patch, match: [{{select: $.kind, matchValue: Deployment}}], patch: {patch}");
    world.enforce(&mod_rule("name: sidecar", &spec));
    assert_eq!(world.create(DEPLOYMENT)["spec"]["template"]["spec"]["containers"][1]["name"], "proxy");
    world.enforce(&kyverno("Policy", "team", &requiring_a_team("Deployment")));

    let run = stile(world, "explain deploy/web -o json");
    let explained: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.status, &explained["operation"]), (1, &json!("CREATE")), "{run:?}");
    assert_has(explained["message"].as_str().unwrap(), "no team");
    assert_eq!(
        explained["object"]["spec"],
        world.get("deploy web")["spec"],
        "the sidecar is not added twice"
    );
    assert_has(&run.stderr, "judged as if it were created again");
    // An update may keep the fault, as it may in the cluster.
    assert_eq!(stile(world, "explain deploy/web --operation UPDATE").status, 0);
    world.run("annotate deploy web a=b");
}

fn explain_prints_no_value_of_a_stored_secret(world: &mut World) {
    // kubectl keeps the plain text in an annotation.
    let secret =
        format!("{{apiVersion: v1, kind: Secret, metadata: {{name: a}}, stringData: {{key: {CANARY}}}}}");
    let encoded = world.json("apply -f -", &secret)["data"]["key"].take();
    let of_secrets = "match: {resources: {kinds: [Secret]}}";
    let rules = format!(
        "{{name: copy, {of_secrets}, mutate: {{patchStrategicMerge: {{data: {{copy: '{{{{request.object.data.key}}}}'}}}}}}}},
        {{name: compare, {of_secrets}, preconditions: [{{key: '{{{{request.object.metadata.annotations}}}}', operator: Equals, value: a}}], validate: {{deny: {{}}}}}},
        {{name: quote, {of_secrets}, validate: {{message: 'it is {{{{base64_decode(request.object.data.key)}}}}', deny: {{}}}}}}"
    );
    let policy = file(&kyverno("ClusterPolicy", "a", &rules));
    for flags in ["-o text", "-o json", "-o json --operation UPDATE", "-o json --operation DELETE"] {
        let run = stile(world, &format!("explain secret/a -p {} {flags}", policy.path().display()));
        let printed = format!("{run:?}");
        assert!(run.status < 2 && run.stdout.contains("quote"), "{printed}");
        assert!(!printed.contains(CANARY) && !printed.contains(encoded.as_str().unwrap()), "{printed}");
    }
}

fn wait_for_the_record(world: &World, flag: &str) {
    world.eventually("the record of the flags", || {
        world.get("validatingwebhookconfiguration stile")["metadata"]["annotations"]
            .to_string()
            .contains(flag)
    });
}

fn the_commands_take_the_flags_of_the_server(world: &mut World) {
    let (here, platform) = (world.namespace(), world.new_namespace());
    let flag = format!("--cluster-modrules-namespace={platform}");
    world.create(&config_map("name: a"));
    world.create(&config_map("name: skipped, labels: {skip: x}"));
    // A tenant's Deployment that looks like Stile's says nothing.
    let forged = DEPLOYMENT.replace("image: a", "image: stile, args: [serve, --max-tenant-tier=7]");
    world.create(&forged.replace("name: web", "name: stile, labels: {app.kubernetes.io/name: stile}"));
    world.restart(&[&flag, "--object-selector=!skip", "--log-level=info"]);
    wait_for_the_record(world, &flag);
    let spec = format!(
        "type: Reject, targetNamespaceRegex: '^{here}$', match: [{{select: $.kind, matchValue: ConfigMap}}, {{select: $.metadata.name, matchValues: [a, skipped]}}]"
    );
    let rule = mod_rule(&format!("name: wide, namespace: {platform}"), &spec);
    world.enforce(&rule);

    let scan = format!("scan -n {here}");
    for command in ["explain cm/a", &scan] {
        let run = stile(world, command);
        assert!(run.status == 1 && !run.stdout.contains("skipped"), "{run:?}");
        assert_has(
            &run.stderr,
            &format!("using the flags of the cluster's Stile: {flag} --object-selector=!skip\n"),
        );
        let run = stile(world, &format!("{command} --cluster-modrules-namespace other"));
        assert_eq!(run.status, 0, "{run:?}");
        assert_has(&run.stderr, "using the flags of the cluster's Stile: --object-selector=!skip\n");
    }
    assert_eq!(stile(world, "explain cm/skipped").status, 0);
    let (taken, own) = (stile(world, "lint"), stile(world, "lint --cluster-modrules-namespace other"));
    assert_has(&taken.stderr, &format!("using the flags of the cluster's Stile: {flag}\n"));
    assert_eq!([taken, own].map(|run| run.stdout.contains("targetNamespaceRegex")), [false, true]);

    let (rule, tenant) = (file(&rule), tenant(world));
    let run = stile_with(tenant.path(), &format!("explain cm/a -p {}", rule.path().display()));
    assert_eq!(run.status, 0, "{run:?}");
    assert_has(&run.stderr, "not using the flags of the cluster's Stile");
    assert_has(&run.stderr, "forbidden");

    // Stile would write its own record back.
    world.stile.stop().unwrap();
    let with_record = |record: &str| {
        world.run(&format!(
            "annotate --overwrite validatingwebhookconfiguration stile stile.dev/flags{record}"
        ));
        stile(world, "explain cm/a")
    };
    let run =
        with_record(&format!(r#"=["--cluster=/no/file","--kubeconfig=/no/file","-p/no/file","{flag}"]"#));
    assert_eq!(run.status, 1, "{run:?}");
    assert_has(&run.stderr, "has recorded: --cluster=/no/file --kubeconfig=/no/file -p/no/file\n");
    for (record, cause) in [
        (r#"=["--max-tenant-tier=x"]"#, "invalid value 'x'"),
        ("=[", "stile.dev/flags"),
        ("-", "has not recorded"),
    ] {
        let run = with_record(record);
        assert!(
            run.status == 0 && run.stderr.contains("not using the flags") && run.stderr.contains(cause),
            "{run:?}"
        );
    }
    world.start_stile(&[]);
    world.stile.wait_until_ready().unwrap();
}

fn the_hosts_of_the_server_are_not_called_from_here(world: &mut World) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap();
    let flag = format!("--allow-http-host={host}");
    world.create(&config_map("name: asking"));
    world.restart(&[&flag]);
    wait_for_the_record(world, &flag);
    let rule = format!(
        "{{name: a, match: {{resources: {{kinds: [ConfigMap], names: [asking]}}}}, context: [{{name: reply, apiCall: {{service: {{url: 'http://{host}/'}}}}}}],
        validate: {{deny: {{conditions: [{{key: '{{{{reply}}}}', operator: Equals, value: a}}]}}}}}}"
    );
    world
        .enforce(&kyverno("ClusterPolicy", "asking", &rule).replace("background: false", "background: true"));
    let warns = |command| stile(world, command).stdout.contains("every call fails");
    assert_eq!([warns("lint"), warns("lint --allow-http-host 127.0.0.1:1")], [false, true]);
    for command in ["explain cm/asking", &format!("scan -n {}", world.namespace())] {
        let run = stile(world, command);
        assert_has(&run.stdout, "the host is not allowed");
        assert_has(&run.stderr, &format!("unless you add the flags of the cluster's Stile: {flag}"));
    }
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    std::thread::scope(|scope| {
        let (kubeconfig, command) = (world.kubectl.kubeconfig(), format!("explain cm/asking {flag}"));
        let run = scope.spawn(move || stile_with(kubeconfig, &command));
        world.eventually("the call", || listener.accept().is_ok());
        drop(listener);
        assert!(!run.join().unwrap().stdout.contains("not allowed"));
    });
}

fn templates_lists_those_of_the_cluster(world: &mut World) {
    let source = stile(world, "templates no-latest-tag --source").stdout;
    world.enforce(&source.replace("name: no-latest-tag", "name: house-tags"));
    let listed = stile(world, "templates").stdout;
    assert!(["house-tags ", "no-latest-tag "].iter().all(|name| listed.contains(name)), "{listed}");
    assert_has(&stile(world, "templates house-tags").stdout, "template: house-tags");
    assert_has(&stile(world, "templates house-tag").stderr, "did you mean `house-tags`?");
}
