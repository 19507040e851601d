//! The three kinds.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{OverrideRule, ResourceSelector, ValidateRule};
use crate::PolicyStatus;

/// Which objects of this namespace to change, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policy.kcloudlabs.io",
    version = "v1alpha1",
    kind = "OverridePolicy",
    namespaced,
    shortname = "op",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "An OverridePolicy changes objects of its own namespace.",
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
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OverridePolicySpec {
    /// The objects that the policy applies to: those that any one selector matches. None means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_selectors: Vec<ResourceSelector>,

    /// The rules, in order. Each sees the result of the one before.
    pub override_rules: Vec<OverrideRule>,
}

/// Which objects to change, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policy.kcloudlabs.io",
    version = "v1alpha1",
    kind = "ClusterOverridePolicy",
    shortname = "cop",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ClusterOverridePolicy changes objects anywhere in the cluster.",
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
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ClusterOverridePolicySpec {
    /// The objects that the policy applies to: those that any one selector matches. None means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_selectors: Vec<ResourceSelector>,

    /// The rules, in order. Each sees the result of the one before.
    pub override_rules: Vec<OverrideRule>,
}

/// Which objects to check, and how.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policy.kcloudlabs.io",
    version = "v1alpha1",
    kind = "ClusterValidatePolicy",
    shortname = "cvp",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ClusterValidatePolicy refuses objects anywhere in the cluster.",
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
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ClusterValidatePolicySpec {
    /// The objects that the policy applies to: those that any one selector matches. None means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_selectors: Vec<ResourceSelector>,

    /// The checks, in order. The first denial ends the request.
    pub validate_rules: Vec<ValidateRule>,
}
