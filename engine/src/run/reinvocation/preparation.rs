//! Finds the rules that a second call must not simply run again, by trying each on what the first has made.

use super::can_carry_a_note;
use crate::model::{Diagnostic, Stage};
use crate::policy::CompiledPolicy;
use crate::run::Run;

impl<'s: 'a, 'a> Run<'s, 'a> {
    /// Completes the note, after mutations that have changed the object.
    pub(crate) async fn prepare_for_reinvocation(&mut self, candidates: &[&'s CompiledPolicy]) {
        let request = self.session.request;
        // A note may also be that of a call for other policies, such as those for another version of the kind.
        if !can_carry_a_note(request) || candidates.iter().any(|policy| self.is_noted(policy)) {
            return;
        }
        let (decision, warnings) = (std::mem::take(&mut self.decision), self.session.warnings.len());
        let (idle, others): (Vec<_>, Vec<_>) =
            candidates.iter().copied().partition(|policy| policy.normalized().sits_out_second_call());
        for policy in others {
            self.note_rules(policy).await;
        }
        self.decision = decision;
        self.session.warnings.truncate(warnings);
        self.session.excused.clear();
        if !self.for_next_call.is_empty()
            && let Some(arrived) = self.session.admitted.as_arrived()
        {
            self.session.admitted.show_own_fields();
            self.for_next_call.describe(&arrived, self.session.admitted.root(), request.schema());
        }
        for policy in idle {
            policy.mutations.iter().for_each(|rule| self.for_next_call.add(&policy.normalized().id, rule));
        }
    }

    async fn note_rules(&mut self, policy: &'s CompiledPolicy) {
        let selection = self.selects(Stage::Mutate, policy).await;
        if selection == Ok(false) {
            return;
        }
        self.session.begin_policy(policy.reads_images || self.set.waivers.read_images);
        for rule in policy.mutations_for(self.session.request) {
            let would_act = selection.is_err()
                || match self.enters(Stage::Mutate, policy, rule).await {
                    Ok(is_entered) => is_entered && self.session.would_act(policy, rule).await,
                    Err(_) => true,
                };
            if would_act {
                self.for_next_call.add(&policy.normalized().id, rule);
                if policy.normalized().ends_at_first_result {
                    break;
                }
            }
        }
    }

    fn is_noted(&self, policy: &CompiledPolicy) -> bool {
        policy.mutations.iter().any(|rule| self.session.first_call.has(&policy.normalized().id, rule))
    }

    /// Whether a condition may have failed only because it has met the work of the first call.
    pub(crate) fn trips_over_the_first_call(&self, policy: &CompiledPolicy, diagnostic: &Diagnostic) -> bool {
        self.is_noted(policy) && self.session.is_about_the_object(diagnostic)
    }
}
