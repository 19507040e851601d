//! The commands of docs/migrating.md, as they stand there, and `make deploy`, with Helm 3 and with Helm 4.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stile_e2e::{ControlPlane, Output, local_command, repository, stile_binary, tools_folder, wait_for};

use crate::world::*;

crate::tests![the_steps_work_with_both_versions_of_helm: Only::Local("it needs a cluster without Stile")];

const CRD: &str = "modrules.api.kubemod.io";
const OLD_CRDS: [&str; 4] = [
    CRD,
    "overridepolicies.policy.kcloudlabs.io",
    "clusteroverridepolicies.policy.kcloudlabs.io",
    "clustervalidatepolicies.policy.kcloudlabs.io",
];

/// What the page's commands for Kyverno find, with the labels that its chart and its controllers set.
const KYVERNO: &str = "---
{apiVersion: v1, kind: Namespace, metadata: {name: kyverno}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: kyverno, namespace: kyverno, labels: &labels {app.kubernetes.io/part-of: kyverno}},
  spec: {selector: {matchLabels: *labels}, template: {metadata: {labels: *labels}, spec: {containers: [{name: a, image: a}]}}}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: kyverno, labels: {app.kubernetes.io/part-of: kyverno}},
  roleRef: {kind: ClusterRole, name: view}}
---
{apiVersion: v1, kind: Secret, metadata: {name: release, namespace: kyverno, labels: {owner: helm, name: kyverno}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration,
  metadata: {name: kyverno, labels: {webhook.kyverno.io/managed-by: kyverno}}}";

/// A user's shell, in a folder with the files that the page names.
struct Shell<'s> {
    folder: tempfile::TempDir,
    kubeconfig: &'s Path,
}

impl<'s> Shell<'s> {
    fn new(kubeconfig: &'s Path, helm: &str) -> Self {
        let shell = Self { folder: tempfile::tempdir().unwrap(), kubeconfig };
        for (name, tool) in [("helm", helm), ("kubectl", "kubectl")] {
            std::os::unix::fs::symlink(tools_folder().join(tool), shell.path(name)).unwrap();
        }
        shell.run("cp -R \"$REPOSITORY/config\" . && touch stile.yaml");
        std::fs::write(shell.path("old-engine.yaml"), OLD_CRDS.map(old_crd).concat()).unwrap();
        shell
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn attempt(&self, script: &str) -> Output {
        let mut bash = local_command(Path::new("bash"));
        bash.current_dir(&self.folder).env("KUBECONFIG", self.kubeconfig).env("HOME", self.folder.path());
        bash.env("REPOSITORY", repository())
            .env("LINTER", stile_binary().unwrap())
            .env_remove("STILE_NAMESPACE");
        bash.args(["-e", "-o", "pipefail", "-c", &format!("PATH=$PWD:$PATH\n{script}")])
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let output = self.attempt(script);
        assert!(
            output.succeeded,
            "{script}\nwith {}\n{}",
            self.attempt("helm version").stdout,
            output.stderr
        );
        output.stdout
    }

    /// Leaves a cluster with no trace of Stile, and with a policy under the old engine's CRDs.
    fn start_over(&self) {
        self.run("kubectl delete crds --all && kubectl apply --filename old-engine.yaml");
        std::fs::write(self.path("rule.yaml"), yaml(&labelling("paint", "ConfigMap", "colour", "red")))
            .unwrap();
        wait_for("the CRDs", || Ok(self.attempt("kubectl create -f rule.yaml").succeeded.then_some(())))
            .unwrap();
    }

    /// The description of the schema says whose it is.
    #[track_caller]
    fn assert_schema(&self, description: &str) {
        let path = ".spec.versions[0].schema.openAPIV3Schema.description";
        assert_eq!(self.run(&format!("kubectl get crd {CRD} -o jsonpath={{{path}}}")), description);
        assert_eq!(self.run("kubectl get modrule paint -o jsonpath={.spec.patch[0].value}"), "red");
    }

    fn arguments(&self) -> String {
        self.run("kubectl get deployment stile -n stile-system -o jsonpath={..args}")
    }
}

fn own_crd(name: &str) -> Value {
    let text = std::fs::read_to_string(repository().join(format!("crds/{name}.yaml"))).unwrap();
    stile_yaml::documents(&text).unwrap().remove(0).value
}

fn old_crd(name: &str) -> String {
    let mut crd = own_crd(name);
    let schema =
        json!({"description": "old", "type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let version = crd["spec"]["versions"][0]["name"].take();
    crd["spec"]["versions"] =
        json!([{"name": version, "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}]);
    yaml(&format!("{crd}\n"))
}

/// The part of the page from one text up to the next heading.
fn from(start: &str) -> String {
    let page = std::fs::read_to_string(repository().join("docs/migrating.md")).unwrap();
    page.split_once(start).unwrap().1.split("\n## ").next().unwrap().to_owned()
}

/// The indented commands of a section, but for those that need a running Pod or Prometheus.
fn steps(heading: &str) -> String {
    let section = from(&format!("## {heading}"));
    let lines = section.lines().filter(|line| line.starts_with("    ") && !line.contains("kubectl logs"));
    let script = Vec::from_iter(lines.filter(|line| !line.contains("stile_"))).join("\n");
    assert_has(&script, "helm");
    script
}

fn the_steps_work_with_both_versions_of_helm(_: &mut World) {
    let control_plane = ControlPlane::start().unwrap();
    let admin = control_plane.kubectl();
    admin.run("delete --filename config/stile.yaml --selector app.kubernetes.io/component=rbac", "").unwrap();
    admin.run("delete clusterrole stile-background stile-lookups --ignore-not-found", "").unwrap();
    admin.run("create namespace shop", "").unwrap();
    let own = own_crd(CRD)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"].take();
    let own = own.as_str().unwrap();

    for (helm, version) in [("helm3", "v3."), ("helm", "v4.")] {
        let shell = Shell::new(admin.kubeconfig(), helm);
        assert_has(&shell.run("helm version --short"), version);
        shell.start_over();
        shell.run(&steps("2. Shadow"));
        assert_has(&shell.arguments(), "--shadow");
        shell.run(steps("Going back").split_once('\n').unwrap().1);
        shell.run(&steps("2. Shadow"));
        shell.run(&steps("3. Switch"));
        assert_has(&shell.arguments(), "--coexist");
        shell.run(from("| One namespace | `").split('`').next().unwrap());
        shell.assert_schema("old");

        admin.run("apply --filename -", KYVERNO).unwrap();
        shell.run(&steps("4. Finish"));
        assert_eq!(
            admin.run("get deployment kyverno -n kyverno -o jsonpath={.spec.replicas}", "").unwrap(),
            "0"
        );
        shell.run(&steps("Remove Kyverno"));
        let left = admin.run("get --filename - --ignore-not-found -o name", KYVERNO).unwrap();
        assert_eq!(left.trim(), "namespace/kyverno");
        assert!(!shell.arguments().contains("--coexist"));
        shell.assert_schema(own);
        // Helm can then change the CRD by itself, as a later release will.
        let later = shell.path(&format!("config/chart/files/crds/{CRD}.yaml"));
        let mut crd = own_crd(CRD);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["description"] = "later".into();
        std::fs::write(later, crd.to_string()).unwrap();
        shell.run("helm upgrade stile config/chart -n stile-system");
        shell.assert_schema("later");

        shell.run(&steps("Going back"));
        assert_eq!(shell.run("kubectl get mutatingwebhookconfigurations,deployments -A -o name"), "");
        shell.assert_schema("old");

        // With no node, only a Deployment of no replicas gets ready.
        shell.start_over();
        let script = format!("STILE_NAMESPACE={helm} STILE_HELM=$PWD/helm \"$REPOSITORY/hack/chart.sh\"");
        let deploy = format!("{script} deploy stile:1 --set replicas=0,hostNetwork=true");
        assert_has(&shell.attempt(&deploy).stderr, "ownership");
        shell.assert_schema("old");
        shell.run(&format!("{deploy} --take-ownership"));
        shell.assert_schema(own);
        assert_has(&shell.run(&format!("kubectl get namespace {helm} --show-labels")), "enforce=privileged");
        shell.run(&format!("{script} undeploy"));
    }
}
