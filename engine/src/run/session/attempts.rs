//! The one way in which a step looks something up: it stops, and is run again from its start with the answer.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::BuildHasher;

use super::Session;
use crate::model::{Class, Diagnostic};
use crate::object::{AdmittedObject, Replay};
use crate::policy::{CompiledRule, Policy};
use crate::step::{Call, CallState, MAX_LOOKUPS_PER_STEP, Outcome, Step, StepContext, Stop};

impl<'a> Session<'a> {
    /// Runs one step. With `replay`, it also keeps the step's edits for the last-applied copy.
    pub(super) async fn run_step(
        &mut self,
        policy: &Policy,
        rule: &CompiledRule,
        step: &dyn Step,
        replay: Option<&mut Replay>,
    ) -> Result<Outcome, Diagnostic> {
        let (tolerance, keeps_edits) = (self.tolerance, replay.is_some());
        let work = self.run_with_lookups(policy, step.field().unwrap_or(&rule.field), |admitted, call| {
            let mut context = StepContext {
                call,
                rule_name: &rule.name,
                when: rule.when.as_ref(),
                tolerance,
                target_kind: None,
                admitted,
                replay: keeps_edits.then(Replay::new),
                warnings: Vec::new(),
                excused: Vec::new(),
                intents: Vec::new(),
            };
            Ok((step.run(&mut context)?, context.replay, context.warnings, context.excused, context.intents))
        });
        let (outcome, edits, warnings, excused, intents) = work.await?;
        self.intents.extend(intents);
        self.warnings.extend(warnings);
        excused.into_iter().for_each(|error| error.add_once_to(&mut self.excused));
        if let (Outcome::Done, Some(replay), Some(edits)) = (&outcome, replay, edits) {
            replay.extend(edits);
        }
        Ok(outcome)
    }

    /// Runs `work` under the budgets. Whenever it needs look-ups, it is undone, and run again with the answers.
    pub(crate) async fn run_with_lookups<T>(
        &mut self,
        policy: &Policy,
        field: &str,
        mut work: impl FnMut(&mut AdmittedObject<'a>, Call<'_>) -> Result<T, Stop>,
    ) -> Result<T, Diagnostic> {
        self.draws += 1;
        let (mark, first_seed) = (self.admitted.document.mark(), self.seeds.hash_one(self.draws));
        let mut lookups_left = MAX_LOOKUPS_PER_STEP;
        loop {
            let Self { request, operation, set, ref parsed, ref cache, ref grants, .. } = *self;
            let images = self.images.as_ref().map(|(_, images)| images);
            let (now, notes, limits) = (self.context.now, self.notes.as_ref(), self.budgets.left_in_rule());
            let attempt = self.budgets.run(&mut self.admitted, field, |admitted, budget| {
                let (seed, failure) = (&Cell::new(first_seed), &Cell::new(None));
                let global_entries = &set.global_entries;
                let state = CallState { tenancy: &policy.tenancy, parsed, cache, global_entries, failure };
                let call = Call {
                    request,
                    operation,
                    state,
                    policy: &policy.id,
                    http: &policy.http,
                    field,
                    images,
                    grants,
                    now,
                    seed,
                    budget,
                    notes,
                };
                match work(admitted, call) {
                    Ok(result) => Ok(Ok((result, failure.take()))),
                    Err(Stop::Need(wanted)) => Ok(Err(wanted)),
                    Err(Stop::Limit(limit)) => Err(Diagnostic::new(field, limit)),
                    Err(
                        Stop::Failed(diagnostic) | Stop::Excused(diagnostic) | Stop::Unanswered(diagnostic),
                    ) => Err(diagnostic),
                }
            });
            let mut wanted = match attempt.await? {
                Ok((result, failure)) => {
                    let warning =
                        |error| format!("{} went on without a look-up: {field}: {error}", policy.id);
                    self.lacks_an_answer |= failure.is_some();
                    self.warnings.extend(failure.map(warning));
                    return Ok(result);
                }
                Err(wanted) => wanted,
            };
            self.admitted.document.undo_to(mark);
            self.budgets.refund(limits);
            if lookups_left == 0 {
                let cause = format!("the limit of {MAX_LOOKUPS_PER_STEP} look-ups was exceeded");
                return Err(Diagnostic::new(field, cause).classed(Class::OverLimit));
            }
            let mut seen = HashSet::new();
            wanted.retain(|lookup| seen.len() < lookups_left && seen.insert(lookup.clone()));
            lookups_left -= self.context.fetch(&policy.tenancy, wanted, &mut self.cache).await;
        }
    }
}
