//! The authorities and the logs that an attestor trusts.

use base64::prelude::*;
use openssl::sha::sha256;
use serde_json::{Map, Value, json};
use sigstore_verify::Verifier;
use sigstore_verify::trust_root::SIGSTORE_PRODUCTION_TRUSTED_ROOT;
use sigstore_verify::types::DerPublicKey;
use stile_engine::model::{Attestor, Signer, pem_blocks};

/// A verifier that trusts a root, by default that of Sigstore's public services, but for the parts that the attestor
/// replaces.
pub(super) fn verifier(attestor: &Attestor, trusted_root: Option<&str>) -> Result<Verifier, String> {
    let unusable = |error: &dyn std::fmt::Display| format!("the trusted root cannot be used: {error}");
    let text = trusted_root.unwrap_or(SIGSTORE_PRODUCTION_TRUSTED_ROOT);
    let mut root: Map<String, Value> = serde_json::from_str(text).map_err(|error| unusable(&error))?;
    for (list, log) in [("tlogs", &attestor.signature_log), ("ctlogs", &attestor.certificate_log)] {
        if let Some(key) = &log.key {
            root.insert(list.to_owned(), public_keys(key)?.iter().map(log_with).collect());
        }
    }
    if let Signer::Keyless { roots: Some(roots), .. } = &attestor.signer {
        let authority = json!({"uri": "", "certChain": {"certificates": certificates(roots)}});
        root.insert("certificateAuthorities".to_owned(), json!([authority]));
    }
    let root = serde_json::from_value(root.into()).map_err(|error| unusable(&error))?;
    Verifier::new(&root).map_err(|error| unusable(&error))
}

fn log_with(key: &DerPublicKey) -> Value {
    json!({
        "baseUrl": "",
        "hashAlgorithm": "SHA2_256",
        "publicKey": {"rawBytes": key, "keyDetails": "PUBLIC_KEY_DETAILS_UNSPECIFIED"},
        "logId": {"keyId": BASE64_STANDARD.encode(sha256(key.as_bytes()))},
    })
}

/// The keys in a text in PEM, which must have one. A damaged one is left out, so nothing is trusted for it.
pub(super) fn public_keys(pem: &str) -> Result<Vec<DerPublicKey>, String> {
    let blocks = pem_blocks(pem, "PUBLIC KEY");
    let keys = Vec::from_iter(blocks.iter().filter_map(|key| DerPublicKey::from_base64(key).ok()));
    if keys.is_empty() {
        return Err("a public key of the policy, or of its Secret, is not in PEM".to_owned());
    }
    Ok(keys)
}

/// The certificates in a text in PEM, as Sigstore's documents list them.
pub(super) fn certificates(pem: &str) -> Vec<Value> {
    pem_blocks(pem, "CERTIFICATE").into_iter().map(|certificate| json!({"rawBytes": certificate})).collect()
}
