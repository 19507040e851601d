//! What can be told about a policy's effects before it runs, whichever language it is written in.

mod checks;
mod paths;
mod selectors;
mod types;
mod updates;
mod writes;

use stile_api::schema::Kind;
use stile_engine::model::Diagnostic;
use stile_engine::object::is_to_managed_fields;
use stile_engine::policy::{Policy, Rule};
use stile_engine::step::Compiler;

use crate::Findings;

pub use checks::{SCALE_BYPASS, misses_scale, warn_of_deletion, warn_of_replicas, written_checks};
pub use paths::{Fields, may_have, resource_meant_by, warn_of_path, warn_of_program};
pub use selectors::{warn_of_exempt_namespaces, warning_about_kind, warning_about_labels};
pub use writes::{ANY_ITEM, Effect, MAPS_OF_TEXT, VARIABLE, Write, is_index};

/// Warns of the traps in what a policy's mutations write. `writes_of` gives all that a rule is known to write.
pub fn warn_of_writes(policy: &Policy, findings: &mut Findings, writes_of: impl Fn(&Rule) -> Vec<Write>) {
    for rule in written_rules(policy).filter(|rule| rule.is_mutation()) {
        let writes = writes_of(rule);
        findings.warnings.extend(updates::refused_by_a_pod(policy, rule, &writes));
        findings.warnings.extend(writes.iter().filter_map(|write| types::wrong_type(policy, rule, write)));
    }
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
