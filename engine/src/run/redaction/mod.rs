//! Keeps the values of Secrets out of messages, paths and diffs.
//!
//! Searching the output for them would miss a value that a rule has cut, hashed or encoded. So where a Secret took
//! part, the policies run a second time, on masked values. The first run gives the verdict and the patch. All words
//! come from the second, and a diff shows only what the two agree on.

mod mask;
mod objects;
mod recorder;
mod redactor;
mod trace;
mod words;

pub use objects::{public_change, public_path};
pub use recorder::LookupRecorder;
pub use redactor::Redactor;
pub use words::public_message;

use serde_json::Value;

use super::{Context, Decision};
use crate::model::{JsonText, ModeFilter, Request, Stage};
use crate::policy::PolicySet;
use crate::run::decide::decide_plainly;

/// As [`crate::decide`], for a caller that watches the look-ups with a [`LookupRecorder`], and redacts the result itself.
pub async fn decide_unredacted<'s>(
    stage: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Decision<'s> {
    decide_plainly(stage, ModeFilter::All, set, request, context, &mut None).await
}

impl Redactor {
    /// Rewords a decision after its `rehearsal`, which was made on `subject` with these look-ups.
    pub fn redact<'s>(
        &self,
        decision: &mut Decision<'s>,
        rehearsal: &Decision<'s>,
        request: &Request<'_>,
        admitted: &Value,
    ) {
        trace::redact(&mut decision.trace, &rehearsal.trace, request, admitted, self);
        words::redact(decision, rehearsal, request, admitted, self);
    }

    /// Rehearses one call, and rewords its decision. The object is the client's own, so it is not masked.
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
            let rehearsal = decide_plainly(stage, modes, set, request, context, &mut None).await;
            let admitted =
                request.admitted_object().map(JsonText::parse).and_then(Result::ok).unwrap_or_default();
            self.redact(decision, &rehearsal, request, &admitted);
        }
    }
}
