//! What a rule does.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    ContextEntry, FailureAction, FailureActionOverride, Generation, ImageExtractor, ImageVerification,
    MatchResources, PodSecurity, Target,
};
use crate::any_json;
use crate::cel::{self, AuditAnnotation, MatchCondition, ParamKind, ParamRef, Variable};

/// Which requests the rule is for, and one of mutate, validate, generate and verifyImages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Rule {
    /// Unique within the policy.
    #[schemars(length(max = 63))]
    pub name: String,

    /// The requests that it is for.
    #[serde(rename = "match")]
    pub match_: MatchResources,

    /// Those of them that it is not for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exclude: Option<MatchResources>,

    /// More variables. Each can read those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// The rule is skipped unless these hold: lists of conditions under any and all, or one list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub preconditions: Option<Value>,

    /// How it changes the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutate: Option<Mutation>,

    /// What the rule requires of the object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validate: Option<Validation>,

    /// The objects that it creates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generate: Option<Generation>,

    /// What the rule requires of the object's images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verify_images: Vec<ImageVerification>,

    /// Conditions in CEL that must all hold for the rule to run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cel_preconditions: Vec<MatchCondition>,

    /// Where verifyImages finds images, by kind. The default is the containers and the volumes of a Pod or its template.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub image_extractors: BTreeMap<String, Vec<ImageExtractor>>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub report_properties: BTreeMap<String, String>,

    /// Whether generate and mutate.targets pass over Stile's own writes. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip_background_requests: Option<bool>,
}

/// One of patchStrategicMerge, patchesJson6902 and foreach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mutation {
    /// A part of the object to merge into it, which may have anchors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub patch_strategic_merge: Option<Value>,

    /// A JSON patch, as YAML text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patches_json6902: Option<String>,

    /// Patches for the items of lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreach: Vec<ForEachMutation>,

    /// The stored objects to change, in place of the one that the rule matches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<Target>,

    /// Whether a change of the policy changes the targets of all stored triggers. The default is that of the spec.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mutate_existing_on_policy_update: Option<bool>,
}

/// A patch, or more loops, for each item of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ForEachMutation {
    /// A JMESPath expression, without braces. Each item in turn is the variable element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,

    /// The default is Descending for patchStrategicMerge, and otherwise Ascending.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Order>,

    /// More variables. Each can read those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// An element is skipped unless these hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preconditions: Option<Conditions>,

    /// A part of the object to merge into it, which may have anchors.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub patch_strategic_merge: Option<Value>,

    /// A JSON patch, as YAML text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub patches_json6902: Option<String>,

    /// A list of inner loops, with these same fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub foreach: Option<Value>,
}

/// The direction of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Order {
    /// First to last.
    Ascending,
    /// Last to first.
    Descending,
}

/// One of pattern, anyPattern, deny, foreach, cel and podSecurity.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Validation {
    /// Why the object fails. It may have variables.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,

    /// Enforce denies the request, and Audit only records the failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_action: Option<FailureAction>,

    /// Other actions for some namespaces. The first that matches counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failure_action_overrides: Vec<FailureActionOverride>,

    /// Whether an update passes if the stored object fails too. The default is true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow_existing_violations: Option<bool>,

    /// What the object must look like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub pattern: Option<Value>,

    /// A list of patterns, one of which it must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub any_pattern: Option<Value>,

    /// Conditions under which it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deny: Option<Deny>,

    /// Checks on the items of lists.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreach: Vec<ForEachValidation>,

    /// Expressions in CEL that must all be true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cel: Option<CelValidation>,

    /// The Pod Security Standard that it must meet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pod_security: Option<PodSecurity>,

    /// Stile cannot run this, so a policy that has it is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub manifests: Option<Value>,

    /// A tree that the request must fit. Its keys and values may be JMESPath expressions in parentheses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub assert: Option<Value>,
}

/// A check, or more loops, for each item of a list.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ForEachValidation {
    /// A JMESPath expression, without braces. Each item in turn is the variable element.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,

    /// Whether a pattern is for the item and not the object. By default it is, if the item is a map.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element_scope: Option<bool>,

    /// More variables. Each can read those before it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<ContextEntry>,

    /// An element is skipped unless these hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preconditions: Option<Conditions>,

    /// What the object must look like.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub pattern: Option<Value>,

    /// A list of patterns, one of which it must match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub any_pattern: Option<Value>,

    /// Conditions under which it fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deny: Option<Deny>,

    /// A list of inner loops, with these same fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub foreach: Option<Value>,
}

/// Fails the object if conditions hold, or always if it has none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Deny {
    /// Lists of conditions under any and all, or one list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub conditions: Option<Value>,
}

/// Both lists must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Conditions {
    /// At least one of these holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub any: Option<Vec<Condition>>,

    /// Every one of these holds.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub all: Vec<Condition>,
}

/// Compares two values, which may have variables.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Condition {
    /// The left side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub key: Option<Value>,

    /// Equals, NotEquals, AnyIn, AllIn, AnyNotIn, AllNotIn, GreaterThan, GreaterThanOrEquals, LessThan or
    /// LessThanOrEquals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,

    /// The right side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_json")]
    pub value: Option<Value>,

    /// Added to the message of a denial that this condition causes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// A validation in CEL, as in a ValidatingAdmissionPolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CelValidation {
    /// Each must be true. The first that is not gives the message.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expressions: Vec<cel::Validation>,

    /// Named expressions, which the others read as `variables.NAME`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub variables: Vec<Variable>,

    /// The kind of the objects that the expressions read as `params`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_kind: Option<ParamKind>,

    /// Which objects of that kind are read. The expressions must be true with each.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub param_ref: Option<ParamRef>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audit_annotations: Vec<AuditAnnotation>,

    /// Kept, but it has no effect in Stile.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub generate: Option<bool>,
}
