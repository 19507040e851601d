//! Exemptions from policies.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::PolicyStatus;

/// Which policies skip what, why, and until when.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "stile.dev",
    version = "v1alpha1",
    kind = "PolicyWaiver",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A PolicyWaiver exempts namespaces or objects from policies.",
    printcolumn(name = "Expires", type_ = "string", json_path = ".spec.expires"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".spec.reason"),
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
#[non_exhaustive]
pub struct PolicyWaiverSpec {
    /// The policies that are waived.
    #[schemars(length(min = 1))]
    pub policies: Vec<WaivedPolicy>,

    /// They skip these Namespaces and all that is in them. Each takes * and ? as wildcards.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,

    /// They skip these objects too, and the Pods that a built-in controller among them makes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub objects: Vec<WaivedObject>,

    /// Why, for whoever finds it later.
    pub reason: String,

    /// When it ends, such as 2030-01-31T00:00:00Z. By default it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<Time>,
}

/// Some policies. All but the kind take * and ? as wildcards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WaivedPolicy {
    /// Such as ClusterPolicy, ModRule or ClusterTemplatePolicy.
    pub kind: String,

    /// For a kind that has one. By default, any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,

    /// The name of the policy.
    pub name: String,

    /// Only these rules, named as `stile explain` names them. By default, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<String>,
}

/// Some objects. Each field takes * and ? as wildcards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WaivedObject {
    /// Such as apps/v1. By default, any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,

    /// Such as Deployment.
    pub kind: String,

    /// By default, any. Whoever can write to a namespace can choose a name there, so give it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,

    /// By default, any. Only one that ends in * matches a generateName.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}
