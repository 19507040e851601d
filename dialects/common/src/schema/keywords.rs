//! What is kept of an OpenAPI schema: the keywords that a value is checked by. Kubernetes' own type for a schema would
//! take several times the memory, and those of all kinds of policy are kept for as long as Stile runs.

use std::collections::BTreeMap;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use serde::Deserialize;
use serde_json::Value;

/// The schema of one field, and of all that is in it.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Schema {
    /// The name of the type. Without one, any value will do.
    #[serde(rename = "type")]
    pub type_: Option<String>,
    /// The only values that are allowed.
    #[serde(rename = "enum")]
    pub enum_: Option<Vec<Value>>,
    /// The keys that a map must have.
    pub required: Vec<String>,
    /// The schema of a list's items.
    pub items: Option<Box<Self>>,
    pub(super) properties: Option<BTreeMap<String, Box<Self>>>,
    pub(super) additional_properties: Option<OtherKeys>,
    pub(super) default: Option<Box<Value>>,
    pub(super) format: Option<String>,
    pub(super) pattern: Option<String>,
    pub(super) minimum: Option<f64>,
    pub(super) maximum: Option<f64>,
    pub(super) exclusive_minimum: bool,
    pub(super) exclusive_maximum: bool,
    pub(super) min_length: Option<i64>,
    pub(super) max_length: Option<i64>,
    pub(super) min_items: Option<i64>,
    pub(super) max_items: Option<i64>,
    pub(super) min_properties: Option<i64>,
    pub(super) max_properties: Option<i64>,
    pub(super) unique_items: bool,
    #[serde(rename = "x-kubernetes-int-or-string")]
    pub(super) is_int_or_string: bool,
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    pub(super) keeps_unknown_fields: bool,
}

/// What `additionalProperties` says of the keys that a schema does not name.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum OtherKeys {
    AreAllowed(bool),
    Have(Box<Schema>),
}

impl Schema {
    /// Takes the keywords from Kubernetes' type. That fails for a list whose items each have a schema of their own.
    pub fn of(full: &JSONSchemaProps) -> serde_json::Result<Self> {
        Self::deserialize(&serde_json::to_value(full)?)
    }

    /// The schema of a member that this one names.
    pub fn property(&self, key: &str) -> Option<&Self> {
        self.properties.as_ref()?.get(key).map(Box::as_ref)
    }

    /// The schema of the members that this one does not name.
    pub fn other_members(&self) -> Option<&Self> {
        if let Some(OtherKeys::Have(schema)) = &self.additional_properties { Some(schema) } else { None }
    }
}
