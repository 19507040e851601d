//! Who must have signed an image, and what.

use std::collections::BTreeMap;

use serde::Serialize;

/// The extensions of a certificate that an [`Identity`] can test, in the order of their OIDs.
pub const CERTIFICATE_EXTENSIONS: [&str; 6] = [
    "oidcIssuer",
    "githubWorkflowTrigger",
    "githubWorkflowSha",
    "githubWorkflowName",
    "githubWorkflowRepository",
    "githubWorkflowRef",
];

/// That an attestor has signed something about an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signing {
    /// Who has signed.
    pub attestor: Attestor,
    /// What they have signed.
    pub claim: Claim,
    /// Whether the answer to an earlier request will do.
    pub uses_cache: bool,
    /// How many of those who fit the attestor are looked for.
    pub wanted: Search,
}

/// How many signers are looked for. A Secret may have several keys, and a wildcard may fit several subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Search {
    /// The search may end with the first.
    AnySigner,
    /// The first counts for another attestor already.
    EverySigner,
}

/// What is signed about an image.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Claim {
    /// Its digest, as `cosign sign` does it.
    Signature,
    /// That, or any statement in a Sigstore bundle.
    SignatureOrBundle,
    /// A statement with this `predicateType`.
    Attestation(String),
}

/// Somebody who signs images, and what their signatures must come with.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Attestor {
    /// The key or the identity.
    pub signer: Signer,
    /// The only hash that a key's signature may be over. Without one, any of SHA-256, SHA-384 and SHA-512 will do.
    pub hash: Option<StrongHash>,
    /// What must have been signed along with the digest.
    pub annotations: BTreeMap<String, String>,
    /// Where the signatures are, if not beside the image.
    pub repository: Option<String>,
    /// The log that must have the signature.
    pub signature_log: Log,
    /// The log that must have the certificate, if there is one.
    pub certificate_log: Log,
}

/// A hash that an attestor can insist on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum StrongHash {
    /// The hash is SHA-384.
    Sha384,
    /// The hash is SHA-512.
    Sha512,
}

/// How an attestor is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Signer {
    /// By a public key in PEM.
    Key(String),
    /// By the key under `cosign.pub` in a Secret.
    Secret {
        /// The Secret's namespace.
        namespace: String,
        /// The Secret's name.
        name: String,
    },
    /// By a short-lived certificate.
    Keyless {
        /// The certificate must be for one of these.
        identities: Vec<Identity>,
        /// The only authorities to trust, in PEM, if not those of the trusted root.
        roots: Option<String>,
    },
}

/// Whom a certificate is for. What is given must fit, but of the two forms of the subject one is enough.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    /// A wildcard for the e-mail address or the URI.
    pub subject: Option<String>,
    /// A regex that finds a match in the subject.
    pub subject_regex: Option<String>,
    /// A wildcard for the OIDC issuer.
    pub issuer: Option<String>,
    /// A regex that finds a match in the issuer.
    pub issuer_regex: Option<String>,
    /// A wildcard for each of some [`CERTIFICATE_EXTENSIONS`].
    pub extensions: BTreeMap<String, String>,
}

/// A transparency log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    /// Whether no proof is needed that the log has the entry.
    pub is_ignored: bool,
    /// The log's key in PEM, if it is not one of the trusted root.
    pub key: Option<String>,
}

/// The base64 of each block with this label in a text in PEM. YAML may have indented or folded it, which OpenSSL would
/// refuse. What is left of a damaged block counts as one too, so that no key is dropped in silence.
pub fn pem_blocks(pem: &str, label: &str) -> Vec<String> {
    let (start, end) = (format!("-----BEGIN {label}-----"), format!("-----END {label}-----"));
    let remnant = |between: &&str| between.split_whitespace().any(is_part_of_a_key);
    let mut pieces = pem.split(&start);
    let mut blocks = Vec::from_iter(pieces.next().filter(remnant));
    for piece in pieces {
        let (block, after) = piece.split_once(&end).unwrap_or((piece, ""));
        blocks.push(block);
        blocks.extend(Some(after).filter(remnant));
    }
    blocks.into_iter().map(|block| block.split_whitespace().collect()).collect()
}

/// Tells a word of a key, or of a reference to one, from those of a remark between two blocks.
fn is_part_of_a_key(word: &str) -> bool {
    // A line of PEM has 60 characters or more. A long fingerprint is in hexadecimal.
    let is_base64 = word.len() >= 60
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && !word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_base64 || word.ends_with("-BEGIN") || word.ends_with("-END") || word.starts_with("k8s://")
}

impl Signing {
    /// Whether one signature is not enough. Every attestation must meet a rule's conditions.
    pub fn needs_all(&self) -> bool {
        matches!(self.claim, Claim::Attestation(_)) || self.wanted == Search::EverySigner
    }
}

impl Attestor {
    /// About how many bytes the attestor's texts have.
    pub(super) fn bytes(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |text| text.len())
    }
}
