//! `policies.kyverno.io`: PolicyException.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MatchCondition;
use crate::PolicyStatus;

/// Which policies skip which requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "policies.kyverno.io",
    version = "v1",
    kind = "PolicyException",
    namespaced,
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A PolicyException exempts requests from CEL policies, if Stile was told to honour its namespace.",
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
pub struct PolicyExceptionSpec {
    /// The policies that the exception is for.
    pub policy_refs: Vec<PolicyRef>,

    /// The exception applies to a request if all of these are true.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_conditions: Vec<MatchCondition>,

    /// With these the policy still runs, and reads them as exceptions.allowedImages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<String>,

    /// With these the policy still runs, and reads them as exceptions.allowedValues.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_values: Vec<String>,

    /// What a report says of an exempt object. The default is skip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub report_result: Option<ReportResult>,
}

/// A policy that an exception is for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PolicyRef {
    /// The kind of the policy, such as ValidatingPolicy.
    pub kind: String,

    /// The name of the policy.
    pub name: String,
}

/// What a report says of an exempt object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ReportResult {
    /// The policy was skipped.
    #[serde(rename = "skip")]
    Skip,
    /// The object passed.
    #[serde(rename = "pass")]
    Pass,
}
