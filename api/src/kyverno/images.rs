//! Checks of the signatures and the attestations of images.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Conditions, Deny, FailureAction, RegistryCredentials};
use crate::any_json;

/// What is required of some images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageVerification {
    /// The images that it is for, where * stands for any text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub image_references: Vec<String>,

    /// Those of them that it is not for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skip_image_references: Vec<String>,

    /// Enforce denies the request, and Audit only records the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_action: Option<FailureAction>,

    /// What counts as a signature. The default is Cosign.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<VerificationType>,

    /// Who must have signed. Every set must hold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attestors: Vec<AttestorSet>,

    /// What must have been attested.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attestations: Vec<Attestation>,

    /// Conditions on the attestations that have names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validate: Option<ImageValidation>,

    /// Where the signatures are, if not beside the image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,

    /// Whether the digest is written after the tag. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutate_digest: Option<bool>,

    /// Whether an image must have a digest. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify_digest: Option<bool>,

    /// Whether an image fails if no attestor of the rule is for it. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,

    /// Whether a verified digest is remembered for an hour. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub use_cache: Option<bool>,

    /// How to log in to registries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_registry_credentials: Option<RegistryCredentials>,

    /// The annotations for each attestor that names none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,

    /// Kept, but Stile always looks among the referrers too.
    #[serde(rename = "cosignOCI11", default, skip_serializing_if = "Option::is_none")]
    pub cosign_oci11: Option<bool>,

    /// The old form of one of imageReferences.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image: Option<String>,

    /// The old form of an attestor with publicKeys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,

    /// The old form of a keyless attestor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,

    /// The subject for issuer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,

    /// The roots for each keyless attestor that names none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roots: Option<String>,

    /// The extensions for issuer.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub additional_extensions: BTreeMap<String, String>,
}

/// What counts as a signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum VerificationType {
    /// What `cosign sign` makes, in version 2 or 3.
    Cosign,
    /// That, or any attestation in a Sigstore bundle.
    SigstoreBundle,
    /// Stile cannot run this, so a policy that has it is invalid.
    Notary,
}

/// Attestors, of which some number must have signed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AttestorSet {
    /// How many must have signed. The default is all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u32>,

    /// The attestors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entries: Vec<Attestor>,
}

/// One of keys, keyless and attestor.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attestor {
    /// Public keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keys: Option<KeyAttestor>,

    /// An identity that a certificate vouches for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyless: Option<KeylessAttestor>,

    /// A nested set, with count and entries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub attestor: Option<Value>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub certificates: Option<Value>,

    /// What the signature must be annotated with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,

    /// Where the signatures are, if not beside the image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,

    /// With sha384 or sha512, the hash that a key's signature must be over. The default, sha256, takes any of the three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature_algorithm: Option<String>,
}

/// One of publicKeys and secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeyAttestor {
    /// Keys in PEM, of which each counts as an entry, or k8s://NAMESPACE/NAME for a Secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub public_keys: Option<String>,

    /// A Secret that has the key under cosign.pub.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<SecretReference>,

    /// Stile can use no KMS, so this may only be k8s://NAMESPACE/NAME.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kms: Option<String>,

    /// The old place of the attestor's signatureAlgorithm.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature_algorithm: Option<String>,

    /// The transparency log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rekor: Option<Rekor>,

    /// The log of certificates, which has no bearing on a key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ctlog: Option<CertificateLog>,
}

/// Names a Secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SecretReference {
    /// Its name.
    pub name: String,

    /// Its namespace.
    pub namespace: String,
}

/// An identity that a certificate vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeylessAttestor {
    /// The e-mail address or the URI of the signer, where * stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,

    /// A regex that finds a match in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject_reg_exp: Option<String>,

    /// The OIDC issuer, where * stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,

    /// A regex that finds a match in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer_reg_exp: Option<String>,

    /// The values of the certificate's extensions, where * stands for any text.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub additional_extensions: BTreeMap<String, String>,

    /// The only authorities to trust, in PEM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roots: Option<String>,

    /// The transparency log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rekor: Option<Rekor>,

    /// The log of certificates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ctlog: Option<CertificateLog>,
}

/// A transparency log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rekor {
    /// Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,

    /// The log's key in PEM, if that is not in the trusted root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pubkey: Option<String>,

    /// Whether a signature needs no entry in the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignore_tlog: Option<bool>,
}

/// A log of certificates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CertificateLog {
    /// The log's key in PEM, if that is not in the trusted root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pubkey: Option<String>,

    /// Whether a certificate needs no timestamp of the log.
    #[serde(rename = "ignoreSCT", default, skip_serializing_if = "Option::is_none")]
    pub ignore_sct: Option<bool>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tsa_cert_chain: Option<String>,
}

/// A signed statement about an image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Attestation {
    /// The name by which validate reads its predicate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,

    /// Its predicateType.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<String>,

    /// The old form of type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicate_type: Option<String>,

    /// Who must have signed it. The default is the attestors of the image.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attestors: Vec<AttestorSet>,

    /// What must hold of every such statement. The fields of its predicate are variables.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Conditions>,
}

/// Conditions on several attestations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageValidation {
    /// Why the image fails. It may have variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,

    /// Conditions under which it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deny: Option<Deny>,
}

/// Where the objects of a kind name images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageExtractor {
    /// Keys with slashes between them, where * stands for every item.
    pub path: String,

    /// The key of the image in what path leads to. The default is the last key of path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,

    /// An expression that makes a reference of that text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jmes_path: Option<String>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}
