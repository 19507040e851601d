//! Rewords the plans of background rules after those of the masked run.

use super::Redactor;
use super::trace::{redact_lookups, redact_outcome};
use super::words::public_diagnostic;
use crate::run::Plan;

impl Redactor {
    /// Takes the values of Secrets out of a plan's outcome, errors and look-ups. Its intents stay as they are. `twin` is
    /// the same rule's plan with this redactor as its look-ups, if that run came to it.
    pub fn redact_plan(&self, plan: &mut Plan<'_>, twin: Option<&Plan<'_>>) {
        redact_outcome(&mut plan.outcome, twin.map(|twin| &twin.outcome), self);
        redact_lookups(&mut plan.lookups, twin.map_or(&[], |twin| &twin.lookups));
        for error in &mut plan.errors {
            *error = public_diagnostic(error, twin.iter().flat_map(|twin| &twin.errors), self);
        }
    }
}
