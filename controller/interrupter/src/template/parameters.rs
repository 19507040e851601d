//! The schema of a template's parameters.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps as Schema;
use serde_json::{Map, Value};
use stile_dialect::{Findings, schema, suggestion};
use stile_lang::go_regex;

const FIELD: &str = "spec.parameters";
const MAX_DEPTH: usize = 16;
const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
/// The keywords that a schema may have: those that are checked, and those that only describe.
const KEYWORDS: [&str; 25] = [
    "additionalProperties",
    "default",
    "description",
    "enum",
    "example",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "items",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "pattern",
    "properties",
    "required",
    "title",
    "type",
    "uniqueItems",
    "x-kubernetes-int-or-string",
    "x-kubernetes-preserve-unknown-fields",
];

/// Reads the schema of a template's parameters. A template that gives none takes no parameters.
pub(super) fn read_schema(written: Option<Map<String, Value>>, findings: &mut Findings) -> Option<Schema> {
    let Some(written) = written.map(Value::Object) else {
        return Some(Schema {
            type_: Some("object".to_owned()),
            properties: Some([].into()),
            ..Schema::default()
        });
    };
    if written.get("type").is_none_or(|name| name != "object") {
        findings.error(format!("{FIELD}.type"), "must be object");
    }
    check(&written, FIELD, 0, findings)
}

fn check(written: &Value, field: &str, depth: usize, findings: &mut Findings) -> Option<Schema> {
    let keywords =
        findings.accept(field, written.as_object().ok_or("must be a schema, such as `{type: string}`"))?;
    if depth > MAX_DEPTH {
        findings.error(field, format!("the limit of {MAX_DEPTH} levels was exceeded"));
        return None;
    }
    let errors = findings.errors.len();
    for (keyword, value) in keywords {
        let field = format!("{field}.{keyword}");
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                for (name, property) in properties {
                    check(property, &format!("{field}.{name}"), depth + 1, findings);
                }
            }
            ("additionalProperties", Value::Bool(_)) => {}
            ("additionalProperties" | "items", schema) => _ = check(schema, &field, depth + 1, findings),
            ("type", name) if !TYPES.iter().any(|known| name == known) => {
                findings.error(field, format!("must be one of {}", TYPES.join(", ")));
            }
            ("format", name) if !schema::FORMATS.iter().any(|(known, _)| name == known) => {
                findings.error(
                    field,
                    format!("must be one of {}", schema::FORMATS.map(|(name, _)| name).join(", ")),
                );
            }
            ("pattern", Value::String(pattern)) => {
                findings.accept(field, go_regex::compile(pattern).map_err(|error| error.summary(pattern)));
            }
            _ if KEYWORDS.contains(&keyword.as_str()) => {
                let alone = Value::from_iter([(keyword, value.clone())]);
                findings.accept(field, serde_json::from_value::<Schema>(alone));
            }
            _ => findings
                .error(field, format!("is no keyword that Stile checks{}", suggestion(keyword, KEYWORDS))),
        }
    }
    let schema: Schema = (findings.errors.len() == errors)
        .then(|| findings.accept(field, serde_json::from_value(written.clone())))??;
    if let (Some(properties), None) = (&schema.properties, &schema.additional_properties) {
        for name in schema.required.iter().flatten().filter(|name| !properties.contains_key(*name)) {
            findings.error(format!("{field}.required"), format!("`{name}` is not among the properties"));
        }
    }
    if let Some(default) = &schema.default {
        let keywords = findings.accept(field, schema::Schema::of(&schema))?;
        schema::conform_parameters(&mut default.0.clone(), &keywords, &format!("{field}.default"), findings);
    }
    Some(schema)
}
