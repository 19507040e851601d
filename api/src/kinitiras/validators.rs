//! The ways in which a validate rule checks an object.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ConstantValue, IntOrText, ValueRef};

/// One check, and the operations that it runs on. The template runs before the CUE.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidateRule {
    /// CREATE, UPDATE, DELETE or CONNECT. None, or *, means the first three.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub target_operations: Vec<String>,

    /// A common check, described by its parameters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<ValidateTemplate>,

    /// A CUE program that reads the fields object and oldObject and gives validate, a struct of valid and
    /// reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cue: Option<String>,

    /// Accepted for policies that kinitiras stored. Stile neither reads nor writes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered_cue: Option<String>,
}

/// A common check, described by its parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidateTemplate {
    /// The kind of check.
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub type_: Option<ValidateTemplateType>,

    /// The payload of type condition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition: Option<ValidateCondition>,
}

/// The kind of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ValidateTemplateType {
    /// Compares a field with a value.
    Condition,
}

/// Compares dataRef, on the left, with valueRef or value, on the right.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValidateCondition {
    /// The comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cond: Option<Comparison>,

    /// Where to read the left side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data_ref: Option<ValueRef>,

    /// The right side, if valueRef is not given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<ConstantValue>,

    /// Where to read the right side.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_ref: Option<ValueRef>,

    /// Arithmetic on the right side, before the comparison.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_process: Option<ValueProcess>,

    /// reject (the default) denies when the comparison holds. allow denies unless it holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub affect_mode: Option<AffectMode>,

    /// The text of the denial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// How the two sides are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Comparison {
    /// They are equal.
    Equal,
    /// They differ.
    NotEqual,
    /// The left side is present.
    Exist,
    /// The left side is absent.
    NotExist,
    /// The left side is an item of the right.
    In,
    /// The left side is no item of the right.
    NotIn,
    /// The left side is greater.
    Gt,
    /// The left side is greater or equal.
    Gte,
    /// The left side is less.
    Lt,
    /// The left side is less or equal.
    Lte,
}

/// What it means that a comparison holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AffectMode {
    /// The request is denied.
    Reject,
    /// The request may pass.
    Allow,
}

/// Arithmetic on a number, in exact decimals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ValueProcess {
    /// One of + - * /.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,

    /// The operand: an integer, a number in a string, or a percentage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operation_with: Option<IntOrText>,
}
