//! What the Namespace of the object under review means for a call.

use super::Session;
use crate::model::{Lookup, ObjectQuery, metadata_text};
use crate::policy::Policy;
use crate::step::unknown_namespace;

impl Session<'_> {
    /// The warning that rules have read `syntheticRefs` without the labels of a Namespace that is not known.
    pub(crate) fn namespace_warning(&self) -> Option<String> {
        self.parsed.lacks_namespace.get().and(self.request.object_namespace()).map(unknown_namespace::message)
    }

    /// Whether a label of the Namespace exempts the object from a policy. A Namespace that cannot be read exempts
    /// nothing, or an outage would switch policies off.
    pub(super) async fn is_exempt_from(&mut self, policy: &Policy) -> bool {
        let Some((label, value)) = &policy.scope.exempt_label else { return false };
        let keys = ["labels", label.as_str()];
        if self.request.is_core("Namespace") {
            if policy.scope.exempt_label_must_be_stored {
                return matches!(self.old_object(), Ok(Some(old)) if metadata_text(&old, &keys) == Some(value));
            }
            return self.admitted.arrived_text(&keys).as_ref() == Some(value);
        }
        // The conditions of the policy may have spent all that they had.
        self.budgets.start_rule(&policy.tenancy);
        let has_label = self.run_with_lookups(policy, "spec", |_, call| {
            let Some(name) = call.request.object_namespace() else { return Ok(false) };
            let found = call.look_up(Lookup::Object(ObjectQuery::related("Namespace", name)))?;
            Ok(matches!(found, Ok(Some(namespace)) if metadata_text(namespace, &keys) == Some(value)))
        });
        has_label.await == Ok(true)
    }
}
