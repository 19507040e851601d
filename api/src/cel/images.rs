//! `policies.kyverno.io`: ImageValidatingPolicy and NamespacedImageValidatingPolicy.

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ValidatingSpec, Variable};
use crate::kyverno::RegistryCredentials;
use crate::{PolicyStatus, any_json};

/// The spec of an ImageValidatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "ImageValidatingPolicy",
    shortname = "ivpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "An ImageValidatingPolicy checks images anywhere in the cluster, with CEL.",
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = 1
    ),
    printcolumn(
        name = "Warnings",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Warnings")].message"#,
        priority = 1
    )
)]
#[serde(transparent)]
pub struct ImageValidatingPolicySpec(pub ImageValidatingSpec);

/// The spec of a NamespacedImageValidatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "NamespacedImageValidatingPolicy",
    namespaced,
    shortname = "nivpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A NamespacedImageValidatingPolicy checks images in its own namespace, with CEL.",
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = 1
    ),
    printcolumn(
        name = "Warnings",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Warnings")].message"#,
        priority = 1
    )
)]
#[serde(transparent)]
pub struct NamespacedImageValidatingPolicySpec(pub ImageValidatingSpec);

/// The checks, the images and the requests that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageValidatingSpec {
    /// All that a ValidatingPolicy has.
    #[serde(flatten)]
    pub validating: ValidatingSpec,

    /// The images that the policy is for. The default is all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_image_references: Vec<ImageMatch>,

    /// More members of the variable images. Each expression gives a list of references.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Variable>,

    /// The members of the variable attestors.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attestors: Vec<NamedAttestor>,

    /// The members of the variable attestations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attestations: Vec<NamedAttestation>,

    /// How to log in to registries.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credentials: Option<RegistryCredentials>,

    /// What is required besides the validations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validation_configurations: Option<ImageRequirements>,
}

/// One of glob and expression.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageMatch {
    /// A reference, where * stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub glob: Option<String>,

    /// A test of the reference, which is the variable ref.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,
}

/// What is required of each image that the policy is for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageRequirements {
    /// Whether the digest is written after the tag. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutate_digest: Option<bool>,

    /// Whether it must have a digest. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verify_digest: Option<bool>,

    /// Whether one of the attestors must have signed or attested it. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
}

/// Somebody who signs images.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NamedAttestor {
    /// The name by which expressions read it.
    pub name: String,

    /// A key or an identity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cosign: Option<CosignAttestor>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub notary: Option<Value>,
}

/// One of key and keyless.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CosignAttestor {
    /// A public key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<CosignKey>,

    /// Identities that a certificate vouches for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyless: Option<Keyless>,

    /// What the signature must be annotated with.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,

    /// The logs of signatures and of certificates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ctlog: Option<TransparencyLogs>,

    /// Where the signatures are, if not beside the image.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SignatureSource>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub certificate: Option<Value>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub tuf: Option<Value>,
}

/// One of data, expression and kms.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CosignKey {
    /// The key in PEM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<String>,

    /// An expression that gives that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,

    /// Stile can use no KMS, so this may only be k8s://NAMESPACE/NAME, for a Secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kms: Option<String>,

    /// With sha384 or sha512, the hash that a signature must be over. The default, sha256, takes any of the three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash_algorithm: Option<String>,
}

/// Identities that a certificate vouches for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Keyless {
    /// The signer must be one of these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub identities: Vec<KeylessIdentity>,

    /// The only authorities to trust, in PEM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub roots: Option<String>,
}

/// A subject and its issuer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeylessIdentity {
    /// The e-mail address or the URI of the signer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,

    /// A regex that finds a match in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject_reg_exp: Option<String>,

    /// The OIDC issuer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,

    /// A regex that finds a match in that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issuer_reg_exp: Option<String>,
}

/// The logs of signatures and of certificates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TransparencyLogs {
    /// Kept, but Stile never calls the log. It checks the entry that is stored with the signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,

    /// The key of the log of signatures in PEM, if that is not in the trusted root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rekor_pub_key: Option<String>,

    /// The key of the log of certificates in PEM, if that is not in the trusted root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ct_log_pub_key: Option<String>,

    /// Whether a signature needs no entry in its log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub insecure_ignore_tlog: Option<bool>,

    /// Whether a certificate needs no timestamp of its log.
    #[serde(rename = "insecureIgnoreSCT", default, skip_serializing_if = "Option::is_none")]
    pub insecure_ignore_sct: Option<bool>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tsa_cert_chain: Option<String>,
}

/// Where signatures are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SignatureSource {
    /// The repository.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(rename = "PullSecrets", default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub pull_secrets: Option<Value>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tag_prefix: Option<String>,
}

/// A signed statement about an image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NamedAttestation {
    /// The name by which expressions read it.
    pub name: String,

    /// Its type.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intoto: Option<InToto>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub referrer: Option<Value>,
}

/// The type of an in-toto statement.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InToto {
    /// Its predicateType, or cosign's short name for that.
    #[serde(rename = "type")]
    pub type_: String,
}
