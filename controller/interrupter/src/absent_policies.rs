//! The warning for a PolicyWaiver that names a policy which does not exist, and so may exempt less than was meant.

use stile_api::kinds::PolicyKind;
use stile_engine::model::{Code, Diagnostic, PolicyId};
use stile_engine::policy::Waived;

use crate::Loaded;

impl Loaded {
    /// The policies that the object waives, if it is a PolicyWaiver. Tenants may write Kyverno's exceptions, and must
    /// not learn through them which policies other namespaces have.
    pub fn waived_policies(&self) -> &[Waived] {
        let waiver = self.waiver.as_ref().filter(|_| self.id.kind == PolicyKind::POLICY_WAIVER);
        waiver.map_or(&[], |waiver| &waiver.normalized().waives)
    }

    /// A warning for each policy that the object waives, and that is not among `existing`.
    pub fn absent_policies<'i>(
        &self,
        existing: impl Iterator<Item = &'i PolicyId> + Clone,
    ) -> Vec<Diagnostic> {
        let waived = self.waived_policies().iter().enumerate();
        let absent = waived.filter(|(_, waived)| !existing.clone().any(|id| waived.names(id)));
        let warnings = absent.map(|(position, Waived { kind, namespace, name, .. })| {
            let place =
                if namespace == "*" { String::new() } else { format!(" in the namespace {namespace}") };
            Diagnostic::new(format!("spec.policies[{position}]"), format!("there is no {kind} {name}{place}"))
                .coded(Code::NeverMatches)
        });
        warnings.collect()
    }
}
