//! `stile serve --policies`, spoken to over TLS as an API server would.

#![cfg(test)]

mod certificates;
mod connections;
mod http;
mod images;
mod limits;
mod lists;
mod loops;
mod memory;
mod reviews;
mod secrets;

use std::path::PathBuf;
use std::time::Duration;

use base64::Engine;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use stile_e2e::Stile;
use tempfile::TempDir;

struct Server {
    stile: Stile,
    client: Client,
    folder: TempDir,
}

impl Server {
    fn start(policies: &str, flags: &[&str]) -> Self {
        Self::start_with(policies, |folder| Stile::on_files(folder, flags))
    }

    fn start_with(policies: &str, start: impl FnOnce(&std::path::Path) -> anyhow::Result<Stile>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("policies.yaml"), policies).unwrap();
        let mut stile = start(folder.path()).unwrap();
        stile.wait_for("/readyz").unwrap();
        let client = Client::builder()
            .no_proxy()
            .danger_accept_invalid_certs(true)
            .timeout(Duration::from_secs(120))
            .build()
            .unwrap();
        Self { stile, client, folder }
    }

    fn policy_file(&self) -> PathBuf {
        self.folder.path().join("policies.yaml")
    }

    fn post(&self, path: &str, body: impl ToString) -> (u16, String) {
        let response =
            self.client.post(format!("{}{path}", self.stile.url)).body(body.to_string()).send().unwrap();
        (response.status().as_u16(), response.text().unwrap())
    }

    /// The `response` to a review.
    fn ask(&self, path: &str, review: impl ToString) -> Value {
        let (status, body) = self.post(path, review);
        assert_eq!(status, 200, "{body}");
        serde_json::from_str::<Value>(&body).unwrap()["response"].take()
    }

    fn patch(&self, review: impl ToString) -> Value {
        patch_of(&self.ask("/mutate", review))
    }
}

fn patch_of(response: &Value) -> Value {
    let patch = response["patch"]
        .as_str()
        .map(|text| base64::engine::general_purpose::STANDARD.decode(text).unwrap());
    patch.map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
}

fn review(kind: &str, object: Value) -> Value {
    json!({
        "apiVersion": "admission.k8s.io/v1",
        "kind": "AdmissionReview",
        "request": {
            "uid": "the-uid",
            "kind": {"group": "", "version": "v1", "kind": kind},
            "namespace": "default",
            "operation": "CREATE",
            "object": object,
        },
    })
}

fn config_map() -> Value {
    review("ConfigMap", json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}))
}

/// A ModRule that sets the label `a` on objects of a kind.
fn labelling(name: &str, kind: &str, value: &str) -> String {
    format!(
        "---\n{{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {{name: {name}}}, spec: {{type: Patch,
          match: [{{select: $.kind, matchValue: {kind}}}], patch: [{{op: add, path: /metadata/labels/a, value: '{value}'}}]}}}}\n"
    )
}
