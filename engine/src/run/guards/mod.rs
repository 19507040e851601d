//! Applies [`crate::object::guards`] to what rules have done, and takes back what the API server would refuse.

mod corrections;
mod older_clusters;

use serde_json::Value;
use stile_lang::Budget;

use super::Session;
use super::housekeeping::is_by_a_controller;
use crate::model::{Diagnostic, Operation, Tenancy, items, member};
use crate::object::AdmittedObject;
use crate::object::guards::{Earlier, Repeats, check_types, has_insertions, may_have_wrong_types};
use crate::object::patch::Mark;
use crate::policy::{CompiledRule, Policy};
use crate::step::Stop;

pub(crate) use corrections::guard_changes;
pub(crate) use older_clusters::guard_for_older_clusters;

/// Looks over what a rule has done since `mark`. After an error the caller undoes the rule.
pub(crate) async fn guard_rule(
    session: &mut Session<'_>,
    policy: &Policy,
    rule: &CompiledRule,
    mark: Mark,
) -> Result<(), Diagnostic> {
    if session.admitted.document.mark() == mark {
        return Ok(());
    }
    let (schema, field) = (session.request.schema(), rule.field.as_str());
    let is_from_a_template = is_from_a_patched_template(session, rule);
    if (session.request.may_hold_earlier_work() || is_from_a_template)
        && has_insertions(&session.admitted.document, mark)
        && rule.properties.has_json_patch
    {
        let old = session.old_object().ok().flatten().unwrap_or_default();
        let earlier = if session.request.is_stored || is_from_a_template {
            Earlier::Anything
        } else {
            Earlier::Stored(&old)
        };
        let found = session.run_with_lookups(policy, field, |admitted, call| {
            Repeats::find(&admitted.document, mark, schema, earlier, call.budget).map_err(Stop::from)
        });
        let repeats = found.await?;
        session.warnings.extend(repeats.clashes.iter().map(|list| {
            format!("{}: an item for {list} was left out: a stored one has its name, but differs", policy.id)
        }));
        // The search has paid for this. The budgets could not run it twice, since it rewrites the history.
        let taken_back = repeats.take_back(&mut session.admitted.document, mark, &Budget::default());
        taken_back.map_err(|error| Diagnostic::new(field, error))?;
    }
    if may_have_wrong_types(&session.admitted.document, mark, schema) {
        let checked = session.run_with_lookups(policy, field, |admitted, call| {
            check_types(admitted, mark, schema, policy.semantics.writes_labels_as_text, field, call.budget)
                .map_err(Stop::Failed)
        });
        checked.await?;
    }
    check_namespace(&session.admitted, mark, field, &policy.tenancy)
}

/// Whether Kubernetes is making a Pod from a template that the rule runs on too, so that the Pod may hold its work.
pub(crate) fn is_from_a_patched_template(session: &Session<'_>, rule: &CompiledRule) -> bool {
    let is_covered =
        |kind: &str| rule.resources.iter().flatten().any(|it| it.is_exact() && it.kind() == kind);
    let is_a_covered_controller = |owner: &Value| {
        let kind = member(owner, "kind").as_str().unwrap_or_default();
        member(owner, "controller") == true
            && (is_covered(kind) || kind == "ReplicaSet" && is_covered("Deployment"))
    };
    rule.properties.patches_templates
        && session.request.operation == Operation::Create
        && session.request.is_core("Pod")
        && items(member(member(session.admitted.root(), "metadata"), "ownerReferences"))
            .iter()
            .any(is_a_covered_controller)
        && is_by_a_controller(session)
}

/// Refuses a tenant's rule that has moved the object. A file that is applied afterwards would really go there.
fn check_namespace(
    admitted: &AdmittedObject<'_>,
    since: Mark,
    field: &str,
    tenancy: &Tenancy,
) -> Result<(), Diagnostic> {
    let Tenancy::Namespace(own) = tenancy else { return Ok(()) };
    let is_elsewhere = |namespace: &Value| !(namespace == own || namespace.is_null() || namespace == "");
    if admitted.metadata_changed_since(since, &["namespace"])
        && is_elsewhere(member(member(admitted.root(), "metadata"), "namespace"))
    {
        return Err(Diagnostic::new(
            field,
            "a namespaced policy may not move an object to another namespace",
        ));
    }
    Ok(())
}
