//! Runs a rule on an object that the rules have been through already.

use serde_json::Value;
use stile_lang::{Budget, charge_json};

use super::Session;
use crate::guards::{Trial, schema_of};
use crate::patch::Document;
use crate::policy::CompiledRule;
use crate::steps::MutationStep;
use crate::{CompiledPolicy, Problem};

impl<'a> Session<'a> {
    /// Whether a rule that has been entered would change the object, or fail.
    pub(crate) async fn would_act(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
    ) -> bool {
        let mark = self.subject.document.mark();
        let changed = self.mutate_object(policy, rule, None).await;
        self.subject.document.undo_to(mark);
        !changed.is_ok_and(|paths| paths.is_empty())
    }

    /// As [`Session::mutate`], for a rule that the first call has noted.
    pub(crate) async fn mutate_again(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
    ) -> Result<Vec<String>, Problem> {
        let (schema, before) = (schema_of(self.request), self.snapshot());
        let paid = self.run_asking(policy.normalized(), &rule.field, |_, setting| {
            Ok(charge_json(&before, setting.budget)?)
        });
        paid.await?;
        // A fixed index may mean another item now, so such a rule has no business with new ones.
        let seeks = rule.steps.iter().any(MutationStep::seeks_items);
        let rest = seeks.then(|| self.first_call.without_new_items(&before, schema)).flatten();
        let (draws, mut control) = (self.draws, None);
        if let Some(rest) = rest {
            control = self.outcome(policy, rule, &rest).await.ok().map(|made| (rest, made));
            // Both runs draw the same random values, or they would differ for that reason alone.
            self.draws = draws;
        }
        let made = match self.outcome(policy, rule, &before).await {
            Ok(made) => made,
            // It has tripped over the work of the first call.
            Err(problem) if control.is_none() && self.is_about_the_object(&problem) => return Ok(Vec::new()),
            Err(problem) => return Err(problem),
        };
        let control = control.as_ref().map(|(before, made)| Trial { before, made });
        let wanted = self.first_call.sift(Trial { before: &before, made: &made }, control, schema);
        let mark = self.subject.document.mark();
        if let Err(error) = self.subject.document.turn_into("", &wanted, &Budget::default()) {
            self.subject.document.undo_to(mark);
            return Err(Problem::new(&rule.field, error));
        }
        Ok(self.subject.settle(mark))
    }

    /// What a rule makes of another object than the session's.
    async fn outcome(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule<MutationStep>,
        object: &Value,
    ) -> Result<Value, Problem> {
        let own = std::mem::replace(&mut self.subject.document, Document::new(object.clone()));
        let images = self.images.take();
        self.begin_policy(policy.reads_images);
        let result = match self.start(policy.normalized(), false, &rule.field) {
            Ok(()) => self.mutate_object(policy, rule, None).await,
            Err(problem) => Err(problem),
        };
        self.subject.show_own_fields();
        self.images = images;
        let (made, _) = std::mem::replace(&mut self.subject.document, own).into_parts();
        result.map(|_| made)
    }
}
