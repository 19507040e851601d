//! What one of the `entries` of `attestors` means. It is read when the policy is loaded, for the sake of its errors, and
//! again whenever its variables have been filled in.

use std::collections::BTreeMap;

use stile_api::kyverno::{self, CertificateLog, KeyAttestor, KeylessAttestor, Rekor};
use stile_dialect::images::{given, key_signer, strong_hash};
use stile_engine::model::{Attestor, CERTIFICATE_EXTENSIONS, Identity, Log, Signer};

/// What the OIDs of a certificate's extensions start with. The rest counts from 1.
const OID_START: &str = "1.3.6.1.4.1.57264.1.";

pub(crate) fn read(written: &kyverno::Attestor) -> Result<Attestor, String> {
    let (signer, rekor, ctlog) = match (&written.keys, &written.keyless, &written.attestor) {
        (Some(keys), None, None) => (by_key(keys)?, &keys.rekor, &keys.ctlog),
        (None, Some(keyless), None) => (by_certificate(keyless)?, &keyless.rekor, &keyless.ctlog),
        _ => return Err("needs exactly one of keys, keyless and attestor".to_owned()),
    };
    let of_signatures = |it: &Rekor| Log { is_ignored: it.ignore_tlog == Some(true), key: given(&it.pubkey) };
    let of_certificates =
        |it: &CertificateLog| Log { is_ignored: it.ignore_sct == Some(true), key: given(&it.pubkey) };
    Ok(Attestor {
        signer,
        hash: written.keys.as_ref().and_then(|keys| {
            strong_hash(&keys.signature_algorithm).or(strong_hash(&written.signature_algorithm))
        }),
        annotations: written.annotations.clone(),
        repository: given(&written.repository),
        signature_log: rekor.as_ref().map(of_signatures).unwrap_or_default(),
        certificate_log: ctlog.as_ref().map(of_certificates).unwrap_or_default(),
    })
}

fn by_key(keys: &KeyAttestor) -> Result<Signer, String> {
    let of_secret = |it: &kyverno::SecretReference| Signer::Secret {
        namespace: it.namespace.clone(),
        name: it.name.clone(),
    };
    let of_text = |text| given(text).map(|text| key_signer(&text));
    let signer = of_text(&keys.public_keys).or(keys.secret.as_ref().map(of_secret)).or(of_text(&keys.kms));
    signer.ok_or_else(|| "needs one of publicKeys and secret in its keys, and not an empty one".to_owned())
}

/// A text that a variable has left empty still counts, so that it fits nobody rather than anybody.
fn by_certificate(keyless: &KeylessAttestor) -> Result<Signer, String> {
    if [&keyless.subject_reg_exp, &keyless.issuer_reg_exp].contains(&&Some(String::new())) {
        return Err("has a regex that is empty".to_owned());
    }
    let identity = Identity {
        subject: keyless.subject.clone(),
        subject_regex: keyless.subject_reg_exp.clone(),
        issuer: keyless.issuer.clone(),
        issuer_regex: keyless.issuer_reg_exp.clone(),
        extensions: extensions(&keyless.additional_extensions)?,
    };
    Ok(Signer::Keyless { identities: vec![identity], roots: keyless.roots.clone() })
}

/// The extensions by their names. Each may also be given by its OID.
fn extensions(written: &BTreeMap<String, String>) -> Result<BTreeMap<String, String>, String> {
    let named = |(key, value): (&String, &String)| {
        let mut known = CERTIFICATE_EXTENSIONS.into_iter().zip(1..);
        let found = known.find(|(name, number)| key == name || *key == format!("{OID_START}{number}"));
        let unknown =
            || format!("has the extension {key}, which is none of {}", CERTIFICATE_EXTENSIONS.join(", "));
        Ok((found.ok_or_else(unknown)?.0.to_owned(), value.clone()))
    };
    written.iter().map(named).collect()
}
