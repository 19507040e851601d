//! The order in which policies and their rules run, and what their results add up to.

use serde_json::Value;

use super::{Applied, CheckPlan, Decision, FirstCall, Housekeeping, Lineage, Session, TrialPods, Unsettled};
use crate::model::{Detail, Diagnostic, LookupRecord, Mismatch, Mode, PolicyId, RuleOutcome, Stage};
use crate::policy::{CompiledPolicy, CompiledRule, PolicySet, SelectAt};
use crate::step::{Outcome, Tolerance};

/// One pass through the policies of a call, and the decision so far.
pub(crate) struct Run<'s, 'a> {
    pub(crate) session: Session<'a>,
    pub(crate) decision: Decision<'s>,
    /// The note for a later call for the same write.
    pub(crate) for_next_call: FirstCall,
    pub(super) set: &'s PolicySet,
    /// Set if a waiver names a controller, and one may have made the object.
    pub(super) lineage: Option<Box<Lineage>>,
    /// Set if the request is one that some rules are not run on.
    pub(crate) housekeeping: Option<Housekeeping>,
    /// A copy of the stored object, if the request has one, once a check has been tried on it.
    pub(super) stored: Option<Option<Value>>,
    pub(super) trial_pods: Option<TrialPods>,
    /// The mutations of this tier that must also see what later ones do.
    pub(super) unsettled: Vec<Unsettled<'s>>,
    /// What was looked up to select a policy, until its first rule is traced.
    pub(super) selected_with: Vec<(&'s CompiledPolicy, Vec<LookupRecord>)>,
}

/// When a mutation runs within its tier.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    InOrder,
    Last,
}

impl<'s: 'a, 'a> Run<'s, 'a> {
    pub(crate) fn new(session: Session<'a>, set: &'s PolicySet) -> Self {
        let mut decision = Decision::default();
        decision.generate_name = session.generate_name();
        Self {
            for_next_call: session.first_call.clone(),
            housekeeping: Housekeeping::of(&session, set),
            lineage: set.waivers.name_controllers.then(|| Lineage::of(&session)).flatten().map(Box::new),
            stored: None,
            trial_pods: None,
            unsettled: Vec::new(),
            session,
            decision,
            set,
            selected_with: Vec::new(),
        }
    }

    /// Drops the policies whose `objectSelector` the object fails, and those that the request is exempt from.
    pub(crate) fn drop_unconcerned(&mut self, stage: Stage, candidates: &mut Vec<&'s CompiledPolicy>) {
        candidates.retain(|policy| {
            let labels = &policy.normalized().scope.object_labels;
            if !self.session.has_labels_for(policy.normalized()) {
                self.session.note(|session| Mismatch::of_labels(labels, session.admitted.root()));
            } else if let Some(housekeeping) =
                self.housekeeping.as_ref().filter(|it| it.exempts_policy(stage, policy))
            {
                self.session.note(|_| Some(housekeeping.mismatch()));
            } else {
                return true;
            }
            let is_unenforced = policy.normalized().mode != Mode::Enforce;
            let stages = Stage::ALL.into_iter().filter(|each| *each == stage || is_unenforced);
            self.trace_policy(stages, policy, || RuleOutcome::Unmatched(None));
            false
        });
    }

    /// Runs the mutations tier by tier and phase by phase, until an error denies the request.
    pub(crate) async fn mutate(&mut self, candidates: &[&'s CompiledPolicy]) {
        if self.housekeeping.as_ref().is_some_and(Housekeeping::skips_mutations) {
            return;
        }
        let request = self.session.request;
        for tier in candidates.chunk_by(|a, b| a.normalized().order.tier == b.normalized().order.tier) {
            let mut selections = Vec::with_capacity(tier.len());
            for policy in tier {
                let is_due = policy.normalized().semantics.select_at == SelectAt::Tier;
                selections.push(if is_due { Some(self.selects(Stage::Mutate, policy).await) } else { None });
            }
            let mut selections = selections.into_iter();
            let mut unfinished = Vec::new();
            for phase in tier.chunk_by(|a, b| a.normalized().order == b.normalized().order) {
                let mut selected = Vec::with_capacity(phase.len());
                for policy in phase {
                    let selection = match selections.next().flatten() {
                        Some(selection) => selection,
                        None => self.selects(Stage::Mutate, policy).await,
                    };
                    match selection {
                        Ok(is_selected) => selected.extend(is_selected.then_some(*policy)),
                        Err(diagnostic) if self.trips_over_the_first_call(policy, &diagnostic) => {}
                        Err(diagnostic) => {
                            if self.decision.fail(request, policy.normalized(), "spec", diagnostic) {
                                return;
                            }
                        }
                    }
                }
                for policy in selected {
                    if self.run_mutations(policy, Turn::InOrder).await {
                        return;
                    }
                    unfinished
                        .extend(policy.mutations.iter().any(|it| it.properties.runs_last).then_some(policy));
                }
            }
            let unsettled = std::mem::take(&mut self.unsettled);
            let reinvokes = unsettled.iter().any(|it| it.policy.normalized().semantics.reinvokes);
            // Boxed, so that its state takes no room in other calls.
            if (unsettled.len() > 1 || reinvokes) && Box::pin(self.settle(unsettled)).await {
                return;
            }
            for policy in unfinished {
                if self.run_mutations(policy, Turn::Last).await {
                    return;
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
                Err(diagnostic) => {
                    self.decision.fail(self.session.request, policy.normalized(), "spec", diagnostic);
                }
            }
        }
    }

    /// Whether a policy's own conditions hold. An error in them is passed over if the whole policy is waived.
    pub(super) async fn selects(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
    ) -> Result<bool, Diagnostic> {
        let selection = self.session.selects(policy).await;
        match &selection {
            Ok(true) => {
                if let Some(notes) = &self.session.notes {
                    self.selected_with.push((policy, notes.take().lookups));
                }
            }
            Ok(false) => self.trace_policy([stage], policy, || RuleOutcome::Unmatched(None)),
            Err(diagnostic) => match self.waiver(stage, policy, None).await {
                Some(waiver) => {
                    self.trace_policy([stage], policy, || RuleOutcome::Waived(waiver));
                    return Ok(false);
                }
                None => self.trace_policy([stage], policy, || RuleOutcome::Failed(diagnostic.clone())),
            },
        }
        selection
    }

    /// Starts a rule, and says whether it is to run.
    pub(super) async fn enters(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
    ) -> Result<bool, Diagnostic> {
        let is_matched = self.session.enter(policy, rule).await;
        let outcome = match is_matched {
            Ok(false) => RuleOutcome::Unmatched(None),
            _ => match self.waiver(stage, policy, Some(rule)).await {
                Some(waiver) => RuleOutcome::Waived(waiver),
                None => return is_matched,
            },
        };
        self.trace(stage, policy, &rule.name, None, || outcome);
        Ok(false)
    }

    /// The waiver that exempts the request from this rule or, with no rule, from the whole policy.
    pub(super) async fn waiver(
        &mut self,
        stage: Stage,
        policy: &'s CompiledPolicy,
        rule: Option<&'s CompiledRule>,
    ) -> Option<&'s PolicyId> {
        let (normalized, waivers) = (policy.normalized(), &self.set.waivers);
        if waivers.all.is_empty() {
            return None;
        }
        // Nobody can tell what an invalid rule would have made of a grant, so that must not exempt a request from it.
        let takes_grants = rule.is_none_or(|rule| !rule.properties.ignores_grants || rule.is_placeholder());
        for waiver in waivers.naming(&normalized.id, rule.map(|rule| &*rule.name), self.session.context.now) {
            let id = &waiver.normalized().id;
            match (self.session.is_waived(normalized, waiver).await, &waiver.normalized().grant) {
                (Ok(true), Some(grant)) if takes_grants => self.session.grants.push(grant),
                (Ok(true), _) => {
                    self.decision.waived.push((&normalized.id, id));
                    return Some(id);
                }
                (Ok(false), _) => {}
                (Err(diagnostic), _) => {
                    self.session.lacks_an_answer = true;
                    self.decision.warn(normalized, || format!("{id} was not honoured: {diagnostic}"))
                }
            }
        }
        self.lineage.as_ref()?;
        // Boxed, so that its state takes no room in other calls.
        Box::pin(self.waiver_of_the_maker(stage, policy, rule)).await
    }

    /// Runs the mutations of one policy whose turn it is, and says whether the request is denied.
    async fn run_mutations(&mut self, policy: &'s CompiledPolicy, turn: Turn) -> bool {
        let (normalized, request) = (policy.normalized(), self.session.request);
        let mark = self.session.admitted.document.mark();
        let (applied_before, traced_before) = (self.decision.applied.len(), self.decision.trace.len());
        self.session.begin_policy(policy.reads_images || self.set.waivers.read_images);
        for rule in policy.mutations_for(request).filter(|it| it.properties.runs_last == (turn == Turn::Last))
        {
            let is_reinvoked = self.session.first_call.has(&normalized.id, rule);
            if is_reinvoked && normalized.sits_out_second_call() {
                continue;
            }
            let start = self.session.admitted.document.mark();
            let before = (self.session.context.detail == Detail::Full).then(|| self.session.snapshot());
            let result = match self.enters(Stage::Mutate, policy, rule).await {
                // Boxed, so that its state takes no room in other calls.
                Ok(true) if is_reinvoked => Box::pin(self.session.mutate_again(policy, rule)).await,
                Ok(true) => self.session.mutate(policy, rule).await,
                Ok(false) => continue,
                Err(diagnostic) if is_reinvoked && self.session.is_about_the_object(&diagnostic) => {
                    continue;
                }
                Err(diagnostic) => Err(diagnostic),
            };
            self.record_excused(policy, rule);
            if let (Some(_), Ok(paths)) = (&self.lineage, &result)
                && let Some(waiver) = Box::pin(self.waiver_of_a_stored_spec(policy, rule, paths)).await
            {
                self.session.admitted.document.undo_to(start);
                self.trace(Stage::Mutate, policy, &rule.name, None, || RuleOutcome::Waived(waiver));
                continue;
            }
            match result {
                Ok(paths) => {
                    let has_changed = !paths.is_empty();
                    // It may find nothing more to remove in its own result, and yet in what a webhook adds.
                    if self.session.admitted.document.has_lost_an_item(start)
                        && rule.properties.has_json_patch
                    {
                        self.for_next_call.add(&normalized.id, rule);
                    }
                    let outcome = if has_changed { RuleOutcome::Changed } else { RuleOutcome::Unchanged };
                    self.trace(Stage::Mutate, policy, &rule.name, before.filter(|_| has_changed), || outcome);
                    let repeats = normalized.semantics.repeats_until_settled
                        || normalized.semantics.reinvokes && normalized.may_run_twice;
                    if repeats && !is_reinvoked {
                        // The API server reinvokes its own policies after any change, even their own.
                        let end = self.session.admitted.document.mark();
                        let seen = if normalized.semantics.is_the_api_servers { start } else { end };
                        let applied = self.decision.applied.len();
                        self.unsettled.push(Unsettled { policy, rule, applied, seen });
                    }
                    let (policy, mode, rule) = (&normalized.id, normalized.mode, &rule.name);
                    self.decision.applied.push(Applied { policy, mode, rule, paths });
                    if (has_changed || is_reinvoked) && normalized.ends_at_first_result {
                        break;
                    }
                }
                Err(diagnostic) => {
                    if normalized.semantics.fails_whole {
                        self.session.admitted.document.undo_to(mark);
                        self.decision.applied.truncate(applied_before);
                        for traced in self.decision.trace.iter_mut().skip(traced_before) {
                            traced.undo();
                        }
                    }
                    self.trace(Stage::Mutate, policy, &rule.name, None, || {
                        RuleOutcome::Failed(diagnostic.clone())
                    });
                    let is_denied =
                        self.decision.fail(request, normalized, &rule.name, in_rule(rule, diagnostic));
                    if is_denied || normalized.semantics.fails_whole {
                        return is_denied;
                    }
                }
            }
        }
        self.session.end_mutations(normalized, mark);
        if normalized.warns_of_changes && normalized.mode == Mode::Enforce {
            self.decision.warn_of_changes(request, applied_before);
        }
        false
    }

    /// Runs the checks of one policy.
    async fn run_checks(&mut self, policy: &'s CompiledPolicy) {
        let normalized = policy.normalized();
        self.session.begin_policy(policy.reads_images || self.set.waivers.read_images);
        for rule in &policy.checks {
            let name = &rule.name;
            let result = match self.plan_check(policy, rule).await {
                CheckPlan::NotApplicable => continue,
                CheckPlan::Exempt(reason) => {
                    self.trace(Stage::Validate, policy, name, None, || RuleOutcome::Unmatched(Some(reason)));
                    continue;
                }
                CheckPlan::AsWritten if self.session.comes_under_match(normalized) => {
                    self.session.tolerance = Tolerance::Never;
                    let result = self.check(policy, rule).await;
                    self.session.tolerance = Tolerance::AsWritten;
                    result
                }
                CheckPlan::AsWritten => self.check(policy, rule).await,
                CheckPlan::OnThePod(change, operation) => {
                    self.check_the_pod(policy, rule, (change, operation)).await
                }
            };
            self.record_excused(policy, rule);
            let Some(result) = result else { continue };
            if self.lineage.is_some()
                && !matches!(result, Ok(Outcome::Done | Outcome::Skip))
                && let Some(waiver) = Box::pin(self.waiver_of_an_old_fault(policy, rule)).await
            {
                self.trace(Stage::Validate, policy, name, None, || RuleOutcome::Waived(waiver));
                continue;
            }
            self.trace(Stage::Validate, policy, name, None, || RuleOutcome::of_check(&result));
            let outcome = match result {
                Ok(outcome) => outcome,
                Err(diagnostic) if rule.only_audits || self.session.only_audits_here(policy, rule).await => {
                    self.decision.excuse(normalized, name, in_rule(rule, diagnostic));
                    continue;
                }
                Err(diagnostic) => {
                    self.decision.fail(self.session.request, normalized, name, in_rule(rule, diagnostic));
                    continue;
                }
            };
            match outcome {
                Outcome::Skip => continue,
                Outcome::Done => {}
                Outcome::Audit { message, warns } => self.decision.audit(normalized, name, &message, warns),
                Outcome::Deny(message) => self.decision.deny(normalized, name, message.as_deref()),
                Outcome::DenyUnexplained(diagnostic) => {
                    self.decision.deny(normalized, name, None);
                    self.decision
                        .warn(normalized, || format!("{} gave no message: {diagnostic}", normalized.id));
                }
            }
            if normalized.ends_at_first_result {
                break;
            }
        }
    }

    /// Records the errors that a rule's steps have gone on after.
    fn record_excused(&mut self, policy: &'s CompiledPolicy, rule: &'s CompiledRule) {
        for error in std::mem::take(&mut self.session.excused) {
            self.decision.excuse(policy.normalized(), &rule.name, in_rule(rule, error));
        }
    }

    /// Enters a check and runs it. None if it does not match, or is waived.
    pub(super) async fn check(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
    ) -> Option<Result<Outcome, Diagnostic>> {
        match self.enters(Stage::Validate, policy, rule).await {
            Ok(true) => Some(self.session.check(policy, rule).await),
            Ok(false) => None,
            Err(diagnostic) => Some(Err(diagnostic)),
        }
    }
}

/// Adds the rule's name to an error, since an author knows a rule by that.
pub(super) fn in_rule(rule: &CompiledRule, diagnostic: Diagnostic) -> Diagnostic {
    Diagnostic { rule: rule.given_name().map(Box::from), ..diagnostic }
}
