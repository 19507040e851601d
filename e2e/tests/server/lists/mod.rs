//! Lists that are far larger than any one reply may be.

mod api_server;

use std::sync::Arc;

use futures::future::join_all;
use stile_e2e::{local_command, stile_binary};
use stile_engine::model::{ClusterCall, Hidden, Interest, Lookups, Tenancy};
use stile_lang::Wanted;
use stile_lookup::{Cluster, Gate, Objects, Resolver};

use super::*;
use api_server::{ApiServer, COUNT};

const PODS: &str = "/api/v1/pods";
const INGRESSES: &str = "/apis/networking.k8s.io/v1/ingresses";

/// What `stile apply` says of an Ingress with these hosts, under one rule that denies with `message` if `condition` holds.
fn verdict(server: &ApiServer, context: Value, condition: Value, message: &str, hosts: &[String]) -> String {
    let validate = json!({"message": message, "deny": {"conditions": {"all": [condition]}}});
    let rule = json!({"name": "a", "match": {"resources": {"kinds": ["Ingress"]}}, "context": context, "validate": validate});
    let spec = json!({"validationFailureAction": "Enforce", "background": false, "rules": [rule]});
    let policy = json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": {"name": "a"}, "spec": spec});
    let rules = Vec::from_iter(hosts.iter().map(|host| json!({"host": host})));
    let metadata = json!({"name": "n7", "namespace": "team7"});
    let ingress = json!({"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "metadata": metadata, "spec": {"rules": rules}});
    let kubeconfig = json!({
        "clusters": [{"name": "a", "cluster": {"server": server.url}}],
        "contexts": [{"name": "a", "context": {"cluster": "a"}}],
        "current-context": "a",
    });
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in [("policy.yaml", policy), ("ingress.yaml", ingress), ("kubeconfig", kubeconfig)] {
        std::fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    let mut command = local_command(&stile_binary().unwrap());
    command
        .current_dir(folder.path())
        .args("apply --kubeconfig kubeconfig -p policy.yaml ingress.yaml".split(' '));
    let output = command.output().unwrap();
    format!("{}: {}", output.status, String::from_utf8_lossy(&[output.stdout, output.stderr].concat()))
}

fn call(path: &str, query: Option<&str>) -> Value {
    let mut call = json!({"name": "got", "apiCall": {"urlPath": path}});
    if let Some(query) = query {
        call["apiCall"]["jmesPath"] = query.into();
    }
    call
}

#[track_caller]
fn assert_gives(server: &ApiServer, context: Value, expression: &str, wanted: impl ToString) {
    let (always, message) =
        (json!({"key": 1, "operator": "Equals", "value": 1}), format!("<{{{{ {expression} }}}}>"));
    let said = verdict(server, context.clone(), always, &message, &[]);
    assert!(said.contains(&format!("<{}>", wanted.to_string())), "{context}, {expression}: {said}");
}

#[test]
fn twenty_thousand_pods_are_counted() {
    let server = ApiServer::start();
    assert_gives(&server, json!([call(PODS, Some("items | length(@)"))]), "got", COUNT);
    assert_gives(&server, json!([call(PODS, Some("items[].metadata.name | length(@)"))]), "got", COUNT);
    assert_gives(&server, json!([call(PODS, None)]), "length(got.items)", COUNT);
    assert!(
        server
            .requests(PODS)
            .iter()
            .all(|head| head.contains("limit=") && head.contains("as=PartialObjectMetadataList"))
    );

    assert_gives(
        &server,
        json!([call(PODS, Some("items[?spec.nodeName=='node7'] | length(@)"))]),
        "got",
        100,
    );
    let managed = "length(items[?metadata.managedFields[0].manager=='m1'])";
    assert_gives(&server, json!([call(PODS, Some(managed))]), "got", COUNT / 4);
    let own =
        json!({"name": "own", "variable": {"jmesPath": "got[?metadata.namespace=='{{request.namespace}}']"}});
    assert_gives(&server, json!([call(PODS, Some("items")), own]), "own[-1].spec.nodeName", "node107");
}

#[test]
fn a_host_is_found_among_twenty_thousand_ingresses() {
    let server = ApiServer::start();
    let others = "items[?metadata.name!='{{request.object.metadata.name}}' || metadata.namespace!='{{request.namespace}}']\
                  .spec.rules[].host";
    // So many that comparing each with each would be past the steps of a rule.
    let free = || (0..60).map(|number| format!("free{number}.example"));
    for (operator, last, is_denied) in
        [("AnyIn", "n19999.example", true), ("AnyIn", "n7.example", false), ("AllNotIn", "n7.example", true)]
    {
        let condition = json!({"key": "{{ request.object.spec.rules[].host }}", "operator": operator, "value": "{{ got }}"});
        let hosts = Vec::from_iter(free().chain([last.to_owned()]));
        let said = verdict(&server, json!([call(INGRESSES, Some(others))]), condition, "it holds", &hosts);
        assert!(
            said.contains(if is_denied { "it holds" } else { "exit status: 0" }),
            "{operator} {last}: {said}"
        );
    }
}

#[test]
fn a_list_is_read_however_its_api_pages() {
    let server = ApiServer::start();
    let count = |path: &str| json!([call(path, Some("length(items)"))]);
    assert_gives(&server, count("/api/v1/namespaces/unpaged/pods"), "got", COUNT);
    assert_gives(&server, count("/api/v1/namespaces/expiring/pods"), "got", COUNT);
    assert_gives(&server, count("/api/v1/pods?limit=3"), "got", 3);
    assert_eq!(server.requests("/api/v1/pods").len(), 1);
    let small = |query| json!([call("/api/v1/namespaces/small/pods", Some(query))]);
    assert_gives(
        &server,
        small("[length(items), metadata, length(items[0].metadata)]"),
        "got",
        "[1500,{},2]",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_share_a_reading_and_a_tenant_holds_up_no_other() {
    let server = ApiServer::start();
    let client = kube::Client::try_from(kube::Config::new(server.url.parse().unwrap())).unwrap();
    let cluster = Cluster::new(client, tokio::runtime::Handle::current());
    let resolver = Resolver::new(Gate::default(), Objects::Cluster(cluster));
    let list = async |reach: Tenancy, path: String| {
        let interest = Arc::new(Interest { wanted: Wanted::WHOLE, has_managed_fields: false });
        let (call, lookups) = (
            ClusterCall { interest, ..ClusterCall::new(Hidden(path), None) },
            resolver.within(Duration::from_secs(20)),
        );
        lookups.cluster(&reach, &call).await.map(|list| list.unwrap()["items"].as_array().unwrap().len())
    };
    let stalled = (0..20).map(|number| {
        let reach = if number % 2 == 0 { Tenancy::Cluster } else { Tenancy::Namespace("stalling".into()) };
        list(reach, format!("/api/v1/namespaces/stalling/pods?labelSelector=a{number}"))
    });
    let others = async {
        while server.requests("/stalling/").len() < 20 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
        join_all(
            (0..12).map(|_| list(Tenancy::Namespace("small".into()), "/api/v1/namespaces/small/pods".into())),
        )
        .await
    };
    tokio::select! {
        ended = join_all(stalled) => panic!("the others waited for these: {ended:?}"),
        counts = others => assert_eq!(counts, vec![Ok(1500); 12]),
    }
    // A reading has two pages. The first may begin before the other requests have come.
    assert!(server.requests("/small/").len() <= 6, "{:?}", server.requests("/small/"));
}
