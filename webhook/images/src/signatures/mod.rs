//! Verifies the signatures and the attestations of an image. `envelope` reads one, this module proves that it is genuine
//! and for the image, and `acceptance` compares it with what the attestor wants.

mod acceptance;
mod envelope;
mod keys;
mod provider;
mod trust;

use std::sync::OnceLock;

use serde_json::Value;
use sigstore_verify::types::{Artifact, Sha256Hash};
use sigstore_verify::{
    Policy, PublicKeyVerificationPolicy, VerificationPolicy, VerificationResult, Verifier,
};
use stile_engine::model::{CERTIFICATE_EXTENSIONS, Claim, Signer, Signing, items, member};
use stile_lang::text::shortened;

use crate::{Descriptor, Digest, Manifest};
use envelope::{Envelope, Format};

pub use acceptance::{Certified, Signatory, Signed, accept};
pub use keys::NOT_BY_THE_KEY;

/// The `predicateType` of what `cosign sign` makes from version 3 on.
const COSIGN_SIGNATURE: &str = "https://sigstore.dev/cosign/sign/v1";
/// The most bytes of a message of `sigstore-verify`, which may quote what it was given.
const MAX_CAUSE_BYTES: usize = 300;

/// The search for one attestor's signatures of one digest.
pub struct Verification {
    signing: Signing,
    digest: Digest,
    trusted_root: Option<String>,
    /// It is made when a certificate or a log entry is first to be verified.
    verifier: OnceLock<Result<Verifier, String>>,
}

impl Verification {
    /// Starts one. The attestor's Secret must have been replaced by its key.
    pub fn new(signing: Signing, digest: Digest, trusted_root: Option<String>) -> Self {
        provider::install();
        Self { signing, digest, trusted_root, verifier: OnceLock::new() }
    }

    /// The tag under which cosign 2 keeps what is searched for.
    pub fn tag(&self) -> String {
        let suffix = if matches!(self.signing.claim, Claim::Attestation(_)) { "att" } else { "sig" };
        format!("{}.{suffix}", self.digest.as_tag())
    }

    /// Whether an entry in the list of the image's referrers may be a signature. Where a registry has no API for that
    /// list, cosign gives its entries the type of an empty config.
    pub fn may_refer_to_signatures(referrer: &Descriptor) -> bool {
        let starts =
            ["application/vnd.dev.sigstore.", "application/vnd.dev.cosign.", "application/vnd.oci.empty."];
        referrer.artifact_type.as_ref().is_none_or(|it| starts.iter().any(|start| it.starts_with(start)))
    }

    /// The layers of a manifest that are worth fetching. What they say of their type is only a hint.
    pub fn candidates(&self, manifest: Manifest) -> Vec<Descriptor> {
        let of_all =
            manifest.annotations.as_ref().and_then(|all| all.get("dev.sigstore.bundle.predicateType"));
        let mut layers = manifest.layers.unwrap_or_default();
        layers.retain(|layer| {
            let of_type = layer.annotation("predicateType").or(of_all.map(String::as_str));
            Format::of(layer).is_some_and(|format| self.wants(format, of_type))
        });
        layers
    }

    /// What a layer says, or why that is not to be believed. None if it is not what is searched for.
    pub fn verify(&self, layer: &Descriptor, bytes: &[u8]) -> Option<Result<Signed, String>> {
        let format = Format::of(layer)?;
        let envelope = match Envelope::read(format, layer, bytes) {
            Ok(envelope) => envelope,
            Err(cause) => return Some(Err(cause)),
        };
        let of_type = member(&envelope.document, "predicateType").as_str().unwrap_or_default();
        self.wants(format, Some(of_type)).then(|| {
            let annotations = self.annotations(format, &envelope.document)?.clone();
            let by = self.authenticate(format, &envelope)?;
            let statement = matches!(self.signing.claim, Claim::Attestation(_)).then_some(envelope.document);
            Ok(Signed { by, annotations, statement })
        })
    }

    fn wants(&self, format: Format, predicate_type: Option<&str>) -> bool {
        let is = |wanted: &str| predicate_type.is_none_or(|it| it == wanted);
        match (&self.signing.claim, format) {
            (Claim::Attestation(wanted), _) => format != Format::Payload && is(wanted),
            (_, Format::Payload) | (Claim::SignatureOrBundle, Format::Bundle) => true,
            (Claim::Signature, Format::Bundle) => is(COSIGN_SIGNATURE),
            (_, Format::Statement) => false,
        }
    }

    /// The annotations that a document has for the image. One that does not name its digest is an error.
    fn annotations<'d>(&self, format: Format, document: &'d Value) -> Result<&'d Value, String> {
        let (algorithm, hash) = self.digest.parts();
        let annotations = if format == Format::Payload {
            let named = document.pointer("/critical/image/docker-manifest-digest").and_then(Value::as_str);
            (named == Some(&self.digest.to_string())).then(|| member(document, "optional"))
        } else {
            let mut subjects = items(member(document, "subject")).iter();
            subjects
                .find(|it| member(member(it, "digest"), algorithm) == hash)
                .map(|it| member(it, "annotations"))
        };
        annotations.ok_or_else(|| "a signature is for another digest".to_owned())
    }

    /// Proves that a signature is genuine, and gives who has made it.
    fn authenticate(&self, format: Format, envelope: &Envelope) -> Result<Signatory, String> {
        let attestor = &self.signing.attestor;
        if let Signer::Key(pem) = &attestor.signer {
            let key = keys::signing_key(pem, attestor.hash, envelope)?;
            let signatory = Signatory::Key(key.to_base64());
            if !attestor.signature_log.is_ignored {
                self.verify_bundle(format, envelope, &PublicKeyVerificationPolicy::new(key))?;
            }
            return Ok(signatory);
        }
        if !envelope.has_a_certificate() {
            return Err("a signature has no certificate".to_owned());
        }
        // The identity is compared afterwards, since an attestor's may have wildcards.
        let mut policy = VerificationPolicy::any_identity();
        if attestor.signature_log.is_ignored {
            policy = policy.skip_tlog_unsafe();
        }
        if attestor.certificate_log.is_ignored {
            policy = policy.skip_sct();
        }
        certified(&self.verify_bundle(format, envelope, &policy)?).map(Signatory::Certified)
    }

    fn verify_bundle(
        &self,
        format: Format,
        envelope: &Envelope,
        policy: &dyn Policy,
    ) -> Result<VerificationResult, String> {
        if !envelope.has_a_log_entry() && !self.signing.attestor.signature_log.is_ignored {
            return Err("a signature has no entry of a transparency log".to_owned());
        }
        let artifact = match format {
            Format::Payload => Artifact::from_blob(&envelope.signed),
            _ => Sha256Hash::from_hex(self.digest.parts().1).map_err(|_| "its digest is not SHA-256")?.into(),
        };
        let make = || trust::verifier(&self.signing.attestor, self.trusted_root.as_deref());
        let verifier = self.verifier.get_or_init(make).as_ref().map_err(String::clone)?;
        verifier.verify(artifact, &envelope.to_bundle()?, policy).map_err(|error| {
            format!("a signature cannot be trusted: {}", shortened(&error.to_string(), MAX_CAUSE_BYTES))
        })
    }
}

fn certified(result: &VerificationResult) -> Result<Certified, String> {
    let certificate = result.certificate().filter(|_| result.certificate_verified());
    let (certificate, subject) =
        certificate.zip(result.identity()).ok_or("a certificate names no e-mail address and no URI")?;
    let github = &certificate.ci_claims.deprecated_github;
    let values = [
        &certificate.issuer,
        &github.workflow_trigger,
        &github.workflow_sha,
        &github.workflow_name,
        &github.workflow_repository,
        &github.workflow_ref,
    ];
    let named = CERTIFICATE_EXTENSIONS.into_iter().zip(values);
    Ok(Certified {
        subject: subject.to_string(),
        issuer: certificate.issuer.clone().unwrap_or_default(),
        extensions: named.filter_map(|(name, value)| Some((name.to_owned(), value.clone()?))).collect(),
    })
}
