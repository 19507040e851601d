//! The order in which policies and their rules run, and what their results add up to.

mod old_faults;
mod second_call;

use serde_json::Value;
use stile_api::normalized::{Mode, Policy, PolicyId, SelectAt};

use crate::guards::{Housekeeping, Note};
use crate::pods::Probes;
use crate::policy::CompiledRule;
use crate::session::Session;
use crate::steps::{CheckStep, MutationStep, Verdict};
use crate::trace::{self, LookUp, Mismatch, Outcome, Traced};
use crate::waiver::Waivers;
use crate::{Applied, CompiledPolicy, Decision, Detail, PolicySet, Problem, Stage};
use old_faults::Footing;
use second_call::due_mutations;

pub(crate) struct Run<'s, 'a> {
    pub(crate) session: Session<'a>,
    pub(crate) decision: Decision<'s>,
    /// For a later call for the same write.
    pub(crate) note: Note,
    waivers: &'s Waivers,
    pub(crate) housekeeping: Option<Housekeeping>,
    /// A copy of the stored object, if the request has one, once a check has been tried on it.
    stored: Option<Option<Value>>,
    probes: Option<Probes>,
    /// What was looked up to select a policy, until its first rule is traced.
    selected_with: Vec<(&'s CompiledPolicy, Vec<LookUp>)>,
}

impl<'s: 'a, 'a> Run<'s, 'a> {
    pub(crate) fn new(session: Session<'a>, set: &'s PolicySet) -> Self {
        let mut decision = Decision::default();
        decision.generate_name = session.generate_name();
        Self {
            note: session.first_call.clone(),
            housekeeping: Housekeeping::of(&session, set),
            stored: None,
            probes: None,
            session,
            decision,
            waivers: &set.waivers,
            selected_with: Vec::new(),
        }
    }

    /// Drops the policies that the object as it arrived is none of the business of.
    pub(crate) fn pass_over_unconcerned(&mut self, stage: Stage, candidates: &mut Vec<&'s CompiledPolicy>) {
        candidates.retain(|policy| {
            let labels = &policy.normalized().scope.object_labels;
            if !self.session.has_labels_for(policy.normalized()) {
                self.session.note(|session| Mismatch::of_labels(labels, session.subject.root()));
            } else if let Some(request) =
                self.housekeeping.as_ref().filter(|it| it.exempts_policy(stage, policy))
            {
                self.session.note(|_| Some(request.mismatch()));
            } else {
                return true;
            }
            let is_tried = policy.normalized().mode != Mode::Enforce;
            let stages = Stage::ALL.into_iter().filter(|each| *each == stage || is_tried);
            self.trace_policy(stages, policy, || Outcome::Unmatched(None));
            false
        });
    }

    pub(crate) async fn mutate(&mut self, candidates: &[&'s CompiledPolicy]) {
        if self.housekeeping.as_ref().is_some_and(Housekeeping::skips_mutations) {
            return;
        }
        for tier in candidates.chunk_by(|a, b| a.normalized().order.tier == b.normalized().order.tier) {
            let mut selections = Vec::with_capacity(tier.len());
            for policy in tier {
                let is_due = policy.normalized().select_at == SelectAt::Tier;
                selections.push(if is_due { Some(self.selects(Stage::Mutate, policy).await) } else { None });
            }
            let mut selections = selections.into_iter();
            for phase in tier.chunk_by(|a, b| a.normalized().order == b.normalized().order) {
                let mut selected = Vec::with_capacity(phase.len());
                for policy in phase {
                    let selection = match selections.next().flatten() {
                        Some(selection) => selection,
                        None => self.selects(Stage::Mutate, policy).await,
                    };
                    match selection {
                        Ok(is_selected) => selected.extend(is_selected.then_some(*policy)),
                        Err(problem) if self.trips_over_the_first_call(policy, &problem) => {}
                        Err(problem) => {
                            if self.fail(policy.normalized(), "spec", problem) {
                                return;
                            }
                        }
                    }
                }
                for policy in selected {
                    if self.run_mutations(policy).await {
                        return;
                    }
                }
            }
        }
    }

    /// Runs every check, so that one answer lists all that is wrong.
    pub(crate) async fn validate(&mut self, candidates: &[&'s CompiledPolicy]) {
        for policy in candidates {
            match self.selects(Stage::Validate, policy).await {
                Ok(true) => self.run_checks(policy).await,
                Ok(false) => {}
                Err(problem) => _ = self.fail(policy.normalized(), "spec", problem),
            }
        }
    }

    /// Records a rule error, and says whether it denies the request.
    fn fail(&mut self, policy: &'s Policy, rule: &'s str, problem: Problem) -> bool {
        self.decision.fail_in(self.session.request, policy, rule, problem)
    }

    async fn selects(&mut self, stage: Stage, policy: &'s CompiledPolicy) -> Result<bool, Problem> {
        let selection = self.session.selects(policy).await;
        match &selection {
            Ok(true) => self
                .selected_with
                .extend(self.session.notes.iter().map(|notes| (policy, notes.take().look_ups))),
            Ok(false) => self.trace_policy([stage], policy, || Outcome::Unmatched(None)),
            Err(problem) => match self.waiver(policy, None).await {
                Some(waiver) => {
                    self.trace_policy([stage], policy, || Outcome::Waived(waiver));
                    return Ok(false);
                }
                None => self.trace_policy([stage], policy, || Outcome::Failed(problem.clone())),
            },
        }
        selection
    }

    /// Starts a rule, and says whether it is to run.
    async fn enters<Step>(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule<Step>,
    ) -> Result<bool, Problem> {
        let is_matched = self.session.enter(policy.normalized(), rule).await;
        let outcome = match is_matched {
            Ok(false) => Outcome::Unmatched(None),
            _ => match self.waiver(policy, Some(rule.name())).await {
                Some(waiver) => Outcome::Waived(waiver),
                None => return is_matched,
            },
        };
        self.trace(stage, policy, rule.name(), None, || outcome);
        Ok(false)
    }

    async fn waiver(&mut self, policy: &'s CompiledPolicy, rule: Option<&str>) -> Option<&'s PolicyId> {
        let (normalized, waivers) = (policy.normalized(), self.waivers);
        if waivers.all.is_empty() {
            return None;
        }
        for waiver in waivers.naming(&normalized.id, rule, self.session.context.now) {
            let id = &waiver.normalized().id;
            match self.session.is_waived(normalized, waiver).await {
                Ok(true) => {
                    self.decision.waived.push((&normalized.id, id));
                    return Some(id);
                }
                Ok(false) => {}
                Err(problem) => {
                    self.decision.warn(normalized, || format!("{id} was not honoured: {problem}"))
                }
            }
        }
        None
    }

    /// Says whether the request is denied.
    async fn run_mutations(&mut self, policy: &'s CompiledPolicy) -> bool {
        let (normalized, request) = (policy.normalized(), self.session.request);
        let mark = self.session.subject.document.mark();
        let (applied_before, traced_before) = (self.decision.applied.len(), self.decision.trace.len());
        self.session.begin_policy(policy.reads_images || self.waivers.read_images);
        for rule in due_mutations(policy, request) {
            let is_second_call = self.session.first_call.has(&normalized.id, rule);
            let start = self.session.subject.document.mark();
            let before = (self.session.context.detail == Detail::Full).then(|| self.session.snapshot());
            let result = match self.enters(Stage::Mutate, policy, rule).await {
                // Boxed, so that its state takes no room in other calls.
                Ok(true) if is_second_call => Box::pin(self.session.mutate_again(policy, rule)).await,
                Ok(true) => self.session.mutate(policy, rule).await,
                Ok(false) => continue,
                Err(problem) if is_second_call && self.session.is_about_the_object(&problem) => continue,
                Err(problem) => Err(problem),
            };
            match result {
                Ok(paths) => {
                    let has_changed = !paths.is_empty();
                    // It may find nothing more to remove in its own result, and yet in what a webhook adds.
                    if self.session.subject.document.has_lost_an_item(start)
                        && rule.steps.iter().any(MutationStep::has_json_patch)
                    {
                        self.note.add(&normalized.id, rule);
                    }
                    let outcome = if has_changed { Outcome::Changed } else { Outcome::Unchanged };
                    self.trace(Stage::Mutate, policy, rule.name(), before.filter(|_| has_changed), || {
                        outcome
                    });
                    let (policy, mode, rule) = (&normalized.id, normalized.mode, rule.name());
                    self.decision.applied.push(Applied { policy, mode, rule, paths });
                    if (has_changed || is_second_call) && normalized.ends_at_first_result {
                        break;
                    }
                }
                Err(problem) => {
                    if normalized.fails_whole {
                        self.session.subject.document.undo_to(mark);
                        self.decision.applied.truncate(applied_before);
                        self.decision.trace.iter_mut().skip(traced_before).for_each(Traced::undo);
                    }
                    self.trace(Stage::Mutate, policy, rule.name(), None, || Outcome::Failed(problem.clone()));
                    let is_denied = self.fail(normalized, rule.name(), in_rule(rule, problem));
                    if is_denied || normalized.fails_whole {
                        return is_denied;
                    }
                }
            }
        }
        self.session.end_mutations(normalized, mark);
        false
    }

    async fn run_checks(&mut self, policy: &'s CompiledPolicy) {
        let normalized = policy.normalized();
        self.session.begin_policy(policy.reads_images || self.waivers.read_images);
        for rule in &policy.checks {
            let name = rule.name();
            let result = match self.footing(policy, rule).await {
                Footing::Elsewhere => continue,
                Footing::Exempt(reason) => {
                    self.trace(Stage::Validate, policy, name, None, || Outcome::Unmatched(Some(reason)));
                    continue;
                }
                Footing::AsWritten => self.check(policy, rule).await,
                Footing::OnThePod(change, operation) => {
                    self.check_the_pod(policy, rule, (change, operation)).await
                }
            };
            let Some(result) = result else { continue };
            self.trace(Stage::Validate, policy, name, None, || Outcome::of_check(&result));
            let verdict = match result {
                Ok(verdict) => verdict,
                Err(problem) if rule.only_audits || self.session.only_audits_here(policy, rule).await => {
                    self.decision.excuse(normalized, in_rule(rule, problem));
                    continue;
                }
                Err(problem) => {
                    self.fail(normalized, name, in_rule(rule, problem));
                    continue;
                }
            };
            match verdict {
                Verdict::Skip => continue,
                Verdict::Pass => {}
                Verdict::Audit { message, warns } => self.decision.audit(normalized, name, &message, warns),
                Verdict::Deny(message) => self.decision.deny(normalized, name, message.as_deref()),
                Verdict::DenyUnexplained(problem) => {
                    self.decision.deny(normalized, name, None);
                    self.decision
                        .warn(normalized, || format!("{} gave no message: {problem}", normalized.id));
                }
            }
            if normalized.ends_at_first_result {
                break;
            }
        }
    }

    /// None if the rule is not entered.
    async fn check(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule<CheckStep>,
    ) -> Option<Result<Verdict, Problem>> {
        match self.enters(Stage::Validate, policy, rule).await {
            Ok(true) => Some(self.session.check(policy, rule).await),
            Ok(false) => None,
            Err(problem) => Some(Err(problem)),
        }
    }

    fn trace(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: &'s str,
        before: Option<Value>,
        outcome: impl FnOnce() -> Outcome<'s>,
    ) {
        if self.session.context.detail != Detail::Verdict {
            for (_, look_ups) in self.selected_with.extract_if(.., |(own, _)| std::ptr::eq(*own, policy)) {
                self.session.notes.iter().for_each(|notes| notes.add(look_ups.clone()));
            }
            let change = before.map(|before| (before, self.session.snapshot()));
            let traced = Traced { change, ..Traced::new(stage, policy, rule, outcome()) };
            self.decision.trace.push(traced.with(self.session.take_notes()));
        }
    }

    /// Gives the same outcome to each of its rules that the request is for.
    fn trace_policy(
        &mut self,
        stages: impl IntoIterator<Item = Stage>,
        policy: &'s CompiledPolicy,
        outcome: impl Fn() -> Outcome<'s>,
    ) {
        if self.session.context.detail != Detail::Verdict {
            let (request, notes) = (self.session.request, self.session.take_notes());
            for stage in stages {
                let rules = trace::rules(stage, policy).filter(|rule| rule.is_for(request));
                let traced = rules.map(|rule| Traced::new(stage, policy, rule.name(), outcome()));
                self.decision.trace.extend(traced.map(|traced| traced.with(notes.clone())));
            }
        }
    }
}

/// An author knows a rule by its name, if it has one.
fn in_rule<Step>(rule: &CompiledRule<Step>, problem: Problem) -> Problem {
    match &rule.name {
        Some(name) => Problem { field: format!("rule {name}: {}", problem.field), ..problem },
        None => problem,
    }
}
