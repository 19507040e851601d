//! Constants, and references to values that are found when a rule runs.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ResourceSelector;
use crate::any_json;

/// A constant. The first field that is set counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConstantValue {
    /// A text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub string: Option<String>,

    /// A whole number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub integer: Option<i64>,

    /// A decimal number, in a string.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub float: Option<String>,

    /// true or false.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boolean: Option<bool>,

    /// A list of texts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub string_slice: Vec<String>,

    /// A list of whole numbers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub integer_slice: Vec<i64>,

    /// A list of decimal numbers, each in a string.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub float_slice: Vec<String>,

    /// A map of texts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub string_map: BTreeMap<String, String>,
}

/// A value that is read from a document when the rule runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValueRef {
    /// The document: current, old, k8s, owner or http.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<ValueSource>,

    /// Where the value is in it, as /spec/replicas or spec.replicas.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,

    /// The object to read, with from: k8s.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub k8s: Option<ResourceSelector>,

    /// The request to make, with from: http.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub http: Option<HttpRequest>,
}

/// A document that a value can be read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    /// The object, as changed so far.
    Current,
    /// The object before an UPDATE.
    Old,
    /// Another object of the cluster.
    K8s,
    /// The object's first owner.
    Owner,
    /// The reply of an HTTP service.
    Http,
}

/// A request whose reply is a JSON object. Paths into the reply start with body or header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HttpRequest {
    /// The URL. It may hold placeholders such as {{metadata.name}}.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,

    /// GET (the default) or POST.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub method: Option<HttpMethod>,

    /// Headers to send.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub header: BTreeMap<String, String>,

    /// Query parameters. Their values may hold placeholders.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub params: BTreeMap<String, String>,

    /// Any JSON value, sent as the body.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub body: Option<Value>,

    /// The bearer token to send.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth: Option<HttpAuth>,
}

/// An HTTP method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum HttpMethod {
    /// GET.
    Get,
    /// POST.
    Post,
}

/// A bearer token: staticToken, else one fetched from authUrl, else token.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HttpAuth {
    /// A fixed token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub static_token: Option<String>,

    /// Where to POST for a token, with username and password.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth_url: Option<String>,

    /// The user name for authUrl.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,

    /// The password for authUrl.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,

    /// How long a fetched token lasts if the reply does not say, such as 10m.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expire_duration: Option<String>,

    /// A token that kinitiras fetched and stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,

    /// When that stored token expires.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(extend("format" = "date-time"))]
    pub expire_at: Option<String>,
}

/// Amounts of compute resources, such as 500m or 2Gi.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Resources {
    /// The most that a container may use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities")]
    pub limits: BTreeMap<String, IntOrText>,

    /// What is reserved for a container.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "quantities")]
    pub requests: BTreeMap<String, IntOrText>,
}

/// An integer or a string. Unlike Kubernetes' own type it has 64 bits, which amounts of bytes need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum IntOrText {
    /// Written without quotes.
    Int(i64),
    /// Written as a string.
    Text(String),
}

impl JsonSchema for IntOrText {
    fn schema_name() -> Cow<'static, str> {
        "IntOrText".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"x-kubernetes-int-or-string": true})
    }
}

fn quantities(_: &mut SchemaGenerator) -> Schema {
    const NUMBER: &str = r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)";
    json_schema!({
        "type": "object",
        "additionalProperties": {
            "x-kubernetes-int-or-string": true,
            "pattern": format!("^{NUMBER}([KMGTPE]i|[numkMGTPE]|[eE]{NUMBER})?$"),
        },
    })
}
