//! Kyverno's ClusterPolicy, Policy and PolicyException, and its cleanup policies. It must do no I/O.
//!
//! `render` validates a policy and renders it to the types of `normalized`, and `steps` compiles and runs those.
//! `lints` has the warnings, and `selection` cuts an invalid policy down to what it selects. The steps rest on four
//! parts: `variables` for `{{ }}`, `pattern` and `pod_security` for checks, and `merge` for strategic merges.
//!
//! Internal to Stile: this API changes without notice.

mod assertion_tree;
mod attestor;
mod lints;
mod merge;
mod normalized;
mod pattern;
mod pod_security;
mod render;
mod selection;
mod steps;
mod variables;

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::{Map, Value};
use stile_api::kinds::PolicyKind;
use stile_dialect::schema::typed;
use stile_dialect::{
    Findings, Header, Interrupter, KindInfo, LoadContext, Place, Settings, SpecSchema, WrittenText,
};
use stile_engine::model::{Diagnostic, Failure, Request};
use stile_engine::policy::{CompiledPolicy, DenialStyle, Policy, Rule, Semantics, Waiver};

/// The interrupter of Kyverno's policies.
pub struct Kyverno;

/// Both kinds of policy have this spec.
static POLICY: SpecSchema = SpecSchema::in_crd(include_str!("../../../crds/clusterpolicies.kyverno.io.yaml"));
static EXCEPTION: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/policyexceptions.kyverno.io.yaml"));
static CLEANUP: SpecSchema =
    SpecSchema::in_crd(include_str!("../../../crds/cleanuppolicies.kyverno.io.yaml"));

static KINDS: [KindInfo; 6] = [
    KindInfo::new(PolicyKind::CLUSTER_CLEANUP_POLICY, &CLEANUP),
    KindInfo::new(PolicyKind::CLEANUP_POLICY, &CLEANUP),
    KindInfo::new(PolicyKind::CLUSTER_POLICY, &POLICY),
    KindInfo::new(PolicyKind::POLICY, &POLICY),
    KindInfo::new(PolicyKind::POLICY_EXCEPTION, &EXCEPTION),
    stile_dialect::global_context::KIND,
];

const SEMANTICS: Semantics = Semantics {
    fails_whole: true,
    writes_labels_as_text: true,
    denial: DenialStyle::Listing(listing),
    ..Semantics::PLAIN
};

/// Words a denial as Kyverno does: the object's name, and then every message, by policy and rule. The layout is YAML's,
/// but a message is for people, so nothing in it is quoted or escaped.
fn listing(request: &Request<'_>, failures: &[Failure<'_>]) -> String {
    let mut by_policy = BTreeMap::<_, BTreeMap<_, _>>::new();
    for Failure { policy, rule, message } in failures {
        // The policies of one template share a name, and so may their rules.
        let text: &mut String = by_policy.entry(&policy.name).or_default().entry(rule).or_default();
        text.extend([if text.is_empty() { "" } else { "; " }, message]);
    }
    let mut denial = format!(
        "resource {}/{}/{} was blocked due to the following policies \n\n",
        request.kind.kind,
        request.object_namespace().unwrap_or_default(),
        request.name,
    );
    for (policy, rules) in by_policy {
        _ = writeln!(denial, "{policy}:");
        for (rule, message) in rules {
            // Further lines are indented, so that text from the object cannot pass for another rule's.
            let lines = Vec::from_iter(message.trim_end().lines()).join("\n    ");
            let is_unprintable =
                |character: char| character.is_control() && !matches!(character, '\n' | '\t');
            _ = writeln!(denial, "  {rule}: {}", lines.replace(is_unprintable, "\u{fffd}"));
        }
    }
    denial
}

impl Interrupter for Kyverno {
    fn kinds(&self) -> &'static [KindInfo] {
        &KINDS
    }

    fn outline(&self, header: &Header, _: &Settings) -> Policy {
        header.outline(&SEMANTICS)
    }

    fn render(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Policy> {
        if context.header.kind.is_scheduled() {
            return Some(render::cleanup::render(typed(spec, context.findings)?, context));
        }
        let LoadContext { header, object, settings, findings } = context;
        Some(render::render(header, object, typed(spec, findings)?, settings, findings))
    }

    fn render_waiver(&self, spec: Value, context: &mut LoadContext<'_>) -> Option<Waiver> {
        let LoadContext { header, settings, findings, .. } = context;
        Some(render::exception::render(header, typed(spec, findings)?, settings, findings))
    }

    fn autogen_status(&self, object: &Value) -> Option<Value> {
        render::status::autogen(object)
    }

    fn lint(&self, policy: &CompiledPolicy, findings: &mut Findings) {
        lints::warn(policy, findings);
    }

    fn place(&self, keys: &[&str]) -> Place {
        if let ["webhookConfiguration", ..]
        | ["rules", "celPreconditions", ..]
        | ["rules", "validate", "cel", ..] = keys
        {
            return stile_cel_policy::embedded::place(keys).unwrap_or(Place::Data);
        }
        let ["rules", keys @ ..] = keys else { return Place::Data };
        // Under these, keys are those of an object, whatever they are called.
        let is_content = |key: &&str| {
            matches!(*key, "patchStrategicMerge" | "pattern" | "anyPattern" | "key" | "value" | "default")
                || *key == "data" && keys.first() == Some(&"generate")
        };
        match keys.last() {
            _ if keys.iter().any(is_content) => Place::Variables,
            Some(&("jmesPath" | "list")) => Place::Jmespath,
            Some(&"patchesJson6902") => Place::PatchText,
            _ => Place::Variables,
        }
    }

    fn is_directive(&self, key: &str) -> bool {
        pattern::without_anchor(key) != key || key.starts_with('$')
    }

    fn annotations(&self) -> &'static [&'static str] {
        &[render::autogen::ANNOTATION]
    }

    fn copy_prefixes(&self) -> &'static [&'static str] {
        &render::autogen::PREFIXES
    }

    fn program_errors(&self, texts: &[WrittenText]) -> Vec<Vec<Diagnostic>> {
        variables::written::errors(texts)
    }

    fn selection(&self, _: PolicyKind, spec: &Value) -> Map<String, Value> {
        selection::of(spec)
    }

    fn body_fields(&self) -> &'static [&'static str] {
        &["name", "mutate"]
    }

    fn drop_broken_conditions(&self, spec: &mut Value, errors: &[Diagnostic]) -> Vec<Value> {
        selection::drop_broken_preconditions(spec, errors);
        // An error in a precondition is an error of its rule on every request that the rule matches, so none is added.
        Vec::new()
    }

    fn narrow_placeholder(&self, rule: &Rule, placeholder: &mut Rule, with_preconditions: bool) {
        selection::narrow_placeholder(rule, placeholder, with_preconditions);
    }
}
