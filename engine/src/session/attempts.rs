//! The one way in which a step looks something up: it stops, and is run again from its start with the answer.

use std::cell::Cell;
use std::collections::HashSet;
use std::hash::BuildHasher;

use stile_api::normalized::Policy;

use super::Session;
use crate::Problem;
use crate::facts::{Setting, Stop};
use crate::lookup_cache::MAX_LOOK_UPS_PER_STEP;
use crate::subject::Subject;

impl<'a> Session<'a> {
    /// Runs `work` under the meter. Whenever it needs look-ups, it is undone, and run again with the answers.
    pub(crate) async fn run_asking<T>(
        &mut self,
        policy: &Policy,
        rule: &str,
        mut work: impl FnMut(&mut Subject<'a>, Setting<'_>) -> Result<T, Stop>,
    ) -> Result<T, Problem> {
        self.draws += 1;
        let (mark, first_seed) = (self.subject.document.mark(), self.seeds.hash_one(self.draws));
        let mut look_ups_left = MAX_LOOK_UPS_PER_STEP;
        loop {
            let Self { request, operation, ref parsed, ref cache, .. } = *self;
            let images = self.images.as_ref().map(|(_, images)| images);
            let (now, notes, limits) = (self.context.now, self.notes.as_ref(), self.meter.left_in_rule());
            let attempt = self.meter.run(&mut self.subject, rule, |subject, budget| {
                let (seed, failure) = (&Cell::new(first_seed), &Cell::new(None));
                let setting = Setting {
                    request,
                    operation,
                    parsed,
                    cache,
                    failure,
                    policy,
                    rule,
                    images,
                    now,
                    seed,
                    budget,
                    notes,
                };
                match work(subject, setting) {
                    Ok(result) => Ok(Ok((result, failure.take()))),
                    Err(Stop::Need(wanted)) => Ok(Err(wanted)),
                    Err(Stop::Limit(limit)) => Err(Problem::new(rule, limit)),
                    Err(Stop::Failed(problem) | Stop::Excused(problem) | Stop::Unanswered(problem)) => {
                        Err(problem)
                    }
                }
            });
            let mut wanted = match attempt.await? {
                Ok((result, failure)) => {
                    let warning = |error| format!("{} went on without a look-up: {rule}: {error}", policy.id);
                    self.warnings.extend(failure.map(warning));
                    return Ok(result);
                }
                Err(wanted) => wanted,
            };
            self.subject.document.undo_to(mark);
            self.meter.refund(limits);
            if look_ups_left == 0 {
                let cause = format!("the limit of {MAX_LOOK_UPS_PER_STEP} look-ups was exceeded");
                return Err(Problem::new(rule, cause).over_limit());
            }
            let mut seen = HashSet::new();
            wanted.retain(|lookup| seen.len() < look_ups_left && seen.insert(lookup.clone()));
            look_ups_left -= self.cache.fetch(&policy.reach, wanted).await;
        }
    }
}
