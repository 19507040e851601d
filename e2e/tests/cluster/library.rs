//! The built-in templates, all at once, on what Kubernetes' own controllers make.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::world::*;

crate::tests![
    a_deployment_is_mutated_and_stays_stable,
    an_old_workload_stays_editable_but_cannot_get_worse,
    replicas_are_limited_through_scale_too,
    a_host_has_one_ingress,
    namespaces_and_owners_are_read_once_until_they_change: Only::Local("on kind, controllers read them too"),
];

fn instances(kind: &str, templates: &[(&str, &str)]) -> String {
    let instance = |(name, parameters): &(&str, &str)| {
        let spec = format!("template: {name}, parameters: {{{parameters}}}");
        format!(
            "{{apiVersion: stile.dev/v1alpha1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{spec}}}}}\n---\n"
        )
    };
    templates.iter().map(instance).collect()
}

const DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {team: sales}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      tolerations: [{key: own, operator: Exists}]
      initContainers: [{name: second, image: 'b:1'}, {name: first, image: 'a:1'}]
      containers: [{name: app, image: 'nginx:1.27', resources: {requests: {memory: 1Gi}}}]
";

const MIRROR: (&str, &str) = ("registry-mirror", "mirrors: [{from: docker.io, to: mirror.example.com}]");

fn apply(world: &World, manifest: &str) -> Value {
    world.json("apply -f -", manifest)
}

fn pods(world: &World, count: usize) -> Vec<Value> {
    let list = || world.get("pods")["items"].as_array().unwrap().clone();
    world.eventually(&format!("{count} Pods"), || list().len() == count);
    list()
}

fn a_deployment_is_mutated_and_stays_stable(world: &mut World) {
    world.run(&format!("label namespace {} centre=0042", world.namespace()));
    let templates = [
        MIRROR,
        ("default-resources", "requests: {cpu: 100m}, limits: {memory: 512Mi}"),
        ("node-placement", "nodeSelector: {pool: batch}, tolerations: [{key: pool, value: batch}]"),
        ("pull-secrets", "secrets: [login]"),
        (
            "sidecar",
            "container: {name: proxy, image: 'proxy:1', args: ['$(POD)'], ports: [{containerPort: 81}]}",
        ),
        ("namespace-labels", "labels: [centre]"),
        ("owner-labels", "labels: [team]"),
        ("allowed-registries", "registries: [mirror.example.com]"),
        ("maximum-resources", "maximum: {memory: 1Gi}"),
    ];
    assert_eq!(world.enforce(&instances("TemplatePolicy", &templates)), "");
    let entries = world.entries();
    let for_objects = entries.iter().filter(|entry| !entry["name"].as_str().unwrap().starts_with("policies"));
    let rules: Vec<_> = for_objects.flat_map(|entry| entry["rules"].as_array().unwrap()).collect();
    let registered = |key: &str| {
        let words = rules.iter().flat_map(|rule| rule[key].as_array().unwrap());
        Vec::from_iter(words.map(|word| word.as_str().unwrap()).collect::<BTreeSet<_>>()).join(" ")
    };
    assert_eq!(registered("operations"), "CREATE UPDATE");
    assert_eq!(
        registered("resources"),
        "cronjobs daemonsets deployments jobs pods pods/ephemeralcontainers pods/resize replicasets \
         replicationcontrollers statefulsets"
    );

    let created = apply(world, DEPLOYMENT);
    let template = &created["spec"]["template"]["spec"];
    assert_eq!(template["containers"][0]["image"], "mirror.example.com/library/nginx:1.27");
    assert_eq!(
        template["containers"][0]["resources"],
        json!({"requests": {"cpu": "100m", "memory": "1Gi"}, "limits": {"memory": "1Gi"}})
    );
    assert_eq!(template["nodeSelector"], json!({"pool": "batch"}));
    assert_eq!(template["tolerations"][1], json!({"key": "pool", "value": "batch"}));

    let pod = pods(world, 1).remove(0);
    let (labels, starters) = (&pod["metadata"]["labels"], pod["spec"]["initContainers"].as_array().unwrap());
    assert_eq!([&labels["team"], &labels["centre"]], ["sales", "0042"]);
    assert_eq!(pod["spec"]["imagePullSecrets"], json!([{"name": "login"}]));
    assert_eq!(Vec::from_iter(starters.iter().map(|each| &each["name"])), ["second", "first", "proxy"]);
    assert_eq!(starters[2]["image"], "mirror.example.com/library/proxy:1");
    assert_eq!(starters[2]["args"], json!(["$(POD)"]));
    assert_eq!(starters[2]["resources"]["limits"], json!({"memory": "512Mi"}));

    for command in ["apply -f -", "replace -f -", "apply --server-side --force-conflicts -f -"] {
        assert_eq!(world.json(command, DEPLOYMENT)["spec"], created["spec"], "{command}");
    }
    let name = pod["metadata"]["name"].as_str().unwrap();
    assert_eq!(world.json(&format!("label pod {name} seen=yes"), "")["spec"], pod["spec"]);
    world.run("scale deployment web --replicas 2");
    pods(world, 2);
    assert_eq!(world.get("replicasets")["items"].as_array().unwrap().len(), 1);
}

fn an_old_workload_stays_editable_but_cannot_get_worse(world: &mut World) {
    let created = apply(world, DEPLOYMENT);
    let pod = pods(world, 1).remove(0);
    let name = pod["metadata"]["name"].as_str().unwrap();
    let scope = format!("namespaces: [{}]", world.namespace());
    let (mirror, maximum) = (format!("{}, {scope}", MIRROR.1), format!("maximum: {{memory: 1Gi}}, {scope}"));
    let templates = [(MIRROR.0, &*mirror), ("non-root", &*scope), ("maximum-resources", &*maximum)];
    assert_eq!(world.enforce(&instances("ClusterTemplatePolicy", &templates)), "");

    assert_eq!(world.json("label deployment web seen=yes", "")["spec"], created["spec"]);
    assert_eq!(world.json(&format!("label pod {name} seen=yes"), "")["spec"], pod["spec"]);
    let worse = DEPLOYMENT.replace("name: first", "name: third");
    assert_has(&world.refusal("apply -f -", &worse), "container third needs");

    let patch = |subresource: &str, spec: Value| {
        format!("patch pod {name} --subresource {subresource} -p {}", json!({"spec": spec}))
    };
    let larger = json!({"containers": [{"name": "app", "resources": {"requests": {"memory": "2Gi"}}}]});
    if world.has("pods/resize") {
        assert_has(&world.refusal(&patch("resize", larger), ""), "container app requests 2Gi of memory");
    }
    let debugger = |user: u32| {
        let container = json!({"name": "debug", "image": "shell:1", "securityContext": {"runAsUser": user}});
        patch("ephemeralcontainers", json!({"ephemeralContainers": [container]}))
    };
    assert_has(&world.refusal(&debugger(0), ""), "container debug runs as user 0");
    let debugged = world.json(&debugger(1000), "");
    assert_eq!(debugged["spec"]["ephemeralContainers"][0]["image"], "mirror.example.com/library/shell:1");
    assert_eq!(debugged["spec"]["containers"], pod["spec"]["containers"]);
}

fn replicas_are_limited_through_scale_too(world: &mut World) {
    apply(world, DEPLOYMENT);
    world.run("scale deployment web --replicas 5");
    let limits = [("replica-limits", "minReplicas: 2, maxReplicas: 3")];
    assert_eq!(world.enforce(&instances("TemplatePolicy", &limits)), "");

    assert_has(&world.refusal("scale deployment web --replicas 6", ""), "is 6, and the maximum is 3");
    assert_has(&world.refusal("scale deployment web --replicas 0", ""), "is 0, and the minimum is 2");
    world.run("scale deployment web --replicas 4");
    pods(world, 4);
    // The new ReplicaSet of a rollout starts below the minimum.
    world.run("set image deployment web app=nginx:1.28");
    world.eventually("the rollout", || world.get("replicasets")["items"].as_array().unwrap().len() == 2);
}

fn a_host_has_one_ingress(world: &mut World) {
    let other = world.new_namespace();
    let ingress = |name: &str, host: &str| {
        let spec = format!("rules: [{{host: '{host}.{other}.example'}}]");
        format!(
            "{{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {{name: {name}}}, spec: {{{spec}}}}}"
        )
    };
    world.kubectl.run(&format!("create -n {other} -f -"), &yaml(&ingress("web", "taken"))).unwrap();
    let instance = instances("ClusterTemplatePolicy", &[("unique-ingress-host", "")]);
    let own = format!("match: {{namespaces: [{}]}}, parameters", world.namespace());
    assert_eq!(world.enforce(&instance.replace("parameters", &own)), "");

    apply(world, &ingress("web", "free"));
    world.run("label ingress web seen=yes");
    for (name, host) in [("web", "taken"), ("web", "*"), ("second", "free")] {
        assert_has(&world.refusal("apply -f -", &ingress(name, host)), "another Ingress has the host");
    }
}

fn namespaces_and_owners_are_read_once_until_they_change(world: &mut World) {
    let label_the_namespace =
        |value| world.run(&format!("label namespace {} centre={value} --overwrite", world.namespace()));
    label_the_namespace("a");
    let job = |team: &str| {
        let spec =
            "suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
        let job = format!(
            "{{apiVersion: batch/v1, kind: Job, metadata: {{name: a, labels: {{team: {team}}}}}, spec: {{{spec}}}}}"
        );
        world.create(&job)["metadata"]["uid"].take()
    };
    let labels = |uid: &Value| {
        let owned = pod(&format!(
            "name: a, ownerReferences: [{{apiVersion: batch/v1, kind: Job, name: a, uid: {uid}}}]"
        ));
        world.dry_run(&owned)["metadata"]["labels"].take()
    };
    let reads = || {
        let metrics = world.run("get --raw /metrics");
        let is_a_read = |line: &&str| {
            line.starts_with("apiserver_request_total{")
                && line.contains(r#"verb="GET""#)
                && (line.contains(r#"resource="jobs""#) || line.contains(r#"resource="namespaces""#))
        };
        metrics
            .lines()
            .filter(is_a_read)
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap())
            .sum::<u64>()
    };
    let first = job("sales");
    let templates = [("namespace-labels", "labels: [centre]"), ("owner-labels", "labels: [team]")];
    world.enforce(&instances("ClusterTemplatePolicy", &templates));
    world.eventually("a Pod to be labelled with no read", || {
        let before = reads();
        assert_eq!(labels(&first), json!({"centre": "a", "team": "sales"}));
        reads() == before
    });

    world.run("delete job a");
    let second = job("finance");
    assert_eq!([&labels(&second)["team"], &labels(&first)["team"]], [&json!("finance"), &Value::Null]);
    label_the_namespace("b");
    world.eventually("the new label", || labels(&second)["centre"] == "b");
}
