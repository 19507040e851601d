//! `api.kubemod.io/v1beta1`: ModRule.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::PolicyStatus;

/// Which objects the rule matches, and how it patches or rejects them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "api.kubemod.io",
    version = "v1beta1",
    kind = "ModRule",
    namespaced,
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ModRule patches or rejects the objects that it matches.",
    printcolumn(name = "Type", type_ = "string", json_path = ".spec.type"),
    printcolumn(name = "Tier", type_ = "integer", json_path = ".spec.executionTier"),
    printcolumn(name = "Mode", type_ = "string", json_path = ".status.mode"),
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
pub struct ModRuleSpec {
    /// Patch changes the objects that match. Reject refuses them.
    #[serde(rename = "type")]
    pub type_: ModRuleType,

    /// The operations that the rule runs on. None means CREATE and UPDATE. On DELETE it sees the object
    /// being deleted, and only a Reject rule has an effect.
    #[serde(default = "default_operations")]
    pub admission_operations: Vec<AdmissionOperation>,

    /// From -32767 to 32766. Lower tiers run first, and a rule is matched against the result of the tiers
    /// before its own.
    #[serde(default)]
    pub execution_tier: i64,

    /// The criteria, all of which must hold.
    #[serde(rename = "match")]
    #[schemars(length(min = 1))]
    pub match_: Vec<MatchItem>,

    /// The changes that a Patch rule makes, in order. If one fails, the whole rule is skipped.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub patch: Vec<PatchOperation>,

    /// Why a Reject rule refuses: a Go template that can read .Target and .Namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reject_message: Option<String>,

    /// Only for a rule in the cluster namespace (kubemod-system by default): it also covers each namespace
    /// in which this regex finds a match. It covers cluster-scoped objects if the regex is unset or matches
    /// the empty string.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target_namespace_regex: Option<String>,
}

fn default_operations() -> Vec<AdmissionOperation> {
    vec![AdmissionOperation::Create, AdmissionOperation::Update]
}

/// What a rule does to the objects that it matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ModRuleType {
    /// Changes them.
    #[default]
    Patch,
    /// Refuses them.
    Reject,
}

/// An operation of the API server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum AdmissionOperation {
    /// A new object.
    Create,
    /// Any change to an object, a patch included.
    Update,
    /// A deletion.
    Delete,
}

/// One criterion. Of matchValue, matchValues and matchRegex only the first present counts; with none, any
/// selected value matches.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MatchItem {
    /// A JSONPath expression on the object. A boolean result decides by itself. An error, null, a missing
    /// field or an empty list is no match. Any other result is compared as text, a list item by item.
    pub select: String,

    /// Whether Any (the default) or All of the selected values must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_for: Option<MatchFor>,

    /// The exact text that a selected value must have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_value: Option<String>,

    /// Texts, one of which a selected value must have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub match_values: Vec<String>,

    /// A regex, in Go syntax and unanchored, that a selected value must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_regex: Option<String>,

    /// Turns a match into no match, and no match into a match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub negate: Option<bool>,
}

/// How many of the selected values must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum MatchFor {
    /// At least one.
    Any,
    /// Every one, and there must be at least one.
    All,
}

/// One JSON patch operation, or one for each result of select.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PatchOperation {
    /// add sets a key or inserts an item, and creates missing parents. replace needs its target to exist.
    /// remove ignores a missing target.
    pub op: PatchOp,

    /// A JSONPath. The operation runs once for each result, and #0, #1 and so on in path stand for the keys
    /// that its wildcards and filters captured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,

    /// A JSON pointer; write ~1 for a slash in a key. Negative indexes count from the end, and add at -1
    /// appends.
    pub path: String,

    /// A Go template whose output is read as YAML. It can read .Target, .Namespace, .SelectedItem and
    /// .SelectKeyParts. No value means null.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}

/// The kind of a patch operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PatchOp {
    /// Sets a key, or inserts into a list.
    #[default]
    Add,
    /// Overwrites what exists.
    Replace,
    /// Takes out what exists.
    Remove,
}
