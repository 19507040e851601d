//! Works out what the background rules of a policy want for one trigger.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::to_raw_value;

use super::order::in_rule;
use super::{Context, Run, Session};
use crate::model::{
    Address, Detail, Diagnostic, Intent, LookupRecord, Request, RuleOutcome, Stage, Tenancy, TracedRule,
};
use crate::policy::{BackgroundRule, CompiledPolicy, CompiledRule, PolicySet, Task};
use crate::step::Outcome;

/// What one background rule wants for one trigger.
#[derive(Debug)]
pub struct Plan<'s> {
    /// The policy that the rule belongs to.
    pub policy: &'s CompiledPolicy,
    /// The rule.
    pub rule: &'s BackgroundRule,
    /// Whether the rule is not for the trigger, was waived or failed. One that ran to its end has passed.
    pub outcome: RuleOutcome<'s>,
    /// The writes, in order. They may hold the values of Secrets.
    pub intents: Vec<Intent>,
    /// The errors in parts of the rule, such as one item of a loop, after which it went on.
    pub errors: Vec<Diagnostic>,
    /// Whether the rule went on without the answer to a look-up, as a default lets it.
    pub lacks_an_answer: bool,
    /// What the rule looked up, with [`Detail::Full`].
    pub lookups: Vec<LookupRecord>,
}

impl Plan<'_> {
    /// Whether the intents are all that the rule wants. Only then does the lack of one prove anything.
    pub fn is_complete(&self) -> bool {
        !matches!(self.outcome, RuleOutcome::Failed(_)) && self.errors.is_empty() && !self.lacks_an_answer
    }

    /// Whether a waiver covers the trigger.
    pub fn is_waived(&self) -> bool {
        matches!(self.outcome, RuleOutcome::Waived(_))
    }

    /// Whether the lack of an intent for an object proves that it is not wanted.
    pub fn proves_absence(&self) -> bool {
        self.is_complete() && !self.is_waived()
    }

    /// The errors of the rule's parts, and the one that ended it, if any.
    pub fn all_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let last = if let RuleOutcome::Failed(error) = &self.outcome { Some(error) } else { None };
        self.errors.iter().chain(last)
    }

    /// Whether a later rule of the policy is not to run, since the policy ends at the first rule that generates.
    fn preempts(&self, later: &BackgroundRule) -> bool {
        self.policy.normalized().ends_at_first_result
            && [self.rule, later].iter().all(|rule| matches!(rule.task, Task::Generate(_)))
            && matches!(self.outcome, RuleOutcome::Passed | RuleOutcome::Failed(_))
    }

    /// Keeps the first intent for each object, or they would undo each other without end. Says whether another one
    /// wanted to create something else there.
    fn drop_repeats(&mut self) -> bool {
        let (mut first, mut have_clashed) = (HashMap::new(), false);
        let is_first = self.intents.iter().enumerate().map(|(position, intent)| {
            let Some(object) = intent.object() else { return true };
            let (earliest, wanted) = *first.entry(Address::of(object)).or_insert((position, object));
            have_clashed |= matches!(intent, Intent::Generate { .. }) && wanted != object;
            earliest == position
        });
        let mut is_first = Vec::from_iter(is_first).into_iter();
        self.intents.retain(|_| is_first.next().unwrap_or(true));
        have_clashed
    }
}

/// Gives a plan for each background rule of `policy`, in order. `set` has the waivers. The policy's mode is left to
/// the caller, who must write nothing unless it is enforced.
pub async fn plan<'s>(
    set: &'s PolicySet,
    policy: &'s CompiledPolicy,
    request: &Request<'_>,
    context: Context<'_>,
) -> serde_json::Result<Vec<Plan<'s>>> {
    let detail = if context.detail == Detail::Full { Detail::Full } else { Detail::Outcomes };
    let mut plans: Vec<Plan<'s>> = Vec::new();
    for (rule, compiled) in policy.normalized().background.iter().zip(&policy.background) {
        let (outcome, (intents, errors, lookups)) = (RuleOutcome::Unmatched(None), Default::default());
        let mut plan = Plan { policy, rule, outcome, intents, errors, lacks_an_answer: false, lookups };
        if let Some(first) = plans.iter().find(|earlier| earlier.preempts(rule)) {
            (plan.outcome, plan.lacks_an_answer) = (RuleOutcome::NotRun, !first.is_complete());
        } else if policy.is_triggered_by(compiled, request) {
            let mut run = Run::new(Session::new(request, set, Context { detail, ..context })?, set);
            // Boxed, or every crate that awaits this would compile the whole run again.
            let planned: futures::future::BoxFuture<'_, ()> = Box::pin(run.plan(compiled, &mut plan));
            planned.await;
            let spared: futures::future::BoxFuture<'_, _> =
                Box::pin(spare_objects(&mut plan, compiled, request.selected_namespace(), set, context));
            spared.await?;
        }
        plans.push(plan);
    }
    Ok(plans)
}

/// Drops the writes to objects that a waiver covers, or that are in an exempt namespace. Whoever writes a trigger
/// may choose where they are.
async fn spare_objects<'s>(
    plan: &mut Plan<'s>,
    rule: &'s CompiledRule,
    namespace_of_the_trigger: &str,
    set: &'s PolicySet,
    context: Context<'_>,
) -> serde_json::Result<()> {
    for intent in std::mem::take(&mut plan.intents) {
        let (object, is_generated) = match &intent {
            Intent::Generate { object, .. } => (object, true),
            Intent::Change { target, .. } => (&**target, false),
            Intent::Delete => {
                plan.intents.push(intent);
                continue;
            }
        };
        let Address { api_version, kind, namespace, name } = Address::of(object);
        let home = if (api_version, kind) == ("v1", "Namespace") { name } else { namespace };
        let is_named = plan.rule.task.names_namespace(home) || home == namespace_of_the_trigger;
        // Another rule of the policy may have named it.
        let is_exempt =
            plan.policy.is_exempt_in(home) || plan.policy.normalized().scope.fails_open_in == Some(home);
        if is_exempt && !is_named {
            // A wildcard comes upon such targets in the ordinary way.
            if is_generated {
                let message =
                    format!("generates nothing in {home}, since it does not spell out that namespace");
                plan.errors.push(in_rule(rule, Diagnostic::new(&rule.field, message)));
            }
        } else if !has_a_waiver(object, (plan.policy, rule), set, context).await? {
            plan.intents.push(intent);
        }
    }
    Ok(())
}

/// Whether a waiver keeps the background rule at this position in its policy from touching an object.
pub async fn is_waived<'s>(
    object: &Value,
    (policy, position): (&'s CompiledPolicy, usize),
    set: &'s PolicySet,
    context: Context<'_>,
) -> serde_json::Result<bool> {
    let Some(rule) = policy.background.get(position) else { return Ok(false) };
    let waived: futures::future::BoxFuture<'_, _> =
        Box::pin(has_a_waiver(object, (policy, rule), set, context));
    waived.await
}

async fn has_a_waiver<'s>(
    object: &Value,
    (policy, rule): (&'s CompiledPolicy, &'s CompiledRule),
    set: &'s PolicySet,
    context: Context<'_>,
) -> serde_json::Result<bool> {
    if set.waivers.all.is_empty() {
        return Ok(false);
    }
    let (Address { api_version, kind, namespace, name }, text) = (Address::of(object), to_raw_value(object)?);
    let request =
        Request::of_stored(api_version, kind, None, Some(namespace).filter(|it| !it.is_empty()), name, &text);
    let mut run = Run::new(Session::new(&request, set, Context { detail: Detail::Verdict, ..context })?, set);
    run.session.begin_policy(set.waivers.read_images);
    Ok(run.waiver(Stage::Validate, policy, Some(rule)).await.is_some())
}

impl<'s: 'a, 'a> Run<'s, 'a> {
    async fn plan(&mut self, rule: &'s CompiledRule, plan: &mut Plan<'s>) {
        let policy = plan.policy;
        let outcome = match self.want(policy, rule).await {
            Ok(Some(Outcome::Done)) => Some(RuleOutcome::Passed),
            Ok(Some(_)) => Some(RuleOutcome::Unmatched(None)),
            Ok(None) => None,
            Err(diagnostic) => Some(RuleOutcome::Failed(in_rule(rule, diagnostic))),
        };
        if let Some(outcome) = outcome {
            self.trace(Stage::Validate, policy, &rule.name, None, || outcome);
        }
        if let Some(TracedRule { outcome, lookups, .. }) = self.decision.trace.pop() {
            (plan.outcome, plan.lookups) = (outcome, lookups);
        }
        plan.lacks_an_answer = self.session.lacks_an_answer;
        plan.errors = self.session.excused.drain(..).map(|error| in_rule(rule, error)).collect();
        if matches!(plan.outcome, RuleOutcome::Passed) {
            plan.intents = std::mem::take(&mut self.session.intents);
        }
        if plan.drop_repeats() {
            let message =
                "two different objects have the same kind, namespace and name, so only the first is made";
            plan.errors.push(in_rule(rule, Diagnostic::new(&rule.field, message)));
        }
        if !plan.is_complete() && plan.intents.contains(&Intent::Delete) {
            plan.intents.clear();
            let message = "the object is spared, since a look-up or the conditions of an exception failed";
            plan.errors.push(in_rule(rule, Diagnostic::new(&rule.field, message)));
        }
        // Variables can lead anywhere, so this is told only from what they have come to.
        if let Tenancy::Namespace(own) = &policy.normalized().tenancy
            && plan.intents.extract_if(.., |intent| !intent.stays_in(own)).count() > 0
        {
            let message = format!("a namespaced policy may write and copy only objects of {own}");
            plan.errors.push(in_rule(rule, Diagnostic::new(&rule.field, message)));
        }
    }

    /// Runs the rule's steps. None if it was not entered, which the trace then has the reason for.
    async fn want(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
    ) -> Result<Option<Outcome>, Diagnostic> {
        if !self.session.has_labels_for(policy.normalized()) || !self.session.selects(policy).await? {
            return Ok(Some(Outcome::Skip));
        }
        self.session.begin_policy(policy.reads_images || self.set.waivers.read_images);
        if !self.enters(Stage::Validate, policy, rule).await? {
            return Ok(None);
        }
        self.session.check(policy, rule).await.map(Some)
    }
}
