//! What Kyverno's rules look up: ConfigMaps, the API server, services and roles.

use serde_json::{Value, json};
use stile_e2e::{CANARY, Service};

use crate::kyverno::example;
use crate::world::*;

crate::tests![
    a_config_map_is_read_as_it_changes,
    an_api_call_lists_with_a_query_once_stile_has_the_right,
    an_api_call_only_reads_or_asks_for_a_right,
    a_service_is_called_with_data_and_none_of_stiles_credentials,
    roles_and_the_labels_of_namespaces_select_rules,
];

/// A policy that annotates the Secret of its own name with `got`, from a context entry of that name.
pub(crate) fn copying(kind: &str, name: &str, entry: &str) -> String {
    let mutate = "mutate: {patchStrategicMerge: {metadata: {annotations: {got: '{{ to_string(got) }}'}}}}";
    let matching = format!("match: {{resources: {{kinds: [Secret], names: [{name}]}}}}");
    kyverno(kind, name, &format!("{{name: a, {matching}, context: [{{name: got, {entry}}}], {mutate}}}"))
}

pub(crate) fn got(world: &World, name: &str) -> Result<Value, String> {
    crate::references::got(world, name, "")
}

fn a_config_map_is_read_as_it_changes(world: &mut World) {
    let entry = "configMap: {name: sizes, namespace: '{{request.namespace}}'}";
    world.enforce(&copying("Policy", "a", entry).replace("to_string(got)", "got.data.size"));
    assert_has(&got(world, "a").unwrap_err(), "context[0].configMap: what it names does not exist");
    world.run("create configmap sizes --from-literal size=small");
    assert_eq!(got(world, "a"), Ok(json!("small")));
    world.run(r#"patch configmap sizes --patch {"data":{"size":"large"}}"#);
    world.eventually("the change", || got(world, "a") == Ok(json!("large")));
}

fn an_api_call_lists_with_a_query_once_stile_has_the_right(world: &mut World) {
    let other = world.new_namespace();
    let ingress = |name: &str, host: &str| {
        format!(
            "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: {name}}}, spec: {{rules: [{{host: {host}.{other}.example}}]}}}}"
        )
    };
    world.kubectl.run(&format!("create -n {other} -f -"), &yaml(&ingress("a", "taken"))).unwrap();
    // Stile may list Ingresses from the start, but no NetworkPolicies.
    let (policy, trial) = (example("unique-host.yaml"), "create --dry-run=server -f -");
    assert_eq!(world.enforce(&policy.replace("/ingresses?", "/networkpolicies?")), "");
    let refusal = world.refusal(trial, &ingress("a", "taken"));
    assert_has(&refusal, "grant it `list` on `networkpolicies` in the API group \"networking.k8s.io\"");

    world.run("create clusterrole networkpolicies --verb list --resource networkpolicies");
    world.run("label clusterrole networkpolicies stile.dev/aggregate-to-lookups=true");
    let in_namespace = format!("{trial} -n {}", world.namespace());
    world.eventually("the right", || world.kubectl.run(&in_namespace, &yaml(&ingress("a", "taken"))).is_ok());
    world.run("delete clusterrole networkpolicies");

    assert_eq!(world.enforce(&policy), "");
    assert_has(&world.refusal(trial, &ingress("a", "taken")), "another namespace has this host");
    world.create(&ingress("a", "free"));
    world.create(&ingress("b", "free"));
}

fn an_api_call_only_reads_or_asks_for_a_right(world: &mut World) {
    let own = format!("/api/v1/namespaces/{}", world.namespace());
    world.run("create configmap a --from-literal a=1");
    world.run("label configmap a team=shop");
    let review = |user: &str| {
        let spec = format!(
            "{{user: {user}, groups: '{{{{request.userInfo.groups}}}}', resourceAttributes: {{verb: delete, resource: nodes}}}}"
        );
        format!(
            "method: POST, urlPath: /apis/authorization.k8s.io/v1/subjectaccessreviews, data: [{{key: spec, value: {spec}}}], jmesPath: status.allowed"
        )
    };
    let refused = |cause: &'static str| Err(cause);
    let calls = [
        (
            "ClusterPolicy",
            format!("urlPath: '{own}/configmaps/a', jmesPath: '[data, length(metadata.managedFields)]'"),
            Ok(r#"[{"a":"1"},2]"#),
        ),
        (
            "Policy",
            format!(
                "urlPath: '{own}/configmaps?labelSelector=team in (shop)', jmesPath: 'items[].metadata.name'"
            ),
            Ok(r#"["a"]"#),
        ),
        ("Policy", format!("urlPath: '{own}/configmaps/gone', default: none"), Ok("none")),
        ("ClusterPolicy", "urlPath: /version, jmesPath: major".to_owned(), Ok("1")),
        ("ClusterPolicy", review("'{{request.userInfo.username}}'"), Ok("true")),
        ("ClusterPolicy", review("nobody").replace("'{{request.userInfo.groups}}'", "[]"), Ok("false")),
        ("ClusterPolicy", format!("urlPath: '{own}/configmaps/gone'"), refused("does not exist")),
        ("ClusterPolicy", format!("urlPath: '{own}/configmaps', method: POST"), refused("the only POST")),
        (
            "ClusterPolicy",
            format!("urlPath: '{own}/configmaps?watch=true'"),
            refused("may not start a watch"),
        ),
        ("ClusterPolicy", format!("urlPath: '{own}/secrets'"), refused("grant it `list` on `secrets`")),
        ("Policy", "urlPath: /api/v1/configmaps".to_owned(), refused("may read only its own namespace")),
        ("Policy", format!("urlPath: '{own}/secrets'"), refused("--allow-tenant-secrets")),
        ("Policy", review("nobody"), refused("may read only its own namespace")),
    ];
    let policies = calls.iter().enumerate().map(|(number, (kind, call, _))| {
        copying(kind, &format!("p{number}"), &format!("apiCall: {{{call}}}"))
    });
    world.enforce(&policies.collect::<String>());
    for (number, (_, call, want)) in calls.iter().enumerate() {
        match (got(world, &format!("p{number}")), want) {
            (Ok(value), Ok(want)) => assert_eq!(value, *want, "{call}"),
            (Err(denial), Err(cause)) => assert_has(&denial, cause),
            (outcome, _) => panic!("{call} gave {outcome:?}"),
        }
    }
}

fn a_service_is_called_with_data_and_none_of_stiles_credentials(world: &mut World) {
    let service = Service::start_on(world.stile.host(), None).unwrap();
    world.restart(&["--allow-http-host", &service.host]);
    let calling = |kind: &str, name: &str, path: &str, more: &str| {
        let headers = format!("headers: [{{key: X-Key, value: {CANARY}}}]");
        copying(
            kind,
            name,
            &format!("apiCall: {{service: {{url: '{}{path}', {headers}}}, {more}}}", service.url),
        )
    };
    let post = "method: POST, data: [{key: name, value: '{{request.name}}'}], jmesPath: value";
    let policies = [
        calling(
            "ClusterPolicy",
            "posts",
            "/of/{{request.object.type}}?at={{request.object.metadata.annotations.at}}",
            post,
        ),
        calling("ClusterPolicy", "broken", "/broken", ""),
        calling("ClusterPolicy", "spare", "/broken", "default: spare"),
        calling("Policy", "tenant", "/a", ""),
    ];
    assert_has(&world.enforce(&policies.concat()), "--allow-tenant-http-host");

    assert_eq!(
        crate::references::got(world, "posts", "annotations: {at: 'a&b=/c'}"),
        Ok(json!("/of/Opaque"))
    );
    let request = service.requests("/of").remove(0);
    assert_eq!(
        [&request["method"], &request["target"], &request["body"]],
        ["POST", "/of/Opaque?at=a%26b%3D%2Fc", r#"{"name":"posts"}"#]
    );
    assert_eq!(
        (&request["headers"]["x-key"], &request["headers"]["authorization"]),
        (&json!(CANARY), &Value::Null)
    );
    let denial = got(world, "broken").unwrap_err();
    assert!(denial.contains("answered 500") && !denial.contains(CANARY), "{denial}");
    assert_eq!(got(world, "spare"), Ok(json!("spare")));
    assert_has(&got(world, "tenant").unwrap_err(), "the host is not allowed");
}

fn roles_and_the_labels_of_namespaces_select_rules(world: &mut World) {
    world.run("create role writer --verb create --resource configmaps");
    world.run("create rolebinding writers --role writer --group writers");
    world.enforce(&kyverno(
        "ClusterPolicy",
        "frozen",
        "{name: a, match: {resources: {kinds: [ConfigMap], namespaceSelector: {matchLabels: {frozen: 'true'}}}},
            exclude: {clusterRoles: [view]}, validate: {message: '{{request.roles}}', deny: {}}}",
    ));
    let write = || world.attempt("create configmap a --dry-run=server --as ann --as-group writers", "");
    world.eventually("the right to write", || write().succeeded);
    world.run(&format!("label namespace {} frozen=true", world.namespace()));
    world.eventually("the rule to match", || {
        write().stderr.contains(&format!("{}:writer", world.namespace()))
    });
    world.run("create rolebinding viewer --clusterrole view --user ann");
    world.eventually("the role to exempt her", || write().succeeded);
    world.run("delete rolebinding viewer");
    world.eventually("the exemption to end", || !write().succeeded);
}
