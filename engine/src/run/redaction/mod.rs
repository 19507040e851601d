//! Keeps the values of Secrets out of messages, paths and diffs.
//!
//! Searching the output for them would miss a value that a rule has cut, hashed or encoded. So where a Secret took
//! part, the policies run a second time, on masked values. The first run gives the verdict and the patch. All words
//! come from the second, and a diff shows only what the two agree on.

mod mask;
mod objects;
mod previews;
mod recorder;
mod redactor;
mod trace;
mod words;

pub use objects::{public_change, public_path};
pub use recorder::LookupRecorder;
pub use redactor::Redactor;
pub use words::public_message;

use serde_json::Value;

use super::{Context, Decision, evaluate};
use crate::model::{JsonText, ModeFilter, Request, Stage};
use crate::policy::PolicySet;

/// Decides one call and leaves the values of Secrets in its messages. The caller watches the look-ups with a
/// [`LookupRecorder`], and redacts the result itself.
pub async fn decide_unredacted<'s>(
    stage: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Decision<'s> {
    evaluate(stage, ModeFilter::All, set, request, context, &mut None).await
}

impl Redactor {
    /// Rewords a decision after its `masked_run`, which was made on `admitted` with this redactor as its look-ups.
    pub fn redact<'s>(
        &self,
        decision: &mut Decision<'s>,
        masked_run: &Decision<'s>,
        request: &Request<'_>,
        admitted: &Value,
    ) {
        trace::redact(&mut decision.trace, &masked_run.trace, request, admitted, self);
        words::redact(decision, masked_run, request, admitted, self);
    }

    /// Runs one call again on masked look-ups, and rewords its decision. The object is the client's own, so it is not
    /// masked.
    pub(crate) async fn redact_call<'s>(
        &self,
        decision: &mut Decision<'s>,
        (stage, modes): (Stage, ModeFilter),
        set: &'s PolicySet,
        request: &Request<'_>,
        context: Context<'_>,
    ) {
        if words::are_any_in(decision) {
            let context = Context { lookups: self, ..context };
            let masked_run = evaluate(stage, modes, set, request, context, &mut None).await;
            let admitted =
                request.admitted_object().map(JsonText::parse).and_then(Result::ok).unwrap_or_default();
            self.redact(decision, &masked_run, request, &admitted);
        }
    }
}
