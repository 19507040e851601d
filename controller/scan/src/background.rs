//! What the background rules would write for one stored object.

use serde_json::Value;
use serde_json::value::to_raw_value;
use stile_engine::model::{Diagnostic, Request, RuleOutcome};
use stile_engine::run::redaction::LookupRecorder;
use stile_engine::run::{self, Context, Preview, Verb};

use crate::plan::needs_a_request;
use crate::{Finding, Outcome, Pass, Scan, Write, diff};

/// The findings and the passes of the background rules. `request` has `object` as its own.
pub(crate) async fn judge(
    scan: &Scan<'_>,
    request: &Request<'_>,
    object: &Value,
    context: Context<'_>,
) -> serde_json::Result<(Vec<Finding>, Vec<Pass>)> {
    let recorder = LookupRecorder::new(context.lookups);
    let mut previews =
        run::preview(scan.policies, request, Context { lookups: &recorder, ..context }).await?;
    match recorder.into_strict_redactor(object) {
        Some(redactor) => {
            let masked = to_raw_value(&redactor.mask_object(object))?;
            let request = Request { object: Some((&*masked).into()), ..request.clone() };
            let masked_run =
                run::preview(scan.policies, &request, Context { lookups: &redactor, ..context }).await?;
            redactor.redact_previews(&mut previews, &masked_run);
        }
        None => previews.iter_mut().for_each(Preview::hide_secrets),
    }
    previews.retain(|it| !needs_a_request(it.plan.policy, &it.plan.rule.rule));
    let findings = previews.iter().flat_map(|preview| findings(preview, scan.wants_diffs)).collect();
    Ok((findings, previews.iter().filter_map(pass).collect()))
}

fn findings(preview: &Preview<'_>, wants_diffs: bool) -> Vec<Finding> {
    let (plan, policy) = (&preview.plan, preview.plan.policy.normalized());
    let finding = |outcome, message, write| Finding {
        outcome,
        policy: policy.id.clone(),
        mode: policy.rating.mode,
        rule: plan.rule.rule.name().to_owned(),
        message,
        paths: Vec::new(),
        fields: Vec::new(),
        properties: Vec::new(),
        write,
    };
    let errors = plan
        .all_errors()
        .map(|it| finding(Outcome::Error, Diagnostic { rule: None, ..it.clone() }.to_string(), None));
    let changes = preview.changes().map(|write| {
        let diff = (wants_diffs && write.verb != Verb::Delete)
            .then(|| diff::hunks(write.before.clone(), write.after.clone()));
        let shown = Write { verb: write.verb, object: write.address().to_string(), diff: diff.flatten() };
        finding(Outcome::Change, format!("would {write}"), Some(shown))
    });
    errors.chain(changes).collect()
}

fn pass(preview: &Preview<'_>) -> Option<Pass> {
    let plan = &preview.plan;
    let waiver = match plan.outcome {
        RuleOutcome::Waived(waiver) => Some(waiver.clone()),
        RuleOutcome::Passed if plan.errors.is_empty() && preview.changes().next().is_none() => None,
        _ => return None,
    };
    Some(Pass { policy: plan.policy.normalized().id.clone(), rule: plan.rule.rule.name().to_owned(), waiver })
}
