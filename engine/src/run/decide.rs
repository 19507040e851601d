//! One call from start to end: the policies that are enforced, and then those in warn mode and in audit mode.

use futures::future::BoxFuture;

use super::redaction::Redactor;
use super::{
    Context, Decision, Run, Session, complete_trace, guard_changes, guard_for_older_clusters, judge_eviction,
};
use crate::model::{Detail, MAX_JSON_VALUES, Mode, ModeFilter, Operation, PodChange, Request, Stage, hold};
use crate::object::guards::stores_alike;
use crate::policy::{CompiledPolicy, PolicySet};

/// Decides one call. A rule that fails is part of the decision, so this cannot fail. Only the patches can hold the
/// value of a Secret that a rule has looked up.
pub async fn decide<'s>(
    stage: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Decision<'s> {
    decide_for_modes(stage, ModeFilter::All, set, request, context).await
}

/// Decides one call with only the policies that `modes` lets through.
pub async fn decide_for_modes<'s>(
    stage: Stage,
    modes: ModeFilter,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
) -> Decision<'s> {
    let mut redactor = None;
    let mut decision = evaluate(stage, modes, set, request, context, &mut redactor).await;
    if let Some(redactor) = redactor {
        // Boxed, so that the state of a second run takes no room in the calls that need none.
        Box::pin(redactor.redact_call(&mut decision, (stage, modes), set, request, context)).await;
    }
    decision
}

/// Decides one call without redacting, so the messages may hold the value of a Secret. If a Secret was looked up,
/// `redactor` is set.
///
/// The future is boxed, or every crate that awaits it would compile the whole run again.
pub(crate) fn evaluate<'s: 'a, 'a>(
    stage: Stage,
    modes: ModeFilter,
    set: &'s PolicySet,
    request: &'a Request<'_>,
    context: Context<'a>,
    redactor: &'a mut Option<Redactor>,
) -> BoxFuture<'a, Decision<'s>> {
    Box::pin(select_and_run(stage, modes, set, request, context, redactor))
}

async fn select_and_run<'s>(
    stage: Stage,
    modes: ModeFilter,
    set: &'s PolicySet,
    request: &Request<'_>,
    context: Context<'_>,
    redactor: &mut Option<Redactor>,
) -> Decision<'s> {
    let mut candidates = set.candidates(stage, request);
    let is_in_tiers = |tier| request.tiers.as_ref().is_none_or(|tiers| tiers.contains(&tier));
    candidates.retain(|policy| policy.is_in(modes) && is_in_tiers(policy.normalized().order.tier));
    let is_any_enforced = candidates.iter().any(|policy| policy.normalized().mode == Mode::Enforce);
    let decided = async {
        let mut decision = Decision::default();
        if !candidates.is_empty() {
            decision = run_policies(
                stage,
                candidates,
                Run::new(Session::new(request, set, context)?, set),
                redactor,
            )
            .await?;
        }
        if stage == Stage::Validate && request.is_eviction() && decision.denial.is_none() {
            // Boxed, so that its state takes no room in other calls.
            return Box::pin(judge_eviction(decision, modes, set, request, context, redactor)).await;
        }
        Ok(decision)
    };
    let mut decision = match decided.await {
        Ok(decision) => decision,
        // Admitting an object that no rule could read would be a way around every policy.
        Err(error) if is_any_enforced || request.is_eviction() && modes != ModeFilter::Unenforced => {
            Decision::refusal(format!(
                "Stile cannot read the object, which may nest at most {} levels deep and have {} values: {error}",
                stile_lang::MAX_JSON_DEPTH,
                MAX_JSON_VALUES
            ))
        }
        Err(_) => Decision::default(),
    };
    if context.detail == Detail::Full {
        decision.trace = complete_trace(std::mem::take(&mut decision.trace), stage, set, request);
    }
    decision
}

/// Runs the candidates, guards what they have changed, and makes the patch.
pub(crate) async fn run_policies<'s: 'a, 'a>(
    stage: Stage,
    mut candidates: Vec<&'s CompiledPolicy>,
    mut run: Run<'s, 'a>,
    redactor: &mut Option<Redactor>,
) -> serde_json::Result<Decision<'s>> {
    let request = run.session.request;
    run.drop_unconcerned(stage, &mut candidates);
    let unenforced: Vec<_> =
        candidates.extract_if(.., |policy| policy.normalized().mode != Mode::Enforce).collect();
    match stage {
        Stage::Mutate => run.mutate(&candidates).await,
        Stage::Validate => run.validate(&candidates).await,
    }
    run.decision.warnings.append(&mut run.session.warnings);
    run.decision.warnings.extend(run.session.namespace_warning());
    run.decision.finish_listing(request);
    if !unenforced.is_empty() {
        return Ok(run_unenforced(run, &unenforced, redactor).await);
    }
    if run.decision.denial.is_none() && run.decision.has_changes() {
        guard_changes(&mut run.session, &mut run.decision);
        guard_for_older_clusters(&mut run.session, &mut run.decision).await;
        // Boxed, so that its state takes no room in the calls that change nothing.
        Box::pin(run.prepare_for_reinvocation(&candidates)).await;
    }
    let Run { session, mut decision, for_next_call, .. } = run;
    *redactor = Redactor::of_call(&session.cache).or(redactor.take());
    if decision.denial.is_none() {
        decision.patch = session.into_patch()?;
        decision.leave_note(&for_next_call, request);
    }
    Ok(decision)
}

/// Runs policies that are not enforced as if all of them were, and withholds what they do.
async fn run_unenforced<'s: 'a, 'a>(
    mut run: Run<'s, 'a>,
    policies: &[&'s CompiledPolicy],
    redactor: &mut Option<Redactor>,
) -> Decision<'s> {
    let operation = run.session.request.operation;
    let mutating: Vec<_> = policies.iter().copied().filter(|policy| policy.mutates_on(operation)).collect();
    if !mutating.is_empty() {
        let before = run.session.snapshot();
        hold(run.session.context.yield_signal, &before);
        run.mutate(&mutating).await;
        let warnings = run.decision.warnings.len();
        guard_changes(&mut run.session, &mut run.decision);
        guard_for_older_clusters(&mut run.session, &mut run.decision).await;
        run.decision.warnings.truncate(warnings);
        run.session.admitted.show_own_fields();
        // The API server has spelt the object its own way, and would do so again.
        if run.decision.has_changes() && stores_alike(&before, run.session.admitted.root()) {
            run.decision.applied.clear();
        }
    }
    let has_changes = run.decision.has_changes();
    run.decision.withhold_changes();
    let is_pod_change = PodChange::of(run.session.request).is_some();
    let checks = |policy: &&CompiledPolicy| {
        policy.checks_on(operation) || is_pod_change && policy.checks_on(Operation::Create)
    };
    let checking: Vec<_> = policies.iter().copied().filter(checks).collect();
    run.validate(&checking).await;
    let Run { session, mut decision, .. } = run;
    *redactor = Redactor::of_call(&session.cache).or(redactor.take());
    if has_changes {
        decision.withheld_patch = session.into_patch().unwrap_or_default();
    }
    decision
}

impl PolicySet {
    /// Whether a policy that is enforced could change or deny a request like this, whatever its objects hold.
    pub fn may_enforce(&self, stage: Stage, modes: ModeFilter, request: &Request<'_>) -> bool {
        let is_enforced = |policy: &&CompiledPolicy| policy.normalized().mode == Mode::Enforce;
        modes != ModeFilter::Unenforced
            && (request.is_eviction() || self.candidates(stage, request).iter().any(is_enforced))
    }
}
