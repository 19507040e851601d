//! Warnings about a ModRule.

mod criteria;
mod differences;
mod text;

use serde_json::Value;
use stile_api::kubemod::{ModRuleSpec, PatchOp};
use stile_dialect::Findings;
use stile_dialect::lints::{Effects, Guard, Write, warn_of_writes};
use stile_engine::policy::{CompiledPolicy, Policy};
use stile_jsonpath::{Expression, Reads, Selection};
use stile_lang::{Budget, go_regex};

use crate::normalized::{Patch, PatchOperation, Select, TextTest};

/// Warns of what a spec shows while it is rendered. `policy` has its scope, and no rules yet.
pub(crate) fn warn_of_spec(spec: &ModRuleSpec, policy: &Policy, findings: &mut Findings) {
    criteria::warn_of_kinds(&spec.match_, policy, findings);
    for (position, item) in spec.match_.iter().enumerate() {
        let field = format!("spec.match[{position}]");
        text::warn_of_select(&item.select, &field, findings);
        criteria::warn_of_criterion(item, &field, policy, findings);
    }
    for (position, operation) in spec.patch.iter().enumerate() {
        text::warn_of_operation(operation, &format!("spec.patch[{position}]"), findings);
    }
    differences::warn(spec, policy, findings);
}

/// Warns of the traps in what a ModRule writes.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    let criteria = || Select::all_of(compiled.normalized());
    warn_of_writes(compiled, "KubeMod", findings, |rule, _| Effects {
        writes: rule.steps_of::<Patch>().flat_map(|patch| &patch.operations).filter_map(write_of).collect(),
        guards: criteria().map(guard_of).collect(),
        spares_replica_sets: criteria()
            .any(|(select, is_negated)| !is_negated && spares_replica_sets(select)),
        ..Effects::default()
    });
}

fn write_of(operation: &PatchOperation) -> Option<Write> {
    let value = match &operation.value {
        None => Some(Value::Null),
        Some(source) if source.text.contains("{{") => None,
        Some(source) => stile_yaml::first_value(&source.text, &Budget::default()).ok(),
    };
    let verb = match operation.verb {
        PatchOp::Add => "add",
        PatchOp::Replace => "replace",
        PatchOp::Remove => "remove",
    };
    let mut write = Write::of_patch(&format!("{}.path", operation.field), verb, &operation.path, value)?;
    let selection = operation.for_each.as_ref().and_then(|source| Selection::compile(&source.text).ok());
    write.selected_keys = selection.map(|selection| keys(selection.reads())).unwrap_or_default();
    write.is_read_as_yaml = true;
    Some(write)
}

fn guard_of((select, is_negated): (&Select, bool)) -> Guard {
    Guard {
        keys: Expression::compile(&select.expression.text).map(|it| keys(it.reads())).unwrap_or_default(),
        // With no test of its own, it may be an expression such as `length(...) == 0`.
        is_of_absence: is_negated || select.test == TextTest::Anything,
        wanted: if let TextTest::OneOf(values) = &select.test { Some(values.clone()) } else { None },
    }
}

fn keys(reads: Reads<'_>) -> Vec<String> {
    reads.keys.into_iter().map(str::to_owned).collect()
}

fn spares_replica_sets(select: &Select) -> bool {
    let TextTest::Regex(regex) = &select.test else { return false };
    select.expression.text == "$.kind"
        && go_regex::compile(&regex.text)
            .is_ok_and(|regex| regex.is_match("ReplicaSet", &Budget::default()) == Ok(false))
}
