//! Warnings about Kyverno's policies. Those in `differences` need the syntax trees, so the steps ask for them as they
//! are compiled.

mod autogen;
pub(crate) mod differences;
mod merges;
mod patch_variables;
mod writes;

use stile_dialect::Findings;
use stile_dialect::lints::{Effect, Effects, Write, warn_of_writes, written_rules, wrong_type};
use stile_engine::model::{Code, Input, Usage};
use stile_engine::policy::{CompiledPolicy, Rule};
use stile_engine::step::Condition;

use crate::normalized::Mutation;
use writes::{leaves, writes};

const TOOL: &str = "Kyverno";

/// Warns of the traps in what a policy writes, and of where that gave another result in Kyverno.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    warn_of_writes(compiled, TOOL, findings, |rule, usage| {
        let has_conditions =
            rule.steps_of::<Mutation>().flat_map(|step| leaves(&step.block)).any(|leaf| leaf.has_conditions);
        Effects {
            writes: rule.steps_of().flat_map(writes).collect(),
            has_variables: true,
            spares_updates: has_conditions
                && [Input::Operation, Input::OldObject].into_iter().any(|input| usage.depends_on(input, &[])),
            ..Effects::default()
        }
    });
    let policy = compiled.normalized();
    for rule in written_rules(policy).filter(|rule| rule.is_mutation()) {
        findings.warnings.extend(merges::check(rule));
        findings.warnings.extend(patch_variables::check(rule));
        let usage = compiled.usage(&rule.field);
        for write in rule.steps_of().flat_map(writes) {
            if is_lenient_replace(rule, &usage, &write) && wrong_type(policy, rule, &write, TOOL).is_none() {
                let difference = "`replace` adds a missing key here, but in Kyverno that was an error";
                findings.warnings.push(write.warning(Code::Difference, difference));
            }
        }
    }
    autogen::warn_of_copies(compiled, findings);
}

/// Whether a `replace` is likely to meet a missing key. Any may, but that is likely only for a label or an annotation.
fn is_lenient_replace(rule: &Rule, usage: &Usage, write: &Write) -> bool {
    matches!(write.effect, Effect::Replace(_))
        && matches!(write.in_labels(), Some([_]))
        && !write.is_read_by(usage)
        && !rule.when.iter().any(|when| tests_label(when, write.name()))
}

fn tests_label(condition: &Condition, name: &str) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => parts.iter().any(|part| tests_label(part, name)),
        Condition::Not(inner) => tests_label(inner, name),
        Condition::Labels(tests) => tests.iter().any(|test| test.key == name),
        Condition::LabelGlob(key, _) | Condition::AnnotationGlob(key, _) => key == name,
        _ => false,
    }
}
