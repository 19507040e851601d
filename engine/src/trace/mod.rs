//! What became of each rule, for those who ask. Recording it changes no decision.

mod mismatch;
mod notes;
mod overwrites;

use std::collections::HashMap;

use serde_json::Value;
use stile_api::normalized::{Mode, PolicyId};

use crate::policy::RuleHead;
use crate::steps::Verdict;
use crate::{CompiledPolicy, PolicySet, Problem, Request, Stage};
pub use mismatch::Mismatch;
pub(crate) use mismatch::{choices, list};
pub use notes::LookUp;
pub(crate) use notes::{Noted, Notes};
pub use overwrites::{Overwrite, overwrites};

/// How much of a trace to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// None.
    Verdict,
    /// The outcome of each rule that was come to.
    Outcomes,
    /// That of every rule of the set, in order, with mismatches, look-ups and changes.
    Full,
}

/// One rule, and what became of it.
#[derive(Debug)]
pub struct Traced<'s> {
    /// Its policy.
    pub policy: &'s PolicyId,
    /// Unless this is [`Mode::Enforce`], the outcome is only what would have been.
    pub mode: Mode,
    /// Its name, or else where it stands in the policy.
    pub rule: &'s str,
    /// Whether it is a mutation or a check.
    pub stage: Stage,
    /// What became of it.
    pub outcome: Outcome<'s>,
    /// What it asked for, each once.
    pub look_ups: Vec<LookUp>,
    /// The object before and after it, if it changed that.
    pub change: Option<(Value, Value)>,
}

/// What became of a rule.
#[derive(Clone, Debug)]
pub enum Outcome<'s> {
    /// It is not for this request. [`Detail::Full`] gives the reason, unless there was nothing to check.
    Unmatched(Option<Mismatch>),
    /// This waiver had it skipped.
    Waived(&'s PolicyId),
    /// It changed the object.
    Changed,
    /// It had nothing to change.
    Unchanged,
    /// The object passed.
    Passed,
    /// The object failed, with this message, which may be empty.
    Denied(String),
    /// Likewise, but the rule only audits.
    Audited(String),
    /// It could not be evaluated.
    Failed(Problem),
    /// Its change was taken back, because a later rule of its policy failed.
    Undone,
    /// An earlier rule ended its policy, or the request.
    NotRun,
}

impl Outcome<'_> {
    pub(crate) fn of_check(result: &Result<Verdict, Problem>) -> Self {
        match result {
            Ok(Verdict::Pass) => Self::Passed,
            Ok(Verdict::Skip) => Self::Unmatched(None),
            Ok(Verdict::Audit { message, .. }) => Self::Audited(message.clone()),
            Ok(Verdict::Deny(message)) => Self::Denied(message.clone().unwrap_or_default()),
            Ok(Verdict::DenyUnexplained(_)) => Self::Denied(String::new()),
            Err(problem) => Self::Failed(problem.clone()),
        }
    }
}

impl<'s> Traced<'s> {
    pub(crate) fn new(stage: Stage, policy: &'s CompiledPolicy, rule: &'s str, outcome: Outcome<'s>) -> Self {
        let (policy, mode) = (&policy.normalized().id, policy.normalized().mode);
        Self { policy, mode, rule, stage, outcome, look_ups: Vec::new(), change: None }
    }

    pub(crate) fn with(mut self, Noted { mismatch, has_matched, look_ups }: Noted) -> Self {
        match (&self.outcome, mismatch) {
            (Outcome::Unmatched(None), mismatch) => self.outcome = Outcome::Unmatched(mismatch),
            (Outcome::Unchanged, mismatch @ Some(_)) if !has_matched => {
                self.outcome = Outcome::Unmatched(mismatch)
            }
            _ => {}
        }
        Self { look_ups, ..self }
    }

    pub(crate) fn undo(&mut self) {
        if matches!(self.outcome, Outcome::Changed) {
            (self.outcome, self.change) = (Outcome::Undone, None);
        }
    }
}

/// A policy's mutations, or its checks.
pub(crate) fn rules(stage: Stage, policy: &CompiledPolicy) -> impl Iterator<Item = &RuleHead> {
    let mutations = policy.mutations.iter().map(|rule| &rule.head).filter(move |_| stage == Stage::Mutate);
    mutations.chain(policy.checks.iter().map(|rule| &rule.head).filter(move |_| stage == Stage::Validate))
}

/// Puts the rules of one call in order, and adds those that were never come to.
pub(crate) fn complete<'s>(
    recorded: Vec<Traced<'s>>,
    call: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
) -> Vec<Traced<'s>> {
    // By address, since the policies of one template may have rules of the same name.
    let mut recorded: HashMap<_, _> =
        recorded.into_iter().map(|traced| (traced.rule.as_ptr(), traced)).collect();
    let rounds: &[_] = match call {
        Stage::Mutate => &[(Stage::Mutate, true)],
        Stage::Validate => &[(Stage::Validate, true), (Stage::Mutate, false), (Stage::Validate, false)],
    };
    let mut trace = Vec::new();
    for &(stage, is_enforced) in rounds {
        let policies = set.policies().iter();
        for policy in policies.filter(|policy| (policy.normalized().mode == Mode::Enforce) == is_enforced) {
            trace.extend(rules(stage, policy).map(|rule| {
                recorded.remove(&rule.name().as_ptr()).unwrap_or_else(|| {
                    let mismatch = Mismatch::of_scope(stage, policy, rule, request);
                    let outcome =
                        mismatch.map_or(Outcome::NotRun, |mismatch| Outcome::Unmatched(Some(mismatch)));
                    Traced::new(stage, policy, rule.name(), outcome)
                })
            }));
        }
    }
    trace
}
