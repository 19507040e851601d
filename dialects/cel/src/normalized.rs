//! What policies in CEL are rendered to. Their expressions are still text.

use std::collections::BTreeMap;

use serde::Serialize;
use stile_engine::model::{Attestor, LabelTest, RegistryAccess, Source};

/// What the expressions of one policy can read and call.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Environment {
    /// Whether Kyverno's libraries are there, besides Kubernetes'.
    pub(crate) has_kyverno_libraries: bool,
    /// Whether the policy belongs to a namespace, which `resource.Get` and `resource.List` then do not name.
    pub(crate) is_namespaced: bool,
    /// Whether the policy changes objects, and so has the types `Object` and `JSONPatch`.
    pub(crate) mutates: bool,
    /// Whether the policy deletes objects, and so has conditions that can read its variables.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) deletes: bool,
    /// Whether the policy creates objects, and so has `generator.Apply`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) generates: bool,
    /// Whether there is a variable `exceptions`.
    pub(crate) has_exceptions: bool,
    /// Whether a controller is shown with the `metadata` and the `spec` of its pod template.
    pub(crate) has_autogen: bool,
    /// Whether a DELETE is skipped if all that is read of it is `object`, which a DELETE does not have.
    pub(crate) spares_deletions: bool,
    /// Whether the match conditions also count as holding if they do once the images have no digests.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) looks_past_digests: bool,
    /// Where `params` comes from. Without it there is no such variable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) params: Option<Params>,
    /// The members of `variables`. Each is evaluated when first read, and can read those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) variables: Vec<Named>,
    /// What an ImageValidatingPolicy has besides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) images: Option<Box<ImageSetup>>,
}

/// The images that an ImageValidatingPolicy is for, and who is to have signed them.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ImageSetup {
    /// The wildcards of `matchImageReferences`. With none of these and no filters, the policy is for every image.
    pub(crate) globs: Vec<String>,
    /// The expressions of `matchImageReferences`.
    pub(crate) filters: Vec<Source>,
    /// The members of `images` that the policy adds.
    pub(crate) lists: Vec<Named>,
    pub(crate) attestors: BTreeMap<String, Attestor>,
    /// The expressions that give the keys of some attestors.
    pub(crate) keys: Vec<Named>,
    /// The `predicateType` of each attestation, by its name.
    pub(crate) attestations: BTreeMap<String, String>,
    pub(crate) access: RegistryAccess,
    /// Whether each new image must have a digest.
    pub(crate) needs_digest: bool,
    /// Whether one of the attestors must have signed or attested each new image.
    pub(crate) needs_attestor: bool,
}

/// The mutation of an ImageValidatingPolicy, which writes the digest that each new tag has now.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct ImagePinning {
    pub(crate) check: Check,
}

/// A variable, or a match condition.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Named {
    pub(crate) name: String,
    pub(crate) expression: Source,
}

/// The objects that a policy is run with, once each.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Params {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    /// Without a reference the policy runs once, and `params` is null.
    pub(crate) reference: Option<ParamRef>,
}

/// Which objects of their kind are a policy's parameters.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ParamRef {
    /// The path of the field in the policy, or in its binding.
    pub(crate) field: String,
    /// Without a namespace, that of the request is searched.
    pub(crate) namespace: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) labels: Vec<LabelTest>,
    /// Whether finding none skips the policy, rather than being an error.
    pub(crate) may_be_missing: bool,
}

/// Match conditions, as a test on the request. One that is false outranks one that cannot be evaluated.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Conditions {
    pub(crate) environment: Environment,
    pub(crate) conditions: Vec<Named>,
}

/// What validations and mutations share.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Preamble {
    pub(crate) environment: Environment,
    /// The match conditions, if they must be tested for each of the parameters. Otherwise they are the rule's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) conditions: Vec<Named>,
    /// Whether the policy goes on after an expression that cannot be evaluated.
    pub(crate) ignores_errors: bool,
}

/// The validations of one policy, or of one rule of a ClusterPolicy. The first that fails gives the message.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Validations {
    #[serde(flatten)]
    pub(crate) preamble: Preamble,
    pub(crate) validations: Vec<Validation>,
    /// The values of the audit annotations, of which only the errors have an effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) audit_annotations: Vec<Source>,
}

/// An expression that must be true, and what to say if it is not.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Validation {
    pub(crate) expression: Source,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) message_expression: Option<Source>,
    /// Stands in for the expression above if there is none, or if that gives no line of text.
    pub(crate) message: String,
}

/// Validations, with what their failure does.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Check {
    #[serde(flatten)]
    pub(crate) validations: Validations,
    /// Whether a failure denies the request. If not, it is only recorded.
    pub(crate) denies: bool,
    /// Whether the client is warned of a failure that is only recorded.
    pub(crate) warns: bool,
}

/// The mutations of one policy. Each sees the result of the one before.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mutations {
    #[serde(flatten)]
    pub(crate) preamble: Preamble,
    pub(crate) patches: Vec<Patch>,
}

/// The expression of one mutation.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Patch {
    /// The expression gives an `Object{}` to merge.
    ApplyConfiguration(Source),
    /// The expression gives a list of `JSONPatch{}`.
    JsonPatch(Source),
}

/// The expressions of a GeneratingPolicy.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Generation {
    /// The match conditions. They are the step's, since they can read what exceptions grant.
    pub(crate) conditions: Conditions,
    pub(crate) environment: Environment,
    pub(crate) expressions: Vec<Source>,
}

/// Mutations of stored objects, each of which the expressions see as `object`.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct TargetMutations {
    pub(crate) targets: Targets,
    pub(crate) mutations: Mutations,
}

/// The stored objects that a policy changes.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum Targets {
    /// The trigger is its own target.
    Trigger,
    /// An expression on the trigger looks them up.
    Expression(Source),
    /// They are listed.
    Listed {
        included: Vec<TargetResource>,
        excluded: Vec<TargetResource>,
        /// The tests on their own labels.
        labels: Vec<LabelTest>,
        /// The tests on the labels of their Namespaces.
        namespace_labels: Vec<LabelTest>,
    },
}

/// Some objects of one resource. In an exclusion, the group and the plural may be `*`.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TargetResource {
    pub(crate) api_version: String,
    pub(crate) plural: String,
    /// The names of the objects. Without any, it is all of them.
    pub(crate) names: Vec<String>,
    /// Whether the objects must have a namespace, or must have none.
    pub(crate) is_namespaced: Option<bool>,
}
