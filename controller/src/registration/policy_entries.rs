//! The entries through which policies are judged when they are written.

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
        let open = self.entry("policies", self.stage.name(), &Need::default(), &calls(&others));
        // It fails closed, since this call is the only time that the author is known.
        let need = Need { fails_closed: true, ..Need::default() };
        let mut closed = self.entry("policies-namespaced", self.stage.name(), &need, &calls(&namespaced));
        set(
            &mut closed,
            "matchConditions",
            json!([{"name": "changes-the-rules", "expression": changes_the_rules()}]),
        );
        [open, closed]
    }
}

fn calls(kinds: &[PolicyKind]) -> Calls {
    let calls = kinds.iter().map(|kind| {
        // Only a template has others that depend on it.
        let deletion = (*kind == PolicyKind::POLICY_TEMPLATE).then_some(Operation::Delete);
        let operations = [Operation::Create, Operation::Update].into_iter().chain(deletion);
        ((kind.group().to_owned(), ANY_VERSION.to_owned(), kind.resource().plural), operations.collect())
    });
    calls.collect()
}

/// A condition in CEL: the write is a creation, or changes what [`stile_interrupter::meaningful_parts`] gives. Any
/// other, such as the removal of a finalizer, passes while Stile is down.
fn changes_the_rules() -> String {
    let of_dialects: String = Dialects::ALL.annotations().map(|key| format!(" || key == '{key}'")).collect();
    let differs = |one: &str, other: &str| {
        format!(
            "{one}.metadata.?annotations.orValue({{}}).exists(key, \
             (key.startsWith('{ANNOTATION_PREFIX}'){of_dialects}) && \
             {one}.metadata.annotations[?key] != {other}.metadata.?annotations[?key])"
        )
    };
    format!(
        "request.operation == 'CREATE' || object.?spec != oldObject.?spec || {} || {}",
        differs("object", "oldObject"),
        differs("oldObject", "object")
    )
}
