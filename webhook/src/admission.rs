//! `/mutate` and `/validate`: from a review's bytes to the reply's.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant, SystemTime};

use futures::FutureExt;
use stile_api::kinds::PolicyKind;
use stile_engine::{Context, Decision, Detail, JsonText, Pace, Request, Share, Stage, decide_share};

use crate::body::Body;
use crate::review::Review;
use crate::{State, Webhook, logging};

/// Merely parsing a larger review holds up the other connections of an HTTP worker. It also waits for its turn
/// as text, which is a small part of what it takes once parsed.
const QUICK_REVIEW_BYTES: usize = 64 << 10;

/// Why a call gets no AdmissionReview in reply.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("malformed AdmissionReview: {0}")]
    Malformed(String),
    #[error("the review is larger than {0} bytes (--max-review-bytes)")]
    TooLarge(usize),
    #[error("the review did not arrive within the call's timeout of {0:?}")]
    Late(Duration),
    #[error("{0} may take {1} bytes together; try again")]
    Busy(&'static str, usize),
    #[error("Stile has not loaded every policy yet")]
    NotReady,
    #[error("Stile cannot read its webhook configurations")]
    PathUnknown,
    #[error("internal error: {0}")]
    Internal(String),
}

/// What the route of a call says.
pub(crate) struct Call {
    pub(crate) stage: Stage,
    pub(crate) share: Share,
    /// Set if it is only for the mutations of these tiers.
    pub(crate) tiers: Option<RangeInclusive<i16>>,
    /// Set if it is only for the rules that name the version of the object, which is not the one that was written.
    pub(crate) converted_after: Option<Vec<String>>,
}

/// Answers on this thread while that is quick, and on another from the moment that it is not.
pub(crate) async fn answer(
    state: Arc<State>,
    call: Call,
    body: Body,
    time: Duration,
) -> Result<Vec<u8>, Fault> {
    let pace = Arc::new(Pace::default());
    let work = evaluate(state.clone(), call, body, time, pace.clone()).boxed();
    let mut work = state.paused.metering(pace.clone(), work);
    let quickly = std::future::poll_fn(|context| match work.poll_unpin(context) {
        Poll::Pending if pace.is_slow() => Poll::Ready(None),
        progress => progress.map(Some),
    });
    match quickly.await {
        Some(answer) => answer,
        None => state.slow_lane.finish(work).await.map_err(internal)?,
    }
}

pub(crate) fn internal(error: impl ToString) -> Fault {
    Fault::Internal(error.to_string())
}

async fn evaluate(
    state: Arc<State>,
    Call { stage, share, tiers, converted_after }: Call,
    body: Body,
    time: Duration,
    pace: Arc<Pace>,
) -> Result<Vec<u8>, Fault> {
    let started = Instant::now();
    let webhook = &state.webhook;
    let lookups = webhook.resolver.within(time);
    if body.bytes.len() > QUICK_REVIEW_BYTES {
        pace.slow_down().await;
    }
    let mut rest = String::new();
    let mut review = Review::parse(&body.bytes, &mut rest).map_err(Fault::Malformed)?;
    review.request.tiers = tiers;
    if let Some(earlier) = converted_after {
        review.request.mark_converted(earlier);
    }
    // Without a cluster, the caller may be no API server, and would keep the note for a second call.
    review.request.is_from_an_api_server = webhook.paths.is_some();
    let request = &review.request;
    let policies = webhook.health.policies.load_full().ok_or(Fault::NotReady)?;

    let kind = PolicyKind::find(&request.kind.group, &request.kind.kind);
    let verdict_on_policy = match kind
        .filter(|_| stage == Stage::Validate && share == Share::All && request.sub_resource.is_empty())
    {
        Some(kind) => {
            pace.slow_down().await;
            judge_policy(webhook, kind, request).await
        }
        None => Ok(Vec::new()),
    };
    let (mut decision, denial_code) = match verdict_on_policy {
        Ok(warnings) => {
            let context = Context {
                lookups: &lookups,
                now: SystemTime::now(),
                pace: Some(&pace),
                detail: Detail::Verdict,
            };
            let mut decision = decide_share(stage, share, &policies, request, context).await;
            decision.warnings.extend(warnings);
            (decision, 403)
        }
        Err(message) => (Decision::refusal(message), 400),
    };
    let reply = review.reply(&decision, denial_code).or_else(|too_large| {
        decision = Decision::refusal(too_large.to_string());
        review.reply(&decision, denial_code)
    });
    let reply = reply.map_err(internal)?;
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
