//! The ways in which an override rule changes an object.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Affinity, Toleration, TopologySpreadConstraint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ConstantValue, Resources, ValueRef};
use crate::any_json;

/// One set of changes, and the operations that it runs on. It never runs on DELETE.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OverrideRule {
    /// CREATE, UPDATE, DELETE or CONNECT. None, or *, means the first three.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target_operations: Vec<String>,

    /// The changes.
    pub overriders: Overriders,
}

/// Changes, made in this order: template, cue, plaintext, origin.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overriders {
    /// A common change, described by its parameters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<OverrideTemplate>,

    /// A CUE program that reads the field object and gives patches, a list of JSON patch operations.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cue: Option<String>,

    /// JSON patch operations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plaintext: Vec<PlaintextOverrider>,

    /// Changes to well-known fields of the metadata and the pod spec.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origin: Vec<OriginOverrider>,

    /// Accepted for policies that kinitiras stored. Stile neither reads nor writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered_cue: Option<String>,
}

/// One JSON patch operation. A failure denies the request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PlaintextOverrider {
    /// add and replace both set a key, present or not. remove needs its target to exist.
    pub op: OverrideOperation,

    /// A JSON pointer; write ~1 for a slash in a key. The parent must exist, unless it is a map of labels
    /// or annotations.
    pub path: String,

    /// Any JSON value. None means null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub value: Option<Value>,
}

/// The kind of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OverrideOperation {
    /// Adds to what is there.
    #[default]
    Add,
    /// Overwrites what is there.
    Replace,
    /// Takes out what is there.
    Remove,
}

/// A common change, described by its parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OverrideTemplate {
    /// What to change.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<OverrideTemplateType>,

    /// add (the default), replace or remove.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<OverrideOperation>,

    /// The key of the label or annotation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,

    /// The value of the label or annotation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<ConstantValue>,

    /// Where to read that value, if value is not given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_ref: Option<ValueRef>,

    /// The payload of type resources.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources: Option<Resources>,

    /// The payload of type resourcesOversell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resources_oversell: Option<OversellFactors>,

    /// The payload of type tolerations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,

    /// The payload of type affinity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,

    /// The containers to act on, by name, or * for all. Added by Stile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<String>,
}

/// What a template changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OverrideTemplateType {
    /// The object's annotations.
    Annotations,
    /// The object's labels.
    Labels,
    /// A container's requests and limits.
    Resources,
    /// A container's requests, as a share of its limits.
    ResourcesOversell,
    /// The pod spec's tolerations.
    Tolerations,
    /// The pod spec's affinity.
    Affinity,
}

/// Each request becomes its limit times a factor, written as a decimal in a string.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OversellFactors {
    /// The factor for cpu.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu_factor: Option<String>,

    /// The factor for memory.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub memory_factor: Option<String>,

    /// The factor for ephemeral-storage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub disk_factor: Option<String>,
}

/// A change to one well-known field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OriginOverrider {
    /// What to change.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<OriginType>,

    /// add, replace (the default) or remove. Only annotations, labels, nodeSelector and tolerations take
    /// add and remove.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<OverrideOperation>,

    /// Makes the given map or list the whole result, instead of merging it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replace: Option<bool>,

    /// The position of the container to act on, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container_count: Option<i64>,

    /// The containers to act on, by name, or * for all. Added by Stile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub containers: Vec<String>,

    /// The payload of type annotations.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,

    /// The payload of type labels.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,

    /// The payload of type nodeSelector.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub node_selector: BTreeMap<String, String>,

    /// The payload of type hostNetwork.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_network: Option<bool>,

    /// The payload of type schedulerName.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheduler_name: Option<String>,

    /// The payload of type affinity.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,

    /// The payload of type tolerations.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tolerations: Vec<Toleration>,

    /// The payload of type topologySpreadConstraints.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,

    /// The payload of type resourceRequirements.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resource_requirements: Option<Resources>,

    /// The payload of type resourceOversell: under requests and limits, the factor that multiplies each
    /// resource.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub resources_oversell: BTreeMap<String, BTreeMap<String, String>>,
}

/// What an item of origin changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum OriginType {
    /// The object's annotations.
    Annotations,
    /// The object's labels.
    Labels,
    /// The pod spec's nodeSelector.
    NodeSelector,
    /// The pod spec's hostNetwork.
    HostNetwork,
    /// The pod spec's schedulerName.
    SchedulerName,
    /// A container's resources, whole.
    ResourceRequirements,
    /// A container's resources, each by a factor.
    ResourceOversell,
    /// The pod spec's affinity, whole.
    Affinity,
    /// The pod spec's tolerations.
    Tolerations,
    /// The pod spec's topologySpreadConstraints, whole.
    TopologySpreadConstraints,
}
