//! `kyverno.io/v2`: CleanupPolicy and ClusterCleanupPolicy.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Conditions, ContextEntry, MatchResources};
use crate::PolicyStatus;

/// The spec of a CleanupPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "kyverno.io",
    version = "v2",
    kind = "CleanupPolicy",
    namespaced,
    shortname = "cleanpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A CleanupPolicy deletes objects of its own namespace, on a schedule.",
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
pub struct CleanupPolicySpec(pub CleanupSpec);

/// The spec of a ClusterCleanupPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "kyverno.io",
    version = "v2",
    kind = "ClusterCleanupPolicy",
    shortname = "ccleanpol",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ClusterCleanupPolicy deletes objects anywhere in the cluster, on a schedule.",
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
pub struct ClusterCleanupPolicySpec(pub CleanupSpec);

/// Which objects are deleted, and when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CleanupSpec {
    /// When the policy runs: the five fields of cron, in UTC.
    pub schedule: String,

    /// The objects to consider, under any or all. It must name their kinds.
    #[serde(rename = "match")]
    pub match_: MatchResources,

    /// The objects to spare, under any or all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exclude: Option<MatchResources>,

    /// An object is deleted only if these hold. They read it as `target`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,

    /// Values that the conditions can read. They cannot come from a configMap or an imageRegistry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// What becomes of the dependents of a deleted object. Each kind has its own default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_propagation_policy: Option<DeletionPropagation>,
}

/// What becomes of the objects that a deleted one owns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DeletionPropagation {
    /// They are deleted first.
    Foreground,
    /// They are deleted afterwards.
    Background,
    /// They stay.
    Orphan,
}
