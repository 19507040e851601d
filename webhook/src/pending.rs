//! The account of a call that its policies do not decide: in the metrics, in the log, and for the secret path.

use std::sync::Arc;

use actix_web::body::BoxBody;
use stile_engine::run::Decision;

use crate::body::Reply;
use crate::deadlines::Deadlines;
use crate::error::CallError;
use crate::head::Head;
use crate::metrics::{THROTTLED, UNANSWERED};
use crate::review::{Review, TRY_AGAIN};
use crate::routes::Route;
use crate::{State, Webhook, logging};

/// A call in progress. The server drops it when its caller hangs up, and it then counts as unanswered.
pub(crate) struct PendingCall {
    state: Arc<State>,
    route: Route,
    deadlines: Deadlines,
    /// As much of the review's head as has been read.
    pub(crate) head: Head,
    has_ended: bool,
}

impl PendingCall {
    pub(crate) fn begin(state: Arc<State>, route: Route, deadlines: Deadlines) -> Self {
        Self { state, route, deadlines, head: Head::default(), has_ended: false }
    }

    /// The body to send, or else the error to answer with. The call ends when the last piece of the body is sent.
    pub(crate) fn end(mut self, answer: Result<Reply, CallError>) -> Result<BoxBody, CallError> {
        match answer.or_else(|error| self.throttled(error)) {
            Ok(reply) => Ok(reply.into_body(move || self.sent())),
            Err(error) => {
                self.failed(&error);
                Err(error)
            }
        }
    }

    /// The reply to a call that is throttled. It counts as an answer like any other, so a flood brings no new secret
    /// path.
    fn throttled(&self, error: CallError) -> Result<Reply, CallError> {
        let (webhook, stage) = (&self.state.webhook, self.route.stage());
        let is_busy = matches!(error, CallError::Busy(_) | CallError::Overdue);
        let Some(reply) =
            is_busy.then(|| throttling_reply(webhook, &self.route, &self.head, &error)).flatten()
        else {
            return Err(error);
        };
        webhook.metrics.count(stage, THROTTLED);
        logging::undecided(stage, &self.head, &error, "throttled a call");
        Ok(Reply::short(reply))
    }

    fn sent(mut self) {
        self.has_ended = !self.deadlines.have_passed();
        if let Some(paths) = &self.state.webhook.paths {
            paths.call_answered();
        }
    }

    fn failed(&mut self, error: &CallError) {
        self.has_ended = true;
        let (webhook, stage) = (&self.state.webhook, self.route.stage());
        webhook.metrics.count(stage, UNANSWERED);
        match error {
            // The parser's message may quote the review, so only its sender sees that. It is no API server.
            CallError::Malformed(_) => return tracing::warn!("refused a malformed review"),
            // The API server tries again, and a replica that starts brings a new path in any case.
            CallError::NotReady => return,
            CallError::HungUp if self.deadlines.have_passed() => {
                logging::undecided(stage, &self.head, &"the call's timeout passed", "a call went unanswered");
            }
            error => logging::undecided(stage, &self.head, error, "a call went unanswered"),
        }
        if let Some(paths) = &webhook.paths {
            paths.call_failed();
        }
    }
}

impl Drop for PendingCall {
    fn drop(&mut self) {
        if !self.has_ended {
            self.failed(&CallError::HungUp);
        }
    }
}

/// The reply to a call for which there is no room or no time, if enough of it has been read to give one. An HTTP error
/// would end in the write being admitted without the policies that fail open, so the reply denies the write, unless no
/// policy could have changed or denied it.
fn throttling_reply(webhook: &Webhook, route: &Route, head: &Head, cause: &CallError) -> Option<Vec<u8>> {
    let (text, mut rest) = (head.without_objects(), String::new());
    let mut review = Review::parse(text.as_bytes(), &mut rest).ok()?;
    let policies = webhook.health.policies.load_full()?;
    let is_enforced = match route {
        Route::Review(call) => {
            call.narrow(&mut review.request);
            call.judged_kind(&review.request).is_some()
                || policies.may_enforce(call.stage, call.modes, &review.request)
        }
        Route::Binding | Route::Generation | Route::Background { .. } => false,
    };
    let mut decision = Decision::default();
    if is_enforced {
        decision.denial = Some(format!("Stile is busy: {cause}"));
    } else {
        decision.warnings.push("Stile was too busy to look at this write".to_owned());
    }
    review.reply(&decision, TRY_AGAIN).ok()
}
