//! The entries through which policies are judged when they are written.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use stile_api::kinds::PolicyKind;
use stile_dialect::ANNOTATION_PREFIX;
use stile_engine::model::Operation;
use stile_interrupter::Dialects;

use super::coverage::{ANY_VERSION, Calls};
use super::entries::{Entries, set};
use super::needs::Need;

impl Entries<'_> {
    /// Neither has a selector: a policy that got in unchecked would come into force when a label changed.
    pub(super) fn for_policies(&self, kinds: impl Iterator<Item = PolicyKind>) -> [Value; 2] {
        let (namespaced, others): (Vec<_>, Vec<_>) = kinds.partition(|kind| kind.is_namespaced());
        // It fails open, so that the platform's policies can be repaired while Stile is down. One that gets in that
        // way and is invalid says so in its status.
        let open = self.entry("policies", self.stage.name(), &Need::default(), &calls(&others, writes));
        // It fails closed, since this call is the only time that the author is known.
        let need = Need { fails_closed: true, ..Need::default() };
        let mut closed =
            self.entry("policies-namespaced", self.stage.name(), &need, &calls(&namespaced, writes));
        // Any other write, such as the removal of a finalizer, passes while Stile is down.
        let expression = format!(
            "request.operation == 'CREATE' || object.?spec != oldObject.?spec || {}",
            changes_annotations()
        );
        set(&mut closed, "matchConditions", json!([{"name": "changes-the-rules", "expression": expression}]));
        [open, closed]
    }

    /// The entry that has a change of annotations alone start a new generation, so that `Ready` can tell of it.
    pub(super) fn for_generations(&self, kinds: impl Iterator<Item = PolicyKind>) -> Value {
        let kinds: Vec<_> =
            kinds.filter(|kind| kind.has_rules() && self.options.presence.owns(*kind)).collect();
        let calls = calls(&kinds, |_| [Operation::Update].into());
        let mut entry = self.entry("generation", "generation", &Need::default(), &calls);
        let expression = format!("object.?spec == oldObject.?spec && ({})", changes_annotations());
        set(
            &mut entry,
            "matchConditions",
            json!([{"name": "changes-only-annotations", "expression": expression}]),
        );
        set(&mut entry, "reinvocationPolicy", "Never".into());
        entry
    }
}

/// The operations that are judged for a kind of policy.
fn writes(kind: PolicyKind) -> BTreeSet<Operation> {
    // Only a template has others that depend on it.
    let deletion = (kind == PolicyKind::POLICY_TEMPLATE).then_some(Operation::Delete);
    [Operation::Create, Operation::Update].into_iter().chain(deletion).collect()
}

fn calls(kinds: &[PolicyKind], operations: fn(PolicyKind) -> BTreeSet<Operation>) -> Calls {
    let resource =
        |kind: &PolicyKind| (kind.group().to_owned(), ANY_VERSION.to_owned(), kind.resource().plural);
    kinds.iter().map(|kind| (resource(kind), operations(*kind))).collect()
}

/// A condition in CEL: an update changes the annotations that [`stile_interrupter::meaningful_parts`] gives.
fn changes_annotations() -> String {
    let of_dialects: String = Dialects::ALL.annotations().map(|key| format!(" || key == '{key}'")).collect();
    let differs = |one: &str, other: &str| {
        format!(
            "{one}.metadata.?annotations.orValue({{}}).exists(key, \
             (key.startsWith('{ANNOTATION_PREFIX}'){of_dialects}) && \
             {one}.metadata.annotations[?key] != {other}.metadata.?annotations[?key])"
        )
    };
    format!("{} || {}", differs("object", "oldObject"), differs("oldObject", "object"))
}
