//! The interrupters, one for each kind of policy. Each validates, defaults and renders its kind to a
//! normalized policy, and there the dialect ends. This crate must do no I/O.
//!
//! Internal to Stile: this API changes without notice.

mod findings;
mod hazards;
mod header;
mod kinitiras;
mod kyverno;
mod modrule;
mod placeholder;
mod rendered;
mod schema;
mod settings;

use std::fmt;

use serde::de::DeserializeOwned;
use serde_json::Value;
use stile_api::kinds::PolicyKind;
use stile_api::normalized::{Policy, PolicyId};
use stile_engine::{Code, CompiledPolicy, Problem};

use findings::Findings;
use header::Header;
pub use header::{duration, meaningful_parts, policy_id};
pub use schema::prepare;
pub use settings::{DEFAULT_CLUSTER_MODRULES_NAMESPACE, DEFAULT_MODRULE_RESOURCES, HostCheck, Settings};

/// A valid policy.
#[derive(Debug)]
pub struct Loaded {
    /// Ready to run.
    pub policy: CompiledPolicy,
    /// What loads, but is unlikely to do what its author meant.
    pub warnings: Vec<Problem>,
}

/// A policy that cannot run.
#[derive(Debug)]
pub struct Invalid {
    /// Its name.
    pub id: PolicyId,
    /// All that is wrong with it. Never empty.
    pub problems: Vec<Problem>,
    /// As much of it as could be rendered.
    draft: Box<Policy>,
}

/// It displays with each problem on a line of its own, and the excerpts.
impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is invalid:", self.id)?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  {problem:#}"))
    }
}

/// Validates, renders and compiles one policy object. One of a namespaced kind must have its namespace.
pub fn load(kind: PolicyKind, object: &Value, settings: &Settings) -> Result<Loaded, Invalid> {
    let mut findings = Findings::default();
    let header = Header::read(kind, object, &mut findings);
    let spec = schema::conform(kind, object, &mut findings);
    let rendered = match kind {
        PolicyKind::ModRule => {
            typed(spec, &mut findings).map(|spec| modrule::render(&header, spec, settings, &mut findings))
        }
        PolicyKind::ClusterOverridePolicy | PolicyKind::OverridePolicy => typed(spec, &mut findings)
            .map(|spec| kinitiras::render_override(&header, spec, settings, &mut findings)),
        PolicyKind::ClusterValidatePolicy => typed(spec, &mut findings)
            .map(|spec| kinitiras::render_validate(&header, spec, settings, &mut findings)),
        PolicyKind::ClusterPolicy | PolicyKind::Policy => {
            typed(spec, &mut findings).map(|spec| kyverno::render(&header, object, spec, &mut findings))
        }
    };
    let draft = rendered.unwrap_or_else(|| match kind {
        PolicyKind::ModRule => modrule::outline(&header, settings),
        PolicyKind::ClusterPolicy | PolicyKind::Policy => kyverno::outline(&header),
        _ => kinitiras::outline(&header, settings),
    });
    hazards::warn(&draft, &mut findings);
    settings.check_tier(&draft, header.tier_field(), &mut findings);

    match CompiledPolicy::compile(draft.clone()) {
        Ok(policy) => {
            for url in policy.urls() {
                settings.check_url(&draft.reach, &url.text, url.field.clone(), &mut findings);
            }
            if findings.errors.is_empty() {
                findings.warnings.dedup();
                findings
                    .warnings
                    .extend(policy.warnings().iter().map(|warning| warning.clone().coded(Code::Doubtful)));
                return Ok(Loaded { policy, warnings: findings.warnings });
            }
        }
        Err(problems) => findings.errors.extend(problems),
    }
    findings.errors.dedup();
    Err(Invalid { id: header.id, problems: findings.errors, draft: Box::new(draft) })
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
