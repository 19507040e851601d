//! `policies.kyverno.io`: GeneratingPolicy and NamespacedGeneratingPolicy.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MatchCondition, MatchResources, Switch, Variable, WebhookConfiguration};
use crate::PolicyStatus;

/// The spec of a GeneratingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "GeneratingPolicy",
    shortname = "gpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A GeneratingPolicy creates objects anywhere in the cluster, with CEL.",
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(transparent)]
pub struct GeneratingPolicySpec(pub GeneratingSpec);

/// The spec of a NamespacedGeneratingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "NamespacedGeneratingPolicy",
    namespaced,
    shortname = "ngpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A NamespacedGeneratingPolicy creates objects in its own namespace, with CEL.",
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(transparent)]
pub struct NamespacedGeneratingPolicySpec(pub GeneratingSpec);

/// The objects to create, and their triggers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GeneratingSpec {
    /// The triggers. It must have a resource rule.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// The policy is skipped if one of these is false.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// Values that the expressions under generate can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The expressions that create objects, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub generate: Vec<Generation>,

    /// When the policy runs, and what becomes of its objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evaluation: Option<GeneratingEvaluation>,

    /// How the API server calls for the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub webhook_configuration: Option<WebhookConfiguration>,
}

/// One step in creating objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Generation {
    /// An expression that calls generator.Apply with a namespace and a list of objects.
    pub expression: String,
}

/// When a GeneratingPolicy runs, and what becomes of its objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GeneratingEvaluation {
    /// Stile runs a policy only if this is enabled, which is the default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub admission: Option<Switch>,

    /// Whether triggers that are older than the policy count too. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generate_existing: Option<Switch>,

    /// Whether the objects are kept as the policy wants them, and deleted when it no longer does. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synchronize: Option<Switch>,

    /// Whether synchronized objects stay when the policy is deleted. The default is false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub orphan_downstream_on_policy_delete: Option<Switch>,
}
