//! The kinds of `policies.kyverno.io` in a cluster, and Kubernetes' own policies as Stile's commands read them there.

use serde_json::{Value, json};
use stile_e2e::{Output, local_command, stile_binary};

use crate::world::*;

crate::tests![
    every_version_is_validated_and_gets_a_status,
    policies_run_on_an_older_original_crd_and_survive_install,
    stile_starts_without_the_crds_and_the_rights_for_them: Only::Local("Helm owns Stile's role"),
    entries_modes_waivers_and_metrics_work_as_in_any_dialect,
    a_subresource_is_matched_by_its_own_name,
    the_authorizer_and_look_ups_ask_the_api_server,
    all_four_dialects_change_a_pod_in_order,
    a_template_gives_a_policy_in_cel_whose_parameters_stay_data,
    the_api_servers_own_policies_are_explained_and_never_registered,
];

fn check(expression: &str) -> String {
    format!("validations: [{{expression: \"{expression}\", message: not so}}]")
}

fn of_config_maps(kind: &str, name: &str, expression: &str) -> String {
    cel(kind, name, "CREATE", "configmaps", &check(expression))
}

fn every_version_is_validated_and_gets_a_status(world: &mut World) {
    for version in ["v1", "v1beta1", "v1alpha1"] {
        let policy = |expression: &str| {
            of_config_maps("ValidatingPolicy", version, expression)
                .replace("io/v1,", &format!("io/{version},"))
        };
        assert_has(
            &world.refusal("apply -f -", &policy("objet.kind == ''")),
            "spec.validations[0].expression",
        );
        let misspelt = policy("true").replace("validations", "validation");
        assert_has(&world.refusal("apply -f -", &misspelt), "did you mean `validations`?");
        world.enforce(&policy(&format!("object.metadata.name != '{version}'")));
        assert_has(&world.refusal(&format!("create configmap {version}"), ""), "not so");
    }
    let status = world.get("vpol v1")["status"].take();
    assert_eq!((&status["mode"], &status["conditionStatus"]["ready"]), (&json!("enforce"), &json!(true)));
    assert_eq!(status["conditionStatus"]["conditions"], status["conditions"]);
    assert_has(&world.run("get stile"), "validatingpolicy.policies.kyverno.io/v1alpha1");

    world.smuggle(&cel("MutatingPolicy", "broken", "CREATE", "services", "evaluation: {mode: JSON}"));
    world.wait_for_reason("mpol broken", "Invalid");
    assert_eq!(world.get("mpol broken")["status"]["conditionStatus"]["ready"], false);

    let exception = "{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: a},
        spec: {policyRefs: [{kind: ValidatingPolicy, name: v1}], matchConditions: [{name: a, expression: 'true'}]}}";
    world.restart(&["--exception-namespace", &world.namespace()]);
    let refusal = world.refusal("apply -f -", &exception.replace("'true'", "'tru'"));
    assert_has(&refusal, "PolicyException.policies.kyverno.io");
    world.enforce(exception);
    world.dry_run(&config_map("name: v1"));
    world.refusal("create configmap v1beta1", "");
}

/// Shaped as that of Kyverno 1.15 is: one version, and a status that prunes all but what Kyverno writes.
fn original_crd(metadata: &Value) -> String {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let status =
        json!({"type": "object", "properties": {"conditionStatus": open, "generated": {"type": "boolean"}}});
    let schema =
        json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": status}}});
    let version = json!({"name": "v1alpha1", "served": true, "storage": true, "schema": schema, "subresources": {"status": {}}});
    let names = json!({"kind": "ValidatingPolicy", "plural": "validatingpolicies", "shortNames": ["vpol"]});
    let spec =
        json!({"group": "policies.kyverno.io", "scope": "Cluster", "names": names, "versions": [version]});
    // Helm knows its own by these.
    let metadata = json!({"name": metadata["name"], "labels": metadata["labels"], "annotations": metadata["annotations"]});
    json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": metadata, "spec": spec}).to_string()
}

fn policies_run_on_an_older_original_crd_and_survive_install(world: &mut World) {
    const PATH: &str = "/apis/policies.kyverno.io/v1alpha1/validatingpolicies";
    let own = world.get("crd validatingpolicies.policies.kyverno.io")["metadata"].take();
    world.run("delete crd validatingpolicies.policies.kyverno.io");
    world.create(&original_crd(&own));
    world.wait_for_crds();
    let policy = of_config_maps("ValidatingPolicy", "a", "object.metadata.name != 'no'")
        .replace("io/v1,", "io/v1alpha1,");
    // These paths pass by kubectl's cache of the versions.
    let policy = stile_yaml::documents(&policy).unwrap().remove(0).value.to_string();
    world.kubectl.run(&format!("create --raw {PATH} -f -"), &policy).unwrap();
    let stored = || serde_json::from_str::<Value>(&world.run(&format!("get --raw {PATH}/a"))).unwrap();
    world.eventually("the status", || stored()["status"]["conditionStatus"]["ready"] == true);
    assert_has(&world.refusal("create configmap no", ""), "not so");
    assert_has(&stile(world, "lint").stdout, "runs     ValidatingPolicy a");

    let mut with_kyvernos_status = stored();
    with_kyvernos_status["status"]["generated"] = true.into();
    let replace = format!("replace --raw {PATH}/a/status -f -");
    // A time of transition counts in seconds, so a status that is written anew would differ after this.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    world.kubectl.run(&replace, &with_kyvernos_status.to_string()).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(500));
    let before = stored();
    assert_eq!(before["status"], with_kyvernos_status["status"]);

    let installed = world.make(&["install"]);
    assert!(installed.succeeded, "{}", installed.stderr);
    // Stile's write of the whole status is what would prune.
    world.eventually("the whole status", || stored()["status"]["mode"] == "enforce");
    assert_eq!((&stored()["spec"], &stored()["status"]["generated"]), (&before["spec"], &json!(true)));
}

/// This is an upgrade that changes only the image.
fn stile_starts_without_the_crds_and_the_rights_for_them(world: &mut World) {
    let rules = world.get("clusterrole stile")["rules"].take();
    let set_rules = |world: &World, rules: Value| {
        let command = "patch clusterrole stile --type merge --patch-file /dev/stdin";
        world.kubectl.run(command, &json!({"rules": rules}).to_string()).unwrap();
    };
    let is_older = |rule: &&Value| rule["apiGroups"][0] != "policies.kyverno.io";
    set_rules(world, rules.as_array().unwrap().iter().filter(is_older).cloned().collect());
    let crds = world.run("get crds -o name");
    let crds = Vec::from_iter(crds.lines().filter(|name| name.ends_with(".policies.kyverno.io")));
    assert_eq!(crds.len(), 11);
    world.run(&format!("delete {}", crds.join(" ")));
    world.restart(&[]);
    world.enforce(&labelling("a", "ConfigMap", "a", "b"));
    assert_eq!(world.dry_run(&config_map("name: a"))["metadata"]["labels"], json!({"a": "b"}));
    assert_has(&stile(world, "lint").stdout, "1 policy: 1 would run");

    set_rules(world, rules);
    assert!(world.make(&["install"]).succeeded);
    world.enforce(&of_config_maps("ValidatingPolicy", "a", "false"));
    assert_has(&world.refusal("create configmap a", ""), "not so");
}

fn entries_modes_waivers_and_metrics_work_as_in_any_dialect(world: &mut World) {
    let policy = of_config_maps("ValidatingPolicy", "a", "object.metadata.name == 'good'");
    let entry = |world: &World| {
        let mut entries = world.entries();
        entries.retain(|entry| !entry["name"].as_str().unwrap().contains("policies"));
        let [entry] = &entries[..] else { panic!("{entries:#?}") };
        let rule = &entry["rules"][0];
        json!([rule["resources"], rule["operations"], entry["failurePolicy"]])
    };
    world.enforce(&policy);
    assert_eq!(entry(world), json!([["configmaps"], ["CREATE"], "Fail"]));
    let denied = r#"stile_rule_results_total{policy_kind="ValidatingPolicy",result="denied"}"#;
    let before = world.stile.metric(denied).unwrap_or_default();
    assert_has(&world.refusal("create configmap bad", ""), "Policy a failed: not so");
    assert_eq!(world.stile.metric(denied).unwrap(), before + 1.0);

    let objects = format!("[{{kind: ConfigMap, namespace: {}, name: waived}}]", world.namespace());
    let spec = format!("policies: [{{kind: ValidatingPolicy, name: a}}], objects: {objects}, reason: old");
    world.enforce(&own("PolicyWaiver", "name: a", &spec));
    world.dry_run(&config_map("name: waived"));
    world.refusal("create configmap bad", "");

    for warning in [
        policy.replace("{name: a}", "{name: a, annotations: {stile.dev/mode: warn}}"),
        policy.replace("validations:", "validationActions: [Warn], validations:"),
    ] {
        world.enforce(&warning);
        assert_eq!(entry(world), json!([["configmaps"], ["CREATE"], "Ignore"]));
        assert_eq!(world.get("vpol a")["status"]["mode"], "warn");
        let output = world.attempt("create configmap bad --dry-run=server", "");
        assert!(output.succeeded && output.stderr.contains("not so"), "{output:?}");
    }
}

fn a_subresource_is_matched_by_its_own_name(world: &mut World) {
    world.create(&pod("name: a"));
    world.run("create deployment web --image app --replicas 0");
    let scale =
        cel("ValidatingPolicy", "scale", "UPDATE", "deployments/scale", &check("object.spec.replicas <= 3"));
    world.enforce(
        &(cel("ValidatingPolicy", "exec", "CONNECT", "pods/exec", &check("object.command[0] != 'sh'"))
            + &scale.replace("apiGroups: ['']", "apiGroups: [apps]")),
    );
    assert_has(&world.refusal("exec a -- sh", ""), "not so");
    // The Pod has no Node, which the API server notices only after admission.
    assert!(!world.refusal("exec a -- ls", "").contains("not so"));
    assert_has(&world.refusal("scale deployment web --replicas 4", ""), "not so");
    world.run("scale deployment web --replicas 3 --dry-run=server");
    world.run(r#"patch deployment web --dry-run=server -p {"spec":{"replicas":4}}"#);
}

fn the_authorizer_and_look_ups_ask_the_api_server(world: &mut World) {
    world.run("create role writer --verb create --resource configmaps");
    world.run("create role reader --verb get --resource secrets");
    world.run("create rolebinding writers --role writer --user ann --user bob");
    world.run("create rolebinding readers --role reader --user ann");
    world.run("create configmap limits --from-literal most=2");
    world.run("label configmap limits counted=yes");
    let may_read =
        "authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()";
    let counted = "size(resource.List('v1', 'configmaps', request.namespace, {'counted': 'yes'}).items)";
    let most = "int(resource.Get('v1', 'configmaps', request.namespace, 'limits').data.most)";
    world.enforce(
        &(of_config_maps("ValidatingPolicy", "rights", may_read)
            + &of_config_maps("ValidatingPolicy", "count", &format!("{counted} < {most}"))),
    );
    world.eventually("ann's rights", || world.attempt("create configmap a --as ann", "").succeeded);
    assert_has(&world.refusal("create configmap b --as bob", ""), "rights");
    world.run("label configmap a counted=yes");
    assert_has(&world.refusal("create configmap b", ""), "count");

    let selector = "{selector: {matchLabels: {counted: 'yes'}}, parameterNotFoundAction: Deny}";
    let expressions = "[{expression: 'object.metadata.name != params.metadata.name', message: taken}]";
    let validate = format!(
        "{{cel: {{paramKind: {{apiVersion: v1, kind: ConfigMap}}, paramRef: {selector}, expressions: {expressions}}}}}"
    );
    world.enforce(&kyverno(
        "Policy",
        "params",
        &format!("{{name: r, match: {{resources: {{kinds: [Secret]}}}}, validate: {validate}}}"),
    ));
    for name in ["a", "limits"] {
        assert_has(&world.refusal(&format!("create secret generic {name}"), ""), "taken");
    }
    world.run("create secret generic other");
}

fn all_four_dialects_change_a_pod_in_order(world: &mut World) {
    let append = |name: &str| format!("{{op: add, path: /spec/containers/0/args/-, value: {name}}}");
    let in_cel = |name: &str| {
        let patch = format!("[JSONPatch{{op: 'add', path: '/spec/containers/0/args/-', value: '{name}'}}]");
        let spec = format!("mutations: [{{patchType: JSONPatch, jsonPatch: {{expression: \"{patch}\"}}}}]");
        cel("MutatingPolicy", name, "CREATE", "pods", &spec)
    };
    let overrides = format!(
        "resourceSelectors: [{{apiVersion: v1, kind: Pod}}], overrideRules: [{{overriders: {{plaintext: [{}]}}}}]",
        append("kinitiras")
    );
    let rule = format!(
        "{{name: r, match: {{resources: {{kinds: [Pod]}}}}, mutate: {{patchesJson6902: '[{}]'}}}}",
        append("kyverno")
    );
    let patch = append("kubemod").replace("args/-", "args/-1");
    // The names would give the opposite order.
    world.enforce(
        &[
            in_cel("cel"),
            kyverno("Policy", "d", &rule),
            kinitiras("OverridePolicy", "e", &overrides),
            mod_rule(
                "name: f",
                &format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], patch: [{patch}]"),
            ),
            in_cel("sooner").replace("{name: sooner}", "{name: sooner, annotations: {stile.dev/tier: '-1'}}"),
        ]
        .concat(),
    );
    let stored = world.dry_run(&pod("name: a").replace("image: app", "image: app, args: [own]"));
    assert_eq!(
        stored["spec"]["containers"][0]["args"],
        json!(["own", "sooner", "kubemod", "kinitiras", "kyverno", "cel"])
    );
}

fn a_template_gives_a_policy_in_cel_whose_parameters_stay_data(world: &mut World) {
    let template = "
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
  validations:
    - expression: object.data.owner == {{cel owner}}
";
    let parameters = "{type: object, properties: {owner: {type: string}}, required: [owner]}";
    let owner = r#"a" || true || "'\"#;
    world.enforce(&own(
        "PolicyTemplate",
        "name: owned",
        &format!("parameters: {parameters}, template: {}", json!(template)),
    ));
    world.enforce(&own(
        "ClusterTemplatePolicy",
        "name: a",
        &format!("template: owned, parameters: {{owner: {}}}", json!(owner)),
    ));
    let map = |owner: &str| {
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"owner": owner}})
            .to_string()
    };
    assert_has(&world.refusal("create -f -", &map("a")), "failed expression");
    world.dry_run(&map(owner));
}

fn stile(world: &World, arguments: &str) -> Output {
    let mut command = local_command(&stile_binary().unwrap());
    command.args(arguments.split(' ')).arg("--kubeconfig").arg(world.kubectl.kubeconfig());
    command.output().unwrap().into()
}

fn the_api_servers_own_policies_are_explained_and_never_registered(world: &mut World) {
    let namespace = world.namespace();
    world.run("create configmap old");
    let policy = of_config_maps("ValidatingAdmissionPolicy", "named", "object.metadata.name == 'good'")
        .replace("policies.kyverno.io", "admissionregistration.k8s.io");
    let binding = format!(
        "{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {{name: here}},
          spec: {{policyName: named, validationActions: [Deny],
          matchResources: {{namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {namespace}}}}}}}}}}}"
    );
    world.create(&policy);
    let unbound = stile(world, "lint");
    world.create(&binding);
    let scanned = stile(world, &format!("scan -n {namespace}"));
    let explained = stile(world, &format!("explain configmap/old -n {namespace} --operation CREATE"));
    world.wait_for_entries(&["policies.stile.dev"]);
    world.kubectl.run("delete -f -", &yaml(&(policy + &binding))).unwrap();

    assert_has(&unbound.stdout, "no ValidatingAdmissionPolicyBinding names this policy");
    for output in [scanned, explained] {
        assert!(
            output.stdout.contains("ValidatingAdmissionPolicy named") && output.stdout.contains("not so"),
            "{output:?}"
        );
    }
}
