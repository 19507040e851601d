//! One signature as a registry stores it. Cosign 2 keeps its parts in a layer and that layer's annotations, and cosign 3
//! in a Sigstore bundle. Both are read into the parts of a bundle.

use base64::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use sigstore_verify::types::{
    Bundle, DsseEnvelope, MediaType, MessageSignature, Sha256Hash, SignatureBytes, SignatureContent,
};
use stile_engine::model::{items, member};

use super::trust::certificates;
use crate::{Descriptor, document};

const IN_TOTO: &str = "application/vnd.in-toto+json";

/// How a layer holds a signature.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    /// The layer is a payload that names the image, and the signature is in an annotation.
    Payload,
    /// The layer is an envelope with a statement and its signature.
    Statement,
    /// The layer is a bundle, which holds such an envelope.
    Bundle,
}

impl Format {
    pub(super) fn of(layer: &Descriptor) -> Option<Self> {
        match layer.media_type.as_deref()? {
            "application/vnd.dev.cosign.simplesigning.v1+json" => Some(Self::Payload),
            "application/vnd.dsse.envelope.v1+json" => Some(Self::Statement),
            other => other.starts_with("application/vnd.dev.sigstore.bundle").then_some(Self::Bundle),
        }
    }
}

/// A signature, of which nothing has been verified.
pub(super) struct Envelope {
    /// The payload or the statement.
    pub(super) document: Value,
    /// The bytes that the signature is over. They hold the document.
    pub(super) signed: Vec<u8>,
    pub(super) signature: SignatureBytes,
    content: SignatureContent,
    /// The certificate, and the entries of logs. It is read only if it is needed.
    material: Value,
    media_type: MediaType,
}

impl Envelope {
    pub(super) fn read(format: Format, layer: &Descriptor, bytes: &[u8]) -> Result<Self, String> {
        let stored = document(bytes, "a signature")?;
        match format {
            Format::Payload => {
                let signature = layer.annotation("dev.cosignproject.cosign/signature");
                let signature =
                    signature.and_then(|it| SignatureBytes::from_base64(it).ok()).ok_or_else(malformed)?;
                Ok(Self {
                    document: stored,
                    signed: bytes.to_vec(),
                    content: SignatureContent::MessageSignature(MessageSignature::new(signature.clone())),
                    signature,
                    material: material_in(layer),
                    media_type: MediaType::Bundle0_1,
                })
            }
            Format::Statement => Self::of_statement(&stored, material_in(layer), MediaType::Bundle0_1),
            Format::Bundle => {
                let media_type =
                    MediaType::deserialize(member(&stored, "mediaType")).map_err(|_| malformed())?;
                let material = member(&stored, "verificationMaterial").clone();
                Self::of_statement(member(&stored, "dsseEnvelope"), material, media_type)
            }
        }
    }

    fn of_statement(envelope: &Value, material: Value, media_type: MediaType) -> Result<Self, String> {
        let envelope = DsseEnvelope::deserialize(envelope).ok().filter(|it| it.payload_type == IN_TOTO);
        let envelope = envelope.ok_or_else(malformed)?;
        Ok(Self {
            document: document(envelope.payload.as_bytes(), "a statement")?,
            signed: envelope.pae(),
            signature: envelope.signature.sig.clone(),
            content: SignatureContent::DsseEnvelope(envelope),
            material,
            media_type,
        })
    }

    pub(super) fn has_a_log_entry(&self) -> bool {
        !items(member(&self.material, "tlogEntries")).is_empty()
    }

    pub(super) fn has_a_certificate(&self) -> bool {
        ["certificate", "x509CertificateChain"].iter().any(|key| self.material.get(key).is_some())
    }

    pub(super) fn to_bundle(&self) -> Result<Bundle, String> {
        let unreadable = |_| "a signature has a certificate or a log entry that Stile cannot read".to_owned();
        let material = Deserialize::deserialize(&self.material).map_err(unreadable)?;
        Ok(Bundle::new(self.media_type, material, self.content.clone()))
    }
}

fn malformed() -> String {
    "a signature is malformed".to_owned()
}

/// What cosign 2 keeps in the annotations of a layer, as the `verificationMaterial` of a bundle.
fn material_in(layer: &Descriptor) -> Value {
    let entries = Vec::from_iter(layer.annotation("dev.sigstore.cosign/bundle").and_then(log_entry));
    let Some(certificate) = layer.annotation("dev.sigstore.cosign/certificate") else {
        return json!({"publicKey": {}, "tlogEntries": entries});
    };
    let issuers = layer.annotation("dev.sigstore.cosign/chain").unwrap_or_default();
    let chain = [certificates(certificate), certificates(issuers)].concat();
    json!({"x509CertificateChain": {"certificates": chain}, "tlogEntries": entries})
}

/// Rekor's promise to include a signature, as an entry of a bundle.
fn log_entry(annotation: &str) -> Option<Value> {
    let promise = document(annotation.as_bytes(), "").ok()?;
    let entry = |key| promise.get("Payload")?.get(key);
    let body = document(&BASE64_STANDARD.decode(entry("body")?.as_str()?).ok()?, "").ok()?;
    Some(json!({
        "logIndex": entry("logIndex")?.to_string(),
        "logId": {"keyId": Sha256Hash::from_hex(entry("logID")?.as_str()?).ok()?.to_base64()},
        "kindVersion": {"kind": body.get("kind")?, "version": body.get("apiVersion")?},
        "integratedTime": entry("integratedTime")?.to_string(),
        "inclusionPromise": {"signedEntryTimestamp": promise.get("SignedEntryTimestamp")?},
        "canonicalizedBody": entry("body")?,
    }))
}
