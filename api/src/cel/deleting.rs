//! `policies.kyverno.io`: DeletingPolicy and NamespacedDeletingPolicy.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MatchCondition, MatchResources, Variable};
use crate::PolicyStatus;
use crate::kyverno::DeletionPropagation;

/// The spec of a DeletingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "DeletingPolicy",
    shortname = "dpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A DeletingPolicy deletes objects anywhere in the cluster, on a schedule, with CEL.",
    printcolumn(name = "Schedule", type_ = "string", json_path = ".spec.schedule"),
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Last run", type_ = "date", json_path = ".status.lastExecutionTime"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(transparent)]
pub struct DeletingPolicySpec(pub DeletingSpec);

/// The spec of a NamespacedDeletingPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "NamespacedDeletingPolicy",
    namespaced,
    shortname = "ndpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A NamespacedDeletingPolicy deletes objects of its own namespace, on a schedule, with CEL.",
    printcolumn(name = "Schedule", type_ = "string", json_path = ".spec.schedule"),
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Last run", type_ = "date", json_path = ".status.lastExecutionTime"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(transparent)]
pub struct NamespacedDeletingPolicySpec(pub DeletingSpec);

/// Which objects are deleted, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DeletingSpec {
    /// When the policy runs: the five fields of cron, in UTC.
    pub schedule: String,

    /// The objects to consider. It must have a resource rule, whose operations do not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_constraints: Option<MatchResources>,

    /// An object is deleted only if all of these are true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<MatchCondition>,

    /// Values that the conditions can read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// What becomes of the dependents of a deleted object. Each kind has its own default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_propagation_policy: Option<DeletionPropagation>,
}
