//! `/mutate` and `/validate`: from a review's bytes to the reply's.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use futures::FutureExt;
use stile_api::kinds::PolicyKind;
use stile_engine::model::{Detail, JsonText, ModeFilter, Request, Speed, Stage};
use stile_engine::run::{Context, Decision, decide_for_modes};

use crate::body::{Body, Reply};
use crate::deadlines::Deadlines;
use crate::executors::Job;
use crate::fair_queue::FairQueue;
use crate::head::{Flow, Head};
use crate::lookups::CallLookups;
use crate::review::{Review, TRY_AGAIN};
use crate::routes::Route;
use crate::{State, Webhook, logging};

/// Merely parsing a larger review holds up the other connections of an HTTP worker. It also waits for its turn
/// as text, which is a small part of what it takes once parsed.
const QUICK_REVIEW_BYTES: usize = 64 << 10;
/// The check of a policy has this many access reviews under way at a time.
const CALLS_FOR_A_POLICY: usize = 16;

/// Why the policies do not decide a call.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CallError {
    #[error("malformed AdmissionReview: {0}")]
    Malformed(String),
    #[error("the review is larger than {0} bytes (--max-review-bytes)")]
    TooLarge(usize),
    #[error("the review did not arrive within the call's timeout of {0:?}")]
    Late(Duration),
    #[error("the caller hung up")]
    HungUp,
    #[error("{0} together, and one namespace half of what the others leave; try again")]
    Busy(String),
    #[error("the writes in progress left this one too little of the call's timeout; try again")]
    Overdue,
    #[error("Stile has not loaded every policy yet")]
    NotReady,
    #[error("Stile cannot read its webhook configurations")]
    PathUnknown,
    #[error("internal error: {0}")]
    Internal(String),
}

/// What the route of a call says.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) stage: Stage,
    pub(crate) modes: ModeFilter,
    /// The tiers whose mutations the call is for, if it is not for all tiers.
    pub(crate) tiers: Option<RangeInclusive<i16>>,
    /// If the API server has converted the write for this call, the API versions of earlier calls. The call is then
    /// only for the rules that name the converted version.
    pub(crate) converted_after: Option<Vec<String>>,
}

impl Call {
    /// Tells the request which tiers and API version this call is for.
    fn narrow(&self, request: &mut Request<'_>) {
        request.tiers = self.tiers.clone();
        if let Some(earlier) = &self.converted_after {
            request.mark_converted(earlier.clone());
        }
    }

    /// The kind of the policy that is being written, if this call is to judge that.
    fn judged_kind(&self, request: &Request<'_>) -> Option<PolicyKind> {
        let is_due =
            self.stage == Stage::Validate && self.modes == ModeFilter::All && request.sub_resource.is_empty();
        PolicyKind::find(&request.kind.group, &request.kind.kind).filter(|_| is_due)
    }
}

/// Answers on this thread, in the turns of its `worker`, while that is quick, and on others once it is not.
pub(crate) async fn answer(
    state: &Arc<State>,
    worker: &Arc<FairQueue>,
    call: Call,
    body: Body,
    flow: Flow,
    deadlines: Deadlines,
) -> Result<Reply, CallError> {
    let job = Job::new(flow, deadlines);
    let work = evaluate(state.clone(), call, body, job.clone()).boxed();
    let (mut memory, mut connection) = (state.paused.reservation(&job.flow), None);
    // Most calls never pause, and so take nothing.
    let pay_for_a_pause = || {
        if connection.is_none() {
            connection = Some(state.connections.keep_waiting(&job.flow)?);
        }
        memory.grow_to(job.yield_signal.held_bytes())
    };
    state.executors.finish(worker, &job, work, pay_for_a_pause).await
}

/// The reply to a call for which there is no room or no time, if enough of it has been read to give one. An HTTP error
/// would end in the write being admitted without the policies that fail open, so the reply denies the write, unless no
/// policy could have changed or denied it.
pub(crate) fn throttle(webhook: &Webhook, route: &Route, head: &Head, cause: &CallError) -> Option<Vec<u8>> {
    let (text, mut rest) = (head.without_objects(), String::new());
    let mut review = Review::parse(text.as_bytes(), &mut rest).ok()?;
    let policies = webhook.health.policies.load_full()?;
    let is_enforced = match route {
        Route::Review(call) => {
            call.narrow(&mut review.request);
            call.judged_kind(&review.request).is_some()
                || policies.may_enforce(call.stage, call.modes, &review.request)
        }
        Route::Binding => false,
    };
    let mut decision = Decision::default();
    if is_enforced {
        decision.denial = Some(format!("Stile is busy: {cause}"));
    } else {
        decision.warnings.push("Stile was too busy to look at this write".to_owned());
    }
    review.reply(&decision, TRY_AGAIN).ok()
}

pub(crate) fn internal(error: impl ToString) -> CallError {
    CallError::Internal(error.to_string())
}

async fn evaluate(state: Arc<State>, call: Call, body: Body, job: Arc<Job>) -> Result<Reply, CallError> {
    let started = Instant::now();
    let (webhook, yield_signal, stage, modes) = (&state.webhook, &job.yield_signal, call.stage, call.modes);
    if body.bytes.len() > QUICK_REVIEW_BYTES {
        yield_signal.slow_down(Speed::Slow).await;
    }
    let mut rest = String::new();
    let mut review = Review::parse(&body.bytes, &mut rest).map_err(CallError::Malformed)?;
    call.narrow(&mut review.request);
    // Without a cluster, the caller may be no API server, and would keep the note for a second call.
    review.request.is_from_an_api_server = webhook.paths.is_some();
    let request = &review.request;
    let policies = webhook.health.policies.load_full().ok_or(CallError::NotReady)?;

    let verdict_on_policy = match call.judged_kind(request) {
        Some(kind) => {
            let _calls =
                state.cluster_calls.wait_for(&job.flow, CALLS_FOR_A_POLICY, job.deadlines.waiting).await?;
            // Compiling is one step, however long it takes.
            yield_signal.slow_down(Speed::Slowest).await;
            judge_policy(webhook, kind, request).await
        }
        None => Ok(Vec::new()),
    };
    let (mut decision, denial_code) = match verdict_on_policy {
        Ok(warnings) => {
            let lookups = CallLookups::new(&state, &job);
            let context = Context {
                lookups: &lookups,
                now: SystemTime::now(),
                yield_signal: Some(yield_signal),
                detail: Detail::Verdict,
            };
            let mut decision = decide_for_modes(stage, modes, &policies, request, context).await;
            if lookups.were_cut_short() {
                return Err(CallError::Overdue);
            }
            decision.warnings.extend(warnings);
            (decision, 403)
        }
        Err(message) => (Decision::refusal(message), 400),
    };
    let reply = review.reply(&decision, denial_code).or_else(|too_large| {
        decision = Decision::refusal(too_large.to_string());
        review.reply(&decision, denial_code)
    });
    let reply = Reply::new(reply.map_err(internal)?, body.reservation)?;
    if job.is_given_up() {
        return Err(CallError::Overdue);
    }
    logging::decision(stage, request, &decision);
    webhook.metrics.record(stage, &decision, started.elapsed());
    Ok(reply)
}

async fn judge_policy(
    webhook: &Webhook,
    kind: PolicyKind,
    request: &Request<'_>,
) -> Result<Vec<String>, String> {
    let stored = request.old_object.and_then(|raw| raw.parse().ok());
    let policy = request.object.filter(|_| request.operation.can_be_patched());
    let policy = policy.map(JsonText::parse).transpose();
    let mut policy = policy.map_err(|error| format!("the policy cannot be read: {error}"))?;
    let metadata = policy.as_mut().and_then(|policy| policy.get_mut("metadata")?.as_object_mut());
    if let Some((metadata, namespace)) = metadata.zip(request.object_namespace()) {
        metadata.insert("namespace".to_owned(), namespace.into());
    }
    let author = request.user_info.and_then(|raw| raw.parse().ok()).unwrap_or_default();
    webhook.validator.validate(kind, policy.as_ref(), stored.as_ref(), &author).await
}
