//! What the chart renders, and what an API server makes of it.

use std::process::Command;

use serde_json::{Value, json};
use stile_e2e::repository;

use crate::world::*;

crate::tests![the_chart_is_whole_without_links, the_dialect_cel_follows_kyvernos_values_and_leaves_others_crds: Only::Local("on kind the CRDs are the release's own"), pods_on_the_host_network_can_start_and_be_replaced];

/// Flux leaves out links, and whatever lies outside the chart's folder.
fn the_chart_is_whole_without_links(world: &mut World) {
    let links =
        Command::new("find").args(["config", "crds", "-type", "l"]).current_dir(repository()).output();
    assert_eq!(links.map(|found| (found.status.success(), found.stdout)).unwrap(), (true, Vec::new()));
    let rendered = render(world, "--show-only templates/crds.yaml").unwrap();
    let files = std::fs::read_dir(repository().join("crds")).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| path.extension().is_some()).collect();
    assert_eq!(rendered.len(), files.len());
    for file in files {
        let crd = stile_yaml::documents(&std::fs::read_to_string(&file).unwrap()).unwrap().remove(0).value;
        assert!(rendered.iter().any(|it| it["spec"] == crd["spec"]), "the chart lacks {}", file.display());
    }
}

fn the_dialect_cel_follows_kyvernos_values_and_leaves_others_crds(world: &mut World) {
    let installs = |flags: &str| {
        let rendered = render(world, flags).unwrap();
        let of_kind = |kind: &'static str| rendered.iter().filter(move |it| it["kind"] == kind);
        let crds =
            of_kind("CustomResourceDefinition").filter(|it| it["spec"]["group"] == "policies.kyverno.io");
        let has_rights =
            of_kind("ClusterRole").any(|it| it["rules"].to_string().contains("policies.kyverno.io"));
        let arguments =
            of_kind("Deployment").next().unwrap()["spec"]["template"]["spec"]["containers"][0]["args"]
                .as_array();
        let dialects = arguments.unwrap().iter().find_map(|it| it.as_str()?.strip_prefix("--dialects="));
        format!("{} {has_rights} {}", crds.count(), dialects.unwrap_or("all"))
    };
    assert_eq!(installs("--set replicas=2"), "11 true all");
    assert_eq!(installs("--set dialects.kyverno.crds=false"), "0 true all");
    assert_eq!(installs("--set dialects.kyverno.enabled=false"), "0 false kinitiras,kubemod");
    assert_eq!(installs("--set dialects.cel.enabled=false"), "0 false kinitiras,kubemod,kyverno");
    assert_eq!(
        installs("--set dialects.kyverno.enabled=false,dialects.cel.enabled=true"),
        "11 true cel,kinitiras,kubemod"
    );
    // kubectl has installed the CRDs of this cluster.
    assert_eq!(installs("--dry-run=server --take-ownership"), "0 true all");
}

fn render(world: &World, flags: &str) -> Result<Vec<Value>, String> {
    let output =
        world.kubectl.helm(&format!("template stile config/chart --kube-version 1.30.0 {flags}")).unwrap();
    if !output.succeeded {
        return Err(output.stderr);
    }
    Ok(stile_yaml::documents(&output.stdout).unwrap().into_iter().map(|document| document.value).collect())
}

fn pods_on_the_host_network_can_start_and_be_replaced(world: &mut World) {
    let namespace = world.namespace();
    let values = format!("-n {namespace} --set hostNetwork=true,ports.https=9443,ports.metrics=9080");
    let deployment =
        |more: &str| render(world, &format!("{values} --show-only templates/deployment.yaml{more}"));
    let spec = deployment(" --set extraEnv[0].name=HTTPS_PROXY").unwrap().remove(0)["spec"].take();
    assert_eq!(spec["strategy"]["rollingUpdate"], json!({"maxSurge": 0, "maxUnavailable": 1}));

    world.run("create serviceaccount stile");
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": spec["template"]["spec"]});
    let pod = world.dry_run(&pod.to_string())["spec"].take();
    assert_eq!((&pod["hostNetwork"], &pod["dnsPolicy"]), (&json!(true), &json!("ClusterFirstWithHostNet")));
    let of_each = |list: &str, field: &str| -> Value {
        pod["containers"][0][list].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
    };
    assert_eq!(of_each("ports", "hostPort"), json!([9443, 9080]));
    assert_eq!(of_each("env", "name"), json!(["STILE_POD_NAME", "HTTPS_PROXY"]));
    for flag in ["--secure-port=9443", "--metrics-bind-address=:9080"] {
        assert_has(&pod["containers"][0]["args"].to_string(), flag);
    }

    assert_has(&deployment(" --set ports.metrics=9443").unwrap_err(), "must differ");
    assert_has(&deployment(" --set networkPolicy.enabled=true").unwrap_err(), "does not protect");
    let policy = "--set ports.https=9443,networkPolicy.enabled=true,networkPolicy.webhookFrom[0].ipBlock.cidr=fd00::/64";
    let policy =
        render(world, &format!("{policy} --show-only templates/network-policy.yaml")).unwrap().remove(0);
    assert_eq!(world.dry_run(&policy.to_string())["spec"]["ingress"][0]["ports"][0]["port"], 9443);
    world.run(&format!("label namespace {namespace} pod-security.kubernetes.io/enforce=baseline"));
    assert_has(&deployment(" --dry-run=server").unwrap_err(), "kubectl label --overwrite namespace");
}
