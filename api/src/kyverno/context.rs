//! Values that a rule looks up or works out, under names of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::any_json;

/// A name for one value, which is loaded when first read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ContextEntry {
    /// The name by which variables read it.
    pub name: String,

    /// A value that is given or computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variable: Option<Variable>,

    /// The data and metadata of a ConfigMap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub config_map: Option<ConfigMapReference>,

    /// The reply of the API server, or of a service.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub api_call: Option<ApiCall>,

    /// The manifest and the config of an image, from its registry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_registry: Option<ImageRegistry>,

    /// The data of a GlobalContextEntry. Only a ClusterPolicy can read that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub global_reference: Option<GlobalReference>,
}

/// Names an image.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageRegistry {
    /// The image. The administrator must have listed the host of its registry.
    pub reference: String,

    /// An expression on what the registry has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jmes_path: Option<String>,

    /// How to log in to the registry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub image_registry_credentials: Option<RegistryCredentials>,
}

/// How to log in to registries.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RegistryCredentials {
    /// Whether plain HTTP is used where HTTPS does not work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_insecure_registry: Option<bool>,

    /// Stile cannot log in to a cloud, so a policy that has any but default is invalid.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub providers: Vec<String>,

    /// Pull secrets, each as NAMESPACE/NAME or NAME. A cluster-wide policy has those in Stile's namespace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub secrets: Vec<String>,
}

/// Names a GlobalContextEntry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GlobalReference {
    /// ENTRY for all its data, or ENTRY.PROJECTION.
    pub name: String,

    /// An expression on that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jmes_path: Option<String>,
}

/// A value that is given or computed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Variable {
    /// Any value, in which variables are filled in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub value: Option<Value>,

    /// An expression on that value or, with none, on all the variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jmes_path: Option<String>,

    /// Used if the expression fails or gives null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub default: Option<Value>,
}

/// Names a ConfigMap.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConfigMapReference {
    /// Its name.
    pub name: String,

    /// Its namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
}

/// A call to the API server with urlPath, or to a service.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ApiCall {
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

    /// An expression on the reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub jmes_path: Option<String>,

    /// Used if the call fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub default: Option<Value>,
}

/// An HTTP service that answers in JSON.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServiceCall {
    /// Its URL.
    pub url: String,

    /// Headers to send.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<HttpHeader>,

    /// The only authorities to trust, in PEM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ca_bundle: Option<String>,
}

/// One header.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HttpHeader {
    /// Its name.
    pub key: String,

    /// Its value.
    pub value: String,
}

/// One member of a JSON object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RequestData {
    /// Its name.
    pub key: String,

    /// Its value.
    #[schemars(schema_with = "any_json")]
    pub value: Value,
}

/// An HTTP method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Method {
    /// Reads.
    Get,
    /// Sends data.
    Post,
}
