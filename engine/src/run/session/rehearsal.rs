//! Tries a check on another object or another operation than the request's, and leaves no trace of that.

use serde_json::Value;

use super::Session;
use crate::model::{Diagnostic, Operation, drop_managed_fields};
use crate::policy::{CompiledPolicy, CompiledRule};
use crate::step::{Outcome, Tolerance};

/// What came of trying a check.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rehearsal {
    Passes,
    Fails,
    /// The check ran into a limit or an outage, which says nothing about the object.
    Unknown,
}

impl Session<'_> {
    /// The stored object of an UPDATE, as rules see an object.
    pub(crate) fn stored_for_a_rehearsal(&self) -> Option<Value> {
        let old = self.old_object().ok()?.filter(|_| self.request.operation == Operation::Update)?;
        let mut stored = Value::clone(&old);
        drop_managed_fields(&mut stored);
        Some(stored)
    }

    /// Runs a check, with its policy's conditions, on `object` or else on the request's own.
    pub(crate) async fn rehearse(
        &mut self,
        policy: &CompiledPolicy,
        rule: &CompiledRule,
        operation: Operation,
        mut object: Option<&mut Value>,
    ) -> Rehearsal {
        let before = (self.operation, self.tolerance, self.notes.take(), self.images.take());
        let (warnings, excused) = (self.warnings.len(), self.excused.len());
        (self.operation, self.tolerance) = (operation, Tolerance::Never);
        self.swap_object(object.as_deref_mut());
        self.begin_policy(policy.reads_images);
        let rehearsal = match self.fails(policy, rule).await {
            Ok(false) => Rehearsal::Passes,
            Err(diagnostic) if !self.is_about_the_object(&diagnostic) => Rehearsal::Unknown,
            Ok(true) | Err(_) => Rehearsal::Fails,
        };
        self.swap_object(object);
        self.warnings.truncate(warnings);
        self.excused.truncate(excused);
        (self.operation, self.tolerance, self.notes, self.images) = before;
        rehearsal
    }

    /// Whether an error is sure to come from what the object holds.
    pub(crate) fn is_about_the_object(&self, diagnostic: &Diagnostic) -> bool {
        !diagnostic.is_over_limit() && self.cache.answers().all(|(.., found)| found.is_ok())
    }

    fn swap_object(&mut self, other: Option<&mut Value>) {
        if let Some(other) = other {
            self.admitted.show_own_fields();
            std::mem::swap(self.admitted.document.unrecorded(), other);
        }
    }

    async fn fails(&mut self, policy: &CompiledPolicy, rule: &CompiledRule) -> Result<bool, Diagnostic> {
        Ok(self.selects(policy).await?
            && self.enter(policy, rule).await?
            && !matches!(self.check(policy, rule).await?, Outcome::Done | Outcome::Skip))
    }
}
