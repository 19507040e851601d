//! Warnings about Kyverno's policies. Those in `differences` need the syntax trees, so the steps ask for them as they
//! are compiled.

mod autogen;
pub(crate) mod differences;
mod merges;
mod patch_variables;
mod paths;
mod writes;

use stile_dialect::Findings;
use stile_dialect::lints::{
    warn_of_deletion, warn_of_replicas, warn_of_writes, written_checks, written_rules,
};
use stile_engine::policy::CompiledPolicy;
use stile_jmespath::Expression;

use crate::normalized::{Assertion, Body, Conditions, Validation};
use writes::writes;

/// Warns of misspelt paths, of the traps in what a policy writes or checks, and of where Kyverno gave another result.
pub(crate) fn warn(compiled: &CompiledPolicy, findings: &mut Findings) {
    let policy = compiled.normalized();
    warn_of_writes(policy, findings, |rule| rule.steps_of().flat_map(writes).collect());
    for rule in written_rules(policy) {
        paths::warn(policy, rule, findings);
        let cel = rule.steps_of::<Validation>().find_map(|step| match &step.block.body {
            Body::Step(Assertion::Cel(validations)) => Some(&**validations),
            _ => None,
        });
        stile_cel_policy::embedded::lint(compiled, rule, cel, findings);
        findings.warnings.extend(merges::check(rule));
        findings.warnings.extend(patch_variables::check(rule));
    }
    for background in &policy.background {
        paths::warn(policy, &background.rule, findings);
    }
    for rule in written_checks(compiled) {
        let Some(Validation { block, .. }) = rule.steps_of().next() else { continue };
        // On DELETE a pattern is skipped, and the object's lists are empty to a loop.
        if matches!(block.body, Body::Step(Assertion::Unless(_))) {
            warn_of_deletion(compiled, rule, findings);
        }
        // A precondition on replicas only picks the workloads that must have something else.
        if !reads_replicas(&block.preconditions) && !takes_any_replicas(&block.body) {
            warn_of_replicas(compiled, rule, findings);
        }
    }
    autogen::warn_of_copies(compiled, findings);
}

/// Whether a pattern asks only that `spec.replicas` is there.
fn takes_any_replicas(body: &Body<Assertion>) -> bool {
    let Body::Step(Assertion::Pattern(pattern)) = body else { return false };
    pattern.value.pointer("/spec/replicas").is_some_and(|it| it == "*" || it == "?*")
}

fn reads_replicas(conditions: &Conditions) -> bool {
    let reads = |text: &str| Expression::compile(text).is_ok_and(|it| it.keys().contains(&"replicas"));
    merges::any_variable(&serde_json::to_value(conditions).unwrap_or_default(), &reads)
}
