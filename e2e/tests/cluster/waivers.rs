//! A waiver for a controller, and the Pods that the controller makes.

use serde_json::{Value, json};
use stile_e2e::{Process, local_command, stile_binary, tool};

use crate::world::*;

crate::tests![
    real_controllers_make_the_pods_of_waived_workloads: Only::Local("it starts more controllers, for a Node that is not there"),
    an_owner_reference_alone_gains_nothing: Only::Local("the Deployment's own controller must not be trusted"),
    a_waiver_that_names_no_policy_draws_a_warning,
];

const REPLICA_SET_CONTROLLER: &str = "--as system:serviceaccount:kube-system:replicaset-controller";

/// Refuses the image `root` in Pods, on every write, and has Pods pull from a mirror.
fn policies(world: &World, objects: &str) -> String {
    let namespace = world.namespace();
    let rule = |name: &str, body: &str| {
        format!("{{name: {name}, match: {{resources: {{kinds: [Pod], namespaces: [{namespace}]}}}}, {body}}}")
    };
    let check = "validate: {allowExistingViolations: false, message: not as root, pattern: {spec: {containers: [{image: '!*root*'}]}}}";
    let mirror = "mutate: {patchStrategicMerge: {spec: {containers: [{name: app, image: mirror/root}]}}}";
    let name = "p, annotations: {pod-policies.kyverno.io/autogen-controllers: none}";
    let waiver = format!("reason: old, policies: [{{kind: ClusterPolicy, name: p}}], objects: [{objects}]");
    kyverno("ClusterPolicy", name, &format!("{}, {}", rule("check", check), rule("mirror", mirror)))
        + &own("PolicyWaiver", "name: w", &waiver)
}

fn template(name: &str) -> Value {
    let container = json!({"name": "app", "image": "root", "resources": {"limits": {"memory": "1Gi"}}});
    // Other tests leave Nodes behind, and a DaemonSet would make a Pod for each.
    let spec = json!({"containers": [container], "nodeSelector": {"for": "waivers"}, "tolerations": [{"operator": "Exists"}]});
    json!({"metadata": {"labels": {"app": name}}, "spec": spec})
}

fn workload(kind: &str, name: &str) -> String {
    let spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template(name)});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec}).to_string()
}

fn owned_by(owner: &Value) -> Value {
    let metadata = &owner["metadata"];
    json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"], "controller": true}])
}

fn real_controllers_make_the_pods_of_waived_workloads(world: &mut World) {
    let folder = tempfile::tempdir().unwrap();
    let mut command = tool("kube-controller-manager").unwrap();
    command.arg("--kubeconfig").arg(world.kubectl.kubeconfig()).args([
        "--controllers=daemonset,statefulset,job",
        "--use-service-account-credentials",
        "--leader-elect=false",
        "--secure-port=0",
    ]);
    let controllers = Process::start(&mut command, folder.path().join("log")).unwrap();
    world.enforce(&policies(
        world,
        "{kind: DaemonSet, name: agent}, {kind: StatefulSet, name: db}, {kind: CronJob}",
    ));
    world.create("{apiVersion: v1, kind: Node, metadata: {name: for-waivers, labels: {for: waivers}}}");
    for (kind, name) in [("DaemonSet", "agent"), ("DaemonSet", "other"), ("StatefulSet", "db")] {
        world.create(&workload(kind, name));
    }
    let mut job = template("nightly");
    job["spec"]["restartPolicy"] = "Never".into();
    let spec = json!({"schedule": "0 0 29 2 *", "jobTemplate": {"spec": {"template": job}}});
    world.create(
        &json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "nightly"}, "spec": spec})
            .to_string(),
    );
    world.run("create job now --from cronjob/nightly");

    let pods =
        || world.run("get pods --sort-by .metadata.labels.app -o jsonpath={.items[*].metadata.labels.app}");
    world.eventually("the Pods", || pods() == "agent db nightly");
    world.eventually("the refusal", || world.run("describe daemonset other").contains("not as root"));
    world.run("label pods --all team=a");
    assert_eq!(world.run("get pods -o jsonpath={.items[*].spec.containers[0].image}"), "root root root");
    assert_has(&world.refusal("set image pod/db-0 app=other-root", ""), "not as root");

    let scannable =
        policies(world, "{kind: DaemonSet, name: agent}, {kind: StatefulSet, name: db}, {kind: CronJob}");
    world.enforce(&scannable.replace("background: false, ", ""));
    let mut scan = local_command(&stile_binary().unwrap());
    scan.args(["scan", "-o", "summary", "-n", &world.namespace()])
        .env("KUBECONFIG", world.kubectl.kubeconfig());
    assert_has(&String::from_utf8(scan.output().unwrap().stdout).unwrap(), "3 scanned, 0 with findings");

    drop(controllers);
    world.run("delete daemonsets,statefulsets,cronjobs,jobs,pods --all --wait=false");
    world.run("delete node for-waivers");
}

fn an_owner_reference_alone_gains_nothing(world: &mut World) {
    world.enforce(&policies(world, "{apiVersion: apps/v1, kind: Deployment, name: web}"));
    let deployment = world.create(&workload("Deployment", "web"));
    world.eventually("the ReplicaSet", || !world.get("replicasets")["items"][0].is_null());
    let real = world.get("replicasets")["items"][0].take();
    // It has the label that the Deployment selects, or that would disown it at once.
    let mut forged: Value = serde_json::from_str(&workload("ReplicaSet", "web")).unwrap();
    forged["metadata"] =
        json!({"name": "forged", "labels": {"app": "web"}, "ownerReferences": owned_by(&deployment)});
    forged["spec"]["template"]["spec"]["hostPID"] = true.into();
    let forged = world.create(&forged.to_string());
    let is_admitted = |owner: &Value, user: &str| {
        let metadata = json!({"name": "a", "ownerReferences": owned_by(owner)});
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": owner["spec"]["template"]["spec"]});
        let output = world.attempt(
            format!("create --dry-run=server --validate=false -f - {user}").trim_end(),
            &pod.to_string(),
        );
        assert!(output.succeeded || output.stderr.contains("not as root"), "{}", output.stderr);
        output.succeeded
    };
    assert!(is_admitted(&real, REPLICA_SET_CONTROLLER));
    assert!(!is_admitted(&real, ""), "somebody else asks");
    assert!(
        !is_admitted(&real, "--as system:serviceaccount:kube-system:job-controller"),
        "another controller asks"
    );
    assert!(!is_admitted(&forged, REPLICA_SET_CONTROLLER), "the template is not the Deployment's");
    let mut namesake = real.clone();
    namesake["metadata"]["uid"] = "another".into();
    assert!(!is_admitted(&namesake, REPLICA_SET_CONTROLLER), "the uid differs");

    let adding = |path: &str, value: &str| {
        let patch = format!("patch: [{{op: add, path: {path}, value: '{value}'}}]");
        mod_rule(
            "name: tenants",
            &format!("type: Patch, match: [{{select: $.kind, matchValue: Pod}}], {patch}"),
        )
    };
    world.enforce(&adding("/spec/hostPID", "true"));
    assert!(
        is_admitted(&real, REPLICA_SET_CONTROLLER),
        "the check does not read what the tenant's rule adds"
    );
    world.enforce(&adding("/spec/containers/-1", "{name: more, image: root}"));
    assert!(!is_admitted(&real, REPLICA_SET_CONTROLLER), "a tenant's rule has changed the containers");
    world.run("delete deployments,replicasets --all --wait=false");
}

fn a_waiver_that_names_no_policy_draws_a_warning(world: &mut World) {
    world.enforce(&labelling("paint", "Secret", "colour", "red"));
    let named = "{kind: ModRule, name: 'pa*'}, {kind: ModRule, name: piant}, {kind: ModRule, namespace: x, name: paint}";
    let told = world.enforce(&own(
        "PolicyWaiver",
        "name: w",
        &format!("reason: old, namespaces: [x], policies: [{named}]"),
    ));
    assert_eq!(
        told,
        "Warning: spec.policies[1]: there is no ModRule piant [never-matches]\n\
         Warning: spec.policies[2]: there is no ModRule paint in the namespace x [never-matches]\n"
    );
    assert_has(&world.get("policywaiver w")["status"].to_string(), "there is no ModRule piant");
}
