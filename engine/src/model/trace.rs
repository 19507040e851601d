//! What became of each rule, for those who ask. Recording it changes no decision.

use serde_json::Value;

use super::{Diagnostic, Mismatch, Mode, PolicyId, Stage};

/// How much of a trace to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// No trace.
    Verdict,
    /// The outcome of each rule that was come to.
    Outcomes,
    /// That of every rule of the set, in order, with mismatches, look-ups and changes.
    Full,
}

/// One rule, and what became of it.
#[derive(Debug)]
pub struct TracedRule<'s> {
    /// Its policy.
    pub policy: &'s PolicyId,
    /// Unless this is [`Mode::Enforce`], the outcome is only what would have been.
    pub mode: Mode,
    /// Its name, or else where it stands in the policy.
    pub rule: &'s str,
    /// Whether it is a mutation or a check.
    pub stage: Stage,
    /// What became of it.
    pub outcome: RuleOutcome<'s>,
    /// What it asked for, each once.
    pub lookups: Vec<LookupRecord>,
    /// The object before and after it, if it changed that.
    pub change: Option<(Value, Value)>,
}

/// What became of a rule.
#[derive(Clone, Debug)]
pub enum RuleOutcome<'s> {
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
    /// The object failed a rule that only audits, with this message.
    Audited(String),
    /// It could not be evaluated.
    Failed(Diagnostic),
    /// Its change was taken back, because a later rule of its policy failed.
    Undone,
    /// An earlier rule ended its policy, or the request.
    NotRun,
}

/// Something that a rule asked for. It holds no credential, and nothing that was fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupRecord {
    /// Such as `ConfigMap shop/limits`.
    pub what: String,
    /// Whether it exists, or why there was no answer.
    pub answer: Result<bool, String>,
}

/// A check that the object failed.
#[derive(Debug)]
pub struct Failure<'a> {
    /// Its policy.
    pub policy: &'a PolicyId,
    /// Its name.
    pub rule: &'a str,
    /// Why. It may quote the object.
    pub message: String,
}
