//! `stile templates` shows the built-in policy templates, and starts new ones.

mod new;

use std::path::PathBuf;

use anyhow::Context;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps as Schema, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use serde_json::{Map, json};
use stile_interrupter::{PolicyTemplate, Templates};
use stile_lang::nearest;
use stile_templates::LIBRARY;

use crate::options::PolicyOptions;
use crate::output::{BOLD, Paint};
use crate::{Outcome, output};

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "Examples:\n  stile templates\n  stile templates required-labels\n  stile templates required-labels --source > my-labels.yaml\n  stile templates new house-rules"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Describe this one, with its parameters and an instance to start from
    name: Option<String>,

    /// Print a built-in one as a PolicyTemplate, to copy and change
    #[arg(long, requires = "name", conflicts_with = "policies")]
    source: bool,

    /// Add the templates of this file or folder (repeatable)
    #[arg(short, long, value_name = "POLICIES")]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    options: PolicyOptions,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a CUE template, an instance and a suite to start from, in a new folder
    #[command(after_help = "Example:\n  stile templates new house-rules && stile test house-rules")]
    New {
        /// The name of the template, of its instance and of the folder
        name: String,
    },
}

pub(crate) fn run(args: &Args) -> anyhow::Result<Outcome> {
    if let Some(Command::New { name }) = &args.command {
        return new::run(name);
    }
    let mut templates = Templates::default();
    let loaded = args.options.files(&args.policies).load(&args.options.settings())?;
    for template in loaded.objects.iter().filter(|object| object.template.is_some()) {
        templates.insert(template);
    }
    let Some(name) = &args.name else {
        output::print(list(&templates))?;
        return Ok(Outcome::Passed);
    };
    let template =
        templates.get(name).with_context(|| match nearest(name, templates.names().into_keys()) {
            Some(near) => format!("there is no template `{name}`; did you mean `{near}`?"),
            None => format!("there is no template `{name}`; `stile templates` lists them"),
        })?;
    match LIBRARY.iter().find(|(own, _)| args.source && own == name) {
        Some((_, manifest)) => output::print(manifest)?,
        None => output::print(describe(&template, Paint::for_stdout()))?,
    }
    Ok(Outcome::Passed)
}

fn list(templates: &Templates) -> String {
    let names = templates.names();
    let width = names.keys().map(|name| name.chars().count()).max().unwrap_or_default();
    let line = |name: &&str| {
        let template = templates.get(name)?;
        Some(format!("{name:<width$}  {}\n", template.description.lines().next().unwrap_or_default()))
    };
    names.keys().filter_map(line).collect()
}

fn describe(template: &PolicyTemplate, paint: Paint) -> String {
    let schema = &template.parameters;
    let mut lines =
        vec![paint.with(BOLD, &template.name), template.description.trim_end().to_owned(), String::new()];
    lines.push(paint.with(BOLD, "Parameters"));
    let before = lines.len();
    describe_properties(schema, "  ", &mut lines);
    lines.extend((lines.len() == before).then(|| "  none".to_owned()));

    let given: Map<_, _> = schema
        .properties
        .iter()
        .flatten()
        .filter_map(|(name, property)| {
            let blank = || is_required(schema, name).then(|| format!("<{}>", type_of(property)).into());
            Some((name.clone(), property.example.clone().map(|example| example.0).or_else(blank)?))
        })
        .collect();
    let mut spec = Map::from_iter([("template".to_owned(), template.name.as_str().into())]);
    spec.extend((!given.is_empty()).then(|| ("parameters".to_owned(), given.into())));
    let instance = json!({
        "apiVersion": "stile.dev/v1alpha1",
        "kind": "ClusterTemplatePolicy",
        "metadata": {"name": template.name},
        "spec": spec,
    });
    lines.extend([String::new(), paint.with(BOLD, "Example"), stile_yaml::to_string(&instance)]);
    lines.join("\n")
}

fn describe_properties(schema: &Schema, indent: &str, lines: &mut Vec<String>) {
    let mut properties: Vec<_> = schema.properties.iter().flatten().collect();
    properties.sort_by_key(|(name, _)| !is_required(schema, name));
    for (name, property) in properties {
        let need = match &property.default {
            Some(default) => format!(", by default {}", default.0),
            None if is_required(schema, name) => ", required".to_owned(),
            None => String::new(),
        };
        lines.push(format!("{indent}{name} ({}{need})", type_of(property)));
        let description = property.description.as_deref().unwrap_or_default();
        lines.extend(description.lines().map(|line| format!("{indent}    {line}")));
        describe_properties(items(property).unwrap_or(property), &format!("{indent}    "), lines);
    }
}

fn is_required(schema: &Schema, name: &str) -> bool {
    schema.required.iter().flatten().any(|own| own == name)
}

fn items(schema: &Schema) -> Option<&Schema> {
    if let Some(JSONSchemaPropsOrArray::Schema(items)) = &schema.items { Some(items) } else { None }
}

fn type_of(schema: &Schema) -> String {
    match (&schema.enum_, items(schema), &schema.additional_properties) {
        (Some(choices), ..) => choices.iter().map(|it| it.0.to_string()).collect::<Vec<_>>().join(" or "),
        (_, Some(items), _) => format!("list of {}", type_of(items)),
        (_, _, Some(JSONSchemaPropsOrBool::Schema(values))) => format!("map of {}", type_of(values)),
        _ => schema.format.as_deref().or(schema.type_.as_deref()).unwrap_or("any value").to_owned(),
    }
}
