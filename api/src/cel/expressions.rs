//! The parts of a policy that hold CEL expressions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A value that later expressions read as variables.NAME. It is computed when it is first read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Variable {
    /// The name of the variable, which must be an identifier.
    pub name: String,

    /// A CEL expression, which can read the variables before this one.
    pub expression: String,
}

/// A check that a request must pass.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Validation {
    /// A CEL expression that gives true if the request is acceptable.
    pub expression: String,

    /// What the client is told if the check fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,

    /// A CEL expression for the message. If it fails or gives no single line of text, message is used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message_expression: Option<String>,

    /// The reason in the status of a denial. The default is Invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
}

/// The reason in the status of a denial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Reason {
    /// The status code is 401.
    Unauthorized,
    /// The status code is 403.
    Forbidden,
    /// The status code is 422.
    Invalid,
    /// The status code is 413.
    RequestEntityTooLarge,
}

/// What a failed validation leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ValidationAction {
    /// The request is denied.
    Deny,
    /// The client is warned.
    Warn,
    /// The failure is recorded.
    Audit,
}

/// An annotation for the request's event in the audit log.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AuditAnnotation {
    /// The key of the annotation.
    pub key: String,

    /// A CEL expression that gives a string, or null for no annotation.
    pub value_expression: String,
}

/// One change to an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mutation {
    /// Which of the other two fields describes the change.
    pub patch_type: PatchType,

    /// An Object{...} that is merged into the object, as by server-side apply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub apply_configuration: Option<Patch>,

    /// A list of JSONPatch{op, path, from, value}.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub json_patch: Option<Patch>,
}

/// The expression of a mutation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Patch {
    /// A CEL expression that gives the patch.
    pub expression: String,
}

/// How a mutation describes its change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum PatchType {
    /// It gives the fields to merge.
    #[default]
    ApplyConfiguration,
    /// It gives a JSON patch.
    #[serde(rename = "JSONPatch")]
    JsonPatch,
}

/// Whether a mutating policy runs again after something else has changed the object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ReinvocationPolicy {
    /// It runs once.
    Never,
    /// It may run a second time.
    IfNeeded,
}
