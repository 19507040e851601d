//! What the steps of background rules share: going on after a part that fails, and changing a stored object.

use std::convert::Infallible;
use std::ops::ControlFlow;

use serde_json::Value;
use stile_lang::charge_json;

use super::{Outcome, StepContext, Stop};
use crate::model::{Address, Diagnostic, Intent, metadata_text, same_value};
use crate::object::AdmittedObject;
use crate::object::guards::check_types;
use crate::object::patch::Mark;

/// What a step has come to want so far. It is apart from the [`StepContext`], which variables borrow meanwhile.
#[derive(Default)]
pub struct Intents {
    /// The writes, in order. The step must have charged for building them.
    pub wanted: Vec<Intent>,
    errors: Vec<Diagnostic>,
}

impl Intents {
    /// Runs one part of the step, such as an item of a loop. Its error is recorded, and stops no other part.
    pub fn part(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<ControlFlow<Infallible>, Stop> {
        match work(self) {
            Err(Stop::Failed(error) | Stop::Excused(error) | Stop::Unanswered(error)) => {
                self.errors.push(error)
            }
            ended => ended?,
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl StepContext<'_, '_> {
    /// Ends a step of a background rule with what it wants.
    pub fn want_all(&mut self, intents: Intents) -> Outcome {
        self.intents.extend(intents.wanted);
        self.excused.extend(intents.errors);
        Outcome::Done
    }

    /// Runs a mutation with a copy of a stored object in place of the trigger. Gives none if that changes nothing.
    pub fn change(
        &self,
        target: &Value,
        subresource: &str,
        mutate: impl FnOnce(&mut StepContext<'_, '_>) -> Result<(), Stop>,
    ) -> Result<Option<Intent>, Stop> {
        let (address, field, budget) = (Address::of(target), self.call.field, self.call.budget);
        // A copy of a target that stays as it is takes time, but no memory for long.
        budget.scan(stile_lang::footprint(target))?;
        let (kind, mut admitted) = (address.group_version_kind(), AdmittedObject::stored(target.clone()));
        let mut context = StepContext {
            call: self.call,
            rule_name: self.rule_name,
            when: None,
            tolerance: self.tolerance,
            target_kind: Some(&kind),
            admitted: &mut admitted,
            replay: None,
            warnings: Vec::new(),
            excused: Vec::new(),
            intents: Vec::new(),
        };
        mutate(&mut context)?;
        if let Some(error) = context.excused.pop() {
            return Err(error.into());
        }
        let schema = context.schema();
        check_types(&mut admitted, Mark::default(), schema, true, field, budget)?;
        let (changed, _) = admitted.document.into_parts();
        if same_value(&changed, target) {
            return Ok(None);
        }
        let version_of = |object| ["uid", "resourceVersion"].map(|key| metadata_text(object, &[key]));
        if Address::of(&changed) != address || version_of(&changed) != version_of(target) {
            let cause = "may not change a target's apiVersion, kind, namespace, name, uid or resourceVersion";
            return Err(Stop::failed(field, cause));
        }
        charge_json(target, budget)?;
        charge_json(&changed, budget)?;
        Ok(Some(Intent::Change {
            target: target.clone().into(),
            subresource: subresource.to_owned(),
            changed,
        }))
    }
}
