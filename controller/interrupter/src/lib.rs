//! The interrupters, one for each kind of policy. Each validates, defaults and renders its kind to a
//! normalized policy, and there the dialect ends. This crate must do no I/O.
//!
//! Internal to Stile: this API changes without notice.

mod allowance;
mod exemptions;
mod findings;
mod hazards;
mod header;
mod kinitiras;
mod kyverno;
mod modrule;
mod placeholder;
mod rendered;
mod rules;
mod schema;
mod selection;
mod settings;
pub mod store;
mod template;
mod waiver;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::{Mode, Policy, PolicyId};
use stile_engine::{CompiledPolicy, CompiledWaiver, PolicySet, Problem};

pub use allowance::{Allowance, BYTES_PER_TENANT, Cost, allowance_of, creation_time, tenant_of};
use findings::Findings;
use header::Header;
pub use header::{ANNOTATION_PREFIX, FORCE_ANNOTATION, duration, meaningful_parts, policy_id};
pub use kyverno::AUTOGEN_ANNOTATION;
pub use schema::prepare;
pub use settings::{
    DEFAULT_CLUSTER_MODRULES_NAMESPACE, DEFAULT_MODRULE_RESOURCES, HostCheck, InvalidPolicies, Settings,
};
pub use template::{PolicyTemplate, Templates, template_name};

/// A valid policy, template or waiver.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// Its name.
    pub id: PolicyId,
    /// Ready to run. An instance of a template may come to several.
    pub policies: Vec<Arc<CompiledPolicy>>,
    /// If that is what it is.
    pub waiver: Option<Arc<CompiledWaiver>>,
    /// Likewise.
    pub template: Option<Arc<PolicyTemplate>>,
    /// What loads, but is unlikely to do what its author meant.
    pub warnings: Vec<Problem>,
    /// What an instance selects, for its status. [`load`] goes by that when the template has gone.
    pub selection: Option<String>,
    /// What it takes of its namespace's allowance.
    pub cost: Cost,
    /// The objects whose creation, change or deletion means that this one must be loaded again.
    pub depends_on: Vec<PolicyId>,
}

impl Loaded {
    /// The same, with every policy in audit mode.
    pub fn audited(&self) -> Self {
        let audited = |policy: &Arc<CompiledPolicy>| {
            let policy = Policy { mode: Mode::Audit, ..policy.normalized().clone() };
            stile_lang::go_regex::with_allowance(|| CompiledPolicy::compile(policy).ok().map(Arc::new))
        };
        Self { policies: self.policies.iter().filter_map(audited).collect(), ..self.clone() }
    }
}

/// A policy that cannot run.
#[derive(Debug)]
pub struct Invalid {
    /// Its name.
    pub id: PolicyId,
    /// All that is wrong with it. Never empty.
    pub problems: Vec<Problem>,
    /// What it takes of its namespace's allowance, with its placeholder.
    pub cost: Cost,
    /// The objects whose creation, change or deletion means that this one must be loaded again.
    pub depends_on: Vec<PolicyId>,
    outline: Box<Outline>,
}

/// What the placeholder of an invalid policy is made from.
#[derive(Debug)]
struct Outline {
    header: Header,
    /// What each of the policies that it comes to selects.
    selections: Vec<Value>,
    /// The memory that the placeholder of each of those may take.
    placeholder_limit: usize,
}

/// It displays with each problem on a line of its own, and the excerpts.
impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is invalid:", self.id)?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  {problem:#}"))
    }
}

/// Validates, renders and compiles one object. One of a namespaced kind must have its namespace, and is loaded as if
/// it were alone there.
pub fn load(
    kind: PolicyKind,
    object: &Value,
    settings: &Settings,
    templates: &Templates,
) -> Result<Loaded, Invalid> {
    Allowance::default().load(kind, object, settings, templates)
}

fn interrupt(
    kind: PolicyKind,
    object: &Value,
    settings: &Settings,
    templates: &Templates,
) -> Result<Loaded, Invalid> {
    let findings = &mut Findings::default();
    let header = Header::read(kind, object, findings);
    let spec = schema::conform(kind, object, findings);
    let (mut rendered, mut selections, mut waiver, mut template) = (Vec::new(), Vec::new(), None, None);
    match kind {
        PolicyKind::PolicyTemplate => {
            template =
                typed(spec, findings).and_then(|spec| template::compile(&header.id.name, spec, findings));
        }
        PolicyKind::ClusterTemplatePolicy | PolicyKind::TemplatePolicy => {
            let policies = typed(spec, findings)
                .and_then(|spec| template::render(&header, spec, settings, templates, findings));
            match policies {
                Some(policies) => (rendered, selections) = policies.into_iter().unzip(),
                None => selections = recorded_selections(object).unwrap_or_default(),
            }
        }
        PolicyKind::PolicyWaiver => {
            waiver = typed(spec, findings).map(|spec| waiver::render(&header, spec, findings))
        }
        PolicyKind::PolicyException => {
            waiver = typed(spec, findings)
                .map(|spec| kyverno::exception::render(&header, spec, settings, findings));
        }
        _ => {
            let faulty = spec.as_ref().filter(|_| !findings.errors.is_empty()).cloned();
            rendered.push(rules::render(&header, object, spec, settings, findings));
            if let Some(spec) = faulty {
                schema::find_hidden_errors(&header, object, spec, settings, findings);
            }
            selections.extend((!findings.errors.is_empty()).then(|| selection::of(&header, object)));
        }
    }
    let waiver = waiver.and_then(|waiver| {
        CompiledWaiver::compile(waiver).map_err(|problems| findings.errors.extend(problems)).ok()
    });

    let Findings { mut errors, mut warnings } = std::mem::take(findings);
    findings::drop_consequences(&mut errors);
    errors.dedup();
    warnings.dedup();
    if !errors.is_empty() {
        return Err(Invalid {
            id: header.id.clone(),
            problems: errors,
            cost: Cost::Fits(0),
            depends_on: template::dependencies(kind, object),
            outline: Outline { header, selections, placeholder_limit: usize::MAX }.into(),
        });
    }
    let policies = rendered.into_iter().flatten().map(Arc::new).collect();
    Ok(Loaded {
        id: header.id,
        policies,
        waiver: waiver.map(Arc::new),
        template: template.map(Arc::new),
        warnings,
        selection: kind.is_instance().then(|| Value::from(selections).to_string()),
        cost: Cost::Fits(0),
        depends_on: template::dependencies(kind, object),
    })
}

fn recorded_selections(instance: &Value) -> Option<Vec<Value>> {
    serde_json::from_str(instance.pointer("/status/selection")?.as_str()?).ok()
}

/// Loads each of these, with the templates that are among them. Those that were never stored count as made in this order.
pub fn load_all(objects: &[(PolicyKind, &Value)], settings: &Settings) -> Vec<Result<Loaded, Invalid>> {
    let mut templates = Templates::default();
    let load_template = |&(kind, object): &(PolicyKind, &Value)| {
        (kind == PolicyKind::PolicyTemplate).then(|| templates.load(object, settings))
    };
    let first = objects.iter().map(load_template).zip(objects);
    let mut by_age: Vec<_> = first
        .map(|(loaded, &(kind, object))| (loaded, kind, object, policy_id(kind, object)))
        .enumerate()
        .collect();
    by_age.sort_by_cached_key(|(_, (_, _, object, id))| creation_time(object).map(|time| (time, id.clone())));
    let mut allowances: HashMap<_, Allowance> = HashMap::new();
    let load = |(position, (loaded, kind, object, id)): (usize, (Option<_>, _, _, PolicyId))| {
        let allowance = allowances.entry(id.namespace).or_default();
        (position, loaded.unwrap_or_else(|| allowance.load(kind, object, settings, &templates)))
    };
    by_age.into_iter().map(load).collect::<BTreeMap<_, _>>().into_values().collect()
}

/// Their policies, under their waivers.
pub fn policy_set<'l>(loaded: impl IntoIterator<Item = &'l Loaded>) -> PolicySet {
    let (policies, waivers): (Vec<_>, Vec<_>) =
        loaded.into_iter().map(|each| (&each.policies, each.waiver.clone())).unzip();
    PolicySet::new(policies.into_iter().flatten().cloned()).with_waivers(waivers.into_iter().flatten())
}

/// The spec as its Rust type. It has been checked against the schema, which gives better messages.
fn typed<Spec: DeserializeOwned>(spec: Option<Value>, findings: &mut Findings) -> Option<Spec> {
    serde_json::from_value(spec?)
        .map_err(|error| {
            if findings.errors.is_empty() {
                findings.error("spec", error);
            }
        })
        .ok()
}

/// The key that a segment of a JSON pointer names.
fn unescape(segment: &str) -> String {
    segment.replace("~1", "/").replace("~0", "~")
}
