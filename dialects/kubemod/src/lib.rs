//! KubeMod's ModRule. This crate must do no I/O.
//!
//! `render` validates a ModRule and renders it to the types of `normalized`, and `steps` compiles and runs those.
//! `lints` has the warnings, and `selection` cuts an invalid ModRule down to what it selects.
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
    BYTES_PER_TENANT, Certainty, Findings, Header, Interrupter, KindInfo, LoadContext, Place, Settings,
    SpecSchema, WrittenText,
};
use stile_engine::model::{Diagnostic, PolicyId};
use stile_engine::policy::{CompiledPolicy, DenialStyle, Policy, SelectAt, Semantics};
use stile_lang::tally;

/// The interrupter of ModRules.
pub struct KubeMod;

static MOD_RULE: SpecSchema = SpecSchema::in_crd(include_str!("../../../crds/modrules.api.kubemod.io.yaml"));

static KINDS: [KindInfo; 1] = [KindInfo {
    // KubeMod's own rule files have unquoted numbers and booleans where text belongs.
    reads_scalars_as_text: true,
    tier_field: Some("spec.executionTier"),
    makes_http_calls: false,
    platform_namespace: Some(|settings| &settings.cluster_modrules_namespace),
    ..KindInfo::new(PolicyKind::MOD_RULE, &MOD_RULE)
}];

const SEMANTICS: Semantics = Semantics {
    select_at: SelectAt::Tier,
    hides_managed_fields: true,
    has_synthetic_refs: true,
    patches_last_applied: true,
    denial: DenialStyle::Line {
        heading: "operation rejected by the following ModRule(s): ",
        word: rejection,
    },
    ..Semantics::PLAIN
};

fn rejection(policy: &PolicyId, message: Option<&str>) -> String {
    match message {
        Some(message) => format!("{}: \"{message}\"", policy.qualified_name()),
        None => policy.qualified_name(),
    }
}

impl Interrupter for KubeMod {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn outline(&self, header: &Header, settings: &Settings) -> Policy {
        render::outline(header, settings)
    }

    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        let LoadContext { header, settings, findings, .. } = context;
        // It parses each select several times, and keeps none of that.
        let render = || Some(render::render(header, typed(spec, findings)?, settings, findings));
        tally::within(BYTES_PER_TENANT, render).0
    }

    fn lint(&self, policy: &CompiledPolicy, findings: &mut Findings) {
        lints::warn(policy, findings);
    }

    fn place(&self, keys: &[&str]) -> Place {
        match keys {
            ["match" | "patch", "select"] => Place::Select,
            ["match", "matchRegex"] | ["targetNamespaceRegex"] => Place::Regex,
            ["patch", "path"] => Place::Pointer,
            ["patch", "value"] => Place::GoYaml,
            ["rejectMessage"] => Place::GoText,
            _ => Place::Data,
        }
    }

    fn program_errors(&self, texts: &[WrittenText]) -> Vec<Vec<Diagnostic>> {
        texts.iter().map(|text| steps::errors_in(text, self.place(&text.keys()))).collect()
    }

    fn selection(&self, _: PolicyKind, spec: &Value) -> Map<String, Value> {
        selection::of(spec)
    }

    fn body_fields(&self) -> &'static [&'static str] {
        &["patch"]
    }

    fn drop_broken_conditions(&self, spec: &mut Value, errors: &[Diagnostic]) -> Vec<Value> {
        selection::drop_broken_criteria(spec, errors)
    }

    fn certainty(&self, rest: &Policy, dropped: &[Value]) -> Certainty {
        selection::certainty(rest, dropped)
    }
}
