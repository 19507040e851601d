//! Leaves of a trace only what the trace of the masked run shows too.

use std::collections::HashMap;

use serde_json::Value;

use super::mask::HIDDEN;
use super::words::{public_diagnostic, public_message};
use super::{Redactor, public_change};
use crate::model::{Cause, LookupRecord, Mismatch, Request, RuleOutcome, TracedRule, metadata_mut};

pub(super) fn redact<'s>(
    trace: &mut [TracedRule<'s>],
    masked_run: &[TracedRule<'s>],
    request: &Request<'_>,
    admitted: &Value,
    redactor: &Redactor,
) {
    if trace.is_empty() {
        return;
    }
    // By address, since the policies of one template may have rules of the same name.
    let twins: HashMap<_, _> = masked_run.iter().map(|twin| (twin.rule.as_ptr(), twin)).collect();
    let mut as_rules_see_it = admitted.clone();
    if let Some((metadata, namespace)) = metadata_mut(&mut as_rules_see_it).zip(request.object_namespace()) {
        metadata.insert("namespace".to_owned(), namespace.into());
    }
    let mut masked = &as_rules_see_it;
    for traced in trace {
        let twin = twins.get(&traced.rule.as_ptr());
        redact_outcome(&mut traced.outcome, twin.map(|twin| &twin.outcome), redactor);
        traced.cause =
            traced.cause.take().zip(twin.and_then(|twin| twin.cause.as_ref())).and_then(public_cause);
        redact_lookups(&mut traced.lookups, twin.map_or(&[], |twin| &twin.lookups));
        let masked_change = twin.and_then(|twin| twin.change.as_ref());
        let masked_change = masked_change.map_or([masked, masked], |(before, after)| [before, after]);
        traced.change =
            traced.change.take().map(|(before, after)| public_change([&before, &after], masked_change));
        [_, masked] = masked_change;
    }
}

pub(super) fn redact_lookups(lookups: &mut [LookupRecord], masked_lookups: &[LookupRecord]) {
    for (position, look_up) in lookups.iter_mut().enumerate().filter(|(_, it)| !masked_lookups.contains(it)) {
        let twin = masked_lookups.get(position).filter(|twin| twin.what.to_lowercase().contains(HIDDEN));
        let answer = look_up.answer.clone().map_err(|_| HIDDEN.to_owned());
        *look_up = LookupRecord { what: twin.map_or(HIDDEN, |twin| &twin.what).to_owned(), answer };
    }
}

/// Which part was false says something of a Secret too, unless it is the same without the Secret's values.
fn public_cause((mut cause, twin): (Cause, &Cause)) -> Option<Cause> {
    for value in cause.values.iter_mut().filter(|value| !twin.values.contains(value)) {
        HIDDEN.clone_into(&mut value.1);
    }
    (cause.part == twin.part).then_some(cause)
}

pub(super) fn redact_outcome(
    outcome: &mut RuleOutcome<'_>,
    twin: Option<&RuleOutcome<'_>>,
    redactor: &Redactor,
) {
    match (outcome, twin) {
        (RuleOutcome::Denied(message) | RuleOutcome::Audited(message), twin) => {
            let twin = match twin {
                Some(RuleOutcome::Denied(twin) | RuleOutcome::Audited(twin)) => Some(twin.as_str()),
                _ => None,
            };
            *message = public_message(message, twin);
        }
        (RuleOutcome::Failed(diagnostic), Some(RuleOutcome::Failed(twin))) => {
            *diagnostic = public_diagnostic(diagnostic, [twin], redactor)
        }
        (RuleOutcome::Failed(diagnostic), _) => *diagnostic = public_diagnostic(diagnostic, [], redactor),
        (RuleOutcome::Unmatched(Some(own)), Some(RuleOutcome::Unmatched(Some(twin))))
            if own.criterion == twin.criterion =>
        {
            for (text, twin) in [(&mut own.found, &twin.found), (&mut own.wanted, &twin.wanted)] {
                if text != twin {
                    HIDDEN.clone_into(text);
                }
            }
        }
        (RuleOutcome::Unmatched(Some(own)), _) => {
            *own = Mismatch::new("a test that depends on a Secret", HIDDEN, HIDDEN)
        }
        _ => {}
    }
}
