//! The policies that are written in CEL: Kyverno's kinds of `policies.kyverno.io`, and
//! Kubernetes' own admission policies with their bindings. It must do no I/O.
//!
//! `render` validates a policy and renders it to the types of `normalized`. `programs` compiles and evaluates their
//! expressions, for `conditions`, `validations`, `mutations`, `generation`, `images` and `targets`. Kyverno's ClusterPolicy has CEL in some fields, and
//! renders those through [`embedded`].
//!
//! Internal to Stile: this API changes without notice.

mod conditions;
pub mod embedded;
mod generation;
mod images;
mod lints;
mod mutations;
mod normalized;
mod programs;
mod render;
mod request_tests;
mod selection;
mod targets;
mod validations;

use serde_json::{Map, Value};
use stile_api::cel::{MutatingSpec, ValidatingSpec};
use stile_api::kinds::PolicyKind;
use stile_dialect::schema::typed;
use stile_dialect::{Findings, Header, Interrupter, KindInfo, LoadContext, Place, Settings, SpecSchema};
use stile_engine::model::PolicyId;
use stile_engine::policy::{CompiledPolicy, DenialStyle, Policy, Rule, Semantics, Waiver};

/// The interrupter of the policies that are written in CEL.
pub struct Cel;

static VALIDATING: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/validatingpolicies.policies.kyverno.io.yaml"));
static MUTATING: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/mutatingpolicies.policies.kyverno.io.yaml"));
static DELETING: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/deletingpolicies.policies.kyverno.io.yaml"));
static GENERATING: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/generatingpolicies.policies.kyverno.io.yaml"));
static IMAGE_VALIDATING: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/imagevalidatingpolicies.policies.kyverno.io.yaml"));
static EXCEPTION: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/policyexceptions.policies.kyverno.io.yaml"));
static BUILT_IN: [SpecSchema; 4] = [
    SpecSchema::of_built_in(PolicyKind::VALIDATING_ADMISSION_POLICY),
    SpecSchema::of_built_in(PolicyKind::VALIDATING_ADMISSION_POLICY_BINDING),
    SpecSchema::of_built_in(PolicyKind::MUTATING_ADMISSION_POLICY),
    SpecSchema::of_built_in(PolicyKind::MUTATING_ADMISSION_POLICY_BINDING),
];

static KINDS: [KindInfo; 15] = [
    KindInfo::new(PolicyKind::GENERATING_POLICY, &GENERATING),
    KindInfo::new(PolicyKind::NAMESPACED_GENERATING_POLICY, &GENERATING),
    KindInfo::new(PolicyKind::DELETING_POLICY, &DELETING),
    KindInfo::new(PolicyKind::NAMESPACED_DELETING_POLICY, &DELETING),
    KindInfo::new(PolicyKind::VALIDATING_POLICY, &VALIDATING),
    KindInfo::new(PolicyKind::NAMESPACED_VALIDATING_POLICY, &VALIDATING),
    KindInfo::new(PolicyKind::MUTATING_POLICY, &MUTATING),
    KindInfo::new(PolicyKind::NAMESPACED_MUTATING_POLICY, &MUTATING),
    KindInfo::new(PolicyKind::IMAGE_VALIDATING_POLICY, &IMAGE_VALIDATING),
    KindInfo::new(PolicyKind::NAMESPACED_IMAGE_VALIDATING_POLICY, &IMAGE_VALIDATING),
    KindInfo::new(PolicyKind::CEL_POLICY_EXCEPTION, &EXCEPTION),
    KindInfo::new(PolicyKind::VALIDATING_ADMISSION_POLICY, &BUILT_IN[0]),
    KindInfo::new(PolicyKind::VALIDATING_ADMISSION_POLICY_BINDING, &BUILT_IN[1]),
    KindInfo::new(PolicyKind::MUTATING_ADMISSION_POLICY, &BUILT_IN[2]),
    KindInfo::new(PolicyKind::MUTATING_ADMISSION_POLICY_BINDING, &BUILT_IN[3]),
];

const OF_KYVERNO: Semantics = Semantics {
    reinvokes: true,
    denial: DenialStyle::Line { heading: "", word: as_kyverno_words_it },
    ..Semantics::PLAIN
};

const OF_KUBERNETES: Semantics = Semantics {
    is_the_api_servers: true,
    denial: DenialStyle::Line { heading: "", word: as_kubernetes_words_it },
    ..OF_KYVERNO
};

fn as_kyverno_words_it(policy: &PolicyId, message: Option<&str>) -> String {
    format!("Policy {} failed: {}", policy.name, message.unwrap_or_default())
}

fn as_kubernetes_words_it(policy: &PolicyId, message: Option<&str>) -> String {
    format!("{} '{}' denied request: {}", policy.kind, policy.name, message.unwrap_or_default())
}

/// Whether the policies of a kind change objects, rather than check them.
fn mutates(kind: PolicyKind) -> bool {
    [
        PolicyKind::MUTATING_POLICY,
        PolicyKind::NAMESPACED_MUTATING_POLICY,
        PolicyKind::MUTATING_ADMISSION_POLICY,
    ]
    .contains(&kind)
}

/// Whether the policies of a kind verify images.
fn verifies_images(kind: PolicyKind) -> bool {
    [PolicyKind::IMAGE_VALIDATING_POLICY, PolicyKind::NAMESPACED_IMAGE_VALIDATING_POLICY].contains(&kind)
}

impl Interrupter for Cel {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn outline(&self, header: &Header, _: &Settings) -> Policy {
        render::outline(header, None)
    }

    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        use render::{kubernetes, kyverno};
        let kind = context.header.kind;
        Some(match (kind.is_built_in(), mutates(kind)) {
            _ if [PolicyKind::GENERATING_POLICY, PolicyKind::NAMESPACED_GENERATING_POLICY]
                .contains(&kind) =>
            {
                render::generating::render(typed(spec, context.findings)?, context)
            }
            _ if verifies_images(kind) => render::images::render(typed(spec, context.findings)?, context),
            _ if kind.is_scheduled() => render::deleting::render(typed(spec, context.findings)?, context),
            (false, false) => {
                kyverno::validating(typed::<ValidatingSpec>(spec, context.findings)?, None, context)
            }
            (false, true) => kyverno::mutating(typed::<MutatingSpec>(spec, context.findings)?, context),
            (true, false) => kubernetes::validating(typed(spec, context.findings)?, None, context),
            (true, true) => kubernetes::mutating(typed(spec, context.findings)?, None, context),
        })
    }

    fn render_binding(&self, binding: Value, policy: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        let findings = &mut *context.findings;
        Some(if mutates(context.header.kind) {
            render::kubernetes::mutating(typed(policy, findings)?, Some(typed(binding, findings)?), context)
        } else {
            render::kubernetes::validating(typed(policy, findings)?, Some(typed(binding, findings)?), context)
        })
    }

    fn render_waiver(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Waiver> {
        Some(render::exception::render(typed(spec, context.findings)?, context))
    }

    fn lint(&self, policy: &CompiledPolicy, findings: &mut Findings) {
        lints::warn(policy, findings);
    }

    fn place(&self, keys: &[&str]) -> Place {
        embedded::place(keys).unwrap_or(Place::Data)
    }

    fn selection(&self, kind: PolicyKind, spec: &Value) -> Map<String, Value> {
        selection::of(kind, spec)
    }

    fn narrow_placeholder(&self, rule: &Rule, placeholder: &mut Rule, _: bool) {
        placeholder.only_audits |= rule.only_audits;
    }
}
