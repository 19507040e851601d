//! Checks a policy against its CRD's schema, as the API server would, so that a file is held to the same
//! rules as a stored object and every message has the field's path.

mod constraints;
mod keywords;

use serde_json::{Map, Value};
use stile_api::json::FromJson;
use stile_api::kinds::{REVISION_FIELD, split_api_version};

use crate::findings::Findings;
use crate::{KindInfo, SpecSchema};
use keywords::OtherKeys;

pub use constraints::{FORMATS, fits_32_bits};
pub use keywords::Schema;

/// `kubectl apply` can keep a copy of no larger object. Compiling may take 700 times as much memory.
const MAX_SPEC_BYTES: usize = 256 << 10;

const TOP_LEVEL: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "status"];

/// The size of an object's spec as JSON.
pub fn spec_bytes(object: &Value) -> usize {
    object.get("spec").and_then(|spec| serde_json::to_vec(spec).ok()).map_or(0, |text| text.len())
}

/// Holds a policy to its schema, and gives its spec less the nulls, which mean "not given".
pub fn conform(info: &KindInfo, object: &Value, findings: &mut Findings) -> Option<Value> {
    if spec_bytes(object) > MAX_SPEC_BYTES {
        findings.error("spec", format!("the limit of {MAX_SPEC_BYTES} bytes for a policy was exceeded"));
        return None;
    }
    let keys = object.as_object().into_iter().flat_map(Map::keys);
    for key in keys.filter(|key| !TOP_LEVEL.contains(&key.as_str()) && *key != REVISION_FIELD) {
        findings.unknown_key(key, "field", key, TOP_LEVEL);
    }
    let (kind, served) = (info.kind, info.kind.resource());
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

    let mut walker =
        Walker { findings, reads_scalars_as_text: info.reads_scalars_as_text, is_for_parameters: false };
    walker.visit(&mut spec, info.schema.get()?, "spec");
    Some(spec)
}

/// Reads a field that the CRD leaves open, holding it to the schema of the field at `like` under `spec`.
pub fn read_part<T: FromJson>(
    spec: &SpecSchema,
    like: &[&str],
    mut value: Value,
    field: &str,
    findings: &mut Findings,
) -> Option<T> {
    let schema = spec.get().and_then(|spec| {
        like.iter().try_fold(spec, |schema, key| match &schema.items {
            Some(items) if *key == "*" => Some(&**items),
            Some(items) => items.property(key),
            _ => schema.property(key),
        })
    });
    let schema = findings.accept(field, schema.ok_or("has no schema in the CRD"))?;
    let errors = findings.errors.len();
    Walker { findings, reads_scalars_as_text: false, is_for_parameters: false }
        .visit(&mut value, schema, field);
    (findings.errors.len() == errors).then(|| findings.accept(field, T::from_json(&value)))?
}

/// Holds the parameters of a template to its schema, and fills in their defaults.
pub fn conform_parameters(parameters: &mut Value, schema: &Schema, field: &str, findings: &mut Findings) {
    Walker { findings, reads_scalars_as_text: false, is_for_parameters: true }
        .visit(parameters, schema, field);
}

/// Whether a schema of parameters allows keys that it does not name.
fn takes_any_key(schema: &Schema) -> bool {
    match schema.additional_properties {
        Some(OtherKeys::AreAllowed(are_allowed)) => are_allowed,
        Some(OtherKeys::Have(_)) => true,
        None => schema.properties.is_none() || schema.keeps_unknown_fields,
    }
}

struct Walker<'f> {
    findings: &'f mut Findings,
    reads_scalars_as_text: bool,
    /// Whether the schema is an author's, and not that of a CRD.
    is_for_parameters: bool,
}

impl Walker<'_> {
    fn visit(&mut self, value: &mut Value, schema: &Schema, path: &str) {
        let checked = self.check_type(value, schema);
        if let Err(message) = checked.and_then(|()| constraints::check(value, schema)) {
            return self.findings.error(path, message);
        }
        match (value, &schema.items) {
            (Value::Object(map), _) if schema.type_.is_some() || schema.properties.is_some() => {
                self.visit_members(map, schema, path)
            }
            (Value::Array(items), Some(item_schema)) => {
                for (position, item) in items.iter_mut().enumerate() {
                    self.visit(item, item_schema, &format!("{path}[{position}]"));
                }
            }
            _ => {}
        }
    }

    fn visit_members(&mut self, map: &mut Map<String, Value>, schema: &Schema, path: &str) {
        let known = || schema.properties.iter().flat_map(|properties| properties.keys().map(String::as_str));
        let required = &schema.required;
        let mut suggested = Vec::new();
        for (key, property) in schema.properties.iter().flatten().filter(|_| self.is_for_parameters) {
            if let Some(default) =
                property.default.as_deref().filter(|_| map.get(key).is_none_or(Value::is_null))
            {
                map.insert(key.clone(), default.clone());
            }
        }
        map.retain(|key, member| {
            match (schema.property(key), &schema.additional_properties) {
                (Some(property), _) if self.is_unset(member, property) && !required.contains(key) => {
                    return false;
                }
                (Some(_), _) | (_, Some(_)) if member.is_null() => return false,
                (Some(property), _) => self.visit(member, property, &format!("{path}.{key}")),
                (None, Some(OtherKeys::Have(each))) => self.visit(member, each, &format!("{path}[{key}]")),
                // A CRD that names its fields keeps unknown ones only so that none is lost.
                (None, _)
                    if takes_any_key(schema) && (self.is_for_parameters || schema.properties.is_none()) => {}
                (None, _) => {
                    self.findings.unknown_key(format!("{path}.{key}"), "field", key, known());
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

    /// Where scalars count as text, an empty choice is the default one.
    fn is_unset(&self, value: &Value, schema: &Schema) -> bool {
        self.reads_scalars_as_text && schema.enum_.is_some() && value == ""
    }

    fn check_type(&self, value: &mut Value, schema: &Schema) -> Result<(), String> {
        let wanted = match schema.type_.as_deref() {
            None if !schema.is_int_or_string => return Ok(()),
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
            Some("integer")
                if schema.format.as_deref() == Some("int32") && !constraints::fits_32_bits(value) =>
            {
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

/// Deserializes a spec. An error counts only if the check against the schema, which has better messages, found none.
pub fn typed<Spec: FromJson>(spec: Value, findings: &mut Findings) -> Option<Spec> {
    Spec::from_json(&spec)
        .map_err(|error| {
            if findings.errors.is_empty() {
                findings.error("spec", error);
            }
        })
        .ok()
}
