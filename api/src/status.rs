//! The status that every kind of policy shares.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What Stile made of the policy. Stile writes this, and never the spec.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PolicyStatus {
    /// The generation of the policy that this status describes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observed_generation: Option<i64>,

    /// Ready is True once the policy is loaded and the API server has been told to call Stile for it.
    /// Otherwise its message says what is wrong.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,

    /// The rules that the policy's templates were rendered to, without credentials. It is for reading: its
    /// format may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered_rules: Option<String>,

    /// What an instance of a template last selected. Stile goes by this if the template is gone after a restart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,

    /// Shows that Stile wrote the selection of a TemplatePolicy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection_signature: Option<String>,
}
