//! `/mutate` and `/validate`: from a review's bytes to the reply's.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use futures::FutureExt;
use stile_api::kinds::PolicyKind;
use stile_engine::model::{Detail, JsonText, Request, Speed};
use stile_engine::run::{Context, Decision, decide_for_modes};

use crate::body::{Body, Reply};
use crate::deadlines::Deadlines;
use crate::error::{CallError, internal};
use crate::executors::Job;
use crate::fair_queue::FairQueue;
use crate::head::Flow;
use crate::lookups::CallLookups;
use crate::review::Review;
use crate::routes::Call;
use crate::{State, Webhook, logging};

/// Merely parsing a larger review holds up the other connections of an HTTP worker. It also waits for its turn
/// as text, which is a small part of what it takes once parsed.
const QUICK_REVIEW_BYTES: usize = 64 << 10;
/// The check of a policy has this many access reviews under way at a time.
const CALLS_FOR_A_POLICY: usize = 16;

/// Answers a review. It is evaluated on this thread, in the turns of its `worker`, while that is quick, and on other
/// threads once it is not.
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

/// Parses a review, has the policies decide it, and writes the reply, the log and the metrics.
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
    if let Some(events) = &webhook.events {
        events.record(request, &decision);
    }
    webhook.metrics.record(stage, &decision, started.elapsed());
    Ok(reply)
}

/// The warnings about a policy that is being written, or why it is refused.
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
    webhook
        .validator
        .validate(kind, policy.as_ref(), stored.as_ref(), &author, request.dry_run == Some(true))
        .await
}
