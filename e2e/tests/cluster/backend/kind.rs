//! The chart's Deployment, behind its Service, in the cluster that `hack/kind.sh` has made.

use std::net::IpAddr;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};
use stile_e2e::{Kubectl, Output, wait_for};

use super::Backend;

pub(super) const KUBECONFIG: &str = "STILE_E2E_KUBECONFIG";
/// What the suite changes in the chart's defaults.
pub(crate) const VALUES: &str = "e2e/values.yaml";
const REPLICAS: usize = 2;
const ARGUMENTS: &str = "/spec/template/spec/containers/0/args";

pub(super) struct Kind {
    admin: Kubectl,
    system: Kubectl,
    host: IpAddr,
    node: String,
    chart_arguments: Vec<Value>,
}

/// The image of Stile that the node holds.
pub(crate) fn image() -> anyhow::Result<String> {
    variable("STILE_E2E_IMAGE")
}

fn variable(name: &str) -> anyhow::Result<String> {
    std::env::var(name).with_context(|| format!("{name} is not set: run `make e2e-kind`"))
}

/// Runs `make deploy`, with more flags for Helm.
pub(crate) fn deploy(admin: &Kubectl, flags: &str) -> anyhow::Result<()> {
    // The suite's own edits to the Deployment and the roles give way.
    let flags = format!("HELM_FLAGS=--values {VALUES} --force-conflicts {flags}");
    make(admin, &["deploy", &format!("IMAGE={}", image()?), &flags])
}

fn make(admin: &Kubectl, arguments: &[&str]) -> anyhow::Result<()> {
    let output = admin.make(arguments)?;
    ensure!(output.succeeded, "make {arguments:?} failed: {}", output.stderr);
    Ok(())
}

impl Kind {
    /// Clears away what a failed test has left, and installs the chart.
    pub(super) fn install() -> anyhow::Result<Self> {
        let admin = Kubectl::new(variable(KUBECONFIG)?.into());
        admin.run("delete --ignore-not-found --filename config/stile.yaml", "")?;
        admin.run("delete crds --all", "")?;
        admin.run("delete nodes --selector !node-role.kubernetes.io/control-plane", "")?;
        // The local control plane has none, and a default one would be written into every claim.
        admin.run("delete storageclasses --all", "")?;
        // As on the local control plane, the tests' Pods stay pending. Their images do not exist.
        admin.run("taint nodes --all --overwrite stile.dev/e2e:NoSchedule", "")?;
        admin.run(
            "apply --filename -",
            "---\n{apiVersion: v1, kind: Namespace, metadata: {name: kubemod-system}}",
        )?;
        deploy(&admin, "")?;

        let mut kind = Self {
            system: admin.in_namespace("stile-system")?,
            host: variable("STILE_E2E_HOST")?.parse()?,
            node: admin.run("get nodes --output jsonpath={.items[0].metadata.name}", "")?,
            admin,
            chart_arguments: Vec::new(),
        };
        let deployment = kind.get("deployment stile")?;
        kind.chart_arguments =
            deployment.pointer(ARGUMENTS).and_then(Value::as_array).context("no args")?.clone();
        Ok(kind)
    }

    fn get(&self, what: &str) -> anyhow::Result<Value> {
        Ok(serde_json::from_str(&self.system.run(&format!("get {what} --output json"), "")?)?)
    }

    fn patch(&self, what: &str, operation: Value) -> anyhow::Result<()> {
        let patch = json!([operation]).to_string();
        self.system.run(&format!("patch {what} --type json --patch-file /dev/stdin"), &patch).map(drop)
    }

    fn pods(&self) -> anyhow::Result<Vec<String>> {
        let names = self.system.run("get pods --output jsonpath={.items[*].metadata.name}", "")?;
        Ok(names.split_whitespace().map(str::to_owned).collect())
    }

    /// Each replica's answer on its plain listener.
    fn ask(&self, path: &str) -> anyhow::Result<Vec<Output>> {
        let url = |pod| format!("/api/v1/namespaces/stile-system/pods/{pod}:8080/proxy{path}");
        self.pods()?.iter().map(|pod| self.system.attempt(&format!("get --raw {}", url(pod)), "")).collect()
    }

    /// Says how the Pods are doing if the wait fails.
    fn wait_until(&self, what: &str, mut holds: impl FnMut() -> anyhow::Result<bool>) -> anyhow::Result<()> {
        let waited = wait_for(what, || {
            let held = holds()?;
            if !held {
                std::thread::sleep(Duration::from_millis(300));
            }
            Ok(held.then_some(()))
        });
        waited.with_context(|| self.system.run("describe pods", "").unwrap_or_default())
    }
}

impl Backend for Kind {
    fn admin(&self) -> &Kubectl {
        &self.admin
    }

    fn user(&self) -> &str {
        "system:serviceaccount:stile-system:stile"
    }

    fn replicas(&self) -> usize {
        REPLICAS
    }

    fn host(&self) -> IpAddr {
        self.host
    }

    fn stop(&mut self) -> anyhow::Result<()> {
        // A finalizer keeps each Pod until its exit code has been read.
        let pods: Vec<_> = self.pods()?.iter().map(|name| format!("pod {name}")).collect();
        let finalizers = |names: Value| json!({"op": "add", "path": "/metadata/finalizers", "value": names});
        pods.iter().try_for_each(|pod| self.patch(pod, finalizers(json!(["stile.dev/e2e"]))))?;
        self.system.run("scale deployment stile --replicas 0", "")?;
        let mut ends = Vec::new();
        for pod in &pods {
            let container = || anyhow::Ok(self.get(pod)?["status"]["containerStatuses"][0].take());
            let ended =
                self.wait_until("Stile to end", || Ok(container()?["state"]["terminated"].is_object()));
            ends.push(ended.and_then(|()| container()));
            self.patch(pod, finalizers(json!([])))?;
        }
        for end in ends {
            let end = end?;
            ensure!(
                end["state"]["terminated"]["exitCode"] == 0 && end["restartCount"] == 0,
                "Stile ended badly: {end}"
            );
        }
        self.wait_until("the Pods to go", || Ok(self.pods()?.is_empty()))
    }

    fn start_again(&mut self, flags: &[&str]) -> anyhow::Result<()> {
        let arguments: Value =
            self.chart_arguments.iter().cloned().chain(flags.iter().map(|flag| json!(flag))).collect();
        self.patch("deployment stile", json!({"op": "replace", "path": ARGUMENTS, "value": arguments}))?;
        self.system.run("rollout status deployment stile --timeout 60s", "")?;
        self.system.run(&format!("scale deployment stile --replicas {REPLICAS}"), "").map(drop)
    }

    fn wait_for(&mut self, path: &str) -> anyhow::Result<()> {
        self.wait_until(&format!("every replica to answer {path}"), || {
            let answers = self.ask(path)?;
            Ok(answers.len() == REPLICAS && answers.iter().all(|answer| answer.succeeded))
        })
    }

    fn wait_until_ready(&mut self) -> anyhow::Result<()> {
        self.wait_for("/readyz")?;
        self.system.run("rollout status deployment stile --timeout 60s", "")?;
        // kube-proxy follows a moment later. The API server shares the node's network.
        let address = self.system.run("get service stile --output jsonpath={.spec.clusterIP}", "")?;
        let mut connect = Command::new("docker");
        connect.args(["exec", &self.node, "timeout", "2", "bash", "-c", &format!("</dev/tcp/{address}/443")]);
        self.wait_until("the Service to take connections", || Ok(connect.output()?.status.success()))
    }

    fn probe(&self, path: &str) -> anyhow::Result<u16> {
        let answers = self.ask(path)?;
        // The API server also answers 503 for a Pod that it cannot reach.
        let is_unavailable = |answer: &Output| {
            answer.stderr.contains("(ServiceUnavailable)") && !answer.stderr.contains("trying to reach")
        };
        match answers.len() {
            REPLICAS if answers.iter().all(|answer| answer.succeeded) => Ok(200),
            REPLICAS if answers.iter().all(is_unavailable) => Ok(503),
            _ => bail!("the replicas answered {answers:?}"),
        }
    }

    fn metrics(&self) -> anyhow::Result<String> {
        let answers = self.ask("/metrics")?;
        ensure!(answers.len() == REPLICAS && answers.iter().all(|answer| answer.succeeded), "{answers:?}");
        Ok(answers.into_iter().map(|answer| answer.stdout).collect())
    }

    fn log(&self) -> String {
        let logs = self.system.run("logs --selector app.kubernetes.io/name=stile --tail -1 --timestamps", "");
        // Not a panic, since a test that has failed asks for the log too. This is no JSON, so no test takes it for one.
        let logs = logs.unwrap_or_else(|error| format!("- there is no log: {error}"));
        let mut lines: Vec<_> = logs.lines().filter_map(|line| line.split_once(' ')).collect();
        lines.sort_by_key(|(time, _)| *time);
        lines.into_iter().flat_map(|(_, line)| [line, "\n"]).collect()
    }
}
