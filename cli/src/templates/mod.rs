//! `stile templates` shows the built-in policy templates, and starts new ones.

mod new;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps as Schema, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool,
};
use serde_json::{Map, json};
use stile_api::kinds::PolicyKind;
use stile_interrupter::{PolicyTemplate, Templates, load_all};
use stile_lang::nearest;
use stile_scan::visible;
use stile_templates::LIBRARY;
use tokio::time::timeout;

use crate::cluster::{Access, ClusterFlags, FlagSet, ServerFlags};
use crate::options::PolicyOptions;
use crate::output::{BOLD, Paint};
use crate::{Outcome, output};

/// How long the list waits for a cluster that no flag has asked for.
const TIME_FOR_THE_CLUSTER: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "Examples:\n  stile templates\n  stile templates required-labels\n  stile templates required-labels --source > my-labels.yaml\n  stile templates new house-rules"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,

    /// Describe this template, with its parameters and an instance to start from
    name: Option<String>,

    /// Print a built-in template as a PolicyTemplate, to copy and change
    #[arg(long, requires = "name", conflicts_with_all = ["policies", "kubeconfig", "context"])]
    source: bool,

    /// List the templates of this file or folder too (repeatable) [default: those of the cluster, if there is one]
    #[arg(short, long, value_name = "POLICIES")]
    policies: Vec<PathBuf>,

    #[command(flatten)]
    cluster: ClusterFlags,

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

#[tokio::main(flavor = "current_thread")]
pub(crate) async fn run(args: &Args) -> anyhow::Result<Outcome> {
    if let Some(Command::New { name }) = &args.command {
        return new::run(name);
    }
    let mut templates = Templates::default();
    let is_built_in = args.name.as_ref().is_some_and(|name| templates.get(name).is_some());
    if args.cluster.names_a_cluster() {
        add_stored(args, &mut templates).await?;
    } else if args.policies.is_empty() && !args.source && !is_built_in {
        // The built-in ones are worth listing on a machine that is away from its cluster.
        let added = timeout(TIME_FOR_THE_CLUSTER, add_stored(args, &mut templates)).await;
        if let Err(error) = added.context("it did not answer in time").flatten() {
            output::note("warning", visible(&format!("leaving out the cluster's templates: {error:#}")));
        }
    }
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

/// Adds the templates of the cluster, if one is configured.
async fn add_stored(args: &Args, templates: &mut Templates) -> anyhow::Result<()> {
    let Some(connection) = args.cluster.find(Access::Read).await? else { return Ok(()) };
    let client = &connection.client;
    let stored = stile_controller::stored::read_kinds(client, &[PolicyKind::POLICY_TEMPLATE]).await?;
    let stored: Vec<_> = stored.iter().map(|(kind, object)| (*kind, object)).collect();
    let flags = ServerFlags::read(Some(client), FlagSet::Loading, &args.cluster.given, &args.options).await?;
    for result in load_all(&stored, &flags.serve.options.settings()) {
        match result {
            Ok(template) => templates.insert(&template),
            Err(invalid) => output::note("warning", visible(&invalid.to_string())),
        }
    }
    Ok(())
}

fn list(templates: &Templates) -> String {
    let names = templates.names();
    let width = names.keys().map(|name| name.chars().count()).max().unwrap_or_default();
    let line = |name: &&str| {
        let template = templates.get(name)?;
        Some(format!(
            "{name:<width$}  {}\n",
            visible(template.description.lines().next().unwrap_or_default())
        ))
    };
    names.keys().filter_map(line).collect()
}

fn describe(template: &PolicyTemplate, paint: Paint) -> String {
    let schema = &template.parameters;
    let mut lines = vec![paint.with(BOLD, &template.name)];
    lines.extend(template.description.trim_end().split('\n').map(visible));
    lines.extend([String::new(), paint.with(BOLD, "Parameters")]);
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
        lines.push(visible(&format!("{indent}{name} ({}{need})", type_of(property))));
        let description = property.description.as_deref().unwrap_or_default();
        lines.extend(description.lines().map(|line| format!("{indent}    {}", visible(line))));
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
