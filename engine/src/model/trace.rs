//! What became of each rule, for those who ask. Recording it changes no decision.

use serde_json::Value;

use super::{Cause, Diagnostic, FieldPath, Mismatch, Mode, PolicyId, Stage};

/// How much of a trace to record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Only the decision is recorded.
    Verdict,
    /// The outcome of each rule that was come to.
    Outcomes,
    /// The outcome of every rule of the set, in order, with mismatches, look-ups, changes and offending fields.
    Full,
}

/// One rule, and what became of it.
#[derive(Debug)]
pub struct TracedRule<'s> {
    /// The policy that the rule belongs to.
    pub policy: &'s PolicyId,
    /// The mode of the policy. Unless it is [`Mode::Enforce`], the outcome is only what would have been.
    pub mode: Mode,
    /// The name of the rule, or else where it stands in the policy.
    pub rule: &'s str,
    /// Whether the rule is a mutation or a check.
    pub stage: Stage,
    /// What became of the rule.
    pub outcome: RuleOutcome<'s>,
    /// What the rule looked up, each thing once.
    pub lookups: Vec<LookupRecord>,
    /// The object before and after the rule, if the rule changed it.
    pub change: Option<(Value, Value)>,
    /// The fields for which the object failed the check, if the rule knows them.
    pub offending: Vec<FieldPath>,
    /// The part of an expression for which the object failed the check, if the rule knows it.
    pub cause: Option<Cause>,
    /// The `properties` of the failure's result in a PolicyReport.
    pub properties: Vec<(&'static str, String)>,
}

/// What became of a rule.
#[derive(Clone, Debug)]
pub enum RuleOutcome<'s> {
    /// The rule is not for this request. [`Detail::Full`] gives the reason, unless there was nothing to check.
    Unmatched(Option<Mismatch>),
    /// The rule was skipped because of this waiver.
    Waived(&'s PolicyId),
    /// The rule changed the object.
    Changed,
    /// The rule had nothing to change.
    Unchanged,
    /// The object passed.
    Passed,
    /// The object failed, with this message, which may be empty.
    Denied(String),
    /// The object failed a rule that only audits, with this message.
    Audited(String),
    /// The rule could not be evaluated.
    Failed(Diagnostic),
    /// The rule's change was taken back, because a later rule of its policy failed.
    Undone,
    /// An earlier rule ended its policy, or the request.
    NotRun,
}

/// Something that a rule asked for. It holds no credential, and nothing that was fetched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupRecord {
    /// What was looked up, such as `ConfigMap shop/limits`.
    pub what: String,
    /// Whether the thing was found, or why there was no answer.
    pub answer: Result<bool, String>,
}

/// A check that the object failed.
#[derive(Debug)]
pub struct Failure<'a> {
    /// The policy that the check belongs to.
    pub policy: &'a PolicyId,
    /// The name of the check.
    pub rule: &'a str,
    /// Why the object failed. The message may quote the object.
    pub message: String,
}
