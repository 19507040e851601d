//! What a rule with `verifyImages` is rendered to: a mutation that writes digests, and a check that verifies them.

use std::collections::BTreeMap;

use serde::Serialize;
use stile_engine::model::{Claim, RegistryAccess, Source};
use stile_engine::step::Condition;

use super::{Conditions, ContextEntry, Data};

/// The check of a rule with `verifyImages`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ImageRule {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) entries: Vec<ContextEntry>,
    pub(crate) preconditions: Conditions,
    /// Where the objects of some kinds have their images, if not where a Pod has.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) extractors: BTreeMap<String, Vec<Extractor>>,
    pub(crate) checks: Vec<ImageCheck>,
    /// Whether the client is warned of a failure that is only recorded.
    pub(crate) warns: bool,
}

impl ImageRule {
    /// Whether all that the rule can do is to record a failure.
    pub(crate) fn only_audits(&self) -> bool {
        !self.checks.iter().any(ImageCheck::may_enforce)
    }
}

/// The mutation of such a rule. It has the rule without its attestors, since it verifies nothing.
#[derive(Clone, Debug)]
pub(crate) struct ImagePinning(pub(crate) ImageRule);

/// One of `imageExtractors`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Extractor {
    /// The keys that lead to the texts, with slashes between them.
    pub(crate) path: String,
    /// Makes a reference of each text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) query: Option<Source>,
}

/// One item of `verifyImages`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ImageCheck {
    pub(crate) field: String,
    /// The wildcards for the images that the check is for.
    pub(crate) images: Vec<Source>,
    /// The wildcards for those that it leaves out.
    pub(crate) skipped: Vec<Source>,
    pub(crate) requirements: ImageRequirements,
    pub(crate) proof: Proof,
    /// The overrides of the spec. The first whose condition holds says whether a failure denies the request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) enforces_where: Vec<(Condition, bool)>,
    /// Whether a failure denies the request where no override applies.
    pub(crate) enforces: bool,
}

impl ImageCheck {
    pub(crate) fn may_enforce(&self) -> bool {
        self.enforces || self.enforces_where.iter().any(|(_, enforces)| *enforces)
    }
}

/// The settings of an [`ImageCheck`] that have no variables.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ImageRequirements {
    /// `mutateDigest`.
    pub(crate) pins: bool,
    /// `verifyDigest`.
    pub(crate) needs_digest: bool,
    /// `required`: whether an image fails if no check of the rule has attestors for it.
    pub(crate) needs_attestors: bool,
    pub(crate) uses_cache: bool,
    /// What counts as a signature.
    pub(crate) signature: Claim,
    pub(crate) access: RegistryAccess,
}

/// What must have been signed about an image.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Proof {
    pub(crate) attestors: Vec<AttestorSet>,
    pub(crate) attestations: Vec<Attestation>,
    /// The conditions on the named attestations under which the image fails, and the message for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) denial: Option<(Conditions, Source)>,
}

/// Attestors, of which some number must have signed.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct AttestorSet {
    /// None stands for all of them.
    pub(crate) count: Option<usize>,
    pub(crate) entries: Vec<AttestorEntry>,
}

/// One entry of an [`AttestorSet`].
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum AttestorEntry {
    /// An attestor as the policy writes it, since it may have variables.
    One(Data),
    Nested(AttestorSet),
}

/// A type of statement that must have been signed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attestation {
    /// The name by which the denial's conditions read its predicate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    pub(crate) predicate_type: Source,
    pub(crate) attestors: Vec<AttestorSet>,
    /// What must hold of each such statement of an attestor.
    pub(crate) conditions: Vec<Conditions>,
}
