//! Rules that ask registries. The registry is a real one, behind a front where a test needs it to misbehave.

mod attestations;
mod front;
mod keyless;
mod keys;
mod logins;
mod metadata;
mod sigstore;

use openssl::base64::{decode_block, encode_block};
use stile_e2e::{CANARY, Registry, trusting_client};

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

/// A policy whose check is for every image on loopback.
fn verifying(name: &str, mut check: Value) -> Value {
    check["imageReferences"] = json!(["127.0.0.1:*"]);
    policy(name, json!({"verifyImages": [check]}))
}

/// A policy with one attestor.
fn trusting(name: &str, attestor: Value) -> Value {
    verifying(name, json!({"attestors": [{"entries": [attestor]}]}))
}

/// An attestor whose signatures need not be in a log.
fn by_key(key: &str) -> Value {
    json!({"keys": {"publicKeys": key, "rekor": {"ignoreTlog": true}}})
}

/// The tag under which cosign keeps what belongs to a digest.
fn tag_of(digest: &str, suffix: &str) -> String {
    digest.replace(':', "-") + suffix
}

/// Reads and writes the documents of a registry, as whoever may push to it can.
struct Store<'r>(&'r Registry, &'r str);

impl Store<'_> {
    fn url(&self, path: &str) -> String {
        format!("http://{}/v2/{}/{path}", self.0.host, self.1)
    }

    fn get(&self, path: &str) -> Value {
        trusting_client()
            .unwrap()
            .get(self.url(path))
            .send()
            .unwrap()
            .error_for_status()
            .unwrap()
            .json()
            .unwrap()
    }

    /// Stores a blob, and gives its descriptor.
    fn put_blob(&self, media_type: &str, text: &str) -> Value {
        let url = self.url(&format!("blobs/uploads/?digest={}", digest_of(text)));
        trusting_client()
            .unwrap()
            .post(url)
            .body(text.to_owned())
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
        json!({"mediaType": media_type, "size": text.len(), "digest": digest_of(text)})
    }

    /// Stores a manifest or an index under a tag, and gives its descriptor.
    fn put_manifest(&self, tag: &str, manifest: &Value) -> Value {
        let (text, media_type) = (manifest.to_string(), manifest["mediaType"].as_str().unwrap());
        let request = trusting_client().unwrap().put(self.url(&format!("manifests/{tag}")));
        request
            .header("content-type", media_type)
            .body(text.clone())
            .send()
            .unwrap()
            .error_for_status()
            .unwrap();
        json!({"mediaType": media_type, "size": text.len(), "digest": digest_of(&text)})
    }

    fn put_layer(&self, tag: &str, layer: Value) -> Value {
        let config = self.put_blob("application/vnd.oci.empty.v1+json", "{}");
        let media_type = "application/vnd.oci.image.manifest.v1+json";
        self.put_manifest(
            tag,
            &json!({"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": [layer]}),
        )
    }

    /// The first bundle that refers to a digest.
    fn bundle(&self, digest: &str) -> Value {
        let follow = |folder, descriptor: &Value| {
            self.get(&format!("{folder}/{}", descriptor["digest"].as_str().unwrap()))
        };
        let referrers = self.get(&format!("manifests/{}", tag_of(digest, "")));
        follow("blobs", &follow("manifests", &referrers["manifests"][0])["layers"][0])
    }

    /// Makes a bundle the only one that refers to a digest.
    fn put_bundle(&self, digest: &str, bundle: &Value) {
        let layer = self.put_blob(bundle["mediaType"].as_str().unwrap(), &bundle.to_string());
        let (manifests, media_type) =
            ([self.put_layer("bundle", layer)], "application/vnd.oci.image.index.v1+json");
        self.put_manifest(
            &tag_of(digest, ""),
            &json!({"schemaVersion": 2, "mediaType": media_type, "manifests": manifests}),
        );
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn digest_of(text: &str) -> String {
    format!("sha256:{}", hexadecimal(&openssl::sha::sha256(text.as_bytes())))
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
    let data = json!({key: encode_block(text.as_bytes())});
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

    /// The image of the admitted Pod.
    #[track_caller]
    fn pinned(&self, name: &str, image: &str) -> Value {
        let admitted = self.admit(pod(name, image));
        admitted.unwrap_or_else(|denial| panic!("{name}, {image}: {denial}"))["spec"]["containers"][0]["image"].take()
    }

    #[track_caller]
    fn assert_refuses(&self, name: &str, image: &str, cause: &str) {
        let denial = self.admit(pod(name, image)).unwrap_err();
        assert!(denial.contains(cause), "{name}, {image}: {denial}");
    }
}
