//! Rules that ask registries. The registry is a real one, behind a front where a test needs it to misbehave.

mod front;
mod metadata;

use stile_e2e::{CANARY, Registry};

use super::*;
use front::{Answer, Front};

const OPEN: [&str; 2] = ["--allow-http-host", "127.0.0.1"];

/// An enforced ClusterPolicy for the Pod of the same name.
fn policy(name: &str, mut rule: Value) -> Value {
    rule["name"] = "r".into();
    rule["match"] = json!({"resources": {"kinds": ["Pod"], "names": [name]}});
    // The default is three seconds, which a busy machine may need for any call.
    let metadata = json!({"name": name, "annotations": {"stile.dev/http-timeout": "15s"}});
    let spec = json!({"validationFailureAction": "Enforce", "rules": [rule]});
    json!({"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": metadata, "spec": spec})
}

/// A policy of `policies.kyverno.io` for the Pod of the same name.
fn cel_policy(kind: &str, name: &str, mut spec: Value) -> Value {
    let pods = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"],
        "operations": ["CREATE", "UPDATE"], "resourceNames": [name]});
    spec["matchConstraints"] = json!({"resourceRules": [pods]});
    let metadata = policy(name, json!({}))["metadata"].take();
    json!({"apiVersion": "policies.kyverno.io/v1", "kind": kind, "metadata": metadata, "spec": spec})
}

fn pod(name: &str, image: &str) -> Value {
    let spec = json!({"containers": [{"name": "app", "image": image}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec})
}

fn review_of(pod: &Value) -> Value {
    let mut review = review("Pod", pod.clone());
    review["request"]["name"] = pod["metadata"]["name"].clone();
    review
}

fn serving(policies: &[Value], flags: &[&str]) -> Server {
    Server::start(&json!(policies).to_string(), flags)
}

/// Serves the policies with these objects to look up.
fn serving_with(policies: &[Value], objects: &[Value], flags: &[&str]) -> Server {
    let file = tempfile::NamedTempFile::with_suffix(".json").unwrap();
    std::fs::write(&file, json!(objects).to_string()).unwrap();
    serving(policies, &[flags, &["--cluster", file.path().to_str().unwrap()]].concat())
}

fn secret(namespace: &str, name: &str, key: &str, text: &str) -> Value {
    let data = json!({key: base64::engine::general_purpose::STANDARD.encode(text)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "namespace": namespace}, "data": data})
}

impl Server {
    /// The Pod after one call, or the denial.
    fn call(&self, path: &str, mut pod: Value) -> Result<Value, String> {
        let response = self.ask(path, review_of(&pod));
        assert!(!response.to_string().contains(CANARY), "{response}");
        if response["allowed"] != true {
            return Err(response["status"]["message"].as_str().unwrap().to_owned());
        }
        let patch: Option<json_patch::Patch> = serde_json::from_value(patch_of(&response)).unwrap();
        json_patch::patch(&mut pod, &patch.unwrap_or_default()).unwrap();
        Ok(pod)
    }

    /// The Pod after both calls, or the denial.
    fn admit(&self, pod: Value) -> Result<Value, String> {
        self.call("/validate", self.call("/mutate", pod)?)
    }

    #[track_caller]
    fn assert_refuses(&self, name: &str, image: &str, cause: &str) {
        let denial = self.admit(pod(name, image)).unwrap_err();
        assert!(denial.contains(cause), "{name}, {image}: {denial}");
    }
}
