//! Finds the key of an attestor that a signature was made with.

use openssl::hash::MessageDigest;
use openssl::pkey::PKey;
use openssl::sign::Verifier;
use sigstore_verify::crypto::{SigningScheme, VerificationKey, validate_raw_public_key, verify_signature};
use sigstore_verify::types::DerPublicKey;
use stile_engine::model::StrongHash;

use super::envelope::Envelope;
use super::trust::public_keys;

/// Why a signature is not that of an attestor who is known by a key.
pub const NOT_BY_THE_KEY: &str = "a signature is by another key, or what it signs was changed";

/// The key that has signed, of those in a text in PEM. A Secret holds two while one replaces the other.
pub(super) fn signing_key(
    pem: &str,
    hash: Option<StrongHash>,
    envelope: &Envelope,
) -> Result<DerPublicKey, String> {
    let verdicts = public_keys(pem)?.into_iter().map(|key| check(&key, hash, envelope).map(|()| key));
    verdicts.reduce(Result::or).unwrap_or_else(|| Err(NOT_BY_THE_KEY.to_owned()))
}

fn check(key: &DerPublicKey, hash: Option<StrongHash>, envelope: &Envelope) -> Result<(), String> {
    match (has_signed(key, hash, envelope), hash) {
        (Some(true), _) => Ok(()),
        (Some(false), None) => Err(NOT_BY_THE_KEY.to_owned()),
        (Some(false), Some(_)) => {
            Err(format!("{NOT_BY_THE_KEY}, or it is over another hash than the policy names"))
        }
        (None, _) => Err("a public key of the policy cannot be used".to_owned()),
    }
}

/// Cosign 2 does not record how it has signed, so each way is tried that the attestor allows. None if the key cannot
/// be used.
fn has_signed(key: &DerPublicKey, hash: Option<StrongHash>, envelope: &Envelope) -> Option<bool> {
    let Envelope { signed, signature, .. } = envelope;
    let parsed = VerificationKey::from_spki(key).ok()?;
    // OpenSSL would also take a weak key, or a second spelling of one, which would then count as another signer.
    validate_raw_public_key(parsed.scheme(), parsed.as_bytes()).ok()?;
    if parsed.scheme() == SigningScheme::Ed25519 {
        // Cosign 2.6 and 3 sign a hash of the text with such a key, where the plain algorithm signs the text.
        let schemes = [SigningScheme::Ed25519, SigningScheme::Ed25519Ph];
        return Some(
            schemes.into_iter().any(|scheme| verify_signature(key, signed, signature, scheme).is_ok()),
        );
    }
    // This goes to OpenSSL, since `sigstore-verify` has no scheme for some pairs, such as P-256 with SHA-512.
    let key = PKey::public_key_from_der(key.as_bytes()).ok()?;
    let hashes = match hash {
        Some(StrongHash::Sha384) => vec![MessageDigest::sha384()],
        Some(StrongHash::Sha512) => vec![MessageDigest::sha512()],
        None => vec![MessageDigest::sha256(), MessageDigest::sha384(), MessageDigest::sha512()],
    };
    let verify = |hash| Verifier::new(hash, &key)?.verify_oneshot(signature.as_bytes(), signed);
    Some(hashes.into_iter().any(|hash| matches!(verify(hash), Ok(true))))
}
