//! Runs a rule on an object that the rules have been through already.

use serde_json::Value;
use stile_lang::{Budget, charge_json};

use super::Session;
use crate::model::Diagnostic;
use crate::object::patch::Document;
use crate::policy::{CompiledPolicy, CompiledRule};
use crate::run::Trial;

impl<'a> Session<'a> {
    /// Whether a rule that has been entered would change the object, or fail.
    pub(crate) async fn would_act(&mut self, policy: &'a CompiledPolicy, rule: &CompiledRule) -> bool {
        let mark = self.admitted.document.mark();
        let changed = self.mutate_object(policy, rule, None).await;
        self.admitted.document.undo_to(mark);
        !changed.is_ok_and(|paths| paths.is_empty())
    }

    /// Runs a rule that the first call has noted, keeps only what is not a repeat, and gives the paths that it changed.
    pub(crate) async fn mutate_again(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule,
    ) -> Result<Vec<String>, Diagnostic> {
        let (schema, before) = (self.request.schema(), self.snapshot());
        let paid = self.run_with_lookups(policy.normalized(), &rule.field, |_, call| {
            Ok(charge_json(&before, call.budget)?)
        });
        paid.await?;
        // A fixed index may mean another item now, so such a rule has no business with new ones.
        let seeks = rule.properties.seeks_items;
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
            Err(diagnostic) if control.is_none() && self.is_about_the_object(&diagnostic) => {
                return Ok(Vec::new());
            }
            Err(diagnostic) => return Err(diagnostic),
        };
        let control = control.as_ref().map(|(before, made)| Trial { before, made });
        let wanted = self.first_call.sift(Trial { before: &before, made: &made }, control, schema);
        let mark = self.admitted.document.mark();
        if let Err(error) = self.admitted.document.turn_into("", &wanted, &Budget::default()) {
            self.admitted.document.undo_to(mark);
            return Err(Diagnostic::new(&rule.field, error));
        }
        Ok(self.admitted.settle(mark))
    }

    /// What a rule makes of another object than the session's.
    async fn outcome(
        &mut self,
        policy: &'a CompiledPolicy,
        rule: &CompiledRule,
        object: &Value,
    ) -> Result<Value, Diagnostic> {
        let own = std::mem::replace(&mut self.admitted.document, Document::new(object.clone()));
        let images = self.images.take();
        self.begin_policy(policy.reads_images);
        let result = match self.start(policy.normalized(), false, &rule.field) {
            Ok(()) => self.mutate_object(policy, rule, None).await,
            Err(diagnostic) => Err(diagnostic),
        };
        self.admitted.show_own_fields();
        self.images = images;
        let (made, _) = std::mem::replace(&mut self.admitted.document, own).into_parts();
        result.map(|_| made)
    }
}
