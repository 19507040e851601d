//! `admissionregistration.k8s.io`: Kubernetes' own policies and their bindings. The API server defines these kinds, so
//! their derived CRDs serve only as schemas.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AuditAnnotation, FailurePolicy, MatchCondition, MatchResources, Mutation, ParamKind, ParamRef,
    ReinvocationPolicy, Validation, ValidationAction, Variable,
};

/// The checks, and the requests that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "admissionregistration.k8s.io",
    version = "v1",
    kind = "ValidatingAdmissionPolicy",
    derive = "PartialEq",
    doc = "A ValidatingAdmissionPolicy checks requests in the API server, once a binding names it."
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidatingAdmissionPolicySpec {
    /// The requests that the policy is for. It must have a resource rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// The policy is skipped if one of these is false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// The kind of the objects that expressions read as params.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_kind: Option<ParamKind>,

    /// Values that the other expressions can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The checks, in order. The first that fails gives the message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validations: Vec<Validation>,

    /// Annotations for the audit log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audit_annotations: Vec<AuditAnnotation>,

    /// What happens when an expression cannot be evaluated. The default is Fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_policy: Option<FailurePolicy>,
}

/// Where a policy is in force, and with which parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "admissionregistration.k8s.io",
    version = "v1",
    kind = "ValidatingAdmissionPolicyBinding",
    derive = "PartialEq",
    doc = "A ValidatingAdmissionPolicyBinding puts a ValidatingAdmissionPolicy in force."
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidatingAdmissionPolicyBindingSpec {
    /// The name of the policy that the binding puts in force.
    pub policy_name: String,

    /// Narrows the policy's requests. Without resource rules it covers all of the policy's resources.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_resources: Option<MatchResources>,

    /// The objects that the policy reads as params.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_ref: Option<ParamRef>,

    /// What a failed check leads to. Deny and Warn exclude each other.
    pub validation_actions: Vec<ValidationAction>,
}

/// The changes, and the requests that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "admissionregistration.k8s.io",
    version = "v1beta1",
    kind = "MutatingAdmissionPolicy",
    derive = "PartialEq",
    doc = "A MutatingAdmissionPolicy changes objects in the API server, once a binding names it."
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MutatingAdmissionPolicySpec {
    /// The requests that the policy is for. It must have a resource rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// The policy is skipped if one of these is false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// The kind of the objects that expressions read as params.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_kind: Option<ParamKind>,

    /// Values that the other expressions can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The changes, in order. Each sees the result of the one before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutations: Vec<Mutation>,

    /// Whether the policy runs again after something else has changed the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reinvocation_policy: Option<ReinvocationPolicy>,

    /// What happens when an expression cannot be evaluated. The default is Fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_policy: Option<FailurePolicy>,
}

/// Where a policy is in force, and with which parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "admissionregistration.k8s.io",
    version = "v1beta1",
    kind = "MutatingAdmissionPolicyBinding",
    derive = "PartialEq",
    doc = "A MutatingAdmissionPolicyBinding puts a MutatingAdmissionPolicy in force."
)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MutatingAdmissionPolicyBindingSpec {
    /// The name of the policy that the binding puts in force.
    pub policy_name: String,

    /// Narrows the policy's requests. Without resource rules it covers all of the policy's resources.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_resources: Option<MatchResources>,

    /// The objects that the policy reads as params.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_ref: Option<ParamRef>,
}
