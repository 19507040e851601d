//! An explanation for programs.

use serde_json::{Value, json};
use stile_engine::model::{Cause, LookupRecord, Mismatch, PolicyId, Request, RuleOutcome, TracedRule};
use stile_engine::run::overwrites;
use stile_engine::run::{Admission, Overwrite, Preview, Write};

pub(super) fn explanation(
    request: &Request<'_>,
    admission: &Admission<'_>,
    previews: &[Preview<'_>],
) -> Value {
    let Admission { decision, object } = admission;
    let overwrites = overwrites(&decision.trace);
    let rules = decision.trace.iter().enumerate().map(|(position, traced)| {
        let own = overwrites.iter().filter(|overwrite| overwrite.by == position).filter_map(
            |Overwrite { of, path, .. }| {
                let earlier = decision.trace.get(*of)?;
                Some(json!({"path": path, "policy": name(earlier.policy), "rule": earlier.rule}))
            },
        );
        rule(traced, own.collect())
    });
    json!({
        "resource": {"kind": request.kind.kind, "namespace": request.object_namespace(), "name": request.name},
        "operation": request.operation,
        "allowed": decision.denial.is_none(),
        "message": decision.denial.as_deref().unwrap_or_default(),
        "warnings": decision.warnings,
        "rules": rules.collect::<Value>(),
        "background": previews.iter().map(background_rule).collect::<Value>(),
        "object": object,
    })
}

fn rule(traced: &TracedRule<'_>, overwrites: Value) -> Value {
    let (outcome, matched, message) = describe(&traced.outcome);
    let cause = traced.cause.as_ref().map(|Cause { part, truth, values }| {
        json!({"expression": part, "result": truth, "values": Value::from_iter(values.iter().cloned())})
    });
    json!({
        "policy": name(traced.policy),
        "rule": traced.rule,
        "stage": traced.stage.name(),
        "mode": traced.mode,
        "outcome": outcome,
        "matched": matched,
        "mismatch": mismatch(&traced.outcome),
        "message": message,
        "cause": cause,
        "lookups": traced.lookups.iter().map(look_up).collect::<Value>(),
        "patch": traced.change.as_ref().map(|(before, after)| json_patch::diff(before, after)).unwrap_or_default(),
        "overwrites": overwrites,
    })
}

fn background_rule(Preview { plan, writes }: &Preview<'_>) -> Value {
    let (policy, (outcome, matched, message)) = (plan.policy.normalized(), describe(&plan.outcome));
    let write = |it: &Write| json!({"verb": it.verb, "object": it.address().to_string(), "before": it.before, "after": it.after});
    json!({
        "policy": name(&policy.id),
        "rule": plan.rule.rule.name(),
        "mode": policy.mode,
        "outcome": outcome,
        "matched": matched,
        "mismatch": mismatch(&plan.outcome),
        "message": message,
        "errors": plan.errors.iter().map(ToString::to_string).collect::<Value>(),
        "lookups": plan.lookups.iter().map(look_up).collect::<Value>(),
        "writes": writes.iter().map(write).collect::<Value>(),
    })
}

/// The name of an outcome, whether the rule matched, and what else there is to say.
fn describe(outcome: &RuleOutcome<'_>) -> (&'static str, Option<bool>, Option<String>) {
    match outcome {
        RuleOutcome::Unmatched(_) => ("unmatched", Some(false), None),
        RuleOutcome::Waived(waiver) => ("waived", Some(true), Some(waiver.to_string())),
        RuleOutcome::Changed => ("changed", Some(true), None),
        RuleOutcome::Unchanged => ("unchanged", Some(true), None),
        RuleOutcome::Passed => ("passed", Some(true), None),
        RuleOutcome::Denied(message) => ("denied", Some(true), Some(message.clone())),
        RuleOutcome::Audited(message) => ("audited", Some(true), Some(message.clone())),
        RuleOutcome::Failed(diagnostic) => ("error", None, Some(diagnostic.to_string())),
        RuleOutcome::Undone => ("undone", Some(true), None),
        RuleOutcome::NotRun => ("notRun", None, None),
    }
}

fn mismatch(outcome: &RuleOutcome<'_>) -> Value {
    match outcome {
        RuleOutcome::Unmatched(Some(Mismatch { criterion, found, wanted, .. })) => {
            json!({"criterion": criterion, "found": found, "wanted": wanted})
        }
        _ => Value::Null,
    }
}

fn look_up(LookupRecord { what, answer }: &LookupRecord) -> Value {
    json!({"what": what, "found": answer == &Ok(true), "error": answer.as_ref().err()})
}

fn name(policy: &PolicyId) -> Value {
    json!({"kind": policy.kind, "namespace": policy.namespace, "name": policy.name})
}
