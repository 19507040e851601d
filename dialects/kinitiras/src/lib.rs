//! kinitiras's OverridePolicy, ClusterOverridePolicy and ClusterValidatePolicy. This crate must do no I/O.
//!
//! `render` validates a policy and renders it to the types of `normalized`, and `steps` compiles and runs those.
//! `lints` has the warnings, and `selection` cuts an invalid policy down to what it selects.
//!
//! Internal to Stile: this API changes without notice.

mod lints;
mod normalized;
mod render;
mod selection;
mod steps;

use serde_json::{Map, Value};
use stile_api::kinds::PolicyKind;
use stile_dialect::schema::typed;
use stile_dialect::{
    Findings, Header, Interrupter, KindInfo, LoadContext, Place, Settings, SpecSchema, WrittenText,
};
use stile_engine::model::Diagnostic;
use stile_engine::policy::{CompiledPolicy, Policy};
use stile_engine::step::NormalizedStep;
use stile_lang::tally;

/// The interrupter of kinitiras's policies.
pub struct Kinitiras;

/// Both kinds of override policy have this spec.
static OVERRIDE: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/overridepolicies.policy.kcloudlabs.io.yaml"));
static VALIDATE: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/clustervalidatepolicies.policy.kcloudlabs.io.yaml"));

static KINDS: [KindInfo; 3] = [
    KindInfo::new(PolicyKind::CLUSTER_OVERRIDE_POLICY, &OVERRIDE),
    KindInfo::new(PolicyKind::OVERRIDE_POLICY, &OVERRIDE),
    KindInfo::new(PolicyKind::CLUSTER_VALIDATE_POLICY, &VALIDATE),
];

impl Interrupter for Kinitiras {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn outline(&self, header: &Header, settings: &Settings) -> Policy {
        render::outline(header, settings)
    }

    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        let LoadContext { header, settings, findings, .. } = context;
        if header.kind == PolicyKind::CLUSTER_VALIDATE_POLICY {
            return Some(render::render_validate(header, typed(spec, findings)?, settings, findings));
        }
        // Its values and its credentials are kept as they are written, by the policy and by its compiled form.
        tally::add(2 * stile_lang::footprint(&spec));
        Some(render::render_override(header, typed(spec, findings)?, settings, findings))
    }

    fn lint(&self, policy: &CompiledPolicy, findings: &mut Findings) {
        lints::warn(policy, findings);
    }

    fn place(&self, keys: &[&str]) -> Place {
        let (["overrideRules", "overriders", keys @ ..] | ["validateRules", keys @ ..]) = keys else {
            return Place::Data;
        };
        match keys.strip_prefix(&["template", "condition"]).or(keys.strip_prefix(&["template"])) {
            Some(["path"] | ["dataRef" | "valueRef", "path"]) => Place::KeyPath,
            Some(["dataRef" | "valueRef", ..]) => Place::Placeholders,
            None if keys == ["cue"] => Place::Cue,
            None if keys == ["plaintext", "path"] => Place::Pointer,
            _ => Place::Data,
        }
    }

    fn program_errors(&self, texts: &[WrittenText]) -> Vec<Vec<Diagnostic>> {
        let errors = |text: &WrittenText| {
            let keys = text.keys();
            text.errors(|source, compiler| {
                if self.place(&keys) == Place::Cue && !text.is_key {
                    let is_check = keys.starts_with(&["validateRules"]);
                    normalized::Cue { program: source.clone(), is_check }.compile(compiler);
                }
            })
        };
        texts.iter().map(errors).collect()
    }

    fn selection(&self, kind: PolicyKind, spec: &Value) -> Map<String, Value> {
        selection::of(kind, spec)
    }

    fn body_fields(&self) -> &'static [&'static str] {
        &["overriders"]
    }
}
