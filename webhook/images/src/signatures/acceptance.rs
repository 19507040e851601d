//! Whether signatures that are genuine are also what an attestor wants.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use stile_engine::model::{Attestor, Claim, Identity, Proven, Signer, Signing, matches_glob};
use stile_lang::{Budget, go_regex};

/// How many reasons a failure lists.
const MAX_REASONS: usize = 3;

/// What a genuine signature of an image says.
#[derive(Clone, Debug)]
pub struct Signed {
    /// Who has made it.
    pub by: Signatory,
    /// The map of annotations that was signed along with the digest.
    pub annotations: Value,
    /// The statement, if an attestation is asked for.
    pub statement: Option<Value>,
}

/// Who has made a signature.
#[derive(Clone, Debug)]
pub enum Signatory {
    /// The holder of this one of the attestor's keys, which is in base64.
    Key(String),
    /// The holder of a certificate.
    Certified(Certified),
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

/// What the attestor's signatures have [proven](Proven), or why none of the signatures is theirs. Each of `found` is a
/// genuine signature, or the reason why one is not.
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
        _ if !accepted.is_empty() => {
            let signers = accepted.iter().map(|it| signer(&signing.attestor, &it.by)).collect();
            Ok(Proven::fact(signers, accepted.into_iter().filter_map(|it| it.statement.clone()).collect()))
        }
        _ if !reasons.is_empty() => Err(reasons.join(", and ")),
        Claim::Attestation(of_type) => Err(format!("it has no attestation of the type {of_type}")),
        Claim::Signature | Claim::SignatureOrBundle => Err("it has no signature".to_owned()),
    }
}

/// Attestors that want other annotations or extensions ask for other approvals, even if one signatory gives both.
fn signer(attestor: &Attestor, by: &Signatory) -> Value {
    let extensions = match &attestor.signer {
        Signer::Keyless { identities, .. } => identities.iter().flat_map(|it| &it.extensions).collect(),
        Signer::Key(_) | Signer::Secret { .. } => Vec::new(),
    };
    let signatory = match by {
        Signatory::Key(key) => json!(key),
        Signatory::Certified(certified) => json!([certified.issuer, certified.subject]),
    };
    json!([signatory, attestor.annotations, extensions])
}

fn check(attestor: &Attestor, signed: &Signed) -> Result<(), String> {
    if let Signer::Keyless { identities, .. } = &attestor.signer {
        let Signatory::Certified(certified) = &signed.by else {
            return Err("a signature has no certificate".to_owned());
        };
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
