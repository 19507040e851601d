//! Records what became of each rule, and completes that for the rules that were never come to.

use std::collections::HashMap;

use serde_json::Value;

use super::Run;
use crate::model::{
    Detail, Diagnostic, Mismatch, Mode, Operation, Request, RuleOutcome, Stage, Tenancy, TracedRule, list,
};
use crate::policy::{CompiledPolicy, CompiledRule, Namespaces, PolicySet};
use crate::step::{Noted, Outcome};

impl<'s: 'a, 'a> Run<'s, 'a> {
    /// Records what became of a rule, if a trace is being recorded. `before` is the object that the rule changed.
    pub(super) fn trace(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: &'s str,
        before: Option<Value>,
        outcome: impl FnOnce() -> RuleOutcome<'s>,
    ) {
        if self.session.context.detail != Detail::Verdict {
            for (_, lookups) in self.selected_with.extract_if(.., |(own, _)| std::ptr::eq(*own, policy)) {
                if let Some(notes) = &self.session.notes {
                    notes.add(lookups);
                }
            }
            let change = before.map(|before| (before, self.session.snapshot()));
            let traced = TracedRule { change, ..TracedRule::new(stage, policy, rule, outcome()) };
            self.decision.trace.push(traced.with_notes(self.session.take_notes()));
        }
    }

    /// Gives the same outcome to each rule of a policy that is for the request.
    pub(super) fn trace_policy(
        &mut self,
        stages: impl IntoIterator<Item = Stage>,
        policy: &'s CompiledPolicy,
        outcome: impl Fn() -> RuleOutcome<'s>,
    ) {
        if self.session.context.detail != Detail::Verdict {
            let (request, notes) = (self.session.request, self.session.take_notes());
            for stage in stages {
                let rules = rules_of(stage, policy).filter(|rule| rule.is_for(request));
                let traced = rules.map(|rule| TracedRule::new(stage, policy, &rule.name, outcome()));
                self.decision.trace.extend(traced.map(|traced| traced.with_notes(notes.clone())));
            }
        }
    }
}

impl RuleOutcome<'_> {
    pub(crate) fn of_check(result: &Result<Outcome, Diagnostic>) -> Self {
        match result {
            Ok(Outcome::Done) => Self::Passed,
            Ok(Outcome::Skip) => Self::Unmatched(None),
            Ok(Outcome::Audit { message, .. }) => Self::Audited(message.clone()),
            Ok(Outcome::Deny(message)) => Self::Denied(message.clone().unwrap_or_default()),
            Ok(Outcome::DenyUnexplained(_)) => Self::Denied(String::new()),
            Err(diagnostic) => Self::Failed(diagnostic.clone()),
        }
    }
}

impl<'s> TracedRule<'s> {
    fn new(stage: Stage, policy: &'s CompiledPolicy, rule: &'s str, outcome: RuleOutcome<'s>) -> Self {
        let (policy, mode) = (&policy.normalized().id, policy.normalized().mode);
        Self {
            policy,
            mode,
            rule,
            stage,
            outcome,
            lookups: Vec::new(),
            change: None,
            offending: Vec::new(),
            cause: None,
            properties: Vec::new(),
        }
    }

    fn with_notes(
        mut self,
        Noted { mismatch, has_matched, lookups, offending, cause, properties }: Noted,
    ) -> Self {
        match (&self.outcome, mismatch) {
            (RuleOutcome::Unmatched(None), mismatch) => self.outcome = RuleOutcome::Unmatched(mismatch),
            (RuleOutcome::Unchanged, mismatch @ Some(_)) if !has_matched => {
                self.outcome = RuleOutcome::Unmatched(mismatch)
            }
            (RuleOutcome::Denied(_) | RuleOutcome::Audited(_), _) => {
                (self.offending, self.cause, self.properties) = (offending, cause, properties)
            }
            _ => {}
        }
        Self { lookups, ..self }
    }

    pub(crate) fn undo(&mut self) {
        if matches!(self.outcome, RuleOutcome::Changed) {
            (self.outcome, self.change) = (RuleOutcome::Undone, None);
        }
    }
}

/// A policy's mutations, or its checks.
fn rules_of(stage: Stage, policy: &CompiledPolicy) -> impl Iterator<Item = &CompiledRule> {
    if stage == Stage::Mutate { &policy.mutations } else { &policy.checks }.iter()
}

/// Puts the rules of one call in order, and adds those that were never come to.
pub(crate) fn complete_trace<'s>(
    recorded: Vec<TracedRule<'s>>,
    call: Stage,
    set: &'s PolicySet,
    request: &Request<'_>,
) -> Vec<TracedRule<'s>> {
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
            trace.extend(rules_of(stage, policy).map(|rule| {
                recorded.remove(&rule.name.as_ptr()).unwrap_or_else(|| {
                    let mismatch = Mismatch::of_scope(stage, policy, rule, request);
                    let outcome = mismatch
                        .map_or(RuleOutcome::NotRun, |mismatch| RuleOutcome::Unmatched(Some(mismatch)));
                    TracedRule::new(stage, policy, &rule.name, outcome)
                })
            }));
        }
    }
    trace
}

impl Mismatch {
    /// Why a rule is not for a request, as far as can be told without reading the object.
    pub(super) fn of_scope(
        stage: Stage,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        request: &Request<'_>,
    ) -> Option<Self> {
        let (scope, operation) = (&policy.normalized().scope, request.operation);
        let is_possible = |each: &&Operation| stage == Stage::Validate || each.can_be_patched();
        Some(match (&scope.resources, &rule.resources) {
            (Some(resources), _)
                if !policy.normalized().may_name(&request.kind.group, &request.kind.kind) =>
            {
                Self::of_resources(request, resources)
            }
            (_, Some(resources)) if !request.matches_any(resources, &Tenancy::Cluster) => {
                Self::of_resources(request, resources)
            }
            _ if policy.is_exempt_in(request.selected_namespace()) => Self::new(
                "the namespace",
                request.selected_namespace(),
                "one that is not exempt. Only a rule that names kube-system runs there",
            ),
            _ if request.object_namespace().is_some_and(|name| !scope.match_.allows_name(name)) => {
                return scope.match_.name_mismatch(&request.namespace);
            }
            _ if !policy.covers_namespace(request.object_namespace()) => {
                let wanted = match (&policy.normalized().tenancy, &scope.namespaces) {
                    (Tenancy::Namespace(own), _) => own.clone(),
                    (_, Namespaces::All) => "any".to_owned(),
                    (_, Namespaces::Listed(names)) => list(names, " or "),
                    (_, Namespaces::Matching { home, regex }) => {
                        format!("{home}, or one that matches {}", regex.text)
                    }
                };
                Self::of_namespace(request, wanted)
            }
            _ if !rule.operations.iter().filter(is_possible).any(|each| *each == operation) => Self::new(
                "the operation",
                operation,
                list(rule.operations.iter().filter(is_possible), " or "),
            ),
            _ if !policy.covers(request) => Self {
                is_for_another_kind: false,
                ..Self::of_kind(
                    request,
                    "no subresource, policy or resource that must be named, and not the policy itself",
                )
            },
            _ => return None,
        })
    }
}
