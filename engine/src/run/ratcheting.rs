//! Ratcheting: keeps checks from refusing a request for what was wrong with the stored object already.

use super::{Exemption, Rehearsal, Run, TrialPods};
use crate::model::{Diagnostic, Input, Mismatch, Operation, PodChange, hold};
use crate::policy::{CompiledPolicy, CompiledRule};
use crate::step::{Outcome, Tolerance};

/// How a check is to be run.
pub(super) enum CheckPlan {
    /// The check is not for the request.
    NotApplicable,
    /// The check is skipped, for this reason.
    Exempt(Mismatch),
    /// The check runs on the request as it is.
    AsWritten,
    /// The check runs as if this operation were made on the Pod itself. It refuses only what the change adds to the
    /// stored Pod's faults.
    OnThePod(PodChange, Operation),
}

impl<'s: 'a, 'a> Run<'s, 'a> {
    /// Works out whether a check is to run on this request, and how.
    pub(super) async fn plan_check(&mut self, policy: &CompiledPolicy, rule: &CompiledRule) -> CheckPlan {
        let request = self.session.request;
        if let Some(change) = PodChange::of(request) {
            let operations = PodChange::operations(policy, rule, request);
            if !operations.is_empty() {
                return self.plan_on_the_pod(policy, rule, change, &operations).await;
            }
            if !policy.covers(request) {
                return CheckPlan::NotApplicable;
            }
        }
        if !rule.is_for(request) || !policy.checks_this_version(rule, request) {
            return CheckPlan::NotApplicable;
        }
        let Some(housekeeping) = &self.housekeeping else { return CheckPlan::AsWritten };
        let mismatch = housekeeping.mismatch();
        let is_exempt = match housekeeping.exemption(policy, rule) {
            Exemption::Never => false,
            Exemption::IfCreationFails => self.stored_fails(policy, rule, Operation::Create).await,
            Exemption::IfUnchangedFails => self.stored_fails(policy, rule, Operation::Update).await,
            Exemption::Always => true,
        };
        if is_exempt { CheckPlan::Exempt(mismatch) } else { CheckPlan::AsWritten }
    }

    async fn plan_on_the_pod(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        change: PodChange,
        operations: &[Operation],
    ) -> CheckPlan {
        let request = self.session.request;
        let [on_create, on_update] =
            [Operation::Create, Operation::Update].map(|it| operations.contains(&it));
        // A file may be given with no stored Pod.
        if request.operation == Operation::Create {
            return if on_create { CheckPlan::AsWritten } else { CheckPlan::NotApplicable };
        }
        if on_update && PodChange::is_locked_by(policy, rule) {
            return CheckPlan::AsWritten;
        }
        if !change.bears_on(policy, rule) {
            let found = format!("a write to {}", request.sub_resource);
            return CheckPlan::Exempt(Mismatch::new(
                "the request",
                found,
                "one that changes what the rule reads",
            ));
        }
        // Its conditions may keep it to CREATE. One that reads the old object has its own way with updates.
        let may_spare_updates = on_create
            && policy.depends_on(rule, Input::Operation, &[])
            && !policy.depends_on(rule, Input::OldObject, &[]);
        let as_creation = !on_update
            || may_spare_updates
                && self.session.rehearse(policy, rule, Operation::Update, None).await == Rehearsal::Passes;
        CheckPlan::OnThePod(change, if as_creation { Operation::Create } else { Operation::Update })
    }

    /// Runs a check of Pods on a change through a subresource. None if it was not entered.
    pub(super) async fn check_the_pod(
        &mut self,
        policy: &'s CompiledPolicy,
        rule: &'s CompiledRule,
        (change, operation): (PodChange, Operation),
    ) -> Option<Result<Outcome, Diagnostic>> {
        (self.session.operation, self.session.tolerance) = (operation, Tolerance::Always);
        let result = self.check(policy, rule).await;
        (self.session.operation, self.session.tolerance) =
            (self.session.request.operation, Tolerance::AsWritten);
        let may_be_old = match result.as_ref()? {
            Ok(Outcome::Done | Outcome::Skip | Outcome::Audit { .. }) => false,
            // Such a step has compared the violations itself. To it, a smaller excess is a new one.
            Ok(_) if rule.properties.tells_violations_apart => {
                matches!(self.trial_pods(change), Some(TrialPods::Resize(resize)) if resize.only_shrinks())
            }
            Ok(_) => true,
            Err(diagnostic) => self.session.is_about_the_object(diagnostic),
        };
        if may_be_old
            && self.stored_fails(policy, rule, operation).await
            && !self.adds_a_fault(policy, rule, change, operation).await
        {
            self.session.note(|_| Some(Mismatch::of_old_fault()));
            return Some(Ok(Outcome::Skip));
        }
        result
    }

    pub(super) async fn stored_fails(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        operation: Operation,
    ) -> bool {
        let Self { session, stored, .. } = self;
        let stored = stored.get_or_insert_with(|| {
            session.stored_for_a_rehearsal().inspect(|stored| hold(session.context.yield_signal, stored))
        });
        // With none, the request's own object is the stored one, as in a DELETE.
        session.rehearse(policy, rule, operation, stored.as_mut()).await == Rehearsal::Fails
    }

    async fn adds_a_fault(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        change: PodChange,
        operation: Operation,
    ) -> bool {
        self.trial_pods(change);
        let Self { session, trial_pods: Some(trial_pods), .. } = self else { return true };
        let pairs = match trial_pods {
            TrialPods::Debug(pairs) => pairs,
            TrialPods::Resize(resize) => {
                return resize.adds_a_fault(session, policy, rule, operation).await.unwrap_or(true);
            }
        };
        for [without, with] in pairs {
            let is_at_fault = match session.rehearse(policy, rule, operation, Some(without)).await {
                Rehearsal::Passes => {
                    session.rehearse(policy, rule, operation, Some(with)).await != Rehearsal::Passes
                }
                Rehearsal::Fails => false,
                Rehearsal::Unknown => true,
            };
            if is_at_fault {
                return true;
            }
        }
        false
    }

    /// The Pods to try checks on, which are made once for all rules. There are none without a stored Pod.
    fn trial_pods(&mut self, change: PodChange) -> Option<&TrialPods> {
        if self.trial_pods.is_none() {
            let stored = self.session.old_object().ok()??;
            self.session.admitted.show_own_fields();
            let trial_pods = TrialPods::new(change, &stored, self.session.admitted.root());
            for pod in trial_pods.pods() {
                hold(self.session.context.yield_signal, pod);
            }
            self.trial_pods = Some(trial_pods);
        }
        self.trial_pods.as_ref()
    }
}
