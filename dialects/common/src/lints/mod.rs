//! What can be told about a policy's effects before it runs, whichever language it is written in.

mod selectors;
mod types;
mod updates;
mod writes;

use stile_api::schema::Kind;
use stile_engine::model::{Code, Diagnostic, Input, Usage};
use stile_engine::object::is_to_managed_fields;
use stile_engine::policy::{CompiledPolicy, Policy, Rule};
use stile_engine::step::Compiler;

use crate::Findings;

pub use selectors::{warn_of_exempt_namespaces, warning_about_kind, warning_about_labels};
pub use types::wrong_type;
pub use updates::Guard;
pub use writes::{ANY_ITEM, Effect, MAPS_OF_TEXT, VARIABLE, Write, is_index};

/// What a mutating rule does, as its dialect reads that from the rule's steps.
#[derive(Default)]
pub struct Effects {
    /// All that the rule is known to write.
    pub writes: Vec<Write>,
    /// What the dialect's own predicates in the policy's conditions test.
    pub guards: Vec<Guard>,
    /// Whether the rule's steps have conditions of their own, of which only what they read is known.
    pub has_variables: bool,
    /// Whether the conditions of the rule's steps tell an UPDATE from a CREATE.
    pub spares_updates: bool,
    /// Whether the dialect's own predicates keep the rule from ReplicaSets.
    pub spares_replica_sets: bool,
    /// The field of a step that changes the pod spec, wherever the object's kind keeps that.
    pub pod_spec_field: Option<String>,
}

/// Warns of the traps in what a policy's mutations write. `tool` is the one that its dialect comes from.
pub fn warn_of_writes(
    compiled: &CompiledPolicy,
    tool: &str,
    findings: &mut Findings,
    effects_of: impl Fn(&Rule, &Usage) -> Effects,
) {
    let (policy, mut of_replica_sets) = (compiled.normalized(), None);
    for rule in written_rules(policy).filter(|rule| rule.is_mutation()) {
        let usage = compiled.usage(&rule.field);
        let effects = effects_of(rule, &usage);
        findings.warnings.extend(updates::check(policy, rule, &usage, &effects, tool));
        findings
            .warnings
            .extend(effects.writes.iter().filter_map(|write| wrong_type(policy, rule, write, tool)));
        of_replica_sets =
            of_replica_sets.or_else(|| rolled_out_replica_sets(policy, rule, &usage, &effects, tool));
    }
    findings.warnings.extend(of_replica_sets);
}

/// Warns of a JSON pointer in the field `path` of an operation, if no write to it can have an effect.
pub fn warn_of_pointer(pointer: &str, operation: &str, compiler: &mut Compiler) {
    let warning = if !pointer.is_empty() && !pointer.starts_with('/') {
        "does not start with `/`, so it leads nowhere"
    } else if is_to_managed_fields(pointer) {
        "has no effect: only the API server changes managedFields"
    } else {
        return;
    };
    compiler.warnings.push(Diagnostic::new(format!("{operation}.path"), warning));
}

/// The built-in kinds that a rule names. A wildcard names none.
fn named_kinds<'p>(policy: &'p Policy, rule: &'p Rule) -> impl Iterator<Item = &'static Kind> + 'p {
    let named = || policy.resources_of(rule).iter().filter(|it| it.is_exact() && it.subresource.is_empty());
    Kind::all().iter().filter(move |kind| named().any(|it| it.may_name(kind.group, kind.name)))
}

/// The rules that the author wrote. Copies for controllers come last, and share the field of their original.
pub fn written_rules(policy: &Policy) -> impl Iterator<Item = &Rule> {
    let mut fields = std::collections::HashSet::new();
    policy.rules.iter().take_while(move |rule| fields.insert(&rule.field))
}

/// Warns of a rule that writes to the pod template of a Deployment's ReplicaSet. Copies for controllers spare such
/// ReplicaSets, and so may a rule that looks at the owner.
fn rolled_out_replica_sets(
    policy: &Policy,
    rule: &Rule,
    usage: &Usage,
    effects: &Effects,
    tool: &str,
) -> Option<Diagnostic> {
    let is_reached = policy.resources_of(rule).iter().any(|it| it.may_name("apps", "ReplicaSet"));
    if !is_reached
        || usage.names(Input::Object, &["metadata", "ownerReferences"])
        || effects.spares_replica_sets
    {
        return None;
    }
    let difference = format!(
        "the template of a Deployment's ReplicaSet is left as it is, but with {tool} the Deployment made ReplicaSets without end"
    );
    match effects.writes.iter().find(|write| write.is_under(&["spec", "template"])) {
        Some(write) => Some(write.warning(Code::Difference, difference)),
        None => Some(Diagnostic::new(effects.pod_spec_field.as_ref()?, difference).coded(Code::Difference)),
    }
}
