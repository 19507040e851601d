//! Both calls for one write, in the order in which an API server makes them. The commands that run on files use this.

use serde_json::Value;

use super::redaction::decide_unredacted;
use super::{Context, Decision, complete_trace};
use crate::model::{Detail, JsonText, Request, Stage};
use crate::policy::PolicySet;

/// The result of both calls.
#[derive(Debug)]
pub struct Admission<'s> {
    /// The patch of the mutating call, and the verdict, warnings, errors and trace of both calls.
    pub decision: Decision<'s>,
    /// The object with the patch applied.
    pub object: Value,
}

/// Does what an API server does with Stile's two webhooks: mutates, applies the patch, and validates. The result is
/// not [redacted](crate::run::redaction), since a Secret that the first call looks up can show in the words of the
/// second.
pub async fn admit<'s>(
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Result<Admission<'s>, Box<dyn std::error::Error + Send + Sync>> {
    let object = request.admitted_object().map(JsonText::parse).transpose()?.unwrap_or_default();
    admit_with(set, request, object, context, &|object| object).await
}

/// Mutates, applies the patch, has `complete` give the patched object its defaults as an API server would, and
/// validates. `object` is that of the request, which the caller has parsed already.
pub async fn admit_with<'s>(
    set: &'s PolicySet,
    request: &Request<'_>,
    mut object: Value,
    context: Context<'_>,
    complete: &(dyn Fn(Value) -> Value + Sync),
) -> Result<Admission<'s>, Box<dyn std::error::Error + Send + Sync>> {
    let mut decision = decide_unredacted(Stage::Mutate, set, request, context).await;
    if let Err(too_large) = decision.patch_text() {
        (decision.denial, decision.patch) = (Some(too_large.to_string()), Vec::new());
    }
    if decision.denial.is_none() {
        let mut patched = None;
        if !decision.patch.is_empty() {
            json_patch::patch(&mut object, &decision.patch)?;
            object = complete(object);
            patched = Some(serde_json::to_string(&object)?);
        }
        let request =
            Request { object: patched.as_deref().map(JsonText::new).or(request.object), ..request.clone() };
        decision.follow_with(decide_unredacted(Stage::Validate, set, &request, context).await);
    } else if context.detail == Detail::Full {
        decision.trace.extend(complete_trace(Vec::new(), Stage::Validate, set, request));
    }
    Ok(Admission { decision, object })
}
