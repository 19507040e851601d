//! Whether signatures that are genuine are also what an attestor wants.

use std::collections::BTreeMap;

use serde_json::Value;
use stile_engine::model::{Attestor, Claim, Identity, Signer, Signing, matches_glob};
use stile_lang::{Budget, go_regex};

/// How many reasons a failure lists.
const MAX_REASONS: usize = 3;

/// What a genuine signature of an image says.
#[derive(Clone, Debug)]
pub struct Signed {
    /// Whom its certificate is for. None if it was made with the attestor's key.
    pub certified: Option<Certified>,
    /// The map of annotations that was signed along with the digest.
    pub annotations: Value,
    /// The statement, if an attestation is asked for.
    pub statement: Option<Value>,
}

/// Whom a certificate is for.
#[derive(Clone, Debug)]
pub struct Certified {
    /// The e-mail address or the URI.
    pub subject: String,
    /// The OIDC issuer.
    pub issuer: String,
    /// Those of [`CERTIFICATE_EXTENSIONS`](stile_engine::model::CERTIFICATE_EXTENSIONS) that it has.
    pub extensions: BTreeMap<String, String>,
}

/// The list of the statements that the attestor has signed, or why none of the signatures is theirs. Each of `found` is
/// a genuine signature, or the reason why one is not.
pub fn accept(signing: &Signing, found: &[Result<Signed, String>]) -> Result<Value, String> {
    let (mut accepted, mut reasons) = (Vec::new(), Vec::new());
    for signed in found {
        match signed.as_ref().map_err(String::clone).and_then(|it| check(&signing.attestor, it).map(|()| it))
        {
            Ok(signed) => accepted.push(signed),
            Err(reason) if reasons.len() < MAX_REASONS && !reasons.contains(&reason) => reasons.push(reason),
            Err(_) => {}
        }
    }
    match &signing.claim {
        _ if !accepted.is_empty() => Ok(accepted.into_iter().filter_map(|it| it.statement.clone()).collect()),
        _ if !reasons.is_empty() => Err(reasons.join(", and ")),
        Claim::Attestation(of_type) => Err(format!("it has no attestation of the type {of_type}")),
        Claim::Signature | Claim::SignatureOrBundle => Err("it has no signature".to_owned()),
    }
}

fn check(attestor: &Attestor, signed: &Signed) -> Result<(), String> {
    if let Signer::Keyless { identities, .. } = &attestor.signer {
        let certified = signed.certified.as_ref().ok_or("a signature has no certificate")?;
        let mut verdicts = identities.iter().map(|identity| check_identity(identity, certified));
        let first = verdicts.next().unwrap_or(Err("the attestor names nobody".to_owned()));
        verdicts.fold(first, Result::or)?;
    }
    for (key, wanted) in &attestor.annotations {
        if signed.annotations.get(key).and_then(Value::as_str) != Some(wanted) {
            return Err(format!("a signature lacks the annotation {key}={wanted}"));
        }
    }
    Ok(())
}

fn check_identity(identity: &Identity, certified: &Certified) -> Result<(), String> {
    let (budget, Certified { subject, issuer, extensions }) = (&Budget::default(), certified);
    let fits = |pattern: &String, text: &str| matches_glob(pattern, text, budget) == Ok(true);
    let finds = |regex: &String, text: &str| {
        go_regex::compile_metered(regex, budget).is_ok_and(|regex| regex.is_match(text, budget) == Ok(true))
    };
    let is_the_subject = identity.subject.iter().any(|it| fits(it, subject))
        || identity.subject_regex.iter().any(|it| finds(it, subject))
        || identity.subject.is_none() && identity.subject_regex.is_none();
    if !is_the_subject {
        return Err(format!("a signature is by another subject, {subject}"));
    }
    if !(identity.issuer.iter().all(|it| fits(it, issuer))
        && identity.issuer_regex.iter().all(|it| finds(it, issuer)))
    {
        return Err(format!("a signature is from another issuer, {issuer}"));
    }
    for (name, wanted) in &identity.extensions {
        let found = extensions.get(name).map_or("", String::as_str);
        if !fits(wanted, found) {
            return Err(format!("a signature has another {name}, `{found}`"));
        }
    }
    Ok(())
}
