//! Certificates and transparency logs, in cosign 2's form and in bundles.

use super::sigstore::{Entry, ISSUED, Key, Sigstore, pem};
use super::*;

const SUBJECT: &str = "https://forge.example/acme/app/release";
const ISSUER: &str = "https://tokens.example";

/// How a keyless signature is made.
#[derive(Clone, Copy)]
struct Making<'m> {
    authority: &'m Sigstore,
    identity: (&'m str, &'m str),
    certificate_log: &'m Key,
    signature_log: Option<&'m Key>,
    logged_at: i64,
    /// The key that signs, if not the one that the certificate is for.
    impostor: Option<&'m Key>,
}

impl Making<'_> {
    fn sign(self, store: &Store<'_>, digest: &str, is_a_bundle: bool) {
        let key = Key::new();
        let certificate = self.authority.certify(&key, self.identity, self.certificate_log);
        let (verifier, sign) = (pem(&certificate), |text: &str| {
            encode_block(&self.impostor.unwrap_or(&key).sign(text.as_bytes()))
        });
        let entry = self.signature_log.map(|log| Entry { log, time: self.logged_at, verifier: &verifier });
        if is_a_bundle {
            let statement = json!({"_type": "https://in-toto.io/Statement/v1", "subject": [{"digest": {"sha256": digest.replace("sha256:", "")}}],
                "predicateType": "https://sigstore.dev/cosign/sign/v1"}).to_string();
            let signature =
                sign(&format!("DSSEv1 28 application/vnd.in-toto+json {} {statement}", statement.len()));
            let envelope = json!({"payloadType": "application/vnd.in-toto+json", "payload": encode_block(statement.as_bytes()),
                "signatures": [{"sig": signature}]});
            let material = json!({"certificate": {"rawBytes": encode_block(&certificate.to_der().unwrap())},
                "tlogEntries": Vec::from_iter(entry.map(|it| it.for_envelope(&envelope)))});
            let media_type = "application/vnd.dev.sigstore.bundle.v0.3+json";
            return store.put_bundle(
                digest,
                &json!({"mediaType": media_type, "verificationMaterial": material, "dsseEnvelope": envelope}),
            );
        }
        let payload = json!({"critical": {"image": {"docker-manifest-digest": digest}}}).to_string();
        let (signature, mut layer) =
            (sign(&payload), store.put_blob("application/vnd.dev.cosign.simplesigning.v1+json", &payload));
        layer["annotations"] = json!({
            "dev.cosignproject.cosign/signature": signature,
            "dev.sigstore.cosign/certificate": verifier,
            "dev.sigstore.cosign/chain": self.authority.root(),
            "dev.sigstore.cosign/bundle": entry.map(|it| it.for_payload(&payload, &signature).to_string()).unwrap_or_default(),
        });
        store.put_layer(&tag_of(digest, ".sig"), layer);
    }
}

fn with_root(mut policy: Value, sigstore: &Sigstore) -> Value {
    policy["metadata"]["annotations"]["stile.dev/sigstore-trusted-root"] =
        sigstore.trusted_root().to_string().into();
    policy
}

/// Policies for one identity, which each name the authority and the logs in another way.
fn policies(sigstore: &Sigstore) -> [Value; 4] {
    let (signatures, certificates) = (sigstore.signature_log.public(), sigstore.certificate_log.public());
    let in_fields = json!({"subject": "https://forge.example/acme/*", "issuer": ISSUER, "roots": sigstore.root(),
        "rekor": {"pubkey": signatures}, "ctlog": {"pubkey": certificates}});
    let by_regex = json!({"subjectRegExp": "^https://forge.example/acme/", "issuerRegExp": "^https://tokens\\.example$"});
    let attestor = json!({"name": "ci", "cosign": {"keyless": {"identities": [{"subject": SUBJECT, "issuer": ISSUER}]}}});
    let validation =
        json!({"expression": "images.containers.all(it, verifyImageSignatures(it, [attestors.ci]) > 0)"});
    let in_cel = cel_policy(
        "ImageValidatingPolicy",
        "cel",
        json!({"attestors": [attestor], "validations": [validation]}),
    );
    let public = trusting("public", json!({"keyless": {"subject": SUBJECT, "issuer": ISSUER}}));
    let by_regex = with_root(trusting("regex", json!({"keyless": by_regex})), sigstore);
    [trusting("fields", json!({"keyless": in_fields})), by_regex, with_root(in_cel, sigstore), public]
}

fn sound(sigstore: &Sigstore) -> Making<'_> {
    Making {
        authority: sigstore,
        identity: (SUBJECT, ISSUER),
        certificate_log: &sigstore.certificate_log,
        signature_log: Some(&sigstore.signature_log),
        logged_at: ISSUED + 60,
        impostor: None,
    }
}

/// Signs a new digest, and gives its reference. Stile has no need of an image that it does not resolve.
fn signed(registry: &Registry, making: Making<'_>, is_a_bundle: bool) -> String {
    let digest = digest_of(&Key::new().public());
    making.sign(&Store(registry, "app"), &digest, is_a_bundle);
    format!("{}/app@{digest}", registry.host)
}

#[test]
fn a_keyless_signature_needs_its_identity_its_authority_and_both_logs() {
    let (registry, sigstore, other) = (Registry::start().unwrap(), Sigstore::new(), Sigstore::new());
    let (server, sound) = (serving(&policies(&sigstore), &OPEN), sound(&sigstore));
    let faulty = [
        (
            Making { identity: ("https://forge.example/evil/acme/app", ISSUER), ..sound },
            "another subject, https://forge.example/evil",
        ),
        (
            Making { identity: (SUBJECT, "https://tokens.example.net"), ..sound },
            "another issuer, https://tokens.example.net",
        ),
        (Making { logged_at: ISSUED + 601, ..sound }, "expired"),
        (Making { authority: &other, ..sound }, "certificate chain"),
        (Making { certificate_log: &other.certificate_log, ..sound }, "SCT"),
        (Making { signature_log: Some(&other.signature_log), ..sound }, "unknown"),
        (Making { signature_log: None, ..sound }, "no entry of a transparency log"),
        (Making { impostor: Some(&other.signature_log), ..sound }, "signature invalid"),
    ];
    for is_a_bundle in [false, true] {
        let image = signed(&registry, sound, is_a_bundle);
        let refused = faulty.map(|(making, cause)| (signed(&registry, making, is_a_bundle), cause));
        for name in ["fields", "regex", "cel"] {
            assert_eq!(server.pinned(name, &image), image);
            refused.iter().for_each(|(image, cause)| server.assert_refuses(name, image, cause));
        }
        // The built-in root knows none of the tests' keys.
        server.assert_refuses("public", &image, "a signature cannot be trusted");
    }
}

#[test]
fn an_attestor_can_test_extensions_and_do_without_the_log_of_certificates() {
    let (registry, sigstore, unknown_log) = (Registry::start().unwrap(), Sigstore::new(), Key::new());
    let policy = |name: &str, extensions: Value| {
        let keyless = json!({"additionalExtensions": extensions, "ctlog": {"ignoreSCT": true}});
        with_root(trusting(name, json!({"keyless": keyless})), &sigstore)
    };
    let policies = [
        policy("heads", json!({"1.3.6.1.4.1.57264.1.6": "refs/heads/*"})),
        policy("tags", json!({"githubWorkflowRef": "refs/tags/*"})),
    ];
    let server = serving(&policies, &OPEN);
    let image = signed(&registry, Making { certificate_log: &unknown_log, ..sound(&sigstore) }, false);
    server.pinned("heads", &image);
    server.assert_refuses("tags", &image, "another githubWorkflowRef, `refs/heads/main`");
}

#[test]
fn a_signature_with_a_key_needs_the_entry_that_is_its_own() {
    let (registry, log) = (Registry::start().unwrap(), Key::new());
    let (key, store) = (registry.generate_key("own").unwrap(), Store(&registry, "app"));
    let entry = Entry { log: &log, time: ISSUED, verifier: &key };
    let [two, three] = [2, 3].map(|version| {
        let digest = registry.push(&format!("app:{version}"), "").unwrap();
        registry.sign(version, "own", &format!("app:{version}"), "").unwrap();
        digest
    });
    let tag = tag_of(&two, ".sig");
    let (mut layer, mut bundle) =
        (store.get(&format!("manifests/{tag}"))["layers"][0].take(), store.bundle(&three));
    let payload = store.get(&format!("blobs/{}", layer["digest"].as_str().unwrap())).to_string();
    let signature = layer["annotations"]["dev.cosignproject.cosign/signature"].as_str().unwrap().to_owned();
    let mut log_as = |signature_of_two: &str, signature_of_three: Value| {
        layer["annotations"]["dev.sigstore.cosign/bundle"] =
            entry.for_payload(&payload, signature_of_two).to_string().into();
        store.put_layer(&tag, layer.clone());
        let mut envelope = bundle["dsseEnvelope"].clone();
        json_patch::merge(&mut envelope, &signature_of_three);
        bundle["verificationMaterial"]["tlogEntries"] = json!([entry.for_envelope(&envelope)]);
        store.put_bundle(&three, &bundle);
    };
    let attestor = |log: &Key| json!({"keys": {"publicKeys": key, "rekor": {"pubkey": log.public()}}});
    let policy =
        |name, log| verifying(name, json!({"attestors": [{"entries": [attestor(log)]}], "useCache": false}));
    let unknown_log = Key::new();
    let server = serving(&[policy("own", &log), policy("other", &unknown_log)], &OPEN);
    let images = [2, 3].map(|version| format!("{}/app:{version}", registry.host));

    log_as(&signature, json!({}));
    for image in &images {
        server.pinned("own", image);
        server.assert_refuses("other", image, "unknown");
    }
    let another = encode_block(&log.sign(b"another"));
    log_as(&another, json!({"signatures": [{"sig": another}]}));
    images.iter().for_each(|image| server.assert_refuses("own", image, "does not match"));
}
