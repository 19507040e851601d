//! Leaves of the previews of background rules only what those of the masked run show too.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::mask::HIDDEN;
use super::trace::{redact_lookups, redact_outcome};
use super::words::public_diagnostic;
use super::{Redactor, public_change};
use crate::model::Address;
use crate::run::{Preview, Verb, Write};

impl Redactor {
    /// Takes the values of Secrets out of all of the previews but their intents. `masked_run` was made with this
    /// redactor as its look-ups, and is empty if it ended in a denial.
    pub fn redact_previews(&self, previews: &mut [Preview<'_>], masked_run: &[Preview<'_>]) {
        for (position, Preview { plan, writes }) in previews.iter_mut().enumerate() {
            let twin = masked_run.get(position);
            let masked = twin.map(|twin| &twin.plan);
            redact_outcome(&mut plan.outcome, masked.map(|it| &it.outcome), self);
            redact_lookups(&mut plan.lookups, masked.map_or(&[], |it| &it.lookups));
            for error in &mut plan.errors {
                *error = public_diagnostic(error, masked.iter().flat_map(|it| &it.errors), self);
            }
            let twins: HashMap<_, _> =
                twin.iter().flat_map(|it| &it.writes).map(|it| (it.address(), it)).collect();
            for write in writes {
                let twin = twins.get(&write.address()).copied();
                self.redact_write(write, twin);
            }
        }
    }

    fn redact_write(&self, write: &mut Write, twin: Option<&Write>) {
        let Write { before, after, .. } = &*write;
        (write.before, write.after) = match twin {
            Some(twin) => public_change([before, after], [&twin.before, &twin.after]),
            // A target that only a real value changes is known, but not what it gets.
            None if write.verb == Verb::Change => {
                let masked = self.secrets.mask(before);
                public_change([before, after], [&masked, &masked])
            }
            // Even the name may be made of a Secret's value.
            None => {
                let Address { kind, .. } = write.address();
                let kind = if self.secrets.is_in(kind) { HIDDEN } else { kind };
                let unnamed = |object: &Value| match object {
                    Value::Null => Value::Null,
                    _ => json!({"kind": kind, "metadata": {"name": HIDDEN}}),
                };
                (unnamed(before), unnamed(after))
            }
        };
    }
}
