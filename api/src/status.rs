//! The status that every kind of policy shares.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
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

    /// The mode in force: enforce, warn or audit. A policy whose rules differ has several, as in enforce,audit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<String>,

    /// Ready is True once the policy is loaded and the API server has been told to call Stile for it.
    /// Otherwise its message says what is wrong. Warnings is there while a valid policy has any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,

    /// The same verdict, where tools that know Kyverno's CEL policies look for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub condition_status: Option<ConditionStatus>,

    /// When the policy last ran. Its next run is the first time of its schedule after this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_execution_time: Option<Time>,

    /// How far Stile has got with the rules that generate and change other objects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub background: Option<BackgroundStatus>,

    /// The rules that the policy's templates were rendered to, without credentials. It is for reading: its
    /// format may change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rendered_rules: Option<String>,

    /// The rules that are generated for Pod controllers, under rules. It is for reading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "crate::any_map")]
    pub autogen: Option<serde_json::Value>,

    /// What an instance of a template last selected. Stile uses this if the template is gone after a restart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,

    /// Shows that Stile wrote the selection of a TemplatePolicy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection_signature: Option<String>,

    /// While an instance does not fit its template, the last versions of the two that did. Stile goes by them after a
    /// restart. They are encrypted, since a template may hold credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_valid: Option<String>,

    /// While an instance's template is changing, the uid and the generation that the template is to have.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaited_template: Option<String>,

    /// How many ClusterTemplatePolicies and TemplatePolicies name this template.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub instances: Option<i64>,

    /// How many of the template's instances are invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_instance_count: Option<i64>,

    /// The first 20 of the template's invalid instances. The status of each says why.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken_instances: Option<Vec<String>>,
}

/// What Stile needs after a restart to go on with a policy's background rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackgroundStatus {
    /// The last generation of the policy that has been run for all stored triggers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covered_generation: Option<i64>,

    /// The rules that run once have run for the triggers that were created up to this time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub handled_until: Option<Time>,

    /// When each rule began to apply.
    #[serde(default)]
    pub rules: Vec<RuleStart>,
}

/// When a background rule began to apply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RuleStart {
    /// The name of the rule.
    pub name: String,

    /// A trigger that is older than this counts as an existing one.
    pub since: Time,

    /// The policy's resourceVersion at that time, which tells about the triggers of the same second.
    #[serde(default)]
    pub resource_version: String,
}

/// Whether a policy is ready, in the form that Kyverno's own CRDs of `policies.kyverno.io` keep.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConditionStatus {
    /// Whether the Ready condition is True.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ready: Option<bool>,

    /// The message of the Ready condition.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,

    /// A copy of status.conditions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// Takes out of a CRD's status the fields that only other kinds have.
pub(crate) fn with_own_fields(mut crd: CustomResourceDefinition) -> CustomResourceDefinition {
    const OF_INSTANCES: &[&str] = &["selection", "selectionSignature", "lastValid", "awaitedTemplate"];
    const OF_TEMPLATES: &[&str] = &["instances", "brokenInstanceCount", "brokenInstances"];
    const WITH_RULES: &[&str] = &["mode"];
    let mut foreign = match crd.spec.names.kind.as_str() {
        "PolicyTemplate" => [WITH_RULES, OF_INSTANCES].concat(),
        "PolicyWaiver" | "PolicyException" | "GlobalContextEntry" => {
            [WITH_RULES, OF_INSTANCES, OF_TEMPLATES].concat()
        }
        "ClusterTemplatePolicy" | "TemplatePolicy" => OF_TEMPLATES.to_vec(),
        _ => [OF_INSTANCES, OF_TEMPLATES].concat(),
    };
    if crd.spec.group != "policies.kyverno.io" || crd.spec.names.kind == "PolicyException" {
        foreign.push("conditionStatus");
    }
    if !["CleanupPolicy", "DeletingPolicy"].iter().any(|end| crd.spec.names.kind.ends_with(end)) {
        foreign.push("lastExecutionTime");
    }
    if crd.spec.group != "kyverno.io" || !["ClusterPolicy", "Policy"].contains(&crd.spec.names.kind.as_str())
    {
        foreign.push("autogen");
    }
    let kind = crd.spec.names.kind.as_str();
    let is_templated_or_in_cel =
        ["TemplatePolicy", "GeneratingPolicy", "MutatingPolicy"].iter().any(|end| kind.ends_with(end));
    if !is_templated_or_in_cel && !["ClusterPolicy", "Policy"].contains(&kind) {
        foreign.push("background");
    }
    let statuses = crd.spec.versions.iter_mut().filter_map(|version| {
        let root = version.schema.as_mut()?.open_api_v3_schema.as_mut()?;
        root.properties.as_mut()?.get_mut("status")?.properties.as_mut()
    });
    for fields in statuses {
        fields.retain(|name, _| !foreign.contains(&name.as_str()));
    }
    crd
}
