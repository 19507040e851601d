//! What is checked of an attestor when its policy is loaded.

use stile_engine::model::{
    Attestor, Class, Identity, LookedUp, Signer, StrongHash, is_dns_subdomain, pem_blocks,
};
use stile_engine::step::Compiler;
use stile_lang::go_regex;
use stile_lang::x509::is_public_key;

use crate::Findings;

const KEY_START: &str = "-----BEGIN PUBLIC KEY-----";
const KEY_END: &str = "-----END PUBLIC KEY-----";

/// A text, unless it is empty. Go writes some fields as empty when they are not set.
pub fn given(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.is_empty())
}

/// The signer that cosign's reference to a key stands for. Any text but `k8s://NAMESPACE/NAME` is taken for PEM.
pub fn key_signer(text: &str) -> Signer {
    match text.trim().strip_prefix("k8s://").and_then(|rest| rest.split_once('/')) {
        Some((namespace, name)) => Signer::Secret { namespace: namespace.to_owned(), name: name.to_owned() },
        None => Signer::Key(text.to_owned()),
    }
}

/// One attestor for each key, if this one has several.
pub fn each_key(attestor: Attestor) -> Vec<Attestor> {
    let Signer::Key(keys) = &attestor.signer else { return vec![attestor] };
    let keys = pem_blocks(keys, "PUBLIC KEY");
    if keys.len() < 2 {
        return vec![attestor];
    }
    // A clone of the whole would copy all the keys for each.
    let rest = Attestor { signer: Signer::Key(String::new()), ..attestor };
    let with = |base64| Attestor {
        signer: Signer::Key(format!("{KEY_START}\n{base64}\n{KEY_END}")),
        ..rest.clone()
    };
    keys.into_iter().map(with).collect()
}

/// Refuses an attestor that could verify nothing, or that anybody could be. `is_open` says whether a text has variables,
/// so that nothing can be told of it yet.
pub fn check_attestor(attestor: &Attestor, is_open: fn(&str) -> bool, field: &str, findings: &mut Findings) {
    match &attestor.signer {
        Signer::Key(text) if is_open(text) => {}
        // The attestor fails, but the rest of its set may be enough.
        Signer::Key(text) if text.contains(KEY_START) => {
            if let Some(position) = pem_blocks(text, "PUBLIC KEY").iter().position(|key| !is_public_key(key))
            {
                findings
                    .warn(field, format!("its key number {} is damaged, and verifies nothing", position + 1));
            }
        }
        Signer::Key(text) if text.contains("://") => {
            let message =
                "Stile cannot use a key in a KMS; export the public key, and give it in PEM or in a Secret";
            findings.error_of(Class::Unsupported, field, message);
        }
        Signer::Key(_) => findings.error(field, format!("needs a key in PEM, which starts with {KEY_START}")),
        Signer::Secret { namespace, name } => {
            if ![namespace, name].into_iter().all(|it| is_open(it) || is_dns_subdomain(it)) {
                findings.error(field, "needs the namespace and the name of a Secret");
            }
        }
        Signer::Keyless { identities, roots } => {
            if identities.is_empty() || roots.is_none() && identities.iter().any(is_anybody) {
                findings.error(field, "needs a subject, since anybody can get a certificate");
            }
            let regexes = identities.iter().flat_map(|it| it.subject_regex.iter().chain(&it.issuer_regex));
            for regex in regexes.filter(|regex| !is_open(regex)) {
                findings.accept(field, go_regex::compile(regex).map_err(|error| error.message));
            }
        }
    }
}

fn is_anybody(identity: &Identity) -> bool {
    identity.subject.is_none() && identity.subject_regex.is_none() && identity.extensions.is_empty()
}

/// Refuses the name of a hash that no signature is checked with.
pub fn check_hash(name: &Option<String>, field: String, findings: &mut Findings) {
    if given(name).is_some_and(|name| !matches!(name.as_str(), "sha256" | "sha384" | "sha512")) {
        findings.error_of(Class::Unsupported, field, "Stile can check only sha256, sha384 and sha512");
    }
}

/// The hash that a name insists on. `sha256` insists on none: Kyverno's CRD fills it in, while cosign 3 takes a longer
/// hash for a larger key.
pub fn strong_hash(name: &Option<String>) -> Option<StrongHash> {
    match name.as_deref()? {
        "sha384" => Some(StrongHash::Sha384),
        "sha512" => Some(StrongHash::Sha512),
        _ => None,
    }
}

/// Tells the compiler that the attestor's Secret is read, if it has one.
pub fn note_attestor(attestor: &Attestor, compiler: &mut Compiler) {
    compiler
        .looked_up
        .extend(matches!(attestor.signer, Signer::Secret { .. }).then(|| LookedUp::core("Secret")));
}
