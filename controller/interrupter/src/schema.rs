//! Checks a policy against its CRD's schema, as the API server would, so that a file is held to the same
//! rules as a stored object and every message has the field's path.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps as Schema, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use stile_api::kinds::{PolicyKind, split_api_version};

use crate::findings::{Findings, suggestion};

const TOP_LEVEL: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// From the generated files, since deriving a CRD takes longer than all else that `stile apply` does.
fn spec_schema(kind: PolicyKind) -> Option<&'static Schema> {
    macro_rules! schema_in {
        ($crd:literal) => {{
            static SCHEMA: LazyLock<Option<Schema>> =
                LazyLock::new(|| read_spec_schema(include_str!(concat!("../../../crds/", $crd, ".yaml"))));
            SCHEMA.as_ref()
        }};
    }
    match kind {
        PolicyKind::ModRule => schema_in!("modrules.api.kubemod.io"),
        PolicyKind::ClusterOverridePolicy => schema_in!("clusteroverridepolicies.policy.kcloudlabs.io"),
        PolicyKind::OverridePolicy => schema_in!("overridepolicies.policy.kcloudlabs.io"),
        PolicyKind::ClusterValidatePolicy => schema_in!("clustervalidatepolicies.policy.kcloudlabs.io"),
        // The two have one spec.
        PolicyKind::ClusterPolicy | PolicyKind::Policy => schema_in!("clusterpolicies.kyverno.io"),
    }
}

fn read_spec_schema(crd: &str) -> Option<Schema> {
    let mut crd = stile_yaml::documents(crd).ok()?.pop()?.value;
    serde_json::from_value(crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema/properties/spec")?.take())
        .ok()
}

/// Reads the schemas now. Otherwise a replica would take up the first policy of a kind later than the one that
/// validated it.
pub fn prepare(kinds: &[PolicyKind]) {
    kinds.iter().for_each(|kind| _ = spec_schema(*kind));
}

/// The spec, less its nulls, which mean "not given".
pub(crate) fn conform(kind: PolicyKind, object: &Value, findings: &mut Findings) -> Option<Value> {
    for key in
        object.as_object().into_iter().flat_map(Map::keys).filter(|key| !TOP_LEVEL.contains(&key.as_str()))
    {
        findings.error(key, format!("unknown field{}", suggestion(key, TOP_LEVEL)));
    }
    let served = kind.resource();
    if object
        .get("apiVersion")
        .and_then(Value::as_str)
        .is_some_and(|text| !kind.has_version(split_api_version(text).1))
    {
        findings.error("apiVersion", format!("must be {}", served.api_version));
    }
    let Some(mut spec) = object.get("spec").filter(|spec| !spec.is_null()).cloned() else {
        findings.error("spec", "is required");
        return None;
    };
    // KubeMod's own rule files have unquoted numbers and booleans where text belongs.
    let mut walker = Walker { findings, reads_scalars_as_text: kind == PolicyKind::ModRule };
    walker.visit(&mut spec, spec_schema(kind)?, "spec");
    Some(spec)
}

/// Reads a field that the CRD leaves open, holding it to the schema of the field at `like` under `spec`.
pub(crate) fn read_part<T: DeserializeOwned>(
    kind: PolicyKind,
    like: &[&str],
    mut value: Value,
    field: &str,
    findings: &mut Findings,
) -> Option<T> {
    let schema = like.iter().try_fold(spec_schema(kind)?, |schema, key| match &schema.items {
        Some(JSONSchemaPropsOrArray::Schema(items)) => items.properties.as_ref()?.get(*key),
        _ => schema.properties.as_ref()?.get(*key),
    })?;
    let errors = findings.errors.len();
    Walker { findings, reads_scalars_as_text: false }.visit(&mut value, schema, field);
    (findings.errors.len() == errors).then(|| findings.accept(field, serde_json::from_value(value)))?
}

struct Walker<'f> {
    findings: &'f mut Findings,
    reads_scalars_as_text: bool,
}

impl Walker<'_> {
    fn visit(&mut self, value: &mut Value, schema: &Schema, path: &str) {
        if let Err(message) = self.check_type(value, schema).and_then(|()| check_constraints(value, schema)) {
            return self.findings.error(path, message);
        }
        match (value, &schema.items) {
            (Value::Object(map), _) if schema.type_.is_some() => self.visit_members(map, schema, path),
            (Value::Array(items), Some(JSONSchemaPropsOrArray::Schema(item_schema))) => {
                for (position, item) in items.iter_mut().enumerate() {
                    self.visit(item, item_schema, &format!("{path}[{position}]"));
                }
            }
            _ => {}
        }
    }

    fn visit_members(&mut self, map: &mut Map<String, Value>, schema: &Schema, path: &str) {
        let known = || schema.properties.iter().flat_map(|properties| properties.keys().map(String::as_str));
        let required = schema.required.as_deref().unwrap_or_default();
        let mut suggested = Vec::new();
        map.retain(|key, member| {
            let property = schema.properties.as_ref().and_then(|properties| properties.get(key));
            match (property, &schema.additional_properties) {
                (Some(property), _) if self.is_unset(member, property) && !required.contains(key) => {
                    return false;
                }
                (Some(_), _) | (_, Some(_)) if member.is_null() => return false,
                (Some(property), _) => self.visit(member, property, &format!("{path}.{key}")),
                (None, Some(JSONSchemaPropsOrBool::Schema(each))) => {
                    self.visit(member, each, &format!("{path}[{key}]"))
                }
                (None, _) => {
                    self.findings
                        .error(format!("{path}.{key}"), format!("unknown field{}", suggestion(key, known())));
                    suggested.extend(stile_lang::nearest(key, known()));
                }
            }
            true
        });
        // A misspelt field is one mistake, not two.
        for key in required.iter().filter(|key| !map.contains_key(*key) && !suggested.contains(&key.as_str()))
        {
            self.findings.error(format!("{path}.{key}"), "is required");
        }
    }

    /// KubeMod reads an empty choice as the default one.
    fn is_unset(&self, value: &Value, schema: &Schema) -> bool {
        self.reads_scalars_as_text && schema.enum_.is_some() && value == ""
    }

    fn check_type(&self, value: &mut Value, schema: &Schema) -> Result<(), String> {
        let wanted = match schema.type_.as_deref() {
            None if schema.x_kubernetes_int_or_string != Some(true) => return Ok(()),
            None if value.is_i64() || value.is_string() => return Ok(()),
            None => "a whole number or a string",
            Some("string") if value.is_number() || value.is_boolean() => {
                if !self.reads_scalars_as_text {
                    return Err(format!(
                        "must be a string, but YAML reads this as {value}; put it in quotes"
                    ));
                }
                *value = value.to_string().into();
                return Ok(());
            }
            Some("string") if !value.is_string() => "a string",
            Some("integer") if !value.is_i64() => "a whole number",
            Some("integer") if schema.format.as_deref() == Some("int32") && !fits_32_bits(value) => {
                "a whole number of 32 bits"
            }
            Some("number") if !value.is_number() => "a number",
            Some("boolean") if !value.is_boolean() => "true or false",
            Some("array") if !value.is_array() => "a list",
            Some("object") if !value.is_object() => "a map",
            Some(_) => return Ok(()),
        };
        Err(format!("must be {wanted}"))
    }
}

fn fits_32_bits(value: &Value) -> bool {
    value.as_i64().is_some_and(|number| i32::try_from(number).is_ok())
}

fn check_constraints(value: &Value, schema: &Schema) -> Result<(), String> {
    if let Some(choices) =
        schema.enum_.as_ref().filter(|choices| !choices.iter().any(|choice| choice.0 == *value))
    {
        let names: Vec<_> = choices.iter().filter_map(|choice| choice.0.as_str()).collect();
        let hint = suggestion(value.as_str().unwrap_or_default(), names.iter().copied());
        return Err(format!("must be one of {}{hint}", names.join(", ")));
    }
    if schema.min_items.is_some_and(|least| least > 0) && value.as_array().is_some_and(Vec::is_empty) {
        return Err("must not be empty".to_owned());
    }
    match (value.as_str(), &schema.pattern) {
        (Some(text), Some(pattern)) if !matches_pattern(pattern, text) => {
            Err(format!("must match {pattern}"))
        }
        _ => Ok(()),
    }
}

/// The patterns are those of Stile's own CRDs, so there are few, and each is compiled once.
fn matches_pattern(pattern: &str, text: &str) -> bool {
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Regex>>>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
    regex.as_ref().is_some_and(|regex| regex.is_match(text))
}
