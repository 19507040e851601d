//! How a policy picks objects.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Picks objects of one kind. Everything is compared exactly, without wildcards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceSelector {
    /// The API version, such as v1 or apps/v1.
    pub api_version: String,

    /// The kind, such as Pod.
    pub kind: String,

    /// Only objects of this namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,

    /// Only the object of this name. It switches labelSelector and fieldSelector off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,

    /// Only objects with these labels. A malformed selector matches nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,

    /// Only objects with these field values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_selector: Option<FieldSelector>,
}

/// Tests on fields, all of which must hold. A field is a dotted path through maps, such as spec.nodeName.
/// Numbers and booleans compare as their text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldSelector {
    /// Fields, and the value that each must have.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub match_fields: BTreeMap<String, String>,

    /// Tests with an operator.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<FieldRequirement>,
}

/// One test on a field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FieldRequirement {
    /// A dotted path. All that follows .annotations. or metadata.labels. is one key.
    pub field: String,

    /// In, NotIn, Exists or DoesNotExist. Any other matches nothing.
    pub operator: String,

    /// The values for In and NotIn. Under NotIn an absent field counts as the empty string.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub value: Vec<String>,

    /// Another name for value, added by Stile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}
