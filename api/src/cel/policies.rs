//! `policies.kyverno.io`: ValidatingPolicy, MutatingPolicy and their Namespaced forms.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AuditAnnotation, FailurePolicy, MatchCondition, MatchResources, Mutation, ReinvocationPolicy, Validation,
    ValidationAction, Variable,
};
use crate::PolicyStatus;

/// The spec of a ValidatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "ValidatingPolicy",
    shortname = "vpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ValidatingPolicy checks requests anywhere in the cluster, with CEL.",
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
pub struct ValidatingPolicySpec(pub ValidatingSpec);

/// The spec of a NamespacedValidatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "NamespacedValidatingPolicy",
    namespaced,
    shortname = "nvpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A NamespacedValidatingPolicy checks requests in its own namespace, with CEL.",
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
pub struct NamespacedValidatingPolicySpec(pub ValidatingSpec);

/// The spec of a MutatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "MutatingPolicy",
    shortname = "mpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A MutatingPolicy changes objects anywhere in the cluster, with CEL.",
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
pub struct MutatingPolicySpec(pub MutatingSpec);

/// The spec of a NamespacedMutatingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "NamespacedMutatingPolicy",
    namespaced,
    shortname = "nmpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A NamespacedMutatingPolicy changes objects of its own namespace, with CEL.",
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
pub struct NamespacedMutatingPolicySpec(pub MutatingSpec);

/// The checks, and the requests that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidatingSpec {
    /// The requests that the policy is for. It must have a resource rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// The policy is skipped if one of these is false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// Values that the other expressions can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The checks, in order. The first that fails gives the message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validations: Vec<Validation>,

    /// What a failed check leads to. The default is Deny.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub validation_actions: Vec<ValidationAction>,

    /// Annotations for the audit log.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audit_annotations: Vec<AuditAnnotation>,

    /// What happens when an expression cannot be evaluated, or Stile is down. The default is Fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_policy: Option<FailurePolicy>,

    /// What is generated from the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub autogen: Option<Autogen>,

    /// When the policy runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Evaluation>,

    /// How the API server calls for the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webhook_configuration: Option<WebhookConfiguration>,
}

/// The changes, and the requests that they are for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MutatingSpec {
    /// The requests that the policy is for. It must have a resource rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// The policy is skipped if one of these is false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// Values that the other expressions can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The changes, in order. Each sees the result of the one before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mutations: Vec<Mutation>,

    /// Whether the policy runs again after something else has changed the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reinvocation_policy: Option<ReinvocationPolicy>,

    /// What happens when an expression cannot be evaluated, or Stile is down. The default is Fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_policy: Option<FailurePolicy>,

    /// What is generated from the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub autogen: Option<Autogen>,

    /// When the policy runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<Evaluation>,

    /// How the API server calls for the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webhook_configuration: Option<WebhookConfiguration>,

    /// The stored objects to change, in place of the one that the policy matches. It needs evaluation.mutateExisting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_match_constraints: Option<TargetMatchConstraints>,
}

/// The stored objects that a MutatingPolicy changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TargetMatchConstraints {
    /// An expression that looks the objects up. If it is given, the other fields have no effect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expression: Option<String>,

    /// Their resources, names and labels.
    #[serde(flatten)]
    pub resources: MatchResources,
}

/// What is generated from a policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Autogen {
    /// The controllers whose pod templates a policy for Pods covers too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_controllers: Option<PodControllers>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validating_admission_policy: Option<Switch>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutating_admission_policy: Option<Switch>,
}

/// The controllers whose pod templates a policy for Pods covers too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodControllers {
    /// Their plural names, such as deployments. The default is all of them, and an empty list is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub controllers: Option<Vec<String>>,
}

/// When a policy runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evaluation {
    /// Whether the policy runs on requests. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub admission: Option<Switch>,

    /// Whether scans run the policy. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<Switch>,

    /// Whether a MutatingPolicy changes stored objects. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutate_existing: Option<Switch>,

    /// What the policy is given. Stile runs only Kubernetes, which is the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,
}

/// Something that is on or off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Switch {
    /// Whether it is on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
}

/// How the API server calls for a policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WebhookConfiguration {
    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<i32>,
}
