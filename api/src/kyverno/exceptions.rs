//! `kyverno.io/v2`: PolicyException.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Conditions, MatchResources, PodSecurityExclusion};
use crate::PolicyStatus;

/// Which rules skip which requests.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "kyverno.io",
    version = "v2",
    kind = "PolicyException",
    namespaced,
    shortname = "polex",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A PolicyException exempts requests from rules, if Stile was told to honour its namespace.",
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
    /// The rules.
    pub exceptions: Vec<Exception>,

    /// The requests that they skip.
    #[serde(rename = "match")]
    pub match_: MatchResources,

    /// These must hold too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conditions: Option<Conditions>,

    /// It has no effect: an exception holds for a scan too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<bool>,

    /// If given, rules with podSecurity are not skipped. They allow these violations too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pod_security: Vec<PodSecurityExclusion>,
}

/// Some rules of one policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Exception {
    /// NAME for a ClusterPolicy, or NAMESPACE/NAME for a Policy.
    pub policy_name: String,

    /// They take * and ? as wildcards. The rules that are generated for Pod controllers start with autogen-.
    pub rule_names: Vec<String>,
}
