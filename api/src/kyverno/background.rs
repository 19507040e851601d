//! The parts of a rule that create or change other objects.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Conditions, ContextEntry};
use crate::any_json;

/// The objects to create: one of data, clone, cloneList and foreach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Generation {
    /// Whether the objects are kept as the rule wants them, and deleted when it no longer does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub synchronize: Option<bool>,

    /// Whether triggers that are older than the policy count too. The default is spec.generateExisting.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generate_existing: Option<bool>,

    /// Whether synchronized objects stay when the rule or the policy is deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub orphan_downstream_on_policy_delete: Option<bool>,

    /// What to create.
    #[serde(flatten)]
    pub pattern: GeneratePattern,

    /// Objects for the items of lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreach: Vec<ForEachGeneration>,
}

/// An object to create, or a set of copies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GeneratePattern {
    /// Where the object is created.
    #[serde(flatten)]
    pub resource: ResourceSpec,

    /// The object's content, which may have variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub data: Option<Value>,

    /// The stored object of the same kind to copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clone: Option<CloneFrom>,

    /// The stored objects to copy under their own names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clone_list: Option<CloneList>,
}

/// The kind, the namespace and the name of an object. Each may have variables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ResourceSpec {
    /// The API version, such as apps/v1.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub api_version: String,

    /// The kind. That of a target may end in /status.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub kind: String,

    /// The namespace. That of a target may have wildcards, and by default is every one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,

    /// The name. That of a target may have wildcards, and by default is every one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uid: Option<String>,
}

/// The source of a copy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CloneFrom {
    /// The source's namespace, unless its kind is cluster-scoped.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,

    /// The source's name.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
}

/// The sources of a set of copies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CloneList {
    /// The namespace of the sources.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,

    /// Their kinds, each with its API version, such as v1/Secret.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,

    /// Their labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
}

/// What to create for each item of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ForEachGeneration {
    /// A JMESPath expression, without braces. Each item in turn is the variable element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,

    /// More variables. Each can read those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// An element is skipped unless these hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preconditions: Option<Conditions>,

    /// What to create.
    #[serde(flatten)]
    pub pattern: GeneratePattern,
}

/// Stored objects to change. Each in turn is the variable target.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Target {
    /// Their kind, namespace and name.
    #[serde(flatten)]
    pub resource: ResourceSpec,

    /// Their labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,

    /// More variables. Each can read those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// An object is skipped unless these hold: lists of conditions under any and all, or one list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub preconditions: Option<Value>,
}
