//! The installs of docs/install.md that need no Helm, and their removals, with the commands as they stand there.

use stile_e2e::{ControlPlane, Stile, repository};

use crate::world::*;

crate::tests![
    no_documented_removal_deletes_a_policy: Only::Local("it has a control plane of its own"),
];

fn no_documented_removal_deletes_a_policy(_: &mut World) {
    let manual = std::fs::read_to_string(repository().join("docs/install.md")).unwrap();
    let between = |start: &str, end: &str| manual.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let overlay = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(repository(), overlay.path().join("stile")).unwrap();
    let write_overlay = |text: &str| std::fs::write(overlay.path().join("kustomization.yaml"), text).unwrap();
    write_overlay(between("```yaml\n", "```"));

    let control_plane = ControlPlane::start().unwrap();
    let kubectl = control_plane.kubectl();
    let run = |arguments: &str| {
        let arguments =
            arguments.replace("--kustomize .", &format!("--kustomize {}", overlay.path().display()));
        kubectl.run(&arguments.replace(" stile/", " "), "").unwrap();
    };
    // The last refuses nearly every write and deletion while Stile is down.
    let lock =
        r#"validateRules: [{targetOperations: [CREATE, UPDATE, DELETE], cue: "validate: valid: true"}]"#;
    let policies = yaml(
        &[
            labelling("paint, namespace: default", "ConfigMap", "colour", "red"),
            labelling("paint, namespace: stile-system", "ConfigMap", "colour", "red"),
            kinitiras("ClusterValidatePolicy", "all", lock),
        ]
        .concat(),
    );

    for (method, next) in [("kubectl", "**kustomize**"), ("kustomize", "You get")] {
        let lines = between(&format!("**{method}**"), next).lines();
        assert_ne!(lines.filter_map(|line| line.strip_prefix("    kubectl ")).map(run).count(), 0);
        kubectl.run("get deployment stile -n stile-system", "").unwrap();
        let mut stile = Stile::in_cluster(&control_plane, &[]).unwrap();
        stile.wait_for("/readyz").unwrap();
        kubectl.run("apply -f -", &policies).unwrap();
        kubectl.run("wait --for condition=Ready --timeout 60s cvp/all", "").unwrap();
        stile_e2e::wait_for("the lock", || {
            Ok(kubectl
                .run("get validatingwebhookconfiguration stile -o json", "")?
                .contains("validate-fail")
                .then_some(()))
        })
        .unwrap();
        stile.stop().unwrap();

        run(between(&format!("| {method} | `kubectl "), "`"));
        let left =
            "get mutatingwebhookconfigurations,validatingwebhookconfigurations,deployments,clusterroles -A";
        assert_eq!(kubectl.run(&format!("{left} -l app.kubernetes.io/name=stile -o name"), "").unwrap(), "");
        assert_eq!(kubectl.run("get -o name -f -", &policies).unwrap().lines().count(), 3);
    }

    // An overlay from the manual of 0.1.0 applies, and keeps a GitOps tool from pruning the CRDs once it drops them.
    write_overlay("resources: [stile/crds, stile/config]");
    run("apply --server-side --kustomize .");
    let annotations =
        kubectl.run("get crd modrules.api.kubemod.io -o jsonpath={.metadata.annotations}", "").unwrap();
    assert_has(&annotations, r#""kustomize.toolkit.fluxcd.io/prune":"disabled""#);
    assert_has(&annotations, "Prune=false");

    // The whole of today's overlay can go too.
    write_overlay(between("```yaml\n", "```"));
    run("delete --kustomize . --wait=false");
    kubectl.run("get modrule/paint cvp/all", "").unwrap();
    assert_eq!(kubectl.run("get crds -o jsonpath={..deletionTimestamp}", "").unwrap(), "");
}
