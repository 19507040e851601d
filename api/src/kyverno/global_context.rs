//! `kyverno.io/v2`: GlobalContextEntry.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Method, RequestData, ServiceCall};
use crate::PolicyStatus;

/// Where the data comes from: either kubernetesResource or apiCall.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "kyverno.io",
    version = "v2",
    kind = "GlobalContextEntry",
    plural = "globalcontextentries",
    shortname = "gctxentry",
    category = "kyverno",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A GlobalContextEntry names data that Stile caches for cluster-wide policies.",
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
pub struct GlobalContextEntrySpec {
    /// The objects of one resource, as a plain list that a watch keeps current.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kubernetes_resource: Option<KubernetesResource>,

    /// The reply of the API server, or of a service, which is kept for a time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_call: Option<RefreshedCall>,

    /// Named expressions on the data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projections: Vec<Projection>,
}

/// The objects of one resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KubernetesResource {
    /// The API group. The core group has no name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,

    /// The version, such as v1.
    pub version: String,

    /// The plural name, such as deployments.
    pub resource: String,

    /// The only namespace to read. Without it, all are read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

/// A call to the API server with urlPath, or to a service, whose reply is kept for a time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RefreshedCall {
    /// A path of the API server, with any query.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url_path: Option<String>,

    /// A service, whose host the administrator must have listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub service: Option<ServiceCall>,

    /// GET by default. The API server takes a POST only for an access review.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<Method>,

    /// The members of the JSON object that a POST sends.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<RequestData>,

    /// How long a reply is used, by default 10m.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refresh_interval: Option<String>,

    /// How often a call that fails is made in all, by default 3 times. Stile makes it at most 5 times.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1))]
    pub retry_limit: Option<i64>,
}

/// A named expression on the data of an entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Projection {
    /// The name by which policies read it.
    pub name: String,

    /// The expression.
    pub jmes_path: String,
}
