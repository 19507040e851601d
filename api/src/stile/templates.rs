//! A template, and the two kinds that fill one in.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{PolicyStatus, any_map};

/// The parameters of a template, and the policies that it gives for them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "stile.dev",
    version = "v1alpha1",
    kind = "PolicyTemplate",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A PolicyTemplate turns a few parameters into policies.",
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(name = "Instances", type_ = "integer", json_path = ".status.instances"),
    printcolumn(name = "Broken", type_ = "integer", json_path = ".status.brokenInstanceCount"),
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
#[non_exhaustive]
pub struct PolicyTemplateSpec {
    /// What it is for. Lists of templates show its first line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,

    /// An OpenAPI v3 schema of type object, with defaults. With none, the template takes no parameters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_map")]
    pub parameters: Option<Map<String, Value>>,

    /// The kinds that `cue` is for, such as Pod or example.com/Widget. Pod also covers the pod templates of controllers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub kinds: Vec<String>,

    /// A CUE program that gives any of `defaults`, `set`, `require` and `deny`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cue: Option<String>,

    /// In place of `cue` and `kinds`, handlebars that gives one or more policies as YAML documents. They need no names.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub template: String,
}

/// The spec of a ClusterTemplatePolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "stile.dev",
    version = "v1alpha1",
    kind = "ClusterTemplatePolicy",
    shortname = "ctpol",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A ClusterTemplatePolicy puts a template in force for the whole cluster.",
    printcolumn(name = "Template", type_ = "string", json_path = ".spec.template"),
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
#[serde(transparent)]
pub struct ClusterTemplatePolicySpec(pub Instance);

/// The spec of a TemplatePolicy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, CustomResource)]
#[kube(
    group = "stile.dev",
    version = "v1alpha1",
    kind = "TemplatePolicy",
    namespaced,
    shortname = "tpol",
    category = "stile",
    status = "PolicyStatus",
    derive = "PartialEq",
    doc = "A TemplatePolicy puts a template in force for its own namespace.",
    printcolumn(name = "Template", type_ = "string", json_path = ".spec.template"),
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
#[serde(transparent)]
pub struct TemplatePolicySpec(pub Instance);

/// Which template, with which parameters, and for which objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Instance {
    /// The name of a PolicyTemplate, or of a built-in one. `stile templates` lists those.
    pub template: String,

    /// As the template's schema describes them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(schema_with = "any_map")]
    pub parameters: Option<Map<String, Value>>,

    /// Keeps the template's policies to some namespaces and objects. All that is given must hold.
    #[serde(default, rename = "match", skip_serializing_if = "Option::is_none")]
    pub match_: Option<InstanceMatch>,
}

/// Some namespaces and objects. A Namespace itself is tested by its own name and labels.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InstanceMatch {
    /// Only these namespaces, where * stands for any text. With none, all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub namespaces: Vec<String>,

    /// Never these namespaces, where * stands for any text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub exclude_namespaces: Vec<String>,

    /// Only namespaces with these labels, and the objects in them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,

    /// Only objects that have these labels, or had them before an update. Whoever writes an object chooses its labels.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub object_selector: Option<LabelSelector>,
}
