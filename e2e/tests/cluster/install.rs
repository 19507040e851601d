//! The chart and the plain manifest: installing, upgrading and removing Stile.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::backend::{self, VALUES};
use crate::world::*;

const NO_NODE: Only = Only::Kind("the local control plane has no node to run the chart's Pods");

crate::tests![
    the_rights_leave_out_secrets_and_can_be_added_to,
    an_upgrade_and_a_rolling_restart_fail_no_write: NO_NODE,
    removal_while_down_leaves_no_configuration_and_keeps_the_policies: NO_NODE,
    the_plain_manifest_installs_is_applied_again_and_is_removed_while_down: NO_NODE,
    the_options_of_the_chart_reach_stile: NO_NODE,
];

const CONFIGURATIONS: &str = "mutatingwebhookconfigurations,validatingwebhookconfigurations";

fn may(world: &World, action: &str) -> bool {
    let answer = world.attempt(&format!("auth can-i {action} --as {}", world.stile.user()), "");
    assert!(["yes", "no"].iter().any(|word| answer.stdout.starts_with(word)), "{answer:?}");
    answer.succeeded
}

fn the_rights_leave_out_secrets_and_can_be_added_to(world: &mut World) {
    assert!(may(world, "get secret/stile-tls -n stile-system"));
    for action in [
        "get secrets",
        "list secrets -n stile-system",
        "get secret/other -n stile-system",
        "update configmaps",
        "patch modrules",
        "patch mutatingwebhookconfiguration/other",
        "get services",
    ] {
        assert!(!may(world, action), "{action}");
    }
    world.run("create clusterrole services --verb get --resource services");
    world.run("label clusterrole services stile.dev/aggregate-to-lookups=true");
    world.eventually("the role to be aggregated", || may(world, "get services"));
    world.run("delete clusterrole services");
}

/// Fails closed, and labels the ConfigMaps of the test's namespace.
fn stamp() -> String {
    let rules =
        "overrideRules: [{overriders: {plaintext: [{op: add, path: /metadata/labels/stamp, value: x}]}}]";
    kinitiras(
        "OverridePolicy",
        "stamp",
        &format!("resourceSelectors: [{{apiVersion: v1, kind: ConfigMap}}], {rules}"),
    )
}

fn is_stamped(world: &World) -> bool {
    world.dry_run(&config_map("name: a"))["metadata"]["labels"]["stamp"] == "x"
}

/// Writes all through `disturb`. Every write must succeed, and be stamped.
fn assert_no_write_fails(world: &World, disturb: impl FnOnce()) {
    let (kubectl, is_over) = (&world.kubectl, AtomicBool::new(false));
    let batch = yaml(&config_map("name: a")).repeat(10);
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            loop {
                let was_over = is_over.load(Ordering::Relaxed);
                let stamps =
                    kubectl.run("create --dry-run=server -o jsonpath={.metadata.labels.stamp} -f -", &batch);
                assert_eq!(stamps.unwrap(), "x".repeat(10));
                if was_over {
                    break;
                }
            }
        });
        let disturbed = std::panic::catch_unwind(std::panic::AssertUnwindSafe(disturb));
        is_over.store(true, Ordering::Relaxed);
        assert!(writer.join().is_ok() && disturbed.is_ok());
    });
}

/// Waits until none of these Pods is left, not even one that is draining.
fn wait_until_replaced(world: &World, pods: &str) {
    assert_eq!(pods.lines().count(), world.stile.replicas());
    world.eventually("the old Pods to go", || {
        let now = world.run("get pods -n stile-system -o name");
        pods.lines().all(|pod| !now.contains(pod))
    });
}

fn an_upgrade_and_a_rolling_restart_fail_no_write(world: &mut World) {
    world.enforce(&stamp());
    let pods = || world.run("get pods -n stile-system -o name");
    assert_no_write_fails(world, || {
        let old = pods();
        backend::deploy(&world.kubectl, "--set podAnnotations.upgraded=yes").unwrap();
        wait_until_replaced(world, &old);
        let old = pods();
        world.run("rollout restart deployment stile -n stile-system");
        wait_until_replaced(world, &old);
    });
}

/// Leaves Stile down, under a policy that then refuses nearly every write and deletion. Gives the policies' uids.
fn lock_the_cluster(world: &mut World) -> String {
    let rule = r#"{targetOperations: [CREATE, UPDATE, DELETE], cue: "validate: valid: true"}"#;
    world.enforce(
        &(stamp() + &kinitiras("ClusterValidatePolicy", "all", &format!("validateRules: [{rule}]"))),
    );
    world.enforce(&labelling("paint", "ConfigMap", "colour", "red"));
    world.stile.stop().unwrap();
    assert_has(&world.refusal("delete clusterrole stile --dry-run=server", ""), "failed calling webhook");
    policy_uids(world)
}

fn policy_uids(world: &World) -> String {
    world.run("get modrule/paint op/stamp cvp/all -o jsonpath={.items[*].metadata.uid}")
}

fn assert_removed(world: &World, uids: &str) {
    assert_eq!(world.get(CONFIGURATIONS)["items"], json!([]));
    let kinds =
        "clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,services,deployments,pdb";
    assert_eq!(world.run(&format!("get {kinds} -A -l app.kubernetes.io/name=stile -o name")), "");
    assert_eq!(policy_uids(world), uids);
    assert!(!is_stamped(world));
}

fn deploy_again(world: &mut World, flags: &str) {
    backend::deploy(&world.kubectl, flags).unwrap();
    world.stile.wait_until_ready().unwrap();
}

fn removal_while_down_leaves_no_configuration_and_keeps_the_policies(world: &mut World) {
    for with_make in [false, true] {
        let uids = lock_the_cluster(world);
        let removal = if with_make {
            world.make(&["undeploy"])
        } else {
            world.kubectl.helm("uninstall stile --namespace stile-system --wait").unwrap()
        };
        assert!(removal.succeeded, "{}", removal.stderr);
        assert_removed(world, &uids);
        if with_make {
            assert_eq!(world.run("get secrets,leases -n stile-system -o name"), "");
        }

        deploy_again(world, "");
        world.eventually("the policies to be enforced again", || is_stamped(world));
    }
}

#[track_caller]
fn undeploy(world: &World) {
    let output = world.make(&["undeploy"]);
    assert!(output.succeeded, "{}", output.stderr);
}

fn the_plain_manifest_installs_is_applied_again_and_is_removed_while_down(world: &mut World) {
    undeploy(world);
    world.run("delete namespace stile-system");
    assert!(world.make(&["uninstall"]).succeeded);

    let overlay = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(stile_e2e::repository().join("config"), overlay.path().join("config"))
        .unwrap();
    let values = std::fs::read_to_string(stile_e2e::repository().join(VALUES)).unwrap();
    let tolerations = &stile_yaml::documents(&values).unwrap()[0].value["tolerations"];
    let patch = json!([{"op": "add", "path": "/spec/template/spec/tolerations", "value": tolerations}]);
    let image = backend::image().unwrap();
    let (name, tag) = image.rsplit_once(':').unwrap();
    let kustomization = json!({
        "resources": ["config"],
        "sortOptions": {"order": "fifo"},
        "images": [{"name": "stile", "newName": name, "newTag": tag}],
        "patches": [{"target": {"kind": "Deployment"}, "patch": patch.to_string()}],
    });
    std::fs::write(overlay.path().join("kustomization.yaml"), kustomization.to_string()).unwrap();
    let apply = format!("apply --server-side --kustomize {}", overlay.path().display());

    world.run("apply --server-side --filename crds");
    // Pod Security would warn here of anything that is not restricted.
    let applied = world.attempt(&apply, "");
    let mut warnings = applied.stderr.lines().filter(|line| !line.contains("Sorting order is set"));
    assert!(applied.succeeded && warnings.next().is_none(), "{applied:?}");
    world.stile.wait_until_ready().unwrap();
    world.enforce(&stamp());
    // The secret path may change meanwhile.
    let rules =
        |world: &World| world.entries().iter().map(|entry| entry["rules"].clone()).collect::<Vec<_>>();
    let before = rules(world);
    assert_no_write_fails(world, || drop([&apply, &apply].map(|apply| world.run(apply))));
    assert_eq!(rules(world), before);

    let uids = lock_the_cluster(world);
    world.run(&format!("delete --kustomize {}", overlay.path().display()));
    assert_removed(world, &uids);

    // Helm takes over CRDs that it did not install only when told to.
    deploy_again(world, "--take-ownership");
    world.eventually("the policies to be enforced again", || is_stamped(world));
}

fn the_options_of_the_chart_reach_stile(world: &mut World) {
    // Stile's own certificate stands in for the administrator's. Stile then has no right to read any Secret.
    let mut secret = world.get("secret stile-tls -n stile-system");
    secret["metadata"] = json!({"name": "own", "namespace": "stile-system"});
    world.create(&secret.to_string());
    undeploy(world);
    let options = "--values e2e/options.yaml";
    deploy_again(world, options);
    for action in ["get secret/stile-tls -n stile-system", "list modrules", "patch pods", "list rolebindings"]
    {
        assert!(!may(world, action), "{action}");
    }
    world.eventually("the rights of background rules", || may(world, "create limitranges"));

    world.enforce(&stamp());
    let entry = world.entries().remove(0);
    assert_eq!((&entry["timeoutSeconds"], &entry["reinvocationPolicy"]), (&json!(7), &json!("Never")));
    assert!(is_stamped(world));
    assert_eq!(
        world.dry_run(&config_map("name: a, labels: {skip: x}"))["metadata"]["labels"]["stamp"],
        Value::Null
    );
    world.run(&format!("label namespace {} skip=x", world.namespace()));
    world.eventually("the namespace to be left out", || !is_stamped(world));
    world.run(&format!("label namespace {} skip-", world.namespace()));

    // kind's API server has no client certificate for webhooks, so it is turned away while the probes pass.
    let client_ca = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": secret["metadata"],
        "binaryData": {"clients.pem": secret["data"]["ca.crt"]}});
    world.create(&client_ca.to_string());
    deploy_again(world, &format!("{options} --set tls.clientCA.configMap=own,tls.clientCA.key=clients.pem"));
    // In TLS 1.3 the client may notice the closed connection before it reads why.
    world.eventually("a call to fail for its certificate", || {
        let refusal = world.refusal("create --dry-run=server -f -", &config_map("name: a"));
        assert_has(&refusal, "failed calling webhook");
        refusal.contains("certificate")
    });

    undeploy(world);
    assert_eq!(world.run("get deployments,pods -n stile-system -o name"), "");
    world.run("delete secret/own configmap/own -n stile-system");
    deploy_again(world, "");
}
