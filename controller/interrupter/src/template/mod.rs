//! PolicyTemplate, and the instances that fill one in.

mod agreement;
mod constants;
mod cue;
mod filling;
mod instance;
mod literals;
mod matching;
mod parameters;
mod sketches;
mod yaml_context;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::stile::PolicyTemplateSpec;
use stile_dialect::schema::Schema;
use stile_dialect::{Findings, Settings};
use stile_engine::model::{Class, Diagnostic, PolicyId, Source};
use stile_templates::LIBRARY;

use crate::{Dialects, Invalid, Loaded};

pub(crate) use agreement::awaits_template;
pub use agreement::has_been_valid;
pub(crate) use cue::outline;
pub(crate) use instance::render;
pub(crate) use matching::narrowed;

/// A valid template.
#[derive(Debug)]
pub struct PolicyTemplate {
    /// The name by which instances use it.
    pub name: String,
    /// What the template is for.
    pub description: String,
    /// The schema of the template's parameters.
    pub parameters: JSONSchemaProps,
    /// What of that schema the parameters of an instance are checked by.
    checked_by: Schema,
    body: Body,
}

/// What a template makes policies with.
#[derive(Debug)]
enum Body {
    Cue(Arc<crate::dialects::cue::Template>),
    Handlebars(stile_templates::Template, Source),
}

/// The templates that instances can name. One of these hides a built-in one of its name, so that a new
/// built-in one can never change what a stored instance does.
#[derive(Clone, Debug, Default)]
pub struct Templates(BTreeMap<String, Option<Arc<PolicyTemplate>>>);

impl Templates {
    /// Adds a template, in place of any of its name. The placeholder of an invalid one still hides a built-in one.
    pub fn insert(&mut self, loaded: &Loaded) {
        self.0.insert(loaded.id.name.clone(), loaded.template.clone());
    }

    /// Adds only the name of a stored template, so that it can be suggested for a misspelt one.
    pub fn mention(&mut self, name: String) {
        self.0.entry(name).or_default();
    }

    /// Loads a PolicyTemplate, and adds it even if it is invalid.
    pub fn load(&mut self, object: &Value, settings: &Settings) -> Result<Loaded, Invalid> {
        let loaded = crate::load(PolicyKind::POLICY_TEMPLATE, object, settings, self);
        match &loaded {
            Ok(loaded) => self.insert(loaded),
            Err(invalid) => self.insert(&invalid.placeholder(settings)),
        }
        loaded
    }

    /// Follows a change to what is in force for an object, which has gone if that is None. Other kinds are ignored.
    pub(crate) fn update(&mut self, id: &PolicyId, in_force: Option<&Loaded>) {
        match in_force {
            _ if id.kind != PolicyKind::POLICY_TEMPLATE => {}
            Some(loaded) => self.insert(loaded),
            None => drop(self.0.remove(&id.name)),
        }
    }

    /// The template of this name, whether stored or built in.
    pub fn get(&self, name: &str) -> Option<Arc<PolicyTemplate>> {
        self.0.get(name).cloned().unwrap_or_else(|| built_in(name))
    }

    /// All the names, in order, each with whether it is built in.
    pub fn names(&self) -> BTreeMap<&str, bool> {
        let own = self.0.keys().map(|name| (name.as_str(), false));
        LIBRARY.iter().map(|(name, _)| (*name, true)).chain(own).collect()
    }
}

/// The name of the template that an instance fills in.
pub fn template_name(instance: &Value) -> &str {
    instance.pointer("/spec/template").and_then(Value::as_str).unwrap_or_default()
}

/// Whether loading an object of this kind reads other objects, which must then have been listed first.
pub(crate) fn may_depend_on_others(kind: PolicyKind) -> bool {
    kind.is_instance()
}

/// An instance depends on the template that it names. Even if that is built in, a stored one may come to hide it.
pub(crate) fn dependencies(kind: PolicyKind, object: &Value) -> Vec<PolicyId> {
    let name = kind.is_instance().then(|| template_name(object).to_owned());
    Vec::from_iter(name.map(|name| PolicyId { kind: PolicyKind::POLICY_TEMPLATE, namespace: None, name }))
}

/// The built-in template of this name. Each is compiled when it is first used.
fn built_in(name: &str) -> Option<Arc<PolicyTemplate>> {
    static COMPILED: [OnceLock<Option<Arc<PolicyTemplate>>>; LIBRARY.len()] = [const { OnceLock::new() }; _];
    let ((_, manifest), compiled) = LIBRARY.iter().zip(&COMPILED).find(|((own, _), _)| *own == name)?;
    let compile = || {
        let object = stile_yaml::documents(manifest).ok()?.pop()?.value;
        crate::load(PolicyKind::POLICY_TEMPLATE, &object, &Settings::default(), &Templates::default())
            .ok()?
            .template
    };
    // The tenant that happens to use it first is not charged for it.
    compiled.get_or_init(|| stile_lang::tally::within(usize::MAX, compile).0).clone()
}

pub(crate) fn compile(
    name: &str,
    spec: PolicyTemplateSpec,
    dialects: Dialects,
    findings: &mut Findings,
) -> Option<PolicyTemplate> {
    if LIBRARY.iter().any(|(own, manifest)| *own == name && !is_copy(manifest, &spec)) {
        findings.warn("metadata.name", "hides the built-in template of this name");
    }
    let parameters = parameters::read_schema(spec.parameters, findings);
    let body = match (spec.cue, spec.template) {
        (Some(cue), template) => {
            if !template.is_empty() {
                findings.error("spec.template", "cannot stand beside `cue`; give only one of the two");
            }
            let compiled = crate::dialects::cue::Template::compile(name, spec.kinds, cue, findings)?;
            compiled.lint(&serde_json::to_value(&parameters).unwrap_or_default(), findings);
            Body::Cue(compiled.into())
        }
        (None, template) if template.is_empty() => {
            findings.error_of(Class::Incomplete, "spec", "needs `cue` and `kinds`, or else `template`");
            return None;
        }
        (None, template) => {
            if !spec.kinds.is_empty() {
                findings.error(
                    "spec.kinds",
                    "is only for `cue`; the policies of `template` name their own kinds",
                );
            }
            compile_handlebars(
                Source::new("spec.template", template),
                parameters.as_ref(),
                dialects,
                findings,
            )?
        }
    };
    let (name, description) = (name.to_owned(), spec.description.unwrap_or_default());
    let parameters = parameters?;
    let checked_by = findings.accept("spec.parameters", Schema::of(&parameters))?;
    Some(PolicyTemplate { name, description, parameters, checked_by, body })
}

fn compile_handlebars(
    source: Source,
    parameters: Option<&JSONSchemaProps>,
    dialects: Dialects,
    findings: &mut Findings,
) -> Option<Body> {
    let schema = serde_json::to_value(parameters).unwrap_or_default();
    let compiled = stile_templates::Template::compile(&source.text, &schema)
        .map_err(|errors| {
            findings.errors.extend(errors.iter().map(|error| Diagnostic::in_source(&source, error)))
        })
        .ok()?;
    sketches::check(&compiled, &source, dialects, findings);
    Some(Body::Handlebars(compiled, source))
}

fn is_copy(manifest: &str, spec: &PolicyTemplateSpec) -> bool {
    let original = stile_yaml::documents(manifest).ok().and_then(|mut documents| documents.pop());
    original.is_some_and(|original| original.value.get("spec") == serde_json::to_value(spec).ok().as_ref())
}
