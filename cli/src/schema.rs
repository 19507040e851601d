//! `stile schema` prints a JSON Schema of policies and suites, for editors.

use anyhow::Context;
use serde_json::{Map, Value, json};
use stile_api::kinds::{PolicyKind, SUITE_KIND};

use crate::{Outcome, output};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stile schema > stile.schema.json\n  stile schema ModRule > modrule.schema.json"
)]
pub(crate) struct Args {
    /// Describe only this kind [default: every kind of policy, and PolicyTest]
    #[arg(value_name = "KIND", ignore_case = true, value_parser = kinds())]
    kind: Option<String>,
}

fn kinds() -> Vec<&'static str> {
    let policies = PolicyKind::ALL.into_iter().chain(PolicyKind::BUILT_IN).map(PolicyKind::name);
    Vec::from_iter(policies.chain([SUITE_KIND]).collect::<std::collections::BTreeSet<_>>())
}

/// The schema of one kind.
struct Described {
    kind: String,
    api_versions: Vec<Value>,
    schema: Value,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    let mut described = describe_all()?;
    described.retain(|it| args.kind.as_ref().is_none_or(|kind| kind.eq_ignore_ascii_case(&it.kind)));
    let branches = described.iter().map(|Described { kind, api_versions, schema }| {
        let type_ = json!({"apiVersion": {"enum": api_versions}, "kind": {"const": kind}});
        json!({"if": {"required": ["apiVersion", "kind"], "properties": type_}, "then": schema})
    });
    // Other objects may lie beside policies, so for all kinds these are only what an editor offers.
    let keyword = if args.kind.is_some() { "enum" } else { "examples" };
    let choice = |mut values: Vec<Value>| {
        values.sort_by_key(Value::to_string);
        values.dedup();
        json!({"type": "string", keyword: values})
    };
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": args.kind.as_ref().and(described.first()).map_or("Stile", |it| &it.kind),
        "properties": {
            "apiVersion": choice(described.iter().flat_map(|it| it.api_versions.clone()).collect()),
            "kind": choice(described.iter().map(|it| json!(it.kind)).collect()),
        },
        "allOf": branches.collect::<Value>(),
    });
    output::print(format_args!("{schema:#}\n"))?;
    Ok(Outcome::Passed)
}

fn describe_all() -> anyhow::Result<Vec<Described>> {
    let mut all = Vec::new();
    // Only the first version of a CRD spells out the fields, which all versions share.
    let of_crds = stile_api::crds()
        .into_iter()
        .map(|crd| crd.spec.versions.into_iter().next()?.schema?.open_api_v3_schema);
    let built_in = PolicyKind::BUILT_IN.map(|kind| (kind, kind.built_in_schema()));
    for (kind, open_api) in PolicyKind::ALL.into_iter().zip(of_crds).chain(built_in) {
        let mut schema = serde_json::to_value(open_api)?;
        let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
        let fields = fields.with_context(|| format!("a {kind} has no schema"))?;
        for (name, type_) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            fields.insert(name.to_owned(), json!({"type": type_}));
        }
        // Nobody writes a status, and the other engines leave theirs in what is exported from a cluster.
        fields.insert("status".to_owned(), json!({}));
        convert(&mut schema);
        let api_versions = kind.0.versions.iter().map(|version| json!(format!("{}/{version}", kind.group())));
        all.push(Described { kind: kind.name().to_owned(), api_versions: api_versions.collect(), schema });
    }
    let schema = stile_yaml::first_value(stile_suite::SCHEMA, &stile_lang::Budget::default())?;
    let api_versions = Vec::from_iter(schema.pointer("/properties/apiVersion/const").cloned());
    all.push(Described { kind: SUITE_KIND.to_owned(), api_versions, schema });
    Ok(all)
}

/// Says in JSON Schema what a CRD says in Kubernetes' dialect of OpenAPI.
fn convert(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    let is_set = |schema: &Map<_, _>, key: &str| schema.get(key) == Some(&Value::Bool(true));
    if is_set(schema, "x-kubernetes-int-or-string") {
        schema.shift_remove("anyOf");
        schema.insert("type".to_owned(), json!(["integer", "string"]));
    }
    if is_set(schema, "nullable") {
        if let Some(type_) = schema.get_mut("type").filter(|type_| type_.is_string()) {
            *type_ = json!([type_.take()]);
        }
        for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
            if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
                choices.extend((!choices.contains(&null)).then_some(null));
            }
        }
    }
    // Where a CRD keeps unknown fields beside known ones, it does so for Stile to refuse them.
    if schema.contains_key("properties") {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    schema.retain(|keyword, _| keyword != "nullable" && !keyword.starts_with("x-kubernetes-"));
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(convert),
            ("items" | "additionalProperties", inner) => convert(inner),
            _ => {}
        }
    }
}
