//! The account of a call that its policies do not decide: in the metrics, in the log, and for the secret path.

use std::sync::Arc;

use actix_web::body::BoxBody;

use crate::admission::{self, CallError};
use crate::body::Reply;
use crate::deadlines::Deadlines;
use crate::head::Head;
use crate::metrics::{THROTTLED, UNANSWERED};
use crate::routes::Route;
use crate::{State, logging};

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
        match answer.or_else(|fault| self.throttled(fault)) {
            Ok(reply) => Ok(reply.into_body(move || self.sent())),
            Err(fault) => {
                self.failed(&fault);
                Err(fault)
            }
        }
    }

    /// The reply to a call that is throttled. It counts as an answer like any other, so a flood brings no new secret
    /// path.
    fn throttled(&self, fault: CallError) -> Result<Reply, CallError> {
        let (webhook, stage) = (&self.state.webhook, self.route.stage());
        let is_busy = matches!(fault, CallError::Busy(_) | CallError::Overdue);
        let Some(reply) =
            is_busy.then(|| admission::throttle(webhook, &self.route, &self.head, &fault)).flatten()
        else {
            return Err(fault);
        };
        webhook.metrics.count(stage, THROTTLED);
        logging::undecided(stage, &self.head, &fault, "throttled a call");
        Ok(Reply::short(reply))
    }

    fn sent(mut self) {
        self.has_ended = !self.deadlines.have_passed();
        if let Some(paths) = &self.state.webhook.paths {
            paths.call_answered();
        }
    }

    fn failed(&mut self, fault: &CallError) {
        self.has_ended = true;
        let (webhook, stage) = (&self.state.webhook, self.route.stage());
        webhook.metrics.count(stage, UNANSWERED);
        match fault {
            // The parser's message may quote the review, so only its sender sees that. It is no API server.
            CallError::Malformed(_) => return tracing::warn!("refused a malformed review"),
            // The API server tries again, and a replica that starts brings a new path in any case.
            CallError::NotReady => return,
            CallError::HungUp if self.deadlines.have_passed() => {
                logging::undecided(stage, &self.head, &"the call's timeout passed", "a call went unanswered");
            }
            fault => logging::undecided(stage, &self.head, fault, "a call went unanswered"),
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
