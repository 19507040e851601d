//! Which requests a policy is for, and which objects are its parameters.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The requests that a policy or a binding is for. A request must satisfy every field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MatchResources {
    /// A request must match one of these rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_rules: Vec<NamedRule>,

    /// A request must match none of these rules.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude_resource_rules: Vec<NamedRule>,

    /// The labels of the object's namespace, or of the object if it is a Namespace. Other cluster-scoped objects
    /// always match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,

    /// The labels that the new object or the old one must have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object_selector: Option<LabelSelector>,

    /// Whether a rule also covers the other versions of its resources. The default is Equivalent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub match_policy: Option<MatchPolicy>,
}

/// Some operations on some resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct NamedRule {
    /// The API groups. The core group is "", and * is any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_groups: Vec<String>,

    /// The versions, or * for any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub api_versions: Vec<String>,

    /// The plural names, such as pods or pods/exec. A * alone covers no subresource.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<String>,

    /// The operations, or * for any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<Operation>,

    /// The exact names of the objects. Without any, every name matches.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub resource_names: Vec<String>,

    /// Whether the resources must be Namespaced or of the Cluster. The default is *, for both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<RuleScope>,
}

/// What a request does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Operation {
    /// It creates an object.
    #[serde(rename = "CREATE")]
    Create,
    /// It changes an object.
    #[serde(rename = "UPDATE")]
    Update,
    /// It deletes an object.
    #[serde(rename = "DELETE")]
    Delete,
    /// It opens a connection, as `kubectl exec` does.
    #[serde(rename = "CONNECT")]
    Connect,
    /// Every operation matches.
    #[serde(rename = "*")]
    Any,
}

/// Where the resources of a rule live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum RuleScope {
    /// They are in no namespace. A Namespace is one of these.
    Cluster,
    /// They are in a namespace.
    Namespaced,
    /// Both match.
    #[serde(rename = "*")]
    Any,
}

/// How a rule matches the version of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum MatchPolicy {
    /// Only the versions that the rule names match.
    Exact,
    /// Other versions of the same resource match too.
    Equivalent,
}

/// A test that a request must pass for a policy to apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MatchCondition {
    /// The name of the condition, for messages.
    pub name: String,

    /// A CEL expression that gives true or false.
    pub expression: String,
}

/// The kind of a policy's parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ParamKind {
    /// The group and the version, such as v1 or example.com/v1.
    pub api_version: String,

    /// The kind, such as ConfigMap.
    pub kind: String,
}

/// The objects that are a policy's parameters. The policy runs once for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ParamRef {
    /// The name of the one object. Give this or a selector.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,

    /// The labels of the objects. Give this or a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,

    /// Where the objects are, if their kind is namespaced. The default is the request's namespace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,

    /// What happens if there is no such object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parameter_not_found_action: Option<ParameterNotFoundAction>,
}

/// What it means that a policy has no parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum ParameterNotFoundAction {
    /// The policy is skipped.
    Allow,
    /// It is an error, for the policy's failurePolicy to decide.
    Deny,
}
